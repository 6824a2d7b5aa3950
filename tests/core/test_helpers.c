/* The functions that need no device: formats, images, transforms and warp helpers. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "support/harness.h"
#include "support/images.h"
#include "support/random.h"
#include "support/reference/geometry.h"

/* ---- Formats ---- */

static void the_format_table_is_the_references(NO_STATE)
{
    for (int f = 1; f < FORMAT_COUNT; f++) {
        const yf_format_info *info = yf_format_describe(f);
        const ref_format *ours = format_of(f);
        assert_non_null(info);
        assert_string_equal(info->name, ours->name);
        assert_int_equal(yf_format_by_name(ours->name), f);
        assert_int_equal(info->model, ours->model);
        assert_int_equal(info->dtype, ours->dtype);
        assert_int_equal(info->depth, ours->depth);
        assert_int_equal(info->planes, ours->planes);
        assert_int_equal(info->chroma_shift_x, ours->subsampled[0]);
        assert_int_equal(info->chroma_shift_y, ours->subsampled[1]);
        assert_int_equal(info->has_alpha, ours->has_alpha);
        const size_t components = ours->dtype == YF_DTYPE_U32 ? 3 : 4; /* x2 is no component */
        assert_memory_equal(info->component, ours->component, components * sizeof(yf_component));
    }
    assert_null(yf_format_describe(YF_FORMAT_NONE));
    assert_null(yf_format_describe((yf_format)FORMAT_COUNT));
    assert_null(yf_format_describe(-1));
    assert_int_equal(yf_format_by_name("nv1"), YF_FORMAT_NONE);
    assert_int_equal(yf_format_by_name(""), YF_FORMAT_NONE);
}

static bool is_in_name(char letter) { return isalnum((unsigned char)letter) || letter == '_'; }

static void the_docs_name_every_format(NO_STATE)
{
    static char page[1 << 16] = " ";
    FILE *file = fopen(FORMATS_PAGE, "r");
    if (!file)
        skip(); /* the program has been carried away from its sources */
    assert_true(fread(page + 1, 1, sizeof page - 2, file) > 0);
    fclose(file);
    for (int f = 1; f < FORMAT_COUNT; f++) {
        const char *name = format_of(f)->name, *at = strstr(page, name);
        while (at && (is_in_name(at[-1]) || is_in_name(at[strlen(name)])))
            at = strstr(at + 1, name);
        if (!at)
            fail_msg("%s does not name %s", FORMATS_PAGE, name);
    }
}

static void every_tensor_has_a_format(NO_STATE)
{
    for (yf_dtype dtype = YF_DTYPE_U8; dtype <= YF_DTYPE_F32; dtype++) {
        for (yf_layout layout = YF_LAYOUT_HWC; layout <= YF_LAYOUT_CHW; layout++) {
            for (yf_channels channels = YF_CHANNELS_RGB; channels <= YF_CHANNELS_GRAY; channels++) {
                const yf_format format = yf_tensor_format(dtype, layout, channels);
                assert_int_not_equal(format, YF_FORMAT_NONE);
                const ref_format *info = format_of(format);
                const bool gray = channels == YF_CHANNELS_GRAY;
                assert_int_equal(info->dtype, dtype);
                assert_int_equal(info->model, gray ? YF_MODEL_GRAY : YF_MODEL_RGB);
                assert_int_equal(info->planes, layout == YF_LAYOUT_CHW && !gray ? 3 : 1);
                assert_int_equal(info->channel[0], channels == YF_CHANNELS_BGR ? 2 : 0);
                assert_int_equal(info->component[ALPHA].step, 0);
            }
        }
    }
    assert_int_equal(yf_tensor_format(YF_DTYPE_U32, YF_LAYOUT_CHW, YF_CHANNELS_RGB),
                     YF_FORMAT_NONE);
    assert_int_equal(yf_tensor_format(YF_DTYPE_F32, 2, YF_CHANNELS_RGB), YF_FORMAT_NONE);
}

/* ---- Images ---- */

static uint8_t memory[1 << 16];

static void packed_planes_lie_back_to_back(NO_STATE)
{
    for (int i = 4; i < 4 * FORMAT_COUNT; i++) {
        const int format = i / 4, width = 5 + i % 2, height = 3 + i / 2 % 2;
        const yf_image image = yf_image_packed(format, width, height, memory);
        const uint8_t *next = memory;
        for (int p = 0; p < 4; p++) {
            const bool exists = p < format_of(format)->planes;
            assert_int_equal(yf_plane_row_bytes(format, p, width),
                             exists ? row_bytes(&image, p) : 0);
            assert_int_equal(yf_plane_rows(format, p, height), exists ? row_count(&image, p) : 0);
            for (int y = 0; exists && y < row_count(&image, p); y++, next += row_bytes(&image, p))
                assert_ptr_equal(row_address(&image, p, y), next);
        }
        assert_int_equal(yf_image_size(format, width, height), next - memory);
        const yf_image second = yf_image_item(format, width, height, memory, 1);
        assert_ptr_equal(row_address(&second, 0, 0), next);
    }
    assert_int_equal(yf_image_size(YF_FORMAT_NV12, 5, 3), 5 * 3 + 2 * 3 * 2);
}

static void attaching_sets_only_the_planes(NO_STATE)
{
    uint8_t pixels[27];
    yf_image image = {YF_FORMAT_NV12, 5, 3, .planes[2] = {pixels, 9, 9}, .range = YF_RANGE_FULL};
    yf_image_attach(&image, pixels);
    const yf_plane wanted[4] = {{pixels, 5}, {pixels + 15, 6}};
    assert_memory_equal(image.planes, wanted, sizeof wanted);
    assert_int_equal(image.range, YF_RANGE_FULL);
    yf_image_attach(NULL, pixels);
}

static void sizes_are_64_bits_wide_and_0_when_bad(NO_STATE)
{
    assert_int_equal(yf_image_size(YF_FORMAT_RGB_CHW_F32, YF_MAX_SIDE, YF_MAX_SIDE), 12ULL << 30);
    assert_int_equal(yf_image_size(YF_FORMAT_NONE, 4, 4), 0);
    assert_int_equal(yf_image_size(YF_FORMAT_NV12, 0, 4), 0);
    assert_int_equal(yf_image_size(YF_FORMAT_NV12, -4, -4), 0);
    assert_int_equal(yf_image_size(YF_FORMAT_NV12, INT32_MAX, INT32_MAX), 0);
}

static void a_surfaces_planes_are_in_proportion(NO_STATE)
{
    static const struct {
        yf_format format;
        int chroma_pitch, chroma_rows;
    } cases[] = {
        {YF_FORMAT_NV12, 256, 16},    {YF_FORMAT_P210, 256, 32},      {YF_FORMAT_NV24, 512, 32},
        {YF_FORMAT_YUV420P, 128, 16}, {YF_FORMAT_YUV422P10, 128, 32}, {YF_FORMAT_YUV444P, 256, 32},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const yf_image image = yf_image_surface(cases[i].format, 45, 27, memory, 256, 32);
        assert_int_equal(image.height, 27);
        assert_int_equal(image.planes[0].pitch, 256);
        for (int p = 1; p < format_of(image.format)->planes; p++) {
            assert_int_equal(image.planes[p].pitch, cases[i].chroma_pitch);
            assert_int_equal(row_address(&image, p, 0) - memory,
                             256 * 32 + (p - 1) * cases[i].chroma_pitch * cases[i].chroma_rows);
        }
    }
}

static void a_view_shows_the_samples_of_its_plane(NO_STATE)
{
    random_bytes(memory, sizeof memory);
    for (int f = 1; f < FORMAT_COUNT; f++) {
        const ref_format *format = format_of(f);
        const yf_image image = tagged(yf_image_surface(f, 5, 3, memory, 256, 4));
        assert_int_equal(yf_image_plane(&image, -1).format, YF_FORMAT_NONE);
        assert_int_equal(yf_image_plane(&image, format->planes).format, YF_FORMAT_NONE);
        if (format->planes == 1)
            assert_int_equal(yf_image_plane(&image, 0).format, f);
        for (int c = 0; c < 3 && format->planes > 1; c++) {
            const yf_image view = yf_image_plane(&image, format->component[c].plane);
            const int channel =
                c && format->planes == 2 ? 1 + (format->component[c].offset > 0) : 0;
            assert_int_not_equal(view.format, YF_FORMAT_NONE);
            assert_int_equal(view.width, sample_count(&image, c, 0));
            assert_int_equal(view.height, sample_count(&image, c, 1));
            assert_int_equal(format_of(view.format)->depth, format->depth);
            const double seen = get_sample(&view, channel, 2, 1),
                         sample = get_sample(&image, c, 2, 1);
            assert_true(seen == sample || isnan(sample));
            assert_int_equal(view.range == YF_RANGE_LIMITED, format->model == YF_MODEL_YUV);
        }
    }
}

/* ---- Transforms ---- */

static void assert_point(yf_point point, double x, double y)
{
    if (!(hypot(point.x - x, point.y - y) < 1e-6))
        fail_msg("(%g, %g) is not (%g, %g)", point.x, point.y, x, y);
}

static void assert_box(yf_box box, yf_box wanted)
{
    assert_point((yf_point){box.x0, box.y0}, wanted.x0, wanted.y0);
    assert_point((yf_point){box.x1, box.y1}, wanted.x1, wanted.y1);
}

static yf_job hd_to(int width, int height)
{
    return (yf_job){bare_image(YF_FORMAT_NV12, 1920, 1080),
                    bare_image(YF_FORMAT_RGB24, width, height)};
}

static yf_transform transform_of(yf_job job)
{
    yf_error error;
    yf_transform transform;
    assert_ok(yf_job_transform(&job, &transform, &error), error);
    return transform;
}

static void points_and_boxes_map_through_a_letterbox(NO_STATE)
{
    yf_job job = hd_to(640, 640);
    job.fit = YF_FIT_LETTERBOX;
    const yf_transform t = transform_of(job);
    assert_point(yf_point_to_dst(&t, (yf_point){300, 30}), 100, 150);
    assert_point(yf_point_to_src(&t, (yf_point){0, 0}), 0, -420);
    assert_box(yf_box_to_src(&t, (yf_box){100, 150, 200, 200}), (yf_box){300, 30, 600, 180});
    assert_box(yf_box_to_src(&t, (yf_box){-5, 0, 700, 640}), (yf_box){0, 0, 1920, 1080});
}

static void transforms_are_the_references(NO_STATE)
{
    for (int i = 0; i < 20000; i++) {
        yf_job job = hd_to(random_int(1, 700), 640);
        job.src.orientation = i % 8;
        job.fit = i % 3;
        job.anchor = one_in(2);
        job.visible_height = random_int(0, 640);
        job.crop = yf_make_rect(-9, 7, random_int(1, 2000), 40 * (1 + i % 29));
        job.src.aspect_num = job.src.aspect_den = one_in(3) ? 11 : 0;
        job.src.aspect_num *= random_int(1, 2);
        const yf_transform t = transform_of(job);
        const upright_axis x = axis_of(&job, 0), y = axis_of(&job, 1);
        const yf_rect placed = yf_make_rect((int)x.placed.start, (int)y.placed.start,
                                            (int)x.placed.length, (int)y.placed.length);
        assert_memory_equal(&t.crop, &job.crop, sizeof t.crop);
        assert_memory_equal(&t.placed, &placed, sizeof placed);
        assert_int_equal(t.src_width, x.src_size);
        assert_int_equal(t.src_height, y.src_size);
        assert_point(yf_point_to_dst(&t, (yf_point){-9, 7}), placed.x, placed.y);
        assert_point(
            yf_point_to_src(&t, (yf_point){placed.x + placed.width, placed.y + placed.height}),
            job.crop.width - 9, job.crop.height + 7);
    }
}

static yf_transform transform_of_warp(yf_warp warp)
{
    yf_job job = hd_to(100, 50);
    job.warp = warp;
    return transform_of(job);
}

static void a_warps_transform_has_pixel_centers_at_halves(NO_STATE)
{
    const yf_transform t = transform_of_warp((yf_warp){{0, -2, 100, 2, 0, 0}, YF_SRC_TO_DST});
    assert_false(t.crop.is_set || t.placed.is_set);
    assert_point(yf_point_to_dst(&t, (yf_point){3.5, 10.5}), 80.5, 6.5);
    assert_point(yf_point_to_src(&t, (yf_point){80.5, 6.5}), 3.5, 10.5);
    assert_box(yf_box_to_src(&t, (yf_box){60.5, 6.5, 80.5, 8.5}), (yf_box){3.5, 10.5, 4.5, 20.5});
}

/* ---- Warp helpers ---- */

static void assert_fills_with(yf_warp warp, const yf_point corners[4])
{
    static const yf_point dst[] = {{0, 0}, {100, 0}, {100, 50}, {0, 50}};
    const yf_transform t = transform_of_warp(warp);
    for (int i = 0; i < 4; i++)
        assert_point(yf_point_to_src(&t, dst[i]), corners[i].x, corners[i].y);
}

static void a_box_turns_clockwise(NO_STATE)
{
    const yf_point center = {500, 300};
    assert_fills_with(yf_warp_from_box(center, 40, 10, 0, 100, 50),
                      (yf_point[]){{480, 295}, {520, 295}, {520, 305}, {480, 305}});
    assert_fills_with(yf_warp_from_box(center, 40, 10, 90, 100, 50),
                      (yf_point[]){{505, 280}, {505, 320}, {495, 320}, {495, 280}});
}

static void a_quad_fills_the_destination(NO_STATE)
{
    static const yf_point quads[][4] = {
        {{100, 120}, {700, 40}, {900, 800}, {30, 500}},
        {{700, 40}, {100, 120}, {30, 500}, {900, 800}}, /* mirrored */
        {{0, 0}, {10, 0}, {15, 10}, {5, 10}},
    };
    for (size_t i = 0; i < COUNT(quads); i++)
        assert_fills_with(yf_warp_from_quad(quads[i], 100, 50), quads[i]);
}

static double misfit(const double m[9], const yf_point *src, const yf_point *dst, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += pow(m[0] * src[i].x + m[1] * src[i].y + m[2] - dst[i].x, 2) +
               pow(m[3] * src[i].x + m[4] * src[i].y + m[5] - dst[i].y, 2);
    return sum;
}

static void landmarks_give_the_least_squares_similarity(NO_STATE)
{
    static const yf_point face[] = {{410, 220}, {495, 245}, {440, 290}, {398, 322}, {470, 339}};
    static const yf_point model[] = {{38, 52}, {74, 52}, {56, 72}, {42, 92}, {71, 92}};
    const yf_warp warp = yf_warp_from_landmarks(face, model, 5);
    assert_int_equal(warp.direction, YF_SRC_TO_DST);
    assert_true(warp.matrix[0] == warp.matrix[4] && warp.matrix[1] == -warp.matrix[3]);
    /* The misfit is convex, so the least is where no step in any of four freedoms lessens it. */
    static const double steps[4][9] = {
        {1, 0, 0, 0, 1}, {0, -1, 0, 1}, {0, 0, 1}, {0, 0, 0, 0, 0, 1}};
    for (int i = 0; i < 8; i++) {
        double stepped[9];
        for (int k = 0; k < 9; k++)
            stepped[k] = warp.matrix[k] + steps[i / 2][k] * (i % 2 ? 1e-5 : -1e-5);
        assert_true(misfit(stepped, face, model, 5) > misfit(warp.matrix, face, model, 5));
    }
}

static void degenerate_input_gives_a_warp_that_is_rejected(NO_STATE)
{
    static const yf_point same[] = {{0.1, 0.7}, {0.1, 0.7}, {0.1, 0.7}, {0.1, 0.7}};
    static const yf_point line[] = {{0, 0}, {1, 1}, {2, 2}, {3, 3}};
    static const yf_point bow_tie[] = {{0, 0}, {9, 0}, {0, 9}, {9, 9}};
    const yf_warp warps[] = {
        yf_warp_from_box(same[0], 0, 10, 0, 100, 50),
        yf_warp_from_box(same[0], 10, 10, NAN, 100, 50),
        yf_warp_from_box(same[0], 10, 10, 0, 0, 50),
        yf_warp_from_quad(same, 100, 50),
        yf_warp_from_quad(line, 100, 50),
        yf_warp_from_quad(bow_tie, 100, 50),
        yf_warp_from_landmarks(same, line, 3),
        yf_warp_from_landmarks(line, same, 3),
        yf_warp_from_landmarks(line, line, 1),
        yf_warp_from_landmarks(NULL, NULL, 0),
    };
    for (size_t i = 0; i < COUNT(warps); i++) {
        yf_job job = hd_to(100, 50);
        job.warp = warps[i];
        yf_error error;
        assert_int_equal(yf_job_transform(&job, &(yf_transform){0}, &error), YF_ERROR_INVALID);
        assert_non_null(strstr(error.message, "warp.matrix"));
    }
}

static void the_library_is_the_headers_version(NO_STATE)
{
    char spelled[16];
    snprintf(spelled, sizeof spelled, "%d.%d.%d", YF_VERSION_NUMBER / 10000,
             YF_VERSION_NUMBER / 100 % 100, YF_VERSION_NUMBER % 100);
    assert_string_equal(yf_version(), YF_VERSION);
    assert_string_equal(spelled, YF_VERSION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_format_table_is_the_references),
        TEST(the_docs_name_every_format),
        TEST(every_tensor_has_a_format),
        TEST(packed_planes_lie_back_to_back),
        TEST(attaching_sets_only_the_planes),
        TEST(sizes_are_64_bits_wide_and_0_when_bad),
        TEST(a_surfaces_planes_are_in_proportion),
        TEST(a_view_shows_the_samples_of_its_plane),
        TEST(points_and_boxes_map_through_a_letterbox),
        TEST(transforms_are_the_references),
        TEST(a_warps_transform_has_pixel_centers_at_halves),
        TEST(a_box_turns_clockwise),
        TEST(a_quad_fills_the_destination),
        TEST(landmarks_give_the_least_squares_similarity),
        TEST(degenerate_input_gives_a_warp_that_is_rejected),
        TEST(the_library_is_the_headers_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
