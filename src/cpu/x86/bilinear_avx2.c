/* Two taps each way, shuffled out of windows of the source's rows. */
#include "cpu/x86/avx2.h"

/* Loads the windows of a group. The low lanes serve its first four outputs, and the high lanes the
 * rest. */
YF_INLINE void load_windows(int32_t windows, __m256i out[4], const uint8_t *row,
                            const yf_picks *picks)
{
    for (ptrdiff_t i = 0; i < windows; i++)
        out[i] = load_lanes(row + picks->window[i * 4 / windows],
                            row + picks->window[i * 4 / windows + 4]);
}

YF_INLINE __m256i pick(int32_t windows, const __m256i in[4], __m256i bytes)
{
    const __m256i a = _mm256_shuffle_epi8(in[0], bytes);
    if (windows == 1)
        return a;
    const __m256i b = _mm256_shuffle_epi8(in[1], bytes);
    if (windows == 2)
        return _mm256_blend_epi32(a, b, 0xcc);
    const __m256i c = _mm256_shuffle_epi8(in[2], bytes), d = _mm256_shuffle_epi8(in[3], bytes);
    return _mm256_blend_epi32(_mm256_blend_epi32(a, b, 0x22), _mm256_blend_epi32(c, d, 0x88), 0xcc);
}

YF_INLINE void bilinear_as(int32_t windows, bool deep, int32_t channels, bool blends,
                           float *const components[4], const yf_bilinear_line *line,
                           ptrdiff_t count)
{
    const yf_bilinear_line in = *line;
    const __m256i mask = _mm256_set1_epi16((int16_t)in.subplane->mask);
    const __m256 upper_part = _mm256_set1_ps((1.0F - in.blend) / YF_WEIGHT_ONE);
    const __m256 lower_part = _mm256_set1_ps(in.blend / YF_WEIGHT_ONE);
    const __m256 bias = _mm256_set1_ps(deep ? DEEP_BIAS : 0);
    float *out[4];
    __m256i offsets[4];
    for (int32_t c = 0; c < channels; c++) {
        out[c] = components[in.subplane->component[c]];
        offsets[c] = _mm256_set1_epi8((char)in.subplane->offset[c]);
    }
    const yf_picks *picks = in.picks;
    for (ptrdiff_t x = 0; x < count; x += YF_GROUP, picks++) {
        __m256i upper[4], lower[4];
        load_windows(windows, upper, in.upper, picks);
        prefetch_among(in.upper + picks->window[0], in.ahead);
        if (blends) {
            load_windows(windows, lower, in.lower, picks);
            prefetch_among(in.lower + picks->window[0], in.ahead);
        }
        const __m256i first_bytes = load32(picks->byte), weights = load32(picks->weight);
        for (int32_t c = 0; c < channels; c++) {
            const __m256i bytes =
                channels > 1 ? _mm256_add_epi8(first_bytes, offsets[c]) : first_bytes;
            const __m256i a = sum_pairs(pick(windows, upper, bytes), weights, deep, mask);
            __m256 sum = _mm256_fmadd_ps(_mm256_cvtepi32_ps(a), upper_part, bias);
            if (blends) {
                const __m256i b = sum_pairs(pick(windows, lower, bytes), weights, deep, mask);
                sum = _mm256_fmadd_ps(_mm256_cvtepi32_ps(b), lower_part, sum);
            }
            _mm256_storeu_ps(out[c] + x, sum);
        }
    }
}

YF_INLINE void with_rows(int32_t windows, bool deep, int32_t channels, float *const out[4],
                         const yf_bilinear_line *line, ptrdiff_t count)
{
    if (line->upper != line->lower)
        bilinear_as(windows, deep, channels, true, out, line, count);
    else
        bilinear_as(windows, deep, channels, false, out, line, count);
}

YF_INLINE void with_channels(int32_t windows, bool deep, float *const out[4],
                             const yf_bilinear_line *line, ptrdiff_t count)
{
    if (line->subplane->channels == 1)
        with_rows(windows, deep, 1, out, line, count);
    else if (line->subplane->channels == 2)
        with_rows(windows, deep, 2, out, line, count);
    else if (line->subplane->channels == 3)
        with_rows(windows, deep, 3, out, line, count);
    else
        with_rows(windows, deep, 4, out, line, count);
}

YF_INLINE void with_windows(bool deep, float *const out[4], const yf_bilinear_line *line,
                            ptrdiff_t count)
{
    if (line->sharing == 4)
        with_channels(1, deep, out, line, count);
    else if (line->sharing == 2)
        with_channels(2, deep, out, line, count);
    else
        with_channels(4, deep, out, line, count);
}

static void bilinear(float *const out[4], const yf_bilinear_line *line, ptrdiff_t count)
{
    if (line->subplane->type == YF_DTYPE_U8)
        with_windows(false, out, line, count);
    else
        with_windows(true, out, line, count);
}

void yf_install_bilinear_avx2(yf_dsp *dsp) { dsp->floats.bilinear = bilinear; }
