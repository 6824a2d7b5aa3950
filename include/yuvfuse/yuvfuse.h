/* yuvfuse: video frames to tensors, pictures and encoder surfaces in one pass.
 *
 * A context is an open device. An image describes memory that you own. A job says how one image
 * becomes another, and yf_convert runs an array of jobs:
 *
 *     yf_job job = {.src = yf_image_packed(YF_FORMAT_NV12, 1920, 1080, frame),
 *                   .dst = yf_image_packed(YF_FORMAT_RGB_CHW_F32, 640, 640, tensor),
 *                   .fit = YF_FIT_LETTERBOX};
 *     job.src.matrix = YF_MATRIX_BT709;
 *     job.src.range = YF_RANGE_LIMITED;
 *     yf_error error;
 *     yf_context *context = yf_open(NULL, &error);
 *     if (!context || yf_convert(context, &job, 1, NULL, &error) != YF_OK)
 *         fprintf(stderr, "%s\n", error.message);
 *     yf_close(context);
 *
 * These rules hold throughout, unless a comment says otherwise:
 *
 *   - Zero is the default of every field, so start each struct from an initialiser or a helper.
 *   - A function that returns a yf_status returns YF_OK on success. On failure it fills in
 *     `error`, which may be NULL. Other pointers must not be NULL.
 *   - The library keeps no pointer to a struct that you pass, once the call has returned.
 *   - Any function may run on any thread, and threads may share a context.
 *
 * Structs keep their size for ever, and take new fields from `reserved`, which must be zero. Only
 * yf_job and yf_items grow. Each function that takes them is therefore an inline wrapper, which
 * passes the size that you compiled with to a function whose name ends in _sized, and fields beyond
 * that size count as zero. Only bindings to other languages need to call those directly.
 *
 * docs/pixels.md defines every output pixel. */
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
#define YF_MAX_SIDE 32768     /* the largest width or height, in pixels */
#define YF_MAX_COPIES 16      /* the most that yf_patches.copies may be */
#define YF_MAX_JOBS 65536     /* the most jobs, or items, in one call */

/* Returns the YF_VERSION of the library that is loaded, as a static string. */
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

/* Which rule a YF_ERROR_INVALID is about, where a program may want to tell. */
typedef enum yf_cause {
    YF_CAUSE_OTHER,
    YF_CAUSE_UNKNOWN_SETTING, /* no setting has that name */
    YF_CAUSE_BAD_VALUE,       /* a setting does not take that value */
    YF_CAUSE_CONFLICT,        /* settings contradict each other, or do not suit the source */
    YF_CAUSE_NO_SUCH_FRAME,   /* an index or a time lies outside a video */
} yf_cause;

/* Filled in on failure only. Every `error` argument may be NULL. */
typedef struct yf_error {
    yf_status status;
    int32_t job;       /* index of the job at fault, or -1 */
    char message[496]; /* "job 2: src.planes[0].pitch is 1280, but a row takes 1920 bytes" */
    yf_cause cause;
    int32_t system_error; /* for YF_ERROR_IO, the errno that stands for it, such as ENOENT; or 0 */
} yf_error;

/* ---- Images ---- */

/* Where the planes of an image lie. */
typedef enum yf_memory {
    YF_MEMORY_AUTO,    /* a GPU context asks its driver; the other values save it the question */
    YF_MEMORY_HOST,    /* a GPU context copies it to the device and back */
    YF_MEMORY_DEVICE,  /* an address on the context's GPU */
    YF_MEMORY_OPENCL,  /* a cl_mem and an offset, which AUTO cannot tell: see opencl.h */
    YF_MEMORY_TEXTURE, /* only from yf_textures_acquire, and only for jobs: see textures.h */
    YF_MEMORY_D3D11,   /* only from yf_image_from_avframe, and only for d3d11.h */
} yf_memory;

/* The matrix between RGB and YUV, as ITU-T H.273 defines it. */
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

/* Whether 8-bit luma runs from 16 to 235, or from 0 to 255; other depths are in proportion. */
typedef enum yf_range { YF_RANGE_UNSET, YF_RANGE_LIMITED, YF_RANGE_FULL } yf_range;

/* Where subsampled chroma lies: on the left pixel and between rows, as in most video; in the middle
 * of its pixels, as in JPEG; or on the top left pixel. */
typedef enum yf_siting { YF_SITING_LEFT, YF_SITING_CENTER, YF_SITING_TOPLEFT } yf_siting;

/* Whether the signal is SDR, or HDR by one of the two curves of ITU-R BT.2100. */
typedef enum yf_transfer { YF_TRANSFER_SDR, YF_TRANSFER_PQ, YF_TRANSFER_HLG } yf_transfer;

/* The red, green, blue and white that an image's values refer to. */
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

/* Whether a frame is interlaced. In interlaced 4:2:0, each field has its own rows of chroma. */
typedef enum yf_fields { YF_PROGRESSIVE, YF_TOP_FIELD_FIRST, YF_BOTTOM_FIELD_FIRST } yf_fields;

/* The part of an interlaced frame that an image stands for: all of it, or its earlier or its later
 * field. */
typedef enum yf_field { YF_WHOLE_FRAME, YF_FIRST_FIELD, YF_SECOND_FIELD } yf_field;

/* What the alpha channel of a source means. */
typedef enum yf_alpha {
    YF_ALPHA_UNKNOWN, /* it may be junk, as renderers leave there */
    YF_ALPHA_OPACITY, /* it is opacity, not premultiplied, as in a file */
} yf_alpha;

/* Where one plane of an image lies. Its first row starts `offset` bytes after `data`. */
typedef struct yf_plane {
    void *data;     /* an address, or the handle of a kind of memory that has no addresses */
    int64_t pitch;  /* bytes from one row to the next; may be negative. Default: no gap */
    int64_t offset; /* bytes from `data` to the first row. Default: 0 */
} yf_plane;

/* An image: its pixels, which stay in your memory, and the tags that say what they mean. */
typedef struct yf_image {
    yf_format format;      /* required */
    int32_t width, height; /* in visible pixels, as stored: from 1 to YF_MAX_SIDE */
    yf_memory memory;      /* Default: the context finds out */
    yf_plane planes[4];    /* as many as the format has, at any alignment */

    yf_matrix matrix; /* required for YUV; RGB ignores it */
    yf_range range;   /* required for YUV; a lone plane's default is full; RGB ignores it */
    yf_siting siting; /* of subsampled chroma. Default: left */
    yf_fields fields; /* Default: progressive */
    int32_t aspect_num, aspect_den; /* a stored pixel's width over its height. Default: square */
    yf_orientation orientation;     /* a destination must be upright, which is the default */

    /* Only tone mapping and YF_MATRIX_DERIVED read these. */
    yf_transfer transfer;   /* Default: SDR */
    yf_primaries primaries; /* Default: BT.2020's for HDR; SDR is not converted */
    float peak_nits;        /* the brightest light in a PQ picture. Default: 1000 */

    yf_alpha alpha;    /* of a source that has alpha. Default: unknown */
    int32_t is_opaque; /* a promise that every alpha is the largest code, which saves blending */
    yf_curve curve;    /* of an SDR source. Default: the usual one for its primaries */

    /* Makes every job read only this field of an interlaced source, whatever its `deinterlace`. The
     * size and the planes stay those of the frame. Default: the whole frame */
    yf_field field;
    int32_t reserved[10];
} yf_image;

/* Describes an image at `data` whose planes lie back to back with no gaps, as in a raw frame or a
 * tensor. Its tags are all zero. `data` may be NULL, for an image that has no memory yet.
 *
 * This and the other helpers that make an image never fail. If an argument is bad, the function
 * that is given the image reports it. */
YF_API yf_image yf_image_packed(yf_format format, int32_t width, int32_t height, void *data);

/* Returns the bytes that an image from yf_image_packed takes, or 0 for a bad format or size. */
YF_API size_t yf_image_size(yf_format format, int32_t width, int32_t height);

/* Describes image number `index` of a batch of packed images that starts at `batch`, such as an
 * NCHW tensor. */
YF_API yf_image yf_image_item(yf_format format, int32_t width, int32_t height, void *batch,
                              size_t index);

/* Gives `image` the planes that yf_image_packed would give it at `data`, and keeps its other
 * fields. This suits a destination whose format, size and colour came from yf_job_complete or a
 * preset. It does nothing if `image` is NULL. */
YF_API void yf_image_attach(yf_image *image, void *data);

/* Describes a decoder's or an encoder's surface at `data`. Plane 0 has `coded_height` rows that are
 * `pitch` bytes apart, and the other planes follow it, with pitches and rows in proportion. A
 * `pitch` of 0 means no gap between rows, and a `coded_height` of 0 means `height`. */
YF_API yf_image yf_image_surface(yf_format format, int32_t width, int32_t height, void *data,
                                 int64_t pitch, int32_t coded_height);

/* Returns a view of one plane of `image`, as a gray or two-channel image with the same tags.
 * Nothing is copied. An image that has only one plane comes back as it is. If there is no such
 * plane, or `image` is NULL, the result has the format YF_FORMAT_NONE. */
YF_API yf_image yf_image_plane(const yf_image *image, int plane);

/* ---- Jobs ---- */

/* A rectangle of whole pixels. Make one with yf_make_rect. `is_set` tells an empty rectangle, which
 * is an error, from no rectangle at all. */
typedef struct yf_rect {
    int32_t x, y, width, height;
    int32_t is_set;
} yf_rect;

/* Returns a rectangle that is set, with its top left corner at (x, y). */
static inline yf_rect yf_make_rect(int32_t x, int32_t y, int32_t width, int32_t height)
{
    const yf_rect rect = {x, y, width, height, 1};
    return rect;
}

/* How the crop is placed in a destination of another shape. */
typedef enum yf_fit {
    YF_FIT_STRETCH,   /* fill the destination, whatever that does to the shape */
    YF_FIT_LETTERBOX, /* keep the shape, and pad */
    YF_FIT_COVER,     /* keep the shape, and cut off */
    YF_FIT_SHRINK,    /* a letterbox that never enlarges */

    /* Three letterboxes and two covers that round sizes exactly as the software that each is named
     * for does. docs/pixels.md has the formulas. */
    YF_FIT_YOLOX,
    YF_FIT_SCRFD,
    YF_FIT_SAM,
    YF_FIT_TORCHVISION,
    YF_FIT_TRANSFORMERS,
} yf_fit;

/* Where a fit puts a picture that is smaller or larger than the destination. */
typedef enum yf_anchor { YF_ANCHOR_CENTER, YF_ANCHOR_TOPLEFT } yf_anchor;

/* The filter that resamples the source, and the one of other software that it equals. Those that
 * end in _AA are antialiased: they widen as the picture shrinks. */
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

/* How subsampled chroma is brought up to the size of luma. */
typedef enum yf_chroma {
    YF_CHROMA_INTERPOLATE,
    YF_CHROMA_REPEAT, /* as OpenCV, libyuv and NPP do */
} yf_chroma;

/* Whether a job has a warp, and which way its matrix maps. */
typedef enum yf_direction { YF_NO_WARP, YF_SRC_TO_DST, YF_DST_TO_SRC } yf_direction;

/* What a warp finds beyond the frame: the pad colour, or the nearest pixel of the frame. */
typedef enum yf_border { YF_BORDER_CONSTANT, YF_BORDER_REPLICATE } yf_border;

/* An affine or perspective transform. The matrix is 3x3, by rows, and must have an inverse. It maps
 * between upright pixels whose centres are at integers, as in OpenCV. A last row of zeros stands
 * for 0, 0, 1, so an affine warp needs only six values. */
typedef struct yf_warp {
    double matrix[9];
    yf_direction direction; /* required if the matrix is set */
    yf_border border;       /* Default: constant */
} yf_warp;

/* A position in the source for each pixel of a picture. lenses.h makes them. */
typedef struct yf_map yf_map;

/* How values are scaled for a model. A tensor holds (v * scale - mean) / std, where v runs from 0
 * to 1. `mean` and `std` are in the tensor's own channel order, and gray uses only the first. */
typedef struct yf_normalization {
    float scale;   /* default: 1 for floats, the largest code for integers, 255 for i8 */
    float mean[3]; /* default: 0; 128 for i8 when `scale` is the default too */
    float std[3];  /* default, when all three are 0: 1 */
} yf_normalization;

/* How yf_job.pad is read. */
typedef enum yf_pad_kind {
    YF_PAD_RGB,   /* `pad` is R, G, B from 0 to 255, and is converted like any pixel */
    YF_PAD_FINAL, /* `pad` is what is stored, in the tensor's channel order or as Y, U, V */
} yf_pad_kind;

/* Whether HDR and wide primaries are converted, or their values are passed on as they are. */
typedef enum yf_tonemap {
    YF_TONEMAP_OFF,
    YF_TONEMAP_SDR, /* PQ, HLG, and SDR with BT.2020's or P3's primaries become BT.709 */
} yf_tonemap;

/* The curve that brings HDR's light into SDR's range. */
typedef enum yf_tone_curve {
    YF_TONE_CURVE_DEFAULT, /* BT.2446's */
    YF_TONE_CURVE_BT2390,  /* the EETF of ITU-R BT.2390, which bends only the highlights */
    YF_TONE_CURVE_BT2446A, /* that of ITU-R BT.2446, method A, which compresses the whole range */
} yf_tone_curve;

/* Which field of an interlaced source is sampled, at its true position, in place of the frame. A
 * progressive source is never affected. */
typedef enum yf_deinterlace {
    /* The first, where a progressive destination is warped from the source or differs from it in
     * the scale of its rows, and in yf_convert_items. Otherwise the frame is left alone. */
    YF_DEINTERLACE_AUTO,
    YF_DEINTERLACE_OFF,
    YF_DEINTERLACE_FIRST,
    YF_DEINTERLACE_SECOND,
    YF_DEINTERLACE_BOTH, /* each in turn: src.field must be set, as by yf_selection.both_fields */
} yf_deinterlace;

/* What becomes of a source's alpha where the destination has none. Where it has, alpha is kept. */
typedef enum yf_background {
    YF_BACKGROUND_AUTO,  /* white behind YF_ALPHA_OPACITY, and otherwise none */
    YF_BACKGROUND_NONE,  /* alpha is dropped */
    YF_BACKGROUND_COLOR, /* the picture is laid over yf_job.background_color */
} yf_background;

/* How a crop is mirrored: left to right, top to bottom, or both. */
typedef enum yf_flip { YF_FLIP_NONE, YF_FLIP_HORIZONTAL, YF_FLIP_VERTICAL, YF_FLIP_BOTH } yf_flip;

/* Cuts an axis of a destination into pieces of `size` pixels, which lie `stride` bytes apart. */
typedef struct yf_cut {
    int32_t size; /* Default: no cut */
    int32_t reserved;
    int64_t stride;
} yf_cut;

/* Stores an RGB or gray destination as patches or tiles, by a stride for each axis of the tensor.
 * The destination keeps the size of the whole picture, which the cuts must divide. Along each axis,
 * [0] cuts it into patches, and [1] may first cut it into blocks of those. So pixel x lies at
 *
 *     x / x[1].size * x[1].stride + x % x[1].size / x[0].size * x[0].stride + x % x[0].size * step
 *
 * where `step` is the format's own. Rows go likewise, with the planes' pitch as their step. All
 * planes have one pitch, whose default is the bytes of a patch's row, and their offsets give the
 * stride between channels. docs/pixels.md has examples.
 *
 * No sample may fall on another, and a plane must span less than 2 GiB. The jobs of a call may
 * interleave. On a GPU context, the destination must be in device memory. */
typedef struct yf_patches {
    yf_cut x[2], y[2];
    int32_t copies; /* how often each sample is stored, `copy_stride` bytes apart. Default: 1 */
    int32_t reserved;
    int64_t copy_stride;
} yf_patches;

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

/* How one image becomes another. With only `src` and `dst` set, it stretches the whole upright
 * frame over the destination, and converts its colours. */
typedef struct yf_job {
    yf_image src, dst; /* they may share no byte */

    yf_rect crop;     /* in upright pixels; what lies outside the frame is padding. Default: all */
    yf_fit fit;       /* Default: stretch */
    yf_anchor anchor; /* Default: centred */
    yf_rect placed;   /* where the crop lands in dst, in place of `fit` */
    yf_warp warp;     /* in place of a crop and a fit; what lies outside `placed` is padding */

    yf_filter filter;     /* Default: linear-aa, or linear for a warp */
    yf_chroma chroma;     /* Default: interpolated */
    float pad[3];         /* the colour of whatever is not picture. Default: black */
    yf_pad_kind pad_kind; /* Default: R, G, B from 0 to 255 */

    yf_normalization normalize;   /* of an RGB or gray dst */
    yf_normalization denormalize; /* what an RGB or gray src was made with; it is undone */
    yf_tonemap tonemap;           /* Default: off */

    /* For an encoder's coded surface: the job fills this much of dst from the top left, as if
     * that were its size, and the rest repeats the last column and row. Default: all of dst */
    int32_t visible_width, visible_height;

    /* A fit that covers shows only this fraction, from 0.01 to 1, of each side that it would show
     * otherwise. With 0.875, a frame is resized to 256 and then cut to 224. Default: 1 */
    float cover_fraction;

    uint64_t given; /* yf_given bits; yf_convert does not act on them */

    yf_background background;  /* Default: white behind opacity, and otherwise none */
    float background_color[3]; /* R, G, B from 0 to 255, for YF_BACKGROUND_COLOR */

    /* A matrix from the picture's R, G, B and 1 to its new R, G and B, which run from 0 to 1. Its
     * entries are from -16 to 16. Padding and backgrounds stay as they are. Default, for all zeros:
     * no change */
    float color[3][4];
    yf_patches patches; /* Default: whole rows */
    yf_flip flip;       /* mirrors the crop within its place; not for a warp. Default: none */

    yf_deinterlace deinterlace; /* Default: auto */

    /* For tone mapping: its curve, and the white of the target's display, from 50 to 1000 nits. A
     * higher white gives a darker picture, with more room for highlights. Default: BT.2446's curve
     * and 100 nits; 203 nits with BT.2390's */
    yf_tone_curve tone_curve;
    float white_nits;

    /* The picture that this map makes of the source is cropped, placed and flipped in the source's
     * stead. It is sampled as a warp is, with the border of `warp`, which must have no matrix. The
     * map must outlive the work, and any reader or writer that is given the job. Default: none */
    const yf_map *remap;
} yf_job;

/* A change of colour, and what its amount means. */
typedef enum yf_adjustment {
    YF_ADJUST_BRIGHTNESS, /* a factor; 1 changes nothing */
    YF_ADJUST_CONTRAST,   /* a factor on the distance from middle gray */
    YF_ADJUST_SATURATION, /* a factor on the distance from the pixel's gray; 0 gives grayscale */
    YF_ADJUST_HUE,        /* turns about the gray axis; 1/3 takes red to green */
} yf_adjustment;

/* Changes a matrix for yf_job.color, which may be all zeros, so that it ends with one more step. It
 * never fails: a bad argument gives a matrix that yf_convert rejects. */
YF_API void yf_color_adjust(float color[3][4], yf_adjustment what, double amount);

YF_API yf_status yf_job_complete_sized(yf_job *job, size_t job_size, yf_error *error);

/* Fills in the fields that job->dst leaves at zero, from job->src. Neither image needs planes.
 *
 *   format   rgb24
 *   size     that of the crop or the upright source, with its pixel shape; given one side, the
 *            other keeps the picture's shape
 *   colour   a YUV source's matrix, range and siting; from RGB, or after tone mapping, BT.709,
 *            limited, left
 *
 * Transfer, primaries, alpha and field order follow the source where the job leaves them intact.
 * Fails with YF_ERROR_INVALID if the job breaks a rule. */
static inline yf_status yf_job_complete(yf_job *job, yf_error *error)
{
    return yf_job_complete_sized(job, sizeof *job, error);
}

YF_API int yf_job_advise_sized(const yf_job *job, size_t job_size, char *text, size_t capacity);

/* Looks in a completed job for settings that are legal but cannot be what was meant: values that
 * saturate an integer type or overflow f16, or a mean on one scale with pixels on another. The
 * images need no planes.
 *
 * If it finds one, it writes a line that names the remedy to `text`, cut to `capacity` bytes, and
 * returns 1. 256 bytes hold any line. Otherwise it returns 0, as it does for a job that yf_convert
 * would reject. */
static inline int yf_job_advise(const yf_job *job, char *text, size_t capacity)
{
    return yf_job_advise_sized(job, sizeof *job, text, capacity);
}

/* ---- Geometry ---- */

/* Points and boxes are in upright pixels, where pixel i covers [i, i + 1). */
typedef struct yf_point {
    double x, y;
} yf_point;

/* A box, by its top left corner (x0, y0) and its bottom right corner (x1, y1). */
typedef struct yf_box {
    double x0, y0, x1, y1;
} yf_box;

/* What a job does to positions. It lets you map a model's results back to the frame. */
typedef struct yf_transform {
    yf_rect crop, placed;          /* `crop` is stretched onto `placed`; unset for a warp */
    int32_t src_width, src_height; /* of the upright frame */
    double to_dst[9], to_src[9];   /* 3x3 by rows, for points */

    /* The job's `remap`, or NULL. With one, `crop` and the matrices are of the map's picture, and
     * only the functions below lead on to the source. They need the map in host memory, and give
     * NaN otherwise, so put such a copy here in place of a map on a GPU. */
    const yf_map *map;
    int32_t reserved[6];
} yf_transform;

YF_API yf_status yf_job_transform_sized(const yf_job *job, size_t job_size, yf_transform *transform,
                                        yf_error *error);

/* Fills in `transform` with the geometry that yf_convert would apply for `job`. The images need no
 * planes. Fails with YF_ERROR_INVALID if the job breaks a rule. */
static inline yf_status yf_job_transform(const yf_job *job, yf_transform *transform,
                                         yf_error *error)
{
    return yf_job_transform_sized(job, sizeof *job, transform, error);
}

/* These map a point from the destination to the source, and from the source to the destination. The
 * result may lie outside the image. It is NaN for a point that a map does not show. */
YF_API yf_point yf_point_to_src(const yf_transform *transform, yf_point point);
YF_API yf_point yf_point_to_dst(const yf_transform *transform, yf_point point);

/* Maps a box from the destination to the source. Returns the smallest box around its four mapped
 * corners, or with a map around all that it shows, cut to the source frame and not rounded. A box
 * across the seam of a panorama has its x1 beyond the frame. */
YF_API yf_box yf_box_to_src(const yf_transform *transform, yf_box box);

/* The next three functions make a warp with a constant border. They never fail: given degenerate
 * input or NULL, they return a matrix that yf_convert rejects. */

/* Returns the warp that fills a destination of `dst_width` x `dst_height` with a box of the source.
 * The box is `width` x `height`, and is turned clockwise by `degrees` about `center`. */
YF_API yf_warp yf_warp_from_box(yf_point center, double width, double height, double degrees,
                                int32_t dst_width, int32_t dst_height);

/* Returns the warp that fills a destination with a convex quadrilateral of the source. Its corners
 * are given in the order top left, top right, bottom right, bottom left. */
YF_API yf_warp yf_warp_from_quad(const yf_point corners[4], int32_t dst_width, int32_t dst_height);

/* Returns the rotation, scale and shift that bring the `count` points of `src` nearest to those of
 * `dst`, by least squares. It needs at least two. Landmarks are taken as OpenCV and face models
 * give them, with pixel centres at integers. */
YF_API yf_warp yf_warp_from_landmarks(const yf_point *src, const yf_point *dst, size_t count);

/* ---- Devices ---- */

/* An open device, with its kernels, threads and buffers. */
typedef struct yf_context yf_context;

/* A thread pool of your own, for yf_options. It must call task(argument, i) once for every i from 0
 * to count - 1, on any threads and in any order, and return when all have finished. */
typedef void yf_parallel_for(void *pool, int count, void (*task)(void *argument, int index),
                             void *argument);

/* What yf_open opens, and how. */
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

    yf_parallel_for *parallel_for; /* the CPU's work runs here. Default: a pool of our own */
    void *pool;                    /* the first argument of `parallel_for` */
    int32_t threads;               /* tasks that run at once, up to 1024. Default: the cores */
    int32_t reserved[21];
} yf_options;

/* A device, as yf_list_devices and yf_context_device describe it. */
typedef struct yf_device {
    char name[32];             /* for yf_options.device: "cpu", "cuda:0" */
    char description[256];     /* what it is, or why it cannot be used */
    int32_t is_usable;         /* 0 if it is listed only to say what is missing */
    yf_memory memory;          /* where yf_alloc's memory lies: host or device */
    void *native_context;      /* once it is open: its CUcontext or cl_context */
    void *native_queue;        /* and the cl_command_queue that a NULL stream stands for */
    uint8_t uuid[16], luid[8]; /* of a CUDA GPU, as Vulkan and Direct3D give them; or zeros */
    int32_t reserved[12];
} yf_device;

/* Lists the devices, best first. A back end that is missing gets an entry that is not usable, with
 * the reason. It writes at most `capacity` entries, and returns how many there are in all.
 * `devices` may be NULL, to count them. */
YF_API size_t yf_list_devices(yf_device *devices, size_t capacity);

/* Opens a device, and returns a context that yf_close must free. `options` may be NULL, for the
 * defaults. A context never moves to another device.
 *
 * Returns NULL on failure. The status in `error` is then YF_ERROR_NO_DEVICE if the device or its
 * driver is missing, and YF_ERROR_INVALID if an option is bad. */
YF_API yf_context *yf_open(const yf_options *options, yf_error *error);

/* Frees a context, and does nothing if it is NULL. No call may be running on it, and no work that
 * it queued, or graph that captured such work, may still run. */
YF_API void yf_close(yf_context *context);

/* Returns the device of a context, which stays valid until yf_close. Returns NULL for NULL. */
YF_API const yf_device *yf_context_device(const yf_context *context);

/* Allocates `bytes`, which must not be 0, on the context's device, for programs that have no
 * allocator of their own for it. The memory is not cleared. Returns NULL on failure. */
YF_API void *yf_alloc(yf_context *context, size_t bytes, yf_error *error);

/* Frees memory from yf_alloc on the same context, and does nothing if `memory` is NULL. */
YF_API void yf_free(yf_context *context, void *memory);

/* Copies `bytes` from `src` to `dst`, after the work that is queued on `stream`, and returns when
 * the copy is done. Either side may be host or device memory, but they must not overlap.
 *
 * A `stream`, here and below, is a CUstream, cudaStream_t, hipStream_t or cl_command_queue, or NULL
 * for the default one. The CPU ignores it. */
YF_API yf_status yf_copy(yf_context *context, void *dst, const void *src, size_t bytes,
                         void *stream, yf_error *error);

/* Waits until everything that is queued on `stream` has finished. Fails with YF_ERROR_DEVICE if the
 * driver reports that some of it went wrong. */
YF_API yf_status yf_wait(yf_context *context, void *stream, yf_error *error);

/* Makes the work that is queued on `stream` from now on run after all that is already queued on the
 * stream `earlier`. It does not wait. */
YF_API yf_status yf_follow(yf_context *context, void *stream, void *earlier, yf_error *error);

/* ---- Converting ---- */

YF_API yf_status yf_convert_sized(yf_context *context, const yf_job *jobs, size_t count,
                                  size_t job_size, void *stream, yf_error *error);
YF_API yf_status yf_prepare_sized(yf_context *context, const yf_job *jobs, size_t count,
                                  size_t job_size, yf_error *error);
YF_API yf_status yf_explain_sized(yf_context *context, const yf_job *job, size_t job_size,
                                  char *text, size_t capacity, yf_error *error);

/* Checks all `count` jobs, and then runs them in no set order, so none may write what another uses.
 * `jobs` may be NULL if `count` is 0. If a job breaks a rule, the call fails with YF_ERROR_INVALID,
 * gives the job's index in `error`, and writes nothing.
 *
 * With all images on a GPU, the work is queued on `stream`, and their memory must stay valid until
 * it has run. A warm call of that kind neither allocates nor waits, and can be captured in a CUDA
 * graph. With any image in host memory, the call returns when the work is done. The thread's
 * current CUDA context or HIP device is left as it was. */
static inline yf_status yf_convert(yf_context *context, const yf_job *jobs, size_t count,
                                   void *stream, yf_error *error)
{
    return yf_convert_sized(context, jobs, count, sizeof *jobs, stream, error);
}

/* Loads the kernels and allocates the buffers that yf_convert would need for these jobs, so that
 * the first such call is already warm. It checks the jobs as yf_convert does, planes included, but
 * reads and writes no image. */
static inline yf_status yf_prepare(yf_context *context, const yf_job *jobs, size_t count,
                                   yf_error *error)
{
    return yf_prepare_sized(context, jobs, count, sizeof *jobs, error);
}

/* Writes to `text` how `job` would run, cut to `capacity` bytes with the terminating zero. There is
 * a line for each pass, which begins with the kernel's name: "cuda/gather8: linear resize, ...".
 * The text is for people, and its wording may change. It checks the job as yf_convert does, and
 * runs nothing. */
static inline yf_status yf_explain(yf_context *context, const yf_job *job, char *text,
                                   size_t capacity, yf_error *error)
{
    return yf_explain_sized(context, job, sizeof *job, text, capacity, error);
}

/* ---- Many crops, from values on the device ---- */

/* What the values of an item are. */
typedef enum yf_item_kind {
    YF_ITEM_BOX,         /* 4 floats: x0, y0, x1, y1, each rounded to the nearest pixel edge */
    YF_ITEM_AFFINE,      /* 6 floats: the first two rows of a yf_warp's matrix */
    YF_ITEM_PERSPECTIVE, /* 9 floats */
} yf_item_kind;

/* An array with an entry for each item, aligned to 4 bytes. The stride lets it be a column of a
 * wider table, such as a detector's output. */
typedef struct yf_column {
    const void *data; /* an address or a handle, as in a plane */
    int64_t stride;   /* in bytes. Default: no gap */
    int64_t offset;   /* bytes from `data` to the first value */
} yf_column;

/* The boxes or matrices of yf_convert_items, and the frames that they refer to. Each item fills one
 * slot, which is one image of the batch that is the destination. */
typedef struct yf_items {
    /* The fields down to `kind` are read during the call, and their arrays are in host memory. */
    const yf_image *frames; /* the sources, which may differ in everything */
    /* For boxes that are in a detector's input, not in the frame: the transform of the job
     * that made that input, for each frame. Optional */
    const yf_transform *box_transforms;
    int32_t frame_count; /* the length of both arrays; at least 1 */
    int32_t capacity;    /* how many slots the destination has, and how many items are read */
    int64_t dst_stride;  /* bytes from one slot to the next. Default: yf_image_size */
    yf_item_kind kind;   /* Default: boxes */

    /* The columns are read when the work runs, and all lie in `memory`. Only `values` is required.
     * They may hold any bits: a slot whose item is empty, not finite, singular, out of range or
     * beyond `count` is filled with padding. */
    yf_memory memory;
    yf_column values; /* the floats of each item */
    yf_column frame;  /* int32_t index into `frames`. Default: 0 */
    yf_column fit;    /* int32_t yf_fit, for boxes. Default: the job's */
    yf_column count;  /* one int32_t: how many items are valid. Default: `capacity` */
    yf_column flip;   /* int32_t yf_flip, for boxes. Default: the job's */
    yf_column color;  /* 12 floats, as yf_job.color, but zeros give black. Default: the job's */
} yf_items;

YF_API yf_status yf_convert_items_sized(yf_context *context, const yf_job *job, size_t job_size,
                                        const yf_items *items, size_t items_size, void *stream,
                                        yf_error *error);

/* Runs `job` once for each item. The item's frame takes the place of job.src, and its box is the
 * crop or its matrix the warp. job.dst describes slot 0. The job must have no crop, placed
 * rectangle or patches. For matrices, job.warp gives the border and the direction (default: source
 * to destination).
 *
 * If the values are on a GPU, the images must be there too, and the host never reads the values. A
 * call with a count of 0 then warms it up. It queues, waits and fails as yf_convert does, except
 * that a bad item is no failure. */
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
