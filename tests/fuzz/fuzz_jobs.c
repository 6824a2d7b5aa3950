/* Any job, through every call that takes one, on each of the CPU's instruction sets. It is refused
 * with a message or it runs, and nothing is touched but the rows that it describes. */
#include <stdlib.h>
#include <string.h>
#include <yuvfuse/presets.h>

#include "bytes.h"
#include "support/items.h"
#include "support/maps.h"
#include "support/pages.h"
#include "support/random.h"

enum { MOST_PIXELS = 1 << 17, MOST_ITEMS = 6, FRAMES = 2 };

static yf_context *contexts[4];
static int context_count;
static char *unreadable;

/* ---- Descriptions ---- */

static int32_t take_side(void) { return take_int(1, take_one_in(4) ? 250 : 40); }

static yf_image take_image(bool is_src)
{
    yf_image image = {.format = take_int(1, FORMAT_COUNT - 1)};
    if (take_one_in(2)) /* most fast paths */
        image.format = is_src ? YF_FORMAT_NV12 : YF_FORMAT_RGB_CHW_F16;
    image.width = take_side();
    image.height = take_side();
    image.matrix = take_int(YF_MATRIX_BT601, YF_MATRIX_DERIVED);
    image.range = take_int(YF_RANGE_LIMITED, YF_RANGE_FULL);
    image.siting = take_int(0, YF_SITING_TOPLEFT);
    if (!take_one_in(3))
        return image;
    image.memory = take_int(0, YF_MEMORY_HOST);
    image.fields = take_int(0, YF_BOTTOM_FIELD_FIRST);
    image.field = take_int(0, YF_SECOND_FIELD);
    image.aspect_num = take_int(1, 100);
    image.aspect_den = take_int(1, 100);
    image.orientation = take_int(0, is_src ? YF_MIRROR_TURN_270 : 0);
    image.transfer = take_int(0, YF_TRANSFER_HLG);
    image.primaries = take_int(0, YF_PRIMARIES_BT470M);
    image.curve = take_int(0, YF_CURVE_LINEAR);
    image.alpha = take_int(0, YF_ALPHA_OPACITY);
    image.peak_nits = (float)take_real(0, 10000);
    image.reserved[0] = take_int(0, 0);
    return image;
}

static yf_rect take_rect(void)
{
    yf_rect rect = {.is_set = take_int(1, 1)};
    rect.x = take_int(-20, 40);
    rect.y = take_int(-20, 40);
    rect.width = take_side();
    rect.height = take_side();
    return rect;
}

static void take_floats(float *values, int count, double low, double high)
{
    for (int i = 0; i < count; i++)
        values[i] = (float)take_real(low, high);
}

static yf_normalization take_normalization(void)
{
    yf_normalization n = {.scale = (float)take_real(0, 256)};
    take_floats(n.mean, 3, 0, 1);
    take_floats(n.std, 3, 0.1, 2);
    return n;
}

static size_t take_points(yf_point points[5])
{
    for (int i = 0; i < 5; i++) {
        points[i].x = take_real(0, 64);
        points[i].y = take_real(0, 64);
    }
    return take_below(6);
}

static yf_warp take_warp(const yf_image *dst)
{
    yf_point from[5], to[5];
    const int way = take_below(6);
    const size_t count = way > 2 ? take_points(from) : 0;
    if (way == 3)
        return yf_warp_from_box(from[0], from[1].x, from[1].y, from[2].x, dst->width, dst->height);
    if (way == 4)
        return yf_warp_from_quad(from, dst->width, dst->height);
    if (way == 5)
        return take_points(to), yf_warp_from_landmarks(from, to, count);
    yf_warp warp = {.direction = take_int(YF_SRC_TO_DST, YF_DST_TO_SRC)};
    for (int i = 0; i < (way ? 6 : 9); i++)
        warp.matrix[i] = take_real(-2, 2) * (i % 3 == 2 ? 16 : 1);
    return warp;
}

static const yf_map *take_lens(void)
{
    yf_lens lens = {take_int(0, YF_LENS_PANORAMA), take_side(), take_side()};
    yf_view view = {1 + take_below(40), 1 + take_below(40), .field_of_view = take_real(0, 180)};
    view.yaw = take_real(-180, 180);
    view.pitch = take_real(-90, 90);
    for (int i = 0; i < 6 && lens.model != YF_LENS_PANORAMA; i++) {
        lens.camera[i] = take_real(0, 40);
        lens.distortion[take_below(lens.model ? 4 : 14)] = take_real(-1, 1);
    }
    yf_map *map = yf_map_from_lens(&lens, &view, NULL);
    return map ? keep_map(map) : NULL;
}

/* Its entries start as any bits, and most may then be replaced by positions near the frame. */
static const yf_map *take_map(const yf_image *dst)
{
    const bool fits = dst->width > 0 && dst->width < 300 && dst->height > 0 && dst->height < 300;
    yf_map_arrays like = {.width = fits && take_one_in(2) ? dst->width : 1 + take_below(60)};
    like.height = like.width == dst->width && fits ? dst->height : 1 + take_below(60);
    like.type = take_below(2);
    like.wraps = take_below(2);
    like.src_width = like.src_height = take_one_in(3) ? 1 + take_below(100) : 0;
    const yf_map *map = new_map(like, (image_layout){{take_one_in(2) ? BARE_START : BARE_END}});
    const double step = take_real(-2, 2), start = take_real(-5, 40);
    const int tame = take_below(4) * 33;
    for (int i = 0; i < like.width * like.height; i++) {
        const int x = i % like.width, y = i / like.width;
        if (random_int(0, 99) < tame)
            set_entry(map, x, y, start + step * x, start + step * y);
    }
    return map;
}

static void take_geometry(yf_job *job)
{
    const bool warps = take_one_in(4);
    if (!warps && take_one_in(4))
        job->remap = take_one_in(3) ? take_lens() : take_map(&job->dst);
    job->filter = take_int(0, warps || job->remap ? YF_FILTER_CUBIC : YF_FILTER_LANCZOS_AA);
    if (warps)
        job->warp = take_warp(&job->dst);
    else if (take_one_in(3))
        job->crop = take_rect();
    job->warp.border = take_int(0, YF_BORDER_REPLICATE);
    if (take_one_in(5))
        job->placed = take_rect();
    else
        job->fit = take_int(0, warps ? 0 : YF_FIT_TRANSFORMERS);
    job->anchor = take_int(0, YF_ANCHOR_TOPLEFT);
    if (take_one_in(6)) {
        job->cover_fraction = (float)take_real(0, 1);
        job->visible_width = take_int(0, 8);
        job->visible_height = take_int(0, 8);
    }
}

static yf_job take_job(void)
{
    yf_job job = {.src = take_image(true)};
    job.dst = take_image(false);
    if (take_one_in(4)) { /* whole ratios have paths of their own */
        const int ratio = 1 + take_below(3);
        job.dst.width = job.src.width / ratio;
        job.dst.height = job.src.height / ratio;
    }
    take_geometry(&job);
    job.chroma = take_int(0, YF_CHROMA_REPEAT);
    job.tonemap = take_int(0, YF_TONEMAP_SDR);
    job.tone_curve = take_int(0, YF_TONE_CURVE_BT2446A);
    job.white_nits = take_one_in(3) ? (float)take_real(50, 1000) : 0;
    job.deinterlace = take_int(0, YF_DEINTERLACE_BOTH);
    job.background = take_int(0, YF_BACKGROUND_COLOR);
    take_floats(job.background_color, job.background == YF_BACKGROUND_COLOR ? 3 : 0, 0, 255);
    job.pad_kind = take_int(0, YF_PAD_FINAL);
    take_floats(job.pad, 3, 0, 255);
    if (take_one_in(4))
        job.normalize = take_normalization();
    if (take_one_in(8))
        job.denormalize = take_normalization();
    if (take_one_in(6))
        take_floats((float *)job.color, 12, -16, 16);
    job.flip = take_int(0, job.warp.direction ? 0 : YF_FLIP_BOTH);
    return job;
}

/* ---- Calls ---- */

static bool is_accepted(yf_status status, const yf_error *error)
{
    REQUIRE(status == YF_OK ||
            (status == YF_ERROR_INVALID && error->status == status && *error->message));
    return status == YF_OK;
}

static void fill_in(yf_job *job)
{
    yf_error error;
    job->dst.width = take_one_in(2) ? 0 : job->dst.width;
    job->dst.height = take_one_in(2) ? 0 : job->dst.height;
    const yf_preset *preset = yf_preset_at(take_below(32));
    yf_point points[5];
    if (preset)
        is_accepted(yf_job_preset(job, preset->name, points, take_points(points), &error), &error);
    is_accepted(yf_job_complete(job, &error), &error);
}

static void take_patches(yf_job *job)
{
    int64_t bytes = 1;
    for (int i = 0; i < 4; i++) {
        yf_cut *cut = i % 2 ? &job->patches.y[i / 2] : &job->patches.x[i / 2];
        bytes *= i ? 16 : 4096;
        cut->size = take_int(0, 2);
        cut->stride = take_one_in(8) ? take_wild_int() : cut->size ? bytes : 0;
    }
    job->patches.copies = take_int(0, 2);
    job->patches.copy_stride = take_one_in(8) ? take_wild_int() : 1 << 28;
}

/* Warming up and explaining touch no image, so its planes may be anywhere. */
static void plan_anywhere(yf_job job)
{
    if (take_one_in(4))
        take_patches(&job);
    for (int i = 0; i < 2; i++) {
        yf_image *image = i ? &job.dst : &job.src;
        const int64_t pitch = take_one_in(2) ? take_wild_int() : 0;
        const yf_image surface = yf_image_surface(image->format, image->width, image->height,
                                                  unreadable, pitch, take_int(0, 0));
        memcpy(image->planes, surface.planes, sizeof surface.planes);
        const int64_t offset = take_wild_int();
        for (int p = 0; p < 3; p++)
            image->planes[p].offset = offset;
        if (take_one_in(4))
            *image = yf_image_plane(image, take_int(0, 2));
    }
    yf_error error;
    char text[256];
    is_accepted(yf_prepare(context, &job, 1, &error), &error);
    is_accepted(yf_explain(context, &job, text, sizeof text, &error), &error);
}

/* False for an image that is too large to be quick. Floats get any bits, NaN among them. */
static bool give_planes(yf_image *image)
{
    if ((int64_t)image->width * image->height > MOST_PIXELS)
        return false;
    image_layout layout = {.placement.bare_edge = take_one_in(3) ? BARE_START : BARE_END};
    layout.row_gap = take_below(4);
    layout.bottom_up = take_one_in(4);
    layout.uses_offset = take_one_in(4);
    allocate_image(image, layout, NULL);
    if (take_one_in(2))
        random_bytes(row_address(image, 0, 0), row_bytes(image, 0));
    return true;
}

static void convert_job(yf_job job)
{
    if (!give_planes(&job.src) || !give_planes(&job.dst))
        return;
    yf_error error;
    free(lend_jobs(&job, 1));
    const bool has_run = is_accepted(yf_convert(context, &job, 1, NULL, &error), &error);
    REQUIRE(has_run || job.src.memory > YF_MEMORY_HOST || job.dst.memory > YF_MEMORY_HOST);
    collect_jobs(&job, has_run);
}

static void convert_items(yf_job job, const yf_transform *transform)
{
    yf_image frames[FRAMES] = {job.src, take_image(true)};
    yf_job second = {frames[1], job.dst};
    if (!give_planes(&frames[0]) || (int64_t)job.dst.width * job.dst.height > MOST_PIXELS)
        return;
    if (yf_job_transform(&second, &(yf_transform){0}, NULL) == YF_OK)
        give_planes(&frames[1]);
    const yf_item_kind kind = job.warp.direction ? YF_ITEM_AFFINE + take_below(2) : YF_ITEM_BOX;
    const int capacity = 1 + take_below(MOST_ITEMS);
    job.crop = job.placed = (yf_rect){0};
    item_call call = new_item_call(job, kind, capacity, frames, 1 + take_below(FRAMES));
    const yf_transform transforms[FRAMES] = {*transform, *transform};
    if (kind == YF_ITEM_BOX && take_one_in(2)) {
        call.items.box_transforms = transforms;
        call.items.fit = call.items.frame;
    }
    *item_integer(call.items.count, 0) = take_int(1, capacity);
    for (int i = 0; i < capacity; i++) {
        take_floats(item_values(&call, i), value_count(kind), -2, kind == YF_ITEM_BOX ? 62 : 2);
        *item_integer(call.items.frame, i) = take_int(0, FRAMES - 1);
    }
    yf_error error;
    lend_items(&call, (yf_image[MAX_FRAMES]){0});
    const bool has_run =
        is_accepted(yf_convert_items(context, &call.job, &call.items, NULL, &error), &error);
    for (int i = 0; has_run && i < capacity; i++) {
        const yf_image slot = item_slot(&call, i);
        allow_writes(&slot);
    }
    assert_nothing_else_written();
}

static void map_points(const yf_transform *transform)
{
    yf_point points[5];
    take_points(points);
    yf_point_to_dst(transform, yf_point_to_src(transform, points[0]));
    const yf_box box =
        yf_box_to_src(transform, (yf_box){points[1].x, points[1].y, points[2].x, points[2].y});
    REQUIRE(box.x0 >= 0 && box.x0 <= box.x1 && box.y0 <= box.y1 && box.y1 <= transform->src_height);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc, (void)argv;
    const char *const names[] = {"cpu:c", "cpu:avx2", "cpu:avx512", "cpu:neon"};
    for (size_t i = 0; i < COUNT(names); i++) {
        contexts[context_count] = yf_open(&(yf_options){.device = names[i], .threads = 2}, NULL);
        context_count += contexts[context_count] != NULL;
    }
    unreadable = reserve_pages(page_size());
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    start_taking(data, size);
    seed_random(1, 0);
    context = contexts[take_below(context_count)];
    yf_job job = take_job();
    if (take_one_in(6))
        fill_in(&job);
    plan_anywhere(job);
    yf_transform transform;
    yf_error error;
    if (is_accepted(yf_job_transform(&job, &transform, &error), &error)) {
        if (job.remap && take_one_in(8))
            map_points(&transform);
        if (!job.remap && take_one_in(3))
            convert_items(job, &transform);
        else
            convert_job(job);
    }
    free_blocks();
    return 0;
}
