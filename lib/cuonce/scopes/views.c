/* Per-thread symbols. A slot's value has each byte's last write, by any thread, and its image is
   what the device holds. A thread's view is its own writes over the value. Where a launch finds
   that the image is not its view, it commits the difference, as a scope commits a set. */
#include "scopes.h"

/* Followed by the constant's bytes, and as many again that say which of them have been written. */
struct own_writes {
    size_t written;
};

static unsigned char *own_bytes(struct own_writes *own)
{
    return (unsigned char *)(own + 1);
}

static struct own_writes *find_own_writes(const struct cuonce_slot *slot)
{
    return cuonce_this_launcher
               ? (struct own_writes *)cuonce_look_up(&cuonce_this_launcher->views, 1, slot)
               : NULL;
}

static unsigned char byte_in_view(const struct cuonce_slot *slot, struct own_writes *own, size_t at)
{
    return own && own_bytes(own)[slot->constant->size + at] ? own_bytes(own)[at] : slot->bytes[at];
}

void cuonce_read_view(const struct cuonce_slot *slot, struct cuonce_range range, unsigned char *out)
{
    struct own_writes *const own = find_own_writes(slot);
    if (!own || own->written == slot->constant->size) {
        memcpy(out, (own ? own_bytes(own) : slot->bytes) + range.begin, range.end - range.begin);
        return;
    }
    for (size_t at = range.begin; at < range.end; at++)
        out[at - range.begin] = byte_in_view(slot, own, at);
}

/* From the first byte in which the view and the image differ to the last. */
static struct cuonce_range difference_in(const struct cuonce_slot *slot)
{
    struct cuonce_range range = {0, 0};
    if (!slot->image || slot->viewer == cuonce_thread())
        return range;
    struct own_writes *const own = find_own_writes(slot);
    const size_t size = slot->constant->size;
    if ((!own || own->written == size) &&
        memcmp(own ? own_bytes(own) : slot->bytes, slot->image, size) == 0)
        return range;
    range.end = size;
    while (range.begin < size && byte_in_view(slot, own, range.begin) == slot->image[range.begin])
        range.begin++;
    while (range.end > range.begin &&
           byte_in_view(slot, own, range.end - 1) == slot->image[range.end - 1])
        range.end--;
    return range;
}

bool cuonce_view_differs(struct cuonce_site *site)
{
    FOR_EACH_SLOT (slot, site) {
        const struct cuonce_range range = difference_in(slot);
        if (range.begin < range.end)
            return true;
    }
    return false;
}

/* A per-thread symbol has one target. */
static cuonce_status commit_range(struct cuonce_slot *slot, struct cuonce_range range)
{
    if (range.begin == range.end)
        return CUONCE_OK;
    TRY(cuonce_reserve_ranges(&slot->targets->stale, 1));
    cuonce_read_view(slot, range, slot->image + range.begin);
    cuonce_mark_stale(slot->targets, range);
    return CUONCE_OK;
}

static cuonce_status add_to_view(const struct cuonce_put_job *copy)
{
    struct cuonce_slot *const slot = copy->slot;
    const size_t size = slot->constant->size, at = copy->range.begin, count = copy->range.end - at;
    struct own_writes *own = find_own_writes(slot);
    TRY(cuonce_need_image(slot));
    TRY(cuonce_reserve_ranges(&slot->targets->stale, 1));
    if (!own) {
        own = (struct own_writes *)cuonce_allocate(sizeof *own + 2 * size, sizeof *own);
        if (!own ||
            cuonce_add_entry(&cuonce_this_launcher->views, 1, slot, own, NULL) != CUONCE_OK) {
            free(own);
            return CUONCE_NO_MEMORY;
        }
    }
    memcpy(own_bytes(own) + at, copy->pointer, count);
    memcpy(slot->bytes + at, copy->pointer, count);
    for (size_t i = 0; own->written < size && i < count; i++) {
        own->written += !own_bytes(own)[size + at + i];
        own_bytes(own)[size + at + i] = 1;
    }
    if (slot->viewer != cuonce_thread())
        slot->viewer = 0;
    return commit_range(slot, copy->range);
}

cuonce_status cuonce_commit_view(struct cuonce_site *site, const struct cuonce_put_job *copy)
{
    KEEP_LOCKED();
    if (copy)
        TRY(add_to_view(copy));
    FOR_EACH_SLOT (slot, site) {
        TRY(commit_range(slot, difference_in(slot)));
        slot->viewer = cuonce_thread();
    }
    return CUONCE_OK;
}

void cuonce_forget_views(const struct cuonce_slot *slot)
{
    for (struct cuonce_launcher *each = cuonce_launchers; each; each = each->next) {
        free(cuonce_look_up(&each->views, 1, slot));
        cuonce_remove_entry(&each->views, 1, slot);
    }
}
