/* The inline arithmetic gives the host's bits in a kernel, where nvcc fuses by default. */
#include "operations.h"

#include <tests/support/gpu.h>
#include <tests/support/tap.h>

static constexpr unsigned threads = 256, count = 1024 * threads;

static __global__ void operate_on_all(int operation, const operands *in, er_t *out)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = operate(operation, in[i]);
}

static bool agrees(int operation, const operands *in, er_t *out)
{
    operate_on_all<<<count / threads, threads>>>(operation, in, out);
    bool same = cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;
    for (unsigned i = 0; same && i < count; i++)
        same = same_bits(out[i], operate(operation, in[i]));
    return same;
}

int main()
{
    operands *in = nullptr;
    er_t *out = nullptr;
    if (!tap_need_gpu("the device gives the host's bits") ||
        !tap_ok(cudaMallocHost(&in, count * sizeof *in) == cudaSuccess &&
                    cudaMallocHost(&out, count * sizeof *out) == cudaSuccess,
                "memory that the device can reach"))
        return tap_done();
    struct random random = random_seeded();
    for (unsigned i = 0; i < count; i++)
        in[i] = random_operands(&random);
    for (int operation = 0; operation < OPERATIONS; operation++)
        tap_ok(agrees(operation, in, out), "%s: the host's bits", operation_names[operation]);
    for (unsigned i = 0; i < count; i++)
        in[i] = operands_by_hand(&random);
    for (int operation = 0; operation <= MUL_THEN_ADD; operation++)
        tap_ok(agrees(operation, in, out), "%s: the same for values filled in by hand",
               operation_names[operation]);
    cudaFreeHost(in);
    cudaFreeHost(out);
    return tap_done();
}
