/* Each allocation and each call of a driver fails in turn, while clips are read and written. The
 * sanitizers see what leaks from FFmpeg's heap. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libavutil/error.h>

#include "clips.h"
#include "watch/watch.h"

/* ---- FFmpeg's allocators. CMake takes their names from these lines. ---- */

typedef uintptr_t word;
typedef word any_function(word, ...); /* av_asprintf is one */

#define REFUSABLE(name, failure)                                                             \
    word __wrap_##name(word a, word b, word c, word d, word e, word f, word g, word h)       \
    {                                                                                        \
        extern any_function real_##name __asm__(#name);                                      \
        return refuses(HEAP, #name) ? (word)(failure) : real_##name(a, b, c, d, e, f, g, h); \
    }

/* NOLINTBEGIN(bugprone-reserved-identifier) */
REFUSABLE(av_asprintf, 0)
REFUSABLE(av_buffer_create, 0)
REFUSABLE(av_buffer_pool_get, 0)
REFUSABLE(av_buffer_pool_init, 0)
REFUSABLE(av_buffer_pool_init2, 0)
REFUSABLE(av_buffer_ref, 0)
REFUSABLE(av_calloc, 0)
REFUSABLE(av_dict_parse_string, AVERROR(ENOMEM))
REFUSABLE(av_dict_set, AVERROR(ENOMEM))
REFUSABLE(av_frame_alloc, 0)
REFUSABLE(av_frame_clone, 0)
REFUSABLE(av_frame_get_buffer, AVERROR(ENOMEM))
REFUSABLE(av_malloc, 0)
REFUSABLE(av_malloc_array, 0)
REFUSABLE(av_mallocz, 0)
REFUSABLE(av_memdup, 0)
REFUSABLE(av_packet_alloc, 0)
REFUSABLE(av_realloc_array, 0)
REFUSABLE(av_strdup, 0)
REFUSABLE(avcodec_alloc_context3, 0)
REFUSABLE(avcodec_open2, AVERROR(ENOMEM))
REFUSABLE(avformat_alloc_context, 0)
REFUSABLE(avformat_new_stream, 0)
REFUSABLE(avio_alloc_context, 0)
REFUSABLE(avio_open, AVERROR(ENOMEM))
REFUSABLE(avio_open2, AVERROR(ENOMEM))
/* NOLINTEND(bugprone-reserved-identifier) */

/* ---- Tests ---- */

enum { SIDE = 16, BATCH = 2 };

static void copy_frames(yf_reader *reader, yf_writer *writer, yf_job job, yf_error *error)
{
    for (size_t count = BATCH; count;) {
        yf_frame frames[BATCH];
        if (yf_read(reader, &job, frames, BATCH, &count, NULL, error) != YF_OK)
            return;
        for (size_t i = 0; i < count; i++)
            if (yf_write(writer, &frames[i].dst, frames[i].time, error) != YF_OK)
                return;
    }
    yf_writer_finish(writer, error);
}

/* Closing can report nothing, so nothing is refused to it. Returns the function that was. */
static const char *convert_clip(const yf_input *input, const yf_output *output, yf_error *error)
{
    static uint8_t slots[BATCH * SIDE * SIDE];
    const yf_job job = {.dst = yf_image_packed(YF_FORMAT_GRAY, SIDE, SIDE, slots)};
    const yf_reader_options options = {.threads = 1, .decoder = YF_DECODER_SOFTWARE};
    yf_reader *reader = yf_reader_open(context, input, 1, &options, error);
    yf_writer *writer = reader ? yf_writer_open(output, &job.dst, error) : NULL;
    if (writer)
        copy_frames(reader, writer, job, error);
    const char *refused = stop_refusing();
    yf_writer_close(writer);
    yf_reader_close(reader);
    return refused;
}

/* Whether the folder "out" holds `name` and nothing else, with the bytes of `expected`. */
static bool holds_only(const char *name, bytes expected)
{
    int entries = 0;
    DIR *folder = opendir("out");
    while (readdir(folder))
        entries++;
    closedir(folder);
    const bytes found = load(name);
    const bool is_same =
        found.size == expected.size && !memcmp(found.data, expected.data, found.size);
    free(found.data);
    return is_same && entries == 3;
}

static void check_each_failure(yf_input input, yf_output output)
{
    const bytes earlier = {(uint8_t *)"earlier", 7};
    yf_error error = {YF_OK};
    shell("rm -rf out && mkdir out");
    convert_clip(&input, &output, &error);
    assert_ok(error.status, error);
    const bytes whole = load(output.name);
    const holdings heap = held_from(HEAP);
    holdings driver = held_from(DRIVER);

    int calls = 0, errors = 0;
    for (const char *refused = ""; refused; calls++) {
        save(output.name, earlier.data, earlier.size);
        error = (yf_error){YF_OK};
        refuse_after(calls);
        refused = convert_clip(&input, &output, &error);
        errors += error.status != YF_OK;
        /* An input that has ended closes by itself, before the refusals stop. Without its context
         * one thing cannot be given back to the driver, and there is nobody to tell. */
        if (refused && !error.status && !strcmp(refused, "cuCtxPushCurrent_v2") &&
            held_from(DRIVER).count == driver.count + 1)
            driver.count++;
        if (error.status == YF_ERROR_INVALID || (error.status && !refused) ||
            !holds_only(output.name, error.status ? earlier : whole) ||
            held_from(HEAP).count != heap.count || held_from(DRIVER).count != driver.count)
            fail_msg("call %d, of %s, gave status %d: %s", calls, refused, error.status,
                     error.message);
    }
    printf("%d calls were refused, and %d of them gave an error\n", calls - 1, errors);
    assert_true(errors > 15);
    free(whole.data);
}

static void a_movie_read_out_of_order_becomes_y4m(NO_STATE)
{
    ffmpeg("-f lavfi -i testsrc2=s=32x32 -frames:v 4 -g 2" H264 "in.mp4");
    check_each_failure((yf_input){"in.mp4", "probesize=4096",
                                  .select = {.indices = (int64_t[]){3, 0, 1}, .index_count = 3}},
                       (yf_output){"out/a.y4m"});
}

static void raw_frames_become_an_array(NO_STATE)
{
    ffmpeg("-f lavfi -i testsrc2=s=32x32 -frames:v 3 -pix_fmt nv12 -f rawvideo in.raw");
    check_each_failure((yf_input){"in.raw", .raw = {YF_FORMAT_NV12, 32, 32}},
                       (yf_output){"out/a.npy"});
}

static void a_picture_that_needs_swscale_becomes_another(NO_STATE)
{
    ffmpeg("-f lavfi -i testsrc2=s=32x32 -frames:v 1 -pix_fmt pal8 in.png");
    check_each_failure((yf_input){"in.png"},
                       (yf_output){"out/a.png", .encoder_options = "threads=1"});
}

/* Returns the function that was refused. */
static const char *read_two_clips(const char *name, uint8_t *slots, yf_error *error)
{
    const yf_decoder_pool_options options = {YF_DECODER_SOFTWARE, .threads = 1};
    yf_decoder_pool *pool = yf_decoder_pool_open(context, &options, error);
    yf_video *video = pool ? yf_video_open(&(yf_input){name}, NULL, error) : NULL;
    const yf_job job = {.dst = yf_image_packed(YF_FORMAT_GRAY, SIDE, SIDE, slots)};
    const yf_clip one = {video, (int64_t[]){3, 0}, BATCH, &job};
    for (int call = 0; call < 2 && video && !error->status; call++)
        yf_read_clips(pool, &one, 1, NULL, NULL, error);
    const char *refused = stop_refusing();
    yf_video_close(video);
    yf_decoder_pool_close(pool);
    return refused;
}

static void clips_are_read_from_a_video(NO_STATE)
{
    uint8_t whole[BATCH * SIDE * SIDE], slots[sizeof whole];
    ffmpeg("-f lavfi -i testsrc2=s=32x32 -frames:v 4 -g 2" H264 "clips.mp4");
    yf_error error = {YF_OK};
    read_two_clips("clips.mp4", whole, &error);
    assert_ok(error.status, error);
    const holdings heap = held_from(HEAP);
    int calls = 0;
    for (const char *refused = ""; refused; calls++) {
        error = (yf_error){YF_OK};
        memset(slots, 0, sizeof slots);
        refuse_after(calls);
        refused = read_two_clips("clips.mp4", slots, &error);
        if (error.status == YF_ERROR_INVALID || (error.status && !refused) ||
            (!error.status && memcmp(slots, whole, sizeof whole) != 0) ||
            held_from(HEAP).count != heap.count)
            fail_msg("call %d, of %s, gave status %d: %s", calls, refused, error.status,
                     error.message);
    }
    assert_true(calls > 15);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_movie_read_out_of_order_becomes_y4m),
        TEST(clips_are_read_from_a_video),
        TEST(raw_frames_become_an_array),
        TEST(a_picture_that_needs_swscale_becomes_another),
    };
    return RUN_IN_SCRATCH(tests, argc, argv);
}
