#include "video/write/npy.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int size;
} words[] = {
    [YF_DTYPE_U8] = {"|u1", 1},   [YF_DTYPE_I8] = {"|i1", 1},  [YF_DTYPE_F16] = {"<f2", 2},
    [YF_DTYPE_BF16] = {"<u2", 2}, [YF_DTYPE_F32] = {"<f4", 4}, [YF_DTYPE_U16] = {"<u2", 2},
    [YF_DTYPE_U32] = {"<u4", 4},
};

/* Subsampled planes are stacked in rows of the luma's width, as OpenCV has them. */
static void print_frame_shape(const yf_image *image, char *text, size_t capacity)
{
    const yf_format_info *format = yf_format_describe(image->format);
    const size_t width = (size_t)image->width, height = (size_t)image->height;
    const size_t samples = yf_image_size(image->format, image->width, image->height) /
                           (size_t)words[format->dtype].size;
    if (image->width & format->chroma_shift_x || image->height & format->chroma_shift_y)
        snprintf(text, capacity, "%zu", samples);
    else if (format->planes == 3 && !format->chroma_shift_x)
        snprintf(text, capacity, "3, %zu, %zu", height, width);
    else if (format->planes == 1 && samples > width * height)
        snprintf(text, capacity, "%d, %d, %d", image->height, image->width,
                 (int)(samples / width / height));
    else
        snprintf(text, capacity, "%zu, %zu", samples / width, width);
}

void npy_header(const yf_image *image, int64_t count, uint8_t header[NPY_HEADER_SIZE])
{
    static const uint8_t start[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER_SIZE - 10, 0};
    char shape[40], text[NPY_HEADER_SIZE - sizeof start];
    print_frame_shape(image, shape, sizeof shape);
    snprintf(text, sizeof text,
             "{'descr': '%.3s', 'fortran_order': False, 'shape': (%" PRId64 ", %s), }",
             words[yf_format_describe(image->format)->dtype].name, count, shape);
    memset(header, ' ', NPY_HEADER_SIZE);
    memcpy(header, start, sizeof start);
    memcpy(header + sizeof start, text, strnlen(text, sizeof text));
    header[NPY_HEADER_SIZE - 1] = '\n';
}
