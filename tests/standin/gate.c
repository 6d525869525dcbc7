/* The way in: the lock, counting, and injected failures.

   This library is built without ThreadSanitizer and locks with bare atomics. The sanitizer then
   sees no ordering in it, which would hide the races of its callers. The exceptions are the end
   of a context, as nothing else orders its last use before the release of what it held, and the end
   of a host function. */
#include "model.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long live_objects;

static atomic_flag locked = ATOMIC_FLAG_INIT;
static struct {
    const char *function;
    uint64_t count;
} calls[256];

static _Thread_local struct {
    const char *function;
    long countdown;
    int error;
    bool fired;
} failure;

static _Thread_local struct {
    long countdown;
    void (*work)(void);
} interruption;

static const char *function_to_hold;
static atomic_bool held;

void lock(void)
{
    while (atomic_flag_test_and_set(&locked))
        sched_yield();
}

void unlock(void)
{
    atomic_flag_clear(&locked);
}

void undefined(const char *what)
{
    fprintf(stderr, "stand-in: %s\n", what);
    abort();
}

void *zeroed(size_t size)
{
    void *const memory = calloc(1, size);
    if (!memory)
        undefined("out of memory");
    return memory;
}

static pthread_key_t exit_key;

/* It waits for the third round of destructors, as those of the program may still call CUDA. */
static void at_thread_exit(void *value)
{
    static _Thread_local int round;
    if (++round < 3) {
        pthread_setspecific(exit_key, value);
        return;
    }
    lock();
    close_streams_of_thread();
    leave_context();
    unlock();
}

uint64_t this_thread(void)
{
    static uint64_t last;
    static _Thread_local uint64_t number;
    if (number)
        return number;
    if (last == 0 && pthread_key_create(&exit_key, at_thread_exit) != 0)
        undefined("no key for a thread's exit");
    pthread_setspecific(exit_key, &exit_key);
    return number = ++last;
}

static bool matches(const char *wanted, const char *function)
{
    return !wanted || strcmp(wanted, function) == 0;
}

int enter(const char *function, enum caller caller)
{
    if (caller == STARTS_CUDA)
        start_cuda();
    const long calls_to_go = interruption.countdown;
    interruption.countdown -= calls_to_go > 0;
    if (calls_to_go == 1)
        interruption.work();
    lock();
    size_t i = 0;
    while (calls[i].function && calls[i].function != function)
        i++;
    calls[i].function = function;
    calls[i].count++;

    if (function_to_hold && matches(function_to_hold, function)) {
        function_to_hold = NULL;
        held = true;
        unlock();
        while (held)
            sched_yield();
        lock();
    }
    if (caller != NEEDS_NOTHING) {
        const int error = process_error();
        if (error)
            return error == cudaErrorNoDevice && caller == NEEDS_CUDA ? CUDA_ERROR_NOT_INITIALIZED
                                                                      : error;
        if (in_host_function)
            return cudaErrorNotPermitted;
    }
    if (failure.countdown == 0 || !matches(failure.function, function))
        return 0;
    if (--failure.countdown == 0) {
        failure.fired = true;
        return failure.error;
    }
    return 0;
}

uint64_t standin_calls(const char *function)
{
    uint64_t count = 0;
    lock();
    for (size_t i = 0; calls[i].function; i++)
        count += matches(function, calls[i].function) ? calls[i].count : 0;
    unlock();
    return count;
}

long standin_live_objects(void)
{
    lock();
    const long count = live_objects;
    unlock();
    return count;
}

void standin_fail(const char *function, long nth, int error)
{
    failure.function = function;
    failure.countdown = nth;
    failure.error = error;
    failure.fired = false;
}

bool standin_failed(void)
{
    failure.countdown = 0;
    return failure.fired;
}

void standin_interrupt(long nth, void (*work)(void))
{
    interruption.countdown = nth;
    interruption.work = work;
}

void standin_hold(const char *function)
{
    lock();
    function_to_hold = function;
    unlock();
}

void standin_wait_until_held(void)
{
    while (!held)
        sched_yield();
}

void standin_let_go(void)
{
    held = false;
}
