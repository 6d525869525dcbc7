/* cuonce_verify. */
#include "api.h"

struct findings {
    size_t count;
    char text[720];
};

/* What the target should hold, or null if a change or a put leaves that open. The site's copies
   have landed up to `version`. */
static const unsigned char *expected_bytes(const struct cuonce_target *target, uint64_t version)
{
    const struct cuonce_slot *const slot = target->slot;
    return target->sent_at > version || target->stale.count > 0 ||
                   (slot->pending.count > 0 && !slot->image)
               ? NULL
               : cuonce_committed(slot);
}

/* Of a variable whose own bytes have not been read, only those that were set can differ. */
static size_t first_difference(struct cuonce_slot *slot, const unsigned char *bytes,
                               const unsigned char *expected)
{
    const size_t size = slot->constant->size;
    const bool all = cuonce_has_all_bytes(slot);
    struct cuonce_range range = {0, all ? size : 0};
    do {
        for (size_t at = range.begin; at < range.end; at++)
            if (bytes[at] != expected[at])
                return at;
    } while (!all && cuonce_next_written(cuonce_value_of(slot), size, &range));
    return size;
}

static void note_difference(struct findings *findings, const struct cuonce_target *target,
                            const unsigned char *bytes, uint64_t version)
{
    const cuonce_constant *const constant = target->slot->constant;
    const unsigned char *const expected = expected_bytes(target, version);
    const size_t at = expected ? first_difference(target->slot, bytes, expected) : constant->size;
    if (at == constant->size)
        return;
    const size_t length = strlen(findings->text);
    snprintf(findings->text + length, sizeof findings->text - length, "%s'%s' in %s, from byte %zu",
             findings->count++ ? "; " : "", constant->name, cuonce_part_name(target->part), at);
}

static UNLOCKS cuonce_status compare_target(const struct cuonce_target *target, uint64_t version,
                                            struct findings *findings)
{
    const size_t size = target->slot->constant->size;
    CLEANUP(cuonce_free_at) void *const bytes = cuonce_allocate(size, 1);
    if (!bytes)
        return CUONCE_NO_MEMORY;
    TRY(UNLOCKED(cuonce_gpu->copy_now((uintptr_t)bytes, target->address, size)));
    note_difference(findings, target, (const unsigned char *)bytes, version);
    return CUONCE_OK;
}

static UNLOCKS cuonce_status compare_site(struct cuonce_call *call, struct cuonce_cover *cover)
{
    struct findings findings = {0, ""};
    TRY(cuonce_make_ready(call, cover));
    const uint64_t version = cover->site->version;
    TRY(cuonce_wait_for_writes(cover->site));
    HOLD_SENDING(cover->site);
    FOR_EACH_PART (part, cover) {
        FOR_EACH_TARGET (target, part) {
            if (target->filled)
                TRY(compare_target(target, version, &findings));
        }
    }
    if (findings.count == 0)
        return CUONCE_OK;
    return cuonce_fail(CUONCE_MISMATCH, "something else has written to %zu of its copies: %s",
                       findings.count, findings.text);
}

cuonce_status cuonce_verify_for(cuonce_group *group, const cuonce_binary *caller)
{
    struct cuonce_cover *cover;
    LOCKED_GPU_CALL(call, caller);
    TRY(cuonce_find_cover(&call, group, NULL, true, &cover));
    return cuonce_blame_call(compare_site(&call, cover), &call, group);
}
