/* The driver's functions, as cuGetProcAddress hands them out. */
#include "model.h"

#include <cudaTypedefs.h>
#include <stdio.h>
#include <string.h>

static int allocate_address(CUdeviceptr *address, size_t size)
{
    void *memory;
    PASS(allocate(&memory, DEVICE, size));
    *address = (CUdeviceptr)memory;
    return 0;
}

/* Memory that CUDA does not know has zero for every attribute. */
static int describe_pointer(unsigned count, const CUpointer_attribute *which, void **out,
                            CUdeviceptr address)
{
    const struct block *const found = block_at(pointer(address), 1);
    const struct block *const block = found ? found : &(const struct block){0};
    const bool on_device = block->kind != PINNED && block->kind != REGISTERED;
    for (unsigned i = 0; i < count; i++) {
        if (which[i] == CU_POINTER_ATTRIBUTE_BUFFER_ID)
            *(unsigned long long *)out[i] = block->id;
        else if (which[i] == CU_POINTER_ATTRIBUTE_CONTEXT)
            *(CUcontext *)out[i] = block->context;
        else if (which[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
            *(int *)out[i] = found ? block->context->device : 0;
        else if (which[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
            *(unsigned *)out[i] = block->kind == MANAGED;
        else if (which[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(unsigned *)out[i] = !found      ? 0
                                  : on_device ? CU_MEMORYTYPE_DEVICE
                                              : CU_MEMORYTYPE_HOST;
        else
            undefined("a pointer attribute that is not modelled");
        if (which[i] == CU_POINTER_ATTRIBUTE_BUFFER_ID && !found)
            follow_end_of(NULL);
    }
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
    if (stream->made_for_green && driver_version() < 13000)
        return CUDA_ERROR_NOT_SUPPORTED;
    *context = stream->context;
    return 0;
}

static int function_of_kernel(CUfunction *function, CUkernel kernel)
{
    if (!kernel || (void *)find_entry(kernel) != kernel)
        undefined("cuKernelGetFunction was given something that is no kernel's handle");
    return function_of(function, kernel);
}

static int module_of_library(CUmodule *module, CUlibrary library)
{
    PASS(usable(NULL));
    return module_handle(module, module_of(library), current->storage);
}

static int find_function(const char *name, void **address, int version,
                         CUdriverProcAddressQueryResult *status)
{
    int found;
    PASS(driver_function(name, version, address, &found));
    if (status)
        *status = (CUdriverProcAddressQueryResult)found;
    return 0;
}

static int write_value(CUstream stream)
{
    const CUgraphNodeType type = CU_GRAPH_NODE_TYPE_BATCH_MEM_OP;
    PASS(resolve(&stream));
    if (!stream->capture)
        undefined("a stream memory operation outside a capture is not modelled");
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the runtime has no name for it
    return capture_node(stream, &(struct CUgraphNode_st){.type = (enum cudaGraphNodeType)type});
}

#if CUDA_VERSION >= 12040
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
#endif

#if CUDA_VERSION >= 12050
static int contexts_of(CUstream stream, CUcontext *context, CUgreenCtx *green)
{
    const bool per_thread = stream == CU_STREAM_PER_THREAD;
    PASS(resolve(&stream));
    *context = stream->context->storage;
    *green = *context != stream->context ? (void *)stream->context : NULL;
    return per_thread && *green ? CUDA_ERROR_INVALID_HANDLE : 0;
}

static int create_green_stream(CUstream *stream, CUgreenCtx green, unsigned flags)
{
    if (!(flags & CU_STREAM_NON_BLOCKING))
        return CUDA_ERROR_INVALID_VALUE;
    PASS(create_stream(stream, &green->context, flags));
    (*stream)->made_for_green = true;
    return 0;
}
#endif

/* X(name, version, undoes, parameters, result). A function that undoes something does so even when
   it is made to fail, as its caller has no other way to be rid of the thing. */
// clang-format off
#define FUNCTIONS_OF_12_0(X) \
    X(cuCtxCreate, 3020, false, (CUcontext *c, unsigned flags, CUdevice d), ((void)flags, create_context(c, d, false))) \
    X(cuCtxDestroy, 4000, false, (CUcontext c), destroy_context(c)) \
    X(cuCtxGetCurrent, 4000, false, (CUcontext *c), (*c = current, 0)) \
    X(cuCtxGetDevice, 2000, false, (CUdevice *d), (current ? (*d = current->device, 0) : usable(NULL))) \
    X(cuCtxGetId, 12000, false, (CUcontext c, unsigned long long *id), context_id(c, id)) \
    X(cuCtxPopCurrent, 4000, false, (CUcontext *c), pop_context(c)) \
    X(cuCtxPushCurrent, 4000, false, (CUcontext c), push_context(c)) \
    X(cuCtxSetCurrent, 4000, false, (CUcontext c), set_current(c)) \
    X(cuCtxSynchronize, 2000, false, (void), wait_for_context(current)) \
    X(cuDeviceGetAttribute, 2000, false, (int *out, CUdevice_attribute a, CUdevice d), \
      ((void)d, *out = device_attribute((int)a), 0)) \
    X(cuDeviceGetName, 2000, false, (char *name, int size, CUdevice d), \
      ((void)d, snprintf(name, (size_t)size, "Stand-in"), 0)) \
    X(cuDevicePrimaryCtxGetState, 7000, false, (CUdevice d, unsigned *flags, int *active), \
      (*flags = 0, primary_state(d, active))) \
    X(cuDevicePrimaryCtxRelease, 11000, true, (CUdevice d), release_primary(d)) \
    X(cuDevicePrimaryCtxRetain, 7000, false, (CUcontext *c, CUdevice d), retain_primary(c, d)) \
    X(cuDriverGetVersion, 2020, false, (int *version), (*version = driver_version(), 0)) \
    X(cuEventCreate, 2000, false, (CUevent *e, unsigned flags), ((void)flags, create_event(e))) \
    X(cuEventDestroy, 4000, true, (CUevent e), destroy_event(e)) \
    X(cuEventQuery, 2000, false, (CUevent e), query_event(e)) \
    X(cuEventRecord, 2000, false, (CUevent e, CUstream s), record_event(e, s)) \
    X(cuEventSynchronize, 2000, false, (CUevent e), wait_for_event(e)) \
    X(cuFuncGetModule, 11000, false, (CUmodule *m, CUfunction f), module_of_function(m, f)) \
    X(cuGetProcAddress, 12000, false, \
      (const char *name, void **f, int version, cuuint64_t flags, CUdriverProcAddressQueryResult *status), \
      ((void)flags, find_function(name, f, version, status))) \
    X(cuGraphNodeGetType, 10000, false, (CUgraphNode n, CUgraphNodeType *t), (*t = (CUgraphNodeType)n->type, 0)) \
    X(cuGraphLaunch, 10000, false, (CUgraphExec g, CUstream s), replay(g, s)) \
    X(cuInit, 2000, false, (unsigned flags), flags ? CUDA_ERROR_INVALID_VALUE : 0) \
    X(cuKernelGetFunction, 12000, false, (CUfunction *f, CUkernel k), function_of_kernel(f, k)) \
    X(cuLaunchKernel, 4000, false, (CUfunction f, unsigned a, unsigned b, unsigned c, unsigned x, unsigned y, \
       unsigned z, unsigned shared, CUstream s, void **arguments, void **extra), \
      ((void)a, (void)b, (void)c, (void)x, (void)y, (void)z, (void)shared, (void)extra, launch(f, arguments, s))) \
    X(cuLibraryGetGlobal, 12000, false, (CUdeviceptr *p, size_t *size, CUlibrary l, const char *name), \
      global_named(p, size, l, name)) \
    X(cuLibraryGetKernel, 12000, false, (CUkernel *k, CUlibrary l, const char *name), kernel_named(k, l, name)) \
    X(cuLibraryGetModule, 12000, false, (CUmodule *m, CUlibrary l), module_of_library(m, l)) \
    X(cuLibraryLoadData, 12000, false, \
      (CUlibrary *l, const void *text, CUjit_option *a, void **b, unsigned c, CUlibraryOption *d, void **e, unsigned f), \
      ((void)a, (void)b, (void)c, (void)d, (void)e, (void)f, load_ptx((void **)l, text, false))) \
    X(cuLibraryUnload, 12000, false, (CUlibrary l), unload(l)) \
    X(cuMemAlloc, 3020, false, (CUdeviceptr *p, size_t size), allocate_address(p, size)) \
    X(cuMemFree, 3020, true, (CUdeviceptr p), deallocate(pointer(p))) \
    X(cuMemFreeHost, 2000, true, (void *p), deallocate(p)) \
    X(cuMemHostAlloc, 2020, false, (void **p, size_t size, unsigned flags), ((void)flags, allocate(p, PINNED, size))) \
    X(cuMemHostRegister, 6050, false, (void *p, size_t size, unsigned flags), ((void)flags, pin(p, size))) \
    X(cuMemHostUnregister, 4000, true, (void *p), deallocate(p)) \
    X(cuMemcpyAsync, 4000, false, (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream s), \
      copy_async(pointer(to), pointer(from), size, s)) \
    X(cuMemcpyDtoDAsync, 3020, false, (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream s), \
      copy_directed(pointer(to), true, pointer(from), true, size, s)) \
    X(cuMemcpyDtoHAsync, 3020, false, (void *to, CUdeviceptr from, size_t size, CUstream s), \
      copy_directed(to, false, pointer(from), true, size, s)) \
    X(cuMemcpyHtoDAsync, 3020, false, (CUdeviceptr to, const void *from, size_t size, CUstream s), \
      copy_directed(pointer(to), true, from, false, size, s)) \
    X(cuMemsetD8Async, 3020, false, (CUdeviceptr to, unsigned char byte, size_t size, CUstream s), \
      fill_async(pointer(to), byte, size, s)) \
    X(cuModuleGetFunction, 2000, false, (CUfunction *f, CUmodule m, const char *name), function_named(f, m, name)) \
    X(cuModuleGetGlobal, 3020, false, (CUdeviceptr *p, size_t *size, CUmodule m, const char *name), \
      global_named(p, size, m, name)) \
    X(cuModuleLoadData, 2000, false, (CUmodule *m, const void *text), load_ptx((void **)m, text, true)) \
    X(cuModuleUnload, 2000, false, (CUmodule m), unload(m)) \
    X(cuPointerGetAttributes, 7000, false, (unsigned n, CUpointer_attribute *a, void **out, CUdeviceptr p), \
      describe_pointer(n, a, out, p)) \
    X(cuStreamCreate, 2000, false, (CUstream *s, unsigned flags), create_stream(s, current, flags)) \
    X(cuStreamDestroy, 4000, true, (CUstream s), destroy_stream(s)) \
    X(cuStreamGetCtx, 9020, false, (CUstream s, CUcontext *c), context_of(s, c)) \
    X(cuStreamGetId, 12000, false, (CUstream s, unsigned long long *id), stream_id(s, id)) \
    X(cuStreamIsCapturing, 10000, false, (CUstream s, CUstreamCaptureStatus *is), is_capturing(s, is)) \
    X(cuStreamQuery, 2000, false, (CUstream s), query_stream(s)) \
    X(cuStreamSynchronize, 2000, false, (CUstream s), wait_for_stream(s)) \
    X(cuStreamWaitEvent, 3020, false, (CUstream s, CUevent e, unsigned flags), ((void)flags, follow_event(s, e))) \
    X(cuStreamWriteValue32, 11070, false, (CUstream s, CUdeviceptr p, cuuint32_t value, unsigned flags), \
      ((void)p, (void)value, (void)flags, write_value(s))) \
    X(cuThreadExchangeStreamCaptureMode, 10010, *mode != CU_STREAM_CAPTURE_MODE_RELAXED, \
      (CUstreamCaptureMode *mode), exchange_mode(mode))
#if CUDA_VERSION >= 12040
#define FUNCTIONS_OF_12_4(X) \
    X(cuCtxFromGreenCtx, 12040, false, (CUcontext *c, CUgreenCtx g), (*c = &g->context, 0)) \
    X(cuDevResourceGenerateDesc, 12040, false, (CUdevResourceDesc *d, CUdevResource *r, unsigned n), \
      ((void)n, *d = (void *)r, 0)) \
    X(cuDeviceGetDevResource, 12040, false, (CUdevice d, CUdevResource *r, CUdevResourceType t), \
      ((void)d, r->type = t, 0)) \
    X(cuGreenCtxCreate, 12040, false, (CUgreenCtx *g, CUdevResourceDesc r, CUdevice d, unsigned flags), \
      ((void)r, (void)flags, create_green(g, d))) \
    X(cuGreenCtxDestroy, 12040, false, (CUgreenCtx g), destroy_context(&g->context)) \
    X(cuStreamGetGreenCtx, 12040, false, (CUstream s, CUgreenCtx *g), green_of(s, g))
#else
#define FUNCTIONS_OF_12_4(X)
#endif
#if CUDA_VERSION >= 12050
#define FUNCTIONS_OF_12_5(X) \
    X(cuGreenCtxStreamCreate, 12050, false, (CUstream *s, CUgreenCtx g, unsigned flags, int priority), \
      ((void)priority, create_green_stream(s, g, flags))) \
    X(cuStreamGetCtx, 12050, false, (CUstream s, CUcontext *c, CUgreenCtx *g), contexts_of(s, c, g))
#else
#define FUNCTIONS_OF_12_5(X)
#endif
#if CUDA_VERSION >= 12080
#define FUNCTIONS_OF_12_8(X) \
    X(cuMemcpyBatchAsync, 12080, false, (CUdeviceptr *to, CUdeviceptr *from, size_t *sizes, size_t count, \
       CUmemcpyAttributes *a, size_t *firsts, size_t n, size_t *failed, CUstream s), \
      (*failed = SIZE_MAX, copy_batch(to, from, sizes, count, a, firsts, n, s)))
#else
#define FUNCTIONS_OF_12_8(X)
#endif
#define FUNCTIONS(X) FUNCTIONS_OF_12_0(X) FUNCTIONS_OF_12_4(X) FUNCTIONS_OF_12_5(X) FUNCTIONS_OF_12_8(X)
// clang-format on

static enum caller caller_of(const char *name)
{
    if (strcmp(name, "cuGetProcAddress") == 0 || strcmp(name, "cuDriverGetVersion") == 0)
        return NEEDS_NOTHING;
    return strcmp(name, "cuInit") == 0 ? STARTS_CUDA : NEEDS_CUDA;
}

#define DEFINE(name, version, undoes, parameters, result)      \
    static CUresult name##_at_##version parameters             \
    {                                                          \
        const int refusal = enter(#name, caller_of(#name));    \
        const int error = !refusal || (undoes) ? (result) : 0; \
        unlock();                                              \
        return (CUresult)(refusal ? refusal : error);          \
    }
FUNCTIONS(DEFINE) // NOLINT(readability-non-const-parameter): the signatures are NVIDIA's

CUresult standin_find_function(const char *name, void **address, int version, cuuint64_t flags,
                               CUdriverProcAddressQueryResult *status)
{
    return cuGetProcAddress_at_12000(name, address, version, flags, status);
}

/* From these versions on, the driver gives a function of another signature. */
static const struct {
    const char *name;
    int version;
} not_modelled[] = {{"cuCtxCreate", 11040},
                    {"cuCtxGetDevice", 13000},
                    {"cuCtxSynchronize", 13000},
                    {"cuMemcpyBatchAsync", 13000}};

/* The newest version that is not above the one asked for: the table has the older first. Passing
   through NVIDIA's own typedef checks each signature. */
int driver_function(const char *name, int version, void **address, int *status)
{
    if (version > driver_version())
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; i < sizeof not_modelled / sizeof *not_modelled; i++)
        if (strcmp(name, not_modelled[i].name) == 0 && version >= not_modelled[i].version)
            undefined("a version of a driver function that is not modelled");
    *address = NULL;
    bool known = false;
#define FIND(function, since, ...)                                     \
    if (strcmp(name, #function) == 0 && (since) <= driver_version()) { \
        const PFN_##function##_v##since typed = function##_at_##since; \
        known = true;                                                  \
        if ((since) <= version)                                        \
            memcpy(address, &typed, sizeof *address);                  \
    }
    FUNCTIONS(FIND)
    *status = *address ? CU_GET_PROC_ADDRESS_SUCCESS
              : known  ? CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT
                       : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return 0;
}
