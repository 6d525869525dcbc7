/* The order in which sum, prod and dot join their terms, on every back end.

   The terms are cut into tiles of ERI_TILE. A tile is folded in halves: term i meets term i + 128,
   then i + 64, and so on. The tiles' results are joined in adjacent pairs, those in adjacent pairs,
   and so on, so any run of 2^k tiles that starts at a multiple of 2^k can be reduced on its own.
   Missing terms are the identity, which changes no bit.

   A back end folds a tile in plain doubles and normalises once. The tests below say when that gives
   the very bits of er_add or er_mul; in the rare other cases it folds the tile again with those. */
#ifndef EXTRANGE_TREE_H
#define EXTRANGE_TREE_H

#include <extrange/number.h>

#include <stddef.h>

enum { ERI_TILE = 256 };

enum eri_reduction { ERI_SUM, ERI_PROD, ERI_DOT };

/* -0 is the identity of addition: -0 + -0 is -0. */
ER_INLINE er_t eri_identity(enum eri_reduction kind)
{
    return eri_make(kind == ERI_PROD ? 1.0 : -0.0, 0);
}

/* The result for no terms. */
ER_INLINE er_t eri_empty(enum eri_reduction kind)
{
    return eri_make(kind == ERI_PROD ? 1.0 : 0.0, 0);
}

/* It is normalised, so that a join with the identity changes no term that is out of range. */
ER_INLINE er_t eri_term(enum eri_reduction kind, const er_t *x, const er_t *y, size_t i)
{
    return kind == ERI_DOT ? er_mul(x[i], y[i]) : er_ldexp(x[i], 0);
}

ER_INLINE er_t eri_join(enum eri_reduction kind, er_t a, er_t b)
{
    return kind == ERI_PROD ? er_mul(a, b) : er_add(a, b);
}

/* A term's key is its exponent plus this, or 0 if the term is zero. Keys must be below twice this.
   Their bits are then those of positive doubles, which a floating-point maximum can compare. */
#define ERI_KEY_BIAS (INT64_C(1) << 61)

/* A tile's terms are scaled by 2^(ERI_LIFT + key - top), where top is the largest key, and dropped
   where that is 2^-1023 or less. So a dropped term is below 2, whatever its fraction. */
enum { ERI_LIFT = 1000 };

/* Whether `sum` is exact, when it folds terms that were scaled so. A value can only alter its sum
   with one under 2^55 times its size, so after 8 levels every value that a dropped term altered is
   below 2^450. A step that overflowed a double leaves no finite sum. Away from the ends of the
   range no partial sum overflows an er_t, and one that underflows is as small as a dropped term. */
ER_INLINE bool eri_scaled_sum_holds(double sum, int64_t top)
{
    const int64_t exponent = top - ERI_KEY_BIAS;
    if (top == 0)
        return sum == 0;
    return fabs(sum) >= 0x1p520 && fabs(sum) < HUGE_VAL && exponent < ER_EXP_MAX - 2048 &&
           exponent > ER_EXP_MIN + 2048;
}

/* A tile's product stays in range at every step if each exponent plus this is below twice this. */
#define ERI_FACTOR_REACH (UINT64_C(1) << 50)

/* Joins results in adjacent pairs. level[k] holds 2^k of them if bit k of count is 1. */
struct eri_pairs {
    size_t count;
    er_t level[64];
};

/* `value` joins 2^k results, and the count so far is a multiple of that. */
ER_INLINE void eri_pairs_push_run(enum eri_reduction kind, struct eri_pairs *pairs, er_t value,
                                  int k)
{
    size_t bits = pairs->count >> k;
    pairs->count += (size_t)1 << k;
    for (; bits & 1; bits >>= 1)
        value = eri_join(kind, pairs->level[k++], value);
    pairs->level[k] = value;
}

ER_INLINE void eri_pairs_push(enum eri_reduction kind, struct eri_pairs *pairs, er_t value)
{
    eri_pairs_push_run(kind, pairs, value, 0);
}

ER_INLINE er_t eri_pairs_result(enum eri_reduction kind, const struct eri_pairs *pairs)
{
    er_t value = pairs->count ? eri_identity(kind) : eri_empty(kind);
    int k = 0;
    for (size_t bits = pairs->count; bits; bits >>= 1, k++)
        if (bits & 1)
            value = eri_join(kind, pairs->level[k], value);
    return value;
}

#endif
