/* x^y, as 2^(y e) e^(y ln f) for x = f 2^e.

   An error of one ulp at an exponent of 2^50 allows 2^-104 in y ln f, which a double-double cannot
   promise. So the leading term of the logarithm has three parts, and every product gives up its
   whole powers of two before anything is rounded. */
#ifndef EXTRANGE_INTERNAL_POW_H
#define EXTRANGE_INTERNAL_POW_H

#include <extrange/internal/domain.h>
#include <extrange/internal/exp.h>
#include <extrange/internal/log.h>

/* Returns x less an integer, exactly, and adds that integer to *whole. For |x| < 2^62. */
ER_INLINE eri_dd eri_take_whole(eri_dd x, int64_t *whole)
{
    const double hi = rint(x.hi), lo = rint(x.lo);
    *whole += (int64_t)hi + (int64_t)lo;
    return eri_two_sum(x.hi - hi, x.lo - lo);
}

/* For positive finite x, where |y log2 x| is not far above 2^59. */
ER_INLINE er_t eri_pow_far(er_t x, double y)
{
    const bool halve = x.frac > ERI_SQRT2;
    const double f = halve ? 0.5 * x.frac : x.frac;
    const eri_dd e = eri_dd_of_int(x.exp + halve);

    /* (f - 1) / (f + 1) is s + s_lowest. */
    const eri_dd above = eri_two_sum(f, 1), s = eri_dd_div(eri_dd_of(f - 1), above);
    eri_dd rest = eri_dd_sub(eri_dd_of(fma(-s.hi, above.hi, f - 1)), eri_two_prod(s.hi, above.lo));
    rest = eri_dd_sub(rest, eri_dd_mul_d(above, s.lo));
    const double s_lowest = rest.hi / above.hi;

    int64_t twos = 0;
    const eri_dd first = eri_take_whole(eri_two_prod(y, e.hi), &twos);
    const eri_dd second = eri_take_whole(eri_two_prod(y, e.lo), &twos);
    eri_dd sum = eri_dd_mul(eri_dd_add(first, second), eri_dd_make(ERI_LN2, ERI_LN2_LOW));
    sum = eri_dd_add(sum, eri_take_twos(eri_two_prod(2 * y, s.hi), &twos));
    sum = eri_dd_add(sum, eri_dd_mul_d(eri_dd_make(s.lo, s_lowest), 2 * y));
    sum = eri_dd_add(sum, eri_take_twos(eri_dd_mul_d(eri_atanh_excess(s), 2 * y), &twos));
    const double fraction = eri_exp_fraction(sum, &twos);
    return eri_normalize(fraction, twos);
}

/* For x >= 0 and y other than zero, neither of them NaN. */
ER_INLINE er_t eri_pow_positive(er_t x, double y)
{
    const er_t one = eri_make(1, 0);
    if (er_eq(x, one))
        return one;
    if (!eri_special(x)) {
        const eri_dd log_x = eri_log_wide(x, 1);
        const double size = fabs(y * log_x.hi);
        if (size <= ERI_LIGHT)
            return eri_times_exp(one, eri_dd_mul_d(log_x, y));
        if (size <= 0x1p59)
            return eri_pow_far(x, y);
    }
    return eri_make(er_gt(x, one) == (y > 0) ? HUGE_VAL : 0, 0);
}

ER_INLINE er_t eri_pow(er_t x, double y)
{
    x = eri_plain(x);
    if (y == 0 || er_eq(x, eri_make(1, 0)))
        return eri_make(1, 0);
    const bool negative = copysign(1.0, x.frac) < 0;
    if (er_isnan(x) || y != y || (negative && !eri_special(x) && !eri_is_integer(y)))
        return eri_undefined();
    const er_t size = eri_pow_positive(er_abs(x), y);
    return negative && eri_is_odd(y) ? er_neg(size) : size;
}

#endif
