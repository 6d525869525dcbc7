/* A hypergeometric series as data, and what its parameters tell about its terms. */
#ifndef EXTRANGE_INTERNAL_SERIES_TERMS_H
#define EXTRANGE_INTERNAL_SERIES_TERMS_H

#include <extrange/internal/gamma.h>
#include <extrange/internal/series/placement.h>

/* The most terms spent on one result, over all the series tried for it. */
#define ERI_MAX_TERMS (1 << 22)

/* A sum is returned only if a bound on its rounding errors is below this share of it. */
#define ERI_TRUSTED_BITS 35
#define ERI_TRUSTED (1.0 / (double)(INT64_C(1) << ERI_TRUSTED_BITS))

/* 2F1(a, b; c; x / over), or 1F1(a; c; x / over) without has_b. Every field is exact. */
typedef struct {
    eri_dd a, b, over;
    double c, x;
    bool has_b;
} eri_series;

ER_INLINE eri_series eri_kummer_series(eri_dd a, double c, double x)
{
    const eri_series s = {a, eri_dd_of(1), eri_dd_of(1), c, x, false};
    return s;
}

ER_INLINE eri_series eri_gauss_series(double a, double b, double c, double x)
{
    const eri_series s = {eri_dd_of(a), eri_dd_of(b), eri_dd_of(1), c, x, true};
    return s;
}

/* These are one instruction, where fmin and fmax may be calls. A NaN in x gives y. */
ER_INLINE double eri_smaller(double x, double y)
{
    return x < y ? x : y;
}

ER_INLINE double eri_larger(double x, double y)
{
    return x > y ? x : y;
}

/* The value, or NaN unless `error`, which is absolute, is within ERI_TRUSTED of it. */
ERI_SERIES_SHARED er_t eri_if_trusted(er_t value, er_t error)
{
    return er_lt(error, er_ldexp(er_abs(value), -ERI_TRUSTED_BITS)) ? value : eri_undefined();
}

/* The k at which a + k is 0, or infinity. */
ER_INLINE double eri_vanishes_at(eri_dd a)
{
    return a.hi <= 0 && a.lo == 0 && eri_is_integer(a.hi) ? -a.hi : HUGE_VAL;
}

/* The degree of a series that is a polynomial, or infinity. */
ER_INLINE double eri_degree(eri_series s)
{
    return eri_smaller(eri_vanishes_at(s.a), eri_vanishes_at(s.b));
}

/* Whether z is 0 or a negative integer. */
ER_INLINE bool eri_is_pole(eri_dd z)
{
    return eri_vanishes_at(z) != HUGE_VAL;
}

/* A bound on |term j + 1 / term j| for every j >= k, by the rule of eri_add_block. There is none
   until the denominator has passed zero, and an overflow only loosens it. */
ERI_SERIES_SHARED double eri_ratio_bound(const eri_series *s, double k)
{
    eri_forget_stowed();
    const double a = fabs(s->a.hi + k + s->a.lo), b = s->has_b ? fabs(s->b.hi + k + s->b.lo) : 1;
    const double c = s->c + k, next = k + 1;
    if (c <= 0)
        return HUGE_VAL;
    const double by_value = a / next * (b / c), by_slope = (s->has_b ? a + b : 1) / (c + next);
    return fabs(s->x / s->over.hi) * eri_larger(eri_larger(by_value, by_slope), s->has_b ? 1 : 0);
}

/* 1 if term * (r + r^2 + ...) < allowed, for r = p / q, else 0. A sign bit vectorises on processors
   where a comparison's result does not. */
ER_INLINE uint64_t eri_tail_fits(double term, double p, double q, double allowed)
{
    return eri_bits(eri_mad(allowed, p - q, term * p)) >> 63;
}

/* Whether the terms after term k, whose size is `size`, add up to less than `allowed`. */
ER_INLINE bool eri_rest_fits(const eri_series *s, double k, double size, double allowed)
{
    if (size > allowed)
        return false;
    const double ratio = eri_ratio_bound(s, k);
    return ratio < 1 && size * ratio <= allowed * (1 - ratio);
}

/* ln x within 2^-102, for positive finite x. */
ERI_SERIES_RARE eri_dd eri_log_rarely(er_t x)
{
    eri_forget_stowed();
    return eri_log_wide(x, HUGE_VAL);
}

ER_INLINE eri_dd eri_log_positive(double x)
{
    return eri_log_rarely(er_from_double(x));
}

/* ln(1 + x) within 2^-102, for finite x > -1. */
ERI_SERIES_RARE eri_dd eri_log1p_rarely(eri_dd x)
{
    eri_forget_stowed();
    return eri_dd_log1p(x, HUGE_VAL);
}

/* ln |Gamma(z)|, away from the poles. Its absolute error is 2^-50 plus 2^-101 of its size. */
ERI_SERIES_RARE eri_dd eri_log_abs_gamma(eri_dd z)
{
    eri_forget_stowed();
    bool negative = false;
    const eri_dd log = eri_log_gamma(z.hi > 0 ? z : eri_dd_add_d(eri_dd_neg(z), 1));
    return z.hi > 0 ? log : eri_dd_sub(eri_log_cosecant(z, &negative), log);
}

/* Whether Gamma(z) < 0, away from the poles. */
ERI_SERIES_SHARED bool eri_gamma_is_negative(eri_dd z)
{
    return z.hi < 0 && eri_is_odd(floor(z.hi)) != (eri_is_integer(z.hi) && eri_is_odd(floor(z.lo)));
}

/* sum * e^x, which may be in range where e^x is not. */
ER_INLINE er_t eri_sum_times_exp(er_t sum, eri_dd x)
{
    if (ERI_RARE(!(fabs(x.hi) <= 0x1p60)))
        return er_mul(sum, eri_exp(x.hi));
    int64_t twos = sum.exp;
    const double fraction = eri_exp_fraction(x, &twos);
    return eri_normalize(sum.frac * fraction, twos);
}

/* The same, out of line. */
ERI_SERIES_RARE er_t eri_times_exp_rarely(er_t sum, eri_dd x)
{
    eri_forget_stowed();
    return eri_sum_times_exp(sum, x);
}

/* The series times e^log, negated if `negative`. */
typedef struct {
    eri_series series;
    eri_dd log;
    bool negative;
} eri_form;

ER_INLINE er_t eri_form_value(eri_form form, er_t sum)
{
    return eri_times_exp_rarely(form.negative && !er_iszero(sum) ? er_neg(sum) : sum, form.log);
}

#endif
