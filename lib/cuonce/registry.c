#include "registry.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

struct cuonce_pin {
    struct cuonce_pin *next;
    uint64_t serial;
    void *handle;
    char path[];
};

cuonce_group *cuonce_groups;

static const char *path_of(const cuonce_binary *binary)
{
    Dl_info info;
    void *found;
    if (!dladdr1(binary, &info, &found, RTLD_DL_LINKMAP))
        return NULL;
    const struct link_map *const map = found;
    return *map->l_name ? map->l_name : NULL;
}

void cuonce_lock_for_linking(cuonce_binary *binary, void (*unlink)(cuonce_binary *))
{
    static uint64_t last_serial;
    const bool first = !binary->own.unlink;
    const char *const path = first ? path_of(binary) : NULL;
    cuonce_guard_fork();
    cuonce_lock();
    if (!first)
        return;
    binary->own.unlink = unlink;
    binary->own.path = path;
    binary->own.serial = ++last_serial;
}

#define REMOVE_IF(list, condition)                                              \
    for (__typeof__(list) *link = &(list), record; (record = *link) != NULL;) { \
        if (condition)                                                          \
            *link = record->own.next;                                           \
        else                                                                    \
            link = &record->own.next;                                           \
    }

void cuonce_unregister(const cuonce_binary *binary)
{
    REMOVE_IF(cuonce_groups, record->binary == binary)
    for (cuonce_group *group = cuonce_groups; group; group = group->own.next) {
        REMOVE_IF(group->own.inits, record->binary == binary)
        REMOVE_IF(group->own.constants, record->binary == binary)
        group->own.last_constant = NULL;
        for (cuonce_constant *constant = group->own.constants; constant;
             constant = constant->own.next) {
            REMOVE_IF(constant->own.copies, record->file->binary == binary)
            group->own.last_constant = constant;
        }
        uint32_t pending = 0;
        for (const cuonce_init *init = group->own.inits; init; init = init->own.next)
            pending += !init->own.done;
        STORE(group->own.inits_pending, pending, RELEASE);
    }
}

cuonce_status cuonce_check_linked(const cuonce_binary *binary)
{
    if (!binary || LOAD(binary->own.linked, ACQUIRE))
        return CUONCE_OK;
    return cuonce_fail(
        CUONCE_TOO_EARLY,
        "the program or library is still loading; call from main or later, not from a constructor");
}

cuonce_status cuonce_pin(struct cuonce_pin **pins, const cuonce_binary *binary,
                         enum cuonce_reach *reach)
{
    /* While it loads, its fills may read what is not initialised yet. And dlopen would wait for its
       constructors, which may be waiting for this thread. */
    const bool settled = !binary->own.leaving && LOAD(binary->own.linked, ACQUIRE) &&
                         LOAD(binary->own.unregistered, ACQUIRE) == 0;
    *reach = settled ? REACH_YES : REACH_NO;
    if (!settled || !binary->own.path)
        return CUONCE_OK;
    for (const struct cuonce_pin *pin = *pins; pin; pin = pin->next)
        if (pin->serial == binary->own.serial)
            return CUONCE_OK;

    const size_t size = strlen(binary->own.path) + 1;
    struct cuonce_pin *const pin = cuonce_allocate(sizeof *pin + size, _Alignof(struct cuonce_pin));
    if (!pin)
        return CUONCE_NO_MEMORY;
    pin->next = *pins;
    pin->serial = binary->own.serial;
    memcpy(pin->path, binary->own.path, size);
    *pins = pin;
    /* If the binary unloads meanwhile, the next walk does not meet its serial number. */
    pin->handle = UNLOCKED(dlopen(pin->path, RTLD_LAZY | RTLD_NOLOAD));
    *reach = REACH_AGAIN;
    return CUONCE_OK;
}

void cuonce_unpin(struct cuonce_pin *pins)
{
    while (pins) {
        struct cuonce_pin *const pin = pins;
        pins = pin->next;
        if (pin->handle)
            dlclose(pin->handle);
        free(pin);
    }
}
