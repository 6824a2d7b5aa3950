/* Random drawings, with any bits in their columns, against the reference. */
#include <math.h>
#include <string.h>

#include "drawings.h"
#include "support/draw.h"
#include "support/random.h"
#include "support/runs.h"

enum { MOST_FRAMES = 5 };

typedef struct random_drawing {
    yf_drawing drawing;
    yf_image frames[MOST_FRAMES];
    yf_transform transforms[MOST_FRAMES];
    bool on_host;
} random_drawing;

static void choose_frames(random_drawing *own)
{
    yf_drawing *drawing = &own->drawing;
    drawing->frames = own->frames;
    drawing->frame_count = one_in(2) ? 1 : random_int(2, MOST_FRAMES);
    const bool are_alike = one_in(2);
    for (int i = 0; i < drawing->frame_count; i++) {
        const int longest = ONE_OF(5, 30, 70, 140) / (i ? 2 : 1);
        yf_job job = {.dst = draw_image(one_in(4) ? YF_FORMAT_NV12 : draw_format(),
                                        random_int(1, longest), random_int(1, longest))};
        draw_source_tags(&job.dst);
        if (job.dst.primaries < YF_PRIMARIES_BT2020 || job.dst.primaries > YF_PRIMARIES_DCI_P3)
            job.dst.transfer = job.dst.primaries ? YF_TRANSFER_SDR : job.dst.transfer;
        if (are_alike && i == 0) {
            draw_output(&job);
            drawing->normalize = job.normalize;
        }
        own->frames[i] = are_alike && i ? own->frames[0] : job.dst;
        allocate_image(&own->frames[i], draw_layout(false), &drawing->normalize);
    }
}

static void choose_transforms(random_drawing *own)
{
    for (int i = 0; i < own->drawing.frame_count; i++) {
        double *m = own->transforms[i].to_src;
        const bool is_warped = one_in(4);
        for (ptrdiff_t a = 0; a < 2; a++) {
            m[4 * a] = random_real(0.4, 2);
            m[1 + 2 * a] = is_warped * random_real(-0.3, 0.3);
            m[2 + 3 * a] = random_real(-10, 10);
        }
        m[8] = 1;
    }
    own->drawing.box_transforms = own->transforms;
}

/* A column whose entries hold random bits, and may have gaps between them. */
static yf_column choose_column(const random_drawing *own, int entries, int bytes)
{
    const int stride = bytes + (one_in(3) ? 4 * random_int(1, 3) : 0), offset = 4 * one_in(4);
    const size_t size = (size_t)offset + (size_t)(entries - 1) * stride + bytes;
    const block_placement placement = {ONE_OF(BARE_START, BARE_END), .stays_on_host = own->on_host};
    return (yf_column){new_block(size, placement), stride == bytes && one_in(2) ? 0 : stride,
                       offset};
}

static void *entry_at(yf_column column, int index, int bytes)
{
    return (char *)column.data + column.offset + index * (column.stride ? column.stride : bytes);
}

/* Most entries are from `low` to `high`. The others keep their random bits. */
static yf_column choose_integers(const random_drawing *own, int entries, int low, int high)
{
    const yf_column column = choose_column(own, entries, 4);
    for (int i = 0; i < entries; i++)
        if (!one_in(12))
            *(int32_t *)entry_at(column, i, 4) = random_int(low, high);
    return column;
}

static void choose_box(const yf_image *frame, float box[4])
{
    static const float odd[] = {NAN,    INFINITY, -INFINITY, 1e30F,
                                -1e30F, 65536,    -65537,    0.49999997F};
    const double longer = fmax(frame->width, frame->height), steps = ONE_OF(1, 2, 1024);
    for (int a = 0; a < 2; a++) {
        const double start = random_real(-0.2, 0.9) * longer;
        box[a] = (float)(rint(start * steps) / steps);
        box[2 + a] = (float)(rint((start + random_real(-0.02, 0.7) * longer + 1) * steps) / steps);
    }
    if (one_in(10))
        box[random_int(0, 3)] = odd[random_int(0, COUNT(odd) - 1)];
}

static void choose_picture(random_drawing *own, int styles)
{
    yf_drawing *drawing = &own->drawing;
    yf_image *picture = &drawing->picture;
    *picture = new_image_in(draw_layout(false), random_int(YF_FORMAT_RGBA, YF_FORMAT_ABGR),
                            random_int(1, 50), random_int(1, 30));
    if (one_in(2))
        fill_component(picture, ALPHA, VALUES(0, 0, 0, 255, 255, 255, 1, 128, 254, 0, 255));
    if (one_in(3))
        return;
    drawing->parts = choose_column(own, styles, 16);
    for (int i = 0; i < 2 * styles; i++) {
        int32_t *part = entry_at(drawing->parts, i / 2, 16);
        const int side = i % 2 ? picture->height : picture->width;
        const int start = random_int(0, side - 1) - one_in(30);
        part[i % 2] = one_in(40) ? part[i % 2] : start;
        part[2 + i % 2] = one_in(40) ? part[2 + i % 2] : random_int(0, side - start) + one_in(20);
    }
}

static void choose_drawing(random_drawing *own)
{
    *own =
        (random_drawing){.drawing.shape = random_int(0, YF_SHAPE_PIXELATE), .on_host = one_in(3)};
    yf_drawing *drawing = &own->drawing;
    choose_frames(own);
    if (one_in(4))
        choose_transforms(own);
    if (one_in(3))
        drawing->memory = on_gpu() && !own->on_host ? YF_MEMORY_DEVICE : YF_MEMORY_HOST;

    const int share = random_int(1, ONE_OF(2, 6, 12)), boxes = share * drawing->frame_count;
    drawing->capacity = boxes;
    drawing->boxes = choose_column(own, boxes, 16);
    for (int i = 0; i < boxes; i++)
        if (!one_in(15))
            choose_box(&own->frames[i / share], entry_at(drawing->boxes, i, 16));
    if (one_in(2))
        drawing->frame = choose_integers(own, boxes, 0, drawing->frame_count - !one_in(4));
    if (one_in(3))
        drawing->count = drawing->frame.data ? choose_integers(own, 1, boxes / 2, boxes + 1)
                                             : choose_integers(own, drawing->frame_count, 0, share);
    if (drawing->shape >= YF_SHAPE_BLUR) {
        drawing->cells = random_int(0, YF_MAX_CELLS);
        return;
    }

    if (one_in(3)) {
        drawing->class_count = random_int(1, 5);
        drawing->classes = choose_integers(own, boxes, 0, drawing->class_count);
    }
    const int styles = drawing->classes.data ? drawing->class_count : boxes;
    if (drawing->shape != YF_SHAPE_PICTURE && one_in(2))
        drawing->colors = choose_column(own, styles, 4);
    else if (drawing->shape != YF_SHAPE_PICTURE)
        drawing->color = (uint32_t)random_bits();
    drawing->opacity = one_in(2) ? (float)one_in(2) : (float)random_real(0.01, 1);
    if (drawing->shape == YF_SHAPE_OUTLINE)
        drawing->thickness = random_int(0, ONE_OF(3, 3, 12, YF_MAX_SIDE));
    if (drawing->shape == YF_SHAPE_PICTURE || drawing->shape == YF_SHAPE_LABEL)
        choose_picture(own, styles);
}

static void drawings_agree_with_the_reference(NO_STATE)
{
    for (random_run run = random_run_of(600); next_draw(&run); free_blocks()) {
        random_drawing own;
        choose_drawing(&own);
        check_drawing(&own.drawing);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(drawings_agree_with_the_reference)};
    return RUN_ON_DEVICE(tests, argc, argv);
}
