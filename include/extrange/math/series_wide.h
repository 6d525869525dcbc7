/* A double-double with an exponent of its own, for series whose terms cancel or have any size. */
#ifndef EXTRANGE_MATH_SERIES_WIDE_H
#define EXTRANGE_MATH_SERIES_WIDE_H

#include <extrange/math/dd.h>

/* frac * 2^exp, with 1 <= |frac.hi| < 2. */
typedef struct {
    eri_dd frac;
    int64_t exp;
} eri_wide;

/* x * 2^scale, for finite nonzero x. */
ER_INLINE eri_wide eri_wide_make(eri_dd x, int64_t scale)
{
    const er_t top = er_from_double(x.hi);
    const int64_t half = top.exp / 2;
    const double low = x.lo * eri_pow2(-half) * eri_pow2(half - top.exp);
    const eri_wide wide = {eri_dd_make(top.frac, low), top.exp + scale};
    return wide;
}

/* a + k. */
ER_INLINE eri_wide eri_wide_shifted(eri_dd a, double k)
{
    return eri_wide_make(eri_dd_add_d(a, k), 0);
}

/* A sum, and the sum of its terms' sizes, both times 2^-exp, where exp is the largest term's. */
typedef struct {
    eri_dd sum;
    double sizes;
    int64_t exp;
} eri_wide_total;

/* 2^n for n < 0, else 1. It stops at 2^-200: negligible, but never taken for an exact zero. */
ER_INLINE double eri_wide_shrink(int64_t n)
{
    return eri_pow2(n > 0 ? 0 : n < -200 ? -200 : n);
}

/* Adds a nonzero term, and returns its size in the total's new scale. */
ER_INLINE double eri_wide_accumulate(eri_wide_total *total, eri_wide term)
{
    const double shrink = eri_wide_shrink(total->exp - term.exp);
    const eri_dd part = eri_dd_scale(term.frac, eri_wide_shrink(term.exp - total->exp));
    total->sum = eri_dd_add(eri_dd_scale(total->sum, shrink), part);
    total->sizes = total->sizes * shrink + fabs(part.hi);
    total->exp = term.exp > total->exp ? term.exp : total->exp;
    return fabs(part.hi);
}

#endif
