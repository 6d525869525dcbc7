/* A factor of the ratio of two terms, exactly, as a short integer times a power of two. One such as
   k + 1e-200 is the sum of two of those, and takes two products. */
#ifndef EXTRANGE_INTERNAL_SERIES_MULTIWORD_FACTOR_H
#define EXTRANGE_INTERNAL_SERIES_MULTIWORD_FACTOR_H

#include <extrange/internal/series/multiword.h>

/* The most terms times limbs in one pass over a series. */
#define ERI_MAX_LIMB_TERMS (1 << 22)

/* digits * 2^exp + tiny * 2^tiny_exp, with the digits in two's complement. */
typedef struct {
    eri_two_limbs digits;
    int64_t tiny;
    int exp, tiny_exp;
} eri_factor;

/* x * 2^-grain, which must be an integer below 2^127 in size. */
ER_INLINE eri_two_limbs eri_digits(double x, int grain)
{
    const double size = fabs(x) * eri_pow2(-grain / 2) * eri_pow2(grain / 2 - grain);
    const double high = floor(size * 0x1p-64);
    const eri_two_limbs digits =
        (eri_two_limbs)(uint64_t)high << 64 | (uint64_t)(size - high * 0x1p64);
    return x < 0 ? 0 - digits : digits;
}

/* The exponent of the lowest bit that is set in x, or 0 if x is an integer. */
ER_INLINE int eri_grain(eri_dd x)
{
    const double last = eri_is_integer(x.lo) ? x.hi : x.lo;
    if (eri_is_integer(last))
        return 0;
    const er_t split = er_from_double(fabs(last));
    const uint64_t digits = (uint64_t)(split.frac * 0x1p52);
    return (int)split.exp - 53 + eri_limb_bits(digits & (0 - digits));
}

/* Whether x + k fits in a factor's digits for each k up to `most`. */
ERI_SERIES_RARE bool eri_fits_digits(eri_dd x, double most)
{
    return er_from_double(fabs(x.hi) + most).exp - eri_grain(x) <= 125;
}

/* Whether x + k fits in a factor. */
ER_INLINE bool eri_is_short_factor(eri_dd x, double most)
{
    return eri_fits_digits(x, most) || (x.lo == 0 && fabs(x.hi) < 1) ||
           (fabs(x.lo) < 1 && eri_fits_digits(eri_dd_of(x.hi), most));
}

/* The most terms of s that are summed. */
ER_INLINE double eri_most_terms(eri_series s)
{
    return eri_smaller(eri_degree(s), (double)ERI_MAX_LIMB_TERMS);
}

/* True unless an argument is beyond about 2^100, or a parameter is a sum of two tiny numbers. */
ERI_SERIES_RARE bool eri_has_short_factors(eri_series s)
{
    const double most = eri_most_terms(s);
    return eri_is_short_factor(s.a, most) && eri_is_short_factor(s.b, most) &&
           eri_is_short_factor(eri_dd_of(s.c), most) && eri_is_short_factor(eri_dd_of(s.x), 0) &&
           eri_is_short_factor(s.over, 0);
}

/* For a short factor. */
ERI_SERIES_RARE eri_factor eri_factor_of(eri_dd x, double most)
{
    double tiny = 0;
    if (!eri_fits_digits(x, most)) {
        tiny = x.lo == 0 ? x.hi : x.lo;
        x = eri_dd_of(x.lo == 0 ? 0 : x.hi);
    }
    const int grain = eri_grain(x);
    const er_t split = er_from_double(tiny);
    const eri_factor factor = {eri_digits(x.hi, grain) + eri_digits(x.lo, grain),
                               (int64_t)(split.frac * 0x1p52), grain,
                               tiny == 0 ? 0 : (int)split.exp - 52};
    return factor;
}

/* The size of factor + k without its tiny part, in units of 2^factor.exp. Flips *negative if it is
 * below zero. */
ER_INLINE eri_two_limbs eri_factor_size(eri_factor factor, int k, bool *negative)
{
    const eri_two_limbs digits = factor.digits + (k == 0 ? 0 : (eri_two_limbs)k << -factor.exp);
    const bool below = digits >> 127 != 0;
    *negative = *negative != below;
    return below ? 0 - digits : digits;
}

/* Multiplies x by factor + k. */
ERI_SERIES_RARE void eri_multiply_in_parts(eri_multiword *x, int n, const eri_factor *factor, int k)
{
    eri_multiword part;
    const bool negative = x->negative;
    const eri_two_limbs size = eri_factor_size(*factor, k, &x->negative);
    /* The tiny part counts if it is alone, or reaches the last limb. */
    const bool counts = size == 0 || factor->tiny_exp + 53 - factor->exp > -64 * n;
    if (counts) {
        eri_multiword_copy(&part, x, n);
        eri_multiword_multiply(&part, n,
                               (uint64_t)(factor->tiny < 0 ? -factor->tiny : factor->tiny));
        part.exp += factor->tiny_exp;
        part.negative = negative != (factor->tiny < 0);
    }
    if (size == 0) {
        eri_multiword_copy(x, &part, n);
        return;
    }
    eri_multiword_multiply(x, n, size);
    x->exp += factor->exp;
    if (counts)
        eri_multiword_add(x, &part, n);
}

#endif
