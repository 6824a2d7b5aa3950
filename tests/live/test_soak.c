/* Eight cameras that are killed, stalled, restarted, resized, removed and read too slowly, at
 * random. Every frame must be right or flagged, and nothing may pile up. YF_TEST_SECONDS says for
 * how long. */
#include <dirent.h>
#include <inttypes.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/random.h"
#include "watch.h"

enum { CAMERAS = 8, SHORTEST_ACT = 6 };

typedef enum mishap {
    KILL,
    STALL,
    RESTART,
    RESIZE,
    LOSE_FRAME,
    REPLACE,
    SWITCH_KEYS,
    SLOW_READ,
    MISHAPS,
} mishap;

typedef struct subject {
    camera camera;
    int64_t last_index, last_number;
    double last_time;
    int good_run; /* frames in a row that were not flagged */
    bool has_only_keys;
    char name[12];
} subject;

typedef struct usage {
    int threads, descriptors;
    double heap, resident; /* in MiB */
} usage;

static subject subjects[CAMERAS];
static yf_reader *cameras;
static int64_t right, flagged, dropped;
static int mishaps[MISHAPS];

/* The footage with leading pictures does not come out whole where it is joined to another. */
static const footage *random_footage(void)
{
    return footage_of(ONE_OF(PLAIN, LARGER, REORDERED, PLAIN_HEVC));
}

static void add(subject *each)
{
    yf_error error;
    const yf_input input = {each->camera.url, .timeout = 0.5};
    assert_ok(yf_cameras_add(cameras, each->name, &input, &error) < 0, error);
    each->has_only_keys = false;
    each->last_index = -1;
    each->last_time = -1;
}

static void set_key_frames(subject *each, bool only)
{
    each->has_only_keys = only;
    assert_int_equal(yf_cameras_set_key_frames(cameras, each->name, only, NULL), YF_OK);
}

/* ---- Frames ---- */

/* Its number in whichever footage has it, or -1. */
static int find_in_footage(const yf_frame *frame)
{
    const footage_kind kinds[] = {PLAIN, LARGER, REORDERED, PLAIN_HEVC};
    int found = -1;
    for (size_t i = 0; i < COUNT(kinds) && found < 0; i++)
        found = footage_find(footage_of(kinds[i]), context, &frame->src);
    return found;
}

static void check_frame(const yf_frame *frame)
{
    subject *each = &subjects[strtol(frame->camera, NULL, 10)];
    assert_true(frame->index > each->last_index && frame->time > each->last_time);
    each->last_index = frame->index;
    each->last_time = frame->time;
    each->good_run = frame->is_damaged ? 0 : each->good_run + 1;
    dropped += frame->dropped;
    flagged += frame->is_damaged;
    if (frame->is_damaged)
        return;
    /* A connection's first frame may lack the sender's time. */
    const int found = find_in_footage(frame);
    const int64_t number = camera_number_of(frame, footage_of(PLAIN));
    if (frame->has_sender_time ? number <= each->last_number || found != number % FOOTAGE_FRAMES
                               : found % KEY_INTERVAL != 0)
        fail_msg("camera %s: its frame %" PRId64 ", after %" PRId64 ", shows %d of the footage",
                 each->name, number, each->last_number, found);
    each->last_number = frame->has_sender_time ? number : each->last_number;
    right++;
}

static void read_for(double seconds)
{
    const double end = seconds_now() + seconds;
    while (seconds_now() < end && yf_reader_wait(cameras, CAMERAS, end - seconds_now())) {
        yf_frame frames[CAMERAS];
        size_t count;
        yf_error error;
        assert_ok(yf_read_sources(cameras, frames, CAMERAS, &count, NULL, &error), error);
        assert_true(count > 0);
        for (size_t i = 0; i < count; i++) {
            assert_true(!i || frames[i].input > frames[i - 1].input);
            check_frame(&frames[i]);
        }
    }
}

/* ---- Mishaps ---- */

static void inflict(subject *each, mishap kind)
{
    mishaps[kind]++;
    if (kind == KILL || kind == RESTART)
        camera_set_mood(&each->camera, CAMERA_DEAD);
    if (kind == RESTART || kind == RESIZE) {
        const footage *before = each->camera.next_footage;
        while (each->camera.next_footage->width == before->width)
            each->camera.next_footage = random_footage();
    }
    if (kind == RESTART || kind == STALL)
        camera_set_mood(&each->camera, kind == STALL ? CAMERA_SILENT : CAMERA_WELL);
    if (kind == LOSE_FRAME)
        each->camera.frames_to_lose = 1;
    if (kind == SWITCH_KEYS)
        set_key_frames(each, !each->has_only_keys);
    if (kind == SLOW_READ)
        usleep((useconds_t)random_int(100000, 400000));
    if (kind == REPLACE) {
        assert_int_equal(yf_cameras_remove(cameras, each->name, NULL), YF_OK);
        add(each);
    }
}

static void play_act(double seconds)
{
    const double interval = fmin(seconds / 40, 0.5);
    for (int i = 0; i < seconds / interval; i++) {
        subject *each = &subjects[random_int(0, CAMERAS - 1)];
        if (each->camera.mood != CAMERA_WELL)
            camera_set_mood(&each->camera, CAMERA_WELL);
        else
            inflict(each, (mishap)random_int(0, MISHAPS - 1));
        read_for(interval);
    }
}

/* ---- What it uses ---- */

static int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    assert_non_null(folder);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static usage measure(void)
{
    char text[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    assert_true(file && fgets(text, sizeof text, file));
    fclose(file);
    const double pages = strtod(strchr(text, ' '), NULL);
    const struct mallinfo2 heap = mallinfo2();
    return (usage){count_entries("/proc/self/task"), count_entries("/proc/self/fd"),
                   (double)(heap.uordblks + heap.hblkhd) / 0x1p20, pages * getpagesize() / 0x1p20};
}

static bool all_are_well(void)
{
    read_for(0.05);
    for (int i = 0; i < CAMERAS; i++)
        if (subjects[i].good_run < KEY_INTERVAL ||
            yf_cameras_status(cameras, subjects[i].name).connection != YF_CONNECTED)
            return false;
    return true;
}

static usage recover(void)
{
    for (subject *each = subjects; each < subjects + CAMERAS; each++) {
        camera_set_mood(&each->camera, CAMERA_WELL);
        set_key_frames(each, false);
        each->good_run = 0;
    }
    AWAIT(all_are_well());
    return measure();
}

/* A GPU's idle decoders are kept, up to the pool's bound, with what the driver needs for them. */
static bool is_flat(usage before, usage *after)
{
    *after = recover();
    return on_gpu() ||
           (after->threads <= before.threads && after->descriptors <= before.descriptors);
}

static void report(double seconds, usage used)
{
    print_message("%5.0f s: %d threads, %d descriptors, %.1f MiB of heap, %.1f resident; %" PRId64
                  " frames right, %" PRId64 " flagged, %" PRId64 " dropped\n",
                  seconds, used.threads, used.descriptors, used.heap, used.resident, right, flagged,
                  dropped);
    fflush(stdout);
}

static void cameras_survive_everything(NO_STATE)
{
    const double seconds = (double)setting("YF_TEST_SECONDS", SHORTEST_ACT);
    for (footage_kind kind = 0; kind < FOOTAGE_KINDS; kind++)
        if (kind != OPEN_H264 && kind != OPEN_HEVC)
            footage_of(kind);
    const yf_reader_options options = heeding((yf_reader_options){0});
    cameras = yf_cameras_open(context, &options, NULL);
    assert_non_null(cameras);
    for (int i = 0; i < CAMERAS; i++) {
        subject *each = &subjects[i];
        snprintf(each->name, sizeof each->name, "%d", i);
        each->last_number = -1;
        camera_start(&each->camera, random_footage(),
                     (camera_options){.is_paced = true,
                                      .sends_reports = true,
                                      .first_stamp = (uint32_t)random_bits()});
        add(each);
    }
    const usage first = recover();
    report(0, first);
    const double began = seconds_now();
    while (seconds_now() - began < seconds) {
        play_act(fmax(seconds / 10, SHORTEST_ACT));
        usage used;
        AWAIT(is_flat(first, &used));
        report(seconds_now() - began, used);
        /* Decoders differ by what they happen to play. */
        assert_true(on_gpu() || used.heap < first.heap + 8);
    }
    print_message("%d kills, %d stalls, %d restarts, %d changes of size, %d lost frames, %d "
                  "replacements, %d switches to or from key frames, %d slow reads; %d outages\n",
                  mishaps[KILL], mishaps[STALL], mishaps[RESTART], mishaps[RESIZE],
                  mishaps[LOSE_FRAME], mishaps[REPLACE], mishaps[SWITCH_KEYS], mishaps[SLOW_READ],
                  heard[YF_NOTICE_DISCONNECTED]);
    assert_true(right > 10 * flagged && heard[YF_NOTICE_DISCONNECTED] > 0);
    yf_reader_close(cameras);
    for (int i = 0; i < CAMERAS; i++)
        camera_stop(&subjects[i].camera);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(cameras_survive_everything)};
    return RUN_IN_SCRATCH(tests, argc, argv);
}
