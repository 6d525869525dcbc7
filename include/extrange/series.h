/* The hypergeometric functions 1F1 and 2F1.

   At the default tolerance the relative error inside a function's region is at most 1e-13. Outside
   it a result is within 1e-10, or NaN: at a pole, or where no method can vouch for that accuracy.
   In the wider ranges given below that is rare. At an infinite x each gives its limit, if it has
   one. A coarser tolerance, from er_set_series_prec, adds itself to the error. */
#ifndef EXTRANGE_SERIES_H
#define EXTRANGE_SERIES_H

#include <cuonce/status.h>
#include <extrange/number.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Kummer's function 1F1(a; b; x).
   Region: a and b in (0, 1e6]; 0 <= x <= 1e6, or -1e6 <= x < 0 with b >= a.
   It also answers for positive a and b up to 1e7, with x up to 1e8; for |a| up to 1e6 that is no
   integer, with |b| and |x| up to 2e4; for |a| and |b| up to 100, with |x| up to 1e15; and for
   polynomials up to degree 1,000, with |b| up to 1,000, at any x. A parameter may be tiny. */
ER_API er_t er_hyp1f1(double a, double b, double x);

/* Gauss's function 2F1(a, b; c; x). For x > 1 it is NaN, unless it is a polynomial.
   Region: a, b and c in (0, 1e4]; 0 <= x <= 0.99.
   It also answers for |a|, |b| and |c| up to 100 with x from -1e300 to 1; for the Legendre
   functions (-v, v + 1; 1; x) with v up to 1e5; for (a, 1; c; x) with a and c in (0, 1e6] and x
   from 0 to 1; and for polynomials up to degree 1,000, with the other two parameters up to 1,000 in
   size, at any x. */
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
