/* A site's lanes, in a hash table by stream. A reader that follows a lane into another bucket, as
   it is reused, finds nothing and takes the slow path. */
#include "scopes.h"

/* Past ENOUGH_LANES, a new stream first tries to reuse the lane of one that has finished. */
enum { ENOUGH_LANES = 256, LANE_BUCKETS = 512, REUSE_TRIES = 4 };

static struct cuonce_lane **bucket_of(struct cuonce_lane **buckets, uint64_t stream_id,
                                      uint64_t thread)
{
    return &buckets[cuonce_hash(stream_id + thread) % LANE_BUCKETS];
}

static NO_MUTEX bool seize_lane(struct cuonce_lane *lane)
{
    uint64_t nobody = 0;
    if (LOAD(lane->owner.owner, RELAXED) != 0 ||
        !__atomic_compare_exchange_n(&lane->owner.owner, &nobody, cuonce_thread(), false,
                                     __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
        return false;
    STORE(lane->owner.overdue, false, RELAXED);
    return true;
}

struct cuonce_lane *cuonce_try_lane(const struct cuonce_order *order, uint64_t stream_id)
{
    const uint64_t thread = cuonce_lane_thread(order);
    struct cuonce_lane **const buckets = LOAD(order->buckets, ACQUIRE);
    struct cuonce_lane *lane =
        buckets ? LOAD(*bucket_of(buckets, stream_id, thread), ACQUIRE) : NULL;
    while (lane && !(LOAD(lane->stream_id, RELAXED) == stream_id &&
                     LOAD(lane->thread, RELAXED) == thread && seize_lane(lane)))
        lane = LOAD(lane->next_in_bucket, ACQUIRE);
    return lane;
}

static const struct cuonce_lane *find_lane_of(const struct cuonce_order *order, uint64_t stream_id,
                                              bool open)
{
    const struct cuonce_lane *lane =
        order->buckets ? *bucket_of(order->buckets, stream_id, cuonce_lane_thread(order)) : NULL;
    while (lane && (lane->stream_id != stream_id || (open && LOAD(lane->serial, ACQUIRE) == 0)))
        lane = lane->next_in_bucket;
    return lane;
}

bool cuonce_has_scope_on(const struct cuonce_order *order, uint64_t stream_id)
{
    return find_lane_of(order, stream_id, true) != NULL;
}

cuonce_status cuonce_check_stream(const struct cuonce_call *call, const struct cuonce_order *order,
                                  cuonce_stream stream, uint64_t stream_id)
{
    struct gpu_identity context;
    if (cuonce_is_default_stream(stream) || find_lane_of(order, stream_id, false))
        return CUONCE_OK;
    TRY(UNLOCKED(cuonce_gpu->stream_context(stream, &context)));
    return cuonce_check_same_context(call, context.handle, "the stream");
}

struct cuonce_lane *cuonce_next_open_lane(struct cuonce_lane *lane)
{
    while (lane && LOAD(lane->owner.owner, ACQUIRE) == 0)
        lane = lane->next_admitted;
    return lane;
}

void cuonce_free_lane(struct cuonce_lane *lane)
{
    STORE(lane->owner.owner, 0, RELEASE);
    cuonce_wake(&lane->owner);
}

/* It goes last in its bucket, as the streams that have lived longest are the likeliest to go on. */
static void give_to_stream(struct cuonce_order *order, struct cuonce_lane *lane, uint64_t stream_id)
{
    struct cuonce_lane **link = bucket_of(order->buckets, lane->stream_id, lane->thread);
    while (*link && *link != lane)
        link = &(*link)->next_in_bucket;
    if (*link)
        STORE(*link, lane->next_in_bucket, RELEASE);
    lane->version = 0;
    STORE(lane->next_in_bucket, NULL, RELAXED);
    STORE(lane->stream_id, stream_id, RELAXED);
    STORE(lane->thread, cuonce_lane_thread(order), RELAXED);
    for (link = bucket_of(order->buckets, stream_id, lane->thread); *link;)
        link = &(*link)->next_in_bucket;
    STORE(*link, lane, RELEASE);
}

/* The lanes are tried in rotation, a few at a time. */
static UNLOCKS struct cuonce_lane *reuse_lane(struct cuonce_order *order)
{
    for (int tries = 0; tries < REUSE_TRIES && order->lane_count >= ENOUGH_LANES; tries++) {
        struct cuonce_lane *const lane = order->next_to_reuse ? order->next_to_reuse : order->lanes;
        order->next_to_reuse = lane->next;
        if (!seize_lane(lane))
            continue;
        if (UNLOCKED(cuonce_gpu->has_passed(lane->done)))
            return lane;
        cuonce_free_lane(lane);
    }
    return NULL;
}

static UNLOCKS cuonce_status add_lane(struct cuonce_order *order, struct cuonce_lane **added)
{
    if (!order->buckets)
        STORE(order->buckets, NEW_ARRAY(struct cuonce_lane *, LANE_BUCKETS), RELEASE);
    struct cuonce_lane *const lane = order->buckets ? NEW(struct cuonce_lane) : NULL;
    const cuonce_status status =
        lane ? cuonce_create_event(order->site.object.context, &lane->done) : CUONCE_NO_MEMORY;
    if (status != CUONCE_OK) {
        free(lane);
        return status;
    }
    lane->owner.owner = cuonce_thread();
    lane->order = order;
    lane->next = order->lanes;
    *added = order->lanes = lane;
    order->lane_count++;
    return CUONCE_OK;
}

cuonce_status cuonce_take_lane(struct cuonce_order *order, uint64_t stream_id,
                               struct cuonce_lane **lane)
{
    if ((*lane = cuonce_try_lane(order, stream_id)) != NULL)
        return CUONCE_OK;
    if ((*lane = reuse_lane(order)) == NULL)
        TRY(add_lane(order, lane));
    give_to_stream(order, *lane, stream_id);
    return CUONCE_OK;
}

void cuonce_delete_lanes(struct cuonce_order *order, bool alive)
{
    cuonce_unlock();
    for (struct cuonce_lane *lane = order->lanes, *next; lane; lane = next) {
        next = lane->next;
        if (alive)
            cuonce_gpu->destroy_event(lane->done);
        free(lane);
    }
    free((void *)order->buckets);
    cuonce_lock();
}
