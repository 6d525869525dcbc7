#include "../fixture/constants.h"
#include "plugins.h"

static __global__ void copy_weights(unsigned *out)
{
    out[threadIdx.x] = weights[threadIdx.x];
}

static cuonce_status read_weights(unsigned *seen)
{
    const cuonce_status status = cuonce_ensure(&plain);
    if (status != CUONCE_OK)
        return status;
    unsigned *out;
    if (cudaMalloc(&out, sizeof weights) != cudaSuccess)
        return CUONCE_NO_MEMORY;
    copy_weights<<<1, 3>>>(out);
    cudaMemcpy(seen, out, sizeof weights, cudaMemcpyDeviceToHost);
    cudaFree(out);
    return cudaGetLastError() == cudaSuccess ? CUONCE_OK : CUONCE_CUDA_ERROR;
}

static cuonce_status in_constructor;

__attribute__((constructor)) static void loading()
{
    in_constructor = cuonce_ensure(&plain);
}

extern "C" EXPORTED const private_runtime exports = {&weights, &in_constructor, read_weights};
