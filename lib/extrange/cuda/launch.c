#include "launch.h"

#include "../start.h"
#include "array_grid.h"
#include "errors.h"
#include "reach.h"

#include <extrange/constants.h>

#include <stdatomic.h>

static cuonce_status blame(const struct eri_batch *batch, cuonce_status status)
{
    return status == CUONCE_OK
               ? status
               : cuonce_fail(status, "%s: %s", batch->function, cuonce_error_message());
}

/* A static link takes the program's runtime, and structs that it fills grow between versions. */
static cuonce_status check_runtime(void)
{
    int version = 0;
    /* It fails only where CUDA cannot start, which the hook explains. */
    if (cudaRuntimeGetVersion(&version) != cudaSuccess || version / 1000 == CUDART_VERSION / 1000)
        return CUONCE_OK;
    return cuonce_fail(CUONCE_CUDA_ERROR,
                       "libextrange was built with CUDA %d, and this program links the runtime of "
                       "CUDA %d; link the shared libextrange, or build it with that toolkit",
                       CUDART_VERSION / 1000, version / 1000);
}

static cuonce_status prepare(struct eri_visit *visit, const struct eri_batch *batch,
                             const struct eri_kernel *kernel, cuonce_stream stream)
{
    ERI_PASS(check_runtime());
    /* Where CUDA cannot be used at all, as after a fork, the hook explains it best. */
    const cuonce_status visited = eri_visit_stream(visit, stream);
    ERI_PASS(cuonce_ensure_for(&er_constants, CUONCE_CALLER, kernel->file));
    ERI_PASS(visited);
    return eri_check_reach(batch, stream);
}

cuonce_status eri_cuda_enter(struct eri_visit *visit, const struct eri_batch *batch,
                             const struct eri_kernel *kernel, cuonce_stream stream)
{
    *visit = (struct eri_visit){0};
    eri_start();
    ERI_PASS(eri_check_batch(batch));
    return blame(batch, prepare(visit, batch, kernel, stream));
}

cuonce_status eri_cuda_leave(const struct eri_visit *visit, const struct eri_batch *batch,
                             cuonce_status status)
{
    const cuonce_status ended = blame(batch, eri_end_visit(visit));
    return status != CUONCE_OK ? status : ended;
}

cuonce_status eri_cuda_launch(const struct eri_batch *batch, const struct eri_kernel *kernel,
                              unsigned blocks, unsigned threads, void **arguments,
                              cuonce_stream stream)
{
    const dim3 grid = {blocks, 1, 1}, block = {threads, 1, 1};
    return blame(batch,
                 ERI_CUDA(cudaLaunchKernel, kernel->function, grid, block, arguments, 0, stream));
}

static cuonce_status launch_map(const struct eri_batch *batch, const struct eri_kernel *kernel,
                                cuonce_stream stream)
{
    const size_t most_blocks = INT32_MAX;
    struct eri_batch copy = *batch;
    void *arguments[ERI_MAX_ARRAYS + 1];
    int count = 0;
    for (; count < ERI_MAX_ARRAYS && copy.arrays[count].name; count++)
        arguments[count] = &copy.arrays[count].data;
    arguments[count] = &copy.n;
    const size_t blocks = (batch->n + ERI_BLOCK - 1) / ERI_BLOCK;
    if (blocks == 0)
        return CUONCE_OK;
    return eri_cuda_launch(batch, kernel, (unsigned)(blocks < most_blocks ? blocks : most_blocks),
                           ERI_BLOCK, arguments, stream);
}

static cuonce_status launch_in_scope(const struct eri_batch *batch, const struct eri_kernel *kernel,
                                     cuonce_stream stream)
{
    cuonce_scope scope;
    ERI_PASS(
        blame(batch, cuonce_begin_for(&scope, &er_tolerance, stream, CUONCE_CALLER, kernel->file)));
    const cuonce_status status = launch_map(batch, kernel, stream);
    const cuonce_status ended = blame(batch, cuonce_end(&scope));
    return status != CUONCE_OK ? status : ended;
}

static cuonce_status launch_reduction(const struct eri_batch *batch,
                                      const struct eri_kernel *kernel, cuonce_stream stream)
{
    static atomic_uint calls;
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

typedef cuonce_status launcher(const struct eri_batch *batch, const struct eri_kernel *kernel,
                               cuonce_stream stream);

static cuonce_status whole_call(launcher *launch, const struct eri_batch *batch,
                                const struct eri_kernel *kernel, cuonce_stream stream)
{
    struct eri_visit visit;
    const cuonce_status status = eri_cuda_enter(&visit, batch, kernel, stream);
    return eri_cuda_leave(&visit, batch,
                          status == CUONCE_OK ? launch(batch, kernel, stream) : status);
}

cuonce_status eri_cuda_map(const struct eri_batch *batch, const struct eri_kernel *kernel,
                           cuonce_stream stream)
{
    return whole_call(launch_map, batch, kernel, stream);
}

cuonce_status eri_cuda_map_series(const struct eri_batch *batch, const struct eri_kernel *kernel,
                                  cuonce_stream stream)
{
    return whole_call(launch_in_scope, batch, kernel, stream);
}

cuonce_status eri_cuda_reduce(const struct eri_batch *batch, const struct eri_kernel *kernel,
                              cuonce_stream stream)
{
    return whole_call(launch_reduction, batch, kernel, stream);
}
