// References are borrowed throughout. A count that rose and fell would leave the
// bytes as they were, but the host would still have to compare every span written.
#include "same.h"
#include <pycore_dict.h>
#include <pycore_object.h>

static int same_items(PyObject *a, PyObject *b) {
  for (Py_ssize_t i = 0;; i++) {
    if (Py_SIZE(a) != Py_SIZE(b)) return 0; // tested each time, since an __eq__ may change a list
    if (i >= Py_SIZE(a)) return 1;
    int result = same(PySequence_Fast_GET_ITEM(a, i), PySequence_Fast_GET_ITEM(b, i));
    if (result != 1) return result;
  }
}

// Finds the value of the key that is the same as this one, and not merely equal.
static int look_up(PyObject *dict, PyObject *key, PyObject **value) {
  Py_hash_t hash = PyObject_Hash(key);
  if (hash == -1) return -1;
  Py_ssize_t index = _Py_dict_lookup((PyDictObject *)dict, key, hash, value);
  if (index == DKIX_ERROR) return -1;
  if (!*value) return 0;
  PyDictKeysObject *keys = ((PyDictObject *)dict)->ma_keys;
  return same(key, DK_IS_UNICODE(keys) ? DK_UNICODE_ENTRIES(keys)[index].me_key : DK_ENTRIES(keys)[index].me_key);
}

static int same_entries(PyObject *a, PyObject *b) {
  if (PyDict_GET_SIZE(a) != PyDict_GET_SIZE(b)) return 0;
  PyObject *key, *value, *other_key, *other;
  for (Py_ssize_t i = 0, j = 0; PyDict_Next(a, &i, &key, &value);) {
    bool in_step = PyDict_Next(b, &j, &other_key, &other) && key == other_key;
    int result = in_step ? 1 : look_up(b, key, &other);
    if (result == 1) result = same(value, other);
    if (result != 1) return result;
  }
  return 1;
}

// Reports whether a type's instances have a __dict__, and no state that C keeps
// elsewhere, as a function or a subclass of str does.
static bool plain(PyTypeObject *type) {
  if (!type->tp_dictoffset) return false;
  while (!PyType_HasFeature(type, Py_TPFLAGS_IMMUTABLETYPE)) type = type->tp_base;
  return type == &PyBaseObject_Type;
}

// Returns the attributes of an object that has not yet made a dict of them, or NULL.
static PyDictValues *inline_values(PyObject *object) {
  if (!PyType_HasFeature(Py_TYPE(object), Py_TPFLAGS_INLINE_VALUES)) return NULL;
  PyDictValues *values = _PyObject_InlineValues(object);
  return values->valid ? values : NULL;
}

static int same_attributes(PyObject *a, PyObject *b) {
  PyDictValues *these = inline_values(a), *those = inline_values(b);
  if (these && those) { // a type gives each name one index
    for (int i = 0; i < these->capacity || i < those->capacity; i++) {
      PyObject *x = i < these->capacity ? these->values[i] : NULL, *y = i < those->capacity ? those->values[i] : NULL;
      int result = x && y ? same(x, y) : x == y;
      if (result != 1) return result;
    }
    return 1;
  }
  PyObject **x = _PyObject_GetDictPtr(a), **y = _PyObject_GetDictPtr(b);
  if (!x || !y) return PyErr_NoMemory(), -1;
  if (*x && *y) return same_entries(*x, *y);
  return !(*x && PyDict_GET_SIZE(*x)) && !(*y && PyDict_GET_SIZE(*y));
}

int same(PyObject *a, PyObject *b) {
  if (a == b) return 1;
  if (Py_TYPE(a) != Py_TYPE(b)) return 0;
  if (PyUnicode_CheckExact(a)) return _PyUnicode_Equal(a, b);
  if (PyFloat_CheckExact(a)) return PyFloat_AS_DOUBLE(a) == PyFloat_AS_DOUBLE(b);
  int (*by_parts)(PyObject *, PyObject *) = PyDict_Check(a)                        ? same_entries
                                            : PyList_Check(a) || PyTuple_Check(a) ? same_items
                                            : plain(Py_TYPE(a))                   ? same_attributes
                                                                                  : NULL;
  if (!by_parts) return PyObject_RichCompareBool(a, b, Py_EQ);
  if (Py_EnterRecursiveCall(" in comparison")) return -1;
  int result = by_parts(a, b);
  Py_LeaveRecursiveCall();
  return result;
}
