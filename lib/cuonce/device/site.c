/* A site's slots, parts and targets: finding and adding them. */
#include "site.h"

uint64_t cuonce_close_fast_paths(struct cuonce_site *site)
{
    ASSERT_LOCKED();
    /* Only the store that closes them races with a fast path, and needs the costly order. */
    if (site->open)
        STORE(site->version, site->version + 1, SEQ_CST);
    else
        STORE(site->version, site->version + 1, RELEASE);
    site->open = false;
    return site->version;
}

void cuonce_open_fast_paths(struct cuonce_cover *cover)
{
    struct cuonce_site *const site = cover->site;
    const struct group_state *const group = of_group(site->group);
    if (cover->epoch != group->epoch || site->pending || group->provisional > 0)
        return;
    site->open = true;
    STORE(cover->picky, !cover->part && site->refusals > 0, RELAXED);
    STORE(cover->version, site->version, RELEASE);
}

void cuonce_advance_epoch(const cuonce_group *group)
{
    of_group(group)->epoch++;
    of_group(group)->reached = false;
    STORE(of_group(group)->prepared, false, RELAXED);
    FOR_EACH_SITE (site, group) {
        cuonce_close_fast_paths(site);
    }
}

/* ---- Parts ---- */

static struct cuonce_part *find_part(const struct cuonce_site *site, const cuonce_file *file)
{
    const struct cuonce_cover *const cover =
        cuonce_look_up_cover(site->group, site->object.context->identity.id, file);
    return cover ? cover->part : NULL;
}

static struct cuonce_part *need_part(struct cuonce_site *site, const cuonce_file *file)
{
    struct cuonce_part *part = find_part(site, file);
    if (part || (part = NEW(struct cuonce_part)) == NULL)
        return part;
    part->file = file;
    part->binary = file->binary;
    part->cover.site = site;
    part->cover.part = part;
    if (cuonce_publish(&of_group(site->group)->sites, site->object.context->identity.id, file,
                       &part->cover, &site->object) != CUONCE_OK) {
        free(part);
        return NULL;
    }
    part->next = site->files;
    return site->files = part;
}

cuonce_status cuonce_need_cover(const struct cuonce_call *call, struct cuonce_site *site,
                                const cuonce_file *file, struct cuonce_cover **cover)
{
    *cover = &site->whole;
    if (!file)
        return CUONCE_OK;
    struct cuonce_part *const part = need_part(site, file);
    if (!part)
        return CUONCE_NO_MEMORY;
    *cover = &part->cover;
    return cuonce_publish(&of_group(site->group)->sites, call->current.id, file, *cover,
                          &site->object);
}

struct cuonce_part *cuonce_next_part(const struct cuonce_cover *cover,
                                     const struct cuonce_part *part)
{
    if (part && !part->file)
        return part->next;
    struct cuonce_part *const file =
        cover->part ? (part ? NULL : cover->part) : (part ? part->next : cover->site->files);
    return file ? file : cover->site->attached;
}

const char *cuonce_part_name(const struct cuonce_part *part)
{
    return part->file     ? part->file->name
           : part->module ? "an attached module"
                          : "an attached library";
}

/* ---- Slots ---- */

struct cuonce_slot *cuonce_find_slot(const struct cuonce_site *site,
                                     const cuonce_constant *constant)
{
    struct cuonce_slot *slot = of_constant(constant)->slots;
    while (slot && slot->site != site)
        slot = slot->next_of_constant;
    return slot;
}

struct cuonce_slot *cuonce_need_slot(struct cuonce_site *site, cuonce_constant *constant)
{
    struct cuonce_slot *slot = cuonce_find_slot(site, constant);
    if (slot || (slot = NEW(struct cuonce_slot)) == NULL)
        return slot;
    if (cuonce_is_per_context(constant) &&
        (slot->bytes = (unsigned char *)cuonce_allocate(constant->size, constant->align)) == NULL) {
        free(slot);
        return NULL;
    }
    slot->site = site;
    slot->constant = constant;
    slot->next = site->slots;
    slot->next_of_constant = of_constant(constant)->slots;
    return site->slots = of_constant(constant)->slots = slot;
}

/* ---- Targets ---- */

struct cuonce_target *cuonce_target_in(const struct cuonce_part *part,
                                       const cuonce_constant *constant)
{
    return (struct cuonce_target *)cuonce_look_up(&part->index, 1, constant);
}

struct cuonce_target *cuonce_find_target(const struct cuonce_site *site, const cuonce_copy *copy)
{
    const struct cuonce_part *const part = find_part(site, copy->file);
    return part ? cuonce_target_in(part, copy->constant) : NULL;
}

struct cuonce_target *cuonce_add_target(struct cuonce_site *site, struct cuonce_part *part,
                                        cuonce_constant *constant)
{
    struct cuonce_slot *const slot = cuonce_need_slot(site, constant);
    struct cuonce_target *const target = slot ? NEW(struct cuonce_target) : NULL;
    if (!target || cuonce_add_entry(&part->index, 1, constant, target, NULL) != CUONCE_OK) {
        free(target);
        return NULL;
    }
    target->slot = slot;
    target->part = part;
    target->next_in_slot = slot->targets;
    target->next_in_part = part->targets;
    part->unfilled++;
    return slot->targets = part->targets = target;
}

struct cuonce_target *cuonce_need_target(struct cuonce_site *site, const cuonce_copy *copy)
{
    struct cuonce_part *const part = need_part(site, copy->file);
    struct cuonce_target *const target = part ? cuonce_target_in(part, copy->constant) : NULL;
    return target || !part ? target : cuonce_add_target(site, part, copy->constant);
}

void cuonce_set_refused(struct cuonce_target *target, bool refused)
{
    if (target->refused == refused)
        return;
    struct cuonce_site *const site = target->slot->site;
    struct binary_state *const binary = of_binary(target->part->binary);
    target->refused = refused;
    site->refusals = refused ? site->refusals + 1 : site->refusals - 1;
    STORE(binary->refusals, refused ? binary->refusals + 1 : binary->refusals - 1, RELAXED);
}
