/* The one mutex, and the claims that threads wait for under it.

   The mutex guards all bookkeeping. It is never held across a CUDA call, a call into the loader, or
   user code. Whatever takes longer is guarded by a claim: a word that holds its owner's thread id,
   or 0. A thread waits for one claim at a time, so a deadlock is a cycle of owners, and the thread
   that would close the cycle is refused instead. */
#ifndef CUONCE_LIB_MONITOR_H
#define CUONCE_LIB_MONITOR_H

#include "error.h"

#include <pthread.h>
#include <time.h>

/* The records are plain structs, shared with C++, so their atomics are the compiler's. */
#define LOAD(word, order) __atomic_load_n(&(word), __ATOMIC_##order)
#define STORE(word, value, order) __atomic_store_n(&(word), value, __ATOMIC_##order)

#define RARELY(condition) __builtin_expect(!!(condition), 0)

/* Runs `function` on the variable's address when its block ends, also by exception or cancellation.
 */
#define CLEANUP(function) __attribute__((cleanup(function)))

INTERNAL void cuonce_lock(void);
INTERNAL void cuonce_unlock(void);

/* Evaluates a call that cannot unwind with the mutex let go. */
#define UNLOCKED(call)                           \
    __extension__({                              \
        cuonce_unlock();                         \
        const __typeof__(call) result_ = (call); \
        cuonce_lock();                           \
        result_;                                 \
    })

/* Never 0, and never reused. */
INTERNAL uint64_t cuonce_thread(void);

/* The rest need the mutex, and cancellation disabled. */

/* Wait until the word is free, and the first also takes it. False if that would never happen. */
INTERNAL CUONCE_MUST_CHECK bool cuonce_claim(uint64_t *word);
INTERNAL CUONCE_MUST_CHECK bool cuonce_await(uint64_t *word);

INTERNAL void cuonce_unclaim(uint64_t *word);

/* For CLEANUP, on a pointer to a claimed word. */
INTERNAL void cuonce_unclaim_at(uint64_t *const *word);

/* After a word has been cleared without the mutex. */
INTERNAL void cuonce_wake(const uint64_t *word);

/* Waits for a signal, and is false if the deadline comes first. */
INTERNAL bool cuonce_sleep(pthread_cond_t *condition, struct timespec deadline);
INTERNAL struct timespec cuonce_deadline(long nanoseconds);

/* In a forked child: claims of the threads left behind become free. */
INTERNAL void cuonce_forget_other_threads(void);

#endif
