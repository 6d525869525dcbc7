#include "launch.h"

#include <extrange/math/series.h>

/* Four blocks a multiprocessor leave 64 registers: enough for the common path, and the rare one
   spills. */
static __global__ void __launch_bounds__(ERI_BLOCK, 4)
    hyp1f1(er_t *out, const double *a, const double *b, const double *x, size_t n)
{
    const size_t stride = size_t{gridDim.x} * ERI_BLOCK;
    for (size_t i = size_t{blockIdx.x} * ERI_BLOCK + threadIdx.x; i < n; i += stride)
        out[i] = er_hyp1f1(a[i], b[i], x[i]);
}
ERI_EXPORT_KERNEL(hyp1f1, hyp1f1);

static __global__ void __launch_bounds__(ERI_BLOCK)
    hyp2f1(er_t *out, const double *a, const double *b, const double *c, const double *x, size_t n)
{
    const size_t stride = size_t{gridDim.x} * ERI_BLOCK;
    for (size_t i = size_t{blockIdx.x} * ERI_BLOCK + threadIdx.x; i < n; i += stride)
        out[i] = er_hyp2f1(a[i], b[i], c[i], x[i]);
}
ERI_EXPORT_KERNEL(hyp2f1, hyp2f1);
