// Waiting. With one thread nothing can happen during a wait, so it either
// ends at once, or moves the clock to its timeout, or would never end.
#include <errno.h>
#include "host.h"
#include "socket.h"

WASI(poll_oneoff)(const __wasi_subscription_t *wanted, __wasi_event_t *events, size_t count, size_t *happened) {
  const __wasi_subscription_t *timeout = NULL; // libc passes at most one
  *happened = 0;
  for (const __wasi_subscription_t *s = wanted; s < wanted + count; s++) {
    if (s->u.tag == __WASI_EVENTTYPE_CLOCK) {
      timeout = s;
      continue;
    }
    Descriptor *d = descriptor(s->u.u.fd_read.file_descriptor);
    if (d && d->peer && s->u.tag == __WASI_EVENTTYPE_FD_READ && !socket_ready(d)) continue;
    events[(*happened)++] = (__wasi_event_t){.userdata = s->userdata, .error = d ? 0 : EBADF, .type = s->u.tag};
  }
  if (*happened) return 0;
  return timeout ? host_poll(timeout, events, 1, happened) : EDEADLK;
}
