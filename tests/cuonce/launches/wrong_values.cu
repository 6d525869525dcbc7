/* Mistakes that would make a kernel read a wrong value in silence, if no launch ran the hook. */
#include "library/steps.h"

static __constant__ int d_weights[3], count, rank, volume;
static int h_weights[3] = {90, 50, 100};
CUONCE_DEFINE_GROUP(adopted);
CUONCE_MIRROR(adopted, d_weights, h_weights);
CUONCE_BIND(adopted, count, nullptr, nullptr);
CUONCE_BIND_PER_CONTEXT(adopted, rank, nullptr, nullptr, nullptr);
CUONCE_DEFINE_SCOPED_GROUP(knobs);
CUONCE_BIND(knobs, volume, nullptr, nullptr);

PROBE(d_weights)
PROBE(count)
PROBE(rank)
PROBE(volume)

static unsigned char *start(const readable &what, cudaStream_t stream, uint64_t nanoseconds = 0)
{
    return start_read_by(launch_by, CHEVRONS, &what, stream, nanoseconds);
}

static void no_hook()
{
    for (int resets = 0; resets < 2; resets++) {
        CHECK(got(start(READABLE(d_weights), nullptr), h_weights, sizeof h_weights, nullptr));
        CUDA(cudaDeviceReset());
    }
}

static void set_without_hook()
{
    CUDA(cudaSetDevice(0));
    for (int value = 7; value < 9; value++) {
        OK(CUONCE_SET(count, &value));
        OK(CUONCE_SET(rank, &value));
        OK(CUONCE_SET(volume, &value));
        CHECK(got_gain(start(READABLE(count), nullptr), value, nullptr));
        CHECK(got_gain(start(READABLE(rank), nullptr), value, nullptr));
        CHECK(got_gain(start(READABLE(volume), nullptr), value, nullptr));
    }
}

static void two_streams()
{
    cudaStream_t a = new_stream(), b = new_stream();
    for (int value = 1; value <= 3; value++) {
        keep_busy(a);
        cuonce_guard guard(&knobs, a, {CUONCE_WITH(volume, &value, sizeof value)});
        OK(guard.status());
        const unsigned char *const on_a = start(READABLE(volume), a);
        const unsigned char *const on_b = start(READABLE(volume), b);
        OK(guard.end());
        CHECK(got_gain(on_b, value, b) && got_gain(on_a, value, a));
    }
}

static void hook_launch_put()
{
    cudaStream_t a = new_stream(), b = new_stream();
    load_kernels();
    OK(cuonce_ensure(&scoped));
    keep_busy(a);
    const unsigned char *const out = start(file_a.gain, a);
    empty_scope_with(9, b);
    CHECK(got_gain(out, FIRST_GAIN, a));
}

static void replay_after_put()
{
    cudaStream_t stream = new_stream();
    unsigned char *const out = new_buffer(sizeof(int));
    OK(cuonce_ensure(&scoped));
    cudaGraphExec_t graph = capture_read(&file_a.gain, out, 0);
    empty_scope_with(9, stream);
    CUDA(cudaGraphLaunch(graph, stream));
    CHECK(got_gain(out, FIRST_GAIN, stream));
}

static void lost_put()
{
    CHECK(per_file.launch_inline == per_thread_stream.launch_inline);
    cudaStream_t stream = new_stream();
    unsigned char *const out = new_buffer(sizeof(int));
    int own = 9;
    for (const launcher *const in : {&per_file, &per_thread_stream}) {
        cuonce_scope scope;
        OK(cuonce_ensure(&scoped));
        begin_with_gain(&scope, in, ++own, stream);
        in->launch_inline(out, stream);
        OK(cuonce_end(&scope));
        CHECK(got_gain(out, own, stream));
    }
}

static void other_contexts_stream()
{
    CUDA(cudaSetDevice(0));
    create_context();
    cudaStream_t stream = new_stream();
    const probe task = {new_buffer(sizeof h_weights), &d_weights, sizeof h_weights, 0};
    CUDA(cudaSetDevice(0));
    OK(cuonce_ensure(&adopted));
    d_weights_probe<<<1, 32, 0, stream>>>(task);
    if (cudaGetLastError() != cudaSuccess)
        runtime_refused("this runtime launches on no other context's stream");
    CHECK(got(task.out, h_weights, sizeof h_weights, stream));
}

static int readers_left = 3;

static void set_or_launch(int index)
{
    CUDA(cudaSetDevice(0));
    for (int value = 0; index == 0 && __atomic_load_n(&readers_left, __ATOMIC_RELAXED); value++) {
        const int all[3] = {value, value, value};
        OK(CUONCE_SET(d_weights, &all));
    }
    if (index == 0)
        return;
    cudaStream_t stream = new_stream();
    for (int round = 0, last = 0; round < 100; round++) {
        int seen[3];
        fetch(seen, start(READABLE(d_weights), stream, 100000), sizeof seen, stream);
        CHECK(seen[0] == seen[1] && seen[1] == seen[2] && seen[0] >= last);
        last = seen[0];
    }
    __atomic_sub_fetch(&readers_left, 1, __ATOMIC_RELAXED);
}

static void set_beside_launches()
{
    const int zeros[3] = {};
    OK(CUONCE_SET(d_weights, &zeros));
    OK(cuonce_ensure(&adopted));
    in_threads(readers_left + 1, set_or_launch);
}

static constexpr scenario scenarios[] = {
    {"with no hook, a kernel reads a mirror at first use and after a reset", BOTH, no_hook},
    {"with no hook, a kernel reads what was set", BOTH, set_without_hook},
    {"one scope with launches on two streams gives both its put", BOTH, two_streams},
    {"a kernel that is launched after a scoped group's hook does not read a later put", BOTH,
     hook_launch_put},
    {"a graph that is replayed after a put does not read it", BOTH, replay_after_put},
    {"a per-file scope's put reaches a launcher that the linker took from another file", BOTH,
     lost_put},
    {"after the hook, a launch on another context's stream reads the values", BOTH,
     other_contexts_stream},
    {"no kernel reads parts of two values while another thread sets a plain group", BOTH,
     set_beside_launches},
};
SCENARIO_MAIN(scenarios)
