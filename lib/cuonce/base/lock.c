/* The one mutex, and the threads' ids. */
#include "base.h"

#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uint64_t last_thread, last_before_fork, fork_survivor;
__thread uint64_t cuonce_this_thread;

#ifdef CUONCE_ASSERT_LOCK
static __thread bool holding;
static __thread const char *keeping; /* the function that has said KEEP_LOCKED */

void cuonce_assert_lock(bool held, const char *function)
{
    if (holding == held)
        return;
    fprintf(stderr, "cuonce: %s runs %s the mutex\n", function, holding ? "with" : "without");
    abort();
}

const char *cuonce_forbid_unlock(const char *function)
{
    const char *const outer = keeping;
    cuonce_assert_lock(true, function);
    keeping = function;
    return outer;
}

void cuonce_allow_unlock(const char *const *outer)
{
    keeping = *outer;
}

static void note_holding(bool held)
{
    cuonce_assert_lock(!held, held ? "cuonce_lock" : "cuonce_unlock");
    holding = held;
    if (keeping)
        cuonce_assert_lock(true, keeping);
}
#else
#define note_holding(held) ((void)0)
#endif

/* The first touch of a dlopened library's thread-locals may need the loader's lock, so it comes
   before the mutex. One touch makes them all. */
void cuonce_lock(void)
{
    cuonce_thread();
    cuonce_lock_again();
}

void cuonce_lock_again(void)
{
    note_holding(true);
    pthread_mutex_lock(&mutex);
}

void cuonce_unlock(void)
{
    note_holding(false);
    pthread_mutex_unlock(&mutex);
    if (RARELY(LOAD(cuonce_has_spoken, RELAXED)))
        cuonce_flush_log();
}

struct timespec cuonce_time_after(int64_t nanoseconds)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    nanoseconds += time.tv_nsec;
    time.tv_sec += (time_t)(nanoseconds / SECOND);
    time.tv_nsec = (long)(nanoseconds % SECOND);
    return time;
}

bool cuonce_sleep(pthread_cond_t *wake, const struct timespec *deadline)
{
    note_holding(false);
    // NOLINTNEXTLINE(*-con36-c,*-con54-cpp,*spuriously-wake-up*): the callers loop
    const int error = pthread_cond_timedwait(wake, &mutex, deadline);
    note_holding(true);
    return error == 0;
}

uint64_t cuonce_number_thread(void)
{
    cuonce_this_thread =
        __atomic_add_fetch(&last_thread, 1, __ATOMIC_RELAXED) << 32 | (uint32_t)syscall(SYS_gettid);
    return cuonce_this_thread;
}

bool cuonce_thread_exists(uint64_t thread)
{
    return thread >> 32 > last_before_fork || (thread != 0 && thread == fork_survivor);
}

void cuonce_forget_other_threads(void)
{
    fork_survivor = cuonce_this_thread;
    last_before_fork = LOAD(last_thread, RELAXED);
}
