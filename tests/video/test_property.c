/* Over clips that are drawn at random, a frame is the same however it is reached, no garbage goes
 * unflagged, and every loss is told. YF_TEST_SEED and YF_TEST_JOBS give other and longer runs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clips.h"
#include "support/random.h"
#include "support/runs.h"

enum { USUAL_CLIPS = 24, SELECTIONS = 5, LONGEST_LIST = 6 };

#define X264(parameters) H264 "-x264-params scenecut=0:" parameters
#define X265(parameters) HEVC ":scenecut=0:frame-threads=1:" parameters

typedef struct encoding {
    const char *options;
    const char *containers[5];
    bool names_its_references; /* so the lack of a packet shows, with no hole in the container */
} encoding;

static const encoding encodings[] = {
    {X264("bframes=0"), {"mp4", "ts", "flv", "avi", "h264"}, true},
    {X264("bframes=3:b-adapt=0"), {"mp4", "ts", "mkv", "flv", "h264"}, true},
    {X264("bframes=5:b-adapt=0:open-gop=1:ref=3"), {"mp4", "ts", "mkv", "avi", "h264"}, true},
    {X264("bframes=2:slices=3:cabac=0:interlaced=1"), {"mp4", "ts", "mkv"}, true},
    {X264("bframes=0:intra-refresh=1"), {"mp4", "ts", "mkv"}, true},
    {X265("bframes=0:open-gop=0"), {"mp4", "ts", "mkv", "hevc"}, true},
    {X265("bframes=4:b-adapt=0:open-gop=1"), {"mp4", "ts", "mkv", "hevc"}, true},
    {X265("bframes=3:b-adapt=0:open-gop=0:radl=2") " -pix_fmt yuv420p10le", {"mp4", "ts"}, true},
    {"-c:v mpeg2video -bf 2 -q 4", {"ts", "mpg", "mkv", "m2v"}},
    {"-c:v mpeg4 -bf 2 -q 4", {"mp4", "avi", "mkv"}},
    {"-c:v libvpx -deadline realtime", {"webm", "ivf"}},
    {"-c:v libvpx-vp9 -deadline realtime", {"webm", "mp4"}},
    {"-c:v libaom-av1 -cpu-used 8 -usage realtime", {"mp4", "mkv"}},
    {"-c:v mjpeg -q 4", {"avi", "mkv"}},
    {"-c:v ffv1", {"mkv", "avi"}},
    {"-c:v flv1 -q 4", {"flv"}},
};

typedef struct drawn_clip {
    const encoding *encoding;
    const char *container;
    char name[16], story[512];
    int frames;
    clip parts[2];     /* what was encoded, before any edit */
    bool is_sound;     /* so nothing may be said of damage */
    bool keeps_frames; /* all of them, if nothing is said of damage */
    bool is_evident;   /* all its damage can be found, unlike bits that still make sense */
} drawn_clip;

static const yf_job luma = {.dst = {YF_FORMAT_GRAY, .range = YF_RANGE_LIMITED}};

/* ---- Drawing clips ---- */

#define TELL(drawn, ...)                              \
    snprintf((drawn)->story + strlen((drawn)->story), \
             sizeof(drawn)->story - strlen((drawn)->story), __VA_ARGS__)

static bool is_in(const drawn_clip *drawn, const char *containers)
{
    char word[16];
    snprintf(word, sizeof word, " %s ", drawn->container);
    return strstr(containers, word);
}

static void encode(drawn_clip *drawn, int part, const char *name)
{
    const int frames = random_int(40, 90), gop = ONE_OF(7, 12, 25);
    const bool is_fragmented = strstr(name, "mp4") && one_in(3);
    /* The second part has other parameter sets under the same identifiers. */
    ffmpeg(PATTERN "-frames:v %d -g %d -vf %s %s %s %s %s", frames, gop, part ? "negate" : "null",
           drawn->encoding->options, part ? "-crf 35" : "",
           is_fragmented ? "-movflags frag_keyframe+empty_moov" : "-movflags faststart", name);
    drawn->parts[part] = read_clip((yf_input){name}, luma);
    assert_int_equal(drawn->parts[part].count, frames);
    assert_int_equal(drawn->parts[part].status.damaged, 0);
    drawn->frames += frames;
    TELL(drawn, "; %d frames in groups of %d%s", frames, gop, is_fragmented ? ", fragmented" : "");
}

static void remux(const drawn_clip *drawn, const char *before, const char *after)
{
    shell("mv %s was.%s", drawn->name, drawn->container);
    ffmpeg("%s -i was.%s -c copy -copyinkf -movflags faststart %s %s", before, drawn->container,
           after, drawn->name);
}

static void join_two(drawn_clip *drawn)
{
    encode(drawn, 0, "0.ts");
    encode(drawn, 1, "1.ts");
    const bool clock_jumps = is_in(drawn, " ts ");
    save("list.txt", "file 0.ts\nfile 1.ts\n", 20);
    if (clock_jumps)
        shell("cat 0.ts 1.ts > %s", drawn->name);
    else
        ffmpeg("-f concat -i list.txt -c copy -movflags faststart %s", drawn->name);
    TELL(drawn, "; joined");
}

static void call_every_frame_a_key(drawn_clip *drawn)
{
    const bytes file = load(drawn->name);
    for (size_t at = 0; at + 4 < file.size; at++)
        if (!memcmp(file.data + at, "stss", 4))
            memcpy(file.data + at, "free", 4);
    save(drawn->name, file.data, file.size);
    free(file.data);
    TELL(drawn, "; false keys");
}

static void edit_packets(drawn_clip *drawn)
{
    char options[96];
    const int from = random_int(1, 24), count = random_int(0, 4), kind = random_int(0, 4);
    if (kind == 0 && is_in(drawn, " mp4 mkv ts webm ")) {
        snprintf(options, sizeof options, "-bsf:v 'noise=drop=lt(n\\,%d)'", from % 12 + 1);
        remux(drawn, "", options);
        drawn->is_sound = drawn->keeps_frames = false;
    } else if (kind == 1 && is_in(drawn, " mp4 mkv ts ")) {
        snprintf(options, sizeof options, "-bsf:v 'noise=drop=between(n\\,%d\\,%d)'", from,
                 from + count);
        remux(drawn, "", options);
        drawn->is_sound = drawn->keeps_frames = false;
        drawn->is_evident = drawn->encoding->names_its_references;
    } else if (kind == 2 && is_in(drawn, " mp4 ") && !drawn->parts[1].count) {
        snprintf(options, sizeof options, "-ss %g", from / 25.0);
        remux(drawn, options, "");
        drawn->is_sound = drawn->keeps_frames = false;
    } else if (kind == 3 && is_in(drawn, " mp4 mkv ")) {
        remux(drawn, "", strcpy(options, "-bsf:v setts=ts=N/25/TB"));
    } else if (kind == 4 && is_in(drawn, " mkv webm ")) {
        remux(drawn, "", strcpy(options, "-bsf:v 'setts=ts=(N-eq(mod(N\\,7)\\,6))/25/TB'"));
    } else {
        return;
    }
    TELL(drawn, "; %s", options);
}

static void damage_bytes(drawn_clip *drawn)
{
    const bytes file = load(drawn->name);
    const int kind = random_int(0, 2);
    const size_t at = (size_t)(random_real(0.4, 0.85) * (double)file.size);
    const size_t length = kind == 0 ? file.size - at : (size_t)random_int(8, (int)file.size / 10);
    if (kind == 1)
        memset(file.data + at, 0, length);
    if (kind == 2)
        random_bytes(file.data + at, length);
    save(drawn->name, file.data, kind ? file.size : at);
    free(file.data);
    drawn->is_sound = false;
    /* A bare stream that is cut between two frames is a sound one. */
    drawn->keeps_frames &= is_in(drawn, " mp4 mkv webm flv avi ") && !strstr(drawn->story, "mod");
    drawn->is_evident &= kind == 0 && !is_in(drawn, " hevc "); /* whose decoder reads on in zeros */
    TELL(drawn, "; %zu bytes at %zu %s", length, at,
         (const char *[]){"cut", "zeroed", "garbled"}[kind]);
}

static void draw_clip(drawn_clip *drawn)
{
    *drawn = (drawn_clip){&encodings[random_int(0, COUNT(encodings) - 1)], .is_sound = true,
                          .keeps_frames = true, .is_evident = true};
    while (!drawn->container)
        drawn->container = drawn->encoding->containers[random_int(0, 4)];
    snprintf(drawn->name, sizeof drawn->name, "clip.%s", drawn->container);
    TELL(drawn, "%s in %s", drawn->encoding->options, drawn->container);
    if (drawn->encoding->names_its_references && is_in(drawn, " mp4 ts mkv ") && one_in(3))
        join_two(drawn);
    else
        encode(drawn, 0, drawn->name);
    if (!drawn->parts[1].count || !is_in(drawn, " ts "))
        edit_packets(drawn);
    if (is_in(drawn, " mp4 ") && !strstr(drawn->story, "refresh") && one_in(3))
        call_every_frame_a_key(drawn);
    if (one_in(2))
        damage_bytes(drawn);
}

/* ---- What must hold ---- */

#define CHECK(condition, drawn, format, ...)                      \
    do {                                                          \
        if (!(condition))                                         \
            fail_msg(format "\n%s", __VA_ARGS__, (drawn)->story); \
    } while (0)

static clip read_with(const char *name, yf_selection select, int threads)
{
    return try_reading((yf_input){name, .select = select}, luma,
                       (yf_reader_options){.threads = threads});
}

static void check_among(const drawn_clip *drawn, const clip *some, const clip *all, const char *way)
{
    CHECK(!some->status.error.status, drawn, "%s: %s", way, some->status.error.message);
    for (size_t i = 0; i < some->count; i++) {
        const yf_frame *frame = &some->frames[i];
        const size_t index = (size_t)frame->index;
        CHECK(index < all->count, drawn, "%s: there is a frame %zu", way, index);
        const yf_frame *same = &all->frames[index];
        CHECK(frame->time == same->time && frame->duration == same->duration, drawn,
              "%s: frame %zu is at %g, not %g", way, index, frame->time, same->time);
        CHECK(frame->is_damaged == same->is_damaged, drawn, "%s: frame %zu's flag is %d", way,
              index, frame->is_damaged);
        /* NVDEC conceals damage with whatever its surfaces last held. */
        CHECK(!memcmp(pixels_of(some, i), pixels_of(all, index), all->frame_size) ||
                  (all->status.is_hardware && !drawn->is_sound),
              drawn, "%s: frame %zu differs, with a flag of %d", way, index, frame->is_damaged);
    }
}

static bool was_encoded(const drawn_clip *drawn, const uint8_t *pixels)
{
    for (const clip *part = drawn->parts; part < drawn->parts + 2; part++)
        for (size_t i = 0; i < part->count; i++)
            if (!memcmp(pixels_of(part, i), pixels, part->frame_size))
                return true;
    return false;
}

static void check_whole(const drawn_clip *drawn, const clip *all)
{
    CHECK(!all->status.error.status, drawn, "%s", all->status.error.message);
    const bool is_exact = drawn->is_evident && (drawn->is_sound || !all->status.is_hardware);
    for (size_t i = 0; i < all->count; i++) {
        const yf_frame *frame = &all->frames[i];
        CHECK(frame->index == (int64_t)i && (i ? frame->time > frame[-1].time : frame->time == 0),
              drawn, "frame %zu is at %g", i, frame->time);
        CHECK(frame->is_damaged || !is_exact || was_encoded(drawn, pixels_of(all, i)), drawn,
              "frame %zu is garbage", i);
    }
    const int told = all->notices.count[YF_NOTICE_DAMAGED];
    CHECK(told == (all->status.damaged > 0) && !(drawn->is_sound && told), drawn, "%d notices: %s",
          told, all->notices.text[YF_NOTICE_DAMAGED]);
    const int64_t gone = drawn->frames - (int64_t)all->count, lost = all->status.lost;
    CHECK(!drawn->keeps_frames ||
              (all->status.may_have_lost_more ? lost <= gone + 1 : lost == gone),
          drawn, "%d are gone, but: %s", (int)gone, all->notices.text[YF_NOTICE_DAMAGED]);
    CHECK(!drawn->keeps_frames || !gone || told, drawn, "%d are gone in silence", (int)gone);

    yf_video_info info;
    yf_error error;
    CHECK(!yf_probe(&(yf_input){drawn->name}, &info, &error), drawn, "%s", error.message);
    CHECK(info.frames == (int64_t)all->count, drawn, "%d frames are probed", (int)info.frames);
    CHECK(!drawn->is_sound || drawn->parts[1].count || (info.rate_num == 25 && info.rate_den == 1),
          drawn, "the rate is %d/%d", info.rate_num, info.rate_den);
}

static void check_selection(const drawn_clip *drawn, const clip *all)
{
    const int last = (int)all->count - 1;
    int64_t list[LONGEST_LIST];
    for (int i = 0; i < LONGEST_LIST; i++)
        list[i] = random_int(0, last);
    const int64_t start = list[0], step = random_int(1, 30);
    const struct {
        yf_selection select;
        int64_t count, first;
    } ways[] = {
        {{.indices = list, .index_count = 1}, 1, start},
        {{.indices = list, .index_count = LONGEST_LIST}, LONGEST_LIST, start},
        {{start, .step = step}, (last - start) / step + 1, start},
        {{.step = -step}, last / step + 1, last},
        {{.from = all->frames[start].time}, last - start + 1, start},
        {{.evenly = step}, step, 0},
    };
    const int way = random_int(0, COUNT(ways) - 1);
    clip some = read_with(drawn->name, ways[way].select, ONE_OF(1, 2, 5));
    check_among(drawn, &some, all, "a selection");
    CHECK((int64_t)some.count == ways[way].count && some.frames[0].index == ways[way].first, drawn,
          "selection %d gives %zu frames", way, some.count);
    free_clip(&some);
}

static void any_selection_is_among_the_frames_of_a_full_read(NO_STATE)
{
    for (random_run run = random_run_of(USUAL_CLIPS); next_draw(&run);) {
        drawn_clip drawn;
        draw_clip(&drawn);
        clip all = read_with(drawn.name, (yf_selection){0}, 3);
        const bool has_no_key =
            !drawn.is_sound && strstr(all.status.error.message, "can be decoded");
        if (!has_no_key)
            check_whole(&drawn, &all);
        for (int i = 0; i < SELECTIONS && !has_no_key; i++)
            check_selection(&drawn, &all);
        if (!has_no_key && is_in(&drawn, " ts mkv webm flv h264 hevc ")) {
            shell("rm -f fifo && mkfifo fifo && (cat %s > fifo &)", drawn.name);
            clip piped = read_with("fifo", (yf_selection){0}, 1);
            check_among(&drawn, &piped, &all, "a pipe");
            CHECK(piped.count == all.count, &drawn, "a pipe gives %zu frames", piped.count);
            free_clip(&piped);
        }
        free_clip(&all);
        free_clip(&drawn.parts[0]);
        free_clip(&drawn.parts[1]);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(any_selection_is_among_the_frames_of_a_full_read)};
    return RUN_IN_SCRATCH(tests, argc, argv);
}
