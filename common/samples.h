/* Where the samples of an image in host memory lie, and how far two such images differ. */
#ifndef COMMON_SAMPLES_H
#define COMMON_SAMPLES_H

#include <yuvfuse/yuvfuse.h>

static inline uint8_t *plane_data(const yf_image *image, int plane)
{
    return (uint8_t *)image->planes[plane].data + image->planes[plane].offset;
}

static inline int plane_pitch(const yf_image *image, int plane)
{
    const int64_t pitch = image->planes[plane].pitch;
    return (int)(pitch != 0 ? pitch : yf_plane_row_bytes(image->format, plane, image->width));
}

/* The shape and the addresses of one component. One that the format lacks has no width. */
struct grid {
    uint8_t *data;
    ptrdiff_t pitch, step;
    int width, height, shift;
};

struct grid component_grid(const yf_image *image, int index);

/* In 8-bit codes, whatever the format and normalisation. */
struct difference {
    double mean, largest;
};

/* Compares two results of `job`, whose scale must be the default. A NaN differs infinitely. */
struct difference image_difference(const yf_job *job, const yf_image *first,
                                   const yf_image *second);

/* The most by which two results can differ if both are within the bounds of docs/pixels.md. */
double allowed_difference(yf_format format);

#endif
