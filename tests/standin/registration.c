/* The hooks that nvcc's objects call as they load, and as they launch with <<<>>>. */
#include "model.h"

EXPORT void **__cudaRegisterFatBinary(void *image);
EXPORT void __cudaRegisterFatBinaryEnd(void **handle);
EXPORT void __cudaUnregisterFatBinary(void **handle);
EXPORT void __cudaRegisterVar(void **handle, const char *symbol, const char *address,
                              const char *name, int external, size_t size, int constant,
                              int global);
EXPORT void __cudaRegisterFunction(void **handle, const char *kernel, const char *address,
                                   const char *name, int limit, const uint3 *thread,
                                   const uint3 *block, const dim3 *block_size,
                                   const dim3 *grid_size, const int *warp_size);
EXPORT char __cudaInitModule(void **handle);
EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared,
                                            cudaStream_t stream);
EXPORT cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
                                              cudaStream_t *stream);

void **__cudaRegisterFatBinary(void *image)
{
    lock();
    struct module *const module = add_module();
    module->handle = image;
    unlock();
    return &module->handle;
}

void __cudaRegisterVar(void **handle, const char *symbol, const char *address, const char *name,
                       int external, size_t size, int constant, int global)
{
    (void)address, (void)external, (void)global;
    lock();
    add_entry(module_of(handle), symbol, name, size, constant);
    unlock();
}

void __cudaRegisterFunction(void **handle, const char *kernel, const char *address,
                            const char *name, int limit, const uint3 *thread, const uint3 *block,
                            const dim3 *block_size, const dim3 *grid_size, const int *warp_size)
{
    (void)address, (void)limit, (void)thread, (void)block, (void)block_size, (void)grid_size,
        (void)warp_size;
    lock();
    add_entry(module_of(handle), kernel, name, 0, false);
    unlock();
}

void __cudaRegisterFatBinaryEnd(void **handle)
{
    const bool in_time = !registers_too_late();
    lock();
    module_of(handle)->registered = in_time;
    unlock();
}

void __cudaUnregisterFatBinary(void **handle)
{
    lock();
    unload(handle);
    unlock();
}

char __cudaInitModule(void **handle)
{
    (void)handle;
    undefined("__managed__ variables are not modelled");
}

static _Thread_local struct configuration {
    dim3 grid, block;
    size_t shared;
    cudaStream_t stream;
} pushed;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream)
{
    pushed = (struct configuration){grid, block, shared, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
                                       cudaStream_t *stream)
{
    *grid = pushed.grid;
    *block = pushed.block;
    *shared = pushed.shared;
    *stream = pushed.stream;
    return cudaSuccess;
}
