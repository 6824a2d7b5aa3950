/* The part of video.h for random access: open videos, and any of their frames.
 *
 *     yf_decoder_pool *pool = yf_decoder_pool_open(context, NULL, &error);
 *     yf_video *video = yf_video_open(&(yf_input){"a.mp4"}, NULL, &error);
 *     yf_clip clip = {video, (int64_t[]){40, 44, 48}, 3, &job};
 *     yf_read_clips(pool, &clip, 1, NULL, stream, &error);
 *
 * Every function here is safe on any thread, and threads may share videos and pools. On the CPU
 * both go on working in the child of a fork. */
#ifndef YUVFUSE_CLIPS_H
#define YUVFUSE_CLIPS_H

#include "reader.h"
#include "settings.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Decoders ---- */

typedef struct yf_decoder_pool_options {
    yf_decoder decoder;
    int32_t threads; /* that one call decodes on in software. Default: the cores */

    /* Bytes of the GPU's memory for NVDEC's decoders. A call runs fewer of them side by side rather
     * than pass this, but always gets one. Default: 4 GiB, or an eighth of the GPU's if less */
    int64_t gpu_memory;
    int32_t reserved[12];
} yf_decoder_pool_options;

/* Returns a pool that keeps decoders warm from call to call, and from file to file. It has no
 * thread of its own. `context` must outlive it, and `options` may be NULL. NULL on failure. */
YF_API yf_decoder_pool *
yf_decoder_pool_open(yf_context *context, const yf_decoder_pool_options *options, yf_error *error);

/* No call and no reader may be using it. NULL is fine. */
YF_API void yf_decoder_pool_close(yf_decoder_pool *pool);

/* ---- Videos ---- */

/* An input's index. It belongs to no device, and holds no descriptor and no decoder. */
typedef struct yf_video yf_video;

/* What a call that may take long tells, and asks. The functions are optional, and are called on
 * your thread. */
typedef struct yf_observer {
    yf_notify *notify; /* `input` is the number of the clip, or of the input */

    /* Asked about 20 times a second. Any answer but 0 makes the call fail soon. */
    int (*is_cancelled)(void *user);
    void *user; /* their first argument */

    /* Told as often how many of the clips' frames yf_read_clips has done. It answers likewise. */
    int (*progress)(void *user, int64_t done, int64_t total);
    int32_t reserved[8];
} yf_observer;

/* Opens an input that can be read twice, and learns its frames and their times. `input->select` is
 * ignored. The input is copied, but for its memory or what its callbacks use, which must outlive
 * the video. `observer` may be NULL. NULL on failure. */
YF_API yf_video *yf_video_open(const yf_input *input, const yf_observer *observer, yf_error *error);

/* Opens `count` inputs side by side. One that fails has NULL in `videos`, and its reason in
 * `errors`. With `describes`, yf_video_describe then answers at once. */
YF_API void yf_video_open_all(const yf_input *inputs, size_t count, int describes,
                              const yf_observer *observer, yf_video **videos, yf_error *errors);

/* No call may be using it. NULL is fine. */
YF_API void yf_video_close(yf_video *video);

/* The number of its frames, which is exact and at least 1. */
YF_API int64_t yf_video_length(const yf_video *video);

/* Writes the time of each of its frames, in seconds. The first is 0, and they only rise. */
YF_API void yf_video_times(const yf_video *video, double *times);

/* Differs, but for chance, between videos whose frames differ, and is the same whenever one file is
 * opened, in any process. It is for telling that a file has been replaced. */
YF_API uint64_t yf_video_fingerprint(const yf_video *video);

/* What yf_probe gives, but `image.is_opaque` is always 0. The first call reads the first frame's
 * headers. */
YF_API yf_status yf_video_describe(yf_video *video, yf_video_info *info, yf_error *error);

/* Gives the indices of a selection: their number in `*count`, and the first `capacity` of them. */
YF_API yf_status yf_video_select(yf_video *video, const yf_selection *selection, int64_t *indices,
                                 size_t capacity, size_t *count, yf_error *error);

typedef enum yf_time_match {
    YF_MATCH_SHOWN,   /* the frame that is on show at that time */
    YF_MATCH_NEAREST, /* the frame whose own time is nearest; the earlier of two */
} yf_time_match;

/* How times become frames. */
typedef struct yf_lookup {
    yf_time_match match;
    int32_t repeats_last; /* a time past the end gives the last frame, and no error */

    /* The most seconds between a time and that of its frame, if `has_tolerance` or it is not 0. */
    double tolerance;
    int32_t has_tolerance;
    int32_t reserved[11];
} yf_lookup;

/* Gives the index of the frame for each of `count` times. A time before 0, past the end of the last
 * frame or beyond the tolerance fails with YF_CAUSE_NO_SUCH_FRAME. `lookup` may be NULL. */
YF_API yf_status yf_video_find(const yf_video *video, const double *seconds, size_t count,
                               const yf_lookup *lookup, int64_t *indices, yf_error *error);

/* ---- Reading ---- */

/* Some frames of a video, and what is to be made of them. */
typedef struct yf_clip {
    yf_video *video;

    /* In any order, repeats too, negative from the end. One that the video lacks fails the clip
     * with YF_CAUSE_NO_SUCH_FRAME. */
    const int64_t *indices;
    size_t count;

    /* job->src is ignored. job->dst is slot 0 of `count`, in host or device memory. Every frame is
     * fitted to it. */
    const yf_job *job;

    /* Optional: settings of the source and the conversion, which are resolved into the job for each
     * frame. */
    const yf_settings *settings;

    /* Optional: room for `count`, to learn each frame's index, time, transform and damage. Their
     * `src` has no planes, and their `input` is the number of the clip. */
    yf_frame *frames;

    /* Optional. With it, a clip that fails does not fail the call: its slots are then zeros, its
     * frames have the index -1 and are flagged as damaged, and this says why. Otherwise its status
     * becomes YF_OK. Such a clip may have no video, and then just fails. */
    yf_error *error;

    int64_t dst_stride;   /* bytes from one slot to the next. Default: yf_image_size */
    int32_t repeats_last; /* an index past the end gives the last frame, and no error */
    int32_t reserved[11];
} yf_clip;

YF_API yf_status yf_read_clips_sized(yf_decoder_pool *pool, const yf_clip *clips, size_t count,
                                     size_t job_size, const yf_observer *observer, void *stream,
                                     yf_error *error);

/* Decodes the clips side by side, and converts each frame straight into its slot. The slots are
 * written after the work that is queued on `stream`, and are complete when the call returns. On
 * failure error->job is the number of the clip at fault. `observer` may be NULL. */
static inline yf_status yf_read_clips(yf_decoder_pool *pool, const yf_clip *clips, size_t count,
                                      const yf_observer *observer, void *stream, yf_error *error)
{
    return yf_read_clips_sized(pool, clips, count, sizeof(yf_job), observer, stream, error);
}

/* Reads `count` frames into the tensor that yf_settings_tensor describes for the image of
 * yf_video_describe. It lies at `data`, on the pool's device. All else is as in yf_read_clips. */
YF_API yf_status yf_read_tensor(yf_decoder_pool *pool, yf_video *video, const int64_t *indices,
                                size_t count, const yf_settings *settings, void *data,
                                const yf_observer *observer, void *stream, yf_error *error);

#ifdef __cplusplus
}
#endif
#endif
