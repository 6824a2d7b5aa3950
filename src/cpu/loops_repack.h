/* Moving words between planes. Compilers vectorise this, once for each instruction set. */
#ifndef YF_CPU_LOOPS_REPACK_H
#define YF_CPU_LOOPS_REPACK_H

#include "cpu/dsp_direct.h"
#include "cpu/words.h"

YF_INLINE void yf_move_word(int32_t bytes, uint8_t *dst, const uint8_t *src, yf_plane_words words)
{
    const uint16_t word = (uint16_t)yf_read_word(src, bytes);
    const uint16_t code = (uint16_t)(word >> (words.src_shift & 15)) & words.max_code;
    yf_write_word(dst, bytes, bytes == 1 ? word : (uint16_t)(code << (words.dst_shift & 15)));
}

YF_INLINE void yf_repack_as(int32_t bytes, uint8_t *restrict dst0, uint8_t *restrict dst1,
                            const uint8_t *src0, const uint8_t *src1, yf_plane_words words,
                            ptrdiff_t count)
{
    const ptrdiff_t end = count * bytes;
    if (words.src_interleaved == words.dst_interleaved) {
        for (ptrdiff_t x = 0; x < end << words.src_interleaved; x += bytes)
            yf_move_word(bytes, dst0 + x, src0 + x, words);
        for (ptrdiff_t x = 0; words.channels == 2 && !words.src_interleaved && x < end; x += bytes)
            yf_move_word(bytes, dst1 + x, src1 + x, words);
    } else if (words.src_interleaved) {
        for (ptrdiff_t x = 0; x < end; x += bytes) {
            yf_move_word(bytes, dst0 + x, src0 + 2 * x, words);
            yf_move_word(bytes, dst1 + x, src0 + 2 * x + bytes, words);
        }
    } else {
        for (ptrdiff_t x = 0; x < end; x += bytes) {
            yf_move_word(bytes, dst0 + 2 * x, src0 + x, words);
            yf_move_word(bytes, dst0 + 2 * x + bytes, src1 + x, words);
        }
    }
}

static inline void yf_repack_row(uint8_t *const dst[2], const uint8_t *const src[2],
                                 const yf_plane_words *words, ptrdiff_t count)
{
    if (words->bytes == 1)
        yf_repack_as(1, dst[0], dst[1], src[0], src[1], *words, count);
    else
        yf_repack_as(2, dst[0], dst[1], src[0], src[1], *words, count);
}

#endif
