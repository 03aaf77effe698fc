// The file tree: the host's read-only files, under the guest's changes.
//
// A node exists only while it is in use, or differs from what the host has, or
// has such a node below it. So reading leaves nothing in an episode's state.
// Functions that return an int return an errno, or 0.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { ABSENT, REGULAR, FOLDER, DEVICE, SOCKET } Kind;

typedef struct Node {
  struct Node *parent, *children, *next;
  char *name;
  char *origin; // the host's path for the content that shows through, or NULL; a folder's ends in "/"
  char *data;   // a file's bytes, once it has no origin or has been read in part
  size_t size, room;
  uint64_t inode, modified;
  unsigned users;
  Kind kind;    // an ABSENT node that has changed hides the host's file
  bool changed;
} Node;

Node *tree_root(void);

// Follows a path. Only its last name may be missing, and is then an ABSENT
// node. On success the caller must release the node.
int tree_find(Node *from, const char *path, size_t length, Node **found);
Node *tree_hold(Node *node);
void tree_release(Node *node);

// Returns a held node that has no name, or NULL.
Node *tree_unnamed(Kind kind);

// Turns an ABSENT node into an empty one of that kind.
void tree_create(Node *node, Kind kind);
int tree_remove(Node *node);
// Puts a node in the place of another, which loses its name.
int tree_move(Node *node, Node *onto);
void tree_touch(Node *node);

// Gives a folder's names in the form of orrery_v3.file. The caller frees them.
int tree_list(Node *folder, char **names, size_t *length);
