/* The memory that CUDA knows of: allocations, pinned ranges, and each context's variables. */
#include "model.h"

#include <stdlib.h>

/* Set in every device address, so that the host faults on one as it does on real CUDA. */
#define DEVICE_BIT ((uintptr_t)1 << 55)

static struct block *blocks;

void *pointer(CUdeviceptr address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

unsigned char *bytes_at(const void *address)
{
    return pointer((uintptr_t)address & ~DEVICE_BIT);
}

struct block *block_at(const void *address, size_t size)
{
    for (struct block *block = blocks; block; block = block->next) {
        const uintptr_t offset = (uintptr_t)address - (uintptr_t)block->address;
        if (offset < block->size && size <= block->size - offset)
            return block;
    }
    return NULL;
}

bool is_device_address(const void *address)
{
    return (uintptr_t)address & DEVICE_BIT;
}

void check_device_range(const void *address, size_t size)
{
    const struct block *const block = block_at(address, size);
    if (!block)
        undefined("an access to memory that the device does not have");
    const size_t offset = (uintptr_t)address - (uintptr_t)block->address;
    if (block->module && !block->symbol && !constants_cover(block->module, offset, size))
        undefined("an access to the padding between constants");
}

static struct block *add_block(CUcontext context, enum memory kind, size_t size)
{
    static unsigned long long last_id;
    const bool on_device = kind == DEVICE || kind == OF_A_GRAPH;
    struct block *const block = zeroed(sizeof *block + (kind == REGISTERED ? 0 : size));
    block->next = blocks;
    block->context = context;
    block->kind = kind;
    block->id = ++last_id;
    block->size = size;
    block->address = pointer((uintptr_t)block->bytes | (on_device ? DEVICE_BIT : 0));
    return blocks = block;
}

static void remove_block(struct block **link)
{
    struct block *const block = *link;
    *link = block->next;
    live_objects -= !block->module;
    if (block->exclusive)
        unmap_exclusive(block->address);
    free(block);
}

int allocate(void **address, enum memory kind, size_t size)
{
    PASS(usable(NULL));
    PASS(check_unsafe_call());
    struct block *const block = add_block(current->storage, kind, size);
    block->exclusive = kind == MANAGED && !concurrent_managed_access;
    if (block->exclusive)
        block->address = map_exclusive(size);
    *address = block->address;
    live_objects++;
    return 0;
}

void *reserve_for_graph(size_t size)
{
    live_objects++;
    return add_block(current->storage, OF_A_GRAPH, size)->address;
}

int pin(void *address, size_t size)
{
    PASS(usable(NULL));
    if (block_at(address, 1))
        return cudaErrorHostMemoryAlreadyRegistered;
    add_block(current->storage, REGISTERED, size)->address = address;
    live_objects++;
    return 0;
}

static struct block **link_to_allocation(const void *address)
{
    struct block **link = &blocks;
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    if (!*link || (*link)->module)
        undefined("memory was freed that is not allocated");
    return link;
}

int deallocate(const void *address)
{
    PASS(check_unsafe_call());
    if (!address)
        return 0;
    finish_all((*link_to_allocation(address))->context);
    remove_block(link_to_allocation(address));
    return 0;
}

void free_blocks(CUcontext context, const struct module *module)
{
    for (struct block **link = &blocks; *link;) {
        if (module ? (*link)->module == module : (*link)->context == context)
            remove_block(link);
        else
            link = &(*link)->next;
    }
}

struct block *find_storage(CUcontext context, const struct module *module, const void *symbol)
{
    struct block *block = blocks;
    while (block &&
           !(block->module == module && block->symbol == symbol && block->context == context))
        block = block->next;
    return block;
}

struct block *add_storage(CUcontext context, const struct module *module, const void *symbol,
                          size_t size)
{
    struct block *const block = add_block(context, DEVICE, size);
    block->symbol = symbol;
    block->module = module;
    return block;
}

const struct block *storage_by_handle(const void *handle)
{
    const struct block *block = blocks;
    while (block && block != handle)
        block = block->next;
    return block;
}
