/* 2F1(a, b; c; x). */
#ifndef EXTRANGE_MATH_SERIES_2F1_H
#define EXTRANGE_MATH_SERIES_2F1_H

#include <extrange/math/gamma.h>
#include <extrange/math/series_block.h>
#include <extrange/math/series_careful.h>

/* The function as (1 - x)^power times another series. */
typedef struct {
    eri_series series;
    eri_dd power;
} eri_gauss_form;

/* Bit 0 of `form` replaces a by c - a, and bit 1 replaces b by c - b. One of them is Pfaff's
   transformation, to x / (x - 1); both are Euler's. */
ER_INLINE eri_gauss_form eri_hyp2f1_form(int form, double a, double b, double c, double x)
{
    eri_gauss_form f = {{eri_dd_of(a), eri_dd_of(b), eri_dd_of(x), c, true}, eri_dd_of(0)};
    if (form & 1)
        f.series.a = eri_two_sum(c, -a);
    if (form & 2)
        f.series.b = eri_two_sum(c, -b);
    if (form == 3) {
        f.power = eri_dd_add_d(f.series.a, -b);
    } else if (form != 0) {
        f.series.x = eri_dd_div(eri_dd_of(x), eri_two_sum(x, -1));
        f.power = eri_dd_of(form == 1 ? -b : -a);
    }
    return f;
}

ER_INLINE er_t eri_hyp2f1_sum_form(eri_gauss_form f, double x, double tolerance, int *budget)
{
    /* The logarithm is below 2^10 and good to 2^-102, so up to here the factor is within 2^-37. */
    if (!(fabs(f.power.hi) <= 0x1p55))
        return eri_undefined();
    const er_t sum = eri_sum_carefully(f.series, tolerance, budget);
    if (f.power.hi == 0)
        return sum;
    return eri_sum_times_exp(sum, eri_dd_mul(f.power, eri_dd_log1p(eri_dd_of(-x), HUGE_VAL)));
}

/* Gauss's sum at x = 1: Gamma(c) Gamma(excess) / (Gamma(c - a) Gamma(c - b)), where the excess is
   c - a - b > 0 and c is no pole. */
ER_INLINE er_t eri_hyp2f1_at_one(double a, double b, double c, eri_dd excess)
{
    if (fabs(a) + fabs(b) + fabs(c) > 0x1p55)
        return eri_undefined(); /* the logarithms would cancel too far */
    eri_dd log = eri_dd_of(0);
    bool negative = false;
    ERI_KEEP_LOOP
    for (int i = 0; i < 4; i++) {
        const eri_dd z = i == 0 ? excess : eri_two_sum(c, i == 1 ? 0 : i == 2 ? -a : -b);
        if (eri_vanishes_at(z) != HUGE_VAL)
            return eri_make(0, 0);
        const eri_dd part = eri_log_factorial(eri_dd_add_d(z, -1), &negative);
        log = eri_dd_add(log, i < 2 ? part : eri_dd_neg(part));
    }
    return eri_times_exp(eri_sign(negative), log);
}

ERI_SERIES_RARE er_t eri_hyp2f1_carefully(double a, double b, double c, double x, double tolerance)
{
    if (!eri_is_finite(a) || !eri_is_finite(b) || !eri_is_finite(c) || !eri_is_finite(x))
        return eri_undefined();
    if (a == 0 || b == 0 || x == 0)
        return eri_series_one();
    if (x == 1 && eri_transformable(c)) {
        const eri_dd excess = eri_dd_add_d(eri_two_sum(c, -a), -b);
        if (excess.hi > 0)
            return eri_hyp2f1_at_one(a, b, c, excess);
        if (a > 0 && b > 0 && c > 0)
            return eri_make(HUGE_VAL, 0);
    }

    /* The polynomials first, then the series at a positive argument, then those at a negative. */
    const int forms = x < 1 && eri_transformable(c) ? 4 : 1;
    int budget = ERI_MAX_TERMS;
    for (int rank = 0; rank < 3; rank++) {
        for (int form = 0; form < forms; form++) {
            const eri_gauss_form f = eri_hyp2f1_form(form, a, b, c, x);
            if (rank != (eri_degree(f.series) <= ERI_MAX_TERMS ? 0 : f.series.x.hi > 0 ? 1 : 2))
                continue;
            const er_t result = eri_hyp2f1_sum_form(f, x, tolerance, &budget);
            if (!er_isnan(result))
                return result;
        }
    }
    return eri_undefined();
}

ER_INLINE bool eri_hyp2f1_takes(double parameter)
{
    return parameter >= ERI_BLOCK_LEAST && parameter <= 1e4;
}

/* Blocks take 2.2 million terms at most. */
ERI_SERIES_STEP er_t eri_hyp2f1(double a, double b, double c, double x, double tolerance)
{
    tolerance = eri_useful_tolerance(tolerance);
    if (ERI_RARE(!(eri_hyp2f1_takes(a) && eri_hyp2f1_takes(b) && eri_hyp2f1_takes(c) && x >= 0 &&
                   x <= 0.99)))
        return eri_hyp2f1_carefully(a, b, c, x, tolerance);
    eri_partial s = eri_first_term();
    for (;;) {
        const double product = eri_mad(a, b, eri_mad(a, s.k, eri_mad(b, s.k, s.k * s.k)));
        const eri_numerator p = {product * x, eri_mad(2, s.k, a + b) * x, x};
        if (eri_add_block(&s, p, true, c, tolerance))
            return eri_make(s.sum, s.exp);
    }
}

#endif
