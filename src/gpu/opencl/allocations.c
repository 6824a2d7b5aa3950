/* The buffers behind yf_alloc.
 *
 * OpenCL's buffers have no addresses. So that one program serves every back end, yf_alloc makes one
 * up that offsets can be added to. Its bits are a mark that no host address has, the buffer's
 * number, and the offset. */
#include <stdlib.h>

#include "core/work.h"
#include "gpu/opencl/opencl.h"

enum { OFFSET_BITS = 40, NUMBER_BITS = 20, MARK = 4 };

typedef struct yf_cl_allocation {
    cl_mem buffer;
    uint64_t start;
} yf_cl_allocation;

bool yf_cl_is_device_address(uint64_t address)
{
    return address >> (OFFSET_BITS + NUMBER_BITS) == MARK;
}

/* The caller must hold `allocation_lock`. */
static yf_cl_allocation *find(const yf_opencl *own, uint64_t address)
{
    for (size_t i = own->allocation_count; i-- > 0;)
        if ((own->allocations[i].start ^ address) >> OFFSET_BITS == 0)
            return &own->allocations[i];
    return NULL;
}

yf_status yf_cl_find_buffer(yf_opencl *own, uint64_t address, cl_mem *buffer, int64_t *offset,
                            yf_error *error)
{
    yf_lock(&own->allocation_lock);
    const yf_cl_allocation *found = find(own, address);
    *buffer = found ? found->buffer : NULL;
    *offset = found ? (int64_t)(address - found->start) : 0;
    yf_unlock(&own->allocation_lock);
    if (!*buffer)
        return yf_reject(
            error, "%p is not from this context's yf_alloc%s", (void *)(uintptr_t)address,
            yf_cl_is_device_address(address) ? "" : "; a cl_mem needs YF_MEMORY_OPENCL");
    return YF_OK;
}

/* Numbers start from the handle's bits, so another context's address is unlikely to be taken for
 * one of ours. Needs the lock. */
static yf_status add(yf_opencl *own, cl_mem buffer, uint64_t *address, yf_error *error)
{
    const uint64_t numbers = (uint64_t)1 << NUMBER_BITS;
    if (own->allocation_count == numbers)
        return yf_fail(error, YF_ERROR_NO_MEMORY, "a context holds at most 2^20 allocations");
    YF_TRY(yf_reserve(&own->allocations, &own->allocation_capacity, own->allocation_count + 1,
                      sizeof(yf_cl_allocation), error));
    uint64_t number = (uintptr_t)buffer / 16;
    do
        *address = (MARK * numbers + number++ % numbers) << OFFSET_BITS;
    while (find(own, *address));
    own->allocations[own->allocation_count++] = (yf_cl_allocation){buffer, *address};
    return YF_OK;
}

yf_status yf_cl_alloc(void *state, size_t bytes, uint64_t *address, yf_error *error)
{
    yf_opencl *own = state;
    cl_int result = CL_INVALID_BUFFER_SIZE;
    cl_mem buffer = NULL;
    if ((uint64_t)bytes >> OFFSET_BITS == 0)
        buffer = own->cl.clCreateBuffer(own->context, CL_MEM_READ_WRITE, bytes, NULL, &result);
    YF_TRY(yf_cl_status(result, "clCreateBuffer", error));
    yf_lock(&own->allocation_lock);
    const yf_status status = add(own, buffer, address, error);
    yf_unlock(&own->allocation_lock);
    if (status != YF_OK)
        own->cl.clReleaseMemObject(buffer);
    return status;
}

void yf_cl_free(void *state, uint64_t address)
{
    yf_opencl *own = state;
    yf_lock(&own->allocation_lock);
    yf_cl_allocation *found = find(own, address);
    if (found) {
        own->cl.clReleaseMemObject(found->buffer);
        *found = own->allocations[--own->allocation_count];
    }
    yf_unlock(&own->allocation_lock);
}

void yf_cl_free_allocations(yf_opencl *own)
{
    for (size_t i = 0; i < own->allocation_count; i++)
        own->cl.clReleaseMemObject(own->allocations[i].buffer);
    free(own->allocations);
}
