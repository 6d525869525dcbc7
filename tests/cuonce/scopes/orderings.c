/* Orderings that matter only in corners which random mixing seldom reaches. */
#include "tests/cuonce/fixture/gain.h"
#include "tests/cuonce/fixture/sweep.h"
#include "tests/cuonce/model/model_units.h"

#include "lib/cuonce/scopes/scopes.h"

#include <unistd.h>

enum { SLOW_COPY = 50000000, QUICK_COPY = 1000 };

/* Enough bytes go through to fill several staging buffers, all behind one long kernel. */
static void long_queue(void)
{
    enum { CALLS = 200 };
    static struct params value, seen[CALLS];
    warm_up();
    cudaStream_t stream = new_stream();
    unsigned char *const out = new_buffer(sizeof seen);
    for (int call = 0; call < CALLS; call++) {
        cuonce_scope scope;
        const cuonce_put put = CUONCE_WITH(params, &value, sizeof value);
        value.word[0] = call;
        OK(cuonce_begin_with(&scope, &scoped, stream, &put, 1));
        launch_read(&file_a.params, out + (size_t)call * sizeof value, stream,
                    call == 0 ? LONG_RUN / 8 : 0);
        OK(cuonce_end(&scope));
    }
    fetch(seen, out, sizeof seen, stream);
    for (int call = 0; call < CALLS; call++)
        CHECK(seen[call].word[0] == call);
}

static unsigned char *read_in_unit(const struct unit *unit, cudaStream_t stream)
{
    cuonce_scope scope;
    OK(unit->begin(&scope, &scoped, stream));
    unsigned char *const out = start_read(&unit->file.gain, stream, 0);
    OK(cuonce_end(&scope));
    return out;
}

static void another_files_write(void)
{
    warm_up();
    cudaStream_t first = new_stream(), second = new_stream();
    standin_set_copy_time(SLOW_COPY);
    OK(CUONCE_SET(gain, &(int){8}));
    read_in_unit(&unit_b, first);
    read_in_unit(&unit_a, second);
    CHECK(got_gain(read_in_unit(&unit_a, first), 8, first));
}

static void copy_with_no_event(void)
{
    cuonce_scope scope;
    const cuonce_put put = CUONCE_WITH(gain, &(int){8}, sizeof(int));
    warm_up();
    cudaStream_t busy = new_stream(), other = new_stream();
    start_read(&file_a.weights, busy, LONG_RUN);
    standin_fail("cuEventRecord", 1, cudaErrorUnknown);
    GIVES(CUONCE_CUDA_ERROR, cuonce_begin_with(&scope, &scoped, busy, &put, 1));
    CHECK(got_gain(read_in_scope(other, 2 * LONG_RUN), 7, other));
}

static void copy_with_no_wait(void)
{
    const unsigned changed[3] = {1, 2, 3};
    standin_set_copy_time(SLOW_COPY);
    standin_fail("cuStreamSynchronize", 1, cudaErrorUnknown);
    GIVES(CUONCE_CUDA_ERROR, cuonce_ensure(&plain));
    standin_set_copy_time(QUICK_COPY);
    OK(CUONCE_SET(weights, &changed));
    OK(cuonce_ensure(&plain));
    CUDA(cudaDeviceSynchronize());
    CHECK(all_read_weights(changed));
}

static cuonce_scope handed_over;

static void end_for_another(void)
{
    GIVES(CUONCE_MISUSE, cuonce_end(&handed_over));
}

/* The lane of that scope looks finished, while the write that it made is still on its way. */
static void reused_lane(void)
{
    enum { STREAMS = 300 }; /* more than there are lanes */
    warm_up();
    for (int i = 0; i < STREAMS; i++)
        empty_scope(new_stream());
    standin_set_copy_time(SLOW_COPY);
    OK(CUONCE_SET(gain, &(int){8}));
    OK(cuonce_begin(&handed_over, &scoped, new_stream()));
    join(spawn(end_for_another));
    const unsigned char *out[STREAMS];
    for (int i = 0; i < STREAMS; i++)
        out[i] = read_in_scope(new_stream(), 0);
    CUDA(cudaDeviceSynchronize());
    for (int i = 0; i < STREAMS; i++)
        CHECK(got_gain(out[i], 8, NULL));
}

/* The fast path calls no CUDA between its first look and the taking of its lane. So the linker
   sends that call here, where another thread gets in first. */
struct cuonce_lane *__real_cuonce_try_lane(const struct cuonce_order *order, uint64_t stream_id);
struct cuonce_lane *__wrap_cuonce_try_lane(const struct cuonce_order *order, uint64_t stream_id);
static bool overtake;

static void put_elsewhere(void)
{
    CUDA(cudaSetDevice(0));
    read_with(8, new_stream(), 0);
}

struct cuonce_lane *__wrap_cuonce_try_lane(const struct cuonce_order *order, uint64_t stream_id)
{
    if (overtake) {
        overtake = false;
        join(spawn(put_elsewhere));
    }
    return __real_cuonce_try_lane(order, stream_id);
}

static void overtaken(void)
{
    warm_up();
    cudaStream_t stream = new_stream();
    empty_scope(stream);
    overtake = true;
    const unsigned char *const out = read_in_scope(stream, LONG_RUN);
    CHECK(!overtake && got_gain(out, 7, stream));
}

/* The setter sleeps, so that on one processor too it wakes in the middle of a get. */
static void set_or_get(int index)
{
    static int finished;
    double value[ROOTS];
    for (int round = 1; index == 0 && round <= 300; round++) {
        for (int i = 0; i < ROOTS; i++)
            value[i] = round;
        OK(CUONCE_SET(roots, &value));
        usleep(50);
    }
    if (index == 0)
        raise_flag(&finished);
    while (!flag_is_up(&finished)) {
        OK(CUONCE_GET(roots, &value));
        CHECK((int)value[0] == (int)value[ROOTS - 1]);
    }
}

static void whole_gets(void)
{
    static const double zeros[ROOTS];
    OK(CUONCE_SET(roots, &zeros));
    in_threads(2, set_or_get);
}

static void use_second_device(void)
{
    CUDA(cudaSetDevice(1));
    use_plain();
}

/* Clearing a dead context's site away touches every constant that it knows. */
static void unload_and_reset(void)
{
    void *const plugin = load_plugin("guest");
    CUDA(cudaSetDevice(0));
    use_plain();
    allow_intrusion();
    unload_plugin(plugin);
    await_intrusion();
    CUDA(cudaSetDevice(1));
    CUDA(cudaDeviceReset());
    use_second_device();
    CUDA(cudaDeviceReset());
}

static void first_use_while_unloading(void)
{
    sweep(unload_and_reset, use_second_device);
}

static const struct scenario scenarios[] = {
    {"staging is not reused while a long queue still needs it", BOTH, long_queue},
    {"a stream waits for a write that another stream made for one file", STANDIN,
     another_files_write},
    {"a copy whose event was not recorded cannot land in a later scope", STANDIN,
     copy_with_no_event},
    {"a copy that could not be waited for cannot land after a later one", STANDIN,
     copy_with_no_wait},
    {"a stream that takes over an abandoned lane waits for the last write", STANDIN, reused_lane},
    {"a scope that is overtaken on the fast path backs out", STANDIN, overtaken},
    {"a get never sees half of a set", HOST, whole_gets},
    {"a first use keeps nothing of a plug-in that is unloading", STANDIN,
     first_use_while_unloading},
};
SCENARIO_MAIN(scenarios)
