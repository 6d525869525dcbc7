/* The hypergeometric series, under their public names in device code. */
#ifndef EXTRANGE_MATH_SERIES_H
#define EXTRANGE_MATH_SERIES_H

#include <extrange/math/series_1f1.h>
#include <extrange/math/series_2f1.h>
#include <extrange/series.h>

#ifdef __CUDA_ARCH__
#define er_hyp1f1(a, b, x) eri_hyp1f1(a, b, x, er_to_double(ER_SERIES_PREC_CONST))
#define er_hyp2f1(a, b, c, x) eri_hyp2f1(a, b, c, x, er_to_double(ER_SERIES_PREC_CONST))
#endif

#endif
