// WASI's calls on open files.
#include "descriptor.h"
#include <errno.h>
#include <string.h>
#include <stdlib.h>
#include "content.h"
#include "host.h"
#include "socket.h"

enum { ROOT = 3, MAX_OPEN = 1024 };

static Node stream = {.kind = DEVICE, .users = 4}; // the three standard ones
static Descriptor table[MAX_OPEN] = {
    {&stream, .reads = true}, {&stream, .writes = true}, {&stream, .writes = true}};

// This runs before libc's constructors, which may look for the root.
__attribute__((constructor(1))) static void open_root(void) {
  table[ROOT] = (Descriptor){tree_hold(tree_root()), .reads = true};
}

Descriptor *descriptor(int fd) { return fd >= 0 && fd < MAX_OPEN && table[fd].node ? &table[fd] : NULL; }

int descriptor_open(Descriptor opened, int *fd) {
  for (*fd = 0; *fd < MAX_OPEN; ++*fd) {
    if (table[*fd].node) continue;
    table[*fd] = opened;
    return 0;
  }
  return EMFILE;
}

#define OPEN(d, fd)                \
  Descriptor *d = descriptor(fd); \
  if (!d) return EBADF

WASI(fd_close)(int fd) {
  OPEN(d, fd);
  if (fd == ROOT) return EBADF; // libc opens every path from it
  if (d->peer) socket_close(d);
  tree_release(d->node);
  free(d->names);
  *d = (Descriptor){0};
  return 0;
}

WASI(fd_prestat_get)(int fd, __wasi_prestat_t *stat) {
  if (fd != ROOT) return EBADF;
  *stat = (__wasi_prestat_t){.tag = __WASI_PREOPENTYPE_DIR, .u.dir.pr_name_len = 1};
  return 0;
}

WASI(fd_prestat_dir_name)(int fd, char *name, size_t length) {
  *name = '/';
  return 0;
}

static const __wasi_filetype_t file_types[] = {
    [REGULAR] = __WASI_FILETYPE_REGULAR_FILE,
    [FOLDER] = __WASI_FILETYPE_DIRECTORY,
    [DEVICE] = __WASI_FILETYPE_CHARACTER_DEVICE,
    [SOCKET] = __WASI_FILETYPE_SOCKET_STREAM,
};

// Every descriptor claims the right to seek, by which libc knows that it is no terminal.
WASI(fd_fdstat_get)(int fd, __wasi_fdstat_t *stat) {
  OPEN(d, fd);
  __wasi_rights_t lacks = (d->reads ? 0 : __WASI_RIGHTS_FD_READ | __WASI_RIGHTS_FD_READDIR) |
                          (d->writes ? 0 : __WASI_RIGHTS_FD_WRITE);
  *stat = (__wasi_fdstat_t){file_types[d->node->kind], d->flags, ~lacks, ~0ull};
  return 0;
}

WASI(fd_fdstat_set_flags)(int fd, int flags) {
  OPEN(d, fd);
  d->flags = flags;
  return 0;
}

void describe(const Node *node, __wasi_filestat_t *stat) {
  *stat = (__wasi_filestat_t){
      .dev = 1, .ino = node->inode, .filetype = file_types[node->kind], .nlink = 1, .size = node->size,
      .atim = node->modified, .mtim = node->modified, .ctim = node->modified};
}

WASI(fd_filestat_get)(int fd, __wasi_filestat_t *stat) {
  OPEN(d, fd);
  describe(d->node, stat);
  return 0;
}

int set_times(Node *node, uint64_t modified, int flags) {
  if (flags & (__WASI_FSTFLAGS_MTIM | __WASI_FSTFLAGS_MTIM_NOW)) tree_touch(node);
  if (flags & __WASI_FSTFLAGS_MTIM) node->modified = modified;
  return 0;
}

WASI(fd_filestat_set_times)(int fd, uint64_t accessed, uint64_t modified, int flags) {
  OPEN(d, fd);
  return set_times(d->node, modified, flags);
}

WASI(fd_filestat_set_size)(int fd, uint64_t size) {
  OPEN(d, fd);
  return d->writes && d->node->kind == REGULAR ? content_resize(d->node, size) : EINVAL;
}

WASI(fd_pread)(int fd, const __wasi_iovec_t *parts, size_t count, uint64_t offset, size_t *done) {
  OPEN(d, fd);
  if (!d->reads) return EBADF;
  if (d->node->kind == FOLDER) return EISDIR;
  if (d->peer) return socket_read(d, parts, count, done);
  return content_read(d->node, parts, count, offset, done);
}

WASI(fd_pwrite)(int fd, const __wasi_iovec_t *parts, size_t count, uint64_t offset, size_t *done) {
  OPEN(d, fd);
  if (!d->writes) return EBADF;
  if (d->node == &stream) return host_print(fd, parts, count, done);
  if (d->peer) return socket_write(d, parts, count, done);
  return content_write(d->node, parts, count, offset, done);
}

WASI(fd_read)(int fd, const __wasi_iovec_t *parts, size_t count, size_t *done) {
  OPEN(d, fd);
  int error = __imported_wasi_snapshot_preview1_fd_pread(fd, parts, count, d->offset, done);
  if (!error && d->node->kind == REGULAR) d->offset += *done;
  return error;
}

WASI(fd_write)(int fd, const __wasi_iovec_t *parts, size_t count, size_t *done) {
  OPEN(d, fd);
  if (d->flags & __WASI_FDFLAGS_APPEND) d->offset = d->node->size;
  int error = __imported_wasi_snapshot_preview1_fd_pwrite(fd, parts, count, d->offset, done);
  if (!error && d->node->kind == REGULAR) d->offset += *done;
  return error;
}

WASI(fd_seek)(int fd, int64_t distance, int whence, uint64_t *offset) {
  OPEN(d, fd);
  if (d->node == &stream || d->peer) return ESPIPE;
  if (whence < __WASI_WHENCE_SET || whence > __WASI_WHENCE_END) return EINVAL;
  int64_t to = whence == __WASI_WHENCE_SET ? 0 : whence == __WASI_WHENCE_CUR ? d->offset : d->node->size;
  if (__builtin_add_overflow(to, distance, &to) || to < 0) return EINVAL;
  *offset = d->offset = to;
  return 0;
}

WASI(fd_tell)(int fd, uint64_t *offset) {
  return __imported_wasi_snapshot_preview1_fd_seek(fd, 0, __WASI_WHENCE_CUR, offset);
}

WASI(fd_sync)(int fd) { return descriptor(fd) ? 0 : EBADF; }
WASI(fd_datasync)(int fd) { return descriptor(fd) ? 0 : EBADF; }

static void append(char *to, size_t room, size_t *used, const void *from, size_t length) {
  if (length > room - *used) length = room - *used;
  memcpy(to + *used, from, length);
  *used += length;
}

// A cookie is an offset into the names. An inode of 0 makes libc ask for the real one.
WASI(fd_readdir)(int fd, char *to, size_t room, uint64_t cookie, size_t *used) {
  OPEN(d, fd);
  if (d->node->kind != FOLDER) return ENOTDIR;
  if (!cookie) {
    free(d->names);
    d->names = NULL;
    d->names_length = 0;
    int error = tree_list(d->node, &d->names, &d->names_length);
    if (error) return error;
  }
  for (*used = 0; cookie < d->names_length && *used < room;) {
    const char *name = d->names + cookie;
    size_t length = strcspn(name, "/");
    cookie += strlen(name) + 1;
    __wasi_dirent_t entry = {.d_next = cookie, .d_namlen = length, .d_type = file_types[name[length] ? FOLDER : REGULAR]};
    append(to, room, used, &entry, sizeof entry);
    append(to, room, used, name, length);
  }
  return 0;
}
