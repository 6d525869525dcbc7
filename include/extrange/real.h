/* extrange::real: er_t as a C++ number, on host and device.

   It has the bytes of an er_t, so an array of either may be handed to the er_array_ and er_cuda_
   functions. In a .cu file this header includes <extrange/device.h>. In a kernel, only exp, expm1,
   log, log10, log1p and pow need the library's constants: see er_const_init.

   The operators, the streams and the functions of real_functions.h take an er_t too. */
#ifndef EXTRANGE_REAL_H
#define EXTRANGE_REAL_H

#ifdef __CUDACC__
#include <extrange/device.h>
#define ERI_HOST_DEVICE __host__ __device__
#else
#include <extrange.h>
#define ERI_HOST_DEVICE
#endif

#include <extrange/real_streams.h>

#include <cmath>
#include <limits>
#include <type_traits>

namespace extrange
{

class real
{
public:
    /* As for a double, `real x;` has no value, and `real{}` is zero. */
    real() = default;

    /* Exact, but for an integer or a long double of more than 53 bits, which is rounded. */
    ERI_HOST_DEVICE real(double x) : value(er_from_double(x)) {}
    template <class Integer,
              typename std::enable_if<std::is_integral<Integer>::value, int>::type = 0>
    ERI_HOST_DEVICE real(Integer n) : real(static_cast<double>(n))
    {
    }
    /* A template, so that nothing else converts to long double in order to get here. */
    template <class Long,
              typename std::enable_if<std::is_same<Long, long double>::value, int>::type = 0>
    real(Long x)
    {
        int twos = 0;
        const double fraction = static_cast<double>(std::frexp(x, &twos));
        value = eri_normalize(fraction, twos);
    }

    /* x.frac * 2^x.exp, which need not be normalised. */
    ERI_HOST_DEVICE real(er_t x) : value(eri_plain(x)) {}

    ERI_HOST_DEVICE constexpr operator er_t() const
    {
        return value;
    }

    /* Explicit, since it may overflow or underflow. */
    ERI_HOST_DEVICE explicit operator double() const
    {
        return er_to_double(value);
    }

#define ERI_OPERATOR(op, function)                             \
    friend ERI_HOST_DEVICE real operator op(real a, real b)    \
    {                                                          \
        return real(normalised{}, function(a.value, b.value)); \
    }                                                          \
    ERI_HOST_DEVICE real &operator op## = (real other)         \
    {                                                          \
        return *this = *this op other;                         \
    }
#define ERI_COMPARISON(op, function)                        \
    friend ERI_HOST_DEVICE bool operator op(real a, real b) \
    {                                                       \
        return function(a.value, b.value);                  \
    }

    /* Each rounds once. Zeros, infinities and NaN follow IEEE 754. */
    ERI_OPERATOR(+, er_add)
    ERI_OPERATOR(-, er_sub)
    ERI_OPERATOR(*, er_mul)
    ERI_OPERATOR(/, er_div)
    ERI_COMPARISON(==, er_eq)
    ERI_COMPARISON(!=, er_ne)
    ERI_COMPARISON(<, er_lt)
    ERI_COMPARISON(<=, er_le)
    ERI_COMPARISON(>, er_gt)
    ERI_COMPARISON(>=, er_ge)

#undef ERI_OPERATOR
#undef ERI_COMPARISON

    ERI_HOST_DEVICE real operator+() const
    {
        return *this;
    }
    ERI_HOST_DEVICE real operator-() const
    {
        return real(normalised{}, er_neg(value));
    }

private:
    friend class std::numeric_limits<real>;
    struct normalised {
    };
    ERI_HOST_DEVICE constexpr real(normalised, er_t x) : value(x) {}

    er_t value;
};

/* Writes x as a double would be written in the C locale, with the stream's flags, precision and
   width. Beyond a double's range std::fixed gives scientific notation, and 40 digits at most. */
inline std::ostream &operator<<(std::ostream &stream, real x)
{
    return detail::write(stream, x);
}

/* Reads a number, and leaves what follows it, as for a double. It takes er_read's spellings that
   have no blank or quote, except Fortran's exponent with no letter: 0.25-100 is two numbers.

   Anything else sets failbit and cuonce_error_message(), and makes x NaN. A number out of range
   sets them too, and makes x zero or the largest real of its sign. At the end of the input x keeps
   its value. */
inline std::istream &operator>>(std::istream &stream, real &x)
{
    const std::istream::sentry ready(stream);
    if (ready)
        x = detail::read(stream);
    return stream;
}

} // namespace extrange

namespace std
{

/* The precision and the rounding are a double's. */
template <> class numeric_limits<extrange::real> : public numeric_limits<double>
{
    using real = extrange::real;
    static ERI_HOST_DEVICE constexpr real of(double frac, int64_t twos)
    {
        return real(real::normalised{}, er_t{frac, twos});
    }

public:
    static constexpr bool is_iec559 = false, has_signaling_NaN = false;
    static constexpr float_denorm_style has_denorm = denorm_absent;

    /* An int cannot hold the true limits, which are ER_EXP_MIN and ER_EXP_MAX. */
    static constexpr int min_exponent = -1000000000, max_exponent = 1000000000;
    static constexpr int min_exponent10 = -301029995, max_exponent10 = 301029995;

    static ERI_HOST_DEVICE constexpr real min() noexcept
    {
        return of(1, ER_EXP_MIN);
    }
    static ERI_HOST_DEVICE constexpr real max() noexcept
    {
        return of(2 - DBL_EPSILON, ER_EXP_MAX);
    }
    static ERI_HOST_DEVICE constexpr real lowest() noexcept
    {
        return of(DBL_EPSILON - 2, ER_EXP_MAX);
    }
    static ERI_HOST_DEVICE constexpr real denorm_min() noexcept
    {
        return of(1, ER_EXP_MIN);
    }
    static ERI_HOST_DEVICE constexpr real epsilon() noexcept
    {
        return of(1, -52);
    }
    static ERI_HOST_DEVICE constexpr real round_error() noexcept
    {
        return of(1, -1);
    }
    static ERI_HOST_DEVICE constexpr real infinity() noexcept
    {
        return of(__builtin_huge_val(), 0);
    }
    static ERI_HOST_DEVICE constexpr real quiet_NaN() noexcept
    {
        return of(__builtin_nan(""), 0);
    }
    static ERI_HOST_DEVICE constexpr real signaling_NaN() noexcept
    {
        return quiet_NaN();
    }
};

} // namespace std

#include <extrange/real_functions.h>

#include <extrange/real_er_t.h>

#if defined(__clang__) && defined(__CUDA__)
#include <extrange/real_clang.h>
#endif

#endif
