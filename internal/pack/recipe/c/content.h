// The bytes of a file. The host's are copied into memory on the first write.
// Each function returns an errno, or 0.
#pragma once
#include <wasi/api.h>
#include "tree.h"

int content_read(Node *file, const __wasi_iovec_t *parts, size_t count, uint64_t offset, size_t *done);
int content_write(Node *file, const __wasi_iovec_t *parts, size_t count, uint64_t offset, size_t *done);
int content_resize(Node *file, uint64_t size);
