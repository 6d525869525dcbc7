/* The runtime's functions. */
#include "model.h"

#include <stdlib.h>
#include <string.h>

static _Thread_local cudaError_t last_error;

static cudaError_t leave(int error)
{
    unlock();
    if (error && error != cudaErrorNotReady)
        last_error = (cudaError_t)error;
    return (cudaError_t)error;
}

/* Function bodies. The second kind makes a context current first, creating it if need be. */
#define PLAIN(result)                               \
    {                                               \
        const int refusal = enter(__func__);        \
        return leave(refusal ? refusal : (result)); \
    }
#define IN_CONTEXT(result)                                    \
    {                                                         \
        int refusal = enter(__func__);                        \
        refusal = refusal ? refusal : bind_runtime_context(); \
        return leave(refusal ? refusal : (result));           \
    }

static bool pageable_access;

void standin_set_pageable_access(bool reaches)
{
    lock();
    pageable_access = reaches;
    unlock();
}

static int device_attribute(enum cudaDeviceAttr attribute)
{
    return attribute == cudaDevAttrComputeCapabilityMajor ? 9
           : attribute == cudaDevAttrMultiProcessorCount  ? 132
           : attribute == cudaDevAttrPageableMemoryAccess ? pageable_access
                                                          : 0;
}

static int copy_to_symbol(const void *symbol, const void *from, size_t size, size_t offset,
                          const CUstream *stream)
{
    void *address;
    size_t room;
    PASS(symbol_address(&address, &room, symbol));
    if (offset > room || size > room - offset)
        return cudaErrorInvalidValue;
    char *const to = (char *)address + offset;
    return stream ? copy_async(to, from, size, *stream) : copy_sync(to, from, size);
}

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

static int call_in_stream(CUstream stream, cudaHostFn_t function, void *argument)
{
    PASS(wait_for_stream(stream));
    run_host_function(function, argument);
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

static int list_nodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < graph->count ? &graph->nodes[i] : NULL;
    if (!nodes || *count > graph->count)
        *count = graph->count;
    return 0;
}

static int free_in_stream(void *address, CUstream stream)
{
    PASS(resolve(&stream));
    return stream->capture
               ? capture_node(stream, &(struct CUgraphNode_st){.type = cudaGraphNodeTypeMemFree})
               : deallocate(address);
}

struct CUgraphExec_st {
    struct CUgraph_st graph;
};

static int instantiate(cudaGraphExec_t *executable, cudaGraph_t graph)
{
    *executable = zeroed(sizeof **executable);
    (*executable)->graph = *graph;
    return 0;
}

static int replay(const struct CUgraph_st *graph, CUstream stream)
{
    PASS(resolve(&stream));
    for (size_t i = 0; i < graph->count; i++)
        PASS(run_kernel(&graph->nodes[i], stream));
    return 0;
}

// clang-format off
#pragma GCC visibility push(default)

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
    PLAIN(((void)device, *value = device_attribute(attr), 0))
cudaError_t cudaDeviceReset(void) PLAIN(reset_device())
cudaError_t cudaDeviceSynchronize(void) IN_CONTEXT(wait_for_context(current->storage))
cudaError_t cudaFree(void *devPtr) IN_CONTEXT(deallocate(devPtr))
cudaError_t cudaFreeAsync(void *devPtr, cudaStream_t hStream) IN_CONTEXT(free_in_stream(devPtr, hStream))
cudaError_t cudaFreeHost(void *ptr) IN_CONTEXT(deallocate(ptr))
cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func)
    IN_CONTEXT((*attr = (struct cudaFuncAttributes){.maxThreadsPerBlock = 1024}, load_kernel(func)))
cudaError_t cudaGetDevice(int *device) PLAIN((*device = current ? current->device : 0, 0))
cudaError_t cudaGetDeviceCount(int *count) PLAIN((*count = STANDIN_DEVICES, 0))
#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **funcPtr, unsigned cudaVersion,
        unsigned long long flags, enum cudaDriverEntryPointQueryResult *driverStatus)
    PLAIN(((void)flags, entry_point(symbol, (int)cudaVersion, funcPtr, driverStatus)))
#else
cudaError_t cudaGetDriverEntryPoint(const char *symbol, void **funcPtr, unsigned long long flags,
        enum cudaDriverEntryPointQueryResult *driverStatus)
    PLAIN(((void)flags, entry_point(symbol, CUDART_VERSION, funcPtr, driverStatus)))
#endif
cudaError_t cudaGetSymbolAddress(void **devPtr, const void *symbol)
    IN_CONTEXT(symbol_address(devPtr, NULL, symbol))
cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
    IN_CONTEXT(symbol_address(&(void *){NULL}, size, symbol))
cudaError_t cudaGraphDestroy(cudaGraph_t graph) PLAIN((free(graph), 0))
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) PLAIN((free(graphExec), 0))
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *numNodes)
    PLAIN(list_nodes(graph, nodes, numNodes))
cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph, unsigned long long flags)
    IN_CONTEXT(((void)flags, instantiate(pGraphExec, graph)))
cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
    IN_CONTEXT(replay(&graphExec->graph, stream))
cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, struct cudaMemAllocNodeParams *params_out)
    PLAIN((*params_out = node->allocation, node->type == cudaGraphNodeTypeMemAlloc ? 0 : cudaErrorInvalidValue))
cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *pType)
    PLAIN((*pType = node->type, (int)node->type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP ? cudaErrorUnknown : 0))
cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
    IN_CONTEXT(((void)flags, allocate(pHost, PINNED, size)))
cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags)
    IN_CONTEXT(((void)flags, pin(ptr, size)))
cudaError_t cudaHostUnregister(void *ptr) IN_CONTEXT(deallocate(ptr))
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void *userData)
    IN_CONTEXT(call_in_stream(stream, fn, userData))
cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args, size_t sharedMem,
        cudaStream_t stream)
    IN_CONTEXT(((void)gridDim, (void)blockDim, (void)sharedMem, launch(func, args, stream)))
cudaError_t cudaMalloc(void **devPtr, size_t size) IN_CONTEXT(allocate(devPtr, DEVICE, size))
cudaError_t cudaMallocAsync(void **devPtr, size_t size, cudaStream_t hStream)
    IN_CONTEXT(allocate_in_stream(devPtr, size, hStream))
cudaError_t cudaMallocHost(void **ptr, size_t size) IN_CONTEXT(allocate(ptr, PINNED, size))
cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags)
    IN_CONTEXT(((void)flags, allocate(devPtr, MANAGED, size)))
cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
    IN_CONTEXT(((void)kind, copy_sync(dst, src, count)))
cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
        cudaStream_t stream)
    IN_CONTEXT(((void)kind, copy_async(dst, src, count, stream)))
cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *src, size_t count, size_t offset,
        enum cudaMemcpyKind kind)
    IN_CONTEXT(((void)kind, copy_to_symbol(symbol, src, count, offset, NULL)))
cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t count, size_t offset,
        enum cudaMemcpyKind kind, cudaStream_t stream)
    IN_CONTEXT(((void)kind, copy_to_symbol(symbol, src, count, offset, &stream)))
cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
    IN_CONTEXT(fill_async(devPtr, (unsigned char)value, count, stream))
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
    IN_CONTEXT(describe_pointer(attributes, ptr))
cudaError_t cudaSetDevice(int device) PLAIN(set_device(device))
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
    IN_CONTEXT(begin_capture(stream, (int)mode))
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
    IN_CONTEXT(create_stream(pStream, current, flags))
cudaError_t cudaStreamDestroy(cudaStream_t stream) PLAIN(destroy_stream(stream))
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
    IN_CONTEXT(end_capture(stream, pGraph))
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
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *pCaptureStatus)
    IN_CONTEXT(describe_capture(stream, pCaptureStatus, NULL))
cudaError_t cudaStreamQuery(cudaStream_t stream) IN_CONTEXT(query_stream(stream))
cudaError_t cudaStreamSynchronize(cudaStream_t stream) IN_CONTEXT(wait_for_stream(stream))
cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
    PLAIN(exchange_mode(mode))
    // clang-format on

    cudaError_t cudaPeekAtLastError(void)
{
    return last_error;
}

/* These two start nothing. */
cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    *driverVersion = driver_version();
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
    *runtimeVersion = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetLastError(void)
{
    const cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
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
