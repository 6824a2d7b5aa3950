/* The writing half of video.h: arrays, pictures and movies. */
#ifndef YUVFUSE_WRITER_H
#define YUVFUSE_WRITER_H

#include "reader.h"
#include "settings.h"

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

    /* Optional: the reader whose frames go to yf_write_frame, which must stay open until
     * yf_writer_finish. An mp4 or mkv gets its sound, cut to match, whenever the frames keep their
     * order and times. Otherwise a notice says that it was left out. */
    yf_reader *reader;
    int32_t drops_sound;    /* leaves it out, with no notice */
    int32_t repeats_frames; /* several images will be made of one frame, as with many crops */

    double segment; /* seconds after which a movie goes on in a new file. Default: one file */
    int32_t reserved[10];
} yf_output;

/* Sets the options of a reader whose frames will go to `output`, and leaves the others. The inputs
 * of a y4m, mp4 or mkv are read in sequence, and keep their sound if it will be written. Safe on
 * any thread. */
YF_API yf_status yf_reader_options_for(yf_reader_options *options, const yf_output *output,
                                       yf_error *error);

YF_API yf_status yf_job_complete_for_sized(yf_job *job, size_t job_size, const yf_output *output,
                                           yf_error *error);

/* yf_job_complete, from a yf_video_info's image, for frames that will go to `output`. What the job
 * leaves at zero is chosen so that the file is read back as the source looked:
 *
 *   format    yuv420p for jpg, y4m, yuv, mp4 and mkv; a png keeps alpha, and a picture's 16 bits
 *   colour    what readers will assume, where the file or its codec has no tag for it
 *   tonemap   on, unless YF_GIVEN_TONEMAP is set or a movie can be tagged for the source
 *   size      with square pixels for png, jpg and yuv
 *   fit       a letterbox, for later frames, in a movie that takes the first frame's shape
 *
 * npy and raw are data for other programs, and add nothing to yf_job_complete. It fails if such a
 * file cannot hold the format. Safe on any thread. */
static inline yf_status yf_job_complete_for(yf_job *job, const yf_output *output, yf_error *error)
{
    return yf_job_complete_for_sized(job, sizeof *job, output, error);
}

static inline yf_status yf_complete_for_output(yf_job *job, size_t job_size, const void *output,
                                               yf_error *error)
{
    return yf_job_complete_for_sized(job, job_size, (const yf_output *)output, error);
}

/* yf_settings_resolve, with yf_job_complete_for as its last step. */
static inline yf_status yf_settings_resolve_for(const yf_settings *settings, yf_job *job,
                                                const yf_output *output, yf_error *error)
{
    return yf_settings_resolve_sized(settings, job, sizeof *job, yf_complete_for_output, output,
                                     error);
}

/* `image` describes the frames to come, and needs no planes. A file is written under a temporary
 * name, so one that exists, even if it is being read, stays intact until yf_writer_finish.
 * NULL on failure. */
YF_API yf_writer *yf_writer_open(const yf_output *output, const yf_image *image, yf_error *error);

/* Adds a frame from host memory, of the format, size and colour given at the start. `time` is in
 * seconds from any origin; a frame whose time does not rise follows the last at the output's rate.
 * After a failure other than YF_ERROR_INVALID the writer can only be closed. */
YF_API yf_status yf_write(yf_writer *writer, const yf_image *image, double time, yf_error *error);

/* yf_write for frame->dst, with all that the reader knows of it. In a movie each input begins where
 * the one before it ends, and brings its sound. A rate in the yf_output replaces the frames' own
 * times. Give one writer all of its frames in the same way. */
YF_API yf_status yf_write_frame(yf_writer *writer, const yf_frame *frame, yf_error *error);

/* Completes the output and gives it its name. It fails if there was no frame. */
YF_API yf_status yf_writer_finish(yf_writer *writer, yf_error *error);

/* Removes the temporary files at once, for a process that is about to end without closing the
 * writer. Safe on any thread, and in a signal handler. NULL is fine. */
YF_API void yf_writer_discard(yf_writer *writer);

/* Removes whatever was not finished. NULL is fine. */
YF_API void yf_writer_close(yf_writer *writer);

#ifdef __cplusplus
}
#endif
#endif
