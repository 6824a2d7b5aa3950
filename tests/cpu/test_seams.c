/* Jobs that random ones seldom hit, at sizes that cross the seams between bands and runs. */
#include <string.h>

#include "support/draw.h"
#include "support/jobs.h"
#include "support/random.h"

enum { JOBS = 120 };

static yf_job job_between(yf_format from, yf_format to, int width, int height)
{
    yf_job job = {.src = draw_image(from, width, height)};
    job.dst = draw_image(to, width, height);
    job.chroma = one_in(3) ? YF_CHROMA_REPEAT : YF_CHROMA_INTERPOLATE;
    job.filter = ONE_OF(YF_FILTER_DEFAULT, YF_FILTER_DEFAULT, YF_FILTER_NEAREST);
    return job;
}

/* Of the upright source, whose sides are those of the destination so far. */
static void maybe_crop(yf_job *job)
{
    if (!one_in(3))
        return;
    job->crop = (yf_rect){.is_set = 1};
    job->crop.x = random_int(-2, 3);
    job->crop.y = random_int(-2, 3);
    job->crop.width = job->dst.width -= random_int(0, 4);
    job->crop.height = job->dst.height -= random_int(0, 4);
}

/* Whether the class ran. */
static bool check(yf_job job, const char *class)
{
    allocate_image(&job.src, draw_layout(false), NULL);
    allocate_image(&job.dst, draw_layout(false), NULL);
    const bool ran = strstr(explain(&job), class) != NULL;
    convert(job);
    free_blocks();
    return ran;
}

static yf_format draw_decoded_format(void)
{
    return ONE_OF(YF_FORMAT_NV12, YF_FORMAT_NV12, YF_FORMAT_YUV420P, YF_FORMAT_P010,
                  YF_FORMAT_YUV420P10, YF_FORMAT_NV16, YF_FORMAT_YUV444P);
}

static void quarter_turns_cross_bands(NO_STATE)
{
    int turned = 0;
    for (int i = 0; i < JOBS; i++) {
        const yf_format from = one_in(6) ? YF_FORMAT_BGRA : draw_decoded_format();
        const yf_format to = ONE_OF(YF_FORMAT_RGB24, YF_FORMAT_RGB_CHW_F16, YF_FORMAT_NV12, from);
        const int width = random_int(120, 270), height = random_int(28, 72);
        yf_job job = job_between(from, to, width, height);
        job.src.orientation =
            ONE_OF(YF_TURN_90, YF_TURN_270, YF_MIRROR_TURN_90, YF_MIRROR_TURN_270);
        job.dst.width = height;
        job.dst.height = width;
        maybe_crop(&job);
        turned += check(job, "/turn:");
    }
    assert_true(turned > JOBS * 3 / 4);
}

static void doubled_chroma_crosses_runs(NO_STATE)
{
    int resized = 0;
    for (int i = 0; i < JOBS; i++) {
        const yf_format from = draw_decoded_format();
        const yf_format to = ONE_OF(YF_FORMAT_RGB_CHW_F32, YF_FORMAT_RGB48, YF_FORMAT_RGB_CHW_BF16);
        yf_job job = job_between(from, to, random_int(1020, 1100), 8);
        maybe_crop(&job);
        resized += check(job, "/resize:");
    }
    assert_true(resized > JOBS * 3 / 4);
}

/* The widest vectors serve only long runs, and end them under a mask. */
static void long_runs_end_anywhere(NO_STATE)
{
    static const yf_format formats[] = {
        YF_FORMAT_RGB24,       YF_FORMAT_BGRA,         YF_FORMAT_ARGB,       YF_FORMAT_RGB_CHW_U8,
        YF_FORMAT_RGB_CHW_F16, YF_FORMAT_RGB_CHW_BF16, YF_FORMAT_RGB_CHW_F32};
    for (int i = 0; i < 16 * (int)COUNT(formats); i++) {
        yf_job job = job_between(YF_FORMAT_YUV444P, formats[i / 16], 320 + i % 16, 2);
        assert_true(check(job, "/resize:"));
    }
}

/* Rows from under a block of the narrowest vectors to over two of the widest. */
static void shuffled_rows_end_anywhere(NO_STATE)
{
    static const yf_format pairs[][2] = {
        {YF_FORMAT_RGB24, YF_FORMAT_BGRA},      {YF_FORMAT_RGBA, YF_FORMAT_RGB24},
        {YF_FORMAT_ARGB, YF_FORMAT_BGRA},       {YF_FORMAT_BGR24, YF_FORMAT_RGB_CHW_U8},
        {YF_FORMAT_RGB_CHW_U8, YF_FORMAT_ARGB}, {YF_FORMAT_NV21, YF_FORMAT_NV12},
        {YF_FORMAT_YUYV422, YF_FORMAT_NV16},    {YF_FORMAT_UYVY422, YF_FORMAT_YUV422P}};
    for (size_t i = 0; i < COUNT(pairs); i++) {
        for (int width = 14; width < 140; width++) {
            const yf_job job = {.src = new_image(pairs[i][0], width, 4),
                                .dst = new_image(pairs[i][1], width, 4)};
            assert_true(check(job, "/shuffle:"));
        }
    }
}

static bool holds_bytes(yf_format format) { return format_of(format)->depth == 8; }

/* Each pair is a chance for a class that only moves bytes to accept a pass that does more. */
static void bytes_keep_their_size_in_every_format(NO_STATE)
{
    int shuffled = 0;
    for (int i = 0; i < 100 * JOBS; i++) {
        const yf_format from = draw_format(), to = draw_format_for(from);
        if (!holds_bytes(from) || !holds_bytes(to))
            continue;
        yf_job job = job_between(from, to, random_int(60, 80), 8);
        job.dst.matrix = job.src.matrix ? job.src.matrix : job.dst.matrix;
        job.dst.primaries = job.src.matrix ? job.src.primaries : job.dst.primaries;
        job.dst.range = job.src.range ? job.src.range : job.dst.range;
        job.src.orientation = ONE_OF(0, 0, 0, YF_TURN_180, YF_MIRROR_TURN_180);
        if (one_in(4))
            job.src.fields = job.dst.fields = YF_TOP_FIELD_FIRST;
        maybe_crop(&job);
        shuffled += check(job, "/shuffle:");
    }
    assert_true(shuffled > JOBS);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(quarter_turns_cross_bands),
        TEST(doubled_chroma_crosses_runs),
        TEST(long_runs_end_anywhere),
        TEST(shuffled_rows_end_anywhere),
        TEST(bytes_keep_their_size_in_every_format),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
