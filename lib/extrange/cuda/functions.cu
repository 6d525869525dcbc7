/* One element-wise kernel for each function. */
#include "../function_list.h"
#include "launch.h"

#include <extrange/math/functions.h>

#define KERNEL(name, result, parameters)                                                  \
    static __global__ void __launch_bounds__(ERI_BLOCK)                                   \
        name##_kernel(result out[], parameters(ERI_AS_POINTER), size_t n)                 \
    {                                                                                     \
        const size_t stride = size_t{gridDim.x} * ERI_BLOCK;                              \
        for (size_t i = size_t{blockIdx.x} * ERI_BLOCK + threadIdx.x; i < n; i += stride) \
            out[i] = eri_##name(parameters(ERI_AS_ELEMENT));                              \
    }                                                                                     \
    ERI_EXPORT_KERNEL(name, name##_kernel);

ERI_FUNCTIONS(KERNEL)
