/* Element-wise loops. A vector with an unusual result is redone by the scalar code. */
#include "arrays.h"
#include "lanes.h"

enum { STEP = 2 * LANES };
enum operation { ADD, SUB, MUL, DIV };

/* eri_normalize. The result's top bit is set in a lane where that fails: where x.frac is outside
   [2^-255, 2^769), as zeros and specials are, or the exponent leaves [ER_EXP_MIN, ER_EXP_MAX). */
LANES_INLINE words normalize(struct lanes *x)
{
    const words bits = (words)x->frac, size = bits + bits;
    x->frac = (reals)((bits & ~ERI_EXPONENT_BITS) | eri_bits(1.0));
    x->exp += (size >> 53) - 1023;
    return (size - (UINT64_C(768) << 53)) | (x->exp + ER_EXP_MAX) << 3;
}

/* Scales a to b's exponent, but by at most 2^64: by then the sum is a. A zero needs no branch, as
   its key is far below the others. */
LANES_INLINE struct lanes raw_sum(struct lanes a, struct lanes b)
{
    const words a_key = keys_of(a);
    const words power = smaller_word(a_key - keys_of(b) + POWER, each_word(POWER + 64));
    return (struct lanes){scale_add(a.frac, power_of_two(power), b.frac),
                          a_key - power + (POWER - ERI_KEY_BIAS)};
}

LANES_INLINE struct lanes raw_result(enum operation operation, struct lanes a, struct lanes b)
{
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

LANES_INLINE void binary(enum operation operation, er_t *out, const er_t *x, const er_t *y,
                         size_t n)
{
    size_t i = 0, scalars = unaligned_head(out, n);
    while (i < n) {
        binary_scalar(operation, out + i, x + i, y + i, scalars);
        for (i += scalars; n - i >= STEP; i += STEP) {
            const size_t j = i + LANES;
            struct lanes first = raw_result(operation, load_lanes(x + i), load_lanes(y + i));
            struct lanes second = raw_result(operation, load_lanes(x + j), load_lanes(y + j));
            if (ERI_RARE(any_sign(normalize(&first) | normalize(&second))))
                break;
            store_lanes(out + i, first);
            store_lanes(out + j, second);
        }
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
