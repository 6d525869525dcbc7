/* Scopes. The host's side of their order is in lanes.c, the GPU's in upload.c. */
#include "hook.h"
#include "lanes.h"

/* Odd numbers, so that a scope that was never begun is unlikely to pass for one. */
enum {
    SCOPE_ENDED = 0,
    SCOPE_OPEN = 0x5c09e001,
    SCOPE_EMPTY = 0x5c09e003 /* begun in a capture, or failed: ending it does nothing */
};

struct request {
    cuonce_scope *scope;
    cuonce_stream stream;
    bool exclusive;
    const cuonce_put *puts;
    size_t count;
};

static void open_scope(const struct request *request, struct cuonce_lane *lane,
                       struct gpu_identity context)
{
    static _Thread_local uint64_t last_serial;
    struct cuonce_lane **const open = cuonce_open_lanes();
    lane->outer = *open;
    lane->scope = request->scope;
    lane->serial = cuonce_thread() << 32 ^ ++last_serial;
    lane->stream = request->stream;
    lane->context = context;
    lane->exclusive = request->exclusive;
    *open = lane;
    *request->scope = (cuonce_scope){
        .version = CUONCE_RECORD_VERSION, .state = SCOPE_OPEN, .serial = lane->serial};
}

/* The link to the scope's lane in this thread's list. */
static cuonce_status find_open(const cuonce_scope *scope, struct cuonce_lane ***found)
{
    struct cuonce_lane **link = cuonce_open_lanes();
    const bool open = scope && scope->state == SCOPE_OPEN;
    while (open && *link && (*link)->serial != scope->serial)
        link = &(*link)->outer;
    *found = link;
    if (open && *link)
        return CUONCE_OK;
    cuonce_start();
    cuonce_fail(
        CUONCE_MISUSE,
        open ? "the scope is not open in this thread: a scope belongs to the thread that began it"
             : "the scope is not open: it has ended, or did not begin");
    return CUONCE_MISUSE;
}

static cuonce_status check_scope(cuonce_scope *scope)
{
    if (!scope)
        return cuonce_fail(CUONCE_MISUSE, "the scope is a null pointer");
    for (const struct cuonce_lane *lane = *cuonce_open_lanes(); lane; lane = lane->outer)
        if (lane->scope == scope)
            return cuonce_fail(CUONCE_MISUSE,
                               "the scope is still open, in group '%s': end it first",
                               lane->site->group->name);
    *scope = (cuonce_scope){.version = CUONCE_RECORD_VERSION, .state = SCOPE_EMPTY};
    return CUONCE_OK;
}

/* ---- Putting ---- */

static cuonce_status slot_for_put(struct cuonce_site *site, const cuonce_put *put,
                                  struct cuonce_slot **slot)
{
    const cuonce_constant *const constant = put->constant;
    cuonce_status status = CUONCE_OK;
    *slot = NULL;
    if (!constant)
        return cuonce_fail(CUONCE_MISUSE,
                           "a put names a symbol that is neither declared nor bound");
    if (constant->group != site->group)
        status = cuonce_fail(CUONCE_MISUSE, "the scope is one of group '%s'", site->group->name);
    else if (put->bytes > constant->size)
        status = cuonce_fail(CUONCE_MISUSE, "a put of %zu bytes, but it has %zu", put->bytes,
                             constant->size);
    else if (put->bytes == 0)
        return CUONCE_OK;
    else if (!put->pointer)
        status = cuonce_fail(CUONCE_MISUSE, "a put from a null pointer");
    else if ((*slot = cuonce_need_slot(site, put->constant)) == NULL)
        status = CUONCE_NO_MEMORY;
    else if (!cuonce_take_image(*slot))
        status = cuonce_fail(CUONCE_TOO_EARLY, "it was still loading when the scope began");
    else if ((*slot)->overlay)
        status = cuonce_fail(CUONCE_MISUSE, "it is listed twice");
    return status == CUONCE_OK ? status : cuonce_blame_constant(status, constant, constant->file);
}

static cuonce_status refresh_with(struct cuonce_lane *lane, const struct request *request)
{
    cuonce_status status = CUONCE_OK;
    size_t laid = 0;
    for (struct cuonce_slot *slot; laid < request->count; laid++) {
        if ((status = slot_for_put(lane->site, &request->puts[laid], &slot)) != CUONCE_OK)
            break;
        if (slot) {
            slot->overlay = &request->puts[laid];
            cuonce_mark_stale(slot, slot->overlay->bytes);
        }
    }
    if (status == CUONCE_OK && lane->site->stale)
        status = cuonce_refresh_in_lane(lane);
    while (laid-- > 0)
        if (request->puts[laid].bytes > 0)
            cuonce_find_slot(lane->site, request->puts[laid].constant)->overlay = NULL;
    return status;
}

/* The default streams belong to the current context, and the thread may have changed that. */
static struct cuonce_detour return_to(struct cuonce_call *call, const struct cuonce_lane *lane)
{
    cuonce_status status = cuonce_may_call_cuda();
    if (status == CUONCE_OK && UNLOCKED(cuonce_context_id()) == lane->context.id)
        return cuonce_detour_begin(NULL);
    if (status == CUONCE_OK && cuonce_alive(call, lane->site->resident.context))
        return cuonce_detour_begin(lane->context.handle);
    if (status == CUONCE_OK)
        status = cuonce_fail(CUONCE_MISUSE, "the context was reset or destroyed inside the scope");
    return (struct cuonce_detour){.status = status};
}

static cuonce_status in_capture(void)
{
    return cuonce_fail(CUONCE_CAPTURING,
                       "the stream is being captured, and a graph cannot take part in a scope's "
                       "order; launch the graph in a scope instead");
}

static cuonce_status refuse_capture(cuonce_stream stream)
{
    bool capturing;
    TRY(cuonce_gpu->is_capturing(stream, &capturing));
    return capturing ? in_capture() : CUONCE_OK;
}

static cuonce_status put_now(struct cuonce_call *call, struct cuonce_lane *lane,
                             const cuonce_put *put)
{
    struct cuonce_slot *slot;
    if (!lane->exclusive)
        return cuonce_fail(CUONCE_MISUSE, "CUONCE_PUT needs a scope from cuonce_begin_exclusive");
    TRY(slot_for_put(lane->site, put, &slot));
    CLEANUP(cuonce_detour_end) const struct cuonce_detour detour = return_to(call, lane);
    TRY(detour.status);
    TRY(UNLOCKED(refuse_capture(lane->stream)));
    return slot ? cuonce_put_in_lane(lane, slot, put) : CUONCE_OK;
}

cuonce_status cuonce_put_bytes(cuonce_scope *scope, cuonce_constant *constant, const void *pointer,
                               size_t bytes)
{
    struct cuonce_lane **link;
    TRY(find_open(scope, &link));
    CALL(call, NULL);
    return cuonce_blame_group(put_now(&call, *link, &(cuonce_put){constant, pointer, bytes}), &call,
                              (*link)->site->group);
}

/* ---- Beginning ---- */

static cuonce_status enter_lane(struct cuonce_site *site, const struct request *request,
                                uint64_t stream_id, struct cuonce_lane **lane)
{
    /* Inside a shared scope another one reads the same values, and must not wait for a writer. */
    const struct cuonce_lane *const outer = cuonce_open_lane_in(site);
    if (outer && !outer->exclusive && !request->exclusive)
        return cuonce_take_lane(site, request->stream, stream_id, lane);

    bool drained;
    TRY(cuonce_take_turn(site, request->exclusive, &drained));
    cuonce_status status = cuonce_take_lane(site, request->stream, stream_id, lane);
    if (status == CUONCE_OK && drained && (status = refresh_with(*lane, request)) != CUONCE_OK)
        cuonce_leave_lane_locked(*lane);
    if (status != CUONCE_OK || !request->exclusive) {
        cuonce_publish(site);
        cuonce_unclaim(&site->turn);
    }
    return status;
}

static cuonce_status begin_in(struct cuonce_call *call, struct cuonce_site *site,
                              const struct request *request)
{
    uint64_t id;
    TRY(GPU(stream_id, request->stream, &id));
    if (id == 0 && request->exclusive)
        return in_capture();
    if (!cuonce_knows_stream(site, id))
        TRY(cuonce_check_stream(call, request->stream));
    if (id == 0)
        return cuonce_make_ready(call, site);
    TRY(cuonce_settle(call, site));
    struct cuonce_lane *lane;
    TRY(enter_lane(site, request, id, &lane));
    open_scope(request, lane, call->current->identity);
    return CUONCE_OK;
}

__attribute__((noinline)) static cuonce_status
begin_slowly(const struct request *request, cuonce_group *group, const cuonce_binary *caller)
{
    VISITING_CALL(call, caller);
    if (group && group->version == CUONCE_RECORD_VERSION && !group->scoped)
        return cuonce_fail(CUONCE_MISUSE,
                           "group '%s' has no scopes: define it with CUONCE_DEFINE_SCOPED_GROUP",
                           group->name);
    if (request->count > 0 && !request->puts)
        return cuonce_fail(CUONCE_MISUSE, "the list of puts is a null pointer");
    TRY(cuonce_arrive(&call, group));
    SITE(site, &call, group);
    return cuonce_blame_group(site ? begin_in(&call, site, request) : CUONCE_NO_MEMORY, &call,
                              group);
}

cuonce_status cuonce_begin_from(cuonce_scope *scope, cuonce_group *group, cuonce_stream stream,
                                const cuonce_binary *caller)
{
    TRY(check_scope(scope));
    const struct request request = {.scope = scope, .stream = stream};
    const struct cuonce_place *const place =
        group && group->scoped ? cuonce_place_here(&group->own.places) : NULL;
    struct cuonce_site *const site = place ? cuonce_site_at(place->resident) : NULL;
    if (!site)
        return begin_slowly(&request, group, caller);
    uint64_t id;
    const cuonce_status status = cuonce_gpu->stream_id(stream, &id);
    if (status != CUONCE_OK)
        return cuonce_blame(status, "group '%s'", group->name);
    struct cuonce_lane *const lane = id != 0 ? cuonce_try_lane(site, id) : NULL;
    if (lane && cuonce_serves(site, caller)) {
        open_scope(&request, lane, place->context->identity);
        return CUONCE_OK;
    }
    if (lane)
        cuonce_leave_lane(lane);
    return begin_slowly(&request, group, caller);
}

cuonce_status cuonce_begin_with_from(cuonce_scope *scope, cuonce_group *group, cuonce_stream stream,
                                     const cuonce_put *puts, size_t count,
                                     const cuonce_binary *caller)
{
    TRY(check_scope(scope));
    return begin_slowly(&(struct request){scope, stream, true, puts, count}, group, caller);
}

/* ---- Ending ---- */

/* A capture may have begun inside the scope, and would swallow the event. */
static cuonce_status fence_lane(struct cuonce_lane *lane)
{
    TRY(refuse_capture(lane->stream));
    TRY(cuonce_gpu->record(lane->done, lane->stream));
    lane->pending = true;
    return CUONCE_OK;
}

static cuonce_status fence_from_afar(struct cuonce_call *call, struct cuonce_lane *lane)
{
    CLEANUP(cuonce_detour_end) const struct cuonce_detour detour = return_to(call, lane);
    TRY(detour.status);
    return UNLOCKED(fence_lane(lane));
}

/* Without its event, the next change waits for the whole context. */
static cuonce_status end_slowly(struct cuonce_lane *lane, bool elsewhere, cuonce_status status)
{
    CALL(call, NULL);
    struct cuonce_site *const site = lane->site;
    const bool exclusive = lane->exclusive;
    if (elsewhere)
        status = fence_from_afar(&call, lane);
    site->unfenced |= status != CUONCE_OK;
    cuonce_leave_lane_locked(lane);
    if (exclusive) {
        cuonce_publish(site);
        cuonce_unclaim(&site->turn);
    }
    return cuonce_blame_group(status, &call, site->group);
}

cuonce_status cuonce_end(cuonce_scope *scope)
{
    if (scope && scope->state == SCOPE_EMPTY) {
        scope->state = SCOPE_ENDED;
        return CUONCE_OK;
    }
    struct cuonce_lane **link;
    TRY(find_open(scope, &link));
    struct cuonce_lane *const lane = *link;
    *link = lane->outer;
    scope->state = SCOPE_ENDED;

    const bool elsewhere = cuonce_context_id() != lane->context.id;
    const cuonce_status status = elsewhere ? CUONCE_OK : fence_lane(lane);
    if (elsewhere || status != CUONCE_OK || lane->exclusive)
        return end_slowly(lane, elsewhere, status);
    cuonce_leave_lane(lane);
    return CUONCE_OK;
}
