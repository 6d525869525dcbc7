#include "launchers.h"

/* A launch takes microseconds, so it is polled for, and need wake nobody. */
enum { FIRST_PAUSE_NANOSECONDS = 10000, LONGEST_PAUSE_NANOSECONDS = 5000000 };

__thread struct cuonce_launcher *cuonce_this_launcher;
struct cuonce_launcher *cuonce_launchers;
uint64_t cuonce_waves;

cuonce_status cuonce_add_launcher(void)
{
    struct cuonce_launcher *const launcher = NEW(struct cuonce_launcher);
    if (!launcher)
        return CUONCE_NO_MEMORY;
    launcher->thread = cuonce_thread();
    launcher->link = &cuonce_launchers;
    launcher->next = cuonce_launchers;
    if (launcher->next)
        launcher->next->link = &launcher->next;
    cuonce_this_launcher = cuonce_launchers = launcher;
    return CUONCE_OK;
}

void cuonce_remove_launcher(struct cuonce_launcher *launcher)
{
    KEEP_LOCKED();
    if (launcher == cuonce_this_launcher)
        cuonce_this_launcher = NULL;
    *launcher->link = launcher->next;
    if (launcher->next)
        launcher->next->link = launcher->link;
    FOR_EACH_ENTRY (entry, &launcher->views) {
        free(entry->value);
    }
    cuonce_free_table(&launcher->views);
    free(launcher);
}

static uint64_t find_launching_thread(uint64_t context, uint64_t wave)
{
    for (const struct cuonce_launcher *each = cuonce_launchers; each; each = each->next)
        if (LOAD(each->context, SEQ_CST) == context && LOAD(each->wave, ACQUIRE) < wave &&
            cuonce_thread_exists(each->thread))
            return each->thread;
    return 0;
}

void cuonce_await_launches(uint64_t context, const char *name)
{
    const uint64_t wave = __atomic_add_fetch(&cuonce_waves, 1, __ATOMIC_SEQ_CST);
    struct timespec pause = {0, FIRST_PAUSE_NANOSECONDS};
    int64_t left = LONG_WAIT_SECONDS * SECOND;
    for (uint64_t thread; (thread = find_launching_thread(context, wave)) != 0;) {
        if (left > 0 && (left -= pause.tv_nsec) <= 0)
            cuonce_report_wait("a launch that CUDA has not returned from", name, thread);
        UNLOCKED(nanosleep(&pause, NULL));
        if (pause.tv_nsec < LONGEST_PAUSE_NANOSECONDS)
            pause.tv_nsec *= 2;
    }
}
