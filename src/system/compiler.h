/* Hints that GCC and clang take, and that MSVC spells otherwise or does without. */
#ifndef YF_COMPILER_H
#define YF_COMPILER_H

#ifdef __GNUC__
#define YF_ALWAYS_INLINE inline __attribute__((always_inline, unused))
#define YF_COLD __attribute__((cold))
#define YF_RARELY(condition) __builtin_expect(condition, 0)
#define YF_PREFETCH(address) __builtin_prefetch(address)
#else
#define YF_ALWAYS_INLINE __forceinline
#define YF_COLD
#define YF_RARELY(condition) (condition)
#define YF_PREFETCH(address) (void)(address)
#endif

#if defined(__MINGW32__) && !defined(__clang__)
#define YF_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__)
#define YF_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define YF_PRINTF(text, first)
#endif

#endif
