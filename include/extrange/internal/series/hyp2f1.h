/* 2F1(a, b; c; x): its edges, and the order in which its methods are tried. */
#ifndef EXTRANGE_INTERNAL_SERIES_HYP2F1_H
#define EXTRANGE_INTERNAL_SERIES_HYP2F1_H

#include <extrange/internal/series/by_parts.h>
#include <extrange/internal/series/form_search.h>
#include <extrange/internal/series/integrals.h>
#include <extrange/internal/series/jacobi_recurrence.h>
#include <extrange/internal/series/limits.h>
#include <extrange/internal/series/unscaled_sum.h>

/* Whether s is a polynomial of odd degree at its centre of symmetry, as a Legendre polynomial is at
   0. From a degree of about 200, no sum has the bits to prove that this is zero. */
ER_INLINE bool eri_hyp2f1_is_odd(eri_series s)
{
    const double degree = eri_degree(s), other = degree == -s.a.hi ? s.b.hi : s.a.hi;
    const eri_dd sum = eri_two_sum(other, 1 - degree);
    return eri_is_odd(degree) &&
           ((s.x == 0.5 && sum.hi == 2 * s.c && sum.lo == 0) || (s.x == 2 && s.c == 2 * other));
}

/* When form `number` is tried: 0 for a polynomial, 1 for a series at a positive argument, 2 for one
   at a negative argument, and 3 for never. */
ER_INLINE int eri_hyp2f1_rank(int number, eri_series s)
{
    /* Beyond x = 1 or at a pole of c, a transformation must keep the parameter that ends s. */
    if (number != 0 && (s.x > 1 || eri_is_pole(eri_dd_of(s.c))))
        return eri_degree(s) <= ERI_MAX_TERMS && number == (eri_degree(s) == -s.a.hi ? 2 : 1) ? 0
                                                                                              : 3;
    const eri_series series = eri_hyp2f1_series(number, s);
    return eri_degree(series) <= ERI_MAX_TERMS ? 0 : (series.x > 0) == (series.over.hi > 0) ? 1 : 2;
}

/* For finite arguments, none of a, b and x zero, and x other than 1. */
ERI_SERIES_RARE er_t eri_hyp2f1_search(eri_series s, double tolerance)
{
    eri_stow(&s);
    eri_search search = eri_start_search(tolerance);
    eri_stow(&search);
    ERI_KEEP_LOOP
    for (int rank = 0; rank < 3; rank++) {
        ERI_KEEP_LOOP
        for (int number = 0; number < 4; number++) {
            if (eri_hyp2f1_rank(number, s) != rank)
                continue;
            const eri_form form = eri_hyp2f1_form(number, s);
            eri_stow(&form);
            if (form.log.hi != form.log.hi)
                continue;
            const er_t sum = eri_try_form(&search, &form, number);
            if (!er_isnan(sum))
                return eri_form_value(form, sum);
        }
        /* A later rank is usually far longer, so more bits are tried first. */
        if (search.best < 0)
            continue;
        const eri_form best = eri_hyp2f1_form(search.best, s);
        eri_stow(&best);
        const er_t sum =
            eri_sum_in_multiwords(best.series, search.sizes, search.terms, search.tolerance);
        if (!er_isnan(sum))
            return eri_form_value(best, sum);
        search.best = -1;
    }
    return eri_undefined();
}

/* By the form that is likely to cancel least, without exponents; or NaN. It takes x < 1. */
ERI_SERIES_RARE er_t eri_hyp2f1_unscaled(eri_series s, double tolerance)
{
    eri_stow(&s);
    const double a = s.a.hi, b = s.b.hi, c = s.c;
    if (!eri_is_moderate(a) || !eri_is_moderate(b) || !eri_is_moderate(c) ||
        !eri_is_moderate(s.x) || eri_is_pole(eri_dd_of(c)))
        return eri_undefined();
    /* A polynomial stays as it is. Of the two series at a positive argument, that with the higher
       parameters alternates less. */
    const int number = eri_degree(s) != HUGE_VAL ? 0
                       : s.x < 0                 ? (a > b ? 2 : 1)
                       : a > 0 && b > 0          ? 0
                       : c - a > b               ? 3
                                                 : 0;
    const eri_series series = eri_hyp2f1_series(number, s);
    double sum = eri_sum_unscaled(series, true, tolerance, false);
    if (sum == 0)
        sum = eri_sum_unscaled(series, true, tolerance, true);
    return fabs(sum) > 0 ? eri_form_value(eri_hyp2f1_form(number, s), er_from_double(sum))
                         : eri_undefined();
}

/* Where c and one upper parameter, say b, are both tiny, the connection formula's parts cancel too
   far. The derivative is then (a b / c) (1 - x)^(-a - 1), but for terms of order b and c, so the
   function is 1 + (b / c) ((1 - x)^-a - 1). For any other parameters this gives NaN. It takes x < 1
   that is far from 0. */
ERI_SERIES_RARE er_t eri_hyp2f1_of_tiny(eri_series s)
{
    const bool swap = fabs(s.a.hi) < fabs(s.b.hi);
    const double a = swap ? s.b.hi : s.a.hi, b = swap ? s.a.hi : s.b.hi;
    if (fabs(b) + fabs(s.c) > 0x1p-60 || fabs(a) > 0x1p32)
        return eri_undefined();
    const er_t one = eri_make(1, 0);
    const eri_dd distance = eri_log_distance(s.x), log = eri_dd_mul_d(distance, -a);
    const er_t growth =
        fabs(log.hi) < 0.35
            ? er_mul(er_from_double(-a), er_from_double(distance.hi * eri_exprel(log.hi)))
            : er_sub(eri_times_exp_rarely(one, log), one);
    const er_t part = er_mul(er_div(er_from_double(b), er_from_double(s.c)), growth);
    return eri_if_trusted(er_add(one, part), er_ldexp(er_abs(part), -47));
}

/* For finite arguments outside the region, none of a, b and x zero, and x other than 1. Each method
   gives NaN for what it cannot vouch for. */
ER_INLINE er_t eri_hyp2f1_in_turn(eri_series s, double tolerance)
{
    eri_stow(&s);
    eri_stow(&tolerance);
    const double a = s.a.hi, b = s.b.hi, c = s.c, x = s.x;
    const bool far = x < -31 || x > 31.0 / 32, large = fabs(a) + fabs(b) + fabs(c) > 400;
    const bool peaked = eri_gauss_has_peak(a, b, c, x);
    er_t value = far || peaked ? eri_undefined() : eri_hyp2f1_unscaled(s, tolerance);
    if (far && s.x < 1)
        value = eri_hyp2f1_of_tiny(s);
    if (er_isnan(value) && large && (s.a.hi == 1 || s.b.hi == 1))
        value = eri_hyp2f1_by_parts(s.b.hi == 1 ? s.a.hi : s.b.hi, s.c, s.x);
    if (er_isnan(value) && large)
        value = eri_hyp2f1_by_euler(s);
    if (er_isnan(value))
        value = eri_hyp2f1_by_jacobi(s);
    if (er_isnan(value) && far && !(peaked && large) && eri_hyp2f1_connects(s)) {
        value = eri_hyp2f1_connected(s);
        if (er_isnan(value))
            value = eri_trusted_value(eri_hyp2f1_connected_in_dd(s));
    }
    if (!er_isnan(value))
        return value;
    return peaked ? eri_gauss_around_peak(s.a.hi, s.b.hi, s.c, s.x, tolerance)
                  : eri_hyp2f1_search(s, tolerance);
}

/* Whether the arguments are in the region, and no parameter is below `least`. */
ER_INLINE bool eri_hyp2f1_in_region(double a, double b, double c, double x, double least)
{
    return a >= least && a <= 1e4 && b >= least && b <= 1e4 && c >= least && c <= 1e4 && x >= 0 &&
           x <= 0.99;
}

/* For all but a short series that blocks can sum. */
ERI_SERIES_RARE er_t eri_hyp2f1_otherwise(double a, double b, double c, double x, double tolerance)
{
    if (!eri_is_finite(a) || !eri_is_finite(b) || !eri_is_finite(c) || x != x)
        return eri_undefined();
    if (a == 0 || b == 0 || x == 0)
        return eri_series_one();
    if (eri_hyp2f1_in_region(a, b, c, x, 0x1p-1074))
        return eri_gauss_around_peak(a, b, c, x, tolerance);
    const eri_series s = eri_gauss_series(a, b, c, x);
    if (eri_vanishes_at(eri_dd_of(c)) < eri_degree(s) || (x > 1 && eri_degree(s) == HUGE_VAL))
        return eri_undefined();
    if (!eri_is_finite(x))
        return eri_hyp2f1_limit(s);
    if (x == 1)
        return eri_hyp2f1_at_one(s);
    return eri_hyp2f1_is_odd(s) ? eri_make(0, 0) : eri_hyp2f1_in_turn(s, tolerance);
}

ERI_SERIES_STEP er_t eri_hyp2f1(double a, double b, double c, double x, double tolerance)
{
    tolerance = eri_useful_tolerance(tolerance);
    if (ERI_RARE(!eri_hyp2f1_in_region(a, b, c, x, ERI_BLOCK_LEAST) ||
                 !eri_is_short((a + ERI_SHORT) * (b + ERI_SHORT) * x, c)))
        return eri_hyp2f1_otherwise(a, b, c, x, tolerance);
    eri_partial s = eri_first_term();
    while (!eri_add_block(&s, eri_gauss_numerator(a, b, x, s.k), true, c, tolerance))
        continue;
    return eri_make(s.sum, s.exp);
}

#endif
