/* The hypergeometric series 1F1 and 2F1.

   Both stop when what is left is below the tolerance of er_set_series_prec, relative to the sum.
   At the default tolerance the relative error inside a function's region is at most 1e-13, or
   n * 2^-52 for n terms if that is larger. Outside it a result is within 1e-10, or NaN: at a pole,
   where the terms cancel too far, and where more than 2^22 terms would be needed. */
#ifndef EXTRANGE_SERIES_H
#define EXTRANGE_SERIES_H

#include <cuonce/status.h>
#include <extrange/number.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Kummer's function 1F1(a; b; x).
   Region: a and b in (0, 1e6]; 0 <= x <= 1e6, or -1e6 <= x < 0 with b >= a. */
ER_API er_t er_hyp1f1(double a, double b, double x);

/* Gauss's function 2F1(a, b; c; x). For x > 1 it is NaN, unless it is a polynomial.
   Region: a, b and c in (0, 1e4]; 0 <= x <= 0.99. */
ER_API er_t er_hyp2f1(double a, double b, double c, double x);

/* Batches of n elements in host memory, equal bit for bit to the calls above. An array that is
   null, misaligned or overlaps `out` gives CUONCE_MISUSE, and nothing is written. */
ER_API CUONCE_MUST_CHECK cuonce_status er_array_hyp1f1(er_t *out, const double *a, const double *b,
                                                       const double *x, size_t n);
ER_API CUONCE_MUST_CHECK cuonce_status er_array_hyp2f1(er_t *out, const double *a, const double *b,
                                                       const double *c, const double *x, size_t n);

/* Batches in device memory, queued on `stream`. They keep the same bounds as the host's. */
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_hyp1f1(er_t *out, const double *a, const double *b,
                                                      const double *x, size_t n,
                                                      cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_hyp2f1(er_t *out, const double *a, const double *b,
                                                      const double *c, const double *x, size_t n,
                                                      cuonce_stream stream);

#ifdef __cplusplus
}
#endif

#endif
