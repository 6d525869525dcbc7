/* Zeros, ones, infinities, NaN, and arguments that are negative, tiny or huge. */
#include "rows.h"

#include "tests/support/tap.h"

#include <errno.h>
#include <stdlib.h>

static const struct row edges[] = {
    {FN_exp, "0", "1"},
    {FN_exp, "-0", "1"},
    {FN_exp, "5e-324", "1"},
    {FN_exp, "inf", "inf"},
    {FN_exp, "-inf", "0"},
    {FN_exp, "4e17", "inf"},
    {FN_exp, "-4e17", "0"},
    {FN_exp, "1e308", "inf"},
    {FN_exp, "-1e308", "0"},
    {FN_log, "1", "0"},
    {FN_log, "0", "-inf"},
    {FN_log, "-0", "-inf"},
    {FN_log, "inf", "inf"},
    {FN_log, "-1", "nan"},
    {FN_log, "-inf", "nan"},
    {FN_log10, "1", "0"},
    {FN_log10, "1000", "3"},
    {FN_log10, "1e-434", "-434"},
    {FN_log10, "1e100000000000000", "1e14"},
    {FN_log10, "0", "-inf"},
    {FN_log10, "inf", "inf"},
    {FN_log10, "-1e-400", "nan"},
    {FN_log1p, "0", "0"},
    {FN_log1p, "-0", "-0"},
    {FN_log1p, "-1", "-inf"},
    {FN_log1p, "inf", "inf"},
    {FN_log1p, "-1e-400", "-1e-400"},
    {FN_log1p, "1e-20", "1e-20"},
    {FN_log1p, "-1.0000000000000002", "nan"},
    {FN_log1p, "-1e400", "nan"},
    {FN_log1p, "-inf", "nan"},
    {FN_expm1, "0", "0"},
    {FN_expm1, "-0", "-0"},
    {FN_expm1, "inf", "inf"},
    {FN_expm1, "-inf", "-1"},
    {FN_expm1, "-1000", "-1"},
    {FN_expm1, "-1e400", "-1"},
    {FN_expm1, "1e400", "inf"},
    {FN_expm1, "4e17", "inf"},
    {FN_expm1, "-1e-400", "-1e-400"},
    {FN_pow, "10 22", "1e22"},
    {FN_pow, "-3 33", "-5559060566555523"},
    {FN_pow, "0x1p-5000 0.5", "0x1p-2500"},
    {FN_pow, "2 0x1p59", "0x1p576460752303423488"},
    {FN_pow, "0.5 0x1p59", "0x1p-576460752303423488"},
    {FN_pow, "4 0x1p59", "inf"},
    {FN_pow, "1e-400 1e308", "0"},
    {FN_pow, "-1e400 inf", "inf"},
    {FN_pow, "-2 0.5", "nan"},
    {FN_gamma, "1", "1"},
    {FN_gamma, "2", "1"},
    {FN_gamma, "0", "inf"},
    {FN_gamma, "-0", "-inf"},
    {FN_gamma, "-1", "nan"},
    {FN_gamma, "-1e300", "nan"},
    {FN_gamma, "-inf", "nan"},
    {FN_gamma, "inf", "inf"},
    {FN_gamma, "2e16", "inf"},
    {FN_gamma, "1e308", "inf"},
    {FN_choose, "0 0", "1"},
    {FN_choose, "5 6", "0"},
    {FN_choose, "5 -1", "0"},
    {FN_choose, "2.5 -1", "0"},
    {FN_choose, "2.5 3.5", "0"},
    {FN_choose, "2.5 2.5", "1"},
    {FN_choose, "-1 5", "-1"},
    {FN_choose, "-3 2", "6"},
    {FN_choose, "-3 -5", "0"},
    {FN_choose, "-3 0.5", "nan"},
    {FN_choose, "1e308 1", "1e308"},
    {FN_choose, "1e30 5e29", "inf"},
    {FN_choose, "inf 2", "inf"},
    {FN_choose, "inf 0", "1"},
    {FN_choose, "inf inf", "nan"},
    {FN_choose, "inf -0.5", "0"},
    {FN_choose, "-inf 2", "inf"},
    {FN_choose, "-inf 3", "-inf"},
    {FN_choose, "-inf -2", "0"},
    {FN_choose, "-inf 2.5", "nan"},
    {FN_choose, "5 inf", "0"},
    {FN_choose, "-0.5 -inf", "0"},
    {FN_choose, "-1.5 inf", "nan"},
    {FN_beta, "1 1", "1"},
    {FN_beta, "0 2", "inf"},
    {FN_beta, "2 -0", "inf"},
    {FN_beta, "inf 5e-324", "0"},
    {FN_beta, "inf inf", "0"},
    {FN_beta, "0 inf", "nan"},
    {FN_beta, "1e18 1e308", "0"},
    {FN_beta, "-0.5 2", "nan"},
    {FN_beta, "2 -0.5", "nan"},
    {FN_bessel_i, "0 0", "1"},
    {FN_bessel_i, "-0 -0", "1"},
    {FN_bessel_i, "0 5e-324", "1"},
    {FN_bessel_i, "5e-324 0", "0"},
    {FN_bessel_i, "2 inf", "inf"},
    {FN_bessel_i, "inf 2", "0"},
    {FN_bessel_i, "inf 0", "0"},
    {FN_bessel_i, "inf inf", "nan"},
    {FN_bessel_i, "0 4e17", "inf"},
    {FN_bessel_i, "0 1e308", "inf"},
    {FN_bessel_i, "1e308 5e-324", "0"},
    {FN_bessel_i, "1e308 1e308", "inf"},
    {FN_bessel_i, "1e308 6e307", "0"},
    {FN_bessel_i, "-1 2", "nan"},
    {FN_bessel_i, "1 -2", "nan"},
    {FN_bessel_k, "0 0", "inf"},
    {FN_bessel_k, "2 -0", "inf"},
    {FN_bessel_k, "2 inf", "0"},
    {FN_bessel_k, "inf 2", "inf"},
    {FN_bessel_k, "inf inf", "nan"},
    {FN_bessel_k, "0 4e17", "0"},
    {FN_bessel_k, "0 1e308", "0"},
    {FN_bessel_k, "1e308 5e-324", "inf"},
    {FN_bessel_k, "1e308 1e308", "0"},
    {FN_bessel_k, "1e308 6e307", "inf"},
    {FN_bessel_k, "-1 2", "nan"},
    {FN_bessel_k, "1 -2", "nan"},
    {FN_gamma_p, "2 0", "0"},
    {FN_gamma_p, "2 inf", "1"},
    {FN_gamma_p, "0 2", "1"},
    {FN_gamma_p, "0 0", "0"},
    {FN_gamma_p, "inf 2", "0"},
    {FN_gamma_p, "inf inf", "nan"},
    {FN_gamma_p, "-1 2", "nan"},
    {FN_gamma_p, "2 -1", "nan"},
    {FN_gamma_p, "2 1e308", "1"},
    {FN_gamma_p, "1e308 2", "0"},
    {FN_gamma_p, "1e308 1e308", "0.5"},
    {FN_gamma_q, "2 0", "1"},
    {FN_gamma_q, "2 inf", "0"},
    {FN_gamma_q, "0 2", "0"},
    {FN_gamma_q, "inf 2", "1"},
    {FN_gamma_q, "-0.5 2", "nan"},
    {FN_gamma_q, "2 -1", "nan"},
    {FN_gamma_q, "2 1e308", "0"},
    {FN_gamma_q, "1e30 2", "1"},
    {FN_gamma_q, "1e6 5e-324", "1"},
    {FN_beta_inc, "2 3 0", "0"},
    {FN_beta_inc, "2 3 1", "1"},
    {FN_beta_inc, "0 3 0.5", "1"},
    {FN_beta_inc, "2 0 0.5", "0"},
    {FN_beta_inc, "inf 3 0.5", "0"},
    {FN_beta_inc, "2 inf 0.5", "1"},
    {FN_beta_inc, "0 0 0.5", "nan"},
    {FN_beta_inc, "inf inf 0.5", "nan"},
    {FN_beta_inc, "2 3 -0.1", "nan"},
    {FN_beta_inc, "2 3 1.1", "nan"},
    {FN_beta_inc, "-2 3 0.5", "nan"},
    {FN_beta_inc, "2 -3 0.5", "nan"},
    {FN_beta_inc_complement, "2 3 0", "1"},
    {FN_beta_inc_complement, "2 3 1", "0"},
    {FN_beta_inc_complement, "0 3 0.5", "0"},
    {FN_beta_inc_complement, "2 0 0.5", "1"},
    {FN_beta_inc_complement, "2 3 2", "nan"},
    {FN_beta_inc_complement, "1e100 2 0.5", "1"},
    {FN_normal_tail, "0", "0.5"},
    {FN_normal_tail, "-5e-324", "0.5"},
    {FN_normal_tail, "inf", "0"},
    {FN_normal_tail, "-inf", "1"},
    {FN_normal_tail, "-40", "1"},
    {FN_normal_tail, "1e9", "0"},
    {FN_normal_tail, "1e308", "0"},
    {FN_normal_tail, "-1e308", "1"},
    {FN_chisq_tail, "0 3", "1"},
    {FN_chisq_tail, "-5 3", "1"},
    {FN_chisq_tail, "-inf 3", "1"},
    {FN_chisq_tail, "inf 3", "0"},
    {FN_chisq_tail, "5 0", "0"},
    {FN_chisq_tail, "0 0", "1"},
    {FN_chisq_tail, "5 inf", "1"},
    {FN_chisq_tail, "5 -1", "nan"},
    {FN_chisq_tail, "-5 -1", "nan"},
    {FN_student_tail, "0 3", "0.5"},
    {FN_student_tail, "inf 3", "0"},
    {FN_student_tail, "-inf 3", "1"},
    {FN_student_tail, "5e-324 3", "0.5"},
    {FN_student_tail, "-1e308 3", "1"},
    {FN_student_tail, "1e9 inf", "0"},
    {FN_student_tail, "1 0", "nan"},
    {FN_student_tail, "1 -1", "nan"},
    {FN_f_tail, "0 3 4", "1"},
    {FN_f_tail, "-2 3 4", "1"},
    {FN_f_tail, "-inf 3 4", "1"},
    {FN_f_tail, "inf 3 4", "0"},
    {FN_f_tail, "inf inf inf", "0"},
    {FN_f_tail, "1 inf inf", "0.5"},
    {FN_f_tail, "1 inf 1e300", "0.5"},
    {FN_f_tail, "1 1e300 1e200", "0.5"},
    {FN_f_tail, "0.9999999999999999 inf inf", "1"},
    {FN_f_tail, "1.0000000000000002 inf inf", "0"},
    {FN_f_tail, "2 1e300 1e300", "0"},
    {FN_f_tail, "0.5 1e300 1e300", "1"},
    {FN_f_tail, "1e308 3 inf", "0"},
    {FN_f_tail, "1e308 3 5e-324", "1"},
    {FN_f_tail, "2 0 4", "nan"},
    {FN_f_tail, "0 3 0", "nan"},
    {FN_f_tail, "-1 -3 4", "nan"},
    {FN_binomial_tail, "0 0 0.5", "1"},
    {FN_binomial_tail, "1 0 0.5", "0"},
    {FN_binomial_tail, "-3 10 0.5", "1"},
    {FN_binomial_tail, "-inf 10 0.5", "1"},
    {FN_binomial_tail, "inf 10 0.5", "0"},
    {FN_binomial_tail, "10.5 10 0.5", "0"},
    {FN_binomial_tail, "10 10 1", "1"},
    {FN_binomial_tail, "1 10 0", "0"},
    {FN_binomial_tail, "2e-7 10 0", "0"},
    {FN_binomial_tail, "5e-324 10 0", "1"},
    {FN_binomial_tail, "3 1e18 0.5", "1"},
    {FN_binomial_tail, "3 1e18 1", "1"},
    {FN_binomial_tail, "1e30 1e30 0.5", "0"},
    {FN_binomial_tail, "0 10.5 0.5", "nan"},
    {FN_binomial_tail, "0 -1 0.5", "nan"},
    {FN_binomial_tail, "0 inf 0.5", "nan"},
    {FN_binomial_tail, "0 10 1.5", "nan"},
    {FN_binomial_tail, "11 10 -0.5", "nan"},
    {FN_poisson_tail, "0 5", "1"},
    {FN_poisson_tail, "-2.5 5", "1"},
    {FN_poisson_tail, "-inf 5", "1"},
    {FN_poisson_tail, "0 inf", "1"},
    {FN_poisson_tail, "1 0", "0"},
    {FN_poisson_tail, "0.5 0", "0"},
    {FN_poisson_tail, "inf 5", "0"},
    {FN_poisson_tail, "5 inf", "1"},
    {FN_poisson_tail, "1e308 5", "0"},
    {FN_poisson_tail, "inf inf", "nan"},
    {FN_poisson_tail, "0 -1", "nan"},
    {FN_poisson_tail, "3 -1", "nan"},
    {FN_hypergeom_tail, "0 0 0 0", "1"},
    {FN_hypergeom_tail, "1 0 0 0", "0"},
    {FN_hypergeom_tail, "0 20000 0 150", "1"},
    {FN_hypergeom_tail, "1 20000 0 150", "0"},
    {FN_hypergeom_tail, "0 20000 150 0", "1"},
    {FN_hypergeom_tail, "-inf 10 7 6", "1"},
    {FN_hypergeom_tail, "3 10 7 6", "1"},
    {FN_hypergeom_tail, "6.5 10 7 6", "0"},
    {FN_hypergeom_tail, "inf 10 7 6", "0"},
    {FN_hypergeom_tail, "7 10 7 10", "1"},
    {FN_hypergeom_tail, "8 10 7 10", "0"},
    {FN_hypergeom_tail, "0 10 11 6", "nan"},
    {FN_hypergeom_tail, "0 10 7 11", "nan"},
    {FN_hypergeom_tail, "0 10 -1 6", "nan"},
    {FN_hypergeom_tail, "0 10.5 7 6", "nan"},
    {FN_hypergeom_tail, "0 10 7.5 6", "nan"},
    {FN_hypergeom_tail, "0 10 7 6.5", "nan"},
    {FN_hypergeom_tail, "0 1e16 7 6", "nan"},
    {FN_binomial_pmf, "0 0 0.3", "1"},
    {FN_binomial_pmf, "1 0 0.3", "0"},
    {FN_binomial_pmf, "0 10 0", "1"},
    {FN_binomial_pmf, "1 10 0", "0"},
    {FN_binomial_pmf, "10 10 1", "1"},
    {FN_binomial_pmf, "9 10 1", "0"},
    {FN_binomial_pmf, "-1 10 0.5", "0"},
    {FN_binomial_pmf, "11 10 0.5", "0"},
    {FN_binomial_pmf, "2.5 10 0.5", "0"},
    {FN_binomial_pmf, "inf 10 0.5", "0"},
    {FN_binomial_pmf, "-inf 10 0", "0"},
    {FN_binomial_pmf, "0 10 5e-324", "1"},
    {FN_binomial_pmf, "0 1e30 0.5", "0"},
    {FN_binomial_pmf, "1 10.5 0.5", "nan"},
    {FN_binomial_pmf, "1 -1 0.5", "nan"},
    {FN_binomial_pmf, "1 inf 0.5", "nan"},
    {FN_binomial_pmf, "1 10 1.5", "nan"},
    {FN_binomial_pmf, "-1 10 -0.5", "nan"},
    {FN_poisson_pmf, "0 0", "1"},
    {FN_poisson_pmf, "1 0", "0"},
    {FN_poisson_pmf, "0 5e-324", "1"},
    {FN_poisson_pmf, "-1 5", "0"},
    {FN_poisson_pmf, "2.5 5", "0"},
    {FN_poisson_pmf, "inf 5", "0"},
    {FN_poisson_pmf, "5 inf", "0"},
    {FN_poisson_pmf, "0 inf", "0"},
    {FN_poisson_pmf, "1e308 5", "0"},
    {FN_poisson_pmf, "5 1e308", "0"},
    {FN_poisson_pmf, "2 -1", "nan"},
    {FN_poisson_pmf, "-2 -1", "nan"},
    {FN_hypergeom_pmf, "0 0 0 0", "1"},
    {FN_hypergeom_pmf, "7 10 7 10", "1"},
    {FN_hypergeom_pmf, "0 9e15 0 1e15", "1"},
    {FN_hypergeom_pmf, "2 10 7 6", "0"},
    {FN_hypergeom_pmf, "7 10 7 6", "0"},
    {FN_hypergeom_pmf, "4.5 10 7 6", "0"},
    {FN_hypergeom_pmf, "-1 10 3 3", "0"},
    {FN_hypergeom_pmf, "inf 10 7 6", "0"},
    {FN_hypergeom_pmf, "-inf 10 7 6", "0"},
    {FN_hypergeom_pmf, "4 10 11 6", "nan"},
    {FN_hypergeom_pmf, "4 10 7 11", "nan"},
    {FN_hypergeom_pmf, "4 10.5 7 6", "nan"},
    {FN_hypergeom_pmf, "4 1e16 7 6", "nan"},
    {FN_fisher_tail, "0 0 0 0", "1"},
    {FN_fisher_tail, "0 5 5 5", "1"},
    {FN_fisher_tail, "5 5 5 0", "1"},
    {FN_fisher_tail, "5 0 0 0", "1"},
    {FN_fisher_tail, "1.5 2 3 4", "nan"},
    {FN_fisher_tail, "1 -2 3 4", "nan"},
    {FN_fisher_tail, "1 2 inf 4", "nan"},
    {FN_fisher_tail, "1 2 3 1e16", "nan"},
    {FN_fisher_two_sided, "0 0 0 0", "1"},
    {FN_fisher_two_sided, "5 5 5 5", "1"},
    {FN_fisher_two_sided, "1 0 0 1", "1"},
    {FN_fisher_two_sided, "3 2 2 3", "1"},
    {FN_fisher_two_sided, "0 0 4 7", "1"},
    {FN_fisher_two_sided, "1 2 3 4.5", "nan"},
    {FN_fisher_two_sided, "-1 2 3 4", "nan"},
    {FN_normal_tail_inverse, "0.5", "0"},
    {FN_normal_tail_inverse, "0", "inf"},
    {FN_normal_tail_inverse, "-0", "inf"},
    {FN_normal_tail_inverse, "1", "-inf"},
    {FN_normal_tail_inverse, "1.0000000000000002", "nan"},
    {FN_normal_tail_inverse, "-1e-400", "nan"},
    {FN_normal_tail_inverse, "inf", "nan"},
};

/* The middles of these would take too many iterations. */
static const struct row too_long[] = {
    {FN_gamma_q, "1e25 1e25", "nan"},
    {FN_f_tail, "1 1e25 1e25", "nan"},
    {FN_binomial_tail, "5e24 1e25 0.5", "nan"},
    {FN_poisson_tail, "1e25 1e25", "nan"},
    {FN_hypergeom_tail, "1e14 4e14 2e14 2e14", "nan"},
    {FN_fisher_tail, "1e14 1e14 1e14 1e14", "nan"},
};

static const double awkward[] = {-HUGE_VAL, -DBL_MAX, -3,           -1,       -0.5, -DBL_TRUE_MIN,
                                 -0.0,      0,        DBL_TRUE_MIN, 1e-200,   0.25, 1,
                                 2,         1e6,      DBL_MAX,      HUGE_VAL, NAN};

static bool well_formed(er_t x)
{
    return isnormal(x.frac) ? fabs(x.frac) >= 1 && fabs(x.frac) < 2 && llabs(x.exp) <= ER_EXP_MAX
                            : x.exp == 0 && fpclassify(x.frac) != FP_SUBNORMAL;
}

/* Where C's pow has a special case, it must be the same. */
static bool pow_agrees(const struct arguments *arguments, er_t result)
{
    const double x = er_to_double(arguments->at[0]), y = er_to_double(arguments->at[1]);
    const double right = pow(x, y), narrow = er_to_double(result);
    if (isnan(right))
        return isnan(narrow);
    return !signbit(narrow) == !signbit(right) &&
           (narrow == right || fabs(narrow / right - 1) <= 2 * DBL_EPSILON);
}

static bool sensible(enum function function, const struct arguments *arguments, er_t result)
{
    if (!well_formed(result))
        return false;
    if (function == FN_pow)
        return pow_agrees(arguments, result);
    for (int k = 0; k < signatures[function].arity; k++)
        if (er_isnan(arguments->at[k]))
            return er_isnan(result);
    const bool probability = function >= FN_gamma_p && function < FN_normal_tail_inverse;
    return !probability || er_isnan(result) ||
           (!signbit(result.frac) && er_le(result, er_from_double(1)));
}

static void check_combinations(enum way way, enum function function)
{
    size_t n = 1, good = 0;
    for (int k = 0; k < signatures[function].arity; k++)
        n *= COUNT(awkward);
    struct arguments *const arguments = allocate(n, sizeof *arguments);
    er_t *const results = allocate(n, sizeof *results);
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0, digits = i; k < COUNT(arguments->at); k++, digits /= COUNT(awkward))
            arguments[i].at[k] = er_from_double(awkward[digits % COUNT(awkward)]);
    errno = 0;
    const bool ran = evaluate(way, function, arguments, results, n);
    const bool quiet = way >= DEVICE_ARRAY || errno == 0;
    for (size_t i = 0; i < n; i++) {
        if (sensible(function, &arguments[i], results[i]))
            good++;
        else if (good == i)
            tap_note("first at %g, %g, %g, %g", er_to_double(arguments[i].at[0]),
                     er_to_double(arguments[i].at[1]), er_to_double(arguments[i].at[2]),
                     er_to_double(arguments[i].at[3]));
    }
    tap_ok(ran && quiet && good == n, "%s%s is sensible for %zu of %zu awkward arguments",
           way_names[way], signatures[function].name, good, n);
    free(arguments);
    free(results);
}

static bool all_same(enum way way, enum function function, const struct arguments *arguments,
                     size_t n)
{
    er_t *const results = allocate(n, sizeof *results);
    bool same = evaluate(way, function, arguments, results, n);
    for (size_t i = 1; i < n; i++)
        same = same &&
               (er_eq(results[i], results[0]) || (er_isnan(results[i]) && er_isnan(results[0])));
    free(results);
    return same;
}

/* The first `counts` arguments are counts. */
static const struct {
    enum function function;
    int counts;
    double at[4];
} counted[] = {
    {FN_binomial_tail, 2, {7, 100, 0.01}},
    {FN_binomial_tail, 2, {100, 100, 0.5}},
    {FN_binomial_tail, 2, {0, 100, 0.01}},
    {FN_binomial_tail, 2, {7e9, 1e11, 0.01}},
    {FN_binomial_pmf, 2, {7, 100, 0.01}},
    {FN_binomial_pmf, 2, {0, 0, 0.01}},
    {FN_poisson_tail, 1, {7, 2}},
    {FN_poisson_tail, 1, {0, 2}},
    {FN_poisson_pmf, 1, {7, 2}},
    {FN_poisson_pmf, 1, {0, 2}},
    {FN_hypergeom_tail, 4, {7, 100, 20, 10}},
    {FN_hypergeom_tail, 4, {7, 10, 7, 10}},
    {FN_hypergeom_pmf, 4, {7, 100, 20, 10}},
    {FN_hypergeom_pmf, 4, {0, 10, 3, 7}},
    {FN_fisher_tail, 4, {7, 0, 3, 12}},
    {FN_fisher_two_sided, 4, {7, 0, 3, 12}},
    {FN_legendre, 2, {7, 7, 0.3}},
    {FN_legendre, 2, {7, 0, 0.3}},
};

/* Each count in turn moves either way: by just under 1e-7, or by an ulp if that is more. */
static void check_inexact_counts(enum way way)
{
    size_t good = 0;
    for (size_t row = 0; row < COUNT(counted); row++) {
        struct arguments arguments[9];
        for (size_t i = 0; i < COUNT(arguments); i++)
            for (int k = 0; k < 4; k++)
                arguments[i].at[k] = er_from_double(counted[row].at[k]);
        for (int k = 0; k < counted[row].counts; k++) {
            const double count = counted[row].at[k], step = fmax(9.9e-8, count * DBL_EPSILON);
            arguments[2 * k + 1].at[k] = er_from_double(count + step);
            arguments[2 * k + 2].at[k] = er_from_double(count - step);
        }
        er_t exact;
        if (evaluate(way, counted[row].function, arguments, &exact, 1) && !er_isnan(exact) &&
            all_same(way, counted[row].function, arguments, COUNT(arguments)))
            good++;
        else
            tap_note("row %zu, of %s", row, signatures[counted[row].function].name);
    }
    tap_ok(good == COUNT(counted), "%sNAME takes a count beside an integer as that integer",
           way_names[way]);
}

/* Each is a normalised value, and then the same filled in by hand. */
static const er_t by_hand[][2] = {
    {{1.5, -25}, {0x1.8p-25, 0}}, {{1, -2}, {0.25, 0}},
    {{1, 0}, {0x1p-1074, 1074}},  {{1.5, -1}, {0x1.8p999, -1000}},
    {{1.5, -1999}, {3, -2000}},   {{1.5, 2}, {6, 0}},
    {{-1.5, -1}, {-6, -3}},       {{-1, 0}, {-0.5, 1}},
    {{0, 0}, {0, 500}},           {{HUGE_VAL, 0}, {HUGE_VAL, -500}},
    {{NAN, 0}, {NAN, -500}},      {{HUGE_VAL, 0}, {1, INT64_MAX}},
    {{0, 0}, {1, INT64_MIN}},
};

static void check_by_hand(enum way way, enum function function)
{
    size_t good = 0;
    for (size_t i = 0; i < COUNT(by_hand); i++) {
        const er_t three = er_from_double(3);
        const struct arguments pair[] = {{{by_hand[i][0], three}}, {{by_hand[i][1], three}}};
        good += all_same(way, function, pair, COUNT(pair));
    }
    tap_ok(good == COUNT(by_hand), "%s%s takes any frac * 2^exp: %zu of %zu", way_names[way],
           signatures[function].name, good, COUNT(by_hand));
}

static void check_all(enum way way)
{
    check_rows(way, "edges", edges, COUNT(edges), 0);
    check_rows(way, "the iteration limit", too_long, COUNT(too_long), 0);
    check_inexact_counts(way);
    for (enum function function = 0; function < FUNCTION_COUNT; function++) {
        check_combinations(way, function);
        if (signatures[function].sizes[0] == sizeof(er_t))
            check_by_hand(way, function);
    }
}

int main(void)
{
    in_each_way(check_all);
    return tap_done();
}
