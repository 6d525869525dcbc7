/* The macros in CUDA C++: adopted symbols, names, exceptions and static objects. */
#include "tests/support/scenario.h"

static const char above[] =
    "a static object above the #include is too early, and main gets the values";
static void use_before_main() noexcept;
// NOLINTNEXTLINE(cert-err58-cpp,bugprone-throwing-static-initialization): it is C
static const bool used_before_main = in_scenario(above) && (use_before_main(), true);

#include "tests/cuonce/fixture/fixture.h"

#include <stdexcept>

struct alignas(64) wide {
    float x = 1, y = 2;
    char padding[56] = {};
};

CUONCE_DECLARE(float, a);
CUONCE_DECLARE(wide, value);
CUONCE_DECLARE(short[2][2], address);

namespace cuda
{
CUONCE_DECLARE(int, n);
PROBE(n)
__constant__ int MP_H[4];
PROBE(MP_H)
} // namespace cuda

namespace other
{
CUONCE_DECLARE(int, n);
PROBE(n)
} // namespace other

__constant__ double zeroed, stranger;
__device__ volatile int counter;
static int *host_counter, *base, not_on_the_device; /* the pointers are set at run time */

PROBE(a)
PROBE(value)
PROBE(address)
PROBE(zeroed)
PROBE(counter)

static int fill_h(void *out, size_t size, void *start)
{
    for (size_t i = 0; i < size / sizeof(int); i++)
        static_cast<int *>(out)[i] =
            CUONCE_VALUE(cuda::n) + (start ? *static_cast<int *>(start) : 0) + static_cast<int>(i);
    return 0;
}

CUONCE_DEFINE_GROUP(adopted);
CUONCE_DEFINE(adopted, a, 10.466F);
CUONCE_DEFINE(adopted, value, {3, 4});
CUONCE_DEFINE(adopted, address, {{1, 2}, {3, 4}});
CUONCE_DEFINE(adopted, cuda::n, 5);
CUONCE_DEFINE(adopted, other::n, 6);
CUONCE_BIND(adopted, cuda::MP_H, fill_h, base);
CUONCE_BIND(adopted, zeroed, nullptr, nullptr);
CUONCE_MIRROR(adopted, counter, host_counter ? *host_counter : not_on_the_device);

CUONCE_DEFINE_GROUP(mistaken);
CUONCE_BIND(mistaken, not_on_the_device, nullptr, nullptr);

static bool reads(const readable &what, const void *expected)
{
    return reads(&what, expected);
}

static void names()
{
    const int five = 5, six = 6;
    OK(cuonce_ensure(&adopted));
    CHECK(CUONCE_VALUE(a) == 10.466F && CUONCE_VALUE(value).y == 4 &&
          CUONCE_VALUE(address)[1][0] == 3);
    CHECK(reinterpret_cast<uintptr_t>(&CUONCE_VALUE(value)) % alignof(wide) == 0);
    CHECK(reads(READABLE(a), &CUONCE_VALUE(a)) && reads(READABLE(value), &CUONCE_VALUE(value)));
    CHECK(reads(READABLE(address), &CUONCE_VALUE(address)));
    CHECK(reads(READABLE(cuda::n), &five) && reads(READABLE(other::n), &six));
}

static void bound()
{
    const int filled[4] = {7, 8, 9, 10}, changed[4] = {1, 1, 2, 3}, two = 2;
    const double zero = 0;
    int back[4];
    static int source = 2;
    host_counter = base = &source;
    OK(cuonce_ensure(&adopted));
    source = 3;
    CHECK(reads(READABLE(cuda::MP_H), filled) && reads(READABLE(zeroed), &zero));
    CHECK(reads(READABLE(counter), &two) && CUONCE_VALUE(counter) == 2);
    OK(CUONCE_SET(cuda::MP_H, &changed));
    OK(CUONCE_GET(cuda::MP_H, &back));
    CHECK(reads(READABLE(cuda::MP_H), changed) && back[3] == 3);
}

static void not_bound()
{
    const double one = 1;
    CHECK(stops_with([] { static_cast<void>(CUONCE_VALUE(stranger)); }, "CUONCE_BIND"));
    GIVES(CUONCE_MISUSE, CUONCE_SET(stranger, &one)), SAYS("CUONCE_BIND");
    GIVES(CUONCE_MISUSE, cuonce_ensure(&mistaken));
    SAYS("'not_on_the_device'"), SAYS("must be a __constant__");
    names();
}

static void use_before_main() noexcept
{
    GIVES(CUONCE_TOO_EARLY, cuonce_ensure(&adopted));
}

static void after_static_object()
{
    CHECK(used_before_main);
    names();
}

template <class Work> static bool throws(Work work)
{
    try {
        work();
    } catch (const std::runtime_error &) {
        return true;
    }
    return false;
}

static void fill_throws()
{
    while_filling = while_making = []() -> int { throw std::runtime_error("no"); };
    CHECK(throws([] { OK(cuonce_ensure(&plain)); }));
    CHECK(throws([] { OK(cuonce_ensure(&tables)); }));
    CHECK(throws([] { OK(cuonce_instance(&workspace, nullptr)); }));
    cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    CUDA(cudaThreadExchangeStreamCaptureMode(&mode));
    CHECK(mode == cudaStreamCaptureModeGlobal);
    while_filling = while_making = nullptr;
    join(spawn([] {
        OK(cuonce_ensure(&plain));
        OK(cuonce_ensure(&tables));
        OK(cuonce_instance(&workspace, nullptr));
    }));
    CHECK(all_read_weights(first_weights));
}

static void guard()
{
    static const int seven = 7, nine = 9;
    CHECK(throws([] {
        cuonce_guard scope(&scoped, nullptr, cuonce_guard::exclusive);
        OK(scope.status());
        OK(CUONCE_PUT(scope.scope(), gain, &nine, sizeof nine));
        throw std::runtime_error("no");
    }));
    {
        const cuonce_guard scope(&scoped, nullptr, {CUONCE_WITH(gain, &nine, sizeof nine)});
        OK(scope.status());
        CHECK(got(start_read(&file_a.gain, nullptr, 0), &nine, sizeof nine, nullptr));
    }
    cuonce_guard scope(&scoped, nullptr);
    CHECK(got(start_read(&file_a.gain, nullptr, 0), &seven, sizeof seven, nullptr));
    OK(scope.end());
    GIVES(CUONCE_MISUSE, cuonce_guard(&plain, nullptr).status()), SAYS("has no scopes");
}

static void copies()
{
    OK(cuonce_ensure(&plain));
    CHECK(all_read_weights(first_weights));
#ifdef __CUDACC_RDC__
    CHECK(file_a.weights.symbol == file_b.weights.symbol);
    CHECK(!standin_calls || standin_calls("cuMemcpyHtoDAsync") == 2);
#else
    CHECK(file_a.weights.symbol != file_b.weights.symbol);
#endif
}

static const scenario scenarios[] = {
    {"a constant may have any name, in any namespace", BOTH, names},
    {"existing symbols are bound, mirrored, set and got", BOTH, bound},
    {"a symbol that is not bound, or not on the device, is named", BOTH, not_bound},
    {above, BOTH, after_static_object},
    {"an exception passes through a fill, which is then retried", BOTH, fill_throws},
    {"the guard ends a scope when an exception passes", BOTH, guard},
    {"each file has a copy, or with -rdc they share one", BOTH, copies},
};
SCENARIO_MAIN(scenarios)
