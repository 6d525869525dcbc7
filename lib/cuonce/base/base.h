/* The bottom layer: messages, memory, the mutex and the life of the process. It calls no CUDA and
   runs no user code.

   All of lib/cuonce is both C11 and C++17, and its static names are unique, as the two-file edition
   is one translation unit that some builders compile as C++. */
#ifndef CUONCE_LIB_BASE_H
#define CUONCE_LIB_BASE_H

#define CUONCE_LIBRARY_SOURCE_
#include <cuonce.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A library that holds a static libcuonce exports none of its internals. */
#define INTERNAL __attribute__((visibility("hidden")))
#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define SLOW_PATH __attribute__((noinline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define OWN_CACHE_LINE __attribute__((aligned(128))) /* x86 fetches lines in pairs */

/* The records are plain structs, shared with C++, so their atomics are the compiler's. */
#define LOAD(word, order) __atomic_load_n(&(word), __ATOMIC_##order)
#define STORE(word, value, order) __atomic_store_n(&(word), value, __ATOMIC_##order)

/* Calls `function` with the variable's address when its block ends, also by an exception or by
   cancellation. */
#define CLEANUP(function) __attribute__((cleanup(function)))

/* Returns from the caller on failure. */
#define TRY(expression)                              \
    do {                                             \
        const cuonce_status failure_ = (expression); \
        if (failure_ != CUONCE_OK)                   \
            return failure_;                         \
    } while (0)

/* Takes each `item` that meets the condition off a list. The item's own link stays as it is. */
#define REMOVE_IF(list, next, condition)                                      \
    for (__typeof__(list) *link_ = &(list), item; (item = *link_) != NULL;) { \
        if (condition)                                                        \
            *link_ = next;                                                    \
        else                                                                  \
            link_ = &next;                                                    \
    }

/* ---- error.c: the calling thread's message ---- */

enum { MESSAGE_SIZE = 2048 };

INTERNAL uint64_t cuonce_failure_count(void);

/* While muted, the calling thread's failures leave its message alone. */
INTERNAL void cuonce_mute(bool on);

/* Each puts words before the message of a failure, and returns `status`, which may be CUONCE_OK. */
INTERNAL cuonce_status cuonce_blame(cuonce_status status, const char *format, ...) PRINTF(2);
INTERNAL cuonce_status cuonce_blame_constant(cuonce_status status, const cuonce_constant *constant,
                                             const char *file);
INTERNAL cuonce_status cuonce_blame_group(cuonce_status status, const cuonce_group *group);

/* The analyser sees one file at a time, and must be told that these return their first argument. */
#if defined(__clang_analyzer__) && !defined(CUONCE_DEFINING_ERRORS)
#define RETURNS_STATUS(function, status, ...) \
    __extension__({                           \
        const cuonce_status same_ = (status); \
        (function)(same_, __VA_ARGS__);       \
        same_;                                \
    })
#define cuonce_fail(...) RETURNS_STATUS(cuonce_fail, __VA_ARGS__)
#define cuonce_blame(...) RETURNS_STATUS(cuonce_blame, __VA_ARGS__)
#define cuonce_blame_constant(...) RETURNS_STATUS(cuonce_blame_constant, __VA_ARGS__)
#define cuonce_blame_group(...) RETURNS_STATUS(cuonce_blame_group, __VA_ARGS__)
#endif

/* ---- memory.c ---- */

/* Zeroed memory for free(). On failure: null, and the message for CUONCE_NO_MEMORY. */
INTERNAL void *cuonce_allocate(size_t size, size_t align);
#define NEW_ARRAY(type, count) ((type *)cuonce_allocate((count) * sizeof(type), __alignof__(type)))
#define NEW(type) NEW_ARRAY(type, 1)

/* For CLEANUP, on a void pointer. */
INTERNAL void cuonce_free_at(void *const *memory);

/* ---- ranges.c: a set of bytes ---- */

struct cuonce_range {
    size_t begin, end;
};

/* All zeros is the empty set. The ranges are in no order, and may overlap, until they are sorted.
 */
struct cuonce_ranges {
    size_t count, room;
    struct cuonce_range *many; /* null while `few` is enough */
    struct cuonce_range few[2];
};

/* Makes room, so that the next `count` additions cannot fail. An empty set has room for one. */
INTERNAL CUONCE_MUST_CHECK cuonce_status cuonce_reserve_ranges(struct cuonce_ranges *ranges,
                                                               size_t count);
INTERNAL void cuonce_add_range(struct cuonce_ranges *ranges, struct cuonce_range range);

/* This takes the room of one addition, as it may split a range. */
INTERNAL void cuonce_remove_range(struct cuonce_ranges *ranges, struct cuonce_range range);

/* Sorts the ranges, joins those that touch, and returns the first of ranges->count. */
INTERNAL const struct cuonce_range *cuonce_sort_ranges(struct cuonce_ranges *ranges);
INTERNAL void cuonce_free_ranges(struct cuonce_ranges *ranges);

/* ---- lock.c: the one mutex ----

   The mutex guards all bookkeeping. It is never held across a CUDA call, a call into the loader, or
   user code. From here up, a function is called with the mutex held unless it is marked NO_MUTEX.
   One that may let it go and take it again is marked UNLOCKS: after calling such a function, trust
   only what a claim or a pin keeps in place. */
#define NO_MUTEX
#define UNLOCKS

INTERNAL NO_MUTEX void cuonce_lock(void);
INTERNAL void cuonce_unlock(void);
INTERNAL NO_MUTEX void cuonce_lock_again(void); /* for a thread that has had it before */

/* Evaluates a call that cannot unwind with the mutex let go. */
#define UNLOCKED(call)                           \
    __extension__({                              \
        cuonce_unlock();                         \
        const __typeof__(call) result_ = (call); \
        cuonce_lock_again();                     \
        result_;                                 \
    })

/* KEEP_LOCKED says that the mutex is not let go until the block ends. A build with
   -DCUONCE_ASSERT_LOCK aborts where one of these three does not hold. */
#ifdef CUONCE_ASSERT_LOCK
INTERNAL void cuonce_assert_lock(bool held, const char *function);
INTERNAL const char *cuonce_forbid_unlock(const char *function);
INTERNAL void cuonce_allow_unlock(const char *const *outer);
#define ASSERT_LOCKED() cuonce_assert_lock(true, __func__)
#define ASSERT_UNLOCKED() cuonce_assert_lock(false, __func__)
#define KEEP_LOCKED() \
    CLEANUP(cuonce_allow_unlock) const char *const outer_ = cuonce_forbid_unlock(__func__)
#else
#define ASSERT_LOCKED() ((void)0)
#define ASSERT_UNLOCKED() ((void)0)
#define KEEP_LOCKED() ((void)0)
#endif

/* The calling thread's id: never 0, and never reused. Its low half is the kernel's number for the
   thread, which is the one that debuggers show. */
INTERNAL extern __thread uint64_t cuonce_this_thread;
INTERNAL NO_MUTEX uint64_t cuonce_number_thread(void);
static inline NO_MUTEX uint64_t cuonce_thread(void)
{
    return RARELY(cuonce_this_thread == 0) ? cuonce_number_thread() : cuonce_this_thread;
}
#define THREAD_NUMBER(thread) ((unsigned)((thread) & UINT32_MAX))

/* False for 0, and in a forked child for the threads that were left behind. */
INTERNAL bool cuonce_thread_exists(uint64_t thread);
INTERNAL void cuonce_forget_other_threads(void);

/* Times are on the monotonic clock, which nobody can set back. A sleep gives false at the deadline.
 */
#define SECOND INT64_C(1000000000)
enum { LONG_WAIT_SECONDS = 10 };
INTERNAL NO_MUTEX struct timespec cuonce_time_after(int64_t nanoseconds);
INTERNAL UNLOCKS bool cuonce_sleep(pthread_cond_t *wake, const struct timespec *deadline);

/* ---- log.c: lines for stderr, which are printed when their thread next lets the mutex go ---- */

INTERNAL extern bool cuonce_logging, cuonce_has_spoken;
INTERNAL void cuonce_say(const char *format, ...) PRINTF(1);
INTERNAL NO_MUTEX void cuonce_flush_log(void);

/* Only under CUONCE_LOG=1. */
#define cuonce_log(...) (RARELY(LOAD(cuonce_logging, RELAXED)) ? cuonce_say(__VA_ARGS__) : (void)0)

/* For a call of CUDA's that cannot return a status: gives the thread's message, once a cause. */
INTERNAL void cuonce_say_refused(const char *what);

/* Prints the thread's message, and aborts. */
INTERNAL __attribute__((noreturn)) void cuonce_stop(const char *what);

/* ---- process.c: start-up, fork and exit ---- */

/* The pthread_once stage. It cannot fail, calls no CUDA and runs no user code. */
INTERNAL NO_MUTEX void cuonce_start(void);

/* The part of it that linking needs: fork finds the mutex free. */
INTERNAL NO_MUTEX void cuonce_guard_fork(void);

/* Whether CUDA may be called: CUONCE_FORKED or CUONCE_TOO_LATE if not. */
INTERNAL cuonce_status cuonce_may_call_cuda(void);

/* The same question, with no message. */
INTERNAL bool cuonce_has_cuda(void);

/* Around each attempt to start CUDA. */
INTERNAL void cuonce_cuda_starting(void);
INTERNAL UNLOCKS void cuonce_cuda_started(bool succeeded);

/* When a thread is first seen with a context. */
INTERNAL NO_MUTEX void cuonce_watch_for_exit(void);

/* Both change in a forked child before it has a second thread. The first counts the forks that led
   to this process, and the second is set if this library had started CUDA by then. */
INTERNAL extern uint32_t cuonce_forks;
INTERNAL extern bool cuonce_forked;

/* Set once exit is known to have begun. Other threads may still be in a hook, so from then on an
   unloading binary frees nothing. */
INTERNAL extern bool cuonce_exiting;

/* cuCtxGetId, once this thread has been seen with a context. Before that it would fail, which
   compute-sanitizer reports as an error. A fork clears it. */
typedef struct CUctx_st *gpu_context;
typedef unsigned cuonce_context_id_fn(gpu_context context, unsigned long long *id);
INTERNAL extern __thread cuonce_context_id_fn *cuonce_get_context_id;

#endif
