#include "map_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "messages.h"
#include "system/console.h"

enum { LONGEST_HEADER = 4096 };

/* What the header of a .npy file says of an array with three axes. */
struct layout {
    size_t bytes; /* of a number */
    size_t sides[3], strides[3];
};

static bool read_header(FILE *stream, char header[LONGEST_HEADER])
{
    unsigned char start[12] = {0};
    if (fread(start, 10, 1, stream) != 1 || memcmp(start, "\x93NUMPY", 6) != 0 ||
        (start[6] > 1 && fread(start + 10, 2, 1, stream) != 1) || start[10] || start[11])
        return false;
    const size_t length = start[8] | (size_t)start[9] << 8;
    return length < LONGEST_HEADER && fread(header, length, 1, stream) == 1;
}

static bool parse_layout(const char *header, struct layout *layout)
{
    char *at = strstr(header, "'shape': (");
    layout->bytes = strstr(header, "'<f4'")   ? sizeof(float)
                    : strstr(header, "'<f8'") ? sizeof(double)
                                              : 0;
    if (!at || !layout->bytes)
        return false;
    at = strchr(at, '(');
    for (int i = 0; i < 3; i++) {
        layout->sides[i] = strtoul(at + 1, &at, 10);
        if (*at != (i < 2 ? ',' : ')') || layout->sides[i] - 1 >= YF_MAX_SIDE)
            return false;
    }
    const bool is_reversed = strstr(header, "'fortran_order': True");
    for (size_t i = 0, stride = 1; i < 3; i++) {
        const size_t axis = is_reversed ? i : 2 - i;
        layout->strides[axis] = stride;
        stride *= layout->sides[axis];
    }
    return layout->sides[0] == 2 || layout->sides[2] == 2;
}

static int read_entries(FILE *stream, const char *path, const struct layout *layout,
                        struct map_file *file)
{
    const size_t first =
        layout->sides[2] != 2; /* the axis of rows, which that of columns follows */
    const size_t height = layout->sides[first], width = layout->sides[first + 1],
                 count = 2 * height * width;
    void *numbers = malloc(count * layout->bytes);
    file->entries = numbers ? malloc(count * sizeof(float)) : NULL;
    const bool is_whole = file->entries && fread(numbers, layout->bytes, count, stream) == count;
    for (size_t i = 0; is_whole && i < count; i++) {
        const size_t from = i / width / height * layout->strides[first ? 0 : 2] +
                            i / width % height * layout->strides[first] +
                            i % width * layout->strides[first + 1];
        file->entries[i] = layout->bytes == sizeof(float) ? ((const float *)numbers)[from]
                                                          : (float)((const double *)numbers)[from];
    }
    free(numbers);
    if (!is_whole)
        return failure("%s: %s", path,
                       file->entries ? "it ends before its last number" : "out of memory");
    yf_error error;
    file->map = yf_map_new(&(yf_map_arrays){{{file->entries}, {file->entries + count / 2}},
                                            (int32_t)width,
                                            (int32_t)height},
                           &error);
    return file->map ? 0 : library_failure(&error);
}

int read_map_file(const char *path, struct map_file *file)
{
    free_map_file(file);
    FILE *stream = yf_open_stream(path, "rb");
    if (!stream)
        return failure("%s: %s", path, strerror(errno));
    char header[LONGEST_HEADER] = "";
    struct layout layout;
    const int status =
        read_header(stream, header) && parse_layout(header, &layout)
            ? read_entries(stream, path, &layout, file)
            : failure("%s: expected a map as np.save(path, (x, y)) writes it: float32 or float64, "
                      "of the shape (2, H, W) or (H, W, 2), with sides up to %d",
                      path, YF_MAX_SIDE);
    fclose(stream);
    return status;
}

void free_map_file(struct map_file *file)
{
    yf_map_free(file->map);
    free(file->entries);
    *file = (struct map_file){0};
}
