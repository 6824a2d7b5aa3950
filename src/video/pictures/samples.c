#include "video/pictures/samples.h"

#include <math.h>
#include <string.h>

#include <libavutil/intfloat.h>
#include <libavutil/intreadwrite.h>

enum { RUN = 256, ALPHA = 3 };

/* Some pixels of a row, by channel, with 0 for none of it and 1 for all. */
typedef struct yf_pixel_run {
    float channels[MOST_CHANNELS][RUN];
    int count;
} yf_pixel_run;

int samples_colours(const yf_sample_layout *layout)
{
    static const int colours[] = {[INK_GRAY] = 1, [INK_INVERTED_GRAY] = 1, [INK_PALETTE] = 1,
                                  [INK_RGB] = 3,  [INK_CMYK] = 4,          [INK_LAB] = 3};
    return colours[layout->ink];
}

static bool is_gray(const yf_sample_layout *layout)
{
    return (layout->ink == INK_GRAY || layout->ink == INK_INVERTED_GRAY) && !layout->alpha;
}

static bool is_read_as_float(const yf_sample_layout *layout)
{
    return layout->type == SAMPLE_FLOAT || layout->bits > 16;
}

/* The size of a sample in the frame: 1, 2, or 4 for a float. No format of ours has floats and
 * alpha. */
static int output_bytes(const yf_sample_layout *layout)
{
    if (is_read_as_float(layout) && !layout->alpha)
        return 4;
    return layout->bits > 8 && layout->ink != INK_PALETTE ? 2 : 1;
}

enum AVPixelFormat samples_format(const yf_sample_layout *layout)
{
    static const enum AVPixelFormat formats[3][3] = {
        {AV_PIX_FMT_GRAY8, AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA},
        {AV_PIX_FMT_GRAY16, AV_PIX_FMT_RGB48, AV_PIX_FMT_RGBA64},
        {AV_PIX_FMT_GRAYF32, AV_PIX_FMT_GBRPF32, AV_PIX_FMT_NONE}};
    const int bits = layout->bits;
    const bool is_known = layout->type == SAMPLE_FLOAT ? bits == 16 || bits == 32 || bits == 64
                                                       : (bits >= 1 && bits <= 16) || bits == 32;
    const bool needs_integers = layout->ink == INK_PALETTE || layout->ink == INK_LAB;
    if (!is_known || layout->per_pixel < samples_colours(layout) ||
        (needs_integers && (layout->type != SAMPLE_UNSIGNED || bits > 16)))
        return AV_PIX_FMT_NONE;
    return formats[output_bytes(layout) / 2][is_gray(layout) ? 0 : 1 + (layout->alpha > 0)];
}

/* ---- Reading ---- */

static uint32_t integer_at(const uint8_t *row, size_t index, int bits)
{
    if (bits == 8)
        return row[index];
    if (bits == 16)
        return AV_RN16(row + 2 * index);
    const size_t first = index * bits, end = first + bits;
    uint32_t value = 0;
    for (size_t byte = first / 8; byte * 8 < end; byte++)
        value = value << 8 | row[byte];
    return value >> (-end % 8) & ((1U << bits) - 1);
}

static float from_half(unsigned half)
{
    const int exponent = (int)(half >> 10 & 31);
    const unsigned significand = (half & 1023) | (exponent ? 1024 : 0);
    const float size =
        exponent < 31 ? ldexpf((float)significand, FFMAX(exponent, 1) - 25) : INFINITY;
    return half >> 15 ? -size : size;
}

static float float_at(const yf_sample_layout *layout, const uint8_t *row, size_t index)
{
    if (layout->bits == 16)
        return from_half(AV_RN16(row + 2 * index));
    if (layout->bits == 64)
        return (float)av_int2double(AV_RN64(row + 8 * index));
    const uint32_t word = AV_RN32(row + 4 * index);
    if (layout->type == SAMPLE_FLOAT)
        return av_int2float(word);
    return layout->type == SAMPLE_SIGNED ? (float)(int32_t)word / 0x1p31F : (float)word / 0x1p32F;
}

static void read_channel(const yf_sample_layout *layout, const uint8_t *row, size_t index,
                         size_t step, int count, float *values)
{
    if (is_read_as_float(layout)) {
        for (int i = 0; i < count; i++, index += step)
            values[i] = float_at(layout, row, index);
        return;
    }
    /* Flipping the sign bit moves signed samples up by half their range, in the same order. */
    const int bits = layout->bits;
    const uint32_t sign = layout->type == SAMPLE_SIGNED ? 1U << (bits - 1) : 0;
    const float scale = 1 / (float)((1 << bits) - 1);
    for (int i = 0; i < count; i++, index += step)
        values[i] = (float)(integer_at(row, index, bits) ^ sign) * scale;
}

/* ---- To RGB and straight alpha ---- */

static void unpremultiply(yf_pixel_run *run, int colours)
{
    const float *alpha = run->channels[colours];
    for (int c = 0; c < colours; c++)
        for (int i = 0; i < run->count; i++)
            run->channels[c][i] = alpha[i] > 0 ? run->channels[c][i] / alpha[i] : 0;
}

static void look_up(const yf_sample_layout *layout, yf_pixel_run *run)
{
    const float last = (float)((1 << layout->bits) - 1);
    for (int i = 0; i < run->count; i++) {
        const long entry = lrintf(run->channels[0][i] * last);
        for (int c = 0; c < 3; c++)
            run->channels[c][i] = (float)(layout->palette[c][entry] >> layout->palette_shift) / 255;
    }
}

/* TIFF's a* and b* are signed, though its tags call them unsigned. Both span -128 to 128. */
static float signed_axis(float value, int bits)
{
    const float steps = (float)(1 << bits), axis = value * (steps - 1) / steps * 256;
    return axis < 127.999F ? axis : axis - 256;
}

static float lab_to_linear(float f)
{
    return f > 6 / 29.F ? f * f * f : (f - 4 / 29.F) * 108 / 841;
}

/* The matrix takes XYZ, relative to its white of D50, to linear sRGB. */
static void lab_to_srgb(yf_pixel_run *run, int bits)
{
    static const float matrix[3][3] = {{3.02173F, -1.61687F, -0.40486F},
                                       {-0.94375F, 1.91614F, 0.02761F},
                                       {0.06937F, -0.22899F, 1.15962F}};
    for (int i = 0; i < run->count; i++) {
        const float f = (100 * run->channels[0][i] + 16) / 116;
        const float x = lab_to_linear(f + signed_axis(run->channels[1][i], bits) / 500);
        const float y = lab_to_linear(f);
        const float z = lab_to_linear(f - signed_axis(run->channels[2][i], bits) / 200);
        for (int c = 0; c < 3; c++) {
            const float light = matrix[c][0] * x + matrix[c][1] * y + matrix[c][2] * z;
            run->channels[c][i] =
                light > 0.0031308F ? 1.055F * powf(light, 1 / 2.4F) - 0.055F : 12.92F * light;
        }
    }
}

static void make_rgb(const yf_sample_layout *layout, yf_pixel_run *run)
{
    float(*channels)[RUN] = run->channels;
    const int colours = samples_colours(layout);
    const size_t size = (size_t)run->count * sizeof(float);
    if (layout->ink == INK_LAB)
        lab_to_srgb(run, layout->bits);
    if (layout->is_premultiplied && layout->ink != INK_PALETTE)
        unpremultiply(run, colours);
    for (int c = 0; layout->ink == INK_CMYK && c < 3; c++)
        for (int i = 0; i < run->count; i++)
            channels[c][i] = (1 - channels[c][i]) * (1 - channels[3][i]);
    for (int i = 0; layout->ink == INK_INVERTED_GRAY && i < run->count; i++)
        channels[0][i] = 1 - channels[0][i];
    if (layout->alpha)
        memmove(channels[ALPHA], channels[colours], size);
    if (layout->ink == INK_PALETTE) {
        look_up(layout, run);
    } else if (colours == 1 && layout->alpha) {
        memcpy(channels[1], channels[0], size);
        memcpy(channels[2], channels[0], size);
    }
}

/* ---- Writing ---- */

static int output_channels(const yf_sample_layout *layout)
{
    return is_gray(layout) ? 1 : 3 + (layout->alpha > 0);
}

static uint8_t *pixel_at(const AVFrame *frame, int plane, int x, int y, size_t pixel_size)
{
    return frame->data[plane] + (ptrdiff_t)y * frame->linesize[plane] + x * pixel_size;
}

static void write_run(const yf_sample_layout *layout, const yf_pixel_run *run, AVFrame *frame,
                      int x, int y)
{
    static const int plane_of[] = {2, 0, 1}; /* FFmpeg's planes are G, B and R */
    const size_t bytes = output_bytes(layout), channels = output_channels(layout);
    for (size_t c = 0; c < channels; c++) {
        const float *values = run->channels[c];
        if (bytes == 4) {
            memcpy(pixel_at(frame, channels == 3 ? plane_of[c] : 0, x, y, bytes), values,
                   run->count * bytes);
            continue;
        }
        uint8_t *to = pixel_at(frame, 0, x, y, channels * bytes) + c * bytes;
        for (int i = 0; i < run->count; i++, to += channels * bytes) {
            const float value = values[i] > 0 ? FFMIN(values[i], 1) : 0;
            if (bytes == 1)
                *to = (uint8_t)lrintf(value * UINT8_MAX);
            else
                AV_WN16(to, (uint16_t)lrintf(value * UINT16_MAX));
        }
    }
}

static bool is_like_output(const yf_sample_layout *layout)
{
    const bool is_interleaved = !layout->is_planar || layout->per_pixel == 1;
    return (layout->ink == INK_RGB || (layout->ink == INK_GRAY && !layout->alpha)) &&
           layout->type == SAMPLE_UNSIGNED && (layout->bits == 8 || layout->bits == 16) &&
           layout->per_pixel == output_channels(layout) && is_interleaved &&
           !layout->is_premultiplied;
}

void samples_convert(const yf_sample_layout *layout, const uint8_t *const rows[], int count,
                     AVFrame *frame, int x, int y)
{
    if (is_like_output(layout)) {
        const size_t pixel_size = (size_t)layout->per_pixel * output_bytes(layout);
        memcpy(pixel_at(frame, 0, x, y, pixel_size), rows[0], count * pixel_size);
        return;
    }
    const int colours = samples_colours(layout);
    const size_t step = layout->is_planar ? 1 : layout->per_pixel;
    yf_pixel_run run = {0};
    for (int done = 0; done < count; done += RUN) {
        run.count = FFMIN(count - done, RUN);
        for (int c = 0; c < colours + (layout->alpha > 0); c++) {
            const size_t sample = c < colours ? c : layout->alpha;
            read_channel(layout, rows[layout->is_planar ? c : 0],
                         done * step + (layout->is_planar ? 0 : sample), step, run.count,
                         run.channels[c]);
        }
        make_rgb(layout, &run);
        write_run(layout, &run, frame, x + done, y);
    }
}
