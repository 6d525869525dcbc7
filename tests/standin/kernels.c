/* Kernels, their handles and their launches. A cudaKernel_t is the kernel's entry in its module,
   and a CUfunction is an empty block of that entry in one context. */
#include "runtime.h"

#include <string.h>

/* Takes a stub or either handle, for a use in that context. */
static int load_kernel(const struct entry **entry, const void *kernel, CUcontext storage)
{
    *entry = find_entry(kernel);
    const struct block *const function = *entry ? NULL : storage_by_handle(kernel);
    if (function)
        *entry = function->symbol;
    if (!*entry || (*entry)->size != 0)
        return cudaErrorInvalidDeviceFunction;
    CUcontext home = function ? function->context : (*entry)->module->context;
    if (home && home != storage)
        return cudaErrorInvalidResourceHandle;
    return load((*entry)->module, storage);
}

static int as_handle(CUkernel *handle, struct entry *entry, int error_if_none)
{
    if (!entry || entry->size != 0)
        return error_if_none;
    *handle = (void *)entry;
    return 0;
}

int kernel_named(CUkernel *handle, const void *library, const char *name)
{
    const struct block *const loaded = storage_by_handle(library);
    const struct module *const module = loaded ? loaded->module : module_of(library);
    return as_handle(handle, entry_named(module, name, strlen(name)), CUDA_ERROR_NOT_FOUND);
}

static int function_in(CUfunction *function, const void *kernel, CUcontext storage)
{
    const struct entry *entry;
    PASS(load_kernel(&entry, kernel, storage));
    struct block *const block = find_storage(storage, entry->module, entry);
    *function = (void *)(block ? block : add_storage(storage, entry->module, entry, 0));
    return 0;
}

int function_of(CUfunction *function, const void *kernel)
{
    PASS(usable(NULL));
    return function_in(function, kernel, current->storage);
}

int function_named(CUfunction *function, const void *module, const char *name)
{
    CUkernel kernel;
    PASS(kernel_named(&kernel, module, name));
    const struct block *const loaded = storage_by_handle(module);
    CUcontext home = loaded ? loaded->context : module_of(module)->context;
    return home ? function_in(function, kernel, home) : CUDA_ERROR_INVALID_HANDLE;
}

int module_of_function(CUmodule *module, CUfunction function)
{
    const struct block *const block = storage_by_handle(function);
    if (!block)
        undefined("cuFuncGetModule was given something that is no live CUfunction");
    return module_handle(module, block->module, block->context);
}

static const struct entry *probed_variable(const void *symbol, const struct entry *kernel)
{
    if (!symbol)
        return entry_named(kernel->module, kernel->name,
                           (size_t)(strrchr(kernel->name, '_') - kernel->name));
    const struct entry *const named = find_entry(symbol);
    if (!named || named->module == kernel->module)
        return named;
    const struct entry *const own = entry_named(kernel->module, named->name, strlen(named->name));
    return own ? own : named;
}

/* Turns a probe's symbol into a device address. */
static int aim(struct probe *probe, const struct entry *kernel, CUcontext storage)
{
    if (block_at(probe->symbol, probe->size))
        return 0;
    const struct entry *const variable = probed_variable(probe->symbol, kernel);
    if (!variable)
        return cudaErrorInvalidSymbol;
    void *address;
    PASS(variable_address(variable, storage, &address));
    probe->symbol = address;
    return 0;
}

int plan_kernel(struct CUgraphNode_st *node, const void *kernel, void **arguments,
                CUcontext storage)
{
    const struct entry *entry;
    PASS(load_kernel(&entry, kernel, storage));
    entry->module->launched = true;
    *node = (struct CUgraphNode_st){.type = cudaGraphNodeTypeKernel,
                                    .probe.nanoseconds = 1000,
                                    .bumps = strstr(entry->name, "_bump") != NULL};
    if (node->bumps || strstr(entry->name, "probe")) {
        memcpy(&node->probe, arguments[0], sizeof node->probe);
        PASS(aim(&node->probe, entry, storage));
    }
    if (strstr(entry->name, "crash"))
        storage->poison = cudaErrorIllegalAddress;
    return 0;
}

int launch(const void *kernel, void **arguments, CUstream stream)
{
    PASS(usable(NULL));
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    PASS(resolve(&stream));
    if (stream->context->storage != current->storage && runtime_version() < 13000)
        return cudaErrorInvalidResourceHandle;
    struct CUgraphNode_st node;
    PASS(plan_kernel(&node, kernel, arguments, stream->context->storage));
    return run_kernel(&node, stream);
}

static int launch_grid(const void *kernel, dim3 grid, dim3 block, void **arguments, CUstream stream)
{
    const uint64_t threads = (uint64_t)block.x * block.y * block.z;
    if (kernel && (!grid.x || !grid.y || !grid.z || threads == 0 || threads > 1024))
        return runtime_version() < 13000 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue;
    return launch(kernel, arguments, stream);
}

#define LAUNCH_PARAMETERS dim3 grid, dim3 block, void **arguments, size_t shared, cudaStream_t s
#define LAUNCH ((void)shared, launch_grid(kernel, grid, block, arguments, STREAM(s)))

#pragma GCC visibility push(default)

#if CUDART_VERSION >= 13000
/* A stub asks once and keeps the answer, so this is neither counted nor made to fail. */
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stub);
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stub)
{
    start_cuda();
    lock();
    return leave(as_handle(kernel, find_entry(stub), cudaErrorInvalidDeviceFunction));
}
#endif

// clang-format off
TWINS(cudaLaunchKernel, _ptsz, (const void *kernel, LAUNCH_PARAMETERS), LAUNCH)
TWINS(cudaLaunchCooperativeKernel, _ptsz, (const void *kernel, LAUNCH_PARAMETERS), LAUNCH)
TWINS(cudaLaunchKernelExC, _ptsz, (const cudaLaunchConfig_t *config, const void *kernel, void **arguments),
    config ? launch_grid(kernel, config->gridDim, config->blockDim, arguments, STREAM(config->stream))
           : cudaErrorInvalidValue)
#if CUDART_VERSION >= 13000
TWINS_AS("cudaLaunchKernel", __cudaLaunchKernel, _ptsz, (cudaKernel_t kernel, LAUNCH_PARAMETERS), LAUNCH)
#endif

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func)
    IN_CONTEXT((*attr = (struct cudaFuncAttributes){.maxThreadsPerBlock = 1024},
                load_kernel(&(const struct entry *){NULL}, func, current->storage)))
cudaError_t cudaGetFuncBySymbol(cudaFunction_t *functionPtr, const void *symbolPtr)
    IN_CONTEXT(function_of(functionPtr, symbolPtr))
#if CUDART_VERSION >= 12010
cudaError_t cudaGetKernel(cudaKernel_t *kernelPtr, const void *entryFuncAddr)
    PLAIN(as_handle(kernelPtr, find_entry(entryFuncAddr), cudaErrorInvalidDeviceFunction))
#endif

#pragma GCC visibility pop
