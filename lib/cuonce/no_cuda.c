#include "gpu.h"

const struct cuonce_gpu *cuonce_gpu;

cuonce_status cuonce_gpu_open(void)
{
    return cuonce_fail(CUONCE_NO_DEVICE,
                       "libcuonce was built without CUDA: build it with CUDA 12.8 or later");
}

bool cuonce_thread_has_context(void)
{
    return false;
}
