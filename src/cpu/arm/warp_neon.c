/* Fetching the taps of a warp. */
#include "cpu/arm/neon.h"

/* The lookup that takes a channel's two samples, as 16-bit words, out of the YF_PAIR_BYTES of each
 * of four pixels. */
YF_INLINE uint8x16_t pair_lookup(const yf_subplane *subplane, int32_t channel, bool deep)
{
    uint8_t bytes[16];
    for (int32_t i = 0; i < 16; i++) {
        const int32_t low =
            i / 4 * YF_PAIR_BYTES + i / 2 % 2 * subplane->step + subplane->offset[channel];
        bytes[i] = (uint8_t)(i % 2 == 0 ? low : deep ? low + 1 : YF_NO_BYTE);
    }
    return vld1q_u8(bytes);
}

YF_INLINE void gather_squares_as(int32_t side, bool deep, int32_t channels, float *const out[4],
                                 yf_warp_source in, const yf_run_squares *squares, ptrdiff_t count)
{
    const yf_subplane subplane = *in.subplane;
    const ptrdiff_t step = subplane.step;
    const uint16x8_t mask = vdupq_n_u16((uint16_t)subplane.mask);
    uint8x16_t lookups[4];
    for (int32_t c = 0; c < channels; c++)
        lookups[c] = pair_lookup(&subplane, c, deep);
    for (ptrdiff_t x = 0; x < count; x += 4) {
        const uint8_t *corners[4];
        float32x4_t totals[4] = {0};
        for (int p = 0; p < 4; p++)
            corners[p] = in.first + (squares->corner[x + p] >> 16) * in.pitch +
                         (squares->corner[x + p] & 0xffff) * step;
        for (int32_t tap = 0; tap < side * side; tap += 2) {
            const int32_t i = tap % side, j = tap / side;
            const int64_t to = j * in.pitch + i * step;
            const uint8x16x2_t pairs = {
                {vcombine_u8(vld1_u8(corners[0] + to), vld1_u8(corners[1] + to)),
                 vcombine_u8(vld1_u8(corners[2] + to), vld1_u8(corners[3] + to))}};
            const int16x8_t across = vreinterpretq_s16_u32(vld1q_u32(squares->across[i / 2] + x));
            for (int32_t c = 0; c < channels; c++) {
                const uint16x8_t words = vreinterpretq_u16_u8(vqtbl2q_u8(pairs, lookups[c]));
                totals[c] = vfmaq_f32(totals[c], sum_pairs(words, across, deep, mask),
                                      vld1q_f32(squares->down[j] + x));
            }
        }
        for (int32_t c = 0; c < channels; c++)
            vst1q_f32(out[subplane.component[c]] + x,
                      vaddq_f32(vdupq_n_f32(deep ? DEEP_BIAS : 0), totals[c]));
    }
}

static void gather_squares(float *const out[4], const yf_warp_source *source,
                           const yf_run_squares *squares, ptrdiff_t count)
{
    const int32_t channels = source->subplane->channels;
    const bool deep = source->subplane->type == YF_DTYPE_U16,
               has_fast_loop = !deep && squares->side == 2;
    if (has_fast_loop && channels == 1)
        gather_squares_as(2, false, 1, out, *source, squares, count);
    else if (has_fast_loop && channels == 2)
        gather_squares_as(2, false, 2, out, *source, squares, count);
    else if (has_fast_loop && channels == 3)
        gather_squares_as(2, false, 3, out, *source, squares, count);
    else
        gather_squares_as(squares->side, deep, channels, out, *source, squares, count);
}

void yf_install_warp_neon(yf_dsp *dsp) { dsp->floats.gather_squares = gather_squares; }
