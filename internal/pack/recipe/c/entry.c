// The pack's exports, which hand everything to the host's module orrery_boot.
#include <Python.h>
#include <stdbool.h>
#include "host.h"
#include "module.h"
#include "start.h"

#define EXPORT(name) __attribute__((export_name(name)))

void _initialize(void);

static volatile bool initialized;
__attribute__((constructor)) static void note_initialized(void) { initialized = true; }

static PyObject *utf8(PyObject *text) { return PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace"); }

// Ends the call in a trap that tells of the exception being raised.
static _Noreturn void fail(void) {
  enum { PANIC = 0, MEMORY = 2, MAX_DETAIL = 4096 };
  int kind = PyErr_ExceptionMatches(PyExc_MemoryError) ? MEMORY : PANIC;
  PyObject *raised = PyErr_GetRaisedException();
  PyObject *traceback = PyImport_ImportModule("traceback");
  PyObject *lines = traceback ? PyObject_CallMethod(traceback, "format_exception", "O", raised) : NULL;
  PyObject *text = lines ? PyUnicode_Join(Py_GetConstantBorrowed(Py_CONSTANT_EMPTY_STR), lines) : NULL;
  PyObject *bytes = text ? utf8(text) : NULL;
  const char *detail = bytes ? PyBytes_AS_STRING(bytes) : Py_TYPE(raised)->tp_name;
  size_t length = strlen(detail), skipped = length > MAX_DETAIL ? length - MAX_DETAIL : 0; // the end says most
  host_trap(kind, detail + skipped, length - skipped);
}

static PyObject *must(PyObject *result) {
  if (!result) fail();
  return result;
}

static PyObject *boot(const char *function) {
  PyImport_AppendInittab("_orrery", make_orrery_module);
  setenv("HOME", "/tmp", true); // or Path.home raises
  start_python();
  return must(PyObject_GetAttrString(must(PyImport_ImportModule("orrery_boot")), function));
}

// Writes a str, or a pair of a status and a str, and returns the status.
static int answer(PyObject *result) {
  int status = 0;
  PyObject *text = result;
  if (PyTuple_Check(result) && !PyArg_ParseTuple(result, "iU", &status, &text)) fail();
  if (PyUnicode_Check(text) && PyUnicode_IS_ASCII(text)) {
    host_write(PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text));
    return status;
  }
  PyObject *bytes = must(utf8(text));
  host_write(PyBytes_AS_STRING(bytes), PyBytes_GET_SIZE(bytes));
  Py_DECREF(bytes);
  return status;
}

EXPORT("orrery_call") int orrery_call(int op, int tool, size_t length) {
  static PyObject *dispatch;
  // The input is read first, since asking the host for a file replaces it.
  char nearby[1024], *input = length <= sizeof nearby ? nearby : malloc(length);
  if (!input) abort();
  host_read(input);
  if (!dispatch) dispatch = boot("dispatch");
  PyObject *arguments[] = {must(PyLong_FromLong(op)), must(PyLong_FromLong(tool)),
                           must(PyUnicode_DecodeUTF8(input, length, "replace"))};
  if (input != nearby) free(input);
  PyObject *result = must(PyObject_Vectorcall(dispatch, arguments, Py_ARRAY_LENGTH(arguments), NULL));
  for (size_t i = 0; i < Py_ARRAY_LENGTH(arguments); i++) Py_DECREF(arguments[i]);
  int status = answer(result);
  Py_DECREF(result);
  return status;
}

EXPORT("_start") void run_program(void) {
  enum { NOT_FLUSHED = 120 }; // as python's own status
  if (!initialized) _initialize();
  int status = PyLong_AsInt(must(PyObject_CallNoArgs(boot("main"))));
  if (PyErr_Occurred()) fail();
  exit(Py_FinalizeEx() < 0 ? NOT_FLUSHED : status);
}
