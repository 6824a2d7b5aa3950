/* Holds the frames that a device reads to those that software decodes for the CPU. */
#include <stdio.h>
#include <stdlib.h>

#include <yuvfuse/video.h>

#include "checks.h"
#include "clips.h"
#include "report.h"

enum { MOST_FRAMES = 60 };

const struct clip embedded_clips[] = {
#include "clips.inc"
    {0},
};

/* One input, read a frame at a time into host memory. */
struct reading {
    yf_reader *reader;
    yf_job job;
    yf_frame frame;
    size_t count;
    char remark[256]; /* why the GPU does not decode it */
};

static void keep_remark(void *reading, yf_notice_kind kind, int32_t input, const char *message)
{
    (void)input;
    char *remark = ((struct reading *)reading)->remark;
    if (kind == YF_NOTICE_SOFTWARE)
        snprintf(remark, sizeof((struct reading *)reading)->remark, "%s", message);
}

static yf_status open_reading(struct reading *reading, yf_context *context, const yf_input *input,
                              yf_video_info *info, yf_error *error)
{
    reading->reader =
        yf_reader_open(context, input, 1, &(yf_reader_options){keep_remark, reading}, error);
    return reading->reader ? yf_reader_info(reading->reader, 0, info, error) : error->status;
}

/* Both sides are to give the CPU's format, since NVDEC lays the same samples out in another. */
static yf_status make_room(struct reading *reading, const yf_image *like, yf_error *error)
{
    reading->job = (yf_job){*like, {like->format}};
    if (yf_job_complete(&reading->job, error))
        return error->status;
    yf_image *dst = &reading->job.dst;
    void *pixels = malloc(yf_image_size(dst->format, dst->width, dst->height));
    yf_image_attach(dst, pixels);
    if (!pixels)
        *error = (yf_error){YF_ERROR_NO_MEMORY, .message = "out of memory"};
    return pixels ? YF_OK : YF_ERROR_NO_MEMORY;
}

static yf_status read_frame(struct reading *reading, yf_error *error)
{
    return yf_read(reading->reader, &reading->job, &reading->frame, 1, &reading->count, NULL,
                   error);
}

static void compare_frames(struct reading *ours, struct reading *right)
{
    int frames = 0;
    for (; frames < MOST_FRAMES; frames++) {
        yf_error error;
        if (read_frame(right, &error) || read_frame(ours, &error)) {
            fail_check("frame %d: %s", frames, error.message);
            return;
        }
        if (ours->count != right->count || (ours->count && ours->frame.time != right->frame.time)) {
            fail_check("frame %d is missing, extra, or at another time", frames);
            return;
        }
        if (!right->count)
            break;
        const struct difference difference =
            image_difference(&right->job, &ours->job.dst, &right->job.dst);
        /* Decoders hide damage each in their own way. */
        if (!right->frame.is_damaged &&
            difference.largest > allowed_difference(right->job.dst.format)) {
            fail_check("frame %d differs by up to %.3g codes", frames, difference.largest);
            return;
        }
    }
    if (yf_reader_status(ours->reader, 0).is_hardware)
        pass_check("%d frames from the GPU's decoder", frames);
    else
        pass_check("%d frames from software%s%s", frames, *ours->remark ? "; " : "", ours->remark);
}

static void check_input(yf_context *context, yf_context *portable, const yf_input *input)
{
    struct reading ours = {0}, right = {0};
    yf_video_info info, unused;
    yf_error error;
    const bool is_readable = !open_reading(&right, portable, input, &info, &error);
    if (!is_readable && input->bytes.data)
        skip_check(error.message); /* this build of FFmpeg lacks the codec */
    else if (!is_readable || open_reading(&ours, context, input, &unused, &error) ||
             make_room(&right, &info.image, &error) || make_room(&ours, &info.image, &error))
        fail_check("%s", error.message);
    else
        compare_frames(&ours, &right);
    yf_reader_close(ours.reader);
    yf_reader_close(right.reader);
    free(ours.job.dst.planes[0].data);
    free(right.job.dst.planes[0].data);
}

void check_decoders(yf_context *context, yf_context *portable, char *const *files, int count)
{
    for (const struct clip *clip = embedded_clips; clip->name; clip++) {
        begin_check("decoding %s", clip->name);
        check_input(context, portable, &(yf_input){clip->name, .bytes = {clip->data, clip->size}});
    }
    for (int i = 0; i < count; i++) {
        char name[256];
        yf_redact(files[i], name, sizeof name);
        begin_check("decoding %s", name);
        check_input(context, portable, &(yf_input){files[i]});
    }
}
