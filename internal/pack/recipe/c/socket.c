#include "socket.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include "content.h"
#include "host.h"

// Each end holds both nodes, so a node has one user once the other end is closed.
static bool alone(const Descriptor *socket) { return socket->node->users == 1; }

bool socket_ready(const Descriptor *socket) { return socket->node->size || alone(socket); }

int socket_read(Descriptor *socket, const __wasi_iovec_t *parts, size_t count, size_t *done) {
  if (!socket_ready(socket)) return socket->flags & __WASI_FDFLAGS_NONBLOCK ? EAGAIN : EDEADLK;
  Node *waiting = socket->node;
  int error = content_read(waiting, parts, count, 0, done);
  if (!error && *done) memmove(waiting->data, waiting->data + *done, waiting->size -= *done);
  return error;
}

int socket_write(Descriptor *socket, const __wasi_iovec_t *parts, size_t count, size_t *done) {
  return alone(socket) ? EPIPE : content_write(socket->peer, parts, count, socket->peer->size, done);
}

void socket_close(Descriptor *socket) { tree_release(socket->peer); }

int socketpair(int family, int type, int protocol, int fds[2]) {
  Node *ends[] = {tree_unnamed(SOCKET), tree_unnamed(SOCKET)};
  int error = ends[0] && ends[1] ? 0 : ENOMEM;
  for (int i = 0; i < 2 && !error; i++) {
    error = descriptor_open((Descriptor){ends[i], ends[!i], .reads = true, .writes = true}, &fds[i]);
    if (!error) tree_hold(ends[0]), tree_hold(ends[1]);
    if (error && i) close(fds[0]);
  }
  for (int i = 0; i < 2; i++) {
    if (ends[i]) tree_release(ends[i]);
  }
  if (error) errno = error;
  return error ? -1 : 0;
}

WASI(sock_recv)(int fd, const __wasi_iovec_t *parts, size_t count, int flags, size_t *done, __wasi_roflags_t *outcome) {
  Descriptor *d = descriptor(fd);
  *outcome = 0;
  return !d ? EBADF : !d->peer ? ENOTSOCK : flags ? ENOTSUP : socket_read(d, parts, count, done);
}

WASI(sock_send)(int fd, const __wasi_iovec_t *parts, size_t count, int flags, size_t *done) {
  Descriptor *d = descriptor(fd);
  return !d ? EBADF : !d->peer ? ENOTSOCK : socket_write(d, parts, count, done);
}
