/* The kernels of the Legendre functions. legendre_grid.h describes the table's strips. */
#include "map.cuh"

#include "legendre_grid.h"

#include <extrange/internal/legendre.h>

ERI_LEGENDRE(ERI_FUNCTION_KERNEL)

/* The recurrence is linear, so a segment can be crossed before its start is known. These are its
   ends from the starts (1, 0) and (0, 1), and the factor by which it multiplies W. */
struct crossing {
    eri_legendre_column ends[2];
    double weight;
    int64_t exp;
};

static __device__ crossing cross(eri_legendre_row row, double cot, int steps)
{
    const double one = eri_pow2(ERI_LEGENDRE_LEVEL);
    eri_legendre_column ends[] = {{cot, one, 0, -ERI_LEGENDRE_LEVEL},
                                  {cot, 0, one, -ERI_LEGENDRE_LEVEL}};
    eri_legendre_descend(&row, ends, 2, steps);
    return {{ends[0], ends[1]}, row.weight, row.exp};
}

/* Takes the column, and the row's W, to the end of a segment. */
static __device__ void leap(eri_legendre_row *row, eri_legendre_column *column,
                            const crossing &over)
{
    const eri_legendre_column &a = over.ends[0], &b = over.ends[1];
    const int64_t top = max(a.exp, b.exp);
    const double of_a = column->value * eri_pow2(max(a.exp - top, int64_t{-1022}));
    const double of_b = column->above * eri_pow2(max(b.exp - top, int64_t{-1022}));
    column->value = of_a * a.value + of_b * b.value;
    column->above = of_a * a.above + of_b * b.above;
    column->exp += top;
    row->weight *= over.weight;
    row->exp += over.exp;
    eri_legendre_rescale(row, column, 1);
}

/* The row of order m, with W counted from there. */
static __device__ eri_legendre_row row_at(int n, int m)
{
    return {2.0 * m, (n - m) * (n + m + 1.0), 1, 0};
}

/* The whole block calls this. Each thread crosses `length` orders from its `top`, if there are so
   many, and then leaps over the first `leaps` of the crossings in its lane. */
static __device__ void relay(eri_legendre_row *row, eri_legendre_column *column, eri_strip strip,
                             int n, int top, int length, int leaps)
{
    __shared__ crossing crossings[ERI_ORDERS_THREADS];
    const int thread = static_cast<int>(threadIdx.x);
    __syncthreads(); /* an earlier relay may still be reading */
    if (top >= length)
        crossings[thread] = cross(row_at(n, top), column->cot, length);
    __syncthreads();
    for (int k = 0; k < leaps; k++)
        leap(row, column, crossings[k * strip.lanes + thread % strip.lanes]);
}

/* eri_legendre_value with no branch, as it runs once for each element written. The weight and the
   product are never subnormal, and the exponent fits an int. */
static __device__ longlong2 element(const eri_legendre_row &row, const eri_legendre_column &column)
{
    double guess; /* 1 / sqrt(weight) to 20 bits, which one step of third order completes */
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(row.weight));
    const double error = fma(-row.weight * guess, guess, 1.0);
    const double x = column.value * fma(guess * error, fma(error, 0.375, 0.5), guess);

    const int high = __double2hiint(x), field = high & 0x7ff00000;
    const int exponent = static_cast<int>(row.exp + column.exp - 1023) + (field >> 20);
    const bool ordinary = fabs(x) > 0;
    const double frac =
        __hiloint2double(ordinary ? high ^ field ^ 0x3ff00000 : high, __double2loint(x));
    return {__double_as_longlong(frac), ordinary ? exponent : 0};
}

/* Writes down a column of the table, and passes over the elements that are another strip's. */
struct column_writer {
    er_t *to;
    size_t row_length;
    bool wide, owns_this, owns_next;

    __device__ void write(longlong2 bits)
    {
        if (owns_this && wide) /* __stcs, which clang lacks: the cache need not keep the table */
            asm volatile("st.global.cs.v2.s64 [%0], {%1, %2};"
                         :
                         : "l"(__cvta_generic_to_global(to)), "l"(bits.x), "l"(bits.y)
                         : "memory");
        if (owns_this && !wide)
            *to = eri_make(__longlong_as_double(bits.x), bits.y);
        to -= row_length;
        const bool owned = owns_this;
        owns_this = owns_next;
        owns_next = owned;
    }
};

static __device__ bool owns(const er_t *element, size_t i, int lane, eri_strip strip)
{
    if (!strip.overlap)
        return true;
    const bool starts_sector =
        reinterpret_cast<uintptr_t>(element) % ERI_SECTOR_BYTES < sizeof *element;
    return starts_sector ? lane < strip.lanes - 1 : lane > 0 || i == 0;
}

static __global__ void __launch_bounds__(ERI_ORDERS_THREADS, 4)
    orders_kernel(er_t *out, int n, const double *x, size_t count, eri_strip strip)
{
    const unsigned strips = gridDim.x / strip.parts, place = blockIdx.x % strips;
    const int thread = static_cast<int>(threadIdx.x), part = static_cast<int>(blockIdx.x / strips);
    const int lane = thread % strip.lanes, segment = thread / strip.lanes;
    const size_t i = size_t{place} * (strip.lanes - strip.overlap) + lane;
    const int length = n / (strip.parts * strip.segments) + 1;
    const int part_top = n - part * strip.segments * length, top = part_top - segment * length;
    if (part_top < 0)
        return;

    eri_legendre_column column = eri_legendre_first_column(n, i < count ? x[i] : 1);
    eri_legendre_row row = row_at(n, top);
    row.weight = eri_legendre_first_row(n).weight;
    if (part > 0)
        relay(&row, &column, strip, n, n - segment * part * length, part * length, strip.segments);
    relay(&row, &column, strip, n, top, length, top < 0 ? 0 : segment);
    if (i >= count || top < 0)
        return;

    er_t *const first = out + top * count + i;
    column_writer writer = {first, count, is_wide(out), owns(first, i, lane, strip),
                            owns(first + count % 2, i, lane, strip)};
    for (int left = min(length, top); left > 0; left -= ERI_LEGENDRE_RUN) {
#pragma unroll 4
        for (int k = min(left, ERI_LEGENDRE_RUN); k > 0; k--) {
            writer.write(element(row, column));
            eri_legendre_step(&row, &column, 1);
        }
        eri_legendre_rescale(&row, &column, 1);
    }
    if (top >= length)
        return;
    const er_t last =
        fabs(x[i]) == 1 ? eri_legendre_at_pole(n, x[i]) : eri_legendre_value(&row, &column);
    if (writer.owns_this)
        *writer.to = last;
}

ERI_EXPORT_KERNEL(legendre_orders, orders_kernel);
