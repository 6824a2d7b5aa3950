/* The loads and stores of ptx.h, written with pointers. The dialect must define the address space
 * YF_GLOBAL, and the vector types yf_words2 and yf_words4. */
#ifndef YF_POINTERS_H
#define YF_POINTERS_H

#define YF_AT(type, address) (*(YF_GLOBAL type *)(address))

YF_INLINE void yf_load_global(uint64_t address, int bytes, uint32_t *w)
{
    if (bytes == 1) {
        w[0] = YF_AT(uint8_t, address);
    } else if (bytes == 2) {
        w[0] = YF_AT(uint16_t, address);
    } else if (bytes == 4) {
        w[0] = YF_AT(uint32_t, address);
    } else if (bytes == 8) {
        const yf_words2 two = YF_AT(yf_words2, address);
        w[0] = two.x, w[1] = two.y;
    } else {
        const yf_words4 four = YF_AT(yf_words4, address);
        w[0] = four.x, w[1] = four.y, w[2] = four.z, w[3] = four.w;
    }
}

YF_INLINE void yf_store_global(uint64_t address, int bytes, const uint32_t *w)
{
    if (bytes == 1) {
        YF_AT(uint8_t, address) = (uint8_t)w[0];
    } else if (bytes == 2) {
        YF_AT(uint16_t, address) = (uint16_t)w[0];
    } else if (bytes == 4) {
        YF_AT(uint32_t, address) = w[0];
    } else if (bytes == 8) {
        const yf_words2 two = {w[0], w[1]};
        YF_AT(yf_words2, address) = two;
    } else {
        const yf_words4 four = {w[0], w[1], w[2], w[3]};
        YF_AT(yf_words4, address) = four;
    }
}

YF_INLINE void yf_prefetch_global(uint64_t address) { (void)address; }

#endif
