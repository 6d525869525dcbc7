/* The continued fractions and the series of the incomplete gamma and beta functions.

   The gamma function's are the limits of the beta function's as b grows with b x fixed, so two of
   the three serve both. */
#ifndef EXTRANGE_INTERNAL_FRACTION_H
#define EXTRANGE_INTERNAL_FRACTION_H

#include <extrange/internal/dd.h>

/* The most steps of two terms that a fraction may take. The middle of a distribution needs a few
   times the cube root of the smaller shape parameter. Above 2^53, a + n rounds in a pattern and the
   error grows with each step; this limit keeps it near 1e-12. */
#define ERI_FRACTION_STEPS (1 << 18)

/* 1 / (b1 + a2 / (b2 + a3 / (b3 + ...))), as the sum of the differences between its even
   convergents. While the terms are positive nothing cancels, and the value lies between any two
   neighbouring convergents. The one division of a step is not in a chain with the next step. */
typedef struct {
    double odd, even; /* the last two denominators */
    double product;   /* of the partial numerators */
    eri_dd sum;
} eri_fraction;

/* Takes in two terms and says whether the sum has converged. Nothing overflows while each a and
   each b^2 is below 2^195. */
ER_INLINE bool eri_fraction_step(eri_fraction *f, double a1, double b1, double a2, double b2)
{
    const double odd = eri_mad(b1, f->even, a1 * f->odd), even = eri_mad(b2, odd, a2 * f->even);
    const eri_dd sum = eri_fast_two_sum(f->sum.hi, f->product * (a1 * b2) / (even * f->even));
    f->sum = eri_dd_make(sum.hi, f->sum.lo + sum.lo);
    f->product *= a1 * a2;
    f->odd = odd;
    f->even = even;
    if (ERI_RARE(even > 0x1p200)) {
        f->odd *= 0x1p-200;
        f->even *= 0x1p-200;
        f->product *= 0x1p-400;
    }
    return fabs(f->product) <= 0x1p-54 * sum.hi * fabs(f->odd * f->even);
}

ER_INLINE eri_fraction eri_fraction_start(void)
{
    const eri_fraction f = {0, 1, 1, {0, 0}};
    return f;
}

/* Q(a, x) Gamma(a) / (x^a e^-x), by Legendre's fraction; for x >= a + 1. NaN past the limit. */
ER_INLINE double eri_upper_fraction(double a, double x)
{
    eri_fraction f = eri_fraction_start();
    const double gap = x - a;
    double n = 0, numerator = 1;
    for (int step = 0; step < ERI_FRACTION_STEPS; step++) {
        const double base = eri_mad(2, n, gap);
        if (eri_fraction_step(&f, numerator, base + 1, (n + 1) * (a - (n + 1)), base + 3))
            return f.sum.hi + f.sum.lo;
        n += 2;
        numerator = n * (a - n);
    }
    return (double)NAN;
}

/* A point x = 1 - y at or below the middle of a beta distribution. For a gamma distribution x is
   0, y is 1, and bx is the point. */
typedef struct {
    double a, x, y, bx;
    double gap; /* a y - b x, rounded once; at least -1 */
} eri_lower_point;

/* Term n + 1 of the fraction, for n >= 1; `lead` is a + n - 1. *inverse goes from
   1 / (a + 2n - 1) to 1 / (a + 2n + 1). */
ER_INLINE void eri_lower_term(const eri_lower_point *p, double n, double lead, double *inverse,
                              double *numerator, double *denominator)
{
    const double before = *inverse, below = p->a + (n - 1);
    *inverse = 1 / (p->a + (2 * n + 1));
    *numerator =
        n * (lead * before) * (eri_mad(below, p->x, p->bx) * before) * eri_mad(-n, p->x, p->bx);
    *denominator = eri_mad((p->a + n) * *inverse, eri_mad(n, 1 + p->y, p->gap + 1),
                           n * ((below + eri_mad(n, p->y, p->bx)) * before));
}

/* I_x(a, b) B(a, b) a / ((a + 1) x^a y^b), by DiDonato and Morris's fraction, in which `gap` holds
   all the cancellation. Its first level is scaled by (a + 1) / a. NaN past the limit. */
ER_INLINE double eri_lower_fraction(const eri_lower_point *p)
{
    eri_fraction f = eri_fraction_start();
    double n = 1, lead = p->a + 1, inverse = 1 / lead, a1 = 1, b1 = p->gap + 1, a2, b2;
    for (int step = 0; step < ERI_FRACTION_STEPS; step++) {
        eri_lower_term(p, n, lead, &inverse, &a2, &b2);
        if (eri_fraction_step(&f, a1, b1, a2, b2))
            return f.sum.hi + f.sum.lo;
        eri_lower_term(p, n + 1, p->a + n, &inverse, &a1, &b1);
        n += 2;
        lead = p->a + (n - 1);
    }
    return (double)NAN;
}

#endif
