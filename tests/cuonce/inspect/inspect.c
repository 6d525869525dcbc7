/* cuonce_report, cuonce_verify and CUONCE_LOG. */
#include "tests/cuonce/fixture/gain.h"

#include <string.h>
#include <unistd.h>

static void report(void)
{
    const char *text = report_text();
    CHECK(strstr(text, "group plain: plain, uploads 0\n  constant weights: 12 bytes, not filled"));
    CHECK(strstr(text, "file_b.cu\n") && strstr(text, "group scoped: scoped") &&
          !strstr(text, " on device"));
    CHECK(strstr(text, "constant table: 16 bytes, per context"));
    OK(cuonce_ensure(&plain));
    OK(CUONCE_SET(weights, &first_weights));
    create_context();
    OK(cuonce_ensure(&plain));
    text = report_text();
    CHECK(strstr(text, "group plain: plain, uploads 3\n") &&
          strstr(text, "roots: 2048 bytes, filled"));
    CHECK(strstr(text, " on device 0 (") && strstr(text, "): uploads 2\n") &&
          strstr(text, "): uploads 1\n"));
}

static void verify(void)
{
    const double wrong = -1;
    OK(cuonce_verify(&plain));
    OK(cuonce_verify(&scoped));
    CUDA(cudaMemcpyToSymbolAsync(file_b.roots.symbol, &wrong, sizeof wrong, 80,
                                 cudaMemcpyHostToDevice, NULL));
    CUDA(cudaDeviceSynchronize());
    GIVES(CUONCE_MISMATCH, cuonce_verify(&plain));
    SAYS("1 of its copies: 'roots' in"), SAYS("file_b.cu, from byte 85");
    OK(CUONCE_SET(roots, &CUONCE_VALUE(roots)));
    OK(cuonce_verify(&plain));
}

static void trace(void)
{
    start_log();
    const cuonce_status status = cuonce_ensure(&plain);
    stop_log();
    OK(status);
    const char *const text = log_text();
    CHECK(strstr(text, "cuonce: group 'plain': filling 'roots', 2048 bytes\n"));
    CHECK(strstr(text, "cuonce: group 'plain': uploaded 6180 bytes in 6 copies to device 0"));
}

static void pause_in_scope(void)
{
    cuonce_scope open_scope;
    OK(cuonce_begin(&open_scope, &scoped, NULL));
    pause_inside();
    OK(cuonce_end(&open_scope));
}

static void use_tables(void)
{
    OK(cuonce_ensure(&tables));
}

static void check_listed(void (*work)(void), const char *what)
{
    struct task task;
    has_paused = may_resume = 0;
    CHECK(!contains(report_text(), "in thread"));
    start_task(&task, work);
    await_flag(&has_paused);
    CHECK(contains(report_text(), "%s in thread %d", what, (int)task.id));
    raise_flag(&may_resume);
    join(task.thread);
    CHECK(!contains(report_text(), "in thread"));
}

static bool init_pauses;

static int slow_init(void *arg)
{
    (void)arg;
    return init_pauses ? pause_inside() : 0;
}
CUONCE_DEFINE_GROUP(sluggish);
CUONCE_ON_FIRST_USE(sluggish, slow_init, NULL);

static void use_sluggish(void)
{
    OK(cuonce_prepare(&sluggish));
}

static void who_is_busy(void)
{
    while_filling = while_making = pause_inside;
    init_pauses = true;
    check_listed(pause_in_scope, "scope open");
    check_listed(pause_in_scope, "scope open"); /* by the fast path */
    check_listed(use_plain, "running");
    check_listed(use_tables, "running");
    check_listed(use_sluggish, "running");
}

static void put_nine(void)
{
    empty_scope_with(9, NULL);
}

static void check_long_wait(void (*holder_work)(void), void (*waiter_work)(void), const char *what)
{
    struct task holder, waiter;
    start_log();
    start_task(&holder, holder_work);
    await_flag(&has_paused);
    start_task(&waiter, waiter_work);
    for (int polls = 0; polls < 1000 && !contains(log_text(), "has waited"); polls++)
        linger();
    raise_flag(&may_resume);
    join(holder.thread), join(waiter.thread);
    stop_log();
    CHECK(contains(log_text(), "thread %d has waited 1 s for %s, which thread %d holds",
                   (int)waiter.id, what, (int)holder.id));
}

static void long_wait_for_scope(void)
{
    check_long_wait(pause_in_scope, put_nine, "an open scope");
}

static void long_wait_for_fill(void)
{
    while_filling = pause_inside;
    check_long_wait(use_plain, use_plain, "an init, fill or create function");
}

static void own_copy_in_a_scope(void)
{
    cuonce_scope scope;
    OK(cuonce_begin_exclusive(&scope, &scoped, NULL));
    CUDA(cudaMemcpyToSymbol(file_a.gain.symbol, &(int){5}, sizeof(int), 0, cudaMemcpyHostToDevice));
    OK(cuonce_end(&scope));
    CUDA(cudaDeviceSynchronize());
    GIVES(CUONCE_MISMATCH, cuonce_verify(&scoped)), SAYS("'gain'"), SAYS("file_a.cu");
    CHECK(got_gain(read_with(9, NULL, 0), 9, NULL));
    OK(cuonce_verify(&scoped));
}

static const struct scenario scenarios[] = {
    {"the report lists groups, constants, copies and contexts", BOTH, report},
    {"verify names the copy that differs", BOTH, verify},
    {"verify finds a program's own copy to a scoped constant", BOTH, own_copy_in_a_scope},
    {"CUONCE_LOG traces fills and uploads", BOTH, trace},
    {"the report lists open scopes, and running fills and inits, with their threads", BOTH,
     who_is_busy},
    {"CUONCE_LOG tells of a long wait for a scope, and whose it is", BOTH, long_wait_for_scope},
    {"CUONCE_LOG tells of a long wait for a fill, and whose it is", STANDIN, long_wait_for_fill},
};
SCENARIO_MAIN(scenarios)
