// SQLite is compiled to call this for fcntl. It tracks its own connections' locks, and
// asks the system only about those of other processes, of which there are none.
#include <fcntl.h>
#include <stdarg.h>

enum { GET_LOCK = 12, UNLOCKED = 2 }; // as sqlite3.c numbers them, since WASI does not

int fcntl_alone(int fd, int command, ...) {
  va_list rest;
  va_start(rest, command);
  if (command == GET_LOCK) va_arg(rest, struct flock *)->l_type = UNLOCKED;
  va_end(rest);
  return 0;
}
