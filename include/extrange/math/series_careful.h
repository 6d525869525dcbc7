/* Either series for any finite arguments, in double-double and a term at a time, with a bound on
   the error. Many times slower than series_block.h, it takes what that cannot. */
#ifndef EXTRANGE_MATH_SERIES_CAREFUL_H
#define EXTRANGE_MATH_SERIES_CAREFUL_H

#include <extrange/math/domain.h>
#include <extrange/math/exp.h>
#include <extrange/math/series_block.h>
#include <extrange/math/series_wide.h>

/* Out of line, so that the common path stays small. On the device a call costs more registers. */
#ifdef __CUDACC__
#define ERI_SERIES_RARE ER_INLINE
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

/* The k at which a + k is 0, or infinity. */
ER_INLINE double eri_vanishes_at(eri_dd a)
{
    return a.hi <= 0 && a.lo == 0 && eri_is_integer(a.hi) ? -a.hi : HUGE_VAL;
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

/* A bound on |term j + 1 / term j| for every j >= k, by the rule of eri_add_block. There is none
   until the denominator has passed zero, and an overflow only loosens it. */
ER_INLINE double eri_ratio_bound(eri_series s, double k)
{
    const double a = fabs(s.a.hi + k + s.a.lo), b = s.has_b ? fabs(s.b.hi + k + s.b.lo) : 1;
    const double c = s.c + k, next = k + 1;
    if (c <= 0)
        return HUGE_VAL;
    const double by_value = a / next * (b / c), by_slope = (s.has_b ? a + b : 1) / (c + next);
    return fabs(s.x.hi) * fmax(fmax(by_value, by_slope), s.has_b ? 1.0 : 0.0);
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
    if (!eri_is_finite(s.a.hi) || !eri_is_finite(s.b.hi) ||
        eri_vanishes_at(eri_dd_of(s.c)) < degree ||
        (degree > *budget && !(eri_ratio_bound(s, *budget) < 1)))
        return eri_undefined();

    const eri_wide x = eri_wide_make(s.x, 0);
    eri_wide term = {eri_dd_of(1), 0};
    eri_wide_total total = {term.frac, 1, 0};
    bool exact = true;
    double k = 0;
    while (k < degree) {
        if (*budget == 0)
            return eri_undefined();
        --*budget;
        term = eri_next_term(s, x, k++, term, &exact);
        const double size = eri_wide_accumulate(&total, term);
        exact = exact && total.sum.lo == 0;
        /* The second limit ends a sum that has cancelled to nothing. */
        const double allowed = fmax(tolerance * fabs(total.sum.hi), 0x1p-110 * total.sizes);
        if (size <= allowed && eri_tail_fits(size, eri_ratio_bound(s, k), 1, allowed))
            break;
    }
    const double error = k * 0x1p-98 * total.sizes;
    const bool trusted = (exact && k == degree) || error <= 0x1p-35 * fabs(total.sum.hi);
    return trusted ? eri_normalize(total.sum.hi, total.exp) : eri_undefined();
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
