/* The formula of connection.h with all its factors in double-double, for where its two parts
   cancel: beside a zero of the function, or where a gamma function is near a pole. */
#ifndef EXTRANGE_INTERNAL_SERIES_DD_CONNECTION_H
#define EXTRANGE_INTERNAL_SERIES_DD_CONNECTION_H

#include <extrange/internal/series/connection.h>
#include <extrange/internal/series/dd_gamma.h>

/* ln r(j) / e, within 2^-96 of one more than the sizes of its logarithms. */
ER_INLINE eri_dd eri_dd_pair_slope(eri_series s, const eri_pairs *sum, eri_dd log_w)
{
    eri_stow(&s);
    eri_stow(&log_w);
    ERI_KEEP_LOOP
    for (int i = 0; i < 4; i++) {
        const eri_dd slope =
            eri_dd_gamma_slope(eri_pair_argument(s, sum, i), i == 3 ? eri_dd_neg(sum->e) : sum->e);
        log_w = eri_dd_add(log_w, i < 2 ? slope : eri_dd_neg(slope));
    }
    return log_w;
}

/* The sum, in whichever of its two forms cancels less. `size` is that of the parameters, to which
   the error of e is relative. */
ER_INLINE eri_estimate eri_dd_close_pairs(const eri_pairs *sum, eri_dd slope, double size)
{
    const eri_dd log_r = eri_dd_mul(sum->e, slope);
    const eri_scaled r = eri_scaled_exp(log_r);
    eri_stow(&r);
    eri_stow(&slope);
    const eri_dd plain_r =
        eri_dd_scale(r.frac, eri_pow2(r.exp)); /* as |e| <= 1/2, it is in range */
    const eri_dd quotient = fabs(log_r.hi) < 0.35
                                ? eri_dd_neg(eri_dd_mul(slope, eri_dd_exprel(log_r)))
                                : eri_dd_div(eri_dd_add_d(eri_dd_neg(plain_r), 1), sum->e);
    /* The slope's error is below 2^-96 of this, and it counts as one more rounding. */
    const double slope_size = 16 + fabs(slope.hi);
    const eri_scaled factor =
        eri_scaled_make(quotient, fabs(quotient.hi) + plain_r.hi * slope_size / 64, 0);
    eri_scaled total = eri_scaled_add(sum->plain, eri_scaled_mul(sum->weight, factor));
    eri_stow(&factor);
    eri_stow(&total);

    if (fabs(sum->e.hi) > 0x1p-60) {
        eri_scaled parts =
            eri_scaled_add(sum->first, eri_scaled_neg(eri_scaled_mul(sum->weight, r)));
        parts.size *= slope_size / 16 + 0x1p-13 * size / fabs(sum->e.hi);
        const eri_scaled apart =
            eri_scaled_add(sum->unpaired, eri_scaled_div(parts, eri_scaled_of(sum->e)));
        if (er_lt(eri_scaled_size(apart), eri_scaled_size(total)))
            total = apart;
    }
    const er_t error = er_div(eri_pairs_error(sum, total, factor), eri_scaled_value(total));
    const eri_estimate estimate = {total, fabs(er_to_double(error))};
    return estimate;
}

/* The function, for arguments that eri_sum_pairs takes. */
ERI_SERIES_STEP eri_estimate eri_dd_sum_near_one(eri_series s, eri_dd c_less_a, eri_dd c_less_b,
                                                 eri_dd log_w)
{
    eri_stow(&s);
    eri_stow(&c_less_a);
    eri_stow(&c_less_b);
    eri_stow(&log_w);
    eri_pairs sum;
    if (!eri_sum_pairs(&sum, s, c_less_a, c_less_b, ERI_DD_STIRLING, 0))
        return eri_no_estimate();
    eri_estimate result = eri_dd_close_pairs(&sum, eri_dd_pair_slope(s, &sum, log_w),
                                             fabs(c_less_a.hi) + fabs(s.b.hi));
    eri_stow(&result);
    const eri_dd z[] = {eri_dd_of(s.c), eri_dd_add_d(sum.excess, sum.m == 0), c_less_a, c_less_b};
    eri_scaled gamma[4];
    ERI_KEEP_LOOP
    for (int i = 0; i < 4; i++)
        gamma[i] = eri_scaled_gamma(z[i]);
    const eri_scaled above = eri_scaled_mul(gamma[0], gamma[1]);
    const eri_scaled below = eri_scaled_mul(gamma[2], gamma[3]);
    result.value = eri_scaled_mul(result.value, eri_scaled_div(above, below));
    result.error += 0x1p-73;
    return result;
}

#endif
