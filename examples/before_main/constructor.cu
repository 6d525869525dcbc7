/* The failure. CUDA has not registered this file when its constructor runs, so kernels read 0. */
#include "extern.h"

#include <cstdio>

__constant__ er_t ONE, HALF, TOLERANCE;

static void upload(const er_t &symbol, double value)
{
    const er_t number = er_from_double(value);
    printf("constructor: %s\n",
           cudaGetErrorString(cudaMemcpyToSymbol(symbol, &number, sizeof number)));
}

__attribute__((constructor)) static void upload_constants()
{
    upload(ONE, 1);
    upload(HALF, 0.5);
    upload(TOLERANCE, 1e-15);
    cudaGetLastError();
}

void first_use() {}
