/* Modules: a .cu file's, or a PTX text's, variables and kernels. Each is loaded into a context when
   one of them is first looked up or launched there. */
#include "model.h"

#include <stdlib.h>
#include <string.h>

static struct module *modules;
static uint64_t loads;
static unsigned chosen_module;

void standin_choose_module(unsigned nth)
{
    lock();
    chosen_module = nth;
    unlock();
}

uint64_t standin_module_loads(void)
{
    lock();
    const uint64_t count = loads;
    unlock();
    return count;
}

struct module *add_module(void)
{
    struct module *const module = zeroed(sizeof *module);
    module->next = modules;
    return modules = module;
}

static struct module **link_to(const void *handle)
{
    struct module **link = &modules;
    while (*link && &(*link)->handle != handle)
        link = &(*link)->next;
    if (!*link)
        undefined("an unloaded module or library was used");
    return link;
}

struct module *module_of(const void *handle)
{
    return *link_to(handle);
}

struct entry *entry_named(const struct module *module, const char *name, size_t length)
{
    struct entry *entry = module->entries;
    while (entry && (strncmp(entry->name, name, length) != 0 || entry->name[length]))
        entry = entry->next;
    return entry;
}

/* A constant follows the one before it. Its alignment is not registered, so the size stands in. */
void add_entry(struct module *module, const void *address, const char *name, size_t size,
               bool constant)
{
    for (const struct entry *entry = module->entries; entry; entry = entry->next)
        if (entry->address == address)
            return;
    struct entry *const entry = zeroed(sizeof *entry + strlen(name) + 1);
    *entry = (struct entry){module->entries, module, address ? address : entry, size, constant, 0};
    memcpy(entry->name, name, strlen(name) + 1);
    if (constant) {
        const size_t alignment = (size | 8) & -(size | 8);
        entry->offset = (module->constant_bytes + alignment - 1) & -alignment;
        module->constant_bytes = entry->offset + size;
    }
    module->entries = entry;
    module->refused |= strstr(name, "built_for_another_gpu") != NULL;
}

bool constants_cover(const struct module *module, size_t offset, size_t size)
{
    size_t end = offset + size;
    for (const struct entry *entry = module->entries; entry; entry = entry->next)
        if (entry->constant && entry->offset < end && end <= entry->offset + entry->size)
            end = entry->offset;
    return end <= offset;
}

int load(const struct module *module, CUcontext storage)
{
    if (module->refused)
        return cudaErrorNoKernelImageForDevice;
    if (!find_storage(storage, module, NULL)) {
        const struct block *const block =
            add_storage(storage, module, NULL, module->constant_bytes);
        for (const struct entry *entry = module->entries; entry; entry = entry->next)
            if (entry->constant)
                initialise(entry, storage, block->address + entry->offset);
        loads++;
    }
    return 0;
}

int unload(const void *handle)
{
    if (module_of(handle)->launched || !module_of(handle)->registered)
        finish_all(module_of(handle)->context);
    struct module **const link = link_to(handle), *const module = *link;
    *link = module->next;
    free_blocks(NULL, module);
    for (struct entry *entry = module->entries, *next; entry; entry = next) {
        next = entry->next;
        forget_initialiser(entry->address);
        free(entry);
    }
    free(module);
    return 0;
}

void unload_modules_of(CUcontext context)
{
    for (struct module *module = modules, *next; module; module = next) {
        next = module->next;
        if (module->context == context)
            unload(&module->handle);
    }
}

/* Counts down `*nth` over the modules that have it, the last registered first. */
static struct entry *find_nth(const void *address, unsigned *nth)
{
    for (const struct module *module = modules; module; module = module->next)
        for (struct entry *entry = module->entries; entry && module->registered;
             entry = entry->next)
            if ((entry->address == address || entry == address) && (*nth)-- == 0)
                return entry;
    return NULL;
}

struct entry *find_entry(const void *address)
{
    for (unsigned nth = chosen_module;;) {
        const unsigned before = nth;
        struct entry *const entry = find_nth(address, &nth);
        if (entry || nth == before)
            return entry;
    }
}

int variable_address(const struct entry *entry, CUcontext storage, void **address)
{
    const struct module *const module = entry->module;
    storage = module->context ? module->context : storage;
    PASS(load(module, storage));
    const struct block *block = find_storage(storage, module, entry->constant ? NULL : entry);
    if (!block) {
        block = add_storage(storage, module, entry, entry->size);
        initialise(entry, storage, block->address);
    }
    *address = block->address + entry->offset;
    return 0;
}

int symbol_address(void **address, size_t *size, const void *symbol)
{
    const struct entry *const entry = find_entry(symbol);
    if (!entry || entry->size == 0)
        return cudaErrorInvalidSymbol;
    if (size)
        *size = entry->size;
    return variable_address(entry, current->storage, address);
}

/* A file or a library has a CUmodule in each context: the block of its constants there. */
int module_handle(CUmodule *handle, const struct module *module, CUcontext storage)
{
    PASS(load(module, module->context ? module->context : storage));
    *handle = module->context ? (void *)&module_of(&module->handle)->handle
                              : (void *)find_storage(storage, module, NULL);
    return 0;
}

int global_named(CUdeviceptr *address, size_t *size, const void *handle, const char *name)
{
    PASS(usable(NULL));
    const struct block *const loaded = storage_by_handle(handle);
    const struct module *const module = loaded ? loaded->module : module_of(handle);
    CUcontext storage = loaded            ? loaded->context
                        : module->context ? module->context
                                          : current->storage;
    PASS(load(module, storage));
    const struct entry *const entry = entry_named(module, name, strlen(name));
    if (!entry || entry->size == 0)
        return CUDA_ERROR_NOT_FOUND;
    void *found;
    PASS(variable_address(entry, storage, &found));
    if (size)
        *size = entry->size;
    if (address)
        *address = (CUdeviceptr)found;
    return 0;
}
