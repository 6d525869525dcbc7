/* The body of a file that has defined DEFINE_GROUP, and EACH to list its groups. Each group has one
   constant, which is 1. */
#include "calls.h"
#include "examples/check.h"

#include <cuonce.h>

// clang-format off
#define DEFINE(name) CUONCE_DECLARE(int, name); DEFINE_GROUP(name##_group); CUONCE_DEFINE(name##_group, name, 1);
#define HOOK(name) check(cuonce_ensure(&name##_group));
#define PLUS(name) + name
// clang-format on

EACH(DEFINE)

static __global__ void add(reading wanted)
{
    check_value(0 EACH(PLUS), wanted);
}

static void hooks()
{
    EACH(HOOK)
}

static void launch(cudaStream_t stream, reading wanted)
{
    add<<<1, 1, 0, stream>>>(wanted);
}
