/* The exponential, over the whole range of er_t. */
#ifndef EXTRANGE_INTERNAL_EXP_H
#define EXTRANGE_INTERNAL_EXP_H

#include <extrange/internal/tables.h>

/* Returns x - k ln 2 and adds k to *twos. For |x| <= 2^60 the result is below 2^9, and within
   2^-90 absolutely. */
ER_INLINE eri_dd eri_take_twos(eri_dd x, int64_t *twos)
{
    const double k = rint(x.hi * ERI_LOG2_E);
    const eri_dd first = eri_two_prod(k, ERI_LN2);
    *twos += (int64_t)k;
    /* The leading parts are within a factor of two, so their difference is exact. */
    const eri_dd rest = eri_dd_add_d(eri_two_sum(x.hi - first.hi, -first.lo), x.lo);
    return eri_dd_add_d(eri_dd_sub(rest, eri_two_prod(k, ERI_LN2_LOW)), -k * ERI_LN2_LOWEST);
}

/* e^x as the result times 2^*twos, to which it adds; for |x| <= 2^60. The result lies in
   [0.7, 1.42] and is within 0.53 ulp, so a value that a double holds comes out exact. */
ER_INLINE double eri_exp_fraction(eri_dd x, int64_t *twos)
{
    if (ERI_RARE(fabs(x.hi) > 0x1p20))
        x = eri_take_twos(x, twos);
    const double k = rint(x.hi * ERI_LOG2_E);
    *twos += (int64_t)k;
    /* The fma is exact: its result is a multiple of 2^-54 below 1/2, or x.hi itself. */
    const eri_dd r = eri_two_sum(fma(-k, ERI_LN2, x.hi), eri_mad(-k, ERI_LN2_LOW, x.lo));
    const eri_dd square = eri_two_prod(r.hi, r.hi);
    const eri_dd linear = eri_fast_two_sum(1, r.hi);
    const eri_dd head = eri_fast_two_sum(linear.hi, 0.5 * square.hi);
    const double low = eri_mad(r.lo, head.hi, 0.5 * square.lo) + (linear.lo + head.lo);
    return head.hi + eri_mad(square.hi * r.hi, ERI_POLYNOMIAL(exp, r.hi), low);
}

/* factor * e^x, for any x and a finite factor other than zero. */
ER_INLINE er_t eri_times_exp(er_t factor, eri_dd x)
{
    if (ERI_RARE(!(fabs(x.hi) <= 0x1p60)))
        return eri_make(factor.frac * (x.hi < 0 ? 0 : x.hi * HUGE_VAL), 0);
    const double fraction = eri_exp_fraction(x, &factor.exp);
    return eri_normalize(factor.frac * fraction, factor.exp);
}

ER_INLINE er_t eri_exp(double x)
{
    return eri_times_exp(eri_make(1, 0), eri_dd_of(x));
}

/* (e^x - 1) / x, within 4 ulp, for x < 700. */
ER_INLINE double eri_exprel(double x)
{
    if (fabs(x) < 0.35)
        return eri_mad(eri_mad(ERI_POLYNOMIAL(exp, x), x, 0.5), x, 1);
    return (er_to_double(eri_exp(x)) - 1) / x;
}

#endif
