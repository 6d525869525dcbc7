/* Logarithms, as doubles and as double-doubles.

   Each is n ln 2 + 2 atanh(s), with |s| <= 0.1716. The double-double ones take a `weight`, the
   size of what the caller will multiply them by, and work harder where it is large: the relative
   error is 2^-63 up to ERI_LIGHT, and 2^-102 above. */
#ifndef EXTRANGE_INTERNAL_LOG_H
#define EXTRANGE_INTERNAL_LOG_H

#include <extrange/internal/tables.h>

#define ERI_LIGHT 128.0

/* atanh(s) - s, which is below s / 100, within 2^-102. */
ER_INLINE eri_dd eri_atanh_excess(eri_dd s)
{
    const int wide = ERI_TABLE_LENGTH(atanh_low);
    const eri_dd z = eri_dd_mul(s, s);
    /* Horner's rule, with its rounding errors carried in a second sum. */
    double hi = eri_polynomial(ERI_TABLE(atanh) + wide, ERI_TABLE_LENGTH(atanh) - wide, z.hi);
    double lo = 0;
    ERI_KEEP_LOOP
    for (int i = wide - 1; i >= 0; i--) {
        const eri_dd product = eri_two_prod(hi, z.hi);
        const eri_dd sum = eri_fast_two_sum(ERI_TABLE(atanh)[i], product.hi);
        lo = eri_mad(lo, z.hi, eri_mad(hi, z.lo, product.lo) + (sum.lo + ERI_TABLE(atanh_low)[i]));
        hi = sum.hi;
    }
    return eri_dd_mul(eri_fast_two_sum(hi, lo), eri_dd_mul(z, s));
}

/* The same within 2^-57. */
ER_INLINE eri_dd eri_atanh_excess_light(eri_dd s)
{
    const eri_dd z = eri_two_prod(s.hi, s.hi), cube = eri_two_prod(z.hi, s.hi);
    const eri_dd third = eri_two_prod(cube.hi, ERI_TABLE(atanh)[0]);
    const double low = eri_mad(eri_mad(z.lo, s.hi, cube.lo), ERI_TABLE(atanh)[0], third.lo) +
                       z.hi * eri_mad(z.hi, s.lo, s.lo);
    const double series = eri_polynomial(ERI_TABLE(atanh) + 1, 11, z.hi);
    const double rest = eri_mad(series, z.hi, ERI_TABLE(atanh_low)[0]);
    return eri_dd_make(third.hi, eri_mad(cube.hi, rest, low));
}

/* twos * ln 2 + 2 atanh(s). */
ER_INLINE eri_dd eri_log_reduced(int64_t twos, eri_dd s, double weight)
{
    const eri_dd whole = eri_dd_mul(eri_dd_of_int(twos), eri_dd_make(ERI_LN2, ERI_LN2_LOW));
    const eri_dd excess = weight > ERI_LIGHT ? eri_atanh_excess(s) : eri_atanh_excess_light(s);
    return eri_dd_add(eri_dd_add(whole, eri_dd_scale(s, 2)), eri_dd_scale(excess, 2));
}

/* ln(x / y), for positive finite x and y. */
ER_INLINE eri_dd eri_log_ratio(er_t x, er_t y, double weight)
{
    const int shift = (x.frac > ERI_SQRT2 * y.frac) - (y.frac > ERI_SQRT2 * x.frac);
    const double near = y.frac * eri_pow2(shift);
    const eri_dd s = eri_dd_div(eri_dd_of(x.frac - near), eri_two_sum(x.frac, near));
    return eri_log_reduced(x.exp - y.exp + shift, s, weight);
}

/* ln x, for positive finite x. It is eri_log_ratio with y = 1, which needs fewer operations. */
ER_INLINE eri_dd eri_log_wide(er_t x, double weight)
{
    const int shift = x.frac > ERI_SQRT2;
    const double near = eri_pow2(shift); /* its exponent is at least x.frac's */
    const eri_dd s = eri_dd_div(eri_dd_of(x.frac - near), eri_fast_two_sum(near, x.frac));
    return eri_log_reduced(x.exp + shift, s, weight);
}

/* ln x within 2 ulp, for positive finite x. */
ER_INLINE double eri_log_quick(er_t x)
{
    const int shift = x.frac > ERI_SQRT2;
    const double near = eri_pow2(shift), s = (x.frac - near) / (x.frac + near), z = s * s;
    const double head = eri_mad((double)(x.exp + shift), ERI_LN2, 2 * s);
    return eri_mad(2 * s * z, eri_polynomial(ERI_TABLE(atanh), 10, z), head);
}

/* ln x, for positive finite x. Near 1 the error is 2^-106 absolutely: see eri_dd_log1p. */
ER_INLINE eri_dd eri_dd_log(eri_dd x, double weight)
{
    const eri_dd ratio = eri_dd_div(eri_dd_of(x.lo), eri_dd_of(x.hi));
    const eri_dd low = eri_dd_make(ratio.hi, eri_mad(-0.5 * ratio.hi, ratio.hi, ratio.lo));
    return eri_dd_add(eri_log_wide(er_from_double(x.hi), weight), low);
}

/* ln(1 + x), for finite x > -1. */
ER_INLINE eri_dd eri_dd_log1p(eri_dd x, double weight)
{
    if (x.hi < -0.29 || x.hi > 0.41)
        return eri_dd_log(eri_dd_add_d(x, 1), weight);
    return eri_log_reduced(0, eri_dd_div(x, eri_dd_add_d(x, 2)), weight);
}

/* ln(1 + x) / x, for finite x >= 0. */
ER_INLINE double eri_logrel(double x)
{
    return x < 0x1p-54 ? 1 : eri_dd_log1p(eri_dd_of(x), 1).hi / x;
}

/* It also normalises *x, off the common path, in case that was filled in by hand. */
ER_INLINE bool eri_has_finite_log(er_t *x)
{
    /* Nearly every x passes this test, which reads only the upper halves of its two words. */
    const uint32_t sign_and_field = (uint32_t)(eri_bits(x->frac) >> 52);
    const uint32_t upper = (uint32_t)((uint64_t)x->exp >> 32), reach = ER_EXP_MAX >> 32;
    if (!ERI_RARE(sign_and_field != 1023 || upper + reach >= 2 * reach))
        return true;
    *x = eri_plain(*x);
    return !eri_special(*x) && x->frac > 0;
}

/* The logarithm, in any base, of a zero, an infinity, a NaN or a negative number. */
ER_INLINE double eri_log_special(er_t x)
{
    return x.frac == 0 ? -HUGE_VAL : x.frac > 0 ? HUGE_VAL : (double)NAN;
}

ER_INLINE double eri_log(er_t x)
{
    if (ERI_RARE(!eri_has_finite_log(&x)))
        return eri_log_special(x);
    return eri_log_wide(x, 1).hi;
}

ER_INLINE double eri_log10(er_t x)
{
    if (ERI_RARE(!eri_has_finite_log(&x)))
        return eri_log_special(x);
    return eri_dd_mul(eri_log_wide(x, 1), eri_dd_make(ERI_LOG10_E, ERI_LOG10_E_LOW)).hi;
}

#endif
