/* The inner loops of the direct kernels, in portable C. */
#include "cpu/dsp_direct.h"

#include "cpu/loops_repack.h"

YF_INLINE uint16_t high_product(uint16_t a, uint16_t b)
{
    return (uint16_t)((uint32_t)a * b >> 16);
}
YF_INLINE uint16_t mean(uint16_t a, uint16_t b) { return (uint16_t)((a + b + 1) >> 1); }

YF_INLINE void lift_as(int32_t bytes, ptrdiff_t step, uint16_t *restrict out, const uint8_t *row,
                       yf_lifting words, ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x++)
        out[x] =
            (uint16_t)((yf_read_word(row + x * step, bytes) & words.mask) * (1U << words.lift));
}

static void lift(uint16_t *out, const uint8_t *row, yf_lifting words, bool interleaved,
                 ptrdiff_t count)
{
    if (words.bytes == 1 && !interleaved)
        lift_as(1, 1, out, row, words, count);
    else if (words.bytes == 1)
        lift_as(1, 2, out, row, words, count);
    else if (!interleaved)
        lift_as(2, 2, out, row, words, count);
    else
        lift_as(2, 4, out, row, words, count);
}

static void filter_chroma(uint16_t *const out[2], const yf_chroma_rows *rows, ptrdiff_t count)
{
    const ptrdiff_t step = rows->words.bytes << rows->interleaved;
    const uint16_t lower_part = rows->blend, upper_part = (uint16_t)-lower_part;
    for (int32_t i = 0; i < 2; i++) {
        lift(out[i], rows->upper[i], rows->words, rows->interleaved, count);
        for (ptrdiff_t start = 0; lower_part && start < count; start += YF_STRIP) {
            const ptrdiff_t length = count - start < YF_STRIP ? count - start : YF_STRIP;
            uint16_t lower[YF_STRIP], *line = out[i] + start;
            lift(lower, rows->lower[i] + start * step, rows->words, rows->interleaved, length);
            for (ptrdiff_t x = 0; x < length; x++)
                line[x] = high_product(line[x], upper_part) + high_product(lower[x], lower_part);
        }
    }
}

/* Upsamples a line of chroma to `count` pixels, and one more if that is odd. */
static void upsample(uint16_t *restrict out, const uint16_t *line, int32_t siting, ptrdiff_t count)
{
    for (ptrdiff_t x = 0; 2 * x < count; x++) {
        const uint16_t own = line[x], before = mean(own, line[x - 1]),
                       after = mean(own, line[x + 1]);
        const uint16_t cosited_odd = siting == YF_CHROMA_COSITED ? after : own;
        out[2 * x] = siting == YF_CHROMA_CENTERED ? mean(own, before) : own;
        out[2 * x + 1] = siting == YF_CHROMA_CENTERED ? mean(own, after) : cosited_odd;
    }
}

/* Adds a chroma term, which is signed modulo 2^16, to luma, and saturates the sum to a byte. */
YF_INLINE uint8_t to_byte(uint16_t luma, int32_t term)
{
    return (uint8_t)yf_clamp((luma + (int16_t)term) >> YF_RGB_FRACTION_BITS, 0, UINT8_MAX);
}

static void to_rgb(const yf_to_rgb *how, const yf_yuv_row *row, ptrdiff_t x0, ptrdiff_t x1)
{
    const yf_to_rgb k = *how;
    for (ptrdiff_t start = x0; start < x1; start += YF_STRIP) {
        const ptrdiff_t count = x1 - start < YF_STRIP ? x1 - start : YF_STRIP;
        uint16_t y[YF_STRIP], a[YF_STRIP], b[YF_STRIP];
        uint8_t channels[3][YF_STRIP];
        lift(y, row->luma + start * k.words.bytes, k.words, false, count);
        upsample(a, row->chroma[0] + start / 2, k.siting, count);
        upsample(b, row->chroma[1] + start / 2, k.siting, count);
        for (ptrdiff_t x = 0; x < count; x++) {
            const uint16_t luma = high_product(y[x], k.luma);
            channels[0][x] = to_byte(luma, k.offset[0] + high_product(a[x], k.chroma[0]));
            channels[1][x] = to_byte(luma, k.offset[1] - high_product(a[x], k.chroma[1]) -
                                               high_product(b[x], k.chroma[2]));
            channels[2][x] = to_byte(luma, k.offset[2] + high_product(b[x], k.chroma[3]));
        }
        yf_pack_rgb(k.layout, row->dst, start, channels, count);
    }
}

/* The two terms of each pixel of a strip, as yf_to_yuv describes them. */
typedef struct pairs {
    int16_t of[2][YF_STRIP + 2];
} pairs;

YF_INLINE void write_codes_as(int32_t bytes, uint8_t *restrict dst, ptrdiff_t step, yf_to_yuv k,
                              int32_t component, const pairs *in, ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x++) {
        const int32_t sum =
            k.matrix[component][0] * in->of[0][x] + k.matrix[component][1] * in->of[1][x];
        const int32_t code =
            yf_min((sum + k.offset[component]) >> k.fraction_bits[component], k.max_code);
        yf_write_word(dst + x * step, bytes, (uint32_t)code << k.shift);
    }
}

static void write_codes(uint8_t *row, ptrdiff_t start, const yf_to_yuv *how, int32_t component,
                        const pairs *in, ptrdiff_t count)
{
    const ptrdiff_t step = how->bytes << (component > 0 && how->interleaved);
    if (how->bytes == 1)
        write_codes_as(1, row + start * step, step, *how, component, in, count);
    else
        write_codes_as(2, row + start * step, step, *how, component, in, count);
}

/* Writes each pixel's luma terms to `mixes`, and adds its chroma terms to `differences`, where
 * pixel x has index x + 1. */
YF_INLINE void read_pixels_as(ptrdiff_t step, pairs *restrict mixes, pairs *restrict differences,
                              const uint8_t *src, yf_to_yuv k, ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x++)
        for (ptrdiff_t i = 0; i < 2; i++) {
            const uint8_t outer = src[x * step + 2 * i], green = src[x * step + 1];
            mixes->of[i][x] = (int16_t)(k.luma_mix[i][0] * outer + k.luma_mix[i][1] * green);
            differences->of[i][x + 1] = (int16_t)(differences->of[i][x + 1] + outer - green);
        }
}

static void to_yuv(const yf_to_yuv *how, const yf_rgb_rows *rows, ptrdiff_t x0, ptrdiff_t x1)
{
    for (ptrdiff_t start = x0; start < x1; start += YF_STRIP) {
        const ptrdiff_t count = x1 - start < YF_STRIP ? x1 - start : YF_STRIP,
                        samples = (count + 1) / 2;
        pairs columns = {0}, sums; /* columns start with the one before the strip */
        for (int32_t row = 0; row < 2; row++) {
            const uint8_t *src = rows->src[row] + start * how->step + how->first_byte;
            const uint8_t *before = start > 0 ? src - how->step : src;
            if (how->step == 3)
                read_pixels_as(3, &sums, &columns, src, *how, count);
            else
                read_pixels_as(4, &sums, &columns, src, *how, count);
            write_codes(rows->luma[row], start, how, 0, &sums, count);
            for (ptrdiff_t i = 0; i < 2; i++)
                columns.of[i][0] = (int16_t)(columns.of[i][0] + before[2 * i] - before[1]);
        }
        for (int32_t i = 0; i < 2; i++) {
            int16_t *column = columns.of[i] + 1;
            const int16_t *other = how->cosited ? column - 1 : column + 1;
            column[count] = column[count - 1];
            for (ptrdiff_t x = 0; x < samples; x++)
                sums.of[i][x] = (int16_t)(2 * column[2 * x] + column[2 * x + 1] + other[2 * x]);
        }
        for (int32_t i = 0; i < 2; i++)
            write_codes(rows->chroma[i], start / 2, how, 1 + i, &sums, samples);
    }
}

YF_INLINE void halve_as(int32_t bytes, ptrdiff_t channels, uint8_t *restrict dst, yf_halving rows,
                        ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x++)
        for (ptrdiff_t c = 0; c < channels; c++) {
            uint32_t sum = 0;
            for (int32_t tap = 0; tap < 4; tap++) {
                const uint8_t *at = rows.src[tap / 2] + ((2 * x + tap % 2) * channels + c) * bytes;
                sum += (yf_read_word(at, bytes) >> rows.words.src_shift & rows.words.max_code) *
                       rows.weight[tap / 2][tap % 2];
            }
            yf_write_word(dst + (x * channels + c) * bytes, bytes,
                          yf_round_bits(sum, 4) << rows.words.dst_shift);
        }
}

static void halve_row(uint8_t *dst, const yf_halving *rows, ptrdiff_t count)
{
    if (rows->words.bytes == 1 && rows->words.src_interleaved)
        halve_as(1, 2, dst, *rows, count);
    else if (rows->words.bytes == 1)
        halve_as(1, 1, dst, *rows, count);
    else if (rows->words.src_interleaved)
        halve_as(2, 2, dst, *rows, count);
    else
        halve_as(2, 1, dst, *rows, count);
}

static void halve(uint8_t *dst, const yf_halving *rows, ptrdiff_t count)
{
    yf_halving row = *rows;
    for (ptrdiff_t part = 0; part < rows->parts; part++) {
        for (int32_t i = 0; i < 2; i++)
            row.src[i] = rows->src[i] + part * rows->src_apart;
        halve_row(dst + part * rows->dst_apart, &row, count);
    }
}

YF_INLINE void transpose_as(int32_t bytes, yf_transposition k)
{
    for (ptrdiff_t y = 0; y < k.height; y++)
        for (ptrdiff_t x = 0; x < k.width; x++)
            memcpy(k.dst + x * k.dst_pitch + y * bytes, k.src + y * k.src_pitch + x * bytes, bytes);
}

static void transpose(const yf_transposition *block)
{
    YF_WITH_PIXEL_BYTES(block->pixel_bytes, transpose_as, *block);
}

static void shuffle(const yf_shuffling *how, const yf_byte_row *row, ptrdiff_t count)
{
    static const uint8_t opaque = UINT8_MAX;
    for (int32_t c = 0; c < how->dst.count; c++) {
        const int32_t origin = how->origin[c];
        const ptrdiff_t src_step = origin == YF_OPAQUE ? 0 : how->src.step,
                        dst_step = how->dst.step;
        const uint8_t *src = origin == YF_OPAQUE
                                 ? &opaque
                                 : row->src[origin] + yf_channel_start(how->src, origin, 1);
        uint8_t *dst = row->dst[c] + yf_channel_start(how->dst, c, 1);
        for (ptrdiff_t x = 0; x < count; x++)
            dst[x * dst_step] = src[x * src_step];
    }
}

const yf_direct_dsp yf_direct_dsp_c = {filter_chroma, to_rgb,    to_yuv, yf_repack_row,
                                       halve,         transpose, shuffle};
