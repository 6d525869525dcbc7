/* Cost that must not grow with a program's history. It is counted, never timed. */
#include "tests/cuonce/fixture/gain.h"
#include "tests/cuonce/fixture/meters.h"
#include "tests/cuonce/plugins/plugins.h"

struct cost {
    long heap, objects;
};

static struct cost cost(void)
{
    return (struct cost){heap_bytes(), standin_calls ? standin_live_objects() : 0};
}

/* Once caches have filled, twice as many steps again must cost less than a pointer each. */
static void check_flat(void (*step)(void), int steps)
{
    for (int i = 0; i < steps; i++)
        step();
    const struct cost before = cost();
    for (int i = 0; i < 2 * steps; i++)
        step();
    CHECK(before.heap > 0 && cost().heap - before.heap < 16L * steps + 1024);
    CHECK(cost().objects - before.objects <= steps / 8);
}

static void use_everything(void)
{
    static int own;
    OK(cuonce_ensure(&plain));
    OK(cuonce_ensure(&tables));
    OK(cuonce_instance(&workspace, NULL));
    empty_scope_with(own++, NULL);
    empty_scope(NULL);
    CUDA(cudaStreamSynchronize(NULL));
}

static void check_fast_hook(cuonce_status (*hook)(void))
{
    OK(hook());
    const long locks = locks_taken();
    OK(hook());
    CHECK(locks > 0 && locks_taken() == locks);
}

static cuonce_status ensure_plain(void)
{
    return cuonce_ensure(&plain);
}

static void use_green_context(void)
{
    CUcontext primary = current_context();
    CUgreenCtx green = create_green_context();
    use_everything();
    destroy_green_context(green);
    make_current(primary);
}

static void green_contexts(void)
{
    use_everything();
    check_flat(use_green_context, 300);
    check_fast_hook(ensure_plain);
    CHECK(all_read_weights(first_weights) && got_gain(read_in_scope(NULL, 0), 7, NULL));
}

static void use_own_context(void)
{
    CUcontext context = create_context();
    use_everything();
    destroy_context(context);
}

static void use_and_reset(void)
{
    use_everything();
    CUDA(cudaDeviceReset());
}

static void other_contexts(void)
{
    check_flat(use_own_context, 100);
    check_flat(use_and_reset, 100);
}

static void use_own_default_stream(void)
{
    CUDA(cudaSetDevice(0));
    empty_scope(cudaStreamPerThread);
    CUDA(cudaStreamSynchronize(cudaStreamPerThread));
}

static void abandon_scope(void)
{
    cuonce_scope scope;
    OK(cuonce_begin(&scope, &scoped, NULL));
}

static void use_in_two_threads(void)
{
    join(spawn(use_own_default_stream));
    join(spawn(abandon_scope));
}

static void threads(void)
{
    check_flat(use_in_two_threads, 300);
}

static void steady_use(void)
{
    check_flat(use_everything, 500);
}

/* Each put has three copies. Only every `batch`th is waited for. */
static void put_ahead(int count, int batch)
{
    static struct params own;
    const cuonce_put put = CUONCE_WITH(params, &own, sizeof own);
    for (int i = 1; i <= count; i++) {
        cuonce_scope scope;
        own.word[0]++;
        OK(cuonce_begin_with(&scope, &scoped, NULL, &put, 1));
        OK(cuonce_end(&scope));
        if (i % batch == 0)
            CUDA(cudaStreamSynchronize(NULL));
    }
}

static void puts_ahead_of_the_gpu(void)
{
    enum { PUTS = 2000, BYTES = PUTS * sizeof(struct params) };
    put_ahead(1, 1);
    const long first = heap_bytes();
    put_ahead(PUTS, 50);
    CHECK(heap_bytes() - first < BYTES / 2);
    put_ahead(PUTS, PUTS);
    CHECK(heap_bytes() - first > BYTES);
    put_ahead(PUTS / 4, 50);
    CHECK(heap_bytes() - first < BYTES / 2);
}

enum { BURST = 2000 };

/* The calls to CUDA that a scope with a put and a shared one make. */
static uint64_t calls_alone(cudaStream_t stream)
{
    static int own;
    uint64_t calls = 0;
    for (int round = 0; round < 2; round++) {
        calls = standin_calls(NULL);
        empty_scope_with(++own, stream);
        empty_scope(stream);
    }
    return standin_calls(NULL) - calls;
}

/* Every scope waits for a change, and that for a kernel, so none has finished when the next begins.
 */
static void burst(cudaStream_t kept)
{
    static cudaStream_t streams[BURST];
    for (int i = 0; i < BURST; i++)
        streams[i] = new_stream();
    read_with(-1, kept, LONG_RUN / 2);
    for (int i = 0; i < BURST; i++)
        empty_scope(streams[i]);
    CUDA(cudaDeviceSynchronize());
    for (int i = 0; i < BURST; i++)
        CUDA(cudaStreamDestroy(streams[i]));
}

static void bursts_of_streams(void)
{
    warm_up();
    cudaStream_t kept = new_stream();
    const uint64_t calls = calls_alone(kept);
    const struct cost first = cost();
    burst(kept);
    const struct cost peak = cost();
    CHECK(calls_alone(kept) == calls);
    for (int round = 0; round < 3; round++)
        burst(kept);
    CHECK(calls_alone(kept) == calls && cost().heap - peak.heap <= (peak.heap - first.heap) / 8);
}

static void many_streams(void)
{
    cudaStream_t streams[200];
    uint64_t slow_begins = 0;
    long locks = 0;
    for (int round = 0; round < 2; round++) {
        slow_begins = standin_calls("cuStreamGetCtx");
        locks = locks_taken();
        for (int i = 0; i < 200; i++) {
            if (round == 0)
                streams[i] = new_stream();
            empty_scope(streams[i]);
        }
    }
    CHECK(standin_calls("cuStreamGetCtx") == slow_begins);
    CHECK(locks > 0 && locks_taken() == locks);
}

static void refused_then_filled(void)
{
    use_plain();
    const struct guest *const guest = plugin_exports(load_plugin("guest"));
    standin_fail("cudaGetSymbolAddress", 1, cudaErrorInsufficientDriver);
    OK(cuonce_ensure(&plain));
    CHECK(standin_failed());
    check_fast_hook(guest->ensure);
    CHECK(reads(&guest->weights, first_weights));

    OK(cuonce_ensure(&tables));
    standin_fail("cudaGetSymbolAddress", 1, cudaErrorInsufficientDriver);
    GIVES(CUONCE_NO_DEVICE, guest->begin_and_end());
    check_fast_hook(guest->begin_and_end);
    empty_scope(NULL);
    const long locks = locks_taken();
    empty_scope(NULL);
    CHECK(locks_taken() == locks);
}

static const struct scenario scenarios[] = {
    {"green contexts that come and go leave nothing behind", BOTH, green_contexts},
    {"driver-made contexts and resets leave nothing behind", STANDIN, other_contexts},
    {"threads leave nothing behind, even those that exit in scopes", BOTH, threads},
    {"puts leave nothing behind", BOTH, steady_use},
    {"puts that run ahead of the GPU leave nothing behind once it has caught up", STANDIN,
     puts_ahead_of_the_gpu},
    {"a burst of 2,000 streams adds no call to later scopes, and the next reuses its memory",
     STANDIN, bursts_of_streams},
    {"200 streams in turn all stay on the fast path", STANDIN, many_streams},
    {"a binary whose refused copy is later filled is on the fast path again", STANDIN,
     refused_then_filled},
};
SCENARIO_MAIN(scenarios)
