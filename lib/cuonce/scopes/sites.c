/* Making sites, and taking things out of them: when code is detached, a binary unloads, or a
   context has gone. Removal cannot fail. */
#include "scopes.h"

/* ---- Waiting, with no claim held ---- */

/* CUDA may still be reading the outbox, or writing to code that is about to be unloaded. A context
   that refuses the wait runs no more copies. */
static UNLOCKS bool finish_copies(struct cuonce_call *call, struct cuonce_site *site)
{
    if (!cuonce_is_alive(call, site->object.context))
        return false;
    cuonce_mute(true);
    cuonce_settle(site->object.context, &site->outbox.lost, site->group->name);
    cuonce_wait_for_writes(site);
    cuonce_mute(false);
    return true;
}

/* False if a reader may be left, as in a scope that is still open. */
static UNLOCKS bool wait_for_lanes(const struct cuonce_order *order)
{
    bool all = !cuonce_next_open_lane(order->admitted);
    for (const struct cuonce_lane *lane = order->lanes; lane; lane = lane->next)
        all &= UNLOCKED(cuonce_gpu->wait_for_event(lane->done)) == CUONCE_OK;
    return all;
}

/* Whatever cannot be waited for now, as during a capture, stays in `detached`. The next upload to
   attached code waits for it, unless that would only send the same values again. */
void cuonce_wait_for_readers(struct cuonce_call *call, struct cuonce_site *site)
{
    const struct cuonce_order *const order = order_of(site);
    struct cuonce_context *const context = site->object.context;
    const uint64_t detached = context->detached, version = site->version;
    const bool plain = site->group->kind == CUONCE_GROUP_PLAIN;
    const bool harmless = plain && detached == site->harmless + 1 && !site->pending;
    if (!finish_copies(call, site))
        return;
    cuonce_mute(true);
    if (plain || order->unfenced > 0)
        cuonce_settle(context, &context->detached, site->group->name);
    else if (wait_for_lanes(order) && detached > 0 && context->detached == detached)
        context->detached--;
    cuonce_mute(false);
    site->harmless = harmless && site->version == version ? context->detached : 0;
}

/* ---- Targets and parts ---- */

/* Targets go in two steps, so that each list is walked once: first they lose their slot. */
static void condemn_target(struct cuonce_target *target)
{
    struct cuonce_part *const part = target->part;
    cuonce_set_refused(target, false);
    cuonce_remove_entry(&part->index, 1, target->slot->constant);
    if (!part->file)
        cuonce_remove_entry(&part->index, target->address, NULL);
    part->unfilled -= !target->filled;
    target->slot = NULL;
}

static void sweep_part(struct cuonce_part *part)
{
    REMOVE_IF(part->stale, item->next_stale, !item->slot)
    for (struct cuonce_target **link = &part->targets, *target; (target = *link) != NULL;) {
        if (target->slot) {
            link = &target->next_in_part;
            continue;
        }
        *link = target->next_in_part;
        cuonce_free_ranges(&target->stale);
        free(target);
    }
}

/* The parts are a list that the site no longer has. */
static void free_parts(struct cuonce_site *site, struct cuonce_part *parts)
{
    KEEP_LOCKED();
    for (struct cuonce_part *part = parts; part; part = part->next) {
        FOR_EACH_TARGET (target, part) {
            condemn_target(target);
        }
    }
    FOR_EACH_SLOT (slot, site) {
        REMOVE_IF(slot->targets, item->next_in_slot, !item->slot)
        REMOVE_IF(slot->fresh, item->next_fresh, !item->slot)
    }
    for (struct cuonce_part *part = parts, *next; part; part = next) {
        next = part->next;
        sweep_part(part);
        cuonce_free_table(&part->index);
        free(part);
    }
}

bool cuonce_remove_part(struct cuonce_site *site, struct cuonce_part *part)
{
    HOLD_SENDING(site);
    const bool filled = part->filled_at != 0 || site->outbox.lost > 0;
    REMOVE_IF(site->attached, item->next, item == part)
    part->next = NULL;
    free_parts(site, part);
    site->object.context->detached += filled;
    return filled;
}

/* ---- Binaries. Here a null binary stands for all. ---- */

static struct cuonce_part *unlist_files(struct cuonce_site *site, const cuonce_binary *binary)
{
    struct cuonce_table *const covers = &of_group(site->group)->sites.table;
    struct cuonce_part *gone = NULL;
    for (struct cuonce_part **link = &site->files, *part; (part = *link) != NULL;) {
        if (binary && part->binary != binary) {
            link = &part->next;
            continue;
        }
        *link = part->next;
        part->next = gone;
        gone = part;
        if (binary)
            cuonce_remove_entries(covers, &part->cover);
    }
    return gone;
}

static struct cuonce_slot *unlist_slots(struct cuonce_site *site, const cuonce_binary *binary)
{
    struct cuonce_slot *gone = NULL;
    for (struct cuonce_slot **link = &site->slots, *slot; (slot = *link) != NULL;) {
        if (binary && slot->constant->binary != binary) {
            link = &slot->next;
            continue;
        }
        *link = slot->next;
        slot->next = gone;
        gone = slot;
        for (struct cuonce_target *target = slot->targets; target; target = target->next_in_slot)
            condemn_target(target);
        REMOVE_IF(of_constant(slot->constant)->slots, item->next_of_constant, item == slot)
        if (site->group->kind == CUONCE_GROUP_PER_THREAD)
            cuonce_forget_views(slot);
        slot->site = NULL;
    }
    REMOVE_IF(site->pending, item->next_pending, !item->site)
    FOR_EACH_PART (part, &site->whole) {
        sweep_part(part);
    }
    return gone;
}

static bool has_filled_code(const struct cuonce_site *site, const cuonce_binary *binary)
{
    for (const struct cuonce_part *part = site->attached; part; part = part->next) {
        FOR_EACH_TARGET (target, part) {
            if ((!binary || target->slot->constant->binary == binary) &&
                (target->filled || site->outbox.lost > 0))
                return true;
        }
    }
    return false;
}

/* Returns the binary's slots, which nothing else refers to any more. */
static UNLOCKS struct cuonce_slot *take_out(struct cuonce_site *site, const cuonce_binary *binary,
                                            bool *had_files, bool *had_code)
{
    HOLD_SENDING(site);
    *had_code = has_filled_code(site, binary);
    site->object.context->detached += *had_code;
    struct cuonce_part *const files = unlist_files(site, binary);
    *had_files = files != NULL;
    free_parts(site, files);
    return unlist_slots(site, binary);
}

static bool must_be_released(const struct cuonce_slot *slot)
{
    return cuonce_is_per_context(slot->constant) && (slot->value.fill.done || slot->in_use);
}

static UNLOCKS void remove_from_site(struct cuonce_call *call, struct cuonce_site *site,
                                     const cuonce_binary *binary)
{
    bool had_files, had_code;
    struct cuonce_slot *slot = take_out(site, binary, &had_files, &had_code);
    /* Attached code outlives the binary, and CUDA's own unloading may not wait for its kernels. */
    if (had_code) {
        cuonce_wait_for_readers(call, site);
        site->harmless = 0;
    } else if (had_files) {
        finish_copies(call, site);
    }
    for (struct cuonce_slot *next; slot; slot = next) {
        next = slot->next;
        if (must_be_released(slot))
            cuonce_run_release(call, site->object.context, slot->constant->release, slot->bytes,
                               slot->constant->arg);
        cuonce_free_ranks(&slot->value);
        cuonce_free_ranges(&slot->pending);
        free(slot->image);
        free(slot->bytes);
        free(slot);
    }
}

/* ---- Sites ---- */

static void set_up_site(const void *group, void *object)
{
    struct cuonce_site *const site = (struct cuonce_site *)object;
    site->group = (const cuonce_group *)group;
    site->version = 1;
    site->whole.site = site;
}

/* Not while a scope is open, or a release function's binary might unload under it. */
static UNLOCKS bool site_can_go(struct cuonce_call *call, const void *object)
{
    const struct cuonce_order *const order = (const struct cuonce_order *)object;
    const cuonce_group *const group = order->site.group;
    FOR_EACH_SLOT (slot, &order->site) {
        if (must_be_released(slot) &&
            cuonce_want_binary(call, group, slot->constant->binary) != CUONCE_OK)
            return false;
    }
    cuonce_pin_wanted(call);
    FOR_EACH_SLOT (slot, &order->site) {
        if (must_be_released(slot) && !cuonce_use_or_pass_over(call, group, slot->constant->binary))
            return false;
    }
    return !of_group(group)->closed && !cuonce_next_open_lane(order->admitted);
}

static UNLOCKS void clear_site(struct cuonce_call *call, const void *group, void *object)
{
    struct cuonce_order *const order = (struct cuonce_order *)object;
    struct cuonce_site *const site = &order->site;
    (void)group;
    /* The site is off its group's list, where an unloading binary would find it. So whatever refers
       to a binary goes before the mutex is first let go. */
    for (struct cuonce_lane *lane = order->lanes; lane; lane = lane->next)
        if (LOAD(lane->serial, ACQUIRE) != 0)
            cuonce_leave(lane, true);
    remove_from_site(call, site, NULL);
    free_parts(site, site->attached);
    const bool alive = finish_copies(call, site);
    cuonce_free_outbox(&site->outbox, alive);
    cuonce_delete_lanes(order, alive);
}

static const struct cuonce_object_kind site_kind = {sizeof(struct cuonce_order),
                                                    __alignof__(struct cuonce_order), set_up_site,
                                                    site_can_go, clear_site};

cuonce_status cuonce_use_site(struct cuonce_call *call, const cuonce_group *group,
                              struct cuonce_site **site)
{
    struct cuonce_context_map *const map = &of_group(group)->sites;
    TRY(cuonce_use_object(call, map, &site_kind, group));
    *site = cuonce_site_at(call->object);
    return cuonce_publish(map, call->current.id, NULL, &(*site)->whole, call->object);
}

void cuonce_remove_binary(struct cuonce_call *call, const cuonce_group *group,
                          const cuonce_binary *binary)
{
    struct group_state *const state = of_group(group);
    if (group->binary != binary) {
        FOR_EACH_SITE (site, group) {
            site->object.users++;
            remove_from_site(call, site, binary);
            site->object.users--;
        }
        return;
    }
    cuonce_clear_map(call, &state->sites, &site_kind, group);
    for (struct cuonce_attached_library *next; state->libraries; state->libraries = next) {
        next = state->libraries->next;
        free(state->libraries);
    }
}
