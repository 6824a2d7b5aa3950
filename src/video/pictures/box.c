#include "video/pictures/box.h"

#include <math.h>

bool box_next(AVIOContext *io, yf_iso_box *rest, yf_iso_box *box)
{
    const int64_t room = rest->end - rest->start;
    if (room < 8 || avio_seek(io, rest->start, SEEK_SET) < 0)
        return false;
    uint64_t size = avio_rb32(io), header = 8;
    if (avio_read(io, (uint8_t *)box->type, 4) != 4)
        return false;
    if (size == 1 && room >= 16) { /* the true size follows */
        size = avio_rb64(io);
        header = 16;
    }
    if (size == 0 || size > (uint64_t)room) /* it runs to the end, or is cut short */
        size = (uint64_t)room;
    if (size < header)
        return false;
    box->start = rest->start + (int64_t)header;
    box->end = rest->start += (int64_t)size;
    return true;
}

bool box_find(AVIOContext *io, yf_iso_box parent, const char *path, yf_iso_box *box)
{
    while (box_next(io, &parent, box)) {
        if (!box_is(box, path))
            continue;
        if (!path[4])
            return true;
        parent = *box;
        path += 5;
    }
    return false;
}

static double read_fraction(AVIOContext *io)
{
    const int32_t numerator = (int32_t)avio_rb32(io);
    const uint32_t denominator = avio_rb32(io);
    return denominator ? (double)numerator / denominator : NAN;
}

/* An aperture is a length, and the offset of its centre from the picture's. */
static bool place_aperture(double length, double offset, int side, uint32_t *before,
                           uint32_t *after)
{
    const double centre = (side - 1) / 2.0 + offset, reach = (length - 1) / 2;
    const double first = trunc(centre - reach), last = trunc(centre + reach);
    if (!(first >= 0 && length >= 1 && last < side))
        return false;
    *before = (uint32_t)first;
    *after = (uint32_t)(side - 1 - last);
    return true;
}

yf_margins box_read_aperture(AVIOContext *io, int width, int height)
{
    double values[4];
    for (int i = 0; i < 4; i++)
        values[i] = read_fraction(io);
    yf_margins margins;
    if (place_aperture(values[0], values[2], width, &margins.left, &margins.right) &&
        place_aperture(values[1], values[3], height, &margins.top, &margins.bottom))
        return margins;
    return (yf_margins){0};
}
