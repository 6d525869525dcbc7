/* Device memory: allocations, and each context's copy of each variable. */
#include "model.h"

#include <stdlib.h>

static struct block *blocks;

struct block *block_at(const void *address, size_t size)
{
    for (struct block *block = blocks; block; block = block->next) {
        const uintptr_t offset = (uintptr_t)address - (uintptr_t)block->bytes;
        if (offset < block->size && size <= block->size - offset)
            return block;
    }
    return NULL;
}

static struct block *add_block(CUcontext context, size_t size)
{
    static unsigned long long last_id;
    struct block *const block = zeroed(sizeof *block + size);
    block->next = blocks;
    block->context = context;
    block->id = ++last_id;
    block->size = size;
    return blocks = block;
}

static void remove_block(struct block **link)
{
    struct block *const block = *link;
    *link = block->next;
    live_objects -= !block->module;
    free(block);
}

int allocate(void **address, size_t size)
{
    PASS(check_unsafe_call());
    *address = add_block(current->storage, size)->bytes;
    live_objects++;
    return 0;
}

int deallocate(const void *address)
{
    PASS(check_unsafe_call());
    if (!address)
        return 0;
    struct block **link = &blocks;
    while (*link && (*link)->bytes != address)
        link = &(*link)->next;
    if (!*link || (*link)->module)
        undefined("memory was freed that is not allocated");
    finish_all((*link)->context);
    remove_block(link);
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

unsigned char *variable_in(CUcontext context, const struct module *module, const void *symbol,
                           size_t size)
{
    struct block *block = blocks;
    while (block && !(block->symbol == symbol && block->context == context))
        block = block->next;
    if (!block) {
        block = add_block(context, size);
        block->symbol = symbol;
        block->module = module;
    }
    return block->bytes;
}
