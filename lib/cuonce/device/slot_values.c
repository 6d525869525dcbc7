/* The values that differ from one context to the next: what a per-context fill makes, and the bytes
   that a bound variable has of its own, as an initialiser may hold a device address. */
#include "site.h"

struct slot_job {
    struct cuonce_call *call;
    struct cuonce_slot *slot;
};

static UNLOCKS cuonce_status read_variable(const struct cuonce_slot *slot, void *bytes)
{
    const cuonce_copy *const copy = of_constant(slot->constant)->copies;
    const struct cuonce_target *const target = copy ? cuonce_find_target(slot->site, copy) : NULL;
    gpu_address address = target ? target->address : 0;
    if (!copy)
        return cuonce_fail(CUONCE_TOO_LATE, "its binary is unloading");
    if (!address) {
        TRY(cuonce_check_loaded(copy->file->binary));
        const int error = UNLOCKED(cuonce_gpu->locate(copy->file, copy->symbol, &address));
        TRY(error ? UNLOCKED(cuonce_gpu->explain_lookup(error)) : CUONCE_OK);
    }
    return UNLOCKED(cuonce_gpu->copy_now((uintptr_t)bytes, address, copy->size));
}

/* Lays the variable's own bytes under whatever has been set. It may take the memory. */
static void keep_own_bytes(struct cuonce_slot *slot, void **memory)
{
    KEEP_LOCKED();
    const cuonce_constant *const constant = slot->constant;
    unsigned char *const own = (unsigned char *)*memory;
    for (size_t i = 0; slot->known && i < constant->size; i++)
        if (!slot->known[i])
            slot->image[i] = own[i];
    slot->known = NULL;
    if (cuonce_is_per_context(constant)) {
        cuonce_complete_value(&slot->value, slot->bytes, constant->size, own);
        return;
    }
    for (struct cuonce_range set = {0, 0};
         cuonce_next_written(&of_constant(constant)->value, constant->size, &set);)
        memcpy(own + set.begin, constant->value + set.begin, set.end - set.begin);
    slot->value.written = true;
    slot->bytes = own;
    *memory = NULL;
}

static UNLOCKS cuonce_status give_slot_value(void *arg)
{
    const struct slot_job *const job = (const struct slot_job *)arg;
    struct cuonce_slot *const slot = job->slot;
    const cuonce_constant *const constant = slot->constant;
    const struct cuonce_context *const context = job->call->context;
    gpu_context back;
    if (!constant->fill && !constant->bound)
        return CUONCE_OK;
    CLEANUP(cuonce_free_at) void *bytes = cuonce_allocate(constant->size, constant->align);
    TRY(bytes ? cuonce_switch_to(job->call, context->identity.handle, &back) : CUONCE_NO_MEMORY);
    const cuonce_status status =
        constant->fill ? cuonce_run_fill(job->call, constant, bytes, context->description.device)
                       : read_variable(slot, bytes);
    if (status == CUONCE_OK && constant->fill)
        cuonce_complete_value(&slot->value, slot->bytes, constant->size, bytes);
    else if (status == CUONCE_OK)
        keep_own_bytes(slot, &bytes);
    if (status == CUONCE_OK)
        cuonce_finish_once(&slot->value.fill);
    return cuonce_switch_back(job->call, context->identity.handle, back, status);
}

cuonce_status cuonce_fill_slot(struct cuonce_call *call, struct cuonce_slot *slot)
{
    const cuonce_constant *const constant = slot->constant;
    struct slot_job job = {call, slot};
    if (cuonce_has_all_bytes(slot))
        return CUONCE_OK;
    TRY(cuonce_check_fill_reached(constant));
    return cuonce_blame_constant(
        cuonce_run_once(&slot->value.fill, constant->name, give_slot_value, &job), constant,
        constant->file);
}

static UNLOCKS cuonce_status fill_slot_of(struct cuonce_call *call, struct cuonce_site *site,
                                          cuonce_constant *constant)
{
    const struct cuonce_slot *const found = cuonce_find_slot(site, constant);
    if ((found && found->value.fill.done) || !cuonce_fill_or_pass_over(call, constant))
        return CUONCE_OK;
    struct cuonce_slot *const slot = cuonce_need_slot(site, constant);
    return slot ? cuonce_fill_slot(call, slot) : CUONCE_NO_MEMORY;
}

cuonce_status cuonce_fill_slots(struct cuonce_call *call, struct cuonce_site *site)
{
    FOR_EACH_CONSTANT (constant, site->group) {
        if (cuonce_is_per_context(constant) && !cuonce_keeps_own_bytes(constant))
            TRY(fill_slot_of(call, site, constant));
    }
    return CUONCE_OK;
}

/* Attached code needs them for its copy, and a scoped group to undo a put. */
static bool needs_own_bytes(const struct cuonce_slot *slot)
{
    for (const struct cuonce_target *target = slot->targets; target; target = target->next_in_slot)
        if (target->address && !target->filled &&
            (!target->part->file || slot->site->group->kind != CUONCE_GROUP_PLAIN))
            return true;
    return false;
}

static UNLOCKS cuonce_status read_if_needed(struct cuonce_call *call, struct cuonce_site *site,
                                            cuonce_constant *constant)
{
    struct cuonce_slot *const slot =
        cuonce_keeps_own_bytes(constant) ? cuonce_find_slot(site, constant) : NULL;
    if (!slot || (cuonce_has_all_bytes(slot) && !slot->known) || !needs_own_bytes(slot) ||
        !cuonce_use_or_pass_over(call, site->group, constant->binary))
        return CUONCE_OK;
    struct slot_job job = {call, slot};
    return cuonce_blame_constant(
        slot->value.fill.done
            ? give_slot_value(&job) /* A set has given every byte, but the image is older. */
            : cuonce_run_once(&slot->value.fill, constant->name, give_slot_value, &job),
        constant, constant->file);
}

cuonce_status cuonce_read_own_bytes(struct cuonce_call *call, const struct cuonce_cover *cover)
{
    struct cuonce_site *const site = cover->site;
    if (cover->part && !site->attached) {
        FOR_EACH_COPY_IN (copy, cover->part->file, site->group) {
            TRY(read_if_needed(call, site, copy->constant));
        }
        return CUONCE_OK;
    }
    FOR_EACH_CONSTANT (constant, site->group) {
        TRY(read_if_needed(call, site, constant));
    }
    return CUONCE_OK;
}
