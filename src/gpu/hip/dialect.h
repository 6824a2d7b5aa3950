/* The HIP dialect of the kernels, for hipRTC. Its own header comes first, and gives the maths. */
#ifndef YF_DIALECT
#define YF_DIALECT

/* Macros, since some releases of that header declare these names and others do not. */
#define int8_t __INT8_TYPE__
#define uint8_t __UINT8_TYPE__
#define uint16_t __UINT16_TYPE__
#define int32_t __INT32_TYPE__
#define uint32_t __UINT32_TYPE__
#define int64_t __INT64_TYPE__
#define uint64_t __UINT64_TYPE__

#define YF_INLINE static inline __attribute__((device, always_inline, unused))
#define YF_OUTLINE static __attribute__((device, noinline, unused))
#define YF_SHARED __attribute__((shared, aligned(16)))
#define YF_LOCAL
#define YF_UNROLL _Pragma("clang loop unroll(full)")
#define YF_NO_UNROLL _Pragma("nounroll")

#define YF_KERNEL                                                                             \
    extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, YF_BLOCK_THREADS))) void \
    YF_NAME(const yf_launch launch)

YF_INLINE uint32_t yf_traits(void) { return YF_VARIANT_TRAITS; }
YF_INLINE int32_t yf_thread(void) { return (int32_t)__builtin_amdgcn_workitem_id_x(); }
YF_INLINE void yf_barrier(void) { __syncthreads(); }
YF_INLINE void yf_memory_barrier(void) { __syncthreads(); }

YF_INLINE uint32_t yf_add_shared(uint32_t *word, uint32_t value)
{
    return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}

YF_INLINE uint32_t yf_block_index(int a)
{
    return a == 0   ? __builtin_amdgcn_workgroup_id_x()
           : a == 1 ? __builtin_amdgcn_workgroup_id_y()
                    : __builtin_amdgcn_workgroup_id_z();
}

YF_INLINE uint32_t yf_float_to_bits(float v) { return __builtin_bit_cast(uint32_t, v); }
YF_INLINE float yf_bits_to_float(uint32_t v) { return __builtin_bit_cast(float, v); }
YF_INLINE float yf_log2(float v) { return log2f(v); }
YF_INLINE float yf_exp2(float v) { return exp2f(v); }

YF_INLINE uint32_t yf_pack_halves(float low, float high)
{
    return __builtin_bit_cast(uint16_t, (_Float16)low) |
           (uint32_t) __builtin_bit_cast(uint16_t, (_Float16)high) << 16;
}

YF_INLINE float yf_half_to_float(uint32_t bits)
{
    return (float)__builtin_bit_cast(_Float16, (uint16_t)bits);
}

#define YF_GLOBAL __attribute__((address_space(1)))
typedef uint32_t yf_words2 __attribute__((ext_vector_type(2)));
typedef uint32_t yf_words4 __attribute__((ext_vector_type(4)));
#include "gpu/dialect/pointers.h"
#include "gpu/dialect/portable.h"

#endif
