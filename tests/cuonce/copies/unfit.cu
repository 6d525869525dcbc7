/* Symbols that cannot be per thread. They have a program of their own, as they fail its launches.
 */
#include "steps.h"

#include <cuonce.h>

static __constant__ char twice[TEXT_SIZE];
CUONCE_PER_THREAD(twice);
CUONCE_DEFINE_GROUP(group);
CUONCE_BIND(group, twice, nullptr, nullptr);

/* An array, as any other is a compile error. */
static __device__ char writable[TEXT_SIZE];
CUONCE_PER_THREAD(writable);

static void is_refused(const void *symbol, const char *name, const char *cause)
{
    char letters[TEXT_SIZE];
    divert_stderr();
    const cudaError_t errors[] = {cudaMemcpyToSymbol(symbol, "AAAAAAA", TEXT_SIZE),
                                  cudaGetLastError(),
                                  cudaMemcpyFromSymbol(letters, symbol, TEXT_SIZE)};
    stop_log();
    for (const cudaError_t error : errors)
        CHECK(error != cudaSuccess);
    CHECK(contains(log_text(), "refused: symbol '%s'", name));
    SAYS(cause);
}

static void bound_as_well()
{
    is_refused(twice, "twice", "bound or declared as well");
}

static void in_global_memory()
{
    is_refused(writable, "writable", "a __device__ variable");
}

static const struct scenario scenarios[] = {
    {"a copy to a per-thread symbol that is bound as well is refused", BOTH, bound_as_well},
    {"a copy to a per-thread symbol that is a __device__ array is refused", BOTH, in_global_memory},
};
SCENARIO_MAIN(scenarios)
