#pragma once
#include <stdint.h>

// Restarts the stream behind os.urandom.
void seed_entropy(uint64_t seed);
