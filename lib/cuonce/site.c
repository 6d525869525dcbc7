#include "site.h"

#include <stdlib.h>

#define UNLIST(first, item, next)            \
    do {                                     \
        __typeof__(first) *link_ = &(first); \
        while (*link_ != (item))             \
            link_ = &(*link_)->next;         \
        *link_ = (item)->next;               \
    } while (0)

struct cuonce_slot *cuonce_find_slot(const struct cuonce_site *site,
                                     const cuonce_constant *constant)
{
    struct cuonce_slot *slot = constant->own.slots;
    while (slot && slot->site != site)
        slot = slot->next_of_constant;
    return slot;
}

struct cuonce_target *cuonce_find_target(const struct cuonce_site *site, const cuonce_copy *copy)
{
    struct cuonce_target *target = copy->own.targets;
    while (target && target->slot->site != site)
        target = target->next_of_copy;
    return target;
}

static void free_slot(struct cuonce_slot *slot)
{
    free(slot->image);
    free(slot->value);
    free(slot);
}

struct cuonce_slot *cuonce_need_slot(struct cuonce_site *site, cuonce_constant *constant)
{
    struct cuonce_slot *slot = cuonce_find_slot(site, constant);
    if (slot || (slot = NEW(struct cuonce_slot)) == NULL)
        return slot;
    const bool own_value = constant->kind == CUONCE_KIND_PER_CONTEXT;
    slot->image = cuonce_allocate(constant->size, 1);
    slot->value = own_value ? cuonce_allocate(constant->size, constant->align) : NULL;
    if (!slot->image || (own_value && !slot->value)) {
        free_slot(slot);
        return NULL;
    }
    slot->site = site;
    slot->constant = constant;
    slot->next_in_site = site->slots;
    slot->next_of_constant = constant->own.slots;
    return site->slots = constant->own.slots = slot;
}

struct cuonce_target *cuonce_need_target(struct cuonce_site *site, cuonce_copy *copy)
{
    struct cuonce_target *target = cuonce_find_target(site, copy);
    if (target)
        return target;
    struct cuonce_slot *const slot = cuonce_need_slot(site, copy->constant);
    if (!slot || (target = NEW(struct cuonce_target)) == NULL)
        return NULL;
    target->slot = slot;
    target->copy = copy;
    target->next_in_slot = slot->targets;
    target->next_of_copy = copy->own.targets;
    return slot->targets = copy->own.targets = target;
}

const unsigned char *cuonce_slot_value(const struct cuonce_slot *slot)
{
    if (slot->value)
        return slot->filled ? slot->value : NULL;
    return slot->constant->own.sequence != 0 ? slot->constant->value : NULL;
}

void cuonce_disturb(struct cuonce_site *site)
{
    STORE(site->ready, false, RELAXED);
    if (site->calm != 0)
        STORE(site->calm, 0, SEQ_CST);
}

void cuonce_mark_stale(struct cuonce_slot *slot, size_t bytes)
{
    if (slot->stale_bytes == 0 && bytes > 0) {
        slot->next_stale = slot->site->stale;
        slot->site->stale = slot;
    }
    if (bytes > slot->stale_bytes)
        slot->stale_bytes = bytes;
    cuonce_disturb(slot->site);
}

cuonce_status cuonce_create_event(const struct cuonce_site *site, gpu_event *event)
{
    DETOUR(detour, site->resident.context->identity.handle);
    TRY(detour.status);
    gpu_event made;
    TRY(GPU(create_event, &made));
    *event = made;
    return CUONCE_OK;
}

uint64_t *cuonce_claim_sending(struct cuonce_site *site)
{
    const bool taken = cuonce_claim(&site->sending);
    (void)taken;
    return &site->sending;
}

/* A null binary stands for all. */
static void remove_targets(struct cuonce_slot *slot, const cuonce_binary *binary)
{
    for (struct cuonce_target **link = &slot->targets, *target; (target = *link) != NULL;) {
        if (binary && target->copy->file->binary != binary) {
            link = &target->next_in_slot;
            continue;
        }
        *link = target->next_in_slot;
        UNLIST(target->copy->own.targets, target, next_of_copy);
        free(target);
    }
}

/* Returns the binary's slots, which nothing else refers to any more. */
static struct cuonce_slot *detach(struct cuonce_site *site, const cuonce_binary *binary)
{
    CLEANUP(cuonce_unclaim_at) uint64_t *const claim = cuonce_claim_sending(site);
    struct cuonce_slot *detached = NULL;
    for (struct cuonce_slot **link = &site->slots, *slot; (slot = *link) != NULL;) {
        const bool leaves = !binary || slot->constant->binary == binary;
        remove_targets(slot, leaves ? NULL : binary);
        if (!leaves) {
            link = &slot->next_in_site;
            continue;
        }
        *link = slot->next_in_site;
        UNLIST(slot->constant->own.slots, slot, next_of_constant);
        slot->site = NULL;
        slot->next_in_site = detached;
        detached = slot;
    }
    for (struct cuonce_slot **link = &site->stale; *link;) {
        if ((*link)->site)
            link = &(*link)->next_stale;
        else
            *link = (*link)->next_stale;
    }
    return detached;
}

static void remove_slots(struct cuonce_call *call, struct cuonce_site *site,
                         const cuonce_binary *binary)
{
    for (struct cuonce_slot *slot = detach(site, binary), *next; slot; slot = next) {
        next = slot->next_in_site;
        if (slot->filled)
            cuonce_run_release(call, site->resident.context, slot->constant->release, slot->value,
                               slot->constant->arg);
        free_slot(slot);
    }
}

/* Not while a scope is open, or a release function's binary might unload under it. */
static bool site_can_leave(struct cuonce_call *call, const void *resident)
{
    const struct cuonce_site *const site = resident;
    for (const struct cuonce_slot *slot = site->slots; slot;) {
        enum cuonce_reach reach = REACH_YES;
        if (slot->filled &&
            (cuonce_reach(call, site->group, slot->constant->binary, &reach) != CUONCE_OK ||
             reach == REACH_NO))
            return false;
        slot = reach == REACH_AGAIN ? site->slots : slot->next_in_site;
    }
    for (const struct cuonce_lane *lane = site->lanes; lane; lane = lane->next)
        if (LOAD(lane->owner, ACQUIRE) != 0)
            return false;
    return true;
}

static void clear_site(struct cuonce_call *call, void *group, void *resident)
{
    struct cuonce_site *const site = resident;
    (void)group;
    remove_slots(call, site, NULL);
    const bool alive = cuonce_alive(call, site->resident.context);
    cuonce_unlock();
    if (alive && site->written)
        cuonce_gpu->destroy_event(site->written);
    for (struct cuonce_lane *lane = site->lanes, *next; lane; lane = next) {
        next = lane->next;
        if (alive)
            cuonce_gpu->destroy_event(lane->done);
        free(lane);
    }
    cuonce_lock();
}

static const struct cuonce_tenancy sites = {
    sizeof(struct cuonce_site), _Alignof(struct cuonce_site), site_can_leave, clear_site};

struct cuonce_site *cuonce_enter_site(struct cuonce_call *call, cuonce_group *group)
{
    struct cuonce_site *const site = cuonce_move_in(call, &group->own.places, &sites, group);
    if (site && !site->group)
        site->group = group;
    return site;
}

void cuonce_vacate(struct cuonce_call *call, cuonce_group *group, const cuonce_binary *binary)
{
    if (group->binary == binary) {
        cuonce_evict_all(call, &group->own.places, &sites, group);
        return;
    }
    FOR_EACH_SITE (site, group) {
        site->resident.users++;
        remove_slots(call, site, binary);
        site->resident.users--;
    }
}
