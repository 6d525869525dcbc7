/* extrange::real on the GPU: in Thrust, with no functor of our own, and in a kernel. */
#include <extrange/real.h>
#include <tests/extrange/operands.h>
#include <tests/support/gpu.h>
#include <tests/support/tap.h>

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <numeric>

using extrange::real;
using on_host = thrust::host_vector<real>;
using on_device = thrust::device_vector<real>;

static constexpr size_t count = 100003;

/* Small multiples of one power of two add exactly, in any order. */
static void test_sums(struct random *random)
{
    on_host terms(count), sums(count);
    for (real &term : terms)
        term = ldexp(real(random_within(random, 1000000)), -50000);
    std::partial_sum(terms.begin(), terms.end(), sums.begin());

    on_device values = terms;
    tap_ok(sums.back() != 0 && thrust::reduce(values.begin(), values.end()) == sums.back(),
           "thrust::reduce");
    thrust::inclusive_scan(values.begin(), values.end(), values.begin());
    tap_ok(on_host(values) == sums, "thrust::inclusive_scan");
}

static void test_sort(struct random *random)
{
    on_host sorted(count);
    for (real &x : sorted)
        do
            x = random_operand(random);
        while (isnan(x));
    on_device values = sorted;
    thrust::sort(values.begin(), values.end());
    std::sort(sorted.begin(), sorted.end());
    tap_ok(on_host(values) == sorted, "thrust::sort");
}

static __host__ __device__ real formula(real x)
{
    const real tiny = exp(-x);
    int64_t twos = 0;
    const real others = frexp(cbrt(tiny), &twos) + floor(log2(tiny)) + fmax(exp2(x), 1) * tiny +
                        hypot(log1p(tiny), expm1(tiny)) / tiny + fabs(2 * er_t{0.25, 0});
    return pow(sqrt(abs(-tiny)), 3) * log(tiny) / log10(x) * std::numeric_limits<real>::epsilon() *
           others;
}

static __global__ void apply(real *x)
{
    __shared__ real shared;
    shared = *x;
    *x = formula(shared);
}

static void test_functions()
{
    on_device x(1, real(5000));
    const bool ready = er_const_init() == CUONCE_OK;
    apply<<<1, 1>>>(x.data().get());
    tap_ok(ready && abs(on_host(x)[0] / formula(5000) - 1) < 1e-14,
           "a kernel has the functions, the limits and shared memory");
}

int main()
try {
    if (tap_need_gpu("extrange::real in Thrust")) {
        struct random random = random_seeded();
        test_sums(&random);
        test_sort(&random);
        test_functions();
    }
    return tap_done();
} catch (const std::exception &error) {
    tap_ok(false, "%s", error.what());
    return tap_done();
}
