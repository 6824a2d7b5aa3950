/* libyuvfuse-video: files, pipes and streams in and out of yuvfuse, through FFmpeg.
 *
 * A reader decodes any number of inputs on threads of its own and converts them in batches.
 * A writer puts frames into a file. docs/video.md has examples.
 *
 * The rules of yuvfuse.h hold: zero is every field's default, and structs that end in `reserved`
 * keep their size for ever. A reader or a writer serves one thread at a time, unless a comment
 * says otherwise; separate ones are independent. */
#ifndef YUVFUSE_VIDEO_H
#define YUVFUSE_VIDEO_H

#include "yuvfuse.h"

#ifdef __cplusplus
extern "C" {
#endif

struct AVFrame;
struct AVStream;

/* ---- Notices ---- */

typedef enum yf_notice_kind {
    YF_NOTICE_GUESSED,  /* colour tags are missing */
    YF_NOTICE_SOFTWARE, /* the GPU cannot decode this input, so the CPU does */
    YF_NOTICE_SWSCALE,  /* a pixel format outside our table takes an extra pass */
    YF_NOTICE_CHANGED,  /* the size, format or colour changed in mid-stream */
    YF_NOTICE_DAMAGED,  /* an input has ended, and not all of it could be decoded */
    YF_NOTICE_FAILED,   /* one input of several has failed */
    YF_NOTICE_OUTPUT,   /* a file cannot hold the frames exactly as they are */
} yf_notice_kind;

/* Receives one line for people, which names the file. It is called on your thread, from within
 * a call on the reader or writer, and must not call them. A writer's `input` is -1. */
typedef void yf_notify(void *user, yf_notice_kind kind, int32_t input, const char *message);

/* This library prints nothing, but FFmpeg does. This takes over its log, for the whole process.
 * Readers then also count the damage that FFmpeg reports only there. */
YF_API void yf_silence_ffmpeg(void);

/* ---- Describing frames ---- */

/* Replaces what an input's tags say. */
typedef struct yf_overrides {
    yf_matrix matrix;
    yf_range range;
    yf_siting siting;
    yf_orientation orientation;
    int32_t has_siting, has_orientation; /* needed only for left and upright, which are zero */
    int32_t reserved[10];
} yf_overrides;

/* Bits for what was neither tagged nor overridden, with the value that is taken. */
typedef enum yf_guess {
    YF_GUESSED_MATRIX = 1,       /* BT.709 if 1280 or more wide or over 576 high, else BT.601 */
    YF_GUESSED_RANGE = 2,        /* limited; full for gray */
    YF_GUESSED_SITING = 4,       /* left */
    YF_GUESSED_TRANSFER = 8,     /* SDR */
    YF_GUESSED_PRIMARIES = 16,   /* unset */
    YF_GUESSED_ASPECT = 32,      /* square */
    YF_GUESSED_ORIENTATION = 64, /* upright */
    YF_GUESSED_FIELDS = 128,     /* progressive */
} yf_guess;

/* Describes a software or CUDA frame of your own decoder, without a copy. `stream` adds what only
 * the container knows, such as a phone's rotation. It, `overrides` and `guessed` may be NULL.
 * The frame must come from the major version of FFmpeg that this library was built with, and
 * stay referenced until the work that reads it has finished. Safe on any thread. */
YF_API yf_status yf_image_from_avframe(const struct AVFrame *frame, const struct AVStream *stream,
                                       const yf_overrides *overrides, yf_image *image,
                                       uint32_t *guessed, yf_error *error);

/* ---- Inputs ---- */

/* Frames count from 0 and seconds from the first frame, in the order of display. The slice or
 * the list picks frames, the time range narrows them, and `rate` or `evenly` thins the rest.
 * Negative values, a list out of order and `evenly` need an input that can be read twice. */
typedef struct yf_selection {
    int64_t start, stop, step; /* as Python's [start:stop:step]. Default: all */
    int32_t has_start;         /* needed only to tell [0::-1] from [::-1] */
    int32_t has_stop;          /* needed only for a stop of 0 */

    /* In place of the slice: any order, repeats too, negative from the end. An index that the
     * input lacks fails it. */
    const int64_t *indices;
    int64_t index_count;

    double from, until; /* from <= time < until. Default: to the end */
    double rate;        /* the first frame of every 1 / rate seconds since `from` */
    int64_t evenly;     /* exactly this many, from the first to the last, repeating if need be */
    int32_t reserved[12];
} yf_selection;

/* Frames with no header, laid out as for yf_image_surface. */
typedef struct yf_raw {
    yf_format format; /* default: the input is not raw */
    int32_t width, height;
    int32_t coded_height;
    int64_t pitch;
    int32_t rate_num, rate_den; /* default: 25 frames a second */
    int32_t reserved[8];
} yf_raw;

typedef struct yf_input {
    /* A path, "-" for standard input or, where no such file exists, a URL or a pattern such as
     * "frame%03d.png". */
    const char *name;
    const char *ffmpeg_options; /* for its protocol and demuxer: "rtsp_transport=tcp,key=value" */
    double timeout;             /* seconds without data that fail the input. Default: no limit */
    yf_raw raw;
    yf_overrides overrides;
    yf_selection select;
    int32_t reserved[16];
} yf_input;

typedef struct yf_video_info {
    yf_image image;   /* the first frame as the reader describes it, without planes */
    uint32_t guessed; /* yf_guess bits */

    /* Of the selected frames. Exact where the selection had to count them, else as the container
     * claims; 0 if unknown. */
    int32_t rate_num, rate_den;
    int32_t is_exact;
    int64_t frames;

    double duration; /* of the whole input, in seconds; 0 if unknown */

    /* FFmpeg's names. The last three are the tags as found, and "unknown" where there is none. */
    char container[32], codec[32], pixel_format[32];
    char matrix[32], transfer[32], primaries[32];
    int32_t reserved[16];
} yf_video_info;

/* Decodes the first frame, since containers can be wrong about it. Safe on any thread. */
YF_API yf_status yf_probe(const yf_input *input, yf_video_info *info, yf_error *error);

/* ---- Reading ---- */

typedef struct yf_reader yf_reader;

typedef enum yf_decoder {
    YF_DECODER_AUTO,     /* the context's GPU where it can, else software with a notice */
    YF_DECODER_SOFTWARE, /* a GPU context gets the frames uploaded */
    YF_DECODER_HARDWARE, /* an input that the GPU cannot decode fails */
} yf_decoder;

typedef struct yf_reader_options {
    yf_notify *notify;
    void *user; /* its first argument */

    /* Seconds that a read waits for pipes and streams to fill a batch, once it has a frame.
     * Files are always waited for. Default: 0.05 */
    double patience;

    yf_decoder decoder;
    int32_t threads; /* for each software decoder. Default: the cores, shared among the inputs */
    int32_t reserved[16];
} yf_reader_options;

typedef struct yf_frame {
    /* The decoded frame, on the context's device, for yf_convert_items or jobs of your own. Work
     * that reads it must be queued on the read's stream before the next read or the close. */
    yf_image src;
    yf_image dst;           /* its slot in the batch; yf_read only */
    yf_transform transform; /* from src to dst; yf_read only */

    int64_t index;         /* within its input, whatever the selection */
    double time, duration; /* seconds; the input's first frame is at 0, and times only rise */
    double origin;         /* what the input's own clock showed at time 0 */
    int32_t input;
    int32_t is_damaged; /* the decoder had to conceal errors in it */
    int32_t reserved[14];
} yf_frame;

typedef enum yf_input_state { YF_INPUT_RUNNING, YF_INPUT_ENDED, YF_INPUT_FAILED } yf_input_state;

typedef struct yf_input_status {
    yf_input_state state; /* running until its last frame has been returned */
    int32_t is_hardware;  /* the GPU decodes it */
    int64_t returned;     /* frames that reads have returned */
    int64_t decoded;      /* frames decoded, selected or not */
    int64_t damaged;      /* frames found lost, cut short or concealed */
    yf_error error;       /* why it failed */
    int32_t reserved[16];
} yf_input_status;

/* Starts decoding and returns at once, so that no input holds up another: one that cannot be
 * opened shows in later calls. The arguments are copied, but `context` must outlive the reader.
 * NULL on failure. `options` may be NULL. */
YF_API yf_reader *yf_reader_open(yf_context *context, const yf_input *inputs, size_t count,
                                 const yf_reader_options *options, yf_error *error);

/* Waits for the last read's stream, which must still exist. NULL is fine. */
YF_API void yf_reader_close(yf_reader *reader);

/* Waits until an input has been opened, and fails if it could not be. */
YF_API yf_status yf_reader_info(yf_reader *reader, size_t input, yf_video_info *info,
                                yf_error *error);

/* Never waits. Safe on any thread. An input that does not exist reads as failed. */
YF_API yf_input_status yf_reader_status(yf_reader *reader, size_t input);

/* Ends every input, so that a read, waiting or yet to come, returns what it has and then
 * nothing. Safe on any thread, and in a signal handler. */
YF_API void yf_reader_cancel(yf_reader *reader);

/* For an event loop, which cannot let a stalled stream hold it. Waits at most `seconds`, and
 * returns 1 once a read of `capacity` frames would not wait, or else 0. It begins that read, so the
 * last one's sources are gone. A capacity of 0 asks only whether yf_reader_info would wait. */
YF_API int yf_reader_wait(yf_reader *reader, size_t capacity, double seconds);

/* Returns up to `capacity` decoded frames, unconverted. Inputs take turns, and each keeps its
 * order. `*count` is 0 once all have ended. An input that fails leaves the others running; the
 * call fails when all have failed, after their last frames. */
YF_API yf_status yf_read_sources(yf_reader *reader, yf_frame *frames, size_t capacity,
                                 size_t *count, void *stream, yf_error *error);

YF_API yf_status yf_read_sized(yf_reader *reader, const yf_job *job, size_t job_size,
                               yf_frame *frames, size_t capacity, size_t *count, void *stream,
                               yf_error *error);

/* yf_read_sources, then `job` for each frame, queued as yf_convert does. job->src is ignored.
 * job->dst is slot 0 of `capacity`, in host or device memory, with yf_image_size bytes from one
 * slot to the next; every frame is fitted to it, also after a change in mid-stream. If the job
 * is rejected, its frames are kept for the next read. */
static inline yf_status yf_read(yf_reader *reader, const yf_job *job, yf_frame *frames,
                                size_t capacity, size_t *count, void *stream, yf_error *error)
{
    return yf_read_sized(reader, job, sizeof *job, frames, capacity, count, stream, error);
}

/* ---- Writing ---- */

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
