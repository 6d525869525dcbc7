/* The entry points of the table of all orders. */
#include "cpu/legendre.h"
#include "cuda/launch.h"
#include "cuda/legendre_grid.h"

#include <extrange/legendre.h>

#ifdef HAVE_CUDA
#include "cuda/array_grid.h"
#include "cuda/errors.h"
#endif

/* To the checks, a whole column of `out` is one element. */
#define BATCH {__func__, count, {{"out", out, (n + 1) * sizeof *out, false}, ERI_ARRAY(x)}, false}

static cuonce_status check_degree(const char *function, size_t n)
{
    if (n <= ER_LEGENDRE_MAX_DEGREE)
        return CUONCE_OK;
    return cuonce_fail(CUONCE_MISUSE, "%s: the degree is %zu; it must be from 0 to %d", function, n,
                       ER_LEGENDRE_MAX_DEGREE);
}

cuonce_status er_array_legendre_orders(er_t *out, size_t n, const double *x, size_t count)
{
    const struct eri_legendre_ops *const cpu = ERI_PICK(eri_legendre_ops);
    const struct eri_batch batch = BATCH;
    cuonce_status status = check_degree(__func__, n);
    if (status == CUONCE_OK)
        status = eri_check_batch(&batch);
    if (status == CUONCE_OK)
        cpu->orders(out, (int)n, x, count);
    return status;
}

#ifdef HAVE_CUDA

ERI_IMPORT_KERNEL(legendre_orders);

static size_t divide_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Strips are narrowed until each multiprocessor has one. With parts it has two, as a block writes
   nothing while it crosses. Threads that are left over go to segments, while those are long enough
   to repay their start. */
static struct eri_strip choose_strip(const er_t *out, size_t n, size_t count, size_t processors)
{
    enum { SHORTEST_SEGMENT = 64, LONG_COLUMN = 32768, MOST_PARTS = 8 };
    const size_t overlap = ((uintptr_t)out | count * sizeof *out) % ERI_SECTOR_BYTES != 0;
    const size_t blocks = 2 * processors;
    const size_t wanted = n < LONG_COLUMN ? 1 : least(ERI_WARP * blocks / count, MOST_PARTS);
    const size_t parts = wanted > 1 ? least(wanted, blocks) : 1;
    const size_t columns = divide_up(count, parts > 1 ? blocks / parts : processors);
    const size_t lanes = least(2 * divide_up(columns + overlap, 2), ERI_WARP);
    const size_t segments = least(ERI_ORDERS_THREADS / lanes, n / parts / SHORTEST_SEGMENT + 1);
    return (struct eri_strip){(int)lanes, (int)segments, (int)parts, (int)overlap};
}

static cuonce_status launch(const struct eri_batch *batch, er_t *out, int n, const double *x,
                            cuonce_stream stream)
{
    int device = 0, processors = 0;
    cuonce_status status = ERI_CUDA(cudaGetDevice, &device);
    if (status == CUONCE_OK)
        status =
            ERI_CUDA(cudaDeviceGetAttribute, &processors, cudaDevAttrMultiProcessorCount, device);
    if (status != CUONCE_OK)
        return cuonce_fail(status, "%s: %s", batch->function, cuonce_error_message());

    size_t count = batch->n;
    struct eri_strip strip = choose_strip(out, (size_t)n, count, (size_t)processors);
    /* It would take a table of 1 TB to overflow the grid. */
    const size_t strips = divide_up(count, (size_t)(strip.lanes - strip.overlap));
    const unsigned blocks = (unsigned)(strips * (size_t)strip.parts);
    void *arguments[] = {&out, &n, &x, &count, &strip};
    return eri_cuda_launch(batch, ERI_KERNEL(legendre_orders), blocks,
                           (unsigned)(strip.lanes * strip.segments), arguments, stream);
}

#endif

/* NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes out */
cuonce_status er_cuda_legendre_orders(er_t *out, size_t n, const double *x, size_t count,
                                      cuonce_stream stream)
{
    eri_start();
    const struct eri_batch batch = BATCH;
    cuonce_status status = check_degree(__func__, n);
    if (status != CUONCE_OK)
        return status;
    struct eri_visit visit;
    status = eri_cuda_enter(&visit, &batch, ERI_KERNEL(legendre_orders), stream);
#ifdef HAVE_CUDA
    if (status == CUONCE_OK && count > 0)
        status = launch(&batch, out, (int)n, x, stream);
#endif
    return eri_cuda_leave(&visit, &batch, status);
}
