/* The runtime's functions, but for those of launches and graphs. */
#include "runtime.h"

#include <string.h>

static _Thread_local cudaError_t last_error;

cudaError_t leave(int error)
{
    unlock();
    if (error && error != cudaErrorNotReady)
        last_error = (cudaError_t)error;
    return (cudaError_t)error;
}

static int copy_symbol(struct symbol_copy copy, bool waits, CUstream stream)
{
    struct work work;
    PASS(plan_symbol_copy(&work, copy, waits));
    return (waits ? copy_sync : copy_async)(work.to, work.from, work.size, stream);
}

#if CUDART_VERSION >= 12080
static int library_global(void **address, size_t *size, const void *library, const char *name)
{
    CUdeviceptr found;
    PASS(global_named(&found, size, library, name));
    if (address)
        *address = pointer(found);
    return 0;
}
#endif

static int describe_pointer(struct cudaPointerAttributes *attributes, const void *address)
{
    const struct block *const block = block_at(address, 1);
    *attributes = (struct cudaPointerAttributes){.type = cudaMemoryTypeUnregistered};
    if (!block || block->kind == OF_A_GRAPH)
        return 0;
    attributes->type = block->kind == DEVICE    ? cudaMemoryTypeDevice
                       : block->kind == MANAGED ? cudaMemoryTypeManaged
                                                : cudaMemoryTypeHost;
    attributes->device = block->context->device;
    if (block->kind != DEVICE || block->context == current->storage)
        memcpy(&attributes->devicePointer, &address, sizeof address);
    if (block->kind != DEVICE)
        memcpy(&attributes->hostPointer, &address, sizeof address);
    return 0;
}

static int entry_point(const char *name, int version, void **address,
                       enum cudaDriverEntryPointQueryResult *status)
{
    int found;
    PASS(driver_function(name, version, address, &found));
    if (status)
        *status = (enum cudaDriverEntryPointQueryResult)found;
    return 0;
}

static int exchange_mode(enum cudaStreamCaptureMode *mode)
{
    const int old = capture_mode;
    capture_mode = (int)*mode;
    *mode = (enum cudaStreamCaptureMode)old;
    return 0;
}

static int describe_capture(CUstream stream, enum cudaStreamCaptureStatus *status,
                            cudaGraph_t *graph)
{
    int found;
    PASS(capture_status(stream, &found));
    PASS(resolve(&stream));
    *status = (enum cudaStreamCaptureStatus)found;
    if (graph && *status == cudaStreamCaptureStatusActive)
        *graph = stream->capture;
    return 0;
}

static int free_in_stream(void *address, CUstream stream)
{
    PASS(resolve(&stream));
    return stream->capture
               ? capture_node(stream, &(struct CUgraphNode_st){.type = cudaGraphNodeTypeMemFree})
               : deallocate(address);
}

// clang-format off
#pragma GCC visibility push(default)

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
    PLAIN(((void)device, *value = device_attribute((int)attr), 0))
cudaError_t cudaDeviceReset(void) PLAIN(reset_device())
cudaError_t cudaDeviceSynchronize(void) IN_CONTEXT(wait_for_context(current->storage))
cudaError_t cudaEventCreate(cudaEvent_t *event) IN_CONTEXT(create_event(event))
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
    IN_CONTEXT(((void)flags, create_event(event)))
cudaError_t cudaEventDestroy(cudaEvent_t event) PLAIN(destroy_event(event))
cudaError_t cudaEventQuery(cudaEvent_t event) PLAIN(query_event(event))
cudaError_t cudaEventSynchronize(cudaEvent_t event) PLAIN(wait_for_event(event))
cudaError_t cudaFree(void *devPtr) IN_CONTEXT(deallocate(devPtr))
cudaError_t cudaFreeHost(void *ptr) IN_CONTEXT(deallocate(ptr))
cudaError_t cudaGetDevice(int *device) PLAIN((*device = current ? current->device : 0, 0))
cudaError_t cudaGetDeviceCount(int *count) PLAIN((*count = STANDIN_DEVICES, 0))
#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **funcPtr, unsigned cudaVersion,
        unsigned long long flags, enum cudaDriverEntryPointQueryResult *driverStatus)
    PLAIN(((void)flags, entry_point(symbol, (int)cudaVersion, funcPtr, driverStatus)))
#endif
cudaError_t cudaGetDriverEntryPoint(const char *symbol, void **funcPtr, unsigned long long flags,
        enum cudaDriverEntryPointQueryResult *driverStatus)
    PLAIN(((void)flags, entry_point(symbol, runtime_version(), funcPtr, driverStatus)))
cudaError_t cudaGetSymbolAddress(void **devPtr, const void *symbol)
    IN_CONTEXT(symbol_address(devPtr, NULL, symbol))
cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
    IN_CONTEXT(symbol_address(&(void *){NULL}, size, symbol))
cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
    IN_CONTEXT(((void)flags, allocate(pHost, PINNED, size)))
cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags)
    IN_CONTEXT(((void)flags, pin(ptr, size)))
cudaError_t cudaHostUnregister(void *ptr) IN_CONTEXT(deallocate(ptr))
#if CUDART_VERSION >= 12080
cudaError_t cudaLibraryGetGlobal(void **dptr, size_t *bytes, cudaLibrary_t library, const char *name)
    IN_CONTEXT(library_global(dptr, bytes, library, name))
cudaError_t cudaLibraryGetKernel(cudaKernel_t *pKernel, cudaLibrary_t library, const char *name)
    PLAIN(kernel_named(pKernel, library, name))
// NOLINTBEGIN(readability-non-const-parameter): the signature is NVIDIA's
cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code, enum cudaJitOption *jitOptions,
        void **jitOptionsValues, unsigned numJitOptions, enum cudaLibraryOption *libraryOptions,
        void **libraryOptionValues, unsigned numLibraryOptions)
    PLAIN(((void)jitOptions, (void)jitOptionsValues, (void)numJitOptions, (void)libraryOptions,
           (void)libraryOptionValues, (void)numLibraryOptions, load_ptx((void **)library, code, false)))
// NOLINTEND(readability-non-const-parameter)
cudaError_t cudaLibraryUnload(cudaLibrary_t library) PLAIN(unload(library))
#endif
cudaError_t cudaMalloc(void **devPtr, size_t size) IN_CONTEXT(allocate(devPtr, DEVICE, size))
cudaError_t cudaMallocHost(void **ptr, size_t size) IN_CONTEXT(allocate(ptr, PINNED, size))
cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags)
    IN_CONTEXT(((void)flags, allocate(devPtr, MANAGED, size)))
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
    IN_CONTEXT(describe_pointer(attributes, ptr))
cudaError_t cudaSetDevice(int device) PLAIN(set_device(device))
cudaError_t cudaSetDeviceFlags(unsigned flags) PLAIN(((void)flags, 0))
cudaError_t cudaStreamCreate(cudaStream_t *pStream) IN_CONTEXT(create_stream(pStream, current, 0))
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
    IN_CONTEXT(create_stream(pStream, current, flags))
cudaError_t cudaStreamDestroy(cudaStream_t stream) PLAIN(destroy_stream(stream))
// NOLINTBEGIN(readability-non-const-parameter): the signature is NVIDIA's
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *captureStatus_out,
        unsigned long long *id_out, cudaGraph_t *graph_out, const cudaGraphNode_t **dependencies_out,
#if CUDART_VERSION >= 13000
        const cudaGraphEdgeData **edgeData_out __attribute__((unused)),
#endif
        size_t *numDependencies_out)
    IN_CONTEXT(((void)id_out, (void)dependencies_out, (void)numDependencies_out,
                describe_capture(stream, captureStatus_out, graph_out)))
// NOLINTEND(readability-non-const-parameter)
cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
    PLAIN(exchange_mode(mode))

TWINS(cudaEventRecord, _ptsz, (cudaEvent_t event, cudaStream_t s), record_event(event, STREAM(s)))
TWINS(cudaFreeAsync, _ptsz, (void *address, cudaStream_t s), free_in_stream(address, STREAM(s)))
TWINS(cudaLaunchHostFunc, _ptsz, (cudaStream_t s, cudaHostFn_t function, void *argument),
    queue_host_function(STREAM(s), function, argument))
TWINS(cudaMallocAsync, _ptsz, (void **address, size_t size, cudaStream_t s),
    allocate_in_stream(address, size, STREAM(s)))
TWINS(cudaMemcpy, _ptds, (void *to, const void *from, size_t size, enum cudaMemcpyKind kind),
    ((void)kind, copy_sync(to, from, size, default_stream)))
TWINS(cudaMemcpyAsync, _ptsz, (void *to, const void *from, size_t size, enum cudaMemcpyKind kind, cudaStream_t s),
    ((void)kind, copy_async(to, from, size, STREAM(s))))
TWINS(cudaMemcpyFromSymbol, _ptds, (void *other, READ_PARAMETERS), copy_symbol(COPY_OF(false), true, default_stream))
TWINS(cudaMemcpyFromSymbolAsync, _ptsz, (void *other, READ_PARAMETERS, cudaStream_t s),
    copy_symbol(COPY_OF(false), false, STREAM(s)))
TWINS(cudaMemcpyToSymbol, _ptds, (WRITE_PARAMETERS), copy_symbol(COPY_OF(true), true, default_stream))
TWINS(cudaMemcpyToSymbolAsync, _ptsz, (WRITE_PARAMETERS, cudaStream_t s), copy_symbol(COPY_OF(true), false, STREAM(s)))
TWINS(cudaMemset, _ptds, (void *to, int value, size_t size), fill_async(to, (unsigned char)value, size, default_stream))
TWINS(cudaMemsetAsync, _ptsz, (void *to, int value, size_t size, cudaStream_t s),
    fill_async(to, (unsigned char)value, size, STREAM(s)))
TWINS(cudaStreamBeginCapture, _ptsz, (cudaStream_t s, enum cudaStreamCaptureMode mode),
    begin_capture(STREAM(s), (int)mode))
TWINS(cudaStreamEndCapture, _ptsz, (cudaStream_t s, cudaGraph_t *graph), end_capture(STREAM(s), graph))
TWINS(cudaStreamIsCapturing, _ptsz, (cudaStream_t s, enum cudaStreamCaptureStatus *status),
    describe_capture(STREAM(s), status, NULL))
TWINS(cudaStreamQuery, _ptsz, (cudaStream_t s), query_stream(STREAM(s)))
TWINS(cudaStreamSynchronize, _ptsz, (cudaStream_t s), wait_for_stream(STREAM(s)))
TWINS(cudaStreamWaitEvent, _ptsz, (cudaStream_t s, cudaEvent_t event, unsigned flags),
    ((void)flags, follow_event(STREAM(s), event)))

cudaError_t cudaPeekAtLastError(void)
// clang-format on
{
    start_cuda();
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    start_cuda();
    const cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

/* The rest start nothing. */
cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    load_driver();
    *driverVersion = driver_version();
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
    *runtimeVersion = runtime_version();
    return cudaSuccess;
}

const char *cudaGetErrorName(cudaError_t error)
{
#define NAME(enumerator) error == (enumerator) ? #enumerator
    return NAME(cudaSuccess)
        : NAME(cudaErrorInvalidSymbol)
        : NAME(cudaErrorNoDevice)
        : NAME(cudaErrorInsufficientDriver)
        : NAME(cudaErrorNoKernelImageForDevice)
        : NAME(cudaErrorIllegalAddress) : NAME(cudaErrorMemoryAllocation) : "cudaErrorOther";
}

const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaSuccess ? "no error" : "an error of the stand-in";
}

#pragma GCC visibility pop
