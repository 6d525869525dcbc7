/* A function has several equal forms, each a series times a factor. The search tries them with the
   cheap methods, and keeps the one that cancels least for the dear one. */
#ifndef EXTRANGE_INTERNAL_SERIES_FORM_SEARCH_H
#define EXTRANGE_INTERNAL_SERIES_FORM_SEARCH_H

#include <extrange/internal/series/dd_sum.h>
#include <extrange/internal/series/degree_recurrence.h>
#include <extrange/internal/series/multiword_sum.h>

/* The series times e^log, negated if `negative`. */
typedef struct {
    eri_series series;
    eri_dd log;
    bool negative;
} eri_form;

/* `best` is the caller's number for the form that cancels least, or -1. `sizes` is the sum of the
   sizes of its terms, and `bits` the logarithm of that times its factor. */
typedef struct {
    double tolerance;
    int budget, best;
    er_t sizes;
    double bits;
} eri_search;

ER_INLINE eri_search eri_start_search(double tolerance)
{
    const eri_search search = {tolerance, ERI_MAX_TERMS, -1, eri_undefined(), HUGE_VAL};
    return search;
}

ER_INLINE er_t eri_form_value(eri_form form, er_t sum)
{
    return eri_times_exp_rarely(form.negative && !er_iszero(sum) ? er_neg(sum) : sum, form.log);
}

/* The sum of the form's series, or NaN. */
ERI_SERIES_STEP er_t eri_try_form(eri_search *search, eri_form form, int number)
{
    const eri_attempt attempt = eri_sum_in_dd(form.series, search->tolerance, &search->budget);
    if (!er_isnan(attempt.value) || er_isnan(attempt.sizes))
        return attempt.value;
    const double bits = (double)attempt.sizes.exp + form.log.hi * ERI_LOG2_E;
    if (bits < search->bits && eri_has_short_factors(form.series)) {
        search->best = number;
        search->sizes = attempt.sizes;
        search->bits = bits;
    }
    return eri_sum_by_recurrence(form.series, &search->budget);
}

#endif
