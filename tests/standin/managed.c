/* Managed memory where concurrentManagedAccess is 0: the host faults on it while a kernel runs. */
#include "model.h"

#include <sys/mman.h>

bool concurrent_managed_access = true;

static struct mapping {
    bool live;
    void *address;
    size_t size;
} mappings[256];
static size_t mappings_used;
static uint64_t kernels_end; /* 0 once all are known to have ended */

void standin_set_concurrent_managed_access(bool allowed)
{
    lock();
    concurrent_managed_access = allowed;
    unlock();
}

static void protect(int access)
{
    FOR_EACH_LIVE (mapping, mappings) {
        if (mprotect(mapping->address, mapping->size, access) != 0)
            undefined("managed memory could not be protected");
    }
}

void open_managed(void)
{
    protect(PROT_READ | PROT_WRITE);
}

void close_managed(uint64_t time)
{
    if (time >= kernels_end)
        kernels_end = 0;
    else
        protect(PROT_NONE);
}

void note_kernel(uint64_t end)
{
    kernels_end = later(kernels_end, end);
    close_managed(0);
}

void *map_exclusive(size_t size)
{
    void *const address =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address == MAP_FAILED)
        undefined("out of memory");
    *FREE_ITEM(mappings) = (struct mapping){true, address, size};
    close_managed(0);
    return address;
}

void unmap_exclusive(void *address)
{
    FOR_EACH_LIVE (mapping, mappings) {
        if (mapping->address == address) {
            munmap(address, mapping->size);
            mapping->live = false;
        }
    }
}
