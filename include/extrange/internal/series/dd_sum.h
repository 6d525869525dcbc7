/* Either series for any finite arguments, in double-double and a term at a time, with a bound on
   the error. Several times slower than unscaled_sum.h, it takes what that cannot. */
#ifndef EXTRANGE_INTERNAL_SERIES_DD_SUM_H
#define EXTRANGE_INTERNAL_SERIES_DD_SUM_H

#include <extrange/internal/series/scaled_dd.h>
#include <extrange/internal/series/terms.h>

/* The estimate's value, or NaN unless its error is within ERI_TRUSTED. */
ER_INLINE er_t eri_trusted_value(eri_estimate x)
{
    return x.error <= ERI_TRUSTED ? eri_scaled_value(x.value) : eri_undefined();
}

/* term * x (a + k) (b + k) / (lower * (k + 1)), within 2^-99. */
ERI_SERIES_SHARED eri_scaled eri_next_term(const eri_series *s, eri_scaled x, eri_scaled lower,
                                           double k, eri_scaled term)
{
    eri_forget_stowed();
    const eri_scaled a = eri_scaled_shifted(s->a, k);
    eri_dd p = eri_dd_mul(a.frac, x.frac);
    int64_t exponent = term.exp + a.exp + x.exp - lower.exp;
    if (s->has_b) {
        const eri_scaled b = eri_scaled_shifted(s->b, k);
        p = eri_dd_mul(p, b.frac);
        exponent += b.exp;
    }
    const eri_dd next = eri_dd_mul(term.frac, eri_dd_div(p, eri_dd_mul_d(lower.frac, k + 1)));
    return eri_scaled_make(next, fabs(next.hi), exponent);
}

/* The error leaves out the tolerance. *sizes becomes the sum of the terms' sizes, or NaN if the
   series has a pole or is too long. It takes the terms that it uses from *budget. */
ERI_SERIES_RARE eri_estimate eri_sum_in_dd(eri_series s, double tolerance, int *budget, er_t *sizes)
{
    eri_stow(&s);
    *sizes = eri_undefined();
    const double degree = eri_degree(s), most = *budget;
    if (!eri_is_finite(s.a.hi) || !eri_is_finite(s.b.hi) ||
        eri_vanishes_at(eri_dd_of(s.c)) < degree ||
        (degree > most && !(eri_ratio_bound(&s, most) < 1)))
        return eri_no_estimate();

    const eri_scaled x = eri_scaled_div(eri_scaled_of(eri_dd_of(s.x)), eri_scaled_of(s.over));
    eri_scaled term = eri_scaled_of(eri_dd_of(1)), sum = term;
    eri_stow(&x);
    eri_stow(&sum);
    double k = 0;
    bool done = degree == 0;
    while (!done && k < most) {
        term = eri_next_term(&s, x, eri_scaled_of(eri_two_sum(s.c, k)), k, term);
        sum = eri_scaled_add(sum, term);
        /* The second limit ends a sum that has cancelled to nothing. */
        const double wanted = tolerance * fabs(sum.frac.hi), noise = 0x1p-110 * sum.size;
        done = ++k == degree ||
               eri_rest_fits(&s, k, eri_scaled_share(term, sum), wanted > noise ? wanted : noise);
    }
    *budget -= (int)k;
    if (!done)
        return eri_no_estimate();
    *sizes = eri_scaled_size(sum);
    const eri_estimate estimate = {sum, k * 0x1p-98 * sum.size / fabs(sum.frac.hi)};
    return estimate;
}

#endif
