// The program that compiles the library while a pack is built. It is no part of the pack.
//
//   compiler NAME FROM TO   compiles one of importlib's own modules, with no importlib
//   compiler SCRIPT         runs that text
#include <Python.h>
#include <marshal.h>
#include "start.h"

static int freeze(const char *name, const char *from, const char *to) {
  static char source[1 << 20];
  FILE *in = fopen(from, "rb"), *out = fopen(to, "wb");
  if (!in || !out || !fread(source, 1, sizeof source - 1, in) || !feof(in)) return perror(from), 1;

  PyConfig config;
  PyConfig_InitIsolatedConfig(&config);
  config._install_importlib = config._init_main = 0;
  config.use_hash_seed = 1;
  config.hash_seed = 0;
  PyStatus status = Py_InitializeFromConfig(&config);
  if (PyStatus_Exception(status)) Py_ExitStatusException(status);
  PyObject *code = Py_CompileString(source, name, Py_file_input);
  if (!code) return PyErr_Print(), 1;
  // Only start.c reads this file, and it skips the header.
  for (int i = 0; i < 4; i++) PyMarshal_WriteLongToFile(0, out, Py_MARSHAL_VERSION);
  PyMarshal_WriteObjectToFile(code, out, Py_MARSHAL_VERSION);
  return fclose(out) != 0;
}

int main(int count, char **arguments) {
  if (count == 4) return freeze(arguments[1], arguments[2], arguments[3]);
  start_python();
  return PyRun_SimpleString(arguments[1]) != 0;
}

// This program has the real WASI and not the sandbox, and so none of the files that define these.
int chdir_clean(const char *path) { return chdir(path); }
int socketpair(int family, int type, int protocol, int fds[2]) { return errno = ENOTSUP, -1; }
int shortest_digits(double value, char *text, int *point) { return 0; } // CPython then finds them itself
