/* Bound __device__ variables: kernels write them, and they can be large. */
#include "tests/cuonce/fixture/gain.h"
#include "tests/cuonce/fixture/meters.h"

#include <sys/mman.h>
#include <unistd.h>
#include <vector>

constexpr size_t large = 16 << 20;

__device__ int hits;
__device__ char zeros[large], scoped_zeros[large];
PROBE(hits)

CUONCE_DEFINE_SCOPED_GROUP(calls);
CUONCE_BIND(calls, hits, nullptr, nullptr);
CUONCE_DEFINE_GROUP(big);
CUONCE_BIND(big, zeros, nullptr, nullptr);
CUONCE_DEFINE_SCOPED_GROUP(scoped_big);
CUONCE_BIND(scoped_big, scoped_zeros, nullptr, nullptr);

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

static size_t resident_bytes(const char *start)
{
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    std::vector<unsigned char> pages(large / page - 1);
    const char *const aligned = start + page - reinterpret_cast<uintptr_t>(start) % page;
    CHECK(mincore(const_cast<char *>(aligned), pages.size() * page, pages.data()) == 0);
    size_t resident = 0;
    for (const unsigned char state : pages)
        resident += state & 1 ? page : 0;
    return resident;
}

static void check_zeros(cuonce_group *group, const char *symbol)
{
    const int litter = -1;
    unsigned char *const first = address_of(symbol), *const last = first + large - sizeof litter;
    for (unsigned char *const end : {first, last})
        CUDA(cudaMemcpy(end, &litter, sizeof litter, cudaMemcpyHostToDevice));
    CUDA(cudaDeviceSynchronize());
    OK(cuonce_ensure(group));
    CHECK(got_gain(first, 0, nullptr) && got_gain(last, 0, nullptr));
    CHECK(heap_bytes() < 1 << 20 && written_heap_bytes() < 1 << 20);
}

/* A sandbox may call every page resident, and a huge page may reach into the value. */
static void large_zeros()
{
    check_zeros(&big, zeros);
    check_zeros(&scoped_big, scoped_zeros);
    CHECK(!standin_calls || resident_bytes(CUONCE_VALUE(zeros)) <= large / 4);
    CHECK(!standin_calls || resident_bytes(CUONCE_VALUE(scoped_zeros)) <= large / 4);
    CHECK(CUONCE_VALUE(zeros)[large - 1] == 0);
    CUDA(cudaDeviceReset());
    check_zeros(&big, zeros);
}

static const scenario scenarios[] = {
    {"a set clears a counter before each scope", BOTH, cleared_by_set},
    {"a set clears a counter before each hook", BOTH, cleared_by_set_and_hook},
    {"a begin with a put clears a counter each time", BOTH, cleared_by_begin_with},
    {"each put of a scope clears a counter", BOTH, cleared_by_puts},
    {"a put of the group's own value is undone too", BOTH, cleared_by_undoing},
    {"what a kernel wrote stays until a set or a put", BOTH, left_alone},
    {"a large variable with no fill is zeroed with no host memory", BOTH, large_zeros},
};
SCENARIO_MAIN(scenarios)
