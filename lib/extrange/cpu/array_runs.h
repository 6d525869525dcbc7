/* sum and dot in one pass, for a run of tiles whose exponents are near the first term's. All the
   terms take one scale, and the whole run is folded in plain doubles, in the order of tree.h. */
#ifndef EXTRANGE_CPU_ARRAY_RUNS_H
#define EXTRANGE_CPU_ARRAY_RUNS_H

#include "lanes.h"

enum {
    RUN_LEVELS = 3,              /* a run has at most 2^RUN_LEVELS tiles */
    TOP_FIELD = 1023 + ERI_LIFT, /* the exponent field of the largest scale */
    HEADROOM = 256,              /* how far an exponent may be above the first */
    ROWS = 4,
    ROW = ERI_TILE / ROWS,
    COLUMNS = ROW / LANES
};

/* Whether each exponent field of a column is at most TOP_FIELD, and not negative. Two lanes have no
   maximum, and also refuse those that are over 1,023 below it. */
LANES_INLINE bool in_reach(const struct lanes v[ROWS])
{
#if LANES > 2
    const words top =
        larger_halves(larger_halves(v[0].exp, v[1].exp), larger_halves(v[2].exp, v[3].exp));
    return !any_bits(larger_halves(top, each_word(TOP_FIELD)), each_word(~(uint64_t)TOP_FIELD));
#else
    words reach = {0};
    UNROLLED
    for (size_t i = 0; i < ROWS; i++)
        reach |= v[i].exp - (TOP_FIELD - 1023);
    return !any_beyond(reach, 512);
#endif
}

/* Scales and folds a vector from each row of a tile, if each exponent plus `offset` is in reach.
   The test comes first, so that no wild scale raises an exception. The sign of *wraps is set if a
   sum of two exponents may have wrapped. */
LANES_INLINE bool fold_column(enum eri_reduction kind, reals *sum, words *wraps, const er_t *x,
                              const er_t *y, uint64_t offset)
{
    struct lanes v[ROWS];
    UNROLLED
    for (size_t i = 0; i < ROWS; i++) {
        v[i] = load_lanes(x + i * ROW);
        if (kind == ERI_DOT) {
            const struct lanes factor = load_lanes(y + i * ROW);
            *wraps |= v[i].exp + (UINT64_C(1) << 62);
            KEEP_PAIRED(*wraps, i);
            v[i] = (struct lanes){v[i].frac * factor.frac, v[i].exp + factor.exp};
        }
        v[i].exp += offset;
        KEEP(v[i].exp);
    }
    if (ERI_RARE(!in_reach(v)))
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
    if (!eri_tame(x->exp, y->exp))
        return false;
    const int64_t top = x->exp + (kind == ERI_DOT ? y->exp : 0) + HEADROOM;
    reals columns[1 << RUN_LEVELS][COLUMNS];
    words wraps = {0};
    for (size_t tile = 0; tile < count; tile++, x += ERI_TILE, y += ERI_TILE) {
        const size_t ahead = tile + 1 < tiles ? ERI_TILE : 0;
        UNROLLED
        for (size_t i = 0; i < COLUMNS; i++) {
            prefetch(x + ahead + i * ROWS * LANES, sizeof *x * ROWS * LANES);
            if (kind == ERI_DOT)
                prefetch(y + ahead + i * ROWS * LANES, sizeof *y * ROWS * LANES);
            if (!fold_column(kind, &columns[tile][i], &wraps, x + i * LANES, y + i * LANES,
                             (uint64_t)(TOP_FIELD - top)))
                return false;
        }
    }
    double sums[1 << RUN_LEVELS];
    for (size_t tile = 0; tile < count; tile++)
        sums[tile] = fold_lanes(kind, fold_vectors(kind, columns[tile], COLUMNS));
    for (size_t half = count / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            sums[i] = sums[2 * i] + sums[2 * i + 1];
    /* A term that was dropped, or that underflowed, is below 2. As in eri_scaled_sum_holds, each of
       the 11 levels lets it alter values 2^56 times larger. */
    const double size = fabs(sums[0]);
    if (ERI_RARE(!(size >= 0x1p670 && size < HUGE_VAL) || any_sign(wraps)))
        return false;
    eri_pairs_push_run(kind, pairs, eri_normalize(sums[0], top - ERI_LIFT), levels);
    return true;
}

#endif
