/* pthread_once runs its function one time, whatever the outcome. An upload inside it would keep an
   early failure for ever, and a fill that needed itself would hang. This once remembers success
   alone, and refuses a cycle. Inits, fills, per-context fills and singletons all run through it.

   state.h lists its states, beside the struct. */
#include "host.h"

static UNLOCKS cuonce_status become_runner(struct cuonce_once *once, const char *name)
{
    if (cuonce_take_claim(&once->runner, "an init, fill or create function", name))
        return CUONCE_OK;
    return cuonce_fail(CUONCE_RECURSIVE, "it is needed by the function that makes it, or by one "
                                         "that this waits for; break the cycle");
}

cuonce_status cuonce_run_once(struct cuonce_once *once, const char *name,
                              cuonce_status (*work)(void *arg), void *arg)
{
    if (once->done)
        return CUONCE_OK;
    TRY(become_runner(once, name));
    CLEANUP(cuonce_unclaim_at) struct cuonce_claim *const runner = &once->runner;
    if (!once->done)
        TRY(work(arg));
    cuonce_finish_once(once);
    return CUONCE_OK;
}

cuonce_status cuonce_wait_for_once(struct cuonce_once *once, const char *name)
{
    TRY(become_runner(once, name));
    cuonce_unclaim(&once->runner);
    return CUONCE_OK;
}

void cuonce_finish_once(struct cuonce_once *once)
{
    ASSERT_LOCKED();
    STORE(once->done, true, RELEASE);
}
