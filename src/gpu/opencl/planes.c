/* Planes in OpenCL's memory objects: describing them, and checking them against those objects. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/check.h"
#include "core/patches.h"
#include "gpu/opencl/opencl.h"
#include "plan/planner.h"

yf_image yf_opencl_surface(yf_format format, int32_t width, int32_t height, cl_mem memory,
                           int64_t offset, int64_t pitch, int32_t coded_height)
{
    yf_image image = yf_image_surface(format, width, height, memory, pitch, coded_height);
    image.memory = YF_MEMORY_OPENCL;
    for (int p = 0; p < 3 && image.planes[p].data; p++) {
        yf_plane *plane = &image.planes[p];
        plane->offset = (int64_t)((uintptr_t)plane->data - (uintptr_t)memory + (uint64_t)offset);
        plane->data = memory;
    }
    return image;
}

yf_image yf_opencl_planes(yf_format format, int32_t width, int32_t height, const cl_mem *planes)
{
    yf_image image = {format, width, height, YF_MEMORY_OPENCL};
    const yf_format_info *info = yf_format_describe(format);
    for (int p = 0; info && planes && p < info->planes; p++)
        image.planes[p].data = planes[p];
    return image;
}

/* ---- Objects ---- */

enum { READS = 1, WRITES = 2 };

typedef struct memory_object {
    cl_mem handle;
    size_t bytes; /* of a buffer, or of a row of an image */
    size_t rows;  /* 0 for a buffer */
    int kind, texel_bytes;
} memory_object;

static int kind_of(cl_image_format format)
{
    const cl_channel_order order = format.image_channel_order;
    const cl_channel_type type = format.image_channel_data_type;
    const int channels = order == CL_R      ? 1
                         : order == CL_RG   ? 2
                         : order == CL_RGBA ? 4
                         : order == CL_BGRA ? 4 | YF_TEXEL_BGRA
                                            : 0;
    const bool is_deep = type == CL_UNORM_INT16 || type == CL_UNSIGNED_INT16;
    const bool is_normalized = type == CL_UNORM_INT8 || type == CL_UNORM_INT16;
    const int kind = channels | is_deep * YF_TEXEL_DEEP | is_normalized * YF_TEXEL_NORMALIZED;
    const bool is_known = channels && (is_deep || is_normalized || type == CL_UNSIGNED_INT8);
    return is_known && YF_TEXEL_BYTES(kind) <= 4 ? kind : 0;
}

int yf_cl_texel_kind(const yf_opencl *own, cl_mem handle)
{
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    cl_image_format format = {0};
    own->cl.clGetMemObjectInfo(handle, CL_MEM_TYPE, sizeof type, &type, NULL);
    if (type != CL_MEM_OBJECT_BUFFER)
        own->cl.clGetImageInfo(handle, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    return kind_of(format);
}

/* The caller puts the name of the plane or column in front of the errors from here on. */
static yf_status inspect_image(const yf_cl *cl, memory_object *image, yf_error *error)
{
    cl_image_format format;
    YF_TRY(YF_CL_GET(cl, error, clGetImageInfo, image->handle, CL_IMAGE_FORMAT, format));
    YF_TRY(YF_CL_GET(cl, error, clGetImageInfo, image->handle, CL_IMAGE_WIDTH, image->bytes));
    YF_TRY(YF_CL_GET(cl, error, clGetImageInfo, image->handle, CL_IMAGE_HEIGHT, image->rows));
    if (!(image->kind = kind_of(format)))
        return yf_reject(error,
                         "the image has channel order %#x and type %#x, but must be CL_R or CL_RG "
                         "of 8 or 16 bits, or CL_RGBA or CL_BGRA of 8, normalised or unsigned",
                         format.image_channel_order, format.image_channel_data_type);
    image->texel_bytes = YF_TEXEL_BYTES(image->kind);
    image->bytes *= (size_t)image->texel_bytes;
    if (image->bytes > YF_IMAGE_PITCH)
        return yf_reject(error, "the image has rows of %zu bytes, beyond the limit of %d",
                         image->bytes, YF_IMAGE_PITCH);
    return YF_OK;
}

static yf_status inspect(const yf_opencl *own, cl_mem handle, int uses, memory_object *found,
                         yf_error *error)
{
    const yf_cl *cl = &own->cl;
    cl_context context;
    cl_mem_object_type type;
    cl_mem_flags flags;
    void *host = NULL;
    *found = (memory_object){handle};
    YF_TRY(YF_CL_GET(cl, error, clGetMemObjectInfo, handle, CL_MEM_CONTEXT, context));
    YF_TRY(YF_CL_GET(cl, error, clGetMemObjectInfo, handle, CL_MEM_TYPE, type));
    YF_TRY(YF_CL_GET(cl, error, clGetMemObjectInfo, handle, CL_MEM_FLAGS, flags));
    if (context != own->context)
        return yf_reject(error, "the cl_mem is of another OpenCL context than ours");
    if (uses & WRITES && flags & CL_MEM_READ_ONLY)
        return yf_reject(error, "the cl_mem is CL_MEM_READ_ONLY, but must be written");
    const bool is_read = type == CL_MEM_OBJECT_BUFFER ? uses & READS : uses == READS;
    if (is_read && flags & CL_MEM_WRITE_ONLY)
        return yf_reject(error, "the cl_mem is CL_MEM_WRITE_ONLY, but must be read%s",
                         uses & WRITES ? " to repeat the edge, to draw or to take patches" : "");
    if (type == CL_MEM_OBJECT_IMAGE2D)
        return inspect_image(cl, found, error);
    if (type != CL_MEM_OBJECT_BUFFER)
        return yf_reject(error, "the cl_mem has type %#x, but must be a buffer or a 2D image",
                         type);
    /* The host judges alignment by offsets alone, so the buffer itself must be aligned. A device
     * may use the host's memory in place. */
    if (flags & CL_MEM_USE_HOST_PTR)
        YF_TRY(YF_CL_GET(cl, error, clGetMemObjectInfo, handle, CL_MEM_HOST_PTR, host));
    if ((uintptr_t)host % 16 != 0)
        return yf_reject(
            error, "the buffer uses host memory at %p, which must be aligned to 16 bytes", host);
    return YF_CL_GET(cl, error, clGetMemObjectInfo, handle, CL_MEM_SIZE, found->bytes);
}

static yf_status check_in_buffer(const memory_object *buffer, yf_rows rows, yf_error *error)
{
    rows = yf_rows_ascending(rows);
    const uint64_t span = (uint64_t)(rows.pitch * (rows.count - 1) + rows.bytes);
    if (rows.address > buffer->bytes || span > buffer->bytes - rows.address)
        return yf_reject(
            error, "it takes %" PRIu64 " bytes from offset %" PRId64 ", but the buffer has %zu",
            span, (int64_t)rows.address, buffer->bytes);
    return YF_OK;
}

/* ---- Planes ---- */

static yf_status check_texels(const memory_object *image, const yf_format_info *info, int plane,
                              yf_error *error)
{
    int step = 0;
    for (int c = 0; c < 3; c++)
        step = info->component[c].step && info->component[c].plane == plane
                   ? info->component[c].step
                   : step;
    const bool is_in_pairs = info->planes == 1 && info->chroma_shift_x;
    const int channels = image->kind & YF_TEXEL_CHANNELS, bytes = YF_CHANNEL_BYTES(image->kind);
    if (info->dtype != (bytes == 1 ? YF_DTYPE_U8 : YF_DTYPE_U16) || is_in_pairs ||
        (channels != 1 && channels * bytes != step))
        return yf_reject(error,
                         "an image with %d channel%s of %d bits cannot hold that plane of %s",
                         channels, channels == 1 ? "" : "s", 8 * bytes, info->name);
    return YF_OK;
}

/* Checks that the plane lies within the image, and converts its offset and pitch to the rows of
 * YF_IMAGE_PITCH bytes that addresses.h describes. */
static yf_status place_in_image(const memory_object *image, yf_rows rows, yf_plane *plane,
                                yf_error *error)
{
    const int64_t own = (int64_t)image->bytes, pitch = plane->pitch ? plane->pitch : own;
    if (llabs(pitch) != own && llabs(pitch) != YF_IMAGE_PITCH)
        return yf_reject(error, "its pitch is %" PRId64 ", but a row of the image has %zu bytes",
                         pitch, image->bytes);
    const int64_t x = plane->offset % llabs(pitch), y = plane->offset / llabs(pitch);
    const int64_t top = pitch < 0 ? y - (rows.count - 1) : y;
    if (x & (image->texel_bytes - 1))
        return yf_reject(error, "its offset is %" PRId64 ", which splits a texel", plane->offset);
    if (x < 0 || x + rows.bytes > own || top < 0 || top > (int64_t)image->rows - rows.count)
        return yf_reject(error,
                         "it takes %d rows of %" PRId64 " bytes from row %" PRId64 ", byte %" PRId64
                         ", but the image has %zu rows of %zu",
                         rows.count, rows.bytes, top, x, image->rows, image->bytes);
    plane->pitch = pitch < 0 ? -YF_IMAGE_PITCH : YF_IMAGE_PITCH;
    plane->offset = y * YF_IMAGE_PITCH + x;
    return YF_OK;
}

/* `last` is the object of the plane before, which is often the same. */
static yf_status resolve_plane(yf_opencl *own, yf_image *image, int p, int uses,
                               memory_object *last, yf_error *error)
{
    yf_plane *plane = &image->planes[p];
    yf_rows rows = yf_image_rows(image, p);
    if (image->memory == YF_MEMORY_DEVICE) {
        cl_mem buffer;
        YF_TRY(yf_cl_find_buffer(own, rows.address, &buffer, &plane->offset, error));
        plane->data = buffer;
        rows.address = (uint64_t)plane->offset;
    }
    const bool was_image = last->rows;
    if (last->handle != plane->data)
        YF_TRY(inspect(own, plane->data, uses, last, error));
    if (p > 0 && was_image != (last->rows != 0))
        return yf_reject(error, "the planes must be all buffers or all images");
    if (!last->rows)
        return check_in_buffer(last, rows, error);
    YF_TRY(check_texels(last, yf_format_describe(image->format), p, error));
    return place_in_image(last, rows, plane, error);
}

/* A missing plane is left for yf_check_addresses. */
static yf_status resolve_image(yf_opencl *own, yf_image *image, int uses, yf_error *error)
{
    if (image->memory == YF_MEMORY_HOST)
        return YF_OK;
    memory_object last = {0};
    yf_error why;
    for (int p = 0; p < yf_format_describe(image->format)->planes && image->planes[p].data; p++)
        if (resolve_plane(own, image, p, uses, &last, &why) != YF_OK)
            return yf_fail(error, why.status, "%s.planes[%d]: %s", uses & WRITES ? "dst" : "src", p,
                           why.message);
    image->memory = YF_MEMORY_OPENCL;
    return YF_OK;
}

/* A destination with patches must lie in buffers. */
static yf_status resolve_patches(yf_opencl *own, yf_job *job, yf_error *error)
{
    yf_image *dst = &job->dst;
    for (int p = 0; p < yf_format_describe(dst->format)->planes && dst->planes[p].data; p++) {
        yf_rows rows = yf_dst_rows(job, p);
        yf_error why;
        if (yf_cl_resolve_rows(own, dst->memory, true, &rows, &why) != YF_OK)
            return yf_fail(error, why.status, "dst.planes[%d]: %s", p, why.message);
        dst->planes[p].data = rows.handle;
        dst->planes[p].offset = (int64_t)rows.address;
    }
    dst->memory = YF_MEMORY_OPENCL;
    return YF_OK;
}

yf_status yf_cl_resolve(void *state, yf_job *job, yf_error *error)
{
    YF_TRY(yf_check_job(job, error));
    YF_TRY(resolve_image(state, &job->src, READS, error));
    if (yf_has_patches(job))
        return resolve_patches(state, job, error);
    YF_TRY(resolve_image(state, &job->dst, yf_repeats_edges(job) ? READS | WRITES : WRITES, error));
    for (int i = 0; i < 9; i++) {
        cl_mem src = i / 3 < yf_format_describe(job->src.format)->planes
                         ? yf_plane_handle(&job->src, i / 3)
                         : NULL;
        if (src && i % 3 < yf_format_describe(job->dst.format)->planes &&
            src == yf_plane_handle(&job->dst, i % 3) && yf_cl_texel_kind(state, src))
            return yf_reject(error,
                             "dst.planes[%d] is in the same image as src.planes[%d], but "
                             "OpenCL cannot read and write one at once",
                             i % 3, i / 3);
    }
    return YF_OK;
}

/* ---- Rows that must lie in a buffer ---- */

yf_status yf_cl_resolve_rows(void *state, yf_memory memory, bool writes, yf_rows *rows,
                             yf_error *error)
{
    if (memory == YF_MEMORY_DEVICE) {
        cl_mem handle;
        int64_t offset;
        YF_TRY(yf_cl_find_buffer(state, rows->address, &handle, &offset, error));
        rows->handle = handle;
        rows->address = (uint64_t)offset;
    }
    memory_object buffer;
    YF_TRY(inspect(state, rows->handle, writes ? READS | WRITES : READS, &buffer, error));
    return buffer.rows ? yf_reject(error, "the cl_mem is an image, but must be a buffer")
                       : check_in_buffer(&buffer, *rows, error);
}

yf_status yf_cl_resolve_column(yf_opencl *own, yf_column *column, yf_memory memory, int32_t count,
                               int64_t bytes, const char *name, yf_error *error)
{
    yf_rows rows = yf_column_rows(column, memory, bytes, count);
    yf_error why;
    if (!column->data)
        return YF_OK;
    if (yf_cl_resolve_rows(own, memory, false, &rows, &why) != YF_OK)
        return yf_fail(error, why.status, "items.%s: %s", name, why.message);
    column->data = rows.handle;
    column->offset = (int64_t)rows.address;
    return YF_OK;
}
