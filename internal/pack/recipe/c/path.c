// WASI's calls on paths. There are no links.
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#include "content.h"
#include "descriptor.h"
#include "host.h"

static void release(Node **node) {
  if (*node) tree_release(*node);
}

static int find(int fd, const char *path, size_t length, Node **node) {
  Descriptor *from = descriptor(fd);
  return from ? tree_find(from->node, path, length, node) : EBADF;
}

// FIND declares a node that is held until the function returns, or returns an errno.
#define FIND(node, fd, path, length)                   \
  __attribute__((cleanup(release))) Node *node = NULL; \
  for (int error = find(fd, path, length, &node); error;) return error

#define FIND_PRESENT(node, fd, path, length) \
  FIND(node, fd, path, length);              \
  if (node->kind == ABSENT) return ENOENT

WASI(path_open)(int from, int lookup, const char *path, size_t length, int how, uint64_t rights, uint64_t inherited,
                int flags, int *fd) {
  FIND(node, from, path, length);
  bool creates = how & __WASI_OFLAGS_CREAT, writes = rights & __WASI_RIGHTS_FD_WRITE;
  if (node->kind == ABSENT) {
    if (!creates) return ENOENT;
    if (path[length - 1] == '/') return EISDIR;
    tree_create(node, REGULAR);
  } else if (creates && how & __WASI_OFLAGS_EXCL) {
    return EEXIST;
  }
  if (node->kind == FOLDER && (writes || creates)) return EISDIR;
  if (node->kind != FOLDER && how & __WASI_OFLAGS_DIRECTORY) return ENOTDIR;
  int error = node->kind == REGULAR && how & __WASI_OFLAGS_TRUNC ? content_resize(node, 0) : 0;
  Descriptor opened = {node, .flags = flags, .reads = rights & __WASI_RIGHTS_FD_READ, .writes = writes};
  if (!error) error = descriptor_open(opened, fd);
  if (!error) tree_hold(node);
  return error;
}

WASI(path_filestat_get)(int fd, int lookup, const char *path, size_t length, __wasi_filestat_t *stat) {
  FIND_PRESENT(node, fd, path, length);
  describe(node, stat);
  return 0;
}

WASI(path_filestat_set_times)(int fd, int lookup, const char *path, size_t length, uint64_t accessed, uint64_t modified,
                              int flags) {
  FIND_PRESENT(node, fd, path, length);
  return set_times(node, modified, flags);
}

WASI(path_create_directory)(int fd, const char *path, size_t length) {
  FIND(node, fd, path, length);
  if (node->kind != ABSENT) return EEXIST;
  tree_create(node, FOLDER);
  return 0;
}

WASI(path_remove_directory)(int fd, const char *path, size_t length) {
  FIND_PRESENT(node, fd, path, length);
  return node->kind == FOLDER ? tree_remove(node) : ENOTDIR;
}

WASI(path_unlink_file)(int fd, const char *path, size_t length) {
  FIND_PRESENT(node, fd, path, length);
  return node->kind == FOLDER ? EISDIR : tree_remove(node);
}

WASI(path_rename)(int fd, const char *path, size_t length, int to_fd, const char *to_path, size_t to_length) {
  FIND_PRESENT(node, fd, path, length);
  FIND(onto, to_fd, to_path, to_length);
  if (node == onto) return 0;
  if (onto->kind == FOLDER && node->kind != FOLDER) return EISDIR;
  if (onto->kind != FOLDER && onto->kind != ABSENT && node->kind == FOLDER) return ENOTDIR;
  return tree_move(node, onto);
}

WASI(path_readlink)(int fd, const char *path, size_t length, char *to, size_t room, size_t *used) {
  FIND_PRESENT(node, fd, path, length);
  return EINVAL;
}

WASI(path_symlink)(const char *target, size_t target_length, int fd, const char *path, size_t length) { return ENOTSUP; }

WASI(path_link)(int fd, int lookup, const char *path, size_t length, int to_fd, const char *to_path, size_t to_length) {
  return ENOTSUP;
}

// CPython is compiled to call this for chdir, since libc's would leave ".." in what getcwd returns.
int chdir_clean(const char *path) {
  char clean[PATH_MAX];
  return realpath(path, clean) ? chdir(clean) : -1;
}
