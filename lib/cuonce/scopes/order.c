/* How a scoped group's readers and writers take turns. A launch is a reader as a shared scope is.

   On the host. A commit or a put needs every other scope to have ended. Its thread takes `turn`,
   which keeps new scopes out, and *drains* the site: it waits for the open ones. An exclusive scope
   keeps `turn` to its end. A shared scope's fast path takes no claim but its lane, and then checks
   the site's version; a drain adds to the version, and then checks the lanes. Both are sequentially
   consistent, so one sees the other: the scope backs out, or the drain waits for it.

   On the GPU. A scope's end records its lane's `done`. A drain moves the lanes from `admitted` to
   `unfollowed`. The next write waits for the `done` of each of those, and then records `written`,
   which every other stream waits for once. So the cost follows the streams in use since the last
   write, however many there have been.

   Sending stale bytes needs no drain. They became stale in a drained site, and no scope that covers
   them has begun since, or it would have sent them. That lets a scope or a launch *join* one that
   is open, with no need of `turn`, though it is on another stream or covers another file. */
#include "scopes.h"

/* ---- The host ---- */

struct cuonce_lane *cuonce_try_enter(const struct cuonce_cover *cover, uint64_t stream_id)
{
    const struct cuonce_order *const order = order_of(cover->site);
    const uint64_t version = LOAD(cover->version, ACQUIRE);
    struct cuonce_lane *const lane =
        version == LOAD(order->site.version, RELAXED) ? cuonce_try_lane(order, stream_id) : NULL;
    if (!lane)
        return NULL;
    if (LOAD(order->site.version, SEQ_CST) == version && lane->version == version &&
        lane->stream_id == stream_id && lane->thread == cuonce_lane_thread(order))
        return lane;
    cuonce_leave_shared(lane);
    return NULL;
}

void cuonce_leave_shared(struct cuonce_lane *lane)
{
    const struct cuonce_order *const order = lane->order;
    STORE(lane->serial, 0, RELAXED);
    STORE(lane->owner.owner, 0, SEQ_CST);
    if (RARELY(LOAD(order->draining, SEQ_CST))) {
        cuonce_lock();
        cuonce_wake(&lane->owner);
        cuonce_unlock();
    }
}

static void admit(struct cuonce_lane *lane)
{
    if (lane->admitted)
        return;
    lane->admitted = true;
    lane->next_admitted = lane->order->admitted;
    lane->order->admitted = lane;
}

/* The next write will follow what the admitted lanes have recorded. Unless the site is `drained`,
   those that are taken stay admitted. The others may come back only by the slow path. */
static void retire_lanes(struct cuonce_order *order, bool drained)
{
    const uint64_t version = cuonce_close_fast_paths(&order->site);
    for (struct cuonce_lane *lane = order->admitted; lane; lane = lane->next_admitted) {
        lane->admitted = !drained && LOAD(lane->owner.owner, SEQ_CST) != 0;
        if (lane->unfollowed_at == 0) {
            lane->next_unfollowed = order->unfollowed;
            order->unfollowed = lane;
        }
        lane->unfollowed_at = version;
    }
    REMOVE_IF(order->admitted, item->next_admitted, !item->admitted)
    order->must_drain = order->admitted != NULL;
}

/* An open scope may open another, so only a pass that never waited finds them all ended. */
static UNLOCKS bool await_open_scopes(const struct cuonce_order *order)
{
    for (struct cuonce_lane *lane = order->admitted; lane;) {
        if (LOAD(lane->owner.owner, SEQ_CST) == 0)
            lane = lane->next_admitted;
        else if (cuonce_await(&lane->owner, "an open scope", order->site.group->name))
            lane = order->admitted;
        else
            return false;
    }
    return true;
}

static UNLOCKS bool drain(struct cuonce_order *order)
{
    bool drained = true;
    if (order->admitted) {
        STORE(order->draining, true, SEQ_CST);
        cuonce_close_fast_paths(&order->site);
        drained = await_open_scopes(order);
        STORE(order->draining, false, RELAXED);
    }
    if (drained)
        retire_lanes(order, true);
    return drained;
}

static cuonce_status explain_deadlock(void)
{
    return cuonce_fail(CUONCE_MISUSE,
                       "this would deadlock, as it waits for a scope that cannot end first; end "
                       "this thread's scope of the group, and nest different groups in one order");
}

/* Takes `turn`, and drains the site if the caller `will_put` or something must be committed. */
static UNLOCKS cuonce_status claim_turn(struct cuonce_order *order, bool will_put, bool *drained)
{
    struct cuonce_site *const site = &order->site;
    if (!cuonce_take_claim(&order->turn, "an exclusive scope or a change", site->group->name))
        return explain_deadlock();
    *drained = will_put || site->pending || order->must_drain ||
               (site->group->kind == CUONCE_GROUP_PER_THREAD && cuonce_view_differs(site));
    if (!*drained || drain(order))
        return CUONCE_OK;
    cuonce_unclaim(&order->turn);
    return explain_deadlock();
}

static UNLOCKS cuonce_status settle_site(struct cuonce_order *order)
{
    struct cuonce_site *const site = &order->site;
    TRY(cuonce_settle(site->object.context, &order->unfenced, site->group->name));
    return cuonce_settle(site->object.context, &site->outbox.lost, site->group->name);
}

/* If a write must wait for the whole context, that is done with `turn` let go. */
static UNLOCKS cuonce_status take_turn(const struct cuonce_cover *cover, bool will_put,
                                       bool *drained)
{
    struct cuonce_order *const order = order_of(cover->site);
    TRY(claim_turn(order, will_put, drained));
    if ((order->unfenced == 0 && order->site.outbox.lost == 0) ||
        !(*drained || cuonce_has_stale(cover)))
        return CUONCE_OK;
    cuonce_unclaim(&order->turn);
    TRY(settle_site(order));
    return claim_turn(order, will_put, drained);
}

/* ---- The GPU. The caller holds `sending`. The lane may be null. ---- */

static UNLOCKS cuonce_status follow_writes(const struct cuonce_site *site, struct cuonce_lane *lane,
                                           cuonce_stream stream)
{
    if (site->written_at > (lane ? lane->version : 0))
        TRY(UNLOCKED(cuonce_gpu->follow(stream, site->written)));
    if (lane)
        lane->version = site->version;
    return CUONCE_OK;
}

/* Sends the outbox after everything that may read the old bytes. */
static UNLOCKS cuonce_status write_in_order(struct cuonce_order *order, struct cuonce_lane *lane,
                                            cuonce_stream stream)
{
    TRY(settle_site(order));
    TRY(follow_writes(&order->site, lane, stream));
    const uint64_t version = order->site.version;
    for (const struct cuonce_lane *other = order->unfollowed; other; other = other->next_unfollowed)
        if (other != lane)
            TRY(UNLOCKED(cuonce_gpu->follow(stream, other->done)));
    TRY(cuonce_send(&order->site, &stream));
    if (lane)
        lane->version = order->site.version;
    /* The scope that a launch has joined may have ended meanwhile, and its lane must stay. */
    for (struct cuonce_lane *other = order->unfollowed; other; other = other->next_unfollowed)
        if (other->unfollowed_at <= version)
            other->unfollowed_at = 0;
    REMOVE_IF(order->unfollowed, item->next_unfollowed, item->unfollowed_at == 0)
    return CUONCE_OK;
}

/* `planned` is how the filling of the outbox went. */
static UNLOCKS cuonce_status write_outbox(struct cuonce_lane *lane, cuonce_stream stream,
                                          cuonce_status planned)
{
    struct cuonce_site *const site = &lane->order->site;
    if (planned == CUONCE_OK && site->outbox.count > 0)
        planned = write_in_order(lane->order, lane, stream);
    TRY(cuonce_finish_changes(site, planned));
    return follow_writes(site, lane, stream);
}

/* ---- Scopes and launches ---- */

/* The scope that is joined keeps a drain from finishing until this lane is admitted. */
static UNLOCKS cuonce_status join_scope(const struct cuonce_open_scope *open,
                                        struct cuonce_lane *lane)
{
    struct cuonce_order *const order = lane->order;
    admit(lane);
    HOLD_SENDING(&order->site);
    const cuonce_status status = write_outbox(lane, open->stream,
                                              order->exclusive ? cuonce_plan_join(open->cover)
                                                               : cuonce_plan_stale(open->cover));
    if (status != CUONCE_OK)
        cuonce_free_lane(lane);
    return status;
}

static cuonce_status check_nesting(const struct cuonce_lane *around, bool exclusive)
{
    const struct cuonce_site *const site = &around->order->site;
    if (exclusive || around->order->exclusive)
        return explain_deadlock();
    if (site->pending)
        cuonce_log("group '%s': a set waits until thread %u has no scope open", site->group->name,
                   THREAD_NUMBER(cuonce_thread()));
    return CUONCE_OK;
}

static cuonce_status plan_entry(const struct cuonce_open_scope *open, bool drained)
{
    struct cuonce_site *const site = open->cover->site;
    if (drained && site->group->kind == CUONCE_GROUP_PER_THREAD) {
        TRY(cuonce_commit_view(site, open->puts));
    } else if (drained) {
        TRY(cuonce_commit(site));
        for (size_t i = 0; i < open->count; i++)
            TRY(cuonce_plan_put(open->cover, &open->puts[i]));
    }
    return cuonce_plan_stale(open->cover);
}

static UNLOCKS cuonce_status enter_in_turn(const struct cuonce_open_scope *open, bool drained,
                                           struct cuonce_lane **lane)
{
    struct cuonce_order *const order = order_of(open->cover->site);
    TRY(cuonce_take_lane(order, open->stream_id, lane));
    HOLD_SENDING(&order->site);
    order->exclusive_since = order->site.version;
    const cuonce_status status = write_outbox(*lane, open->stream, plan_entry(open, drained));
    if (status != CUONCE_OK) {
        cuonce_free_lane(*lane);
        return status;
    }
    admit(*lane);
    if (open->exclusive)
        order->exclusive = *lane;
    else
        cuonce_open_fast_paths(open->cover);
    return CUONCE_OK;
}

cuonce_status cuonce_enter(const struct cuonce_open_scope *open, struct cuonce_lane **lane)
{
    struct cuonce_order *const order = order_of(open->cover->site);
    bool drained;
    if (open->around) {
        if (!open->by_launch)
            TRY(check_nesting(open->around, open->exclusive));
        HOLD(&open->around->nesting, NULL, NULL);
        TRY(cuonce_take_lane(order, open->stream_id, lane));
        return join_scope(open, *lane);
    }
    /* A launch on the stream of another thread's scope belongs to that scope. */
    if (open->by_launch && !cuonce_is_default_stream(open->stream) &&
        cuonce_has_scope_on(order, open->stream_id)) {
        TRY(cuonce_take_lane(order, open->stream_id, lane));
        if (cuonce_has_scope_on(order, open->stream_id))
            return join_scope(open, *lane);
        cuonce_free_lane(*lane);
    }
    TRY(take_turn(open->cover, open->exclusive || open->count > 0, &drained));
    const cuonce_status status = enter_in_turn(open, drained, lane);
    if (status != CUONCE_OK || !open->exclusive)
        cuonce_unclaim(&order->turn);
    return status;
}

cuonce_status cuonce_put_in_scope(const struct cuonce_open_scope *open,
                                  const struct cuonce_put_job *put)
{
    struct cuonce_order *const order = open->lane->order;
    HOLD_SENDING(&order->site);
    retire_lanes(order, false); /* those of the launches that have joined this scope */
    const uint64_t last_put_at = put->slot->put_at;
    const cuonce_status status =
        write_outbox(open->lane, open->stream, cuonce_plan_put(open->cover, put));
    /* Or every target would seem to lack a put, and get no further one. */
    if (status != CUONCE_OK)
        put->slot->put_at = last_put_at;
    return status;
}

void cuonce_leave(struct cuonce_lane *lane, bool fenced)
{
    KEEP_LOCKED();
    struct cuonce_order *const order = lane->order;
    STORE(lane->open->lane, NULL, RELEASE);
    STORE(lane->serial, 0, RELAXED);
    order->unfenced += !fenced;
    cuonce_free_lane(lane);
    if (lane == order->exclusive) {
        order->exclusive = NULL;
        retire_lanes(order, false);
        cuonce_unclaim(&order->turn);
    }
}

/* ---- The hook ---- */

static UNLOCKS cuonce_status write_on_own_stream(struct cuonce_order *order)
{
    cuonce_stream stream;
    TRY(UNLOCKED(cuonce_gpu->open_stream(&stream)));
    const cuonce_status status = write_in_order(order, NULL, stream);
    cuonce_unlock();
    cuonce_gpu->close_stream(stream);
    cuonce_lock();
    return status;
}

static UNLOCKS cuonce_status commit_and_write(const struct cuonce_cover *cover, bool drained)
{
    struct cuonce_site *const site = cover->site;
    HOLD_SENDING(site);
    if (drained)
        TRY(cuonce_commit(site));
    cuonce_status status = cuonce_plan_stale(cover);
    if (status == CUONCE_OK && site->outbox.count > 0)
        status = write_on_own_stream(order_of(site));
    return cuonce_finish_changes(site, status);
}

cuonce_status cuonce_update_scoped(struct cuonce_cover *cover, struct cuonce_lane *around)
{
    if (around) {
        TRY(check_nesting(around, false));
        HOLD(&around->nesting, NULL, NULL);
        TRY(commit_and_write(cover, false));
    } else {
        bool drained;
        TRY(take_turn(cover, false, &drained));
        CLEANUP(cuonce_unclaim_at) struct cuonce_claim *const turn = &order_of(cover->site)->turn;
        TRY(commit_and_write(cover, drained));
        cuonce_open_fast_paths(cover);
    }
    return cuonce_wait_for_writes(cover->site);
}

/* ---- A copy of the user's own ---- */

cuonce_status cuonce_make_way(struct cuonce_target *target, struct cuonce_range range,
                              cuonce_stream stream, const struct cuonce_lane *around)
{
    const struct cuonce_slot *const slot = target->slot;
    struct cuonce_order *const order = order_of(slot->site);
    const bool writes = range.begin < range.end,
               commits = writes && !around && slot->pending.count > 0;
    bool drained = false;
    if (commits)
        TRY(claim_turn(order, false, &drained));
    CLEANUP(cuonce_unclaim_at) struct cuonce_claim *const turn = commits ? &order->turn : NULL;
    HOLD_SENDING(&order->site);
    if (drained)
        TRY(cuonce_commit(&order->site));
    /* What the open scope has put is still to be undone after it. */
    if (writes && !(order->exclusive && slot->put_at > order->exclusive_since)) {
        TRY(cuonce_reserve_ranges(&target->stale, 1));
        cuonce_remove_range(&target->stale, range);
        if (target->filled)
            cuonce_mark_fresh(target);
    }
    return follow_writes(&order->site, NULL, stream);
}
