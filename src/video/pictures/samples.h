/* Rows of samples, in any of TIFF's layouts, to the pixels of a frame. */
#ifndef YF_VIDEO_SAMPLES_H
#define YF_VIDEO_SAMPLES_H

#include <stdbool.h>

#include <libavutil/frame.h>

enum { MOST_CHANNELS = 5 }; /* CMYK and alpha */

typedef enum yf_ink { INK_GRAY, INK_INVERTED_GRAY, INK_PALETTE, INK_RGB, INK_CMYK, INK_LAB } yf_ink;
typedef enum yf_sample_type { SAMPLE_UNSIGNED, SAMPLE_SIGNED, SAMPLE_FLOAT } yf_sample_type;

typedef struct yf_sample_layout {
    yf_ink ink;
    yf_sample_type type;
    int bits; /* 16, 32 and 64 are in the host's byte order, and the rest packed from the top bit */
    int per_pixel; /* samples, with any that are neither colour nor alpha */
    int alpha;     /* which of them is alpha, or 0 for none */
    bool is_premultiplied, is_planar;
    const uint16_t *palette[3];
    int palette_shift; /* brings the palette's entries down to 8 bits */
} yf_sample_layout;

/* How many of a pixel's samples are colour. They come first. */
int samples_colours(const yf_sample_layout *layout);

/* The format that keeps their depth, or AV_PIX_FMT_NONE if they cannot be read. */
enum AVPixelFormat samples_format(const yf_sample_layout *layout);

/* Writes `count` pixels, from (x, y) on, to a frame of that format. Planar samples come as one row
 * for each colour and then one for alpha, and interleaved samples as one row in all. */
void samples_convert(const yf_sample_layout *layout, const uint8_t *const rows[], int count,
                     AVFrame *frame, int x, int y);

#endif
