/* Element-wise loops. A vector with an unusual operand or result is redone by the scalar code. */
#include "arrays.h"
#include "lanes.h"

enum {
    STEP = 2 * LANES,
    CACHED = 1 << 15, /* in arrays up to this long, prefetching costs more than it saves */
    AHEAD = 96,
    STRETCH = 2048, /* elements for which a loop allows for zeros, once it has met one */
    BLOCK = 4 * LANES
};
enum operation { ADD, SUB, MUL, DIV };

/* The exponents that an operation takes. Its test then allows a raw fraction 128 binades for a sum,
   and 64 for a product, from 2^-BELOW up. */
#define REACH(operation) ((operation) <= SUB ? 2 * ERI_TAME : ERI_TAME)
#define BELOW(operation) ((operation) <= SUB ? UINT64_C(60) : UINT64_C(32))

/* The bits of a normal double, like POWER, but in the middle of a sum's reach. */
#define LEVEL (REACH(ADD) + 1023)

/* Scales a to b's exponent, but by at most 2^64: by then the sum is a. `power` is LEVEL plus the
   gap between the exponents, and `base` is a's plus LEVEL. */
LANES_INLINE struct lanes raw_sum(reals a, reals b, words power, words base)
{
    power = smaller_word(power, each_word(LEVEL + 64));
    const reals scale = (reals)(larger_word(power, each_word(LEVEL - 1023)) << 52);
    return (struct lanes){scale_add(a, scale, b), base - power - (LANES == 8 ? 0 : BELOW(ADD))};
}

#if LANES == 8
/* raw_result's sum with zeros, which masks make cheap. A zero b leaves no gap, and a zero a
   leaves the gap uncut. */
LANES_INLINE struct lanes masked_sum(struct lanes a, struct lanes b, words *reach, words *ones)
{
    const __mmask8 has_a = _mm512_cmpneq_pd_mask(a.frac, (reals){0});
    const __mmask8 has_b = _mm512_cmpneq_pd_mask(b.frac, (reals){0});
    const words base = a.exp + LEVEL;
    const __m512i level = (__m512i)each_word(LEVEL);
    const __m512i power = _mm512_mask_sub_epi64(level, has_b, (__m512i)base, (__m512i)b.exp);
    const __m512i cut = _mm512_mask_min_epi64(power, has_a, power, level + 64);
    const __m512i scale = _mm512_maskz_slli_epi64(has_a, _mm512_max_epi64(cut, level - 1023), 52);
    *reach |= base | (words)power;
    *ones = (words)_mm512_mask_and_epi64((__m512i)*ones, has_a, (__m512i)*ones, (__m512i)a.frac);
    *ones = (words)_mm512_mask_and_epi64((__m512i)*ones, has_b, (__m512i)*ones, (__m512i)b.frac);
    return (struct lanes){scale_add(a.frac, (reals)scale, b.frac), base - (words)cut};
}
#endif

/* One that is a normal double is right for any fractions. With `zeros`, one that is zero is right
   too, and fails here if it only underflowed. */
LANES_INLINE struct lanes raw_product(enum operation operation, bool zeros, struct lanes a,
                                      struct lanes b, words *reach)
{
    a.exp += REACH(operation) - (zeros ? BELOW(operation) : 0);
    b.exp = operation == MUL ? REACH(operation) - b.exp : REACH(operation) + b.exp;
    KEEP(a.exp);
    KEEP(b.exp);
    const reals frac = operation == MUL ? a.frac * b.frac : a.frac / b.frac;
    *reach |= a.exp | b.exp;
    if (zeros)
        *reach |= zeros_of(frac) & ~(zeros_of(a.frac) | zeros_of(b.frac));
    return (struct lanes){frac, a.exp - b.exp};
}

/* A result that is not normalised. Its exponent is too small by BELOW where normalize adds that.
   A sum needs fractions that are normalised, or with `zeros` zero. It clears a bit of 1.0 in *ones
   for any other finite one. */
LANES_INLINE struct lanes raw_result(enum operation operation, bool zeros, const er_t *x,
                                     const er_t *y, words *reach, words *ones)
{
    const struct lanes a = load_lanes(x), b = load_lanes(y);
    if (operation > SUB)
        return raw_product(operation, zeros, a, b, reach);
#if LANES == 8
    if (zeros)
        return masked_sum(a, (struct lanes){operation == SUB ? -b.frac : b.frac, b.exp}, reach,
                          ones);
#endif
    /* A zero takes the other term's exponent. */
    const words a_zero = zeros ? zeros_of(a.frac) : each_word(0);
    const words b_zero = zeros ? zeros_of(b.frac) : each_word(0);
    words base = (zeros ? either(a_zero, b.exp, a.exp) : a.exp) + LEVEL;
    KEEP(base);
    const words power = zeros ? either(b_zero, each_word(LEVEL), base - b.exp) : base - b.exp;
    *reach |= base | power;
    *ones &= ((words)a.frac | a_zero) & ((words)b.frac | b_zero);
    return raw_sum(a.frac, operation == SUB ? -b.frac : b.frac, power, base);
}

/* A word for any_beyond, which fails operands that were not fit for raw_result. */
LANES_INLINE words unfit(enum operation operation, words reach, words ones)
{
    return operation <= SUB ? reach | (words)((reals)ones != 1) : reach;
}

/* Returns a word for any_beyond, which fails a fraction that is infinite, NaN or far from 1. So
   does a zero, unless it is a product's and `zeros` is set. */
LANES_INLINE words normalize(enum operation operation, bool zeros, struct lanes *x)
{
    const words bits = (words)x->frac;
#if LANES == 8
    if (operation <= SUB || (operation == MUL && !zeros)) {
        const words twos = exponents_of(x->frac);
        *x = (struct lanes){fractions_of(x->frac), x->exp + twos};
        return operation == MUL ? twos : twos + BELOW(operation);
    }
#endif
    /* A product is expected from 1 up, and a quotient from 2 down. */
    if (operation > SUB && !zeros) {
        const words field = bits & ERI_EXPONENT_BITS;
        words excess = operation == MUL ? field - eri_bits(1.0) : eri_bits(1.0) - field;
        KEEP(excess);
        x->frac = (reals)(operation == MUL ? bits - excess : bits + excess);
        x->exp = operation == MUL ? x->exp + (excess >> 52) : x->exp - (excess >> 52);
        return excess;
    }
    const words zero = zeros && operation > SUB ? zeros_of(x->frac) : each_word(0);
    const words size = (bits & ~eri_bits(-0.0)) - ((1023 - BELOW(operation)) << 52);
    x->frac = (reals)((bits & ~ERI_EXPONENT_BITS) | (eri_bits(1.0) & ~zero));
    x->exp = (x->exp + (size >> 52)) & ~zero;
    return size & ~zero;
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

/* Normalises and stores a step's results, unless they fail or `reach` does. */
LANES_INLINE bool finish_step(enum operation operation, bool zeros, er_t *out, struct lanes low,
                              struct lanes high, words reach)
{
    reach |= normalize(operation, zeros, &low) | normalize(operation, zeros, &high);
    if (ERI_RARE(any_beyond(reach, REACH(operation))))
        return false;
    store_lanes(out, low);
    store_lanes(out + LANES, high);
    return true;
}

/* Does whole steps from element i, at least STEP before `end`, and returns where it stopped. Half
   of a step is begun before the last is finished, which shortens the chain that the processor must
   overlap. A whole one would not fit in AVX2's registers. */
LANES_INLINE size_t binary_steps(enum operation operation, bool zeros, er_t *out, const er_t *x,
                                 const er_t *y, size_t i, size_t end, size_t n)
{
    const size_t last_prefetch = n > CACHED ? n - STEP - AHEAD : 0;
    words reach = {0}, ones = each_word(eri_bits(1.0));
    struct lanes low = raw_result(operation, zeros, x + i, y + i, &reach, &ones);
    struct lanes high = raw_result(operation, zeros, x + i + LANES, y + i + LANES, &reach, &ones);
    words verdict = unfit(operation, reach, ones);
#pragma GCC unroll 2
    for (size_t steps = (end - i) / STEP; steps > 1; steps--, i += STEP) {
        if (i < last_prefetch) {
            prefetch(x + i + AHEAD, STEP * sizeof *x);
            prefetch(y + i + AHEAD, STEP * sizeof *y);
            prefetch(out + i + AHEAD, STEP * sizeof *out);
        }
        const er_t *const next_x = x + i + STEP, *const next_y = y + i + STEP;
        reach = each_word(0);
        ones = each_word(eri_bits(1.0));
        const struct lanes next_low = raw_result(operation, zeros, next_x, next_y, &reach, &ones);
        if (!finish_step(operation, zeros, out + i, low, high, verdict))
            return i;
        low = next_low;
        high = raw_result(operation, zeros, next_x + LANES, next_y + LANES, &reach, &ones);
        verdict = unfit(operation, reach, ones);
    }
    return finish_step(operation, zeros, out + i, low, high, verdict) ? i + STEP : i;
}

typedef size_t steps_loop(er_t *out, const er_t *x, const er_t *y, size_t i, size_t end, size_t n);

/* Allowing for zeros costs a little, so it is done only after a step that fails without. */
static void binary(enum operation operation, steps_loop *plain, steps_loop *with_zeros, er_t *out,
                   const er_t *x, const er_t *y, size_t n)
{
    size_t i = unaligned_head(out, n);
    binary_scalar(operation, out, x, y, i);
    while (i < n) {
        if (n - i >= STEP)
            i = plain(out, x, y, i, n, n);
        const size_t end = n - i < STRETCH ? n : i + STRETCH;
        while (i < end) {
            if (end - i >= STEP)
                i = with_zeros(out, x, y, i, end, n);
            const size_t scalars = end - i < STEP ? end - i : STEP;
            binary_scalar(operation, out + i, x + i, y + i, scalars);
            i += scalars;
        }
    }
}

/* Each loop is a function of its own, so that it has all the registers. */
#define STEPS(name, operation, zeros)                                                     \
    __attribute__((noinline)) static size_t name(er_t *out, const er_t *x, const er_t *y, \
                                                 size_t i, size_t end, size_t n)          \
    {                                                                                     \
        return binary_steps(operation, zeros, out, x, y, i, end, n);                      \
    }

#define BINARY(name, operation)                                           \
    STEPS(name##_plain, operation, false)                                 \
    STEPS(name##_with_zeros, operation, true)                             \
    static void name(er_t *out, const er_t *x, const er_t *y, size_t n)   \
    {                                                                     \
        binary(operation, name##_plain, name##_with_zeros, out, x, y, n); \
    }

BINARY(add, ADD)
BINARY(subtract, SUB)
BINARY(multiply, MUL)
BINARY(divide, DIV)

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

/* Where each 2^exp is a normal double, one product is right for any fraction. */
LANES_INLINE bool scale_block(double *out, const er_t *x)
{
    words reach = {0};
    UNROLLED
    for (size_t i = 0; i < BLOCK; i += LANES) {
        const struct lanes value = load_lanes(x + i);
        reach |= (value.exp + 1022) | (value.exp + 1024);
        if (ERI_RARE(any_beyond(reach, 1024)))
            return false;
        store_reals(out + i, to_memory_order(value.frac * (reals)((value.exp + 1023) << 52)));
    }
    return true;
}

enum outcome { DONE, BAD_EXPONENT, BAD_FRACTION };

/* The scale saturates at 0 and infinity. That is wrong for a subnormal result, and may be for an
   exponent too large for POWER, or for a special fraction whose exponent is not 0. Without `zeros`
   any special fraction fails. */
LANES_INLINE enum outcome saturate(bool zeros, double *out, const er_t *x, size_t n)
{
    /* In power - 1, the top bit marks a wild exponent, and the top 53 low halves a subnormal. */
    const words limit = each_word(LANES > 2 ? INT64_MAX - 53 : INT64_MAX);
    words signs = limit, fields = {0};
    UNROLLED
    for (size_t i = 0; i < n; i += LANES) {
        const struct lanes value = load_lanes(x + i);
        const words power = value.exp + POWER;
#if LANES > 2
        signs = larger_halves(signs, power - 1);
#else
        signs |= (~(value.exp + 1075) & (value.exp + 1022)) | power;
#endif
        const words unscaled = zeros ? (words)((reals)power == eri_double(POWER)) : each_word(0);
        fields |= ((words)value.frac ^ eri_bits(1.0)) & ~unscaled;
        const reals scale = power_of_two(smaller_word(power, each_word(POWER + 1024)));
        store_reals(out + i, to_memory_order(value.frac * scale));
        KEEP(signs);
        KEEP(fields);
    }
    if (!ERI_RARE(any_bits((signs ^ limit) | (fields & ERI_EXPONENT_BITS), each_word(UINT64_MAX))))
        return DONE;
    return any_bits(fields, each_word(ERI_EXPONENT_BITS)) ? BAD_FRACTION : BAD_EXPONENT;
}

/* For what is left of an array, or for a block with an unusual element. */
__attribute__((noinline)) static void saturate_vectors(double *out, const er_t *x, size_t n)
{
    for (size_t i = 0; i < n; i += LANES)
        if (n - i < LANES || saturate(true, out + i, x + i, LANES) != DONE)
            for (size_t j = i; j < n && j < i + LANES; j++)
                out[j] = er_to_double(x[j]);
}

/* Does whole blocks from element i, and returns where it stopped. */
LANES_INLINE size_t saturate_blocks(bool zeros, double *out, const er_t *x, size_t i, size_t n)
{
    for (; n - i >= BLOCK; i += BLOCK) {
        const enum outcome outcome = saturate(zeros, out + i, x + i, BLOCK);
        if (!zeros && outcome == BAD_FRACTION)
            break;
        if (outcome != DONE)
            saturate_vectors(out + i, x + i, BLOCK);
    }
    return i;
}

/* Each loop takes more than the last, and costs more. */
static void to_double(double *out, const er_t *x, size_t n)
{
    size_t i = 0;
    while (n - i >= BLOCK && scale_block(out + i, x + i))
        i += BLOCK;
    i = saturate_blocks(false, out, x, i, n);
    i = saturate_blocks(true, out, x, i, n);
    saturate_vectors(out + i, x + i, n - i);
}

const struct eri_maps ERI_THIS_ISA(eri_maps) = {
    .from_double = from_double,
    .to_double = to_double,
    .add = add,
    .sub = subtract,
    .mul = multiply,
    .div = divide,
};
