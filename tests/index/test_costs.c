/* What an index holds, what it reads, and what it does when its input changes. */
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

#include "compare.h"
#include "support/random.h"
#include "video/index/column.h"
#include "video/source/fetch.h"

#define TINY "-f lavfi -i testsrc2=s=64x64:r=30 -frames:v 120 "

static yf_error error;

#define OK(call) assert_ok(call, error)

static void a_column_gives_back_any_numbers(NO_STATE)
{
    int64_t values[2 * 300];
    for (int round = 0; round < 200; round++) {
        const size_t count = (size_t)random_int(1, 300);
        const int noise = random_int(0, 64);
        const uint64_t step = one_in(2) ? random_bits() >> random_int(0, 63) : 0;
        for (size_t i = 0; i < count; i++)
            values[2 * i] = (int64_t)(i * step + (noise ? random_bits() >> (64 - noise) : 0));
        if (one_in(4))
            values[2 * (random_bits() % count)] = INT64_MIN;
        yf_packed_column *column;
        OK(column_pack(&column, values, 2, count, &error));
        for (size_t i = 0; i < count; i++)
            assert_true(column_get(column, (int64_t)i) == values[2 * i]);
        av_free(column);
    }
}

/* ---- Memory ---- */

static size_t heap_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void touch_last_frame(yf_index *index)
{
    yf_replay *replay = open_replay(index);
    OK(replay_seek(replay, index_contents(index)->frame_count - 1, &error));
    replay_close(replay);
}

static void an_idle_index_takes_32_bytes_a_frame_at_most(NO_STATE)
{
    enum { FRAMES = 3600 };
    ffmpeg(TINY H264 "-g 1 1.mp4 -frames:v 120" H264 "-g 2 2.mp4 -frames:v 120" H264 "-g 30 b.mp4");
    ffmpeg("-stream_loop 29 -i 1.mp4 -c copy all.mp4 -c copy all.ts");
    ffmpeg("-stream_loop 29 -i 2.mp4 -c copy half.mp4 -c copy half.mkv");
    ffmpeg("-stream_loop 29 -i b.mp4 -c copy few.mp4 -c copy few.ts");
    const char *names[] = {"all.mp4", "all.ts", "half.mp4", "half.mkv", "few.mp4", "few.ts"};
    for (size_t i = 0; i < COUNT(names); i++) {
        const yf_input input = {names[i]};
        yf_index *first = open_index(&input, true); /* this fills FFmpeg's tables and the caches */
        touch_last_frame(first);
        const size_t before = heap_in_use();
        yf_index *second = open_index(&input, true);
        touch_last_frame(second);
        const size_t after = heap_in_use();
        assert_int_equal(index_contents(second)->frame_count, FRAMES);
        index_close(first);
        index_close(second);
        if (after == before)
            skip(); /* a sanitizer has its own heap */
        assert_in_range(after - before, 8 * FRAMES, 32 * FRAMES);
    }
}

/* ---- Bytes read ---- */

typedef struct metered {
    bytes file;
    int64_t read;
    int64_t end, jumps; /* where the last read ended, and how many began elsewhere */
    int64_t calls_left; /* the one after them fails, if this is not negative */
} metered;

/* It gives at most 700 bytes at a time, as a socket might. */
static int64_t read_metered(void *user, void *buffer, int64_t size, int64_t position)
{
    metered *from = user;
    if (from->calls_left >= 0 && !from->calls_left--)
        return -EHOSTDOWN;
    size = FFMIN(size, 700);
    memcpy(buffer, from->file.data + position, (size_t)size);
    from->read += size;
    from->jumps += position != from->end;
    from->end = position + size;
    return size;
}

static yf_input metered_input(metered *from, const char *name)
{
    *from = (metered){load(name), .calls_left = -1};
    return (yf_input){name, .bytes = {NULL, (int64_t)from->file.size, read_metered, from}};
}

/* Reads from a frame's start up to the frame's own packet. Gives a hash of the start's sets. */
static yf_status reach(yf_replay *replay, int64_t frame, uint64_t *sets, yf_error *failure)
{
    yf_status status = replay_check(replay, failure);
    status = status ? status : replay_seek(replay, frame, failure);
    for (bool is_there = false; status == YF_OK && !is_there;) {
        yf_packet packet;
        status = replay_next(replay, &packet, failure);
        is_there = !packet.data || (packet.has_shows && packet.shows == frame);
        const AVBufferRef *own = packet.parameters.sets;
        if (own && sets)
            *sets = hash_bytes((yf_span){own->data, own->size});
        packet_release(&packet);
    }
    return status;
}

static void one_frame_takes_under_a_tenth_of_a_long_file(NO_STATE)
{
    ffmpeg(TINY H264 "-g 30 a.mp4");
    ffmpeg("-stream_loop 49 -i a.mp4 -c copy late.mp4 -c copy -movflags faststart early.mp4");
    const char *names[] = {"late.mp4", "early.mp4"};
    for (size_t i = 0; i < COUNT(names); i++) {
        metered from;
        const yf_input input = metered_input(&from, names[i]);
        yf_index *index = open_index(&input, false);
        yf_replay *replay = open_replay(index);
        OK(reach(replay, 5990, NULL, &error));
        assert_in_range(from.read, 1, from.file.size / 10);
        assert_in_range(from.jumps, 1, 40); /* each could be a trip to a server */

        /* From then on a frame takes little more than its group, of which there are 200. */
        from.read = 0;
        OK(reach(replay, 4000, NULL, &error));
        assert_in_range(from.read, 1, from.file.size / 100);
        replay_close(replay);
        index_close(index);
        free(from.file.data);
    }
}

static void a_scanned_file_is_not_read_from_its_beginning_again(NO_STATE)
{
    ffmpeg(TINY "-c:v mpeg2video -q 2 -bf 2 -g 12 a.ts");
    ffmpeg("-stream_loop 19 -i a.ts -c copy b.ts -c copy b.vob -c copy b.mkv -c copy b.m2v");
    const char *names[] = {"b.ts", "b.vob", "b.mkv", "b.m2v"};
    for (size_t i = 0; i < COUNT(names); i++) {
        metered from;
        const yf_input input = metered_input(&from, names[i]);
        yf_index *index = open_index(&input, true);
        yf_replay *replay = open_replay(index);
        OK(reach(replay, 2399, NULL, &error));
        for (int64_t frame = 2300; frame > 2000; frame -= 37) {
            from.read = 0;
            OK(reach(replay, frame, NULL, &error));
            assert_in_range(from.read, 0, from.file.size / 8);
        }
        replay_close(replay);
        index_close(index);
        free(from.file.data);
    }
}

/* ---- Failures ---- */

static yf_status open_and_reach(const yf_input *input)
{
    static const atomic_bool never;
    yf_source source;
    yf_index *index = NULL;
    yf_replay *replay = NULL;
    yf_status status = source_open(&source, input, &never, &error);
    status = status ? status : index_open(&index, &source, &(yf_horizon){INT64_MAX, 1e9}, &error);
    source_close(&source);
    status = status ? status : replay_open(&replay, index, &never, &error);
    status = status ? status : reach(replay, 19, NULL, &error);
    replay_close(replay);
    index_close(index);
    return status;
}

static void a_callback_that_fails_at_any_call_is_an_error(NO_STATE)
{
    ffmpeg(TINY "-frames:v 20" H264 "-g 8 -crf 40 a.mp4");
    ffmpeg("-i a.mp4 -c copy a.mkv -c copy a.ts");
    const char *names[] = {"a.mp4", "a.mkv", "a.ts"};
    for (size_t i = 0; i < COUNT(names); i++) {
        metered from;
        const yf_input input = metered_input(&from, names[i]);
        for (int calls = 0;; calls++) {
            from.calls_left = calls;
            const yf_status status = open_and_reach(&input);
            if (from.calls_left >= 0) {
                OK(status);
                break;
            }
            assert_int_equal(status, YF_ERROR_IO);
            assert_int_equal(error.system_error, EHOSTDOWN);
        }
        free(from.file.data);
    }
}

/* ---- Changes ---- */

static void a_file_may_be_linked_or_grow_but_not_be_rewritten(NO_STATE)
{
    /* Two files with the same table, and the same first and last frames. */
    ffmpeg(TINY "-frames:v 6 -c:v rawvideo -pix_fmt uyvy422 old.mov -frames:v 6 -c:v rawvideo "
                "-pix_fmt uyvy422 -vf 'negate=enable=eq(n\\,3)' new.mov -frames:v 30" H264
                "old.ts");
    const struct {
        const char *name, *change, *complaint;
    } cases[] = {
        {"a.mov", "chmod 400 a.mov && ln a.mov link.mov", NULL},
        {"a.ts", "cat old.ts >> a.ts", NULL},
        {"a.mov", "touch -r a.mov new.mov && cp -p new.mov a.mov", "it changed while it was open"},
        {"a.mov", "cp new.mov b.mov && touch -r a.mov b.mov && mv b.mov a.mov", "it changed"},
        {"a.ts", "truncate -s 1880 a.ts", "it was cut short"},
        {"a.ts", "rm a.ts", "No such file"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        /* The kernel's clock for files moves only every few milliseconds. */
        shell("rm -f a.* && cp old.mov a.mov && cp old.ts a.ts && sleep 0.02");
        const yf_input input = {cases[i].name};
        yf_index *index = open_index(&input, true);
        yf_replay *replay = open_replay(index);
        shell("%s", cases[i].change);
        const yf_status status = reach(replay, 3, NULL, &error);
        assert_int_equal(status, cases[i].complaint ? YF_ERROR_IO : YF_OK);
        if (cases[i].complaint)
            assert_contains(error.message, cases[i].complaint);
        replay_close(replay);
        index_close(index);
    }
}

static void other_bytes_behind_a_callback_are_an_error_even_in_mid_read(NO_STATE)
{
    ffmpeg(TINY H264 "old.mp4 -frames:v 120 -vf vflip" H264 "-crf 10 new.mp4");
    ffmpeg("-i old.mp4 -i new.mp4 -map 0 -c copy old.mkv -map 1 -c copy new.mkv");
    const char *names[][2] = {{"old.mp4", "new.mp4"}, {"old.mkv", "new.mkv"}};
    for (size_t i = 0; i < COUNT(names); i++) {
        metered from;
        const yf_input input = metered_input(&from, names[i][0]);
        yf_index *index = open_index(&input, true);
        yf_replay *replay = open_replay(index);
        OK(replay_seek(replay, 0, &error));
        const bytes other = load(names[i][1]);
        assert_true(other.size > from.file.size);
        memcpy(from.file.data, other.data, from.file.size);

        yf_packet packet;
        while (replay_next(replay, &packet, &error) == YF_OK) {
            assert_true(packet.data && !(packet.role & (ROLE_FAULTY | ROLE_VACANT)));
            packet_release(&packet);
        }
        assert_contains(error.message, "it changed while it was open");
        replay_close(replay);
        index_close(index);
        free(other.data);
        free(from.file.data);
    }
}

static void a_fingerprint_is_of_the_frames_and_not_of_the_place(NO_STATE)
{
    ffmpeg(TINY H264 "a.mp4 -frames:v 120 -vf 'negate=enable=eq(n\\,50)'" H264 "b.mp4");
    ffmpeg("-i a.mp4 -i b.mp4 -map 0 -c copy a.mkv -map 1 -c copy b.mkv");
    const char *names[][2] = {{"a.mp4", "b.mp4"}, {"a.mkv", "b.mkv"}};
    for (size_t i = 0; i < COUNT(names); i++) {
        const bytes file = load(names[i][0]);
        const yf_input inputs[] = {
            {names[i][0]}, {.bytes = {file.data, (int64_t)file.size}}, {names[i][1]}};
        uint64_t prints[COUNT(inputs)];
        for (size_t n = 0; n < COUNT(inputs); n++) {
            yf_index *index = open_index(&inputs[n], true);
            prints[n] = index_fingerprint(index);
            index_close(index);
        }
        assert_true(prints[0] == prints[1] && prints[0] != prints[2]);
        free(file.data);
    }
}

/* ---- Parameter sets ---- */

static uint64_t sets_at(const yf_input *input, int64_t frame)
{
    yf_index *index = open_index(input, false);
    yf_replay *replay = open_replay(index);
    uint64_t sets = 0;
    OK(reach(replay, frame, &sets, &error));
    replay_close(replay);
    index_close(index);
    return sets;
}

static void sets_that_change_late_are_found_through_a_callback_too(NO_STATE)
{
    ffmpeg(TINY "-g 4" H264 "-bf 0 0.h264 -frames:v 4" H264 "-profile:v baseline 1.h264");
    ffmpeg("-i 1.h264 -c copy -bsf:v 'filter_units=remove_types=6|7|8' bare.h264");
    shell("cat 0.h264 1.h264 bare.h264 bare.h264 > a.h264");
    ffmpeg("-i a.h264 -c copy a.mp4");
    metered from;
    const yf_input callback = metered_input(&from, "a.mp4"), file = {"a.mp4"};
    assert_true(sets_at(&callback, 130) == sets_at(&file, 120));
    assert_true(sets_at(&callback, 118) == sets_at(&file, 0));
    assert_true(sets_at(&file, 120) != sets_at(&file, 0));
    free(from.file.data);
}

enum { THREADS = 4, GROUP = 5, GROUPS = 48 };

typedef struct surveyor {
    yf_replay *replay;
    uint64_t sets[GROUPS];
    yf_status status;
} surveyor;

static void *visit_groups(void *argument)
{
    surveyor *own = argument;
    for (int group = 0; group < GROUPS && own->status == YF_OK; group++)
        own->status = reach(own->replay, (int64_t)group * GROUP, &own->sets[group], NULL);
    return NULL;
}

static void threads_that_race_find_the_same_sets(NO_STATE)
{
    ffmpeg(TINY "-frames:v 10 -g 5" H264 "-bf 0 0.h264 -frames:v 10 -g 5" H264
                "-bf 0 -profile:v baseline 1.h264");
    shell("for i in $(seq 12); do cat 0.h264 1.h264; done > a.h264");
    ffmpeg("-i a.h264 -c copy a.mp4");
    const yf_input input = {"a.mp4"};
    surveyor all[1 + THREADS] = {0};
    for (int round = 0; round < 20; round++) {
        yf_index *index = open_index(&input, false);
        pthread_t threads[1 + THREADS];
        const int first = round > 0, end = round ? 1 + THREADS : 1; /* at first, one alone */
        for (int i = first; i < end; i++)
            all[i] = (surveyor){open_replay(index)};
        for (int i = first; i < end; i++)
            assert_int_equal(pthread_create(&threads[i], NULL, visit_groups, &all[i]), 0);
        for (int i = first; i < end; i++) {
            pthread_join(threads[i], NULL);
            replay_close(all[i].replay);
            assert_int_equal(all[i].status, YF_OK);
            assert_memory_equal(all[i].sets, all[0].sets, sizeof all[0].sets);
        }
        index_close(index);
    }
    assert_int_not_equal(all[0].sets[1], all[0].sets[3]);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_column_gives_back_any_numbers),
        TEST(an_idle_index_takes_32_bytes_a_frame_at_most),
        TEST(one_frame_takes_under_a_tenth_of_a_long_file),
        TEST(a_scanned_file_is_not_read_from_its_beginning_again),
        TEST(a_callback_that_fails_at_any_call_is_an_error),
        TEST(a_file_may_be_linked_or_grow_but_not_be_rewritten),
        TEST(other_bytes_behind_a_callback_are_an_error_even_in_mid_read),
        TEST(a_fingerprint_is_of_the_frames_and_not_of_the_place),
        TEST(sets_that_change_late_are_found_through_a_callback_too),
        TEST(threads_that_race_find_the_same_sets),
    };
    return RUN_IN_SCRATCH(tests, argc, argv);
}
