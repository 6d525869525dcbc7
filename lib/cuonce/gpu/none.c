/* A build without CUDA. */
#include "gpu.h"

const struct cuonce_gpu *cuonce_gpu;
__thread bool cuonce_locating;

cuonce_status cuonce_open_gpu(void)
{
    return cuonce_fail(CUONCE_NO_DEVICE,
                       "libcuonce was built without CUDA: build it with CUDA 12.0 or later");
}

bool cuonce_gpu_has_started(void)
{
    return false;
}

bool cuonce_thread_has_context(void)
{
    return false;
}

cuonce_status cuonce_fail_cuda(int error, const char *function)
{
    cuonce_start();
    return error == 0 ? CUONCE_OK
                      : cuonce_fail(CUONCE_CUDA_ERROR, "%s gave CUDA's error %d", function, error);
}
