#include "reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/reference/color.h"
#include "support/reference/geometry.h"

/* A rectangle of pixels or samples, by axis. */
typedef struct extent2 {
    int from[2], to[2];
} extent2;

/* What a box puts on the upright frame. */
typedef struct placed_box {
    extent2 pixels;
    int picture_shift[2]; /* from a pixel of the frame to that of the picture */
    uint32_t color;
} placed_box;

typedef struct drawn_frame {
    const yf_drawing *drawing;
    const yf_image *image;
    const ref_format *format;
    int upright[2];
    frame_bounds bounds;
} drawn_frame;

static bool holds(extent2 extent, int x, int y)
{
    return x >= extent.from[0] && x < extent.to[0] && y >= extent.from[1] && y < extent.to[1];
}

/* The upright place of a stored pixel: a mirror, and then quarter turns clockwise. */
static void turn_upright(const yf_image *image, int *x, int *y)
{
    int width = image->width, height = image->height;
    if (image->orientation >= YF_MIRROR)
        *x = width - 1 - *x;
    for (unsigned turn = 0; turn < image->orientation % 4U; turn++) {
        const int turned_x = height - 1 - *y, turned_width = height;
        *y = *x, *x = turned_x;
        height = width, width = turned_width;
    }
}

/* ---- Boxes ---- */

static const void *entry_in(yf_column column, int64_t index, int64_t bytes)
{
    return (const char *)column.data + column.offset +
           index * (column.stride ? column.stride : bytes);
}

static int32_t integer_in(yf_column column, int64_t index)
{
    return *(const int32_t *)entry_in(column, index, 4);
}

static bool is_for_frame(const yf_drawing *drawing, int box, int frame)
{
    if (drawing->frame.data)
        return integer_in(drawing->frame, box) == frame &&
               (!drawing->count.data || box < integer_in(drawing->count, 0));
    const int share = drawing->capacity / drawing->frame_count, place = box - frame * share;
    return place >= 0 && place < share &&
           (!drawing->count.data || place < integer_in(drawing->count, frame));
}

static void map_box(const drawn_frame *on, const double m[9], double box[4])
{
    double mapped[4] = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (int corner = 0; corner < 4; corner++) {
        const double x = box[corner & 1 ? 2 : 0], y = box[corner & 2 ? 3 : 1];
        const double w = m[6] * x + m[7] * y + m[8];
        const double at[2] = {(m[0] * x + m[1] * y + m[2]) / w, (m[3] * x + m[4] * y + m[5]) / w};
        for (int a = 0; a < 2; a++) {
            mapped[a] = fmin(mapped[a], at[a]);
            mapped[2 + a] = fmax(mapped[2 + a], at[a]);
        }
    }
    for (int i = 0; i < 4; i++)
        box[i] = (float)clamp(mapped[i], 0, on->upright[i % 2]);
}

static bool cut_to_frame(const drawn_frame *on, extent2 *pixels)
{
    for (int a = 0; a < 2; a++) {
        pixels->from[a] = (int)fmax(pixels->from[a], 0);
        pixels->to[a] = (int)fmin(pixels->to[a], on->upright[a]);
    }
    return pixels->from[0] < pixels->to[0] && pixels->from[1] < pixels->to[1];
}

static bool place_picture(const drawn_frame *on, const int32_t part[4], placed_box *placed)
{
    const int limit[2] = {on->drawing->picture.width, on->drawing->picture.height};
    extent2 *pixels = &placed->pixels;
    for (int a = 0; a < 2; a++) {
        if (part[a] < 0 || part[2 + a] <= 0 || (int64_t)part[a] + part[2 + a] > limit[a])
            return false;
        if (on->drawing->shape == YF_SHAPE_LABEL) {
            pixels->from[a] -= a ? part[3] : 0;
            if (pixels->from[a] + part[2 + a] > on->upright[a])
                pixels->from[a] = on->upright[a] - part[2 + a];
            pixels->from[a] = (int)fmax(pixels->from[a], 0);
            pixels->to[a] = INT32_MAX;
        }
        pixels->to[a] = (int)fmin(pixels->to[a], pixels->from[a] + part[2 + a]);
        placed->picture_shift[a] = part[a] - pixels->from[a];
    }
    return true;
}

static bool place_box(const drawn_frame *on, int frame, int index, placed_box *placed)
{
    const yf_drawing *drawing = on->drawing;
    const float *given = entry_in(drawing->boxes, index, 16);
    if (!is_for_frame(drawing, index, frame) || !(given[0] < given[2]) || !(given[1] < given[3]))
        return false;
    double box[4];
    for (int i = 0; i < 4; i++)
        box[i] = clamp(given[i], -65536, 65536);
    if (drawing->box_transforms)
        map_box(on, drawing->box_transforms[frame].to_src, box);
    const bool hides = drawing->shape >= YF_SHAPE_BLUR;
    for (int a = 0; a < 2; a++) {
        placed->pixels.from[a] = (int)floor(box[a] + (hides ? 0 : 0.5));
        placed->pixels.to[a] = (int)(hides ? ceil(box[2 + a]) : floor(box[2 + a] + 0.5));
    }
    if (!cut_to_frame(on, (extent2[]){placed->pixels}))
        return false;

    const uint32_t class = drawing->classes.data ? integer_in(drawing->classes, index) : index;
    const uint32_t style = drawing->classes.data ? class % drawing->class_count : class;
    placed->color =
        drawing->colors.data ? (uint32_t)integer_in(drawing->colors, style) : drawing->color;
    int32_t part[4] = {0, 0, drawing->picture.width, drawing->picture.height};
    if (drawing->parts.data && class != style)
        return false;
    if (drawing->parts.data)
        memcpy(part, entry_in(drawing->parts, style, 16), sizeof part);
    return (!drawing->picture.format || place_picture(on, part, placed)) &&
           cut_to_frame(on, &placed->pixels);
}

/* ---- Samples ---- */

static sample_bounds *bounds_at(const drawn_frame *on, int c, int x, int y)
{
    return &on->bounds.component[c][(ptrdiff_t)y * sample_count(on->image, c, 0) + x];
}

/* Rounds bounds outwards, by the error that docs/drawing.md allows and then to the type. */
static void store(const drawn_frame *on, int c, double low, double high, sample_bounds *bounds)
{
    const ref_format *format = on->format;
    const bool is_bent = on->image->transfer && on->drawing->shape < YF_SHAPE_BLUR;
    const coding code = coding_of(on->image, &on->drawing->normalize, c);
    const double slack = (fabs(code.gain) + fabs(code.bias)) * (is_bent ? 0x1p-10 : 0x1p-16);
    const double last_bit = format->dtype == YF_DTYPE_F16    ? 0x1p-11
                            : format->dtype == YF_DTYPE_BF16 ? 0x1p-8
                                                             : 0x1p-24;
    low -= slack, high += slack;
    *bounds = is_float(format)
                  ? (sample_bounds){low - fabs(low) * last_bit, high + fabs(high) * last_bit}
                  : (sample_bounds){clamp(rint(low), lowest_code(format), highest_code(format)),
                                    clamp(rint(high), lowest_code(format), highest_code(format))};
    bounds->is_drawn = true;
}

/* ---- Painting ---- */

static bool is_in_hole(const drawn_frame *on, extent2 pixels, int x, int y)
{
    const double usual = fmax(floor(fmax(on->upright[0], on->upright[1]) / 640 + 0.5), 2);
    const int thickness = on->drawing->thickness ? on->drawing->thickness : (int)usual;
    for (int a = 0; a < 2; a++) {
        pixels.from[a] += thickness;
        pixels.to[a] -= thickness;
    }
    return on->drawing->shape == YF_SHAPE_OUTLINE && holds(pixels, x, y);
}

/* Gives what a box lays over a stored pixel, as the frame would store it, and returns its alpha. */
static double paint_at(const drawn_frame *on, const placed_box *box, int x, int y, double stored[4])
{
    const yf_drawing *drawing = on->drawing;
    turn_upright(on->image, &x, &y);
    if (!holds(box->pixels, x, y) || is_in_hole(on, box->pixels, x, y))
        return 0;
    double alpha = drawing->opacity != 0 ? drawing->opacity : 1;
    for (int c = 0; c < 3; c++)
        stored[c] = (box->color >> 8 * (2 - c) & 255) / 255.0;
    if (drawing->picture.format) {
        x += box->picture_shift[0], y += box->picture_shift[1];
        const double own = get_sample(&drawing->picture, ALPHA, x, y) / 255;
        const double share = drawing->shape == YF_SHAPE_LABEL ? own : 1;
        for (int c = 0; c < 3; c++)
            stored[c] += share * (get_sample(&drawing->picture, c, x, y) / 255 - stored[c]);
        alpha *= drawing->shape == YF_SHAPE_LABEL ? 1 : own;
    }
    if (on->image->transfer)
        sdr_to_hdr(on->image, stored);
    if (on->format->model != YF_MODEL_RGB)
        rgb_to_yuv(on->image, stored);
    stored[ALPHA] = 1;
    for (int c = 0; c < 4; c++) {
        if (!has_component(on->format, c))
            continue;
        const coding code = coding_of(on->image, &drawing->normalize, c);
        stored[c] = stored[c] * code.gain + code.bias;
    }
    return alpha;
}

/* The weight of the pixel at `tap`, from -1 to 1, beside a sample's first one. */
static double weight_of_tap(const drawn_frame *on, int c, int axis, int tap)
{
    const yf_siting siting = on->image->siting;
    if (!is_subsampled(on->format, c, axis))
        return tap == 0;
    const bool is_cosited =
        axis ? siting == YF_SITING_TOPLEFT && !on->image->fields : siting != YF_SITING_CENTER;
    return is_cosited ? (tap ? 0.25 : 0.5) : (tap < 0 ? 0 : 0.5);
}

static void paint_sample(const drawn_frame *on, const placed_box *box, int c, int x, int y)
{
    const yf_image *image = on->image;
    double alpha = 0, added = 0;
    for (int i = 0; i < 9; i++) {
        const double weight =
            weight_of_tap(on, c, 0, i % 3 - 1) * weight_of_tap(on, c, 1, i / 3 - 1);
        const int px = (x << is_subsampled(on->format, c, 0)) + i % 3 - 1;
        const int py = (y << is_subsampled(on->format, c, 1)) + i / 3 - 1;
        double stored[4] = {0};
        if (weight == 0)
            continue;
        const double own = weight * paint_at(on, box, (int)clamp(px, 0, image->width - 1),
                                             (int)clamp(py, 0, image->height - 1), stored);
        alpha += own;
        added += own * stored[c];
    }
    if (alpha == 0)
        return;
    sample_bounds *bounds = bounds_at(on, c, x, y);
    sample_bounds behind = {1, 1}; /* the frame's own opacity */
    if (on->format->has_alpha && image->alpha == YF_ALPHA_OPACITY && c != ALPHA) {
        behind.low = bounds_at(on, ALPHA, x, y)->low / highest_code(on->format);
        behind.high = bounds_at(on, ALPHA, x, y)->high / highest_code(on->format);
    }
    double low = INFINITY, high = -INFINITY;
    for (int corner = 0; corner < 4; corner++) {
        const double kept = (1 - alpha) * (corner & 1 ? behind.low : behind.high);
        const double old = kept > 0 ? kept * (corner & 2 ? bounds->low : bounds->high) : 0;
        low = fmin(low, (added + old) / (alpha + kept));
        high = fmax(high, (added + old) / (alpha + kept));
    }
    store(on, c, low, high, bounds);
}

/* ---- Hiding ---- */

static extent2 stored_pixels(const drawn_frame *on, const placed_box *box)
{
    const int size[2] = {on->image->width, on->image->height};
    extent2 stored = {{INT32_MAX, INT32_MAX}};
    for (int a = 0; a < 2; a++) {
        for (int p = 0; p < size[a]; p++) {
            int at[2] = {a ? 0 : p, a ? p : 0};
            turn_upright(on->image, &at[0], &at[1]);
            const int u = a ^ (int)(on->image->orientation % 2);
            if (at[u] >= box->pixels.from[u] && at[u] < box->pixels.to[u]) {
                stored.from[a] = (int)fmin(stored.from[a], p);
                stored.to[a] = p + 1;
            }
        }
    }
    return stored;
}

static extent2 samples_of(const drawn_frame *on, int c, extent2 pixels)
{
    for (int a = 0; a < 2; a++) {
        if (is_subsampled(on->format, c, a)) {
            pixels.from[a] /= 2;
            pixels.to[a] = (pixels.to[a] + 1) / 2;
        }
    }
    return pixels;
}

static double longer_side(extent2 pixels)
{
    return fmax(pixels.to[0] - pixels.from[0], pixels.to[1] - pixels.from[1]);
}

static double spline(double distance)
{
    distance = fabs(distance);
    return distance < 0.5 ? 0.75 - distance * distance : 0.5 * pow(fmax(1.5 - distance, 0), 2);
}

typedef struct region_cells {
    extent2 samples;
    int count[2];
    double sums[YF_MAX_CELLS][YF_MAX_CELLS], samples_in[YF_MAX_CELLS][YF_MAX_CELLS];
} region_cells;

/* The centre of a sample, in cells. */
static double position_of(const region_cells *cells, int axis, int sample)
{
    return (sample - cells->samples.from[axis] + 0.5) * cells->count[axis] /
           (cells->samples.to[axis] - cells->samples.from[axis]);
}

static double hidden_value(const drawn_frame *on, const region_cells *cells, int x, int y)
{
    const double u = position_of(cells, 0, x), v = position_of(cells, 1, y);
    double sum = 0, weight = 0;
    for (int j = 0; j < cells->count[1]; j++) {
        for (int i = 0; i < cells->count[0]; i++) {
            const double share = on->drawing->shape == YF_SHAPE_BLUR
                                     ? spline(u - (i + 0.5)) * spline(v - (j + 0.5))
                                     : i == (int)u && j == (int)v;
            sum += share * cells->sums[j][i];
            weight += share * cells->samples_in[j][i];
        }
    }
    return sum / weight;
}

/* Hides the samples of a region that no earlier one has. */
static void hide_region(const drawn_frame *on, int c, extent2 pixels)
{
    region_cells cells = {samples_of(on, c, pixels)};
    const double longer = longer_side(pixels);
    const double along = clamp(floor(longer / 4), 1, on->drawing->cells ? on->drawing->cells : 6);
    for (int a = 0; a < 2; a++)
        cells.count[a] =
            (int)fmax(floor((pixels.to[a] - pixels.from[a]) * along / longer + 0.5), 1);
    for (int writes = 0; writes < 2; writes++) {
        for (int y = cells.samples.from[1]; y < cells.samples.to[1]; y++) {
            for (int x = cells.samples.from[0]; x < cells.samples.to[0]; x++) {
                sample_bounds *bounds = bounds_at(on, c, x, y);
                const int i = (int)position_of(&cells, 0, x), j = (int)position_of(&cells, 1, y);
                if (bounds->is_drawn)
                    continue;
                if (writes) {
                    const double value = hidden_value(on, &cells, x, y);
                    store(on, c, value, value, bounds);
                } else {
                    cells.sums[j][i] += bounds->low;
                    cells.samples_in[j][i]++;
                }
            }
        }
    }
}

/* ---- A frame ---- */

static void draw_component(const drawn_frame *on, int c, const placed_box *box)
{
    const extent2 pixels = stored_pixels(on, box), near = samples_of(on, c, pixels);
    if (on->drawing->shape >= YF_SHAPE_BLUR) {
        hide_region(on, c, pixels);
        return;
    }
    for (int y = near.from[1]; y <= near.to[1] && y < sample_count(on->image, c, 1); y++)
        for (int x = near.from[0]; x <= near.to[0] && x < sample_count(on->image, c, 0); x++)
            paint_sample(on, box, c, x, y);
}

static frame_bounds present_bounds(const yf_image *image)
{
    frame_bounds bounds = {{NULL}};
    for (int c = 0; c < 4; c++) {
        const int width = sample_count(image, c, 0), height = sample_count(image, c, 1);
        if (!has_component(format_of(image->format), c))
            continue;
        bounds.component[c] = calloc((size_t)width * height, sizeof(sample_bounds));
        for (int i = 0; i < width * height; i++)
            bounds.component[c][i].low = bounds.component[c][i].high =
                get_sample(image, c, i % width, i / width);
    }
    return bounds;
}

frame_bounds reference_drawing(const yf_drawing *drawing, int index)
{
    const yf_image *image = &drawing->frames[index];
    const bool is_turned = image->orientation % 2;
    const drawn_frame on = {
        drawing,
        image,
        format_of(image->format),
        {is_turned ? image->height : image->width, is_turned ? image->width : image->height},
        present_bounds(image)};
    placed_box *boxes = calloc((size_t)drawing->capacity + 1, sizeof *boxes);
    int count = 0;
    for (int i = 0; i < drawing->capacity; i++) {
        placed_box box;
        if (!place_box(&on, index, i, &box))
            continue;
        int place = count++; /* hidden regions go from the largest down */
        for (; drawing->shape >= YF_SHAPE_BLUR && place > 0 &&
               longer_side(boxes[place - 1].pixels) < longer_side(box.pixels);
             place--)
            boxes[place] = boxes[place - 1];
        boxes[place] = box;
    }
    for (int i = 0; i < count; i++)
        for (int c = 0; c < 4; c++)
            if (on.bounds.component[c])
                draw_component(&on, c, &boxes[i]);
    free(boxes);
    return on.bounds;
}

void free_bounds(frame_bounds bounds)
{
    for (int c = 0; c < 4; c++)
        free(bounds.component[c]);
}
