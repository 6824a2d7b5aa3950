#include "random_clips.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/random.h"

#define X264(parameters) H264 "-x264-params scenecut=0:" parameters
#define X265(parameters) HEVC ":scenecut=0:frame-threads=1:" parameters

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

#define TELL(drawn, ...)                              \
    snprintf((drawn)->story + strlen((drawn)->story), \
             sizeof(drawn)->story - strlen((drawn)->story), __VA_ARGS__)

bool is_in(const drawn_clip *drawn, const char *containers)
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

void draw_clip(drawn_clip *drawn)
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
