#include "camera.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <math.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include <libavutil/base64.h>
#include <libavutil/intreadwrite.h>

enum { RTP_HEADER = 12, FRAMING = 4, CLOCK_RATE = 90000, PAYLOAD = 1400, FILLER_PAYLOAD = 60000 };

static const uint32_t ntp_at_1970 = 2208988800;

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void need(bool has_worked, const char *action)
{
    if (!has_worked) {
        perror(action);
        abort();
    }
}

/* ---- RTP, as in RFC 3550, 6184 and 7798 ---- */

static uint32_t stamp_of(const camera *self, int64_t frame)
{
    /* FFmpeg takes a stamp of 0 for none. */
    return 1 + self->options.first_stamp + (uint32_t)(frame * CLOCK_RATE / self->footage->rate);
}

/* Adds the framing by which RTSP's connection carries a packet. */
static uint8_t *put_framing(uint8_t *at, int channel, size_t size)
{
    at[0] = '$';
    at[1] = (uint8_t)channel;
    AV_WB16(at + 2, (uint16_t)size);
    return at + FRAMING;
}

static uint8_t *put_report(const camera *self, uint8_t *at, int64_t frame)
{
    enum { SIZE = 28, SENDER_REPORT = 200 };
    const int rate = self->footage->rate;
    at = memset(put_framing(at, 1, SIZE), 0, SIZE);
    AV_WB32(at, 0x80000000 | SENDER_REPORT << 16 | (SIZE / 4 - 1));
    AV_WB32(at + 8, (uint32_t)(ntp_at_1970 + CAMERA_EPOCH + frame / rate));
    AV_WB32(at + 12, (uint32_t)((frame % rate << 32) / rate));
    AV_WB32(at + 16, stamp_of(self, frame));
    return at + SIZE;
}

static uint8_t *put_header(camera *self, uint8_t *at, size_t payload, uint32_t stamp)
{
    at = put_framing(at, 0, RTP_HEADER + payload);
    AV_WB32(at, 0x80600000 | self->sequence++);
    AV_WB32(at + 4, stamp);
    AV_WB32(at + 8, 0);
    return at + RTP_HEADER;
}

/* A NAL unit goes whole if it fits, and else in fragments. */
static uint8_t *put_unit(camera *self, uint8_t *at, const uint8_t *unit, size_t size,
                         uint32_t stamp)
{
    const bool is_hevc = self->footage->is_hevc;
    const size_t header = 1 + is_hevc, most = self->options.filler ? FILLER_PAYLOAD : PAYLOAD;
    if (size <= header + most)
        return mempcpy(put_header(self, at, size, stamp), unit, size);
    for (size_t done = header, part; done < size; done += part) {
        part = FFMIN(size - done, most);
        at = put_header(self, at, header + 1 + part, stamp);
        *at++ = is_hevc ? 49 << 1 : (unit[0] & 0xe0) | 28;
        if (is_hevc)
            *at++ = unit[1];
        *at++ = (uint8_t)((done == header) << 7 | (done + part == size) << 6 |
                          (is_hevc ? unit[0] >> 1 : unit[0] & 0x1f));
        at = mempcpy(at, unit + done, part);
    }
    return at;
}

/* The end, if no start code comes before it. */
static const uint8_t *find_start_code(const uint8_t *from, const uint8_t *end)
{
    const uint8_t *found = memmem(from, (size_t)(end - from), "\0\0\1", 3);
    return found ? found : end;
}

static uint8_t *put_units(camera *self, uint8_t *at, const AVPacket *packet, uint32_t stamp,
                          bool takes_sets, bool takes_others)
{
    const uint8_t *end = packet->data + packet->size;
    for (const uint8_t *code = find_start_code(packet->data, end); code < end;) {
        const uint8_t *unit = code + 3, *unit_end = code = find_start_code(unit, end);
        while (!unit_end[-1])
            unit_end--;
        const int type = self->footage->is_hevc ? unit[0] >> 1 : unit[0] & 0x1f;
        const bool is_set =
            self->footage->is_hevc ? type >= 32 && type <= 34 : type == 7 || type == 8;
        if (is_set ? takes_sets : takes_others)
            at = put_unit(self, at, unit, (size_t)(unit_end - unit), stamp);
    }
    return at;
}

static uint8_t *put_filler(camera *self, uint8_t *at, uint32_t stamp)
{
    const size_t size = (size_t)self->options.filler;
    uint8_t *unit = malloc(size);
    need(unit, "malloc");
    memset(unit, 0xff, size);
    unit[0] = 12;
    unit[size - 1] = 0x80;
    at = put_unit(self, at, unit, size, stamp);
    free(unit);
    return at;
}

static void send_all(const camera *self, const void *data, size_t size)
{
    for (ssize_t sent = 0; size && sent >= 0; size -= (size_t)sent) {
        data = (const char *)data + sent;
        sent = send(self->client, data, size, MSG_NOSIGNAL);
    }
}

/* One that `is_cut` lacks its last bytes, though its packets are whole. */
static void send_frame(camera *self, bool is_cut)
{
    const footage *clip = self->footage;
    const int64_t place = self->frame % clip->count;
    AVPacket packet = *clip->packets[place];
    const int64_t number = self->frame - place + packet.pts;
    const uint32_t stamp = stamp_of(self, number);
    const bool is_key = packet.flags & AV_PKT_FLAG_KEY, is_first = !self->sequence;
    packet.size -= is_cut ? FFMIN(8, packet.size / 4) : 0;

    uint8_t *data = malloc(2 * (size_t)(packet.size + self->options.filler) + 4096), *at = data;
    need(data, "malloc");
    if (self->options.sends_reports && (is_key || is_first))
        at = put_report(self, at, number);
    if (self->options.sends_sets_once && is_first)
        at = put_units(self, at, clip->packets[0], stamp, true, false);
    at = put_units(self, at, &packet, stamp, !self->options.sends_sets_once, true);
    if (self->options.filler)
        at = put_filler(self, at, stamp);
    self->sequence += !self->sequence;
    self->sent_at[number % CAMERA_HISTORY] = seconds_now();
    if (is_key && !self->first_key_at)
        self->first_key_at = seconds_now();
    send_all(self, data, (size_t)(at - data));
    free(data);
}

/* ---- RTSP ---- */

static bool is_authorized(const camera *self)
{
    const char *login = self->options.login;
    char encoded[128];
    return !login ||
           strstr(self->request, av_base64_encode(encoded, sizeof encoded, (const uint8_t *)login,
                                                  (int)strlen(login)));
}

static bool is_method(const camera *self, const char *method)
{
    return !strncmp(self->request, method, strlen(method));
}

static void describe(const camera *self, char *text, size_t capacity)
{
    char end[16] = "";
    if (self->options.duration)
        snprintf(end, sizeof end, "%d", self->options.duration);
    snprintf(text, capacity,
             "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=-\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\n"
             "a=range:npt=0-%s\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 %s/90000\r\n"
             "a=control:video\r\n",
             end, self->footage->is_hevc ? "H265" : "H264");
}

static void answer(camera *self)
{
    const char *sequence = strstr(self->request, "CSeq:"), *status = "200 OK", *header = "";
    char body[512] = "", reply[1024];
    if (!is_authorized(self)) {
        status = "401 Unauthorized";
        header = "WWW-Authenticate: Basic realm=\"camera\"\r\n";
        self->refusals += strstr(self->request, "Authorization:") != NULL;
    } else if (is_method(self, "DESCRIBE")) {
        describe(self, body, sizeof body);
    } else if (is_method(self, "SETUP")) {
        header = "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n";
        if (!strstr(self->request, "RTP/AVP/TCP"))
            status = "454 Session Not Found"; /* after which a client tries no other transport */
    }
    const int size = snprintf(
        reply, sizeof reply,
        "RTSP/1.0 %s\r\nCSeq: %ld\r\nSession: 1\r\n%sContent-Length: %zu\r\n\r\n%s", status,
        sequence ? strtol(sequence + strlen("CSeq:"), NULL, 10) : 0, header, strlen(body), body);
    send_all(self, reply, (size_t)size);
    if (is_method(self, "PLAY")) {
        self->plays++;
        self->is_playing = true;
    }
    self->teardowns += is_method(self, "TEARDOWN");
}

static void hang_up(camera *self)
{
    if (self->client >= 0)
        close(self->client);
    self->client = -1;
    self->is_playing = false;
}

static void read_requests(camera *self)
{
    const ssize_t got = recv(self->client, self->request + self->request_size,
                             sizeof self->request - 1 - self->request_size, 0);
    if (got <= 0) {
        hang_up(self);
        return;
    }
    self->request_size += (size_t)got;
    self->request[self->request_size] = '\0';
    for (char *end; (end = strstr(self->request, "\r\n\r\n"));) {
        answer(self);
        self->request_size -= (size_t)(end + 4 - self->request);
        memmove(self->request, end + 4, self->request_size + 1);
    }
}

static void accept_client(camera *self)
{
    hang_up(self);
    self->client = accept4(self->listener, NULL, NULL, SOCK_CLOEXEC);
    setsockopt(self->client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    self->footage = self->next_footage;
    self->request_size = self->sequence = 0;
    self->first_key_at = 0;
    self->connections++;
}

/* ---- The camera's thread ---- */

static int bind_socket(camera *self)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)self->port), {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int bound = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    need(bound >= 0 && !setsockopt(bound, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) &&
             !bind(bound, (struct sockaddr *)&address, size) &&
             !getsockname(bound, (struct sockaddr *)&address, &size),
         "bind");
    self->port = ntohs(address.sin_port);
    return bound;
}

static void change_mood(camera *self, camera_mood mood)
{
    if (mood >= CAMERA_DEAD && self->listener >= 0) {
        if (self->is_playing && self->mood == CAMERA_WELL)
            send_frame(self, true);
        close(self->listener);
        self->listener = -1;
        hang_up(self);
    } else if (mood < CAMERA_DEAD && self->listener < 0) {
        self->listener = bind_socket(self);
        need(!listen(self->listener, 16), "listen");
    }
    self->mood = mood;
}

static double seconds_to_next_frame(const camera *self)
{
    if (!self->options.is_paced)
        return self->frame < self->last_frame && self->is_playing ? 0 : 1;
    const int64_t filmed = self->frame - self->options.first_frame;
    return self->began_at + (double)filmed / self->footage->rate - seconds_now();
}

static void film_frame(camera *self)
{
    const footage *next = self->next_footage;
    if (self->frame % self->footage->count == 0 && next->is_hevc == self->footage->is_hevc)
        self->footage = next;
    if (self->frames_to_lose)
        self->frames_to_lose--;
    else if (self->is_playing && self->mood == CAMERA_WELL)
        send_frame(self, false);
    self->frame++;
}

static void *run(void *argument)
{
    camera *self = argument;
    for (; self->mood != CAMERA_GONE; change_mood(self, self->wanted)) {
        const bool is_well = self->mood == CAMERA_WELL;
        struct pollfd watched[] = {{self->alarm[0], POLLIN},
                                   {is_well ? self->client : -1, POLLIN},
                                   {is_well ? self->listener : -1, POLLIN}};
        poll(watched, 3, (int)ceil(fmax(seconds_to_next_frame(self), 0) * 1000));
        if (watched[0].revents)
            need(read(self->alarm[0], &(char){0}, 1) == 1, "read");
        if (watched[1].revents)
            read_requests(self);
        else if (watched[2].revents)
            accept_client(self);
        if (seconds_to_next_frame(self) <= 0)
            film_frame(self);
    }
    return NULL;
}

/* ---- Orders ---- */

static void wake(const camera *self) { need(write(self->alarm[1], "", 1) == 1, "write"); }

void camera_start(camera *started, const footage *clip, camera_options options)
{
    *started = (camera){.options = options,
                        .frame = options.first_frame,
                        .next_footage = clip,
                        .last_frame = options.first_frame,
                        .footage = clip,
                        .listener = -1,
                        .client = -1,
                        .began_at = seconds_now() + options.delay};
    started->holder = bind_socket(started); /* so that its port stays its own while it is dead */
    snprintf(started->url, sizeof started->url, "rtsp://127.0.0.1:%d/", started->port);
    change_mood(started, CAMERA_WELL);
    need(!pipe2(started->alarm, O_CLOEXEC), "pipe");
    need(!pthread_create(&started->thread, NULL, run, started), "pthread_create");
}

void camera_set_mood(camera *changed, camera_mood mood)
{
    changed->wanted = mood;
    wake(changed);
    while (changed->mood != mood)
        usleep(1000);
}

void camera_film(camera *filming, int frames)
{
    filming->last_frame += frames;
    wake(filming);
    while (filming->frame < filming->last_frame)
        usleep(2000);
}

void camera_stop(camera *stopped)
{
    camera_set_mood(stopped, CAMERA_GONE);
    pthread_join(stopped->thread, NULL);
    close(stopped->holder);
    close(stopped->alarm[0]);
    close(stopped->alarm[1]);
}

int64_t camera_number_of(const yf_frame *frame, const footage *clip)
{
    return llround((frame->wall_time - CAMERA_EPOCH) * clip->rate);
}
