/* Fetching the taps of a warp by permutes. The squares of a chunk's 16 pixels mostly lie within a
 * window that is one vector wide and a few rows high. Each row of the window is loaded once, and
 * each pixel picks its taps out of the rows that are its own. That takes far fewer loads than
 * fetching each pixel's taps by themselves, and is faster than the gather instruction on every
 * processor. */
#include "cpu/loops_positions.h"
#include "cpu/loops_warp.h"
#include "cpu/x86/avx512.h"

enum { WINDOW_BYTES = 64, MOST_DROP = 10 };

/* With more rows than this between the tops of a chunk's squares, AVX2's loads are as fast. Each
 * row is permuted for each channel, whereas a load serves them all. */
YF_INLINE int32_t most_drop_of(const yf_subplane *subplane, int32_t side)
{
    return (side == 2 ? 4 : MOST_DROP) / subplane->channels;
}

typedef struct run_windows {
    /* In every byte of a pixel's 32 bits: how many bytes, and how many rows, its square lies from
     * the window's corner. */
    __m512i picks[YF_WARP_RUN / YF_CHUNK], drops[YF_WARP_RUN / YF_CHUNK];
    int32_t starts[YF_WARP_RUN / YF_CHUNK]; /* of each window, from the source's first byte */
    int32_t drop;                           /* the most of any pixel */
} run_windows;

YF_INLINE uint32_t greatest_halves(__m512i v)
{
    const __m256i eight =
        _mm256_max_epu16(_mm512_castsi512_si256(v), _mm512_extracti64x4_epi64(v, 1));
    __m128i four = _mm_max_epu16(low_lane(eight), high_lane(eight));
    four = _mm_max_epu16(four, _mm_shuffle_epi32(four, 0x4e));
    return (uint32_t)_mm_cvtsi128_si32(_mm_max_epu16(four, _mm_shuffle_epi32(four, 0xb1)));
}

/* A window's corner is that of the chunk's first and last pixels, since those between them seldom
 * lie further out. Returns false if any does, or if a window would leave the frame. */
YF_INLINE bool find_windows(run_windows *windows, const yf_warp_source *source,
                            const yf_run_squares *squares, ptrdiff_t chunks)
{
    const int32_t step = source->subplane->step, pitch = (int32_t)source->pitch;
    const int32_t most_drop = most_drop_of(source->subplane, squares->side);
    const int32_t first_drop =
        (int32_t)(squares->corner[YF_CHUNK - 1] >> 16) - (int32_t)(squares->corner[0] >> 16);
    if (source->row_bytes < WINDOW_BYTES || first_drop > most_drop || -first_drop > most_drop)
        return false;
    const __m512i last_corner =
        _mm512_set1_epi32(0x7fff0000 | (source->row_bytes - WINDOW_BYTES) / step);
    const __m512i steps = _mm512_set1_epi32(0x10000 | step);
    const __m512i first_bytes = _mm512_set4_epi32(0x0c0c0c0c, 0x08080808, 0x04040404, 0);
    const __m512i third_bytes = _mm512_add_epi8(first_bytes, _mm512_set1_epi8(2));
    __m512i farthest = _mm512_setzero_si512();
    uint32_t lowest = 0;
    for (ptrdiff_t chunk = 0; chunk < chunks; chunk++) {
        const uint32_t *corners = squares->corner + chunk * YF_CHUNK;
        const __m512i corner =
            _mm512_min_epu16(_mm512_min_epu16(_mm512_set1_epi32((int32_t)corners[0]), last_corner),
                             _mm512_set1_epi32((int32_t)corners[YF_CHUNK - 1]));
        const __m512i within = _mm512_sub_epi16(load64(corners), corner),
                      bytes = _mm512_mullo_epi16(within, steps);
        const uint32_t own = (uint32_t)_mm_cvtsi128_si32(_mm512_castsi512_si128(corner));
        farthest = _mm512_max_epu16(farthest, within);
        lowest = own > lowest ? own : lowest;
        windows->picks[chunk] = _mm512_shuffle_epi8(bytes, first_bytes);
        windows->drops[chunk] = _mm512_shuffle_epi8(within, third_bytes);
        windows->starts[chunk] = (int32_t)(own >> 16) * pitch + (int32_t)(own & 0xffff) * step;
    }
    const uint32_t most = greatest_halves(farthest);
    windows->drop = (int32_t)(most >> 16);
    return windows->drop <= most_drop &&
           (int32_t)(lowest >> 16) + windows->drop + squares->side <= source->rows &&
           ((int32_t)(most & 0xffff) + squares->side - 1) * step + source->subplane->extent <=
               WINDOW_BYTES;
}

/* A pixel's 32 bits take two deep samples of a row of its square, or up to four bytes. Of those the
 * first and the second go in the even places, so that they need only a mask to become a pair of
 * words. */
YF_INLINE __m512i tap_places(bool deep, int32_t offset, int32_t step)
{
    const int32_t later = deep ? 0x01000100 + step * 0x01010000 : step * 0x03010200;
    return _mm512_set1_epi32(offset * 0x01010101 + later);
}

/* taps[j] gets the bytes at `picks` of row j of each pixel's square. */
YF_INLINE void pick_taps(int32_t side, __m512i taps[4], const uint8_t *window, ptrdiff_t pitch,
                         __m512i picks, __m512i drops, int32_t most_drop)
{
    __m512i rows[4];
#pragma GCC unroll 4
    for (int32_t j = 0; j < side; j++) {
        rows[j] = load64(window + j * pitch);
        taps[j] = _mm512_permutexvar_epi8(picks, rows[j]);
    }
    window += (side - 1) * pitch;
    for (int32_t drop = 1; drop <= most_drop; drop++) {
        static const uint32_t counts[MOST_DROP + 1] = {
            0,          0x01010101, 0x02020202, 0x03030303, 0x04040404, 0x05050505,
            0x06060606, 0x07070707, 0x08080808, 0x09090909, 0x0a0a0a0a};
        const __mmask64 own =
            _mm512_cmpeq_epi8_mask(drops, _mm512_set1_epi32((int32_t)counts[drop]));
        window += pitch;
#pragma GCC unroll 4
        for (int32_t j = 0; j < side; j++) {
            rows[j] = j + 1 < side ? rows[j + 1] : load64(window);
            taps[j] = _mm512_mask_permutexvar_epi8(taps[j], own, picks, rows[j]);
        }
    }
}

YF_INLINE void gather_channel(int32_t side, bool deep, float *out, const yf_warp_source *source,
                              int32_t offset, const run_windows *windows,
                              const yf_run_squares *squares, ptrdiff_t chunks)
{
    const yf_warp_source in = *source;
    const int32_t step = in.subplane->step, most_drop = windows->drop;
    const __m512i places = tap_places(deep, offset, step),
                  further = _mm512_set1_epi8((char)(2 * step));
    const __m512i mask = each_word((int32_t)in.subplane->mask), sign = each_word(INT16_MIN);
    for (ptrdiff_t chunk = 0; chunk < chunks; chunk++) {
        const ptrdiff_t x = chunk * YF_CHUNK;
        const uint8_t *window = in.first + windows->starts[chunk];
        const __m512i picks = _mm512_add_epi8(windows->picks[chunk], places);
        prefetch(window, in.ahead);
        prefetch(window, in.ahead + in.pitch); /* a reduction steps over rows */
        __m512i taps[2][4];
        pick_taps(side, taps[0], window, in.pitch, picks, windows->drops[chunk], most_drop);
        if (deep && side == 4)
            pick_taps(side, taps[1], window, in.pitch, _mm512_add_epi8(picks, further),
                      windows->drops[chunk], most_drop);
        __m512 total = _mm512_set1_ps(deep ? DEEP_BIAS : 0);
#pragma GCC unroll 4
        for (int32_t j = 0; j < side; j++) {
            __m512i sum = _mm512_setzero_si512();
#pragma GCC unroll 2
            for (int32_t i = 0; i < side / 2; i++) {
                const __m512i words =
                    deep ? _mm512_xor_si512(_mm512_and_si512(taps[i][j], mask), sign)
                    : i  ? _mm512_srli_epi16(taps[0][j], 8)
                         : _mm512_and_si512(taps[0][j], mask);
                const __m512i across = load64(squares->across[i] + x);
                sum =
                    i ? _mm512_dpwssd_epi32(sum, words, across) : _mm512_madd_epi16(words, across);
            }
            total = _mm512_fmadd_ps(_mm512_cvtepi32_ps(sum), _mm512_loadu_ps(squares->down[j] + x),
                                    total);
        }
        _mm512_storeu_ps(out + x, total);
    }
}

static void gather_squares(float *const out[4], const yf_warp_source *source,
                           const yf_run_squares *squares, ptrdiff_t count)
{
    const yf_subplane *subplane = source->subplane;
    const ptrdiff_t chunks = yf_whole_chunks((int32_t)count) / YF_CHUNK;
    const bool deep = subplane->type == YF_DTYPE_U16;
    run_windows windows;
    if (!find_windows(&windows, source, squares, chunks)) {
        yf_gather_squares_avx2(out, source, squares, count);
        return;
    }
    for (int32_t c = 0; c < subplane->channels; c++) {
        float *row = out[subplane->component[c]];
        const int32_t offset = subplane->offset[c];
        if (squares->side == 2 && !deep)
            gather_channel(2, false, row, source, offset, &windows, squares, chunks);
        else if (squares->side == 2)
            gather_channel(2, true, row, source, offset, &windows, squares, chunks);
        else if (!deep)
            gather_channel(4, false, row, source, offset, &windows, squares, chunks);
        else
            gather_channel(4, true, row, source, offset, &windows, squares, chunks);
    }
}

void yf_install_warp_avx512(yf_dsp *dsp)
{
    dsp->floats.locate_quickly = yf_locate_quickly;
    dsp->floats.locate_exactly = yf_locate_exactly;
    dsp->floats.weigh_squares = yf_weigh_squares;
    dsp->floats.gather_squares = gather_squares;
}
