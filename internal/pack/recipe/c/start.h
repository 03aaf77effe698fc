#pragma once

// Starts CPython, or exits with its reason on standard error.
void start_python(void);
