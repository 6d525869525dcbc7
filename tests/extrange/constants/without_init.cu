/* A user's kernels, launched with no call to er_const_init. */
#include "tests/cuonce/fixture/probe.h"
#include "tests/support/scenario.h"

#include <extrange/device.h>

#define CUDA(call) CHECK((call) == cudaSuccess)

PROBE(ER_ONE_CONST)
PROBE(ER_HALF_CONST)
PROBE(ER_SERIES_PREC_CONST)

/* A long series with no closed form, whose sum depends on the tolerance. */
static __global__ void sum_series(er_t *out, double a, double b, double x)
{
    *out = er_hyp1f1(a, b, x);
}

static er_t *new_result()
{
    er_t *result;
    CUDA(cudaMallocHost(&result, sizeof *result));
    return result;
}

static er_t awaited(const er_t *result)
{
    CUDA(cudaGetLastError());
    CUDA(cudaDeviceSynchronize());
    return *result;
}

static er_t read_by(void (*kernel)(probe), const er_t &symbol)
{
    er_t *const out = new_result();
    kernel<<<1, 1>>>({reinterpret_cast<unsigned char *>(out), &symbol, sizeof symbol, 0});
    return awaited(out);
}
#define READ(symbol) read_by(symbol##_probe, symbol)

static void at_each_stage(void (*check)(double tolerance))
{
    check(ER_SERIES_PREC);
    OK(er_set_series_prec(1e-3));
    check(1e-3);
    CUDA(cudaDeviceReset());
    check(1e-3);
}

static void read_constants(double tolerance)
{
    CHECK(er_eq(READ(ER_SERIES_PREC_CONST), er_from_double(tolerance)));
    CHECK(er_eq(READ(ER_ONE_CONST), {1.0, 0}) && er_eq(READ(ER_HALF_CONST), {1.0, -1}));
}

static void sum_as_the_host(double tolerance)
{
    static const er_t exact = er_hyp1f1(1000.25, 1.5, 2000.0);
    er_t *const out = new_result();
    sum_series<<<1, 1>>>(out, 1000.25, 1.5, 2000);
    const double error = fabs(er_to_double(er_div(awaited(out), exact)) - 1);
    CHECK(tolerance == ER_SERIES_PREC ? error < 1e-12 : error > 1e-12 && error <= tolerance);
}

static constexpr scenario scenarios[] = {
    {"without er_const_init, a kernel reads the constants, after a set and after a reset", BOTH,
     [] { at_each_stage(read_constants); }},
    {"without er_const_init, a kernel sums a series, after a set and after a reset", REAL,
     [] { at_each_stage(sum_as_the_host); }},
};
SCENARIO_MAIN(scenarios)
