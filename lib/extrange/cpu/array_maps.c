/* Element-wise loops. A vector with an unusual result is redone by the scalar code. */
#include "arrays.h"
#include "lanes.h"

enum {
    STEP = 2 * LANES,
    CACHED = 1 << 15, /* in arrays up to this long, prefetching costs more than it saves */
    AHEAD = 96
};
enum operation { ADD, SUB, MUL, DIV };

/* normalize  eri_normalize. It fails where x.frac is zero, infinite or NaN, or the exponent leaves
              [ER_EXP_MIN, ER_EXP_MAX), and then any_failed holds of its result.
   raw_sum    scales a to b's exponent, but by at most 2^64: by then the sum is a. */
#if LANES == 8

#define any_failed(x) any_bits(x, each_word(~(2 * (uint64_t)ER_EXP_MAX - 1)))

/* The exponent of a special converts to 2^63. At -O0, GCC's own macros draw a warning. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
LANES_INLINE words normalize(struct lanes *x)
{
    x->exp += (words)_mm512_cvtt_roundpd_epi64(_mm512_getexp_pd(x->frac), _MM_FROUND_NO_EXC);
    x->frac = (reals)(((words)x->frac & ~ERI_EXPONENT_BITS) | eri_bits(1.0));
    return x->exp + ER_EXP_MAX;
}
#pragma GCC diagnostic pop

/* If b is zero, a keeps its scale. If a is zero, any scale will do, so b keeps its exponent. */
LANES_INLINE struct lanes raw_sum(struct lanes a, struct lanes b)
{
    const __m512i nonzero = _mm512_set1_epi64(ERI_KEY_BIAS);
    const __m512i gap = _mm512_maskz_sub_epi64(_mm512_test_epi64_mask((__m512i)b.frac, nonzero),
                                               (__m512i)a.exp, (__m512i)b.exp);
    const __m512i shift = _mm512_mask_min_epi64(
        gap, _mm512_test_epi64_mask((__m512i)a.frac, nonzero), gap, _mm512_set1_epi64(64));
    const reals scale = _mm512_cvtepi64_pd(_mm512_max_epi64(shift, _mm512_set1_epi64(-64)));
    return (struct lanes){_mm512_scalef_pd(a.frac, scale) + b.frac, a.exp - (words)shift};
}

#else

#define any_failed any_sign

/* Zeros and specials are outside [2^-255, 2^769). */
LANES_INLINE words normalize(struct lanes *x)
{
    const words bits = (words)x->frac, size = bits + bits;
    x->frac = (reals)((bits & ~ERI_EXPONENT_BITS) | eri_bits(1.0));
    x->exp += (size >> 53) - 1023;
    return (size - (UINT64_C(768) << 53)) | (x->exp + ER_EXP_MAX) << 3;
}

/* A zero needs no branch, as its key is far below the others. */
LANES_INLINE struct lanes raw_sum(struct lanes a, struct lanes b)
{
    const words a_key = keys_of(a);
    const words power = smaller_word(a_key - keys_of(b) + POWER, each_word(POWER + 64));
    return (struct lanes){scale_add(a.frac, power_of_two(power), b.frac),
                          a_key - power + (POWER - ERI_KEY_BIAS)};
}

#endif

LANES_INLINE struct lanes raw_result(enum operation operation, const er_t *x, const er_t *y)
{
    const struct lanes a = load_lanes(x), b = load_lanes(y);
    switch (operation) {
    case ADD:
        return raw_sum(a, b);
    case SUB:
        return raw_sum(a, (struct lanes){-b.frac, b.exp});
    case MUL:
        return (struct lanes){a.frac * b.frac, a.exp + b.exp};
    default:
        return (struct lanes){a.frac / b.frac, a.exp - b.exp};
    }
}

__attribute__((noinline)) static void binary_scalar(enum operation operation, er_t *out,
                                                    const er_t *x, const er_t *y, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = operation == ADD   ? er_add(x[i], y[i])
                 : operation == SUB ? er_sub(x[i], y[i])
                 : operation == MUL ? er_mul(x[i], y[i])
                                    : er_div(x[i], y[i]);
}

/* How many elements to do singly so that stores do not straddle cache lines, where any can. */
static size_t unaligned_head(const er_t *out, size_t n)
{
    const size_t head = -(uintptr_t)out % sizeof(reals) / sizeof *out;
    return head < n ? head : n;
}

/* Does whole steps from element i, at least STEP before n, and returns where it stopped. A step is
   begun before the last is finished, which halves the chain that the processor must overlap. */
LANES_INLINE size_t binary_steps(enum operation operation, er_t *out, const er_t *x, const er_t *y,
                                 size_t i, size_t n)
{
    const size_t last = n - STEP, last_prefetch = n > CACHED ? last - AHEAD : 0;
    struct lanes next_low = raw_result(operation, x + i, y + i);
    struct lanes next_high = raw_result(operation, x + i + LANES, y + i + LANES);
    for (;; i += STEP) {
        if (i < last_prefetch) {
            prefetch(x + i + AHEAD, STEP * sizeof *x);
            prefetch(y + i + AHEAD, STEP * sizeof *y);
            prefetch(out + i + AHEAD, STEP * sizeof *out);
        }
        struct lanes low = next_low, high = next_high;
        const size_t j = i + STEP;
        if (!ERI_RARE(j > last)) {
            next_low = raw_result(operation, x + j, y + j);
            next_high = raw_result(operation, x + j + LANES, y + j + LANES);
        }
        if (ERI_RARE(any_failed(normalize(&low) | normalize(&high))))
            return i;
        store_lanes(out + i, low);
        store_lanes(out + i + LANES, high);
        if (j > last)
            return j;
    }
}

LANES_INLINE void binary(enum operation operation, er_t *out, const er_t *x, const er_t *y,
                         size_t n)
{
    size_t i = 0, scalars = unaligned_head(out, n);
    while (i < n) {
        binary_scalar(operation, out + i, x + i, y + i, scalars);
        i += scalars;
        if (n - i >= STEP)
            i = binary_steps(operation, out, x, y, i, n);
        scalars = n - i < STEP ? n - i : STEP;
    }
}

static void add(er_t *out, const er_t *x, const er_t *y, size_t n)
{
    binary(ADD, out, x, y, n);
}

static void subtract(er_t *out, const er_t *x, const er_t *y, size_t n)
{
    binary(SUB, out, x, y, n);
}

static void multiply(er_t *out, const er_t *x, const er_t *y, size_t n)
{
    binary(MUL, out, x, y, n);
}

static void divide(er_t *out, const er_t *x, const er_t *y, size_t n)
{
    binary(DIV, out, x, y, n);
}

/* Subnormals, infinities and NaN need the scalar code. */
static void from_double(er_t *out, const double *x, size_t n)
{
    const uint64_t unit = UINT64_C(1) << 52;
    size_t i = 0, stop = unaligned_head(out, n);
    while (i < n) {
        for (; i < stop; i++)
            out[i] = er_from_double(x[i]);
        for (; n - i >= LANES; i += LANES) {
            const words bits = (words)to_lane_order(load_reals(x + i));
            const words field = bits & ERI_EXPONENT_BITS, zero = (words)((reals)bits == 0);
            if (ERI_RARE(any_sign(((field - unit) & ~zero) | (field + unit))))
                break;
            store_lanes(out + i, (struct lanes){(reals)(bits ^ field ^ (eri_bits(1.0) & ~zero)),
                                                ((field >> 52) - 1023) & ~zero});
        }
        stop = n - i < LANES ? n : i + LANES;
    }
}

/* The scale saturates at 0 and infinity. Only subnormal results need the scalar code. */
static void to_double(double *out, const er_t *x, size_t n)
{
    size_t i = 0;
    while (i < n) {
        for (; n - i >= LANES; i += LANES) {
            const struct lanes value = load_lanes(x + i);
            if (ERI_RARE(any_sign(~(value.exp + 1075) & (value.exp + 1022))))
                break;
            const reals scale =
                power_of_two(smaller_word(value.exp + POWER, each_word(POWER + 1024)));
            store_reals(out + i, to_memory_order(value.frac * scale));
        }
        for (const size_t stop = n - i < LANES ? n : i + LANES; i < stop; i++)
            out[i] = er_to_double(x[i]);
    }
}

const struct eri_maps ERI_THIS_ISA(eri_maps) = {
    .from_double = from_double,
    .to_double = to_double,
    .add = add,
    .sub = subtract,
    .mul = multiply,
    .div = divide,
};
