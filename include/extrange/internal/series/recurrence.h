/* A linear recurrence on two numbers, with a bound on its error.

   Each step adds rounding errors, which later steps multiply as they do the numbers. Bounding their
   absolute values would grow exponentially where the solution oscillates. So the bound is kept as
   sums of their squares and products, which the steps transform exactly. */
#ifndef EXTRANGE_INTERNAL_SERIES_RECURRENCE_H
#define EXTRANGE_INTERNAL_SERIES_RECURRENCE_H

#include <extrange/internal/series/terms.h>

/* The numbers are u and v, times 2^exp. The last three fields are the sums, over all the errors
   made so far, of the squares and the product of what each has become in u and v. They are in units
   of one rounding. */
typedef struct {
    eri_dd u, v;
    int64_t exp;
    double uu, uv, vv;
} eri_recurrence;

/* Keeps the sums within 2^-400 and 2^400, so a step may change the sizes by up to 2^250. */
ERI_SERIES_STEP void eri_rescale(eri_recurrence *y)
{
    const double squares = y->uu + y->vv;
    if (!ERI_RARE(squares > 0x1p400 || squares < 0x1p-400))
        return;
    const int64_t shift = ((int64_t)(eri_bits(squares) >> 52 & 0x7ff) - 1023) / 2;
    const double scale = eri_pow2(-shift);
    y->u = eri_dd_scale(y->u, scale);
    y->v = eri_dd_scale(y->v, scale);
    y->exp += shift;
    y->uu *= scale * scale;
    y->uv *= scale * scale;
    y->vv *= scale * scale;
}

/* The new sum of squares for p u + q v, which brings an error of size `fresh`. The margin keeps it
   an upper bound where its own terms cancel. */
ERI_SERIES_STEP double eri_error_squares(const eri_recurrence *y, double p, double q, double fresh)
{
    const double squares = eri_mad(p * p, y->uu, q * q * y->vv);
    return eri_mad(1 + 0x1p-47, squares, eri_mad(2 * p * q, y->uv, fresh * fresh));
}

/* A three-term step: v takes u's place, and u becomes (p u + q v) / lower, within 2^-100 of the
   sizes that it combines. p was added up from parts of size p_size. */
ERI_SERIES_STEP void eri_recur(eri_recurrence *y, eri_dd p, double p_size, eri_dd q, eri_dd lower)
{
    const double inverse = 1 / lower.hi, of_u = p.hi * inverse, of_v = q.hi * inverse;
    const double fresh = fabs(p_size * inverse * y->u.hi) + fabs(of_v * y->v.hi);
    const double uu = eri_error_squares(y, of_u, of_v, fresh);
    y->uv = of_u * y->uu + of_v * y->uv;
    y->vv = y->uu;
    y->uu = uu;

    const eri_dd sum = eri_dd_add(eri_dd_mul(p, y->u), eri_dd_mul(q, y->v));
    y->v = y->u;
    y->u = eri_dd_div(sum, lower);
    eri_rescale(y);
}

/* A bound on u's relative error, in units of one rounding, after `count` errors have been made. It
   is the Cauchy-Schwarz inequality. */
ERI_SERIES_STEP double eri_recurrence_error(const eri_recurrence *y, double count)
{
    return sqrt(count * y->uu) / fabs(y->u.hi);
}

#endif
