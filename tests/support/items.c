#include "items.h"

#include <math.h>
#include <string.h>

#include "reference/geometry.h"

void *new_block_of(const void *data, size_t size, block_placement placement)
{
    return memcpy(new_block(size, placement), data, size);
}

static void *new_zeros(size_t size)
{
    return memset(new_block(size, (block_placement){BARE_END}), 0, size);
}

int value_count(yf_item_kind kind)
{
    static const int counts[] = {
        [YF_ITEM_BOX] = 4, [YF_ITEM_AFFINE] = 6, [YF_ITEM_PERSPECTIVE] = 9};
    return counts[kind];
}

item_call new_item_call(yf_job job, yf_item_kind kind, int capacity, const yf_image *frames,
                        int frame_count)
{
    const yf_image *dst = &job.dst;
    void *slots = new_block(capacity * yf_image_size(dst->format, dst->width, dst->height),
                            (block_placement){0});
    const yf_image packed = yf_image_packed(dst->format, dst->width, dst->height, slots);
    memcpy(job.dst.planes, packed.planes, sizeof packed.planes);
    return (item_call){
        job,
        {.frames = frames,
         .frame_count = frame_count,
         .capacity = capacity,
         .kind = kind,
         .values.data = new_zeros(sizeof(float) * capacity * value_count(kind)),
         .frame.data = new_zeros(capacity * sizeof(int32_t)),
         .count.data = new_block_of(&capacity, sizeof capacity, (block_placement){BARE_END})},
    };
}

static void *cell(yf_column column, int index, size_t size)
{
    return (char *)column.data + column.offset +
           index * (column.stride ? column.stride : (int64_t)size);
}

float *item_values(const item_call *call, int index)
{
    return cell(call->items.values, index, value_count(call->items.kind) * sizeof(float));
}

int32_t *item_integer(yf_column column, int index) { return cell(column, index, sizeof(int32_t)); }

float *item_color(yf_column column, int index) { return cell(column, index, sizeof(float[3][4])); }

yf_image item_slot(const item_call *call, int index)
{
    yf_image slot = call->job.dst;
    int64_t stride = call->items.dst_stride;
    if (!stride)
        stride = (int64_t)yf_image_size(slot.format, slot.width, slot.height);
    for (int p = 0; p < format_of(slot.format)->planes; p++)
        slot.planes[p].offset += index * stride;
    return slot;
}

item_call lend_items(const item_call *call, yf_image frames[MAX_FRAMES])
{
    item_call lent = *call;
    for (int i = 0; i < call->items.frame_count; i++)
        frames[i] = lend_image(&call->items.frames[i]);
    lent.job.dst = lend_image(&call->job.dst);
    lent.items.frames = frames;
    lent.items.values.data = lend(call->items.values.data);
    lent.items.frame.data = lend(call->items.frame.data);
    lent.items.fit.data = lend(call->items.fit.data);
    lent.items.count.data = lend(call->items.count.data);
    lent.items.flip.data = lend(call->items.flip.data);
    lent.items.color.data = lend(call->items.color.data);
    return lent;
}

void run_items(const item_call *call)
{
    yf_error error;
    yf_image frames[MAX_FRAMES];
    item_call lent = lend_items(call, frames);
    if (on_opencl() && lent.items.memory == YF_MEMORY_DEVICE) {
        lent.items.memory = YF_MEMORY_OPENCL;
        yf_column *const columns[] = {&lent.items.values, &lent.items.frame, &lent.items.fit,
                                      &lent.items.count,  &lent.items.flip,  &lent.items.color};
        for (int i = 0; i < 6; i++)
            columns[i]->data = handle_of(columns[i]->data, &columns[i]->offset);
        for (int i = 0; i < lent.items.frame_count; i++)
            frames[i] = by_handles(frames[i]);
        lent.job.dst = by_handles(lent.job.dst);
    }
    assert_ok(yf_convert_items(context, &lent.job, &lent.items, NULL, &error), error);
    assert_ok(yf_wait(context, NULL, &error), error);
}

/* ---- The equivalent job. Each of these returns false for a bad item. ---- */

static bool take_box(yf_job *job, const float values[4], const yf_transform *transform)
{
    double edges[4];
    for (size_t i = 0; i < 4; i++) {
        const size_t d = i % 2;
        if (!(fabsf(values[i]) <= 65536 && values[d] < values[d + 2]))
            return false;
        edges[i] = values[i];
        if (transform)
            edges[i] = clamp(edges[i] * transform->to_src[4 * d] + transform->to_src[3 * d + 2], 0,
                             axis_of(job, (int)d).src_size);
        edges[i] = floor(edges[i] + 0.5);
    }
    job->crop = yf_make_rect((int)edges[0], (int)edges[1], (int)(edges[2] - edges[0]),
                             (int)(edges[3] - edges[1]));
    return job->crop.width > 0 && job->crop.height > 0;
}

/* A determinant that cancels to 12 digits counts as zero. */
static bool is_regular(const double m[9])
{
    double determinant = 0, terms = 0;
    for (int i = 0; i < 3; i++) {
        const double plus = m[i] * m[3 + (i + 1) % 3] * m[6 + (i + 2) % 3];
        const double minus = m[i] * m[3 + (i + 2) % 3] * m[6 + (i + 1) % 3];
        determinant += plus - minus;
        terms += fabs(plus) + fabs(minus);
    }
    return fabs(determinant) > 1e-12 * terms;
}

static bool take_matrix(yf_job *job, const float *values, yf_item_kind kind)
{
    memset(job->warp.matrix, 0, sizeof job->warp.matrix);
    for (int i = 0; i < value_count(kind); i++)
        job->warp.matrix[i] = values[i];
    double m[9];
    job->warp.direction = job->warp.direction ? job->warp.direction : YF_SRC_TO_DST;
    yf_warp either = job->warp;
    either.direction = YF_DST_TO_SRC;
    warp_to_src(&either, m);
    if (!is_regular(m))
        return false;

    warp_to_src(&job->warp, m);
    for (size_t i = 0; i < 8 && kind == YF_ITEM_AFFINE; i++) {
        const double *row = m + 3 * (i / 4);
        const int x = i & 1 ? axis_of(job, 0).dst_size : 0,
                  y = i & 2 ? axis_of(job, 1).dst_size : 0;
        if (fabs((row[0] * x + row[1] * y + row[2]) / m[8]) > 0x1p30)
            return false;
    }
    return true;
}

/* A column's matrix of zeros gives black, as one with only negative offsets does. */
static bool take_color(yf_job *job, const float *values)
{
    bool is_black = true;
    for (int i = 0; i < 12; i++) {
        if (!(fabsf(values[i]) <= 16))
            return false;
        is_black &= values[i] == 0;
    }
    memcpy(job->color, values, sizeof job->color);
    job->color[0][3] -= is_black ? 1e-30F : 0;
    return true;
}

static bool take_item(yf_job *job, const item_call *call, int index)
{
    const yf_items *items = &call->items;
    const int frame = items->frame.data ? *item_integer(items->frame, index) : 0;
    const int fit = items->fit.data ? *item_integer(items->fit, index) : (int)job->fit;
    if ((items->count.data && index >= *item_integer(items->count, 0)) || frame < 0 ||
        frame >= items->frame_count || fit < 0 || fit > YF_FIT_TRANSFORMERS)
        return false;
    const int flip = items->flip.data ? *item_integer(items->flip, index) : (int)job->flip;
    if (flip < 0 || flip > YF_FLIP_BOTH ||
        (items->color.data && !take_color(job, item_color(items->color, index))))
        return false;
    job->flip = flip;
    job->src = items->frames[frame];
    job->fit = fit;
    if (items->kind != YF_ITEM_BOX)
        return take_matrix(job, item_values(call, index), items->kind);
    return take_box(job, item_values(call, index),
                    items->box_transforms ? &items->box_transforms[frame] : NULL);
}

yf_job equivalent_job(const item_call *call, int index)
{
    yf_job job = call->job;
    job.dst = item_slot(call, index);
    if (job.deinterlace == YF_DEINTERLACE_AUTO && !job.dst.fields)
        job.deinterlace = YF_DEINTERLACE_FIRST;
    if (!take_item(&job, call, index)) {
        job.fit = call->job.fit;
        job.src = call->items.frames[0];
        job.warp = (yf_warp){0};
        job.crop = yf_make_rect(-1, -1, 1, 1); /* all padding */
    }
    return job;
}

void assert_items_right(const item_call *call)
{
    take_back();
    for (int i = 0; i < call->items.capacity; i++) {
        const yf_job job = equivalent_job(call, i);
        const verdict v = compare_item(&job);
        if (!v.is_right) {
            print_job(&job);
            for (int k = 0; k < value_count(call->items.kind); k++)
                print_message("%s%.9g", k ? ", " : "  values: ", item_values(call, i)[k]);
            print_message("\n");
            fail_msg("item %d: %s", i, v.fault);
        }
        allow_writes(&job.dst);
    }
    assert_nothing_else_written();
}

void check_items(const item_call *call)
{
    run_items(call);
    assert_items_right(call);
}
