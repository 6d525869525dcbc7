/* The equal forms of 2F1(a, b; c; x): its four series, and its connection formula. */
#ifndef EXTRANGE_INTERNAL_SERIES_GAUSS_FORMS_H
#define EXTRANGE_INTERNAL_SERIES_GAUSS_FORMS_H

#include <extrange/internal/series/dd_connection.h>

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
ER_INLINE eri_dd eri_log_distance(double x)
{
    return eri_log1p_rarely(x < 1 ? eri_dd_of(-x) : eri_two_sum(x, -2));
}

/* That series with its factor, a power of 1 - x. Beyond x = 1 the power must be whole. */
ERI_SERIES_RARE eri_form eri_hyp2f1_form(int number, eri_series s)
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

/* The form's value, from an estimate of its sum. Its factor must be within e^(2^40). */
ER_INLINE eri_estimate eri_form_estimate(eri_form form, eri_estimate sum)
{
    const eri_scaled value = eri_scaled_mul(sum.value, eri_scaled_exp(form.log));
    sum.value = form.negative ? eri_scaled_neg(value) : value;
    sum.error += 0x1p-99 * (1 + fabs(form.log.hi));
    return sum;
}

/* Whether the connection formula takes s, apart from its x. */
ER_INLINE bool eri_hyp2f1_connects(eri_series s)
{
    return fabs(s.a.hi) + fabs(s.b.hi) + fabs(s.c) < ERI_CONNECTION_TERMS &&
           eri_degree(s) == HUGE_VAL && eri_degree(eri_hyp2f1_series(3, s)) == HUGE_VAL;
}

/* The arguments of the connection formula: in w = 1 - x for x > 0, or after Pfaff's transformation
   in w = 1 / (1 - x) for x < 0. */
typedef struct {
    eri_form form;
    eri_dd c_less_a, c_less_b, log_w;
} eri_connection;

ERI_SERIES_STEP eri_connection eri_hyp2f1_connection(eri_series s)
{
    eri_stow(&s);
    /* Of each pair of forms, one has no negative excess. */
    const double a = s.a.hi, b = s.b.hi;
    const int number = s.x < 0 ? (b >= a ? 2 : 1) : (s.c - a >= b ? 0 : 3);
    const eri_series mirror = eri_hyp2f1_series(number ^ 3, s);
    const eri_dd log = eri_log_distance(s.x);
    eri_connection to = {eri_hyp2f1_form(number, s), mirror.a, mirror.b,
                         s.x < 0 ? eri_dd_neg(log) : log};
    to.form.series.x = s.x < 0 ? 1 : 1 - s.x;
    to.form.series.over = eri_two_sum(1, s.x < 0 ? -s.x : 0);
    return to;
}

/* Within ERI_TRUSTED, or NaN. */
ERI_SERIES_RARE er_t eri_hyp2f1_connected(eri_series s)
{
    const eri_connection to = eri_hyp2f1_connection(s);
    eri_stow(&to);
    return eri_form_value(to.form,
                          eri_sum_near_one(to.form.series, to.c_less_a, to.c_less_b, to.log_w));
}

ERI_SERIES_RARE eri_estimate eri_hyp2f1_connected_in_dd(eri_series s)
{
    const eri_connection to = eri_hyp2f1_connection(s);
    eri_stow(&to);
    return eri_form_estimate(
        to.form, eri_dd_sum_near_one(to.form.series, to.c_less_a, to.c_less_b, to.log_w));
}

#endif
