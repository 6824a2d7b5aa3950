/* Plays a clip from RTSP cameras on loopback, and measures how soon and how fresh its frames are
 * read, beside a plain loop over FFmpeg's libraries. docs/cameras.md has the figures. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

#include "camera.h"

enum { STARTS = 5, SLOW_READS = 20, SLOWNESS = 10, SIDE = 640, MOST_AGES = 1 << 20 };

static yf_context *context;
static footage clip;
static yf_error error;

static void need(bool has_worked)
{
    if (!has_worked) {
        fprintf(stderr, "%s\n", error.status ? error.message : "a call has failed");
        exit(EXIT_FAILURE);
    }
}

static int compare(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const double *)a, *(const double *)b);
}

static void print_spread(const char *label, double *seconds, size_t count)
{
    qsort(seconds, count, sizeof *seconds, compare);
    printf("%s: median %.0f ms, worst %.0f ms", label, 1e3 * seconds[count / 2],
           1e3 * seconds[count - 1]);
}

static double age_of(const camera *sender, int64_t number)
{
    return seconds_now() - sender->sent_at[number % CAMERA_HISTORY];
}

/* ---- The two readers of one camera ---- */

typedef struct viewer {
    const char *name;
    void (*open)(struct viewer *self, const char *url);
    int64_t (*read)(struct viewer *self); /* returns the camera's number for the frame */
    void (*close)(struct viewer *self);

    yf_reader *reader;
    yf_frame frame;

    AVFormatContext *format;
    AVCodecContext *codec;
    int64_t decoded;
} viewer;

static void open_ours(viewer *self, const char *url)
{
    need((self->reader = yf_reader_open(context, &(yf_input){url}, 1, NULL, &error)));
}

static int64_t read_ours(viewer *self)
{
    size_t count;
    need(!yf_read_sources(self->reader, &self->frame, 1, &count, NULL, &error) && count);
    return camera_number_of(&self->frame, &clip);
}

static void close_ours(viewer *self) { yf_reader_close(self->reader); }

static void open_plain(viewer *self, const char *url)
{
    AVDictionary *options = NULL;
    av_dict_set(&options, "rtsp_transport", "tcp", 0);
    need(avformat_open_input(&self->format, url, NULL, &options) >= 0 &&
         avformat_find_stream_info(self->format, NULL) >= 0);
    av_dict_free(&options);
    const AVCodecParameters *parameters = self->format->streams[0]->codecpar;
    self->codec = avcodec_alloc_context3(avcodec_find_decoder(parameters->codec_id));
    need(self->codec && avcodec_parameters_to_context(self->codec, parameters) >= 0 &&
         avcodec_open2(self->codec, NULL, NULL) >= 0);
    self->decoded = 0;
}

/* The number is right only if the camera began with the connection. */
static int64_t read_plain(viewer *self)
{
    AVPacket *packet = av_packet_alloc();
    AVFrame *frame = av_frame_alloc();
    while (avcodec_receive_frame(self->codec, frame) < 0) {
        need(av_read_frame(self->format, packet) >= 0);
        avcodec_send_packet(self->codec, packet);
        av_packet_unref(packet);
    }
    av_frame_free(&frame);
    av_packet_free(&packet);
    return self->decoded++;
}

static void close_plain(viewer *self)
{
    avcodec_free_context(&self->codec);
    avformat_close_input(&self->format);
}

/* ---- Measurements ---- */

/* The camera's frame 0 comes a little after the start, so that the viewer gets it. */
static void start_camera(camera *sender, double delay)
{
    const camera_options options = {.is_paced = true, .delay = delay, .sends_reports = true};
    camera_start(sender, &clip, options);
}

static void time_first_frame(viewer *each)
{
    static camera sender;
    double waits[STARTS];
    for (int i = 0; i < STARTS; i++) {
        start_camera(&sender, i % 2 ? 0.1 : -0.7); /* at a key frame, or between two */
        each->open(each, sender.url);
        each->read(each);
        waits[i] = seconds_now() - sender.first_key_at;
        each->close(each);
        camera_stop(&sender);
    }
    printf("%-8s", each->name);
    print_spread("first frame after the first key frame", waits, STARTS);
    puts("");
}

static void time_reads(viewer *each, int slowness)
{
    static camera sender;
    double ages[SLOW_READS];
    int wrecked = 0;
    start_camera(&sender, 0.1);
    each->open(each, sender.url);
    for (int i = 0; i < clip.rate; i++)
        each->read(each);
    for (int i = 0; i < SLOW_READS; i++) {
        /* A little more each time, so that reads fall at every phase of the frames. */
        usleep((useconds_t)(slowness * (1 + 0.01 * i) * 1e6 / clip.rate));
        const int64_t number = each->read(each);
        ages[i] = age_of(&sender, number);
        wrecked +=
            each->reader && footage_find(&clip, context, &each->frame.src) != number % clip.count;
    }
    each->close(each);
    camera_stop(&sender);
    printf("%-8s", each->name);
    print_spread(slowness ? "age when read ten times too slowly" : "age when read at once", ages,
                 SLOW_READS);
    printf(each->reader ? "; %d of %d wrong\n" : "\n", wrecked, SLOW_READS);
}

typedef struct crowd {
    int count;
    camera *senders;
    yf_reader *cameras;
    yf_job job;
    yf_frame *frames;
    double *ages;
    size_t frame_count, batches;
    int64_t dropped, flagged;
} crowd;

static void read_batches(crowd *all, double seconds)
{
    all->frame_count = all->batches = 0;
    all->dropped = all->flagged = 0;
    for (const double end = seconds_now() + seconds; seconds_now() < end; all->batches++) {
        size_t count;
        need(!yf_read(all->cameras, &all->job, all->frames, (size_t)all->count, &count, NULL,
                      &error) &&
             !yf_wait(context, NULL, &error));
        for (const yf_frame *frame = all->frames; frame < all->frames + count; frame++) {
            all->ages[all->frame_count++ % MOST_AGES] =
                age_of(&all->senders[frame->input], camera_number_of(frame, &clip));
            all->dropped += frame->dropped;
            all->flagged += frame->is_damaged;
        }
    }
}

static bool all_are_current(const crowd *all)
{
    for (int i = 0; i < all->count; i++) {
        const yf_input_status status = yf_reader_status(all->cameras, (size_t)i);
        if (!status.returned || status.lag > 0.2)
            return false;
    }
    return true;
}

static double cpu_seconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static int count_wrong(crowd *all)
{
    size_t count;
    int wrong = 0;
    usleep(200000); /* so that every camera has a frame */
    need(!yf_read_sources(all->cameras, all->frames, (size_t)all->count, &count, NULL, &error));
    for (const yf_frame *frame = all->frames; frame < all->frames + count; frame++)
        wrong += footage_find(&clip, context, &frame->src) !=
                 camera_number_of(frame, &clip) % clip.count;
    return wrong + all->count - (int)count;
}

/* The first conversion on a GPU compiles its kernel. */
static void warm_up(yf_job job)
{
    void *pixels =
        yf_alloc(context, yf_image_size(YF_FORMAT_NV12, clip.width, clip.height), &error);
    job.src = yf_image_packed(YF_FORMAT_NV12, clip.width, clip.height, pixels);
    job.src.memory = job.dst.memory;
    job.src.matrix = YF_MATRIX_BT709;
    job.src.range = YF_RANGE_LIMITED;
    need(pixels && !yf_convert(context, &job, 1, NULL, &error) && !yf_wait(context, NULL, &error));
    yf_free(context, pixels);
}

static void time_crowd(int count, double seconds, bool keeps_all)
{
    const size_t size = (size_t)count * yf_image_size(YF_FORMAT_RGB_CHW_F16, SIDE, SIDE);
    void *batch = yf_alloc(context, size, &error);
    crowd all = {
        count,
        calloc((size_t)count, sizeof(camera)),
        yf_cameras_open(context, &(yf_reader_options){.keeps_all = keeps_all}, &error),
        {.dst = yf_image_packed(YF_FORMAT_RGB_CHW_F16, SIDE, SIDE, batch), .fit = YF_FIT_LETTERBOX},
        calloc((size_t)count, sizeof(yf_frame)),
        calloc(MOST_AGES, sizeof(double))};
    need(batch && all.senders && all.cameras && all.frames && all.ages);
    all.job.dst.memory = yf_context_device(context)->memory;
    warm_up(all.job);
    const double began = seconds_now();
    for (int i = 0; i < count; i++) {
        start_camera(&all.senders[i], (double)i / (count + 1)); /* out of step, as real ones are */
        const char *url = all.senders[i].url;
        need(yf_cameras_add(all.cameras, url, &(yf_input){url}, &error) == i);
    }
    int64_t dropped_at_start = 0;
    do {
        read_batches(&all, 0.5);
        dropped_at_start += all.dropped;
    } while (!all_are_current(&all) && seconds_now() < began + 30);
    printf("%d cameras, %s decoding: all current after %.1f s, with %" PRId64 " dropped\n", count,
           yf_reader_status(all.cameras, 0).is_hardware ? "hardware" : "software",
           seconds_now() - began, dropped_at_start);

    const double cpu_before = cpu_seconds();
    read_batches(&all, seconds);
    printf("then %.0f frames a second of %d, in batches of %.1f; %" PRId64 " dropped, %" PRId64
           " flagged; %.1f cores with the cameras'\n",
           (double)all.frame_count / seconds, count * clip.rate,
           (double)all.frame_count / (double)all.batches, all.dropped, all.flagged,
           (cpu_seconds() - cpu_before) / seconds);
    print_spread("age as a tensor", all.ages, FFMIN(all.frame_count, MOST_AGES));
    printf("; %d of a last %d wrong\n", count_wrong(&all), count);

    yf_reader_close(all.cameras);
    for (int i = 0; i < count; i++)
        camera_stop(&all.senders[i]);
    yf_free(context, batch);
    free(all.senders);
    free(all.frames);
    free(all.ages);
}

int main(int argc, char **argv)
{
    const bool keeps_all = argc == 6 && !strcmp(argv[5], "all");
    argc -= keeps_all;
    const int count = argc == 5 ? (int)strtol(argv[3], NULL, 10) : 0;
    const double seconds = argc == 5 ? strtod(argv[4], NULL) : 0;
    if (argc != 3 && !(count > 0 && count <= YF_MAX_CAMERAS && seconds > 0)) {
        fputs("usage: yuvfuse-bench-live DEVICE CLIP.ts [CAMERAS SECONDS [all]]\n", stderr);
        return 2;
    }
    yf_silence_ffmpeg();
    setvbuf(stdout, NULL, _IOLBF, 0);
    need((context = yf_open(&(yf_options){argv[1]}, &error)));
    if (!footage_load(&clip, argv[2])) {
        fprintf(stderr, "%s is not one stream of H.264 or HEVC\n", argv[2]);
        return EXIT_FAILURE;
    }
    printf("%dx%d at %d a second, on %s\n", clip.width, clip.height, clip.rate, argv[1]);
    viewer viewers[] = {{"yuvfuse", open_ours, read_ours, close_ours},
                        {"FFmpeg", open_plain, read_plain, close_plain}};
    for (size_t i = 0; !count && i < FF_ARRAY_ELEMS(viewers); i++) {
        time_first_frame(&viewers[i]);
        time_reads(&viewers[i], 0);
        time_reads(&viewers[i], SLOWNESS);
    }
    if (count)
        time_crowd(count, seconds, keeps_all);
    footage_free(&clip);
    yf_close(context);
    return 0;
}
