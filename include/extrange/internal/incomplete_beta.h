/* The regularised incomplete beta functions. */
#ifndef EXTRANGE_INTERNAL_INCOMPLETE_BETA_H
#define EXTRANGE_INTERNAL_INCOMPLETE_BETA_H

#include <extrange/internal/log_gamma.h>
#include <extrange/internal/prefactor.h>

/* x with the parameter a, or 1 - x with b. The logarithm is right even if the point underflows. */
typedef struct {
    double shape;
    eri_dd point, log;
} eri_beta_side;

/* The size of the terms in power - ln B(a, b), where power <= 0. Those of ln B(a, b) reach
   min(a, b) ln(a + b). */
ER_INLINE double eri_beta_magnitude(double a, double b, eri_dd power)
{
    return fmin(a, b) * (double)(er_from_double(a + b + 2).exp) - power.hi;
}

/* The integral from the end where `from` has its point at 0, for positive shapes below 2^1000. */
ER_INLINE er_t eri_beta_integral(eri_beta_side from, eri_beta_side other)
{
    /* The fraction starts at the end that is on the point's side of (a + 1) / (a + b + 2). */
    const eri_dd gap =
        eri_dd_sub(eri_dd_mul_d(other.point, from.shape), eri_dd_mul_d(from.point, other.shape));
    const bool complement = gap.hi < from.point.hi - other.point.hi;
    const eri_beta_side near = complement ? other : from, far = complement ? from : other;
    const double a = near.shape, b = far.shape;
    const eri_lower_point point = {a, near.point.hi, far.point.hi, b * near.point.hi,
                                   complement ? -gap.hi : gap.hi};

    if (ERI_RARE(a < ERI_SMALL_SHAPE && complement)) {
        /* The near integral is J b / (a + b). */
        const double slope = eri_dd_add(near.log, eri_log_gamma_slope(1 + b, a)).hi;
        const er_t share = er_div(er_from_double(a), er_from_double(a + b));
        const double scale = eri_mad(b, eri_small_shape(&point, slope), 1);
        return eri_at_most_one(er_mul(share, er_from_double(scale)));
    }

    const eri_dd power = eri_dd_add(eri_dd_mul_d(near.log, a), eri_dd_mul_d(far.log, b));
    const eri_dd log = eri_dd_sub(power, eri_log_beta(eri_dd_of(a), eri_dd_of(b)));
    er_t result;
    if (ERI_RARE(eri_settled(log, eri_beta_magnitude(a, b, power), complement, &result)))
        return result;
    const er_t scale = er_div(er_from_double(a + 1), er_from_double(a));
    return eri_tail(er_mul(scale, er_from_double(eri_lower_fraction(&point))), log, complement);
}

/* I_x(a, b), or 1 less that if `upper`. */
ER_INLINE er_t eri_beta_either(double a, double b, double x, bool upper)
{
    if (!(a >= 0 && b >= 0 && x >= 0 && x <= 1))
        return eri_undefined();
    if (x == 0 || x == 1)
        return eri_certainty(upper == (x == 0));
    const bool all_at_0 = a == 0 || b == HUGE_VAL, all_at_1 = b == 0 || a == HUGE_VAL;
    if (all_at_0 != all_at_1)
        return eri_certainty(upper == all_at_1);
    if (all_at_0 || a + b >= 0x1p1000)
        return eri_undefined();
    const eri_beta_side left = {a, eri_dd_of(x), eri_log_wide(er_from_double(x), a * (1 - x))};
    const eri_beta_side right = {b, eri_two_sum(1, -x), eri_dd_log1p(eri_dd_of(-x), b * x)};
    return eri_beta_integral(upper ? right : left, upper ? left : right);
}

ER_INLINE er_t eri_beta_inc(double a, double b, double x)
{
    return eri_beta_either(a, b, x, false);
}

ER_INLINE er_t eri_beta_inc_complement(double a, double b, double x)
{
    return eri_beta_either(a, b, x, true);
}

#endif
