/* The functions of <cmath> that extrange::real has. Include <extrange/real.h>. */
#ifndef EXTRANGE_REAL_FUNCTIONS_H
#define EXTRANGE_REAL_FUNCTIONS_H

#include <climits>

namespace extrange
{

ER_INLINE bool isnan(real x)
{
    return er_isnan(x);
}

ER_INLINE bool isinf(real x)
{
    return er_isinf(x);
}

ER_INLINE bool isfinite(real x)
{
    return !er_isnan(x) && !er_isinf(x);
}

ER_INLINE bool signbit(real x)
{
    return eri_bits(static_cast<er_t>(x).frac) >> 63;
}

ER_INLINE real abs(real x)
{
    return er_abs(x);
}

ER_INLINE real fabs(real x)
{
    return er_abs(x);
}

ER_INLINE real copysign(real size, real sign)
{
    return signbit(size) == signbit(sign) ? size : -size;
}

ER_INLINE real fmin(real x, real y)
{
    return y < x || isnan(x) ? y : x;
}

ER_INLINE real fmax(real x, real y)
{
    return y > x || isnan(x) ? y : x;
}

/* From 2^52 up x is whole. Below 1/4 it rounds as any other number of that size and sign does. */
#define ERI_TO_WHOLE(name)                                                                 \
    ER_INLINE real name(real x)                                                            \
    {                                                                                      \
        const er_t parts = x;                                                              \
        return parts.exp >= 52                                                             \
                   ? x                                                                     \
                   : real(::name(parts.frac * eri_pow2(parts.exp < -3 ? -3 : parts.exp))); \
    }
ERI_TO_WHOLE(floor)
ERI_TO_WHOLE(ceil)
ERI_TO_WHOLE(trunc)
ERI_TO_WHOLE(round)
#undef ERI_TO_WHOLE

ER_INLINE real ldexp(real x, int64_t n)
{
    return er_ldexp(x, n);
}

/* x is the result times 2^*n. The result is from 1/2 up to 1 in size, unless x is zero, infinite or
   NaN, or *n cannot hold the exponent: then *n is at its limit, and the result has the rest. */
template <class Integer,
          typename std::enable_if<
              std::is_integral<Integer>::value && std::is_signed<Integer>::value, int>::type = 0>
ER_INLINE real frexp(real x, Integer *n)
{
    const er_t parts = x;
    const int64_t most = INT64_MAX >> (64 - CHAR_BIT * sizeof *n);
    const int64_t twos = eri_special(parts) ? 0 : parts.exp + 1;
    *n = static_cast<Integer>(twos > most ? most : twos < -most - 1 ? -most - 1 : twos);
    return er_ldexp(parts, -static_cast<int64_t>(*n));
}

ER_INLINE real sqrt(real x)
{
    return er_sqrt(x);
}

ER_INLINE real cbrt(real x)
{
    const er_t parts = x;
    return eri_normalize(::cbrt(parts.frac * eri_pow2(parts.exp % 3)), parts.exp / 3);
}

ER_INLINE real hypot(real x, real y)
{
    const int64_t twos = static_cast<er_t>(fmax(abs(x), abs(y))).exp;
    if (!isfinite(x) || !isfinite(y))
        return ::hypot(static_cast<er_t>(x).frac, static_cast<er_t>(y).frac);
    return eri_normalize(
        ::hypot(static_cast<double>(ldexp(x, -twos)), static_cast<double>(ldexp(y, -twos))), twos);
}

/* Where x is beyond a double's range, e^x is 0, 1 or infinity, as it is for the nearest double. */
ER_INLINE real exp(real x)
{
    return er_exp(static_cast<double>(x));
}

ER_INLINE real exp2(real x)
{
    const double power = static_cast<double>(x), whole = ::round(power);
    if (!(::fabs(power) < 2.0 * ER_EXP_MAX))
        return ::exp2(power);
    return eri_normalize(::exp2(power - whole), static_cast<int64_t>(whole));
}

ER_INLINE real expm1(real x)
{
    return er_expm1(x);
}

ER_INLINE real log(real x)
{
    return er_log(x);
}

/* Just below 1, the exponent and the fraction's logarithm would cancel. */
ER_INLINE real log2(real x)
{
    const er_t parts = x;
    return parts.exp == -1 ? ::log2(parts.frac / 2)
                           : static_cast<double>(parts.exp) + ::log2(parts.frac);
}

ER_INLINE real log10(real x)
{
    return er_log10(x);
}

ER_INLINE real log1p(real x)
{
    return er_log1p(x);
}

ER_INLINE real pow(real x, real y)
{
    /* A y below a double's range must not become zero: 0^y is not 1. */
    const double nearest = static_cast<double>(y);
    return er_pow(x, nearest == 0 && y != 0 ? (y > 0 ? DBL_MIN : -DBL_MIN) : nearest);
}

} // namespace extrange

#endif
