/* Arrays in and out, by DLPack and by the buffer protocol. */
#include "native.h"

#include <dlpack/dlpack.h>

/* The header of DLPack 1.0 has only the struct's tag. */
typedef struct DLManagedTensorVersioned DLManagedTensorVersioned;

#ifndef DLPACK_MAJOR_VERSION /* what DLPack 1.0 adds, from its specification */
struct DLManagedTensorVersioned {
    struct {
        uint32_t major, minor;
    } version;
    void *manager_ctx;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    DLTensor dl_tensor;
};
#define DLPACK_FLAG_BITMASK_READ_ONLY 1
#endif
typedef struct DLManagedTensorVersioned DLManagedTensorVersioned;

static const char PLAIN[] = "dltensor", VERSIONED[] = "dltensor_versioned";

enum { MOST_AXES = 8, NO_TYPE = 255 };

/* ---- In ---- */

static PyObject *tuple_of(const int64_t *values, int count)
{
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++)
        PyTuple_SetItem(tuple, i, PyLong_FromLongLong(values[i]));
    return tuple;
}

/* `unit` is the bytes that the tensor's strides count in. */
static PyObject *describe(const DLTensor *t, int64_t unit, bool is_read_only)
{
    int64_t strides[MOST_AXES], packed = t->dtype.bits / 8;
    for (int i = t->ndim - 1; i >= 0; packed *= t->shape[i--])
        strides[i] = t->strides && t->shape[i] > 1 ? t->strides[i] * unit : packed;
    return Py_BuildValue("K((ii)(ii)NNO)", (unsigned long long)(uintptr_t)t->data + t->byte_offset,
                         t->device.device_type, t->device.device_id,
                         t->dtype.lanes == 1 ? t->dtype.code : NO_TYPE, t->dtype.bits,
                         tuple_of(t->shape, t->ndim), tuple_of(strides, t->ndim),
                         is_read_only ? Py_True : Py_False);
}

static PyObject *too_many_axes(int axes)
{
    return PyErr_Format(PyExc_ValueError, "an array has %d axes, but may have %d at most", axes,
                        MOST_AXES);
}

PyObject *view_capsule(PyObject *module, PyObject *capsule)
{
    (void)module;
    const bool is_versioned = PyCapsule_IsValid(capsule, VERSIONED);
    const void *managed = PyCapsule_GetPointer(capsule, is_versioned ? VERSIONED : PLAIN);
    const DLManagedTensorVersioned *newer = managed;
    if (!managed)
        return NULL;
    if (is_versioned && newer->version.major != 1)
        return PyErr_Format(PyExc_BufferError, "DLPack %u is too new", newer->version.major);
    const DLTensor *t =
        is_versioned ? &newer->dl_tensor : &((const DLManagedTensor *)managed)->dl_tensor;
    if (t->ndim > MOST_AXES)
        return too_many_axes(t->ndim);
    return describe(t, t->dtype.bits / 8,
                    is_versioned && newer->flags & DLPACK_FLAG_BITMASK_READ_ONLY);
}

static uint8_t type_of(const char *format)
{
    const char *letter = format + strspn(format, "@=<");
    if (strlen(letter) != 1)
        return NO_TYPE;
    return strchr("BHILQ", *letter)   ? kDLUInt
           : strchr("bhilq", *letter) ? kDLInt
           : strchr("efd", *letter)   ? kDLFloat
                                      : NO_TYPE;
}

PyObject *view_buffer(PyObject *module, PyObject *object)
{
    (void)module;
    Py_buffer b;
    if (PyObject_GetBuffer(object, &b, PyBUF_RECORDS_RO) < 0)
        return NULL;
    int64_t shape[MOST_AXES] = {0}, strides[MOST_AXES] = {0};
    for (int i = 0; i < b.ndim && i < MOST_AXES; i++) {
        shape[i] = b.shape[i];
        strides[i] = b.strides[i];
    }
    const DLTensor t = {b.buf, {kDLCPU}, b.ndim, {type_of(b.format), (uint8_t)(8 * b.itemsize), 1},
                        shape, strides};
    PyObject *view = b.ndim > MOST_AXES ? too_many_axes(b.ndim) : describe(&t, 1, b.readonly);
    PyBuffer_Release(&b);
    return view;
}

/* ---- Out ---- */

typedef struct loan {
    DLManagedTensor plain;
    DLManagedTensorVersioned versioned;
    int64_t shape[MOST_AXES], strides[MOST_AXES];
    PyObject *owner;
} loan;

/* On any thread, and perhaps after Python has ended. */
static void end_loan(loan *l)
{
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(l->owner);
        PyGILState_Release(state);
    }
    free(l);
}

static void delete_plain(DLManagedTensor *tensor) { end_loan(tensor->manager_ctx); }
static void delete_versioned(DLManagedTensorVersioned *tensor) { end_loan(tensor->manager_ctx); }

/* A consumer renames the capsule, and then calls the deleter itself. */
static void drop_capsule(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, PLAIN))
        delete_plain(PyCapsule_GetPointer(capsule, PLAIN));
    else if (PyCapsule_IsValid(capsule, VERSIONED))
        delete_versioned(PyCapsule_GetPointer(capsule, VERSIONED));
}

PyObject *make_capsule(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *owner, *shape, *strides;
    unsigned long long address;
    int kind, is_read_only, is_versioned;
    DLTensor t = {.dtype.lanes = 1};
    if (!PyArg_ParseTuple(arguments, "OK((ii)(BB)O!O!p)p", &owner, &address, &kind,
                          &t.device.device_id, &t.dtype.code, &t.dtype.bits, &PyTuple_Type, &shape,
                          &PyTuple_Type, &strides, &is_read_only, &is_versioned))
        return NULL;
    if ((t.ndim = (int)PyTuple_Size(shape)) > MOST_AXES)
        return too_many_axes(t.ndim);
    loan *l = malloc(sizeof *l);
    if (!l)
        return PyErr_NoMemory();
    t.data = (void *)(uintptr_t)address;
    t.device.device_type = kind;
    t.shape = l->shape;
    t.strides = l->strides;
    *l = (loan){
        {t, l, delete_plain}, {{1, 0}, l, delete_versioned, 0, t}, .owner = Py_NewRef(owner)};
    for (int i = 0; i < t.ndim; i++) {
        l->shape[i] = PyLong_AsLongLong(PyTuple_GetItem(shape, i));
        l->strides[i] = PyLong_AsLongLong(PyTuple_GetItem(strides, i)) * 8 / t.dtype.bits;
    }
    PyObject *capsule = is_versioned ? PyCapsule_New(&l->versioned, VERSIONED, drop_capsule)
                                     : PyCapsule_New(&l->plain, PLAIN, drop_capsule);
    if (!capsule)
        end_loan(l);
    return capsule;
}
