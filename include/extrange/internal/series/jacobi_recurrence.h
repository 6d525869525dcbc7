/* 2F1(a, b; c; x) for a far below 0 and b far above, by the recurrence of the Jacobi and Legendre
   functions in their degree, which need not be whole. With y(k) for 2F1(a - k, b + k; c; x),

     L y(1) = (L + Q - d (d^2 - 1) x) y(0) - Q y(-1),

   where d = b - a, L = b (c - a) (d - 1) and Q = a (c - b) (d + 1). It is stable where the function
   oscillates or grows with the degree. */
#ifndef EXTRANGE_INTERNAL_SERIES_JACOBI_RECURRENCE_H
#define EXTRANGE_INTERNAL_SERIES_JACOBI_RECURRENCE_H

#include <extrange/internal/series/gauss_forms.h>
#include <extrange/internal/series/recurrence.h>

/* With fewer steps, the other methods do not cancel too far. */
#define ERI_JACOBI_LEAST 64

/* A starting value, to nearly the accuracy of a double-double if its parameters are small. */
ERI_SERIES_STEP eri_estimate eri_jacobi_start(eri_series s)
{
    if ((s.x < -3 || s.x > 0.75) && eri_hyp2f1_connects(s))
        return eri_hyp2f1_connected_in_dd(s);
    const int number = eri_degree(s) != HUGE_VAL                         ? 0
                       : eri_degree(eri_hyp2f1_series(3, s)) != HUGE_VAL ? 3
                       : s.x < 0                                         ? 2
                                                                         : 0;
    const eri_form form = eri_hyp2f1_form(number, s);
    eri_stow(&form);
    int budget = 1 << 14;
    er_t sizes;
    return eri_form_estimate(form, eri_sum_in_dd(form.series, 0x1p-100, &budget, &sizes));
}

/* The function within ERI_TRUSTED, or NaN. For x > 1 it must be a polynomial. */
ERI_SERIES_RARE er_t eri_hyp2f1_by_jacobi(eri_series s)
{
    const double c = s.c, x = s.x, low = fmin(s.a.hi, s.b.hi), high = fmax(s.a.hi, s.b.hi);
    const double steps = floor(fmin(-low, high)) - 1;
    /* Within these limits a step changes the sizes by less than 2^250. */
    if (steps < ERI_JACOBI_LEAST || high - low + fabs(c) > ERI_MAX_TERMS / 2 || fabs(x) > 0x1p60 ||
        eri_is_pole(eri_dd_of(c)))
        return eri_undefined();

    /* Every a and b on the way is exact, as it lies between 0 and the one given. */
    eri_stow(&c);
    eri_stow(&x);
    eri_stow(&low);
    eri_stow(&high);
    eri_stow(&steps);
    eri_estimate start[2];
    ERI_KEEP_LOOP
    for (int i = 0; i < 2; i++)
        start[i] = eri_jacobi_start(eri_gauss_series(low + (steps - i), high - (steps - i), c, x));
    const eri_estimate before = start[0], now = start[1];
    const int64_t gap = before.value.exp - now.value.exp;
    if (!(before.error + now.error < ERI_TRUSTED) || gap < -256 || gap > 256)
        return eri_undefined();
    const er_t size = er_from_double(now.value.frac.hi);
    const eri_dd u = eri_dd_scale(now.value.frac, eri_pow2(-size.exp));
    const eri_dd v = eri_dd_scale(before.value.frac, eri_pow2(gap - size.exp));
    eri_recurrence y = {u, v, now.value.exp + size.exp, 0, 0, 0};
    const double u_error = 0x1p100 * now.error * y.u.hi, v_error = 0x1p100 * before.error * y.v.hi;
    y.uu = u_error * u_error;
    y.vv = v_error * v_error;
    eri_rescale(&y);

    ERI_KEEP_LOOP
    for (int k = (int)steps - 1; k > 0; k--) {
        const double a = low + k, b = high - k;
        const eri_dd d = eri_two_sum(b, -a);
        const eri_dd below = eri_dd_add_d(d, -1), above = eri_dd_add_d(d, 1);
        const eri_dd l = eri_dd_mul(eri_dd_mul_d(eri_two_sum(c, -a), b), below);
        const eri_dd q = eri_dd_mul(eri_dd_mul_d(eri_two_sum(c, -b), a), above);
        const eri_dd cubic = eri_dd_mul(eri_dd_mul(below, above), eri_dd_mul_d(d, x));
        eri_recur(&y, eri_dd_sub(eri_dd_add(l, q), cubic), fabs(l.hi) + fabs(q.hi) + fabs(cubic.hi),
                  eri_dd_neg(q), l);
    }
    /* The coefficients' own errors make a step's four times as large. */
    return 0x1p-98 * eri_recurrence_error(&y, steps + 1) < ERI_TRUSTED
               ? eri_normalize(y.u.hi, y.exp)
               : eri_undefined();
}

#endif
