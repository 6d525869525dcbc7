/* Where the coefficients are read, and how a polynomial is evaluated.

   The threads of a warp read each coefficient together, which is when constant memory is fast: no
   table is indexed by an argument. */
#ifndef EXTRANGE_INTERNAL_TABLES_H
#define EXTRANGE_INTERNAL_TABLES_H

#include <extrange/internal/coefficients.h>
#include <extrange/internal/dd.h>

#ifdef __CUDACC__
#include <extrange/internal/device_tables.h>
#endif

#ifdef __CUDA_ARCH__
#define ERI_TABLE(name) (ER_COEFFICIENTS_CONST.name)
#else
static const eri_coefficients eri_host_coefficients = ERI_COEFFICIENTS;
#define ERI_TABLE(name) (eri_host_coefficients.name)
#endif

#define ERI_TABLE_LENGTH(name) ((int)(sizeof ERI_TABLE(name) / sizeof(double)))
#define ERI_POLYNOMIAL(name, x) eri_polynomial(ERI_TABLE(name), ERI_TABLE_LENGTH(name), x)

#if defined(__CUDA_ARCH__)
#define ERI_UNROLL _Pragma("unroll")
#define ERI_KEEP_LOOP _Pragma("unroll 1")
#elif defined(__CUDACC__) || defined(__clang__)
#define ERI_UNROLL
#define ERI_KEEP_LOOP
#else
#define ERI_UNROLL _Pragma("GCC unroll 16")
#define ERI_KEEP_LOOP
#endif

/* c[0] + c[1] x + ..., for at least three coefficients. Two chains in x^2 halve the latency. */
ER_INLINE __attribute__((always_inline)) double eri_polynomial(const double *c, int count, double x)
{
    const double square = x * x;
    double upper = c[count - 1], lower = c[count - 2];
    ERI_UNROLL
    for (int i = count - 3; i >= 2; i -= 2) {
        upper = eri_mad(upper, square, c[i]);
        lower = eri_mad(lower, square, c[i - 1]);
    }
    if (count % 2 == 0)
        return eri_mad(eri_mad(upper, square, c[1]), x, eri_mad(lower, square, c[0]));
    return eri_mad(eri_mad(upper, x, lower), x, c[0]);
}

#endif
