/* The hooks that nvcc's objects call as they load, and what they register. */
#include "model.h"

#include <stdlib.h>
#include <string.h>

struct entry {
    struct entry *next;
    const void *address;
    const char *name;
    size_t size; /* 0 for a kernel */
};

struct module {
    void *handle; /* nvcc's code is given its address */
    struct module *next;
    struct entry *entries;
    bool registered, refused;
};

static struct module *modules;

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

void **__cudaRegisterFatBinary(void *image)
{
    struct module *const module = zeroed(sizeof *module);
    module->handle = image;
    lock();
    module->next = modules;
    modules = module;
    unlock();
    return &module->handle;
}

static struct module **link_to(void **handle)
{
    struct module **link = &modules;
    while (&(*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

static void add_entry(void **handle, const void *address, const char *name, size_t size)
{
    struct entry *const entry = zeroed(sizeof *entry);
    lock();
    struct module *const module = *link_to(handle);
    *entry = (struct entry){module->entries, address, name, size};
    module->entries = entry;
    module->refused |= strstr(name, "built_for_another_gpu") != NULL;
    unlock();
}

void __cudaRegisterVar(void **handle, const char *symbol, const char *address, const char *name,
                       int external, size_t size, int constant, int global)
{
    (void)address, (void)external, (void)constant, (void)global;
    add_entry(handle, symbol, name, size);
}

void __cudaRegisterFunction(void **handle, const char *kernel, const char *address,
                            const char *name, int limit, const uint3 *thread, const uint3 *block,
                            const dim3 *block_size, const dim3 *grid_size, const int *warp_size)
{
    (void)address, (void)limit, (void)thread, (void)block, (void)block_size, (void)grid_size,
        (void)warp_size;
    add_entry(handle, kernel, name, 0);
}

void __cudaRegisterFatBinaryEnd(void **handle)
{
    lock();
    (*link_to(handle))->registered = true;
    unlock();
}

void __cudaUnregisterFatBinary(void **handle)
{
    lock();
    struct module **const link = link_to(handle), *const module = *link;
    *link = module->next;
    finish_all(NULL);
    free_blocks(NULL, module);
    unlock();
    for (struct entry *entry = module->entries, *next; entry; entry = next) {
        next = entry->next;
        free(entry);
    }
    free(module);
}

static const struct entry *find(const void *address, const struct module **owner)
{
    for (const struct module *module = modules; module; module = module->next)
        for (const struct entry *entry = module->entries; entry && module->registered;
             entry = entry->next)
            if (entry->address == address) {
                *owner = module;
                return entry;
            }
    return NULL;
}

int symbol_address(CUcontext context, void **address, const void *symbol)
{
    const struct module *module;
    const struct entry *const entry = find(symbol, &module);
    if (!entry || entry->size == 0)
        return cudaErrorInvalidSymbol;
    if (module->refused)
        return cudaErrorNoKernelImageForDevice;
    *address = variable_in(context->storage, module, symbol, entry->size);
    return 0;
}

int launch(const void *kernel, void **arguments, CUstream stream)
{
    const struct module *module;
    const struct entry *const entry = find(kernel, &module);
    if (!entry)
        return cudaErrorInvalidDeviceFunction;
    if (module->refused)
        return cudaErrorNoKernelImageForDevice;
    PASS(resolve(&stream));
    if (stream->context->storage != current->storage)
        return cudaErrorInvalidResourceHandle;
    struct probe probe = {.nanoseconds = 1000};
    if (strstr(entry->name, "probe")) {
        void *address;
        memcpy(&probe, arguments[0], sizeof probe);
        PASS(symbol_address(current, &address, probe.symbol));
        probe.symbol = address;
    }
    if (strstr(entry->name, "crash"))
        current->storage->poison = cudaErrorIllegalAddress;
    return run_kernel(&probe, stream);
}
