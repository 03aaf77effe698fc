// Pairs of sockets that are joined to each other, which asyncio's loop needs. There are no others.
// A socket's node holds the bytes that wait to be read from it.
#pragma once
#include "descriptor.h"

int socket_read(Descriptor *socket, const __wasi_iovec_t *parts, size_t count, size_t *done);
int socket_write(Descriptor *socket, const __wasi_iovec_t *parts, size_t count, size_t *done);
void socket_close(Descriptor *socket);

// Reports whether a read would return at once.
bool socket_ready(const Descriptor *socket);
