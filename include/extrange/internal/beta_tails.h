/* The tails that are incomplete beta functions: Student's, the F and the binomial; and the
   binomial's masses. */
#ifndef EXTRANGE_INTERNAL_BETA_TAILS_H
#define EXTRANGE_INTERNAL_BETA_TAILS_H

#include <extrange/internal/incomplete_beta.h>
#include <extrange/internal/normal.h>

/* I_x(a, b) at x = df / (df + u v), for positive finite arguments and shapes below 2^200. Rounding
   x to a double would cost as many digits as the shapes have, so it is kept in two. */
ER_INLINE er_t eri_beta_at_odds(double a, double b, double df, double u, double v)
{
    /* The odds, u v / df or its inverse, are odds_frac * 2^twos and below 4. */
    const er_t wide_u = er_from_double(u), wide_v = er_from_double(v), wide_df = er_from_double(df);
    const eri_dd product = eri_two_prod(wide_u.frac, wide_v.frac),
                 df_frac = eri_dd_of(wide_df.frac);
    const int64_t excess = wide_u.exp + wide_v.exp - wide_df.exp;
    const bool beyond = excess > 0;
    const int64_t twos = beyond ? -excess : excess;
    const eri_dd odds_frac = eri_dd_div(beyond ? df_frac : product, beyond ? product : df_frac);
    const eri_dd odds = eri_dd_scale(odds_frac, twos < -1022 ? 0 : eri_pow2(twos));

    const eri_dd log_odds =
        eri_dd_add(eri_dd_log(odds_frac, beyond ? a : b),
                   eri_dd_mul_d(eri_dd_make(ERI_LN2, ERI_LN2_LOW), (double)twos));
    const eri_dd whole = eri_dd_add_d(odds, 1);
    const eri_dd log_whole = eri_dd_log1p(odds, fmax(a, b) * (beyond ? 1 : fmin(odds.hi, 1.0)));
    const eri_beta_side by_odds = {beyond ? a : b, eri_dd_div(odds, whole),
                                   eri_dd_sub(log_odds, log_whole)};
    const eri_beta_side by_one = {beyond ? b : a, eri_dd_div(eri_dd_of(1), whole),
                                  eri_dd_neg(log_whole)};
    return eri_beta_integral(beyond ? by_odds : by_one, beyond ? by_one : by_odds);
}

/* I_x(df / 2, 1 / 2) / 2 with x = df / (df + t^2), for t > 0. */
ER_INLINE er_t eri_student_tail(double t, double df)
{
    if (!(df > 0) || t != t)
        return eri_undefined();
    /* The normal tail differs by t^4 / (4 df), which here is below 2^-52 until both underflow. */
    if (df > 0x1p170 || t == 0 || !eri_is_finite(t))
        return eri_normal_tail(t);
    const er_t tail =
        er_ldexp(eri_beta_at_odds(fmax(0.5 * df, DBL_MIN), 0.5, df, fabs(t), fabs(t)), -1);
    return t > 0 ? tail : eri_complement(tail);
}

/* I_x(df2 / 2, df1 / 2) with x = df2 / (df2 + df1 f). */
ER_INLINE er_t eri_f_tail(double f, double df1, double df2)
{
    if (!(df1 > 0 && df2 > 0) || f != f)
        return eri_undefined();
    /* With both so large, the distribution is even about 1 and far narrower than an ulp. */
    if (f <= 0 || f == HUGE_VAL || fmin(df1, df2) > 0x1p180)
        return f == 1 ? eri_make(1, -1) : eri_certainty(f < 1);
    /* From here on a larger df changes no result by 2^-70, as in Student's tail. */
    df1 = fmin(df1, 0x1p200);
    df2 = fmin(df2, 0x1p200);
    /* Halving a subnormal rounds, so tiny shapes are scaled by 2^100. If both are tiny, only their
       ratio counts. If df1 alone is, the tail is proportional to it; if df2 alone, the tail is 1.
     */
    const bool tiny = fmin(df1, df2) < 0x1p-1000;
    const bool scale1 = tiny && df1 < 0x1p-500, scale2 = tiny && df2 < 0x1p-500;
    const er_t tail =
        eri_beta_at_odds(df2 * (scale2 ? 0x1p99 : 0.5), df1 * (scale1 ? 0x1p99 : 0.5), df2, df1, f);
    return er_ldexp(tail, scale1 && !scale2 ? -100 : 0);
}

/* I_p(k, n - k + 1). */
ER_INLINE er_t eri_binomial_tail(double k, double n, double p)
{
    k = eri_as_count(k);
    n = eri_as_count(n);
    if (!(eri_is_count(n) && p >= 0 && p <= 1) || k != k)
        return eri_undefined();
    if (k <= 0 || k > n)
        return eri_certainty(k <= 0);
    k = ceil(k);
    const eri_dd b = eri_dd_add_d(eri_two_sum(n, -k), 1);
    const er_t tail = eri_beta_inc(k, b.hi, p);
    /* From n = 2^53, b may round. The slope of ln I in b is about p / (1 - p) + k / b at most. */
    const bool doubtful = fabs(b.lo) * (p + (1 - p) * (k / b.hi)) > 0x1p-36 * (1 - p);
    const bool certain = er_iszero(tail) || er_eq(tail, eri_certainty(true));
    return doubtful && !certain ? eri_undefined() : tail;
}

/* p^k (1 - p)^(n - k) / ((n + 1) B(k + 1, n - k + 1)). */
ER_INLINE er_t eri_binomial_pmf(double k, double n, double p)
{
    k = eri_as_count(k);
    n = eri_as_count(n);
    if (!(eri_is_count(n) && p >= 0 && p <= 1) || k != k)
        return eri_undefined();
    if (!eri_is_count(k) || k > n || n == 0 || p == 0 || p == 1)
        return eri_certainty(eri_is_count(k) && k <= n && k == n * p);
    if (n >= 0x1p1000)
        return eri_undefined();
    const eri_dd rest = eri_two_sum(n, -k);
    const eri_dd power = eri_dd_add(eri_dd_mul_d(eri_log_wide(er_from_double(p), k * (1 - p)), k),
                                    eri_dd_mul(eri_dd_log1p(eri_dd_of(-p), rest.hi * p), rest));
    const eri_dd log = eri_dd_sub(power, eri_log_beta(eri_two_sum(k, 1), eri_dd_add_d(rest, 1)));
    er_t result;
    if (ERI_RARE(eri_settled(log, eri_beta_magnitude(k, rest.hi, power), false, &result)))
        return result;
    return eri_tail(er_from_double(1 / (n + 1)), log, false);
}

#endif
