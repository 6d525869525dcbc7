/* DPE, as fplll ships it: a double and an int. */
#include "array_peers.h"

#include <cmath>

#include <fplll/nr/dpe.h>

static dpe_t xs[IN_CACHE], ys[IN_CACHE], out[IN_CACHE];

static void load(const double *x, const double *y)
{
    for (size_t i = 0; i < IN_CACHE; i++) {
        dpe_set_d(xs[i], x[i]);
        dpe_set_d(ys[i], y[i]);
    }
}

template <typename Step> static void each(Step step)
{
    for (size_t i = 0; i < IN_CACHE; i++)
        step(i);
}

__attribute__((flatten)) static double run(operation operation)
{
    dpe_t total;
    dpe_set_d(total, operation == PROD);
    if (operation == ADD)
        each([](size_t i) { dpe_add(out[i], xs[i], ys[i]); });
    else if (operation == MUL)
        each([](size_t i) { dpe_mul(out[i], xs[i], ys[i]); });
    else if (operation == SUM)
        each([&](size_t i) { dpe_add(total, total, xs[i]); });
    else if (operation == PROD)
        each([&](size_t i) { dpe_mul(total, total, xs[i]); });
    else
        each([&](size_t i) { dpe_addmul(total, xs[i], ys[i]); });
    if (operation >= SUM)
        dpe_set(out[0], total);
    return std::log(DPE_MANT(out[0])) + M_LN2 * DPE_EXP(out[0]);
}

const peer dpe_peer = {"DPE", load, run};
