/* Scopes whose thread, or context, does not see them to their end. */
#include "tests/cuonce/fixture/gain.h"
#include "tests/cuonce/fixture/sweep.h"
#include "tests/cuonce/plugins/plugins.h"

#include <stdlib.h>

static cuonce_scope *scope;
static cudaStream_t stream;
static bool exclusive;
static const unsigned char *last_read; /* by a kernel that outlasts the scope */

static void open_scope(void)
{
    CUDA(cudaSetDevice(0));
    scope = malloc(sizeof *scope);
    CHECK(scope);
    OK(exclusive ? cuonce_begin_exclusive(scope, &scoped, stream)
                 : cuonce_begin(scope, &scoped, stream));
    if (exclusive)
        OK(CUONCE_PUT(scope, gain, &(int){8}, sizeof(int)));
    last_read = start_read(&file_a.gain, stream, LONG_RUN / 8);
}

/* The change must also come after the kernel that the scope left running. */
static void change_goes_ahead(void)
{
    cudaStream_t other = new_stream();
    CHECK(got_gain(read_with(9, other, 0), 9, other));
    CUDA(cudaDeviceSynchronize());
    CHECK(got_gain(last_read, exclusive ? 8 : 7, other));
    CHECK(got_gain(read_in_scope(other, 0), 7, other));
}

static void in_each_kind_of_scope(void (*story)(void))
{
    warm_up();
    cudaStream_t streams[] = {new_stream(), cudaStreamPerThread};
    for (int kind = 0; kind < 4; kind++) {
        exclusive = kind % 2;
        stream = streams[kind / 2];
        has_paused = may_resume = 0;
        story();
        free(scope);
    }
}

static void exit_story(void)
{
    join(spawn(open_scope));
    change_goes_ahead();
}

static void thread_exits(void)
{
    in_each_kind_of_scope(exit_story);
}

static void open_and_pause(void)
{
    open_scope();
    pause_inside();
}

static void cancel_story(void)
{
    const pthread_t owner = spawn(open_and_pause);
    await_flag(&has_paused);
    CHECK(pthread_cancel(owner) == 0);
    join(owner);
    change_goes_ahead();
}

static void thread_is_cancelled(void)
{
    in_each_kind_of_scope(cancel_story);
}

static void waiter_story(void)
{
    struct task changer;
    const pthread_t owner = spawn(open_and_pause);
    await_flag(&has_paused);
    start_task(&changer, change_goes_ahead);
    CHECK(is_blocked(&changer));
    raise_flag(&may_resume);
    join(owner), join(changer.thread);
}

static void waiter_is_woken(void)
{
    in_each_kind_of_scope(waiter_story);
}

static void late_calls_story(void)
{
    join(spawn(open_scope));
    GIVES(CUONCE_MISUSE, CUONCE_PUT(scope, gain, &(int){5}, sizeof(int)));
    /* It must not be taken for the scope that has its place now. */
    cuonce_scope next;
    cudaStream_t own = stream == cudaStreamPerThread ? NULL : stream;
    OK(cuonce_begin_exclusive(&next, &scoped, own));
    GIVES(CUONCE_MISUSE, cuonce_end(scope));
    CHECK(got_gain(start_read(&file_a.gain, own, 0), 7, own));
    OK(CUONCE_PUT(&next, gain, &(int){5}, sizeof(int)));
    OK(cuonce_end(&next));
    change_goes_ahead();
}

static void late_calls(void)
{
    in_each_kind_of_scope(late_calls_story);
}

static void end_elsewhere(void)
{
    GIVES(CUONCE_MISUSE, CUONCE_PUT(scope, gain, &(int){5}, sizeof(int))), SAYS("thread");
    GIVES(CUONCE_MISUSE, cuonce_end(scope)), SAYS("thread");
}

/* As in a coroutine, whose frame is then freed. */
static void foreign_end_story(void)
{
    const pthread_t owner = spawn(open_and_pause);
    await_flag(&has_paused);
    end_elsewhere();
    free(scope);
    scope = NULL;
    change_goes_ahead();
    raise_flag(&may_resume);
    join(owner);
}

static void ended_elsewhere(void)
{
    in_each_kind_of_scope(foreign_end_story);
}

static void owner_story(void)
{
    open_scope();
    join(spawn(end_elsewhere));
    GIVES(CUONCE_MISUSE, CUONCE_PUT(scope, gain, &(int){5}, sizeof(int)));
    change_goes_ahead();

    /* The thread is inside no scope now, so a new one reads new values. */
    OK(CUONCE_SET(gain, &(int){6}));
    OK(cuonce_begin(scope, &scoped, stream));
    CHECK(got_gain(start_read(&file_a.gain, stream, 0), 6, stream));
    OK(cuonce_end(scope));
    OK(CUONCE_SET(gain, &(int){7}));
}

static void owner_goes_on(void)
{
    in_each_kind_of_scope(owner_story);
}

static void just_end_elsewhere(void)
{
    GIVES(CUONCE_MISUSE, cuonce_end(scope));
}

static void put_beside_an_end(void)
{
    static int own = 10;
    cuonce_scope mine;
    scope = &mine;
    own++;
    OK(cuonce_begin_exclusive(scope, &scoped, stream));
    allow_intrusion();
    OK(CUONCE_PUT(scope, gain, &own, sizeof own));
    if (!await_intrusion())
        join(spawn(just_end_elsewhere));
    OK(cuonce_end(scope));
    scope = NULL;
    CHECK(got_gain(read_in_scope(NULL, 0), 7, NULL));
    CUDA(cudaDeviceSynchronize());
    CHECK(all_read_gain(7));
}

static void ended_during_a_put(void)
{
    stream = new_stream();
    sweep(put_beside_an_end, just_end_elsewhere);
}

CUONCE_DEFINE_SCOPED_GROUP(second);

static void open_three(void)
{
    cuonce_scope inner, other;
    open_scope();
    OK(cuonce_begin(&inner, &scoped, NULL));
    OK(cuonce_begin_exclusive(&other, &second, NULL));
}

static void exit_in_nested_scopes(void)
{
    cuonce_scope other;
    warm_up();
    stream = new_stream();
    join(spawn(open_three));
    change_goes_ahead();
    OK(cuonce_begin_exclusive(&other, &second, NULL));
    OK(cuonce_end(&other));
}

static const struct loner *loner;

static void open_in_loner(void)
{
    cuonce_scope forgotten;
    OK(cuonce_begin(&forgotten, loner->scoped, NULL));
    pause_inside();
    empty_scope_with(9, NULL);
}

static void exit_after_unloading(void)
{
    void *const handle = load_plugin("loner");
    loner = plugin_exports(handle);
    const pthread_t owner = spawn(open_in_loner);
    await_flag(&has_paused);
    unload_plugin(handle);
    raise_flag(&may_resume);
    join(owner);
    CHECK(got_gain(read_in_scope(NULL, 0), 7, NULL));
}

static void exit_after_reset(void)
{
    exclusive = true;
    const pthread_t owner = spawn(open_and_pause);
    await_flag(&has_paused);
    CUDA(cudaSetDevice(0)); /* in a thread with no current context, a reset does nothing */
    CUDA(cudaDeviceReset());
    CHECK(got_gain(read_with(9, NULL, 0), 9, NULL));
    raise_flag(&may_resume);
    join(owner);
    CHECK(got_gain(read_in_scope(NULL, 0), 7, NULL));
}

/* ---- Contexts that end inside a scope ---- */

static void check_dead_scope(cuonce_scope *dead, CUcontext primary)
{
    make_current(primary);
    GIVES(CUONCE_MISUSE, CUONCE_PUT(dead, gain, &(int){5}, sizeof(int)));
    GIVES(CUONCE_MISUSE, cuonce_end(dead)), SAYS("context");
    CHECK(current_context() == primary && got_gain(read_in_scope(NULL, 0), 7, NULL));
    CHECK(got_gain(read_with(9, NULL, 0), 9, NULL));
}

static void destroy_green_inside(bool own_stream)
{
    cuonce_scope inside;
    warm_up();
    CUcontext primary = current_context();
    CUgreenCtx green = create_green_context();
    cudaStream_t in_green = own_stream ? new_stream() : NULL;
    OK(cuonce_begin_exclusive(&inside, &scoped, in_green));
    OK(CUONCE_PUT(&inside, gain, &(int){8}, sizeof(int)));
    CUDA(cudaStreamSynchronize(in_green));
    destroy_green_context(green);
    check_dead_scope(&inside, primary);
}

static void green_default_stream(void)
{
    destroy_green_inside(false);
}

static void green_own_stream(void)
{
    destroy_green_inside(true);
}

static void green_left_alive(void)
{
    cuonce_scope inside;
    warm_up();
    CUcontext primary = current_context();
    create_green_context();
    CUcontext green = current_context();
    cudaStream_t in_green = new_stream();
    OK(cuonce_begin_exclusive(&inside, &scoped, in_green));
    make_current(primary);
    OK(CUONCE_PUT(&inside, gain, &(int){8}, sizeof(int)));
    make_current(green);
    const unsigned char *const out = start_read(&file_a.gain, in_green, LONG_RUN / 8);
    make_current(primary);
    OK(cuonce_end(&inside));
    cudaStream_t other = new_stream();
    CHECK(current_context() == primary && got_gain(read_in_scope(other, 0), 7, other));
    make_current(green);
    CHECK(got_gain(out, 8, in_green));
}

static void context_destroyed(void)
{
    cuonce_scope inside;
    warm_up();
    CUcontext primary = current_context(), own = create_context();
    OK(cuonce_begin_exclusive(&inside, &scoped, new_stream()));
    destroy_context(own);
    check_dead_scope(&inside, primary);
}

static const struct scenario scenarios[] = {
    {"a thread that exits in a scope holds up no change", BOTH, thread_exits},
    {"a thread that is cancelled in a scope holds up no change", BOTH, thread_is_cancelled},
    {"a change that is waiting goes ahead when the scope's thread exits", BOTH, waiter_is_woken},
    {"a put or an end is refused after the scope's thread has exited", BOTH, late_calls},
    {"an end from another thread is refused, but closes the scope", BOTH, ended_elsewhere},
    {"a thread whose scope another has ended is in no scope", BOTH, owner_goes_on},
    {"an end from another thread may come at any step of a put", STANDIN, ended_during_a_put},
    {"a thread's exit closes its nested scopes, of every group", BOTH, exit_in_nested_scopes},
    {"a thread may exit in a scope whose library has unloaded", BOTH, exit_after_unloading},
    {"a thread may exit in a scope whose context was reset", BOTH, exit_after_reset},
    {"a green context destroyed in a scope on its default stream gives a status", BOTH,
     green_default_stream},
    {"a green context destroyed in a scope on its own stream gives a status", BOTH,
     green_own_stream},
    {"a scope on a live green context's stream may end from outside it", BOTH, green_left_alive},
    {"a driver-made context destroyed in a scope gives a status", BOTH, context_destroyed},
};
SCENARIO_MAIN(scenarios)
