/* The driver's functions, for this folder alone. */
#ifndef CUONCE_LIB_CUDA_DRIVER_H
#define CUONCE_LIB_CUDA_DRIVER_H

#include "gpu.h"

#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>

/* Each function, with the CUDA version that gave it the signature used here. */
// clang-format off
#define DRIVER_FUNCTIONS(X) \
    X(CtxGetId, 12000) X(CtxGetCurrent, 4000) X(CtxSetCurrent, 4000) X(CtxGetDevice, 2000) \
    X(CtxSynchronize, 2000) X(DeviceGetName, 2000) X(DeviceGetAttribute, 2000) \
    X(DevicePrimaryCtxGetState, 7000) X(DevicePrimaryCtxRetain, 7000) \
    X(DevicePrimaryCtxRelease, 11000) X(ThreadExchangeStreamCaptureMode, 10010) \
    X(MemAlloc, 3020) X(MemFree, 3020) X(PointerGetAttributes, 7000) \
    X(MemcpyHtoDAsync, 3020) X(MemcpyAsync, 4000) X(MemcpyDtoDAsync, 3020) \
    X(KernelGetFunction, 12000) X(FuncGetModule, 11000) X(LibraryGetModule, 12000) \
    X(ModuleGetGlobal, 3020) X(LibraryGetGlobal, 12000) \
    X(StreamCreate, 2000) X(StreamDestroy, 4000) X(StreamSynchronize, 2000) \
    X(StreamIsCapturing, 10000) X(StreamGetId, 12000) X(StreamGetCtx, 9020) \
    X(StreamWaitEvent, 3020) X(EventSynchronize, 2000) \
    X(EventCreate, 2000) X(EventDestroy, 4000) X(EventRecord, 2000) X(EventQuery, 2000)
// clang-format on

/* Green contexts came with 12.4. An older toolkit's build meets them too, on a newer driver. */
typedef struct CUgreenCtx_st *green_context;

struct cuonce_driver {
#define DRIVER_MEMBER(name, version) PFN_cu##name##_v##version name;
    DRIVER_FUNCTIONS(DRIVER_MEMBER)
    /* These are null on a driver that is too old for them. */
    CUresult (*StreamGetGreenCtx)(CUstream stream, green_context *green);
    CUresult (*StreamGetBothCtx)(CUstream stream, CUcontext *context, green_context *green);
#if CUDA_VERSION >= 12080
    PFN_cuMemcpyBatchAsync_v12080 MemcpyBatchAsync;
#endif
};

/* cuda_driver.c fills the first, and then points cuonce_gpu at the second, which is cuda.c's. */
INTERNAL extern struct cuonce_driver cuonce_cu;
INTERNAL extern const struct cuonce_gpu cuonce_cuda;

static inline NO_MUTEX cuonce_status cuonce_explain(const char *function, int error)
{
    ASSERT_UNLOCKED();
    return RARELY(error != 0) ? cuonce_fail_cuda(error, function) : CUONCE_OK;
}

static inline NO_MUTEX cuonce_status cuonce_explain_runtime(const char *function, cudaError_t error)
{
    if (error != cudaSuccess)
        cudaGetLastError();
    return cuonce_explain(function, (int)error);
}

#define CU(name, ...) cuonce_explain("cu" #name, (int)cuonce_cu.name(__VA_ARGS__))
#define RUNTIME(name, ...) cuonce_explain_runtime(#name, name(__VA_ARGS__))

/* cuda_errors.c */
INTERNAL bool cuonce_is_refusal(int error);

#endif
