#include "upload.h"

#include <string.h>

/* One round of copies, made while `sending` is held. */
struct round {
    struct cuonce_site *site;
    struct cuonce_lane *lane; /* whose stream it uses; without one, it opens its own */
    cuonce_stream stream;
    bool opened, ordered;
    struct cuonce_slot *written;
    size_t copies, bytes;
};

static cuonce_status need_stream(struct round *round)
{
    if (round->lane) {
        round->stream = round->lane->stream;
    } else if (!round->opened) {
        TRY(GPU(open_stream, &round->stream));
        round->opened = true;
    }
    return CUONCE_OK;
}

/* Even after a failure a private stream is waited for, so that no copy lands later. */
static cuonce_status close_round(const struct round *round, cuonce_status status)
{
    if (!round->opened)
        return status;
    cuonce_mute(status != CUONCE_OK);
    const cuonce_status closed = GPU(close_stream, round->stream);
    cuonce_mute(false);
    return status != CUONCE_OK ? status : closed;
}

static void count_round(const struct round *round)
{
    struct cuonce_site *const site = round->site;
    if (round->copies == 0)
        return;
    site->uploads++;
    STORE(site->group->own.uploads, site->group->own.uploads + 1, RELAXED);
    cuonce_log("group '%s': uploaded %zu bytes in %zu copies to %s", site->group->name,
               round->bytes, round->copies, site->resident.context->description.device);
}

static cuonce_status send_to(struct round *round, const struct cuonce_target *target, size_t bytes)
{
    static const char set = 1;
    const unsigned char *const image = target->slot->image;
    void *const address = target->address, *const mark =
                                               target->state == TARGET_FILLED ? NULL : target->mark;
    cuonce_status status = need_stream(round);
    if (status == CUONCE_OK)
        status = GPU(write, address, image, bytes, round->stream);
    if (status == CUONCE_OK && mark)
        status = GPU(write, mark, &set, sizeof set, round->stream);
    if (status != CUONCE_OK)
        return cuonce_blame_constant(status, target->slot->constant, target->copy->file->name);
    round->copies++;
    round->bytes += bytes;
    return CUONCE_OK;
}

/* ---- First use ---- */

bool cuonce_take_image(struct cuonce_slot *slot)
{
    const unsigned char *const value = cuonce_slot_value(slot);
    if (!slot->imaged && value) {
        memcpy(slot->image, value, slot->constant->size);
        slot->imaged = true;
    }
    return slot->imaged;
}

#define FOR_EACH_TARGET(target, site)                                               \
    for (struct cuonce_slot *slot = (site)->slots; slot; slot = slot->next_in_site) \
        for (struct cuonce_target *target = slot->targets; target; target = target->next_in_slot)

static cuonce_status send_to_empty(struct round *round)
{
    FOR_EACH_TARGET (target, round->site) {
        if (target->state == TARGET_EMPTY && target->address && cuonce_take_image(target->slot)) {
            TRY(send_to(round, target, target->slot->constant->size));
            target->state = TARGET_SENT;
        }
    }
    return CUONCE_OK;
}

cuonce_status cuonce_send_first(struct cuonce_site *site)
{
    CLEANUP(cuonce_unclaim_at) uint64_t *const claim = cuonce_claim_sending(site);
    struct round round = {.site = site};
    const cuonce_status status = close_round(&round, send_to_empty(&round));
    FOR_EACH_TARGET (target, site) {
        if (target->state == TARGET_SENT)
            target->state = status == CUONCE_OK ? TARGET_FILLED : TARGET_EMPTY;
    }
    if (status == CUONCE_OK)
        count_round(&round);
    return status;
}

/* ---- Changes ---- */

static cuonce_status wait_for_storage(const struct cuonce_site *site)
{
    DETOUR(detour, site->resident.context->identity.handle);
    TRY(detour.status);
    return UNLOCKED(cuonce_gpu->wait_for_context());
}

/* Puts the round's copies after everything that may read the old bytes. */
static cuonce_status order_round(struct round *round)
{
    struct cuonce_site *const site = round->site;
    if (round->ordered)
        return CUONCE_OK;
    if (!site->group->scoped || site->unfenced)
        TRY(wait_for_storage(site));
    site->unfenced = false;
    if (site->group->scoped && !site->written)
        TRY(cuonce_create_event(site, &site->written));
    TRY(need_stream(round));
    if (!round->lane && site->writes > 0)
        TRY(GPU(follow, round->stream, site->written));
    for (const struct cuonce_lane *lane = site->lanes; lane; lane = lane->next)
        if (lane->pending && lane != round->lane)
            TRY(GPU(follow, round->stream, lane->done));
    round->ordered = true;
    return CUONCE_OK;
}

static bool on_device(const struct cuonce_slot *slot)
{
    const struct cuonce_target *target = slot->targets;
    while (target && target->state != TARGET_FILLED)
        target = target->next_in_slot;
    return target != NULL;
}

static cuonce_status rewrite(struct round *round, struct cuonce_slot *slot, size_t bytes)
{
    slot->torn = true;
    slot->next_written = round->written;
    round->written = slot;
    for (const struct cuonce_target *target = slot->targets; target; target = target->next_in_slot)
        if (target->state == TARGET_FILLED)
            TRY(send_to(round, target, bytes));
    return CUONCE_OK;
}

static cuonce_status fence_round(const struct round *round)
{
    struct cuonce_site *const site = round->site;
    TRY(GPU(record, site->written, round->stream));
    site->writes++;
    site->in_flight = true;
    for (struct cuonce_lane *lane = site->lanes; lane; lane = lane->next)
        lane->pending = false;
    if (round->lane)
        round->lane->followed = site->writes + 1;
    return CUONCE_OK;
}

static cuonce_status finish_change(struct round *round, cuonce_status status)
{
    if (status == CUONCE_OK && round->written && round->site->group->scoped)
        status = fence_round(round);
    status = close_round(round, status);
    for (struct cuonce_slot *slot = round->written; slot; slot = slot->next_written) {
        slot->torn = status != CUONCE_OK;
        if (slot->torn)
            cuonce_mark_stale(slot, slot->constant->size);
    }
    if (status == CUONCE_OK)
        count_round(round);
    else if (round->written && round->lane)
        round->site->unfenced = true;
    return status;
}

/* A plain group always sends, as a kernel may have written to a __device__ variable. */
static cuonce_status refresh_slot(struct round *round, struct cuonce_slot *slot)
{
    const unsigned char *const value = cuonce_slot_value(slot);
    const size_t own = slot->overlay ? slot->overlay->bytes : 0;
    const void *const put = own > 0 ? slot->overlay->pointer : value;
    const bool sends =
        on_device(slot) &&
        (slot->torn || !round->site->group->scoped || memcmp(slot->image, put, own) != 0 ||
         memcmp(slot->image + own, value + own, slot->stale_bytes - own) != 0);
    if (sends)
        TRY(order_round(round));
    const size_t bytes = slot->stale_bytes;
    memcpy(slot->image, put, own);
    memcpy(slot->image + own, value + own, bytes - own);
    slot->stale_bytes = 0;
    if (own > 0)
        cuonce_mark_stale(slot, own);
    return sends ? rewrite(round, slot, bytes) : CUONCE_OK;
}

/* It works on the list as it stands, so a flow of sets cannot hold it up. */
static cuonce_status refresh(struct cuonce_site *site, struct cuonce_lane *lane)
{
    struct round round = {.site = site, .lane = lane};
    cuonce_status status = CUONCE_OK;
    struct cuonce_slot *slot = site->stale;
    site->stale = NULL;
    for (struct cuonce_slot *next; slot; slot = next) {
        next = slot->next_stale;
        const struct cuonce_slot *const last_written = round.written;
        if (status == CUONCE_OK)
            status = refresh_slot(&round, slot);
        if (status != CUONCE_OK && round.written == last_written) {
            slot->next_stale = site->stale;
            site->stale = slot;
        }
    }
    return finish_change(&round, status);
}

cuonce_status cuonce_refresh_plain(struct cuonce_site *site)
{
    DETOUR(detour, site->stale ? site->resident.context->identity.handle : NULL);
    TRY(detour.status);
    CLEANUP(cuonce_unclaim_at) uint64_t *const claim = cuonce_claim_sending(site);
    TRY(refresh(site, NULL));
    cuonce_publish(site);
    return CUONCE_OK;
}

cuonce_status cuonce_refresh_in_lane(struct cuonce_lane *lane)
{
    CLEANUP(cuonce_unclaim_at) uint64_t *const claim = cuonce_claim_sending(lane->site);
    return refresh(lane->site, lane);
}

cuonce_status cuonce_wait_for_writes(struct cuonce_site *site)
{
    struct round round = {.site = site};
    if (!site->in_flight)
        return CUONCE_OK;
    TRY(need_stream(&round));
    return close_round(&round, GPU(follow, round.stream, site->written));
}

cuonce_status cuonce_refresh_and_wait(struct cuonce_site *site)
{
    CLEANUP(cuonce_unclaim_at) uint64_t *const claim = cuonce_claim_sending(site);
    TRY(refresh(site, NULL));
    return cuonce_wait_for_writes(site);
}

cuonce_status cuonce_put_in_lane(struct cuonce_lane *lane, struct cuonce_slot *slot,
                                 const cuonce_put *put)
{
    CLEANUP(cuonce_unclaim_at) uint64_t *const claim = cuonce_claim_sending(lane->site);
    if (!slot->torn && memcmp(slot->image, put->pointer, put->bytes) == 0)
        return CUONCE_OK;
    struct round round = {.site = lane->site, .lane = lane};
    TRY(order_round(&round));
    memcpy(slot->image, put->pointer, put->bytes);
    cuonce_mark_stale(slot, put->bytes);
    return finish_change(&round,
                         rewrite(&round, slot, slot->torn ? slot->stale_bytes : put->bytes));
}

void cuonce_publish(struct cuonce_site *site)
{
    if (site->settled_epoch != site->group->own.epoch || site->stale)
        return;
    if (site->group->scoped)
        STORE(site->calm, site->writes + 1, RELEASE);
    if (!site->in_flight)
        STORE(site->ready, true, RELEASE);
}
