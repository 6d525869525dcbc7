/* cuonce_verify. */
#include "hook.h"

#include <string.h>

struct findings {
    size_t count;
    char text[720];
};

static void note_difference(struct findings *findings, const struct cuonce_target *target,
                            const unsigned char *bytes)
{
    const struct cuonce_slot *const slot = target->slot;
    size_t at = 0;
    while (at < slot->constant->size && bytes[at] == slot->image[at])
        at++;
    if (at == slot->constant->size)
        return;
    const size_t length = strlen(findings->text);
    snprintf(findings->text + length, sizeof findings->text - length, "%s'%s' in %s, from byte %zu",
             findings->count++ ? "; " : "", slot->constant->name, target->copy->file->name, at);
}

static cuonce_status read_back(const struct cuonce_target *target, void *bytes)
{
    cuonce_stream stream;
    TRY(GPU(open_stream, &stream));
    const cuonce_status status =
        GPU(read, bytes, target->address, target->slot->constant->size, stream);
    const cuonce_status closed = GPU(close_stream, stream);
    return status != CUONCE_OK ? status : closed;
}

static cuonce_status compare_slot(const struct cuonce_slot *slot, struct findings *findings)
{
    CLEANUP(cuonce_free_at) void *const bytes = cuonce_allocate(slot->constant->size, 1);
    if (!bytes)
        return CUONCE_NO_MEMORY;
    for (const struct cuonce_target *target = slot->targets; target;
         target = target->next_in_slot) {
        if (target->state == TARGET_FILLED) {
            TRY(read_back(target, bytes));
            note_difference(findings, target, bytes);
        }
    }
    return CUONCE_OK;
}

static cuonce_status compare_site(struct cuonce_call *call, struct cuonce_site *site)
{
    TRY(cuonce_make_ready(call, site));
    CLEANUP(cuonce_unclaim_at) uint64_t *const claim = cuonce_claim_sending(site);
    TRY(cuonce_wait_for_writes(site));
    struct findings findings = {0, ""};
    for (const struct cuonce_slot *slot = site->slots; slot; slot = slot->next_in_site)
        if (!slot->torn)
            TRY(compare_slot(slot, &findings));
    if (findings.count == 0)
        return CUONCE_OK;
    return cuonce_fail(CUONCE_MISMATCH, "something else has written to %zu of its copies: %s",
                       findings.count, findings.text);
}

cuonce_status cuonce_verify_from(cuonce_group *group, const cuonce_binary *caller)
{
    VISITING_CALL(call, caller);
    TRY(cuonce_arrive(&call, group));
    SITE(site, &call, group);
    return cuonce_blame_group(site ? compare_site(&call, site) : CUONCE_NO_MEMORY, &call, group);
}
