/* The bytes that variables have when their module is loaded into a context. */
#include "model.h"

#include <stdlib.h>
#include <string.h>

static struct initialiser {
    struct initialiser *next;
    const void *symbol;
    const void *target; /* if not null, the value is this variable's address */
    size_t size;
    unsigned char bytes[];
} *initialisers;

static struct initialiser **link_to(const void *symbol)
{
    struct initialiser **link = &initialisers;
    while (*link && (*link)->symbol != symbol)
        link = &(*link)->next;
    return link;
}

void forget_initialiser(const void *symbol)
{
    struct initialiser **const link = link_to(symbol), *const old = *link;
    if (old)
        *link = old->next;
    free(old);
}

void add_initialiser(const void *symbol, const void *bytes, size_t size, const void *target)
{
    forget_initialiser(symbol);
    struct initialiser *const added = zeroed(sizeof *added + size);
    *added = (struct initialiser){initialisers, symbol, target, size};
    memcpy(added->bytes, bytes, size);
    initialisers = added;
}

void standin_initialise(const void *symbol, const void *bytes, size_t size)
{
    lock();
    add_initialiser(symbol, bytes, size, NULL);
    unlock();
}

void standin_initialise_pointer(const void *symbol, const void *target)
{
    lock();
    add_initialiser(symbol, &target, sizeof target, target);
    unlock();
}

void initialise(const struct entry *variable, CUcontext storage, void *address)
{
    const struct initialiser *const found = *link_to(variable->address);
    if (!found)
        return;
    if (found->size > variable->size)
        undefined("an initialiser is larger than its variable");
    memcpy(bytes_at(address), found->bytes, found->size);
    if (!found->target)
        return;
    const struct entry *const target = find_entry(found->target);
    void *value;
    if (!target || variable_address(target, storage, &value) != 0)
        undefined("an initialiser points to no variable");
    memcpy(bytes_at(address), &value, sizeof value);
}
