/* A double-double with an exponent of its own, for sums whose terms cancel or have any size. */
#ifndef EXTRANGE_INTERNAL_SERIES_SCALED_DD_H
#define EXTRANGE_INTERNAL_SERIES_SCALED_DD_H

#include <extrange/internal/series/terms.h>

/* frac * 2^exp. In the same scale, `size` is what it would be had nothing ever cancelled, so
   rounding errors are relative to that. The size lies within 2^-128 and 2^128, and the exponent is
   a multiple of 256: most operations need no scaling. */
typedef struct {
    eri_dd frac;
    double size;
    int64_t exp;
} eri_scaled;

/* For a finite size other than zero. */
ER_INLINE eri_scaled eri_scaled_make(eri_dd frac, double size, int64_t exponent)
{
    const int64_t steps = (int64_t)((eri_bits(size) >> 52) + 129) / 256 - 4;
    if (ERI_RARE(steps != 0)) {
        const double half = eri_pow2(-128 * steps);
        frac = eri_dd_scale(eri_dd_scale(frac, half), half);
        size = size * half * half;
        exponent += 256 * steps;
    }
    const eri_scaled x = {frac, size, exponent};
    return x;
}

/* For finite x other than zero. */
ER_INLINE eri_scaled eri_scaled_of(eri_dd x)
{
    return eri_scaled_make(x, fabs(x.hi), 0);
}

/* x * 2^twos, for x near 1 in size. */
ER_INLINE eri_scaled eri_scaled_shift(eri_dd x, int64_t twos)
{
    const eri_dd frac = eri_dd_scale(x, eri_pow2(twos % 256));
    return eri_scaled_make(frac, fabs(frac.hi), twos - twos % 256);
}

/* a + k, which must not be zero. */
ER_INLINE eri_scaled eri_scaled_shifted(eri_dd a, double k)
{
    return eri_scaled_of(eri_dd_add_d(a, k));
}

ER_INLINE eri_scaled eri_scaled_zero(void)
{
    return eri_scaled_make(eri_dd_of(0), 1, ER_EXP_MIN);
}

ER_INLINE eri_scaled eri_scaled_neg(eri_scaled x)
{
    x.frac = eri_dd_neg(x.frac);
    return x;
}

ER_INLINE eri_scaled eri_scaled_mul(eri_scaled x, eri_scaled y)
{
    return eri_scaled_make(eri_dd_mul(x.frac, y.frac), x.size * y.size, x.exp + y.exp);
}

/* For y in which nothing has cancelled. */
ERI_SERIES_SHARED eri_scaled eri_scaled_div(eri_scaled x, eri_scaled y)
{
    return eri_scaled_make(eri_dd_div(x.frac, y.frac), x.size / y.size, x.exp - y.exp);
}

/* 2^n for n < 0, else 1. It stops at 2^-512, which makes any size negligible beside any other. */
ER_INLINE double eri_scaled_shrink(int64_t n)
{
    return eri_pow2(n > 0 ? 0 : n < -512 ? -512 : n);
}

ER_INLINE eri_scaled eri_scaled_add(eri_scaled x, eri_scaled y)
{
    const double for_x = eri_scaled_shrink(x.exp - y.exp), for_y = eri_scaled_shrink(y.exp - x.exp);
    return eri_scaled_make(eri_dd_add(eri_dd_scale(x.frac, for_x), eri_dd_scale(y.frac, for_y)),
                           x.size * for_x + y.size * for_y, x.exp > y.exp ? x.exp : y.exp);
}

/* The size of a term in the scale of a sum that holds it. */
ER_INLINE double eri_scaled_share(eri_scaled term, eri_scaled sum)
{
    return term.size * eri_scaled_shrink(term.exp - sum.exp);
}

ER_INLINE er_t eri_scaled_value(eri_scaled x)
{
    return eri_normalize(x.frac.hi, x.exp);
}

ER_INLINE er_t eri_scaled_size(eri_scaled x)
{
    return eri_normalize(x.size, x.exp);
}

/* A value, and a bound on its relative error. That is NaN or infinite if the value is unknown. */
typedef struct {
    eri_scaled value;
    double error;
} eri_estimate;

ER_INLINE eri_estimate eri_no_estimate(void)
{
    const eri_estimate none = {eri_scaled_zero(), HUGE_VAL};
    return none;
}

#endif
