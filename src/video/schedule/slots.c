#include "video/schedule/slots.h"

#include <inttypes.h>
#include <string.h>

yf_status slots_check(const yf_image *first, size_t count, yf_error *error)
{
    for (int i = 0; i < 4 && count > 1; i++) {
        const int64_t row = yf_plane_row_bytes(first->format, i, first->width);
        const int64_t pitch = first->planes[i].pitch;
        if (row && (pitch > row || pitch < -row))
            return reject(error,
                          "dst.planes[%d].pitch is %" PRId64 ", but in a batch rows have no gap "
                          "and take %" PRId64 " bytes",
                          i, pitch, row);
    }
    return YF_OK;
}

yf_image slot_at(const yf_image *first, int64_t stride, size_t number)
{
    yf_image slot = *first;
    if (!stride)
        stride = (int64_t)yf_image_size(first->format, first->width, first->height);
    for (int plane = 0; plane < 4; plane++)
        if (slot.planes[plane].data)
            slot.planes[plane].offset += (int64_t)number * stride;
    return slot;
}

/* A conversion between equal formats and tags is a copy, and reaches every kind of memory. */
yf_status slots_clear(yf_context *context, const yf_job *slots, int64_t stride, size_t count,
                      void *stream, yf_error *error)
{
    const yf_image *first = &slots->dst;
    void *zeros = av_mallocz(yf_image_size(first->format, first->width, first->height) + 1);
    if (!zeros)
        return out_of_memory(error);
    yf_job job = {yf_image_packed(first->format, first->width, first->height, zeros),
                  .patches = slots->patches};
    job.src.memory = YF_MEMORY_HOST;
    job.src.matrix = YF_MATRIX_BT709;
    job.src.range = YF_RANGE_FULL;
    yf_status status = YF_OK;
    for (size_t i = 0; i < count && status == YF_OK; i++) {
        const yf_image slot = slot_at(first, stride, i);
        job.dst = job.src;
        job.dst.memory = slot.memory;
        memcpy(job.dst.planes, slot.planes, sizeof slot.planes);
        status = yf_convert(context, &job, 1, stream, error);
    }
    av_free(zeros);
    return status;
}
