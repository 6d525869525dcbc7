/* er_t and its arithmetic, inline on host and device.

   Each operation rounds once, to nearest with ties to even, at 53 bits. Contraction cannot change
   a result: the only products that feed a sum are exact scalings by a power of two. */
#ifndef EXTRANGE_NUMBER_H
#define EXTRANGE_NUMBER_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || \
    defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "extrange needs IEEE 754 arithmetic: compile without -ffast-math or any of its unsafe parts"
#endif
#if FLT_EVAL_METHOD == 2
#error "extrange needs doubles evaluated as doubles: compile with -mfpmath=sse"
#endif

#define ER_API __attribute__((visibility("default")))
#ifdef __CUDACC__
#define ER_INLINE static inline __host__ __device__
#else
#define ER_INLINE static inline
#endif

/* frac * 2^exp, for any frac and exp: (er_t){5e-8} is 5e-8, and all-zero bytes are zero.

   A result is normalised: 1 <= |frac| < 2 and |exp| <= ER_EXP_MAX, or frac is a zero, an infinity
   or NaN and exp is 0. Only er_neg and er_abs, which change the sign alone, keep another form. */
typedef struct {
    double frac;
    int64_t exp;
} er_t, *er_ptr;

/* Beyond these a result is infinity or zero. */
#define ER_EXP_MAX (INT64_C(1) << 59)
#define ER_EXP_MIN (-ER_EXP_MAX)

/* Names that start with eri_ or ERI_ are internal. */

#define ERI_RARE(condition) __builtin_expect(!!(condition), 0)
#define ERI_EXPONENT_BITS UINT64_C(0x7ff0000000000000)

/* For a rare path, which would otherwise be copied into every use. A kernel inlines it even so, as
   a call there costs the whole kernel registers. */
#ifdef __CUDACC__
#define ERI_ASIDE ER_INLINE
#else
#define ERI_ASIDE static __attribute__((noinline, const, unused))
#endif

ER_INLINE uint64_t eri_bits(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

ER_INLINE double eri_double(uint64_t bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* 2^n, for -1022 <= n <= 1023. */
ER_INLINE double eri_pow2(int64_t n)
{
    return eri_double((uint64_t)(n + 1023) << 52);
}

ER_INLINE er_t eri_make(double frac, int64_t exponent)
{
    const er_t x = {frac, exponent};
    return x;
}

/* Whether |frac| is outside [1, 2). If x is normalised, it is then zero, infinite or NaN. */
ER_INLINE bool eri_special(er_t x)
{
    return (eri_bits(x.frac) & ERI_EXPONENT_BITS) != eri_bits(1.0);
}

/* eri_special(a) || eri_special(b), in one test. */
ER_INLINE bool eri_either_special(er_t a, er_t b)
{
    const uint64_t one = eri_bits(1.0);
    return ((eri_bits(a.frac) ^ one) | (eri_bits(b.frac) ^ one)) & ERI_EXPONENT_BITS;
}

/* A word that starts with the high bits of x, which are all that the common paths test. A GPU's
   integers have 32 bits, and its compiler would not drop the other half by itself. */
#ifdef __CUDA_ARCH__
typedef uint32_t eri_word;
ER_INLINE eri_word eri_high(uint64_t x)
{
    return (eri_word)__double2hiint(eri_double(x));
}
#else
typedef uint64_t eri_word;
ER_INLINE eri_word eri_high(uint64_t x)
{
    return x;
}
#endif
enum { ERI_WORD_BITS = 8 * sizeof(eri_word) };

/* Whether both are in [-2^57, 2^57). With any fractions, such exponents are far inside the range,
   and so are their sum and difference. */
#define ERI_TAME ((eri_word)1 << (ERI_WORD_BITS - 7))
ER_INLINE bool eri_tame(int64_t a, int64_t b)
{
    return ((eri_high((uint64_t)a) + ERI_TAME) | (eri_high((uint64_t)b) + ERI_TAME)) < 2 * ERI_TAME;
}

/* Sets *out to a + b, or to a - b if `minus`, and returns whether that wrapped. */
ER_INLINE bool eri_wraps(int64_t a, int64_t b, bool minus, int64_t *out)
{
#ifdef __CUDA_ARCH__
    *out = (int64_t)(minus ? (uint64_t)a - (uint64_t)b : (uint64_t)a + (uint64_t)b);
    return ((a ^ *out) & (minus ? a ^ b : b ^ *out)) < 0;
#else
    return minus ? __builtin_sub_overflow(a, b, out) : __builtin_add_overflow(a, b, out);
#endif
}

/* The same sum or difference, or the end of int64_t's range that it passed. */
ER_INLINE int64_t eri_saturated(int64_t a, int64_t b, bool minus)
{
    int64_t out;
    return !eri_wraps(a, b, minus, &out) ? out : a < 0 ? INT64_MIN : INT64_MAX;
}

ER_INLINE eri_word eri_exponent_field(double x)
{
    return eri_high(eri_bits(x)) << 1 >> (ERI_WORD_BITS - 11);
}

/* x * 2^scale, for a normal x. The exponent may be out of range, or wrap. */
ER_INLINE er_t eri_split(double x, int64_t scale)
{
    return eri_make(eri_double((eri_bits(x) & ~ERI_EXPONENT_BITS) | eri_bits(1.0)),
                    (int64_t)((uint64_t)scale + eri_exponent_field(x) - 1023));
}

/* x * 2^scale, for any double and |scale| <= 2^62. */
ER_INLINE er_t eri_normalize(double x, int64_t scale)
{
    uint64_t field = eri_bits(x) & ERI_EXPONENT_BITS;
    if (ERI_RARE(field == 0 || field == ERI_EXPONENT_BITS)) {
        if (field != 0 || x == 0)
            return eri_make(x, 0);
        x *= 0x1p64;
        scale -= 64;
        field = eri_bits(x) & ERI_EXPONENT_BITS;
    }
    const double frac = eri_double(eri_bits(x) ^ field ^ eri_bits(1.0));
    scale += (int64_t)(field >> 52) - 1023;
    if (ERI_RARE(scale > ER_EXP_MAX || scale < ER_EXP_MIN))
        return eri_make(frac * (scale > 0 ? HUGE_VAL : 0.0), 0);
    return eri_make(frac, scale);
}

/* x * 2^n, for any n and |x.exp| <= ER_EXP_MAX. */
ER_INLINE er_t eri_scale_by(er_t x, int64_t n)
{
    const int64_t far = 4 * ER_EXP_MAX;
    return eri_normalize(x.frac, x.exp + (n > far ? far : n < -far ? -far : n));
}

/* The normalised form of any frac * 2^exp, such as one that a user filled in by hand. */
ER_INLINE er_t eri_plain(er_t x)
{
    return eri_scale_by(eri_make(x.frac, 0), x.exp);
}

/* The rare paths take any operands. They get them in parts, which stay in the caller's registers.
 */

/* a * 2^gap in units of b, for fractions that are normalised and not special. From 2^-55 down, the
   smaller term cannot change a rounded sum, so the gap is cut to 64. */
ER_INLINE double eri_aligned(double a, int64_t gap)
{
    return a * eri_pow2(gap > 64 ? 64 : gap < -64 ? -64 : gap);
}

/* How many binades x * 2^x_scale lies above y * 2^y_scale, or over 1,000 either way if it is more.
 */
ER_INLINE int64_t eri_gap(er_t x, int64_t x_scale, er_t y, int64_t y_scale)
{
    const int64_t gap = eri_saturated(x_scale, y_scale, true);
    return (gap > 4096 ? 4096 : gap < -4096 ? -4096 : gap) + x.exp - y.exp;
}

ERI_ASIDE er_t eri_any_value(double frac, int64_t scale)
{
    return eri_plain(eri_make(frac, scale));
}

ERI_ASIDE er_t eri_any_sum(double a, int64_t a_scale, double b, int64_t b_scale)
{
    double sum = a + b;
    int64_t unit = 0, scale = a == 0 ? b_scale : a_scale;
    if (a != 0 && b != 0 && fabs(a) < HUGE_VAL && fabs(b) < HUGE_VAL) {
        const er_t x = eri_normalize(a, 0), y = eri_normalize(b, 0);
        const int64_t gap = eri_gap(x, a_scale, y, b_scale);
        sum = eri_aligned(x.frac, gap) + y.frac;
        unit = gap > 64 ? x.exp - 64 : y.exp;
        scale = gap > 64 ? a_scale : b_scale;
    }
    return eri_scale_by(eri_make(sum, unit), scale);
}

/* The product, or the quotient if `divide`. */
ERI_ASIDE er_t eri_any_product(double a, int64_t a_scale, double b, int64_t b_scale, bool divide)
{
    if (a == 0 || b == 0)
        return eri_make(divide ? a / b : a * b, 0);
    const er_t x = eri_normalize(a, 0), y = eri_normalize(b, 0);
    return eri_scale_by(divide ? eri_make(x.frac / y.frac, x.exp - y.exp)
                               : eri_make(x.frac * y.frac, x.exp + y.exp),
                        eri_saturated(a_scale, b_scale, divide));
}

ERI_ASIDE er_t eri_any_root(double frac, int64_t scale)
{
    const er_t x = eri_normalize(frac, 0);
    const int64_t twos = x.exp + (scale & 1);
    return eri_scale_by(eri_make(sqrt(x.frac * eri_pow2(twos & 1)), twos >> 1), scale >> 1);
}

/* A double that compares with b as the first value does with the second. */
ERI_ASIDE double eri_any_comparable(double a, int64_t a_scale, double b, int64_t b_scale)
{
    if (!(a != 0 && b != 0 && fabs(a) < HUGE_VAL && fabs(b) < HUGE_VAL))
        return a;
    const er_t x = eri_normalize(a, 0), y = eri_normalize(b, 0);
    const double left = eri_aligned(x.frac, eri_gap(x, a_scale, y, b_scale));
    return left < y.frac ? -HUGE_VAL : left > y.frac ? HUGE_VAL : b;
}

/* The same for a and b.frac. */
ER_INLINE double eri_comparable(er_t a, er_t b)
{
    if (a.exp == b.exp)
        return a.frac;
    if (ERI_RARE(eri_either_special(a, b)))
        return eri_any_comparable(a.frac, a.exp, b.frac, b.exp);
    return a.frac * (a.exp > b.exp ? 2 : 0.5);
}

/* The product, or the quotient if `divide`. Whatever the fractions, theirs was rounded at 53 bits
   if it is finite and at least 2^-1021 in size. */
ER_INLINE er_t eri_product(er_t a, er_t b, bool divide)
{
    const double frac = divide ? a.frac / b.frac : a.frac * b.frac;
#ifdef __CUDA_ARCH__
    /* There is no overflow flag, and each branch costs several instructions. */
    const bool fits = eri_exponent_field(frac) - 2 < 2045, tame = eri_tame(a.exp, b.exp);
    if (!ERI_RARE(!(fits && tame)))
        return eri_split(frac, divide ? a.exp - b.exp : a.exp + b.exp);
#else
    int64_t scale;
    if (!ERI_RARE(eri_wraps(a.exp, b.exp, divide, &scale))) {
        const er_t result = eri_split(frac, scale);
        if (!ERI_RARE(eri_exponent_field(frac) - 2 >= 2045 || !eri_tame(result.exp, result.exp)))
            return result;
    }
#endif
    return eri_any_product(a.frac, a.exp, b.frac, b.exp, divide);
}

/* Exact, subnormals included. */
ER_INLINE er_t er_from_double(double x)
{
    return eri_normalize(x, 0);
}

ER_INLINE void er_set_d(er_ptr out, double x)
{
    *out = er_from_double(x);
}

/* The nearest double: infinity, a subnormal or zero where x is out of range. */
ER_INLINE double er_to_double(er_t x)
{
    if (ERI_RARE(eri_exponent_field(x.frac) != 1023)) {
        if (x.exp == 0)
            return x.frac;
        x = eri_any_value(x.frac, x.exp);
    }
    const uint64_t fields = (uint64_t)(x.exp > 1100 ? 1100 : x.exp < -1100 ? -1100 : x.exp) + 2046;
    /* The first product is exact. Taking the bits keeps the second out of a caller's sum. */
    const double product =
        x.frac * eri_double(fields / 2 << 52) * eri_double((fields - fields / 2) << 52);
    return eri_double((eri_bits(product) & ~eri_bits(-0.0)) | (eri_bits(x.frac) & eri_bits(-0.0)));
}

ER_INLINE er_t er_neg(er_t x)
{
    return eri_make(-x.frac, x.exp);
}

ER_INLINE er_t er_abs(er_t x)
{
    return eri_make(fabs(x.frac), x.exp);
}

/* x * 2^n, for any n. */
ER_INLINE er_t er_ldexp(er_t x, int64_t n)
{
    if (ERI_RARE(eri_special(x) || !eri_tame(x.exp, n)))
        return eri_any_value(x.frac, eri_saturated(x.exp, n, false));
    return eri_make(x.frac, x.exp + n);
}

ER_INLINE er_t er_add(er_t a, er_t b)
{
    if (ERI_RARE(eri_either_special(a, b) || !eri_tame(a.exp, b.exp)))
        return eri_any_sum(a.frac, a.exp, b.frac, b.exp);
    /* As in eri_aligned, the gap is cut to 64. */
    const int64_t unit = a.exp - 64 > b.exp ? a.exp - 64 : b.exp, gap = a.exp - unit;
    const double sum = a.frac * eri_pow2(gap < -64 ? -64 : gap) + b.frac;
    return ERI_RARE(eri_bits(sum) << 1 == 0) ? eri_make(sum, 0) : eri_split(sum, unit);
}

ER_INLINE er_t er_sub(er_t a, er_t b)
{
    return er_add(a, er_neg(b));
}

ER_INLINE er_t er_mul(er_t a, er_t b)
{
    return eri_product(a, b, false);
}

ER_INLINE er_t er_div(er_t a, er_t b)
{
    return eri_product(a, b, true);
}

ER_INLINE er_t er_sqrt(er_t x)
{
    if (ERI_RARE(eri_bits(x.frac) >> 52 != 1023 || !eri_tame(x.exp, x.exp)))
        return eri_any_root(x.frac, x.exp);
    return eri_split(sqrt(x.frac * eri_pow2(x.exp & 1)), x.exp >> 1);
}

ER_INLINE bool er_isnan(er_t x)
{
    return x.frac != x.frac;
}

ER_INLINE bool er_isinf(er_t x)
{
    return fabs(x.frac) == HUGE_VAL;
}

ER_INLINE bool er_iszero(er_t x)
{
    return x.frac == 0;
}

/* Comparisons follow IEEE 754: the zeros are equal, and with a NaN only er_ne is true. */

ER_INLINE bool er_eq(er_t a, er_t b)
{
    if (a.exp == b.exp)
        return a.frac == b.frac;
    return ERI_RARE(eri_either_special(a, b)) &&
           eri_any_comparable(a.frac, a.exp, b.frac, b.exp) == b.frac;
}

ER_INLINE bool er_ne(er_t a, er_t b)
{
    return !er_eq(a, b);
}

ER_INLINE bool er_lt(er_t a, er_t b)
{
    return eri_comparable(a, b) < b.frac;
}

ER_INLINE bool er_le(er_t a, er_t b)
{
    return eri_comparable(a, b) <= b.frac;
}

ER_INLINE bool er_gt(er_t a, er_t b)
{
    return er_lt(b, a);
}

ER_INLINE bool er_ge(er_t a, er_t b)
{
    return er_le(b, a);
}

/* -1, 0 or 1 as x comes before y, with it or after it, in a total order for sorting. Numbers are in
   their usual order, with the zeros equal. Every NaN comes last, and equals every other. */
ER_INLINE int er_cmp(er_t x, er_t y)
{
    if (er_isnan(x) || er_isnan(y))
        return (int)er_isnan(x) - (int)er_isnan(y);
    const double left = eri_comparable(x, y);
    return (int)(left > y.frac) - (int)(left < y.frac);
}

#endif
