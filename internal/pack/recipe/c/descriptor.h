// The table of open files.
#pragma once
#include <wasi/api.h>
#include "tree.h"

typedef struct {
  Node *node; // held; NULL in a free slot
  Node *peer; // held; where a socket's writes go
  uint64_t offset;
  char *names; // a folder's, as they were when its reading began
  size_t names_length;
  __wasi_fdflags_t flags;
  bool reads, writes;
} Descriptor;

// Returns NULL unless fd is open.
Descriptor *descriptor(int fd);

// Takes over the holds on the nodes, if it returns 0 and not an errno.
int descriptor_open(Descriptor opened, int *fd);

void describe(const Node *node, __wasi_filestat_t *stat);
int set_times(Node *node, uint64_t modified, int flags);
