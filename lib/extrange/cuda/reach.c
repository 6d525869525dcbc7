#include "reach.h"

#include "driver.h"
#include "errors.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

struct span {
    const char *name, *first, *last;
    size_t elements;
};

static cuonce_status too_short(const struct span *span)
{
    return cuonce_fail(CUONCE_MISUSE, "%s is too short for a length of %zu", span->name,
                       span->elements);
}

static cuonce_status unreachable(const struct span *span, const char *kind)
{
    return cuonce_fail(CUONCE_MISUSE,
                       "%s is %s, which this GPU cannot reach; allocate it with cudaMalloc on "
                       "the stream's device",
                       span->name, kind);
}

/* Sets *graph to the one that `stream` is being captured into, or to null. */
static cuonce_status capture_graph(cuonce_stream stream, cudaGraph_t *graph)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
#if CUDART_VERSION >= 13000
    const cuonce_status status =
        ERI_CUDA(cudaStreamGetCaptureInfo, stream, &capture, NULL, graph, NULL, NULL, NULL);
#else
    const cuonce_status status =
        ERI_CUDA(cudaStreamGetCaptureInfo, stream, &capture, NULL, graph, NULL, NULL);
#endif
    if (capture != cudaStreamCaptureStatusActive)
        *graph = NULL;
    return status;
}

static bool holds(const struct cudaMemAllocNodeParams *allocation, const char *byte)
{
    return (uintptr_t)byte - (uintptr_t)allocation->dptr < allocation->bytesize;
}

/* Sets *found to the graph's allocation in which the span starts, if there is one. An address may
   be allocated again after a free, so one that holds the whole span ends the search. The newest
   nodes are the likeliest, and come first. A node that no conditional node's body may hold clears
   *may_be_body. */
static cuonce_status find_allocation(cudaGraph_t graph, const struct span *span,
                                     struct cudaMemAllocNodeParams *found, bool *may_be_body)
{
    size_t count = 0;
    cuonce_status status = ERI_CUDA(cudaGraphGetNodes, graph, NULL, &count);
    if (status != CUONCE_OK || count == 0)
        return status;
    cudaGraphNode_t *const nodes = calloc(count, sizeof(cudaGraphNode_t));
    if (!nodes)
        return cuonce_fail(CUONCE_NO_MEMORY, "no memory for a list of %zu graph nodes", count);
    status = ERI_CUDA(cudaGraphGetNodes, graph, nodes, &count);
    while (status == CUONCE_OK && count-- > 0) {
        enum eri_node kind = ERI_FIT_FOR_A_BODY;
        struct cudaMemAllocNodeParams allocation;
        status = eri_node_kind(nodes[count], &kind);
        *may_be_body &= kind == ERI_FIT_FOR_A_BODY;
        if (kind != ERI_ALLOCATION)
            continue;
        status = ERI_CUDA(cudaGraphMemAllocNodeGetParams, nodes[count], &allocation);
        if (status == CUONCE_OK && holds(&allocation, span->first)) {
            *found = allocation;
            if (holds(found, span->last))
                break;
        }
    }
    free(nodes);
    return status;
}

static bool is_device(struct cudaMemLocation location, int device)
{
    return location.type == cudaMemLocationTypeDevice && location.id == device;
}

static cuonce_status check_allocation(const struct span *span,
                                      const struct cudaMemAllocNodeParams *allocation, int device)
{
    bool reachable = is_device(allocation->poolProps.location, device);
    for (size_t i = 0; i < allocation->accessDescCount; i++)
        reachable |= is_device(allocation->accessDescs[i].location, device);
    if (!reachable)
        return unreachable(span, "another device's memory");
    return holds(allocation, span->last) ? CUONCE_OK : too_short(span);
}

/* Asks the operating system, so that a bad address is no crash. If that is forbidden, it is true.
 */
static bool host_can_read(const char *byte)
{
    char copy;
    const struct iovec to = {&copy, 1};
    const struct iovec from = {(void *)(uintptr_t)byte, 1}; /* NOLINT(performance-no-int-to-ptr) */
    const int before = errno;
    const bool faults = process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno == EFAULT;
    errno = before;
    return !faults;
}

/* For an array that starts in memory unknown to CUDA. */
static cuonce_status check_pageable(const struct span *span, int device)
{
    int reachable = 0;
    ERI_PASS(ERI_CUDA(cudaDeviceGetAttribute, &reachable, cudaDevAttrPageableMemoryAccess, device));
    if (!host_can_read(span->first))
        return cuonce_fail(
            CUONCE_MISUSE,
            "%s is not allocated memory: it was freed, or belongs to a graph that has not run",
            span->name);
    if (!reachable)
        return unreachable(span, "host memory");
    return host_can_read(span->last) ? CUONCE_OK : too_short(span);
}

static cuonce_status check_span(const struct span *span, cuonce_stream stream)
{
    struct cudaPointerAttributes first, last;
    ERI_PASS(ERI_CUDA(cudaPointerGetAttributes, &first, span->first));
    ERI_PASS(ERI_CUDA(cudaPointerGetAttributes, &last, span->last));
    if (first.devicePointer == span->first && last.devicePointer == span->last &&
        first.type == last.type && first.type != cudaMemoryTypeUnregistered)
        return CUONCE_OK;

    /* What cudaMallocAsync gives in a capture is unknown to CUDA until the graph runs. */
    int device;
    cudaGraph_t graph = NULL;
    struct cudaMemAllocNodeParams allocation = {0};
    ERI_PASS(ERI_CUDA(cudaGetDevice, &device));
    ERI_PASS(capture_graph(stream, &graph));
    bool may_be_body = graph != NULL;
    if (graph)
        ERI_PASS(find_allocation(graph, span, &allocation, &may_be_body));
    if (allocation.dptr)
        return check_allocation(span, &allocation, device);

    /* A conditional node's body is a graph of its own, from which CUDA shows no way to the graph
       around it. So an address that nothing holds yet may be an allocation of that one. */
    if (may_be_body && first.type == cudaMemoryTypeUnregistered && !host_can_read(span->first))
        return CUONCE_OK;
    if (first.type == cudaMemoryTypeUnregistered)
        return check_pageable(span, device);
    if (first.devicePointer == span->first)
        return too_short(span);
    return unreachable(span, first.type == cudaMemoryTypeDevice ? "another device's memory"
                                                                : "host memory");
}

cuonce_status eri_check_reach(const struct eri_batch *batch, cuonce_stream stream)
{
    for (int i = 0; i < ERI_MAX_ARRAYS && batch->arrays[i].name; i++) {
        const char *const first = batch->arrays[i].data;
        const size_t bytes = eri_batch_bytes(batch, i);
        if (bytes > 0)
            ERI_PASS(check_span(
                &(struct span){batch->arrays[i].name, first, first + bytes - 1, batch->n}, stream));
    }
    return CUONCE_OK;
}
