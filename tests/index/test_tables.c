/* An index gives what a scan does, whether it is taken from a table or recorded. YF_TEST_SEED and
 * YF_TEST_JOBS give other and longer runs of the drawn clips. */
#include <stdio.h>
#include <stdlib.h>

#include "compare.h"
#include "support/runs.h"
#include "video/random_clips.h"

#define SMALL "-f lavfi -i testsrc2=s=64x64:r=25 "
#define X264(parameters) H264 "-threads 1 -x264-params scenecut=0:" parameters " "
#define X265(parameters) HEVC ":scenecut=0:frame-threads=1:pools=none:" parameters " "

enum { USUAL_CLIPS = 6 };

typedef struct coding {
    const char *options;
    bool has_table;
    int disposable; /* at least, of 48 frames in groups of 12 */
} coding;

static const coding codings[] = {
    {X264("bframes=0"), true},
    {X264("bframes=3:b-adapt=0"), true, 20},
    {X264("bframes=5:b-adapt=0:open-gop=1:ref=3"), true, 28},
    {X264("bframes=2:b-adapt=0:slices=2:interlaced=1:b-pyramid=0"), false, 28},
    {X265("bframes=4:b-adapt=0:open-gop=1"), true, 20},
    {X265("bframes=3:b-adapt=0:open-gop=0:radl=2"), true, 20},
    {X265("bframes=3:b-adapt=0:temporal-layers=1"), true, 16},
    {"-c:v mpeg4 -bf 2 -q 4 ", true, 28},
    {"-c:v mpeg2video -bf 2 -q 4 ", false, 28},
    {"-c:v libvpx-vp9 -deadline realtime ", true},
    {"-c:v libaom-av1 -cpu-used 8 -usage realtime ", true},
    {"-c:v libsvtav1 -preset 12 -svtav1-params lp=1 2>/dev/null ", true, 8},
    {"-c:v mjpeg -q 4 ", true},
};

static void each_codec_says_what_its_packets_show_and_which_can_go(NO_STATE)
{
    for (const coding *each = codings; each < codings + COUNT(codings); each++) {
        print_message("%s\n", each->options);
        ffmpeg(SMALL "-frames:v 48 -g 12 %s -map 0 -flags +global_header -f tee 'a.mp4|a.mkv'",
               each->options);
        const findings table = compare_with_scan("a.mp4", true);
        const findings scanned = compare_with_scan("a.mkv", true);
        assert_int_equal(table.has_table, each->has_table);
        assert_true(table.placed == 48 && scanned.placed == 48);
        assert_in_range(table.disposable, each->disposable, 47);
    }
}

/* ---- What is trusted ---- */

static void rename_box(const char *name, const char *type)
{
    const bytes file = load(name);
    for (size_t at = 0; at + 4 < file.size; at++)
        if (!memcmp(file.data + at, type, 4))
            memcpy(file.data + at, "free", 4);
    save(name, file.data, file.size);
    free(file.data);
}

/* Has the edit list show so many milliseconds, from a time on that counts 12800ths of a second. */
static void set_edit(const char *name, uint32_t duration, uint32_t time)
{
    const bytes file = load(name);
    size_t at = 0;
    while (memcmp(file.data + at, "elst", 4) != 0)
        at++;
    for (int i = 0; i < 4; i++) {
        file.data[at + 12 + i] = (uint8_t)(duration >> (24 - 8 * i));
        file.data[at + 16 + i] = (uint8_t)(time >> (24 - 8 * i));
    }
    save(name, file.data, file.size);
    free(file.data);
}

static void assert_found(const char *name, bool has_table, int frames)
{
    print_message("%s\n", name);
    const findings found = compare_with_scan(name, true);
    assert_int_equal(found.has_table, has_table);
    assert_int_equal(found.frames, frames);
    assert_int_equal(found.placed, frames);
}

static void a_table_is_trusted_only_where_it_gives_what_a_scan_does(NO_STATE)
{
    ffmpeg(SMALL "-f lavfi -i sine -t 2.4 -g 12" X264("bframes=3:b-adapt=0:open-gop=1") "a.mp4");
    ffmpeg("-i a.mp4 -c copy a.mov -c copy -movflags negative_cts_offsets negative.mp4 "
           "-c copy -use_editlist 0 unedited.mp4 -c copy -output_ts_offset 3 late.mp4 "
           "-c copy -movflags frag_keyframe+empty_moov fragments.mp4 "
           "-c copy -movflags frag_keyframe hybrid.mp4 -an -c copy edited.mp4 "
           "-an -c copy -bsf:v setts=ts=N/25/TB in_order.mp4 "
           "-an -c copy -bsf:v 'setts=pts=PTS*PTS/9000+PTS:dts=DTS' slowing.mp4 "
           "-an -c copy -bsf:v 'setts=pts=PTS+512*eq(PTS\\,5120):dts=DTS' repeated.mp4 "
           "-an -c copy -copyinkf -bsf:v 'noise=drop=lt(n\\,3)' keyless.mp4 -c copy false.mp4");
    ffmpeg("-ss 0.7 -i a.mp4 -c copy trimmed.mp4");
    set_edit("edited.mp4", 400, 1024 + 12800);
    rename_box("false.mp4", "stss");

    static const char *const trusted[] = {"a.mp4",        "a.mov",    "negative.mp4",
                                          "unedited.mp4", "late.mp4", "in_order.mp4",
                                          "slowing.mp4"};
    for (size_t i = 0; i < COUNT(trusted); i++)
        assert_found(trusted[i], true, 60);
    assert_found("trimmed.mp4", true, 42);
    assert_found("edited.mp4", true, 10);
    static const char *const scanned[] = {"fragments.mp4", "hybrid.mp4", "repeated.mp4",
                                          "false.mp4"};
    for (size_t i = 0; i < COUNT(scanned); i++)
        assert_found(scanned[i], false, 60);
    assert_false(compare_with_scan("keyless.mp4", false).has_table);
}

/* The second part's sets have the same identifiers, and only its first key frame brings them. */
static void sets_that_change_once_are_found_from_any_later_start(NO_STATE)
{
    ffmpeg(SMALL "-frames:v 30 -g 6" X264(
        "bframes=0") "-crf 20 -flags +global_header "
                     "-bsf:v dump_extra=freq=k,'filter_units=remove_types=6' -f h264 0.h264 "
                     "-frames:v 30 -g 6" X264("bframes=0:cabac=0") "-crf 40 1.mp4");
    ffmpeg("-i 1.mp4 -c copy -frames:v 1 head.h264 -c copy -bsf:v "
           "h264_mp4toannexb,'filter_units=remove_types=6|7|8',noise=drop=not\\(n\\) -copyinkf "
           "rest.h264");
    shell("cat 0.h264 head.h264 rest.h264 > joined.h264");
    ffmpeg("-i joined.h264 -c copy joined.mp4");
    assert_found("joined.mp4", true, 60);

    clip all = read_file("joined.mp4", YF_FORMAT_GRAY);
    clip late = read_clip((yf_input){"joined.mp4", .select = {.start = 50}},
                          (yf_job){.dst.format = YF_FORMAT_GRAY});
    assert_int_equal(all.status.damaged + late.status.damaged, 0);
    assert_memory_equal(late.pixels, pixels_of(&all, 50), 10 * all.frame_size);
    free_clip(&all);
    free_clip(&late);
}

/* FFmpeg's decoder goes on applying such a message after it has been flushed. */
static void an_orientation_in_one_group_does_not_turn_an_earlier_one(NO_STATE)
{
    static const char mirror[] = "\0\0\1\x4e\1\x2f\3\x40\0\x18\x80";
    ffmpeg(SMALL "-frames:v 6" X265("bframes=0") "one.hevc");
    save("sei.hevc", mirror, sizeof mirror - 1);
    shell("cat one.hevc sei.hevc one.hevc > two.hevc");
    clip whole = read_file("two.hevc", YF_FORMAT_GRAY);
    assert_memory_not_equal(pixels_of(&whole, 0), pixels_of(&whole, 6), whole.frame_size);

    yf_error error;
    yf_decoder_pool *pool = yf_decoder_pool_open(context, NULL, &error);
    yf_video *video = yf_video_open(&(yf_input){"two.hevc"}, NULL, &error);
    uint8_t pixels[64 * 64];
    const yf_job job = {.dst = yf_image_packed(YF_FORMAT_GRAY, 64, 64, pixels)};
    for (int64_t frame = 6; frame >= 0; frame -= 6) {
        const yf_clip one = {video, &frame, 1, &job};
        assert_ok(yf_read_clips(pool, &one, 1, NULL, NULL, &error), error);
        assert_memory_equal(pixels, pixels_of(&whole, (size_t)frame), sizeof pixels);
    }
    yf_video_close(video);
    yf_decoder_pool_close(pool);
    free_clip(&whole);
}

/* ---- Damage ---- */

/* Zeroes the packets from `first` up to `end`, which may lie past the last. */
static void blank_packets(const char *name, int first, int end)
{
    const bytes file = load(name);
    char *line = (char *)ffprobe(name, "packet=size,pos");
    for (int n = 0; n < end && *line; n++) {
        const long size = strtol(line, &line, 10), position = strtol(line + 1, &line, 10);
        if (n >= first)
            memset(file.data + position, 0, (size_t)size);
    }
    save(name, file.data, file.size);
    free(file.data);
}

static void a_damaged_sample_keeps_its_place_on_every_path(NO_STATE)
{
    ffmpeg(SMALL "-frames:v 60 -g 12" X264("bframes=3:b-adapt=0") "-movflags faststart a.mp4");
    clip whole = read_file("a.mp4", YF_FORMAT_GRAY);
    blank_packets("a.mp4", 29, 32);
    const findings found = compare_with_scan("a.mp4", false);
    assert_true(found.has_table && found.frames == 60 && found.vacant == 3);

    clip piped = read_file(pipe_from("a.mp4"), YF_FORMAT_GRAY);
    clip backwards =
        read_clip((yf_input){"a.mp4", .select.step = -1}, (yf_job){.dst.format = YF_FORMAT_GRAY});
    assert_true(piped.count == 60 && backwards.count == 60);
    for (size_t i = 0; i < 60; i++) {
        assert_true(piped.frames[i].time == whole.frames[i].time);
        assert_int_equal(piped.frames[i].is_damaged, i > 28 && i < 36);
        assert_int_equal(backwards.frames[59 - i].is_damaged, piped.frames[i].is_damaged);
        assert_memory_equal(pixels_of(&backwards, 59 - i), pixels_of(&piped, i), whole.frame_size);
        if (!piped.frames[i].is_damaged)
            assert_memory_equal(pixels_of(&piped, i), pixels_of(&whole, i), whole.frame_size);
    }
    free_clip(&whole);
    free_clip(&piped);
    free_clip(&backwards);

    /* At the end they are lost instead, as if the file were cut there. */
    blank_packets("a.mp4", 48, 60);
    const findings shorter = compare_with_scan("a.mp4", false);
    assert_true(!shorter.has_table && shorter.frames == 48 && shorter.vacant == 3);
}

/* ---- Drawn clips ---- */

static void any_index_gives_what_a_scan_does(NO_STATE)
{
    for (random_run run = random_run_of(USUAL_CLIPS); next_draw(&run);) {
        drawn_clip drawn;
        draw_clip(&drawn);
        print_message("%s\n", drawn.story);
        compare_with_scan(drawn.name, drawn.is_sound);
        free_clip(&drawn.parts[0]);
        free_clip(&drawn.parts[1]);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(each_codec_says_what_its_packets_show_and_which_can_go),
        TEST(a_table_is_trusted_only_where_it_gives_what_a_scan_does),
        TEST(sets_that_change_once_are_found_from_any_later_start),
        TEST(an_orientation_in_one_group_does_not_turn_an_earlier_one),
        TEST(a_damaged_sample_keeps_its_place_on_every_path),
        TEST(any_index_gives_what_a_scan_does),
    };
    return RUN_IN_SCRATCH(tests, argc, argv);
}
