/* User code runs without the mutex, and may throw, be cancelled, fork or change the context. */
#include "host.h"

#ifndef __EXCEPTIONS
#error "compile libcuonce with -fexceptions, so that it unwinds when a fill throws or is cancelled"
#endif

static __thread struct cuonce_callback *innermost;

static NO_MUTEX void leave_callback(struct cuonce_callback *const *running)
{
    const struct cuonce_callback *const callback = *running;
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    innermost = callback->outer;
    if (callback->context && !cuonce_forked && cuonce_gpu->current_handle() != callback->context)
        cuonce_gpu->make_current(callback->context);
    cuonce_lock();
}

static UNLOCKS int call_user(const struct cuonce_call *call, struct cuonce_callback *callback)
{
    cuonce_unlock();
    callback->context = call->relaxed && !cuonce_forked ? cuonce_gpu->current_handle() : NULL;
    callback->outer = innermost;
    callback->by_launch = call->by_launch;
    CLEANUP(leave_callback) struct cuonce_callback *const running = callback;
    innermost = running;
    if (callback->release) {
        callback->release(callback->value, callback->alive, callback->arg);
        return 0;
    }
#ifdef __GLIBC__ /* musl cancels without unwinding, which would leave the claim held for ever */
    int state;
    pthread_setcancelstate(call->cancel_state, &state);
#endif
    if (callback->init)
        return callback->init(callback->arg);
    if (callback->create)
        return callback->create((void **)callback->value, callback->arg);
    return callback->fill(callback->value, callback->size, callback->arg);
}

cuonce_status cuonce_run_callback(const struct cuonce_call *call, struct cuonce_callback *callback)
{
    const char *const role = callback->init ? "init" : callback->create ? "create" : "fill";
    const uint64_t failures = cuonce_failure_count();
    const int result = call_user(call, callback);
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

const struct cuonce_callback *cuonce_running_for(const cuonce_group *group)
{
    const struct cuonce_callback *callback = innermost;
    while (callback && callback->group != group)
        callback = callback->outer;
    return callback;
}

struct cuonce_callback *cuonce_running(void)
{
    return innermost;
}
