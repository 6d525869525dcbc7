/* 1F1(a; b; x): its edges, and the order in which its methods are tried. Negative x goes through
 * Kummer's transformation, e^x 1F1(b - a; b; -x). */
#ifndef EXTRANGE_INTERNAL_SERIES_HYP1F1_H
#define EXTRANGE_INTERNAL_SERIES_HYP1F1_H

#include <extrange/internal/series/form_search.h>
#include <extrange/internal/series/integrals.h>
#include <extrange/internal/series/large_x_expansion.h>
#include <extrange/internal/series/limits.h>
#include <extrange/internal/series/lower_recurrence.h>
#include <extrange/internal/series/near_polynomial.h>
#include <extrange/internal/series/unscaled_sum.h>

/* The upper parameter of the series at |x|. */
ERI_SERIES_STEP eri_dd eri_hyp1f1_upper(double a, double b, double x)
{
    return x < 0 ? eri_two_sum(b, -a) : eri_dd_of(a);
}

/* Fills *series, and returns whether it is a short one that blocks can sum. */
ERI_SERIES_STEP bool eri_hyp1f1_start(eri_kummer *series, double a, double b, double x)
{
    const eri_dd upper = eri_hyp1f1_upper(a, b, x);
    *series = eri_kummer_of(upper, b, fabs(x));
    return upper.hi >= ERI_BLOCK_LEAST && b >= ERI_BLOCK_LEAST && b <= 0x1p32 &&
           (x > 0 || a != 0) && eri_is_short(eri_mad(ERI_SHORT + 1, series->x, series->ax), b);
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

/* Whether to transform first, where b is no pole: a polynomial is best, and after that the series
   whose late terms have one sign. */
ER_INLINE bool eri_hyp1f1_transforms(double a, double b, double x)
{
    return eri_vanishes_at(eri_dd_of(a)) > ERI_MAX_TERMS &&
           (x < 0 || eri_vanishes_at(eri_two_sum(b, -a)) <= ERI_MAX_TERMS);
}

/* For finite arguments, with a and x not zero. */
ERI_SERIES_RARE er_t eri_hyp1f1_search(double a, double b, double x, double tolerance)
{
    eri_stow(&a);
    eri_stow(&b);
    eri_stow(&x);
    /* The transformation does not hold at a pole of b. */
    const int forms = eri_is_pole(eri_dd_of(b)) ? 1 : 2;
    eri_search search = eri_start_search(tolerance);
    eri_stow(&search);

    bool transformed = forms == 2 && eri_hyp1f1_transforms(a, b, x);
    ERI_KEEP_LOOP
    for (int tried = 0; tried < forms; tried++, transformed = !transformed) {
        const eri_form form = eri_hyp1f1_form(transformed, a, b, x);
        eri_stow(&form);
        const er_t sum = eri_try_form(&search, &form, transformed);
        if (!er_isnan(sum))
            return eri_form_value(form, sum);
        if (search.best >= 0 && b > 0 && form.series.x > 0)
            break; /* the other cancels more */
    }
    if (search.best < 0)
        return eri_undefined();
    const eri_form best = eri_hyp1f1_form(search.best == 1, a, b, x);
    return eri_form_value(
        best, eri_sum_in_multiwords(best.series, search.sizes, search.terms, tolerance));
}

/* By the methods whose cost does not grow with the cancellation, the cheapest first; or NaN. For
   finite arguments, with a and x not zero, and b no pole. */
ERI_SERIES_RARE er_t eri_hyp1f1_in_turn(double a, double b, double x, double tolerance)
{
    eri_stow(&b);
    const eri_form form = eri_hyp1f1_form(eri_hyp1f1_transforms(a, b, x), a, b, x);
    const eri_series s = form.series;
    eri_stow(&s);
    eri_stow(&form);
    const bool moderate = eri_is_moderate(a) && eri_is_moderate(b) && eri_is_moderate(x);
    double sum = moderate ? eri_sum_unscaled(s, false, tolerance, false) : (double)NAN;
    er_t value = eri_undefined();
    if (sum == 0 && s.x > 0)
        value = eri_recur_in_doubles(s.a, b, s.x, form.log.hi);
    if (sum == 0 && er_isnan(value))
        sum = eri_sum_unscaled(s, false, tolerance, true);
    if (fabs(sum) > 0)
        return eri_form_value(form, er_from_double(sum));

    if (er_isnan(value) && s.x > 0)
        value = eri_hyp1f1_by_tricomi(s.a, b, s.x, form.log.hi);
    /* A polynomial has a recurrence of its own, which may be shorter. */
    if (er_isnan(value) && s.x > 0 && eri_lower_steps(s.a.hi, b, s.x) < 4 * eri_degree(s))
        value = eri_recur_in_dd(s.a, b, s.x, form.log.hi);
    if (er_isnan(value))
        value = eri_hyp1f1_near_polynomial(s.a, b, s.x, form.log.hi);
    return value;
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
ERI_SERIES_STEP bool eri_hyp1f1_has_peak(double a, double b, double x)
{
    return a != 0 && eri_kummer_has_peak(eri_hyp1f1_upper(a, b, x).hi, b, fabs(x));
}

/* For finite arguments that the expansion does not serve. */
ERI_SERIES_RARE er_t eri_hyp1f1_unexpanded(double a, double b, double x, double tolerance)
{
    eri_stow(&a);
    eri_stow(&b);
    eri_stow(&x);
    eri_stow(&tolerance);
    if (eri_hyp1f1_has_peak(a, b, x)) {
        const er_t sum = eri_kummer_around_peak(eri_hyp1f1_upper(a, b, x), b, fabs(x), tolerance);
        return x < 0 ? eri_times_exp_rarely(sum, eri_dd_of(x)) : sum;
    }
    const er_t value =
        eri_is_pole(eri_dd_of(b)) ? eri_undefined() : eri_hyp1f1_in_turn(a, b, x, tolerance);
    return er_isnan(value) ? eri_hyp1f1_search(a, b, x, tolerance) : value;
}

/* For all that eri_hyp1f1_start refuses. */
ERI_SERIES_RARE er_t eri_hyp1f1_otherwise(double a, double b, double x, double tolerance)
{
    if (!eri_is_finite(a) || !eri_is_finite(b) || x != x)
        return eri_undefined();
    if (a == 0 || x == 0)
        return eri_series_one();
    if (eri_vanishes_at(eri_dd_of(b)) < eri_vanishes_at(eri_dd_of(a)))
        return eri_undefined();
    if (!eri_is_finite(x))
        return eri_hyp1f1_limit(a, b, x);

    const er_t value = eri_hyp1f1_expanded(a, b, x, tolerance);
    return er_isnan(value) ? eri_hyp1f1_unexpanded(a, b, x, tolerance) : value;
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
