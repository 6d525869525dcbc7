/* The element-wise kernels. */
#include "launch.h"

#include <extrange/math/exp.h>
#include <extrange/math/log.h>

/* Whether its elements can move in one 16-byte access each. */
static __device__ bool is_wide(const er_t *array)
{
    return reinterpret_cast<uintptr_t>(array) % sizeof(longlong2) == 0;
}

static __device__ er_t load(const er_t *array, size_t i)
{
    if (!is_wide(array))
        return array[i];
    const longlong2 bits = *reinterpret_cast<const longlong2 *>(array + i);
    return eri_make(__longlong_as_double(bits.x), bits.y);
}

static __device__ double load(const double *array, size_t i)
{
    return array[i];
}

static __device__ void store(er_t *array, size_t i, er_t x)
{
    if (is_wide(array))
        *reinterpret_cast<longlong2 *>(array + i) = {__double_as_longlong(x.frac), x.exp};
    else
        array[i] = x;
}

static __device__ void store(double *array, size_t i, double x)
{
    array[i] = x;
}

template <auto operation, typename Out, typename... In>
static __global__ void __launch_bounds__(ERI_BLOCK) map(Out *out, const In *...inputs, size_t n)
{
    const size_t stride = size_t{gridDim.x} * ERI_BLOCK;
    for (size_t i = size_t{blockIdx.x} * ERI_BLOCK + threadIdx.x; i < n; i += stride)
        store(out, i, operation(load(inputs, i)...));
}

ERI_EXPORT_KERNEL(array_from_double, map<er_from_double, er_t, double>);
ERI_EXPORT_KERNEL(array_to_double, map<er_to_double, double, er_t>);
ERI_EXPORT_KERNEL(array_from_log, map<eri_exp, er_t, double>);
ERI_EXPORT_KERNEL(array_to_log, map<eri_log, double, er_t>);
ERI_EXPORT_KERNEL(array_add, map<er_add, er_t, er_t, er_t>);
ERI_EXPORT_KERNEL(array_sub, map<er_sub, er_t, er_t, er_t>);
ERI_EXPORT_KERNEL(array_mul, map<er_mul, er_t, er_t, er_t>);
ERI_EXPORT_KERNEL(array_div, map<er_div, er_t, er_t, er_t>);
