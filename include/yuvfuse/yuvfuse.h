/* yuvfuse: video frames to tensors, pictures and encoder surfaces in one pass.
 *
 * A context is a device. An image describes memory that you own. A job says how one image
 * becomes another, and yf_convert runs an array of jobs.
 *
 * Zero is the default of every field, so start each struct from an initialiser or a helper.
 * Structs keep their size for ever, and take new fields from `reserved`. Only yf_job and yf_items
 * grow: the inline functions pass the size that you compiled with, and missing fields are zero.
 *
 * Any function may run on any thread, and threads may share a context, unless its comment
 * says otherwise. docs/pixels.md defines every output pixel. */
#ifndef YUVFUSE_H
#define YUVFUSE_H

#include <stddef.h>
#include <stdint.h>

#include "formats.h"

#ifdef __cplusplus
extern "C" {
#endif

#define YF_VERSION "0.1.0"
#define YF_VERSION_NUMBER 100 /* for #if: major * 10000 + minor * 100 + patch */
#define YF_MAX_SIDE 32768     /* pixels */
#define YF_MAX_JOBS 65536     /* jobs, or items, in one call */

/* The YF_VERSION of the library that is loaded. */
YF_API const char *yf_version(void);

/* ---- Errors ---- */

typedef enum yf_status {
    YF_OK,
    YF_ERROR_INVALID,   /* an argument breaks a rule; nothing was written */
    YF_ERROR_NO_DEVICE, /* the device or its driver is missing */
    YF_ERROR_NO_MEMORY,
    YF_ERROR_DEVICE, /* the driver reported a failure */
    YF_ERROR_IO,     /* a file or stream failed (libyuvfuse-video) */
} yf_status;

/* Filled in on failure only. Every `error` argument may be NULL. */
typedef struct yf_error {
    yf_status status;
    int32_t job;       /* index of the job at fault, or -1 */
    char message[504]; /* "job 2: src.planes[0].pitch is 1280, but a row takes 1920 bytes" */
} yf_error;

/* ---- Images ---- */

typedef enum yf_memory {
    YF_MEMORY_AUTO,    /* a GPU context asks its driver; the other values save it the question */
    YF_MEMORY_HOST,    /* a GPU context stages it */
    YF_MEMORY_DEVICE,  /* an address on the context's GPU */
    YF_MEMORY_OPENCL,  /* a cl_mem and an offset, which AUTO cannot tell: see opencl.h */
    YF_MEMORY_TEXTURE, /* only from yf_textures_acquire, and only for jobs: see textures.h */
} yf_memory;

typedef enum yf_matrix {
    YF_MATRIX_UNSET,
    YF_MATRIX_BT601,
    YF_MATRIX_BT709,
    YF_MATRIX_BT2020, /* non-constant luminance */
    YF_MATRIX_SMPTE240M,
    YF_MATRIX_FCC,
    YF_MATRIX_YCGCO,
    YF_MATRIX_DERIVED, /* from the image's primaries, with non-constant luminance */
} yf_matrix;

typedef enum yf_range { YF_RANGE_UNSET, YF_RANGE_LIMITED, YF_RANGE_FULL } yf_range;
typedef enum yf_siting { YF_SITING_LEFT, YF_SITING_CENTER, YF_SITING_TOPLEFT } yf_siting;
typedef enum yf_transfer { YF_TRANSFER_SDR, YF_TRANSFER_PQ, YF_TRANSFER_HLG } yf_transfer;

typedef enum yf_primaries {
    YF_PRIMARIES_UNSET, /* HDR is taken to have BT.2020's */
    YF_PRIMARIES_BT709,
    YF_PRIMARIES_BT2020,
    YF_PRIMARIES_P3,        /* with a D65 white */
    YF_PRIMARIES_DCI_P3,    /* with the cinema's white */
    YF_PRIMARIES_BT470BG,   /* BT.601 with 625 lines */
    YF_PRIMARIES_SMPTE170M, /* BT.601 with 525 lines, and SMPTE 240M */
    YF_PRIMARIES_BT470M,
} yf_primaries;

/* How an SDR signal becomes light. It matters only where wide primaries are converted. */
typedef enum yf_curve {
    YF_CURVE_UNSET,  /* sRGB for P3, a gamma of 2.6 for DCI-P3, and otherwise BT.1886 */
    YF_CURVE_BT1886, /* a gamma of 2.4, by which BT.709 and BT.2020 video is shown */
    YF_CURVE_SRGB,
    YF_CURVE_GAMMA22,
    YF_CURVE_GAMMA26,
    YF_CURVE_GAMMA28,
    YF_CURVE_LINEAR,
} yf_curve;

/* What makes the stored pixels upright: a left-right mirror, then a clockwise turn. */
typedef enum yf_orientation {
    YF_UPRIGHT,
    YF_TURN_90,
    YF_TURN_180,
    YF_TURN_270,
    YF_MIRROR,
    YF_MIRROR_TURN_90,
    YF_MIRROR_TURN_180,
    YF_MIRROR_TURN_270,
} yf_orientation;

typedef enum yf_fields { YF_PROGRESSIVE, YF_TOP_FIELD_FIRST, YF_BOTTOM_FIELD_FIRST } yf_fields;

/* What the alpha channel of a source means. */
typedef enum yf_alpha {
    YF_ALPHA_UNKNOWN, /* it may be junk, as renderers leave there */
    YF_ALPHA_OPACITY, /* it is opacity, not premultiplied, as in a file */
} yf_alpha;

typedef struct yf_plane {
    void *data;     /* an address, or the handle of a kind of memory that has no addresses */
    int64_t pitch;  /* bytes from one row to the next; may be negative. Default: no gap */
    int64_t offset; /* bytes from `data` to the first row */
} yf_plane;

typedef struct yf_image {
    yf_format format;
    int32_t width, height; /* visible pixels, as stored */
    yf_memory memory;
    yf_plane planes[4]; /* any alignment */

    yf_matrix matrix; /* required for YUV; RGB ignores it */
    yf_range range;   /* required for YUV; a lone plane's default is full; RGB ignores it */
    yf_siting siting;
    yf_fields fields;
    int32_t aspect_num, aspect_den; /* a stored pixel's width over its height. Default: square */
    yf_orientation orientation;     /* a destination must be upright */

    /* Only tone mapping and YF_MATRIX_DERIVED read these. */
    yf_transfer transfer;
    yf_primaries primaries;
    float peak_nits; /* the brightest light in a PQ picture. Default: 1000 */

    yf_alpha alpha;
    int32_t is_opaque; /* a promise that every alpha is the largest code, which saves blending */
    yf_curve curve;
    int32_t reserved[11];
} yf_image;

/* Planes back to back, with no gaps: a raw frame, or a tensor. */
YF_API yf_image yf_image_packed(yf_format format, int32_t width, int32_t height, void *data);

/* The bytes that yf_image_packed describes; 0 for a bad format or size. */
YF_API size_t yf_image_size(yf_format format, int32_t width, int32_t height);

/* Item `index` of a batch of packed images, such as an NCHW tensor. */
YF_API yf_image yf_image_item(yf_format format, int32_t width, int32_t height, void *batch,
                              size_t index);

/* Gives `image` the planes of yf_image_packed, and keeps all else: for a destination whose format,
 * size and colour come from yf_job_complete or a preset. */
YF_API void yf_image_attach(yf_image *image, void *data);

/* A decoder's surface: plane 0 has `pitch` and `coded_height` rows, and the other planes
 * follow it, with pitches and rows in proportion. Either may be 0, for no gap. */
YF_API yf_image yf_image_surface(yf_format format, int32_t width, int32_t height, void *data,
                                 int64_t pitch, int32_t coded_height);

/* One plane as a gray or two-channel image, without a copy. The format is YF_FORMAT_NONE where
 * there is no such plane; an image of one plane comes back as it is. */
YF_API yf_image yf_image_plane(const yf_image *image, int plane);

/* ---- Jobs ---- */

/* Write one as yf_make_rect(x, y, width, height). `is_set` tells an empty rectangle, which is
 * an error, from none at all. */
typedef struct yf_rect {
    int32_t x, y, width, height;
    int32_t is_set;
} yf_rect;

static inline yf_rect yf_make_rect(int32_t x, int32_t y, int32_t width, int32_t height)
{
    const yf_rect rect = {x, y, width, height, 1};
    return rect;
}

typedef enum yf_fit {
    YF_FIT_STRETCH,
    YF_FIT_LETTERBOX, /* keep the shape, and pad */
    YF_FIT_COVER,     /* keep the shape, and cut off */
    YF_FIT_SHRINK,    /* a letterbox that never enlarges */

    /* Three letterboxes and two covers that round as this software does: see docs/pixels.md. */
    YF_FIT_YOLOX,
    YF_FIT_SCRFD,
    YF_FIT_SAM,
    YF_FIT_TORCHVISION,
    YF_FIT_TRANSFORMERS,
} yf_fit;

typedef enum yf_anchor { YF_ANCHOR_CENTER, YF_ANCHOR_TOPLEFT } yf_anchor;

typedef enum yf_filter {
    YF_FILTER_DEFAULT,    /* linear-aa; linear for a warp */
    YF_FILTER_NEAREST,    /* Pillow NEAREST */
    YF_FILTER_LINEAR,     /* OpenCV INTER_LINEAR */
    YF_FILTER_CUBIC,      /* OpenCV INTER_CUBIC; a warp takes none of those below */
    YF_FILTER_AREA,       /* OpenCV INTER_AREA */
    YF_FILTER_LINEAR_AA,  /* Pillow BILINEAR, torchvision with antialias */
    YF_FILTER_CUBIC_AA,   /* Pillow BICUBIC */
    YF_FILTER_LANCZOS_AA, /* Pillow LANCZOS */
} yf_filter;

typedef enum yf_chroma {
    YF_CHROMA_INTERPOLATE,
    YF_CHROMA_REPEAT, /* as OpenCV, libyuv and NPP do */
} yf_chroma;

typedef enum yf_direction { YF_NO_WARP, YF_SRC_TO_DST, YF_DST_TO_SRC } yf_direction;
typedef enum yf_border { YF_BORDER_CONSTANT, YF_BORDER_REPLICATE } yf_border;

/* A 3x3 matrix by rows, between upright pixels with their centres at integers, as in OpenCV.
 * A last row of zeros stands for 0, 0, 1, so an affine warp gives six values. */
typedef struct yf_warp {
    double matrix[9];
    yf_direction direction;
    yf_border border;
} yf_warp;

/* A tensor holds (v * scale - mean) / std, for v from 0 to 1, in its own channel order. */
typedef struct yf_normalization {
    float scale;   /* default: 1 for floats, the largest code for integers, 255 for i8 */
    float mean[3]; /* default: 0; 128 for i8 when `scale` is the default too */
    float std[3];  /* default, when all three are 0: 1 */
} yf_normalization;

typedef enum yf_pad_kind {
    YF_PAD_RGB,   /* `pad` is R, G, B from 0 to 255, and is converted like any pixel */
    YF_PAD_FINAL, /* `pad` is what is stored, in the tensor's channel order or as Y, U, V */
} yf_pad_kind;

typedef enum yf_tonemap {
    YF_TONEMAP_OFF,
    YF_TONEMAP_SDR, /* PQ, HLG, and SDR with BT.2020's or P3's primaries become BT.709 */
} yf_tonemap;

/* What becomes of a source's alpha where the destination has none. Where it has, alpha is kept. */
typedef enum yf_background {
    YF_BACKGROUND_AUTO,  /* white behind YF_ALPHA_OPACITY, and otherwise none */
    YF_BACKGROUND_NONE,  /* alpha is dropped */
    YF_BACKGROUND_COLOR, /* the picture is laid over yf_job.background_color */
} yf_background;

/* yf_job_complete and yf_job_preset fill in what a job leaves at zero. These bits of yf_job.given
 * say that a zero is meant, for the settings where it is a choice like any other. */
typedef enum yf_given {
    YF_GIVEN_FIT = 1,
    YF_GIVEN_ANCHOR = 2,
    YF_GIVEN_BORDER = 4,
    YF_GIVEN_CHROMA = 8,
    YF_GIVEN_PAD = 16,
    YF_GIVEN_MEAN = 32,
    YF_GIVEN_SITING = 64,  /* of dst */
    YF_GIVEN_FIELDS = 128, /* of dst */
    YF_GIVEN_TONEMAP = 256,
} yf_given;

typedef struct yf_job {
    yf_image src, dst;

    yf_rect crop; /* in upright pixels; what lies outside the frame is padding. Default: all */
    yf_fit fit;
    yf_anchor anchor;
    yf_rect placed; /* where the crop lands in dst, in place of `fit` */
    yf_warp warp;   /* in place of a crop and a fit; what lies outside `placed` is padding */

    yf_filter filter;
    yf_chroma chroma;
    float pad[3];
    yf_pad_kind pad_kind;

    yf_normalization normalize;   /* of an RGB or gray dst */
    yf_normalization denormalize; /* what an RGB or gray src was made with; it is undone */
    yf_tonemap tonemap;

    /* For an encoder's coded surface: the job fills this much of dst from the top left, as if
     * that were its size, and the rest repeats the last column and row. Default: all of dst */
    int32_t visible_width, visible_height;

    /* A fit that covers keeps only this much of what it would show: 0.875 resizes to 256 for 224.
     * Default: 1 */
    float cover_fraction;

    uint64_t given; /* yf_given bits */

    yf_background background;
    float background_color[3]; /* R, G, B from 0 to 255 */
} yf_job;

YF_API yf_status yf_job_complete_sized(yf_job *job, size_t job_size, yf_error *error);

/* Fills in what job->dst leaves at zero, from job->src. Neither needs planes.
 *
 *   format   rgb24
 *   size     that of the crop or the upright source, with its pixel shape; given one side, the
 *            other keeps the picture's shape
 *   colour   a YUV source's matrix, range and siting; from RGB, or after tone mapping, BT.709,
 *            limited, left
 *
 * Transfer, primaries, alpha and field order follow the source where the job leaves them intact. */
static inline yf_status yf_job_complete(yf_job *job, yf_error *error)
{
    return yf_job_complete_sized(job, sizeof *job, error);
}

YF_API int yf_job_advise_sized(const yf_job *job, size_t job_size, char *text, size_t capacity);

/* Looks in a completed job for settings that are legal but cannot be what was meant: values that
 * saturate an integer type or overflow f16, or a mean on one scale with pixels on another.
 * Returns 1 and writes a line that names the remedy, which 256 bytes hold. Otherwise, and for a
 * job that yf_convert would reject, returns 0. The images need no planes. */
static inline int yf_job_advise(const yf_job *job, char *text, size_t capacity)
{
    return yf_job_advise_sized(job, sizeof *job, text, capacity);
}

/* ---- Geometry ---- */

/* Points and boxes are in upright pixels, where pixel i covers [i, i + 1). */
typedef struct yf_point {
    double x, y;
} yf_point;

typedef struct yf_box {
    double x0, y0, x1, y1;
} yf_box;

/* What a job does to positions. */
typedef struct yf_transform {
    yf_rect crop, placed;          /* `crop` is stretched onto `placed`; unset for a warp */
    int32_t src_width, src_height; /* of the upright frame */
    double to_dst[9], to_src[9];   /* 3x3 by rows, for points */
    int32_t reserved[8];
} yf_transform;

YF_API yf_status yf_job_transform_sized(const yf_job *job, size_t job_size, yf_transform *transform,
                                        yf_error *error);

/* The transform that yf_convert applies for `job`. The images need no planes yet. */
static inline yf_status yf_job_transform(const yf_job *job, yf_transform *transform,
                                         yf_error *error)
{
    return yf_job_transform_sized(job, sizeof *job, transform, error);
}

YF_API yf_point yf_point_to_src(const yf_transform *transform, yf_point point);
YF_API yf_point yf_point_to_dst(const yf_transform *transform, yf_point point);

/* The smallest box around the four mapped corners, cut to the source frame. */
YF_API yf_box yf_box_to_src(const yf_transform *transform, yf_box box);

/* The three warp helpers answer degenerate input with a matrix that yf_convert rejects. */

/* Fills a destination with a box that is turned clockwise about its centre. */
YF_API yf_warp yf_warp_from_box(yf_point center, double width, double height, double degrees,
                                int32_t dst_width, int32_t dst_height);

/* Fills a destination with a quad: top left, top right, bottom right, bottom left. */
YF_API yf_warp yf_warp_from_quad(const yf_point corners[4], int32_t dst_width, int32_t dst_height);

/* The turn, scale and shift that bring `src` nearest to `dst`, by least squares. Landmarks are
 * taken as OpenCV and face models give them, with pixel centres at integers. */
YF_API yf_warp yf_warp_from_landmarks(const yf_point *src, const yf_point *dst, size_t count);

/* ---- Devices ---- */

typedef struct yf_context yf_context;

/* Calls task(argument, i) once for every i below count, on any threads and in any order, and
 * returns when all have finished. */
typedef void yf_parallel_for(void *pool, int count, void (*task)(void *argument, int index),
                             void *argument);

typedef struct yf_options {
    /* "cpu", "cuda", "hip" or "opencl", the last three with an optional ":N". "cpu:c", "cpu:avx2",
     * "cpu:avx512" and "cpu:neon" fix the instruction set, and "opencl:gpu" takes only a GPU.
     * Default: "auto", which is a GPU if there is one, and else "cpu" */
    const char *device;

    /* A CUcontext, which must outlive ours. Default: the one current on this thread if it is
     * on the chosen GPU, or else that GPU's primary context.
     * With the device "opencl", a cl_context. Default: a new one */
    void *native_context;

    /* A cl_command_queue. It picks the device and the context, and is the default stream. */
    void *native_queue;

    yf_parallel_for *parallel_for; /* your thread pool, in place of ours */
    void *pool;                    /* its first argument */
    int32_t threads;               /* tasks that run at once, up to 1024. Default: the cores */
    int32_t reserved[21];
} yf_options;

typedef struct yf_device {
    char name[32];         /* for yf_options.device: "cpu", "cuda:0" */
    char description[256]; /* what it is, or why it cannot be used */
    int32_t is_usable;
    yf_memory memory;          /* where yf_alloc's memory lies: host or device */
    void *native_context;      /* once it is open: its CUcontext or cl_context */
    void *native_queue;        /* and the cl_command_queue that a NULL stream stands for */
    uint8_t uuid[16], luid[8]; /* of a CUDA GPU, as Vulkan and Direct3D give them; or zeros */
    int32_t reserved[12];
} yf_device;

/* Lists devices, best first, and each missing back end with the reason. Returns how many there
 * are, which may exceed `capacity`. */
YF_API size_t yf_list_devices(yf_device *devices, size_t capacity);

/* NULL on failure. `options` may be NULL. A context never moves to another device. */
YF_API yf_context *yf_open(const yf_options *options, yf_error *error);

/* No call may be running on `context`, and no work or graph of its may still run. NULL is fine. */
YF_API void yf_close(yf_context *context);

/* Valid until yf_close. */
YF_API const yf_device *yf_context_device(const yf_context *context);

/* Memory on the context's device, for programs with no allocator of their own for it.
 * A `stream`, here and below, is a CUstream, cudaStream_t, hipStream_t or cl_command_queue, NULL
 * for the default one; the CPU ignores it. yf_copy takes host or device memory on either side, and
 * returns when it is done. */
YF_API void *yf_alloc(yf_context *context, size_t bytes, yf_error *error);
YF_API void yf_free(yf_context *context, void *memory);
YF_API yf_status yf_copy(yf_context *context, void *dst, const void *src, size_t bytes,
                         void *stream, yf_error *error);

/* Returns when everything queued on `stream` has finished. */
YF_API yf_status yf_wait(yf_context *context, void *stream, yf_error *error);

/* Makes what is queued on `stream` from now on run after all that is queued on `earlier`, and
 * returns at once. */
YF_API yf_status yf_follow(yf_context *context, void *stream, void *earlier, yf_error *error);

/* ---- Converting ---- */

YF_API yf_status yf_convert_sized(yf_context *context, const yf_job *jobs, size_t count,
                                  size_t job_size, void *stream, yf_error *error);
YF_API yf_status yf_prepare_sized(yf_context *context, const yf_job *jobs, size_t count,
                                  size_t job_size, yf_error *error);
YF_API yf_status yf_explain_sized(yf_context *context, const yf_job *job, size_t job_size,
                                  char *text, size_t capacity, yf_error *error);

/* Checks every job, then runs them in no set order: none may write what another uses.
 *
 * With all images on a GPU, the work is queued on `stream`; a warm call neither allocates nor
 * waits, and can be captured in a CUDA graph. With any image in host memory, the call returns
 * when the work is done. The thread's current CUDA context or HIP device is left as it was. */
static inline yf_status yf_convert(yf_context *context, const yf_job *jobs, size_t count,
                                   void *stream, yf_error *error)
{
    return yf_convert_sized(context, jobs, count, sizeof *jobs, stream, error);
}

/* Warms up: loads the kernels and sizes the buffers that these jobs need. Touches no image. */
static inline yf_status yf_prepare(yf_context *context, const yf_job *jobs, size_t count,
                                   yf_error *error)
{
    return yf_prepare_sized(context, jobs, count, sizeof *jobs, error);
}

/* Describes how `job` runs, a line for each pass over the destination, beginning with the
 * kernel's name: "cuda/gather_nv8: linear, ...". For people; the wording may change. */
static inline yf_status yf_explain(yf_context *context, const yf_job *job, char *text,
                                   size_t capacity, yf_error *error)
{
    return yf_explain_sized(context, job, sizeof *job, text, capacity, error);
}

/* ---- Many crops, from values on the device ---- */

typedef enum yf_item_kind {
    YF_ITEM_BOX,         /* 4 floats: x0, y0, x1, y1, each rounded to the nearest pixel edge */
    YF_ITEM_AFFINE,      /* 6 floats: the first two rows of a yf_warp's matrix */
    YF_ITEM_PERSPECTIVE, /* 9 floats */
} yf_item_kind;

/* A value for each item, aligned to 4 bytes. The stride lets it be a column of a wider table. */
typedef struct yf_column {
    const void *data; /* an address or a handle, as in a plane */
    int64_t stride;   /* in bytes. Default: no gap */
    int64_t offset;   /* bytes from `data` to the first value */
} yf_column;

typedef struct yf_items {
    /* Read during the call, from host memory. */
    const yf_image *frames; /* the sources, which may differ in everything */
    /* For boxes that are in a detector's input, not in the frame: the transform of the job
     * that made that input, for each frame. Optional */
    const yf_transform *box_transforms;
    int32_t frame_count;
    int32_t capacity;   /* slots in the destination */
    int64_t dst_stride; /* bytes from one slot to the next. Default: yf_image_size */
    yf_item_kind kind;

    /* Read when the work runs, from `memory`. Any bits are safe: a slot whose item is empty,
     * not finite, singular, out of range or beyond `count` is filled with padding. */
    yf_memory memory;
    yf_column values; /* floats */
    yf_column frame;  /* int32_t index into `frames`. Default: 0 */
    yf_column fit;    /* int32_t yf_fit, for boxes. Default: the job's */
    yf_column count;  /* a single int32_t. Default: `capacity` */
} yf_items;

YF_API yf_status yf_convert_items_sized(yf_context *context, const yf_job *job, size_t job_size,
                                        const yf_items *items, size_t items_size, void *stream,
                                        yf_error *error);

/* Runs `job` once for each item, with the item's frame as src, its box as the crop or its
 * matrix as the warp, and job.dst as slot 0. For matrices, job.warp gives the border and the
 * direction (default: source to destination). Values on a GPU need their images there too.
 * The call queues and waits as yf_convert does; with values on a GPU, one with a count of 0
 * warms it up. */
static inline yf_status yf_convert_items(yf_context *context, const yf_job *job,
                                         const yf_items *items, void *stream, yf_error *error)
{
    return yf_convert_items_sized(context, job, sizeof *job, items, sizeof *items, stream, error);
}

YF_API yf_status yf_job_for_item_sized(const yf_job *job, size_t job_size, const yf_items *items,
                                       size_t items_size, int32_t index, yf_job *out,
                                       yf_error *error);

/* Writes to `out` the job that yf_convert_items runs for slot `index`: `job` with the item's frame,
 * its rounded box or its matrix, and dst moved to the slot. Pass that to yf_job_transform to map
 * positions between the slot and its frame. For an item that gives only padding because it is bad
 * or beyond `count`, the job has no warp and crops (-1, -1, 1, 1), which is outside every frame.
 *
 * The values must be in host memory, and the images need no planes. `out` may be `job`. Fails with
 * YF_ERROR_INVALID if the job or the item's frame breaks a rule, or if there is no such slot. */
static inline yf_status yf_job_for_item(const yf_job *job, const yf_items *items, int32_t index,
                                        yf_job *out, yf_error *error)
{
    return yf_job_for_item_sized(job, sizeof *job, items, sizeof *items, index, out, error);
}

#ifdef __cplusplus
}
#endif
#endif
