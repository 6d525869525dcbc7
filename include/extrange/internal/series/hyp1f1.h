/* 1F1(a; b; x). Negative x goes through Kummer's transformation, e^x 1F1(b - a; b; -x). */
#ifndef EXTRANGE_INTERNAL_SERIES_HYP1F1_H
#define EXTRANGE_INTERNAL_SERIES_HYP1F1_H

#include <extrange/internal/series/form_search.h>
#include <extrange/internal/series/large_x_expansion.h>
#include <extrange/internal/series/peak_sum.h>

/* The upper parameter of the series at |x|. */
ERI_SERIES_STEP eri_dd eri_hyp1f1_upper(double a, double b, double x)
{
    return x < 0 ? eri_two_sum(b, -a) : eri_dd_of(a);
}

/* Whether blocks take the parameters of the series at |x|. */
ERI_SERIES_STEP bool eri_hyp1f1_takes(double upper, double a, double b)
{
    return upper >= ERI_BLOCK_LEAST && upper <= 1e6 && b >= ERI_BLOCK_LEAST && b <= 1e6 && a > 0;
}

/* Fills *series, and returns whether it is a short one that blocks can sum. */
ERI_SERIES_STEP bool eri_hyp1f1_start(eri_kummer *series, double a, double b, double x)
{
    const eri_dd upper = eri_hyp1f1_upper(a, b, x);
    *series = eri_kummer_of(upper, b, fabs(x));
    return eri_hyp1f1_takes(upper.hi, a, b) &&
           eri_is_short(eri_mad(ERI_SHORT + 1, series->x, series->ax), b);
}

ERI_SERIES_STEP uint64_t eri_hyp1f1_block(eri_partial *s, eri_kummer series, double tolerance)
{
    return eri_add_block(s, eri_kummer_numerator(series, s->k), false, series.b, tolerance);
}

ERI_SERIES_STEP er_t eri_hyp1f1_finish(er_t sum, double x)
{
    return x < 0 ? eri_sum_times_exp(sum, eri_dd_of(x)) : sum;
}

/* The series as it stands, or after Kummer's transformation. */
ER_INLINE eri_form eri_hyp1f1_form(bool transformed, double a, double b, double x)
{
    const eri_form form = {transformed ? eri_kummer_series(eri_two_sum(b, -a), b, -x)
                                       : eri_kummer_series(eri_dd_of(a), b, x),
                           eri_dd_of(transformed ? x : 0), false};
    return form;
}

/* For finite arguments, with a and x not zero. */
ERI_SERIES_RARE er_t eri_hyp1f1_search(double a, double b, double x, double tolerance)
{
    /* The transformation does not hold at a pole of b. */
    const int forms = eri_is_pole(eri_dd_of(b)) ? 1 : 2;
    eri_search search = eri_start_search(tolerance);

    /* A polynomial first, else the series whose late terms have one sign; then the other. */
    bool transformed = forms == 2 && eri_vanishes_at(eri_dd_of(a)) > ERI_MAX_TERMS &&
                       (x < 0 || eri_vanishes_at(eri_two_sum(b, -a)) <= ERI_MAX_TERMS);
    ERI_KEEP_LOOP
    for (int tried = 0; tried < forms; tried++, transformed = !transformed) {
        const eri_form form = eri_hyp1f1_form(transformed, a, b, x);
        const er_t sum = eri_try_form(&search, form, transformed);
        if (!er_isnan(sum))
            return eri_form_value(form, sum);
        if (search.best >= 0 && b > 0 && form.series.x > 0)
            break; /* the other cancels more */
    }
    if (search.best < 0)
        return eri_undefined();
    const eri_form best = eri_hyp1f1_form(search.best == 1, a, b, x);
    return eri_form_value(best, eri_sum_in_multiwords(best.series, search.sizes, tolerance));
}

/* By the expansion for large |x|, or NaN. For finite arguments. */
ERI_SERIES_RARE er_t eri_hyp1f1_expanded(double a, double b, double x, double tolerance)
{
    const eri_dd rest = x < 0 ? eri_dd_of(a) : eri_two_sum(b, -a);
    return eri_hyp1f1_asymptotic(eri_hyp1f1_upper(a, b, x), rest, b, fabs(x), fmax(x, 0.0),
                                 tolerance);
}

/* The series at |x|. */
ERI_SERIES_STEP eri_series eri_hyp1f1_series(double a, double b, double x)
{
    return eri_kummer_series(eri_hyp1f1_upper(a, b, x), b, fabs(x));
}

/* Whether blocks can sum a series that eri_hyp1f1_start has refused. */
ERI_SERIES_STEP bool eri_hyp1f1_is_long(double a, double b, double x)
{
    return eri_hyp1f1_takes(eri_hyp1f1_upper(a, b, x).hi, a, b) && fabs(x) <= 1e6;
}

/* For all that eri_hyp1f1_start refuses. */
ERI_SERIES_RARE er_t eri_hyp1f1_otherwise(double a, double b, double x, double tolerance)
{
    if (!eri_is_finite(a) || !eri_is_finite(b) || x != x)
        return eri_undefined();
    if (a == 0 || x == 0)
        return eri_series_one();
    if (!eri_is_finite(x))
        return a > 0 && b > 0 && (x > 0 || b >= a) ? eri_make(fmax(x, 0.0), 0) : eri_undefined();

    const er_t expanded = eri_hyp1f1_expanded(a, b, x, tolerance);
    if (!er_isnan(expanded))
        return expanded;
    if (!eri_hyp1f1_is_long(a, b, x))
        return eri_hyp1f1_search(a, b, x, tolerance);
    const er_t sum = eri_sum_around_peak(eri_hyp1f1_series(a, b, x), tolerance);
    return x < 0 ? eri_times_exp_rarely(sum, eri_dd_of(x)) : sum;
}

ERI_SERIES_STEP er_t eri_hyp1f1(double a, double b, double x, double tolerance)
{
    tolerance = eri_useful_tolerance(tolerance);
    eri_kummer series;
    if (ERI_RARE(!eri_hyp1f1_start(&series, a, b, x)))
        return eri_hyp1f1_otherwise(a, b, x, tolerance);
    eri_partial s = eri_first_term();
    while (!eri_hyp1f1_block(&s, series, tolerance))
        continue;
    return eri_hyp1f1_finish(eri_make(s.sum, s.exp), x);
}

#endif
