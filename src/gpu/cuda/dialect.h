/* The CUDA dialect of the kernels, for clang without any CUDA headers and for nvcc. Every other
 * dialect defines the same names. */
#ifndef YF_DIALECT
#define YF_DIALECT

#define YF_INLINE static inline __attribute__((device, always_inline, unused))
#define YF_OUTLINE static __attribute__((device, noinline, unused))
#define YF_SHARED __attribute__((shared, aligned(16)))
#define YF_LOCAL

#define YF_KERNEL                                                                                \
    extern "C" __attribute__((global, launch_bounds(YF_BLOCK_THREADS, YF_BLOCKS))) void YF_NAME( \
        const yf_launch launch)

#ifdef __NVCC__
#include <stdint.h>

#define YF_UNROLL _Pragma("unroll")
#define YF_NO_UNROLL _Pragma("unroll 1")

YF_INLINE uint32_t yf_block_index(int a)
{
    return a == 0 ? blockIdx.x : a == 1 ? blockIdx.y : blockIdx.z;
}
YF_INLINE uint32_t yf_float_to_bits(float v) { return __float_as_uint(v); }
YF_INLINE float yf_bits_to_float(uint32_t v) { return __uint_as_float(v); }
#else
typedef __INT8_TYPE__ int8_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __INT32_TYPE__ int32_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT64_TYPE__ uint64_t;

#define YF_UNROLL _Pragma("clang loop unroll(full)") /* never in part, before a count is known */
#define YF_NO_UNROLL _Pragma("nounroll")             /* the only spelling that reaches the PTX */

#define ceil __builtin_ceil
#define ceilf __builtin_ceilf
#define fabs __builtin_fabs
#define fabsf __builtin_fabsf
#define floor __builtin_floor
#define floorf __builtin_floorf
#define fmax __builtin_fmax
#define fmaxf __builtin_fmaxf
#define fmin __builtin_fmin
#define fminf __builtin_fminf
#define rint __builtin_rint

YF_INLINE uint32_t yf_block_index(int a)
{
    return a == 0   ? __nvvm_read_ptx_sreg_ctaid_x()
           : a == 1 ? __nvvm_read_ptx_sreg_ctaid_y()
                    : __nvvm_read_ptx_sreg_ctaid_z();
}

YF_INLINE uint32_t yf_float_to_bits(float v) { return __builtin_bit_cast(uint32_t, v); }
YF_INLINE float yf_bits_to_float(uint32_t v) { return __builtin_bit_cast(float, v); }
#endif

/* cuda/ptx.c writes the traits over the last three digits before it loads the module. */
YF_INLINE __attribute__((const)) uint32_t yf_traits(void)
{
    uint32_t traits;
    asm("and.b32 %0,0x7ea17000,2047;" : "=r"(traits));
    return traits;
}

/* The threads of the block wait for each other, and then see what the others have written to shared
 * memory. After the second, they also see what those have written to frames. */
YF_INLINE void yf_barrier(void) { __syncthreads(); }
YF_INLINE void yf_memory_barrier(void) { __syncthreads(); }

/* Adds to a word of shared memory atomically, and returns what it held. */
YF_INLINE uint32_t yf_add_shared(uint32_t *word, uint32_t value)
{
#ifdef __NVCC__
    return atomicAdd(word, value);
#else
    return (uint32_t)__nvvm_atom_add_gen_i((int *)word, (int)value);
#endif
}

#include "gpu/dialect/ptx.h"

#endif
