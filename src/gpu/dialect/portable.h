/* The twins of ptx.h in plain C. A dialect that includes this adds the conversions of halves,
 * yf_log2 and yf_exp2, and gives yf_load_global and yf_store_global or includes pointers.h. */
#ifndef YF_PORTABLE_HELPERS_H
#define YF_PORTABLE_HELPERS_H

/* No size of wave is assumed. */
YF_INLINE void yf_warp_barrier(void) { yf_barrier(); }

#define YF_LANES 1
YF_INLINE void yf_lane_barrier(void) {}
YF_INLINE void yf_forget_shared(void) {}

YF_INLINE uint32_t yf_load_global_if(bool wanted, uint64_t address, int bytes)
{
    uint32_t word = 0;
    if (wanted)
        yf_load_global(address, bytes, &word);
    return word;
}

YF_INLINE uint32_t yf_pick_bytes(uint32_t low, uint32_t high, uint32_t picks)
{
    uint32_t picked = 0;
    YF_UNROLL
    for (int i = 0; i < 4; i++) {
        const uint32_t pick = picks >> 4 * i;
        picked |= ((pick & 4 ? high : low) >> 8 * (pick & 3) & 0xff) << 8 * i;
    }
    return picked;
}

#ifndef YF_TINY /* a device may flush denormals, or be slow with them */
#define YF_TINY 1.0F
YF_INLINE float yf_tiny_byte(uint32_t word, int index) { return (float)(word >> 8 * index & 0xff); }
#define YF_TINY_WORD 1.0F
YF_INLINE float yf_tiny_word(uint32_t word) { return (float)word; }
#endif

#ifndef YF_NO_DOUBLES
YF_INLINE double yf_inverse(double v) { return 1.0 / v; }
#endif

YF_INLINE float yf_saturate(float v) { return fminf(fmaxf(v, 0.0F), 1.0F); }

YF_INLINE uint32_t yf_round(float v, int bytes)
{
    return (uint32_t)rintf(fminf(fmaxf(v, 0.0F), bytes == 1 ? 255.0F : 65535.0F));
}

#endif
