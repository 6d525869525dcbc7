/* Legendre functions, by the recurrence in the order, from m = n downwards.

   With x = cos t and c(m) = (n - m) (n + m + 1), the function is Q(m) / sqrt(W(m)), where

       Q(m - 1) = 2 m cot t Q(m) - c(m) Q(m + 1),      Q(n) = sin^n t,
       W(m - 1) = c(m - 1) W(m),                       W(n) = 4^n / ((n + 1/2) C(2n, n)).

   The coefficients are exact integers, so a step has no root and no division. Downwards the
   function grows and then oscillates, which keeps the recurrence stable. The recurrence in the
   degree would lose n^2 ulp near the poles; here the largest error is the rounding of cot t, which
   costs at most n * 2^-53.

   Q and W are plain doubles with an exponent beside them, rescaled once in ERI_LEGENDRE_RUN steps.
 */
#ifndef EXTRANGE_INTERNAL_LEGENDRE_H
#define EXTRANGE_INTERNAL_LEGENDRE_H

#include <extrange/internal/dd.h>
#include <extrange/internal/domain.h>
#include <extrange/legendre.h>

/* Up to degree 2^20 a step multiplies W by at most 2^40, and Q by at most 2^48, as |cot t| <= 2^26.
   A run starts with Q near 2^ERI_LEGENDRE_LEVEL, so it cannot overflow, and the orders that are
   proportional to x stay normal however small x is. */
enum { ERI_LEGENDRE_RUN = 16, ERI_LEGENDRE_LEVEL = 200 };

/* What depends on the order m alone. W(m) is weight * 4^-exp. */
typedef struct {
    double twice_m, c, weight;
    int64_t exp;
} eri_legendre_row;

/* What depends on x too. Q(m) is value * 2^exp, and Q(m + 1) is above * 2^exp. */
typedef struct {
    double cot, value, above;
    int64_t exp;
} eri_legendre_column;

/* The e for which 2^e <= x < 2^(e + 1), for a positive normal x. */
ER_INLINE int64_t eri_exponent_of(double x)
{
    return (int64_t)((eri_bits(x) & ERI_EXPONENT_BITS) >> 52) - 1023;
}

/* 4^n / C(2n, n), within 8 ulp. */
ER_INLINE double eri_central_ratio(int n)
{
    if (n < 32) {
        double evens = 1, odds = 1;
        for (int k = 1; k <= n; k++) {
            evens *= 2 * k;
            odds *= 2 * k - 1;
        }
        return evens / odds;
    }
    /* The square's asymptotic series, whose next term is below 2^-57. */
    const double z = n + 0.25, w = 1 / (z * z);
    const double series =
        1 + w * (0x1p-5 + w * (-9 * 0x1p-11 + w * (153 * 0x1p-16 - w * 21429 * 0x1p-23)));
    return sqrt(0x1.921fb54442d18p+1 * z * series);
}

/* base^n for 2^-53 <= base <= 1. Double-doubles keep the error from growing with n. */
ER_INLINE er_t eri_whole_power(eri_dd base, int n)
{
    eri_dd power = eri_dd_of(1);
    int64_t twos = 0;
    for (int bit = (int)eri_exponent_of(n | 1); bit >= 0; bit--) {
        power = eri_dd_mul(power, power);
        if (n >> bit & 1)
            power = eri_dd_mul(power, base);
        const int64_t shift = eri_exponent_of(power.hi);
        power = eri_dd_scale(power, eri_pow2(-shift));
        twos = 2 * twos + shift;
    }
    return eri_make(power.hi, twos);
}

ER_INLINE eri_legendre_row eri_legendre_first_row(int n)
{
    const eri_legendre_row row = {2.0 * n, 0, eri_central_ratio(n) / (n + 0.5), 0};
    return row;
}

/* Outside [-1, 1] the column stays NaN. At a pole it stays zero, which is right but for order 0. */
ER_INLINE eri_legendre_column eri_legendre_first_column(int n, double x)
{
    eri_legendre_column column = {0, fabs(x) == 1 ? 0 : (double)NAN, 0, 0};
    if (ERI_RARE(!(fabs(x) < 1)))
        return column;
    const eri_dd square = eri_dd_add_d(eri_two_prod(x, -x), 1);
    const double root = sqrt(square.hi);
    const eri_dd sine = eri_dd_make(root, (fma(-root, root, square.hi) + square.lo) / (2 * root));
    const er_t power = eri_whole_power(sine, n);
    column.cot = eri_dd_div(eri_dd_of(x), sine).hi;
    column.value = power.frac * eri_pow2(ERI_LEGENDRE_LEVEL);
    column.exp = power.exp - ERI_LEGENDRE_LEVEL;
    return column;
}

/* Order 0 at x = 1 or -1. */
ER_INLINE er_t eri_legendre_at_pole(int n, double x)
{
    return er_from_double((n % 2 ? x : 1) * sqrt(n + 0.5));
}

ER_INLINE void eri_legendre_next_row(eri_legendre_row *row)
{
    row->c += row->twice_m;
    row->twice_m -= 2;
    row->weight *= row->c;
}

/* Takes a row and `width` columns, which share their x, from order m to m - 1. */
ER_INLINE void eri_legendre_step(eri_legendre_row *row, eri_legendre_column *columns, int width)
{
    const double lead = row->twice_m * columns->cot;
    for (int i = 0; i < width; i++) {
        eri_legendre_column *const column = &columns[i];
        const double below = eri_mad(lead, column->value, -row->c * column->above);
        column->above = column->value;
        column->value = below;
    }
    eri_legendre_next_row(row);
}

ER_INLINE void eri_legendre_rescale_row(eri_legendre_row *row)
{
    const int64_t half = eri_exponent_of(row->weight) / 2;
    row->weight *= eri_pow2(-2 * half);
    row->exp -= half;
}

ER_INLINE void eri_legendre_rescale(eri_legendre_row *row, eri_legendre_column *columns, int width)
{
    for (int i = 0; i < width; i++) {
        eri_legendre_column *const column = &columns[i];
        /* The 1 keeps the shift in range for a column of zeros. */
        const double size = fabs(column->value) + fabs(column->above) + 1;
        const int64_t shift = eri_exponent_of(size) - ERI_LEGENDRE_LEVEL;
        column->value *= eri_pow2(-shift);
        column->above *= eri_pow2(-shift);
        column->exp += shift;
    }
    eri_legendre_rescale_row(row);
}

/* Takes any number of steps, and leaves room for a whole run. */
ER_INLINE void eri_legendre_descend(eri_legendre_row *row, eri_legendre_column *columns, int width,
                                    int steps)
{
    for (; steps >= ERI_LEGENDRE_RUN; steps -= ERI_LEGENDRE_RUN) {
        for (int i = 0; i < ERI_LEGENDRE_RUN; i++)
            eri_legendre_step(row, columns, width);
        eri_legendre_rescale(row, columns, width);
    }
    for (; steps > 0; steps--)
        eri_legendre_step(row, columns, width);
    eri_legendre_rescale(row, columns, width);
}

/* 1 / sqrt(weight). */
ER_INLINE double eri_legendre_factor(const eri_legendre_row *row)
{
#ifdef __CUDA_ARCH__
    return rsqrt(row->weight);
#else
    return 1 / sqrt(row->weight);
#endif
}

ER_INLINE er_t eri_legendre_value(const eri_legendre_row *row, const eri_legendre_column *column)
{
    return eri_normalize(column->value * eri_legendre_factor(row), column->exp + row->exp);
}

ER_INLINE er_t eri_legendre(double n, double m, double x)
{
    n = eri_as_count(n);
    m = eri_as_count(m);
    if (!(eri_is_count(n) && n <= ER_LEGENDRE_MAX_DEGREE && eri_is_count(m) && fabs(x) <= 1))
        return eri_undefined();
    if (m > n)
        return eri_make(0, 0);
    if (fabs(x) == 1)
        return m == 0 ? eri_legendre_at_pole((int)n, x) : eri_make(0, 0);
    eri_legendre_row row = eri_legendre_first_row((int)n);
    eri_legendre_column column = eri_legendre_first_column((int)n, x);
    eri_legendre_descend(&row, &column, 1, (int)(n - m));
    return eri_legendre_value(&row, &column);
}

#endif
