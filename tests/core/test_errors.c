/* A bad argument gives an error that names the job, the field and the value. Nothing is written,
 * not even by the good jobs before it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/draw.h"
#include "support/items.h"
#include "support/random.h"
#include "support/runs.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void assert_rejection(yf_status status, const yf_error *error, int job,
                             const char *const *words)
{
    if (status != YF_ERROR_INVALID)
        fail_msg("status %d, where \"%s\" was expected", status, words[0]);
    assert_int_equal(error->status, status);
    assert_int_equal(error->job, job);
    for (; *words; words++)
        assert_contains(error->message, *words);
    take_back();
    assert_nothing_else_written();
}

/* ---- Jobs ---- */

typedef struct trio {
    yf_job host[3], lent[3];
} trio;

/* The sources have room around them, so that a plane laid over one stays within its memory. */
static trio new_trio(void)
{
    trio t;
    for (int i = 0; i < 3; i++) {
        yf_image src = new_image(YF_FORMAT_NV12, 1920, 24);
        src.planes[0].data = row_address(&src, 0, 2);
        src.height = 4;
        t.host[i] = (yf_job){src, new_image(YF_FORMAT_RGB_CHW_F32, 32, 16)};
    }
    return t;
}

/* Returns the last job, to be spoiled. */
static yf_job *lend_trio(trio *t)
{
    yf_job *lent = lend_jobs(t->host, 3);
    memcpy(t->lent, lent, sizeof t->lent);
    free(lent);
    return &t->lent[2];
}

static void assert_trio_rejected(const trio *t, const char *const *words)
{
    char text[256];
    yf_error error;
    assert_int_equal(yf_convert(context, t->lent, 3, NULL, NULL), YF_ERROR_INVALID);
    assert_rejection(yf_convert(context, t->lent, 3, NULL, &error), &error, 2, words);
    assert_memory_equal(error.message, "job 2: ", 7);
    assert_rejection(yf_prepare(context, t->lent, 3, &error), &error, 2, words);
    assert_int_equal(yf_explain(context, &t->lent[2], text, sizeof text, NULL), YF_ERROR_INVALID);
}

/* `change` is an expression that spoils `job`. The message must have all the words after it. */
#define assert_job_rejected(change, ...)              \
    do {                                              \
        trio t = new_trio();                          \
        yf_job *job = lend_trio(&t);                  \
        (change);                                     \
        assert_trio_rejected(&t, WORDS(__VA_ARGS__)); \
    } while (0)

static void bad_images_are_rejected(NO_STATE)
{
    assert_job_rejected(job->src.format = YF_FORMAT_NONE, "src.format", "0");
    assert_job_rejected(job->dst.format = (yf_format)FORMAT_COUNT, "dst.format");
    assert_job_rejected(job->dst.format = -1, "dst.format", "-1");
    assert_job_rejected(job->dst.format = YF_FORMAT_UV, "dst.format", "uv");
    assert_job_rejected(job->src.width = 0, "src.width", "0");
    assert_job_rejected(job->dst.height = -7, "dst.height", "-7");
    assert_job_rejected(job->src.height = YF_MAX_SIDE + 1, "src.height", "32769", "32768");
    assert_job_rejected(job->dst.width = INT32_MAX, "dst.width", "2147483647", "32768");
    assert_job_rejected(job->src.reserved[9] = 1, "src.reserved");
}

static void bad_planes_are_rejected(NO_STATE)
{
    assert_job_rejected(job->src.planes[0].pitch = 1280, "src.planes[0].pitch", "1280", "1920");
    assert_job_rejected(job->src.planes[1].pitch = -1919, "src.planes[1].pitch", "-1919", "1920");
    assert_job_rejected(job->dst.planes[2].pitch = 32, "dst.planes[2].pitch", "32", "128");
    assert_job_rejected(job->src.planes[0].pitch = INT64_MIN, "src.planes[0].pitch");
    assert_job_rejected(job->dst.planes[0].pitch = INT64_MAX, "dst.planes[0].pitch");
    assert_job_rejected(job->src.planes[1].data = NULL, "src.planes[1].data", "NULL");
    assert_job_rejected(job->dst.planes[2].data = NULL, "dst.planes[2].data", "NULL");
}

static void overlaps_are_rejected(NO_STATE)
{
    assert_job_rejected(job->dst.planes[0] = job->src.planes[0], "dst.planes[0]", "src.planes[0]");
    assert_job_rejected(job->dst.planes[2] = job->dst.planes[1], "dst.planes[2]", "dst.planes[1]");
    assert_job_rejected(job->dst.planes[1].data = job->src.planes[1].data, "dst.planes[1]",
                        "src.planes[1]");
    /* By one byte: the last of a plane, and then its first. The rest may lie over any neighbour,
     * so it is the plane that is checked first. */
    assert_job_rejected((job->dst.planes[1] = (yf_plane){job->src.planes[0].data, 0, 4 * 1920 - 1}),
                        "dst.planes[1]", "src.planes[0]");
    assert_job_rejected((job->dst.planes[1] = (yf_plane){job->src.planes[0].data, -128, -127}),
                        "dst.planes[1]", "src.planes[0]");
}

static void bad_tags_are_rejected(NO_STATE)
{
    assert_job_rejected(job->src.matrix = YF_MATRIX_UNSET, "src.matrix", "unset");
    assert_job_rejected(job->src.range = YF_RANGE_UNSET, "src.range", "unset");
    assert_job_rejected(job->dst.format = YF_FORMAT_YUV444P, "dst.matrix", "unset");
    assert_job_rejected(job->src.matrix = 77, "src.matrix", "77");
    assert_job_rejected(job->dst.range = 77, "dst.range", "77");
    assert_job_rejected(job->src.siting = -1, "src.siting", "-1");
    assert_job_rejected(job->src.fields = 77, "src.fields", "77");
    assert_job_rejected(job->src.field = 77, "src.field ", "77");
    assert_job_rejected(job->deinterlace = 77, "deinterlace", "77");
    assert_job_rejected(job->tone_curve = 77, "tone_curve", "77");
    assert_job_rejected(job->white_nits = 7, "white_nits", "7");
    assert_job_rejected(job->white_nits = NAN, "white_nits", "nan");
    assert_job_rejected(job->src.memory = 77, "src.memory", "77");
    assert_job_rejected(job->src.orientation = 90, "src.orientation", "90");
    assert_job_rejected(job->dst.orientation = YF_TURN_180, "dst.orientation", "upright");
    assert_job_rejected(job->src.transfer = 77, "src.transfer", "77");
    assert_job_rejected(job->src.matrix = YF_MATRIX_DERIVED, "src.primaries", "derived");
    assert_job_rejected(job->src.curve = 77, "src.curve", "77");
    assert_job_rejected(job->src.alpha = 77, "src.alpha", "77");
    assert_job_rejected(job->src.is_opaque = 77, "src.is_opaque", "77");
    assert_job_rejected(job->src.primaries = 77, "src.primaries", "77");
    assert_job_rejected(job->src.peak_nits = NAN, "src.peak_nits", "nan");
    assert_job_rejected(job->src.peak_nits = -5, "src.peak_nits", "-5");
    assert_job_rejected(job->src.aspect_num = 16, "src.aspect_num", "16");
    if (!on_gpu())
        assert_job_rejected(job->dst.memory = YF_MEMORY_DEVICE, "dst.memory", "CPU");
    if (!on_opencl())
        assert_job_rejected(job->dst.memory = YF_MEMORY_OPENCL, "dst.memory", "YF_MEMORY_OPENCL");
}

static void bad_geometry_is_rejected(NO_STATE)
{
    assert_job_rejected(job->crop = yf_make_rect(0, 0, 0, 0), "crop.width", "0");
    assert_job_rejected(job->crop = yf_make_rect(0, 0, 5, -5), "crop.height", "-5");
    assert_job_rejected(job->crop = yf_make_rect(INT32_MIN, 0, 5, 5), "crop.x", "-2147483648");
    assert_job_rejected(job->crop = yf_make_rect(9, 0, INT32_MAX, 5), "crop.width", "2147483647");
    assert_job_rejected((job->crop = (yf_rect){0, 0, 5, 5}), "crop.is_set", "yf_make_rect");
    assert_job_rejected(job->placed = yf_make_rect(0, 0, 5, 0), "placed.height", "0");
    assert_job_rejected(job->placed = yf_make_rect(0, INT32_MAX, 5, 5), "placed.y", "2147483647");
    assert_job_rejected((job->placed = yf_make_rect(0, 0, 5, 5), job->fit = YF_FIT_COVER), "fit",
                        "placed");
    assert_job_rejected(job->fit = 77, "fit", "77");
    assert_job_rejected(job->anchor = 77, "anchor", "77");
    assert_job_rejected(job->filter = 77, "filter", "77");
    assert_job_rejected(job->chroma = 77, "chroma", "77");
    assert_job_rejected(job->visible_width = 33, "visible_width", "33", "32");
    assert_job_rejected(job->visible_height = -1, "visible_height", "-1");
}

static void bad_warps_are_rejected(NO_STATE)
{
    const yf_warp identity = {{1, 0, 0, 0, 1, 0}, YF_SRC_TO_DST};
    for (yf_direction way = YF_SRC_TO_DST; way <= YF_DST_TO_SRC; way++) {
        assert_job_rejected(job->warp.direction = way, "warp.matrix", "singular");
        assert_job_rejected((job->warp = (yf_warp){{0.1, 0.2, 5, 0.3, 0.6, 7}, way}), "warp.matrix",
                            "singular");
        assert_job_rejected((job->warp = (yf_warp){{1, 0, 0, 0, 1, 0, 1, 1, 0}, way}),
                            "warp.matrix", "singular");
        assert_job_rejected((job->warp = (yf_warp){{1, 0, NAN, 0, 1, 0}, way}), "warp.matrix[2]",
                            "nan");
        assert_job_rejected((job->warp = (yf_warp){{1, 0, 0, 0, INFINITY, 0}, way}),
                            "warp.matrix[4]", "inf");
    }
    assert_job_rejected(job->warp.matrix[0] = 1, "warp.direction");
    assert_job_rejected(job->warp.direction = 77, "warp.direction", "77");
    assert_job_rejected(job->warp.border = 77, "warp.border", "77");
    assert_job_rejected((job->warp = identity, job->filter = YF_FILTER_AREA), "filter", "area",
                        "warp");
    assert_job_rejected((job->warp = identity, job->crop = yf_make_rect(0, 0, 1, 1)), "crop",
                        "warp");
    assert_job_rejected((job->warp = identity, job->fit = YF_FIT_COVER), "fit", "warp");
}

static void bad_values_are_rejected(NO_STATE)
{
    assert_job_rejected((job->normalize = (yf_normalization){.std = {1, 0, 1}}), "normalize.std[1]",
                        "0");
    assert_job_rejected((job->normalize = (yf_normalization){.std = {1, 1, NAN}}),
                        "normalize.std[2]", "nan");
    assert_job_rejected(job->normalize.mean[2] = INFINITY, "normalize.mean[2]", "inf");
    assert_job_rejected(job->normalize.scale = NAN, "normalize.scale", "nan");
    assert_job_rejected(job->denormalize.scale = 255, "denormalize", "nv12");
    assert_job_rejected(job->pad[1] = 256, "pad[1]", "256");
    assert_job_rejected((job->pad_kind = YF_PAD_FINAL, job->pad[0] = NAN), "pad[0]", "nan");
    assert_job_rejected(job->pad_kind = 77, "pad_kind", "77");
    assert_job_rejected(job->tonemap = 77, "tonemap", "77");
    assert_job_rejected(job->background = 77, "background", "77");
    assert_job_rejected(job->background_color[0] = 1, "background_color", "YF_BACKGROUND_COLOR");
    assert_job_rejected((job->background = YF_BACKGROUND_COLOR, job->background_color[2] = NAN),
                        "background_color[2]", "nan");
    assert_job_rejected(job->given = 512, "given", "512");
    assert_job_rejected(job->cover_fraction = 77, "cover_fraction", "77");
}

static void bad_calls_are_rejected(NO_STATE)
{
    trio t = new_trio();
    const yf_job *job = lend_trio(&t);
    yf_error e;
    assert_rejection(yf_convert(context, job, YF_MAX_JOBS + 1, NULL, &e), &e, -1,
                     WORDS("count", "65537", "65536"));
    assert_rejection(yf_convert(context, NULL, 1, NULL, &e), &e, -1, WORDS("jobs", "NULL"));
    assert_rejection(yf_convert(NULL, job, 1, NULL, &e), &e, -1, WORDS("context", "NULL"));
    assert_rejection(yf_convert_sized(context, job, 1, 8, NULL, &e), &e, 0, WORDS("yf_job", "8"));
    assert_rejection(yf_explain(context, job, NULL, 9, &e), &e, -1, WORDS("text", "NULL"));
    assert_rejection(yf_copy(context, NULL, job, 1, NULL, &e), &e, -1, WORDS("dst", "NULL"));
    assert_rejection(yf_convert_items(context, job, NULL, NULL, &e), &e, -1,
                     WORDS("yf_items", "NULL"));
    assert_rejection(yf_job_transform(NULL, &(yf_transform){0}, &e), &e, -1,
                     WORDS("yf_job", "NULL"));
    assert_int_equal(yf_convert(context, NULL, 0, NULL, &e), YF_OK);
    check_jobs(t.host, 3); /* the context is none the worse */
}

/* ---- Items ---- */

static item_call lent_item_call(yf_image frames[MAX_FRAMES])
{
    const yf_image own[] = {new_image(YF_FORMAT_NV12, 64, 64), new_image(YF_FORMAT_NV12, 64, 64)};
    item_call call =
        new_item_call((yf_job){.dst = bare_image(YF_FORMAT_NV12, 8, 8)}, YF_ITEM_BOX, 30, own, 2);
    call.items.capacity = 3; /* with room for a frame's plane to lie over them */
    return lend_items(&call, frames);
}

/* `change` spoils `call` or `frames`. */
#define assert_items_rejected(change, frame_at_fault, ...)                                        \
    do {                                                                                          \
        yf_image frames[MAX_FRAMES];                                                              \
        item_call call = lent_item_call(frames);                                                  \
        yf_error error;                                                                           \
        (change);                                                                                 \
        assert_rejection(yf_convert_items(context, &call.job, &call.items, NULL, &error), &error, \
                         frame_at_fault, WORDS(__VA_ARGS__));                                     \
    } while (0)

static void bad_item_calls_are_rejected(NO_STATE)
{
    assert_items_rejected(call.items.kind = 77, -1, "items.kind", "77");
    assert_items_rejected(call.items.capacity = -1, -1, "items.capacity", "-1");
    assert_items_rejected(call.items.capacity = YF_MAX_JOBS + 1, -1, "items.capacity", "65537");
    assert_items_rejected(call.items.frame_count = 0, -1, "items.frame_count", "0");
    assert_items_rejected(call.items.frames = NULL, -1, "items.frames", "NULL");
    assert_items_rejected(call.items.values.data = NULL, -1, "items.values", "NULL");
    assert_items_rejected(call.items.values.data = (char *)call.items.values.data + 2, -1,
                          "items.values", "aligned");
    assert_items_rejected(call.items.frame.offset = 3, -1, "items.frame", "aligned");
    assert_items_rejected(call.items.values.stride = 12, -1, "items.values.stride", "12");
    assert_items_rejected(call.items.frame.stride = 6, -1, "items.frame.stride", "6");
    assert_items_rejected(call.items.dst_stride = 95, -1, "items.dst_stride", "95");
    assert_items_rejected((call.items.kind = YF_ITEM_AFFINE, call.items.fit = call.items.frame), -1,
                          "items.fit");
    assert_items_rejected(call.job.crop = yf_make_rect(0, 0, 1, 1), -1, "crop");
    assert_items_rejected(call.job.warp.direction = YF_SRC_TO_DST, -1, "warp.direction");
    assert_items_rejected(call.job.dst.fields = YF_TOP_FIELD_FIRST, -1, "dst.fields");
    assert_items_rejected(call.job.dst.width = 0, -1, "dst.width");
    assert_items_rejected(call.job.dst.planes[1].data = NULL, -1, "dst.planes[1]");
    assert_items_rejected(call.job.filter = 77, -1, "filter");
    assert_items_rejected(frames[0].width = 0, 0, "frame 0", "src.width");
    assert_items_rejected(frames[0].planes[1].data = NULL, 0, "frame 0", "src.planes[1]");
    assert_items_rejected(frames[1].planes[0].pitch = 63, 1, "frame 1", "pitch", "63");
    assert_items_rejected(frames[1].planes[1].data = call.job.dst.planes[0].data, 1, "frame 1",
                          "overlaps");
}

/* The slots are 96 bytes each, 64 of luma and then 32 of chroma. */
static void overlaps_with_any_slot_are_rejected(NO_STATE)
{
    assert_items_rejected(
        (frames[1].planes[1] = (yf_plane){call.job.dst.planes[0].data, 0, 3 * 96 - 1}), -1,
        "frames[1]", "overlaps");
    assert_items_rejected((call.items.dst_stride = 64, call.job.dst.planes[1].offset = 64), -1,
                          "items.dst_stride", "64");
}

static void values_on_a_gpu_need_their_images_there(NO_STATE)
{
    if (!on_gpu())
        skip();
    const image_layout on_host = {.placement.stays_on_host = true};
    const int32_t count = 1;
    assert_items_rejected(frames[1] = new_image_in(on_host, YF_FORMAT_NV12, 8, 8), 1,
                          "host memory");
    assert_items_rejected(call.items.count.data = &count, -1, "items.count");
}

/* ---- Extremes ---- */

static int32_t extreme_integer(void)
{
    return ONE_OF(0, 1, -1, 2, 32768, 65535, -65536, 1 << 23, -(1 << 24), INT32_MAX, INT32_MIN);
}

static float extreme_float(void)
{
    static const float extremes[] = {0, 1, -1, 1e-45F, 2e-38F, 1e-9F, 1e9F, 3e38F, -3e38F};
    return extremes[random_bits() % COUNT(extremes)];
}

/* Changes a field that does not say where memory lies. */
static void push_to_an_extreme(yf_job *job)
{
    const int c = random_int(0, 2);
    int32_t *const integers[] = {&job->crop.x,         &job->crop.y,         &job->crop.width,
                                 &job->crop.height,    &job->placed.x,       &job->placed.y,
                                 &job->placed.width,   &job->placed.height,  &job->src.aspect_num,
                                 &job->src.aspect_den, &job->dst.aspect_num, &job->dst.aspect_den};
    float *const floats[] = {&job->normalize.scale,
                             &job->normalize.mean[c],
                             &job->normalize.std[c],
                             &job->denormalize.scale,
                             &job->denormalize.mean[c],
                             &job->denormalize.std[c],
                             &job->pad[c],
                             &job->src.peak_nits};
    const size_t choice = random_bits() % (COUNT(integers) + COUNT(floats));
    if (job->warp.direction && one_in(2)) {
        double *entry = &job->warp.matrix[random_int(0, 8)];
        *entry = pow(extreme_float(), ONE_OF(1, 1, 7));
    } else if (choice >= COUNT(integers)) {
        *floats[choice - COUNT(integers)] = extreme_float();
    } else if (*integers[choice] != 0) {
        *integers[choice] = extreme_integer();
    }
}

static void extreme_values_are_rejected_or_harmless(NO_STATE)
{
    for (random_run run = random_run_of(600); next_draw(&run); free_blocks()) {
        yf_job job = draw_job();
        for (int i = random_int(1, 4); i > 0; i--)
            push_to_an_extreme(&job);
        yf_error error;
        yf_transform transform;
        if (yf_job_transform(&job, &transform, &error) == YF_OK)
            run_jobs(context, &job, 1);
        else
            assert_int_equal(error.status, YF_ERROR_INVALID);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(bad_images_are_rejected),
        TEST(bad_planes_are_rejected),
        TEST(overlaps_are_rejected),
        TEST(bad_tags_are_rejected),
        TEST(bad_geometry_is_rejected),
        TEST(bad_warps_are_rejected),
        TEST(bad_values_are_rejected),
        TEST(bad_calls_are_rejected),
        TEST(bad_item_calls_are_rejected),
        TEST(overlaps_with_any_slot_are_rejected),
        TEST(values_on_a_gpu_need_their_images_there),
        TEST(extreme_values_are_rejected_or_harmless),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
