/* Inputs in memory, and behind a callback. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "video/clips.h"

typedef struct fetcher {
    bytes file;
    int64_t limit;  /* a read from here on gets `answer` */
    int64_t answer; /* a negative errno, or 0 for the end */
} fetcher;

/* It gives at most 1000 bytes at a time, as a socket might. */
static int64_t fetch(void *user, void *buffer, int64_t size, int64_t position)
{
    const fetcher *from = user;
    if (position >= from->limit)
        return from->answer;
    size = size < 1000 ? size : 1000;
    size = size < from->limit - position ? size : from->limit - position;
    memcpy(buffer, from->file.data + position, (size_t)size);
    return size;
}

static yf_bytes through_callback(fetcher *from)
{
    return (yf_bytes){.size = (int64_t)from->file.size, fetch, from};
}

static const yf_job gray = {.dst.format = YF_FORMAT_GRAY};

static void assert_same_from_bytes(yf_input input, const char *label, size_t count)
{
    clip expected = read_clip(input, gray);
    assert_int_equal(expected.count, count);
    const bytes file = load(input.name);
    fetcher from = {file, (int64_t)file.size};
    const yf_bytes ways[] = {{file.data, (int64_t)file.size}, through_callback(&from)};
    input.name = label;
    for (size_t way = 0; way < COUNT(ways); way++) {
        input.bytes = ways[way];
        clip read = read_clip(input, gray);
        assert_int_equal(read.count, count);
        assert_memory_equal(read.pixels, expected.pixels, count * read.frame_size);
        for (size_t i = 0; i < count; i++)
            assert_true(read.frames[i].time == expected.frames[i].time);
        free_clip(&read);
    }
    free_clip(&expected);
    free(file.data);
}

static void every_kind_of_input_reads_as_its_file_does(void **state)
{
    (void)state;
    ffmpeg(PATTERN "-frames:v 12" H264 "-g 5 a.mp4");
    ffmpeg("-i a.mp4 -c copy a.ts -c copy a.mkv -frames:v 1 a.png -frames:v 1 a.tif -frames:v 1 "
           "a.tga -frames:v 3 -f rawvideo a.yuv");
    const yf_selection backwards = {.step = -3};
    assert_same_from_bytes((yf_input){"a.mp4"}, "label", 12);
    assert_same_from_bytes((yf_input){"a.mp4", .select = backwards}, "label", 4);
    assert_same_from_bytes((yf_input){"a.ts", .select = backwards}, "label", 4);
    assert_same_from_bytes((yf_input){"a.mkv", .select = backwards}, "label", 4);
    assert_same_from_bytes((yf_input){"a.png"}, "frame%d*.png", 1);
    assert_same_from_bytes((yf_input){"a.tif"}, "label", 1);
    assert_same_from_bytes((yf_input){"a.tga"}, "known by its extension.tga", 1);
    assert_same_from_bytes((yf_input){"a.yuv", .raw = {YF_FORMAT_YUV420P, 192, 144}}, "label", 3);
}

static void a_photograph_is_one_frame_without_its_name(void **state)
{
    (void)state;
    ffmpeg(PATTERN "-frames:v 1 one.jpg -frames:v 3 -f mjpeg motion.mjpeg");
    shell("(printf '\\377\\330\\377\\342\\000\\010MPF\\000II'; tail -c +3 one.jpg; cat one.jpg) "
          "> photo.jpg");
    assert_same_from_bytes((yf_input){"photo.jpg"}, "label", 1);
    assert_same_from_bytes((yf_input){"motion.mjpeg"}, "label", 3);
}

static yf_error failure_of(yf_input input)
{
    clip read = try_reading(input, gray, (yf_reader_options){0});
    assert_int_equal(read.status.state, YF_INPUT_FAILED);
    free_clip(&read);
    return read.status.error;
}

static void assert_says(yf_error error, const char *words)
{
    if (!strstr(error.message, words))
        fail_msg("\"%s\" lacks \"%s\"", error.message, words);
}

static void a_callback_that_fails_or_ends_early_is_an_error(void **state)
{
    (void)state;
    ffmpeg(PATTERN "-frames:v 4 -c:v rawvideo b.avi -frames:v 4 -c:v huffyuv b.mkv");
    ffmpeg(PATTERN "-frames:v 1 -s 640x480 -compression_algo raw b.tif");
    const char *const names[] = {"b.avi", "b.mkv", "b.tif"};
    for (size_t i = 0; i < COUNT(names); i++) {
        fetcher from = {load(names[i])};
        const yf_input input = {"label", .bytes = through_callback(&from)};
        for (int64_t tenths = 0; tenths < 10; tenths += 9) {
            from.limit = (int64_t)from.file.size * tenths / 10;
            from.answer = -EPERM;
            assert_int_equal(failure_of(input).system_error, EPERM);
            from.answer = 0;
            assert_says(failure_of(input), "label: it was cut short while it was open");
        }
        free(from.file.data);
    }
}

static void bytes_reach_nothing_else(void **state)
{
    (void)state;
    ffmpeg(PATTERN "-frames:v 2" H264 "c.mp4");
    const char list[] = "ffconcat version 1.0\nfile c.mp4\n";
    yf_input input = {"list.ffconcat", .bytes = {list, sizeof list - 1}};
    assert_says(failure_of(input), "it is a concat list");
    input.ffmpeg_options = "protocol_whitelist=file";
    assert_says(failure_of(input), "cannot have the option protocol_whitelist");
    assert_says(failure_of((yf_input){"c.mp4", .bytes = {list, 0}}), "it is empty");
    assert_says(failure_of((yf_input){"c.mp4", .bytes = {list, 1, fetch}}), "both data and read");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_input_reads_as_its_file_does),
        cmocka_unit_test(a_photograph_is_one_frame_without_its_name),
        cmocka_unit_test(a_callback_that_fails_or_ends_early_is_an_error),
        cmocka_unit_test(bytes_reach_nothing_else),
    };
    return RUN_IN_SCRATCH(tests, argc, argv);
}
