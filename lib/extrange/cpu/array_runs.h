/* sum and dot in one pass, for a run of tiles whose exponents are near the first term's. All the
   terms take one scale, and the whole run is folded in plain doubles, in the order of tree.h. */
#ifndef EXTRANGE_CPU_ARRAY_RUNS_H
#define EXTRANGE_CPU_ARRAY_RUNS_H

#include "lanes.h"

enum {
    RUN_LEVELS = 3, /* a run has at most 2^RUN_LEVELS tiles */
    HEADROOM = 256, /* how far an exponent may be above the first, and 1023 less this below */
    ROWS = 4,
    ROW = ERI_TILE / ROWS,
    COLUMNS = ROW / LANES
};

/* Scales and folds a vector from each row of a tile, unless an exponent plus `offset` is outside
   [0, 1023]. The test comes first, so that no wild scale raises an exception. */
LANES_INLINE bool fold_column(enum eri_reduction kind, reals *sum, const er_t *x, const er_t *y,
                              uint64_t offset)
{
    struct lanes v[ROWS];
    words reach = {0};
    UNROLLED
    for (size_t i = 0; i < ROWS; i++) {
        v[i] = load_lanes(x + i * ROW);
        if (kind == ERI_DOT) {
            const struct lanes factor = load_lanes(y + i * ROW);
            v[i] = (struct lanes){v[i].frac * factor.frac, v[i].exp + factor.exp};
        }
        v[i].exp += offset;
        reach |= v[i].exp;
    }
    if (ERI_RARE(any_bits(reach, each_word(~UINT64_C(1023)))))
        return false;
    *sum = scale_add(v[0].frac, (reals)(v[0].exp << 52), v[2].frac * (reals)(v[2].exp << 52)) +
           scale_add(v[1].frac, (reals)(v[1].exp << 52), v[3].frac * (reals)(v[3].exp << 52));
    return true;
}

/* Pushes the sum of the first 2^levels of `tiles` tiles, or returns false and pushes nothing. */
LANES_INLINE bool push_run(enum eri_reduction kind, struct eri_pairs *pairs, const er_t *x,
                           const er_t *y, size_t tiles, int levels)
{
    const size_t count = (size_t)1 << levels;
    const int64_t top = x->exp + (kind == ERI_DOT ? y->exp : 0) + HEADROOM;
    reals columns[1 << RUN_LEVELS][COLUMNS];
    for (size_t tile = 0; tile < count; tile++, x += ERI_TILE, y += ERI_TILE) {
        const size_t ahead = tile + 1 < tiles ? ERI_TILE : 0;
        for (size_t i = 0; i < COLUMNS; i++) {
            prefetch(x + ahead + i * ROWS * LANES, sizeof *x * ROWS * LANES);
            if (kind == ERI_DOT)
                prefetch(y + ahead + i * ROWS * LANES, sizeof *y * ROWS * LANES);
            if (!fold_column(kind, &columns[tile][i], x + i * LANES, y + i * LANES,
                             (uint64_t)(1023 - top)))
                return false;
        }
    }
    double sums[1 << RUN_LEVELS];
    for (size_t tile = 0; tile < count; tile++)
        sums[tile] = fold_lanes(kind, fold_vectors(kind, columns[tile], COLUMNS));
    for (size_t half = count / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            sums[i] = sums[2 * i] + sums[2 * i + 1];
    /* Each level above a tile's lets a dropped term alter values 2^56 times larger. */
    if (ERI_RARE(!eri_scaled_sum_holds(sums[0] * eri_pow2(INT64_C(-56) * RUN_LEVELS),
                                       top + ERI_KEY_BIAS)))
        return false;
    eri_pairs_push_run(kind, pairs, eri_normalize(sums[0], top), levels);
    return true;
}

#endif
