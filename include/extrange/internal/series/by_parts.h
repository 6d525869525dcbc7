/* 2F1(-m, 1; c; z) for c < 1 and 0 < z < 1, where m z is large and the series alternates. Pfaff's
   transformation brings (a, 1; c; x) with x < 0 to this form.

   With y = 1 - z and p = 2 - c, the function F(c) is c - 1 times the finite part of the integral of
   g(s) = s^-p (y + z s)^m from 0 to 1. Integration by parts gives

     F(c) = (c - 1) (1 - y F(c - 1)) / ((m + c - 1) z),

   which unrolls into terms of one sign. What is left holds an F at a lower c. To bound that, take
   the finite part up to r = p y / (m z) round a circle: it is at most pi g(r) / |sin(pi c)|. From r
   on, g falls and then rises to 1. So |F| < 2 p wherever that first part is below 1. */
#ifndef EXTRANGE_INTERNAL_SERIES_BY_PARTS_H
#define EXTRANGE_INTERNAL_SERIES_BY_PARTS_H

#include <extrange/internal/series/gauss_forms.h>

/* Each term is at most half the last, and p is below 2^20. So the rest is below 2^-50. */
#define ERI_PARTS_TERMS 72

/* The function within 2^-46, or NaN. */
ERI_SERIES_RARE er_t eri_hyp2f1_by_parts(double a, double c, double x)
{
    const double m = x < 0 ? a - c : -a, z = x < 0 ? x / (x - 1) : x;
    const double p = 2 - c + ERI_PARTS_TERMS, off_pole = fabs(c - rint(c));
    if (!(c < 1 && off_pole > 0 && x < 1 && p <= 0x1p20 && m * z >= 3 * p && m <= 0x1p53))
        return eri_undefined();
    const double log_g =
        p * (1 + eri_log_positive(m * z / p).hi) - (m - p) * fabs(eri_log_distance(x).hi);
    if (!(log_g + 1 < eri_log_positive(off_pole).hi))
        return eri_undefined();

    const double top = m + c - 1, y_over_z = x < 0 ? -1 / x : (1 - x) / x;
    double sum = 1;
    ERI_KEEP_LOOP
    for (int k = ERI_PARTS_TERMS - 1; k > 0; k--)
        sum = eri_mad(sum, y_over_z * (k + 1 - c) / (top - k), 1);
    return er_div(er_from_double(sum * (c - 1) / top), er_from_double(fabs(x)));
}

#endif
