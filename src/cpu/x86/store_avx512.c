/* Shading and storing tensors and pictures. A row's last vector is stored under a mask. */
#include "cpu/x86/avx512.h"

/* Wide vectors slow the code around them, such as a warp's, by more than a short run gains. */
enum { SHORTEST_RUN = 256 };

/* The first `count` bytes of a vector, or all of it. */
YF_INLINE void store_first(uint8_t *dst, __m512i v, ptrdiff_t count)
{
    _mm512_mask_storeu_epi8(dst, count < 64 ? ((uint64_t)1 << count) - 1 : UINT64_MAX, v);
}

YF_INLINE __m256i to_halves(__m512 v, int32_t type)
{
    if (type == YF_DTYPE_F16)
        return _mm512_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT);
    const __m512i bits = _mm512_castps_si512(v);
    const __m512i odd = _mm512_and_si512(_mm512_srli_epi32(bits, 16), _mm512_set1_epi32(1));
    const __m512i half = _mm512_add_epi32(odd, _mm512_set1_epi32(0x7fff));
    return _mm512_cvtepi32_epi16(_mm512_srli_epi32(_mm512_add_epi32(bits, half), 16));
}

YF_INLINE void store_tensor_as(int32_t type, uint8_t *const planes[3], float *const samples[3],
                               const yf_coloring how, ptrdiff_t count)
{
    uint8_t *const dst[3] = {planes[0], planes[1], planes[2]};
    const float *const in[3] = {samples[0], samples[1], samples[2]};
    const wide_matrix m = widen_matrix(how.matrix);
    const ptrdiff_t bytes = yf_type_bytes(type);
    for (ptrdiff_t x = 0; x < count; x += LANES) {
        __m512 colors[3];
        colors_at(colors, &m, in, x);
        for (int i = 0; i < 3; i++) {
            const __m512 v = _mm512_fmadd_ps(clip_wide(colors[i]), _mm512_set1_ps(how.scale[i]),
                                             _mm512_set1_ps(how.offset[i]));
            const __m512i words = type == YF_DTYPE_F32 ? _mm512_castps_si512(v)
                                                       : _mm512_castsi256_si512(to_halves(v, type));
            uint8_t *at = dst[i] + x * bytes;
            prefetch_among(at, STORES_AHEAD);
            if (YF_RARELY(count - x < LANES))
                store_first(at, words, (count - x) * bytes);
            else if (type == YF_DTYPE_F32)
                store64(at, words);
            else
                store32(at, _mm512_castsi512_si256(words));
        }
    }
}

static void store_tensor(uint8_t *const dst[3], float *const samples[3], const yf_coloring *how,
                         ptrdiff_t count)
{
    if (count < SHORTEST_RUN)
        yf_store_tensor_avx2(dst, samples, how, count);
    else if (how->type == YF_DTYPE_F32)
        store_tensor_as(YF_DTYPE_F32, dst, samples, *how, count);
    else if (how->type == YF_DTYPE_F16)
        store_tensor_as(YF_DTYPE_F16, dst, samples, *how, count);
    else
        store_tensor_as(YF_DTYPE_BF16, dst, samples, *how, count);
}

/* Packing leaves four pixels in each lane, channel after channel. This puts them in order. */
YF_INLINE __m512i order_for(int32_t layout)
{
    uint8_t places[64];
#pragma GCC unroll 64 /* so that it is a constant */
    for (int32_t i = 0; i < 64; i++) {
        const int32_t step = layout == YF_RGB_PACKED ? 3 : 4;
        const int32_t pixel = layout == YF_RGB_PLANES ? i % LANES : i / step;
        const int32_t channel =
            layout == YF_RGB_PLANES ? i / LANES : (i - (layout == YF_ALPHA_THEN_RGB) + step) % step;
        places[i] = (uint8_t)(pixel / 4 * 16 + channel * 4 + pixel % 4);
    }
    return load64(places);
}

YF_INLINE void store_picture_as(int32_t layout, uint8_t *const rows[3], float *const samples[3],
                                const yf_coloring *how, ptrdiff_t count)
{
    uint8_t *const dst[3] = {rows[0], rows[1], rows[2]};
    const float *const in[3] = {samples[0], samples[1], samples[2]};
    const wide_matrix m = widen_matrix(how->matrix);
    const __m512i order = order_for(layout), opaque = _mm512_set1_epi32(UINT8_MAX);
    const ptrdiff_t step = layout == YF_RGB_PLANES ? 1 : layout == YF_RGB_PACKED ? 3 : 4;
    for (ptrdiff_t x = 0; x < count; x += LANES) {
        __m512 c[3];
        colors_at(c, &m, in, x);
        const __m512i packed = _mm512_packus_epi16(
            _mm512_packs_epi32(_mm512_cvtps_epi32(c[0]), _mm512_cvtps_epi32(c[1])),
            _mm512_packs_epi32(_mm512_cvtps_epi32(c[2]), opaque));
        __m512i bytes = _mm512_permutexvar_epi8(order, packed);
        for (int i = 0; i < (layout == YF_RGB_PLANES ? 3 : 1); i++) {
            prefetch_stores(dst[i] + x * step, 1);
            if (YF_RARELY(count - x < LANES))
                store_first(dst[i] + x * step, bytes, (count - x) * step);
            else if (layout == YF_RGB_PLANES)
                store16(dst[i] + x, _mm512_castsi512_si128(bytes));
            else
                store_first(dst[i] + x * step, bytes, LANES * step);
            bytes = _mm512_alignr_epi32(bytes, bytes, 4);
        }
    }
}

static void store_picture(uint8_t *const dst[3], float *const samples[3], const yf_coloring *how,
                          ptrdiff_t count)
{
    if (count < SHORTEST_RUN)
        yf_store_picture_avx2(dst, samples, how, count);
    else if (how->layout == YF_RGB_PLANES)
        store_picture_as(YF_RGB_PLANES, dst, samples, how, count);
    else if (how->layout == YF_RGB_PACKED)
        store_picture_as(YF_RGB_PACKED, dst, samples, how, count);
    else if (how->layout == YF_RGB_THEN_ALPHA)
        store_picture_as(YF_RGB_THEN_ALPHA, dst, samples, how, count);
    else
        store_picture_as(YF_ALPHA_THEN_RGB, dst, samples, how, count);
}

void yf_install_store_avx512(yf_dsp *dsp)
{
    dsp->floats.store_tensor = store_tensor;
    dsp->floats.store_picture = store_picture;
}
