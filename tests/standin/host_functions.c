/* Host functions, which take real time. Each is given an end in the far future of simulated time,
   so that only work which follows it lies beyond. Time gets there once the function has returned.
 */
#include "model.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#define FAR_FUTURE ((uint64_t)1 << 40)

struct host_call {
    struct host_call *next;
    cudaHostFn_t function;
    void *argument;
    uint64_t start, end;
};

_Thread_local bool in_host_function;
static struct host_call *unfinished; /* the earliest first */
static int blocked_threads;

int standin_blocked_threads(void)
{
    lock();
    const int count = blocked_threads;
    unlock();
    return count;
}

void await_host_functions(uint64_t time)
{
    blocked_threads += !in_host_function;
    while (unfinished && unfinished->end <= time) {
        unlock();
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        lock();
    }
    blocked_threads -= !in_host_function;
    if (time >= FAR_FUTURE && __tsan_acquire)
        __tsan_acquire(&unfinished);
}

static void *run_call(void *argument)
{
    struct host_call *const call = argument;
    in_host_function = true;
    lock();
    advance(call->start);
    unlock();
    call->function(call->argument);
    lock();
    if (__tsan_release)
        __tsan_release(&unfinished);
    now = later(now, call->end);
    unfinished = call->next;
    free(call);
    unlock();
    return NULL;
}

int queue_host_function(CUstream stream, cudaHostFn_t function, void *argument)
{
    PASS(resolve(&stream));
    if (stream->capture)
        undefined("a captured host function is not modelled");
    PASS(make_way(stream));
    struct host_call **link = &unfinished, *const call = zeroed(sizeof *call);
    *call =
        (struct host_call){.function = function, .argument = argument, .start = stream->idle_at};
    for (; *link; link = &(*link)->next)
        call->start = later(call->start, (*link)->end);
    stream->idle_at = call->end = call->start + FAR_FUTURE;
    *link = call;
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_call, call) != 0 || pthread_detach(thread) != 0)
        undefined("no thread for a host function");
    return 0;
}
