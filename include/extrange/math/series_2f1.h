/* 2F1(a, b; c; x). */
#ifndef EXTRANGE_MATH_SERIES_2F1_H
#define EXTRANGE_MATH_SERIES_2F1_H

#include <extrange/math/log.h>
#include <extrange/math/series_block.h>
#include <extrange/math/series_careful.h>

/* The function as (1 - x)^power times another series. */
typedef struct {
    eri_series series;
    eri_dd power;
} eri_gauss_form;

/* Bit 0 of `form` replaces a by c - a, and bit 1 replaces b by c - b. One of them is Pfaff's
   transformation, to x / (x - 1); both are Euler's. */
ER_INLINE eri_gauss_form eri_hyp2f1_form(int form, double a, double b, double c, double x)
{
    eri_gauss_form f = {{eri_dd_of(a), eri_dd_of(b), eri_dd_of(x), c, true}, eri_dd_of(0)};
    if (form & 1)
        f.series.a = eri_two_sum(c, -a);
    if (form & 2)
        f.series.b = eri_two_sum(c, -b);
    if (form == 3) {
        f.power = eri_dd_add_d(f.series.a, -b);
    } else if (form != 0) {
        f.series.x = eri_dd_div(eri_dd_of(x), eri_two_sum(x, -1));
        f.power = eri_dd_of(form == 1 ? -b : -a);
    }
    return f;
}

ER_INLINE er_t eri_hyp2f1_sum_form(eri_gauss_form f, double x, double tolerance, int *budget)
{
    /* The logarithm is below 2^10 and good to 2^-102, so up to here the factor is within 2^-37. */
    if (!(fabs(f.power.hi) <= 0x1p55))
        return eri_series_nan();
    const er_t sum = eri_sum_carefully(f.series, tolerance, budget);
    if (f.power.hi == 0)
        return sum;
    return eri_sum_times_exp(sum, eri_dd_mul(f.power, eri_dd_log1p(eri_dd_of(-x), HUGE_VAL)));
}

ERI_SERIES_RARE er_t eri_hyp2f1_carefully(double a, double b, double c, double x, double tolerance)
{
    if (!eri_series_finite(a) || !eri_series_finite(b) || !eri_series_finite(c) ||
        !eri_series_finite(x))
        return eri_series_nan();
    if (a == 0 || b == 0 || x == 0)
        return eri_series_one();

    /* The polynomials first, then the series at a positive argument, then those at a negative. */
    const int forms = x < 1 && eri_transformable(c) ? 4 : 1;
    int budget = ERI_MAX_TERMS;
    for (int rank = 0; rank < 3; rank++) {
        for (int form = 0; form < forms; form++) {
            const eri_gauss_form f = eri_hyp2f1_form(form, a, b, c, x);
            if (rank != (eri_degree(f.series) <= ERI_MAX_TERMS ? 0 : f.series.x.hi > 0 ? 1 : 2))
                continue;
            const er_t result = eri_hyp2f1_sum_form(f, x, tolerance, &budget);
            if (!er_isnan(result))
                return result;
        }
    }
    return eri_series_nan();
}

ER_INLINE bool eri_hyp2f1_takes(double parameter)
{
    return parameter >= ERI_BLOCK_LEAST && parameter <= 1e4;
}

/* Blocks take 2.2 million terms at most. */
ERI_SERIES_STEP er_t eri_hyp2f1(double a, double b, double c, double x, double tolerance)
{
    tolerance = eri_useful_tolerance(tolerance);
    if (ERI_RARE(!(eri_hyp2f1_takes(a) && eri_hyp2f1_takes(b) && eri_hyp2f1_takes(c) && x >= 0 &&
                   x <= 0.99)))
        return eri_hyp2f1_carefully(a, b, c, x, tolerance);
    eri_partial s = eri_first_term();
    for (;;) {
        const double product = eri_mad(a, b, eri_mad(a, s.k, eri_mad(b, s.k, s.k * s.k)));
        const eri_numerator p = {product * x, eri_mad(2, s.k, a + b) * x, x};
        if (eri_add_block(&s, p, true, c, tolerance))
            return eri_make(s.sum, s.exp);
    }
}

#endif
