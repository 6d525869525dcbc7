/* Which bytes of which copy must be sent: from a set to pending, and from a commit to stale. */
#include "change.h"

/* ---- Sets ---- */

cuonce_status cuonce_need_image(struct cuonce_slot *slot)
{
    const size_t size = slot->constant->size;
    const struct cuonce_value *const value = cuonce_value_of(slot);
    const bool unread = !cuonce_has_all_bytes(slot);
    if (slot->image)
        return CUONCE_OK;
    if ((slot->image = NEW_ARRAY(unsigned char, unread ? 2 * size : size)) == NULL)
        return CUONCE_NO_MEMORY;
    if (value->written || slot->value.written)
        memcpy(slot->image, cuonce_bytes_of(slot), size);
    slot->known = unread ? slot->image + size : NULL;
    if (unread && value->ranks)
        memcpy(slot->known, value->ranks, size);
    return CUONCE_OK;
}

static cuonce_status prepare_change(struct cuonce_slot *slot)
{
    if (!slot->in_use)
        return CUONCE_OK;
    /* Open scopes, and files that join them, go on reading the committed value. */
    if (slot->site->group->kind != CUONCE_GROUP_PLAIN)
        TRY(cuonce_need_image(slot));
    return cuonce_reserve_ranges(&slot->pending, 1);
}

static void mark_pending(struct cuonce_slot *slot, struct cuonce_range range)
{
    if (slot->pending.count == 0) {
        slot->next_pending = slot->site->pending;
        slot->site->pending = slot;
    }
    cuonce_add_range(&slot->pending, range);
    slot->site->harmless = 0;
    cuonce_close_fast_paths(slot->site);
}

cuonce_status cuonce_change_value(cuonce_constant *constant, struct cuonce_slot *own,
                                  const void *from, struct cuonce_range range,
                                  enum cuonce_rank rank, bool *in_use)
{
    KEEP_LOCKED();
    struct cuonce_value *const value = own ? &own->value : &of_constant(constant)->value;
    unsigned char *const bytes = own ? own->bytes : constant->value;
    if (rank < value->least)
        return CUONCE_OK;

    /* The source may be another range of the value itself. */
    const size_t count = range.end - range.begin;
    const bool overlaps =
        (uintptr_t)from - (uintptr_t)bytes < constant->size && from != bytes + range.begin;
    CLEANUP(cuonce_free_at) void *const spare = overlaps ? cuonce_allocate(count, 1) : NULL;
    if (overlaps && !spare)
        return CUONCE_NO_MEMORY;

    struct cuonce_slot *const first = own ? own
                                      : of_group(constant->group)->closed
                                          ? NULL
                                          : of_constant(constant)->slots;
    for (struct cuonce_slot *slot = first; slot; slot = own ? NULL : slot->next_of_constant)
        TRY(prepare_change(slot));
    TRY(cuonce_write_value(value, bytes, constant->size, spare ? memcpy(spare, from, count) : from,
                           range, rank));
    for (struct cuonce_slot *slot = first; slot; slot = own ? NULL : slot->next_of_constant) {
        if (!own && slot->bytes)
            memcpy(slot->bytes + range.begin, bytes + range.begin, count);
        if (slot->in_use)
            mark_pending(slot, range);
        *in_use |= slot->in_use;
    }
    return CUONCE_OK;
}

/* ---- Commits ---- */

void cuonce_mark_fresh(struct cuonce_target *target)
{
    if (target->listed_fresh)
        return;
    target->listed_fresh = true;
    target->next_fresh = target->slot->fresh;
    target->slot->fresh = target;
}

void cuonce_mark_stale(struct cuonce_target *target, struct cuonce_range range)
{
    if (!target->listed_stale) {
        target->listed_stale = true;
        target->next_stale = target->part->stale;
        target->part->stale = target;
    }
    target->slot->site->stale = true;
    cuonce_add_range(&target->stale, range);
}

static void commit_slot(struct cuonce_slot *slot)
{
    const struct cuonce_range *const ranges = cuonce_sort_ranges(&slot->pending);
    for (size_t i = 0; i < slot->pending.count; i++) {
        const size_t at = ranges[i].begin, count = ranges[i].end - at;
        if (slot->image)
            memcpy(slot->image + at, cuonce_bytes_of(slot) + at, count);
        if (slot->known)
            memset(slot->known + at, 1, count);
        for (struct cuonce_target *target = slot->fresh; target; target = target->next_fresh)
            cuonce_mark_stale(target, ranges[i]);
    }
    /* So that the files that are not in use cost the next commit nothing. */
    if (ranges->end - ranges->begin == slot->constant->size)
        for (; slot->fresh; slot->fresh = slot->fresh->next_fresh)
            slot->fresh->listed_fresh = false;
    slot->pending.count = 0;
}

cuonce_status cuonce_commit(struct cuonce_site *site)
{
    KEEP_LOCKED();
    for (struct cuonce_slot *slot = site->pending; slot; slot = slot->next_pending)
        for (struct cuonce_target *target = slot->fresh; target; target = target->next_fresh)
            TRY(cuonce_reserve_ranges(&target->stale, slot->pending.count));
    for (; site->pending; site->pending = site->pending->next_pending)
        commit_slot(site->pending);
    return CUONCE_OK;
}

/* ---- Stale bytes ---- */

bool cuonce_has_stale(const struct cuonce_cover *cover)
{
    if (!cover->site->stale)
        return false;
    FOR_EACH_PART (part, cover) {
        for (const struct cuonce_target *target = part->stale; target; target = target->next_stale)
            if (target->stale.count > 0)
                return true;
    }
    return false;
}

cuonce_status cuonce_plan_stale_in(struct cuonce_target *target)
{
    const struct cuonce_range *const ranges = cuonce_sort_ranges(&target->stale);
    for (size_t i = 0; i < target->stale.count; i++)
        if (!cuonce_add_piece(target, ranges[i], FROM_VALUE))
            return CUONCE_NO_MEMORY;
    return CUONCE_OK;
}

cuonce_status cuonce_plan_stale(const struct cuonce_cover *cover)
{
    KEEP_LOCKED();
    bool found = false;
    if (!cover->site->stale)
        return CUONCE_OK;
    FOR_EACH_PART (part, cover) {
        REMOVE_IF(part->stale, item->next_stale, !(item->listed_stale = item->stale.count > 0))
        for (struct cuonce_target *target = part->stale; target; target = target->next_stale)
            TRY(cuonce_plan_stale_in(target));
        found |= part->stale != NULL;
    }
    cover->site->stale = found || cover->part;
    return CUONCE_OK;
}

cuonce_status cuonce_finish_changes(struct cuonce_site *site, cuonce_status status)
{
    KEEP_LOCKED();
    FOR_EACH_PIECE (piece, &site->outbox) {
        if (piece->source == FROM_VALUE && status == CUONCE_OK)
            piece->target->stale.count = 0;
        cuonce_mark_fresh(piece->target);
    }
    FOR_EACH_PIECE (piece, &site->outbox) {
        if (piece->source != FROM_VALUE)
            cuonce_mark_stale(piece->target, piece->range);
    }
    return cuonce_empty_outbox(site, status);
}
