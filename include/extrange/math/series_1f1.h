/* 1F1(a; b; x). Negative x goes through Kummer's transformation, e^x 1F1(b - a; b; -x). */
#ifndef EXTRANGE_MATH_SERIES_1F1_H
#define EXTRANGE_MATH_SERIES_1F1_H

#include <extrange/math/series_block.h>
#include <extrange/math/series_careful.h>

/* A series of positive terms with p(k) = ax + ax_low + k * x. */
typedef struct {
    double ax, ax_low, b, x;
} eri_kummer;

/* Fills *series if blocks can sum it. That takes 1.7 million terms at most. */
ERI_SERIES_STEP bool eri_hyp1f1_start(eri_kummer *series, double a, double b, double x)
{
    const eri_dd upper = x < 0 ? eri_two_sum(b, -a) : eri_dd_of(a);
    const eri_dd product = eri_two_prod(upper.hi, fabs(x));
    series->ax = product.hi;
    series->ax_low = eri_mad(upper.lo, fabs(x), product.lo);
    series->b = b;
    series->x = fabs(x);
    return upper.hi >= ERI_BLOCK_LEAST && upper.hi <= 1e6 && b >= ERI_BLOCK_LEAST && b <= 1e6 &&
           a > 0 && fabs(x) <= 1e6;
}

ERI_SERIES_STEP uint64_t eri_hyp1f1_block(eri_partial *s, eri_kummer series, double tolerance)
{
    const eri_numerator p = {eri_mad(s->k, series.x, series.ax_low) + series.ax, series.x, 0};
    return eri_add_block(s, p, false, series.b, tolerance);
}

ERI_SERIES_STEP er_t eri_hyp1f1_finish(eri_partial s, double x)
{
    const er_t sum = eri_make(s.sum, s.exp);
    return x < 0 ? eri_sum_times_exp(sum, eri_dd_of(x)) : sum;
}

ERI_SERIES_RARE er_t eri_hyp1f1_carefully(double a, double b, double x, double tolerance)
{
    if (!eri_is_finite(a) || !eri_is_finite(b) || x != x)
        return eri_undefined();
    if (a == 0 || x == 0)
        return eri_series_one();
    if (!eri_is_finite(x))
        return a > 0 && b > 0 && (x > 0 || b >= a) ? eri_exp(x) : eri_undefined();

    const eri_series direct = {eri_dd_of(a), eri_dd_of(0), eri_dd_of(x), b, false};
    const eri_series kummer = {eri_two_sum(b, -a), eri_dd_of(0), eri_dd_of(-x), b, false};
    const int forms = eri_transformable(b) ? 2 : 1;
    int budget = ERI_MAX_TERMS;

    /* A polynomial first, else the series whose late terms have one sign; then the other. */
    bool transform =
        forms == 2 && eri_degree(direct) > budget && (x < 0 || eri_degree(kummer) <= budget);
    ERI_KEEP_LOOP
    for (int tried = 0; tried < forms; tried++, transform = !transform) {
        const er_t sum = eri_sum_carefully(transform ? kummer : direct, tolerance, &budget);
        if (!er_isnan(sum))
            return transform ? eri_sum_times_exp(sum, eri_dd_of(x)) : sum;
    }
    return eri_undefined();
}

ERI_SERIES_STEP er_t eri_hyp1f1(double a, double b, double x, double tolerance)
{
    tolerance = eri_useful_tolerance(tolerance);
    eri_kummer series;
    if (ERI_RARE(!eri_hyp1f1_start(&series, a, b, x)))
        return eri_hyp1f1_carefully(a, b, x, tolerance);
    eri_partial s = eri_first_term();
    while (!eri_hyp1f1_block(&s, series, tolerance))
        continue;
    return eri_hyp1f1_finish(s, x);
}

#endif
