/* A series of positive terms, summed in doubles a block at a time.

   Term k + 1 is term k times p(k) / q(k), where q(k) = (c + k)(k + 1). A block keeps numerators and
   denominators apart, so its terms share one division and one normalisation.

   Neither polynomial is formed from a rounded c + k: that drops the same bits for every k of a
   binade, and such errors add up instead of averaging out. Some arguments, such as a whole x, still
   bias each step by up to 2^-53, so no term that matters may be more than a few hundred steps from
   an exact one. */
#ifndef EXTRANGE_INTERNAL_SERIES_BLOCK_SUM_H
#define EXTRANGE_INTERNAL_SERIES_BLOCK_SUM_H

#include <extrange/internal/series/terms.h>
#ifdef __CUDACC__
#include <extrange/constants.h>
#endif

/* Callers keep p and q below 2^58, and start no series from a parameter below ERI_BLOCK_LEAST. So
   no product of a block overflows, and a term that later grows to matter does not underflow. */
#define ERI_BLOCK_TERMS 16
#define ERI_BLOCK_LEAST 0x1p-100

/* A series is short if from term ERI_SHORT on, each is at most ERI_FALLING times the last. */
#define ERI_SHORT 384.0
#define ERI_FALLING (127.0 / 128)

/* Term k and the sum up to it, both times 2^-exp, with 1 <= sum < 2. */
typedef struct {
    double k, term, sum;
    int64_t exp;
} eri_partial;

/* p(k + j) = at + slope * j + curve * j^2, with no coefficient negative. */
typedef struct {
    double at, slope, curve;
} eri_numerator;

ER_INLINE er_t eri_series_one(void)
{
#ifdef __CUDA_ARCH__
    return ER_ONE_CONST;
#else
    return eri_make(1, 0);
#endif
}

ER_INLINE eri_partial eri_first_term(void)
{
    const er_t one = eri_series_one();
    const eri_partial first = {0, one.frac, one.frac, one.exp};
    return first;
}

/* What is left of a series is compared with the sum so far, which may exceed the true value by as
   much. So t becomes t (1 - t), which is below t / (1 + t). A tolerance finer than 2^-100 changes
   no result, and would only run the terms into underflow. */
ER_INLINE double eri_useful_tolerance(double tolerance)
{
    const double t = eri_smaller(eri_larger(tolerance, 0x1p-100), 0.5);
    return eri_rounded_product(t, 1 - t);
}

/* A series of 1F1, with p(k) = ax + ax_low + k * x. */
typedef struct {
    double ax, ax_low, b, x;
} eri_kummer;

ERI_SERIES_STEP eri_kummer eri_kummer_of(eri_dd a, double b, double x)
{
    const eri_dd product = eri_two_prod(a.hi, x);
    const eri_kummer series = {product.hi, eri_mad(a.lo, x, product.lo), b, x};
    return series;
}

ERI_SERIES_STEP eri_numerator eri_kummer_numerator(eri_kummer series, double k)
{
    const eri_numerator p = {eri_mad(k, series.x, series.ax_low) + series.ax, series.x, 0};
    return p;
}

ERI_SERIES_STEP eri_numerator eri_gauss_numerator(double a, double b, double x, double k)
{
    const double product = eri_mad(a, b, eri_mad(a, k, eri_mad(b, k, k * k)));
    const eri_numerator p = {product * x, eri_mad(2, k, a + b) * x, x};
    return p;
}

/* Whether a series is short, given p(ERI_SHORT) or a little more. */
ERI_SERIES_STEP bool eri_is_short(double p, double c)
{
    const double scale = ERI_FALLING * (ERI_SHORT + 1);
    return p <= eri_mad(c, scale, ERI_SHORT * scale);
}

/* Adds the next block, and returns 1 if the rest is within the tolerance. It has no branch, so
   that a loop over several series vectorises. `curved` is a constant: false if p.curve is 0. */
ERI_SERIES_STEP uint64_t eri_add_block(eri_partial *s, eri_numerator p, bool curved, double c,
                                       double tolerance)
{
    const double next = s->k + 1;
    const double q_at = eri_mad(c, next, s->k * next), q_slope = c + (s->k + next);

    /* Relative to the term before the block, the latest term is top / bottom, and the block's sum
       so far is total / bottom. */
    double p_last = p.at, q_last = q_at, top = p.at, total = p.at, bottom = q_at;
    ERI_UNROLL
    for (int i = 1; i < ERI_BLOCK_TERMS; i++) {
        const double j = i;
        p_last = eri_mad(j, curved ? eri_mad(j, p.curve, p.slope) : p.slope, p.at);
        q_last = eri_mad(j, q_slope + j, q_at);
        bottom *= q_last;
        top *= p_last;
        total = eri_mad(total, q_last, top);
    }
    const double unit = s->term / bottom;
    const double sum = eri_mad(unit, total, s->sum), term = unit * top;

    const uint64_t field = eri_bits(sum) & ERI_EXPONENT_BITS;
    const double scale = eri_double(2 * eri_bits(1.0) - field);
    s->k += ERI_BLOCK_TERMS;
    s->term = term * scale;
    s->sum = eri_double(eri_bits(sum) ^ field ^ eri_bits(1.0));
    s->exp += (int64_t)(field >> 52) - 1023;

    /* With p a step ahead, a linear p / q can only fall. */
    const double allowed = tolerance * sum, twice_last = 2 * (ERI_BLOCK_TERMS - 1);
    if (!curved)
        return eri_tail_fits(term, p_last + p.slope, q_last, allowed);

    /* Expand p and q about the last step. No later p / q exceeds the largest ratio of matching
       coefficients, even where small terms are followed by growing ones. */
    const double p_slope = eri_mad(twice_last, p.curve, p.slope);
    const uint64_t by_value = eri_tail_fits(term, p_last, q_last, allowed);
    const uint64_t by_slope = eri_tail_fits(term, p_slope, q_slope + twice_last, allowed);
    return by_value & by_slope & eri_tail_fits(term, p.curve, 1, allowed);
}

#endif
