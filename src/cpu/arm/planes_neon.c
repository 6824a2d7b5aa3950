/* Shuffling, halving and turning planes. */
#include "cpu/arm/neon.h"

enum { BLOCK = 16 }; /* bytes of output */

/* The first tap of each output, or its second, where a pixel takes `step` bytes. */
YF_INLINE uint8x16_t load_taps(const uint8_t *at, int32_t step, int second)
{
    const uint8x16_t a = vld1q_u8(at), b = vld1q_u8(at + 16);
    if (step == 1)
        return vuzpq_u8(a, b).val[second];
    if (step == 2)
        return vreinterpretq_u8_u16(
            vuzpq_u16(vreinterpretq_u16_u8(a), vreinterpretq_u16_u8(b)).val[second]);
    return vreinterpretq_u8_u32(
        vuzpq_u32(vreinterpretq_u32_u8(a), vreinterpretq_u32_u8(b)).val[second]);
}

/* Both divide by 16 with ties to even: they add 7, and 1 more if the quotient is odd. */
YF_INLINE uint8x16_t mix_bytes(const uint8x16_t taps[4], const yf_halving *rows)
{
    uint16x8_t sums[2] = {0};
    for (int i = 0; i < 4; i++) {
        const uint8x16_t weight = vdupq_n_u8(rows->weight[i / 2][i % 2]);
        sums[0] = vmlal_u8(sums[0], vget_low_u8(taps[i]), vget_low_u8(weight));
        sums[1] = vmlal_high_u8(sums[1], taps[i], weight);
    }
    for (int i = 0; i < 2; i++)
        sums[i] =
            vaddq_u16(vsubq_u16(sums[i], vtstq_u16(sums[i], vdupq_n_u16(16))), vdupq_n_u16(7));
    return vshrn_high_n_u16(vshrn_n_u16(sums[0], 4), sums[1], 4);
}

YF_INLINE uint16x8_t mix_words(const uint8x16_t taps[4], const yf_halving *rows)
{
    uint32x4_t sums[2] = {0};
    for (int i = 0; i < 4; i++) {
        const uint16x8_t codes =
            vandq_u16(shift_words(vreinterpretq_u16_u8(taps[i]), -rows->words.src_shift),
                      vdupq_n_u16(rows->words.max_code));
        sums[0] = vmlal_n_u16(sums[0], vget_low_u16(codes), rows->weight[i / 2][i % 2]);
        sums[1] = vmlal_high_n_u16(sums[1], codes, rows->weight[i / 2][i % 2]);
    }
    for (int i = 0; i < 2; i++)
        sums[i] =
            vaddq_u32(vsubq_u32(sums[i], vtstq_u32(sums[i], vdupq_n_u32(16))), vdupq_n_u32(7));
    return shift_words(vshrn_high_n_u32(vshrn_n_u32(sums[0], 4), sums[1], 4),
                       rows->words.dst_shift);
}

YF_INLINE void halve_as(bool deep, int32_t step, uint8_t *dst, yf_halving rows, ptrdiff_t bytes)
{
    for (ptrdiff_t x = 0; x < bytes; x = next_block(x, BLOCK, bytes)) {
        for (ptrdiff_t part = 0; part < rows.parts; part++) {
            uint8_t *out = dst + part * rows.dst_apart + x;
            uint8x16_t taps[4];
            for (int i = 0; i < 4; i++)
                taps[i] = load_taps(rows.src[i / 2] + part * rows.src_apart + 2 * x, step, i % 2);
            if (deep)
                store_words(out, mix_words(taps, &rows));
            else
                vst1q_u8(out, mix_bytes(taps, &rows));
        }
    }
}

static void halve(uint8_t *dst, const yf_halving *rows, ptrdiff_t count)
{
    const int32_t step = rows->words.bytes << rows->words.src_interleaved;
    if (count * step < BLOCK)
        yf_direct_dsp_c.halve(dst, rows, count);
    else if (step == 1)
        halve_as(false, 1, dst, *rows, count);
    else if (step == 4)
        halve_as(true, 4, dst, *rows, count * step);
    else
        halve_as(rows->words.bytes == 2, 2, dst, *rows, count * step);
}

YF_INLINE uint8x16_t zip(int32_t bytes, uint8x16_t a, uint8x16_t b, int half)
{
    if (bytes == 1)
        return vzipq_u8(a, b).val[half];
    if (bytes == 2)
        return vreinterpretq_u8_u16(
            vzipq_u16(vreinterpretq_u16_u8(a), vreinterpretq_u16_u8(b)).val[half]);
    return vreinterpretq_u8_u32(
        vzipq_u32(vreinterpretq_u32_u8(a), vreinterpretq_u32_u8(b)).val[half]);
}

/* Interleaving the upper half of a square's rows with the lower half, log2(side) times over,
 * transposes it. */
YF_INLINE void transpose_as(int32_t bytes, yf_transposition k)
{
    const int32_t side = BLOCK / bytes, rounds = 4 - bytes / 2;
    for (ptrdiff_t y = 0; y < k.height; y = next_block(y, side, k.height)) {
        for (ptrdiff_t x = 0; x < k.width; x = next_block(x, side, k.width)) {
            uint8x16_t v[2][BLOCK];
#pragma GCC unroll 16
            for (int32_t i = 0; i < side; i++)
                v[0][i] = vld1q_u8(k.src + (y + i) * k.src_pitch + x * bytes);
#pragma GCC unroll 64
            for (int32_t step = 0; step < rounds * side; step++) {
                const int32_t from = step / side % 2, i = step % side;
                v[!from][i] = zip(bytes, v[from][i / 2], v[from][(i + side) / 2], i % 2);
            }
#pragma GCC unroll 16
            for (int32_t i = 0; i < side; i++)
                vst1q_u8(k.dst + (x + i) * k.dst_pitch + y * bytes, v[rounds % 2][i]);
        }
    }
}

static void transpose(const yf_transposition *block)
{
    if (yf_min(block->width, block->height) * block->pixel_bytes < BLOCK)
        yf_direct_dsp_c.transpose(block);
    else
        YF_WITH_PIXEL_BYTES(block->pixel_bytes, transpose_as, *block);
}

YF_INLINE void shuffle_as(ptrdiff_t outputs, const yf_shuffling *how, yf_byte_row row,
                          ptrdiff_t count)
{
    const yf_byte_channels in = how->src, out = how->dst;
    for (ptrdiff_t x = 0; x < count; x = next_block(x, YF_SHUFFLED, count)) {
        uint8x16_t bytes[4];
        for (ptrdiff_t j = 0; j < outputs; j++)
            bytes[j] = vld1q_u8(how->fill[j]);
        for (ptrdiff_t i = 0; i < in.count; i++) {
            const uint8x16_t v =
                vld1q_u8(row.src[i] + yf_channel_start(in, i, YF_SHUFFLED) + x * in.step);
            for (ptrdiff_t j = 0; j < outputs; j++)
                bytes[j] = vqtbx1q_u8(bytes[j], v, vld1q_u8(how->pick[i][j]));
        }
        for (ptrdiff_t j = 0; j < outputs; j++)
            vst1q_u8(row.dst[j] + yf_channel_start(out, j, YF_SHUFFLED) + x * out.step, bytes[j]);
    }
}

static void shuffle(const yf_shuffling *how, const yf_byte_row *row, ptrdiff_t count)
{
    if (count < YF_SHUFFLED)
        yf_direct_dsp_c.shuffle(how, row, count);
    else
        WITH_CHANNELS(how->dst.count, shuffle_as, how, *row, count);
}

void yf_install_planes_neon(yf_dsp *dsp)
{
    dsp->direct.halve = halve;
    dsp->direct.transpose = transpose;
    dsp->direct.shuffle = shuffle;
}
