#include "content.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include "host.h"

#define MAX_SIZE (1u << 30)

static int fetch(const Node *file, void *to) {
  if (host_file(file->origin, strlen(file->origin)) != (int)file->size) return EIO;
  host_read(to);
  return 0;
}

static int load(Node *file) {
  if (file->data || !file->origin || !file->size) return 0;
  char *data = malloc(file->size);
  int error = data ? fetch(file, data) : ENOMEM;
  if (error) {
    free(data);
    return error;
  }
  file->data = data;
  file->room = file->size;
  return 0;
}

int content_read(Node *file, const __wasi_iovec_t *parts, size_t count, uint64_t offset, size_t *done) {
  *done = 0;
  if (offset >= file->size || !count) return 0;
  if (!file->data && !offset && parts->buf_len >= file->size) { // a whole file needs no second copy
    *done = file->size;
    return fetch(file, parts->buf);
  }
  int error = load(file);
  for (; !error && count--; parts++) {
    size_t left = file->size - offset - *done, length = parts->buf_len < left ? parts->buf_len : left;
    memcpy(parts->buf, file->data + offset + *done, length);
    *done += length;
  }
  return error;
}

int content_resize(Node *file, uint64_t size) {
  if (size > MAX_SIZE) return EFBIG;
  int error = size ? load(file) : 0;
  if (error) return error;
  if (size > file->room) {
    size_t room = file->room + file->room / 2;
    if (room < size) room = size;
    char *data = realloc(file->data, room);
    if (!data) return ENOSPC;
    file->data = data;
    file->room = room;
  }
  if (size > file->size) memset(file->data + file->size, 0, size - file->size);
  file->size = size;
  free(file->origin);
  file->origin = NULL;
  tree_touch(file);
  return 0;
}

int content_write(Node *file, const __wasi_iovec_t *parts, size_t count, uint64_t offset, size_t *done) {
  *done = 0;
  for (size_t i = 0; i < count; i++) *done += parts[i].buf_len;
  if (!*done || file->kind == DEVICE) return 0;
  if (offset > MAX_SIZE) return EFBIG;
  uint64_t end = offset + *done;
  int error = content_resize(file, end > file->size ? end : file->size);
  for (; !error && count--; parts++) {
    memcpy(file->data + offset, parts->buf, parts->buf_len);
    offset += parts->buf_len;
  }
  return error;
}
