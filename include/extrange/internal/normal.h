/* The upper tail of the standard normal distribution, and its inverse. */
#ifndef EXTRANGE_INTERNAL_NORMAL_H
#define EXTRANGE_INTERNAL_NORMAL_H

#include <extrange/internal/domain.h>
#include <extrange/internal/exp.h>
#include <extrange/internal/log.h>

/* e^(z^2 / 2) P(Z >= z), for finite z >= 0. */
ER_INLINE double eri_scaled_normal_tail(double z)
{
    return ERI_POLYNOMIAL(mills, (z - ERI_MILLS_CENTRE) / (z + ERI_MILLS_CENTRE)) / (z + 1);
}

ER_INLINE er_t eri_normal_tail(double z)
{
    const double size = fabs(z);
    if (ERI_RARE(size > 0x1p31))
        return eri_certainty(z < 0);
    if (ERI_RARE(!(size > 0x1p-20)))
        return er_from_double(0.5 - z / ERI_SQRT_2PI);
    const er_t tail =
        eri_times_exp(er_from_double(eri_scaled_normal_tail(size)), eri_two_prod(-0.5 * z, z));
    return z > 0 ? tail : eri_complement(tail);
}

/* For positive p up to 1/2 - ERI_QUANTILE_MIDDLE. An error in s = sqrt(-2 ln p) passes to z at
   nearly its own size, so a logarithm in one double will do. */
ER_INLINE double eri_normal_far_quantile(er_t p)
{
    const double log_p = eri_log_quick(p), s = sqrt(-2 * log_p);
    if (s <= ERI_QUANTILE_FAR)
        return s - ERI_POLYNOMIAL(tail_above, s - 2) / ERI_POLYNOMIAL(tail_below, s - 2);
    /* This guess is within 2e-4, and a step of Halley's method on ln P(Z >= z) - ln p leaves the
       cube of that over 4 z^2. */
    const double z = s - eri_log_quick(er_from_double(ERI_SQRT_2PI * s)) / s;
    const double scaled = eri_scaled_normal_tail(z), mills = ERI_SQRT_2PI * scaled;
    const double excess = fma(-0.5 * z, z, -log_p) + eri_log_quick(er_from_double(scaled));
    return z + excess * mills / eri_mad(0.5 * excess, eri_mad(-z, mills, 1), 1);
}

ER_INLINE double eri_normal_tail_inverse(er_t p)
{
    if (ERI_RARE(!eri_has_finite_log(&p)))
        return p.frac == 0 ? HUGE_VAL : (double)NAN;
    if (ERI_RARE(p.exp >= 0))
        return p.exp == 0 && p.frac == 1 ? -HUGE_VAL : (double)NAN;
    const double near = p.frac * eri_pow2(p.exp < -64 ? -64 : p.exp), offset = 0.5 - near;
    if (fabs(offset) <= ERI_QUANTILE_MIDDLE) {
        const double t = (ERI_QUANTILE_MIDDLE - offset) * (ERI_QUANTILE_MIDDLE + offset);
        return offset * ERI_POLYNOMIAL(middle_above, t) / ERI_POLYNOMIAL(middle_below, t);
    }
    return copysign(eri_normal_far_quantile(offset > 0 ? p : er_from_double(1 - near)), offset);
}

#endif
