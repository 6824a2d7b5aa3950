#include "watch.h"

#include <stdio.h>
#include <string.h>

#define X264 " -c:v libx264 -preset veryfast -x264-params scenecut=0:b-adapt=0:threads=1:"
#define X265 HEVC ":scenecut=0:pools=none:frame-threads=1:"

int heard[NOTICE_KINDS];
char last_heard[NOTICE_KINDS][512];

const footage *footage_of(footage_kind kind)
{
    static const char *const encodings[FOOTAGE_KINDS] = {
        [PLAIN] = X264 "bframes=0",     [LARGER] = "-s 256x160" X264 "bframes=0",
        [REORDERED] = X264 "bframes=3", [OPEN_H264] = X264 "bframes=3:open-gop=1",
        [OPEN_HEVC] = X265 "bframes=3", [PLAIN_HEVC] = "-s 160x144" X265 "bframes=0:open-gop=0",
    };
    static footage made[FOOTAGE_KINDS];
    if (!made[kind].count) {
        char name[16];
        snprintf(name, sizeof name, "%d.ts", kind);
        ffmpeg(PATTERN "-frames:v %d -g %d %s %s", FOOTAGE_FRAMES, KEY_INTERVAL, encodings[kind],
               name);
        assert_true(footage_load(&made[kind], name));
    }
    return &made[kind];
}

static void hear(void *user, yf_notice_kind kind, int32_t input, const char *message)
{
    (void)user, (void)input;
    heard[kind]++;
    snprintf(last_heard[kind], sizeof last_heard[kind], "%s", message);
}

yf_reader_options heeding(yf_reader_options options)
{
    memset(heard, 0, sizeof heard);
    options.notify = hear;
    return options;
}

yf_reader *watch(yf_input input)
{
    yf_error error;
    const yf_reader_options options = heeding((yf_reader_options){0});
    yf_reader *reader = yf_reader_open(context, &input, 1, &options, &error);
    assert_ok(reader ? YF_OK : error.status, error);
    return reader;
}

yf_frame next_frame(yf_reader *reader)
{
    yf_frame frame;
    size_t count;
    yf_error error;
    assert_true(yf_reader_wait(reader, 1, 60));
    assert_ok(yf_read_sources(reader, &frame, 1, &count, NULL, &error), error);
    assert_int_equal(count, 1);
    return frame;
}

int identify(const yf_frame *frame, footage_kind kind)
{
    const int number = footage_find(footage_of(kind), context, &frame->src);
    assert_false(frame->is_damaged);
    assert_true(number >= 0);
    return number;
}

yf_error await_failure(yf_reader *reader)
{
    yf_frame frame;
    size_t count = 1;
    yf_error error;
    while (yf_read_sources(reader, &frame, 1, &count, NULL, &error) == YF_OK)
        assert_int_equal(count, 1);
    assert_int_equal(yf_reader_status(reader, 0).state, YF_INPUT_FAILED);
    return error;
}
