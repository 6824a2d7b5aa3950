/* Usage: count_decodes file|bytes COUNT STEP NAME...
 * For each input, prints how many pictures are decoded to open and describe it, how many to read
 * COUNT frames that lie STEP apart, and whether its description is yf_probe's, which decodes. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libavcodec/avcodec.h>
#include <libavutil/file.h>
#include <webp/decode.h>
#include <yuvfuse/video.h>

enum { SIDE = 8, MOST_FRAMES = 32, THREADS = 4 };

static atomic_int decodes;

/* These two take the place of the libraries' own, for libavformat too. */
int avcodec_receive_frame(AVCodecContext *avctx, AVFrame *frame)
{
    int (*receive)(AVCodecContext *, AVFrame *) = dlsym(RTLD_NEXT, __func__);
    const int result = receive(avctx, frame);
    decodes += result >= 0 && frame->width > 1;
    return result;
}

uint8_t *WebPDecodeARGBInto(const uint8_t *data, size_t data_size, uint8_t *output_buffer,
                            size_t output_buffer_size, int output_stride)
{
    uint8_t *(*decode)(const uint8_t *, size_t, uint8_t *, size_t, int) =
        dlsym(RTLD_NEXT, __func__);
    decodes++;
    return decode(data, data_size, output_buffer, output_buffer_size, output_stride);
}

static yf_status read_frames(yf_decoder_pool *pool, yf_video *video, int count, int step,
                             yf_error *error)
{
    static uint8_t pixels[MOST_FRAMES][SIDE][SIDE];
    int64_t indices[MOST_FRAMES];
    for (int i = 0; i < count; i++)
        indices[i] = (int64_t)(i + (count > 1)) * step;
    const yf_job job = {.dst = {YF_FORMAT_GRAY, SIDE, SIDE, .range = YF_RANGE_FULL,
                                .memory = YF_MEMORY_HOST, .planes = {{pixels}}}};
    const yf_clip clip = {video, indices, (size_t)count, &job};
    return yf_read_clips(pool, &clip, 1, NULL, NULL, error);
}

static bool is_as_probed(const yf_input *input, const yf_video_info *described)
{
    yf_video_info probed;
    if (yf_probe(input, &probed, NULL) != YF_OK)
        return false;
    probed.image.is_opaque = false;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): both began as zeros */
    return !memcmp(&probed, described, sizeof probed);
}

static void report(yf_decoder_pool *pool, const yf_input *input, int count, int step)
{
    yf_video *video;
    yf_video_info info;
    yf_error error;
    decodes = 0;
    yf_video_open_all(input, 1, true, NULL, &video, &error);
    const bool is_open = video && yf_video_describe(video, &info, &error) == YF_OK;
    const int opening = atomic_exchange(&decodes, 0);
    const bool is_read = is_open && read_frames(pool, video, count, step, &error) == YF_OK;
    yf_video_close(video); /* which waits for whatever is being decoded ahead */
    const int reading = decodes;
    if (is_read)
        printf("%d %d %s\n", opening, reading, is_as_probed(input, &info) ? "same" : "different");
    else
        printf("%s: %s\n", is_open ? "reading" : "opening", error.message);
}

int main(int argc, char **argv)
{
    const int count = argc > 4 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (count < 1 || count > MOST_FRAMES)
        return 2;
    yf_silence_ffmpeg();
    yf_context *context = yf_open(&(yf_options){"cpu", .threads = 1}, NULL);
    yf_decoder_pool *pool =
        yf_decoder_pool_open(context, &(yf_decoder_pool_options){.threads = THREADS}, NULL);
    for (int i = 4; i < argc; i++) {
        uint8_t *data = NULL;
        size_t size = 0;
        if (!strcmp(argv[1], "bytes") && av_file_map(argv[i], &data, &size, 0, NULL) < 0)
            return 1;
        const yf_input input = {data ? NULL : argv[i], .bytes = {data, (int64_t)size}};
        report(pool, &input, count, (int)strtol(argv[3], NULL, 10));
        if (data)
            av_file_unmap(data, size);
    }
    yf_decoder_pool_close(pool);
    yf_close(context);
    return 0;
}
