/* I from its power series, and K from an integral, for x > 0. Each sums a bell-shaped function
   outwards from its peak, at steps of at most half its width. The trapezoidal rule is then within
   about e^(-8 pi^2) of both the integral and the sum over every integer. */
#include "oracle.h"

/* The logarithm of the summand at a point. */
typedef void log_summand(mpfr_ptr out, mpfr_srcptr at, mpfr_srcptr order, mpfr_srcptr x);

/* `step` times the sum over peak + j step, for the integers j that keep that from `least` up. */
static void sum_bell(mpfr_ptr out, log_summand *log_at, mpfr_srcptr order, mpfr_srcptr x,
                     mpfr_srcptr peak, double step, double least)
{
    LOCAL(top);
    LOCAL(at);
    LOCAL(term);
    log_at(top, peak, order, x);
    mpfr_set_ui(out, 1, NEAR);
    for (int side = -1; side <= 1; side += 2) {
        mpfr_set(at, peak, NEAR);
        do {
            mpfr_add_d(at, at, side * step, NEAR);
            if (mpfr_cmp_d(at, least) < 0)
                break;
            log_at(term, at, order, x);
            mpfr_sub(term, term, top, NEAR);
            mpfr_exp(term, term, NEAR);
            mpfr_add(out, out, term, NEAR);
        } while (mpfr_cmp_d(term, 0x1p-80) > 0);
    }
    mpfr_exp(top, top, NEAR);
    mpfr_mul(out, out, top, NEAR);
    mpfr_mul_d(out, out, step, NEAR);
}

/* (x / 2)^(order + 2 k) / (k! (order + k)!). */
static void log_series_term(mpfr_ptr out, mpfr_srcptr k, mpfr_srcptr order, mpfr_srcptr x)
{
    LOCAL(part);
    mpfr_div_2ui(part, x, 1, NEAR);
    mpfr_log(part, part, NEAR);
    mpfr_mul_2ui(out, k, 1, NEAR);
    mpfr_add(out, out, order, NEAR);
    mpfr_mul(out, out, part, NEAR);
    for (int with_order = 0; with_order <= 1; with_order++) {
        mpfr_add_ui(part, k, 1, NEAR);
        if (with_order)
            mpfr_add(part, part, order, NEAR);
        mpfr_lngamma(part, part, NEAR);
        mpfr_sub(out, out, part, NEAR);
    }
}

void oracle_bessel_i(mpfr_ptr out, mpfr_srcptr order, mpfr_srcptr x)
{
    LOCAL(peak);
    mpfr_hypot(peak, order, x, NEAR);
    mpfr_sub(peak, peak, order, NEAR);
    mpfr_div_2ui(peak, peak, 1, NEAR);
    mpfr_floor(peak, peak);
    /* The width is at least sqrt(peak / 2). */
    const double step = fmax(floor(sqrt(mpfr_get_d(peak, NEAR) / 8)), 1);
    sum_bell(out, log_series_term, order, x, peak, step, 0);
}

/* e^(order t - x cosh t), whose integral over every t is twice K. */
static void log_integrand(mpfr_ptr out, mpfr_srcptr t, mpfr_srcptr order, mpfr_srcptr x)
{
    mpfr_cosh(out, t, NEAR);
    mpfr_fmms(out, order, t, x, out, NEAR);
}

void oracle_bessel_k(mpfr_ptr out, mpfr_srcptr order, mpfr_srcptr x)
{
    LOCAL(peak);
    mpfr_div(peak, order, x, NEAR);
    mpfr_asinh(peak, peak, NEAR);
    /* The width is 1 / sqrt(r). Where r is small, the fall of e^(-x cosh t) sets the step. */
    const double r = hypot(mpfr_get_d(order, NEAR), mpfr_get_d(x, NEAR));
    sum_bell(out, log_integrand, order, x, peak, 0.5 / sqrt(r + 10), -HUGE_VAL);
    mpfr_div_2ui(out, out, 1, NEAR);
}
