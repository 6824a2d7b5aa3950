/* One live stream, through a reader with its defaults. A frame leaves FFmpeg's parser only when the
 * next one begins, so the last that a camera has sent is still to come. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "watch.h"

static camera lens;

static yf_input_status status_of(yf_reader *reader) { return yf_reader_status(reader, 0); }

static void finish(yf_reader *reader)
{
    yf_reader_close(reader);
    camera_stop(&lens);
}

/* ---- The start ---- */

static void it_starts_at_a_whole_key_frame(NO_STATE)
{
    for (footage_kind kind = 0; kind < FOOTAGE_KINDS; kind++) {
        camera_start(&lens, footage_of(kind),
                     (camera_options){.first_frame = 3, .sends_sets_once = kind % 2});
        yf_reader *reader = watch((yf_input){lens.url, .keep = YF_KEEP_ALL});
        camera_film(&lens, 50);
        for (int i = 0; i < 15; i++) {
            const yf_frame frame = next_frame(reader);
            assert_int_equal(identify(&frame, kind), KEY_INTERVAL + i);
            assert_int_equal(frame.index, i);
            assert_float_equal(frame.time, i / 25.0, 1e-4);
        }
        yf_video_info info;
        assert_int_equal(yf_reader_info(reader, 0, &info, NULL), YF_OK);
        assert_true(info.is_live);
        assert_int_equal(info.rate_num, 25 * info.rate_den);
        assert_int_equal(status_of(reader).damaged + status_of(reader).dropped, 0);
        yf_reader_close(reader);
        assert_int_equal(heard[YF_NOTICE_DAMAGED] + heard[YF_NOTICE_DROPPED], 0);
        AWAIT(lens.teardowns == 1);
        camera_stop(&lens);
    }
}

static void no_frame_waits_for_later_ones(NO_STATE)
{
    const footage_kind kinds[] = {PLAIN, PLAIN_HEVC};
    for (size_t k = 0; k < COUNT(kinds); k++) {
        camera_start(&lens, footage_of(kinds[k]), (camera_options){0});
        yf_reader *reader = watch((yf_input){lens.url});
        camera_film(&lens, 5);
        while (next_frame(reader).index < 3)
            continue;
        for (int i = 4; i < 25; i++) {
            camera_film(&lens, 1);
            const yf_frame frame = next_frame(reader);
            assert_int_equal(identify(&frame, kinds[k]), i);
        }
        finish(reader);
    }
}

/* ---- Falling behind ---- */

static void a_slow_reader_gets_the_newest_frame(NO_STATE)
{
    camera_start(&lens, footage_of(PLAIN), (camera_options){0});
    yf_reader *reader = watch((yf_input){lens.url});
    camera_film(&lens, 9);
    AWAIT(status_of(reader).dropped == 7);
    yf_frame frame = next_frame(reader);
    assert_true(identify(&frame, PLAIN) == 7 && frame.index == 7 && frame.dropped == 7);
    assert_contains(last_heard[YF_NOTICE_DROPPED], "dropped 7 frames");

    camera_film(&lens, 2);
    AWAIT(status_of(reader).dropped == 8);
    frame = next_frame(reader);
    assert_true(identify(&frame, PLAIN) == 9 && frame.dropped == 1);
    assert_int_equal(heard[YF_NOTICE_DROPPED], 1);
    finish(reader);
    assert_contains(last_heard[YF_NOTICE_DROPPED], "dropped 8 frames");
    assert_int_equal(heard[YF_NOTICE_DAMAGED], 0);
}

/* A large batch lets frames wait for so long that the decoder falls behind too. */
static void packets_that_have_waited_are_not_decoded(NO_STATE)
{
    enum { BATCH = 29, FRAMES = 92 };
    const footage *shown = footage_of(PLAIN);
    camera_start(&lens, shown, (camera_options){.sends_reports = true});
    yf_reader *reader = watch((yf_input){lens.url});
    assert_false(yf_reader_wait(reader, BATCH, 0));
    camera_film(&lens, FRAMES - 2);
    usleep(1050000);
    camera_film(&lens, 2);
    int64_t accounted = 0;
    for (int64_t number = -1; number < FRAMES - 2;) {
        const yf_frame frame = next_frame(reader);
        number = frame.index ? camera_number_of(&frame, shown) : 0;
        accounted += 1 + frame.dropped;
        assert_int_equal(identify(&frame, PLAIN), number % FOOTAGE_FRAMES);
        assert_int_equal(accounted, number + 1);
    }
    assert_int_equal(status_of(reader).damaged, 0);
    finish(reader);
}

/* The sender blocks unless its socket is drained, since nothing is read until it has finished. */
static void what_cannot_be_kept_is_dropped_to_a_key_frame(NO_STATE)
{
    enum { FRAMES = 120, FILLER = 700000 };
    const footage_kind kinds[] = {REORDERED, OPEN_H264};
    for (size_t k = 0; k < COUNT(kinds); k++) {
        const footage *shown = footage_of(kinds[k]);
        camera_start(&lens, shown, (camera_options){.sends_reports = true, .filler = FILLER});
        yf_reader *reader = watch((yf_input){lens.url, .keep = YF_KEEP_ALL, .has_reconnect = 1});
        camera_film(&lens, FRAMES);
        camera_set_mood(&lens, CAMERA_DEAD);
        AWAIT(status_of(reader).decoded);
        int64_t returned = 0, dropped = 0, last = -1;
        yf_frame frame;
        for (size_t count; !yf_read_sources(reader, &frame, 1, &count, NULL, NULL); returned++) {
            const int64_t number = frame.index ? camera_number_of(&frame, shown) : 0;
            assert_int_equal(identify(&frame, kinds[k]), number % FOOTAGE_FRAMES);
            assert_true(number > last);
            dropped += frame.dropped;
            last = number;
        }
        assert_in_range(dropped, 1, 4 * KEY_INTERVAL);
        assert_int_equal(returned + dropped, FRAMES);
        assert_int_equal(status_of(reader).dropped, dropped);
        assert_int_equal(status_of(reader).damaged, 0);
        assert_contains(last_heard[YF_NOTICE_DROPPED], "64 MiB");
        finish(reader);
    }
}

static void frames_after_a_loss_are_flagged(NO_STATE)
{
    camera_start(&lens, footage_of(PLAIN), (camera_options){0});
    yf_reader *reader = watch((yf_input){lens.url, .keep = YF_KEEP_ALL});
    camera_film(&lens, 15);
    lens.frames_to_lose = 1;
    camera_film(&lens, 30);
    for (int i = 0; i < 23; i++) {
        const yf_frame frame = next_frame(reader);
        assert_int_equal(frame.is_damaged, i >= 15 && i < 19);
    }
    assert_int_equal(heard[YF_NOTICE_DAMAGED], 1);
    finish(reader);
}

/* ---- Times ---- */

static void frames_have_the_senders_time_or_else_ours(NO_STATE)
{
    const footage *shown = footage_of(REORDERED);
    const uint32_t wraps_at_frame_14 = -(uint32_t)(14 * 90000 / 25);
    for (int reports = 0; reports < 2; reports++) {
        const double before = (double)time(NULL);
        camera_start(&lens, shown,
                     (camera_options){.sends_reports = reports, .first_stamp = wraps_at_frame_14});
        yf_reader *reader = watch((yf_input){lens.url, .keep = YF_KEEP_ALL});
        camera_film(&lens, 55);
        for (int i = 0; i < 30; i++) {
            const yf_frame frame = next_frame(reader);
            assert_int_equal(identify(&frame, REORDERED), i);
            assert_true(frame.has_sender_time == reports || (reports && !i));
            if (frame.has_sender_time)
                assert_float_equal((frame.wall_time - CAMERA_EPOCH), i / 25.0, 1e-4);
            else
                assert_true(frame.wall_time >= before && frame.wall_time < (double)time(NULL) + 1);
        }
        finish(reader);
    }
}

/* FFmpeg loses the first frame's timestamp, and the frames that come next do not always show it. */
static void the_first_frames_time_is_never_a_guess(NO_STATE)
{
    const footage *shown = footage_of(REORDERED);
    camera_start(&lens, shown, (camera_options){.sends_reports = true});
    yf_reader *reader = watch((yf_input){lens.url, .keep = YF_KEEP_ALL});
    camera_film(&lens, 3);
    usleep(300000);
    camera_film(&lens, 30);
    const yf_frame first = next_frame(reader);
    assert_int_equal(identify(&first, REORDERED), 0);
    assert_true(!first.has_sender_time || camera_number_of(&first, shown) == 0);
    for (int i = 1; i < 8; i++) {
        const yf_frame frame = next_frame(reader);
        assert_true(identify(&frame, REORDERED) == i && camera_number_of(&frame, shown) == i);
        assert_float_equal(frame.time, i / 25.0, 1e-4);
    }
    finish(reader);
}

/* ---- Losses ---- */

static void a_loss_is_never_a_clean_end(NO_STATE)
{
    const struct {
        camera_mood mood;
        double timeout, reconnect;
        const char *words;
    } losses[] = {{CAMERA_DEAD, 0, 0, "the connection was closed"},
                  {CAMERA_DEAD, 0, 0.3, "Connection refused; gave up after 0.3 s"},
                  {CAMERA_SILENT, 1, 0, "timed out: no data for 1 s"}};
    for (size_t i = 0; i < COUNT(losses); i++) {
        camera_start(&lens, footage_of(PLAIN), (camera_options){0});
        yf_reader *reader =
            watch((yf_input){lens.url, .timeout = losses[i].timeout, .keep = YF_KEEP_ALL,
                             .reconnect = losses[i].reconnect, .has_reconnect = 1});
        camera_film(&lens, 12);
        camera_set_mood(&lens, losses[i].mood);
        assert_contains(await_failure(reader).message, losses[i].words);
        /* The frame that may be incomplete is left out. */
        assert_int_equal(status_of(reader).returned, losses[i].mood == CAMERA_DEAD ? 12 : 11);
        assert_int_equal(status_of(reader).damaged, 0);
        finish(reader);
    }
}

static void it_goes_on_after_an_outage(NO_STATE)
{
    camera_start(&lens, footage_of(PLAIN), (camera_options){0});
    camera_set_mood(&lens, CAMERA_DEAD);
    yf_reader *reader =
        watch((yf_input){lens.url, .select = {.step = 3, .stop = 19}, .keep = YF_KEEP_ALL});
    AWAIT(!yf_reader_wait(reader, 0, 0.01) && heard[YF_NOTICE_DISCONNECTED]);
    assert_contains(last_heard[YF_NOTICE_DISCONNECTED], "Connection refused; trying again");
    assert_int_equal(status_of(reader).connection, YF_RECONNECTING);
    assert_int_equal(status_of(reader).error.system_error, ECONNREFUSED);
    camera_set_mood(&lens, CAMERA_WELL);
    camera_film(&lens, 10);
    camera_set_mood(&lens, CAMERA_DEAD);
    for (int i = 0; i < 10; i += 3)
        assert_int_equal(next_frame(reader).index, i);

    AWAIT(status_of(reader).connection == YF_RECONNECTING);
    usleep(700000);
    lens.next_footage = footage_of(PLAIN_HEVC);
    camera_set_mood(&lens, CAMERA_WELL);
    camera_film(&lens, 30);
    for (int i = 12; i < 19; i += 3) {
        const yf_frame frame = next_frame(reader);
        assert_true(frame.index == i && identify(&frame, PLAIN_HEVC) == i && frame.time > 1);
    }
    AWAIT(status_of(reader).state == YF_INPUT_ENDED);
    assert_true(status_of(reader).reconnections == 1 && !status_of(reader).error.status);
    assert_true(heard[YF_NOTICE_DISCONNECTED] == 2 && heard[YF_NOTICE_RECONNECTED] == 2);
    assert_contains(last_heard[YF_NOTICE_CHANGED], "is back as 160x144");
    assert_int_equal(heard[YF_NOTICE_GUESSED], 1);
    finish(reader);
}

static void a_wrong_password_is_not_tried_again(NO_STATE)
{
    camera_start(&lens, footage_of(PLAIN), (camera_options){.login = "me:right"});
    char url[96];
    snprintf(url, sizeof url, "rtsp://me:wrong@127.0.0.1:%d/", lens.port);
    yf_reader *reader = watch((yf_input){url, .reconnect = INFINITY});
    const yf_error error = await_failure(reader);
    assert_contains(error.message, "401");
    assert_null(strstr(error.message, "wrong"));
    assert_true(error.system_error == EACCES && lens.refusals == 1);
    yf_reader_close(reader);

    snprintf(url, sizeof url, "rtsp://me:right@127.0.0.1:%d/", lens.port);
    reader = watch((yf_input){url, .reconnect = INFINITY});
    camera_film(&lens, 8);
    camera_set_mood(&lens, CAMERA_DEAD);
    lens.options.login = "me:changed";
    camera_set_mood(&lens, CAMERA_WELL);
    assert_contains(await_failure(reader).message, "401");
    assert_int_equal(lens.refusals, 1 + 3);
    finish(reader);
}

static void a_recording_drops_nothing_and_may_end(NO_STATE)
{
    for (int duration = 1; duration <= 9; duration += 8) {
        camera_start(&lens, footage_of(PLAIN), (camera_options){.duration = duration});
        yf_reader *reader = watch((yf_input){lens.url});
        camera_film(&lens, 25);
        camera_set_mood(&lens, CAMERA_DEAD);
        usleep(300000);
        for (int i = 0; i < 25; i++) {
            const yf_frame frame = next_frame(reader);
            assert_true(identify(&frame, PLAIN) == i && frame.wall_time == 0);
        }
        if (duration == 9)
            assert_contains(await_failure(reader).message, "closed after 1.0 of 9.0 s");
        else
            AWAIT(yf_reader_wait(reader, 2, 1) && status_of(reader).returned >= 25 &&
                  !yf_read_sources(reader, (yf_frame[2]){0}, 2, &(size_t){0}, NULL, NULL) &&
                  status_of(reader).state == YF_INPUT_ENDED);
        finish(reader);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(it_starts_at_a_whole_key_frame),
        TEST(no_frame_waits_for_later_ones),
        TEST(a_slow_reader_gets_the_newest_frame),
        TEST(packets_that_have_waited_are_not_decoded),
        TEST(what_cannot_be_kept_is_dropped_to_a_key_frame),
        TEST(frames_after_a_loss_are_flagged),
        TEST(frames_have_the_senders_time_or_else_ours),
        TEST(the_first_frames_time_is_never_a_guess),
        TEST(a_loss_is_never_a_clean_end),
        TEST(it_goes_on_after_an_outage),
        TEST(a_wrong_password_is_not_tried_again),
        TEST(a_recording_drops_nothing_and_may_end),
    };
    return RUN_IN_SCRATCH(tests, argc, argv);
}
