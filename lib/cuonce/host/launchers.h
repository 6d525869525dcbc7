/* The threads that launch through the launch hook.

   A launch *announces* itself, and then looks whether its values are up to date. A change marks
   them out of date, and then looks at the announcements. Both steps are sequentially consistent, so
   one sees the other: the launch backs out, or the change waits until the kernel has been queued.
   One announcement serves all of a launch's plain groups, and no two threads write one word. */
#ifndef CUONCE_LIB_LAUNCHERS_H
#define CUONCE_LIB_LAUNCHERS_H

#include "host.h"

struct cuonce_launcher {
    /* Atomic. The id of the context that it is launching in, or 0; and cuonce_waves at the start.
     */
    OWN_CACHE_LINE uint64_t context;
    uint64_t wave;

    struct cuonce_launcher *next, **link;
    uint64_t thread;
    struct cuonce_table views; /* its bytes of per-thread symbols, by slot; each is for free() */
};

/* The first is null until this thread has been added. */
INTERNAL extern __thread struct cuonce_launcher *cuonce_this_launcher;
INTERNAL extern struct cuonce_launcher *cuonce_launchers;

/* How many changes have begun to wait. Each waits only for the launches from before its own wave.
 */
INTERNAL extern uint64_t cuonce_waves;

static inline NO_MUTEX void cuonce_announce(struct cuonce_launcher *launcher, uint64_t context)
{
    STORE(launcher->wave, LOAD(cuonce_waves, ACQUIRE), RELEASE);
    STORE(launcher->context, context, SEQ_CST);
}

static inline NO_MUTEX void cuonce_withdraw(struct cuonce_launcher *launcher)
{
    STORE(launcher->context, 0, RELEASE);
}

INTERNAL cuonce_status cuonce_add_launcher(void);
INTERNAL void cuonce_remove_launcher(struct cuonce_launcher *launcher);

/* Waits for the launches that are announced in the context now. `name` is for a message. */
INTERNAL UNLOCKS void cuonce_await_launches(uint64_t context, const char *name);

#endif
