/* Faults that public projects have reported with constants and other lazily made GPU state.
   "More than 64 KB of constants" is in compile.sh. */
#include "tests/cuonce/fixture/fixture.h"
#include "tests/cuonce/plugins/plugins.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static void load_only(void)
{
    CHECK(dlclose(load_plugin("loner")) == 0);
    OK(CUONCE_SET(weights, &first_weights));
    OK(cuonce_prepare(&plain));
    CHECK(!standin_calls || standin_calls(NULL) == 0);
    /* Had CUDA started, a child could not use it. */
    in_child(use_plain);
    CHECK(!primary_is_active());
}

static void fork_then_use(void)
{
    in_child(use_plain);
}

static const char early[] = "a hook fails in a constructor, and then works in main";

__attribute__((constructor)) static void call_early(void)
{
    if (!in_scenario(early))
        return;
    GIVES(CUONCE_TOO_EARLY, cuonce_ensure(&plain));
    SAYS("group 'plain'"), SAYS("the program"), SAYS("invalid device symbol"), SAYS("constructor");
    CUDA(cudaPeekAtLastError());
    CHECK(counts().fills == 0);
}

static void no_driver(void)
{
    standin_fail("cudaGetDeviceCount", 1, cudaErrorInsufficientDriver);
    GIVES(CUONCE_NO_DEVICE, cuonce_ensure(&plain));
    SAYS("cudaErrorInsufficientDriver"), SAYS("install");
    use_plain();
}

static void hidden_devices(void)
{
    CHECK(setenv("CUDA_VISIBLE_DEVICES", "", 1) == 0);
    GIVES(CUONCE_NO_DEVICE, cuonce_ensure(&plain));
    SAYS("cudaErrorNoDevice"), SAYS("CUDA_VISIBLE_DEVICES");
}

static void two_devices(void)
{
    for (int turn = 0, device; turn < 3; turn++) {
        CUDA(cudaSetDevice(turn % 2));
        use_plain();
        CUDA(cudaGetDevice(&device));
        CHECK(device == turn % 2);
    }
    CHECK(cuonce_upload_count(&plain) == 2 && counts().fills == 1);
}

static void reset(void)
{
    use_plain();
    CUDA(cudaDeviceReset());
    use_plain();
    CHECK(cuonce_upload_count(&plain) == 2 && counts().fills == 1);
}

static void first_use_in_capture(void)
{
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    unsigned char *const out = new_buffer(sizeof first_weights);
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cuonce_ensure(&plain));
    OK(cuonce_ensure(&tables));
    OK(cuonce_instance(&workspace, NULL));
    launch_read(&file_b.weights, out, stream, 0);
    cudaGraphExec_t graph = finish_capture(stream, 1);
    CUDA(cudaGraphLaunch(graph, stream));
    CHECK(got(out, first_weights, sizeof first_weights, stream));
    CUDA(cudaGraphExecDestroy(graph));
}

static void slow_copy(void)
{
    static const unsigned changed[3] = {1, 2, 3};
    if (standin_set_copy_time)
        standin_set_copy_time(LONG_RUN);
    use_plain();
    OK(CUONCE_SET(weights, &changed));
    CHECK(all_read_weights(changed));
}

static void three_files(void)
{
    OK(cuonce_ensure(&plain));
    CHECK(CUONCE_VALUE(roots)[ROOTS - 1] == 300);
    CHECK(reads(&file_a.roots, CUONCE_VALUE(roots)) && reads(&file_b.roots, CUONCE_VALUE(roots)) &&
          reads(&file_c.roots, CUONCE_VALUE(roots)));
}

enum { ROUNDS = 500 };
static cudaStream_t shared_stream;

static void update_and_launch(int index)
{
    cudaStream_t stream = shared_stream ? shared_stream : new_stream();
    unsigned char *const out = new_buffer(ROUNDS * sizeof(int));
    int expected[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        cuonce_scope scope;
        expected[round] = 1000 * index + round;
        const cuonce_put put = CUONCE_WITH(gain, &expected[round], sizeof(int));
        if (round % 2) {
            OK(cuonce_begin_with(&scope, &scoped, stream, &put, 1));
        } else {
            OK(cuonce_begin_exclusive(&scope, &scoped, stream));
            OK(CUONCE_PUT(&scope, gain, &expected[round], sizeof(int)));
        }
        launch_read(&file_a.gain, out + (size_t)round * sizeof(int), stream, 20000);
        OK(cuonce_end(&scope));
    }
    CHECK(got(out, expected, sizeof expected, stream));
}

static void own_streams(void)
{
    in_threads(8, update_and_launch);
}

static void one_stream(void)
{
    shared_stream = new_stream();
    own_streams();
}

static void update_during_kernel(void)
{
    static const unsigned changed[3] = {1, 2, 3};
    use_plain();
    cudaStream_t stream = new_stream();
    const unsigned char *const out = start_read(&file_a.weights, stream, LONG_RUN / 8);
    OK(CUONCE_SET(weights, &changed));
    CHECK(got(out, first_weights, sizeof first_weights, stream) && all_read_weights(changed));
}

static void refused_in_child(void)
{
    cuonce_scope scope;
    GIVES(CUONCE_FORKED, cuonce_ensure(&plain));
    SAYS("fork");
    GIVES(CUONCE_FORKED, cuonce_begin(&scope, &scoped, NULL));
    GIVES(CUONCE_FORKED, cuonce_instance(&workspace, NULL));
    CHECK(CUONCE_VALUE(weights)[2] == 100 && CUONCE_VALUE(roots)[0] == 45);
    OK(CUONCE_SET(weights, &first_weights));
}

static void fork_after_start(void)
{
    use_plain();
    in_child(refused_in_child);
    use_plain();
}

static void fork_after_bare_cuda(void)
{
    CUDA(cudaFree(NULL));
    in_child(refused_in_child);
}

static void fork_while_held_in(const char *function)
{
    standin_hold(function);
    const pthread_t user = spawn(use_plain);
    standin_wait_until_held();
    in_child(refused_in_child);
    standin_let_go();
    join(user);
}

static void fork_during_start(void)
{
    fork_while_held_in("cudaGetDeviceCount");
}

static void fork_during_upload(void)
{
    fork_while_held_in("cuMemcpyHtoDAsync");
}

static void exit_untidy(void)
{
    static int alive;
    cuonce_scope scope;
    use_plain();
    OK(cuonce_ensure(&tables));
    OK(cuonce_instance(&workspace, NULL));
    const struct loner *const loner = plugin_exports(load_plugin("loner"));
    OK(loner->use(&alive));
    OK(cuonce_begin_exclusive(&scope, &scoped, NULL));
}

static void reload(void)
{
    static const unsigned fresh[3] = {1, 2, 3}, changed[3] = {4, 5, 6};
    const int rounds = standin_calls ? 1000 : 100, settled = rounds / 5;
    unsigned char *const out = new_buffer(sizeof fresh);
    cudaStream_t stream = new_stream();
    size_t heap = 0;
    long objects = 0;
    for (int round = 0, alive = 0; round < rounds; round++) {
        void *const handle = load_plugin("loner");
        const struct loner *const loner = plugin_exports(handle);
        OK(loner->use(&alive));
        launch_read(&loner->weights, out, stream, 0);
        CHECK(alive == 2 && got(out, fresh, sizeof fresh, stream));
        OK(loner->set_weights(&changed));
        CHECK(dlclose(handle) == 0 && alive == 0 && !plugin_is_loaded("loner"));
        if (round == settled && standin_calls) {
            heap = mallinfo2().uordblks;
            objects = standin_live_objects();
        }
    }
    /* Less than the smallest allocation a round. The real driver keeps caches of its own. */
    if (standin_calls)
        CHECK(mallinfo2().uordblks < heap + 16 * (size_t)(rounds - settled) &&
              standin_live_objects() == objects);
}

static void other_architecture(void)
{
    const struct guest *const alien = plugin_exports(load_plugin("alien"));
    int major;
    char capability[32];
    CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
    snprintf(capability, sizeof capability, "capability %d.", major);
    GIVES(CUONCE_CUDA_ERROR, alien->ensure());
    SAYS("constant 'weights'"), SAYS("alien.cu"), SAYS(capability),
        SAYS("cudaErrorNoKernelImageForDevice");
    CUDA(cudaPeekAtLastError());
}

static const struct scenario scenarios[] = {
    {"loading a library starts no CUDA", BOTH, load_only},
    {"a child that is forked before first use can use the GPU", BOTH, fork_then_use},
    {early, BOTH, use_plain},
    {"with no driver the hook says to install one", STANDIN, no_driver},
    {"with no visible device the hook names CUDA_VISIBLE_DEVICES", BOTH, hidden_devices},
    {"devices 0, 1 and 0 in turn get one upload each", STANDIN | TWO_GPUS, two_devices},
    {"the hook uploads again after a reset", BOTH, reset},
    {"first use inside a capture adds no node", BOTH, first_use_in_capture},
    {"a launch on a non-blocking stream never overtakes a slow upload", BOTH, slow_copy},
    {"three files read one table", BOTH, three_files},
    {"threads that put and launch on their own streams read their own values", BOTH, own_streams},
    {"threads that put and launch on one stream read their own values", BOTH, one_stream},
    {"a plain set waits for a long kernel", BOTH, update_during_kernel},
    {"a child that is forked after a hook gets CUONCE_FORKED", BOTH, fork_after_start},
    {"a child that is forked after someone else started CUDA gets CUONCE_FORKED", BOTH,
     fork_after_bare_cuda},
    {"a child that is forked while CUDA starts gets CUONCE_FORKED", STANDIN, fork_during_start},
    {"a child that is forked during an upload gets CUONCE_FORKED", STANDIN, fork_during_upload},
    {"a process may exit with no clean-up", BOTH, exit_untidy},
    {"a plug-in may be loaded, used and unloaded again and again", BOTH, reload},
    {"a file that is built for another architecture is named", BOTH, other_architecture},
};
SCENARIO_MAIN(scenarios)
