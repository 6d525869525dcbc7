/* The stand-in runs no device code, so there these do the work of the manual's kernel, show. A
   probe reads the weights in its stream's order, and what it read is printed where the program
   itself waits. No wait is added, as that would put the launches in order. On real CUDA they do
   nothing.
 */
#ifndef TESTS_MANUAL_STANDIN_KERNEL_H
#define TESTS_MANUAL_STANDIN_KERNEL_H

#include "tests/standin/standin.h"

#include <array>
#include <cstdio>
#include <cuda_runtime.h>
#include <deque>

/* A function, as a constructor may wait before any static object exists. */
inline std::deque<std::array<float, 3>> &unprinted_readings()
{
    static std::deque<std::array<float, 3>> readings;
    return readings;
}

static __global__ void weights_probe(probe) {}

/* The probe runs for long enough that a copy which does not wait for it spoils its reading. */
[[maybe_unused]] static void show_on_standin(const float (&symbol)[3], cudaStream_t stream)
{
    if (!standin_calls)
        return;
    auto *const out = reinterpret_cast<unsigned char *>(unprinted_readings().emplace_back().data());
    weights_probe<<<1, 1, 0, stream>>>({out, symbol, sizeof symbol, 1000000});
}

inline cudaError_t print_on_standin(cudaError_t waited)
{
    for (const auto &seen : unprinted_readings())
        printf("kernel: %g %g %g\n", seen[0], seen[1], seen[2]);
    unprinted_readings().clear();
    return waited;
}

#endif
