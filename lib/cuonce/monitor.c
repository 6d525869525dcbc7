#include "monitor.h"

/* A running thread may take a claim ahead of a sleeping one, which saves a wake-up and keeps one
   stream's work together. After this many times the claim is handed over. */
enum { PATIENCE = 64 };

/* Meanwhile the sleeper looks for itself, this often, instead of being woken in vain each time. */
enum { POLL_NANOSECONDS = 250000 };

struct waiter {
    struct waiter *next;
    const uint64_t *word;
    uint64_t thread;
    unsigned passed_over;
    bool polling;
    pthread_cond_t wake;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct waiter *waiters; /* oldest first */
static uint64_t last_thread, last_before_fork, fork_survivor;
static _Thread_local uint64_t this_thread;

void cuonce_lock(void)
{
    pthread_mutex_lock(&mutex);
}

void cuonce_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

uint64_t cuonce_thread(void)
{
    if (this_thread == 0)
        this_thread = __atomic_add_fetch(&last_thread, 1, __ATOMIC_RELAXED);
    return this_thread;
}

static uint64_t owner_of(const uint64_t *word)
{
    const uint64_t owner = LOAD(*word, SEQ_CST);
    return owner > last_before_fork || owner == fork_survivor ? owner : 0;
}

static struct waiter *first_waiting_for(const uint64_t *word)
{
    struct waiter *waiter = waiters;
    while (waiter && waiter->word != word)
        waiter = waiter->next;
    return waiter;
}

/* The chain has an end: no thread has gone to sleep on a cycle. */
static bool leads_back_here(const uint64_t *word)
{
    for (uint64_t owner = owner_of(word); owner != this_thread;) {
        const struct waiter *waiter = waiters;
        while (waiter && waiter->thread != owner)
            waiter = waiter->next;
        if (!waiter || owner_of(waiter->word) == owner)
            return false;
        owner = owner_of(waiter->word);
    }
    return true;
}

struct timespec cuonce_deadline(long nanoseconds)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    nanoseconds += time.tv_nsec;
    return (struct timespec){time.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

bool cuonce_sleep(pthread_cond_t *condition, struct timespec deadline)
{
    return pthread_cond_timedwait(condition, &mutex, &deadline) == 0;
}

/* It polls for as long as the claim keeps changing hands. */
static void doze(struct waiter *self)
{
    const unsigned passed_over = self->passed_over;
    if (self->polling)
        cuonce_sleep(&self->wake, cuonce_deadline(POLL_NANOSECONDS));
    else
        pthread_cond_wait(
            &self->wake,
            &mutex); // NOLINT(*-con36-c,*-con54-cpp,*spuriously-wake-up*): the caller loops
    self->polling = self->passed_over != passed_over;
}

// NOLINTNEXTLINE(readability-non-const-parameter): another thread may write it
bool cuonce_await(uint64_t *word)
{
    if (owner_of(word) == 0)
        return true;
    if (owner_of(word) == cuonce_thread())
        return false;

    struct waiter self = {NULL, word, this_thread, 0, false, PTHREAD_COND_INITIALIZER};
    struct waiter **link = &waiters;
    while (*link)
        link = &(*link)->next;
    *link = &self;

    bool available = false;
    while (!available && !leads_back_here(word)) {
        available = owner_of(word) == 0;
        if (!available)
            doze(&self);
        available = available || owner_of(word) == this_thread;
    }

    for (link = &waiters; *link != &self;)
        link = &(*link)->next;
    *link = self.next;
    pthread_cond_destroy(&self.wake);
    return available;
}

bool cuonce_claim(uint64_t *word)
{
    if (!cuonce_await(word))
        return false;
    STORE(*word, cuonce_thread(), RELAXED);
    return true;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written atomically
void cuonce_unclaim(uint64_t *word)
{
    struct waiter *const next = first_waiting_for(word);
    const bool hand_over = next && ++next->passed_over > PATIENCE;
    STORE(*word, hand_over ? next->thread : 0, RELAXED);
    if (next && (hand_over || !next->polling))
        pthread_cond_signal(&next->wake);
}

void cuonce_unclaim_at(uint64_t *const *word)
{
    cuonce_unclaim(*word);
}

void cuonce_wake(const uint64_t *word)
{
    struct waiter *const waiter = first_waiting_for(word);
    if (waiter)
        pthread_cond_signal(&waiter->wake);
}

void cuonce_forget_other_threads(void)
{
    waiters = NULL;
    fork_survivor = this_thread;
    last_before_fork = LOAD(last_thread, RELAXED);
}
