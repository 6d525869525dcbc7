/* What the incomplete gamma and beta functions share around their fractions. */
#ifndef EXTRANGE_INTERNAL_PREFACTOR_H
#define EXTRANGE_INTERNAL_PREFACTOR_H

#include <extrange/internal/domain.h>
#include <extrange/internal/exp.h>
#include <extrange/internal/fraction.h>

/* Below this shape parameter the lower integral can be so near 1 that the upper one needs a formula
   of its own. From it up, taking one from 1 loses less than four bits. */
#define ERI_SMALL_SHAPE 0.5

/* Settles a result from the logarithm of a prefactor alone, where it can: the tail is too small to
   matter, or terms as large as `magnitude` have cancelled and left an error above 2^-36.
   `complement` asks for 1 less the tail. What is not settled cannot overflow a fraction. */
ER_INLINE bool eri_settled(eri_dd log, double magnitude, bool complement, er_t *result)
{
    /* What multiplies the prefactor is below e^800. */
    const bool negligible = eri_mad(magnitude, 0x1p-96, log.hi) < (complement ? -1000 : -0x1p59);
    *result = negligible ? eri_certainty(complement) : eri_undefined();
    return negligible || !(magnitude <= 0x1p65);
}

/* factor * e^log, or 1 less that. The factor is positive or NaN. */
ER_INLINE er_t eri_tail(er_t factor, eri_dd log, bool complement)
{
    const er_t tail = eri_at_most_one(eri_times_exp(factor, log));
    return complement ? eri_complement(tail) : tail;
}

/* (1 - J) / a for a small shape, without cancellation as a goes to zero, where
   J = e^(a slope) / Gamma(1 + a) (1 + a sum over n >= 1 of (1 - b)_n x^n / (n! (a + n))).
   With x <= 0.6 and bx <= 1.5 the sum takes fewer than 80 terms. */
ER_INLINE double eri_small_shape(const eri_lower_point *p, double slope)
{
    double n = 0, term = 1, sum = 0;
    do {
        n += 1;
        term *= p->x - p->bx / n;
        sum += term / (p->a + n);
    } while (fabs(term) > 0x1p-56);
    const double power = slope * eri_exprel(p->a * slope);
    const double gamma = ERI_POLYNOMIAL(inverse_gamma, p->a);
    return -eri_mad(eri_mad(p->a, power, 1), eri_mad(eri_mad(p->a, gamma, 1), sum, gamma), power);
}

#endif
