/* The start and the end of a slow path. */
#include "host.h"

struct cuonce_call cuonce_begin_call(const cuonce_binary *caller)
{
    struct cuonce_call call = CUONCE_ZERO_;
    call.caller = caller;
    cuonce_start();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &call.cancel_state);
    cuonce_lock();
    /* The call may come from a fill that a launch is running. */
    const struct cuonce_callback *const running = cuonce_running();
    call.by_launch = running && running->by_launch;
    call.patience = cuonce_waiting.patience;
    cuonce_waiting.patience = WAITS;
    return call;
}

void cuonce_end_call(struct cuonce_call *call)
{
    cuonce_unlock();
    if (RARELY(call->switches > 0) && !cuonce_forked)
        cuonce_gpu->make_current(call->home);
    cuonce_waiting.patience = call->patience;
    cuonce_unpin(call->pins);
    for (void *next; call->scratch; call->scratch = next) {
        next = *(void **)call->scratch;
        free(call->scratch);
    }
    if (call->relaxed && !cuonce_forked)
        cuonce_gpu->restore_mode(call->capture_mode);
    pthread_setcancelstate(call->cancel_state, &call->cancel_state);
}

/* Each block begins with a link to the one before. */
void *cuonce_scratch(struct cuonce_call *call, size_t size)
{
    const size_t link = __alignof__(max_align_t);
    void **const block = (void **)cuonce_allocate(link + size, link);
    if (!block)
        return NULL;
    *block = call->scratch;
    call->scratch = (void *)block;
    return (char *)block + link;
}

cuonce_status cuonce_relax(struct cuonce_call *call)
{
    if (!call->relaxed)
        TRY(cuonce_gpu->relax(&call->capture_mode));
    call->relaxed = true;
    return CUONCE_OK;
}

cuonce_status cuonce_switch_to(struct cuonce_call *call, gpu_context handle, gpu_context *back)
{
    *back = NULL;
    if (handle)
        TRY(UNLOCKED(cuonce_gpu->get_current(back)));
    if (*back == handle)
        return CUONCE_OK;
    TRY(UNLOCKED(cuonce_gpu->make_current(handle)));
    if (call->switches++ == 0)
        call->home = *back;
    return CUONCE_OK;
}

cuonce_status cuonce_switch_back(struct cuonce_call *call, gpu_context handle, gpu_context back,
                                 cuonce_status status)
{
    if (back == handle || cuonce_forked)
        return status;
    const cuonce_status switched = UNLOCKED(cuonce_gpu->make_current(back));
    call->switches -= switched == CUONCE_OK;
    return switched != CUONCE_OK ? switched : status;
}

static cuonce_status check_known_group(const struct cuonce_call *call, const cuonce_group *group)
{
    TRY(cuonce_check_linked(call->caller));
    TRY(cuonce_check_linked(group->binary));
    if (!of_group(group)->listed)
        return cuonce_fail(
            CUONCE_MISUSE,
            "this is a copy of its record; link the library that exports it without -Bsymbolic");
    if (cuonce_running_for(group))
        return cuonce_fail(CUONCE_RECURSIVE, "its hook was called from its own fill or init; "
                                             "read other constants with CUONCE_VALUE there");
    return CUONCE_OK;
}

cuonce_status cuonce_check_group(const struct cuonce_call *call, const cuonce_group *group)
{
    if (!group)
        return cuonce_fail(CUONCE_MISUSE, "the group is a null pointer");
    return cuonce_blame_group(check_known_group(call, group), group);
}

cuonce_status cuonce_check_open(const struct cuonce_call *call, const cuonce_group *group)
{
    if (of_group(group)->closed || of_binary(group->binary)->leaving ||
        (call->caller && of_binary(call->caller)->leaving))
        return cuonce_fail(CUONCE_TOO_LATE, "the program or library is unloading; finish with the "
                                            "GPU before its destructors run");
    return CUONCE_OK;
}
