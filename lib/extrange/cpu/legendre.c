/* The table of all orders. A tile of columns goes down the orders together, a column in each lane,
   so that a row's root and division are paid once a tile and its results are written in one run. */
#include "legendre.h"
#include "lanes.h"

#include <extrange/internal/legendre.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* The tile takes 16 KB, and stays in the first-level cache. */
enum { TILE = 512 };

/* A table larger than this would not stay in a core's share of the cache. */
enum { CACHED_BYTES = 8 << 20 };

/* eri_legendre_column, in lanes. */
struct columns {
    reals cot, value, above;
    words exp;
};

/* Lanes past `count` hold a pole's zeros. */
static struct columns first_columns(int n, const double *x, size_t count)
{
    struct columns c = {0};
    for (size_t i = 0; i < LANES && i < count; i++) {
        const eri_legendre_column column = eri_legendre_first_column(n, x[i]);
        const size_t lane = 2 * (i % (LANES / 2)) + i / (LANES / 2);
        c.cot[lane] = column.cot;
        c.value[lane] = column.value;
        c.exp[lane] = (uint64_t)column.exp;
    }
    return c;
}

LANES_INLINE reals magnitude(reals x)
{
    return (reals)((words)x & ~eri_bits(-0.0));
}

LANES_INLINE void rescale(struct columns *c)
{
    const words field = (words)(magnitude(c->value) + magnitude(c->above) + 1) >> 52;
    const words shift = (field & 0x7ff) - (1023 + ERI_LEGENDRE_LEVEL);
    const reals scale = (reals)((1023 - shift) << 52);
    c->value *= scale;
    c->above *= scale;
    c->exp += shift;
}

/* Returns the functions of the row's order, and steps to the next. They are never subnormal. */
LANES_INLINE struct lanes take(struct columns *c, eri_legendre_row row, double factor)
{
    const reals value = c->value, scaled = value * factor;
    c->value = scale_add(row.twice_m * c->cot, value, -row.c * c->above);
    c->above = value;

    const words ordinary = (words)(magnitude(scaled) > 0), bits = (words)scaled;
    const words field = bits & ERI_EXPONENT_BITS;
    return (struct lanes){(reals)(bits ^ ((field ^ eri_bits(1.0)) & ordinary)),
                          ((field >> 52) + c->exp + (uint64_t)(row.exp - 1023)) & ordinary};
}

/* A streamed store passes the cache by, and so saves reading the line first. It needs an address
   that is a multiple of 16, and end_streaming before another thread may read it. */
LANES_INLINE void store_one(er_t *to, const er_t *from, bool streamed)
{
#ifdef __SSE2__
    if (streamed) {
        _mm_stream_pd(&to->frac, _mm_loadu_pd(&from->frac));
        return;
    }
#endif
    (void)streamed;
    *to = *from;
}

static void end_streaming(void)
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

/* Unrolled, or it becomes a string copy, which takes longer to start than a short row takes. */
LANES_INLINE void store_first(er_t *to, struct lanes x, size_t count, bool streamed)
{
    er_t all[LANES];
    store_lanes(all, x);
    UNROLLED
    for (size_t i = LANES; i > 0; i--)
        if (i <= count)
            store_one(&to[i - 1], &all[i - 1], streamed);
}

/* Writes `width` columns of a table whose rows are `count` long. Rows are written from their ends,
   so that a table of one tile is a single descending run. */
LANES_INLINE void write_tile(er_t *out, int n, const double *x, size_t width, size_t count,
                             bool streamed)
{
    struct columns tile[TILE / LANES];
    const size_t whole = width / LANES, rest = width % LANES, vectors = whole + (rest > 0);
    for (size_t v = 0; v < vectors; v++)
        tile[v] = first_columns(n, x + v * LANES, width - v * LANES);

    eri_legendre_row row = eri_legendre_first_row(n);
    for (int m = n; m >= 0; m--) {
        er_t *const to = out + (size_t)m * count;
        const er_t *const next = m > 0 ? to - count : to;
        const double factor = eri_legendre_factor(&row);
        if (rest > 0)
            store_first(to + whole * LANES, take(&tile[whole], row, factor), rest, streamed);
        for (size_t v = whole; v-- > 0;) {
            const struct lanes values = take(&tile[v], row, factor);
            if (streamed) {
                store_first(to + v * LANES, values, LANES, true);
            } else {
                /* The processor does not foresee the jump from row to row. */
                prefetch(next + v * LANES, LANES * sizeof *next);
                store_lanes(to + v * LANES, values);
            }
        }
        eri_legendre_next_row(&row);
        if (m % ERI_LEGENDRE_RUN == 0) {
            eri_legendre_rescale_row(&row);
            for (size_t v = 0; v < vectors; v++)
                rescale(&tile[v]);
        }
    }
}

/* A table of one column is quicker in registers than in a tile. */
static void write_column(er_t *out, int n, double x)
{
    eri_legendre_row row = eri_legendre_first_row(n);
    eri_legendre_column column = eri_legendre_first_column(n, x);
    for (int m = n; m >= 0; m--) {
        out[m] = eri_legendre_value(&row, &column);
        eri_legendre_step(&row, &column, 1);
        if (m % ERI_LEGENDRE_RUN == 0)
            eri_legendre_rescale(&row, &column, 1);
    }
}

static void write_tiles(er_t *out, int n, const double *x, size_t count)
{
    const bool streamed =
        ((size_t)n + 1) * count * sizeof *out > CACHED_BYTES && (uintptr_t)out % sizeof *out == 0;
    for (size_t first = 0; first < count; first += TILE) {
        const size_t width = count - first < TILE ? count - first : TILE;
        if (streamed)
            write_tile(out + first, n, x + first, width, count, true);
        else
            write_tile(out + first, n, x + first, width, count, false);
    }
    end_streaming();
}

static void orders(er_t *out, int n, const double *x, size_t count)
{
    if (count == 1)
        write_column(out, n, *x);
    else
        write_tiles(out, n, x, count);
    for (size_t i = 0; i < count; i++)
        if (fabs(x[i]) == 1)
            out[i] = eri_legendre_at_pole(n, x[i]);
}

const struct eri_legendre_ops ERI_THIS_ISA(eri_legendre_ops) = {orders};
