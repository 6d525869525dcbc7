/* A user's kernel, built with nvcc's default contraction, that calls the functions by name. */
#include "ways.h"

#include <extrange/device.h>

#define CALL(name, result, ...)                                                             \
    case FN_##name:                                                                         \
        static_cast<result *>(batch.out)[i] = er_##name(ERI_EACH(AS_ELEMENT, __VA_ARGS__)); \
        break;

static __global__ void apply(function chosen, columns batch)
{
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i >= batch.n)
        return;
    switch (chosen) {
        ERI_FUNCTIONS(CALL) // NOLINT(bugprone-macro-parentheses): `result` is a type
    default:
        break;
    }
}

bool launch_own_kernel(enum function function, struct columns columns)
{
    void *arguments[] = {&function, &columns};
    const auto blocks = static_cast<unsigned>(columns.n / 64 + 1);
    return cudaLaunchKernel(reinterpret_cast<const void *>(apply), blocks, 64, arguments) ==
           cudaSuccess;
}
