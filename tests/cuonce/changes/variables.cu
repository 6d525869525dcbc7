/* Bound __device__ variables: kernels write them, and they can be large. */
#include "tests/cuonce/fixture/gain.h"
#include "tests/cuonce/fixture/meters.h"

#include <initializer_list>

constexpr size_t large = 16 << 20;

__device__ int hits;
__device__ char table_in_big[large], table_in_scoped[large];
PROBE(hits)

CUONCE_DEFINE_SCOPED_GROUP(calls);
CUONCE_BIND(calls, hits, nullptr, nullptr);
CUONCE_DEFINE_GROUP(big);
CUONCE_BIND(big, table_in_big, nullptr, nullptr);
CUONCE_DEFINE_SCOPED_GROUP(scoped_big);
CUONCE_BIND(scoped_big, table_in_scoped, nullptr, nullptr);

static const readable counter = READABLE(hits);
static const int zero = 0;

static unsigned char *address_of(const void *symbol)
{
    void *address;
    CUDA(cudaGetSymbolAddress(&address, symbol));
    return static_cast<unsigned char *>(address);
}

/* A kernel finds 0 in the counter, and the next leaves 7 there. */
static void count_from_zero()
{
    CHECK(got_gain(start_read(&counter, nullptr, 0), 0, nullptr));
    launch_read(&file_a.gain, address_of(&hits), nullptr, 0);
    CHECK(got_gain(start_read(&counter, nullptr, 0), 7, nullptr));
}

static void thrice(void (*call)())
{
    warm_up();
    for (int round = 0; round < 3; round++)
        call();
}

static void cleared_by_set()
{
    thrice([] {
        OK(CUONCE_SET(hits, &zero));
        const cuonce_guard scope(&calls, nullptr);
        OK(scope.status());
        count_from_zero();
    });
}

static void cleared_by_set_and_hook()
{
    thrice([] {
        OK(CUONCE_SET(hits, &zero));
        OK(cuonce_ensure(&calls));
        count_from_zero();
    });
}

static void cleared_by_begin_with()
{
    thrice([] {
        const cuonce_guard scope(&calls, nullptr, {CUONCE_WITH(hits, &zero, sizeof zero)});
        OK(scope.status());
        count_from_zero();
    });
}

static void cleared_by_puts()
{
    thrice([] {
        cuonce_guard scope(&calls, nullptr, cuonce_guard::exclusive);
        for (int launch = 0; launch < 2; launch++) {
            OK(CUONCE_PUT(scope.scope(), hits, &zero, sizeof zero));
            count_from_zero();
        }
    });
}

static void cleared_by_undoing()
{
    cleared_by_begin_with();
    const cuonce_guard scope(&calls, nullptr);
    OK(scope.status());
    count_from_zero();
}

static void left_alone()
{
    cleared_by_set();
    for (int round = 0; round < 2; round++) {
        const cuonce_guard scope(&calls, nullptr, cuonce_guard::exclusive);
        OK(scope.status());
        CHECK(got_gain(start_read(&counter, nullptr, 0), 7, nullptr));
    }
}

static void check_kept(cuonce_group *group, const char *symbol)
{
    const int mark = -1;
    unsigned char *const first = address_of(symbol), *const last = first + large - sizeof mark;
    for (unsigned char *const end : {first, last})
        CUDA(cudaMemcpy(end, &mark, sizeof mark, cudaMemcpyHostToDevice));
    CUDA(cudaDeviceSynchronize());
    OK(cuonce_ensure(group));
    CHECK(got_gain(first, mark, nullptr) && got_gain(last, mark, nullptr));
    CHECK(got_gain(first + large / 2, 0, nullptr));
}

static void large_plain()
{
    check_kept(&big, table_in_big);
    CUDA(cudaDeviceReset());
    check_kept(&big, table_in_big);
    CHECK(heap_bytes() < 1 << 20 && written_heap_bytes() < 1 << 20);
}

/* Its bytes are kept on the host, so that a put can be undone. */
static void large_scoped()
{
    constexpr long one_copy = large + (1 << 20);
    check_kept(&scoped_big, table_in_scoped);
    CHECK(heap_bytes() < one_copy && written_heap_bytes() < one_copy);
    CUDA(cudaDeviceReset());
    check_kept(&scoped_big, table_in_scoped);
    CHECK(heap_bytes() < one_copy);
}

static const scenario scenarios[] = {
    {"a set clears a counter before each scope", BOTH, cleared_by_set},
    {"a set clears a counter before each hook", BOTH, cleared_by_set_and_hook},
    {"a begin with a put clears a counter each time", BOTH, cleared_by_begin_with},
    {"each put of a scope clears a counter", BOTH, cleared_by_puts},
    {"a put of the group's own value is undone too", BOTH, cleared_by_undoing},
    {"what a kernel wrote stays until a set or a put", BOTH, left_alone},
    {"a large variable with a null fill takes no host memory in a plain group", BOTH, large_plain},
    {"a large variable with a null fill is held on the host once in a scoped group", BOTH,
     large_scoped},
};
SCENARIO_MAIN(scenarios)
