// The built-in module _orrery.
#include "module.h"
#include "clock.h"
#include "entropy.h"
#include "host.h"
#include "same.h"

static PyObject *end(PyObject *module, PyObject *unused) {
  host_end();
  Py_RETURN_NONE;
}

static PyObject *set_clock(PyObject *module, PyObject *nanoseconds) {
  uint64_t now = PyLong_AsUnsignedLongLong(nanoseconds);
  if (PyErr_Occurred()) return NULL;
  set_wall_clock(now);
  Py_RETURN_NONE;
}

static PyObject *seed(PyObject *module, PyObject *number) {
  uint64_t bits = PyLong_AsUnsignedLongLongMask(number);
  if (PyErr_Occurred()) return NULL;
  seed_entropy(bits);
  Py_RETURN_NONE;
}

static PyObject *compare(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  if (count != 2) return PyErr_Format(PyExc_TypeError, "same() takes 2 arguments (%zd given)", count);
  int result = same(arguments[0], arguments[1]);
  return result < 0 ? NULL : PyBool_FromLong(result);
}

static PyMethodDef functions[] = {
    {"end", end, METH_NOARGS, "Ends the episode once the call succeeds."},
    {"set_clock", set_clock, METH_O, "Sets the wall clock, in nanoseconds since 1970."},
    {"seed", seed, METH_O, "Restarts the stream behind os.urandom from a number's low 64 bits."},
    {"same", _PyCFunction_CAST(compare), METH_FASTCALL, "Compares two values deeply; types must match too."},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_orrery", .m_methods = functions};

PyObject *make_orrery_module(void) { return PyModuleDef_Init(&definition); }
