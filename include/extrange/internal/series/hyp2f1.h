/* 2F1(a, b; c; x). */
#ifndef EXTRANGE_INTERNAL_SERIES_HYP2F1_H
#define EXTRANGE_INTERNAL_SERIES_HYP2F1_H

#include <extrange/internal/series/connection.h>
#include <extrange/internal/series/form_search.h>
#include <extrange/internal/series/peak_sum.h>

/* Bit 0 of `number` replaces a by c - a, and bit 1 replaces b by c - b. One of them is Pfaff's
   transformation, to x / (x - 1); both are Euler's. */
ER_INLINE eri_series eri_hyp2f1_series(int number, eri_series s)
{
    if (number & 1)
        s.a = eri_two_sum(s.c, -s.a.hi);
    if (number & 2)
        s.b = eri_two_sum(s.c, -s.b.hi);
    if (number == 1 || number == 2)
        s.over = eri_two_sum(s.x, -1);
    return s;
}

/* ln |1 - x|, for x other than 1. */
ERI_SERIES_RARE eri_dd eri_log_distance(double x)
{
    return eri_dd_log1p(x < 1 ? eri_dd_of(-x) : eri_two_sum(x, -2), HUGE_VAL);
}

/* That series with its factor, a power of 1 - x. Beyond x = 1 the power must be whole. */
ER_INLINE eri_form eri_hyp2f1_form(int number, eri_series s)
{
    eri_form form = {eri_hyp2f1_series(number, s), eri_dd_of(0), false};
    if (number == 0)
        return form;
    const eri_dd power =
        number == 3 ? eri_dd_add_d(form.series.a, -s.b.hi) : eri_dd_neg(number == 1 ? s.b : s.a);
    /* The logarithm is below 2^10 and good to 2^-102, so up to here the factor is within 2^-37. */
    form.log = fabs(power.hi) <= 0x1p55 ? eri_dd_mul(power, eri_log_distance(s.x))
                                        : eri_dd_of((double)NAN);
    form.negative = s.x > 1 && eri_is_odd(power.hi);
    return form;
}

/* The value at x = 1, where c is no pole that the series reaches. */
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
        return eri_make(negative != eri_gamma_is_negative(eri_dd_of(s.c)) ? -HUGE_VAL : HUGE_VAL,
                        0);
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

/* Through the series in 1 - x for x > 0, or after Pfaff's transformation in 1 / (1 - x) for x < 0.
   Of each pair of forms, one has no negative excess. */
ER_INLINE er_t eri_hyp2f1_connected(eri_series s)
{
    const double a = s.a.hi, b = s.b.hi;
    const int number = s.x < 0 ? (b >= a ? 2 : 1) : (s.c - a >= b ? 0 : 3);
    const eri_series mirror = eri_hyp2f1_series(number ^ 3, s);
    eri_form form = eri_hyp2f1_form(number, s);
    const eri_dd log = eri_log_distance(s.x);
    form.series.x = s.x < 0 ? 1 : 1 - s.x;
    form.series.over = eri_two_sum(1, s.x < 0 ? -s.x : 0);
    return eri_form_value(
        form, eri_sum_near_one(form.series, mirror.a, mirror.b, s.x < 0 ? eri_dd_neg(log) : log));
}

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
    eri_search search = eri_start_search(tolerance);
    ERI_KEEP_LOOP
    for (int rank = 0; rank < 3; rank++) {
        ERI_KEEP_LOOP
        for (int number = 0; number < 4; number++) {
            if (eri_hyp2f1_rank(number, s) != rank)
                continue;
            const eri_form form = eri_hyp2f1_form(number, s);
            if (form.log.hi != form.log.hi)
                continue;
            const er_t sum = eri_try_form(&search, form, number);
            if (!er_isnan(sum))
                return eri_form_value(form, sum);
        }
        /* A later rank is usually far longer, so more bits are tried first. */
        if (search.best < 0)
            continue;
        const eri_form best = eri_hyp2f1_form(search.best, s);
        const er_t sum = eri_sum_in_multiwords(best.series, search.sizes, tolerance);
        if (!er_isnan(sum))
            return eri_form_value(best, sum);
        search.best = -1;
    }
    return eri_undefined();
}

ER_INLINE bool eri_hyp2f1_takes(double a, double b, double c, double x)
{
    return a >= ERI_BLOCK_LEAST && a <= 1e4 && b >= ERI_BLOCK_LEAST && b <= 1e4 &&
           c >= ERI_BLOCK_LEAST && c <= 1e4 && x >= 0 && x <= 0.99;
}

/* For all but a short series that blocks can sum. */
ERI_SERIES_RARE er_t eri_hyp2f1_otherwise(double a, double b, double c, double x, double tolerance)
{
    const eri_series s = eri_gauss_series(a, b, c, x);
    if (eri_hyp2f1_takes(a, b, c, x))
        return eri_sum_around_peak(s, tolerance);
    if (!eri_is_finite(a) || !eri_is_finite(b) || !eri_is_finite(c) || !eri_is_finite(x))
        return eri_undefined();
    if (a == 0 || b == 0 || x == 0)
        return eri_series_one();
    if (eri_vanishes_at(eri_dd_of(c)) < eri_degree(s) || (x > 1 && eri_degree(s) == HUGE_VAL))
        return eri_undefined();
    if (x == 1)
        return eri_hyp2f1_at_one(s);
    if (eri_hyp2f1_is_odd(s))
        return eri_make(0, 0);

    /* Up to 0.99, positive parameters keep the region's accuracy only by their own series. */
    const bool far = x < -15 || x > (a > 0 && b > 0 && c > 0 ? 0.99 : 0.9375);
    if (far && fabs(a) + fabs(b) + fabs(c) < ERI_CONNECTION_TERMS && eri_degree(s) == HUGE_VAL &&
        eri_degree(eri_hyp2f1_series(3, s)) == HUGE_VAL) {
        const er_t value = eri_hyp2f1_connected(s);
        if (!er_isnan(value))
            return value;
    }
    return eri_hyp2f1_search(s, tolerance);
}

ERI_SERIES_STEP er_t eri_hyp2f1(double a, double b, double c, double x, double tolerance)
{
    tolerance = eri_useful_tolerance(tolerance);
    if (ERI_RARE(!eri_hyp2f1_takes(a, b, c, x) ||
                 !eri_is_short((a + ERI_SHORT) * (b + ERI_SHORT) * x, c)))
        return eri_hyp2f1_otherwise(a, b, c, x, tolerance);
    eri_partial s = eri_first_term();
    while (!eri_add_block(&s, eri_gauss_numerator(a, b, x, s.k), true, c, tolerance))
        continue;
    return eri_make(s.sum, s.exp);
}

#endif
