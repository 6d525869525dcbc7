/* An exclusive scope's own values. A put's bytes are stale in each target that gets them, for the
   next scope to undo. So while the scope is open, those stale ranges are the list of its puts. */
#include "scopes.h"

bool cuonce_lacks_a_put(const struct cuonce_target *target)
{
    const struct cuonce_slot *const slot = target->slot;
    return slot->put_at > order_of(slot->site)->exclusive_since && target->sent_at < slot->put_at;
}

static cuonce_status plan_put_in(struct cuonce_target *target, const struct cuonce_put_job *put)
{
    /* A file that has come since an earlier put gets them all when a launch joins the scope. */
    if (!target || !target->filled || cuonce_lacks_a_put(target))
        return CUONCE_OK;
    TRY(cuonce_reserve_ranges(&target->stale, 2));
    struct cuonce_piece *const piece =
        cuonce_add_piece(target, put->range, put->on_device ? FROM_DEVICE : FROM_HOST);
    if (!piece)
        return CUONCE_NO_MEMORY;
    if (put->on_device)
        piece->from.device = (uintptr_t)put->pointer;
    else
        piece->from.host = put->pointer;
    if (!order_of(target->slot->site)->exclusive)
        cuonce_remove_range(&target->stale, put->range);
    return CUONCE_OK;
}

cuonce_status cuonce_plan_put(const struct cuonce_cover *cover, const struct cuonce_put_job *put)
{
    KEEP_LOCKED();
    struct cuonce_slot *const slot = put->slot;
    if (cover->part) {
        FOR_EACH_PART (part, cover) {
            TRY(plan_put_in(cuonce_target_in(part, slot->constant), put));
        }
    } else {
        for (struct cuonce_target *target = slot->targets; target; target = target->next_in_slot)
            TRY(plan_put_in(target, put));
    }
    slot->put_at = cuonce_close_fast_paths(cover->site);
    return CUONCE_OK;
}

static cuonce_status plan_copy_of_puts(struct cuonce_target *target)
{
    struct cuonce_target *source = target->slot->targets;
    while (source && cuonce_lacks_a_put(source))
        source = source->next_in_slot;
    if (!source)
        return cuonce_fail(CUONCE_MISUSE,
                           "the scope's put has reached none of the files that the scope covers; "
                           "begin the scope in this file, or for the whole group");
    const struct cuonce_range *const ranges = cuonce_sort_ranges(&source->stale);
    TRY(cuonce_reserve_ranges(&target->stale, 2 * source->stale.count));
    for (size_t i = 0; i < source->stale.count; i++) {
        struct cuonce_piece *const piece = cuonce_add_piece(target, ranges[i], FROM_DEVICE);
        if (!piece)
            return CUONCE_NO_MEMORY;
        piece->from.device = source->address + ranges[i].begin;
        cuonce_remove_range(&target->stale, ranges[i]);
    }
    return CUONCE_OK;
}

cuonce_status cuonce_plan_join(const struct cuonce_cover *cover)
{
    KEEP_LOCKED();
    const uint64_t since = order_of(cover->site)->exclusive_since;
    FOR_EACH_PART (part, cover) {
        FOR_EACH_TARGET (target, part) {
            const bool lacks = target->filled && cuonce_lacks_a_put(target);
            if (lacks)
                TRY(cuonce_blame_constant(plan_copy_of_puts(target), target->slot->constant,
                                          cuonce_part_name(part)));
            if (lacks || target->slot->put_at <= since)
                TRY(cuonce_plan_stale_in(target));
        }
    }
    return CUONCE_OK;
}
