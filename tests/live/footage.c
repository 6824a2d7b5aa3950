#include "footage.h"

#include <math.h>
#include <stdlib.h>

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/adler32.h>

enum { MOST_FRAMES = 4096 };

static uint32_t sum_of(const AVFrame *frame)
{
    uint32_t sum = 1;
    for (int plane = 0; plane < 3; plane++)
        for (ptrdiff_t y = 0; y < frame->height >> !!plane; y++)
            sum = av_adler32_update(sum, frame->data[plane] + y * frame->linesize[plane],
                                    (size_t)frame->width >> !!plane);
    return sum;
}

static bool decode_all(footage *clip, enum AVCodecID id)
{
    AVCodecContext *codec = avcodec_alloc_context3(avcodec_find_decoder(id));
    AVFrame *frame = av_frame_alloc();
    int decoded = 0;
    const bool is_open = codec && frame && avcodec_open2(codec, NULL, NULL) >= 0;
    for (int i = 0; is_open && i <= clip->count; i++) {
        avcodec_send_packet(codec, clip->packets[i]);
        while (decoded < clip->count && avcodec_receive_frame(codec, frame) >= 0)
            clip->sums[decoded++] = sum_of(frame);
    }
    av_frame_free(&frame);
    avcodec_free_context(&codec);
    return decoded && decoded == clip->count;
}

static void read_packets(footage *clip, AVFormatContext *format)
{
    const AVStream *stream = format->streams[0];
    AVPacket *packet = av_packet_alloc();
    while (packet && clip->count < MOST_FRAMES && av_read_frame(format, packet) >= 0) {
        const double time = (double)(packet->pts - stream->start_time) * av_q2d(stream->time_base);
        packet->pts = packet->dts = llround(time * clip->rate);
        clip->packets[clip->count++] = packet;
        packet = av_packet_alloc();
    }
    av_packet_free(&packet);
}

bool footage_load(footage *loaded, const char *path)
{
    *loaded = (footage){.packets = calloc(MOST_FRAMES + 1, sizeof(AVPacket *)),
                        .sums = calloc(MOST_FRAMES, sizeof(uint32_t))};
    AVFormatContext *format = NULL;
    bool is_read = loaded->packets && loaded->sums &&
                   avformat_open_input(&format, path, NULL, NULL) >= 0 &&
                   avformat_find_stream_info(format, NULL) >= 0 && format->nb_streams == 1;
    if (is_read) {
        const AVCodecParameters *codec = format->streams[0]->codecpar;
        loaded->is_hevc = codec->codec_id == AV_CODEC_ID_HEVC;
        loaded->rate = (int)lround(av_q2d(format->streams[0]->r_frame_rate));
        loaded->width = codec->width;
        loaded->height = codec->height;
        read_packets(loaded, format);
        is_read = decode_all(loaded, codec->codec_id);
    }
    avformat_close_input(&format);
    return is_read;
}

void footage_free(footage *loaded)
{
    for (int i = 0; i < loaded->count; i++)
        av_packet_free(&loaded->packets[i]);
    free(loaded->packets);
    free(loaded->sums);
}

int footage_find(const footage *clip, yf_context *context, const yf_image *image)
{
    if (image->width != clip->width || image->height != clip->height)
        return -1;
    const size_t size = yf_image_size(YF_FORMAT_YUV420P, clip->width, clip->height);
    uint8_t *pixels = malloc(size);
    yf_job job = {*image, yf_image_packed(YF_FORMAT_YUV420P, clip->width, clip->height, pixels)};
    job.dst.matrix = image->matrix;
    job.dst.range = image->range;
    job.dst.siting = image->siting;
    const bool is_copied = pixels && yf_convert(context, &job, 1, NULL, NULL) == YF_OK &&
                           yf_wait(context, NULL, NULL) == YF_OK;
    const uint32_t sum = is_copied ? av_adler32_update(1, pixels, size) : 0;
    free(pixels);
    for (int i = 0; is_copied && i < clip->count; i++)
        if (clip->sums[i] == sum)
            return i;
    return -1;
}
