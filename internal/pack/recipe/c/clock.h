#pragma once
#include <stdint.h>

// The wall clock, in nanoseconds since 1970. Once set, it moves on with the host's.
uint64_t wall_clock(void);
void set_wall_clock(uint64_t now);
