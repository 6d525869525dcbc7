/* The CUDA contexts that calls have been made in. A green context is looked through to its primary,
   and nothing is kept of it here: CUDA cannot say when one has gone. */
#include "context.h"

static struct cuonce_context *contexts;

/* ---- Finding a context ---- */

static UNLOCKS void delete_context(struct cuonce_context *context)
{
    if (context->canary.address && cuonce_has_cuda() &&
        UNLOCKED(cuonce_gpu->alive(&context->identity, &context->canary))) {
        cuonce_unlock();
        cuonce_gpu->remove_canary(&context->canary);
        cuonce_lock();
    }
    free(context);
}

void cuonce_drop_context(struct cuonce_context *context)
{
    if (!context || --context->references > 0)
        return;
    REMOVE_IF(contexts, item->next, item == context)
    delete_context(context);
}

static bool take_known_context(struct cuonce_call *call, uint64_t id)
{
    for (struct cuonce_context *context = contexts; context; context = context->next)
        if (context->identity.id == id) {
            context->references++;
            call->context = context;
        }
    return call->context != NULL;
}

/* It is the current context, unless it is a primary. */
static UNLOCKS cuonce_status add_context(struct cuonce_call *call, struct gpu_identity identity,
                                         const struct gpu_description *description)
{
    struct cuonce_context *const context = NEW(struct cuonce_context);
    if (!context)
        return CUONCE_NO_MEMORY;
    context->identity = identity;
    context->description = *description;
    const cuonce_status status = description->kind == GPU_OTHER
                                     ? UNLOCKED(cuonce_gpu->place_canary(&context->canary))
                                     : CUONCE_OK;
    if (status != CUONCE_OK) {
        free(context);
    } else if (take_known_context(call, identity.id)) {
        delete_context(context);
    } else {
        /* A handle is reused only when its context has gone. */
        for (struct cuonce_context *old = contexts; old; old = old->next)
            old->dead |= old->identity.handle == identity.handle;
        context->references = 1;
        context->next = contexts;
        call->context = contexts = context;
    }
    return status;
}

static NO_MUTEX cuonce_status ask_for_context(struct cuonce_call *call, bool create)
{
    TRY(cuonce_relax(call));
    return cuonce_gpu->current(&call->current, create);
}

cuonce_status cuonce_find_context(struct cuonce_call *call, const struct cuonce_context_map *map,
                                  bool create)
{
    if (call->context)
        return CUONCE_OK;
    TRY(cuonce_may_call_cuda());
    TRY(cuonce_open_gpu());
    TRY(UNLOCKED(ask_for_context(call, create)));
    if (call->current.id == 0)
        return CUONCE_OK;
    const struct cuonce_entry *const entry =
        map ? cuonce_find_entry(&map->table, call->current.id, NULL) : NULL;
    const struct cuonce_object *const object =
        entry ? (const struct cuonce_object *)entry->owner : NULL;
    if (take_known_context(call, object ? object->context->identity.id : call->current.id))
        return CUONCE_OK;
    struct gpu_description description;
    TRY(UNLOCKED(cuonce_gpu->describe(&description)));
    const struct gpu_identity identity =
        description.kind == GPU_GREEN ? description.primary : call->current;
    return take_known_context(call, identity.id) ? CUONCE_OK
                                                 : add_context(call, identity, &description);
}

void cuonce_end_gpu_call(struct cuonce_call *call)
{
    if (call->object)
        call->object->users--;
    cuonce_drop_context(call->context);
    cuonce_end_call(call);
}

/* ---- Using one ---- */

/* CUDA names a green context's primary as the owner of its streams and memory. */
cuonce_status cuonce_check_same_context(const struct cuonce_call *call, gpu_context handle,
                                        const char *what)
{
    if (handle == call->context->identity.handle ||
        handle == UNLOCKED(cuonce_gpu->current_handle()))
        return CUONCE_OK;
    const struct cuonce_context *other = contexts;
    while (other && (other->identity.handle != handle || other->dead))
        other = other->next;
    return cuonce_fail(CUONCE_MISUSE,
                       "%s belongs to another context%s%s; make that one current first", what,
                       other ? ", on " : "", other ? other->description.device : "");
}

bool cuonce_is_alive(struct cuonce_call *call, struct cuonce_context *context)
{
    if (context->dead || !cuonce_has_cuda())
        return false;
    /* Best done in relaxed mode, but not to be left undone for the lack of it. */
    const cuonce_status relaxed = UNLOCKED(cuonce_relax(call));
    (void)relaxed;
    if (!UNLOCKED(cuonce_gpu->alive(&context->identity, &context->canary)))
        context->dead = true;
    return !context->dead;
}

cuonce_status cuonce_wait_for_context(const struct cuonce_context *context, const char *name)
{
    cuonce_await_launches(context->identity.id, name);
    return UNLOCKED(cuonce_gpu->wait_for_context(context->identity.handle));
}

/* The count stays until a wait has ended that began after all of that work. */
cuonce_status cuonce_settle(const struct cuonce_context *context, uint64_t *loose, const char *name)
{
    static uint64_t last_mark;
    if (*loose == 0)
        return CUONCE_OK;
    /* Another thread may settle it meanwhile, and new work bring it back to the same count. */
    const uint64_t mark = *loose = (last_mark += UINT32_MAX);
    TRY(cuonce_wait_for_context(context, name));
    if (*loose == mark)
        *loose = 0;
    return CUONCE_OK;
}

cuonce_status cuonce_create_event(const struct cuonce_context *context, gpu_event *event)
{
    gpu_event made;
    TRY(UNLOCKED(cuonce_gpu->create_event(context->identity.handle, &made)));
    *event = made;
    return CUONCE_OK;
}

void cuonce_run_release(struct cuonce_call *call, struct cuonce_context *context,
                        cuonce_release_fn *release, void *value, void *arg)
{
    if (!release)
        return;
    gpu_context handle = context->identity.handle, back;
    const bool alive =
        cuonce_is_alive(call, context) && cuonce_switch_to(call, handle, &back) == CUONCE_OK;
    struct cuonce_callback callback = CUONCE_ZERO_;
    callback.release = release;
    callback.value = value;
    callback.alive = alive;
    callback.arg = arg;
    cuonce_run_callback(call, &callback);
    if (alive)
        cuonce_switch_back(call, handle, back, CUONCE_OK);
}

cuonce_status cuonce_blame_device(cuonce_status status, const struct cuonce_call *call)
{
    return status != CUONCE_OK && call->context
               ? cuonce_blame(status, "%s", call->context->description.device)
               : status;
}
