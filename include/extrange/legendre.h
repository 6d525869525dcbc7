/* Normalised associated Legendre functions of high degree.

   The error is at most 1e-13, or n * 2^-50 if that is larger. It is relative to the value where the
   function has no zeros nearby, and to the local amplitude where it oscillates.

   A kernel may call er_legendre too: see <extrange/device.h>. */
#ifndef EXTRANGE_LEGENDRE_H
#define EXTRANGE_LEGENDRE_H

#include <cuonce/status.h>
#include <extrange/number.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ER_LEGENDRE_MAX_DEGREE 1000000

/* The function of degree n and order m whose square integrates to 1 over [-1, 1], with no factor
   (-1)^m. It takes n - m steps, and is zero for m > n. It is NaN unless n and m are integers from
   0, n <= ER_LEGENDRE_MAX_DEGREE and -1 <= x <= 1. An n or m within 1e-7 of an integer is that
   integer. */
ER_API er_t er_legendre(double n, double m, double x);

/* out[i] = er_legendre(n[i], m[i], x[i]) for i < count, under the rules for the batches of
   <extrange/functions.h>. */
ER_API cuonce_status er_array_legendre(er_t *out, const double *n, const double *m, const double *x,
                                       size_t count);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_legendre(er_t *out, const double *n, const double *m,
                                                        const double *x, size_t count,
                                                        cuonce_stream stream);

/* All orders of one degree, in one step each: out[m * count + i] is the function of order m at
   x[i], for m <= n and i < count. So `out` has (n + 1) * count elements. An x outside [-1, 1] gives
   NaN at every order. A degree above ER_LEGENDRE_MAX_DEGREE, a null or misaligned array, or an
   overlap returns CUONCE_MISUSE and writes nothing. */
ER_API CUONCE_MUST_CHECK cuonce_status er_array_legendre_orders(er_t *out, size_t n,
                                                                const double *x, size_t count);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_legendre_orders(er_t *out, size_t n, const double *x,
                                                               size_t count, cuonce_stream stream);

#ifdef __cplusplus
}
#endif

#endif
