#pragma once
#include <Python.h>

// Compares deeply and strictly: 1, 1.0 and True all differ. It returns 1 or 0, or -1 with an exception set.
int same(PyObject *a, PyObject *b);
