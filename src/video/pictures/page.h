/* The pixels of the TIFF page that libtiff is at. */
#ifndef YF_VIDEO_PAGE_H
#define YF_VIDEO_PAGE_H

#include <tiffio.h>

#include <libavutil/frame.h>

#include "video/common.h"

/* What libtiff's handlers have heard since the page's directory was sought. */
typedef struct yf_tiff_log {
    bool has_damage;
    bool has_unnamed_samples; /* there are more than the colours, and no ExtraSamples tag */
    char first_error[160];
} yf_tiff_log;

/* Refuses a page that is too large, or of a kind that cannot be shown. */
yf_status page_check(TIFF *tiff, yf_error *error);

/* Fills an empty frame. What is lost of the page sets `log->has_damage`. */
yf_status page_decode(TIFF *tiff, yf_tiff_log *log, AVFrame *frame, yf_error *error);

/* A 16-bit or a 32-bit tag's value, or its default, or 0. */
static inline uint16_t tiff_short(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static inline uint32_t tiff_long(TIFF *tiff, uint32_t tag)
{
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

#endif
