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

/* Stores the first `count` values of a vector, or all of them. */
YF_INLINE void store_values(int32_t type, uint8_t *dst, __m512 v, ptrdiff_t count)
{
    const __mmask16 mask = (__mmask16)((1U << (count < 0 ? 0 : count < LANES ? count : LANES)) - 1);
    if (type == YF_DTYPE_F32)
        _mm512_mask_storeu_ps(dst, mask, v);
    else
        _mm256_mask_storeu_epi16(dst, mask, to_halves(v, type));
}

/* The vector at `part` among the three that interleave three channels. */
YF_INLINE __m512 interleaved(const __m512 channels[3], int32_t part)
{
    int32_t places[LANES];
    uint32_t third = 0;
#pragma GCC unroll 16 /* so that they are constants */
    for (int32_t i = 0; i < LANES; i++) {
        const int32_t at = part * LANES + i;
        places[i] = at / 3 + (at % 3 == 1 ? LANES : 0);
        third |= (uint32_t)(at % 3 == 2) << i;
    }
    return _mm512_mask_permutexvar_ps(
        _mm512_permutex2var_ps(channels[0], load64(places), channels[1]), (__mmask16)third,
        load64(places), channels[2]);
}

/* A yf_coloring of a tensor, in registers. */
typedef struct wide_coloring {
    wide_matrix matrix;
    __m512 scale[3], offset[3];
} wide_coloring;

YF_INLINE wide_coloring widen_coloring(const yf_coloring *how)
{
    wide_coloring own = {widen_matrix(how->matrix)};
    for (int i = 0; i < 3; i++) {
        own.scale[i] = _mm512_set1_ps(how->scale[i]);
        own.offset[i] = _mm512_set1_ps(how->offset[i]);
    }
    return own;
}

/* Shades up to a vector of pixels from `x`, and stores `count` of them `offset` bytes into each
 * plane, and at their twin if they have one. */
YF_INLINE void store_pixels(int32_t type, bool is_packed, uint8_t *const dst[3], ptrdiff_t offset,
                            ptrdiff_t twin, const float *const in[3], ptrdiff_t x, ptrdiff_t count,
                            const wide_coloring *how)
{
    __m512 values[3];
    colors_at(values, &how->matrix, in, x);
    for (int i = 0; i < 3; i++)
        values[i] = _mm512_fmadd_ps(clip_wide(values[i]), how->scale[i], how->offset[i]);
#pragma GCC unroll 3
    for (int32_t i = 0; i < 3; i++) {
        const ptrdiff_t before = (ptrdiff_t)i * LANES,
                        stored = is_packed ? 3 * count - before : count;
        uint8_t *at = (is_packed ? dst[0] + before * yf_type_bytes(type) : dst[i]) + offset;
        const __m512 v = is_packed ? interleaved(values, i) : values[i];
        store_values(type, at, v, stored);
        if (twin)
            store_values(type, at + twin, v, stored);
    }
}

YF_INLINE void store_tensor_as(int32_t type, bool is_packed, uint8_t *const planes[3],
                               float *const samples[3], const yf_coloring *how, ptrdiff_t count)
{
    uint8_t *const dst[3] = {planes[0], planes[1], planes[2]};
    const float *const in[3] = {samples[0], samples[1], samples[2]};
    const wide_coloring own = widen_coloring(how);
    const ptrdiff_t step = tensor_step(type, is_packed);
    ptrdiff_t x = 0;
    for (; x + LANES <= count; x += LANES) {
        prefetch_tensor(is_packed, dst, x * step + STORES_AHEAD, LANES * step);
        store_pixels(type, is_packed, dst, x * step, 0, in, x, LANES, &own);
    }
    if (x < count)
        store_pixels(type, is_packed, dst, x * step, 0, in, x, count - x, &own);
}

static void store_tensor(uint8_t *const dst[3], float *const samples[3], const yf_coloring *how,
                         ptrdiff_t count)
{
    if (count < SHORTEST_RUN)
        yf_store_tensor_avx2(dst, samples, how, count);
    else
        YF_WITH_TENSOR(how, store_tensor_as, dst, samples, how, count);
}

YF_INLINE void store_pieces_as(int32_t type, bool is_packed, uint8_t *const planes[3],
                               float *const samples[3], const yf_coloring *how, yf_pieces pieces)
{
    uint8_t *const dst[3] = {planes[0], planes[1], planes[2]};
    const float *const in[3] = {samples[0], samples[1], samples[2]};
    const wide_coloring own = widen_coloring(how);
    /* All the pieces' first vectors come first, since those are stored under one mask. */
    for (ptrdiff_t within = 0; within < pieces.size; within += LANES) {
        for (ptrdiff_t k = 0, x = within; k < pieces.count; k++, x += pieces.size) {
            const ptrdiff_t offset = pieces.offsets[k] + within * tensor_step(type, is_packed);
            prefetch_pieces(type, is_packed, dst, offset + pieces.ahead, pieces.twin);
            store_pixels(type, is_packed, dst, offset, pieces.twin, in, x, pieces.size - within,
                         &own);
        }
    }
}

static void store_pieces(uint8_t *const dst[3], float *const samples[3], const yf_coloring *how,
                         const yf_pieces *pieces)
{
    YF_WITH_TENSOR(how, store_pieces_as, dst, samples, how, *pieces);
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
    dsp->floats.store_pieces = store_pieces;
    dsp->floats.store_picture = store_picture;
}
