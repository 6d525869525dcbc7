/* A polynomial 1F1 or 2F1, by the recurrence in its degree. With y(k) for the polynomial whose
   upper parameter is -k,

     1F1:  (c + k) y(k + 1) = (c + 2k - x) y(k) - k y(k - 1)
     2F1:  (c + k) y(k + 1) = (c + 2k - (b + k) x) y(k) - k (1 - x) y(k - 1).

   It is stable where the classical orthogonal polynomials oscillate, and unstable for many other
   arguments. A bound on the error tells which. */
#ifndef EXTRANGE_INTERNAL_SERIES_DEGREE_RECURRENCE_H
#define EXTRANGE_INTERNAL_SERIES_DEGREE_RECURRENCE_H

#include <extrange/internal/series/recurrence.h>

/* The value within ERI_TRUSTED, or NaN. The series must have two terms or more, and no pole. */
ERI_SERIES_RARE er_t eri_sum_by_degree(eri_series s, int *budget)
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
    if (!(0x1p-100 * eri_recurrence_error(&y, degree) < ERI_TRUSTED))
        return eri_undefined();
    return er_div(eri_normalize(y.u.hi, y.exp), er_from_double(s.c));
}

#endif
