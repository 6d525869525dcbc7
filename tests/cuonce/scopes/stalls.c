/* A call that waits for the GPU must not keep other threads' scopes out meanwhile. Here the GPU
   waits in turn for such a scope, as it does behind a pipeline's gate. */
#include "tests/cuonce/fixture/code.h"
#include "tests/cuonce/fixture/gain.h"
#include "tests/cuonce/fixture/lazy.h"
#include "tests/cuonce/plugins/plugins.h"

#include <unistd.h>

static cudaStream_t gated;
static int gate_is_open;

static void CUDART_CB gate(void *unused)
{
    (void)unused;
    for (int polls = 0; !flag_is_up(&gate_is_open); polls++) {
        CHECK(polls < 20000 && "a scope is stalled");
        usleep(1000);
    }
}

static void (*waiting_call)(void);
static int has_context;

static void call_on_device(void)
{
    CUDA(cudaSetDevice(0));
    raise_flag(&has_context);
    waiting_call();
}

static void check_no_stall(void (*call)(void))
{
    struct task waiter;
    warm_up();
    OK(lazy_a.use_guards());
    gated = new_stream();
    cudaStream_t other = new_stream();
    CHECK(got_gain(read_with(2, gated, 0), 2, gated) &&
          got_gain(read_in_scope(other, 0), 7, other));

    CUDA(cudaLaunchHostFunc(gated, gate, NULL));
    const unsigned char *const before = read_with(3, gated, 0);
    waiting_call = call;
    start_task(&waiter, call_on_device);
    await_flag(&has_context);
    if (!standin_blocked_threads)
        usleep(200000); /* real CUDA does not show who waits */
    while (standin_blocked_threads && standin_blocked_threads() == 0)
        CHECK(sleeps_for(&waiter, 1));
    const unsigned char *const own = read_with(4, gated, 0), *const shared =
                                                                 read_in_scope(other, 0);
    raise_flag(&gate_is_open);
    join(waiter.thread);
    CHECK(got_gain(before, 3, gated) && got_gain(own, 4, gated) && got_gain(shared, 7, other));
}

/* The gate is open by the time that a call which has waited returns. The first hook may come before
   the other thread's put, and the second must then undo that. */
static void call_hook(void)
{
    OK(cuonce_ensure(&scoped));
    CHECK(flag_is_up(&gate_is_open));
    OK(cuonce_ensure(&scoped));
    CHECK(reads(&file_a.gain, &(int){7}));
}

static void call_per_file_hook(void)
{
    OK(lazy_a.ensure(&scoped));
    CHECK(flag_is_up(&gate_is_open));
    OK(lazy_a.ensure(&scoped));
    CHECK(reads(&lazy_a.copies.gain, &(int){7}));
}

static void begin_in_capture(void)
{
    cudaStream_t stream = new_stream();
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    empty_scope(stream);
    CHECK(flag_is_up(&gate_is_open));
    CUDA(cudaGraphExecDestroy(finish_capture(stream, 0)));
}

static void call_verify(void)
{
    OK(cuonce_verify(&scoped));
    CHECK(flag_is_up(&gate_is_open));
}

static struct code code;

static void call_detach(void)
{
    OK(detach(&scoped, &code));
    CHECK(flag_is_up(&gate_is_open));
}

static void *pinned, *plugin;

static void put_pinned(void)
{
    cuonce_scope scope;
    const cuonce_put put = CUONCE_WITH(gain, pinned, sizeof(int));
    OK(cuonce_begin_with(&scope, &scoped, gated, &put, 1));
    CHECK(flag_is_up(&gate_is_open));
    OK(cuonce_end(&scope));
}

static void unload(void)
{
    unload_plugin(plugin);
    CHECK(flag_is_up(&gate_is_open));
}

static void beside_hook(void)
{
    check_no_stall(call_hook);
}

static void beside_per_file_hook(void)
{
    check_no_stall(call_per_file_hook);
}

static void beside_capture(void)
{
    check_no_stall(begin_in_capture);
}

static void beside_verify(void)
{
    check_no_stall(call_verify);
}

static void beside_detach(void)
{
    code = load_code(LIBRARY, "gain:4");
    OK(attach(&scoped, &code));
    check_no_stall(call_detach);
}

static void beside_pinned_put(void)
{
    CUDA(cudaMallocHost(&pinned, sizeof(int)));
    *(int *)pinned = 5;
    check_no_stall(put_pinned);
}

/* Real CUDA's own unloading waits for the GPU, and may hold up launches. */
static void beside_unloading(void)
{
    plugin = load_plugin("guest");
    check_no_stall(unload);
}

static const struct scenario scenarios[] = {
    {"a hook that waits for the GPU keeps no scope out", BOTH, beside_hook},
    {"a per-file hook that waits for the GPU keeps no scope out", BOTH, beside_per_file_hook},
    {"a begin in a capture that waits for the GPU keeps no scope out", BOTH, beside_capture},
    {"cuonce_verify keeps no scope out while it waits for the GPU", BOTH, beside_verify},
    {"cuonce_detach keeps no scope out while it waits for the GPU", BOTH, beside_detach},
    {"a put of pinned memory keeps no scope out while it waits for its stream", BOTH,
     beside_pinned_put},
    {"a plug-in's unloading keeps no scope out while it waits for the GPU", STANDIN,
     beside_unloading},
};
SCENARIO_MAIN(scenarios)
