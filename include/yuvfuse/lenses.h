/* Maps for yf_job.remap: your own, as OpenCV's remap takes them, and those that correct a lens or
 * look into a panorama. docs/lenses.md has examples.
 *
 *     const yf_lens lens = {YF_LENS_FISHEYE, 1920, 1080,
 *                           .camera = {600, 0, 959.5, 0, 600, 539.5, 0, 0, 1},
 *                           .distortion = {-0.02, 0.004}};
 *     yf_map *map = yf_map_from_lens(&lens, &(yf_view){1280, 720, .field_of_view = 100}, &error);
 *     job.remap = map;
 *
 * A map is a picture whose pixels are positions in the upright source, with pixel centres at
 * integers. A job crops, fits and flips that picture as it would the source. */
#ifndef YUVFUSE_LENSES_H
#define YUVFUSE_LENSES_H

#include "yuvfuse.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What the two arrays of a map hold. */
typedef enum yf_map_type {
    YF_MAP_FLOATS, /* a float for x in the first, and one for y in the second: CV_32FC1 */
    YF_MAP_PAIRS,  /* floats for x and y in turn in the first, and no second: CV_32FC2 */

    /* int16_t for x and y in turn in the first, and in the second, which is optional, a uint16_t
     * with 5 bits of x's fraction below 5 of y's: CV_16SC2 and CV_16UC1. In host memory only */
    YF_MAP_FIXED,
} yf_map_type;

/* The positions of a map. They may hold any bits: one that is not finite gives padding. */
typedef struct yf_map_arrays {
    yf_plane planes[2];    /* aligned to their numbers, with pitches of under 2 GiB */
    int32_t width, height; /* from 1 to YF_MAX_SIDE */
    yf_map_type type;      /* Default: floats */
    yf_memory memory;      /* Default: host */

    /* The size of the frames that the positions were made for. A frame of another size, but of the
     * same shape, has them scaled to it. Default: they are taken as they are */
    int32_t src_width, src_height;

    /* The frame is a panorama, of any shape: its left and right edges are joined, and its top and
     * bottom are replicated, whatever the job's border. */
    int32_t wraps;
    int32_t reserved[9];
} yf_map_arrays;

/* Returns a map for any context, which yf_map_free must free, or NULL on failure. The arrays are
 * not copied, and must outlive it.
 *
 * Arrays in device memory are read when the work runs, so they may change from call to call. Those
 * in host memory must not change: each GPU context uploads them once, in the first call that has
 * the map or in yf_prepare, and keeps them until the map is freed. */
YF_API yf_map *yf_map_new(const yf_map_arrays *arrays, yf_error *error);

/* Frees a map and its copies on GPUs, and does nothing if it is NULL. No work that has the map, or
 * graph that captured such work, may still run. */
YF_API void yf_map_free(yf_map *map);

/* Returns the arrays of a map, which last as long as it does, or NULL for NULL. Their pitches are
 * filled in, and fixed point has become floats. */
YF_API const yf_map_arrays *yf_map_describe(const yf_map *map);

/* How a camera's frames show the directions around it. */
typedef enum yf_lens_model {
    YF_LENS_PINHOLE,  /* as OpenCV's calibrateCamera gives it */
    YF_LENS_FISHEYE,  /* as OpenCV's fisheye::calibrate gives it */
    YF_LENS_PANORAMA, /* equirectangular, 360 by 180 degrees; it needs no other field */
} yf_lens_model;

typedef struct yf_lens {
    yf_lens_model model;
    int32_t width, height; /* of the frames that it was calibrated with */
    double camera[9];      /* the camera matrix by rows. As in OpenCV, its skew is ignored */

    /* In OpenCV's order. A pinhole has k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau x and
     * tau y. A fisheye has k1 to k4. */
    double distortion[14];
    int32_t reserved[16];
} yf_lens;

/* The ideal camera whose picture is wanted. It stands where the real one does. */
typedef struct yf_view {
    int32_t width, height; /* Default: the lens's; a panorama needs them */

    /* Its camera matrix by rows, or else its field of view from side to side, in degrees below 180.
     * Default: the lens's matrix, scaled to the view's size; 90 degrees of a panorama */
    double camera[9];
    double field_of_view;

    /* In degrees, it is turned to the right, then up, and then clockwise about its own axis. */
    double yaw, pitch, roll;

    double rectification[9]; /* OpenCV's R by rows, as from stereoRectify. Default: none */
    int32_t reserved[16];
} yf_view;

/* Returns the map that makes `view` of the frames of `lens`, or NULL on failure. With no turn, it
 * is that of OpenCV's initUndistortRectifyMap. `view` may be NULL, for the defaults. */
YF_API yf_map *yf_map_from_lens(const yf_lens *lens, const yf_view *view, yf_error *error);

#ifdef __cplusplus
}
#endif
#endif
