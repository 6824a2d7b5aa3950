/* Linked into a copy of the command line, where it spoils one sample of whatever comes back from
 * any device but cpu:c, as a faulty driver might. */
#include <string.h>

#include <yuvfuse/textures.h>
#include <yuvfuse/video.h>

/* The linker gives these names their meaning. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
#define WRAPPED(function) __typeof__(function) __real_##function, __wrap_##function
WRAPPED(yf_copy);
WRAPPED(yf_read_sized);

static void spoil(void *bytes) { ((uint8_t *)bytes)[3] += 0x50; }

yf_status __wrap_yf_copy(yf_context *context, void *dst, const void *src, size_t bytes,
                         void *stream, yf_error *error)
{
    const yf_status status = __real_yf_copy(context, dst, src, bytes, stream, error);
    if (strcmp(yf_context_device(context)->name, "cpu:c") != 0)
        spoil(dst);
    return status;
}

/* The CPU's reader and the device's are read in turns. */
yf_status __wrap_yf_read_sized(yf_reader *reader, const yf_job *job, size_t job_size,
                               yf_frame *frames, size_t capacity, size_t *count, void *stream,
                               yf_error *error)
{
    static int calls;
    const yf_status status =
        __real_yf_read_sized(reader, job, job_size, frames, capacity, count, stream, error);
    if (calls++ % 2)
        spoil(job->dst.planes[0].data);
    return status;
}

#ifdef HAS_BRIDGES
WRAPPED(yf_textures_read);

yf_status __wrap_yf_textures_read(yf_textures *textures, void *packed, yf_error *error)
{
    const yf_status status = __real_yf_textures_read(textures, packed, error);
    spoil(packed);
    return status;
}
#endif
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
