/* What the video library calls back. These are in C because ctypes loses an exception that leaves
 * a callback, and a KeyboardInterrupt can come before any `try` of a Python function. */
#include "native.h"

#include <errno.h>

#include <yuvfuse/clips.h>

/* Returns the exception that is being raised, which then no longer is. */
static PyObject *catch_exception(void)
{
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (traceback)
        PyException_SetTraceback(exception, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return exception;
}

/* Takes over the reference to `item`, which is NULL after a failure. */
static void append(PyObject *list, PyObject *item)
{
    if (!item || PyList_Append(list, item) < 0)
        PyErr_WriteUnraisable(list);
    Py_XDECREF(item);
}

static void notify(void *heard, yf_notice_kind kind, int32_t input, const char *message)
{
    (void)input;
    const PyGILState_STATE state = PyGILState_Ensure();
    append(heard, Py_BuildValue("iy", kind, message));
    PyGILState_Release(state);
}

static int is_cancelled(void *heard)
{
    const PyGILState_STATE state = PyGILState_Ensure();
    const bool has_raised = PyErr_CheckSignals() < 0;
    if (has_raised)
        append(heard, catch_exception());
    PyGILState_Release(state);
    return has_raised;
}

static int progress(void *heard, int64_t done, int64_t total)
{
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result =
        PyObject_CallMethod(heard, "report", "LL", (long long)done, (long long)total);
    const bool has_raised = !result;
    if (has_raised)
        append(heard, catch_exception());
    Py_XDECREF(result);
    PyGILState_Release(state);
    return has_raised;
}

/* Returns -1 with an exception set if `data` is no bytes, or too many. */
static int64_t copy_bytes(PyObject *data, void *buffer, int64_t size)
{
    Py_buffer view;
    if (!data || PyObject_GetBuffer(data, &view, PyBUF_SIMPLE) < 0)
        return -1;
    const int64_t length = view.len;
    if (length <= size)
        memcpy(buffer, view.buf, (size_t)length);
    else
        PyErr_Format(PyExc_OSError, "a file that was asked for %lld bytes gave %lld",
                     (long long)size, (long long)length);
    PyBuffer_Release(&view);
    return length <= size ? length : -1;
}

static _Thread_local int file_reads; /* that this thread is within */

static int64_t read_file(void *file, void *buffer, int64_t size, int64_t position)
{
    if (!Py_IsInitialized())
        return -EIO;
    file_reads++;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *data =
        PyObject_CallMethod(file, "read_at", "LL", (long long)size, (long long)position);
    const int64_t length = copy_bytes(data, buffer, size);
    if (length < 0) {
        PyObject *exception = catch_exception();
        if (PyObject_SetAttrString(file, "failure", exception) < 0)
            PyErr_WriteUnraisable(file);
        Py_XDECREF(exception);
    }
    Py_XDECREF(data);
    PyGILState_Release(state);
    file_reads--;
    return length < 0 ? -EIO : length;
}

PyObject *is_reading_a_file(PyObject *module, PyObject *nothing)
{
    (void)module;
    (void)nothing;
    return PyBool_FromLong(file_reads);
}

PyObject *callbacks(PyObject *module, PyObject *nothing)
{
    (void)module;
    (void)nothing;
    return Py_BuildValue(
        "KKKK", (unsigned long long)(uintptr_t)notify, (unsigned long long)(uintptr_t)is_cancelled,
        (unsigned long long)(uintptr_t)progress, (unsigned long long)(uintptr_t)read_file);
}
