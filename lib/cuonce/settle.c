#include "settle.h"

#include <string.h>

cuonce_status cuonce_arrive(struct cuonce_call *call, const cuonce_group *group)
{
    TRY(cuonce_admit(call, group));
    const struct cuonce_site *const site = UNLOCKED(cuonce_resident_here(&group->own.places));
    if (!site || site->settled_epoch != group->own.epoch)
        cuonce_lead_or_follow(&call->lead, group);
    const cuonce_status status =
        group->binary->own.leaving || (call->caller && call->caller->own.leaving)
            ? cuonce_fail(CUONCE_TOO_LATE, "the program or library is unloading; finish with the "
                                           "GPU before its destructors run")
            : cuonce_visit(call, true);
    return status == CUONCE_OK ? status : cuonce_blame(status, "group '%s'", group->name);
}

/* Threads may look the same copy up side by side; lead.h says why. */
static cuonce_status locate_copy(struct cuonce_call *call, struct cuonce_site *site,
                                 cuonce_copy *copy)
{
    cuonce_binary *const binary = copy->file->binary;
    const bool own = binary == call->caller;
    void *address = NULL, *mark = NULL;
    bool refused;
    cuonce_mute(!own);
    cuonce_status status = GPU(locate, copy->file, copy->symbol, &address, &refused);
    if (status == CUONCE_OK && copy->mark)
        status = GPU(locate, copy->file, copy->mark, &mark, &refused);
    cuonce_mute(false);

    if (status == CUONCE_OK || refused) {
        struct cuonce_target *const target = cuonce_need_target(site, copy);
        if (!target)
            return CUONCE_NO_MEMORY;
        if (status != CUONCE_OK) {
            STORE(site->refusals, true, RELAXED);
            STORE(binary->own.refused, true, RELAXED);
        } else if (!target->address) {
            target->address = address;
            target->mark = mark;
        }
    } else {
        call->passed_over = true;
    }
    return status == CUONCE_OK || !own
               ? CUONCE_OK
               : cuonce_blame_constant(status, copy->constant, copy->file->name);
}

/* Sets *again if the lists may have changed. */
static cuonce_status locate_copies(struct cuonce_call *call, struct cuonce_site *site,
                                   const cuonce_constant *constant, bool *again)
{
    for (cuonce_copy *copy = constant->own.copies; copy; copy = copy->own.next) {
        TRY(cuonce_check_version(copy->version, "copy"));
        const struct cuonce_target *const target = cuonce_find_target(site, copy);
        if (target && (target->address || copy->file->binary != call->caller))
            continue;
        enum cuonce_reach reach;
        TRY(cuonce_reach(call, site->group, copy->file->binary, &reach));
        if ((*again = reach == REACH_AGAIN))
            break;
        if (reach == REACH_YES)
            TRY(locate_copy(call, site, copy));
    }
    return CUONCE_OK;
}

static cuonce_status locate_all(struct cuonce_call *call, struct cuonce_site *site)
{
    for (const cuonce_constant *constant = site->group->own.constants; constant;) {
        bool again = false;
        TRY(locate_copies(call, site, constant, &again));
        constant = again ? site->group->own.constants : constant->own.next;
    }
    return CUONCE_OK;
}

static cuonce_status run_slot_fill(struct cuonce_call *call, struct cuonce_slot *slot)
{
    const cuonce_constant *const constant = slot->constant;
    if (!cuonce_claim(&slot->filler))
        return cuonce_cycle();
    CLEANUP(cuonce_unclaim_at) uint64_t *const claim = &slot->filler;
    if (slot->filled)
        return CUONCE_OK;
    DETOUR(detour, call->storage->identity.handle);
    TRY(detour.status);
    cuonce_log("group '%s': filling '%s', %zu bytes, for %s", constant->group->name, constant->name,
               constant->size, call->storage->description.device);
    memset(slot->value, 0, constant->size);
    struct cuonce_callback fill = {.group = constant->group,
                                   .fill = constant->fill,
                                   .value = slot->value,
                                   .size = constant->size,
                                   .arg = constant->arg};
    const cuonce_status status = cuonce_run(call, &fill);
    if (status != CUONCE_OK && fill.returned_zero)
        cuonce_run_release(call, call->storage, constant->release, slot->value, constant->arg);
    slot->filled = status == CUONCE_OK;
    return status;
}

cuonce_status cuonce_fill_slot(struct cuonce_call *call, struct cuonce_slot *slot)
{
    const cuonce_status status = run_slot_fill(call, slot);
    return status == CUONCE_OK
               ? status
               : cuonce_blame_constant(status, slot->constant, slot->constant->file);
}

static cuonce_status fill_slots(struct cuonce_call *call, struct cuonce_site *site)
{
    for (cuonce_constant *constant = site->group->own.constants; constant;) {
        const struct cuonce_slot *const known = cuonce_find_slot(site, constant);
        enum cuonce_reach reach = REACH_NO;
        if (constant->kind == CUONCE_KIND_PER_CONTEXT && !(known && known->filled))
            TRY(cuonce_reach(call, site->group, constant->binary, &reach));
        if (reach == REACH_YES) {
            struct cuonce_slot *const slot = cuonce_need_slot(site, constant);
            TRY(slot ? cuonce_fill_slot(call, slot) : CUONCE_NO_MEMORY);
        }
        constant = reach == REACH_AGAIN ? site->group->own.constants : constant->own.next;
    }
    return CUONCE_OK;
}

/* The lookups come first. They find out a call from a constructor, before a fill can read a host
   variable that is not initialised yet, and be remembered. */
cuonce_status cuonce_settle(struct cuonce_call *call, struct cuonce_site *site)
{
    const uint64_t epoch = site->group->own.epoch;
    if (site->settled_epoch == epoch && cuonce_serves(site, call->caller))
        return CUONCE_OK;
    DETOUR(detour, call->storage->identity.handle);
    TRY(detour.status);
    TRY(locate_all(call, site));
    TRY(cuonce_fill_group(call, site->group));
    TRY(fill_slots(call, site));
    TRY(cuonce_send_first(site));
    if (!call->passed_over && epoch > site->settled_epoch)
        site->settled_epoch = epoch;
    cuonce_stop_leading(&call->lead);
    return CUONCE_OK;
}
