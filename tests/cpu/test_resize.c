/* The ways in which the kernel "resize" can go, at sizes that random jobs seldom have. */
#include "support/draw.h"
#include "support/jobs.h"
#include "support/random.h"

static yf_format draw_source(void)
{
    return ONE_OF(YF_FORMAT_NV12, YF_FORMAT_YUV420P, YF_FORMAT_P010, YF_FORMAT_YUV420P12,
                  YF_FORMAT_RGB24, YF_FORMAT_BGR0, YF_FORMAT_GBRP, YF_FORMAT_YUYV422);
}

static yf_filter draw_wide_filter(void)
{
    return ONE_OF(YF_FILTER_CUBIC, YF_FILTER_AREA, YF_FILTER_LINEAR_AA, YF_FILTER_CUBIC_AA,
                  YF_FILTER_LANCZOS_AA);
}

/* Ratios from 1/5 to 170 take windows of every shape, and then floats. */
static void windows_serve_every_ratio(NO_STATE)
{
    for (int width = 8; width < 7000; width += width / 12 + 1, free_blocks()) {
        yf_job job = {new_image(draw_source(), width, 4), new_image(YF_FORMAT_RGB_CHW_F32, 41, 3)};
        job.filter = draw_wide_filter();
        job.flip = ONE_OF(YF_FLIP_NONE, YF_FLIP_HORIZONTAL);
        job.chroma = ONE_OF(YF_CHROMA_INTERPOLATE, YF_CHROMA_REPEAT);
        convert(job);
    }
}

/* Tall spans take finer weights, and then floats. */
static void rows_are_summed_at_every_ratio(NO_STATE)
{
    for (int height = 3; height < 1500; height += height / 3 + 1, free_blocks())
        convert((yf_job){new_image(draw_source(), 70, height),
                         new_image(YF_FORMAT_RGB_CHW_F32, 40, 2), .filter = draw_wide_filter()});
}

/* Co-sited chroma makes a run start a pixel early, and so within a group. */
static void windows_cross_runs(NO_STATE)
{
    for (int width = 300; width < 5000; width += width / 3, free_blocks()) {
        yf_job job = {new_image(YF_FORMAT_RGB24, width, 3), new_image(YF_FORMAT_NV12, 1100, 2)};
        job.filter = draw_wide_filter();
        job.flip = ONE_OF(YF_FLIP_NONE, YF_FLIP_HORIZONTAL);
        convert(job);
    }
}

static void columns_are_copied_under_a_wide_filter(NO_STATE)
{
    for (int i = 0; i < 24; i++, free_blocks()) {
        const int width = random_int(20, 150), left = random_int(0, 9);
        convert((yf_job){new_image(draw_source(), left + width, 9),
                         new_image(YF_FORMAT_RGB_CHW_F32, width, 7),
                         .crop = yf_make_rect(left, 0, width, 9), .filter = draw_wide_filter()});
    }
}

/* Black and white in squares of each size meet the signs of the weights somewhere, where sums are
 * greatest. The negative of each picture makes them least. */
static void the_greatest_overshoot_fits_fixed_point(NO_STATE)
{
    enum { SIDE = 40 };
    for (int i = 0; i < 24; i++, free_blocks()) {
        const int square = i / 4 + 1, out = square == 1 ? 97 : SIDE / square;
        const yf_image src = new_image(i % 2 ? YF_FORMAT_GRAY12 : YF_FORMAT_GRAY, SIDE, SIDE);
        double codes[SIDE * SIDE];
        for (int at = 0; at < SIDE * SIDE; at++) {
            const int x = (at % SIDE + square / 2) / square, y = (at / SIDE + square / 2) / square;
            codes[at] = ((x % 3 == 1) ^ (y % 3 == 1) ^ (i / 2 % 2)) * (i % 2 ? 4095 : 255);
        }
        fill_component(&src, 0, (value_list){codes, SIDE * SIDE});
        convert((yf_job){src, new_image(YF_FORMAT_RGB_CHW_F32, out, out),
                         .filter = YF_FILTER_LANCZOS_AA});
    }
}

static void a_flat_picture_keeps_its_exact_value(NO_STATE)
{
    for (int i = 0; i < 40; i++, free_blocks()) {
        const yf_image src = new_image(YF_FORMAT_RGB24, random_int(70, 200), random_int(9, 60));
        const yf_image dst = new_image(YF_FORMAT_RGB_CHW_F32, random_int(9, 90), random_int(2, 20));
        fill_color(&src, 255, 0, 255);
        run_jobs(context, &(yf_job){src, dst, .filter = draw_wide_filter()}, 1);
        assert_color(&dst, VALUES(1, 0, 1), 0);
    }
}

/* One side shrinks much while the other grows. */
static yf_job draw_staged_job(int length)
{
    const yf_format from =
        ONE_OF(draw_source(), draw_source(), YF_FORMAT_RGBA, YF_FORMAT_RGB_CHW_F16);
    const yf_format to = ONE_OF(YF_FORMAT_RGB_CHW_F32, YF_FORMAT_BGRA, YF_FORMAT_NV12);
    const int sides[2] = {random_int(length, 2 * length), random_int(3, 12)}, tall = one_in(2);
    yf_job job = {new_image(from, sides[tall], sides[!tall]), .filter = draw_wide_filter()};
    job.src.orientation = (yf_orientation)random_int(0, 7);
    const int upright = tall ^ (int)job.src.orientation % 2;
    job.dst = new_image(to, sides[!upright], sides[upright]);
    return job;
}

static void two_stages_are_right(NO_STATE)
{
    for (int i = 0; i < 48; i++, free_blocks())
        convert(draw_staged_job(i % 8 ? 100 : 1030));
}

/* The first stage keeps rows. They must not depend on the bands, nor outlive their frame. */
static void kept_rows_belong_to_one_frame(NO_STATE)
{
    yf_context *one = open_another((yf_options){.threads = 1});
    yf_context *five = open_another((yf_options){.threads = 5});
    for (int i = 0; i < 12; i++, free_blocks()) {
        yf_job jobs[2] = {draw_staged_job(6000)};
        jobs[1] = jobs[0];
        jobs[1].dst = new_image(jobs[0].dst.format, jobs[0].dst.width, jobs[0].dst.height);
        run_jobs(five, jobs, 1);
        fill_with_noise(&jobs[0].src, NULL);
        run_jobs(five, jobs, 1);
        run_jobs(one, jobs + 1, 1);
        assert_int_equal(hash_image(&jobs[0].dst), hash_image(&jobs[1].dst));
    }
    yf_close(one);
    yf_close(five);
}

static void kept_rows_have_several_chunks(NO_STATE)
{
    static const int sizes[][4] = {{2200, 10, 1050, 21}, {300, 12, 1300, 3}};
    for (int i = 0; i < 4; i++, free_blocks()) {
        const int *size = sizes[i / 2];
        convert((yf_job){new_image(YF_FORMAT_GRAY, size[0], size[1]),
                         new_image(YF_FORMAT_GRAY, size[2], size[3]), .filter = YF_FILTER_CUBIC_AA,
                         .flip = i % 2 ? YF_FLIP_HORIZONTAL | YF_FLIP_VERTICAL : YF_FLIP_NONE});
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(windows_serve_every_ratio),
        TEST(rows_are_summed_at_every_ratio),
        TEST(windows_cross_runs),
        TEST(columns_are_copied_under_a_wide_filter),
        TEST(the_greatest_overshoot_fits_fixed_point),
        TEST(a_flat_picture_keeps_its_exact_value),
        TEST(two_stages_are_right),
        TEST(kept_rows_belong_to_one_frame),
        TEST(kept_rows_have_several_chunks),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
