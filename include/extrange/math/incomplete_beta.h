/* The regularised incomplete beta functions, and Student's tail. */
#ifndef EXTRANGE_MATH_INCOMPLETE_BETA_H
#define EXTRANGE_MATH_INCOMPLETE_BETA_H

#include <extrange/math/log_gamma.h>
#include <extrange/math/normal.h>
#include <extrange/math/prefactor.h>

/* x with the parameter a, or 1 - x with b. The logarithm is right even if the point underflows. */
typedef struct {
    double shape;
    eri_dd point, log;
} eri_beta_side;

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
    /* ln B(a, b) has terms of up to min(a, b) ln(a + b). */
    const double magnitude = fmin(a, b) * (double)(er_from_double(a + b + 2).exp) - power.hi;
    er_t result;
    if (ERI_RARE(eri_settled(log, magnitude, complement, &result)))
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

/* I_x(df / 2, 1 / 2) / 2 with x = df / (df + t^2), for t > 0. */
ER_INLINE er_t eri_student_tail(double t, double df)
{
    if (!(df > 0) || t != t)
        return eri_undefined();
    /* The normal tail differs by t^4 / (4 df), which here is below 2^-52 until both underflow. */
    if (df > 0x1p170 || t == 0 || !eri_is_finite(t))
        return eri_normal_tail(t);

    /* The odds, t^2 / df or its inverse, are odds_frac * 2^twos and below 4. */
    const er_t wide_t = er_from_double(t), wide_df = er_from_double(df);
    const eri_dd square = eri_two_prod(wide_t.frac, wide_t.frac), df_frac = eri_dd_of(wide_df.frac);
    const int64_t excess = 2 * wide_t.exp - wide_df.exp;
    const bool beyond = excess > 0;
    const int64_t twos = beyond ? -excess : excess;
    const eri_dd odds_frac = eri_dd_div(beyond ? df_frac : square, beyond ? square : df_frac);
    const eri_dd odds = eri_dd_scale(odds_frac, twos < -1022 ? 0 : eri_pow2(twos));

    const double shape = fmax(0.5 * df, DBL_MIN), weight = shape * fmin(t * (t / df), 1.0);
    const eri_dd log_odds =
        eri_dd_add(eri_dd_log(odds_frac, beyond ? weight : 1),
                   eri_dd_mul_d(eri_dd_make(ERI_LN2, ERI_LN2_LOW), (double)twos));
    const eri_dd whole = eri_dd_add_d(odds, 1), log_whole = eri_dd_log1p(odds, weight);
    const eri_beta_side by_odds = {beyond ? shape : 0.5, eri_dd_div(odds, whole),
                                   eri_dd_sub(log_odds, log_whole)};
    const eri_beta_side by_one = {beyond ? 0.5 : shape, eri_dd_div(eri_dd_of(1), whole),
                                  eri_dd_neg(log_whole)};
    const er_t tail =
        er_ldexp(eri_beta_integral(beyond ? by_odds : by_one, beyond ? by_one : by_odds), -1);
    return t > 0 ? tail : eri_complement(tail);
}

#endif
