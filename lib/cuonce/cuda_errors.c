#include "cuda_errors.h"

#include <driver_types.h>

static const char need_driver[] = "install an NVIDIA driver at least as new as the CUDA runtime";
static const char need_code[] = "compile the file for this device's compute capability";
static const char poisoned[] = "an earlier kernel has failed in this context, and CUDA refuses all "
                               "further work; compute-sanitizer can find the kernel";
static const char after_capture[] =
    "a graph capture is under way: make this call before or after it";
static const char gone[] = "the context is gone: make a live one current, as cudaSetDevice does";

static const struct cuda_meaning meanings[] = {
    {cudaErrorInsufficientDriver, CUONCE_NO_DEVICE, true, need_driver},
    {cudaErrorStubLibrary, CUONCE_NO_DEVICE, true, need_driver},
    {cudaErrorSystemDriverMismatch, CUONCE_NO_DEVICE, true, need_driver},
    {cudaErrorCompatNotSupportedOnDevice, CUONCE_NO_DEVICE, true, need_driver},
    {cudaErrorCallRequiresNewerDriver, CUONCE_NO_DEVICE, true, need_driver},
    {cudaErrorNoDevice, CUONCE_NO_DEVICE, false, "check nvidia-smi and CUDA_VISIBLE_DEVICES"},
    {cudaErrorDevicesUnavailable, CUONCE_NO_DEVICE, false,
     "another process has the device, or its compute mode forbids contexts"},
    {cudaErrorInitializationError, CUONCE_FORKED, false,
     "CUDA says this in a child forked after it started: fork before the first CUDA call, or exec "
     "in the child"},
    {cudaErrorCudartUnloading, CUONCE_TOO_LATE, false, "finish with the GPU before main returns"},
    {cudaErrorMemoryAllocation, CUONCE_NO_MEMORY, false, "free some device memory and call again"},
    {cudaErrorInvalidSymbol, CUONCE_MISUSE, true,
     "CUDA knows the file but not this symbol: it must be a __constant__ or __device__ variable, "
     "and an extern one needs -rdc"},
    {cudaErrorNoKernelImageForDevice, CUONCE_CUDA_ERROR, true, need_code},
    {cudaErrorInvalidKernelImage, CUONCE_CUDA_ERROR, true, need_code},
    {cudaErrorInvalidPtx, CUONCE_CUDA_ERROR, true, need_code},
    {cudaErrorUnsupportedPtxVersion, CUONCE_CUDA_ERROR, true, need_code},
    {cudaErrorJitCompilerNotFound, CUONCE_CUDA_ERROR, true, need_code},
    {cudaErrorJitCompilationDisabled, CUONCE_CUDA_ERROR, true, need_code},
    {cudaErrorIllegalAddress, CUONCE_CUDA_ERROR, false, poisoned},
    {cudaErrorAssert, CUONCE_CUDA_ERROR, false, poisoned},
    {cudaErrorHardwareStackError, CUONCE_CUDA_ERROR, false, poisoned},
    {cudaErrorIllegalInstruction, CUONCE_CUDA_ERROR, false, poisoned},
    {cudaErrorMisalignedAddress, CUONCE_CUDA_ERROR, false, poisoned},
    {cudaErrorInvalidAddressSpace, CUONCE_CUDA_ERROR, false, poisoned},
    {cudaErrorInvalidPc, CUONCE_CUDA_ERROR, false, poisoned},
    {cudaErrorLaunchFailure, CUONCE_CUDA_ERROR, false, poisoned},
    {cudaErrorLaunchTimeout, CUONCE_CUDA_ERROR, false, poisoned},
    {cudaErrorStreamCaptureUnsupported, CUONCE_CAPTURING, false, after_capture},
    {cudaErrorStreamCaptureInvalidated, CUONCE_CAPTURING, false, after_capture},
    {cudaErrorStreamCaptureImplicit, CUONCE_CAPTURING, false, after_capture},
    {cudaErrorInvalidResourceHandle, CUONCE_MISUSE, false,
     "pass a live stream of the current context"},
    {cudaErrorContextIsDestroyed, CUONCE_CUDA_ERROR, false, gone},
    {cudaErrorDeviceUninitialized, CUONCE_CUDA_ERROR, false, gone},
};

const struct cuda_meaning *cuonce_cuda_meaning(int error)
{
    static const struct cuda_meaning other = {0, CUONCE_CUDA_ERROR, false,
                                              "the call may be repeated"};
    for (size_t i = 0; i < sizeof meanings / sizeof *meanings; i++)
        if (meanings[i].error == error)
            return &meanings[i];
    return &other;
}
