/* Double-double arithmetic: a number as hi + lo, with about 106 bits.

   Operands and results must be finite, and errors are relative unless a low part underflows. No
   result depends on contraction beyond its stated bound. */
#ifndef EXTRANGE_INTERNAL_DD_H
#define EXTRANGE_INTERNAL_DD_H

#include <extrange/number.h>

#if defined(__CUDA_ARCH__) || defined(__FP_FAST_FMA) || defined(__FMA__) || \
    defined(__ARM_FEATURE_FMA)
#define ERI_FAST_FMA 1
#else
#define ERI_FAST_FMA 0
#endif

/* hi is the double nearest to hi + lo. */
typedef struct {
    double hi, lo;
} eri_dd;

/* a * b + c, where one rounding or two will do. */
ER_INLINE double eri_mad(double a, double b, double c)
{
#if ERI_FAST_FMA
    return fma(a, b, c);
#else
    return a * b + c;
#endif
}

/* a * b, rounded: the compiler cannot fuse it into a later sum. */
ER_INLINE double eri_rounded_product(double a, double b)
{
#ifdef __CUDA_ARCH__
    return __dmul_rn(a, b);
#else
    return eri_mad(a, b, 0.0);
#endif
}

ER_INLINE eri_dd eri_dd_make(double hi, double lo)
{
    const eri_dd x = {hi, lo};
    return x;
}

ER_INLINE eri_dd eri_dd_of(double x)
{
    return eri_dd_make(x, 0);
}

/* Exact, for |a| >= |b| or a = 0. */
ER_INLINE eri_dd eri_fast_two_sum(double a, double b)
{
    const double sum = a + b;
    return eri_dd_make(sum, b - (sum - a));
}

/* Exact. */
ER_INLINE eri_dd eri_two_sum(double a, double b)
{
    const double sum = a + b, from_b = sum - a;
    return eri_dd_make(sum, (a - (sum - from_b)) + (b - from_b));
}

/* Exact. */
ER_INLINE eri_dd eri_two_prod(double a, double b)
{
    const double product = eri_rounded_product(a, b);
    return eri_dd_make(product, fma(a, b, -product));
}

/* Exact, for |n| <= 2^62. */
ER_INLINE eri_dd eri_dd_of_int(int64_t n)
{
    const double hi = (double)n;
    return eri_dd_make(hi, (double)(n - (int64_t)hi));
}

ER_INLINE eri_dd eri_dd_neg(eri_dd x)
{
    return eri_dd_make(-x.hi, -x.lo);
}

/* Exact, for a power of two. */
ER_INLINE eri_dd eri_dd_scale(eri_dd x, double power)
{
    return eri_dd_make(x.hi * power, x.lo * power);
}

/* Within 2^-105. */
ER_INLINE eri_dd eri_dd_add_d(eri_dd a, double b)
{
    const eri_dd sum = eri_two_sum(a.hi, b);
    return eri_fast_two_sum(sum.hi, sum.lo + a.lo);
}

/* Within 2^-104 of |a| + |b|, which is more than that of the sum where they cancel. */
ER_INLINE eri_dd eri_dd_add(eri_dd a, eri_dd b)
{
    const eri_dd sum = eri_two_sum(a.hi, b.hi);
    return eri_fast_two_sum(sum.hi, sum.lo + (a.lo + b.lo));
}

ER_INLINE eri_dd eri_dd_sub(eri_dd a, eri_dd b)
{
    return eri_dd_add(a, eri_dd_neg(b));
}

/* Within 2^-104. */
ER_INLINE eri_dd eri_dd_mul_d(eri_dd a, double b)
{
    const eri_dd product = eri_two_prod(a.hi, b);
    return eri_fast_two_sum(product.hi, eri_mad(a.lo, b, product.lo));
}

/* Within 2^-103. */
ER_INLINE eri_dd eri_dd_mul(eri_dd a, eri_dd b)
{
    const eri_dd product = eri_two_prod(a.hi, b.hi);
    return eri_fast_two_sum(product.hi, eri_mad(a.hi, b.lo, eri_mad(a.lo, b.hi, product.lo)));
}

/* Within 2^-102. */
ER_INLINE eri_dd eri_dd_div(eri_dd a, eri_dd b)
{
    const double quotient = a.hi / b.hi;
    const double rest = eri_mad(-quotient, b.lo, fma(-quotient, b.hi, a.hi) + a.lo);
    return eri_fast_two_sum(quotient, rest / b.hi);
}

#endif
