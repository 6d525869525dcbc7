/* 1F1(a; c; x) for x > 0 and an a just beside -n, by interpolation in a.

   Beyond the polynomial's zeros the function is that polynomial plus a part proportional to a + n,
   and the recurrence in c magnifies its errors by 1 / |a + n|. So that recurrence is run a step to
   either side of -n, and the recurrence in the degree gives the value between.

   Each part is a sine or cosine of pi a, times a factor whose logarithm has a slope below 28. So a
   parabola through the three values errs by less than 2^-37 of the outer ones, times the share of a
   step that a lies from -n. */
#ifndef EXTRANGE_INTERNAL_SERIES_NEAR_POLYNOMIAL_H
#define EXTRANGE_INTERNAL_SERIES_NEAR_POLYNOMIAL_H

#include <extrange/internal/series/degree_recurrence.h>
#include <extrange/internal/series/lower_recurrence.h>

#define ERI_POLYNOMIAL_STEP 0x1p-24

/* Below this degree, a sum with more bits is as quick. */
#define ERI_POLYNOMIAL_LEAST 512

/* The function times e^shift, within 3 ERI_TRUSTED, or NaN. c must be no pole. */
ERI_SERIES_STEP er_t eri_hyp1f1_near_polynomial(eri_dd a, double c, double x, double shift)
{
    const double whole = rint(a.hi), share = eri_dd_add_d(a, -whole).hi / ERI_POLYNOMIAL_STEP;
    if (!(whole <= -ERI_POLYNOMIAL_LEAST && share != 0 && fabs(share) <= 0.5 && c > -1 &&
          c <= 0x1p20 && x >= -whole))
        return eri_undefined();

    er_t total = eri_make(0, 0), sizes = total;
    eri_stow(&total);
    eri_stow(&sizes);
    ERI_KEEP_LOOP
    for (int side = -1; side <= 1 && !er_isnan(total); side += 2) {
        const er_t value =
            eri_recur_in_dd(eri_two_sum(whole, side * ERI_POLYNOMIAL_STEP), c, x, shift);
        const er_t part = er_mul(value, er_from_double(share * (share + side) / 2));
        total = er_add(total, part);
        sizes = er_add(sizes, er_abs(part));
    }
    if (er_isnan(total))
        return total;

    int budget = ERI_MAX_TERMS;
    const er_t polynomial = eri_sum_by_degree(eri_kummer_series(eri_dd_of(whole), c, x), &budget);
    const er_t part = eri_times_exp_rarely(er_mul(polynomial, er_from_double(1 - share * share)),
                                           eri_dd_of(shift));
    total = er_add(total, part);
    sizes = er_add(er_mul(sizes, er_from_double(1.5)), er_abs(part));
    return er_lt(sizes, er_mul(er_abs(total), er_from_double(3))) ? total : eri_undefined();
}

#endif
