/* The writing half of video.h: arrays, pictures and movies. */
#ifndef YUVFUSE_WRITER_H
#define YUVFUSE_WRITER_H

#include "reader.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct yf_writer yf_writer;

typedef struct yf_output {
    /* A path, whose extension in either case picks the kind, or "-" for standard output:
     *
     *   npy        an array with a leading frame axis
     *   png, jpg   one picture, or several with %d or %03d in the file's name, counted from 0
     *   y4m        Y4M, at a constant rate
     *   mp4, mkv   H.264 with the frames' timestamps
     *   raw, yuv   packed frames; the default for "-", and for a device or FIFO */
    const char *name;
    const char *kind; /* one of those words, in place of the extension */

    /* Optional: where the frames come from, for the rate and for tags that yf_image lacks. */
    const yf_video_info *source;
    int32_t rate_num, rate_den; /* default: the source's, or else 25 */

    const char *encoder;         /* FFmpeg's name for it, for mp4 and mkv: "libx265", "ffv1" */
    const char *encoder_options; /* "crf=23,preset=fast" */

    yf_notify *notify;
    void *user; /* its first argument */
    int32_t reserved[16];
} yf_output;

YF_API yf_status yf_job_complete_for_sized(yf_job *job, size_t job_size, const yf_output *output,
                                           yf_error *error);

/* yf_job_complete, from a yf_video_info's image, for frames that will go to `output`. The format's
 * default is yuv420p for .jpg, .y4m, .yuv, .mp4 and .mkv, and a .jpg gets the colour that JPEG
 * prescribes. It fails if such a file cannot hold the format. Safe on any thread. */
static inline yf_status yf_job_complete_for(yf_job *job, const yf_output *output, yf_error *error)
{
    return yf_job_complete_for_sized(job, sizeof *job, output, error);
}

/* `image` describes the frames to come, and needs no planes. A file is written under a temporary
 * name, so one that exists, even if it is being read, stays intact until yf_writer_finish.
 * NULL on failure. */
YF_API yf_writer *yf_writer_open(const yf_output *output, const yf_image *image, yf_error *error);

/* Adds a frame from host memory, of the format, size and colour given at the start. `time` is in
 * seconds from any origin; a frame whose time does not rise follows the last at the output's rate.
 * After a failure other than YF_ERROR_INVALID the writer can only be closed. */
YF_API yf_status yf_write(yf_writer *writer, const yf_image *image, double time, yf_error *error);

/* Completes the output and gives it its name. It fails if there was no frame. */
YF_API yf_status yf_writer_finish(yf_writer *writer, yf_error *error);

/* Removes whatever was not finished. NULL is fine. */
YF_API void yf_writer_close(yf_writer *writer);

#ifdef __cplusplus
}
#endif
#endif
