#include "call.h"

#include <pthread.h>

#ifndef __EXCEPTIONS
#error "compile libcuonce with -fexceptions, so that it unwinds when a fill throws or is cancelled"
#endif

static _Thread_local struct cuonce_callback *innermost;

struct cuonce_call cuonce_call_begin(const cuonce_binary *caller)
{
    struct cuonce_call call = {.caller = caller};
    cuonce_start();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &call.cancel_state);
    cuonce_lock();
    return call;
}

void cuonce_call_end(struct cuonce_call *call)
{
    cuonce_stop_leading(&call->lead);
    const bool restore = call->relaxed && !cuonce_forked;
    cuonce_unlock();
    cuonce_unpin(call->pins);
    if (restore)
        cuonce_gpu->restore_mode(call->capture_mode);
    pthread_setcancelstate(call->cancel_state, &call->cancel_state);
}

cuonce_status cuonce_use_gpu(struct cuonce_call *call)
{
    TRY(cuonce_may_call_cuda());
    if (call->relaxed)
        return CUONCE_OK;
    TRY(cuonce_gpu_open());
    TRY(GPU(relax, &call->capture_mode));
    call->relaxed = true;
    return CUONCE_OK;
}

cuonce_status cuonce_reach(struct cuonce_call *call, const cuonce_group *group,
                           const cuonce_binary *binary, enum cuonce_reach *reach)
{
    *reach = REACH_YES;
    if (binary != call->caller && binary != group->binary)
        TRY(cuonce_pin(&call->pins, binary, reach));
    call->passed_over |= *reach == REACH_NO;
    return CUONCE_OK;
}

static void come_back(struct cuonce_callback *const *running)
{
    const struct cuonce_callback *const callback = *running;
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    innermost = callback->outer;
    if (callback->context && !cuonce_forked && cuonce_gpu->current_handle() != callback->context)
        cuonce_gpu->make_current(callback->context);
    cuonce_lock();
}

static int run_unlocked(struct cuonce_callback *callback)
{
    cuonce_unlock();
    callback->context = callback->call->relaxed ? cuonce_gpu->current_handle() : NULL;
    callback->outer = innermost;
    CLEANUP(come_back) struct cuonce_callback *const running = callback;
    innermost = running;
    if (callback->release) {
        callback->release(callback->value, callback->alive, callback->arg);
        return 0;
    }
    int state;
    pthread_setcancelstate(callback->call->cancel_state, &state);
    if (callback->init)
        return callback->init(callback->arg);
    if (callback->create)
        return callback->create(callback->value, callback->arg);
    return callback->fill ? callback->fill(callback->value, callback->size, callback->arg) : 0;
}

cuonce_status cuonce_run(const struct cuonce_call *call, struct cuonce_callback *callback)
{
    const char *const role = callback->init ? "init" : callback->create ? "create" : "fill";
    const uint64_t failures = cuonce_failure_count();
    callback->call = call;
    const int result = run_unlocked(callback);
    callback->returned_zero = result == 0;
    if (callback->read_failure != CUONCE_OK)
        return cuonce_blame(callback->read_failure,
                            "its %s function read a constant that has no value", role);
    if (result != 0 && cuonce_failure_count() != failures)
        return cuonce_blame(CUONCE_FILL_FAILED, "its %s function returned %d", role, result);
    if (result != 0)
        return cuonce_fail(CUONCE_FILL_FAILED,
                           "its %s function returned %d; the next call runs it again", role,
                           result);
    return call->relaxed && cuonce_forked ? cuonce_may_call_cuda() : CUONCE_OK;
}

const struct cuonce_callback *cuonce_running(const cuonce_group *group)
{
    const struct cuonce_callback *callback = innermost;
    while (callback && callback->group != group)
        callback = callback->outer;
    return callback;
}

void cuonce_spoil_callback(cuonce_status status)
{
    if (innermost)
        innermost->read_failure = status;
}
