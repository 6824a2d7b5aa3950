/* Several inputs at once, and inputs that stall. A mistake here hangs; nothing is timed. */
#include <arpa/inet.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "clips.h"

enum { SIDE = 32, SLOT = SIDE * SIDE * 3, BATCH = 7 };

static uint8_t batch[BATCH * SLOT];
static yf_frame frames[BATCH];

static yf_job small_job(void)
{
    return (yf_job){.dst = yf_image_packed(YF_FORMAT_RGB24, SIDE, SIDE, batch),
                    .fit = YF_FIT_LETTERBOX};
}

static yf_reader *open_reader(const yf_input *inputs, size_t count, notices *seen)
{
    yf_error error;
    const yf_reader_options options = {seen ? record_notice : NULL, seen};
    yf_reader *reader = yf_reader_open(context, inputs, count, &options, &error);
    assert_ok(reader ? YF_OK : error.status, error);
    return reader;
}

static size_t read_batch(yf_reader *reader)
{
    const yf_job job = small_job();
    size_t count;
    yf_error error;
    assert_ok(yf_read(reader, &job, frames, BATCH, &count, NULL, &error), error);
    return count;
}

/* Sends a file to its first client, and then keeps the connection open and silent. */
typedef struct server {
    int listener, client;
    bytes file;
    pthread_t thread;
    char url[40];
} server;

static void *serve(void *argument)
{
    server *camera = argument;
    camera->client = accept(camera->listener, NULL, NULL);
    send(camera->client, camera->file.data, camera->file.size, MSG_NOSIGNAL);
    return NULL;
}

static void start_server(server *camera, const char *file)
{
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    camera->listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(camera->listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(camera->listener, 1), 0);
    assert_int_equal(getsockname(camera->listener, (struct sockaddr *)&address, &size), 0);
    snprintf(camera->url, sizeof camera->url, "tcp://127.0.0.1:%d", ntohs(address.sin_port));
    camera->file = load(file);
    assert_int_equal(pthread_create(&camera->thread, NULL, serve, camera), 0);
}

static void hang_up(server *camera)
{
    pthread_join(camera->thread, NULL);
    close(camera->client);
    close(camera->listener);
    free(camera->file.data);
}

static void inputs_of_all_kinds_share_batches(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 30" H264 "a.mp4");
    ffmpeg(PATTERN "-frames:v 9 -s 320x160 -pix_fmt yuv420p10le" HEVC " b.mkv");
    ffmpeg(PATTERN "-frames:v 1 -s 31x77 c.png");
    const yf_input inputs[] = {
        {"a.mp4"}, {"b.mkv"}, {"c.png"}, {"a.mp4", .select.step = -4}, {"missing.mp4"}};
    clip alone[4];
    for (size_t i = 0; i < COUNT(alone); i++)
        alone[i] = read_clip(inputs[i], small_job());

    notices seen = {0};
    size_t taken[COUNT(alone)] = {0}, batches = 0;
    yf_reader *reader = open_reader(inputs, COUNT(inputs), &seen);
    for (size_t count; (count = read_batch(reader)); batches++) {
        for (size_t i = 0; i < count; i++) {
            const int32_t input = frames[i].input;
            assert_true(input < 4 && taken[input] < alone[input].count);
            assert_int_equal(frames[i].index, alone[input].frames[taken[input]].index);
            assert_memory_equal(batch + i * SLOT, pixels_of(&alone[input], taken[input]++), SLOT);
        }
    }
    assert_int_equal(batches, (30 + 9 + 1 + 8 + BATCH - 1) / BATCH);
    for (size_t i = 0; i < COUNT(alone); i++) {
        assert_int_equal(taken[i], alone[i].count);
        assert_int_equal(yf_reader_status(reader, i).state, YF_INPUT_ENDED);
        free_clip(&alone[i]);
    }
    assert_int_equal(yf_reader_status(reader, 4).state, YF_INPUT_FAILED);
    assert_true(seen.count[YF_NOTICE_FAILED] == 1 && seen.input[YF_NOTICE_FAILED] == 4);
    assert_contains(seen.text[YF_NOTICE_FAILED], "missing.mp4: cannot open it");
    yf_reader_close(reader);
}

static void a_read_fails_when_every_input_has(NO_STATE)
{
    const yf_input inputs[] = {{"one.mp4"}, {"two.mp4"}};
    yf_reader *reader = open_reader(inputs, 2, NULL);
    size_t count = 1;
    yf_error error;
    assert_int_equal(yf_read_sources(reader, frames, BATCH, &count, NULL, &error), YF_ERROR_IO);
    assert_int_equal(count, 0);
    assert_contains(error.message, "every input has failed: one.mp4");
    yf_reader_close(reader);
}

static void stalled_inputs_hold_up_nobody(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 45" H264 "a.mp4");
    ffmpeg(PATTERN "-frames:v 200" H264 "live.ts");
    shell("mkfifo silent && : > nothing");
    server stalls, mute;
    start_server(&stalls, "live.ts");
    start_server(&mute, "nothing");
    const yf_input inputs[] = {{"silent"}, {mute.url}, {stalls.url}, {"a.mp4"}};
    yf_reader *reader = open_reader(inputs, COUNT(inputs), NULL);
    while (yf_reader_status(reader, 3).returned < 45 || yf_reader_status(reader, 2).returned < 150)
        assert_true(read_batch(reader) > 0);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(yf_reader_status(reader, i).state, YF_INPUT_RUNNING);

    hang_up(&stalls);
    while (yf_reader_status(reader, 2).returned < 200)
        assert_true(read_batch(reader) > 0);
    yf_reader_close(reader);
    hang_up(&mute);
}

static void silence_times_out_after_the_frames_that_came(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 200" H264 "live.ts");
    server stalls;
    start_server(&stalls, "live.ts");
    clip read =
        try_reading((yf_input){stalls.url, .timeout = 1}, small_job(), (yf_reader_options){0});
    assert_int_equal(read.status.state, YF_INPUT_FAILED);
    assert_contains(read.status.error.message, "timed out");
    assert_in_range(read.count, 199, 200);
    free_clip(&read);
    hang_up(&stalls);
}

static void a_wait_gives_up_and_loses_nothing(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 3 late.y4m");
    shell("mkfifo late");
    yf_reader *reader = open_reader(&(yf_input){"late"}, 1, NULL);
    assert_false(yf_reader_wait(reader, 0, 0.01));
    assert_false(yf_reader_wait(reader, BATCH, 0.01));
    shell("cat late.y4m >late");
    assert_true(yf_reader_wait(reader, 0, 600));
    size_t total = 0;
    for (size_t count = 1; count; total += count) {
        while (!yf_reader_wait(reader, BATCH, 0)) /* less than the patience */
            usleep(1000);
        count = read_batch(reader);
        assert_true(!count || frames[0].index == (int64_t)total);
    }
    assert_int_equal(total, 3);
    yf_reader_close(reader);
}

static yf_reader *volatile interrupted;

static void interrupt(int signal_number)
{
    (void)signal_number;
    yf_reader_cancel(interrupted);
}

static void a_signal_ends_a_waiting_read(NO_STATE)
{
    shell("mkfifo quiet");
    interrupted = open_reader(&(yf_input){"quiet"}, 1, NULL);
    assert_int_equal(sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, NULL), 0);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
    assert_int_equal(read_batch(interrupted), 0);
    assert_int_equal(yf_reader_status(interrupted, 0).state, YF_INPUT_ENDED);
    yf_video_info info;
    assert_int_equal(yf_reader_info(interrupted, 0, &info, NULL), YF_ERROR_IO);
    yf_reader_close(interrupted);
}

static clip read_piped(const char *command, yf_raw raw)
{
    FILE *source = popen(command, "r");
    const int saved = dup(STDIN_FILENO);
    dup2(fileno(source), STDIN_FILENO);
    const clip read = try_reading((yf_input){"-", .raw = raw}, (yf_job){0}, (yf_reader_options){0});
    dup2(saved, STDIN_FILENO);
    close(saved);
    pclose(source);
    return read;
}

static void standard_input_from_ffmpeg(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 12 -f rawvideo expected.raw");
    clip read = read_piped("ffmpeg -nostdin -v fatal " PATTERN "-frames:v 12 -f yuv4mpegpipe -",
                           (yf_raw){0});
    assert_clip_is(&read, "expected.raw", 0);
    assert_int_equal(read.status.damaged, 0);
    free_clip(&read);
    read = read_piped("ffmpeg -nostdin -v fatal " PATTERN "-frames:v 12 -f rawvideo -",
                      (yf_raw){YF_FORMAT_YUV420P, 192, 144});
    assert_clip_is(&read, "expected.raw", 0);
    free_clip(&read);

    ffmpeg(PATTERN "-frames:v 300 -qp 0 -g 1" H264
                   "index-last.mp4"); /* more than a pipe's buffer */
    read = read_piped("cat index-last.mp4", (yf_raw){0});
    assert_contains(read.status.error.message, "standard input: no frame could be read");
    free_clip(&read);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(inputs_of_all_kinds_share_batches), TEST(a_read_fails_when_every_input_has),
        TEST(stalled_inputs_hold_up_nobody),     TEST(silence_times_out_after_the_frames_that_came),
        TEST(a_wait_gives_up_and_loses_nothing), TEST(a_signal_ends_a_waiting_read),
        TEST(standard_input_from_ffmpeg),
    };
    return RUN_IN_SCRATCH(tests, argc, argv);
}
