/* The calls to CUDA. They use the driver wherever they can, as a failed driver call leaves the
   caller's cudaGetLastError alone. */
#include "cuda_driver.h"

__thread bool cuonce_locating;

/* ---- Contexts ---- */

static cuonce_status identify(gpu_context handle, uint64_t *id)
{
    unsigned long long number;
    TRY(CU(CtxGetId, handle, &number));
    *id = number + 1;
    return CUONCE_OK;
}

static cuonce_status get_current(gpu_context *handle)
{
    return CU(CtxGetCurrent, handle);
}

static gpu_context current_handle(void)
{
    CUcontext handle;
    return cuonce_cu.CtxGetCurrent(&handle) == CUDA_SUCCESS ? handle : NULL;
}

bool cuonce_thread_has_context(void)
{
    if (cuonce_forked || !LOAD(cuonce_gpu, ACQUIRE) || !current_handle())
        return false;
    cuonce_watch_for_exit();
    memcpy(&cuonce_get_context_id, &cuonce_cu.CtxGetId,
           sizeof cuonce_cu.CtxGetId); /* CUresult is unsigned */
    return true;
}

static cuonce_status make_current(gpu_context handle)
{
    return CU(CtxSetCurrent, handle);
}

/* For one call in a context that may not be current. `back` is then for leave_context. */
static cuonce_status visit_context(gpu_context handle, gpu_context *back)
{
    TRY(get_current(back));
    return *back == handle ? CUONCE_OK : make_current(handle);
}

static cuonce_status leave_context(gpu_context handle, gpu_context back, cuonce_status status)
{
    if (back != handle)
        cuonce_cu.CtxSetCurrent(back);
    return status;
}

static cuonce_status primary_is_active(CUdevice device, int *active)
{
    unsigned flags;
    return CU(DevicePrimaryCtxGetState, device, &flags, active);
}

static cuonce_status find_current(struct gpu_identity *context, bool create)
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
    cuonce_cu.DevicePrimaryCtxRelease(device);
    return status;
}

static cuonce_status open_stream(cuonce_stream *stream)
{
    return CU(StreamCreate, stream, CU_STREAM_NON_BLOCKING);
}

/* Asking the default stream would invalidate a capture. */
static cuonce_status find_green(green_context *green)
{
    CUstream stream;
    TRY(open_stream(&stream));
    const cuonce_status status = CU(StreamGetGreenCtx, stream, green);
    cuonce_cu.StreamDestroy(stream);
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

    description->number = device;
    description->primary.id = 0;
    description->primary.handle = NULL;
    TRY(find_primary(device, &description->primary));
    green_context green = NULL;
    if (cuonce_cu.StreamGetGreenCtx && description->primary.id != 0 &&
        description->primary.handle != handle)
        TRY(find_green(&green));
    description->kind = green                                   ? GPU_GREEN
                        : description->primary.handle == handle ? GPU_PRIMARY
                                                                : GPU_OTHER;
    return CUONCE_OK;
}

/* An unknown address leaves zeros, and gives no error. */
static CUresult get_attribute(CUdeviceptr address, CUpointer_attribute attribute, void *result)
{
    return cuonce_cu.PointerGetAttributes(1, &attribute, &result, address);
}

/* Buffer ids are never reused. */
static CUresult buffer_at(CUdeviceptr address, unsigned long long *buffer)
{
    return get_attribute(address, CU_POINTER_ATTRIBUTE_BUFFER_ID, buffer);
}

static void remove_canary(const struct gpu_canary *canary)
{
    cuonce_cu.MemFree(canary->address);
}

static cuonce_status place_canary(struct gpu_canary *canary)
{
    TRY(CU(MemAlloc, &canary->address, 1));
    const CUresult error = buffer_at(canary->address, &canary->buffer);
    if (error != CUDA_SUCCESS)
        remove_canary(canary);
    return cuonce_explain("cuPointerGetAttributes", (int)error);
}

/* A primary context's handle outlives a reset. Any other dangles once its context is destroyed. */
static bool is_alive(const struct gpu_identity *context, const struct gpu_canary *canary)
{
    unsigned long long number = 0;
    if (canary->address)
        return buffer_at(canary->address, &number) != CUDA_SUCCESS || number == canary->buffer;
    const CUresult error = cuonce_cu.CtxGetId(context->handle, &number);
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
    cuonce_cu.ThreadExchangeStreamCaptureMode(&exchanged);
}

/* ---- Symbols and copies ---- */

enum { NOT_REGISTERED = -1 };

/* CUDA gives one error for a symbol that is invalid and for a file that it does not know. The
   file's key is always valid, and so tells them apart. */
static int locate(const cuonce_file *file, const void *symbol, gpu_address *address)
{
    ASSERT_UNLOCKED();
    void *pointer = NULL;
    cuonce_locating = true;
    int error = file->locate(symbol, &pointer);
    if (error == cudaErrorInvalidSymbol) {
        const int key_error = file->locate(file->key, &pointer);
        /* The file may have been registered between the two lookups. */
        error = key_error == cudaErrorInvalidSymbol ? (int)NOT_REGISTERED
                : key_error                         ? key_error
                                                    : file->locate(symbol, &pointer);
    }
    cuonce_locating = false;
    *address = (uintptr_t)pointer;
    return error;
}

static cuonce_status explain_lookup(int error)
{
    if (error != NOT_REGISTERED)
        return cuonce_explain("cudaGetSymbolAddress", error);
    return cuonce_fail(
        CUONCE_TOO_EARLY,
        "cudaGetSymbolAddress gave cudaErrorInvalidSymbol (invalid device symbol), as CUDA "
        "has not registered the file, or was started before it had; call CUDA from main or later, "
        "not from a constructor");
}

static cuonce_status allow_absence(const char *function, CUresult error, struct gpu_global *global)
{
    if (error != CUDA_ERROR_NOT_FOUND)
        return cuonce_explain(function, (int)error);
    global->address = 0;
    return CUONCE_OK;
}

static cuonce_status find_in_library(cuonce_library library, const char *name,
                                     struct gpu_global *global)
{
    return allow_absence("cuLibraryGetGlobal",
                         cuonce_cu.LibraryGetGlobal(&global->address, &global->size, library, name),
                         global);
}

static cuonce_status find_in_module(cuonce_module module, const char *name,
                                    struct gpu_global *global)
{
    return allow_absence("cuModuleGetGlobal",
                         cuonce_cu.ModuleGetGlobal(&global->address, &global->size, module, name),
                         global);
}

static cuonce_status owner_of(gpu_address address, gpu_context *handle)
{
    *handle = NULL;
    return cuonce_explain("cuPointerGetAttributes",
                          (int)get_attribute(address, CU_POINTER_ATTRIBUTE_CONTEXT, handle));
}

static cuonce_status memory_of(const void *pointer, enum gpu_memory *memory)
{
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                        CU_POINTER_ATTRIBUTE_IS_MANAGED};
    unsigned type = 0, managed = 0;
    void *results[] = {&type, &managed};
    TRY(CU(PointerGetAttributes, 2, attributes, results, (uintptr_t)pointer));
    *memory = managed                        ? GPU_MANAGED
              : type == CU_MEMORYTYPE_DEVICE ? GPU_DEVICE
              : type == CU_MEMORYTYPE_HOST   ? GPU_PINNED
                                             : GPU_PAGEABLE;
    return CUONCE_OK;
}

static cuonce_status module_of_function(void *function, cuonce_module *module)
{
    return CU(FuncGetModule, module, (CUfunction)function);
}

/* The runtime launches either kind of handle, and the driver refuses the one for the other. */
static cuonce_status module_of_kernel(const void *kernel, cuonce_module *module)
{
    const union {
        const void *either;
        CUkernel kernel;
        CUfunction function;
    } handle = {kernel};
    CUfunction function = handle.function;
    const CUresult error = cuonce_cu.KernelGetFunction(&function, handle.kernel);
    if (error == CUDA_ERROR_INVALID_HANDLE)
        return module_of_function(handle.function, module);
    TRY(cuonce_explain("cuKernelGetFunction", (int)error));
    return module_of_function(function, module);
}

static cuonce_status module_of_library(cuonce_library library, cuonce_module *module)
{
    const int error = (int)cuonce_cu.LibraryGetModule(module, library);
    if (error != 0)
        *module = NULL;
    return cuonce_is_refusal(error) ? CUONCE_OK : cuonce_explain("cuLibraryGetModule", error);
}

static cuonce_status write_bytes(gpu_address to, const void *bytes, size_t size,
                                 cuonce_stream stream)
{
    return CU(MemcpyHtoDAsync, to, bytes, size, stream);
}

static bool write_batch(struct gpu_batch *batch, cuonce_stream stream)
{
#if CUDA_VERSION >= 12080
    CUmemcpyAttributes attributes;
    size_t first = 0, failed;
    memset(&attributes, 0, sizeof attributes);
    attributes.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL;
    return cuonce_cu.MemcpyBatchAsync && stream && stream != CU_STREAM_LEGACY &&
           cuonce_cu.MemcpyBatchAsync(batch->to, batch->from, batch->size, batch->count,
                                      &attributes, &first, 1, &failed, stream) == CUDA_SUCCESS;
#else
    (void)batch, (void)stream;
    return false;
#endif
}

static cuonce_status write_from_device(gpu_address to, gpu_address from, size_t size,
                                       cuonce_stream stream)
{
    return CU(MemcpyDtoDAsync, to, from, size, stream);
}

/* A wait that fails is made once more, so that no copy lands after its memory has been freed. */
static cuonce_status copy_now(gpu_address to, gpu_address from, size_t size)
{
    CUstream stream;
    TRY(open_stream(&stream));
    cuonce_status status = CU(MemcpyAsync, to, from, size, stream);
    if (status == CUONCE_OK && (status = CU(StreamSynchronize, stream)) != CUONCE_OK)
        cuonce_cu.StreamSynchronize(stream);
    cuonce_cu.StreamDestroy(stream);
    return status;
}

/* Waiting would invalidate a capture. CUDA can tell beforehand only for blocking streams. */
static cuonce_status wait_for_context(gpu_context handle)
{
    CUstreamCaptureStatus capture;
    gpu_context back;
    TRY(visit_context(handle, &back));
    cuonce_status status = CU(StreamIsCapturing, CU_STREAM_LEGACY, &capture);
    if (status == CUONCE_OK)
        status = cuonce_explain("cuCtxSynchronize", (int)cuonce_cu.CtxSynchronize());
    return leave_context(handle, back, status);
}

static int synchronize(void)
{
    return current_handle() ? (int)cuonce_cu.CtxSynchronize() : 0;
}

/* ---- Streams and events ---- */

static cuonce_status wait_for_stream(cuonce_stream stream)
{
    return CU(StreamSynchronize, stream);
}

static void close_stream(cuonce_stream stream)
{
    cuonce_cu.StreamDestroy(stream);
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
    unsigned long long number;
    TRY(CU(StreamGetId, stream, &number));
    *id = number + 1;
    return CUONCE_OK;
}

static cuonce_status stream_context(cuonce_stream stream, struct gpu_identity *context)
{
    green_context green;
    TRY(cuonce_explain("cuStreamGetCtx",
                       (int)(cuonce_cu.StreamGetBothCtx
                                 ? cuonce_cu.StreamGetBothCtx(stream, &context->handle, &green)
                                 : cuonce_cu.StreamGetCtx(stream, &context->handle))));
    return identify(context->handle, &context->id);
}

static cuonce_status create_event(gpu_context handle, gpu_event *event)
{
    gpu_context back;
    TRY(visit_context(handle, &back));
    return leave_context(handle, back, CU(EventCreate, event, CU_EVENT_DISABLE_TIMING));
}

static void destroy_event(gpu_event event)
{
    cuonce_cu.EventDestroy(event);
}

static cuonce_status record_event(gpu_event event, cuonce_stream stream)
{
    return CU(EventRecord, event, stream);
}

static cuonce_status follow_event(cuonce_stream stream, gpu_event event)
{
    return CU(StreamWaitEvent, stream, event, 0);
}

static cuonce_status wait_for_event(gpu_event event)
{
    return CU(EventSynchronize, event);
}

static bool has_passed(gpu_event event)
{
    return cuonce_cu.EventQuery(event) == CUDA_SUCCESS;
}

const struct cuonce_gpu cuonce_cuda = {
    .current = find_current,
    .describe = describe,
    .make_current = make_current,
    .get_current = get_current,
    .current_handle = current_handle,
    .place_canary = place_canary,
    .remove_canary = remove_canary,
    .alive = is_alive,
    .relax = relax,
    .restore_mode = restore_mode,
    .locate = locate,
    .explain_lookup = explain_lookup,
    .is_refusal = cuonce_is_refusal,
    .find_in_library = find_in_library,
    .find_in_module = find_in_module,
    .owner_of = owner_of,
    .memory_of = memory_of,
    .module_of_function = module_of_function,
    .module_of_kernel = module_of_kernel,
    .module_of_library = module_of_library,
    .write = write_bytes,
    .write_batch = write_batch,
    .write_from_device = write_from_device,
    .copy_now = copy_now,
    .wait_for_context = wait_for_context,
    .synchronize = synchronize,
    .open_stream = open_stream,
    .wait_for_stream = wait_for_stream,
    .close_stream = close_stream,
    .is_capturing = is_capturing,
    .stream_id = stream_id,
    .stream_context = stream_context,
    .create_event = create_event,
    .destroy_event = destroy_event,
    .record = record_event,
    .follow = follow_event,
    .wait_for_event = wait_for_event,
    .has_passed = has_passed,
};
