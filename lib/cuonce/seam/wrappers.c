/* The launch hook's wrappers. This file is linked into the user's binary, whose calls of each
   function in functions.h the linker sends to __wrap_NAME; __real_NAME is CUDA's.

   It is one object, so that any of those calls brings the constructors along. It serves any runtime
   from 12.0 on, so it names no type that is newer. */
#include "../launch/seam.h"

#ifndef CUONCE_NO_LAUNCH_HOOK
#include "functions.h"

#include <cuda_runtime_api.h>

CUONCE_BINARY_;

static const struct cuonce_seam *seam;

/* All that a process with no copies pays. */
static inline bool is_watching(void)
{
    return LOAD(cuonce_this_binary.watching, ACQUIRE);
}

/* ---- Loading. The loader runs one constructor at a time. ---- */

static enum { NO_TRIAL, TRIAL_LAUNCHED, TRIAL_SEEN } trial;

/* The module that CUDA is registering. */
static struct {
    const void **stubs;
    size_t count, room;
    const void *key;
} registering;

static void note_stub(const void *stub)
{
    if (registering.count == registering.room) {
        registering.room = 2 * registering.room + 64;
        registering.stubs = (const void **)realloc( // NOLINT(*-suspicious-realloc-usage)
            (void *)registering.stubs, registering.room * sizeof stub);
        if (!registering.stubs) {
            fputs("cuonce: the launch hook is out of memory for a file's kernels\n", stderr);
            abort();
        }
    }
    registering.stubs[registering.count++] = stub;
}

static void end_module(void)
{
    if (registering.key)
        seam->registered(&cuonce_this_binary, registering.key, registering.stubs,
                         registering.count);
    free((void *)registering.stubs);
    memset(&registering, 0, sizeof registering);
}

static void try_launch(void (*launch)(void), const char *file)
{
    trial = TRIAL_LAUNCHED;
    launch();
    if (trial != TRIAL_SEEN) {
        fprintf(stderr,
                "cuonce: the launches of %s bypass the launch hook, so its kernels could read "
                "constants before their upload; link with all of libcuonce's flags, and with a "
                "libcuonce that knows this CUDA toolkit, or compile with -DCUONCE_NO_LAUNCH_HOOK "
                "and call cuonce_ensure before each launch\n",
                file);
        abort();
    }
    trial = NO_TRIAL;
}

/* ---- Launches ---- */

/* A kernel that must not run is launched as null. CUDA then leaves an error for cudaGetLastError,
   which is all that a <<<>>> launch can report. `call` uses `runs`. */
#define SERVE(given, null_stream, begin, call)                                       \
    {                                                                                \
        bool runs = true;                                                            \
        if (!is_watching())                                                          \
            return call;                                                             \
        if (RARELY(trial != NO_TRIAL))                                               \
            return trial = TRIAL_SEEN, cudaSuccess;                                  \
        struct cuonce_launch launch = {(given) ? (given) : null_stream, NULL, NULL}; \
        runs = begin;                                                                \
        const cudaError_t error = call;                                              \
        if (launch.lanes || launch.announced)                                        \
            seam->end_launch(&launch);                                               \
        return error;                                                                \
    }

#define WRAP_LAUNCH(wrap, real, when, null_stream)                                               \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t,                                               \
                    (const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared, \
                     cudaStream_t stream))                                                       \
    SERVE(stream, null_stream, seam->begin_launch(&launch, &cuonce_this_binary, kernel),         \
          real(runs ? kernel : NULL, grid, block, arguments, shared, stream))

#define WRAP_LAUNCH_EX(wrap, real, when, null_stream)                                         \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t,                                            \
                    (const cudaLaunchConfig_t *config, const void *kernel, void **arguments)) \
    SERVE(config ? config->stream : NULL, null_stream,                                        \
          seam->begin_launch(&launch, &cuonce_this_binary, kernel),                           \
          real(config, runs ? kernel : NULL, arguments))

#define WRAP_REPLAY(wrap, real, when, null_stream)                                               \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t, (cudaGraphExec_t graph, cudaStream_t stream)) \
    SERVE(stream, null_stream, seam->begin_replay(&launch, &cuonce_this_binary),                 \
          real(runs ? graph : NULL, stream))

/* From CUDA 13 on, nvcc's stubs launch by such a handle. */
struct CUkern_st;

#define WRAP_GET_HANDLE(wrap, real, when, tag)                                               \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t, (struct tag * *handle, const void *stub)) \
    {                                                                                        \
        if (RARELY(trial != NO_TRIAL))                                                       \
            return cudaSuccess;                                                              \
        const cudaError_t error = real(handle, stub);                                        \
        if (error == cudaSuccess && is_watching())                                           \
            seam->gave_handle(&cuonce_this_binary, *handle, stub);                           \
        return error;                                                                        \
    }

/* ---- Graphs' kernel nodes. A node that must not be made gets null parameters. ---- */

/* The start of cudaGraphNodeParams, which came with CUDA 12.2. */
struct node_parameters {
    int type, reserved[3];
    const void *kernel;
};

static const void *kernel_node(const void *parameters)
{
    const struct cudaKernelNodeParams *const node = (const struct cudaKernelNodeParams *)parameters;
    return !node || !is_watching() || seam->add_to_graph(&cuonce_this_binary, node->func) ? node
                                                                                          : NULL;
}

static const void *any_node(const void *parameters)
{
    const struct node_parameters *const node = (const struct node_parameters *)parameters;
    return !node || node->type != cudaGraphNodeTypeKernel || !is_watching() ||
                   seam->add_to_graph(&cuonce_this_binary, node->kernel)
               ? node
               : NULL;
}

static bool runtime_is_13(void)
{
    int version = 0;
    return cudaRuntimeGetVersion(&version) == cudaSuccess && version >= 13000;
}

#define WRAP_ADD_KERNEL(wrap, real, when, unused)                                             \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t,                                            \
                    (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after, \
                     size_t count, const void *parameters))                                   \
    {                                                                                         \
        return real(node, graph, after, count, kernel_node(parameters));                      \
    }

/* CUDA 13 gave the old name one more parameter before the last two. Under CUDA 12 the sixth is a
   register that neither side uses. */
#define WRAP_ADD_NODE(wrap, real, when, has_edges)                                            \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t,                                            \
                    (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after, \
                     const void *fourth, const void *fifth, const void *sixth))               \
    {                                                                                         \
        return (has_edges) ? real(node, graph, after, fourth, fifth, any_node(sixth))         \
                           : real(node, graph, after, fourth, any_node(fifth), NULL);         \
    }

#define WRAP_SET_NODE(wrap, real, when, served)                                                    \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t, (cudaGraphNode_t node, const void *parameters)) \
    {                                                                                              \
        return real(node, served(parameters));                                                     \
    }

#define WRAP_SET_EXEC_NODE(wrap, real, when, served)                                       \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t,                                         \
                    (cudaGraphExec_t graph, cudaGraphNode_t node, const void *parameters)) \
    {                                                                                      \
        return real(graph, node, served(parameters));                                      \
    }

/* ---- Symbols ---- */

/* The last arguments are those of a struct cuonce_symbol_call after its symbol. */
#define USE_SYMBOL(name, call, ...)                                                              \
    {                                                                                            \
        if (is_watching()) {                                                                     \
            const struct cuonce_symbol_call use = {name, __VA_ARGS__};                           \
            const int answer = seam->use_symbol(&cuonce_this_binary, &use);                      \
            if (answer >= 0)                                                                     \
                return (cudaError_t)answer;                                                      \
            if (answer == MAKE_CUDA_OVERRUN)                                                     \
                return __real_cudaMemcpyToSymbol(name, "", SIZE_MAX, 0, cudaMemcpyHostToDevice); \
            name = answer == CALL_CUDA ? name : NULL;                                            \
        }                                                                                        \
        return call;                                                                             \
    }
#define NO_COPY NULL, NULL, 0, 0, 0, NULL, false
#define COPY_PARAMETERS size_t bytes, size_t offset, enum cudaMemcpyKind kind

#define WRAP_COPY_TO(wrap, real, when, null_stream)                                                \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t,                                                 \
                    (const void *symbol, const void *from, COPY_PARAMETERS))                       \
    USE_SYMBOL(symbol, real(symbol, from, bytes, offset, kind), COPY_TO_SYMBOL, from, NULL, bytes, \
               offset, (int)kind, null_stream, true)

#define WRAP_COPY_TO_ASYNC(wrap, real, when, null_stream)                                         \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t,                                                \
                    (const void *symbol, const void *from, COPY_PARAMETERS, cudaStream_t stream)) \
    USE_SYMBOL(symbol, real(symbol, from, bytes, offset, kind, stream), COPY_TO_SYMBOL, from,     \
               NULL, bytes, offset, (int)kind, stream ? stream : null_stream, false)

#define WRAP_COPY_FROM(wrap, real, when, null_stream)                                            \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t,                                               \
                    (void *to, const void *symbol, COPY_PARAMETERS))                             \
    USE_SYMBOL(symbol, real(to, symbol, bytes, offset, kind), COPY_FROM_SYMBOL, NULL, to, bytes, \
               offset, (int)kind, null_stream, true)

#define WRAP_COPY_FROM_ASYNC(wrap, real, when, null_stream)                                       \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t,                                                \
                    (void *to, const void *symbol, COPY_PARAMETERS, cudaStream_t stream))         \
    USE_SYMBOL(symbol, real(to, symbol, bytes, offset, kind, stream), COPY_FROM_SYMBOL, NULL, to, \
               bytes, offset, (int)kind, stream ? stream : null_stream, false)

#define WRAP_ADDRESS(wrap, real, when, unused)                                           \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t, (void **address, const void *symbol)) \
    USE_SYMBOL(symbol, real(address, symbol), SYMBOL_ADDRESS, NO_COPY)

/* `symbol` says which of a copy node's two pointers is the symbol. */
#define WRAP_ADD_COPY(wrap, real, when, symbol)                                               \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t,                                            \
                    (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after, \
                     size_t count, const void *first, const void *second, COPY_PARAMETERS))   \
    USE_SYMBOL(symbol, real(node, graph, after, count, first, second, bytes, offset, kind),   \
               SYMBOL_IN_GRAPH, NO_COPY)

#define WRAP_SET_COPY(wrap, real, when, symbol)                                         \
    DECLARE_WRAPPER(                                                                    \
        wrap, real, when, cudaError_t,                                                  \
        (cudaGraphNode_t node, const void *first, const void *second, COPY_PARAMETERS)) \
    USE_SYMBOL(symbol, real(node, first, second, bytes, offset, kind), SYMBOL_IN_GRAPH, NO_COPY)

#define WRAP_SET_EXEC_COPY(wrap, real, when, symbol)                                           \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t,                                             \
                    (cudaGraphExec_t graph, cudaGraphNode_t node, const void *first,           \
                     const void *second, COPY_PARAMETERS))                                     \
    USE_SYMBOL(symbol, real(graph, node, first, second, bytes, offset, kind), SYMBOL_IN_GRAPH, \
               NO_COPY)

#define WRAP_SYNCHRONIZE(wrap, real, when, unused)                                             \
    DECLARE_WRAPPER(wrap, real, when, cudaError_t, (void))                                     \
    {                                                                                          \
        const int answer = is_watching() ? seam->synchronize(&cuonce_this_binary) : CALL_CUDA; \
        return answer == CALL_CUDA ? real() : (cudaError_t)answer;                             \
    }

/* ---- Registration, as the toolkit's crt/host_runtime.h declares it ---- */

#define WRAP_REGISTER_KERNEL(wrap, real, when, unused)                                             \
    DECLARE_WRAPPER(wrap, real, when, void,                                                        \
                    (void **module, const char *stub, char *function, const char *name, int limit, \
                     uint3 *thread, uint3 *block, dim3 *block_size, dim3 *grid_size,               \
                     int *warp_size))                                                              \
    {                                                                                              \
        note_stub(stub);                                                                           \
        real(module, stub, function, name, limit, thread, block, block_size, grid_size,            \
             warp_size);                                                                           \
    }

#define WRAP_REGISTER_VARIABLE(wrap, real, when, unused)                                         \
    DECLARE_WRAPPER(wrap, real, when, void,                                                      \
                    (void **module, char *symbol, char *address, const char *name, int external, \
                     size_t size, int constant, int global))                                     \
    {                                                                                            \
        if (strcmp(name, "cuonce_module_key") == 0)                                              \
            registering.key = symbol;                                                            \
        else if (!constant && is_watching())                                                     \
            seam->registered_in_global_memory(symbol);                                           \
        real(module, symbol, address, name, external, size, constant, global);                   \
    }

#define WRAP_REGISTER_END(wrap, real, when, unused)          \
    DECLARE_WRAPPER(wrap, real, when, void, (void **module)) \
    {                                                        \
        real(module);                                        \
        end_module();                                        \
    }

#define WRAP_TRIAL(wrap, real, when, unused)                                          \
    DECLARE_WRAPPER(wrap, real, when, void, (void (*launch)(void), const char *file)) \
    {                                                                                 \
        try_launch(launch, file);                                                     \
    }

/* ---- The wrappers ---- */

/* A weak function is one that some runtimes lack, and then nothing calls its wrapper. */
#define ALWAYS
#define LATER __attribute__((weak))
#define DECLARE_WRAPPER(wrap, real, when, result, parameters) \
    when result real parameters;                              \
    INTERNAL __attribute__((used)) result wrap parameters;    \
    result wrap parameters
#define DEFINE_WRAPPER(name, shape, when, more) \
    WRAP_##shape(__wrap_##name, __real_##name, when, more)

#ifdef __cplusplus
extern "C" {
#endif
WRAPPED_FUNCTIONS(DEFINE_WRAPPER)
#ifdef __cplusplus
}
#endif

static int find_kernel_function(const void *stub, void **function)
{
    cudaFunction_t found = NULL;
    const cudaError_t error = __real_cudaGetFuncBySymbol(&found, stub);
    *function = found;
    if (error != cudaSuccess)
        cudaGetLastError();
    return (int)error;
}

__attribute__((constructor(101))) static void seam_loads(void)
{
    seam = cuonce_link_seam(&cuonce_this_binary, __builtin_return_address(0), find_kernel_function);
}

/* Until this has run, the binary is surely still constructing. */
__attribute__((constructor)) static void seam_has_loaded(void)
{
    seam->constructed(&cuonce_this_binary);
}

#endif
