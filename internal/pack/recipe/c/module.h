#pragma once
#include <Python.h>

PyObject *make_orrery_module(void);
