// Waiting for a lock. CPython's stand-ins for threads return at once, and so
// would spin until the fuel ran out. No other thread can end a wait.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int wait_until(const struct timespec *deadline) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  long long left = (deadline->tv_sec - now.tv_sec) * 1000000000 + (deadline->tv_nsec - now.tv_nsec);
  if (left > 0) nanosleep(&(struct timespec){left / 1000000000, left % 1000000000}, NULL);
  return ETIMEDOUT;
}

int wait_for_ever(void) {
  fputs("deadlock: it waits with no timeout, and there is no other thread\n", stderr);
  _Exit(1);
}
