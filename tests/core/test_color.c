/* Known colours, each a fault that is common elsewhere. convert() also holds every result to the
 * reference, so these values test the reference too. */
#include <math.h>

#include "support/jobs.h"
#include "support/reference/color.h"

/* Wide enough for a vector loop and its tail. */
enum { WIDTH = 74, HEIGHT = 6 };

/* Floats scaled to 0..255 show what 8 bits would round off. The slack is the bound for floats,
 * and the last digit of an expected value. */
static const yf_normalization as_codes = {.scale = 255};
static const double float_slack = 255.0 / 1024 + 0.05;

/* A flat image. A colour of YUV or gray is given in 8-bit codes. */
static yf_image flat(yf_format format, double first, double second, double third)
{
    const yf_image image = new_image(format, WIDTH, HEIGHT);
    const ref_format *info = format_of(format);
    double color[] = {first, second, third};
    for (int c = 0; c < 3; c++) {
        const coding code = coding_of(&image, &(yf_normalization){0}, c);
        color[c] = info->model == YF_MODEL_RGB ? color[c] / 255 * code.gain + code.bias
                                               : ldexp(color[c], info->depth - 8);
    }
    fill_color(&image, color[0], color[1], color[2]);
    return image;
}

static yf_image convert_to(yf_image src, yf_format format)
{
    return convert((yf_job){.src = src, .dst = new_image(format, src.width, src.height)});
}

static void assert_black_or_white(yf_image src, yf_format format, bool white)
{
    const yf_job job = {.src = src, .dst = new_image(format, WIDTH, HEIGHT)};
    const coding code = coding_of(&job.dst, &job.normalize, 0);
    const double wanted = white * code.gain + code.bias;
    const double slack = format_of(format)->depth <= 10 ? 0 : tolerance(&job, 0, wanted);
    convert(job);
    assert_color(&job.dst, VALUES(wanted, wanted, wanted), slack);
}

static void limited_range_reaches_black_and_white(NO_STATE)
{
    for (yf_format src = 0; next_format(&src, YF_MODEL_YUV); free_blocks()) {
        const yf_image black = flat(src, 16, 128, 128), white = flat(src, 235, 128, 128);
        for (yf_format dst = 0; next_format(&dst, YF_MODEL_RGB);) {
            assert_black_or_white(black, dst, false);
            assert_black_or_white(white, dst, true);
        }
    }
}

static void each_matrix_and_range_has_its_own_colors(NO_STATE)
{
    const struct {
        yf_matrix matrix;
        yf_range range;
        value_list rgb;
    } cases[] = {
        {YF_MATRIX_BT709, YF_RANGE_LIMITED, VALUES(196.4, 106.8, 40.8)},
        {YF_MATRIX_BT709, YF_RANGE_FULL, VALUES(186.1, 107.5, 49.5)},
        {YF_MATRIX_BT601, YF_RANGE_LIMITED, VALUES(188.1, 101.8, 44.4)},
        {YF_MATRIX_BT601, YF_RANGE_FULL, VALUES(178.9, 103.1, 52.7)},
        {YF_MATRIX_BT2020, YF_RANGE_LIMITED, VALUES(191.6, 100.9, 39.7)},
    };
    for (yf_format format = 0; next_format(&format, YF_MODEL_YUV); free_blocks()) {
        for (size_t i = 0; i < COUNT(cases); i++) {
            if (cases[i].range == YF_RANGE_FULL && format_of(format)->depth > 8)
                continue; /* full-range codes do not scale by a power of two */
            yf_job job = {.src = flat(format, 120, 90, 170),
                          .dst = new_image(YF_FORMAT_RGB_CHW_F32, WIDTH, HEIGHT),
                          .normalize = as_codes};
            job.src.matrix = cases[i].matrix;
            job.src.range = cases[i].range;
            const yf_image floats = convert(job), bytes = convert_to(job.src, YF_FORMAT_BGRA);
            assert_color(&floats, cases[i].rgb, float_slack);
            assert_color(&bytes, cases[i].rgb, 1);
        }
    }
}

static void rgb_is_encoded_with_the_tagged_matrix(NO_STATE)
{
    for (yf_format src = 0; next_format(&src, YF_MODEL_RGB); free_blocks()) {
        if (format_of(src)->dtype == YF_DTYPE_BF16)
            continue; /* it cannot hold 191 / 255 */
        for (yf_format dst = 0; next_format(&dst, YF_MODEL_YUV);) {
            const yf_image yuv = convert_to(flat(src, 191, 0, 191), dst);
            if (format_of(dst)->depth == 8)
                assert_color(&yuv, VALUES(63, 193, 204), 0);
        }
    }
}

static void gray_survives_a_round_trip(NO_STATE)
{
    for (yf_format format = 0; next_format(&format, YF_MODEL_YUV);) {
        const yf_image yuv = convert_to(flat(YF_FORMAT_RGB24, 200, 200, 200), format);
        const yf_image back = convert_to(yuv, YF_FORMAT_RGB24);
        if (format_of(format)->depth == 8)
            assert_color(&yuv, VALUES(188, 128, 128), 0);
        assert_color(&back, VALUES(200, 200, 200), 0);
    }
}

static void rgb_is_clipped_before_it_is_normalized(NO_STATE)
{
    for (yf_format format = 0; next_format(&format, YF_MODEL_RGB); free_blocks()) {
        for (int divisor = 1; divisor <= 3 && is_float(format_of(format)); divisor++) {
            yf_job job = {.src = flat(YF_FORMAT_NV12, 63, 102, 240),
                          .dst = new_image(format, WIDTH / divisor, HEIGHT / divisor),
                          .normalize = {.mean = {0.5F, 0.5F, 0.5F}, .std = {0.5F, 0.5F, 0.5F}}};
            job.src.matrix = YF_MATRIX_BT601;
            convert(job);
            assert_component(&job.dst, 1, VALUES(-1), 0);
        }
    }
}

static void floats_do_not_pass_through_8_bits(NO_STATE)
{
    for (yf_format format = 0; next_format(&format, YF_MODEL_RGB); free_blocks()) {
        for (yf_filter f = YF_FILTER_LINEAR; f <= YF_FILTER_LANCZOS_AA; f++) {
            if (!is_float(format_of(format)))
                continue;
            yf_job job = {.src = new_image(YF_FORMAT_NV12, 2, 1),
                          .dst = new_image(format, 1, 1),
                          .filter = f,
                          .normalize = as_codes};
            job.src.range = YF_RANGE_FULL;
            fill_color(&job.src, 0, 128, 128);
            fill_component(&job.src, 0, VALUES(0, 1));
            convert(job);
            assert_color(&job.dst, VALUES(0.5, 0.5, 0.5), 255.0 / 1024);
        }
    }
}

static void mean_and_std_are_in_the_tensors_channel_order(NO_STATE)
{
    const yf_image bgr = convert((yf_job){.src = flat(YF_FORMAT_RGB24, 10, 20, 30),
                                          .dst = new_image(YF_FORMAT_BGR_CHW_F32, WIDTH, HEIGHT),
                                          .normalize = {255, {2, 4, 6}, {2, 4, 1}}});
    assert_color(&bgr, VALUES((10 - 6) / 1.0, (20 - 4) / 4.0, (30 - 2) / 2.0), float_slack);
    const yf_image centered = convert_to(flat(YF_FORMAT_RGB24, 0, 128, 255), YF_FORMAT_RGB_HWC_I8);
    assert_color(&centered, VALUES(-128, 0, 127), 0);
}

static void a_value_that_is_not_finite_spoils_only_its_neighbors(NO_STATE)
{
    static const double poisons[] = {NAN, INFINITY, -INFINITY};
    static const yf_format formats[] = {YF_FORMAT_NV12, YF_FORMAT_RGB24, YF_FORMAT_RGB_CHW_F16};
    for (int i = 0; i < 8 * 3; i++) {
        yf_job job = {new_image(YF_FORMAT_RGB_CHW_F32, 200, HEIGHT),
                      new_image(formats[i % 3], 150, HEIGHT), .filter = i % 8};
        yf_image clean = convert(job);
        job.dst = new_image(formats[i % 3], 150, HEIGHT);
        for (int c = 0; c < 3; c++)
            set_sample(&job.src, c, 199, 2 * c, poisons[(i / 8 + c) % 3]);
        run_jobs(context, &job, 1);
        clean.width = job.dst.width = 120;
        assert_same_samples(&job.dst, &clean);
    }
}

/* Chroma [100, 200] along an axis of 4 pixels, brought to full size. */
static void assert_upsampled(yf_format format, int axis, yf_siting siting, value_list wanted)
{
    const int width = axis ? 1 : 4, height = axis ? 4 : 1;
    const double unit = 1 << (format_of(format)->depth - 8);
    yf_image src = new_image(format, width, height);
    src.siting = siting;
    fill_component(&src, 1, VALUES(100 * unit, 200 * unit));
    const yf_image dst = convert_to(src, YF_FORMAT_YUV444P);
    assert_component(&dst, 1, wanted, 0);
}

static void chroma_is_read_where_it_is_sited(NO_STATE)
{
    const value_list cosited = VALUES(100, 150, 200, 200), centered = VALUES(100, 125, 175, 200);
    for (yf_format format = 0; next_format(&format, YF_MODEL_YUV);) {
        for (int axis = 0; axis < 2 && format_of(format)->subsampled[axis]; axis++) {
            assert_upsampled(format, axis, YF_SITING_LEFT, axis ? centered : cosited);
            assert_upsampled(format, axis, YF_SITING_CENTER, centered);
            assert_upsampled(format, axis, YF_SITING_TOPLEFT, cosited);
        }
    }
}

/* Four black lines along an axis, the second of them pure red, subsampled. */
static void assert_subsampled(yf_format format, int axis, yf_siting siting, value_list wanted)
{
    const int width = axis ? 2 : 4, height = axis ? 4 : 2;
    yf_job job = {.src = new_image(YF_FORMAT_RGB24, width, height),
                  .dst = new_image(format, width, height)};
    job.dst.siting = siting;
    fill_color(&job.src, 0, 0, 0);
    fill_component(&job.src, 0, axis ? VALUES(0, 0, 255, 255, 0, 0, 0, 0) : VALUES(0, 255, 0, 0));
    convert(job);
    if (format_of(format)->depth == 8)
        assert_component(&job.dst, 2, wanted, 0);
}

static void chroma_is_written_where_it_is_sited(NO_STATE)
{
    const value_list cosited = VALUES(156, 156), centered = VALUES(184, 128);
    for (yf_format format = 0; next_format(&format, YF_MODEL_YUV);) {
        for (int axis = 0; axis < 2 && format_of(format)->subsampled[axis]; axis++) {
            assert_subsampled(format, axis, YF_SITING_LEFT, axis ? centered : cosited);
            assert_subsampled(format, axis, YF_SITING_CENTER, centered);
            assert_subsampled(format, axis, YF_SITING_TOPLEFT, cosited);
        }
    }
}

static void fill_words(const yf_image *image, const uint16_t luma, const uint16_t chroma)
{
    for (int p = 0; p < format_of(image->format)->planes; p++)
        for (int y = 0; y < row_count(image, p); y++)
            for (int64_t i = 0; i < row_bytes(image, p); i++)
                row_address(image, p, y)[i] = (uint8_t)((p ? chroma : luma) >> i % 2 * 8);
}

static void deep_samples_lie_in_their_own_bits(NO_STATE)
{
    static const struct {
        yf_format format;
        uint16_t luma, chroma;
    } cases[] = {
        {YF_FORMAT_P010, 32128, 32768},           {YF_FORMAT_YUV420P10, 502, 512},
        {YF_FORMAT_P010, 32128 + 63, 32768 + 63}, {YF_FORMAT_YUV420P10, 0xfc00 + 502, 0xfc00 + 512},
        {YF_FORMAT_P212, 32128, 32768},           {YF_FORMAT_YUV422P12, 2008, 2048},
        {YF_FORMAT_YUV444P10MSB, 32128, 32768},   {YF_FORMAT_YUV444P10, 502, 512},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const yf_job job = {.src = new_image(cases[i].format, WIDTH, HEIGHT),
                            .dst = new_image(YF_FORMAT_RGB_HWC_F32, WIDTH, HEIGHT),
                            .normalize = as_codes};
        fill_words(&job.src, cases[i].luma, cases[i].chroma);
        convert(job);
        assert_color(&job.dst, VALUES(127.5, 127.5, 127.5), 255.0 / 1024);
    }
}

static void limited_range_deepens_by_a_shift(NO_STATE)
{
    const yf_image white = flat(YF_FORMAT_NV12, 235, 128, 128);
    const yf_image p010 = convert_to(white, YF_FORMAT_P010);
    assert_int_equal(get_word(&p010, 0, WIDTH - 1, 0), 60160);
    for (yf_format format = 0; next_format(&format, YF_MODEL_YUV);) {
        const yf_image deep = convert_to(white, format);
        const double unit = 1 << (format_of(format)->depth - 8);
        assert_color(&deep, VALUES(235 * unit, 128 * unit, 128 * unit), 0);
    }
}

static void repacking_is_lossless(NO_STATE)
{
    for (yf_model model = YF_MODEL_RGB; model <= YF_MODEL_UV; model++) {
        for (yf_format from = 0; next_format(&from, model); free_blocks()) {
            for (yf_format to = 0; next_format(&to, model);) {
                const ref_format *a = format_of(from), *b = format_of(to);
                if (is_tensor_type(a) || a->dtype != b->dtype || a->depth != b->depth ||
                    a->subsampled[0] != b->subsampled[0] || a->subsampled[1] != b->subsampled[1])
                    continue;
                for (yf_filter f = 0; f <= YF_FILTER_LANCZOS_AA; f++) {
                    yf_job job = {new_image(from, 75, 7), new_image(to, 75, 7), .filter = f};
                    job.src.siting = job.dst.siting = f % 3;
                    job.src.fields = job.dst.fields = f % 2;
                    convert(job);
                    assert_same_samples(&job.src, &job.dst);
                }
            }
        }
    }
}

static void interlaced_chroma_stays_in_its_field(NO_STATE)
{
    for (yf_format format = 0; next_format(&format, YF_MODEL_YUV);) {
        const double unit = 1 << (format_of(format)->depth - 8);
        for (int i = 0; i < 4 && format_of(format)->subsampled[1]; i++) {
            yf_job up = {new_image(format, 1, 4), new_image(YF_FORMAT_YUV444P, 1, 4),
                         .chroma = i % 2 ? YF_CHROMA_INTERPOLATE : YF_CHROMA_REPEAT};
            up.src.fields = i / 2 ? YF_BOTTOM_FIELD_FIRST : YF_TOP_FIELD_FIRST;
            fill_component(&up.src, 1, VALUES(240 * unit, 16 * unit));
            convert(up);
            assert_component(&up.dst, 1, VALUES(240, 16, 240, 16), 0);

            yf_job down = {up.dst, new_image(format, 1, 4)};
            down.dst.fields = up.src.fields;
            convert(down);
            assert_component(&down.dst, 1, VALUES(240 * unit, 16 * unit), 0);
        }
    }
}

static void tone_curves_give_known_grays(NO_STATE)
{
    /* ITU-R BT.2408 puts 18% gray, 26 nits, at 38% of either signal, and white, 203 nits, at 58% of
     * PQ and 75% of HLG. The first is below the knee of BT.2390, so it keeps its light: 26 / 203 is
     * 0.392 on the BT.1886 display, and 26 / 400 is 0.282. By its own formulas, BT.2446 takes the
     * two to 0.337 and 0.687, whose light that display shows at 0.299 and 0.668. */
    enum { PQ = YF_TRANSFER_PQ, HLG = YF_TRANSFER_HLG, BT2390 = YF_TONE_CURVE_BT2390 };
    /* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows leave out the last fields */
    static const struct {
        int transfer;
        double signal, wanted, slack;
        int curve;
        float white, peak;
    } cases[] = {
        {PQ, 0, 0, 0},
        {HLG, 0, 0, 0},
        {PQ, 0.38, 0.299, 0.003},
        {HLG, 0.38, 0.299, 0.003},
        {PQ, 0.5807, 0.668, 0.002},
        {HLG, 0.75, 0.668, 0.002},
        {PQ, 0.38, 0.299, 0.003, .peak = 10000}, /* a high peak does not darken the rest */
        {PQ, 0.7519, 1, 0.001},
        {HLG, 1, 1, 0.001},
        {PQ, 1, 1, 0.001},
        {PQ, 0, 0, 0, BT2390},
        {PQ, 0.38, 0.392, 0.005, BT2390},
        {HLG, 0.38, 0.392, 0.005, BT2390},
        {PQ, 0.38, 0.282, 0.005, BT2390, .white = 400},
        {PQ, 0.7519, 1, 0.001, BT2390},
        {HLG, 1, 1, 0.001, BT2390},
        {YF_TRANSFER_SDR, 0.38, 0.38, 0.001},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        yf_job job = {.src = flat(YF_FORMAT_P016, 16 + 219 * cases[i].signal, 128, 128),
                      .dst = new_image(YF_FORMAT_RGB_CHW_F32, WIDTH, HEIGHT),
                      .tonemap = YF_TONEMAP_SDR,
                      .tone_curve = cases[i].curve,
                      .white_nits = cases[i].white};
        job.src.matrix = YF_MATRIX_BT2020;
        job.src.transfer = cases[i].transfer;
        job.src.peak_nits = cases[i].peak;
        const double v = cases[i].wanted;
        convert(job);
        assert_color(&job.dst, VALUES(v, v, v), cases[i].slack + 1e-6);
    }
}

static void tone_mapping_converts_the_gamut(NO_STATE)
{
    /* BT.709 red is (0.6274, 0.0691, 0.0164) in BT.2020, by ITU-R BT.2087. Here it is at 50 nits.
     */
    yf_job job = {.src = new_image(YF_FORMAT_RGB_CHW_F32, WIDTH, HEIGHT),
                  .dst = new_image(YF_FORMAT_RGB_CHW_F32, WIDTH, HEIGHT),
                  .tonemap = YF_TONEMAP_SDR,
                  .tone_curve = YF_TONE_CURVE_BT2390};
    job.src.transfer = YF_TRANSFER_PQ;
    fill_color(&job.src, 0.39692, 0.22255, 0.14007);
    convert(job);
    assert_color(&job.dst, VALUES(0.532, 0, 0), 0.002);
}

static void wide_primaries_are_converted_with_tone_mapping(NO_STATE)
{
    static const struct {
        yf_primaries primaries;
        yf_curve curve;
        double stored[3], wanted[3];
    } cases[] = {
        {YF_PRIMARIES_BT2020, YF_CURVE_UNSET, {165.55, 72.87, 50.67}, {200, 40, 40}},
        {YF_PRIMARIES_P3, YF_CURVE_UNSET, {183.9, 56.1, 49.0}, {200, 40, 40}},
        {YF_PRIMARIES_P3, YF_CURVE_BT1886, {184.7, 59.0, 51.1}, {200, 40, 40}},
        {YF_PRIMARIES_DCI_P3, YF_CURVE_UNSET, {255, 255, 255}, {255, 255, 255}},
        {YF_PRIMARIES_BT2020, YF_CURVE_UNSET, {3, 3, 3}, {3, 3, 3}},
        {YF_PRIMARIES_BT2020, YF_CURVE_UNSET, {0, 255, 0}, {0, 255, 0}},
        {YF_PRIMARIES_SMPTE170M, YF_CURVE_UNSET, {200, 40, 40}, {200, 40, 40}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const double *stored = cases[i].stored;
        yf_job job = {flat(YF_FORMAT_GBRP16, stored[0], stored[1], stored[2]),
                      new_image(YF_FORMAT_BGR24, WIDTH, HEIGHT)};
        job.src.primaries = cases[i].primaries;
        job.src.curve = cases[i].curve;
        convert(job);
        assert_color(&job.dst, (value_list){stored, 3}, 0.5);
        job.tonemap = YF_TONEMAP_SDR;
        convert(job);
        assert_color(&job.dst, (value_list){cases[i].wanted, 3}, 0);
    }
}

static void a_converted_gamut_is_completed_as_bt709(NO_STATE)
{
    for (yf_tonemap tonemap = 0; tonemap <= YF_TONEMAP_SDR; tonemap++) {
        yf_job job = {bare_image(YF_FORMAT_P010, 8, 8), {YF_FORMAT_NV12}, .tonemap = tonemap};
        job.src.matrix = YF_MATRIX_BT2020;
        job.src.primaries = YF_PRIMARIES_BT2020;
        assert_int_equal(yf_job_complete(&job, NULL), YF_OK);
        assert_int_equal(job.dst.matrix, tonemap ? YF_MATRIX_BT709 : YF_MATRIX_BT2020);
        assert_int_equal(job.dst.primaries, tonemap ? YF_PRIMARIES_BT709 : YF_PRIMARIES_BT2020);
    }
}

static void ycgco_and_derived_matrices_have_their_own_colors(NO_STATE)
{
    yf_image src = flat(YF_FORMAT_NV12, 120, 90, 170);
    src.range = YF_RANGE_FULL;
    src.matrix = YF_MATRIX_YCGCO;
    yf_image dst = convert_to(src, YF_FORMAT_RGB24);
    assert_color(&dst, VALUES(200, 82, 116), 0);
    src.matrix = YF_MATRIX_DERIVED;
    src.primaries = YF_PRIMARIES_P3; /* Kr = 0.2290, Kb = 0.0793 */
    dst = convert_to(src, YF_FORMAT_RGB24);
    assert_color(&dst, VALUES(184.8, 106.6, 50.0), 0.5);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(limited_range_reaches_black_and_white),
        TEST(each_matrix_and_range_has_its_own_colors),
        TEST(rgb_is_encoded_with_the_tagged_matrix),
        TEST(gray_survives_a_round_trip),
        TEST(rgb_is_clipped_before_it_is_normalized),
        TEST(floats_do_not_pass_through_8_bits),
        TEST(mean_and_std_are_in_the_tensors_channel_order),
        TEST(a_value_that_is_not_finite_spoils_only_its_neighbors),
        TEST(chroma_is_read_where_it_is_sited),
        TEST(chroma_is_written_where_it_is_sited),
        TEST(deep_samples_lie_in_their_own_bits),
        TEST(limited_range_deepens_by_a_shift),
        TEST(repacking_is_lossless),
        TEST(interlaced_chroma_stays_in_its_field),
        TEST(tone_curves_give_known_grays),
        TEST(tone_mapping_converts_the_gamut),
        TEST(wide_primaries_are_converted_with_tone_mapping),
        TEST(a_converted_gamut_is_completed_as_bt709),
        TEST(ycgco_and_derived_matrices_have_their_own_colors),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
