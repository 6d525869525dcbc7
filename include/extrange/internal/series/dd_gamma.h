/* The exponential and the gamma function to double-double accuracy. They are slow, and serve where
   the usual ones' errors would be magnified. */
#ifndef EXTRANGE_INTERNAL_SERIES_DD_GAMMA_H
#define EXTRANGE_INTERNAL_SERIES_DD_GAMMA_H

#include <extrange/internal/series/scaled_dd.h>

/* From here up, seven terms of Stirling's series are within 2^-110. */
#define ERI_DD_STIRLING 128.0

/* (e^x - 1) / x within 2^-102, for |x| <= 0.35. */
ERI_SERIES_RARE eri_dd eri_dd_exprel(eri_dd x)
{
    eri_dd sum = eri_dd_of(1);
    ERI_KEEP_LOOP
    for (int k = 23; k >= 2; k--)
        sum = eri_dd_add_d(eri_dd_mul(sum, eri_dd_div(x, eri_dd_of(k))), 1);
    return sum;
}

/* e^x within 2^-101 (1 + |x|), for |x| <= 2^40. */
ERI_SERIES_RARE eri_scaled eri_scaled_exp(eri_dd x)
{
    int64_t twos = 0;
    const eri_dd rest = eri_take_twos(x, &twos);
    return eri_scaled_shift(eri_dd_add_d(eri_dd_mul(rest, eri_dd_exprel(rest)), 1), twos);
}

/* (ln Gamma(y + h) - ln Gamma(y)) / h within 2^-100 of its size, where y and y + h are at least
   ERI_DD_STIRLING less 1. It follows eri_log_gamma_slope. */
ERI_SERIES_RARE eri_dd eri_dd_gamma_slope(eri_dd y, eri_dd h)
{
    const double divisors[] = {12, -360, 1260, -1680, 1188, -360360.0 / 691, 156};
    const eri_dd one = eri_dd_of(1), end = eri_dd_add(y, h);
    const eri_dd u = eri_dd_div(one, y), v = eri_dd_div(one, end), t = eri_dd_mul(h, u);
    eri_stow(&end);
    eri_stow(&t);
    eri_dd series = eri_dd_of(0), difference = series;
    ERI_KEEP_LOOP
    for (int i = 6; i >= 0; i--) {
        difference = eri_dd_add(eri_dd_mul(difference, eri_dd_mul(v, v)), series);
        series = eri_dd_add(eri_dd_mul(series, eri_dd_mul(u, u)),
                            eri_dd_div(one, eri_dd_of(divisors[i])));
    }
    const eri_dd inner =
        eri_dd_add(eri_dd_mul(eri_dd_mul(v, eri_dd_add(u, v)), difference), series);
    const eri_dd tail = eri_dd_mul(eri_dd_mul(u, v), inner);
    eri_stow(&tail);
    const eri_dd logrel = fabs(t.hi) < 0x1p-110 ? one : eri_dd_div(eri_log1p_rarely(t), t);
    const eri_dd rest =
        eri_dd_sub(eri_dd_mul(eri_dd_add_d(eri_dd_scale(u, -0.5), 1), logrel), tail);
    return eri_dd_add(eri_log1p_rarely(eri_dd_add_d(end, -1)), eri_dd_add_d(rest, -1));
}

/* Gamma(z) / Gamma(ERI_DD_STIRLING) within 2^-76, for |z| <= 2^19 that is no pole. */
ERI_SERIES_STEP eri_scaled eri_scaled_gamma(eri_dd z)
{
    const double lift = fmax(ceil(ERI_DD_STIRLING - z.hi), 0.0);
    eri_scaled product = eri_scaled_of(eri_dd_of(1));
    ERI_KEEP_LOOP
    for (int k = 0; k < (int)lift; k++)
        product = eri_scaled_mul(product, eri_scaled_shifted(z, k));
    const eri_dd h = eri_dd_add_d(z, lift - ERI_DD_STIRLING);
    eri_stow(&product);
    eri_stow(&h);
    const eri_dd log = eri_dd_mul(h, eri_dd_gamma_slope(eri_dd_of(ERI_DD_STIRLING), h));
    return eri_scaled_div(eri_scaled_exp(log), product);
}

#endif
