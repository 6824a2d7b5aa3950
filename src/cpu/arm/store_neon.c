/* Rounding rows of floats to words, and packing those into pixels. */
#include "cpu/arm/neon.h"

/* As yf_to_word; the bits above a word may be anything. */
YF_INLINE uint32x4_t to_words(float32x4_t v, int32_t type, float max_code)
{
    const uint32x4_t bits = vreinterpretq_u32_f32(v);
    switch (type) {
    case YF_DTYPE_I8:
        return vreinterpretq_u32_s32(
            vminq_s32(vmaxq_s32(vcvtnq_s32_f32(v), vdupq_n_s32(INT8_MIN)), vdupq_n_s32(INT8_MAX)));
    case YF_DTYPE_F16:
        return vmovl_u16(vreinterpret_u16_f16(vcvt_f16_f32(v)));
    case YF_DTYPE_BF16: /* vtstq gives -1 for an odd result, so ties go to even */
        return vshrq_n_u32(
            vsubq_u32(vaddq_u32(bits, vdupq_n_u32(0x7fff)), vtstq_u32(bits, vdupq_n_u32(0x10000))),
            16);
    case YF_DTYPE_F32:
        return bits;
    default:
        return vminq_u32(vcvtnq_u32_f32(v), vdupq_n_u32((uint32_t)max_code));
    }
}

/* Stores `channels` vectors of `kind`, interleaved. */
#define STORE_INTERLEAVED(q, suffix, kind, at, channels, v)                              \
    ((channels) == 1   ? vst1##q##suffix((void *)(at), (v)[0])                           \
     : (channels) == 2 ? vst2##q##suffix((void *)(at), ((kind##x2_t){{(v)[0], (v)[1]}})) \
     : (channels) == 3                                                                   \
         ? vst3##q##suffix((void *)(at), ((kind##x3_t){{(v)[0], (v)[1], (v)[2]}}))       \
         : vst4##q##suffix((void *)(at), ((kind##x4_t){{(v)[0], (v)[1], (v)[2], (v)[3]}})))

/* Eight pixels, from the first and the second four words of each channel. */
YF_INLINE void store_pixels(uint8_t *dst, int32_t bytes, ptrdiff_t channels, uint32x4_t words[2][4])
{
    uint16x8_t halves[4] = {0};
    uint8x8_t singles[4] = {0};
    for (int32_t c = 0; c < channels; c++) {
        halves[c] = vmovn_high_u32(vmovn_u32(words[0][c]), words[1][c]);
        singles[c] = vmovn_u16(halves[c]);
    }
    if (bytes == 1)
        STORE_INTERLEAVED(, _u8, uint8x8, dst, channels, singles);
    else if (bytes == 2)
        STORE_INTERLEAVED(q, _u16, uint16x8, dst, channels, halves);
    else
        for (int half = 0; half < 2; half++)
            STORE_INTERLEAVED(q, _u32, uint32x4, dst + 16 * channels * half, channels, words[half]);
}

YF_INLINE void store_as(int32_t type, int32_t channels, uint8_t *dst, yf_packing k,
                        yf_values values, ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x = next_block(x, YF_GROUP, count)) {
        uint32x4_t words[2][4] = {0};
        for (int32_t i = 0; i < 2 * channels; i++) {
            const int32_t half = i % 2, c = i / 2, component = k.component[c];
            const float32x4_t v = vfmaq_n_f32(vdupq_n_f32(values.offset[component]),
                                              vld1q_f32(values.row[component] + x + (half ? 4 : 0)),
                                              values.scale[component]);
            words[half][c] = to_words(v, type, k.max_code);
            if (type == YF_DTYPE_U16 || type == YF_DTYPE_U32)
                words[half][c] = vshlq_u32(words[half][c], vdupq_n_s32(k.shift[c]));
            if (type == YF_DTYPE_U32)
                words[half][0] =
                    vorrq_u32(words[half][0], c ? words[half][c] : vdupq_n_u32(k.filler));
        }
        store_pixels(dst + x * k.step, yf_type_bytes(type), type == YF_DTYPE_U32 ? 1 : channels,
                     words);
    }
}

YF_INLINE void with_channels(int32_t type, uint8_t *dst, const yf_packing *packing,
                             const yf_values *values, ptrdiff_t count)
{
    const bool may_be_even = type == YF_DTYPE_U8 || type == YF_DTYPE_U16;
    const int32_t channels =
        packing->step == (type == YF_DTYPE_U32 ? 4 : packing->channels * yf_type_bytes(type))
            ? packing->channels
            : 0;
    if (channels == 1)
        store_as(type, 1, dst, *packing, *values, count);
    else if (channels == 3)
        store_as(type, 3, dst, *packing, *values, count);
    else if (channels == 2 && may_be_even)
        store_as(type, 2, dst, *packing, *values, count);
    else if (channels == 4 && may_be_even)
        store_as(type, 4, dst, *packing, *values, count);
    else /* such as bytes with gaps that another pass fills */
        yf_float_dsp_c.store(dst, packing, values, count);
}

static void store(uint8_t *dst, const yf_packing *packing, const yf_values *values, ptrdiff_t count)
{
    if (count < YF_GROUP)
        yf_float_dsp_c.store(dst, packing, values, count);
    else
        YF_WITH_TYPE(packing->type, with_channels, dst, packing, values, count);
}

/* A component of the four pixels from x. */
YF_INLINE float32x4_t color_at(const float m[4], const float *const in[3], ptrdiff_t x)
{
    float32x4_t sum = vdupq_n_f32(m[3]);
    for (int j = 0; j < 3; j++)
        sum = vfmaq_n_f32(sum, vld1q_f32(in[j] + x), m[j]);
    return sum;
}

YF_INLINE void store_tensor_as(int32_t type, bool is_packed, uint8_t *const planes[3],
                               float *const samples[3], yf_coloring how, ptrdiff_t count)
{
    uint8_t *const dst[3] = {planes[0], planes[1], planes[2]};
    const float *const in[3] = {samples[0], samples[1], samples[2]};
    for (ptrdiff_t x = 0; x < count; x = next_block(x, 4, count)) {
        float32x4_t v[3];
        for (int i = 0; i < 3; i++)
            v[i] = vminnmq_f32(vmaxnmq_f32(color_at(how.matrix[i], in, x), vdupq_n_f32(0)),
                               vdupq_n_f32(1));
        uint32x4_t words[4] = {0};
        uint16x4_t halves[4] = {0};
        for (int i = 0; i < 3; i++) {
            words[i] =
                to_words(vfmaq_n_f32(vdupq_n_f32(how.offset[i]), v[i], how.scale[i]), type, 0);
            halves[i] = vmovn_u32(words[i]);
        }
        const ptrdiff_t channels = is_packed ? 3 : 1;
        for (ptrdiff_t i = 0; i < 3; i += channels) {
            if (type == YF_DTYPE_F32)
                STORE_INTERLEAVED(q, _u32, uint32x4, dst[i] + 4 * channels * x, channels,
                                  words + i);
            else
                STORE_INTERLEAVED(, _u16, uint16x4, dst[i] + 2 * channels * x, channels,
                                  halves + i);
        }
    }
}

static void store_tensor(uint8_t *const dst[3], float *const samples[3], const yf_coloring *how,
                         ptrdiff_t count)
{
    if (count < 4)
        yf_float_dsp_c.store_tensor(dst, samples, how, count);
    else
        YF_WITH_TENSOR(how, store_tensor_as, dst, samples, *how, count);
}

/* A component of the eight pixels from x, rounded and saturated. */
YF_INLINE uint16x8_t codes_at(const float m[4], const float *const in[3], ptrdiff_t x)
{
    return vqmovn_high_u32(vqmovn_u32(vcvtnq_u32_f32(color_at(m, in, x))),
                           vcvtnq_u32_f32(color_at(m, in, x + 4)));
}

static void store_picture(uint8_t *const rows[3], float *const samples[3], const yf_coloring *how,
                          ptrdiff_t count)
{
    if (count < 16) {
        yf_float_dsp_c.store_picture(rows, samples, how, count);
        return;
    }
    uint8_t *const dst[3] = {rows[0], rows[1], rows[2]};
    const float *const in[3] = {samples[0], samples[1], samples[2]};
    const yf_coloring k = *how;
    for (ptrdiff_t x = 0; x < count; x = next_block(x, 16, count)) {
        uint8x16_t bytes[3];
        for (int i = 0; i < 3; i++)
            bytes[i] = vqmovn_high_u16(vqmovn_u16(codes_at(k.matrix[i], in, x)),
                                       codes_at(k.matrix[i], in, x + 8));
        store_block(dst, k.layout, bytes, x);
    }
}

void yf_install_store_neon(yf_dsp *dsp)
{
    dsp->floats.store = store;
    dsp->floats.store_tensor = store_tensor;
    dsp->floats.store_picture = store_picture;
}
