/* Arithmetic for a method that is written once and compiled twice: in doubles, which is tried
   first, and in double-double. `dd` is a constant that says which. In doubles a result has no low
   part, and each operation rounds once or twice. */
#ifndef EXTRANGE_INTERNAL_SERIES_EITHER_PRECISION_H
#define EXTRANGE_INTERNAL_SERIES_EITHER_PRECISION_H

#include <extrange/internal/series/terms.h>

ERI_SERIES_STEP eri_dd eri_either_shift(eri_dd a, double k, bool dd)
{
    return dd ? eri_dd_add_d(a, k) : eri_dd_of(a.hi + k + a.lo);
}

ERI_SERIES_STEP eri_dd eri_either_sum(double a, double b, bool dd)
{
    return dd ? eri_two_sum(a, b) : eri_dd_of(a + b);
}

ERI_SERIES_STEP eri_dd eri_either_add(eri_dd a, eri_dd b, bool dd)
{
    return dd ? eri_dd_add(a, b) : eri_dd_of(a.hi + b.hi);
}

ERI_SERIES_STEP eri_dd eri_either_mul(eri_dd a, eri_dd b, bool dd)
{
    return dd ? eri_dd_mul(a, b) : eri_dd_of(a.hi * b.hi);
}

ERI_SERIES_STEP eri_dd eri_either_mul_d(eri_dd a, double b, bool dd)
{
    return dd ? eri_dd_mul_d(a, b) : eri_dd_of(a.hi * b);
}

ERI_SERIES_STEP eri_dd eri_either_div(eri_dd a, eri_dd b, bool dd)
{
    return dd ? eri_dd_div(a, b) : eri_dd_of(a.hi / b.hi);
}

/* a * b + c. In double-double it is within 2^-102 of |a * b| + |c|. */
ERI_SERIES_STEP eri_dd eri_either_mad(eri_dd a, eri_dd b, eri_dd c, bool dd)
{
    if (!dd)
        return eri_dd_of(eri_mad(a.hi, b.hi, c.hi));
    const eri_dd product = eri_two_prod(a.hi, b.hi), sum = eri_two_sum(product.hi, c.hi);
    const double low = eri_mad(a.hi, b.lo, eri_mad(a.lo, b.hi, product.lo)) + c.lo;
    return eri_fast_two_sum(sum.hi, sum.lo + low);
}

#endif
