/* Round a launch: the fast path, and the steps of the slow one. */
#include "launch.h"

/* A file in one context: its cover in each of its groups, the plain ones first. */
struct route {
    struct cuonce_object object;
    size_t plain, count;
    struct cuonce_cover **covers;
};

static void clear_route(struct cuonce_call *call, const void *file, void *route)
{
    (void)call, (void)file;
    free((void *)((struct route *)route)->covers);
}

static const struct cuonce_object_kind route_kind = {
    sizeof(struct route), __alignof__(struct route), NULL, NULL, clear_route};

static UNLOCKS cuonce_status add_route(struct cuonce_call *call, const cuonce_file *file,
                                       const struct cuonce_needs *needs)
{
    struct cuonce_context_map *const map = &of_file(file)->routes;
    for (size_t i = 0; i < needs->count; i++)
        if (!needs->at[i].cover)
            return CUONCE_OK;
    if (cuonce_find_entry(&map->table, call->current.id, NULL))
        return CUONCE_OK;
    TRY(cuonce_use_object(call, map, &route_kind, file));
    struct route *const route = (struct route *)call->object;
    if (!route->covers) {
        if ((route->covers = NEW_ARRAY(struct cuonce_cover *, needs->count)) == NULL)
            return CUONCE_NO_MEMORY;
        route->count = needs->count;
        for (size_t i = 0, last = needs->count; i < needs->count; i++)
            route
                ->covers[needs->at[i].group->kind == CUONCE_GROUP_PLAIN ? route->plain++ : --last] =
                needs->at[i].cover;
    }
    return cuonce_publish(map, call->current.id, NULL, route, &route->object);
}

void cuonce_remove_routes(struct cuonce_call *call, const cuonce_binary *binary)
{
    for (const cuonce_file *file = of_binary(binary)->files; file; file = of_file(file)->next)
        cuonce_clear_map(call, &of_file(file)->routes, &route_kind, file);
}

/* The id of the context that the stream's kernels run in, or 0 where it has none yet. */
static inline NO_MUTEX uint64_t context_of(cuonce_stream stream)
{
    struct gpu_identity context;
    if (cuonce_is_default_stream(stream))
        return cuonce_context_id();
    return LOAD(cuonce_gpu, ACQUIRE) && !cuonce_forked &&
                   cuonce_gpu->stream_context(stream, &context) == CUONCE_OK
               ? context.id
               : 0;
}

/* ---- The slow path ---- */

/* The stream's context stays current until the call ends. */
static UNLOCKS cuonce_status enter_context_of(struct cuonce_call *call, cuonce_stream stream)
{
    struct gpu_identity context = {0, NULL};
    gpu_context back;
    if (!cuonce_is_default_stream(stream)) {
        TRY(cuonce_may_call_cuda());
        TRY(cuonce_open_gpu());
        TRY(UNLOCKED(cuonce_gpu->stream_context(stream, &context)));
        TRY(cuonce_switch_to(call, context.handle, &back));
    }
    return cuonce_find_context(call, NULL, true);
}

/* `launch` is null for a kernel that is added to a graph, and `file` for a replay. */
static UNLOCKS cuonce_status serve_needs(struct cuonce_call *call, struct cuonce_launch *launch,
                                         const cuonce_file *file, struct cuonce_needs *needs)
{
    uint64_t stream_id = 0;
    for (size_t i = 0; i < needs->count; i++)
        TRY(cuonce_serve_first_use(call, &needs->at[i]));
    if (launch)
        TRY(UNLOCKED(cuonce_ask_stream(launch->stream, &stream_id)));
    if (stream_id == 0)
        return cuonce_note_in_graph(call->caller, needs);
    TRY(cuonce_need_launcher());
    if (file && file->binary) {
        cuonce_mute(true);
        add_route(call, file, needs);
        cuonce_mute(false);
    }
    return cuonce_serve_changes(call, needs, launch, stream_id);
}

static NO_MUTEX bool is_surely_running(cuonce_stream stream)
{
    bool capturing = false;
    return !cuonce_gpu || cuonce_forked ||
           cuonce_gpu->is_capturing(stream, &capturing) != CUONCE_OK || !capturing;
}

/* After a failure, as at exit: whether the kernel would read right values all the same. */
static UNLOCKS bool may_go_unserved(struct cuonce_call *call, const struct cuonce_launch *launch,
                                    const struct cuonce_needs *needs)
{
    cuonce_stream stream = launch ? launch->stream : NULL;
    const uint64_t context = UNLOCKED(context_of(stream));
    for (size_t i = 0; i < needs->count; i++) {
        const struct cuonce_need *const need = &needs->at[i];
        if (cuonce_serve_mirrors(call, need) != CUONCE_OK || !cuonce_is_up_to_date(need, context))
            return false;
        struct cuonce_site *const site = cuonce_look_up_cover(need->group, context, NULL)->site;
        if (site->written_at != 0 && cuonce_wait_for_writes(site) != CUONCE_OK)
            return false;
        order_of(site)->unfenced += need->group->kind != CUONCE_GROUP_PLAIN;
    }
    return needs->count > 0 && ((launch && UNLOCKED(is_surely_running(stream))) ||
                                cuonce_note_in_graph(call->caller, needs) == CUONCE_OK);
}

void cuonce_spoil_capture(cuonce_stream stream)
{
    if (!is_surely_running(stream))
        cuonce_gpu->wait_for_stream(stream);
}

static UNLOCKS bool finish_serving(struct cuonce_call *call, cuonce_status status,
                                   const struct cuonce_launch *launch,
                                   const struct cuonce_needs *needs)
{
    if (status == CUONCE_OK)
        return true;
    cuonce_mute(true);
    const bool goes = may_go_unserved(call, launch, needs);
    if (launch && !goes) {
        if (cuonce_may_call_cuda() == CUONCE_OK)
            cuonce_open_gpu(); /* which may be what has just failed */
        cuonce_unlock();
        cuonce_spoil_capture(launch->stream);
        cuonce_lock();
    }
    cuonce_mute(false);
    if (!goes)
        cuonce_say_refused(launch ? "a launch" : "a graph's kernel node");
    return goes;
}

static UNLOCKS cuonce_status serve_kernel(struct cuonce_call *call, struct cuonce_launch *launch,
                                          const void *kernel, const cuonce_file *file,
                                          struct cuonce_needs *needs)
{
    /* The needs come first where they can, as they decide what a failure means. */
    const bool asks = file == &cuonce_ask_context;
    if (!asks)
        TRY(cuonce_find_needs(call, kernel, &file, needs));
    const cuonce_status entered = enter_context_of(call, launch ? launch->stream : NULL);
    if (asks && entered != CUONCE_OK) {
        cuonce_mute(true);
        const uint64_t context = UNLOCKED(context_of(launch ? launch->stream : NULL));
        cuonce_mute(false);
        file = (const cuonce_file *)cuonce_look_up(&cuonce_kernel_files, context, kernel);
        if (!file)
            return entered;
    }
    if (asks)
        TRY(cuonce_find_needs(call, kernel, &file, needs));
    if (needs->count == 0)
        return CUONCE_OK;
    TRY(entered);
    return serve_needs(call, launch, file, needs);
}

static SLOW_PATH NO_MUTEX bool serve_slowly(struct cuonce_launch *launch,
                                            const cuonce_binary *caller, const void *kernel)
{
    LOCKED_GPU_CALL(call, caller);
    NEEDS(needs);
    call.by_launch = true;
    cuonce_waiting.patience = YIELDS;
    const cuonce_file *const file = cuonce_file_of_kernel(kernel);
    return file == &cuonce_no_copies ||
           finish_serving(&call, serve_kernel(&call, launch, kernel, file, &needs), launch, &needs);
}

bool cuonce_add_to_graph(const cuonce_binary *caller, const void *kernel)
{
    return serve_slowly(NULL, caller, kernel);
}

static UNLOCKS cuonce_status serve_replay(struct cuonce_call *call, struct cuonce_launch *launch,
                                          struct cuonce_needs *needs)
{
    TRY(cuonce_find_graph_needs(call, needs));
    if (needs->count == 0)
        return CUONCE_OK;
    TRY(enter_context_of(call, launch->stream));
    return serve_needs(call, launch, NULL, needs);
}

bool cuonce_begin_replay(struct cuonce_launch *launch, const cuonce_binary *caller)
{
    LOCKED_GPU_CALL(call, caller);
    NEEDS(needs);
    call.by_launch = true;
    cuonce_waiting.patience = YIELDS;
    return finish_serving(&call, serve_replay(&call, launch, &needs), launch, &needs);
}

/* ---- The fast path ---- */

/* Whether a scope of this thread has given the cover its values on this very stream. A green
   context shares the site, but has default streams of its own. */
static inline NO_MUTEX bool is_in_scope(const struct cuonce_open_scope *open,
                                        const struct cuonce_cover *cover, cuonce_stream stream,
                                        uint64_t context)
{
    for (; open; open = open->outer) {
        const uint64_t filled_at = LOAD(cover->part->filled_at, RELAXED);
        if (open->site == cover->site && (open->whole || open->cover == cover) &&
            cuonce_same_stream(open->stream, stream) &&
            (open->context == context || !cuonce_is_default_stream(stream)) && filled_at != 0 &&
            filled_at <= open->version)
            return true;
    }
    return false;
}

/* As context_of, but 0 in a capture too. A stream keeps its context, and its id takes one call
   where that takes two. `stream_id` is left alone for a default stream, as only a lane needs it. */
static inline NO_MUTEX uint64_t running_context_of(cuonce_stream stream, uint64_t *stream_id)
{
    enum { KNOWN_STREAMS = 8 };
    static __thread struct known_stream {
        uint64_t id, context;
    } known[KNOWN_STREAMS];
    if (cuonce_is_default_stream(stream)) {
        const uint64_t context = cuonce_context_id();
        bool capturing = true;
        if (context != 0)
            cuonce_gpu->is_capturing(stream, &capturing);
        return capturing ? 0 : context;
    }
    if (!LOAD(cuonce_gpu, ACQUIRE) || cuonce_forked ||
        cuonce_ask_stream(stream, stream_id) != CUONCE_OK || *stream_id == 0)
        return 0;
    struct known_stream *const entry = &known[*stream_id % KNOWN_STREAMS];
    if (RARELY(entry->id != *stream_id || entry->context == 0)) {
        entry->id = *stream_id;
        entry->context = context_of(stream);
    }
    return entry->context;
}

static inline NO_MUTEX bool try_route(struct cuonce_launch *launch, const struct route *route,
                                      uint64_t context, uint64_t stream_id)
{
    if (route->plain > 0) {
        if ((launch->announced = cuonce_this_launcher) == NULL)
            return false;
        cuonce_announce(launch->announced, route->object.context->identity.id);
    }
    for (size_t i = 0; i < route->plain; i++)
        if (RARELY(!cuonce_is_ready(route->covers[i])))
            return false;
    if (route->plain == route->count)
        return true;

    const struct cuonce_open_scope *const open = cuonce_open_scopes();
    for (size_t i = route->plain; i < route->count; i++) {
        if (is_in_scope(open, route->covers[i], launch->stream, context))
            continue;
        if (stream_id == 0 && cuonce_gpu->stream_id(launch->stream, &stream_id) != CUONCE_OK)
            return false;
        struct cuonce_lane *const lane = cuonce_try_enter(route->covers[i], stream_id);
        if (RARELY(!lane))
            return false;
        lane->next_in_launch = launch->lanes;
        launch->lanes = lane;
    }
    return true;
}

static NO_MUTEX void back_out(struct cuonce_launch *launch)
{
    if (launch->announced)
        cuonce_withdraw(launch->announced);
    launch->announced = NULL;
    for (struct cuonce_lane *lane; (lane = launch->lanes) != NULL;) {
        launch->lanes = lane->next_in_launch;
        cuonce_leave_shared(lane);
    }
}

bool cuonce_begin_launch(struct cuonce_launch *launch, const cuonce_binary *caller,
                         const void *kernel)
{
    const cuonce_file *file =
        (const cuonce_file *)cuonce_look_up(&cuonce_kernel_files, ANY_CONTEXT, kernel);
    if (file == &cuonce_no_copies)
        return true;
    uint64_t stream_id = 0;
    const uint64_t context = file ? running_context_of(launch->stream, &stream_id) : 0;
    if (RARELY(file == &cuonce_ask_context)) {
        file = (const cuonce_file *)cuonce_look_up(&cuonce_kernel_files, context, kernel);
        if (file == &cuonce_no_copies)
            return true;
    }
    const struct route *const route =
        file ? (const struct route *)cuonce_look_up(&of_file(file)->routes.table, context, NULL)
             : NULL;
    if (route && try_route(launch, route, context, stream_id))
        return true;
    back_out(launch);
    return serve_slowly(launch, caller, kernel);
}

void cuonce_end_launch(const struct cuonce_launch *launch)
{
    if (launch->announced)
        cuonce_withdraw(launch->announced);
    for (struct cuonce_lane *lane = launch->lanes, *next; lane; lane = next) {
        next = lane->next_in_launch;
        if (RARELY(cuonce_gpu->record(lane->done, launch->stream) != CUONCE_OK)) {
            cuonce_lock();
            lane->order->unfenced++;
            cuonce_unlock();
        }
        cuonce_leave_shared(lane);
    }
}
