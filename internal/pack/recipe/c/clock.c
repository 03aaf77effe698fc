// A wall clock that can be set, over the host's, which cannot.
#include "clock.h"
#include "host.h"

static uint64_t ahead; // of the host's clock, modulo 2^64

uint64_t wall_clock(void) {
  uint64_t now;
  host_clock(__WASI_CLOCKID_REALTIME, 0, &now);
  return now + ahead;
}

void set_wall_clock(uint64_t now) { ahead += now - wall_clock(); }

WASI(clock_time_get)(int id, uint64_t precision, uint64_t *time) {
  if (id != __WASI_CLOCKID_REALTIME) return host_clock(id, precision, time);
  *time = wall_clock();
  return 0;
}
