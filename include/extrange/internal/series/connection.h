/* 2F1(a, b; c; z) near z = 1, from two series in w = 1 - z. With s = c - a - b, it is

     Gamma(c) Gamma(s) / (Gamma(c - a) Gamma(c - b))  2F1(a, b; 1 - s; w)
       + Gamma(c) Gamma(-s) / (Gamma(a) Gamma(b))  w^s 2F1(c - a, c - b; 1 + s; w).

   Write s = m + e, for a whole m >= 0 and |e| <= 1/2. As e nears 0, the second part and the first
   part's terms from m on grow as 1 / e, and cancel. So term j of the second is paired with term
   m + j of the first. If that one is u(j) / e, the pair is u(j) (1 - r(j)) / e, where

     r(j) = w^e G(a + m + j, e) G(b + m + j, e) G(j + 1, -e) / G(m + j + 1, e),

   and G(y, e) = Gamma(y + e) / Gamma(y). The quotient (1 - r) / e is smooth, and at e = 0 it is the
   usual logarithm and four digammas, so whole and nearly whole s need no formula of their own. */
#ifndef EXTRANGE_INTERNAL_SERIES_CONNECTION_H
#define EXTRANGE_INTERNAL_SERIES_CONNECTION_H

#include <extrange/internal/series/dd_sum.h>

/* The most terms, and so the largest parameter. */
#define ERI_CONNECTION_TERMS (1 << 18)

/* Everything up to pair j, as plain + weight * (1 - r(j)) / e. In this form r is needed only at the
   last j, where its gamma functions have positive arguments. The same sum is
   unpaired + (first - weight * r(j)) / e, where `first` adds up the u. */
typedef struct {
    eri_scaled plain, weight, unpaired, first;
    er_t rest; /* a bound on the u that were left out */
    eri_dd excess, e;
    double m, j;
} eri_pairs;

/* Rewrites the sum for an r that has been multiplied by `to` / `from`. The two differ by e: upwards
   if `rising`, else downwards. */
ERI_SERIES_RARE void eri_rebase(eri_pairs *sum, eri_dd from, eri_dd to, bool rising)
{
    eri_forget_stowed();
    const eri_scaled part = eri_scaled_div(sum->weight, eri_scaled_of(to));
    sum->plain = eri_scaled_add(sum->plain, rising ? part : eri_scaled_neg(part));
    sum->weight = eri_scaled_mul(part, eri_scaled_of(from));
}

/* Sums the pairs until j and the gamma functions' arguments exceed `least`, and the rest is below
   `share` of the weight. Returns false if that takes too long.

   Of `s` it reads a, b and c, and takes x / over for w, which is at most 1/2. The excess c - a - b
   must not be negative, and none of a, b, c, c - a and c - b may be a pole. */
ERI_SERIES_RARE bool eri_sum_pairs(eri_pairs *sum, eri_series s, eri_dd c_less_a, eri_dd c_less_b,
                                   double least, double share)
{
    eri_stow(&s);
    eri_stow(&c_less_a);
    eri_stow(&c_less_b);
    const eri_dd excess = eri_dd_sub(c_less_a, s.b);
    const double m = rint(excess.hi);
    const eri_dd e = eri_dd_add_d(excess, -m);
    const eri_scaled w = eri_scaled_div(eri_scaled_of(eri_dd_of(s.x)), eri_scaled_of(s.over));
    least += fmax(m, 1 - fmin(s.a.hi, s.b.hi));
    s.c = 1 - excess.hi;

    /* `term` is term k of the first series, and from k = m on it is e times that, u(k - m). */
    eri_scaled term = eri_scaled_of(eri_dd_of(1));
    eri_stow(&term);
    eri_stow(&w);
    eri_stow(&excess);
    eri_stow(&e);
    sum->plain = sum->weight = sum->unpaired = sum->first = eri_scaled_zero();
    double k = 0;
    for (;; k++) {
        const double j = k - m;
        if (j < 0) {
            sum->unpaired = sum->plain = eri_scaled_add(sum->plain, term);
        } else {
            sum->weight = eri_scaled_add(sum->weight, term);
            sum->first = eri_scaled_add(sum->first, term);
        }
        const double rest =
            eri_larger(share * fabs(sum->weight.frac.hi), 0x1p-110 * sum->weight.size);
        if (k >= least && eri_rest_fits(&s, k, eri_scaled_share(term, sum->weight), rest))
            break;
        if (k == ERI_CONNECTION_TERMS)
            return false;

        const eri_dd lower = j == -1 ? eri_dd_of(-1) : eri_dd_add_d(eri_dd_neg(e), j + 1);
        term = eri_next_term(&s, w, eri_scaled_of(lower), k, term);
        if (j >= 0) {
            eri_rebase(sum, eri_dd_add_d(s.a, k), eri_dd_add_d(c_less_b, j), true);
            eri_rebase(sum, eri_dd_add_d(s.b, k), eri_dd_add_d(c_less_a, j), true);
            eri_rebase(sum, eri_dd_of(j + 1), lower, false);
            eri_rebase(sum, eri_dd_add_d(e, k + 1), eri_dd_of(k + 1), false);
        }
    }
    const double ratio = eri_ratio_bound(&s, k);
    sum->rest = er_mul(eri_scaled_size(term), er_from_double(ratio / (1 - ratio)));
    sum->excess = excess;
    sum->e = e;
    sum->m = m;
    sum->j = k - m;
    return true;
}

/* The argument of the i-th G in r(j). The last has the step -e, and the last two divide. */
ER_INLINE eri_dd eri_pair_argument(eri_series s, const eri_pairs *sum, int i)
{
    return eri_dd_add_d(i == 0 ? s.a : i == 1 ? s.b : eri_dd_of(1), sum->j + (i == 3 ? 0 : sum->m));
}

/* ln r(j) / e, within 2^-47, where each gamma function's argument is at least 1. */
ER_INLINE eri_dd eri_pair_slope(eri_series s, const eri_pairs *sum, eri_dd log_w)
{
    ERI_KEEP_LOOP
    for (int i = 0; i < 4; i++) {
        const double y = eri_pair_argument(s, sum, i).hi, step = i == 3 ? -sum->e.hi : sum->e.hi;
        const eri_dd slope = eri_log_gamma_slope(y + fmin(step, 0.0), fabs(step));
        log_w = eri_dd_add(log_w, i < 2 ? slope : eri_dd_neg(slope));
    }
    return log_w;
}

/* A bound on the absolute error of `total`, apart from what is owed to r. `factor` is (1 - r) / e.
 */
ER_INLINE er_t eri_pairs_error(const eri_pairs *sum, eri_scaled total, eri_scaled factor)
{
    const er_t rounding = er_from_double((sum->m + sum->j) * 0x1p-96);
    return er_add(er_mul(eri_scaled_size(total), rounding),
                  er_ldexp(er_mul(sum->rest, eri_scaled_size(factor)), 4));
}

/* The sum's value, or NaN unless its error is within ERI_TRUSTED. */
ER_INLINE er_t eri_close_pairs(const eri_pairs *sum, eri_dd slope)
{
    const eri_dd log_r = eri_dd_mul(sum->e, slope);
    const double r = er_to_double(eri_times_exp_rarely(eri_make(1, 0), log_r));
    const eri_dd quotient = fabs(log_r.hi) < 0.35 ? eri_dd_mul_d(slope, -eri_exprel(log_r.hi))
                                                  : eri_dd_div(eri_two_sum(1, -r), sum->e);
    const eri_scaled factor = eri_scaled_make(quotient, fabs(quotient.hi) + r, 0);
    const eri_scaled total = eri_scaled_add(sum->plain, eri_scaled_mul(sum->weight, factor));
    const er_t by_r = er_mul(er_abs(eri_scaled_value(sum->weight)),
                             er_from_double(r * (0x1p-47 + 0x1p-50 * fabs(slope.hi))));
    return eri_if_trusted(eri_scaled_value(total),
                          er_add(eri_pairs_error(sum, total, factor), by_r));
}

/* ln |Gamma(c) Gamma(s) / (Gamma(c - a) Gamma(c - b))|, away from the poles. Flips *negative if the
   quotient is negative. */
ER_INLINE eri_dd eri_log_gauss_sum(double c, eri_dd s, eri_dd c_less_a, eri_dd c_less_b,
                                   bool *negative)
{
    eri_dd log = eri_dd_of(0);
    ERI_KEEP_LOOP
    for (int i = 0; i < 4; i++) {
        const eri_dd z = i == 0 ? eri_dd_of(c) : i == 1 ? s : i == 2 ? c_less_a : c_less_b;
        const eri_dd part = eri_log_abs_gamma(z);
        log = eri_dd_add(log, i < 2 ? part : eri_dd_neg(part));
        *negative = *negative != eri_gamma_is_negative(z);
    }
    return log;
}

/* The function, or NaN, for arguments that eri_sum_pairs takes. */
ERI_SERIES_STEP er_t eri_sum_near_one(eri_series s, eri_dd c_less_a, eri_dd c_less_b, eri_dd log_w)
{
    eri_stow(&s);
    eri_stow(&c_less_a);
    eri_stow(&c_less_b);
    eri_stow(&log_w);
    /* How far the two parts cancel is not known yet, so no tolerance may end the sum. */
    eri_pairs sum;
    if (!eri_sum_pairs(&sum, s, c_less_a, c_less_b, 1, 0x1p-73))
        return eri_undefined();
    const er_t total = eri_close_pairs(&sum, eri_pair_slope(s, &sum, log_w));
    bool negative = false;
    const eri_dd log =
        eri_log_gauss_sum(s.c, eri_dd_add_d(sum.excess, sum.m == 0), c_less_a, c_less_b, &negative);
    return eri_times_exp_rarely(negative ? er_neg(total) : total, log);
}

#endif
