/* The hypergeometric series, under their public names in device code. */
#ifndef EXTRANGE_INTERNAL_SERIES_H
#define EXTRANGE_INTERNAL_SERIES_H

#include <extrange/internal/series/hyp1f1.h>
#include <extrange/internal/series/hyp2f1.h>
#include <extrange/series.h>

#ifdef __CUDA_ARCH__

/* Before er_const_init the constants are zeros, and a series that starts from zero never ends. */
#define ERI_DEVICE_SERIES(function, ...)       \
    (er_iszero(ER_ONE_CONST) ? eri_undefined() \
                             : function(__VA_ARGS__, er_to_double(ER_SERIES_PREC_CONST)))

#define er_hyp1f1(...) ERI_DEVICE_SERIES(eri_hyp1f1, __VA_ARGS__)
#define er_hyp2f1(...) ERI_DEVICE_SERIES(eri_hyp2f1, __VA_ARGS__)

#elif defined(__clang__) && defined(__CUDA__)

/* For clang's host pass, as in functions.h. */
__device__ decltype(er_hyp1f1) er_hyp1f1;
__device__ decltype(er_hyp2f1) er_hyp2f1;

#endif

#endif
