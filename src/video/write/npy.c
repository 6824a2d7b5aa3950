#include "video/write/npy.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <libavutil/avstring.h>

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

enum { MOST_SIDES = 8 };

/* Each side has a comma after it, which a single one needs. */
static void print_sides(const int64_t *shape, char *text, size_t capacity)
{
    for (int i = 0; i < MOST_SIDES && shape[i]; i++)
        av_strlcatf(text, capacity, "%" PRId64 ",", shape[i]);
}

bool npy_fills_shape(const yf_image *image, int64_t count, const int64_t *shape)
{
    int64_t left = count * (int64_t)yf_image_size(image->format, image->width, image->height) /
                   words[yf_format_describe(image->format)->dtype].size;
    int sides = 0;
    for (; sides < MOST_SIDES && shape[sides] > 0 && left % shape[sides] == 0; sides++)
        left /= shape[sides];
    return !shape[sides] && left == 1;
}

void npy_header(const yf_image *image, int64_t count, const int64_t *shape,
                uint8_t header[NPY_HEADER_SIZE])
{
    static const uint8_t start[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER_SIZE - 10, 0};
    char sides[60] = "", text[NPY_HEADER_SIZE - sizeof start];
    if (shape) {
        print_sides(shape, sides, sizeof sides);
    } else {
        const size_t length = (size_t)snprintf(sides, sizeof sides, "%" PRId64 ", ", count);
        print_frame_shape(image, sides + length, sizeof sides - length);
    }
    snprintf(text, sizeof text, "{'descr': '%.3s', 'fortran_order': False, 'shape': (%s), }",
             words[yf_format_describe(image->format)->dtype].name, sides);
    memset(header, ' ', NPY_HEADER_SIZE);
    memcpy(header, start, sizeof start);
    memcpy(header + sizeof start, text, strnlen(text, sizeof text));
    header[NPY_HEADER_SIZE - 1] = '\n';
}
