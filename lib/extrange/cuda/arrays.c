/* The er_cuda_ array calls. Their kernels are in array_maps.cu and array_reductions.cu. */
#include <extrange/arrays.h>

#include "../array_batch.h"
#include "array_grid.h"
#include "launch.h"

#include <stdatomic.h>

ERI_IMPORT_KERNEL(array_from_double);
ERI_IMPORT_KERNEL(array_to_double);
ERI_IMPORT_KERNEL(array_from_log);
ERI_IMPORT_KERNEL(array_to_log);
ERI_IMPORT_KERNEL(array_add);
ERI_IMPORT_KERNEL(array_sub);
ERI_IMPORT_KERNEL(array_mul);
ERI_IMPORT_KERNEL(array_div);
ERI_IMPORT_KERNEL(array_sum);
ERI_IMPORT_KERNEL(array_prod);
ERI_IMPORT_KERNEL(array_dot);

static cuonce_status reduce(const struct eri_batch *batch, const void *kernel, cuonce_stream stream)
{
    static atomic_uint calls;
    const cuonce_status status = eri_cuda_enter(batch);
    if (status != CUONCE_OK)
        return status;

    const size_t tiles = (batch->n + ERI_TILE - 1) / ERI_TILE;
    size_t share = ERI_REDUCE_THREADS / ERI_WARP;
    while (share * ERI_REDUCE_BLOCKS < tiles)
        share *= 2;
    const unsigned blocks = tiles ? (unsigned)((tiles + share - 1) / share) : 1;

    const void *out = batch->arrays[0].data, *x = batch->arrays[1].data, *y = batch->arrays[2].data;
    size_t n = batch->n;
    unsigned call = atomic_fetch_add_explicit(&calls, 1, memory_order_relaxed);
    void *arguments[] = {&out, &x, &y, &n, &share, &call};
    return eri_cuda_launch(batch, kernel, blocks, ERI_REDUCE_THREADS, arguments, stream);
}

/* NOLINTBEGIN(readability-non-const-parameter): the kernel writes `out`. */

cuonce_status er_cuda_from_double(er_t *out, const double *x, size_t n, cuonce_stream stream)
{
    return eri_cuda_map(ERI_MAP_OF_X, ERI_KERNEL(array_from_double), stream);
}

cuonce_status er_cuda_to_double(double *out, const er_t *x, size_t n, cuonce_stream stream)
{
    return eri_cuda_map(ERI_MAP_OF_X, ERI_KERNEL(array_to_double), stream);
}

cuonce_status er_cuda_from_log(er_t *out, const double *x, size_t n, cuonce_stream stream)
{
    return eri_cuda_map(ERI_MAP_OF_X, ERI_KERNEL(array_from_log), stream);
}

cuonce_status er_cuda_to_log(double *out, const er_t *x, size_t n, cuonce_stream stream)
{
    return eri_cuda_map(ERI_MAP_OF_X, ERI_KERNEL(array_to_log), stream);
}

cuonce_status er_cuda_add(er_t *out, const er_t *x, const er_t *y, size_t n, cuonce_stream stream)
{
    return eri_cuda_map(ERI_MAP_OF_X_Y, ERI_KERNEL(array_add), stream);
}

cuonce_status er_cuda_sub(er_t *out, const er_t *x, const er_t *y, size_t n, cuonce_stream stream)
{
    return eri_cuda_map(ERI_MAP_OF_X_Y, ERI_KERNEL(array_sub), stream);
}

cuonce_status er_cuda_mul(er_t *out, const er_t *x, const er_t *y, size_t n, cuonce_stream stream)
{
    return eri_cuda_map(ERI_MAP_OF_X_Y, ERI_KERNEL(array_mul), stream);
}

cuonce_status er_cuda_div(er_t *out, const er_t *x, const er_t *y, size_t n, cuonce_stream stream)
{
    return eri_cuda_map(ERI_MAP_OF_X_Y, ERI_KERNEL(array_div), stream);
}

cuonce_status er_cuda_sum(er_t *out, const er_t *x, size_t n, cuonce_stream stream)
{
    return reduce(ERI_REDUCTION_OF_X, ERI_KERNEL(array_sum), stream);
}

cuonce_status er_cuda_prod(er_t *out, const er_t *x, size_t n, cuonce_stream stream)
{
    return reduce(ERI_REDUCTION_OF_X, ERI_KERNEL(array_prod), stream);
}

cuonce_status er_cuda_dot(er_t *out, const er_t *x, const er_t *y, size_t n, cuonce_stream stream)
{
    return reduce(ERI_REDUCTION_OF_X_Y, ERI_KERNEL(array_dot), stream);
}

/* NOLINTEND(readability-non-const-parameter) */
