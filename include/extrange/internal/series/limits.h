/* 1F1 and 2F1 at an infinite x, and 2F1 at x = 1. No upper parameter may be 0, and the series must
   reach no pole. */
#ifndef EXTRANGE_INTERNAL_SERIES_LIMITS_H
#define EXTRANGE_INTERNAL_SERIES_LIMITS_H

#include <extrange/internal/series/gauss_forms.h>

/* Whether z (z + 1) ... (z + n - 1), which must not be zero, is negative. */
ER_INLINE bool eri_rising_is_negative(eri_dd z, double n)
{
    if (eri_is_pole(z))
        return eri_is_odd(n);
    return eri_gamma_is_negative(z) != eri_gamma_is_negative(eri_dd_add_d(z, n));
}

ER_INLINE er_t eri_signed_infinity(bool negative)
{
    return eri_make(negative ? -HUGE_VAL : HUGE_VAL, 0);
}

/* The limit of a polynomial of degree 1 or more, or of one of any degree times a power that
   outgrows it. */
ERI_SERIES_RARE er_t eri_polynomial_limit(eri_series s)
{
    const double degree = eri_degree(s);
    const eri_dd other = degree == eri_vanishes_at(s.a) ? s.b : s.a;
    const bool negative =
        eri_rising_is_negative(other, degree) != eri_rising_is_negative(eri_dd_of(s.c), degree);
    return eri_signed_infinity(negative != (s.x > 0 && eri_is_odd(degree)));
}

ER_INLINE er_t eri_hyp1f1_limit(double a, double b, double x)
{
    if (eri_is_pole(eri_dd_of(a)))
        return eri_polynomial_limit(eri_kummer_series(eri_dd_of(a), b, x));
    /* It goes as Gamma(b) / Gamma(a) e^x upwards, and as Gamma(b) / Gamma(b - a) (-x)^-a downwards.
     */
    const eri_dd below = x > 0 ? eri_dd_of(a) : eri_two_sum(b, -a);
    if (x < 0 && (a > 0 || eri_is_pole(below)))
        return eri_make(0, 0);
    return eri_signed_infinity(eri_gamma_is_negative(eri_dd_of(b)) != eri_gamma_is_negative(below));
}

/* For a polynomial, or for x = -infinity. */
ER_INLINE er_t eri_hyp2f1_limit(eri_series s)
{
    if (eri_degree(s) != HUGE_VAL)
        return eri_polynomial_limit(s);
    const double a = fmin(s.a.hi, s.b.hi), b = fmax(s.a.hi, s.b.hi);
    if (a > 0)
        return eri_make(0, 0);
    /* It goes as Gamma(c) / (Gamma(b) Gamma(c - a)) (-x)^-a, times something positive. At a pole of
       c - a it goes as (-x)^-b instead, and Euler's form is a polynomial. */
    const eri_dd c_less_a = eri_two_sum(s.c, -a);
    if (eri_is_pole(c_less_a))
        return b > 0 ? eri_make(0, 0) : eri_polynomial_limit(eri_hyp2f1_series(3, s));
    const bool negative = eri_gamma_is_negative(eri_dd_of(b)) != eri_gamma_is_negative(c_less_a);
    return eri_signed_infinity(negative != eri_gamma_is_negative(eri_dd_of(s.c)));
}

ERI_SERIES_RARE er_t eri_hyp2f1_at_one(eri_series s)
{
    const eri_series mirror = eri_hyp2f1_series(3, s);
    if (!eri_is_finite(mirror.a.hi) || !eri_is_finite(mirror.b.hi))
        return eri_undefined();
    const eri_dd excess = eri_dd_add_d(mirror.a, -s.b.hi);
    const double degree = eri_degree(s);

    /* Chu and Vandermonde's sum, (c - b)_n / (c)_n for a = -n. */
    if (degree <= (excess.hi > 0 && !eri_is_pole(eri_dd_of(s.c)) ? 64 : ERI_MAX_TERMS)) {
        const eri_dd upper = degree == -s.a.hi ? mirror.b : mirror.a;
        if (eri_vanishes_at(upper) < degree)
            return eri_make(0, 0);
        eri_scaled product = eri_scaled_of(eri_dd_of(1));
        for (int k = 0; k < (int)degree; k++)
            product = eri_scaled_mul(product, eri_scaled_div(eri_scaled_shifted(upper, k),
                                                             eri_scaled_of(eri_two_sum(s.c, k))));
        return eri_scaled_value(product);
    }

    bool negative = false;
    if (excess.hi <= 0 && degree == HUGE_VAL) {
        negative = eri_gamma_is_negative(s.a) != eri_gamma_is_negative(s.b);
        return eri_signed_infinity(negative != eri_gamma_is_negative(eri_dd_of(s.c)));
    }
    /* Gauss's sum. Beyond 2^55 its logarithms would cancel too far. */
    if (!(excess.hi > 0) || eri_is_pole(eri_dd_of(s.c)) ||
        fabs(s.a.hi) + fabs(s.b.hi) + fabs(s.c) > 0x1p55)
        return eri_undefined();
    if (eri_is_pole(mirror.a) || eri_is_pole(mirror.b))
        return eri_make(0, 0);
    const eri_dd log = eri_log_gauss_sum(s.c, excess, mirror.a, mirror.b, &negative);
    return eri_times_exp_rarely(eri_sign(negative), log);
}

#endif
