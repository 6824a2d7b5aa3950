/* Every selection must give the frames that reading in order gives, whatever the file. */
#include <stdlib.h>
#include <string.h>

#include "clips.h"

enum { FRAMES = 120, END = -1 };

typedef struct example {
    yf_selection select;
    int expected[12];
} example;

static const int64_t rising[] = {0, 0, 47, 48, 49, 119}, any[] = {100, -1, 23, 100, 0, 71, -120};

static const example examples[] = {
    {{.start = 117}, {117, 118, 119, END}},
    {{.stop = 3}, {0, 1, 2, END}},
    {{.start = 45, .stop = 52, .step = 2}, {45, 47, 49, 51, END}},
    {{.start = 3, .stop = 9999, .step = 35}, {3, 38, 73, 108, END}},
    {{.start = -3}, {117, 118, 119, END}},
    {{.start = -9999, .stop = -118}, {0, 1, END}},
    {{.step = -50}, {119, 69, 19, END}},
    {{.start = 50, .stop = 45, .step = -1}, {50, 49, 48, 47, 46, END}},
    {{.has_start = 1, .step = -1}, {0, END}},
    {{.start = 2, .has_stop = 1, .step = INT64_MIN}, {2, END}},
    {{.has_stop = 1}, {END}},
    {{.start = 500}, {END}},
    {{.indices = rising, .index_count = COUNT(rising)}, {0, 0, 47, 48, 49, 119, END}},
    {{.indices = any, .index_count = COUNT(any)}, {100, 119, 23, 100, 0, 71, 0, END}},
    {{.from = 2, .until = 2.12}, {50, 51, 52, END}},
    {{.until = 0.05}, {0, 1, END}},
    {{.rate = 1}, {0, 25, 50, 75, 100, END}},
    {{.from = 4, .until = 4.5, .rate = 10}, {100, 103, 105, 108, 110, END}},
    {{.stop = 3, .rate = 1000}, {0, 1, 2, END}},
    {{.evenly = 1}, {0, END}},
    {{.evenly = 4}, {0, 40, 79, 119, END}},
    {{.from = 1, .until = 3, .evenly = 3}, {25, 50, 74, END}},
    {{.start = 118, .evenly = 4}, {118, 118, 119, 119, END}},
};

static const yf_job small = {.dst = {YF_FORMAT_RGB24, 48, 36}};

static void assert_among(const clip *some, const clip *all)
{
    for (size_t i = 0; i < some->count; i++) {
        const size_t index = (size_t)some->frames[i].index;
        assert_in_range(index, 0, all->count - 1);
        assert_true(some->frames[i].time == all->frames[index].time);
        assert_memory_equal(pixels_of(some, i), pixels_of(all, index), all->frame_size);
    }
}

static void assert_examples(yf_input input, bool can_seek)
{
    clip all = read_clip(input, small);
    assert_int_equal(all.count, FRAMES);
    for (size_t i = 0; i < COUNT(examples); i++) {
        input.select = examples[i].select;
        clip some = read_clip(input, small);
        for (size_t n = 0; n <= some.count; n++)
            if ((n < some.count ? some.frames[n].index : END) != examples[i].expected[n])
                fail_msg("%s, example %zu: frame %zu is not the one expected", input.name, i, n);
        assert_among(&some, &all);
        if (some.info.is_exact)
            assert_int_equal(some.info.frames, some.count);
        if (input.select.start == 117 || input.select.start == -3)
            assert_int_equal(some.status.decoded < FRAMES / 2, can_seek);
        free_clip(&some);
    }
    free_clip(&all);
}

static void check_clip(const char *name, const char *encoding, bool can_seek)
{
    ffmpeg(PATTERN "-frames:v %d -g 24 %s %s", FRAMES, encoding, name);
    print_message("  %s\n", name);
    assert_examples((yf_input){name}, can_seek);
}

static void files_that_allow_seeking(NO_STATE)
{
    check_clip("b-frames.mp4", H264, true);
    check_clip("a.ts", H264, true);
    check_clip("fragments.mp4", H264 "-movflags frag_keyframe+empty_moov", true);
    check_clip("open-gop.mkv", H264 "-x264-params open-gop=1:b-adapt=0:bframes=4", true);
    check_clip("open-gop-hevc.mp4", HEVC ":keyint=24:open-gop=1:bframes=4", true);
    check_clip("a.webm", "-c:v libvpx-vp9 -deadline realtime", true);
    check_clip("a.y4m", "", true);
    check_clip("no-timestamps.h264", H264, true);
    check_clip("vp8.webm", "-c:v libvpx -deadline realtime", true);
}

static void files_that_have_to_be_decoded_through(NO_STATE)
{
    check_clip("a.wmv", "-c:v wmv2", false);
}

static void raw_frames(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v %d -f rawvideo a.yuv", FRAMES);
    assert_examples((yf_input){"a.yuv", .raw = {YF_FORMAT_YUV420P, 192, 144}}, true);
}

static void assert_consistent(const char *name)
{
    clip all = read_clip((yf_input){name}, small);
    const int64_t count = (int64_t)all.count;
    assert_true(count > 60);
    for (int64_t start = 17; start < count; start += 11) {
        clip some = read_clip((yf_input){name, .select = {start, start + 1}}, small);
        assert_true(some.count == 1 && some.frames[0].index == start);
        assert_among(&some, &all);
        free_clip(&some);
    }
    clip back = read_clip((yf_input){name, .select.step = -1}, small);
    assert_int_equal(back.count, count);
    assert_true(back.frames[0].index == count - 1 && back.frames[count - 1].index == 0);
    assert_among(&back, &all);
    free_clip(&back);
    free_clip(&all);
}

static void files_whose_packets_mislead(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 90 -g 24" H264 "whole.mp4");
    ffmpeg("-ss 0.3 -i whole.mp4 -c copy edit-list.mp4");
    assert_consistent("edit-list.mp4");
    ffmpeg("-i whole.mp4 -c copy once.ts");
    shell("cat once.ts once.ts > clock-jumps-back.ts");
    assert_consistent("clock-jumps-back.ts");
    shell("tail -c +%d once.ts > starts-within-a-gop.ts", 188 * 40 + 1);
    assert_consistent("starts-within-a-gop.ts");
    ffmpeg(PATTERN "-frames:v 90 -g 24" H264 "-x264-params intra-refresh=1 refresh.mp4");
    assert_consistent("refresh.mp4");
    ffmpeg(PATTERN "-frames:v 90 -g 24 -vf 'setpts=N*N' -fps_mode passthrough" H264 "vfr.mp4");
    assert_consistent("vfr.mp4");
    ffmpeg(PATTERN "-frames:v 90 -g 24 -c:v mpeg2video -bf 2 mpeg2.ts");
    assert_consistent("mpeg2.ts");
    ffmpeg(PATTERN "-frames:v 300 -g 24" H264 "long.mkv");
    assert_consistent("long.mkv");
}

static void an_index_beyond_the_end_fails_the_input(NO_STATE)
{
    static const char *const names[] = {"a.mp4", "a.h264"};
    static const int64_t indices[] = {10, -11};
    for (size_t i = 0; i < 4; i++) {
        ffmpeg(PATTERN "-frames:v 10" H264 "%s", names[i / 2]);
        const yf_input input = {names[i / 2],
                                .select = {.indices = &indices[i % 2], .index_count = 1}};
        clip read = try_reading(input, small, (yf_reader_options){0});
        assert_true(read.status.state == YF_INPUT_FAILED && read.count == 0);
        assert_contains(read.status.error.message, "there are only 10");
        free_clip(&read);
    }
}

static void a_pipe_allows_what_needs_no_second_pass(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 60" H264 "a.ts");
    clip all = read_clip((yf_input){"a.ts"}, small);
    clip some =
        read_clip((yf_input){pipe_from("a.ts"), .select = {.start = 20, .step = 19}}, small);
    assert_true(some.count == 3 && some.frames[2].index == 58);
    assert_among(&some, &all);
    free_clip(&some);
    free_clip(&all);

    some = try_reading((yf_input){pipe_from("a.ts"), .select.start = -1}, small,
                       (yf_reader_options){0});
    assert_contains(some.status.error.message, "only once");
    free_clip(&some);
}

static void the_count_and_rate_are_estimated(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 50" H264 "a.mkv");
    yf_video_info info;
    yf_error error;
    assert_ok(yf_probe(&(yf_input){"a.mkv", .select = {4, 15, 2}}, &info, &error), error);
    assert_true(info.frames == 6 && info.rate_num == 25 && info.rate_den == 2);
    assert_ok(yf_probe(&(yf_input){"a.mkv", .select.rate = 5}, &info, &error), error);
    assert_true(info.frames == 10 && info.rate_num == 5 && info.rate_den == 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(files_that_allow_seeking),
        TEST(files_that_have_to_be_decoded_through),
        TEST(raw_frames),
        TEST(files_whose_packets_mislead),
        TEST(an_index_beyond_the_end_fails_the_input),
        TEST(a_pipe_allows_what_needs_no_second_pass),
        TEST(the_count_and_rate_are_estimated),
    };
    return RUN_IN_SCRATCH(tests, argc, argv);
}
