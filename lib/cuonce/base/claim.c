/* Waiting for a claim. Each step costs the same however many threads wait. */
#include "claim.h"

/* A running thread may take a claim ahead of a sleeping one, which saves a wake-up and keeps one
   stream's work together. After this many times the claim is handed over. */
enum { MOST_OVERTAKINGS = 64 };

/* Meanwhile the sleeper looks for itself, this often, instead of being woken in vain each time. */
enum { POLL_NANOSECONDS = 250000 };

enum { WAITER_BUCKETS = 1024 };

struct cuonce_waiter {
    struct cuonce_waiter *next, *previous; /* in its claim's queue */
    struct cuonce_waiter *next_in_bucket;
    struct cuonce_claim *claim;
    uint64_t thread;
    bool takes; /* it will take the claim, and not just see it free */
    bool yields, must_yield, polling;
    unsigned overtakings;
    pthread_cond_t wake;
};

__thread struct cuonce_waiting cuonce_waiting;

/* By thread. A waiter whose wait ends by itself is no link in a deadlock, and is not here. */
static struct cuonce_waiter *waiters[WAITER_BUCKETS];
static uint32_t forks_of_waiters;

uint64_t cuonce_owner(const struct cuonce_claim *claim)
{
    const uint64_t owner = LOAD(claim->owner, SEQ_CST);
    return cuonce_thread_exists(owner) ? owner : 0;
}

/* ---- The lists. In a forked child they start afresh, as the waiters' stacks have gone. ---- */

static struct cuonce_waiter **waiters_like(uint64_t thread)
{
    if (forks_of_waiters != cuonce_forks)
        memset((void *)waiters, 0, sizeof waiters);
    forks_of_waiters = cuonce_forks;
    return &waiters[(thread >> 32) % WAITER_BUCKETS];
}

static struct cuonce_waiter *first_waiter(const struct cuonce_claim *claim)
{
    return claim->forks == cuonce_forks ? claim->first : NULL;
}

/* Wakes those that only watch, up to the first that would take the claim, which it returns. */
static struct cuonce_waiter *wake_watchers(const struct cuonce_claim *claim)
{
    struct cuonce_waiter *waiter = first_waiter(claim);
    for (; waiter && !waiter->takes; waiter = waiter->next)
        pthread_cond_signal(&waiter->wake);
    return waiter;
}

void cuonce_wake(struct cuonce_claim *claim)
{
    ASSERT_LOCKED();
    struct cuonce_waiter *const taker = wake_watchers(claim);
    if (taker)
        pthread_cond_signal(&taker->wake);
}

static void join_queue(struct cuonce_waiter *self, struct cuonce_claim *claim)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&self->wake, &monotonic);
    pthread_condattr_destroy(&monotonic);
    self->claim = claim;
    self->thread = cuonce_this_thread;
    self->previous = first_waiter(claim) ? claim->last : NULL;
    *(self->previous ? &self->previous->next : &claim->first) = self;
    claim->last = self;
    claim->forks = cuonce_forks;
}

static void leave_queue(struct cuonce_waiter *self)
{
    *(self->previous ? &self->previous->next : &self->claim->first) = self->next;
    *(self->next ? &self->next->previous : &self->claim->last) = self->previous;
    pthread_cond_destroy(&self->wake);
}

/* ---- Deadlocks ---- */

/* Whether waiting would close a cycle that cannot be broken. A launch on the cycle can break it,
   and is told to. The chain has an end, as no thread sleeps on a cycle. */
static bool would_deadlock(const struct cuonce_claim *claim, bool yields)
{
    struct cuonce_waiter *launch = NULL;
    for (uint64_t owner = cuonce_owner(claim); owner != cuonce_this_thread;) {
        struct cuonce_waiter *waiter = *waiters_like(owner);
        while (waiter && waiter->thread != owner)
            waiter = waiter->next_in_bucket;
        if (!waiter || waiter->must_yield || cuonce_owner(waiter->claim) == owner)
            return false;
        launch = waiter->yields ? waiter : launch;
        owner = cuonce_owner(waiter->claim);
    }
    if (yields || !launch)
        return true;
    launch->must_yield = true;
    pthread_cond_signal(&launch->wake);
    return false;
}

void cuonce_report_wait(const char *what, const char *name, uint64_t holder)
{
    cuonce_say("thread %u has waited 10 s for %s ('%s'), which thread %u holds; if that thread is "
               "waiting for this one, as for a worker, neither will go on",
               THREAD_NUMBER(cuonce_this_thread), what, name, THREAD_NUMBER(holder));
    cuonce_unlock();
    cuonce_lock();
}

/* ---- Waiting ---- */

static bool is_available(const struct cuonce_waiter *self)
{
    const uint64_t owner = cuonce_owner(self->claim);
    return owner == 0 || owner == self->thread;
}

/* False if the time ran out. It polls for as long as the claim keeps changing hands. */
static UNLOCKS bool sleep_on_claim(struct cuonce_waiter *self, int64_t nanoseconds)
{
    const struct timespec deadline = cuonce_time_after(nanoseconds);
    while (!is_available(self) && !self->must_yield) {
        const unsigned overtakings = self->overtakings;
        const struct timespec soon = self->polling ? cuonce_time_after(POLL_NANOSECONDS) : deadline;
        const bool timed_out = !cuonce_sleep(&self->wake, &soon) && !self->polling;
        self->polling = self->overtakings != overtakings;
        if (timed_out)
            return is_available(self);
    }
    return true;
}

/* A launch gives up only on one long holding: a long queue moves by itself. */
static UNLOCKS void sleep_until_available(struct cuonce_waiter *self, const char *what,
                                          const char *name)
{
    struct cuonce_claim *const claim = self->claim;
    for (bool first = true;; first = false) {
        const uint32_t holdings = claim->holdings;
        if (sleep_on_claim(self, SECOND))
            return;
        if (first) {
            cuonce_log("thread %u has waited 1 s for %s, which thread %u holds",
                       THREAD_NUMBER(self->thread), what, THREAD_NUMBER(cuonce_owner(claim)));
            cuonce_unlock();
            cuonce_lock();
        }
        if (sleep_on_claim(self, (LONG_WAIT_SECONDS - 1) * SECOND))
            return;
        if (claim->holdings == holdings)
            STORE(claim->overdue, true, RELAXED);
        if (self->yields && claim->holdings == holdings)
            return;
        if (!self->yields && first)
            cuonce_report_wait(what, name, cuonce_owner(claim));
    }
}

static bool refuse_wait(const struct cuonce_claim *claim, const char *what, const char *name,
                        bool deadlock)
{
    cuonce_waiting.refusals++;
    cuonce_waiting.what = what;
    cuonce_waiting.name = name;
    cuonce_waiting.holder = cuonce_owner(claim);
    cuonce_waiting.deadlock = deadlock;
    cuonce_waiting.yielded = cuonce_waiting.patience == YIELDS;
    return false;
}

static SLOW_PATH UNLOCKS bool wait_for_claim(struct cuonce_claim *claim, bool takes,
                                             enum cuonce_patience patience, const char *what,
                                             const char *name)
{
    if (patience == TRIES || (patience == YIELDS && LOAD(claim->overdue, RELAXED)))
        return refuse_wait(claim, what, name, false);
    if (would_deadlock(claim, patience == YIELDS))
        return refuse_wait(claim, what, name, true);

    struct cuonce_waiter self = CUONCE_ZERO_, **const bucket = waiters_like(cuonce_this_thread);
    self.takes = takes;
    self.yields = patience == YIELDS;
    self.next_in_bucket = *bucket;
    *bucket = &self;
    join_queue(&self, claim);
    sleep_until_available(&self, what, name);
    leave_queue(&self);
    REMOVE_IF(*bucket, item->next_in_bucket, item == &self)
    /* A lane may have been taken again without the mutex, and its watcher looks afresh anyway. */
    const bool gave_up = self.must_yield || (self.yields && LOAD(claim->overdue, RELAXED));
    // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): `self` has left both lists
    return is_available(&self) || !gave_up || refuse_wait(claim, what, name, self.must_yield);
}

bool cuonce_await(struct cuonce_claim *claim, const char *what, const char *name)
{
    ASSERT_LOCKED();
    return cuonce_owner(claim) == 0 ||
           wait_for_claim(claim, false, cuonce_waiting.patience, what, name);
}

static UNLOCKS bool claim_with_patience(struct cuonce_claim *claim, enum cuonce_patience patience,
                                        const char *what, const char *name)
{
    ASSERT_LOCKED();
    if (cuonce_owner(claim) != 0 && !wait_for_claim(claim, true, patience, what, name))
        return false;
    STORE(claim->owner, cuonce_this_thread, RELAXED);
    return true;
}

bool cuonce_take_claim(struct cuonce_claim *claim, const char *what, const char *name)
{
    return claim_with_patience(claim, cuonce_waiting.patience, what, name);
}

struct cuonce_claim *cuonce_hold(struct cuonce_claim *claim, const char *what, const char *name)
{
    claim_with_patience(claim, WAITS, what, name);
    return claim;
}

void cuonce_unclaim(struct cuonce_claim *claim)
{
    ASSERT_LOCKED();
    struct cuonce_waiter *const next = wake_watchers(claim);
    const bool hand_over = next && ++next->overtakings > MOST_OVERTAKINGS;
    claim->holdings++;
    STORE(claim->overdue, false, RELAXED);
    STORE(claim->owner, hand_over ? next->thread : 0, RELEASE);
    if (next && (hand_over || !next->polling))
        pthread_cond_signal(&next->wake);
}

void cuonce_unclaim_at(struct cuonce_claim *const *claim)
{
    if (*claim)
        cuonce_unclaim(*claim);
}

void cuonce_await_briefly(struct cuonce_claim *claim, int64_t nanoseconds)
{
    struct cuonce_waiter self = CUONCE_ZERO_;
    join_queue(&self, claim);
    sleep_on_claim(&self, nanoseconds);
    leave_queue(&self); // NOLINT(clang-analyzer-core.StackAddressEscape): this unlists it
}
