/* The expansion of 1F1 for large x > 0. With d = c - a,

     1F1(a; c; x) ~ Gamma(c) / Gamma(a) e^x x^-d  sum of (d)_k (1 - a)_k / (k! x^k).

   The sum diverges, and it leaves out a part near Gamma(c) / Gamma(d) x^-a. It is used where its
   terms fall quickly and that part is negligible. */
#ifndef EXTRANGE_INTERNAL_SERIES_LARGE_X_EXPANSION_H
#define EXTRANGE_INTERNAL_SERIES_LARGE_X_EXPANSION_H

#include <extrange/internal/series/terms.h>

#define ERI_ASYMPTOTIC_TERMS 128

/* The sum within 2^-44 and the tolerance, or NaN. */
ERI_SERIES_STEP double eri_asymptotic_sum(double d, double one_less_a, double x, double tolerance)
{
    double term = 1, sum = 1, roundings = 0;
    ERI_KEEP_LOOP
    for (int i = 0; i < ERI_ASYMPTOTIC_TERMS; i++) {
        const double k = i, q = (k + 1) * x;
        term *= (d + k) * (one_less_a + k) / q;
        sum += term;
        roundings = eri_mad(fabs(term), k + 2, roundings);
        /* A term can be small by one factor alone, so the ratio is bounded without their signs. */
        if (fabs(term) <= tolerance * fabs(sum) && 2 * (fabs(d) + k) * (fabs(one_less_a) + k) <= q)
            return roundings <= 256 * fabs(sum) ? sum : (double)NAN;
    }
    return (double)NAN;
}

/* 1F1(a; c; x) e^(rise - x) within 1e-13 and the tolerance, or NaN. d is c - a. */
ERI_SERIES_STEP er_t eri_hyp1f1_asymptotic(eri_dd a, eri_dd d, double c, double x, double rise,
                                           double tolerance)
{
    const double a_size = fabs(a.hi) + 1, d_size = fabs(d.hi) + 1, growth = a_size * d_size / x;
    if (!(x >= 64 && growth <= 32 && a_size + d_size <= fmin(x / 2, 0x1p40)) || eri_is_pole(a) ||
        eri_is_pole(eri_dd_of(c)))
        return eri_undefined();
    if (d.hi * (a.hi - 1) > 3 * x)
        return eri_undefined(); /* the terms alternate, and would cancel too far */
    const double sum = eri_asymptotic_sum(d.hi, (1 - a.hi) - a.lo, x, tolerance);
    if (sum != sum)
        return eri_undefined();
    const bool negative =
        (a.hi < 0 || c < 0) && eri_gamma_is_negative(a) != eri_gamma_is_negative(eri_dd_of(c));

    /* The part left out, over the leading term, is at most Gamma(a) x^-a e^growth times
       x^d e^-x / Gamma(d). By Stirling's formula, the logarithm of that last factor is below 16
       less the square of sqrt(x) - sqrt(max(d, 0)). The sum itself is above e^-6. */
    const double gap = sqrt(x) - sqrt(fmax(d.hi, 0.0)), room = gap * gap - growth - 60;

    /* In this order, a kernel holds few values across the calls. */
    const eri_dd log_x = eri_log_positive(x), power = eri_dd_mul(d, log_x);
    const double most = room + a.hi * log_x.hi;
    const eri_dd log_a = eri_log_abs_gamma(a);
    if (log_a.hi > most)
        return eri_undefined();
    const eri_dd divisor = eri_dd_add(log_a, power);
    const eri_dd log = eri_dd_add_d(eri_dd_sub(eri_log_abs_gamma(eri_dd_of(c)), divisor), rise);
    return eri_times_exp_rarely(er_from_double(negative ? -sum : sum), log);
}

#endif
