#include "context.h"

#include <stdlib.h>

static struct cuonce_context *contexts;

struct cuonce_context *cuonce_keep(struct cuonce_context *context)
{
    context->references++;
    return context;
}

static bool ask_if_alive(const struct cuonce_context *context)
{
    return GPU(alive, &context->identity, &context->canary);
}

static void discard(struct cuonce_context *context)
{
    if (context->canary.address && cuonce_has_cuda() && ask_if_alive(context)) {
        cuonce_unlock();
        cuonce_gpu->remove_canary(&context->canary);
        cuonce_lock();
    }
    free(context);
}

void cuonce_drop(struct cuonce_context *context)
{
    while (context && --context->references == 0) {
        struct cuonce_context *const primary =
            context->storage != context ? context->storage : NULL;
        struct cuonce_context **link = &contexts;
        while (*link != context)
            link = &(*link)->next;
        *link = context->next;
        discard(context);
        context = primary;
    }
}

bool cuonce_alive(struct cuonce_call *call, struct cuonce_context *context)
{
    if (context->dead || !cuonce_has_cuda())
        return false;
    /* Best done in relaxed mode, but not to be left undone for the lack of it. */
    const cuonce_status relaxed = cuonce_use_gpu(call);
    (void)relaxed;
    if (!ask_if_alive(context))
        context->dead = true;
    return !context->dead;
}

struct cuonce_detour cuonce_detour_begin(gpu_context handle)
{
    struct cuonce_detour detour = {CUONCE_OK, false, NULL};
    if (!handle)
        return detour;
    cuonce_unlock();
    detour.back = cuonce_gpu->current_handle();
    if (detour.back != handle) {
        detour.status = cuonce_gpu->make_current(handle);
        detour.taken = detour.status == CUONCE_OK;
    }
    cuonce_lock();
    return detour;
}

void cuonce_detour_end(const struct cuonce_detour *detour)
{
    if (detour->taken && !cuonce_forked)
        GPU(make_current, detour->back);
}

static struct cuonce_context *known(uint64_t id)
{
    struct cuonce_context *context = contexts;
    while (context && context->identity.id != id)
        context = context->next;
    return context ? cuonce_keep(context) : NULL;
}

static cuonce_status examine(struct cuonce_context *context)
{
    DETOUR(detour, context->identity.handle);
    TRY(detour.status);
    TRY(GPU(describe, &context->description));
    return context->description.kind == GPU_OTHER ? GPU(place_canary, &context->canary) : CUONCE_OK;
}

/* Gives a reference. A green context's storage is left to the caller. */
static cuonce_status find_or_add(struct gpu_identity identity, struct cuonce_context **found)
{
    if ((*found = known(identity.id)) != NULL)
        return CUONCE_OK;
    struct cuonce_context *const context = NEW(struct cuonce_context);
    if (!context)
        return CUONCE_NO_MEMORY;
    context->identity = identity;
    const cuonce_status status = examine(context);
    if (status != CUONCE_OK) {
        free(context);
        return status;
    }
    if ((*found = known(identity.id)) != NULL) {
        discard(context);
        return CUONCE_OK;
    }
    /* A handle is reused only when its context has gone. */
    for (struct cuonce_context *old = contexts; old; old = old->next)
        old->dead |= old->identity.handle == identity.handle;
    context->storage = context->description.kind == GPU_GREEN ? NULL : context;
    context->next = contexts;
    *found = contexts = cuonce_keep(context);
    return CUONCE_OK;
}

static cuonce_status find_context(struct gpu_identity identity, struct cuonce_context **found)
{
    struct cuonce_context *context, *primary = NULL;
    TRY(find_or_add(identity, &context));
    const cuonce_status status =
        context->storage ? CUONCE_OK : find_or_add(context->description.primary, &primary);
    if (context->storage)
        cuonce_drop(primary);
    else
        context->storage = primary;
    if (status != CUONCE_OK)
        cuonce_drop(context);
    else
        *found = context;
    return status;
}

cuonce_status cuonce_visit(struct cuonce_call *call, bool create)
{
    struct gpu_identity identity;
    TRY(cuonce_use_gpu(call));
    TRY(GPU(current, &identity, create));
    if (identity.id == 0)
        return CUONCE_OK;
    TRY(find_context(identity, &call->current));
    call->storage = call->current->storage;
    return CUONCE_OK;
}

void cuonce_visit_end(struct cuonce_call *call)
{
    cuonce_drop(call->current);
    cuonce_call_end(call);
}

cuonce_status cuonce_check_stream(struct cuonce_call *call, cuonce_stream stream)
{
    struct gpu_identity identity;
    struct cuonce_context *context;
    TRY(GPU(stream_context, stream, &identity.handle));
    if (identity.handle == call->current->identity.handle)
        return CUONCE_OK;
    TRY(GPU(identify, identity.handle, &identity.id));
    TRY(find_context(identity, &context));
    const cuonce_status status =
        context->storage == call->storage
            ? CUONCE_OK
            : cuonce_fail(
                  CUONCE_MISUSE,
                  "the stream belongs to another context, on %s; make that one current first",
                  context->description.device);
    cuonce_drop(context);
    return status;
}

void cuonce_run_release(struct cuonce_call *call, struct cuonce_context *context,
                        cuonce_release_fn *release, void *value, void *arg)
{
    if (!release)
        return;
    const bool alive = cuonce_alive(call, context);
    DETOUR(detour, alive ? context->identity.handle : NULL);
    cuonce_run(call, &(struct cuonce_callback){.release = release,
                                               .value = value,
                                               .alive = alive && detour.status == CUONCE_OK,
                                               .arg = arg});
}

cuonce_status cuonce_blame_device(cuonce_status status, const struct cuonce_call *call)
{
    if (status == CUONCE_OK || !call->current)
        return status;
    return cuonce_blame(status, "%s", call->current->description.device);
}
