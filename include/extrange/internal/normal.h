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

/* For 0 < p <= 1/4, by Halley's method on ln P(Z >= z) - ln p. The first guess is within 0.14, and
   each step cubes the error. */
ER_INLINE double eri_normal_far_quantile(er_t p)
{
    const double log_p = eri_log(p), root = sqrt(-2 * log_p);
    double z = root - eri_log(er_from_double(ERI_SQRT_2PI * root)) / root;
    ERI_KEEP_LOOP
    for (int step = 0; step < 3; step++) {
        const double scaled = eri_scaled_normal_tail(z), mills = ERI_SQRT_2PI * scaled;
        const double excess = fma(-0.5 * z, z, -log_p) + eri_log(er_from_double(scaled));
        z += excess * mills / eri_mad(0.5 * excess, eri_mad(-z, mills, 1), 1);
    }
    return z;
}

ER_INLINE double eri_normal_tail_inverse(er_t p)
{
    p = eri_plain(p);
    const double near = er_to_double(p), offset = 0.5 - near;
    if (!(p.frac >= 0 && near <= 1))
        return (double)NAN;
    if (p.frac == 0 || near == 1)
        return copysign(HUGE_VAL, offset);
    if (fabs(offset) < 0.25)
        return offset * ERI_POLYNOMIAL(quantile, offset * offset);
    return copysign(eri_normal_far_quantile(offset > 0 ? p : eri_complement(p)), offset);
}

#endif
