/* libcuonce itself is loaded by dlopen, and unloaded. */
#include "tests/cuonce/fixture/fixture.h"
#include "tests/cuonce/plugins/plugins.h"

static const struct embedded *embedded;
static enum embedded_call next_call;

static void make_call(void)
{
    OK(embedded->call(next_call));
}

/* Before glibc 2.35, the first touch may need the loader's lock. A constructor holds that while it
   waits for the mutex. */
static void thread_locals_come_first(void)
{
    embedded = plugin_exports(load_plugin("embedded"));
    *embedded->counts = (struct lock_counts){0};
    for (next_call = EMBEDDED_GET; next_call <= EMBEDDED_BEGIN; next_call++)
        join(spawn(make_call));
    CHECK(embedded->counts->all > EMBEDDED_BEGIN && embedded->counts->too_soon == 0);
}

static void begin_and_pause(void)
{
    OK(embedded->call(EMBEDDED_BEGIN));
    pause_inside();
}

static void nothing(void) {}

static void no_handler_is_left(void)
{
    void *const handle = load_plugin("embedded");
    embedded = plugin_exports(handle);
    const pthread_t user = spawn(begin_and_pause);
    await_flag(&has_paused);
    unload_plugin(handle);
    CHECK(!plugin_is_loaded("embedded"));
    raise_flag(&may_resume);
    join(user);
    in_child(nothing);
}

static const struct scenario scenarios[] = {
    {"a thread touches its thread-locals before it takes the mutex", BOTH,
     thread_locals_come_first},
    {"a thread may end, and the process fork and exit, after libcuonce has unloaded", BOTH,
     no_handler_is_left},
};
SCENARIO_MAIN(scenarios)
