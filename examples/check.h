/* The examples stop at the first failure, and say why. */
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <cuonce/status.h>

#include <cstdio>
#include <cstdlib>
#include <cuda_runtime_api.h>

inline void check(cuonce_status status)
{
    if (status != CUONCE_OK) {
        fprintf(stderr, "%s: %s\n", cuonce_status_name(status), cuonce_error_message());
        exit(1);
    }
}

inline void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

/* After a launch. */
inline void finish()
{
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

#endif
