#include "gpu.h"

const struct cuonce_gpu *cuonce_gpu;

cuonce_status cuonce_gpu_open(void)
{
    return cuonce_fail(CUONCE_NO_DEVICE,
                       "libcuonce was built without CUDA: build it with CUDA 12.8 or later");
}

uint64_t cuonce_context_id(void)
{
    return 0;
}
