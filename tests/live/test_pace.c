/* A transport stream over plain TCP may be a file or a camera, and only its timing tells which. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "watch.h"

enum { RATE = 10, FRAMES = 600, TS_PACKET = 188 };

typedef struct sender {
    bool is_paced;
    atomic_bool stops;
    int listener;
    bytes file;
    pthread_t thread;
    char url[40];
} sender;

static bool begins_frame(const uint8_t *packet) { return packet[1] == 0x41 && !packet[2]; }

static void *send_file(void *argument)
{
    sender *self = argument;
    const int client = accept(self->listener, NULL, NULL);
    double due = seconds_now();
    for (size_t at = 0; at < self->file.size && !self->stops; at += TS_PACKET) {
        due += self->is_paced && begins_frame(self->file.data + at) ? 1.0 / RATE : 0;
        while (seconds_now() < due)
            usleep(5000);
        send(client, self->file.data + at, TS_PACKET, MSG_NOSIGNAL);
    }
    close(client);
    close(self->listener);
    return NULL;
}

static void start_sending(sender *self)
{
    if (access("stream.ts", R_OK) != 0)
        ffmpeg("-f lavfi -i testsrc2=s=48x48:r=%d -frames:v %d" H264 "-bf 0 -g 10 stream.ts", RATE,
               FRAMES);
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    self->file = load("stream.ts");
    self->listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_true(!bind(self->listener, (struct sockaddr *)&address, size) &&
                !listen(self->listener, 1) &&
                !getsockname(self->listener, (struct sockaddr *)&address, &size));
    snprintf(self->url, sizeof self->url, "tcp://127.0.0.1:%d", ntohs(address.sin_port));
    assert_int_equal(pthread_create(&self->thread, NULL, send_file, self), 0);
}

static void stop_sending(sender *self)
{
    self->stops = true;
    pthread_join(self->thread, NULL);
    free(self->file.data);
}

static void a_file_loses_nothing_to_a_slow_reader(NO_STATE)
{
    sender file = {.is_paced = false};
    start_sending(&file);
    yf_reader *reader = watch((yf_input){file.url});
    for (int i = 0; i < FRAMES; i++) {
        /* Even one that takes as long over each frame as it lasts. */
        usleep(i == 1 ? 600000 : i < 40 ? 1000000 / RATE : 0);
        const yf_frame frame = next_frame(reader);
        assert_true(frame.index == i && !frame.dropped && frame.wall_time == 0);
    }
    AWAIT(yf_reader_status(reader, 0).state == YF_INPUT_ENDED);
    yf_reader_close(reader);
    stop_sending(&file);
}

/* Probing this takes longer than the timeout. */
static void one_that_is_paced_turns_out_to_be_live(NO_STATE)
{
    sender live = {.is_paced = true};
    start_sending(&live);
    yf_reader *reader = watch((yf_input){live.url, .timeout = 1.5, .has_reconnect = 1});
    for (int64_t index = 0;; index++) {
        const yf_frame frame = next_frame(reader);
        assert_int_equal(frame.index, index + frame.dropped);
        if (frame.wall_time > 0)
            break;
    }
    AWAIT(yf_reader_status(reader, 0).dropped);
    stop_sending(&live);
    assert_contains(await_failure(reader).message, "the connection was closed");
    yf_reader_close(reader);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_file_loses_nothing_to_a_slow_reader),
        TEST(one_that_is_paced_turns_out_to_be_live),
    };
    return RUN_IN_SCRATCH(tests, argc, argv);
}
