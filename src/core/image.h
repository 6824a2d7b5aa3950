/* Where the bytes of an image's planes lie. */
#ifndef YF_IMAGE_H
#define YF_IMAGE_H

#include <stdbool.h>

#include <yuvfuse/yuvfuse.h>

/* The rows of a plane, with the default pitch filled in. All is zero if the format lacks the
 * plane. */
typedef struct yf_rows {
    void *handle;     /* NULL for memory that has addresses */
    uint64_t address; /* of the first row, or its offset from the handle */
    int64_t pitch, bytes;
    int32_t count;
} yf_rows;

yf_rows yf_image_rows(const yf_image *image, int plane);

/* The same rows, described from the lowest address up, so that the pitch is positive. */
static inline yf_rows yf_rows_ascending(yf_rows rows)
{
    if (rows.pitch < 0) {
        rows.address += (uint64_t)(rows.pitch * (rows.count - 1));
        rows.pitch = -rows.pitch;
    }
    return rows;
}

static inline uint64_t yf_plane_address(const yf_plane *plane)
{
    return (uint64_t)(uintptr_t)plane->data + (uint64_t)plane->offset;
}

/* Whether a plane's `data` is a handle, which cannot be added to, and not an address. */
static inline bool yf_has_handles(yf_memory memory) { return memory == YF_MEMORY_OPENCL; }

static inline void *yf_plane_handle(const yf_image *image, int plane)
{
    return yf_has_handles(image->memory) ? image->planes[plane].data : NULL;
}

/* The first `count` entries of a column whose stride is filled in, as rows of `bytes`. */
static inline yf_rows yf_column_rows(const yf_column *column, yf_memory memory, int64_t bytes,
                                     int32_t count)
{
    void *handle = yf_has_handles(memory) ? (void *)column->data : NULL;
    return (yf_rows){handle, (uintptr_t)column->data - (uintptr_t)handle + (uint64_t)column->offset,
                     column->stride, bytes, count};
}

#endif
