#include "oracle.h"

#include <stdlib.h>

/* Adds sign * ln |x!| to `out`, and returns the sign of x!. */
static int add_log_factorial(mpfr_ptr out, int sign, mpfr_srcptr x)
{
    LOCAL(term);
    int term_sign;
    mpfr_add_ui(term, x, 1, NEAR);
    mpfr_lgamma(term, &term_sign, term, NEAR);
    mpfr_mul_si(term, term, sign, NEAR);
    mpfr_add(out, out, term, NEAR);
    return term_sign;
}

static void choose(mpfr_ptr out, mpfr_srcptr n, mpfr_srcptr k)
{
    LOCAL(rest);
    mpfr_sub(rest, n, k, NEAR);
    mpfr_set_zero(out, 1);
    int sign = add_log_factorial(out, 1, n);
    sign *= add_log_factorial(out, -1, k);
    sign *= add_log_factorial(out, -1, rest);
    mpfr_exp(out, out, NEAR);
    mpfr_mul_si(out, out, sign, NEAR);
}

static void beta(mpfr_ptr out, mpfr_ptr a, mpfr_ptr b)
{
    mpfr_add(out, a, b, NEAR);
    mpfr_lngamma(out, out, NEAR);
    mpfr_lngamma(a, a, NEAR);
    mpfr_lngamma(b, b, NEAR);
    mpfr_sub(out, a, out, NEAR);
    mpfr_add(out, out, b, NEAR);
    mpfr_exp(out, out, NEAR);
}

static void binomial_pmf(mpfr_ptr out, mpfr_srcptr k, mpfr_srcptr n, mpfr_srcptr p)
{
    LOCAL(rest);
    LOCAL(log);
    mpfr_sub(rest, n, k, NEAR);
    mpfr_neg(log, p, NEAR);
    mpfr_log1p(log, log, NEAR);
    mpfr_mul(out, rest, log, NEAR);
    mpfr_log(log, p, NEAR);
    mpfr_fma(out, k, log, out, NEAR);
    add_log_factorial(out, 1, n);
    add_log_factorial(out, -1, k);
    add_log_factorial(out, -1, rest);
    mpfr_exp(out, out, NEAR);
}

static void poisson_pmf(mpfr_ptr out, mpfr_srcptr k, mpfr_srcptr mean)
{
    mpfr_log(out, mean, NEAR);
    mpfr_fms(out, out, k, mean, NEAR);
    add_log_factorial(out, -1, k);
    mpfr_exp(out, out, NEAR);
}

static void normal_tail(mpfr_ptr out, mpfr_srcptr z)
{
    mpfr_sqrt_ui(out, 2, NEAR);
    mpfr_div(out, z, out, NEAR);
    mpfr_erfc(out, out, NEAR);
    mpfr_div_2ui(out, out, 1, NEAR);
}

/* Newton's method on the logarithm, which is concave, so it closes in from above. */
static void normal_tail_inverse(mpfr_ptr out, mpfr_srcptr p)
{
    LOCAL(small);
    LOCAL(tail);
    LOCAL(step);
    LOCAL(scale);
    mpfr_ui_sub(small, 1, p, NEAR);
    mpfr_min(small, small, p, NEAR);
    mpfr_log(out, small, NEAR);
    mpfr_mul_si(out, out, -2, NEAR);
    mpfr_sqrt(out, out, NEAR);
    do {
        normal_tail(tail, out);
        mpfr_const_pi(scale, NEAR);
        mpfr_sqr(step, out, NEAR);
        mpfr_exp(step, step, NEAR);
        mpfr_mul(scale, scale, step, NEAR);
        mpfr_mul_2ui(scale, scale, 1, NEAR);
        mpfr_sqrt(scale, scale, NEAR);
        mpfr_mul(scale, scale, tail, NEAR);
        mpfr_div(step, tail, small, NEAR);
        mpfr_log(step, step, NEAR);
        mpfr_mul(step, step, scale, NEAR);
        mpfr_add(out, out, step, NEAR);
    } while (fabs(mpfr_get_d(step, NEAR)) > 0x1p-40 * fabs(mpfr_get_d(out, NEAR)) + 0x1p-120);
    mpfr_setsign(out, out, mpfr_cmp_d(p, 0.5) > 0, NEAR);
}

static void student_tail(mpfr_ptr out, mpfr_srcptr t, mpfr_srcptr df)
{
    LOCAL(x);
    LOCAL(y);
    LOCAL(a);
    LOCAL(b);
    mpfr_sqr(y, t, NEAR);
    mpfr_add(a, y, df, NEAR);
    mpfr_div(x, df, a, NEAR);
    mpfr_div(y, y, a, NEAR);
    mpfr_div_2ui(a, df, 1, NEAR);
    mpfr_set_d(b, 0.5, NEAR);
    oracle_beta_inc(out, a, b, x, y);
    mpfr_div_2ui(out, out, 1, NEAR);
    if (mpfr_signbit(t))
        mpfr_ui_sub(out, 1, out, NEAR);
}

static void f_tail(mpfr_ptr out, mpfr_srcptr f, mpfr_ptr df1, mpfr_ptr df2)
{
    LOCAL(x);
    LOCAL(y);
    LOCAL(sum);
    mpfr_mul(y, df1, f, NEAR);
    mpfr_div(x, df2, f, NEAR);
    mpfr_add(sum, y, df2, NEAR);
    mpfr_div_2ui(df1, df1, 1, NEAR);
    mpfr_div_2ui(df2, df2, 1, NEAR);
    if (mpfr_inf_p(sum)) { /* a chi-square variable over its df, or the inverse of that */
        const bool upper = mpfr_inf_p(df2);
        mpfr_div_2ui(x, upper ? y : x, 1, NEAR);
        oracle_gamma_inc(out, upper ? df1 : df2, x, upper);
        return;
    }
    mpfr_div(x, df2, sum, NEAR);
    mpfr_mul_2ui(x, x, 1, NEAR);
    mpfr_div(y, y, sum, NEAR);
    oracle_beta_inc(out, df2, df1, x, y);
}

/* The binomial and Poisson tails take whole k from 1 to the greatest. */
static void compute(mpfr_ptr out, enum function function, mpfr_t v[4])
{
    long counts[4];
    switch (function) {
    case FN_exp:
        mpfr_exp(out, v[0], NEAR);
        break;
    case FN_log:
        mpfr_log(out, v[0], NEAR);
        break;
    case FN_log10:
        mpfr_log10(out, v[0], NEAR);
        break;
    case FN_log1p:
        mpfr_log1p(out, v[0], NEAR);
        break;
    case FN_expm1:
        mpfr_expm1(out, v[0], NEAR);
        break;
    case FN_pow:
        mpfr_pow(out, v[0], v[1], NEAR);
        break;
    case FN_gamma:
        mpfr_gamma(out, v[0], NEAR);
        break;
    case FN_choose:
        choose(out, v[0], v[1]);
        break;
    case FN_beta:
        beta(out, v[0], v[1]);
        break;
    case FN_bessel_i:
        oracle_bessel_i(out, v[0], v[1]);
        break;
    case FN_bessel_k:
        oracle_bessel_k(out, v[0], v[1]);
        break;
    case FN_gamma_p:
    case FN_gamma_q:
        oracle_gamma_inc(out, v[0], v[1], function == FN_gamma_q);
        break;
    case FN_beta_inc:
        mpfr_ui_sub(v[3], 1, v[2], NEAR);
        oracle_beta_inc(out, v[0], v[1], v[2], v[3]);
        break;
    case FN_beta_inc_complement:
        mpfr_ui_sub(v[3], 1, v[2], NEAR);
        oracle_beta_inc(out, v[1], v[0], v[3], v[2]);
        break;
    case FN_normal_tail:
        normal_tail(out, v[0]);
        break;
    case FN_chisq_tail:
        mpfr_div_2ui(v[0], v[0], 1, NEAR);
        mpfr_div_2ui(v[1], v[1], 1, NEAR);
        oracle_gamma_inc(out, v[1], v[0], true);
        break;
    case FN_student_tail:
        student_tail(out, v[0], v[1]);
        break;
    case FN_f_tail:
        f_tail(out, v[0], v[1], v[2]);
        break;
    case FN_binomial_tail:
        mpfr_sub(v[1], v[1], v[0], NEAR);
        mpfr_add_ui(v[1], v[1], 1, NEAR);
        mpfr_ui_sub(v[3], 1, v[2], NEAR);
        oracle_beta_inc(out, v[0], v[1], v[2], v[3]);
        break;
    case FN_poisson_tail:
        oracle_gamma_inc(out, v[0], v[1], false);
        break;
    case FN_binomial_pmf:
        binomial_pmf(out, v[0], v[1], v[2]);
        break;
    case FN_poisson_pmf:
        poisson_pmf(out, v[0], v[1]);
        break;
    case FN_hypergeom_pmf:
    case FN_hypergeom_tail:
        for (int k = 0; k < 4; k++)
            counts[k] = mpfr_get_si(v[k], NEAR);
        (function == FN_hypergeom_pmf ? oracle_hypergeom_pmf : oracle_hypergeom_tail)(
            out, counts[0], counts[1], counts[2], counts[3]);
        break;
    case FN_fisher_tail:
    case FN_fisher_two_sided:
        for (int k = 0; k < 4; k++)
            counts[k] = mpfr_get_si(v[k], NEAR);
        oracle_fisher(out, counts, function == FN_fisher_two_sided);
        break;
    case FN_normal_tail_inverse:
        normal_tail_inverse(out, v[0]);
        break;
    default:
        abort();
    }
}

/* A huge or tiny parameter cancels about as many bits as its exponent. */
static mpfr_prec_t precision_for(enum function function, const struct arguments *arguments)
{
    const int64_t first = llabs(arguments->at[0].exp), second = llabs(arguments->at[1].exp);
    switch (function) {
    case FN_gamma_p:
    case FN_gamma_q:
    case FN_poisson_pmf:
    case FN_poisson_tail:
        return 160 + first;
    case FN_chisq_tail:
    case FN_student_tail:
        return 160 + second;
    case FN_choose:
    case FN_beta_inc:
    case FN_beta_inc_complement:
    case FN_binomial_pmf:
    case FN_binomial_tail:
        return 160 + first + second;
    case FN_beta:
    case FN_bessel_i:
    case FN_bessel_k: /* only a huge one does */
        return 160 +
               llabs(er_add(er_add(arguments->at[0], arguments->at[1]), er_from_double(1)).exp);
    case FN_f_tail:
        return 160 + second + llabs(arguments->at[2].exp);
    default:
        return 160;
    }
}

struct oracle oracle_of(enum function function, const struct arguments *arguments)
{
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_set_emax(mpfr_get_emax_max());
    mpfr_t out, v[4];
    mpfr_inits2(precision_for(function, arguments), out, v[0], v[1], v[2], v[3], (mpfr_ptr)NULL);
    for (int k = 0; k < 4; k++) {
        mpfr_set_d(v[k], arguments->at[k].frac, NEAR);
        mpfr_mul_2si(v[k], v[k], arguments->at[k].exp, NEAR);
    }
    compute(out, function, v);

    long exponent = 0;
    const double fraction = mpfr_get_d_2exp(&exponent, out, NEAR);
    struct oracle oracle = {er_ldexp(er_from_double(fraction), exponent), 0};
    mpfr_mul_2si(out, out, -oracle.nearest.exp, NEAR);
    mpfr_sub_d(out, out, oracle.nearest.frac, NEAR);
    oracle.rest = mpfr_get_d(out, NEAR);
    mpfr_clears(out, v[0], v[1], v[2], v[3], (mpfr_ptr)NULL);
    return oracle;
}
