/* Sets of cameras. */
#include <stdio.h>
#include <string.h>

#include "watch.h"

enum { CAPACITY = 8 };

static camera door, yard;
static yf_frame frames[CAPACITY];

static yf_reader *open_set(yf_reader_options options)
{
    yf_error error;
    options = heeding(options);
    yf_reader *cameras = yf_cameras_open(context, &options, &error);
    assert_ok(cameras ? YF_OK : error.status, error);
    return cameras;
}

static int32_t add(yf_reader *cameras, const char *name, const char *url)
{
    yf_error error;
    const int32_t number = yf_cameras_add(cameras, name, &(yf_input){url}, &error);
    assert_ok(number >= 0 ? YF_OK : error.status, error);
    return number;
}

static size_t read_batch(yf_reader *cameras, size_t capacity)
{
    size_t count;
    yf_error error;
    assert_true(yf_reader_wait(cameras, capacity, 60));
    assert_ok(yf_read_sources(cameras, frames, capacity, &count, NULL, &error), error);
    return count;
}

static void a_batch_has_the_newest_frame_of_each(NO_STATE)
{
    camera_start(&door, footage_of(PLAIN), (camera_options){.sends_reports = true});
    camera_start(&yard, footage_of(PLAIN_HEVC), (camera_options){0});
    yf_reader *cameras = open_set((yf_reader_options){0});
    assert_false(yf_reader_wait(cameras, CAPACITY, 0.01));
    assert_int_equal(add(cameras, "door", door.url), 0);
    assert_int_equal(add(cameras, "yard", yard.url), 1);
    assert_int_equal(yf_cameras_status(cameras, "door").connection, YF_CONNECTING);
    camera_film(&door, 9);
    camera_film(&yard, 7);
    AWAIT(yf_cameras_status(cameras, "door").dropped == 7 &&
          yf_cameras_status(cameras, "yard").dropped == 5);
    assert_int_equal(read_batch(cameras, CAPACITY), 2);
    assert_string_equal(frames[0].camera, "door");
    assert_string_equal(frames[1].camera, "yard");
    assert_true(identify(&frames[0], PLAIN) == 7 && identify(&frames[1], PLAIN_HEVC) == 5);
    assert_int_equal(camera_number_of(&frames[0], footage_of(PLAIN)), 7);
    const yf_input_status status = yf_cameras_status(cameras, "door");
    assert_true(status.connection == YF_CONNECTED && status.rate > 0 && status.lag > 0);

    /* Neither one that is silent nor one that is dead holds up the other. */
    for (int i = 8; i < 12; i++) {
        if (i == 10)
            camera_set_mood(&yard, CAMERA_DEAD);
        camera_film(&door, 1);
        while (read_batch(cameras, CAPACITY) && frames[0].input == 1)
            continue;
        assert_int_equal(identify(&frames[0], PLAIN), i);
    }
    AWAIT(yf_cameras_status(cameras, "yard").connection == YF_RECONNECTING);
    assert_true(yf_cameras_status(cameras, "yard").rate == 0);
    yf_reader_close(cameras);
    assert_contains(last_heard[YF_NOTICE_DISCONNECTED], "yard: rtsp://127.0.0.1:");
    camera_stop(&door);
    camera_stop(&yard);
}

static void *swap_cameras(void *cameras)
{
    usleep(50000);
    yf_cameras_remove(cameras, "door", NULL);
    yf_cameras_add(cameras, "door", &(yf_input){yard.url}, NULL);
    return NULL;
}

static void cameras_come_and_go_while_a_read_waits(NO_STATE)
{
    camera_start(&door, footage_of(PLAIN), (camera_options){0});
    camera_start(&yard, footage_of(LARGER), (camera_options){.is_paced = true});
    yf_reader *cameras = open_set((yf_reader_options){0});
    add(cameras, "door", door.url);
    AWAIT(door.is_playing);
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, swap_cameras, cameras), 0);
    assert_int_equal(read_batch(cameras, CAPACITY), 1);
    pthread_join(other, NULL);
    AWAIT(door.teardowns == 1);

    /* What a read has lent outlasts its camera. */
    assert_int_equal(yf_cameras_remove(cameras, "door", NULL), YF_OK);
    assert_string_equal(frames[0].camera, "door");
    identify(&frames[0], LARGER);
    assert_false(yf_reader_wait(cameras, CAPACITY, 0.01));
    assert_int_equal(yf_reader_status(cameras, 0).state, YF_INPUT_FAILED);
    assert_int_equal(add(cameras, "again", door.url), 0);
    yf_reader_cancel(cameras);
    assert_int_equal(read_batch(cameras, CAPACITY), 0);
    yf_reader_close(cameras);
    camera_stop(&door);
    camera_stop(&yard);
}

static void a_camera_switches_to_key_frames_and_back(NO_STATE)
{
    camera_start(&door, footage_of(PLAIN), (camera_options){0});
    yf_reader *cameras = open_set((yf_reader_options){.threads = 1, .keeps_all = 1});
    add(cameras, "door", door.url);
    camera_film(&door, 6);
    while (next_frame(cameras).index < 4)
        continue;
    assert_int_equal(yf_cameras_set_key_frames(cameras, "door", 1, NULL), YF_OK);
    assert_true(yf_cameras_status(cameras, "door").has_only_keys);
    for (int key = 10; key <= 30; key += 10) {
        camera_film(&door, key == 10 ? 7 : 10);
        yf_frame frame = next_frame(cameras);
        if (frame.index == 5) /* which was being waited for */
            frame = next_frame(cameras);
        assert_int_equal(frame.index, key);
        assert_int_equal(identify(&frame, PLAIN), key);
        assert_float_equal(frame.time, key / 25.0, 1e-4);
    }
    assert_in_range(yf_cameras_status(cameras, "door").decoded, 8, 9);

    assert_int_equal(yf_cameras_set_key_frames(cameras, "door", 0, NULL), YF_OK);
    camera_film(&door, 15);
    for (int64_t index = 0, run = 0; run < 4; run = index >= 40 ? run + 1 : 0) {
        const yf_frame frame = next_frame(cameras);
        index = frame.index;
        assert_int_equal(identify(&frame, PLAIN), index % FOOTAGE_FRAMES);
        assert_true(index < 40 || index == 40 + run);
    }
    assert_int_equal(yf_cameras_status(cameras, "door").damaged, 0);
    yf_reader_close(cameras);
    camera_stop(&door);
}

static void files_play_in_step_and_small_batches_are_fair(NO_STATE)
{
    footage_of(PLAIN);
    for (size_t capacity = 2; capacity <= 3; capacity++) {
        yf_reader *cameras = open_set((yf_reader_options){0});
        add(cameras, "a", "0.ts");
        add(cameras, "b", "0.ts");
        add(cameras, "c", "0.ts");
        int taken[3] = {0};
        for (size_t count; (count = read_batch(cameras, capacity));) {
            assert_true(capacity < 3 || count == 3);
            assert_true(count < 2 || frames[0].input != frames[1].input);
            for (size_t i = 0; i < count; i++)
                assert_int_equal(identify(&frames[i], PLAIN), taken[frames[i].input]++);
        }
        assert_int_equal(taken[0] + taken[1] + taken[2], 3 * FOOTAGE_FRAMES);
        assert_int_equal(yf_cameras_status(cameras, "b").state, YF_INPUT_ENDED);
        yf_reader_close(cameras);
    }
}

static void a_camera_has_a_job_of_its_own(NO_STATE)
{
    enum { SIDE = 16 };
    uint8_t batch[2][SIDE * SIDE];
    footage_of(PLAIN);
    const yf_job job = {.dst = yf_image_packed(YF_FORMAT_GRAY, SIDE, SIDE, batch)};
    const yf_job cropping = {.dst = job.dst, .crop = yf_make_rect(32, 16, 64, 64)};
    clip whole = read_clip((yf_input){"0.ts"}, job), part = read_clip((yf_input){"0.ts"}, cropping);
    yf_reader *cameras = open_set((yf_reader_options){0});
    add(cameras, "whole", "0.ts");
    add(cameras, "part", "0.ts");
    for (size_t i = 0, count; i < 2; i++) {
        assert_int_equal(yf_cameras_set_job(cameras, "part", i ? NULL : &cropping, NULL), YF_OK);
        assert_int_equal(yf_read(cameras, &job, frames, 2, &count, NULL, NULL), YF_OK);
        assert_memory_equal(batch[0], pixels_of(&whole, i), sizeof batch[0]);
        assert_memory_equal(batch[1], pixels_of(i ? &whole : &part, i), sizeof batch[1]);
    }
    yf_reader_close(cameras);
    free_clip(&whole);
    free_clip(&part);
}

static void mistakes_are_named(NO_STATE)
{
    yf_error error;
    size_t count;
    yf_reader *cameras = open_set((yf_reader_options){0});
    add(cameras, "typo", "missing.mp4");
    assert_int_equal(yf_cameras_add(cameras, "typo", &(yf_input){"0.ts"}, &error), -1);
    assert_contains(error.message, "there is already a camera \"typo\"");
    assert_int_equal(yf_cameras_add(cameras, "", &(yf_input){"0.ts"}, &error), -1);
    assert_contains(error.message, "1 to 200 bytes");
    assert_int_equal(yf_cameras_add(cameras, "b", &(yf_input){"0.ts", .reconnect = -1}, &error),
                     -1);
    assert_contains(error.message, "b: reconnect is -1");
    assert_int_equal(yf_cameras_remove(cameras, "door", &error), YF_ERROR_INVALID);
    assert_contains(error.message, "there is no camera \"door\"");
    assert_int_equal(yf_cameras_status(cameras, "door").state, YF_INPUT_FAILED);

    /* The set outlives the failure of all its cameras. */
    assert_int_equal(yf_read_sources(cameras, frames, 1, &count, NULL, &error), YF_ERROR_IO);
    assert_contains(last_heard[YF_NOTICE_FAILED], "typo: missing.mp4: cannot open it");
    footage_of(PLAIN);
    add(cameras, "file", "0.ts");
    assert_int_equal(next_frame(cameras).input, 1);
    yf_reader_close(cameras);

    yf_reader *reader = watch((yf_input){"0.ts"});
    assert_int_equal(yf_cameras_add(reader, "a", &(yf_input){"0.ts"}, &error), -1);
    assert_contains(error.message, "not from yf_cameras_open");
    yf_reader_close(reader);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_batch_has_the_newest_frame_of_each),
        TEST(cameras_come_and_go_while_a_read_waits),
        TEST(a_camera_switches_to_key_frames_and_back),
        TEST(files_play_in_step_and_small_batches_are_fair),
        TEST(a_camera_has_a_job_of_its_own),
        TEST(mistakes_are_named),
    };
    return RUN_IN_SCRATCH(tests, argc, argv);
}
