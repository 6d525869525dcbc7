/* What CUDA's errors mean to a user, as driver_types.h describes them. A CUresult has the number of
   the cudaError_t that means the same. */
#include "cuda_driver.h"

/* These are newer than the oldest toolkit, and a newer driver may return them all the same. */
enum {
    ERROR_DEVICE_SIDE_SYNC = 225,
    ERROR_CONTAINED = 226,
    ERROR_TENSOR_MEMORY_LEAK = 721,
    ERROR_STREAM_DETACHED = 917
};

struct meaning {
    cuonce_status status;
    bool refusal;
    const char *cure;
};

static struct meaning means(cuonce_status status, const char *cure)
{
    const struct meaning meaning = {status, false, cure};
    return meaning;
}

static struct meaning refuses(cuonce_status status, const char *cure)
{
    const struct meaning meaning = {status, true, cure};
    return meaning;
}

static struct meaning meaning_of(int error)
{
    switch (error) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorCompatNotSupportedOnDevice:
    case cudaErrorCallRequiresNewerDriver:
        return refuses(CUONCE_NO_DEVICE,
                       "install an NVIDIA driver at least as new as the CUDA runtime");
    case cudaErrorSystemDriverMismatch:
        return refuses(CUONCE_NO_DEVICE, "install a libcuda and a kernel module of the same "
                                         "driver, and reboot after an update");
    case cudaErrorNoDevice:
        return means(CUONCE_NO_DEVICE, "check nvidia-smi and CUDA_VISIBLE_DEVICES");
    case cudaErrorDevicesUnavailable:
    case cudaErrorDeviceAlreadyInUse:
        return means(CUONCE_NO_DEVICE,
                     "another process has the device, or its compute mode forbids contexts");
    case cudaErrorDeviceNotLicensed:
        return means(CUONCE_NO_DEVICE, "give the virtual GPU a valid licence");
    case cudaErrorSystemNotReady:
        return means(CUONCE_NO_DEVICE,
                     "start the driver's daemons, such as the fabric manager, and call again");
    case cudaErrorMpsConnectionFailed:
    case cudaErrorMpsRpcFailure:
    case cudaErrorMpsServerNotReady:
    case cudaErrorMpsMaxClientsReached:
    case cudaErrorMpsMaxConnectionsReached:
        return means(CUONCE_NO_DEVICE,
                     "check that the MPS daemon is running, and has room for another client");
    case cudaErrorStartupFailure:
    case cudaErrorSoftwareValidityNotEstablished:
        return means(CUONCE_NO_DEVICE, "check the driver's installation with nvidia-smi");
    case cudaErrorInitializationError:
        return cuonce_forks > 0
                   ? means(CUONCE_FORKED, "this process was forked after CUDA started: fork before "
                                          "the first CUDA call, or exec in the child")
                   : means(CUONCE_NO_DEVICE,
                           "the driver could not start: check it with nvidia-smi");
    case cudaErrorCudartUnloading:
        return means(CUONCE_TOO_LATE, "finish with the GPU before main returns");
    case cudaErrorMemoryAllocation:
        return means(CUONCE_NO_MEMORY, "free some device memory and call again");

    case cudaErrorInvalidSymbol:
        return refuses(CUONCE_MISUSE,
                       "CUDA knows the file but not this symbol: it must be a __constant__ or "
                       "__device__ variable, and an extern one needs -rdc");
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidKernelImage:
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorInvalidSource:
    case cudaErrorInvalidPtx:
    case cudaErrorUnsupportedPtxVersion:
    case ERROR_DEVICE_SIDE_SYNC:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorJitCompilationDisabled:
        return refuses(CUONCE_CUDA_ERROR, "compile the file for this device's compute capability");
    case cudaErrorSharedObjectSymbolNotFound:
    case cudaErrorSharedObjectInitFailed:
    case cudaErrorCdpNotSupported:
    case cudaErrorCdpVersionMismatch:
        return means(CUONCE_CUDA_ERROR,
                     "the device code cannot be loaded: check how it was linked");

    case cudaErrorIllegalAddress:
    case cudaErrorAssert:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorLaunchTimeout:
    case ERROR_TENSOR_MEMORY_LEAK:
        return means(CUONCE_CUDA_ERROR,
                     "an earlier kernel has failed in this context, and CUDA refuses all further "
                     "work: restart the process; compute-sanitizer can find the kernel");
    case ERROR_CONTAINED:
    case cudaErrorExternalDevice:
    case cudaErrorMpsClientTerminated:
        return means(CUONCE_CUDA_ERROR, "CUDA refuses all further work: restart the process");
    case cudaErrorECCUncorrectable:
    case cudaErrorNvlinkUncorrectable:
        return means(CUONCE_CUDA_ERROR,
                     "the hardware has failed: check it with nvidia-smi, and restart the process");
    case cudaErrorContextIsDestroyed:
    case cudaErrorDeviceUninitialized:
        return means(CUONCE_CUDA_ERROR,
                     "the context is gone: make a live one current, as cudaSetDevice does");
    case cudaErrorIncompatibleDriverContext:
        return means(CUONCE_MISUSE, "make a context current that the CUDA runtime can use");

    case cudaErrorStreamCaptureUnsupported:
    case cudaErrorStreamCaptureInvalidated:
    case cudaErrorStreamCaptureMerge:
    case cudaErrorStreamCaptureUnmatched:
    case cudaErrorStreamCaptureUnjoined:
    case cudaErrorStreamCaptureIsolation:
    case cudaErrorStreamCaptureImplicit:
    case cudaErrorStreamCaptureWrongThread:
    case cudaErrorCapturedEvent:
        return means(CUONCE_CAPTURING,
                     "a graph capture is under way: make this call before or after it");
    case cudaErrorNotPermitted:
        return means(CUONCE_MISUSE, "CUDA forbids its calls in a host callback, such as one of "
                                    "cudaLaunchHostFunc: make this call outside the callback");
    case cudaErrorInvalidResourceHandle:
        return means(CUONCE_MISUSE, "pass a live stream, module or library of the current context");
    case ERROR_STREAM_DETACHED:
        return means(CUONCE_MISUSE,
                     "the stream's green context has been destroyed: pass a live stream");
    case cudaErrorInvalidDevice:
        return means(CUONCE_MISUSE, "choose a device that exists, and check CUDA_VISIBLE_DEVICES");
    case cudaErrorInvalidValue:
        return means(CUONCE_CUDA_ERROR, "check the pointers, sizes and handles of the call");
    case cudaErrorNotSupported:
        return means(CUONCE_CUDA_ERROR, "this device or driver cannot do it");

    case cudaErrorOperatingSystem:
    case cudaErrorNotReady:
    case cudaErrorTimeout:
    case cudaErrorUnknown:
        return means(CUONCE_CUDA_ERROR, "the call may be repeated");
    default:
        return means(CUONCE_CUDA_ERROR, "CUDA's driver_types.h describes this error");
    }
}

bool cuonce_is_refusal(int error)
{
    return meaning_of(error).refusal;
}

cuonce_status cuonce_fail_cuda(int error, const char *function)
{
    cuonce_start();
    if (error == 0)
        return CUONCE_OK;
    const struct meaning meaning = meaning_of(error);
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): a later CUDA has more errors
    const cudaError_t code = (cudaError_t)error;
    return cuonce_fail(meaning.status, "%s gave %s (%s); %s", function, cudaGetErrorName(code),
                       cudaGetErrorString(code), meaning.cure);
}
