/* A wait for another thread that passes 10 s is told on stderr, with no CUONCE_LOG. */
#include "tests/cuonce/fixture/fast_clock.h"
#include "tests/cuonce/fixture/gain.h"

#include <string.h>
#include <unistd.h>

static const char words[] = "has waited 10 s for";

/* The holder pauses, as it would in a join of the waiter. */
static void check_told(void (*holder_work)(void), void (*waiter_work)(void), const char *why)
{
    struct task holder, waiter;
    char told[1024];
    hurry();
    start_task(&holder, holder_work);
    await_flag(&has_paused);
    divert_stderr();
    const double start = seconds();
    start_task(&waiter, waiter_work);
    for (int polls = 0; polls < 4000 && !contains(log_text(), words); polls++)
        usleep(5000);
    const double waited = seconds() - start;
    while (seconds() < start + waited + 25)
        usleep(5000);
    snprintf(told, sizeof told, "%.1000s", log_text());
    raise_flag(&may_resume);
    join(holder.thread), join(waiter.thread);
    stop_log();
    CHECK(contains(told, "cuonce: thread %d %s", (int)waiter.id, words));
    CHECK(contains(told, "thread %d", (int)holder.id) && contains(told, "%s", why));
    CHECK(waited >= 10 && !strstr(strstr(told, words) + 1, words));
}

static int pausing_init(void *arg)
{
    (void)arg;
    return pause_inside();
}

CUONCE_DECLARE(int, step);
CUONCE_DEFINE_GROUP(sluggish);
CUONCE_DEFINE(sluggish, step, 1);
CUONCE_ON_FIRST_USE(sluggish, pausing_init, NULL);

static void read_step(void)
{
    CHECK(CUONCE_VALUE(step) == 1);
}

static void for_an_init(void)
{
    check_told(read_step, read_step, "init");
}

static void for_a_fill(void)
{
    while_filling = pause_inside;
    check_told(use_plain, use_plain, "fill");
}

static void use_workspace(void)
{
    OK(cuonce_instance(&workspace, NULL));
}

static void for_a_create(void)
{
    while_making = pause_inside;
    check_told(use_workspace, use_workspace, "create");
}

static void set_in_shared_scope(void)
{
    cuonce_scope scope;
    OK(cuonce_begin(&scope, &scoped, NULL));
    OK(CUONCE_SET(gain, &(int){8}));
    pause_inside();
    OK(cuonce_end(&scope));
}

static void pause_in_exclusive_scope(void)
{
    cuonce_scope scope;
    OK(cuonce_begin_exclusive(&scope, &scoped, NULL));
    pause_inside();
    OK(cuonce_end(&scope));
}

static void call_hook(void)
{
    OK(cuonce_ensure(&scoped));
}

static void for_a_shared_scope(void)
{
    check_told(set_in_shared_scope, call_hook, "scope");
}

static void for_an_exclusive_scope(void)
{
    check_told(pause_in_exclusive_scope, call_hook, "exclusive scope");
}

static const struct scenario scenarios[] = {
    {"a wait of 10 s for an init is told once, with both threads", HOST, for_an_init},
    {"a wait of 10 s for a fill is told once, with both threads", BOTH, for_a_fill},
    {"a wait of 10 s for a singleton's create is told once, with both threads", BOTH, for_a_create},
    {"a wait of 10 s for a shared scope is told once, with both threads", BOTH, for_a_shared_scope},
    {"a wait of 10 s for an exclusive scope is told once, with both threads", BOTH,
     for_an_exclusive_scope},
};
SCENARIO_MAIN(scenarios)
