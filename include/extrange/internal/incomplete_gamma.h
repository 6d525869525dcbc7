/* The regularised incomplete gamma functions, and the chi-square and Poisson distributions. */
#ifndef EXTRANGE_INTERNAL_INCOMPLETE_GAMMA_H
#define EXTRANGE_INTERNAL_INCOMPLETE_GAMMA_H

#include <extrange/internal/log_gamma.h>
#include <extrange/internal/prefactor.h>

/* x^a e^-x / Gamma(a + 1) as factor * e^log. Terms as large as `magnitude` cancel in the log. */
typedef struct {
    double factor, magnitude;
    eri_dd log;
} eri_poisson_term;

/* ln x; or ln(x / a), where Stirling's series will give Gamma(a + 1). */
ER_INLINE eri_dd eri_poisson_log(double a, er_t wide_a, er_t wide_x)
{
    return eri_log_ratio(wide_x, a >= ERI_STIRLING ? wide_a : eri_make(1, 0), a);
}

/* For finite a >= 0 and x, where a <= 2^170 or a = x, with eri_poisson_log's result. */
ER_INLINE eri_poisson_term eri_poisson_term_of(double a, double x, eri_dd log_x)
{
    const bool stirling = a >= ERI_STIRLING;
    const eri_dd power = eri_dd_mul_d(log_x, a);
    eri_poisson_term term = {0, fabs(power.hi),
                             eri_dd_add(power, eri_two_sum(stirling ? a : 0, -x))};
    if (stirling) {
        term.log = eri_dd_add_d(term.log, -eri_stirling_rest(a));
        term.factor = 1 / (ERI_SQRT_2PI * sqrt(a));
    } else {
        const double n = rint(a);
        term.factor = eri_inverse_factorial(a - n) / eri_rising(a - n, (int)n);
    }
    return term;
}

/* Q(a, x) if `upper`, else P(a, x), for positive finite arguments that are first halved if `halve`.
   They are halved as er_t too, which is exact for subnormals. */
ER_INLINE er_t eri_gamma_integral(double a, double x, bool halve, bool upper)
{
    const er_t wide_a = eri_normalize(a, halve ? -1 : 0), wide_x = eri_normalize(x, halve ? -1 : 0);
    a *= halve ? 0.5 : 1;
    x *= halve ? 0.5 : 1;
    /* Here a neighbouring double is so many deviations away that its tail underflows. */
    if (ERI_RARE(a > 0x1p170))
        return x == a ? eri_make(1, -1) : eri_certainty(upper == (x < a));

    const bool below = x - a < 1;
    const eri_dd log_x = eri_poisson_log(a, wide_a, wide_x);
    const eri_lower_point point = {a, 0, 1, x, a - x};
    if (ERI_RARE(a < ERI_SMALL_SHAPE && below && upper))
        return eri_at_most_one(er_mul(wide_a, er_from_double(eri_small_shape(&point, log_x.hi))));

    const eri_poisson_term term = eri_poisson_term_of(a, x, log_x);
    er_t result;
    if (ERI_RARE(eri_settled(term.log, term.magnitude, upper == below, &result)))
        return result;
    if (below)
        return eri_tail(er_from_double(term.factor * (a + 1) * eri_lower_fraction(&point)),
                        term.log, upper);
    const double factor = term.factor * (wide_a.frac * eri_upper_fraction(a, x));
    return eri_tail(eri_normalize(factor, wide_a.exp), term.log, !upper);
}

/* The same for any arguments. */
ER_INLINE er_t eri_gamma_inc(double a, double x, bool halve, bool upper)
{
    if (ERI_RARE(!(a > 0 && x > 0 && a < HUGE_VAL && x < HUGE_VAL))) {
        if (!(a >= 0 && x >= 0) || (a == HUGE_VAL && x == HUGE_VAL))
            return eri_undefined();
        return eri_certainty(upper == (x == 0 || a == HUGE_VAL));
    }
    return eri_gamma_integral(a, x, halve, upper);
}

ER_INLINE er_t eri_gamma_p(double a, double x)
{
    return eri_gamma_inc(a, x, false, false);
}

ER_INLINE er_t eri_gamma_q(double a, double x)
{
    return eri_gamma_inc(a, x, false, true);
}

ER_INLINE er_t eri_chisq_tail(double x, double df)
{
    return eri_gamma_inc(df, x < 0 ? 0 : x, true, true);
}

ER_INLINE er_t eri_poisson_tail(double k, double mean)
{
    k = eri_as_count(k);
    return k <= 0 && mean >= 0 ? eri_certainty(true) : eri_gamma_p(ceil(k), mean);
}

ER_INLINE er_t eri_poisson_pmf(double k, double mean)
{
    k = eri_as_count(k);
    if (!(mean >= 0) || k != k)
        return eri_undefined();
    /* Above 2^170 a neighbouring double is so many deviations away that its mass underflows. */
    if (!eri_is_count(k) || mean == 0 || mean == HUGE_VAL || (k > 0x1p170 && k != mean))
        return eri_certainty(k == 0 && mean == 0);
    const eri_poisson_term term =
        eri_poisson_term_of(k, mean, eri_poisson_log(k, er_from_double(k), er_from_double(mean)));
    er_t result;
    if (ERI_RARE(eri_settled(term.log, term.magnitude, false, &result)))
        return result;
    return eri_tail(er_from_double(term.factor), term.log, false);
}

#endif
