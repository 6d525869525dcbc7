/* A series of any signs whose terms stay within a double's range, with a bound on the error. With
   no exponent to carry, it is the cheapest method outside the regions. */
#ifndef EXTRANGE_INTERNAL_SERIES_UNSCALED_SUM_H
#define EXTRANGE_INTERNAL_SERIES_UNSCALED_SUM_H

#include <extrange/internal/series/block_sum.h>
#include <extrange/internal/series/either_precision.h>

#define ERI_UNSCALED_TERMS 2048

/* If all of a function's arguments pass this test, no ratio of two terms leaves the range. */
ER_INLINE bool eri_is_moderate(double x)
{
    return fabs(x) >= 0x1p-100 && fabs(x) <= 0x1p24;
}

/* Term k and the sum up to it. `roundings` bounds the sum's error, in units of 2^-53. */
typedef struct {
    eri_dd term, sum;
    double k, roundings;
} eri_running;

/* The most roundings from one term to the next. */
ERI_SERIES_STEP double eri_step_roundings(bool has_b)
{
    return has_b ? 12 : 7;
}

/* x is s.x / s.over. */
ERI_SERIES_STEP void eri_add_term(eri_running *r, eri_series s, eri_dd x, bool dd)
{
    eri_dd p = eri_either_shift(s.a, r->k, dd);
    p = s.has_b ? eri_either_mul(eri_either_mul(p, x, dd), eri_either_shift(s.b, r->k, dd), dd)
                : eri_either_mul_d(p, s.x, dd);
    const eri_dd q = eri_either_mul_d(eri_either_sum(s.c, r->k, dd), r->k + 1, dd);
    r->term = eri_either_mul(r->term, eri_either_div(p, q, dd), dd);
    r->sum = eri_either_add(r->sum, r->term, dd);
    r->k++;
    const double sizes =
        eri_mad(eri_step_roundings(s.has_b) * r->k, fabs(r->term.hi), fabs(r->sum.hi));
    r->roundings = dd ? eri_mad(0x1p-50, sizes, r->roundings) : r->roundings + sizes;
}

/* Adds a block of terms, in doubles. x and c must be positive, and a + k and b + k at least 1. */
ERI_SERIES_STEP void eri_add_terms(eri_running *r, eri_series s, double x)
{
    const double a = s.a.hi + r->k + s.a.lo, b = s.b.hi + r->k + s.b.lo;
    const eri_numerator p = {(s.has_b ? a * b : a) * x, (s.has_b ? a + b : 1) * x, x};
    eri_partial block = {r->k, 1, 1, 0};
    eri_add_block(&block, p, s.has_b, s.c, 0);
    const double unit = r->term.hi * eri_pow2(block.exp), with_last = unit * block.sum;
    r->sum = eri_dd_of(r->sum.hi + (with_last - r->term.hi));
    r->term = eri_dd_of(unit * block.term);
    r->k = block.k;
    /* A block's polynomials take up to four roundings more. */
    r->roundings +=
        eri_mad((eri_step_roundings(s.has_b) + 4) * r->k, fabs(with_last), 2 * fabs(r->sum.hi));
}

/* The sum within a quarter of ERI_TRUSTED and the tolerance; 0 if it cancels too far for that; or
   NaN if it is too long or leaves the range. c must be no pole. `has_b` is a constant. */
ERI_SERIES_STEP double eri_sum_unscaled(eri_series s, bool has_b, double tolerance, bool dd)
{
    eri_stow(&s);
    s.has_b = has_b;
    const eri_dd x = has_b ? eri_either_div(eri_dd_of(s.x), s.over, dd) : eri_dd_of(s.x);
    const double degree = eri_degree(s);
    /* The first terms come singly, as a block of a series that ends at once could underflow. */
    const double blocks_from = x.hi > 0 && s.c > 0 && degree == HUGE_VAL
                                   ? eri_larger(1 - eri_smaller(s.a.hi, s.b.hi), 1)
                                   : HUGE_VAL;
    eri_running r = {eri_dd_of(1), eri_dd_of(1), 0, 0};
    bool done = degree == 0, blocks = false;
    while (!done) {
        /* In double-double, blocks wait until the terms are too small to cancel the sum. */
        blocks = blocks ||
                 (r.k >= blocks_from &&
                  (!dd || (64 * fabs(r.term.hi) < fabs(r.sum.hi) && eri_ratio_bound(&s, r.k) < 1)));
        double least = HUGE_VAL;
        if (blocks) {
            eri_add_terms(&r, s, x.hi);
            least = fabs(r.term.hi);
        } else {
            ERI_KEEP_LOOP
            for (int i = 0; i < 4 && r.k != degree; i++) {
                eri_add_term(&r, s, x, dd);
                least = eri_smaller(least, fabs(r.term.hi));
            }
        }
        if (ERI_RARE(r.k > ERI_UNSCALED_TERMS || least < 0x1p-900 || !(r.roundings < HUGE_VAL)))
            return (double)NAN;
        done = r.k == degree || eri_rest_fits(&s, r.k, fabs(r.term.hi), tolerance * fabs(r.sum.hi));
    }
    return 0x1p-53 * r.roundings < ERI_TRUSTED / 4 * fabs(r.sum.hi) ? r.sum.hi : 0;
}

#endif
