/* The integral over s > 0 of s^(p - 1) (1 + s)^q (1 + w s)^r e^(-x s), by the trapezoid rule in
   u = ln s.

   With r = 0 or x = 0 the integrand is positive, analytic, and has one peak. So nothing cancels,
   the rule's error squares when its step is halved, and the cost hardly depends on the parameters.
 */
#ifndef EXTRANGE_INTERNAL_SERIES_TRAPEZOID_H
#define EXTRANGE_INTERNAL_SERIES_TRAPEZOID_H

#include <extrange/internal/series/dd_sum.h>

/* With a slower decay, nodes that have underflowed could add up to something. */
#define ERI_LEAST_DECAY 0x1p-900

/* w is positive. p is the rate of decay to the left, and `decay` that to the right: -(p + q + r) if
   x = 0, and otherwise infinite. */
typedef struct {
    eri_dd p, q, r;
    eri_scaled w;
    double x, decay;
} eri_integrand;

/* Beyond this distance from u = 0, the integrand is an exponential in u, or nothing. */
#define ERI_INTEGRAND_REACH 1024.0

/* ln(1 + s), for s > 0. */
ERI_SERIES_RARE eri_dd eri_scaled_log1p(eri_scaled s)
{
    if (s.exp < -256)
        return eri_dd_of(0);
    const int64_t twos = s.exp > 256 ? s.exp - 256 : 0;
    const eri_dd log = eri_log1p_rarely(eri_dd_scale(s.frac, eri_pow2(s.exp - twos)));
    return eri_dd_add(log, eri_dd_mul_d(eri_dd_make(ERI_LN2, ERI_LN2_LOW), (double)twos));
}

ERI_SERIES_SHARED double eri_exp_rarely(double u)
{
    return er_to_double(eri_times_exp_rarely(eri_make(1, 0), eri_dd_of(u)));
}

/* The logarithm of the integrand in u, at a point within 2^-53 of u. */
ERI_SERIES_RARE eri_dd eri_log_integrand(const eri_integrand *f, double u)
{
    const er_t node = eri_times_exp_rarely(eri_make(1, 0), eri_dd_of(u));
    const eri_scaled s = eri_scaled_shift(eri_dd_of(node.frac), node.exp);
    eri_stow(&node);
    eri_stow(&s);
    const eri_dd log =
        eri_dd_add(eri_dd_mul(f->p, eri_log_rarely(node)), eri_dd_mul(f->q, eri_scaled_log1p(s)));
    if (f->x != 0)
        return eri_dd_sub(log, eri_two_prod(f->x, er_to_double(node)));
    return eri_dd_add(log, eri_dd_mul(f->r, eri_scaled_log1p(eri_scaled_mul(s, f->w))));
}

/* A point near the peak, by bisection on the logarithm's derivative. *curvature becomes the size of
   the second derivative there. */
ER_INLINE double eri_integrand_peak(const eri_integrand *f, double log_w, double *curvature)
{
    double u = 0;
    ERI_KEEP_LOOP
    for (int i = 1; i <= 28; i++) {
        const double inverse = eri_exp_rarely(-u), linear = f->x == 0 ? 0 : f->x / inverse;
        const double by_q = 1 / (1 + inverse);
        const double by_r = f->x == 0 ? 1 / (1 + eri_exp_rarely(-u - log_w)) : 0;
        const double slope = f->p.hi + f->q.hi * by_q + f->r.hi * by_r - linear;
        *curvature = fabs(f->q.hi * by_q * (1 - by_q) + f->r.hi * by_r * (1 - by_r) - linear);
        u += copysign(ERI_INTEGRAND_REACH * eri_pow2(-i), slope);
    }
    return u;
}

/* The integrand over e^top, summed from u onwards in steps of either sign. Past `edge` it falls as
   e^(-rate |u|), to within 2^-50. */
ERI_SERIES_RARE double eri_sum_nodes(const eri_integrand *f, eri_dd top, double u, double step,
                                     double edge, double rate)
{
    eri_stow(&top);
    eri_stow(&edge);
    eri_stow(&rate);
    /* As the integrand only falls, the rest is at most this many times a node. */
    const double nodes = (2 * ERI_INTEGRAND_REACH + 1 / rate) / fabs(step),
                 fall = rate * fabs(step);
    eri_dd sum = eri_dd_of(0);
    for (;; u += step) {
        const eri_dd log = eri_dd_sub(eri_log_integrand(f, u), top);
        const double node = er_to_double(eri_times_exp_rarely(eri_make(1, 0), log));
        sum = eri_dd_add_d(sum, node);
        if (!(node * nodes > 0x1p-52 * sum.hi))
            return sum.hi;
        if ((u - edge) * step > 0)
            return sum.hi + (fall < 700 ? node / (fall * eri_exprel(fall)) : 0);
    }
}

/* The integral, or NaN. *error becomes a bound on its relative error. The sizes of p, q and r must
   be below 2^40, and x must be 0 or lie within 2^-100 and 2^100. */
ERI_SERIES_STEP er_t eri_integrate(const eri_integrand *f, double *error)
{
    const double log_w = eri_log_rarely(eri_scaled_value(f->w)).hi;
    const double far = 36 + eri_log_positive(1 + fabs(f->q.hi) + fabs(f->r.hi) + f->x).hi;
    const double left = -far - fmax(log_w, 0.0);
    const double right = f->x == 0 ? far - fmin(log_w, 0.0) : ERI_INTEGRAND_REACH;
    double curvature = 0;
    const double peak = fmin(fmax(eri_integrand_peak(f, log_w, &curvature), left), right);

    /* The step is a power of two below the peak's width, so the nodes are exact. */
    double step = eri_pow2(er_from_double(0.8 / sqrt(fmax(curvature, 4.0))).exp);
    const double centre = step * rint(peak / step);
    const eri_dd top = eri_log_integrand(f, centre);
    eri_stow(&top);
    eri_stow(&left);
    eri_stow(&right);
    eri_stow(&centre);
    double total = 0;
    ERI_KEEP_LOOP
    for (int pass = 0; pass < 5; pass++) {
        /* After the first pass, each adds the points halfway between all the earlier ones. */
        const double from = pass == 0 ? centre : centre + step / 2;
        const double sum = step * (eri_sum_nodes(f, top, from, step, right, f->decay) +
                                   eri_sum_nodes(f, top, from - step, -step, left, f->p.hi));
        *error = 0x1p-47 + 0x1p-52 / step;
        if (fabs(sum - total) < 0x1p-36 * sum)
            return eri_times_exp_rarely(er_from_double((sum + total) / 2), top);
        total = pass == 0 ? sum : (sum + total) / 2;
        step = pass == 0 ? step : step / 2;
    }
    return eri_undefined();
}

#endif
