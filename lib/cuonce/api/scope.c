/* cuonce_begin, puts and cuonce_end: their checks. scopes/order.c does the ordering. */
#include "api.h"

/* Odd numbers, so that a scope that was never begun is unlikely to pass for one. */
enum {
    SCOPE_ENDED = 0,
    SCOPE_OPEN = 0x5c09e001,
    SCOPE_EMPTY = 0x5c09e003,          /* begun in a capture, or failed: ending it does nothing */
    SCOPE_ENDED_ELSEWHERE = 0x5c09e005 /* by another thread: its own may still end it */
};

static NO_MUTEX cuonce_status reset_scope(cuonce_scope *scope)
{
    if (!scope)
        return cuonce_fail(CUONCE_MISUSE, "the scope is a null pointer");
    for (const struct cuonce_open_scope *open = cuonce_open_scopes(); open; open = open->outer)
        if (open->scope == scope)
            return cuonce_fail(CUONCE_MISUSE,
                               "the scope is still open, in group '%s': end it first",
                               open->group->name);
    memset(scope, 0, sizeof *scope);
    scope->state = SCOPE_EMPTY;
    return CUONCE_OK;
}

/* The open scope has its cover, stream and kind already. */
static NO_MUTEX void open_scope(cuonce_scope *scope, struct cuonce_open_scope *open,
                                struct cuonce_lane *lane, uint64_t context)
{
    open->scope = scope;
    open->site = open->cover->site;
    open->group = open->site->group;
    open->whole = !open->cover->part;
    open->context = context;
    open->version = lane->version;
    open->lane = lane;
    lane->open = open;
    STORE(lane->serial, open->serial, RELEASE);
    scope->state = SCOPE_OPEN;
    scope->serial = open->serial;
    scope->thread = cuonce_thread();
}

/* Null unless the scope is open in this thread. */
static NO_MUTEX struct cuonce_open_scope *find_open(const cuonce_scope *scope)
{
    if (!scope || scope->state != SCOPE_OPEN || scope->thread != cuonce_thread())
        return NULL;
    struct cuonce_open_scope *open = cuonce_open_scopes();
    while (open && open->serial != scope->serial)
        open = open->outer;
    return open;
}

static NO_MUTEX cuonce_status not_open(const cuonce_scope *scope)
{
    if (scope && scope->state == SCOPE_OPEN && scope->thread != cuonce_thread())
        return cuonce_fail(CUONCE_MISUSE,
                           "the scope is not open in this thread: a scope belongs to "
                           "the thread that began it");
    if (scope && scope->state == SCOPE_EMPTY)
        return cuonce_fail(CUONCE_MISUSE,
                           "the scope is not open: its begin failed, or came in a capture");
    return cuonce_fail(CUONCE_MISUSE, "the scope is not open: it has ended, or did not begin");
}

static NO_MUTEX cuonce_status in_capture(void)
{
    return cuonce_fail(CUONCE_CAPTURING,
                       "the stream is being captured, and a graph cannot take part in a scope's "
                       "order; launch the graph in a scope instead");
}

static NO_MUTEX cuonce_status refuse_capture(cuonce_stream stream)
{
    bool capturing;
    TRY(cuonce_gpu->is_capturing(stream, &capturing));
    return capturing ? in_capture() : CUONCE_OK;
}

/* For a thread that has left the scope's context: the one to make current for work on the stream,
   or null. A green context's handle may dangle, so its primary stands in for it. */
static UNLOCKS cuonce_status context_for(struct cuonce_call *call,
                                         const struct cuonce_open_scope *open, gpu_context *handle)
{
    struct cuonce_context *const context = open->site->object.context;
    *handle = NULL;
    TRY(cuonce_may_call_cuda());
    const uint64_t current = UNLOCKED(cuonce_context_id());
    bool alive = cuonce_is_alive(call, context);
    if (alive && open->context != context->identity.id) {
        if (cuonce_is_default_stream(open->stream))
            return cuonce_fail(CUONCE_MISUSE, "the scope is on a green context's default stream, "
                                              "and that context is destroyed or no longer current");
        struct gpu_identity unused;
        alive = UNLOCKED(cuonce_gpu->stream_context(open->stream, &unused)) == CUONCE_OK;
    }
    if (!alive)
        return cuonce_fail(CUONCE_MISUSE, "the context was reset or destroyed inside the scope");
    /* A stream of the caller's own needs no context, and what is current may be a dead handle. */
    if (current != 0 || cuonce_is_default_stream(open->stream) ||
        !UNLOCKED(cuonce_gpu->current_handle()))
        *handle = context->identity.handle;
    return CUONCE_OK;
}

/* ---- Putting ---- */

/* Checks the put, and makes its source one that can be sent. The job's slot stays null if there is
   nothing to put. `waited` says whether the stream's earlier work has been waited for. */
static UNLOCKS cuonce_status prepare_put(struct cuonce_call *call,
                                         const struct cuonce_open_scope *open,
                                         const cuonce_put *put, size_t offset,
                                         struct cuonce_put_job *job, bool *waited)
{
    const struct cuonce_site *const site = open->cover->site;
    const cuonce_constant *const constant = put->constant;
    enum gpu_memory memory;
    job->slot = NULL;
    if (!constant)
        return cuonce_fail(CUONCE_MISUSE,
                           "a put names a symbol that is neither declared nor bound");
    if (constant->group != site->group)
        return cuonce_blame_constant(
            cuonce_fail(CUONCE_MISUSE, "the scope is one of group '%s'", site->group->name),
            constant, constant->file);
    TRY(cuonce_check_range(constant, "put", put->pointer, put->bytes, offset));
    if (put->bytes == 0)
        return CUONCE_OK;
    TRY(UNLOCKED(cuonce_gpu->memory_of(put->pointer, &memory)));
    job->range.begin = offset;
    job->range.end = offset + put->bytes;
    job->pointer = put->pointer;
    job->on_device = memory == GPU_DEVICE;
    if (memory == GPU_PINNED || memory == GPU_MANAGED) {
        if (!*waited)
            TRY(cuonce_wait_for_stream(site->object.context, open->stream));
        *waited = true;
        TRY(cuonce_bring_to_host(call, &job->pointer, put->bytes, memory));
    }
    job->slot = cuonce_find_slot(site, constant);
    if (job->slot && job->slot->in_use)
        return CUONCE_OK;
    return cuonce_blame_constant(
        cuonce_fail(CUONCE_TOO_EARLY, "it was still loading when the scope began"), constant,
        constant->file);
}

/* `elsewhere`: the thread has left the scope's context, and the stream cannot be asked yet. */
static NO_MUTEX cuonce_status ready_stream(struct cuonce_call *call,
                                           const struct cuonce_open_scope *open, bool *elsewhere)
{
    TRY(cuonce_relax(call));
    *elsewhere = cuonce_context_id() != open->context;
    return *elsewhere ? CUONCE_OK : refuse_capture(open->stream);
}

/* The scope's context stays current until the call ends. */
static UNLOCKS cuonce_status return_to_context(struct cuonce_call *call,
                                               const struct cuonce_open_scope *open)
{
    gpu_context handle, back;
    TRY(context_for(call, open, &handle));
    TRY(cuonce_switch_to(call, handle, &back));
    return UNLOCKED(refuse_capture(open->stream));
}

static UNLOCKS cuonce_status put_now(struct cuonce_call *call, const struct cuonce_open_scope *open,
                                     const cuonce_put *put, size_t offset)
{
    struct cuonce_put_job job;
    bool elsewhere = false, waited = false;
    if (!open->exclusive)
        return cuonce_fail(CUONCE_MISUSE, "CUONCE_PUT needs a scope from cuonce_begin_exclusive or "
                                          "cuonce_begin_with");
    TRY(cuonce_check_open(call, open->group));
    TRY(cuonce_may_call_cuda());
    TRY(UNLOCKED(ready_stream(call, open, &elsewhere)));
    if (elsewhere)
        TRY(return_to_context(call, open));
    TRY(prepare_put(call, open, put, offset, &job, &waited));
    return job.slot ? cuonce_put_in_scope(open, &job) : CUONCE_OK;
}

cuonce_status cuonce_put_at(cuonce_scope *scope, cuonce_constant *constant, const void *pointer,
                            size_t bytes, size_t offset)
{
    const cuonce_put put = {constant, pointer, bytes};
    LOCKED_GPU_CALL(call, NULL);
    const struct cuonce_open_scope *const open = find_open(scope);
    if (!open)
        return not_open(scope);
    HOLD(&open->lane->nesting, NULL, NULL);
    return cuonce_blame_group(put_now(&call, open, &put, offset), open->group);
}

/* ---- Beginning ---- */

/* Gives the scope those of the puts that have bytes. */
static UNLOCKS cuonce_status prepare_puts(struct cuonce_call *call, struct cuonce_open_scope *open,
                                          const cuonce_put *puts, size_t count,
                                          struct cuonce_put_job *jobs)
{
    size_t used = 0, marked = 0;
    bool waited = false;
    for (size_t i = 0; i < count; i++) {
        TRY(prepare_put(call, open, &puts[i], 0, &jobs[used], &waited));
        used += jobs[used].slot != NULL;
    }
    open->puts = jobs;
    open->count = used;

    KEEP_LOCKED();
    for (; marked < used && !jobs[marked].slot->counted; marked++)
        jobs[marked].slot->counted = true;
    for (size_t i = 0; i < marked; i++)
        jobs[i].slot->counted = false;
    if (marked == used)
        return CUONCE_OK;
    const cuonce_constant *const twice = jobs[marked].slot->constant;
    return cuonce_blame_constant(cuonce_fail(CUONCE_MISUSE, "it is listed twice"), twice,
                                 twice->file);
}

/* A thread that always began a scope before it ended the last would never see a set. */
static cuonce_status find_scope_around(struct cuonce_open_scope *open)
{
    const struct cuonce_open_scope *const around = cuonce_scope_in(open->cover->site);
    open->around = around ? around->lane : NULL;
    open->inherited = around && open->cover->site->pending;
    if (!open->inherited || !around->inherited)
        return CUONCE_OK;
    return cuonce_fail(
        CUONCE_MISUSE,
        "a set is waiting for this thread's overlapping scopes, and this one would "
        "get the values of a scope that has ended; end each scope straight after its "
        "launches, before the next begins");
}

static UNLOCKS cuonce_status begin_in_cover(struct cuonce_call *call, cuonce_scope *scope,
                                            struct cuonce_open_scope *open, const cuonce_put *puts,
                                            size_t count, struct cuonce_put_job *jobs)
{
    struct cuonce_lane *lane;
    if (open->stream_id == 0)
        TRY(UNLOCKED(cuonce_ask_stream(open->stream, &open->stream_id)));
    if (open->stream_id == 0 && open->exclusive)
        return in_capture();
    TRY(cuonce_check_stream(call, order_of(open->cover->site), open->stream, open->stream_id));
    if (open->stream_id == 0)
        return cuonce_make_ready(call, open->cover);
    TRY(cuonce_fill_cover(call, open->cover));
    TRY(prepare_puts(call, open, puts, count, jobs));
    TRY(find_scope_around(open));
    TRY(cuonce_enter(open, &lane));

    struct cuonce_open_scope *const listed = cuonce_add_open_scope();
    if (!listed) {
        lane->open = open;
        cuonce_leave(lane, true);
        return CUONCE_NO_MEMORY;
    }
    listed->cover = open->cover;
    listed->stream = open->stream;
    listed->exclusive = open->exclusive;
    listed->inherited = open->inherited;
    open_scope(scope, listed, lane, call->current.id);
    return CUONCE_OK;
}

static NO_MUTEX cuonce_status relax_and_ask(struct cuonce_call *call,
                                            struct cuonce_open_scope *open)
{
    TRY(cuonce_relax(call));
    return open->stream_id != 0 ? CUONCE_OK : cuonce_ask_stream(open->stream, &open->stream_id);
}

/* Every exclusive scope comes by the slow path. Once first use is over, the cover that was looked
   up says where the call is, and nothing is left to be too early for. */
static UNLOCKS cuonce_status find_cover_again(struct cuonce_call *call, const cuonce_group *group,
                                              const cuonce_file *file,
                                              struct cuonce_open_scope *open)
{
    struct cuonce_cover *const cover = open->cover;
    if (!cover || cover->epoch != of_group(group)->epoch || !cuonce_serves(cover, call->caller) ||
        !cuonce_has_cuda() || cuonce_running() || cuonce_check_open(call, group) != CUONCE_OK)
        return cuonce_find_cover(call, group, file, true, &open->cover);
    cuonce_keep_object(call, &cover->site->object);
    call->context = cover->site->object.context;
    call->context->references++;
    call->current.id = open->context;
    return cuonce_blame_call(UNLOCKED(relax_and_ask(call, open)), call, group);
}

/* `open` has what could be found with no mutex. */
static SLOW_PATH NO_MUTEX cuonce_status begin_slowly(cuonce_scope *scope, const cuonce_group *group,
                                                     struct cuonce_open_scope open,
                                                     const cuonce_put *puts, size_t count,
                                                     const cuonce_binary *caller,
                                                     const cuonce_file *file)
{
    struct cuonce_put_job few[8], *jobs = few;
    LOCKED_GPU_CALL(call, caller);
    if (group && group->kind != CUONCE_GROUP_SCOPED)
        return cuonce_fail(CUONCE_MISUSE,
                           "group '%s' has no scopes: define it with CUONCE_DEFINE_SCOPED_GROUP",
                           group->name);
    if (count > 0 && !puts)
        return cuonce_fail(CUONCE_MISUSE, "the list of puts is a null pointer");
    if (count > PTRDIFF_MAX / sizeof(struct cuonce_put_job))
        return cuonce_fail(CUONCE_MISUSE, "no list can hold %zu puts", count);
    TRY(find_cover_again(&call, group, file, &open));
    if (count > sizeof few / sizeof *few &&
        (jobs = (struct cuonce_put_job *)cuonce_scratch(&call, count * sizeof *jobs)) == NULL)
        return cuonce_blame_call(CUONCE_NO_MEMORY, &call, group);
    return cuonce_blame_call(begin_in_cover(&call, scope, &open, puts, count, jobs), &call, group);
}

static inline NO_MUTEX struct cuonce_cover *
look_up_scoped(const cuonce_group *group, uint64_t context, const cuonce_file *file)
{
    return group && group->kind == CUONCE_GROUP_SCOPED ? cuonce_look_up_cover(group, context, file)
                                                       : NULL;
}

cuonce_status cuonce_begin_for(cuonce_scope *scope, cuonce_group *group, cuonce_stream stream,
                               const cuonce_binary *caller, const cuonce_file *file)
{
    uint64_t stream_id = 0;
    TRY(reset_scope(scope));
    const uint64_t context = cuonce_context_id();
    struct cuonce_cover *const cover = look_up_scoped(group, context, file);
    const cuonce_status asked = cover ? cuonce_ask_stream(stream, &stream_id) : CUONCE_OK;
    if (RARELY(asked != CUONCE_OK))
        return cuonce_blame_group(asked, group);
    struct cuonce_lane *const lane = stream_id != 0 ? cuonce_try_enter(cover, stream_id) : NULL;
    struct cuonce_open_scope *const open =
        lane && cuonce_serves(cover, caller) ? cuonce_add_open_scope() : NULL;
    if (RARELY(!open)) {
        if (lane)
            cuonce_leave_shared(lane);
        struct cuonce_open_scope shared = CUONCE_ZERO_;
        shared.cover = cover;
        shared.stream = stream;
        shared.stream_id = stream_id;
        shared.context = context;
        return begin_slowly(scope, group, shared, NULL, 0, caller, file);
    }
    open->cover = cover;
    open->stream = stream;
    open->exclusive = open->inherited = false;
    open_scope(scope, open, lane, context);
    return CUONCE_OK;
}

cuonce_status cuonce_begin_from(cuonce_scope *scope, cuonce_group *group, cuonce_stream stream,
                                const cuonce_binary *caller)
{
    return cuonce_begin_for(scope, group, stream, caller, NULL);
}

cuonce_status cuonce_begin_with_for(cuonce_scope *scope, cuonce_group *group, cuonce_stream stream,
                                    const cuonce_put *puts, size_t count,
                                    const cuonce_binary *caller, const cuonce_file *file)
{
    struct cuonce_open_scope open = CUONCE_ZERO_;
    TRY(reset_scope(scope));
    open.context = cuonce_context_id();
    open.cover = look_up_scoped(group, open.context, file);
    open.stream = stream;
    open.exclusive = true;
    return begin_slowly(scope, group, open, puts, count, caller, file);
}

/* ---- Ending ---- */

static SLOW_PATH NO_MUTEX cuonce_status end_slowly(const struct cuonce_open_scope *open,
                                                   bool elsewhere, cuonce_status status)
{
    struct cuonce_lane *const lane = open->lane;
    LOCKED_CALL(call, NULL);
    if (elsewhere && (status = return_to_context(&call, open)) == CUONCE_OK)
        status = UNLOCKED(cuonce_gpu->record(lane->done, open->stream));
    cuonce_leave(lane, status == CUONCE_OK);
    return cuonce_blame_group(status, open->group);
}

/* A capture may have begun inside the scope, and would swallow the event. */
static NO_MUTEX cuonce_status fence_scope(const struct cuonce_open_scope *open)
{
    TRY(refuse_capture(open->stream));
    return cuonce_gpu->record(open->lane->done, open->stream);
}

static struct cuonce_lane *find_lane(const cuonce_scope *scope)
{
    FOR_EACH_GROUP (group) {
        FOR_EACH_SITE (site, group) {
            FOR_EACH_OPEN_LANE (lane, order_of(site)) {
                /* Serial numbers are a thread's own, so the owner must be the same before and
                 * after. */
                if (cuonce_owner(&lane->owner) == scope->thread &&
                    LOAD(lane->serial, ACQUIRE) == scope->serial &&
                    cuonce_owner(&lane->owner) == scope->thread)
                    return lane;
            }
        }
    }
    return NULL;
}

/* A coroutine may have moved to this thread. Left open, its scope would stop every change. */
static SLOW_PATH NO_MUTEX cuonce_status end_unlisted(cuonce_scope *scope)
{
    LOCKED_CALL(call, NULL);
    if (scope && (scope->state == SCOPE_EMPTY ||
                  (scope->state == SCOPE_ENDED_ELSEWHERE && scope->thread == cuonce_thread()))) {
        scope->state = SCOPE_ENDED;
        return CUONCE_OK;
    }
    const cuonce_status status = not_open(scope);
    for (struct cuonce_lane *lane;
         scope && scope->state == SCOPE_OPEN && (lane = find_lane(scope)) != NULL;) {
        struct cuonce_site *const site = &lane->order->site;
        if (cuonce_owner(&lane->nesting) == 0) {
            cuonce_leave(lane, false);
            scope->state = SCOPE_ENDED_ELSEWHERE;
        } else {
            site->object.users++;
            const bool ended =
                cuonce_await(&lane->nesting, "a call inside the scope", site->group->name);
            site->object.users--;
            if (!ended)
                break;
        }
    }
    return status;
}

cuonce_status cuonce_end(cuonce_scope *scope)
{
    struct cuonce_open_scope *const open = find_open(scope);
    if (RARELY(!open))
        return end_unlisted(scope);
    struct cuonce_lane *const lane = open->lane;
    scope->state = SCOPE_ENDED;
    const bool elsewhere = cuonce_context_id() != open->context;
    cuonce_status status = elsewhere ? CUONCE_OK : fence_scope(open);
    if (RARELY(elsewhere || status != CUONCE_OK)) {
        status = end_slowly(open, elsewhere, status);
    } else if (open->exclusive) {
        cuonce_lock();
        cuonce_leave(lane, true);
        cuonce_unlock();
    } else {
        cuonce_leave_shared(lane);
    }
    cuonce_drop_open_scope(open);
    return status;
}
