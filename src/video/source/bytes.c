#include "video/source/bytes.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { LARGEST_ERRNO = 4095 };

yf_status bytes_check(const yf_bytes *bytes, yf_error *error)
{
    if (bytes->data && bytes->read)
        return reject(error, "bytes has both data and read, but must have only one");
    if (bytes->size < 0)
        return reject(error, "bytes.size is %" PRId64 ", but must be 0 or more", bytes->size);
    return YF_OK;
}

static yf_status fail_as_callback(int64_t result, yf_error *error)
{
    const int number = result >= -LARGEST_ERRNO ? (int)-result : EIO;
    set_error(error, YF_ERROR_IO, "cannot read it: %s", cause_of(AVERROR(number)));
    if (error)
        error->system_error = number;
    return YF_ERROR_IO;
}

yf_status bytes_read(const yf_bytes *bytes, uint8_t *buffer, int64_t size, int64_t position,
                     yf_error *error)
{
    if (bytes->data) {
        memcpy(buffer, (const uint8_t *)bytes->data + position, (size_t)size);
        return YF_OK;
    }
    for (int64_t done = 0; done < size;) {
        const int64_t got = bytes->read(bytes->user, buffer + done, size - done, position + done);
        if (got < 0)
            return fail_as_callback(got, error);
        if (got > size - done)
            return reject(error, "bytes.read was asked for %" PRId64 " bytes, but claims %" PRId64,
                          size - done, got);
        if (!got)
            return fail(error, YF_ERROR_IO,
                        "it was cut short while it was open: it had %" PRId64
                        " bytes, and now has none at %" PRId64,
                        bytes->size, position + done);
        done += got;
    }
    return YF_OK;
}
