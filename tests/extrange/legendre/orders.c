/* The table of all orders, with no oracle: the host's against er_legendre and the sum of squares,
   and the GPU's, with the other forms on the GPU, against the host's. */
#include "cases.h"

#include <tests/extrange/backends.h>
#include <tests/support/gpu.h>
#include <tests/support/tap.h>

#include <stdlib.h>

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

/* These end inside a run, a vector, a tile, a strip, a part and a segment, and at their edges. On
   the host every other one is aligned, and so streamed if it is large. */
static const struct shape {
    size_t n, count;
} shapes[] = {{0, 1},       {1, 7},
              {15, 30},     {16, 31},
              {17, 512},    {3, 140001},
              {200, 2702},  {128, 1031},
              {300, 481},   {1024, 100},
              {100000, 13}, {2190, 61},
              {32768, 75},  {ER_LEGENDRE_MAX_DEGREE, 1}};
enum { SHAPES = sizeof shapes / sizeof *shapes, SAMPLES = 200, POISON = 0x55 };

/* `out` lies in a poisoned block, with a margin of at least one element at each end. */
struct table {
    struct shape shape;
    double *x;
    unsigned char *block;
    size_t block_size, offset;
    er_t *out;
};

static struct table new_table(struct shape shape, size_t offset, struct random *random)
{
    struct table t = {.shape = shape, .x = allocate(shape.count, sizeof *t.x), .offset = offset};
    t.block_size = offset + ((shape.n + 1) * shape.count + 1) * sizeof *t.out;
    t.block = memset(allocate(t.block_size, 1), POISON, t.block_size);
    t.out = (void *)(t.block + offset);
    const double edges[] = {1 - 0x1p-53, 1, -1, 0, 1.5, NAN, 0x1p-1074};
    for (size_t i = 0; i < shape.count; i++)
        t.x[i] = i < sizeof edges / sizeof *edges ? edges[i] : random_x(random);
    return t;
}

static bool margins_are_intact(const struct table *t)
{
    bool intact = true;
    for (size_t i = 1; i <= sizeof *t->out; i++)
        intact &= t->block[t->offset - i] == POISON && t->block[t->block_size - i] == POISON;
    return intact;
}

/* Where the function oscillates, two neighbouring orders give about its amplitude. */
static struct answer entry(const struct table *t, size_t m, size_t i)
{
    const er_t *const at = t->out + m * t->shape.count + i;
    if (!((double)m < (double)t->shape.n * sqrt(1 - t->x[i] * t->x[i])))
        return (struct answer){*at, er_abs(*at)};
    return (struct answer){
        *at, er_from_double(hypot(er_to_double(*at), er_to_double(at[t->shape.count])))};
}

/* Order 0 squared, and twice each other order squared, add up to n + 1/2. */
static bool squares_add_up(const struct table *t)
{
    const double n = (double)t->shape.n;
    bool right = true;
    for (size_t i = 0; i < t->shape.count; i++) {
        double sum = 0;
        for (size_t m = 0; m <= t->shape.n; m++) {
            const double value = er_to_double(t->out[m * t->shape.count + i]);
            sum += (m ? 2 : 1) * value * value;
        }
        right &=
            fabs(t->x[i]) <= 1 ? fabs(sum / (n + 0.5) - 1) <= fmax(1e-13, n * 0x1p-50) : isnan(sum);
    }
    return right;
}

/* Whether er_legendre, in this way, agrees with a sample of the table's entries. */
static bool samples_agree(enum way way, const struct table *t, struct random *random)
{
    const size_t n = t->shape.n, count = n > 100000 ? SAMPLES / 10 : SAMPLES;
    struct arguments arguments[SAMPLES];
    struct answer right[SAMPLES];
    er_t results[SAMPLES];
    for (size_t k = 0; k < count; k++) {
        const size_t i = (k % 2 ? random_bits(random) : k / 8) % t->shape.count;
        const size_t m = random_order(random, n, t->x[i]);
        arguments[k] = arguments_of(n, m, t->x[i]);
        right[k] = entry(t, m, i);
    }
    bool agree = evaluate(way, FN_legendre, arguments, results, count);
    for (size_t k = 0; agree && k < count; k++)
        agree = share_of_bound(results[k], right[k], (double)n) <= 1;
    return agree;
}

static bool fill_on_host(const struct table *t)
{
    return er_array_legendre_orders(t->out, t->shape.n, t->x, t->shape.count) == CUONCE_OK;
}

/* A single point has a loop of its own. */
static bool columns_match(const struct table *t)
{
    er_t *const column = allocate(t->shape.n + 1, sizeof *column);
    bool same = true;
    for (size_t i = 0; i < t->shape.count && i < 10; i++) {
        same &= er_array_legendre_orders(column, t->shape.n, &t->x[i], 1) == CUONCE_OK;
        for (size_t m = 0; m <= t->shape.n; m++)
            same &= er_cmp(column[m], t->out[m * t->shape.count + i]) == 0;
    }
    free(column);
    return same;
}

static void test_host(const void *seeded)
{
    struct random random = *(const struct random *)seeded;
    for (size_t s = 0; s < SHAPES; s++) {
        const struct table t = new_table(shapes[s], 16 + 8 * (s % 2), &random);
        tap_ok(fill_on_host(&t) && margins_are_intact(&t) && squares_add_up(&t) &&
                   columns_match(&t) && samples_agree(SCALAR, &t, &random),
               "degree %zu at %zu points", t.shape.n, t.shape.count);
        free(t.block);
        free(t.x);
    }
}

#ifdef HAVE_CUDA
/* The worst error of the GPU's table against the host's, as a share of the bound. */
static double compare_with_gpu(const struct table *host, size_t offset, struct random *random)
{
    const size_t n = host->shape.n, count = host->shape.count;
    const struct table t = new_table(host->shape, offset, random);
    void *block = NULL, *x = NULL;
    const bool ran =
        cudaMalloc(&block, t.block_size) == cudaSuccess &&
        cudaMalloc(&x, count * sizeof *t.x) == cudaSuccess &&
        cudaMemset(block, POISON, t.block_size) == cudaSuccess &&
        cudaMemcpy(x, host->x, count * sizeof *t.x, cudaMemcpyDefault) == cudaSuccess &&
        er_cuda_legendre_orders((void *)((char *)block + offset), n, x, count, NULL) == CUONCE_OK &&
        cudaMemcpy(t.block, block, t.block_size, cudaMemcpyDefault) == cudaSuccess;
    double worst = ran && margins_are_intact(&t) ? 0 : HUGE_VAL;
    for (size_t m = 0; m <= n; m++)
        for (size_t i = 0; i < count; i++)
            worst = fmax(worst, share_of_bound(t.out[m * count + i], entry(host, m, i), (double)n));
    cudaFree(x);
    cudaFree(block);
    free(t.block);
    free(t.x);
    return worst;
}

static void test_gpu(struct random *random)
{
    for (size_t s = 0; s < SHAPES; s++) {
        const struct table t = new_table(shapes[s], 16, random);
        double worst = fill_on_host(&t) ? 0 : HUGE_VAL;
        for (size_t offset = 16; offset <= 32; offset += 8)
            worst = fmax(worst, compare_with_gpu(&t, offset, random));
        tap_ok(worst <= 1, "GPU: degree %zu at %zu points: worst %.3f of the bound", t.shape.n,
               t.shape.count, worst);
        tap_ok(samples_agree(DEVICE_ARRAY, &t, random) && samples_agree(OWN_KERNEL, &t, random),
               "GPU: er_cuda_legendre and a kernel's er_legendre agree with the host there");
        free(t.block);
        free(t.x);
    }
}
#endif

static bool refuses(er_t *out, size_t n, const double *x, size_t count, const char *cause)
{
    return er_array_legendre_orders(out, n, x, count) == CUONCE_MISUSE &&
           strstr(cuonce_error_message(), cause) &&
           er_cuda_legendre_orders(out, n, x, count, NULL) == CUONCE_MISUSE &&
           strstr(cuonce_error_message(), cause);
}

static void test_refusals(void)
{
    er_t out[4] = {0};
    const double x = 0.5;
    tap_ok(refuses(out, ER_LEGENDRE_MAX_DEGREE + 1, &x, 1, "the degree is 1000001") &&
               refuses(out, SIZE_MAX, &x, 1, "from 0 to 1000000"),
           "a degree past the limit is refused");
    tap_ok(refuses(NULL, 3, &x, 1, "out is a null") && refuses(out, 3, NULL, 1, "x is a null"),
           "null arrays are refused");
    tap_ok(refuses(out, 3, &out[3].frac, 1, "overlaps") &&
               refuses(out, 0, &out->frac, 1, "overlaps"),
           "an x anywhere in the table is refused");
    tap_ok(refuses(out, 1000000, &x, SIZE_MAX >> 20, "more than memory"),
           "a table that no memory holds is refused");
    tap_ok(er_iszero(out[0]) && er_iszero(out[3]), "nothing was written");
    tap_ok(er_array_legendre_orders(NULL, 3, NULL, 0) == CUONCE_OK, "no points need no arrays");
}

int main(void)
{
    struct random random = random_seeded();
    on_each_backend(test_host, &random);
    test_refusals();
    if (tap_need_gpu("er_cuda_legendre_orders")) {
#ifdef HAVE_CUDA
        test_gpu(&random);
#endif
    }
    return tap_done();
}
