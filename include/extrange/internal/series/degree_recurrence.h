/* A polynomial 1F1 or 2F1, by the recurrence in its degree. With y(k) for the polynomial whose
   upper parameter is -k,

     1F1:  (c + k) y(k + 1) = (c + 2k - x) y(k) - k y(k - 1)
     2F1:  (c + k) y(k + 1) = (c + 2k - (b + k) x) y(k) - k (1 - x) y(k - 1).

   It is stable where the classical orthogonal polynomials oscillate, and unstable for many other
   arguments. A bound on the error tells which. */
#ifndef EXTRANGE_INTERNAL_SERIES_DEGREE_RECURRENCE_H
#define EXTRANGE_INTERNAL_SERIES_DEGREE_RECURRENCE_H

#include <extrange/internal/series/terms.h>

/* y(k) and y(k - 1) times 2^-exp. Each step adds an error below 2^-100 of the sizes that it
   combines, and later steps multiply it as they do y. The last three fields are the sums, over the
   steps so far, of the squares and the product of what that has become in each, in units of 2^-100.
   Bounding absolute values instead would grow exponentially where y oscillates. */
typedef struct {
    eri_dd now, before;
    int64_t exp;
    double now_now, now_before, before_before;
} eri_recurrence;

/* To (p y(k) + q y(k - 1)) / lower, where p was added up from parts of size p_size. */
ERI_SERIES_STEP void eri_recur(eri_recurrence *y, eri_dd p, double p_size, eri_dd q, eri_dd lower)
{
    const double inverse = 1 / lower.hi, u = p.hi * inverse, v = q.hi * inverse;
    const double fresh = fabs(p_size * inverse * y->now.hi) + fabs(v * y->before.hi);
    const double squares = u * u * y->now_now + v * v * y->before_before;
    const double mixed = u * y->now_now + v * y->now_before;
    y->before_before = y->now_now;
    /* The margin keeps this an upper bound where its own terms cancel. */
    y->now_now = (1 + 0x1p-47) * squares + 2 * u * v * y->now_before + fresh * fresh;
    y->now_before = mixed;

    const eri_dd sum = eri_dd_add(eri_dd_mul(p, y->now), eri_dd_mul(q, y->before));
    y->before = y->now;
    y->now = eri_dd_div(sum, lower);

    const double larger = y->now_now + y->before_before;
    if (ERI_RARE(larger > 0x1p200 || larger < 0x1p-200)) {
        const int64_t shift = er_from_double(larger).exp / 2;
        const double scale = eri_pow2(-shift);
        y->now = eri_dd_scale(y->now, scale);
        y->before = eri_dd_scale(y->before, scale);
        y->exp += shift;
        y->now_now *= scale * scale;
        y->now_before *= scale * scale;
        y->before_before *= scale * scale;
    }
}

/* The value within ERI_TRUSTED, or NaN. The series must have two terms or more, and no pole. */
ERI_SERIES_RARE er_t eri_sum_by_recurrence(eri_series s, int *budget)
{
    const double degree = eri_degree(s);
    const eri_dd b = degree == eri_vanishes_at(s.a) ? s.b : s.a;
    /* Within these limits a step changes the sizes by less than 2^250. */
    if (degree > *budget || s.over.hi != 1 || s.over.lo != 0 ||
        fabs(b.hi) + fabs(s.c) + fabs(s.x) > 0x1p60 || fabs(s.c) + fabs(b.hi * s.x) < 0x1p-100)
        return eri_undefined();
    *budget -= (int)degree;

    const eri_dd rest = eri_two_sum(1, s.has_b ? -s.x : 0);
    /* Everything is taken times c, which may be too small to divide by. */
    const eri_dd bx = eri_dd_mul_d(b, s.x);
    const double size = fabs(s.c) + fabs(bx.hi);
    eri_recurrence y = {eri_dd_add_d(eri_dd_neg(bx), s.c), eri_dd_of(s.c), 0, size * size, 0, 0};
    for (int i = 1; i < (int)degree; i++) {
        const double k = i;
        const eri_dd plus = eri_two_sum(s.c, 2 * k);
        const eri_dd minus = eri_dd_mul_d(eri_dd_add_d(b, s.has_b ? k : 0), s.x);
        eri_recur(&y, eri_dd_sub(plus, minus), fabs(plus.hi) + fabs(minus.hi),
                  eri_dd_mul_d(rest, -k), eri_two_sum(s.c, k));
    }
    /* By the Cauchy-Schwarz inequality. */
    const double error = 0x1p-100 * sqrt(degree * y.now_now);
    if (!(error < ERI_TRUSTED * fabs(y.now.hi)))
        return eri_undefined();
    return er_div(eri_normalize(y.now.hi, y.exp), er_from_double(s.c));
}

#endif
