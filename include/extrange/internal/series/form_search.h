/* A function has several equal forms, each a series times a factor. The search tries them with the
   cheap methods, and keeps the one that cancels least for the dear one. */
#ifndef EXTRANGE_INTERNAL_SERIES_FORM_SEARCH_H
#define EXTRANGE_INTERNAL_SERIES_FORM_SEARCH_H

#include <extrange/internal/series/dd_sum.h>
#include <extrange/internal/series/degree_recurrence.h>
#include <extrange/internal/series/multiword_sum.h>

/* `best` is the caller's number for the form that cancels least, or -1. `sizes` is the sum of the
   sizes of its `terms`, and `bits` the logarithm of that times its factor. */
typedef struct {
    double tolerance;
    int budget, best, terms;
    er_t sizes;
    double bits;
} eri_search;

ER_INLINE eri_search eri_start_search(double tolerance)
{
    const eri_search search = {tolerance, ERI_MAX_TERMS, -1, 0, eri_undefined(), HUGE_VAL};
    return search;
}

/* The sum of the form's series, or NaN. */
ERI_SERIES_STEP er_t eri_try_form(eri_search *search, const eri_form *form, int number)
{
    const int budget = search->budget;
    er_t sizes;
    const er_t sum =
        eri_trusted_value(eri_sum_in_dd(form->series, search->tolerance, &search->budget, &sizes));
    if (!er_isnan(sum) || er_isnan(sizes))
        return sum;
    const double bits = (double)sizes.exp + form->log.hi * ERI_LOG2_E;
    if (bits < search->bits && eri_has_short_factors(form->series)) {
        search->best = number;
        search->terms = budget - search->budget;
        search->sizes = sizes;
        search->bits = bits;
    }
    return eri_sum_by_degree(form->series, &search->budget);
}

#endif
