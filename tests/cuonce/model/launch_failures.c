/* Fail everything once: the stories of launches, replays and per-thread copies. A kernel runs
   exactly if its launch succeeds, and then reads the right values. */
#include "failing.h"
#include "seen_unit.h"
#include "tests/cuonce/launches/library/said.h"
#include "tests/cuonce/launches/library/steps.h"

#include <string.h>

/* As disarm, for a call to CUDA. The failure is either CUDA's own, or a refusal that is told. */
static bool disarm_cuda(cudaError_t error)
{
    const bool now = met_failure();
    CHECK(cudaGetLastError() == error);
    if (error == cudaSuccess)
        return true;
    CHECK(now);
    if (lines_with("") == 0) {
        CHECK(error == cudaErrorUnknown);
    } else {
        CHECK(*cuonce_error_message());
        said_only("refused");
    }
    return false;
}

#define TRY(call) (arm(), disarm_cuda(call))
#define CUDA_STEP(call) (TRY(call) ? (void)0 : CUDA(call))

static const unsigned char zeros[sizeof(struct params)];

/* Gives two places, for a first try and a second. */
static unsigned char *new_places(size_t size, cudaStream_t stream)
{
    unsigned char *const out = new_buffer(2 * size);
    CUDA(cudaMemsetAsync(out, 0, 2 * size, stream));
    return out;
}

static void launch_on(const struct readable *what, const void *expected, cudaStream_t stream)
{
    struct probe task = {new_places(what->size, stream), what->symbol, what->size, LONG_RUN};
    if (!TRY(stranger.launch(LAUNCH_KERNEL, what->kernel, task, stream))) {
        expect_at_end(task.out, zeros, what->size, stream);
        task.out += what->size;
        CUDA(stranger.launch(LAUNCH_KERNEL, what->kernel, task, stream));
    }
    expect_at_end(task.out, expected, what->size, stream);
}

static void launch(const struct readable *what, const void *expected)
{
    launch_on(what, expected, new_stream());
}

static cudaGraphExec_t capture(const struct readable *what, struct probe task, cudaStream_t stream)
{
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    if (TRY(stranger.launch(LAUNCH_KERNEL, what->kernel, task, stream)))
        return finish_capture(stream, 1);
    cudaGraph_t graph;
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) {
        CHECK(!*cuonce_error_message());
        CUDA(cudaGraphDestroy(graph));
    }
    cudaGetLastError();
    /* An upload that failed may yet land, and no capture can wait for that. */
    launch_read(what, task.out + what->size, stream, 0);
    return capture(what, task, stream);
}

static void replay(const struct readable *what, const void *expected, void (*after_capture)(void))
{
    cudaStream_t stream = new_stream();
    const struct probe task = {new_places(what->size, stream), what->symbol, what->size, LONG_RUN};
    cudaGraphExec_t graph = capture(what, task, stream);
    after_capture();
    if (!TRY(cudaGraphLaunch(graph, stream))) {
        CHECK(got(task.out, zeros, what->size, stream));
        CUDA(cudaGraphLaunch(graph, stream));
    }
    expect_at_end(task.out, expected, what->size, stream);
    CUDA(cudaGraphExecDestroy(graph));
}

static const unsigned changed[3] = {1, 2, 3};

static void put_nine(void)
{
    empty_scope_with(9, new_stream());
}

static void set_eight(void)
{
    OK(CUONCE_SET(gain, &(int){8}));
}

static void set_elsewhere(void)
{
    CUDA(cudaSetDevice(1));
    OK(CUONCE_SET(weights, &changed));
    CUDA(cudaSetDevice(0));
}

static void launches(void)
{
    launch(&file_a.weights, first_weights);
    launch(&file_a.gain, &(int){FIRST_GAIN});
    put_nine();
    launch(&file_a.gain, &(int){FIRST_GAIN});
    set_eight();
    launch(&per_file.template_gain, &(int){8});
    put_nine();
    set_elsewhere();
    launch(&file_a.weights, changed);
    CHECK(counts().fills == 1 && counts().made == 1);
}

static void replays(void)
{
    replay(&file_a.gain, &(int){FIRST_GAIN}, put_nine);
    replay(&file_b.gain, &(int){8}, set_eight);
    put_nine();
    replay(&file_a.weights, changed, set_elsewhere);
}

static void in_a_scope(void)
{
    cuonce_scope scope;
    cudaStream_t stream = new_stream();
    keep_busy(stream);
    begin_with_gain(&scope, &per_file, 9, stream);
    launch_on(&file_b.gain, &(int){9}, stream);
    launch(&file_a.gain, &(int){9});
    STEP(CUONCE_PUT(&scope, gain, &(int){10}, sizeof(int)));
    launch(&file_a.gain, &(int){10});
    ONCE(cuonce_end(&scope));
    launch(&file_a.gain, &(int){FIRST_GAIN});
}

static void attached_code(void)
{
    const struct code code = load_code(LIBRARY, "gain:4");
    const struct readable its_gain = code_kernel(&code, "gain", sizeof(int));
    OK(attach(&scoped, &code));
    launch(&its_gain, &(int){FIRST_GAIN});
    replay(&its_gain, &(int){8}, set_eight);
    put_nine();
    OK(detach(&scoped, &code));
    unload_code(&code);
}

static void other_contexts_stream(void)
{
    CUDA(cudaSetDevice(0));
    story_context = current_context();
    create_context();
    cudaStream_t stream = new_stream();
    make_current(story_context);
    launch_on(&file_a.gain, &(int){FIRST_GAIN}, stream);
    set_eight();
    launch_on(&file_a.gain, &(int){8}, stream);
}

/* ---- Per-thread symbols ---- */

static const struct readable *const mine = &thread_symbols[0];
static unsigned char first_threads[THREAD_BYTES], second_threads[THREAD_BYTES];

/* A copy that fails is kept whole or not at all, as a write is. */
static void copy_part(unsigned char *model, int byte, size_t offset, const void *source,
                      cudaStream_t stream)
{
    enum { PART = 8 };
    unsigned char before[THREAD_BYTES], seen[THREAD_BYTES];
    unsigned char *const out = new_buffer(THREAD_BYTES);
    memcpy(before, model, sizeof before);
    memset(model + offset, byte, PART);
    while (!TRY(
        stream
            ? cudaMemcpyToSymbolAsync(mine->symbol, source, PART, offset, cudaMemcpyDefault, stream)
            : cudaMemcpyToSymbol(mine->symbol, source, PART, offset, cudaMemcpyDefault))) {
        CUDA(cudaMemcpyFromSymbol(seen, mine->symbol, sizeof seen, 0, cudaMemcpyDefault));
        CHECK(memcmp(seen, before, sizeof seen) == 0 || memcmp(seen, model, sizeof seen) == 0);
        launch_read(mine, out, NULL, 0);
        CHECK(got(out, seen, sizeof seen, NULL));
    }
}

static void do_nothing(void) {}

static void second_thread(void)
{
    cudaStream_t stream = new_stream();
    unsigned char *const source = new_buffer(THREAD_BYTES);
    memcpy(second_threads, first_threads, THREAD_BYTES);
    CUDA(cudaMemsetAsync(source, 2, THREAD_BYTES, stream));
    copy_part(second_threads, 2, 4, source, stream);
    launch(mine, second_threads);
}

static void per_thread(void)
{
    static const unsigned char ones[] = {1, 1, 1, 1, 1, 1, 1, 1};
    unsigned char seen[THREAD_BYTES];
    CUDA(cudaSetDevice(0));
    OK(cuonce_ensure(&plain));
    OK(cuonce_ensure(&scoped));
    OK(cuonce_ensure(&tables));
    copy_part(first_threads, 1, 0, ones, NULL);
    launch(mine, first_threads);
    join(spawn(second_thread));
    memset(first_threads + 8, 2, 4);
    CUDA_STEP(cudaMemcpyFromSymbol(seen, mine->symbol, sizeof seen, 0, cudaMemcpyDefault));
    CHECK(memcmp(seen, first_threads, sizeof seen) == 0);
    replay(mine, first_threads, do_nothing);
    copy_part(first_threads, 1, 32, ones, new_stream());
    launch(mine, first_threads);
}

static void copy_to_declared(void)
{
    unsigned seen[3];
    const void *const symbol = file_a.weights.symbol;
    CUDA_STEP(cudaMemcpyToSymbol(symbol, changed, sizeof *changed, 0, cudaMemcpyHostToDevice));
    CUDA_STEP(cudaMemcpyFromSymbol(seen, symbol, sizeof seen, 0, cudaMemcpyDeviceToHost));
    CHECK(seen[0] == changed[0] && seen[1] == first_weights[1] && seen[2] == first_weights[2]);
    launch(&file_a.weights, seen);
}

STORY(launches)
STORY(replays)
STORY(in_a_scope)
STORY(per_thread)
STORY(copy_to_declared)

static void fail_attached_code(void)
{
    need_cuda(12080, "a cudaKernel_t in a launch");
    fail_each(attached_code);
}

static void fail_other_contexts_stream(void)
{
    need_cuda(13000, "a launch on another context's stream");
    fail_each(other_contexts_stream);
}

#define FAILING "each call and allocation fails once in "
static const struct scenario scenarios[] = {
    {FAILING "launches at first use, and after sets and puts", STANDIN, fail_launches},
    {FAILING "captures and replays", STANDIN, fail_replays},
    {FAILING "a scope's launches on other streams and of other files", STANDIN, fail_in_a_scope},
    {FAILING "a launch and a replay of attached code", STANDIN, fail_attached_code},
    {FAILING "launches on another context's stream", STANDIN, fail_other_contexts_stream},
    {FAILING "two threads' copies to a per-thread symbol, and their launches", STANDIN,
     fail_per_thread},
    {FAILING "a program's own copy to a declared constant", STANDIN, fail_copy_to_declared},
};
SCENARIO_MAIN(scenarios)
