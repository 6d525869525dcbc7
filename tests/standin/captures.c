/* Stream captures, and the calls that invalidate them. */
#include "model.h"

#include <stdlib.h>

_Thread_local int capture_mode = cudaStreamCaptureModeGlobal;

int spoil(CUstream stream)
{
    stream->capture->spoiled = true;
    return cudaErrorStreamCaptureUnsupported;
}

int check_unsafe_call(void)
{
    int error = 0;
    FOR_EACH_STREAM (stream) {
        const struct CUgraph_st *const capture = stream->capture;
        if (!capture || capture_mode == cudaStreamCaptureModeRelaxed ||
            capture->mode == cudaStreamCaptureModeRelaxed)
            continue;
        if (capture->thread == this_thread() || (capture_mode == cudaStreamCaptureModeGlobal &&
                                                 capture->mode == cudaStreamCaptureModeGlobal))
            error = spoil(stream);
    }
    return error;
}

int spoil_captures(CUcontext storage, bool blocking_only)
{
    int error = 0;
    FOR_EACH_STREAM (stream) {
        if (stream->capture && stream->context->storage == storage &&
            (stream->blocking || !blocking_only))
            error = spoil(stream);
    }
    return error && blocking_only ? cudaErrorStreamCaptureImplicit : error;
}

int capture_status(CUstream stream, int *status)
{
    PASS(resolve(&stream));
    FOR_EACH_STREAM (other) {
        if (stream->legacy && other->capture && other->blocking &&
            other->context == stream->context)
            return cudaErrorStreamCaptureImplicit;
    }
    *status = !stream->capture           ? cudaStreamCaptureStatusNone
              : stream->capture->spoiled ? cudaStreamCaptureStatusInvalidated
                                         : cudaStreamCaptureStatusActive;
    return 0;
}

int begin_capture(CUstream stream, int mode)
{
    PASS(resolve(&stream));
    if (stream->legacy || stream->capture)
        return cudaErrorStreamCaptureUnsupported;
    stream->capture = zeroed(sizeof *stream->capture);
    stream->capture->mode = mode;
    stream->capture->thread = this_thread();
    return 0;
}

int end_capture(CUstream stream, CUgraph *graph)
{
    PASS(resolve(&stream));
    if ((*graph = stream->capture) == NULL)
        return cudaErrorIllegalState;
    stream->capture = NULL;
    if (!(*graph)->spoiled)
        return 0;
    free(*graph);
    *graph = NULL;
    return cudaErrorStreamCaptureInvalidated;
}

int capture_node(CUstream stream, const struct CUgraphNode_st *node)
{
    append_node(stream->capture, node);
    return stream->capture->spoiled ? cudaErrorStreamCaptureInvalidated : 0;
}

int allocate_in_stream(void **address, size_t size, CUstream stream)
{
    PASS(resolve(&stream));
    if (!stream->capture)
        return allocate(address, DEVICE, size);
    struct CUgraphNode_st node = {.type = cudaGraphNodeTypeMemAlloc};
    node.allocation.dptr = *address = reserve_for_graph(size);
    node.allocation.bytesize = size;
    node.allocation.poolProps.location.type = cudaMemLocationTypeDevice;
    node.allocation.poolProps.location.id = stream->context->device;
    return capture_node(stream, &node);
}
