#include "gpu.h"

#include "tap.h"

#include <stdlib.h>
#include <string.h>

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

const char *why_no_gpu(void)
{
#ifdef HAVE_CUDA
    int count;
    const cudaError_t error = cudaGetDeviceCount(&count);
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
#else
    return "built without CUDA";
#endif
}

void tap_lacks_gpu(const char *name, const char *reason)
{
    const char *const required = getenv("CUONCE_REQUIRE_GPU");
    if (required && strcmp(required, "1") == 0)
        tap_ok(false, "%s: a GPU is required: %s", name, reason);
    else
        tap_ok(true, "%s # SKIP no GPU: %s", name, reason);
}

bool tap_need_gpu(const char *name)
{
    const char *const reason = why_no_gpu();
    if (reason)
        tap_lacks_gpu(name, reason);
    return !reason;
}
