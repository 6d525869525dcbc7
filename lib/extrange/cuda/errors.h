/* What a call of the CUDA runtime gave, as a status. */
#ifndef EXTRANGE_CUDA_ERRORS_H
#define EXTRANGE_CUDA_ERRORS_H

#include <cuonce/status.h>

#include <cuda_runtime_api.h>

#define ERI_CUDA(function, ...) eri_cuda_status(function(__VA_ARGS__), #function)

/* Returns a failure to the caller. */
#define ERI_PASS(call)                       \
    do {                                     \
        const cuonce_status passed = (call); \
        if (passed != CUONCE_OK)             \
            return passed;                   \
    } while (0)

/* A failure is cleared from cudaGetLastError, where the caller would blame its next kernel. */
static inline cuonce_status eri_cuda_status(cudaError_t error, const char *function)
{
    if (error != cudaSuccess)
        cudaGetLastError();
    return cuonce_fail_cuda((int)error, function);
}

#endif
