/* MPFR at 53 bits. */
#include "array_peers.h"

#include <math.h>
#include <mpfr.h>

static mpfr_t xs[IN_CACHE], ys[IN_CACHE], out[IN_CACHE];

static void load(const double *x, const double *y)
{
    mpfr_set_default_prec(53);
    for (size_t i = 0; i < IN_CACHE; i++) {
        mpfr_init_set_d(xs[i], x[i], MPFR_RNDN);
        mpfr_init_set_d(ys[i], y[i], MPFR_RNDN);
        mpfr_init(out[i]);
    }
}

static double run(enum operation operation)
{
    mpfr_set_d(out[0], operation == PROD, MPFR_RNDN);
    for (size_t i = 0; i < IN_CACHE; i++)
        if (operation == ADD)
            mpfr_add(out[i], xs[i], ys[i], MPFR_RNDN);
        else if (operation == MUL)
            mpfr_mul(out[i], xs[i], ys[i], MPFR_RNDN);
        else if (operation == SUM)
            mpfr_add(out[0], out[0], xs[i], MPFR_RNDN);
        else if (operation == PROD)
            mpfr_mul(out[0], out[0], xs[i], MPFR_RNDN);
        else
            mpfr_fma(out[0], xs[i], ys[i], out[0], MPFR_RNDN);
    long exponent = 0;
    const double fraction = mpfr_get_d_2exp(&exponent, out[0], MPFR_RNDN);
    return log(fraction) + M_LN2 * (double)exponent;
}

const struct peer mpfr_peer = {"MPFR", load, run};
