/* A reduction's wait for a slot, with a short bound. */
#include "lib/extrange/cuda/array_slots.cuh"
#include "tests/support/scenario.h"

static __global__ void borrow(int taken, er_t *out)
{
    for (int i = 0; i < taken; i++)
        owners[i] = 2; /* no grid's name is even */
    __syncwarp();
    const int index = deposit(eri_make(1.5, 7), 0, 1000);
    __syncthreads();
    if (threadIdx.x == 0 && index >= 0) {
        *out = deposited(index, 0);
        free_slot(index);
    }
}

static cudaError_t run(int taken, er_t *result)
{
    er_t *out = nullptr;
    void *arguments[] = {&taken, &out};
    CHECK(cudaMalloc(&out, sizeof *out) == cudaSuccess);
    CHECK(cudaLaunchKernel(reinterpret_cast<const void *>(borrow), 1, ERI_WARP, arguments) ==
          cudaSuccess);
    return cudaMemcpy(result, out, sizeof *out, cudaMemcpyDeviceToHost);
}

static void bounded_wait()
{
    er_t result = {0, 0};
    CHECK(run(SLOTS - 1, &result) == cudaSuccess && er_eq(result, eri_make(1.5, 7)));
    CHECK(run(SLOTS, &result) != cudaSuccess);
}

static constexpr scenario scenarios[] = {
    {"a grid finds the last free slot, and with none it fails and does not hang", REAL,
     bounded_wait},
};
SCENARIO_MAIN(scenarios)
