/* Claims guard work that takes longer than the mutex may be held.

   A claim names its owner, and a thread waits for one claim at a time. So a deadlock is a cycle of
   owners, and the thread that would close the cycle is refused instead. */
#ifndef CUONCE_LIB_CLAIM_H
#define CUONCE_LIB_CLAIM_H

#include "base.h"

/* All zeros is a free claim. */
struct cuonce_claim {
    uint64_t owner;                     /* a thread's id, or 0; atomic */
    struct cuonce_waiter *first, *last; /* oldest first */
    uint32_t forks;                     /* the process's count when those two were last set */
    uint32_t holdings;                  /* how often it has been given up */
    bool overdue; /* this holding has kept a thread waiting for 10 s; atomic */
};

/* What the calling thread does where a claim is taken. */
enum cuonce_patience {
    WAITS,  /* It waits, and says so after 10 s. */
    YIELDS, /* It is in a launch: it gives up after 10 s, or as soon as it is part of a cycle. */
    TRIES   /* It gives up at once. */
};

struct cuonce_waiting {
    enum cuonce_patience patience;
    unsigned refusals; /* how many of its waits have failed; the rest is about the last */
    const char *what, *name;
    uint64_t holder;
    bool deadlock, yielded;
};
INTERNAL extern __thread struct cuonce_waiting cuonce_waiting;

/* These two wait until the claim is free, and the first also takes it. They return false where that
   would deadlock, or the thread has given up. For messages, `what` says what the claim guards, and
   `name` is that of its group, constant or function. Cancellation must be disabled. */
INTERNAL UNLOCKS CUONCE_MUST_CHECK bool cuonce_take_claim(struct cuonce_claim *claim,
                                                          const char *what, const char *name);
INTERNAL UNLOCKS CUONCE_MUST_CHECK bool cuonce_await(struct cuonce_claim *claim, const char *what,
                                                     const char *name);
INTERNAL void cuonce_unclaim(struct cuonce_claim *claim);

/* Holds, until the block ends, a claim that cannot be refused, as no cycle can pass through it. */
#define HOLD(claim, what, name) \
    CLEANUP(cuonce_unclaim_at) struct cuonce_claim *const held_ = cuonce_hold(claim, what, name)
INTERNAL UNLOCKS struct cuonce_claim *cuonce_hold(struct cuonce_claim *claim, const char *what,
                                                  const char *name);
INTERNAL void cuonce_unclaim_at(struct cuonce_claim *const *claim);

/* Wakes the threads that wait for a claim whose owner has been cleared without the mutex. */
INTERNAL void cuonce_wake(struct cuonce_claim *claim);

/* Waits until the claim is free, but no longer than `nanoseconds`, and so cannot deadlock. */
INTERNAL UNLOCKS void cuonce_await_briefly(struct cuonce_claim *claim, int64_t nanoseconds);

/* In a forked child, the claims of the threads left behind are free. */
INTERNAL uint64_t cuonce_owner(const struct cuonce_claim *claim);

/* Tells stderr that this thread has waited 10 s, and for whom. */
INTERNAL UNLOCKS void cuonce_report_wait(const char *what, const char *name, uint64_t holder);

#endif
