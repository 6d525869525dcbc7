/* sum, prod and dot, in the order that tree.h sets. Only dot reads y. */
#include "array_runs.h"
#include "arrays.h"

enum {
    FAN = 8,            /* vectors joined in registers: three levels of the tree */
    PART = FAN * LANES, /* the terms in them */
    PARTS = ERI_TILE / PART,
    RETRY = 4 << RUN_LEVELS, /* tiles from a run that fails to the next try */
    FEW = 4                  /* up to here the scalar code is faster */
};

/* A tile of 1 to ERI_TILE terms, which is read as `parts` parts, a power of two. */
struct tile {
    const er_t *x, *y;
    size_t n, parts;
};

/* The definition. */
__attribute__((noinline)) static er_t fold_scalar(enum eri_reduction kind, const er_t *x,
                                                  const er_t *y, size_t n)
{
    er_t terms[ERI_TILE];
    terms[0] = eri_term(kind, x, y, 0);
    for (size_t i = 1; i < n; i++)
        terms[i] = eri_term(kind, x, y, i);
    for (size_t half = ERI_TILE / 2; half > 0; half /= 2)
        for (; n > half; n--)
            terms[n - 1 - half] = eri_join(kind, terms[n - 1 - half], terms[n - 1]);
    return terms[0];
}

__attribute__((noinline)) static struct lanes load_few(const er_t *from, size_t n, er_t filler)
{
    er_t padded[LANES];
    for (size_t i = 0; i < LANES; i++)
        padded[i] = i < n ? from[i] : filler;
    return load_lanes(padded);
}

/* Vector `index` of n elements, which the identity of `kind` follows. */
LANES_INLINE struct lanes load_padded(enum eri_reduction kind, const er_t *from, size_t n,
                                      size_t index)
{
    const size_t first = index * LANES;
    if (n == ERI_TILE || first + LANES <= n)
        return load_lanes(from + first);
    if (first < n)
        return load_few(from + first, n - first, eri_identity(kind));
    return (struct lanes){(reals)each_word(eri_bits(eri_identity(kind).frac)), {0}};
}

/* A vector of terms, with keys in place of the exponents. *reach is for any_beyond. Without `zeros`
   a zero has its exponent's key. If that is far above the others, the sum is too small to hold. */
LANES_INLINE struct lanes load_terms(enum eri_reduction kind, bool zeros, struct tile tile,
                                     size_t index, words *reach)
{
    const struct lanes a = load_padded(ERI_SUM, tile.x, tile.n, index);
    words key = a.exp + ERI_KEY_BIAS;
    *reach |= key;
    if (kind != ERI_DOT)
        return (struct lanes){a.frac, zeros ? key & ~zeros_of(a.frac) : key};
    const struct lanes b = load_padded(ERI_PROD, tile.y, tile.n, index);
    key += b.exp;
    *reach |= key;
    return (struct lanes){a.frac * b.frac,
                          zeros ? key & ~(zeros_of(a.frac) | zeros_of(b.frac)) : key};
}

/* What a sum's first pass learns of a tile: each lane's top key, and a word for any_beyond. */
struct survey {
    words tops, reach;
};

/* That pass: it copies a part's terms into `staged`. */
LANES_INLINE void stage_part(enum eri_reduction kind, bool zeros, struct lanes *staged,
                             struct survey *survey, struct tile tile, size_t part)
{
    words tops = {0};
    UNROLLED
    for (size_t i = 0; i < FAN; i++) {
        const struct lanes term = load_terms(kind, zeros, tile, part * FAN + i, &survey->reach);
        staged[part * FAN + i] = term;
        tops = i == 0 ? term.exp : larger_word(tops, term.exp);
        KEEP_PAIRED(survey->reach, i);
    }
    survey->tops = larger_word(survey->tops, tops);
}

/* The second pass: scales and folds FAN vectors that lie `stride` apart. */
LANES_INLINE reals fold_part(const struct lanes *staged, size_t stride, uint64_t top)
{
    const words offset = each_word(POWER + ERI_LIFT - top);
    reals v[FAN / 2];
    UNROLLED
    for (size_t i = 0; i < FAN / 2; i++) {
        const struct lanes *const a = staged + i * stride, *const b = a + FAN / 2 * stride;
        v[i] = scale_add(a->frac, power_of_two(a->exp + offset),
                         b->frac * power_of_two(b->exp + offset));
    }
    return fold_vectors(ERI_SUM, v, FAN / 2);
}

LANES_INLINE struct tile next_tile(struct tile tile)
{
    return (struct tile){tile.x + tile.n, tile.y + tile.n, tile.n, tile.parts};
}

/* One tile is folded while the next is read, so that memory is never idle. Without `zeros` it
   stops at a tile whose sum does not hold, and returns false. */
LANES_INLINE bool push_sums(enum eri_reduction kind, bool zeros, struct eri_pairs *pairs,
                            struct tile tile, size_t tiles)
{
    struct lanes staged[2][PARTS * FAN];
    struct survey survey = {{0}, {0}};
    for (size_t i = 0; i < tile.parts; i++)
        stage_part(kind, zeros, staged[tiles % 2], &survey, tile, i);
    for (; tiles > 0; tiles--, tile = next_tile(tile)) {
        const uint64_t top = largest_lane(survey.tops);
        const bool keyed = !any_beyond(survey.reach, ERI_KEY_BIAS);
        reals partial[PARTS];
        survey = (struct survey){{0}, {0}};
        size_t i = 0;
        do {
            if (tiles > 1)
                stage_part(kind, zeros, staged[~tiles % 2], &survey, next_tile(tile), i);
            partial[i] = fold_part(staged[tiles % 2] + i, tile.parts, top);
        } while (++i < tile.parts);
        const double sum = fold_lanes(kind, fold_vectors(kind, partial, tile.parts));
        const bool holds = keyed && eri_scaled_sum_holds(sum, (int64_t)top);
        if (!zeros && ERI_RARE(!holds))
            return false;
        eri_pairs_push(kind, pairs,
                       ERI_RARE(!holds)
                           ? fold_scalar(kind, tile.x, tile.y, tile.n)
                           : eri_normalize(sum, (int64_t)top - ERI_KEY_BIAS - ERI_LIFT));
    }
    return true;
}

static bool has_zero(const er_t *x, size_t n)
{
    for (size_t i = 0; i < n; i++)
        if (eri_bits(x[i].frac) << 1 == 0)
            return true;
    return false;
}

/* If each fraction is below 2 in size, their product is below 2^ERI_TILE, and is tiny if any step
   underflowed. Only the others have the top bit of the exponent field. Each exponent is within
   ERI_FACTOR_REACH if their running totals are within half of it. */
LANES_INLINE er_t fold_product(struct tile tile, const er_t *ahead)
{
    const uint64_t half_reach = ERI_FACTOR_REACH / 2;
    reals partial[PARTS];
    words exponents = each_word(half_reach), reach = {0}, fields = {0};
    partial[0] = (reals){0}; /* GCC cannot see that there is a part */
    for (size_t i = 0; i < tile.parts; i++) {
        if (tile.n == ERI_TILE)
            prefetch(ahead + i * PART, PART * sizeof *ahead);
        reals v[FAN];
        UNROLLED
        for (size_t j = 0; j < FAN; j++) {
            const struct lanes factor = load_padded(ERI_PROD, tile.x, tile.n, i + j * tile.parts);
            v[j] = factor.frac;
            exponents += factor.exp;
            reach |= exponents;
            fields |= (words)factor.frac;
            KEEP(exponents);
            KEEP_PAIRED(reach, j);
            KEEP_PAIRED(fields, j);
        }
        partial[i] = fold_vectors(ERI_PROD, v, FAN);
    }
    const double frac = fold_lanes(ERI_PROD, fold_vectors(ERI_PROD, partial, tile.parts));
    if (ERI_RARE(any_beyond(reach | (fields & eri_bits(2.0)), half_reach) ||
                 (fabs(frac) < 0x1p-700 && !has_zero(tile.x, tile.n))))
        return fold_scalar(ERI_PROD, tile.x, tile.y, tile.n);
    return eri_normalize(frac, (int64_t)lane_total(exponents - half_reach));
}

/* Pushes the results of `tile` and of those like it that follow: at least one in all. */
LANES_INLINE void push_tiles(enum eri_reduction kind, struct eri_pairs *pairs, struct tile tile,
                             size_t tiles)
{
    if (kind != ERI_PROD)
        push_sums(kind, true, pairs, tile, tiles);
    else
        for (; tiles > 0; tiles--, tile = next_tile(tile))
            eri_pairs_push(kind, pairs, fold_product(tile, tiles > 1 ? next_tile(tile).x : tile.x));
}

/* Pushes the results of one or more of `tiles` whole tiles, or none if it sets *zeros. Allowing
   for zeros costs a little, so it starts with the first tile that fails without. */
LANES_INLINE void push_some(enum eri_reduction kind, bool *zeros, struct eri_pairs *pairs,
                            const er_t *x, const er_t *y, size_t tiles)
{
    if (kind != ERI_PROD) {
        int levels = RUN_LEVELS;
        while (tiles >> levels == 0)
            levels--;
        if (push_run(kind, pairs, x, y, tiles, levels))
            return;
        tiles = tiles < RETRY ? tiles : RETRY;
        if (!*zeros) {
            *zeros = !push_sums(kind, false, pairs, (struct tile){x, y, ERI_TILE, PARTS}, tiles);
            return;
        }
    }
    push_tiles(kind, pairs, (struct tile){x, y, ERI_TILE, PARTS}, tiles);
}

LANES_INLINE er_t reduce(enum eri_reduction kind, const er_t *x, const er_t *y, size_t n)
{
    struct eri_pairs pairs;
    pairs.count = 0;
    const size_t rest = n % ERI_TILE, whole = n - rest;
    bool zeros = false;
    for (size_t i = 0; i < whole; i = pairs.count * ERI_TILE)
        push_some(kind, &zeros, &pairs, x + i, y + i, (whole - i) / ERI_TILE);
    if (rest > FEW) {
        size_t parts = 1;
        while (parts * PART < rest)
            parts *= 2;
        push_tiles(kind, &pairs, (struct tile){x + whole, y + whole, rest, parts}, 1);
    } else if (rest > 0) {
        eri_pairs_push(kind, &pairs, fold_scalar(kind, x + whole, y + whole, rest));
    }
    return eri_pairs_result(kind, &pairs);
}

static er_t sum(const er_t *x, size_t n)
{
    return reduce(ERI_SUM, x, x, n);
}

static er_t product(const er_t *x, size_t n)
{
    return reduce(ERI_PROD, x, x, n);
}

static er_t dot(const er_t *x, const er_t *y, size_t n)
{
    return reduce(ERI_DOT, x, y, n);
}

const struct eri_reductions ERI_THIS_ISA(eri_reductions) = {sum, product, dot};
