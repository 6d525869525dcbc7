/* Attaching and detaching code that was loaded at run time. A library is on its group's list, and
   each site makes a part of it. A module is just a part in its context's site. */
#include "api.h"

static struct cuonce_attached_library **link_to_library(const cuonce_group *group,
                                                        const void *handle)
{
    struct cuonce_attached_library **link = &of_group(group)->libraries;
    while (*link && (*link)->library != handle)
        link = &(*link)->next;
    return link;
}

static cuonce_status refuse_second_attach(const struct cuonce_site *site, const void *handle)
{
    if (!*link_to_library(site->group, handle) && !cuonce_find_attached(site, handle))
        return CUONCE_OK;
    return cuonce_fail(CUONCE_MISUSE, "the code is attached already; call cuonce_detach before "
                                      "unloading it, as CUDA reuses handles");
}

/* No hook sees the part until it is listed, so a failure leaves nothing behind. */
static UNLOCKS cuonce_status locate_and_list(struct cuonce_call *call, struct cuonce_site *site,
                                             struct cuonce_part *part, const void *handle)
{
    TRY(refuse_second_attach(site, handle));
    TRY(cuonce_locate_names(call, site, part));
    if (!part->targets)
        return cuonce_fail(CUONCE_MISUSE,
                           "the code has no global with the name of one of its "
                           "constants; a static or unused one may have been left out");
    TRY(refuse_second_attach(site, handle));
    if (part->library) {
        struct cuonce_attached_library *const attached = NEW(struct cuonce_attached_library);
        if (!attached)
            return CUONCE_NO_MEMORY;
        attached->library = part->library;
        *link_to_library(site->group, handle) = attached;
    }
    part->next = site->attached;
    site->attached = part;
    cuonce_advance_epoch(site->group);
    cuonce_note_attached_code();
    cuonce_watch_launches();
    return CUONCE_OK;
}

static UNLOCKS cuonce_status add_attached_part(struct cuonce_call *call, struct cuonce_site *site,
                                               cuonce_library library, cuonce_module module)
{
    HOLD_ATTACHING(site);
    struct cuonce_part *const part = NEW(struct cuonce_part);
    if (!part)
        return CUONCE_NO_MEMORY;
    part->library = library;
    part->module = module;
    const cuonce_status status =
        locate_and_list(call, site, part, library ? (void *)library : (void *)module);
    if (status != CUONCE_OK)
        cuonce_remove_part(site, part);
    return status;
}

static UNLOCKS cuonce_status attach_to_site(struct cuonce_call *call, struct cuonce_site *site,
                                            cuonce_library library, cuonce_module module)
{
    gpu_context primary = call->context->identity.handle, back;
    FOR_EACH_CONSTANT (constant, site->group) {
        TRY(cuonce_want_binary(call, site->group, constant->binary));
    }
    cuonce_pin_wanted(call);
    TRY(cuonce_switch_to(call, primary, &back));
    const cuonce_status status = add_attached_part(call, site, library, module);
    cuonce_switch_back(call, primary, back, status); /* the end of the call tries again */
    return status;
}

static NO_MUTEX cuonce_status attach(const cuonce_group *group, cuonce_library library,
                                     cuonce_module module)
{
    struct cuonce_cover *cover;
    LOCKED_GPU_CALL(call, NULL);
    if (!library && !module)
        return cuonce_fail(CUONCE_MISUSE, "the code to attach is a null pointer");
    TRY(cuonce_find_cover(&call, group, NULL, false, &cover));
    return cuonce_blame_call(attach_to_site(&call, cover->site, library, module), &call, group);
}

cuonce_status cuonce_attach_library(cuonce_group *group, cuonce_library library)
{
    return attach(group, library, NULL);
}

cuonce_status cuonce_attach_module(cuonce_group *group, cuonce_module module)
{
    return attach(group, NULL, module);
}

static UNLOCKS bool detach_from_site(struct cuonce_call *call, struct cuonce_site *site,
                                     const void *handle)
{
    cuonce_hold(&site->attaching, "a lookup in attached code", site->group->name);
    struct cuonce_part *const part = cuonce_find_attached(site, handle);
    const bool found = part != NULL, filled = found && cuonce_remove_part(site, part);
    cuonce_unclaim(&site->attaching);
    if (filled)
        cuonce_wait_for_readers(call, site);
    return found;
}

cuonce_status cuonce_detach(cuonce_group *group, const void *handle)
{
    LOCKED_CALL(call, NULL);
    TRY(cuonce_check_group(&call, group));
    if (!handle)
        return cuonce_fail(CUONCE_MISUSE, "the code to detach is a null pointer");
    if (of_group(group)->closed || of_binary(group->binary)->leaving)
        return CUONCE_OK; /* no hook will touch the code again */

    struct cuonce_attached_library **const link = link_to_library(group, handle), *const attached =
                                                                                      *link;
    bool found = attached != NULL;
    if (attached)
        *link = attached->next;
    free(attached);
    FOR_EACH_SITE (site, group) {
        site->object.users++;
        found |= detach_from_site(&call, site, handle);
        site->object.users--;
    }
    if (found)
        return CUONCE_OK;
    return cuonce_blame_group(cuonce_fail(CUONCE_MISUSE, "the code is not attached to it, or was "
                                                         "forgotten with its context"),
                              group);
}
