/* The classic constructor. CUDA has not registered this file when it runs, so its copies fail and
   kernels read 0. With -DUSE_CUONCE, the added lines make it work as it stands. */
#include "extern.h"

#include <cstdio>

__constant__ er_t ONE, HALF, TOLERANCE;
#ifdef USE_CUONCE
#include <cuonce.h>
CUONCE_DEFINE_GROUP(constants);
CUONCE_BIND(constants, ONE, nullptr, nullptr);
CUONCE_BIND(constants, HALF, nullptr, nullptr);
CUONCE_BIND(constants, TOLERANCE, nullptr, nullptr);
#endif

static void report(const char *what, cudaError_t error)
{
    if (error != cudaSuccess)
        printf("constructor, %s: %s\n", what, cudaGetErrorName(error));
}

__attribute__((constructor)) static void upload_constants()
{
    const er_t one = er_from_double(1), half = er_from_double(0.5),
               tolerance = er_from_double(1e-15);
    report("ONE", cudaMemcpyToSymbol(ONE, &one, sizeof one));
    report("HALF", cudaMemcpyToSymbol(HALF, &half, sizeof half));
    report("TOLERANCE", cudaMemcpyToSymbol(TOLERANCE, &tolerance, sizeof tolerance));
    report("the wait", cudaDeviceSynchronize());
}
