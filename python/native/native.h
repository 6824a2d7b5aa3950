#ifndef PYTHON_NATIVE_H
#define PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* arrays.c */
PyObject *view_buffer(PyObject *module, PyObject *object);
PyObject *view_capsule(PyObject *module, PyObject *capsule);
PyObject *make_capsule(PyObject *module, PyObject *arguments);

/* callbacks.c */
PyObject *callbacks(PyObject *module, PyObject *nothing);
PyObject *is_reading_a_file(PyObject *module, PyObject *nothing);

#endif
