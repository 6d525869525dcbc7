/* ln(1 + x) and e^x - 1, which keep an x that is too small to change 1. */
#ifndef EXTRANGE_INTERNAL_NEAR_ONE_H
#define EXTRANGE_INTERNAL_NEAR_ONE_H

#include <extrange/internal/exp.h>
#include <extrange/internal/log.h>

/* Below 2^-this, x is the nearest value to both. Above 2^this, 1 + x has the logarithm of x. */
#define ERI_NEGLIGIBLE 60

ER_INLINE er_t eri_log1p(er_t x)
{
    x = eri_plain(x);
    if (x.frac == 0 || x.exp < -ERI_NEGLIGIBLE)
        return x;
    if (eri_special(x) || x.exp > ERI_NEGLIGIBLE)
        return er_from_double(eri_log(x));
    const double near = x.frac * eri_pow2(x.exp);
    if (near <= -1)
        return eri_make(near == -1 ? -HUGE_VAL : (double)NAN, 0);
    return er_from_double(eri_dd_log1p(eri_dd_of(near), 1).hi);
}

ER_INLINE er_t eri_expm1(er_t x)
{
    x = eri_plain(x);
    if (x.frac == 0 || x.exp < -ERI_NEGLIGIBLE)
        return x;
    const double near = er_to_double(x);
    if (fabs(near) < 0.35)
        return er_from_double(
            eri_mad(eri_mad(ERI_POLYNOMIAL(exp, near), near, 0.5), near * near, near));
    return er_sub(eri_exp(near), eri_make(1, 0));
}

#endif
