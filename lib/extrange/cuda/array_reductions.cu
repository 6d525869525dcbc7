/* sum, prod and dot in one kernel each, in the order that tree.h sets. */
#include "array_slots.cuh"
#include "launch.h"

enum {
    PER_LANE = ERI_TILE / ERI_WARP,
    WARPS = ERI_REDUCE_THREADS / ERI_WARP,
    GROUP = ERI_REDUCE_THREADS /* tiles whose results a block joins at once */
};

static __device__ double exchange(double x, int distance)
{
    return __shfl_xor_sync(ALL_LANES, x, distance);
}

static __device__ int64_t exchange(int64_t x, int distance)
{
    return __shfl_xor_sync(ALL_LANES, x, distance);
}

static __device__ er_t exchange(er_t x, int distance)
{
    return eri_make(exchange(x.frac, distance), exchange(x.exp, distance));
}

/* Folds a tile whose element lane + 32 j is value(j). Every lane gets the result. */
template <typename Value, typename Join>
static __device__ __forceinline__ auto fold(Value value, Join join)
{
    static_assert(PER_LANE == 8);
    auto x = join(join(join(value(0), value(4)), join(value(2), value(6))),
                  join(join(value(1), value(5)), join(value(3), value(7))));
    for (int half = ERI_WARP / 2; half > 0; half /= 2)
        x = join(x, exchange(x, half));
    return x;
}

template <eri_reduction kind> static __device__ __noinline__ er_t join(er_t a, er_t b)
{
    return eri_join(kind, a, b);
}

/* The definition. This lane's elements are first, first + 32, ..., as far as they exist. */
template <eri_reduction kind>
static __device__ __noinline__ er_t fold_exactly(const er_t *x, const er_t *y, size_t first,
                                                 size_t n)
{
    const auto term = [=](size_t j) {
        const size_t i = first + j * ERI_WARP;
        return i < n ? eri_term(kind, x, y, i) : eri_identity(kind);
    };
    return fold(term, [](er_t a, er_t b) { return join<kind>(a, b); });
}

/* Each term has its key in place of its exponent. */
static __device__ __forceinline__ bool try_sum(const er_t (&terms)[PER_LANE], er_t &result)
{
    const int64_t top = fold([&](int j) { return terms[j].exp; },
                             [](int64_t a, int64_t b) { return a > b ? a : b; });
    const auto scaled = [&](int j) {
        const int64_t shift = terms[j].exp - (top - ERI_LIFT);
        return terms[j].frac * (shift > -1023 ? eri_pow2(shift) : 0.0);
    };
    const double sum = fold(scaled, [](double a, double b) { return a + b; });
    result = eri_normalize(sum, top - ERI_KEY_BIAS - ERI_LIFT);
    return eri_scaled_sum_holds(sum, top);
}

/* One load for both halves, from a multiple of 16. The compiler would move two loads apart, and the
   second might then miss the cache. */
static __device__ __forceinline__ er_t load_whole(const er_t *from)
{
    const ulonglong2 both = *reinterpret_cast<const ulonglong2 *>(from);
    return eri_make(eri_double(both.x), static_cast<int64_t>(both.y));
}

/* A term with its key. An exponent that is not tame gets a key for which no sum holds. */
static __device__ __forceinline__ er_t keyed_term(er_t a, er_t b)
{
    const int64_t key = eri_tame(a.exp, b.exp) ? a.exp + b.exp + ERI_KEY_BIAS : 2 * ERI_KEY_BIAS;
    return eri_make(a.frac * b.frac, a.frac == 0 || b.frac == 0 ? 0 : key);
}

/* The fractions' product is below 2^ERI_TILE. Zeros pass through it. */
static __device__ __forceinline__ bool try_product(const er_t (&terms)[PER_LANE], er_t &result)
{
    uint64_t reach = 0;
    bool fit = true;
    for (const er_t &term : terms)
        reach |= static_cast<uint64_t>(term.exp) + ERI_FACTOR_REACH;
    for (const er_t &term : terms)
        fit &= !eri_special(term) || term.frac == 0;
    const double frac =
        fold([&](int j) { return terms[j].frac; }, [](double a, double b) { return a * b; });
    if (!__all_sync(ALL_LANES, fit && reach < 2 * ERI_FACTOR_REACH))
        return false;
    result = eri_normalize(frac, fold([&](int j) { return terms[j].exp; },
                                      [](int64_t a, int64_t b) { return a + b; }));
    return true;
}

template <eri_reduction kind>
static __device__ __forceinline__ er_t fold_tile(const er_t *x, const er_t *y, size_t tile,
                                                 size_t n)
{
    const size_t first = tile * ERI_TILE + threadIdx.x % ERI_WARP;
    if ((tile + 1) * ERI_TILE <= n) {
        er_t terms[PER_LANE], result;
        const auto load_terms = [&](auto load) {
            for (size_t j = 0, i = first; j < PER_LANE; j++, i += ERI_WARP)
                terms[j] =
                    kind == ERI_PROD
                        ? load(x + i)
                        : keyed_term(load(x + i), kind == ERI_DOT ? load(y + i) : eri_make(1, 0));
        };
        if (kind == ERI_DOT &&
            (reinterpret_cast<uintptr_t>(x) | reinterpret_cast<uintptr_t>(y)) % sizeof *x == 0)
            load_terms([](const er_t *from) { return load_whole(from); });
        else
            load_terms([](const er_t *from) { return *from; });
        if (kind == ERI_PROD ? try_product(terms, result) : try_sum(terms, result))
            return result;
    }
    return fold_exactly<kind>(x, y, first, n);
}

/* Joins the first `count` threads' values in adjacent pairs, for thread 0. The other threads pass
   the identity. The block must meet at a barrier between two calls. */
template <eri_reduction kind> static __device__ er_t join_threads(er_t value, unsigned count)
{
    __shared__ er_t of_warp[WARPS];
    for (unsigned distance = 1; distance < ERI_WARP && distance < count; distance *= 2)
        value = eri_join(kind, value, exchange(value, static_cast<int>(distance)));
    if (threadIdx.x % ERI_WARP == 0)
        of_warp[threadIdx.x / ERI_WARP] = value;
    __syncthreads();
    if (threadIdx.x < ERI_WARP) {
        value = of_warp[threadIdx.x % WARPS];
        for (unsigned distance = 1; distance * ERI_WARP < count; distance *= 2)
            value = eri_join(kind, value, exchange(value, static_cast<int>(distance)));
    }
    return value;
}

/* The result of tiles [begin, end), for thread 0. */
template <eri_reduction kind>
static __device__ er_t reduce_tiles(const er_t *x, const er_t *y, size_t n, size_t begin,
                                    size_t end)
{
    __shared__ er_t of_tile[GROUP];
    __shared__ eri_pairs groups;
    if (threadIdx.x == 0)
        groups.count = 0;
    for (; begin < end; begin += GROUP) {
        const unsigned count = end - begin < GROUP ? static_cast<unsigned>(end - begin) : +GROUP;
        for (unsigned i = threadIdx.x / ERI_WARP; i < count; i += WARPS) {
            const er_t result = fold_tile<kind>(x, y, begin + i, n);
            if (threadIdx.x % ERI_WARP == 0)
                of_tile[i] = result;
        }
        __syncthreads();
        const er_t group = join_threads<kind>(
            threadIdx.x < count ? of_tile[threadIdx.x] : eri_identity(kind), count);
        if (threadIdx.x == 0)
            eri_pairs_push(kind, &groups, group);
    }
    return threadIdx.x == 0 ? eri_pairs_result(kind, &groups) : eri_identity(kind);
}

/* Each block takes `share` tiles. *out is written last, so it may lie in an input. */
template <eri_reduction kind>
static __global__ void __launch_bounds__(ERI_REDUCE_THREADS, 2)
    reduce(er_t *out, const er_t *x, const er_t *y, size_t n, size_t share, unsigned call)
{
    const size_t tiles = (n + ERI_TILE - 1) / ERI_TILE, begin = blockIdx.x * share;
    er_t result = reduce_tiles<kind>(x, y, n, begin, begin + share < tiles ? begin + share : tiles);
    if (gridDim.x > 1) {
        const int index = deposit(result, call);
        if (index < 0)
            return;
        result = join_threads<kind>(threadIdx.x < gridDim.x ? deposited(index, threadIdx.x)
                                                            : eri_identity(kind),
                                    gridDim.x);
        if (threadIdx.x == 0)
            free_slot(index);
    }
    if (threadIdx.x == 0)
        *out = result;
}

ERI_EXPORT_KERNEL(sum, reduce<ERI_SUM>);
ERI_EXPORT_KERNEL(prod, reduce<ERI_PROD>);
ERI_EXPORT_KERNEL(dot, reduce<ERI_DOT>);
