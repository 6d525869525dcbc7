/* The one file that calls CUDA. It uses the driver wherever it can, as a failed driver call leaves
   the caller's cudaGetLastError alone. The runtime finds the driver, so nothing links libcuda. */
#include "cuda_errors.h"
#include "gpu.h"

#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>
#include <string.h>

/* Each function, with the CUDA version that gave it the signature used here. */
// clang-format off
#define DRIVER_FUNCTIONS(X) \
    X(CtxGetId, 12000) X(CtxGetCurrent, 4000) X(CtxSetCurrent, 4000) X(CtxGetDevice, 2000) \
    X(CtxSynchronize, 2000) X(DeviceGetName, 2000) X(DeviceGetAttribute, 2000) \
    X(DevicePrimaryCtxGetState, 7000) X(DevicePrimaryCtxRetain, 7000) \
    X(DevicePrimaryCtxRelease, 11000) X(ThreadExchangeStreamCaptureMode, 10010) \
    X(MemAlloc, 3020) X(MemFree, 3020) X(PointerGetAttributes, 7000) \
    X(MemcpyHtoDAsync, 3020) X(MemcpyDtoHAsync, 3020) \
    X(StreamCreate, 2000) X(StreamDestroy, 4000) X(StreamSynchronize, 2000) \
    X(StreamIsCapturing, 10000) X(StreamGetId, 12000) X(StreamGetCtx, 9020) \
    X(StreamGetGreenCtx, 12040) X(StreamWaitEvent, 3020) \
    X(EventCreate, 2000) X(EventDestroy, 4000) X(EventRecord, 2000) X(EventQuery, 2000)
// clang-format on

static struct driver {
#define MEMBER(name, version) PFN_cu##name##_v##version name;
    DRIVER_FUNCTIONS(MEMBER)
#undef MEMBER
} cu;

const struct cuonce_gpu *cuonce_gpu;

static cuonce_status explain(const char *function, int error)
{
    if (error == 0)
        return CUONCE_OK;
    const struct cuda_meaning *const meaning = cuonce_cuda_meaning(error);
    return cuonce_fail(meaning->status, "%s gave %s (%s); %s", function,
                       cudaGetErrorName((cudaError_t)error), cudaGetErrorString((cudaError_t)error),
                       meaning->cure);
}

static cuonce_status explain_runtime(const char *function, cudaError_t error)
{
    if (error != cudaSuccess)
        cudaGetLastError();
    return explain(function, (int)error);
}

#define CU(name, ...) explain("cu" #name, (int)cu.name(__VA_ARGS__))
#define RUNTIME(name, ...) explain_runtime(#name, name(__VA_ARGS__))

/* ---- Contexts ---- */

static cuonce_status identify(gpu_context handle, uint64_t *id)
{
    unsigned long long number;
    TRY(CU(CtxGetId, handle, &number));
    *id = number + 1;
    return CUONCE_OK;
}

static gpu_context current_handle(void)
{
    CUcontext handle;
    return cu.CtxGetCurrent(&handle) == CUDA_SUCCESS ? handle : NULL;
}

bool cuonce_thread_has_context(void)
{
    if (cuonce_forked || !LOAD(cuonce_gpu, ACQUIRE) || !current_handle())
        return false;
    cuonce_thread_arrives();
    cuonce_get_context_id = cu.CtxGetId;
    return true;
}

static cuonce_status make_current(gpu_context handle)
{
    return CU(CtxSetCurrent, handle);
}

static cuonce_status primary_is_active(CUdevice device, int *active)
{
    unsigned flags;
    return CU(DevicePrimaryCtxGetState, device, &flags, active);
}

static cuonce_status current(struct gpu_identity *context, bool create)
{
    context->id = cuonce_context_id();
    if (context->id == 0) {
        int device, active = create;
        if (!create) {
            TRY(RUNTIME(cudaGetDevice, &device));
            TRY(primary_is_active(device, &active));
        }
        if (!active)
            return CUONCE_OK;
        TRY(RUNTIME(cudaFree, NULL));
        TRY(identify(NULL, &context->id));
    }
    return CU(CtxGetCurrent, &context->handle);
}

/* The id stays 0 where the device has no primary context: retaining it would create one. */
static cuonce_status find_primary(CUdevice device, struct gpu_identity *primary)
{
    int active;
    TRY(primary_is_active(device, &active));
    if (!active)
        return CUONCE_OK;
    TRY(CU(DevicePrimaryCtxRetain, &primary->handle, device));
    const cuonce_status status = identify(primary->handle, &primary->id);
    cu.DevicePrimaryCtxRelease(device);
    return status;
}

static cuonce_status open_stream(cuonce_stream *stream)
{
    return CU(StreamCreate, stream, CU_STREAM_NON_BLOCKING);
}

/* Asking the default stream would invalidate a capture. */
static cuonce_status find_green(CUgreenCtx *green)
{
    CUstream stream;
    TRY(open_stream(&stream));
    const cuonce_status status = CU(StreamGetGreenCtx, stream, green);
    cu.StreamDestroy(stream);
    return status;
}

static cuonce_status describe(struct gpu_description *description)
{
    CUdevice device;
    CUcontext handle;
    char name[80];
    int major, minor;
    TRY(CU(CtxGetCurrent, &handle));
    TRY(CU(CtxGetDevice, &device));
    TRY(CU(DeviceGetName, name, sizeof name, device));
    TRY(CU(DeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    TRY(CU(DeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    snprintf(description->device, sizeof description->device, "device %d (%.64s, capability %d.%d)",
             device, name, major, minor);

    description->primary = (struct gpu_identity){0, NULL};
    TRY(find_primary(device, &description->primary));
    CUgreenCtx green = NULL;
    if (description->primary.id != 0 && description->primary.handle != handle)
        TRY(find_green(&green));
    description->kind = green                                   ? GPU_GREEN
                        : description->primary.handle == handle ? GPU_PRIMARY
                                                                : GPU_OTHER;
    return CUONCE_OK;
}

/* Buffer ids are never reused. An unknown address gives 0 and no error. */
static CUresult buffer_at(CUdeviceptr address, unsigned long long *buffer)
{
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_BUFFER_ID;
    void *result = buffer;
    return cu.PointerGetAttributes(1, &attribute, &result, address);
}

static void remove_canary(const struct gpu_canary *canary)
{
    cu.MemFree(canary->address);
}

static cuonce_status place_canary(struct gpu_canary *canary)
{
    TRY(CU(MemAlloc, &canary->address, 1));
    const CUresult error = buffer_at(canary->address, &canary->buffer);
    if (error != CUDA_SUCCESS)
        remove_canary(canary);
    return explain("cuPointerGetAttributes", (int)error);
}

/* A primary context's handle outlives a reset. Any other dangles once its context is destroyed. */
static bool alive(const struct gpu_identity *context, const struct gpu_canary *canary)
{
    unsigned long long number = 0;
    if (canary->address)
        return buffer_at(canary->address, &number) != CUDA_SUCCESS || number == canary->buffer;
    const CUresult error = cu.CtxGetId(context->handle, &number);
    return error == CUDA_SUCCESS
               ? number + 1 == context->id
               : error != CUDA_ERROR_CONTEXT_IS_DESTROYED && error != CUDA_ERROR_DEINITIALIZED;
}

static cuonce_status relax(int *mode)
{
    CUstreamCaptureMode exchanged = CU_STREAM_CAPTURE_MODE_RELAXED;
    TRY(CU(ThreadExchangeStreamCaptureMode, &exchanged));
    *mode = (int)exchanged;
    return CUONCE_OK;
}

static void restore_mode(int mode)
{
    CUstreamCaptureMode exchanged = (CUstreamCaptureMode)mode;
    cu.ThreadExchangeStreamCaptureMode(&exchanged);
}

/* ---- Symbols and copies ---- */

static cuonce_status locate(const cuonce_file *file, const void *symbol, void **address,
                            bool *refused)
{
    int error = file->locate(symbol, address);
    *refused = false;
    if (error == cudaErrorInvalidSymbol) {
        const int anchor_error = file->locate(file->anchor, address);
        if (anchor_error == cudaErrorInvalidSymbol)
            return cuonce_fail(
                CUONCE_TOO_EARLY,
                "cudaGetSymbolAddress gave cudaErrorInvalidSymbol (invalid device symbol), as CUDA "
                "has not registered the file yet; call from main or later, not from a constructor");
        /* The file may have been registered between the two lookups. */
        error = anchor_error ? anchor_error : file->locate(symbol, address);
    }
    *refused = error && cuonce_cuda_meaning(error)->refusal;
    return explain("cudaGetSymbolAddress", error);
}

static cuonce_status write_bytes(void *address, const void *bytes, size_t size,
                                 cuonce_stream stream)
{
    return CU(MemcpyHtoDAsync, (CUdeviceptr)address, bytes, size, stream);
}

static cuonce_status read_bytes(void *bytes, const void *address, size_t size, cuonce_stream stream)
{
    return CU(MemcpyDtoHAsync, bytes, (CUdeviceptr)address, size, stream);
}

/* Waiting would invalidate a capture. CUDA can tell beforehand only for blocking streams. */
static cuonce_status wait_for_context(void)
{
    CUstreamCaptureStatus capture;
    TRY(CU(StreamIsCapturing, CU_STREAM_LEGACY, &capture));
    return explain("cuCtxSynchronize", (int)cu.CtxSynchronize());
}

/* ---- Streams and events ---- */

static cuonce_status close_stream(cuonce_stream stream)
{
    const cuonce_status status = CU(StreamSynchronize, stream);
    cu.StreamDestroy(stream);
    return status;
}

static cuonce_status is_capturing(cuonce_stream stream, bool *capturing)
{
    CUstreamCaptureStatus capture;
    TRY(CU(StreamIsCapturing, stream, &capture));
    *capturing = capture != CU_STREAM_CAPTURE_STATUS_NONE;
    return CUONCE_OK;
}

static cuonce_status stream_id(cuonce_stream stream, uint64_t *id)
{
    bool capturing = true;
    unsigned long long number;
    *id = 0;
    TRY(is_capturing(stream, &capturing));
    if (capturing)
        return CUONCE_OK; /* asking for its id would invalidate the capture */
    TRY(CU(StreamGetId, stream, &number));
    *id = number + 1;
    return CUONCE_OK;
}

static cuonce_status stream_context(cuonce_stream stream, gpu_context *handle)
{
    return CU(StreamGetCtx, stream, handle);
}

static cuonce_status create_event(gpu_event *event)
{
    return CU(EventCreate, event, CU_EVENT_DISABLE_TIMING);
}

static void destroy_event(gpu_event event)
{
    cu.EventDestroy(event);
}

static cuonce_status record(gpu_event event, cuonce_stream stream)
{
    return CU(EventRecord, event, stream);
}

static cuonce_status follow(cuonce_stream stream, gpu_event event)
{
    return CU(StreamWaitEvent, stream, event, 0);
}

static bool has_passed(gpu_event event)
{
    return cu.EventQuery(event) == CUDA_SUCCESS;
}

/* ---- Finding the driver ---- */

static cuonce_status find_function(const char *name, unsigned version, void *member)
{
    void *function = NULL;
    TRY(RUNTIME(cudaGetDriverEntryPointByVersion, name, &function, version, cudaEnableLegacyStream,
                NULL));
    if (!function)
        return explain(name, cudaErrorCallRequiresNewerDriver);
    memcpy(member, &function, sizeof function); /* POSIX: the two kinds of pointer are alike */
    return CUONCE_OK;
}

static cuonce_status find_driver(struct driver *driver)
{
    int devices;
    TRY(RUNTIME(cudaGetDeviceCount, &devices));
#define FIND(name, version) TRY(find_function("cu" #name, version, &driver->name));
    DRIVER_FUNCTIONS(FIND)
#undef FIND
    return CUONCE_OK;
}

/* Threads do not wait for each other here. The first CUDA call needs the loader's lock, which a
   thread that calls from a constructor already holds. */
cuonce_status cuonce_gpu_open(void)
{
    static const struct cuonce_gpu operations = {
        .current = current,
        .describe = describe,
        .identify = identify,
        .make_current = make_current,
        .current_handle = current_handle,
        .place_canary = place_canary,
        .remove_canary = remove_canary,
        .alive = alive,
        .relax = relax,
        .restore_mode = restore_mode,
        .locate = locate,
        .write = write_bytes,
        .read = read_bytes,
        .wait_for_context = wait_for_context,
        .open_stream = open_stream,
        .close_stream = close_stream,
        .is_capturing = is_capturing,
        .stream_id = stream_id,
        .stream_context = stream_context,
        .create_event = create_event,
        .destroy_event = destroy_event,
        .record = record,
        .follow = follow,
        .has_passed = has_passed,
    };
    if (cuonce_gpu)
        return CUONCE_OK;
    struct driver found;
    cuonce_cuda_starting();
    const cuonce_status status = UNLOCKED(find_driver(&found));
    cuonce_cuda_started(status == CUONCE_OK);
    if (status == CUONCE_OK && !cuonce_gpu) {
        cu = found;
        STORE(cuonce_gpu, &operations, RELEASE);
    }
    return status;
}
