/* yuvfuse._native: what ctypes cannot do, or not quickly enough. _native.pyi has the contracts. */
#include "native.h"

#include <yuvfuse/yuvfuse.h>

typedef struct task {
    const char *job;
    Py_ssize_t job_size, count;
    unsigned long long src[4], dst;
    long long src_step[4], dst_step;
} task;

static bool parse_task(PyObject *given, task *t)
{
    return PyArg_ParseTuple(given, "y#n(KKKK)(LLLL)KL", &t->job, &t->job_size, &t->count,
                            &t->src[0], &t->src[1], &t->src[2], &t->src[3], &t->src_step[0],
                            &t->src_step[1], &t->src_step[2], &t->src_step[3], &t->dst,
                            &t->dst_step);
}

static void write_jobs(const task *t, yf_job *jobs)
{
    for (Py_ssize_t i = 0; i < t->count; i++) {
        memcpy(&jobs[i], t->job, sizeof *jobs);
        for (int p = 0; p < 4; p++) {
            jobs[i].src.planes[p].data = (void *)(uintptr_t)(t->src[p] + i * t->src_step[p]);
            jobs[i].dst.planes[p].data = (void *)(uintptr_t)(t->dst + i * t->dst_step);
        }
    }
}

static PyObject *convert(PyObject *module, PyObject *arguments)
{
    (void)module;
    unsigned long long context, stream;
    PyObject *tasks;
    Py_ssize_t total, used = 0;
    if (!PyArg_ParseTuple(arguments, "KO!nK", &context, &PyList_Type, &tasks, &total, &stream))
        return NULL;
    yf_job *jobs = PyMem_New(yf_job, total);
    if (!jobs)
        return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < PyList_Size(tasks); i++) {
        task t;
        if (!parse_task(PyList_GetItem(tasks, i), &t) || (size_t)t.job_size < sizeof *jobs ||
            t.count < 0 || t.count > total - used) {
            PyMem_Free(jobs);
            return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_ValueError, "a task is malformed");
        }
        write_jobs(&t, jobs + used);
        used += t.count;
    }
    yf_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const yf_status status = yf_convert((yf_context *)(uintptr_t)context, jobs, (size_t)used,
                                        (void *)(uintptr_t)stream, &error);
    PyEval_RestoreThread(thread);
    PyMem_Free(jobs);
    return status == YF_OK ? Py_NewRef(Py_None) : Py_BuildValue("iy", status, error.message);
}

PyMODINIT_FUNC PyInit__native(void) /* NOLINT(bugprone-reserved-identifier) */
{
    static PyMethodDef functions[] = {
        {"convert", convert, METH_VARARGS},
        {"view_buffer", view_buffer, METH_O},
        {"view_capsule", view_capsule, METH_O},
        {"make_capsule", make_capsule, METH_VARARGS},
        {"callbacks", callbacks, METH_NOARGS},
        {"is_reading_a_file", is_reading_a_file, METH_NOARGS},
        {0},
    };
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "yuvfuse._native", .m_methods = functions};
    return PyModuleDef_Init(&module);
}
