#include "driver.h"

#include "errors.h"

#include <cudaTypedefs.h>
#include <dlfcn.h>
#include <string.h>

#define DRIVER(function, ...) cuonce_fail_cuda((int)driver.function(__VA_ARGS__), "cu" #function)
#define FIND(finder, function, version) find(finder, "cu" #function, version, &driver.function)

struct CUgreenCtx_st;

/* Each thread finds these for itself. A lock could deadlock with the loader's, which CUDA takes. */
static _Thread_local struct {
    bool found;
    PFN_cuCtxGetCurrent_v4000 CtxGetCurrent;
    PFN_cuCtxSetCurrent_v4000 CtxSetCurrent;
    PFN_cuGraphNodeGetType_v10000 GraphNodeGetType;
    PFN_cuStreamGetCtx_v9020 StreamGetCtx;
    /* Its second version, of CUDA 12.5, which older headers lack. */
    CUresult (*StreamGetCtx_v2)(CUstream, CUcontext *, struct CUgreenCtx_st **);
} driver;

static cuonce_status find(PFN_cuGetProcAddress_v12000 finder, const char *name, int version,
                          void *member)
{
    void *function = NULL;
    const CUresult error =
        finder(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL);
    ERI_PASS(cuonce_fail_cuda((int)error, "cuGetProcAddress"));
    if (!function)
        return cuonce_fail(CUONCE_CUDA_ERROR, "the NVIDIA driver has no %s; update it", name);
    memcpy(member, &function, sizeof function);
    return CUONCE_OK;
}

static cuonce_status open_driver(void)
{
    if (driver.found)
        return CUONCE_OK;
    /* The caller has a stream, so the driver is loaded. The runtime's ways to this function are not
       in every runtime of one soname, or ask for a version that an older driver refuses. */
    void *const library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *const entry = library ? dlsym(library, "cuGetProcAddress_v2") : NULL;
    if (!entry)
        return cuonce_fail(
            CUONCE_CUDA_ERROR,
            "no NVIDIA driver for CUDA 12 or later is loaded, so the stream is not one of CUDA's");
    PFN_cuGetProcAddress_v12000 finder;
    memcpy(&finder, &entry, sizeof finder);
    int version = 0;
    ERI_PASS(ERI_CUDA(cudaDriverGetVersion, &version));
    ERI_PASS(FIND(finder, CtxGetCurrent, 4000));
    ERI_PASS(FIND(finder, CtxSetCurrent, 4000));
    ERI_PASS(FIND(finder, GraphNodeGetType, 10000));
    ERI_PASS(version >= 12050 ? find(finder, "cuStreamGetCtx", 12050, &driver.StreamGetCtx_v2)
                              : FIND(finder, StreamGetCtx, 9020));
    driver.found = true;
    return CUONCE_OK;
}

/* For a green context's stream it is the primary context, whose memory that one shares. */
static cuonce_status context_of(CUstream stream, CUcontext *context)
{
    struct CUgreenCtx_st *green;
    return driver.StreamGetCtx_v2 ? DRIVER(StreamGetCtx_v2, stream, context, &green)
                                  : DRIVER(StreamGetCtx, stream, context);
}

/* The null stream is the current context's. The question fails if that has been destroyed. */
static bool is_in_green_context_of(CUcontext primary)
{
    CUcontext context;
    struct CUgreenCtx_st *green;
    return driver.StreamGetCtx_v2 &&
           driver.StreamGetCtx_v2(NULL, &context, &green) == CUDA_SUCCESS && context == primary;
}

cuonce_status eri_visit_stream(struct eri_visit *visit, cuonce_stream stream)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's own macros */
    if (!stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD)
        return CUONCE_OK;
    CUcontext wanted;
    ERI_PASS(open_driver());
    ERI_PASS(context_of(stream, &wanted));
    ERI_PASS(DRIVER(CtxGetCurrent, &visit->home));
    if (visit->home == wanted || (visit->home && is_in_green_context_of(wanted)))
        return CUONCE_OK;
    ERI_PASS(DRIVER(CtxSetCurrent, wanted));
    visit->switched = true;
    return CUONCE_OK;
}

cuonce_status eri_end_visit(const struct eri_visit *visit)
{
    return visit->switched ? DRIVER(CtxSetCurrent, visit->home) : CUONCE_OK;
}

static enum eri_node kind_of(CUgraphNodeType type)
{
    switch (type) {
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
        return ERI_ALLOCATION;
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
    case CU_GRAPH_NODE_TYPE_HOST:
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
        return ERI_NOT_FOR_A_BODY;
    default:
        return ERI_FIT_FOR_A_BODY;
    }
}

cuonce_status eri_node_kind(CUgraphNode node, enum eri_node *kind)
{
    CUgraphNodeType type;
    ERI_PASS(open_driver());
    ERI_PASS(DRIVER(GraphNodeGetType, node, &type));
    *kind = kind_of(type);
    return CUONCE_OK;
}
