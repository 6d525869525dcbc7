/* The driver's functions, as cudaGetDriverEntryPointByVersion hands them out. */
#include "model.h"

#include <cudaTypedefs.h>
#include <stdio.h>
#include <string.h>

static void *pointer(CUdeviceptr address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

static int allocate_address(CUdeviceptr *address, size_t size)
{
    void *memory;
    PASS(usable(NULL));
    PASS(allocate(&memory, size));
    *address = (CUdeviceptr)memory;
    return 0;
}

static int buffer_id(unsigned count, const CUpointer_attribute *which, void **out,
                     CUdeviceptr address)
{
    if (count != 1 || *which != CU_POINTER_ATTRIBUTE_BUFFER_ID)
        undefined("a pointer attribute that is not modelled");
    const struct block *const block = block_at(pointer(address), 1);
    const unsigned long long id = block ? block->id : 0;
    memcpy(*out, &id, sizeof id);
    follow_end_of(NULL);
    return 0;
}

static int context_id(CUcontext context, unsigned long long *id)
{
    if (context)
        follow_end_of(context);
    return get_id(context, id);
}

static int exchange_mode(CUstreamCaptureMode *mode)
{
    const int old = capture_mode;
    capture_mode = (int)*mode;
    *mode = (CUstreamCaptureMode)old;
    return 0;
}

static int is_capturing(CUstream stream, CUstreamCaptureStatus *status)
{
    int found;
    PASS(capture_status(stream, &found));
    *status = (CUstreamCaptureStatus)found;
    return 0;
}

static int context_of(CUstream stream, CUcontext *context)
{
    PASS(resolve(&stream));
    *context = stream->context;
    return 0;
}

struct CUgreenCtx_st {
    struct CUctx_st context;
};

static int green_of(CUstream stream, CUgreenCtx *green)
{
    PASS(resolve(&stream));
    if (stream->legacy)
        PASS(spoil_captures(stream->context, true));
    *green = stream->context->storage != stream->context ? (void *)stream->context : NULL;
    return 0;
}

static int create_green(CUgreenCtx *green, CUdevice device)
{
    CUcontext context;
    PASS(create_context(&context, device, true));
    *green = (void *)context;
    return 0;
}

/* X(name, version, undoes, parameters, result). A function that undoes something does so even when
   it is made to fail, as its caller has no other way to be rid of the thing. */
// clang-format off
#define FUNCTIONS(X) \
    X(cuCtxCreate, 3020, false, (CUcontext *c, unsigned flags, CUdevice d), ((void)flags, create_context(c, d, false))) \
    X(cuCtxDestroy, 4000, false, (CUcontext c), destroy_context(c)) \
    X(cuCtxFromGreenCtx, 12040, false, (CUcontext *c, CUgreenCtx g), (*c = &g->context, 0)) \
    X(cuCtxGetCurrent, 4000, false, (CUcontext *c), (*c = current, 0)) \
    X(cuCtxGetDevice, 2000, false, (CUdevice *d), (current ? (*d = current->device, 0) : usable(NULL))) \
    X(cuCtxGetId, 12000, false, (CUcontext c, unsigned long long *id), context_id(c, id)) \
    X(cuCtxSetCurrent, 4000, false, (CUcontext c), set_current(c)) \
    X(cuCtxSynchronize, 2000, false, (void), wait_for_context(current)) \
    X(cuDevResourceGenerateDesc, 12040, false, (CUdevResourceDesc *d, CUdevResource *r, unsigned n), \
      ((void)n, *d = (void *)r, 0)) \
    X(cuDeviceGetAttribute, 2000, false, (int *out, CUdevice_attribute a, CUdevice d), \
      ((void)d, *out = a == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0, 0)) \
    X(cuDeviceGetDevResource, 12040, false, (CUdevice d, CUdevResource *r, CUdevResourceType t), \
      ((void)d, r->type = t, 0)) \
    X(cuDeviceGetName, 2000, false, (char *name, int size, CUdevice d), \
      ((void)d, snprintf(name, (size_t)size, "Stand-in"), 0)) \
    X(cuDevicePrimaryCtxGetState, 7000, false, (CUdevice d, unsigned *flags, int *active), \
      (*flags = 0, primary_state(d, active))) \
    X(cuDevicePrimaryCtxRelease, 11000, true, (CUdevice d), release_primary(d)) \
    X(cuDevicePrimaryCtxRetain, 7000, false, (CUcontext *c, CUdevice d), retain_primary(c, d)) \
    X(cuEventCreate, 2000, false, (CUevent *e, unsigned flags), ((void)flags, create_event(e))) \
    X(cuEventDestroy, 4000, true, (CUevent e), destroy_event(e)) \
    X(cuEventQuery, 2000, false, (CUevent e), query_event(e)) \
    X(cuEventRecord, 2000, false, (CUevent e, CUstream s), record_event(e, s)) \
    X(cuGreenCtxCreate, 12040, false, (CUgreenCtx *g, CUdevResourceDesc r, CUdevice d, unsigned flags), \
      ((void)r, (void)flags, create_green(g, d))) \
    X(cuGreenCtxDestroy, 12040, false, (CUgreenCtx g), destroy_context(&g->context)) \
    X(cuMemAlloc, 3020, false, (CUdeviceptr *p, size_t size), allocate_address(p, size)) \
    X(cuMemFree, 3020, true, (CUdeviceptr p), deallocate(pointer(p))) \
    X(cuMemcpyDtoHAsync, 3020, false, (void *to, CUdeviceptr from, size_t size, CUstream s), \
      copy_out(to, pointer(from), size, s)) \
    X(cuMemcpyHtoDAsync, 3020, false, (CUdeviceptr to, const void *from, size_t size, CUstream s), \
      copy_in(pointer(to), from, size, s)) \
    X(cuPointerGetAttributes, 7000, false, (unsigned n, CUpointer_attribute *a, void **out, CUdeviceptr p), \
      buffer_id(n, a, out, p)) \
    X(cuStreamCreate, 2000, false, (CUstream *s, unsigned flags), create_stream(s, flags)) \
    X(cuStreamDestroy, 4000, true, (CUstream s), destroy_stream(s)) \
    X(cuStreamGetCtx, 9020, false, (CUstream s, CUcontext *c), context_of(s, c)) \
    X(cuStreamGetGreenCtx, 12040, false, (CUstream s, CUgreenCtx *g), green_of(s, g)) \
    X(cuStreamGetId, 12000, false, (CUstream s, unsigned long long *id), stream_id(s, id)) \
    X(cuStreamIsCapturing, 10000, false, (CUstream s, CUstreamCaptureStatus *is), is_capturing(s, is)) \
    X(cuStreamSynchronize, 2000, false, (CUstream s), wait_for_stream(s)) \
    X(cuStreamWaitEvent, 3020, false, (CUstream s, CUevent e, unsigned flags), ((void)flags, follow_event(s, e))) \
    X(cuThreadExchangeStreamCaptureMode, 10010, *mode != CU_STREAM_CAPTURE_MODE_RELAXED, \
      (CUstreamCaptureMode *mode), exchange_mode(mode))
// clang-format on

#define DEFINE(name, version, undoes, parameters, result)      \
    static CUresult standin_##name parameters                  \
    {                                                          \
        const int refusal = enter(#name);                      \
        const int error = !refusal || (undoes) ? (result) : 0; \
        unlock();                                              \
        return (CUresult)(refusal ? refusal : error);          \
    }
FUNCTIONS(DEFINE)

/* Passing through NVIDIA's own typedef checks each signature. */
void *driver_function(const char *name)
{
    void *address = NULL;
#define FIND(function, version, ...)                                  \
    if (strcmp(name, #function) == 0) {                               \
        const PFN_##function##_v##version typed = standin_##function; \
        memcpy(&address, &typed, sizeof address);                     \
    }
    FUNCTIONS(FIND)
    return address;
}
