/* Vectors of er_t: all that the array loops need to know about an instruction set.

   A load splits two vectors' worth of memory into fractions and exponents without crossing a
   128-bit boundary, so lane 2j holds element j and lane 2j + 1 holds element j + LANES / 2. */
#ifndef EXTRANGE_CPU_LANES_H
#define EXTRANGE_CPU_LANES_H

#include "../tree.h"

#include <extrange/internal/dd.h>

#if defined(__AVX512DQ__)
#include <immintrin.h>
#define LANES 8
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES 4
#else
#ifdef __SSE2__
#include <emmintrin.h>
#endif
#define LANES 2
#endif

#define LANES_INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

/* A cast between these keeps the bits. Words wrap, so a negative exponent is a large word. */
typedef double reals __attribute__((vector_size(8 * LANES)));
typedef uint64_t words __attribute__((vector_size(8 * LANES)));

struct lanes {
    reals frac;
    words exp;
};

/* evens, odds                     lanes 0, 2, ... or 1, 3, ... of a and b, alternately
   larger, smaller                 the maximum and minimum, where neither is NaN
   larger_halves                   the unsigned maximum of each half of a word, if LANES > 2
   scale_add                       a * b + c, rounded as eri_mad rounds it
   any_sign                        whether the top bit of any lane is set
   any_bits                        whether any lane has a bit of the mask
   to_lane_order, to_memory_order  permute plain doubles to match a load of er_t, and back */
#if LANES == 8

#define evens _mm512_unpacklo_pd
#define odds _mm512_unpackhi_pd
#define larger _mm512_max_pd
#define smaller _mm512_min_pd
#define larger_halves(a, b) ((words)_mm512_max_epu32((__m512i)(a), (__m512i)(b)))
#define scale_add _mm512_fmadd_pd
#define any_sign(x) (_mm512_movepi64_mask((__m512i)(x)) != 0)
#define any_bits(x, mask) (_mm512_test_epi64_mask((__m512i)(x), (__m512i)(mask)) != 0)
#define to_lane_order(x) _mm512_permutexvar_pd(_mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7), x)
#define to_memory_order(x) _mm512_permutexvar_pd(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), x)

/* The exponent of each lane, or 2^63 for a special. At -O0, GCC's own macros draw a warning. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
LANES_INLINE words exponents_of(reals x)
{
    return (words)_mm512_cvtt_roundpd_epi64(_mm512_getexp_pd(x), _MM_FROUND_NO_EXC);
}

/* Each lane with the exponent of 1. GCC would take two instructions for (x & mask) | one. */
LANES_INLINE reals fractions_of(reals x)
{
    return (reals)_mm512_ternarylogic_epi64((__m512i)x,
                                            _mm512_set1_epi64(~(int64_t)ERI_EXPONENT_BITS),
                                            (__m512i)_mm512_set1_pd(1), 0xea);
}
#pragma GCC diagnostic pop

#elif LANES == 4

#define evens _mm256_unpacklo_pd
#define odds _mm256_unpackhi_pd
#define larger _mm256_max_pd
#define smaller _mm256_min_pd
#define larger_halves(a, b) ((words)_mm256_max_epu32((__m256i)(a), (__m256i)(b)))
#define scale_add _mm256_fmadd_pd
#define any_sign(x) (_mm256_movemask_pd((reals)(x)) != 0)
#define any_bits(x, mask) (!_mm256_testz_si256((__m256i)(x), (__m256i)(mask)))
#define to_lane_order(x) _mm256_permute4x64_pd(x, _MM_SHUFFLE(3, 1, 2, 0))
#define to_memory_order to_lane_order

#else

#ifdef __SSE2__

#define evens _mm_unpacklo_pd
#define odds _mm_unpackhi_pd
#define larger _mm_max_pd
#define smaller _mm_min_pd
#define any_sign(x) (_mm_movemask_pd((reals)(x)) != 0)
#define any_bits(x, mask) \
    (_mm_movemask_epi8(_mm_cmpeq_epi32((__m128i)((x) & (mask)), _mm_setzero_si128())) != 0xffff)

#else

LANES_INLINE reals evens(reals a, reals b)
{
    return (reals){a[0], b[0]};
}

LANES_INLINE reals odds(reals a, reals b)
{
    return (reals){a[1], b[1]};
}

LANES_INLINE reals larger(reals a, reals b)
{
    return (reals){a[0] > b[0] ? a[0] : b[0], a[1] > b[1] ? a[1] : b[1]};
}

LANES_INLINE reals smaller(reals a, reals b)
{
    return (reals){a[0] < b[0] ? a[0] : b[0], a[1] < b[1] ? a[1] : b[1]};
}

LANES_INLINE bool any_sign(words x)
{
    return (x[0] | x[1]) >> 63;
}

LANES_INLINE bool any_bits(words x, words mask)
{
    x &= mask;
    return (x[0] | x[1]) != 0;
}

#endif

LANES_INLINE reals scale_add(reals a, reals b, reals c)
{
#if ERI_FAST_FMA
    return (reals){fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])};
#else
    return a * b + c;
#endif
}

#define to_lane_order(x) (x)
#define to_memory_order(x) (x)

#endif

/* Makes the compiler compute a vector as it is written, and hold it in a register. */
#if defined(__SSE2__)
#define KEEP(x) __asm__("" : "+v"(x))
#elif defined(__aarch64__)
#define KEEP(x) __asm__("" : "+w"(x))
#else
#define KEEP(x) ((void)0)
#endif

/* The same for a bitwise or in round i of a loop. AVX-512 does two rounds in one instruction. */
#define KEEP_PAIRED(x, i)              \
    do {                               \
        if (LANES < 8 || (i) % 2 == 1) \
            KEEP(x);                   \
    } while (0)

LANES_INLINE reals load_reals(const void *from)
{
    reals x;
    memcpy(&x, from, sizeof x);
    return x;
}

LANES_INLINE void store_reals(void *to, reals x)
{
    memcpy(to, &x, sizeof x);
}

LANES_INLINE struct lanes load_lanes(const er_t *from)
{
    reals low = load_reals(from), high = load_reals(from + LANES / 2);
#if LANES > 2
    /* Without this GCC reads each vector twice, once for each half. */
    KEEP(low);
    KEEP(high);
#endif
    return (struct lanes){evens(low, high), (words)odds(low, high)};
}

LANES_INLINE void store_lanes(er_t *to, struct lanes x)
{
    store_reals(to, evens(x.frac, (reals)x.exp));
    store_reals(to + LANES / 2, odds(x.frac, (reals)x.exp));
}

/* For reads too strided, or too slow, for the processor's own prefetch to keep ahead. */
LANES_INLINE void prefetch(const void *from, size_t bytes)
{
    const char *const start = from;
    UNROLLED
    for (size_t i = 0; i < bytes; i += 64)
        __builtin_prefetch(start + i);
}

LANES_INLINE words each_word(uint64_t x)
{
    return (words){0} + x;
}

LANES_INLINE uint64_t largest_lane(words x)
{
    uint64_t largest = 0;
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        largest = x[lane] > largest ? x[lane] : largest;
    return largest;
}

LANES_INLINE uint64_t lane_total(words x)
{
    uint64_t total = 0;
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        total += x[lane];
    return total;
}

#define JOIN(kind, a, b) ((kind) == ERI_PROD ? (a) * (b) : (a) + (b))

/* Folds `count` vectors, a power of two, into one. */
LANES_INLINE reals fold_vectors(enum eri_reduction kind, reals *v, size_t count)
{
#pragma GCC unroll 4
    for (size_t half = count / 2; half > 0; half /= 2)
#pragma GCC unroll 8
        for (size_t i = 0; i < half; i++)
            v[i] = JOIN(kind, v[i], v[i + half]);
    return v[0];
}

/* Neighbouring lanes hold elements half a vector apart, so they meet first. */
LANES_INLINE double fold_lanes(enum eri_reduction kind, reals v)
{
    v = JOIN(kind, v, odds(v, v));
#if LANES == 8
    return JOIN(kind, JOIN(kind, v[0], v[4]), JOIN(kind, v[2], v[6]));
#elif LANES == 4
    return JOIN(kind, v[0], v[2]);
#else
    return v[0];
#endif
}

/* All ones in each lane that is zero. */
LANES_INLINE words zeros_of(reals x)
{
    words zeros = (words)(x == 0);
#if LANES == 2
    KEEP(zeros); /* or GCC makes a choice by it in scalar code */
#endif
    return zeros;
}

/* a in the lanes where `mask` is all ones, and b where it is zero. */
LANES_INLINE words either(words mask, words a, words b)
{
#if LANES == 4
    return (words)_mm256_blendv_pd((reals)b, (reals)a, (reals)mask);
#else
    return (a & mask) | (b & ~mask);
#endif
}

/* Whether any lane holds an exponent plus `reach` that is not below twice that power of two.
   Several such words may be tested at once, by their bitwise or. */
LANES_INLINE bool any_beyond(words x, uint64_t reach)
{
    return any_bits(x, each_word(~(2 * reach - 1)));
}

/* AVX2 has no 64-bit maximum, but words that are the bits of normal doubles compare as doubles. */
LANES_INLINE words larger_word(words a, words b)
{
    return (words)larger((reals)a, (reals)b);
}

LANES_INLINE words smaller_word(words a, words b)
{
    return (words)smaller((reals)a, (reals)b);
}

/* POWER + n is such a word for |n| <= 3.5 * 2^60. Its low bits are the exponent field of 2^n. */
#define POWER ((UINT64_C(1) << 62) + 1023)

/* 2^n from POWER + n, for n <= 1024. It is 0 from 2^-1023 down, and 2^1024 is infinity. */
LANES_INLINE reals power_of_two(words power)
{
    return (reals)(larger_word(power, each_word(POWER - 1023)) << 52);
}

#endif
