/* launch.h without a toolkit: arguments are checked, and then there is no device. */
#include "launch.h"

#include "../start.h"

static cuonce_status no_device(const struct eri_batch *batch)
{
    return cuonce_fail(CUONCE_NO_DEVICE,
                       "%s: libextrange was built without CUDA; use the er_array_ function",
                       batch->function);
}

cuonce_status eri_cuda_enter(struct eri_visit *visit, const struct eri_batch *batch,
                             const struct eri_kernel *kernel, cuonce_stream stream)
{
    (void)visit, (void)kernel, (void)stream;
    eri_start();
    const cuonce_status status = eri_check_batch(batch);
    return status == CUONCE_OK ? no_device(batch) : status;
}

cuonce_status eri_cuda_leave(const struct eri_visit *visit, const struct eri_batch *batch,
                             cuonce_status status)
{
    (void)visit, (void)batch;
    return status;
}

cuonce_status eri_cuda_launch(const struct eri_batch *batch, const struct eri_kernel *kernel,
                              unsigned blocks, unsigned threads, void **arguments,
                              cuonce_stream stream)
{
    (void)kernel, (void)blocks, (void)threads, (void)arguments, (void)stream;
    return no_device(batch);
}

cuonce_status eri_cuda_map(const struct eri_batch *batch, const struct eri_kernel *kernel,
                           cuonce_stream stream)
{
    return eri_cuda_enter(NULL, batch, kernel, stream);
}

cuonce_status eri_cuda_map_series(const struct eri_batch *batch, const struct eri_kernel *kernel,
                                  cuonce_stream stream)
{
    return eri_cuda_enter(NULL, batch, kernel, stream);
}

cuonce_status eri_cuda_reduce(const struct eri_batch *batch, const struct eri_kernel *kernel,
                              cuonce_stream stream)
{
    return eri_cuda_enter(NULL, batch, kernel, stream);
}
