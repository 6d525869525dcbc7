/* Either series for any finite arguments, in double-double and a term at a time, with a bound on
   the error. About twenty times slower than series_block.h, it takes what that cannot. */
#ifndef EXTRANGE_MATH_SERIES_CAREFUL_H
#define EXTRANGE_MATH_SERIES_CAREFUL_H

#include <extrange/math/exp.h>
#include <extrange/math/series_wide.h>

/* Out of line, so that the common path stays small. */
#ifdef __CUDACC__
#define ERI_SERIES_RARE static __host__ __device__ __noinline__ __attribute__((unused))
#else
#define ERI_SERIES_RARE static __attribute__((noinline, unused))
#endif

/* The most terms spent on one result, over all the series tried for it. */
#define ERI_MAX_TERMS (1 << 22)

/* 2F1(a, b; c; x), or 1F1(a; c; x) without has_b. */
typedef struct {
    eri_dd a, b, x;
    double c;
    bool has_b;
} eri_series;

ER_INLINE er_t eri_series_nan(void)
{
    return eri_make((double)NAN, 0);
}

ER_INLINE bool eri_series_finite(double x)
{
    return fabs(x) < HUGE_VAL;
}

/* The k at which a + k is 0, or infinity. */
ER_INLINE double eri_vanishes_at(eri_dd a)
{
    return a.hi <= 0 && a.lo == 0 && a.hi == floor(a.hi) ? -a.hi : HUGE_VAL;
}

/* The degree of a series that is a polynomial, or infinity. */
ER_INLINE double eri_degree(eri_series s)
{
    return fmin(eri_vanishes_at(s.a), s.has_b ? eri_vanishes_at(s.b) : HUGE_VAL);
}

/* The transformations do not hold where c is 0 or a negative integer. */
ER_INLINE bool eri_transformable(double c)
{
    return eri_vanishes_at(eri_dd_of(c)) == HUGE_VAL;
}

ER_INLINE er_t eri_series_max(er_t a, er_t b)
{
    return er_lt(a, b) ? b : a;
}

/* A bound on |term j + 1 / term j| for every j >= k, by the rule of eri_add_block. There is none
   until the denominator has passed zero. */
ER_INLINE double eri_ratio_bound(eri_series s, double k)
{
    if (s.c + k <= 0)
        return HUGE_VAL;
    const er_t c = er_from_double(s.c + k), next = er_from_double(k + 1);
    const er_t a = er_from_double(fabs(s.a.hi + k + s.a.lo));
    const er_t b = er_from_double(s.has_b ? fabs(s.b.hi + k + s.b.lo) : 1);
    const er_t by_value = er_div(er_mul(a, b), er_mul(c, next));
    const er_t by_slope = er_div(s.has_b ? er_add(a, b) : b, er_add(c, next));
    const er_t largest =
        eri_series_max(eri_series_max(by_value, by_slope), er_from_double(s.has_b));
    return er_to_double(er_mul(largest, er_from_double(fabs(s.x.hi))));
}

ER_INLINE bool eri_rest_fits(eri_series s, double k, er_t size, er_t allowed)
{
    if (er_gt(size, allowed))
        return false;
    const double ratio = eri_ratio_bound(s, k);
    return ratio < 1 && er_le(er_mul(size, er_from_double(ratio / (1 - ratio))), allowed);
}

/* Term k + 1 from term k, within 2^-99. Clears *exact if anything may have been rounded. */
ER_INLINE eri_wide eri_next_term(eri_series s, eri_wide x, double k, eri_wide term, bool *exact)
{
    const eri_wide a = eri_wide_shifted(s.a, k), c = eri_wide_shifted(eri_dd_of(s.c), k);
    const eri_wide b = s.has_b ? eri_wide_shifted(s.b, k) : eri_wide_make(eri_dd_of(1), 0);
    const eri_dd upper = eri_dd_mul(a.frac, b.frac), p = eri_dd_mul(upper, x.frac);
    const eri_dd q = eri_dd_mul_d(c.frac, k + 1);
    const eri_dd top = eri_dd_mul(term.frac, p), next = eri_dd_div(top, q);
    *exact = *exact && a.frac.lo == 0 && b.frac.lo == 0 && c.frac.lo == 0 && x.frac.lo == 0 &&
             upper.lo == 0 && p.lo == 0 && q.lo == 0 && top.lo == 0 && next.lo == 0;
    return eri_wide_make(next, term.exp + a.exp + b.exp + x.exp - c.exp);
}

/* The sum within 2^-35 and the tolerance, or NaN. It takes the terms that it uses from *budget. */
ERI_SERIES_RARE er_t eri_sum_carefully(eri_series s, double tolerance, int *budget)
{
    const double degree = eri_degree(s);
    if (!eri_series_finite(s.a.hi) || !eri_series_finite(s.b.hi) ||
        eri_vanishes_at(eri_dd_of(s.c)) < degree ||
        (degree > *budget && !(eri_ratio_bound(s, *budget) < 1)))
        return eri_series_nan();

    const eri_wide x = eri_wide_make(s.x, 0);
    eri_wide term = eri_wide_make(eri_dd_of(1), 0), sum = term;
    er_t sizes = eri_wide_round(term);
    bool exact = true;
    double k = 0;
    while (k < degree) {
        if (*budget == 0)
            return eri_series_nan();
        --*budget;
        term = eri_next_term(s, x, k++, term, &exact);
        sum = eri_wide_add(sum, term);
        exact = exact && sum.frac.lo == 0;
        const er_t size = er_abs(eri_wide_round(term));
        sizes = er_add(sizes, size);
        /* The second limit ends a sum that has cancelled to nothing. */
        const er_t wanted = er_mul(er_abs(eri_wide_round(sum)), er_from_double(tolerance));
        if (eri_rest_fits(s, k, size, eri_series_max(wanted, er_ldexp(sizes, -110))))
            break;
    }
    const er_t error = er_mul(sizes, er_from_double(k * 0x1p-98)), result = eri_wide_round(sum);
    const bool trusted = (exact && k == degree) || er_le(er_ldexp(error, 35), er_abs(result));
    return trusted ? result : eri_series_nan();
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

#endif
