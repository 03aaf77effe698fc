#include "tree.h"
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include "clock.h"
#include "host.h"

// The host's files all date from 2000-01-01, since zip refuses a date before 1980.
#define HOST_TIME 946684800000000000
#define STANDING .users = 1, .changed = true, .modified = HOST_TIME

static Node root, dev;
static Node null = {STANDING, .kind = DEVICE, .inode = 4, .name = "null", .parent = &dev};
static Node dev = {STANDING, .kind = FOLDER, .inode = 3, .name = "dev", .parent = &root, .children = &null};
static Node tmp = {STANDING, .kind = FOLDER, .inode = 2, .name = "tmp", .parent = &root, .next = &dev};
static Node root = {STANDING, .kind = FOLDER, .inode = 1, .name = "", .origin = "/", .children = &tmp};
static uint64_t last_inode = 4;

static bool standing(const Node *node) { return node == &root || node == &tmp || node == &dev || node == &null; }

Node *tree_root(void) { return &root; }

Node *tree_hold(Node *node) {
  node->users++;
  return node;
}

// Returns the link that leads to a folder's child, or else the one that ends its list.
static Node **link_to(Node *folder, const char *name, size_t length) {
  Node **link = &folder->children;
  while (*link && (strncmp((*link)->name, name, length) || (*link)->name[length])) link = &(*link)->next;
  return link;
}

static void detach(Node *node) {
  Node **link = &node->parent->children;
  while (*link != node) link = &(*link)->next;
  *link = node->next;
  node->parent = node->next = NULL;
}

static void destroy(Node *node) {
  for (Node *child = node->children, *next; child; child = next) {
    next = child->next;
    child->parent = child->next = NULL;
    if (!child->users) destroy(child);
  }
  free(node->name);
  free(node->origin);
  free(node->data);
  free(node);
}

void tree_release(Node *node) {
  node->users--;
  while (node && !node->users) {
    Node *parent = node->parent;
    if (parent && (node->changed || node->children)) return;
    if (parent) detach(node);
    destroy(node);
    node = parent;
  }
}

// FNV-1a, with the top bit set to keep clear of the numbers that new files take.
static uint64_t host_inode(const char *path) {
  uint64_t hash = 0xcbf29ce484222325;
  while (*path) hash = (hash ^ (unsigned char)*path++) * 0x100000001b3;
  return hash >> 2 | 1ull << 62;
}

// Fills in a new node with what the host has by its name.
static int ask_host(Node *node, const char *folder) {
  char *path = malloc(strlen(folder) + strlen(node->name) + sizeof "/");
  if (!path) return ENOMEM;
  char *end = stpcpy(stpcpy(path, folder), node->name);
  int size = host_file(path, end - path);
  if (size >= 0) {
    node->kind = REGULAR;
    node->size = size;
  } else if (host_file(path, stpcpy(end, "/") - path) >= 0) {
    node->kind = FOLDER;
  } else {
    free(path);
    return 0;
  }
  node->origin = path;
  node->inode = host_inode(path);
  node->modified = HOST_TIME;
  return 0;
}

static Node *new_node(const char *name, size_t length) {
  Node *node = calloc(1, sizeof *node);
  if (node && (node->name = strndup(name, length))) return node;
  free(node);
  return NULL;
}

static int step(Node *folder, const char *name, size_t length, Node **found) {
  if (folder->kind != FOLDER) return folder->kind == ABSENT ? ENOENT : ENOTDIR;
  if (length > NAME_MAX) return ENAMETOOLONG;
  if (folder != &root && !folder->parent) return ENOENT;
  if (length <= 2 && !memcmp(name, "..", length)) { // "", "." or ".."
    *found = length == 2 && folder->parent ? folder->parent : folder;
    return 0;
  }
  Node **link = link_to(folder, name, length);
  if (!*link) {
    Node *node = new_node(name, length);
    if (!node) return ENOMEM;
    if (folder->origin && ask_host(node, folder->origin)) {
      destroy(node);
      return ENOMEM;
    }
    node->parent = folder;
    *link = node;
  }
  *found = *link;
  return 0;
}

int tree_find(Node *from, const char *path, size_t length, Node **found) {
  if (!length) return ENOENT;
  Node *at = tree_hold(from);
  for (const char *end = path + length; path < end;) {
    const char *slash = memchr(path, '/', end - path) ?: end;
    Node *next;
    int error = step(at, path, slash - path, &next);
    if (!error) tree_hold(next);
    tree_release(at);
    if (error) return error;
    at = next;
    path = slash + 1;
    if (path == end && at->kind != FOLDER && at->kind != ABSENT) {
      tree_release(at);
      return ENOTDIR;
    }
  }
  *found = at;
  return 0;
}

void tree_touch(Node *node) {
  node->changed = true;
  node->modified = wall_clock();
}

void tree_create(Node *node, Kind kind) {
  node->kind = kind;
  node->inode = ++last_inode;
  tree_touch(node);
  if (node->parent) tree_touch(node->parent);
}

Node *tree_unnamed(Kind kind) {
  Node *node = new_node("", 0);
  if (node) tree_create(tree_hold(node), kind);
  return node;
}

// Takes a node out of its folder, and hides any file of the host's by that name.
static int take_out(Node *node) {
  Node *folder = node->parent;
  if (standing(node)) return EBUSY;
  if (!folder) return ENOENT;
  if (folder->origin) {
    Node *cover = new_node(node->name, strlen(node->name));
    if (!cover) return ENOMEM;
    *cover = (Node){.name = cover->name, .changed = true, .parent = folder, .next = folder->children};
    folder->children = cover;
  }
  detach(node);
  tree_touch(folder);
  return 0;
}

static int check_empty(Node *node) {
  if (node->kind != FOLDER) return 0;
  char *names;
  size_t length;
  int error = tree_list(node, &names, &length);
  if (error) return error;
  free(names);
  return length ? ENOTEMPTY : 0;
}

int tree_remove(Node *node) { return check_empty(node) ?: take_out(node); }

int tree_move(Node *node, Node *onto) {
  Node *folder = onto->parent;
  if (standing(onto)) return EBUSY;
  if (!folder) return ENOENT;
  for (Node *above = folder; above; above = above->parent) {
    if (above == node) return EINVAL;
  }
  int error = check_empty(onto) ?: take_out(node);
  if (error) return error;
  detach(onto);
  char *name = node->name;
  node->name = onto->name;
  onto->name = name;
  node->changed = true;
  node->parent = folder;
  node->next = folder->children;
  folder->children = node;
  tree_touch(folder);
  return 0;
}

int tree_list(Node *folder, char **names, size_t *length) {
  int from_host = folder->origin ? host_file(folder->origin, strlen(folder->origin)) : 0;
  if (from_host < 0) from_host = 0;
  size_t room = from_host + 1;
  for (Node *child = folder->children; child; child = child->next) room += strlen(child->name) + sizeof "/";
  char *list = malloc(room), *end = list;
  if (!list) return ENOMEM;
  if (from_host) host_read(list);
  for (char *name = list, *next; name < list + from_host; name = next) {
    size_t size = strlen(name) + 1;
    next = name + size;
    Node *own = *link_to(folder, name, strcspn(name, "/"));
    if (!own || !own->changed) end = (char *)memmove(end, name, size) + size;
  }
  for (Node *child = folder->children; child; child = child->next) {
    if (!child->changed || child->kind == ABSENT) continue;
    end = stpcpy(stpcpy(end, child->name), child->kind == FOLDER ? "/" : "") + 1;
  }
  *names = list;
  *length = end - list;
  return 0;
}
