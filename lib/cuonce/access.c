/* CUONCE_VALUE, CUONCE_GET and CUONCE_SET. */
#include "hook.h"

#include <string.h>

/* In C++ a symbol finds its record only once that is linked. */
static cuonce_status check_constant(const struct cuonce_call *call, const cuonce_constant *constant)
{
    if (constant)
        return cuonce_check_version(constant->version, "constant");
    TRY(cuonce_check_linked(call->caller));
    cuonce_fail(CUONCE_MISUSE, "the symbol is not one of cuonce's: it needs CUONCE_DECLARE, or "
                               "CUONCE_BIND in this binary");
    return CUONCE_MISUSE;
}

static cuonce_status check_pointer(const cuonce_constant *constant, const void *pointer)
{
    if (pointer)
        return CUONCE_OK;
    return cuonce_blame_constant(cuonce_fail(CUONCE_MISUSE, "the value is a null pointer"),
                                 constant, constant->file);
}

static cuonce_status visit_for(struct cuonce_call *call, const cuonce_constant *constant,
                               bool create)
{
    cuonce_status status = cuonce_check_linked(constant->binary);
    if (status == CUONCE_OK && constant->binary->own.leaving)
        status = cuonce_fail(CUONCE_TOO_LATE, "its binary is unloading, and has released it");
    if (status == CUONCE_OK)
        status = cuonce_visit(call, create);
    return status == CUONCE_OK ? status : cuonce_blame_constant(status, constant, constant->file);
}

static cuonce_status find_value(struct cuonce_call *call, cuonce_constant *constant,
                                const void **value)
{
    if (constant->kind != CUONCE_KIND_PER_CONTEXT) {
        *value = constant->value;
        return cuonce_fill(call, constant);
    }
    TRY(visit_for(call, constant, true));
    TRY(cuonce_run_inits(call, constant->group));
    SITE(site, call, constant->group);
    struct cuonce_slot *const slot = site ? cuonce_need_slot(site, constant) : NULL;
    if (!slot)
        return cuonce_blame_constant(CUONCE_NO_MEMORY, constant, constant->file);
    *value = slot->value;
    return cuonce_blame_device(cuonce_fill_slot(call, slot), call);
}

const void *cuonce_value_from(cuonce_constant *constant, const void *zeros,
                              const cuonce_binary *caller)
{
    if (constant && cuonce_has_value(constant))
        return constant->value;
    VISITING_CALL(call, caller);
    const void *value = zeros;
    cuonce_status status = check_constant(&call, constant);
    if (status == CUONCE_OK && (status = find_value(&call, constant, &value)) == CUONCE_OK)
        return value;
    cuonce_spoil_callback(status);
    return zeros;
}

cuonce_status cuonce_get_from(cuonce_constant *constant, void *out, const cuonce_binary *caller)
{
    if (constant && out && cuonce_has_value(constant) && cuonce_try_load(constant, out))
        return CUONCE_OK;
    VISITING_CALL(call, caller);
    const void *value;
    TRY(check_constant(&call, constant));
    TRY(check_pointer(constant, out));
    TRY(find_value(&call, constant, &value));
    memcpy(out, value, constant->size);
    return CUONCE_OK;
}

static cuonce_status set_in_context(struct cuonce_call *call, cuonce_constant *constant,
                                    const void *in)
{
    if (!call->current)
        return cuonce_fail(
            CUONCE_MISUSE,
            "it has a value for each context, and there is none: call cudaSetDevice first");
    SITE(site, call, constant->group);
    struct cuonce_slot *const slot = site ? cuonce_need_slot(site, constant) : NULL;
    if (!slot)
        return CUONCE_NO_MEMORY;
    if (!cuonce_claim(&slot->filler))
        return cuonce_cycle();
    memmove(slot->value, in, constant->size);
    slot->filled = true;
    cuonce_unclaim(&slot->filler);
    if (!slot->imaged)
        return CUONCE_OK;
    cuonce_mark_stale(slot, constant->size);
    return constant->group->scoped ? CUONCE_OK : cuonce_refresh_plain(site);
}

static cuonce_status upload_here(struct cuonce_call *call, const cuonce_constant *constant)
{
    TRY(cuonce_visit(call, false));
    const struct cuonce_slot *slot = constant->own.slots;
    while (slot && slot->site->resident.context != call->storage)
        slot = slot->next_of_constant;
    if (!slot)
        return CUONCE_OK;
    SITE(site, call, constant->group);
    return site ? cuonce_refresh_plain(site) : CUONCE_NO_MEMORY;
}

cuonce_status cuonce_set_from(cuonce_constant *constant, const void *in,
                              const cuonce_binary *caller)
{
    VISITING_CALL(call, caller);
    TRY(check_constant(&call, constant));
    TRY(check_pointer(constant, in));
    if (constant->kind == CUONCE_KIND_PER_CONTEXT) {
        TRY(visit_for(&call, constant, false));
        return cuonce_blame_group(set_in_context(&call, constant, in), &call, constant->group);
    }
    /* An init stands for a constructor, which would have run before any set. */
    const struct cuonce_callback *const running = cuonce_running(constant->group);
    const bool from_init = running && running->init;
    if (from_init && constant->own.chosen)
        return CUONCE_OK;
    constant->own.chosen = !from_init;
    cuonce_store(constant, in);
    bool in_use = false;
    for (struct cuonce_slot *slot = constant->own.slots; slot; slot = slot->next_of_constant) {
        if (slot->imaged)
            cuonce_mark_stale(slot, constant->size);
        in_use |= slot->imaged;
    }
    if (!in_use || constant->group->scoped || !cuonce_has_cuda())
        return CUONCE_OK;
    return cuonce_blame_group(upload_here(&call, constant), &call, constant->group);
}
