/* What a thread has open: its scopes and its launcher, which go when it exits. The list of scopes
   is the thread's own, and not in the cuonce_scope, which may be gone by then. */
#include "scopes.h"

static __thread struct {
    struct cuonce_open_scope *innermost, ready_made[4];
    uint64_t last_serial;
    bool watched;
} scopes;

static pthread_key_t exit_key;
static bool have_exit_key, exit_key_deleted;

struct cuonce_open_scope *cuonce_open_scopes(void)
{
    for (struct cuonce_open_scope *open = scopes.innermost, *outer; open; open = outer) {
        outer = open->outer;
        if (RARELY(!LOAD(open->lane, ACQUIRE)))
            cuonce_drop_open_scope(open);
    }
    return scopes.innermost;
}

void cuonce_drop_open_scope(struct cuonce_open_scope *open)
{
    struct cuonce_open_scope **link = &scopes.innermost;
    while (*link != open)
        link = &(*link)->outer;
    *link = open->outer;
    open->listed = false;
    if (open->on_heap)
        free(open);
}

const struct cuonce_open_scope *cuonce_scope_in(const struct cuonce_site *site)
{
    const struct cuonce_open_scope *outermost = NULL;
    for (const struct cuonce_open_scope *open = scopes.innermost; open; open = open->outer)
        if (open->lane && open->site == site)
            outermost = open;
    return outermost;
}

struct cuonce_lane *cuonce_lane_around(const struct cuonce_site *site)
{
    const struct cuonce_open_scope *const open = cuonce_scope_in(site);
    return open ? open->lane : NULL;
}

/* No event is recorded: the stream may have gone, and CUDA may have let the thread go already. */
static NO_MUTEX void close_at_exit(void *unused)
{
    (void)unused;
    scopes.watched = false;
    if (!scopes.innermost && !cuonce_this_launcher)
        return;
    LOCKED_CALL(call, NULL);
    if (cuonce_this_launcher)
        cuonce_remove_launcher(cuonce_this_launcher);
    for (struct cuonce_open_scope *open; (open = cuonce_open_scopes()) != NULL;) {
        cuonce_log("thread %u exits with a scope open, which is closed",
                   THREAD_NUMBER(cuonce_thread()));
        cuonce_leave(open->lane, false);
    }
}

static void create_exit_key(void)
{
    STORE(have_exit_key, pthread_key_create(&exit_key, close_at_exit) == 0, RELEASE);
}

/* A thread that outlives this library must not call into it. */
__attribute__((destructor)) static void delete_exit_key(void)
{
    STORE(exit_key_deleted, true, RELAXED);
    if (LOAD(have_exit_key, ACQUIRE))
        pthread_key_delete(exit_key);
    cuonce_lock();
    while (cuonce_launchers && !cuonce_exiting)
        cuonce_remove_launcher(cuonce_launchers);
    cuonce_unlock();
}

static SLOW_PATH bool watch_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (LOAD(exit_key_deleted, RELAXED))
        return true;
    pthread_once(&once, create_exit_key);
    scopes.watched = have_exit_key && pthread_setspecific(exit_key, &scopes) == 0;
    if (!scopes.watched)
        cuonce_fail(CUONCE_NO_MEMORY, "the process has no thread-specific key left");
    return scopes.watched;
}

cuonce_status cuonce_need_launcher(void)
{
    if (cuonce_this_launcher)
        return CUONCE_OK;
    return scopes.watched || watch_thread() ? cuonce_add_launcher() : CUONCE_NO_MEMORY;
}

struct cuonce_open_scope *cuonce_add_open_scope(void)
{
    if (RARELY(!scopes.watched) && !watch_thread())
        return NULL;
    struct cuonce_open_scope *open = scopes.ready_made;
    const struct cuonce_open_scope *const end = open + sizeof scopes.ready_made / sizeof *open;
    while (open != end && open->listed)
        open++;
    if (RARELY(open == end)) {
        if ((open = NEW(struct cuonce_open_scope)) == NULL)
            return NULL;
        open->on_heap = true;
    }
    open->listed = true;
    open->lane = NULL;
    open->serial = ++scopes.last_serial;
    open->outer = scopes.innermost;
    return scopes.innermost = open;
}
