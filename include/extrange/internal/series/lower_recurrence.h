/* 1F1(a; c; x) for x > 0, by the recurrence in its lower parameter. With u(c) for the function over
   Gamma(c), and v(c) for x times its derivative,

     u(c - 1) = (c - 1) u(c) + v(c),    v(c - 1) = a x u(c) + x v(c).

   Downwards this is stable, unless c < -x < a or the function is nearly a polynomial. It starts
   from a c so large that the function's logarithm has a quickly converging series. That takes about
   3 x + 3.5 sqrt(|a| x) steps, however far the function's own series would cancel. */
#ifndef EXTRANGE_INTERNAL_SERIES_LOWER_RECURRENCE_H
#define EXTRANGE_INTERNAL_SERIES_LOWER_RECURRENCE_H

#include <extrange/internal/series/either_precision.h>
#include <extrange/internal/series/recurrence.h>

#define ERI_LOG_TERMS 44

/* The most steps in doubles, beyond which the bound would mostly be too large. */
#define ERI_STEPS_IN_DOUBLES 2048

/* The number of steps down to c. */
ER_INLINE double eri_lower_steps(double a, double c, double x)
{
    return ceil(eri_larger(3 * x + sqrt(12 * fabs(a) * x) + 1 - c, 0));
}

/* Returns ln 1F1(a; c; x), and sets *slope to x times its derivative, which is the sum of

     g(1) = a x / c,    g(k) = (x g(k - 1) - g(1) g(k - 1) - ... - g(k - 1) g(1)) / (c + k - 1).

   With every sign positive and c in each denominator, the g would be the terms of a quadratic's
   root. So where no steps are needed, |g(k)| < c / 3^k. */
ERI_SERIES_STEP eri_dd eri_log_kummer(eri_dd ax, eri_dd c, double x, eri_dd *slope, bool dd)
{
    eri_dd g[ERI_LOG_TERMS];
    eri_dd log = *slope = g[0] = eri_either_div(ax, c, dd);
    ERI_KEEP_LOOP
    for (int k = 1; k < (dd ? ERI_LOG_TERMS : 33); k++) {
        /* The latest g comes last, so the other products need not wait for it. */
        eri_dd half =
            k % 2 ? eri_dd_scale(eri_either_mul(g[k / 2], g[k / 2], dd), 0.5) : eri_dd_of(0);
        ERI_KEEP_LOOP
        for (int i = k / 2 - 1; i >= 0; i--)
            half = eri_either_mad(g[i], g[k - 1 - i], half, dd);
        const eri_dd top = eri_either_mad(eri_dd_of(x), g[k - 1], eri_dd_scale(half, -2), dd);
        g[k] = eri_either_div(top, eri_either_shift(c, k, dd), dd);
        *slope = eri_either_add(*slope, g[k], dd);
        log = eri_either_add(log, eri_either_div(g[k], eri_dd_of(k + 1), dd), dd);
    }
    return log;
}

ERI_SERIES_STEP void eri_step_down(eri_recurrence *y, eri_dd lower, eri_dd ax, double x, bool dd)
{
    const double u_size = fabs(y->u.hi), v_size = fabs(y->v.hi);
    const double uu = eri_error_squares(y, lower.hi, 1, eri_mad(fabs(lower.hi), u_size, v_size));
    const double vv = eri_error_squares(y, ax.hi, x, eri_mad(fabs(ax.hi), u_size, x * v_size));
    y->uv =
        eri_mad(lower.hi * ax.hi, y->uu, eri_mad(eri_mad(lower.hi, x, ax.hi), y->uv, x * y->vv));
    y->uu = uu;
    y->vv = vv;

    const eri_dd u = eri_either_mad(lower, y->u, y->v, dd);
    y->v = eri_either_mad(ax, y->u, eri_either_mul_d(y->v, x, dd), dd);
    y->u = u;
    eri_rescale(y);
}

/* The function times e^shift, within ERI_TRUSTED, or NaN. c must be no pole. */
ERI_SERIES_STEP er_t eri_recur_in_lower(eri_dd a, double c, double x, double shift, bool dd)
{
    const double steps = eri_lower_steps(a.hi, c, x), unit = dd ? 0x1p-100 : 0x1p-51;
    const eri_dd ax = eri_either_mul_d(a, x, dd), top = eri_two_sum(c, steps);
    /* With a smaller a x or x, the errors' squares could underflow. */
    if (!(steps <= (dd ? ERI_MAX_TERMS / 2 : ERI_STEPS_IN_DOUBLES) && top.hi <= 0x1p32 &&
          fabs(ax.hi) >= 0x1p-60 && x >= 0x1p-60))
        return eri_undefined();

    eri_recurrence y = {eri_dd_of(1), eri_dd_of(0), 0, 0, 0, 0};
    eri_dd log = eri_log_kummer(ax, top, x, &y.v, dd);
    /* Of the logarithm and of its slope, from rounding and from the terms left out. */
    const double start_error = 8 * unit * fabs(ax.hi) / top.hi + top.hi * (dd ? 0x1p-69 : 0x1p-52);
    y.vv = start_error / unit * (start_error / unit);
    ERI_KEEP_LOOP
    for (int k = (int)steps - 1; k >= 0; k--)
        eri_step_down(&y, eri_either_sum(c, k, dd), ax, x, dd);
    if (!(unit * eri_recurrence_error(&y, 2 * steps + 1) + start_error < ERI_TRUSTED))
        return eri_undefined();

    log = eri_dd_add(log, eri_dd_sub(eri_log_abs_gamma(eri_dd_of(c)), eri_log_abs_gamma(top)));
    const double u = eri_gamma_is_negative(eri_dd_of(c)) ? -y.u.hi : y.u.hi;
    return eri_times_exp_rarely(eri_normalize(u, y.exp), eri_dd_add_d(log, shift));
}

ERI_SERIES_RARE er_t eri_recur_in_doubles(eri_dd a, double c, double x, double shift)
{
    return eri_recur_in_lower(a, c, x, shift, false);
}

ERI_SERIES_RARE er_t eri_recur_in_dd(eri_dd a, double c, double x, double shift)
{
    return eri_recur_in_lower(a, c, x, shift, true);
}

#endif
