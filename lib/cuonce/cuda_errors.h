/* What CUDA's errors mean to a user of this library. */
#ifndef CUONCE_LIB_CUDA_ERRORS_H
#define CUONCE_LIB_CUDA_ERRORS_H

#include "error.h"

struct cuda_meaning {
    int error; /* a cudaError_t, or the CUresult of the same number */
    cuonce_status status;
    bool refusal; /* a lookup that gives it always will */
    const char *cure;
};

INTERNAL const struct cuda_meaning *cuonce_cuda_meaning(int error);

#endif
