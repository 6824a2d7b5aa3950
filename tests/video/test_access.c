/* Videos and yf_read_clips. That every path gives the frames of a full read is test_property's. */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifndef _WIN32
#include <sys/wait.h>
#endif

#include "clips.h"

enum { WIDTH = 192, HEIGHT = 144, SIZE = WIDTH * HEIGHT, FRAMES = 60, MOST = 8 };

#define GROUPS_OF_TEN H264 "-x264-params scenecut=0:keyint=10:bframes=3:b-adapt=0:b-pyramid=0 "

static const yf_image gray = {YF_FORMAT_GRAY, WIDTH, HEIGHT, .range = YF_RANGE_LIMITED};

typedef struct shots {
    uint8_t pixels[MOST][SIZE];
    yf_frame frames[MOST];
    yf_error error;
    notices notices;
} shots;

static clip all;
static yf_decoder_pool *pool;

static yf_job job_into(void *pixels)
{
    yf_job job = {.dst = gray};
    job.dst.memory = YF_MEMORY_HOST;
    job.dst.planes[0].data = pixels;
    return job;
}

static yf_video *open_video(const char *name)
{
    yf_error error;
    yf_video *video = yf_video_open(&(yf_input){name}, NULL, &error);
    if (!video)
        fail_msg("%s", error.message);
    return video;
}

static yf_status shoot(yf_video *video, const int64_t *indices, size_t count, shots *got)
{
    const yf_job job = job_into(got->pixels);
    const yf_clip one = {video, indices, count, &job, .frames = got->frames};
    const yf_observer observer = {record_notice, .user = &got->notices};
    return yf_read_clips(pool, &one, 1, &observer, NULL, &got->error);
}

static bool shows(const uint8_t *pixels, int64_t index)
{
    return !memcmp(pixels, pixels_of(&all, (size_t)index), SIZE);
}

static bool gives(yf_video *video, int64_t index)
{
    shots *got = calloc(1, sizeof *got);
    const bool is_right = !shoot(video, &index, 1, got) && shows(got->pixels[0], index);
    free(got);
    return is_right;
}

static int begin(void **state)
{
    if (access("a.mp4", F_OK) != 0)
        ffmpeg(PATTERN "-frames:v %d" GROUPS_OF_TEN "a.mp4", FRAMES);
    all = read_clip((yf_input){"a.mp4"}, (yf_job){.dst = gray});
    pool = yf_decoder_pool_open(context, &(yf_decoder_pool_options){.threads = 3}, NULL);
    return begin_test(state);
}

static int end(void **state)
{
    yf_decoder_pool_close(pool);
    free_clip(&all);
    return end_test(state);
}

/* ---- Indices and times ---- */

static void an_index_outside_is_an_error_unless_the_last_repeats(NO_STATE)
{
    static shots got;
    yf_video *video = open_video("a.mp4");
    assert_int_equal(shoot(video, (int64_t[]){3, FRAMES}, 2, &got), YF_ERROR_INVALID);
    assert_int_equal(got.error.cause, YF_CAUSE_NO_SUCH_FRAME);
    assert_string_equal(got.error.message, "a.mp4: frame 60 is selected, but there are only 60");
    assert_int_equal(shoot(video, (int64_t[]){-FRAMES - 1}, 1, &got), YF_ERROR_INVALID);

    const yf_job job = job_into(got.pixels);
    const yf_clip past = {video, (int64_t[]){INT64_MAX, -FRAMES, -2}, 3, &job,
                          .repeats_last = true};
    assert_ok(yf_read_clips(pool, &past, 1, NULL, NULL, &got.error), got.error);
    assert_true(shows(got.pixels[0], FRAMES - 1) && shows(got.pixels[1], 0) &&
                shows(got.pixels[2], FRAMES - 2));
    yf_video_close(video);
}

static int64_t frame_at(yf_video *video, double time, yf_lookup lookup)
{
    int64_t index;
    yf_error error;
    if (yf_video_find(video, &time, 1, &lookup, &index, &error) == YF_OK)
        return index;
    assert_int_equal(error.cause, isnan(time) ? YF_CAUSE_OTHER : YF_CAUSE_NO_SUCH_FRAME);
    return -1;
}

static void times_become_frames(NO_STATE)
{
    yf_video *video = open_video("a.mp4");
    const yf_lookup shown = {0}, nearest = {YF_MATCH_NEAREST};
    const struct {
        double time;
        yf_lookup lookup;
        int64_t index;
    } cases[] = {
        {0.079, shown, 1},
        {0.0799, shown, 2},
        {0.059, nearest, 1},
        {0.06, nearest, 1},
        {0.061, nearest, 2},
        {2.399, shown, 59},
        {2.4, shown, -1},
        {2.4, nearest, -1},
        {-0.01, nearest, -1},
        {NAN, shown, -1},
        {INFINITY, {.repeats_last = true}, 59},
        {0.05, {YF_MATCH_NEAREST, .tolerance = 0.01}, 1},
        {0.051, {YF_MATCH_NEAREST, .tolerance = 0.01}, -1},
        {0.04 * 3, {.has_tolerance = true}, 3},
        {0.121, {.has_tolerance = true}, -1},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        if (frame_at(video, cases[i].time, cases[i].lookup) != cases[i].index)
            fail_msg("case %zu, at %g s", i, cases[i].time);
    yf_video_close(video);
}

static void key_frames_are_selected_and_nothing_else_is_decoded(NO_STATE)
{
    yf_video *video = open_video("a.mp4");
    int64_t indices[MOST];
    size_t count;
    yf_error error;
    const yf_selection select = {.start = 5, .key_frames = true, .evenly = 3};
    assert_ok(yf_video_select(video, &select, indices, MOST, &count, &error), error);
    assert_int_equal(count, 3);
    assert_memory_equal(indices, ((int64_t[]){10, 30, 50}), 3 * sizeof *indices);
    yf_video_close(video);

    ffmpeg("-i a.mp4 -c copy a.ts");
    const char *names[] = {"a.mp4", "a.ts", pipe_from("a.ts")};
    for (size_t i = 0; i < COUNT(names); i++) {
        clip keys = try_reading((yf_input){names[i], .select.key_frames = true},
                                (yf_job){.dst = gray}, (yf_reader_options){.threads = 1});
        assert_int_equal(keys.count, 6);
        for (size_t k = 0; k < keys.count; k++)
            assert_true(keys.frames[k].index == (int64_t)k * 10 &&
                        shows(pixels_of(&keys, k), (int64_t)k * 10));
        assert_in_range(keys.status.decoded, 6, 7); /* the first may be decoded twice */
        free_clip(&keys);
    }
}

/* ---- Less work ---- */

static int64_t frames_decoded(const char *name, yf_selection select)
{
    clip read = try_reading((yf_input){name, .select = select}, (yf_job){.dst = gray},
                            (yf_reader_options){.threads = 1, .decoder = YF_DECODER_SOFTWARE});
    assert_int_equal(read.status.state, YF_INPUT_ENDED);
    free_clip(&read);
    return read.status.decoded;
}

/* A count may include frame 0, which a reader decodes to describe its input. */
static void frames_that_nothing_needs_are_not_decoded(NO_STATE)
{
    ffmpeg("-i a.mp4 -c copy a.mkv");
    const char *names[] = {"a.mp4", "a.mkv"};
    for (size_t i = 0; i < COUNT(names); i++) {
        /* A group is I B B B P B B B P P. */
        const yf_selection predicted = {.indices = (int64_t[]){38}, 1},
                           between = {.indices = (int64_t[]){32}, 1};
        assert_in_range(frames_decoded(names[i], predicted), 3, 4);
        assert_in_range(frames_decoded(names[i], between), 3, 4);
    }
}

static void a_list_out_of_order_decodes_each_frame_once(NO_STATE)
{
    int64_t shuffled[FRAMES];
    for (int i = 0; i < FRAMES; i++)
        shuffled[i] = i * 37 % FRAMES;
    ffmpeg(PATTERN "-frames:v %d" H264 "-x264-params scenecut=0:keyint=10:interlaced=1 i.ts",
           FRAMES);
    assert_in_range(frames_decoded("a.mp4", (yf_selection){.indices = shuffled, FRAMES}), FRAMES,
                    FRAMES + 1);
    assert_in_range(frames_decoded("i.ts", (yf_selection){.step = -1}), FRAMES, FRAMES + 1);
}

typedef struct counted_file {
    bytes file;
    atomic_llong read;
    atomic_int failure, delay;
} counted_file;

static int64_t read_counted(void *user, void *buffer, int64_t size, int64_t position)
{
    counted_file *counted = user;
    nanosleep(&(struct timespec){0, counted->delay}, NULL);
    if (counted->failure)
        return -counted->failure;
    memcpy(buffer, counted->file.data + position, (size_t)size);
    counted->read += size;
    return size;
}

static yf_video *open_counted(counted_file *counted)
{
    *counted = (counted_file){load("a.mp4")};
    const yf_input input = {.bytes = {NULL, (int64_t)counted->file.size, read_counted, counted}};
    return yf_video_open(&input, NULL, NULL);
}

static void calls_for_one_frame_after_another_decode_on(NO_STATE)
{
    counted_file counted;
    yf_video *video = open_counted(&counted);
    assert_true(gives(video, 0));
    counted.read = 0;
    for (int64_t i = 1; i < FRAMES; i++)
        assert_true(gives(video, i));
    /* Seeking for each would read the file over five times. */
    assert_in_range(counted.read, 1, 2 * counted.file.size);
    yf_video_close(video);
    free(counted.file.data);
}

/* ---- Batches ---- */

static void each_clip_has_its_own_settings_and_stride(NO_STATE)
{
    static uint8_t halves[2][2][SIZE / 2]; /* frames, then clips */
    yf_video *video = open_video("a.mp4");
    yf_job jobs[2];
    yf_clip clips[2];
    yf_error error;
    const int64_t indices[] = {17, 41};
    for (int i = 0; i < 2; i++) {
        yf_settings *settings = yf_settings_new(~0U, YF_SPELL_NAMES, NULL);
        assert_ok(yf_settings_set(settings, "crop", i ? "0,72,192,72" : "0,0,192,72", &error),
                  error);
        jobs[i] = job_into(halves[0][i]);
        jobs[i].dst.height = HEIGHT / 2;
        clips[i] = (yf_clip){video, indices, 2, &jobs[i], settings, .dst_stride = SIZE};
    }
    assert_ok(yf_read_clips(pool, clips, 2, NULL, NULL, &error), error);
    for (int i = 0; i < 2; i++) {
        assert_true(shows((const uint8_t *)halves[i], indices[i]));
        yf_settings_free((yf_settings *)clips[i].settings);
    }
    yf_video_close(video);
}

static void a_bad_clip_becomes_zeros_and_leaves_the_rest(NO_STATE)
{
    static shots got;
    shell("cp a.mp4 gone.mp4");
    yf_video *videos[] = {open_video("gone.mp4"), open_video("a.mp4"), NULL};
    shell("rm gone.mp4");
    const int64_t indices[][2] = {{1, 2}, {55, 7}, {0, 0}, {7, 99}};
    yf_error errors[4];
    yf_job jobs[4];
    yf_clip clips[4];
    memset(got.pixels, 77, sizeof got.pixels);
    for (size_t i = 0; i < 4; i++) {
        jobs[i] = job_into(got.pixels[2 * i]);
        clips[i] = (yf_clip){videos[i == 3 ? 1 : i], indices[i], 2, &jobs[i], NULL,
                             &got.frames[2 * i],     &errors[i]};
    }
    assert_ok(yf_read_clips(pool, clips, 4, NULL, NULL, &got.error), got.error);
    assert_int_equal(errors[0].system_error, ENOENT);
    assert_contains(errors[0].message, "gone.mp4: ");
    assert_int_equal(errors[1].status, YF_OK);
    assert_int_equal(errors[2].status, YF_ERROR_INVALID);
    assert_int_equal(errors[3].cause, YF_CAUSE_NO_SUCH_FRAME);
    static const uint8_t zeros[SIZE];
    for (size_t i = 0; i < MOST; i++) {
        assert_true(i / 2 == 1 ? shows(got.pixels[i], indices[1][i % 2])
                               : !memcmp(got.pixels[i], zeros, SIZE));
        assert_int_equal(got.frames[i].is_damaged, i / 2 != 1);
        assert_int_equal(got.frames[i].input, i / 2);
    }

    clips[0].error = NULL;
    assert_int_equal(yf_read_clips(pool, clips, 2, NULL, NULL, &got.error), YF_ERROR_IO);
    assert_int_equal(got.error.job, 0);
    yf_video_close(videos[0]);
    yf_video_close(videos[1]);
}

static void every_format_can_be_cleared(NO_STATE)
{
    static uint8_t slots[2 * 16 * 6 * 4];
    static const uint8_t zeros[sizeof slots];
    for (yf_format format = 1; yf_format_describe(format); format++) {
        const yf_job job = {.dst = yf_image_packed(format, 6, 4, slots)};
        yf_error error, cause;
        memset(slots, 77, sizeof slots);
        assert_ok(yf_read_clips(pool, &(yf_clip){.count = 2, &job, .error = &cause}, 1, NULL, NULL,
                                &error),
                  error);
        const yf_format_info *info = yf_format_describe(format);
        const bool has_filler =
            strstr(info->name, "x2") || (!info->has_alpha && info->component[3].step); /* of ones */
        if (memcmp(slots, zeros, has_filler ? 3 : 2 * yf_image_size(format, 6, 4)) != 0)
            fail_msg("%s", info->name);
    }
}

static void a_video_tells_of_its_guesses_once(NO_STATE)
{
    static shots got;
    yf_video *video = open_video("a.mp4");
    for (int call = 0; call < 2; call++)
        assert_ok(shoot(video, (int64_t[]){5, 25, 45}, 3, &got), got.error);
    assert_int_equal(got.notices.count[YF_NOTICE_GUESSED], 1);
    assert_contains(got.notices.text[YF_NOTICE_GUESSED], "a.mp4: colour is untagged");
    assert_int_equal(got.notices.count[YF_NOTICE_CHANGED] + got.notices.count[YF_NOTICE_DAMAGED],
                     0);
    yf_video_close(video);
}

/* ---- Trouble ---- */

static void a_pipe_is_refused_unread(NO_STATE)
{
    yf_error error;
    assert_null(yf_video_open(&(yf_input){pipe_from(NULL)}, NULL, &error));
    assert_contains(error.message, "fifo: it can be read only once");
}

static void a_file_that_changes_gives_an_error_and_no_other_frame(NO_STATE)
{
    static shots got;
    const struct {
        const char *name, *options;
        yf_raw raw;
    } kinds[] = {{"b.mp4", H264},
                 {"b.mkv", H264},
                 {"b.png", "-update 1"},
                 {"b.raw", "-f rawvideo -pix_fmt gray", {YF_FORMAT_GRAY, WIDTH, HEIGHT}}};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        const char *name = kinds[i].name;
        ffmpeg(PATTERN "-frames:v 5 %s old.%s -frames:v 5 -vf vflip %s new.%s", kinds[i].options,
               name, kinds[i].options, name);
        const char *changes[] = {"cp new.$0 x && mv x $0", "cat new.$0 > $0", "truncate -s 500 $0"};
        for (size_t way = 0; way < 2 * COUNT(changes); way++) {
            shell("cp old.%s %s", name, name);
            const yf_input input = {name, .raw = kinds[i].raw};
            yf_video *video = yf_video_open(&input, NULL, NULL);
            if (way % 2) /* then a cursor has the file open */
                assert_ok(shoot(video, (int64_t[]){0}, 1, &got), got.error);
            shell("sh -c '%s' %s", changes[way / 2], name);
            assert_int_equal(shoot(video, (int64_t[]){-1}, 1, &got), YF_ERROR_IO);
            assert_contains(got.error.message, name);
            yf_video *again = way / 2 ? NULL : yf_video_open(&input, NULL, NULL);
            assert_true(yf_video_fingerprint(again) != yf_video_fingerprint(video));
            yf_video_close(again);
            yf_video_close(video);
        }
    }
}

static void a_series_notices_a_file_that_changes(NO_STATE)
{
    static shots got;
    const char *changes[] = {"cp 1.png 3.png", "mv 1.png 9.png", "rm 3.png"};
    ffmpeg(PATTERN "-frames:v 4 old%%d.png");
    for (size_t way = 0; way < 2 * COUNT(changes); way++) {
        shell("rm -rf series && mkdir series && for i in 1 2 3 4; do cp -p old$i.png "
              "series/$i.png; done");
        yf_video *video = open_video("series"), *twin = open_video("series");
        assert_true(yf_video_fingerprint(twin) == yf_video_fingerprint(video));
        yf_video_close(twin);
        if (way % 2) /* then a cursor has listed the files */
            assert_ok(shoot(video, (int64_t[]){1}, 1, &got), got.error);
        shell("cd series && %s", changes[way / 2]);
        const bool is_still_there = way == 3;
        assert_int_equal(shoot(video, (int64_t[]){2}, 1, &got),
                         is_still_there ? YF_OK : YF_ERROR_IO);
        if (!is_still_there)
            assert_string_equal(got.error.message, "series: it changed while it was open");
        twin = open_video("series");
        assert_true(yf_video_fingerprint(twin) != yf_video_fingerprint(video));
        yf_video_close(twin);
        yf_video_close(video);
    }
}

/* Raw frames of one value, which turns into another when frame 1 is read. */
static int64_t read_fickle(void *value, void *buffer, int64_t size, int64_t position)
{
    uint8_t *own = value;
    if (own[1] && position + size > SIZE && size > 2048)
        own[0] = own[1];
    memset(buffer, own[0], (size_t)size);
    return size;
}

static void a_change_during_a_call_fails_every_clip_that_it_may_have_reached(NO_STATE)
{
    static shots got;
    uint8_t value[2] = {50};
    const yf_input input = {.raw = {YF_FORMAT_GRAY, WIDTH, HEIGHT},
                            .bytes = {NULL, 4L * SIZE, read_fickle, value}};
    yf_video *video = yf_video_open(&input, NULL, NULL);
    yf_decoder_pool *lone =
        yf_decoder_pool_open(context, &(yf_decoder_pool_options){.threads = 1}, NULL);
    value[1] = 90;
    yf_error errors[2];
    const yf_job jobs[] = {job_into(got.pixels[0]), job_into(got.pixels[1])};
    const yf_clip clips[] = {{video, (int64_t[]){2}, 1, &jobs[0], .error = &errors[0]},
                             {video, (int64_t[]){3}, 1, &jobs[1], .error = &errors[1]}};
    assert_ok(yf_read_clips(lone, clips, 2, NULL, NULL, &got.error), got.error);
    for (int i = 0; i < 2; i++)
        assert_int_equal(errors[i].status, YF_ERROR_IO);
    yf_decoder_pool_close(lone);
    yf_video_close(video);
}

static void a_reader_goes_on_when_its_file_loses_its_name(NO_STATE)
{
    static shots got;
    const char *names[] = {"b.mp4", "b.mkv", "b.ts"};
    const char *changes[] = {"rm $0", "mv $0 x", "echo other > x && mv x $0"};
    ffmpeg("-i a.mp4 -c copy old.b.mp4 -c copy old.b.mkv -c copy old.b.ts");
    for (size_t way = 0; way < COUNT(names) * COUNT(changes); way++) {
        const char *name = names[way / COUNT(changes)];
        shell("cp old.%s %s", name, name);
        int64_t list[4 * FRAMES]; /* more than a reader decodes ahead */
        for (size_t i = 0; i < COUNT(list); i++)
            list[i] = (int64_t)i / 4;
        const yf_input input = {name, .select = {.indices = list, COUNT(list)}};
        yf_reader *reader = yf_reader_open(context, &input, 1, NULL, &got.error);
        const yf_job job = job_into(got.pixels);
        for (size_t i = 0, count; i < COUNT(list); i++) {
            assert_ok(yf_read(reader, &job, got.frames, 1, &count, NULL, &got.error), got.error);
            assert_true(count == 1 && shows(got.pixels[0], list[i]));
            if (!i)
                shell("sh -c '%s' %s", changes[way % COUNT(changes)], name);
        }
        yf_reader_close(reader);
    }
}

static int is_cancelled(void *asked) { return ++*(int *)asked; }

static void a_video_outlives_a_failed_read_and_a_cancelled_one(NO_STATE)
{
    static shots got;
    counted_file counted;
    yf_video *video = open_counted(&counted);
    counted.failure = ENETDOWN;
    assert_int_equal(shoot(video, (int64_t[]){9, 29}, 2, &got), YF_ERROR_IO);
    assert_int_equal(got.error.system_error, ENETDOWN);
    counted.failure = 0;
    assert_true(gives(video, 29));

    int asked = 0;
    const yf_job job = job_into(got.pixels);
    const yf_clip far = {video, (int64_t[]){9, 19, 39, 59}, 4, &job};
    counted.delay = 60000000;
    assert_int_equal(
        yf_read_clips(pool, &far, 1, &(yf_observer){NULL, is_cancelled, &asked}, NULL, &got.error),
        YF_ERROR_IO);
    assert_int_equal(got.error.system_error, ECANCELED);
    assert_int_equal(asked, 1);
    counted.delay = 0;
    assert_true(gives(video, 59));
    yf_video_close(video);
    free(counted.file.data);
}

/* ---- Processes and threads ---- */

static void many_open_videos_hold_few_descriptors(NO_STATE)
{
    enum { VIDEOS = 100, SHELF = 32 };
    yf_video *videos[VIDEOS];
    yf_input inputs[VIDEOS];
    for (int i = 0; i < VIDEOS; i++)
        inputs[i] = (yf_input){"a.mp4"};
    const int before = count_descriptors();
    yf_video_open_all(inputs, VIDEOS, true, NULL, videos, NULL);
    assert_int_equal(count_descriptors(), before);
    for (int i = 0; i < VIDEOS; i++)
        assert_true(gives(videos[i], i % 6 * 10L));
    if (!on_gpu()) /* whose driver opens its own */
        assert_in_range(count_descriptors(), before, before + SHELF);
    for (int i = 0; i < VIDEOS; i++)
        yf_video_close(videos[i]);
    if (!on_gpu())
        assert_int_equal(count_descriptors(), before);
}

static void *read_around(void *shared)
{
    static atomic_int seed;
    bool is_right = true;
    for (int i = 0; i < 12; i++) {
        yf_video *own = i % 3 ? NULL : yf_video_open(&(yf_input){"a.mp4"}, NULL, NULL);
        is_right &= gives(own ? own : shared, (seed += 23) % FRAMES);
        yf_video_close(own);
    }
    return is_right ? shared : NULL;
}

static void threads_share_a_video_and_a_pool(NO_STATE)
{
    yf_video *video = open_video("a.mp4");
    pthread_t threads[6];
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, read_around, video);
    for (size_t i = 0; i < COUNT(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    yf_video_close(video);
}

static void a_video_works_after_a_fork_and_in_another_directory(NO_STATE)
{
#ifdef _WIN32
    skip();
#else
    if (on_gpu())
        skip();
    yf_video *video = open_video("a.mp4");
    assert_true(gives(video, 11) && gives(video, 12));
    const pid_t child = fork();
    if (!child) {
        alarm(60);
        const bool is_right = !chdir("/") && gives(video, 13) && gives(video, 48);
        yf_video_close(video);
        yf_decoder_pool_close(pool);
        _exit(!is_right);
    }
    int status;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    assert_true(gives(video, 13));
    yf_video_close(video);
#endif
}

#define WITH_CLIP(function) cmocka_unit_test_setup_teardown(function, begin, end)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        WITH_CLIP(an_index_outside_is_an_error_unless_the_last_repeats),
        WITH_CLIP(times_become_frames),
        WITH_CLIP(key_frames_are_selected_and_nothing_else_is_decoded),
        WITH_CLIP(frames_that_nothing_needs_are_not_decoded),
        WITH_CLIP(a_list_out_of_order_decodes_each_frame_once),
        WITH_CLIP(calls_for_one_frame_after_another_decode_on),
        WITH_CLIP(each_clip_has_its_own_settings_and_stride),
        WITH_CLIP(a_bad_clip_becomes_zeros_and_leaves_the_rest),
        WITH_CLIP(every_format_can_be_cleared),
        WITH_CLIP(a_video_tells_of_its_guesses_once),
        WITH_CLIP(a_pipe_is_refused_unread),
        WITH_CLIP(a_file_that_changes_gives_an_error_and_no_other_frame),
        WITH_CLIP(a_series_notices_a_file_that_changes),
        WITH_CLIP(a_change_during_a_call_fails_every_clip_that_it_may_have_reached),
        WITH_CLIP(a_reader_goes_on_when_its_file_loses_its_name),
        WITH_CLIP(a_video_outlives_a_failed_read_and_a_cancelled_one),
        WITH_CLIP(many_open_videos_hold_few_descriptors),
        WITH_CLIP(threads_share_a_video_and_a_pool),
        WITH_CLIP(a_video_works_after_a_fork_and_in_another_directory),
    };
    return RUN_IN_SCRATCH(tests, argc, argv);
}
