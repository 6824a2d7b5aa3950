/* NVDEC gives what software gives. It runs on a GPU, and on the stand-ins. */
#include <stdlib.h>
#include <string.h>

#include "fields.h"
#include "reads.h"

static const int64_t scattered[] = {10, 3, 3, 7, 0};

/* One pool serves them all, so its decoders change their sizes. */
static void each_kind_of_stream(NO_STATE)
{
    yf_decoder_pool *hardware = open_pool(YF_DECODER_HARDWARE, 0);
    for (const sample *each = samples; each < samples_end; each++) {
        if (!(each->traits & ON_NVDEC))
            continue;
        check_frames(hardware, make_sample(each->name), NULL, 0);
        check_frames(hardware, each->name, scattered, COUNT(scattered));
    }
    yf_decoder_pool_close(hardware);
}

static void fields_that_are_pictures(NO_STATE)
{
    if (on_emulator())
        skip(); /* the stand-in parses only whole frames */
    yf_decoder_pool *hardware = open_pool(YF_DECODER_HARDWARE, 0);
    for (int variant = 0; variant < 4; variant++) {
        write_field_pictures("fields.h264", variant & 1, variant & 2);
        reading *read = read_frames(hardware, "fields.h264", NULL, 0);
        assert_ok(read->error.status, read->error);
        assert_int_equal(read->frames[7].src.fields,
                         variant & 1 ? YF_BOTTOM_FIELD_FIRST : YF_TOP_FIELD_FIRST);
        assert_as_in_software(read, "fields.h264", NULL);
        free(read);
        check_frames(hardware, "fields.h264", scattered, COUNT(scattered));
    }
    yf_decoder_pool_close(hardware);
}

static void join(const char *joined, const char *format, const char *const parts[3])
{
    for (int i = 0; i < 3; i++)
        ffmpeg("-i %s -c copy -f %s - %s %s", make_sample(parts[i]), format, i ? ">>" : ">",
               joined);
}

/* A reader goes through it with one decoder, where a clip's runs would each have their own. */
static void assert_reader_as_in_software(const char *name, bool stays_on_nvdec)
{
    const yf_job job = {.dst = {YF_FORMAT_RGB_CHW_F32, TENSOR_SIDE, TENSOR_SIDE}};
    clip whole = try_reading((yf_input){name}, job, (yf_reader_options){0});
    assert_ok(whole.status.error.status, whole.status.error);
    assert_int_equal(whole.notices.count[YF_NOTICE_SOFTWARE], !stays_on_nvdec);
    reading *read = calloc(1, sizeof *read);
    read->count = whole.count;
    assert_int_equal(read->count, 3 * SAMPLE_FRAMES);
    memcpy(read->tensors, whole.pixels, whole.count * whole.frame_size);
    for (size_t i = 0; i < whole.count; i++) {
        read->frames[i] = whole.frames[i];
        memset(read->frames[i].src.planes, 0, sizeof read->frames[i].src.planes);
    }
    assert_as_in_software(read, name, NULL);
    free(read);
    free_clip(&whole);
}

static void sequences_that_change(NO_STATE)
{
    join("sizes.h264", "h264", (const char *[]){"plain.mp4", "cropped.mp4", "interlaced.mkv"});
    assert_reader_as_in_software("sizes.h264", true);
    join("depths.hevc", "hevc", (const char *[]){"hevc.mp4", "12-bit.mp4", "hdr.ts"});
    assert_reader_as_in_software("depths.hevc", true);
    join("leaves.h264", "h264", (const char *[]){"plain.mp4", "tiny.mp4", "cropped.mp4"});
    assert_reader_as_in_software("leaves.h264", false);
}

/* A reader holds many surfaces at once, so all of a decoder's outputs come into use. */
static void a_decoder_shrinks_and_grows_again(NO_STATE)
{
    static const int sizes[][2] = {{560, 96}, {64, 48},   {320, 80},
                                   {560, 96}, {640, 112}, {560, 96}};
    const yf_job job = {.dst = {YF_FORMAT_RGB_CHW_F32, TENSOR_SIDE, TENSOR_SIDE}};
    yf_decoder_pool *pool = open_pool(YF_DECODER_HARDWARE, 0);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        ffmpeg("-f lavfi -i testsrc2=s=%dx%d -frames:v 16" H264 "a.mp4", sizes[i][0], sizes[i][1]);
        const yf_input input = {"a.mp4"};
        clip read = try_reading(input, job, (yf_reader_options){.pool = pool});
        clip expected =
            try_reading(input, job, (yf_reader_options){.decoder = YF_DECODER_SOFTWARE});
        assert_true(read.count == 16 && expected.count == 16);
        const float *values = (const void *)read.pixels, *right = (const void *)expected.pixels;
        for (size_t n = 0; n < read.count * TENSOR_VALUES; n++)
            assert_float_equal(values[n], right[n], 1e-5F);
        free_clip(&read);
        free_clip(&expected);
    }
    yf_decoder_pool_close(pool);
}

static void what_nvdec_lacks_goes_to_software_with_the_reason(NO_STATE)
{
    static const char *const reasons[][2] = {
        {"tiny.mp4", "h264 stream (the GPU does not decode its size)"},
        {"full-12.mp4", "might come out otherwise"},
        {"mpeg4.avi", "only H.264, HEVC"},
    };
    yf_decoder_pool *automatic = open_pool(YF_DECODER_AUTO, 0);
    yf_decoder_pool *hardware = open_pool(YF_DECODER_HARDWARE, 0);
    for (size_t i = 0; i < COUNT(reasons); i++) {
        const notices told = check_frames(automatic, make_sample(reasons[i][0]), NULL, 0);
        assert_int_equal(told.count[YF_NOTICE_SOFTWARE], 1);
        assert_contains(told.text[YF_NOTICE_SOFTWARE], reasons[i][1]);
        reading *read = read_frames(hardware, reasons[i][0], NULL, 0);
        assert_int_equal(read->error.status, YF_ERROR_NO_DEVICE);
        assert_contains(read->error.message, reasons[i][1]);
        free(read);
    }
    /* Which of these NVDEC takes depends on the GPU. */
    check_frames(automatic, make_sample("av1.mp4"), NULL, 0);
    check_frames(automatic, make_sample("422.mp4"), NULL, 0);
    yf_decoder_pool_close(hardware);
    yf_decoder_pool_close(automatic);
}

/* Its first pictures refer to others that are not there. */
static void a_stream_that_begins_at_a_refresh(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 30 -g 6 -bf 0" H264 "-x264-params intra-refresh=1 "
                   "-bsf:v 'noise=drop=lt(n\\,3)' refresh.h264");
    yf_decoder_pool *pool = open_pool(YF_DECODER_AUTO, 0);
    assert_contains(check_frames(pool, "refresh.h264", NULL, 0).text[YF_NOTICE_SOFTWARE],
                    "NVDEC does not take this h264 stream");
    yf_decoder_pool_close(pool);
}

/* The first place of three bytes in a range, or NULL. */
static const uint8_t *find_three(const uint8_t *start, size_t size, const char *wanted)
{
    for (size_t at = 0; at + 3 <= size; at++)
        if (!memcmp(start + at, wanted, 3))
            return start + at;
    return NULL;
}

/* Cuts the first picture's slice off in the middle. Its header is sound, so only decoding tells. */
static void cut_first_slice(const char *name, const char *whole)
{
    ffmpeg("-i %s -c copy %s", make_sample(whole), name);
    const bytes stream = load(name);
    const uint8_t *unit = stream.data, *next = unit;
    /* The encoder's note of its options is long too, but comes before any slice and is text. */
    while (next - unit < 1000 || find_three(unit, 64, "x26")) {
        unit = next;
        next = find_three(unit + 1, stream.size - (size_t)(unit + 1 - stream.data), "\0\0\1");
        assert_non_null(next);
    }
    const size_t kept = (size_t)(unit - stream.data + (next - unit) / 2);
    const size_t rest = stream.size - (size_t)(next - stream.data);
    memmove(stream.data + kept, next, rest);
    save(name, stream.data, kept + rest);
    free(stream.data);
}

static void concealed_errors_are_flagged(NO_STATE)
{
    cut_first_slice("cut.h264", "plain.mp4");
    yf_decoder_pool *hardware = open_pool(YF_DECODER_HARDWARE, 0);
    reading *read = read_frames(hardware, "cut.h264", NULL, 0);
    assert_ok(read->error.status, read->error);
    for (int i = 0; i < SAMPLE_FRAMES; i++)
        assert_int_equal(read->frames[i].is_damaged, i < SAMPLE_FRAMES / 2);
    assert_int_equal(read->notices.count[YF_NOTICE_SOFTWARE], 0);
    assert_as_in_software(read, "cut.h264", NULL);
    free(read);
    yf_decoder_pool_close(hardware);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(each_kind_of_stream),
        TEST(fields_that_are_pictures),
        TEST(sequences_that_change),
        TEST(a_decoder_shrinks_and_grows_again),
        TEST(what_nvdec_lacks_goes_to_software_with_the_reason),
        TEST(a_stream_that_begins_at_a_refresh),
        TEST(concealed_errors_are_flagged),
    };
    return RUN_IN_SCRATCH(tests, argc, argv);
}
