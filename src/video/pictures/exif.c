#include "video/pictures/exif.h"

#include <string.h>

enum { HEADER_SIZE = 8, ENTRY_SIZE = 12, TYPE_SHORT = 3, TYPE_LONG = 4 };

/* An integer in the file's byte order, or 0 if it lies past the end. */
static uint32_t number_at(yf_span tiff, uint64_t at, int bytes)
{
    if (at + bytes > tiff.size)
        return 0;
    uint32_t value = 0;
    for (int i = 0; i < bytes; i++)
        value = value << 8 | tiff.data[at + (tiff.data[0] == 'M' ? i : bytes - 1 - i)];
    return value;
}

/* Returns the number of entries in the first directory, and sets `start` to where they begin. */
static uint64_t find_entries(yf_span tiff, uint64_t *start)
{
    const uint64_t directory = number_at(tiff, 4, 4);
    *start = directory + 2;
    const bool is_tiff = number_at(tiff, 2, 2) == 42 && directory >= HEADER_SIZE;
    return is_tiff ? number_at(tiff, directory, 2) : 0;
}

uint32_t exif_value(yf_span tiff, int tag, uint32_t absent)
{
    uint64_t entry;
    for (uint64_t left = find_entries(tiff, &entry); left > 0; left--, entry += ENTRY_SIZE) {
        const uint32_t type = number_at(tiff, entry + 2, 2);
        if (number_at(tiff, entry, 2) != (uint32_t)tag || (type != TYPE_SHORT && type != TYPE_LONG))
            continue;
        const int bytes = type == TYPE_SHORT ? 2 : 4;
        const bool is_inline = (uint64_t)number_at(tiff, entry + 4, 4) * bytes <= 4;
        return number_at(tiff, is_inline ? entry + 8 : number_at(tiff, entry + 8, 4), bytes);
    }
    return absent;
}

bool exif_has_next_directory(yf_span tiff)
{
    uint64_t start;
    const uint64_t count = find_entries(tiff, &start);
    return count > 0 && number_at(tiff, start + count * ENTRY_SIZE, 4) != 0;
}

yf_status exif_orient(AVFrame *frame, uint32_t orientation, yf_error *error)
{
    /* A row {a, b, c, d} takes the stored point (x, y) to the shown (a x + c y, b x + d y). */
    static const int turns[8][4] = {{1, 0, 0, 1}, {-1, 0, 0, 1}, {-1, 0, 0, -1}, {1, 0, 0, -1},
                                    {0, 1, 1, 0}, {0, 1, -1, 0}, {0, -1, -1, 0}, {0, -1, 1, 0}};
    if (orientation < 1 || orientation > 8)
        return YF_OK;
    const int *turn = turns[orientation - 1], one = 1 << 16;
    const int32_t matrix[3][3] = {
        {turn[0] * one, turn[1] * one, 0}, {turn[2] * one, turn[3] * one, 0}, {0, 0, 1 << 30}};
    AVFrameSideData *side =
        av_frame_new_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX, sizeof matrix);
    if (!side)
        return out_of_memory(error);
    memcpy(side->data, matrix, sizeof matrix);
    return YF_OK;
}
