/* What a binary's constructors and destructors call. Linking allocates nothing and cannot fail. */
#include "site.h"

static void unlink_binary(cuonce_binary *binary)
{
    CALL(call, binary);
    binary->own.leaving = true;
    /* The program itself unloads only at exit. */
    cuonce_exiting |= !binary->own.path;
    if (cuonce_exiting)
        return;
    /* The loader's lock keeps the other groups on the list meanwhile. */
    for (cuonce_group *group = cuonce_groups; group; group = group->own.next)
        cuonce_vacate(&call, group, binary);
    cuonce_unregister(binary);
}

static void finish_linking(cuonce_group *group)
{
    group->own.epoch++;
    STORE(group->own.prepared, false, RELAXED);
    FOR_EACH_SITE (site, group) {
        cuonce_disturb(site);
    }
    cuonce_unlock();
}

void cuonce_link_group(cuonce_group *group)
{
    cuonce_lock_for_linking(group->binary, unlink_binary);
    /* Two binaries that define one public record both bring the first one's. */
    if (!group->own.listed) {
        group->own.listed = true;
        group->own.next = cuonce_groups;
        cuonce_groups = group;
    }
    finish_linking(group);
}

void cuonce_link_constant(cuonce_constant *constant)
{
    cuonce_group *const group = constant->group;
    cuonce_lock_for_linking(constant->binary, unlink_binary);
    if (!constant->own.listed) {
        constant->own.listed = true;
        *(group->own.last_constant ? &group->own.last_constant->own.next : &group->own.constants) =
            constant;
        group->own.last_constant = constant;
    }
    finish_linking(group);
}

void cuonce_link_copy(cuonce_copy *copy)
{
    cuonce_constant *const constant = copy->constant;
    cuonce_lock_for_linking(copy->file->binary, unlink_binary);
    /* With -rdc, each file of a binary brings the same copy. */
    const cuonce_copy *const last = constant->own.copies;
    if (!last || last->symbol != copy->symbol || (copy->mark && !last->mark)) {
        copy->own.next = constant->own.copies;
        constant->own.copies = copy;
    }
    finish_linking(constant->group);
}

void cuonce_link_init(cuonce_init *init)
{
    cuonce_lock_for_linking(init->binary, unlink_binary);
    cuonce_init **link = &init->group->own.inits;
    while (*link)
        link = &(*link)->own.next;
    *link = init;
    __atomic_add_fetch(&init->group->own.inits_pending, 1, __ATOMIC_RELAXED);
    finish_linking(init->group);
}
