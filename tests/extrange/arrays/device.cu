#include "device.h"

#include <extrange/device.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

void must(cudaError_t error, const char *what)
{
    if (error != cudaSuccess) {
        printf("Bail out! %s: %s\n", what, cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
}

void *device_allocate(size_t bytes)
{
    void *memory = nullptr;
    MUST(cudaMalloc(&memory, bytes));
    return memory;
}

void device_repeat(er_t *array, size_t n, const er_t *pattern, size_t period)
{
    MUST(cudaMemcpy(array, pattern, std::min(n, period) * sizeof *array, cudaMemcpyDefault));
    for (size_t done = period; done < n; done *= 2)
        MUST(cudaMemcpy(array + done, array, std::min(done, n - done) * sizeof *array,
                        cudaMemcpyDefault));
    MUST(cudaDeviceSynchronize());
}

er_t device_read(const er_t *element)
{
    er_t value;
    MUST(cudaMemcpy(&value, element, sizeof value, cudaMemcpyDefault));
    return value;
}

static __global__ void user_kernel(call call)
{
    for (size_t i = threadIdx.x; i < call.n; i += blockDim.x)
        if (call.operation == FROM_LOG)
            static_cast<er_t *>(call.out)[i] = er_exp(static_cast<const double *>(call.x)[i]);
        else
            static_cast<double *>(call.out)[i] = er_log(static_cast<const er_t *>(call.x)[i]);
}

cuonce_status call_user_kernel(call call)
{
    const cuonce_status status = er_const_init();
    void *arguments[] = {&call};
    if (status == CUONCE_OK)
        MUST(cudaLaunchKernel(reinterpret_cast<const void *>(user_kernel), 1, 256, arguments));
    return status;
}
