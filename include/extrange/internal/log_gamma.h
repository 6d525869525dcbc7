/* Logarithms of the gamma and beta functions, as double-doubles.

   Errors are absolute, since the callers exponentiate: 2^-101 of the largest term, plus 2^-56, plus
   a few times 2^-53 for an argument below ERI_STIRLING that is no integer. */
#ifndef EXTRANGE_INTERNAL_LOG_GAMMA_H
#define EXTRANGE_INTERNAL_LOG_GAMMA_H

#include <extrange/internal/log.h>

/* From here up, Stirling's series is within 2^-59. */
#define ERI_STIRLING 10.0

/* ln Gamma(x) - (x - 1/2) ln x + x - ln sqrt(2 pi). */
ER_INLINE double eri_stirling_rest(double x)
{
    const double inverse = 1 / x;
    return inverse * ERI_POLYNOMIAL(stirling, inverse * inverse);
}

/* 1 / Gamma(1 + t), for |t| <= 1/2. */
ER_INLINE double eri_inverse_factorial(double t)
{
    return eri_mad(t, ERI_POLYNOMIAL(inverse_gamma, t), 1);
}

/* (t + 1) (t + 2) ... (t + count). */
ER_INLINE double eri_rising(double t, int count)
{
    double product = 1;
    for (int k = 1; k <= count; k++)
        product *= t + k;
    return product;
}

/* For 0 < x < 2^1000. */
ER_INLINE eri_dd eri_log_gamma(eri_dd x)
{
    if (x.hi < ERI_STIRLING) {
        const double n = rint(x.hi), t = (x.hi - n) + x.lo;
        const double below = eri_inverse_factorial(t) * (n == 0 ? t : 1);
        return eri_log_ratio(er_from_double(eri_rising(t, (int)n - 1)), er_from_double(below), 1);
    }
    const eri_dd power = eri_dd_mul(eri_dd_add_d(x, -0.5), eri_dd_log(x, x.hi));
    const eri_dd rest =
        eri_dd_add_d(eri_dd_make(ERI_LOG_SQRT_2PI, ERI_LOG_SQRT_2PI_LOW), eri_stirling_rest(x.hi));
    return eri_dd_add(eri_dd_sub(power, x), rest);
}

/* ln B(a, b), for positive a and b. No term grows faster than the logarithm of the larger one. */
ER_INLINE eri_dd eri_log_beta(eri_dd a, eri_dd b)
{
    const eri_dd large = a.hi < b.hi ? b : a, small = a.hi < b.hi ? a : b, sum = eri_dd_add(a, b);
    eri_dd growth; /* ln Gamma(sum) - ln Gamma(large) */
    if (large.hi < ERI_STIRLING) {
        growth = eri_dd_sub(eri_log_gamma(sum), eri_log_gamma(large));
    } else {
        /* (large - 1/2) ln(1 + small / large), unless the quotient might underflow. */
        growth = small;
        if (small.hi > 0x1p-200 * large.hi)
            growth = eri_dd_mul(eri_dd_add_d(large, -0.5),
                                eri_dd_log1p(eri_dd_div(small, large), small.hi));
        growth = eri_dd_add(growth, eri_dd_mul(small, eri_dd_add_d(eri_dd_log(sum, small.hi), -1)));
        growth = eri_dd_add_d(growth, eri_stirling_rest(sum.hi) - eri_stirling_rest(large.hi));
    }
    return eri_dd_sub(eri_log_gamma(small), growth);
}

/* (ln Gamma(x + h) - ln Gamma(x)) / h, within 2^-50, for x >= 1 and 0 <= h <= 1/2. */
ER_INLINE eri_dd eri_log_gamma_slope(double x, double h)
{
    /* Raising x to ERI_STIRLING multiplies the ratio of the gammas by 1 + h lift. */
    double lift = 0;
    while (x < ERI_STIRLING) {
        lift += eri_mad(h, lift, 1) / x;
        x += 1;
    }
    /* Horner's rule for Stirling's series at u^2, and for its divided difference up to v^2. */
    const double u = 1 / x, v = 1 / (x + h);
    double series = 0, difference = 0;
    for (int i = ERI_TABLE_LENGTH(stirling) - 1; i >= 0; i--) {
        difference = eri_mad(difference, v * v, series);
        series = eri_mad(series, u * u, ERI_TABLE(stirling)[i]);
    }
    const double rest =
        (1 - 0.5 * u) * eri_logrel(h * u) - 1 - u * v * eri_mad(v * (u + v), difference, series);
    const eri_dd lifted = eri_dd_add_d(eri_log_wide(er_from_double(x + h), 1), rest);
    return eri_dd_add_d(lifted, -lift * eri_logrel(h * lift));
}

#endif
