/* Destinations that are cut into patches: each sample is where the strides say, and is right. */
#include <stdlib.h>
#include <string.h>

#include "support/draw.h"
#include "support/items.h"
#include "support/random.h"
#include "support/reference/geometry.h"
#include "support/runs.h"

static int64_t offset_along(const yf_cut cuts[2], int index, int64_t step)
{
    int64_t offset = 0;
    for (int i = 1; i >= 0; i--) {
        if (cuts[i].size) {
            offset += index / cuts[i].size * cuts[i].stride;
            index %= cuts[i].size;
        }
    }
    return offset + index * step;
}

/* One row of one patch, from pixel (x, y) on. */
static yf_image piece_at(const yf_job *job, int x, int y, int copy)
{
    const yf_patches *patches = &job->patches;
    yf_image piece = job->dst;
    piece.width = patches->x[0].size ? patches->x[0].size : piece.width;
    piece.height = 1;
    for (int p = 0; p < format_of(piece.format)->planes; p++) {
        yf_plane *plane = &piece.planes[p];
        plane->offset +=
            offset_along(patches->x, x, 0) + copy * patches->copy_stride +
            offset_along(patches->y, y, plane->pitch ? plane->pitch : row_bytes(&piece, p));
    }
    return piece;
}

/* Returns the job with whole rows, made of one copy of its patches, and allows writes to that. */
static yf_job gather_patches(const yf_job *job, int copy)
{
    yf_job whole = *job;
    whole.patches = (yf_patches){0};
    allocate_image(&whole.dst, (image_layout){.placement.stays_on_host = true}, NULL);
    whole.dst.memory = YF_MEMORY_AUTO;
    for (int y = 0; y < whole.dst.height; y++) {
        for (int x = 0, index = 0; x < whole.dst.width; index++) {
            const yf_image piece = piece_at(job, x, y, copy);
            const int64_t bytes = row_bytes(&piece, 0);
            for (int p = 0; p < format_of(piece.format)->planes; p++)
                memcpy(row_address(&whole.dst, p, y) + index * bytes, row_address(&piece, p, 0),
                       (size_t)bytes);
            allow_writes(&piece);
            x += piece.width;
        }
    }
    return whole;
}

static void check_patched_jobs(const yf_job *jobs, size_t count)
{
    yf_error error;
    yf_job *lent = lend_jobs_to(context, jobs, count), wholes[2];
    const yf_status status = yf_convert(context, lent, count, NULL, &error);
    free(lent);
    assert_ok(status, error);
    take_back();
    for (size_t i = 0; i < count; i++) {
        wholes[i] = gather_patches(&jobs[i], 0);
        for (int copy = 1; copy < jobs[i].patches.copies; copy++) {
            const yf_job other = gather_patches(&jobs[i], copy);
            assert_true(hash_image(&other.dst) == hash_image(&wholes[i].dst));
        }
    }
    assert_nothing_else_written();
    assert_right(wholes, count);
}

/* ---- Known layouts ---- */

static void patches_run_by_rows_with_their_channels_last(NO_STATE)
{
    uint8_t *patches = new_block(4UL * 4 * 3, (block_placement){0});
    yf_job job = {new_image(YF_FORMAT_GRAY, 4, 4),
                  {YF_FORMAT_RGB24, 4, 4, .planes = {{patches}}},
                  .patches = {.x = {{2, .stride = 12}}, .y = {{2, .stride = 24}}}};
    fill_component(&job.src, 0, VALUES(0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15));
    check_patched_jobs(&job, 1);
    for (int i = 0; i < 4 * 4 * 3; i++)
        assert_int_equal(patches[i], i / 3);
}

/* The job for one frame of a pair, in a tensor of Qwen2-VL's patches. */
static yf_job qwen_job(yf_image src, yf_format format, int width, int height, void *tensor,
                       int frame)
{
    const int64_t word = format == YF_FORMAT_RGB_CHW_F32 ? 4 : 2, row = 1176 * word;
    yf_job job = {src,
                  {format, width, height},
                  .filter = YF_FILTER_CUBIC_AA,
                  .patches = {.x = {{14, .stride = row}, {28, .stride = 4 * row}},
                              .y = {{14, .stride = 2 * row}, {28, .stride = width / 7 * row}}}};
    for (int c = 0; c < 3; c++)
        job.dst.planes[c] = (yf_plane){tensor, .offset = (2 * c + frame) * word * 196};
    return job;
}

static void the_frames_of_a_pair_share_qwens_patches(NO_STATE)
{
    enum { WIDTH = 84, HEIGHT = 56 };
    float *tensor = new_block(sizeof(float) * 2 * 3 * WIDTH * HEIGHT, (block_placement){BARE_END});
    yf_job jobs[2];
    for (int frame = 0; frame < 2; frame++) {
        const yf_image src = new_image(YF_FORMAT_RGB_CHW_F32, WIDTH, HEIGHT);
        for (int i = 0; i < 3 * WIDTH * HEIGHT; i++)
            set_sample(&src, i / (WIDTH * HEIGHT), i % WIDTH, i / WIDTH % HEIGHT,
                       (2 * i + frame) * 0x1p-15);
        jobs[frame] = qwen_job(src, YF_FORMAT_RGB_CHW_F32, WIDTH, HEIGHT, tensor, frame);
    }
    check_patched_jobs(jobs, 2);
    /* Rows go by block and then within it, and their values by channel, frame, y and x. */
    for (int i = 0; i < 2 * 3 * WIDTH * HEIGHT; i++) {
        const int row = i / 1176, block = row / 4, c = i % 1176 / 392, frame = i % 392 / 196;
        const int x = block % 3 * 28 + row % 2 * 14 + i % 14;
        const int y = block / 3 * 28 + row % 4 / 2 * 14 + i % 196 / 14;
        assert_true(tensor[i] == (2 * ((c * HEIGHT + y) * WIDTH + x) + frame) * 0x1p-15);
    }
}

static void qwens_patches_take_the_kernel_of_whole_rows(NO_STATE)
{
    enum { WIDTH = 1092, HEIGHT = 28 }; /* the CPU's runs end within a patch */
    for (int i = 0; i < 2; i++) {
        const yf_format format = i ? YF_FORMAT_RGB_CHW_BF16 : YF_FORMAT_RGB_CHW_F32;
        void *tensor = new_block(2 * yf_image_size(format, WIDTH, HEIGHT), (block_placement){0});
        yf_job job =
            qwen_job(new_image(YF_FORMAT_NV12, 1200, 54), format, WIDTH, HEIGHT, tensor, 0);
        job.patches.copies = 2;
        job.patches.copy_stride = i ? 196 * 2 : 196 * 4;
        check_patched_jobs(&job, 1);
        const char *on_a_gpu =
            has_matrix_units() ? "/matrix8+pairs+aligned:" : "/separable8+aligned:";
        assert_contains(explain(&job), on_gpu() ? on_a_gpu : "/resize:");
    }
}

/* ---- Random layouts ---- */

static int random_divisor(int number)
{
    int divisor = random_int(1, one_in(2) ? number : 16);
    while (number % divisor != 0 || (divisor % 2 && divisor > 1 && !one_in(4)))
        divisor--;
    return divisor;
}

static void choose_cuts(yf_cut cuts[2], int32_t *side)
{
    if (one_in(6))
        return;
    const int usual = ONE_OF(2, 4, 14, 16);
    *side = one_in(2) ? *side : (*side + usual - 1) / usual * usual;
    cuts[0].size = *side % usual == 0 && one_in(2) ? usual : random_divisor(*side);
    cuts[1].size = one_in(2) ? 0 : cuts[0].size * random_divisor(*side / cuts[0].size);
}

/* Gives the job's dst a tensor whose axes come in any order, perhaps with gaps. */
static void cut_into_patches(yf_job *job)
{
    yf_image *dst = &job->dst;
    yf_patches *patches = &job->patches;
    const int planes = format_of(dst->format)->planes;
    choose_cuts(patches->x, &dst->width);
    choose_cuts(patches->y, &dst->height);
    patches->copies = one_in(4) ? random_int(1, 3) : 0;
    int64_t pitch = 0, between_planes = 0;
    struct {
        int count;
        int64_t *stride;
    } axes[7] = {{patches->y[0].size ? patches->y[0].size : dst->height, &pitch},
                 {planes, &between_planes},
                 {patches->copies, &patches->copy_stride}};
    for (int i = 0; i < 4; i++) {
        yf_cut *cuts = i / 2 ? patches->y : patches->x;
        const int side = i / 2 ? dst->height : dst->width;
        const int within = i % 2 || !cuts[1].size ? side : cuts[1].size;
        axes[3 + i].count = cuts[i % 2].size ? within / cuts[i % 2].size : 0;
        axes[3 + i].stride = &cuts[i % 2].stride;
    }
    const yf_image piece = piece_at(job, 0, 0, 0);
    const int gap = ONE_OF(0, 0, 0, 8, 1);
    int64_t bytes = row_bytes(&piece, 0);
    for (int left = 7; left > 0; left--) {
        const int next = left == 7 && one_in(2) ? 0 : random_int(0, left - 1);
        if (axes[next].count) {
            *axes[next].stride = bytes + (int64_t)gap * random_int(0, 2);
            bytes += (axes[next].count - 1) * *axes[next].stride;
        }
        axes[next] = axes[left - 1];
    }
    void *tensor = new_block((size_t)bytes, draw_layout(false).placement);
    const int first = one_in(4) ? planes - 1 : 0;
    for (int p = 0; p < planes; p++)
        dst->planes[p] = (yf_plane){tensor, pitch, abs(first - p) * between_planes};
}

static void random_layouts_match_the_reference(NO_STATE)
{
    for (random_run run = random_run_of(300); next_draw(&run); free_blocks()) {
        yf_job job;
        do
            job = draw_job();
        while (format_of(job.dst.format)->model == YF_MODEL_YUV ||
               format_of(job.dst.format)->model == YF_MODEL_UV || job.visible_width);
        job.dst.memory = on_opencl() && one_in(2) ? YF_MEMORY_DEVICE : YF_MEMORY_AUTO;
        do
            job.patches = (yf_patches){0}, cut_into_patches(&job);
        while (!job.patches.x[0].size && !job.patches.y[0].size && job.patches.copies < 2);
        check_patched_jobs(&job, 1);
    }
}

/* ---- Errors ---- */

static void assert_patches_refused(yf_job job, const char *words)
{
    yf_error error;
    yf_job *lent = lend_jobs(&job, 1);
    assert_int_equal(yf_convert(context, lent, 1, NULL, &error), YF_ERROR_INVALID);
    free(lent);
    assert_contains(error.message, words);
    collect_jobs(NULL, 0);
}

/* Changes a valid job `j` by an expression, and expects these words. */
#define REFUSED_PATCHES(change, words)    \
    do {                                  \
        yf_job j = valid;                 \
        (void)(change);                   \
        assert_patches_refused(j, words); \
    } while (0)

static void bad_patches_are_named(NO_STATE)
{
    const size_t bytes = sizeof(float) * 2 * 3 * 56 * 28;
    void *tensor = new_block(bytes, (block_placement){BARE_END});
    const yf_job valid =
        qwen_job(new_image(YF_FORMAT_GRAY, 8, 8), YF_FORMAT_RGB_CHW_F32, 56, 28, tensor, 0);
    REFUSED_PATCHES(j.patches.x[1].size = 42, "patches.x[1].size is 42, but must divide 56");
    REFUSED_PATCHES(j.patches.y[0].size = 0, "patches.y[0].size is 0, but must divide 28");
    REFUSED_PATCHES(j.patches.x[0].size = -14, "patches.x[0].size is -14");
    REFUSED_PATCHES(j.patches.x[0].stride = -4704, "patches.x[0].stride is -4704");
    REFUSED_PATCHES(j.patches.x[1].stride = INT32_MAX, "beyond 2^31");
    REFUSED_PATCHES(j.patches.y[0].stride = j.patches.x[0].stride, "patches overlap");
    REFUSED_PATCHES(j.patches.copies = 2, "patches.copy_stride is 0");
    REFUSED_PATCHES(j.patches.copies = 17, "patches.copies is 17");
    REFUSED_PATCHES(j.dst.planes[0].pitch = 52, "a row takes 56 bytes");
    REFUSED_PATCHES(j.dst.planes[1].pitch = 64, "need one pitch");
    REFUSED_PATCHES(j.dst.planes[1].offset = 4, "dst.planes[1] overlaps dst.planes[0]");
    REFUSED_PATCHES(j.src.planes[0].data = (char *)tensor + 9000, "overlaps src.planes[0]");
    REFUSED_PATCHES(j.visible_width = 28, "coded surface");
    REFUSED_PATCHES(j.dst = new_image(YF_FORMAT_NV12, 56, 28), "applies to RGB and gray");
    if (on_gpu())
        REFUSED_PATCHES(j.dst.memory = YF_MEMORY_HOST, "with patches it must be on");
    if (on_opencl())
        REFUSED_PATCHES(j.dst.height = 56, "but the buffer has");

    yf_error error;
    const yf_items items = {&valid.src, .frame_count = 1};
    assert_int_equal(yf_convert_items(context, &valid, &items, NULL, &error), YF_ERROR_INVALID);
    assert_contains(error.message, "patches is set");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(patches_run_by_rows_with_their_channels_last),
        TEST(the_frames_of_a_pair_share_qwens_patches),
        TEST(qwens_patches_take_the_kernel_of_whole_rows),
        TEST(random_layouts_match_the_reference),
        TEST(bad_patches_are_named),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
