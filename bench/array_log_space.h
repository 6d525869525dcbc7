/* Three ways to sum logarithms on the GPU, on the default stream. */
#ifndef BENCH_ARRAY_LOG_SPACE_H
#define BENCH_ARRAY_LOG_SPACE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum log_method {
    PAIRWISE,   /* a reduction by logaddexp */
    TWO_PASSES, /* the maximum, then the sum of exp(x - maximum) */
    ONE_PASS    /* the same with a running maximum, updated once in eight elements */
};

/* *out = ln sum exp(x[i]), in device memory, for finite x and n a multiple of 2^21. */
void log_sum(enum log_method method, double *out, const double *x, size_t n);

#ifdef __cplusplus
}
#endif

#endif
