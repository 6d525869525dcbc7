#include "lanes.h"

#include <stdlib.h>

/* Past this many, a new stream first tries to take over the lane of one that has finished. */
enum { ENOUGH_LANES = 256 };

static _Thread_local struct cuonce_lane *open_lanes;

struct cuonce_lane **cuonce_open_lanes(void)
{
    return &open_lanes;
}

const struct cuonce_lane *cuonce_open_lane_in(const struct cuonce_site *site)
{
    const struct cuonce_lane *lane = open_lanes;
    while (lane && lane->site != site)
        lane = lane->outer;
    return lane;
}

static bool seize(struct cuonce_lane *lane)
{
    uint64_t nobody = 0;
    return LOAD(lane->owner, RELAXED) == 0 &&
           __atomic_compare_exchange_n(&lane->owner, &nobody, cuonce_thread(), false,
                                       __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
}

/* Until it is seized, a lane may pass to another stream; only under the mutex, though. */
static struct cuonce_lane *seize_for(const struct cuonce_site *site, uint64_t stream_id)
{
    struct cuonce_lane *lane = LOAD(site->lanes, ACQUIRE);
    while (lane && !(LOAD(lane->stream_id, RELAXED) == stream_id && seize(lane)))
        lane = lane->next;
    return lane;
}

void cuonce_leave_lane(struct cuonce_lane *lane)
{
    const struct cuonce_site *const site = lane->site;
    STORE(lane->owner, 0, SEQ_CST);
    if (LOAD(site->calm, SEQ_CST) == 0) {
        cuonce_lock();
        cuonce_wake(&lane->owner);
        cuonce_unlock();
    }
}

void cuonce_leave_lane_locked(struct cuonce_lane *lane)
{
    STORE(lane->owner, 0, RELEASE);
    cuonce_wake(&lane->owner);
}

struct cuonce_lane *cuonce_try_lane(struct cuonce_site *site, uint64_t stream_id)
{
    struct cuonce_lane *const lane =
        LOAD(site->calm, RELAXED) != 0 ? seize_for(site, stream_id) : NULL;
    if (!lane)
        return NULL;
    const uint64_t calm = LOAD(site->calm, SEQ_CST);
    if (calm != 0 && calm == lane->followed && LOAD(lane->stream_id, RELAXED) == stream_id)
        return lane;
    cuonce_leave_lane(lane);
    return NULL;
}

bool cuonce_knows_stream(const struct cuonce_site *site, uint64_t stream_id)
{
    const struct cuonce_lane *lane = site->lanes;
    while (lane && lane->stream_id != stream_id)
        lane = lane->next;
    return lane != NULL;
}

/* The lanes are tried in rotation, a few at a time. */
static struct cuonce_lane *take_over(struct cuonce_site *site)
{
    for (int tries = 0; tries < 4 && site->lane_count >= ENOUGH_LANES; tries++) {
        struct cuonce_lane *const lane = site->next_to_reuse ? site->next_to_reuse : site->lanes;
        site->next_to_reuse = lane->next;
        if (!seize(lane))
            continue;
        if (!lane->pending || GPU(has_passed, lane->done)) {
            lane->pending = false;
            lane->followed = 0;
            return lane;
        }
        cuonce_leave_lane_locked(lane);
    }
    return NULL;
}

static cuonce_status add_lane(struct cuonce_site *site, struct cuonce_lane **added)
{
    struct cuonce_lane *const lane = NEW(struct cuonce_lane);
    if (!lane)
        return CUONCE_NO_MEMORY;
    const cuonce_status status = cuonce_create_event(site, &lane->done);
    if (status != CUONCE_OK) {
        free(lane);
        return status;
    }
    lane->owner = cuonce_thread();
    lane->site = site;
    lane->next = site->lanes;
    STORE(site->lanes, lane, RELEASE);
    site->lane_count++;
    *added = lane;
    return CUONCE_OK;
}

cuonce_status cuonce_take_lane(struct cuonce_site *site, cuonce_stream stream, uint64_t stream_id,
                               struct cuonce_lane **taken)
{
    struct cuonce_lane *lane = seize_for(site, stream_id);
    if (!lane && (lane = take_over(site)) == NULL)
        TRY(add_lane(site, &lane));
    if (lane->stream_id != stream_id)
        STORE(lane->stream_id, stream_id, RELAXED);
    lane->stream = stream;
    const cuonce_status status = site->in_flight && lane->followed != site->writes + 1
                                     ? GPU(follow, stream, site->written)
                                     : CUONCE_OK;
    if (status != CUONCE_OK) {
        cuonce_leave_lane_locked(lane);
        return status;
    }
    lane->followed = site->writes + 1;
    *taken = lane;
    return CUONCE_OK;
}

/* An open scope may open another, so only a pass that never waited finds them all ended. */
static bool drain(struct cuonce_site *site)
{
    cuonce_disturb(site);
    for (struct cuonce_lane *lane = site->lanes; lane;) {
        if (LOAD(lane->owner, SEQ_CST) == 0)
            lane = lane->next;
        else if (cuonce_await(&lane->owner))
            lane = site->lanes;
        else
            return false;
    }
    return true;
}

cuonce_status cuonce_take_turn(struct cuonce_site *site, bool writing, bool *drained)
{
    if (cuonce_claim(&site->turn)) {
        *drained = writing || site->stale;
        if (!*drained || drain(site))
            return CUONCE_OK;
        cuonce_unclaim(&site->turn);
    }
    return cuonce_fail(CUONCE_MISUSE,
                       "this would deadlock, as it waits for a scope that cannot end first; end "
                       "this thread's scope of the group, and nest different groups in one order");
}
