/* Floating-point numbers of thousands of bits, with the two operations that a series needs: a sum,
   and a product with an integer below 2^128. Both work in place, since a GPU thread has little
   memory. On numbers of n limbs each errs by less than 2^(66 - 64 n) of what its result would be
   had nothing ever cancelled. */
#ifndef EXTRANGE_INTERNAL_SERIES_MULTIWORD_H
#define EXTRANGE_INTERNAL_SERIES_MULTIWORD_H

#include <extrange/internal/series/terms.h>

#define ERI_MAX_LIMBS 45

__extension__ typedef unsigned __int128 eri_two_limbs;

/* The integer in the limbs, lowest first, times 2^exp. */
typedef struct {
    uint64_t limb[ERI_MAX_LIMBS];
    int64_t exp;
    bool negative;
} eri_multiword;

ER_INLINE int eri_limb_bits(uint64_t limb)
{
#ifdef __CUDA_ARCH__
    return 64 - __clzll((long long)limb);
#else
    return limb == 0 ? 0 : 64 - __builtin_clzll(limb);
#endif
}

ER_INLINE int eri_two_limbs_bits(eri_two_limbs x)
{
    return x >> 64 != 0 ? 64 + eri_limb_bits((uint64_t)(x >> 64)) : eri_limb_bits((uint64_t)x);
}

ER_INLINE void eri_multiword_set_one(eri_multiword *x, int n)
{
    ERI_KEEP_LOOP
    for (int i = 0; i < n; i++)
        x->limb[i] = i == n - 1;
    x->exp = INT64_C(-64) * (n - 1);
    x->negative = false;
}

ER_INLINE void eri_multiword_copy(eri_multiword *to, const eri_multiword *from, int n)
{
    ERI_KEEP_LOOP
    for (int i = 0; i < n; i++)
        to->limb[i] = from->limb[i];
    to->exp = from->exp;
    to->negative = from->negative;
}

/* Limb i of x, which is zero beyond either end. */
ER_INLINE uint64_t eri_multiword_limb(const eri_multiword *x, int n, int64_t i)
{
    return (uint64_t)i < (uint64_t)n ? x->limb[i] : 0;
}

/* The highest limb that is not zero, or 0. */
ER_INLINE int eri_multiword_top(const eri_multiword *x, int n)
{
    int i = n - 1;
    ERI_KEEP_LOOP
    while (i > 0 && x->limb[i] == 0)
        i--;
    return i;
}

/* The least e from x->exp up with |x| < 2^e. */
ER_INLINE int64_t eri_multiword_bits(const eri_multiword *x, int n)
{
    const int top = eri_multiword_top(x, n);
    return x->exp + INT64_C(64) * top + eri_limb_bits(x->limb[top]);
}

/* x / 2^e for that e, within 2^-52. */
ER_INLINE double eri_multiword_fraction(const eri_multiword *x, int n)
{
    const int top = eri_multiword_top(x, n);
    const double size = (double)x->limb[top] + (double)eri_multiword_limb(x, n, top - 1) * 0x1p-64;
    return (x->negative ? -size : size) * eri_pow2(-eri_limb_bits(x->limb[top]));
}

ER_INLINE void eri_multiword_multiply(eri_multiword *x, int n, eri_two_limbs factor)
{
    const int dropped = (eri_limb_bits(x->limb[n - 1]) + eri_two_limbs_bits(factor) - 1) / 64;
    const uint64_t low = (uint64_t)factor, high = (uint64_t)(factor >> 64);
    eri_two_limbs carry = 0;
    ERI_KEEP_LOOP
    for (int i = 0; i < n + dropped; i++) {
        const uint64_t limb = eri_multiword_limb(x, n, i);
        const eri_two_limbs part = (eri_two_limbs)limb * low + (uint64_t)carry;
        carry = (eri_two_limbs)limb * high + (uint64_t)(carry >> 64) + (uint64_t)(part >> 64);
        if (i >= dropped)
            x->limb[i - dropped] = (uint64_t)part;
    }
    x->exp += INT64_C(64) * dropped;
}

ERI_SERIES_SHARED void eri_multiword_add(eri_multiword *sum, const eri_multiword *term, int n)
{
    /* The sum drops the fewest limbs that leave room for the term and for a carry. */
    const int64_t sum_top = eri_limb_bits(sum->limb[n - 1]);
    const int64_t term_top = eri_limb_bits(term->limb[n - 1]) + (term->exp - sum->exp);
    const int64_t dropped = (sum_top > term_top ? sum_top : term_top) / 64;
    sum->exp += 64 * dropped;

    /* A difference adds the complement and one, and has no carry out if it is below zero. */
    const int64_t offset = sum->exp - term->exp, shift = offset & 63, first = (offset - shift) / 64;
    const uint64_t flip = sum->negative != term->negative ? UINT64_MAX : 0;
    uint64_t carry = flip & 1, below = eri_multiword_limb(term, n, first);
    ERI_KEEP_LOOP
    for (int i = 0; i < n; i++) {
        const uint64_t above = eri_multiword_limb(term, n, first + i + 1);
        const uint64_t part = (below >> shift | above << 1 << (63 - shift)) ^ flip;
        const eri_two_limbs total =
            (eri_two_limbs)eri_multiword_limb(sum, n, dropped + i) + part + carry;
        sum->limb[i] = (uint64_t)total;
        carry = (uint64_t)(total >> 64);
        below = above;
    }
    if (flip == 0 || carry != 0)
        return;
    sum->negative = !sum->negative;
    carry = 1;
    ERI_KEEP_LOOP
    for (int i = 0; i < n; i++) {
        sum->limb[i] = ~sum->limb[i] + carry;
        carry &= sum->limb[i] == 0;
    }
}

#endif
