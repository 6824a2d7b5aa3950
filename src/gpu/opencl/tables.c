/* The buffers that carry a launch's words. Each size has a ring of them, and we point to the one
 * used last, so the next is the oldest. The ring grows when that one is still in use, and so ends
 * up with as many as are ever in flight at once. */
#include <stdlib.h>
#include <string.h>

#include "gpu/opencl/opencl.h"

enum { SMALLEST = 512 }; /* words */

static bool is_idle(const yf_opencl *own, const yf_cl_table *table, const yf_call *call)
{
    cl_int status = table->done ? CL_QUEUED : CL_COMPLETE;
    if (call->warm_up_only) /* in a real run, this call's tables would be in flight */
        return table->reserved_for != own->runs + 1;
    if (table->done)
        own->cl.clGetEventInfo(table->done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                               &status, NULL);
    return status <= CL_COMPLETE;
}

static yf_status grow_ring(const yf_opencl *own, yf_cl_table **ring, size_t words, yf_error *error)
{
    yf_cl_table *table = malloc(sizeof *table + words * 8);
    if (!table)
        return yf_fail(error, YF_ERROR_NO_MEMORY, "out of memory for a batch");
    cl_int result;
    *table = (yf_cl_table){
        *ring ? (*ring)->next : table,
        own->cl.clCreateBuffer(own->context, CL_MEM_READ_ONLY, words * 8, NULL, &result)};
    if (result != CL_SUCCESS) {
        free(table);
        return yf_cl_fail(result, "clCreateBuffer", error);
    }
    *(*ring ? &(*ring)->next : ring) = table;
    return YF_OK;
}

void yf_cl_set_done(const yf_opencl *own, yf_cl_table *table, cl_event done)
{
    if (table->done)
        own->cl.clReleaseEvent(table->done);
    table->done = done;
}

yf_status yf_cl_upload_table(yf_opencl *own, const uint64_t *words, size_t count,
                             yf_cl_table **table, const yf_call *call)
{
    int size = 0;
    while ((size_t)SMALLEST << size < count)
        size++;
    yf_cl_table **ring = &own->tables[size];
    if (!*ring || !is_idle(own, (*ring)->next, call))
        YF_TRY(grow_ring(own, ring, (size_t)SMALLEST << size, call->error));
    *table = *ring = (*ring)->next; /* NOLINT(clang-analyzer-core.NullDereference): it has grown */
    if (call->warm_up_only) {
        (*table)->reserved_for = own->runs + 1;
        return YF_OK;
    }
    cl_command_queue queue;
    cl_event written;
    memcpy((*table)->words, words, count * 8);
    YF_TRY(yf_cl_next_in_queue(own, call, &queue));
    YF_TRY(YF_CL(&own->cl, call->error, clEnqueueWriteBuffer, queue, (*table)->buffer, CL_FALSE, 0,
                 count * 8, (*table)->words, 0, NULL, &written));
    yf_cl_set_done(own, *table, written);
    return YF_OK;
}

void yf_cl_free_tables(yf_opencl *own)
{
    for (int size = 0; size < YF_CL_TABLE_SIZES; size++) {
        yf_cl_table *last = own->tables[size];
        for (yf_cl_table *table = last ? last->next : NULL, *next; table; table = next) {
            next = table == last ? NULL : table->next;
            yf_cl_set_done(own, table, NULL);
            own->cl.clReleaseMemObject(table->buffer);
            free(table);
        }
    }
}
