/* First use in a context, and the arrival of later files: look up, fill, send. */
#include "change.h"

/* Of threads that reach a first use together, one goes ahead. This only saves work: the others
   would repeat its lookups, and slow them. They cannot simply wait, as a lookup may need the
   loader's lock, which a thread that calls from a constructor holds. So they go on after this long.
 */
enum { FOLLOW_NANOSECONDS = 50000000 };

/* ---- The first copy to each target ---- */

/* Every constant, covered or not: a scope's values must also be there for a file that joins it.
   A binary that is unloading may have been taken out of this site already, and must stay out. */
static cuonce_status start_using_slots(struct cuonce_site *site)
{
    FOR_EACH_CONSTANT (constant, site->group) {
        const bool keeps = cuonce_keeps_own_bytes(constant);
        if (!cuonce_find_slot(site, constant) &&
            (!(keeps || of_constant(constant)->value.fill.done) ||
             of_binary(constant->binary)->leaving))
            continue;
        struct cuonce_slot *const slot = cuonce_need_slot(site, constant);
        if (!slot)
            return CUONCE_NO_MEMORY;
        slot->in_use = keeps || cuonce_has_all_bytes(slot);
    }
    return CUONCE_OK;
}

static bool can_be_filled(const struct cuonce_target *target)
{
    struct cuonce_slot *const slot = target->slot;
    const bool needs_all = !target->part->file || slot->site->group->kind != CUONCE_GROUP_PLAIN;
    return slot->in_use && (!needs_all || (cuonce_has_all_bytes(slot) && !slot->known));
}

/* With a null fill, a file's variable keeps the bytes that no write has given. */
static cuonce_status plan_first_copy(struct cuonce_target *target)
{
    const cuonce_constant *const constant = target->slot->constant;
    const struct cuonce_range whole = {0, constant->size};
    target->in_first_upload = true;
    if (constant->fill || constant->source || !target->part->file)
        return cuonce_add_piece(target, whole, FROM_VALUE) ? CUONCE_OK : CUONCE_NO_MEMORY;
    for (struct cuonce_range range = {0, 0};
         cuonce_next_written(cuonce_value_of(target->slot), constant->size, &range);)
        if (!cuonce_add_piece(target, range, FROM_VALUE))
            return CUONCE_NO_MEMORY;
    return CUONCE_OK;
}

static cuonce_status plan_first_copies(struct cuonce_call *call, const struct cuonce_cover *cover,
                                       const struct cuonce_part *part)
{
    KEEP_LOCKED();
    FOR_EACH_TARGET (target, part) {
        if (target->filled || !target->address)
            continue;
        if (can_be_filled(target))
            TRY(plan_first_copy(target));
        else if (!call->no_user_code && part->file && cuonce_must_fill(call, cover, part->binary))
            return cuonce_blame_constant(
                cuonce_fail(CUONCE_TOO_EARLY, "the binary that defines it is still loading; call "
                                              "from main or later, not from a constructor"),
                target->slot->constant, part->file->name);
        else
            call->passed_over = true;
    }
    return CUONCE_OK;
}

static void note_first_copies(struct cuonce_part *part, struct cuonce_site *site, bool sent)
{
    const size_t unfilled = part->unfilled;
    FOR_EACH_TARGET (target, part) {
        if (target->in_first_upload && sent) {
            target->filled = true;
            part->unfilled--;
            cuonce_mark_fresh(target);
            cuonce_set_refused(target, false);
        }
        target->in_first_upload = false;
    }
    if (part->unfilled < unfilled)
        STORE(part->filled_at, cuonce_close_fast_paths(site), RELAXED);
}

/* It waits for these copies alone: no kernel can be relying on the targets yet. */
static UNLOCKS cuonce_status send_first_copies(struct cuonce_call *call,
                                               const struct cuonce_cover *cover)
{
    struct cuonce_site *const site = cover->site;
    HOLD_SENDING(site);
    /* Or a plain group would send the pending bytes twice, and wait for the context in between. */
    cuonce_status status =
        site->group->kind == CUONCE_GROUP_PLAIN ? cuonce_commit(site) : CUONCE_OK;
    if (status == CUONCE_OK && site->epoch != of_group(site->group)->epoch)
        status = start_using_slots(site);
    FOR_EACH_PART (part, cover) {
        if (status == CUONCE_OK && part->unfilled > 0)
            status = plan_first_copies(call, cover, part);
    }
    if (status == CUONCE_OK)
        status = cuonce_send(site, NULL);
    cuonce_empty_outbox(site, status);
    FOR_EACH_PART (part, cover) {
        if (part->unfilled > 0)
            note_first_copies(part, site, status == CUONCE_OK);
    }
    return status;
}

/* ---- First use ---- */

static UNLOCKS cuonce_status pin_binaries(struct cuonce_call *call,
                                          const struct cuonce_cover *cover, bool with_values)
{
    const struct cuonce_site *const site = cover->site;
    const bool attached = cuonce_has_attached(site);
    TRY(cuonce_want_copies(call, cover));
    if (with_values)
        TRY(cuonce_want_fills(call, site->group));
    if (with_values || attached || !cover->part) {
        FOR_EACH_CONSTANT (constant, site->group) {
            const struct cuonce_slot *const slot = cuonce_find_slot(site, constant);
            const bool per_slot = cuonce_is_per_context(constant) ||
                                  (cuonce_keeps_own_bytes(constant) && !cover->part);
            if (attached || (per_slot && !(slot && slot->value.fill.done)))
                TRY(cuonce_want_binary(call, site->group, constant->binary));
        }
    }
    cuonce_pin_wanted(call);
    return CUONCE_OK;
}

static bool has_unfilled_code(const struct cuonce_site *site)
{
    const struct cuonce_part *part = site->attached;
    while (part && part->unfilled == 0)
        part = part->next;
    return part != NULL;
}

/* The lookups come first, so that no fill runs for a file that cannot be loaded. The per-context
   fills come after the others, so that their kernels can read those. */
static UNLOCKS cuonce_status fill_cover(struct cuonce_call *call, const struct cuonce_cover *cover,
                                        bool with_values)
{
    struct cuonce_site *const site = cover->site;
    TRY(cuonce_locate_copies(call, cover));
    TRY(cuonce_locate_attached(call, site));
    if (with_values) {
        TRY(cuonce_fill_group(call, site->group));
        TRY(cuonce_fill_slots(call, site));
    }
    TRY(cuonce_read_own_bytes(call, cover));
    /* Two waits that only a failure, or code that is attached again, leaves to be made. */
    TRY(cuonce_settle(site->object.context, &site->outbox.lost, site->group->name));
    if (has_unfilled_code(site) && site->object.context->detached != site->harmless)
        TRY(cuonce_settle(site->object.context, &site->object.context->detached,
                          site->group->name));
    return send_first_copies(call, cover);
}

static bool first_use_is_over(const struct cuonce_call *call, const struct cuonce_cover *cover)
{
    const bool refused = !cover->part && cover->site->refusals > 0 && call->caller &&
                         of_binary(call->caller)->refusals > 0;
    return cover->epoch == of_group(cover->site->group)->epoch && !refused;
}

cuonce_status cuonce_first_use(struct cuonce_call *call, struct cuonce_cover *cover)
{
    struct cuonce_site *const site = cover->site;
    gpu_context primary = call->context->identity.handle, back;
    if (!first_use_is_over(call, cover) && cuonce_owner(&cover->leader) != 0)
        cuonce_await_briefly(&cover->leader, FOLLOW_NANOSECONDS);
    if (first_use_is_over(call, cover))
        return CUONCE_OK;
    CLEANUP(cuonce_unclaim_at)
    struct cuonce_claim *const leading =
        cuonce_owner(&cover->leader) == 0 ? cuonce_hold(&cover->leader, NULL, NULL) : NULL;

    const uint64_t epoch = of_group(site->group)->epoch;
    const bool with_values = site->epoch != epoch;
    call->passed_over = false;
    TRY(pin_binaries(call, cover, with_values));
    TRY(cuonce_switch_to(call, primary, &back));
    TRY(cuonce_switch_back(call, primary, back, fill_cover(call, cover, with_values)));
    if (!call->passed_over && epoch > cover->epoch)
        cover->epoch = epoch;
    if (!call->passed_over && epoch > site->epoch)
        site->epoch = epoch;
    return CUONCE_OK;
}
