/* The hook's promises, and changes to a plain group. */
#include "tests/cuonce/fixture/fixture.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const unsigned changed[3] = {1, 2, 3};

static void use_in_thread(int index)
{
    (void)index;
    use_plain();
}

static void together(void)
{
    in_threads(16, use_in_thread);
    CHECK(cuonce_upload_count(&plain) == 1 && counts().fills == 1);
}

static void call_hook(void)
{
    OK(cuonce_ensure(&plain));
}

static int made_by_fill;

static int make_on_host(void)
{
    made_by_fill = 1;
    return 0;
}

/* The context exists beforehand, so that only the hook orders the two threads. */
static void published(void)
{
    while_filling = make_on_host;
    CUDA(cudaFree(NULL));
    const pthread_t filler = spawn_and_wait(call_hook);
    call_hook();
    CHECK(made_by_fill == 1);
    join(filler);
}

static void others_wait(void)
{
    standin_hold("cuStreamSynchronize");
    const pthread_t first = spawn(use_plain);
    standin_wait_until_held();
    struct task second;
    start_task(&second, call_hook);
    OK(cuonce_ensure(&scoped));
    CUDA(cudaSetDevice(1));
    use_plain();
    CHECK(is_blocked(&second));
    standin_let_go();
    join(first), join(second.thread);
    CHECK(cuonce_upload_count(&plain) == 2);
}

static void nearly_free(void)
{
    use_plain();
    OK(cuonce_ensure(&scoped));
    OK(cuonce_instance(&workspace, NULL));
    const uint64_t all = standin_calls(NULL), ids = standin_calls("cuCtxGetId");
    OK(cuonce_ensure(&plain));
    OK(cuonce_ensure(&scoped));
    OK(cuonce_instance(&workspace, NULL));
    CHECK(standin_calls(NULL) == all + 3 && standin_calls("cuCtxGetId") == ids + 3);
}

static void driver_contexts(void)
{
    use_plain();
    CUcontext primary = current_context();
    for (int round = 0; round < 2; round++) {
        CUcontext own = create_context();
        use_plain();
        CHECK(current_context() == own);
        destroy_context(own);
    }
    make_current(primary);
    use_plain();
    CHECK(cuonce_upload_count(&plain) == 3);
}

static void driver_context_alone(void)
{
    create_context();
    use_plain();
    CHECK(!primary_is_active());
}

static void many_contexts(void)
{
    CUcontext contexts[40];
    for (int i = 0; i < 40; i++)
        contexts[i] = create_context(), use_plain();
    for (int i = 0; i < 40; i++) {
        make_current(contexts[i]);
        const uint64_t calls = standin_calls(NULL);
        OK(cuonce_ensure(&plain));
        CHECK(standin_calls(NULL) == calls + 1);
    }
}

static void green_context(void)
{
    void *in_green, *in_primary;
    CUDA(cudaFree(NULL));
    CUcontext primary = current_context();
    CUgreenCtx green = create_green_context();
    CUcontext as_context = current_context();
    use_plain();
    OK(cuonce_instance(&workspace, &in_green));
    OK(CUONCE_SET(weights, &changed));
    CHECK(current_context() == as_context && all_read_weights(changed));
    destroy_green_context(green);
    make_current(primary);
    OK(cuonce_ensure(&plain));
    OK(cuonce_instance(&workspace, &in_primary));
    CHECK(all_read_weights(changed) && cuonce_upload_count(&plain) == 2 && in_green == in_primary);
}

static int fail(void)
{
    return 3;
}

static void failed_fill(void)
{
    while_filling = fail;
    GIVES(CUONCE_FILL_FAILED, cuonce_ensure(&plain));
    SAYS("constant 'roots'"), SAYS("values.c"), SAYS("device 0"), SAYS("returned 3");
    CHECK(cuonce_upload_count(&plain) == 0);
    while_filling = NULL;
    use_plain();
}

static void failed_copy(void)
{
    standin_fail("cuMemcpyHtoDAsync", 2, cudaErrorMemoryAllocation);
    GIVES(CUONCE_NO_MEMORY, cuonce_ensure(&plain));
    SAYS("constant '"), SAYS("file_"), SAYS("device 0"), SAYS("cudaErrorMemoryAllocation"),
        SAYS("free some");
    CUDA(cudaPeekAtLastError());
    use_plain();
}

static int use_others(void)
{
    GIVES(CUONCE_RECURSIVE, cuonce_ensure(&plain));
    OK(cuonce_ensure(&scoped));
    create_context();
    return 0;
}

static void fill_uses_others(void)
{
    CUDA(cudaFree(NULL));
    CUcontext primary = current_context();
    while_filling = use_others;
    use_plain();
    CHECK(current_context() == primary && all_read_gain(7));
}

static int thread_count(void)
{
    DIR *const tasks = opendir("/proc/self/task");
    int count = 0;
    CHECK(tasks);
    while (readdir(tasks))
        count++;
    closedir(tasks);
    return count;
}

static void good_guest(void)
{
    void *unused;
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeThreadLocal;
    CHECK(cudaGetSymbolAddress(&unused, &mode) == cudaErrorInvalidSymbol);
    CUDA(cudaThreadExchangeStreamCaptureMode(&mode));
    const int threads = thread_count();
    OK(cuonce_ensure(&plain));
    OK(cuonce_ensure(&scoped));
    OK(CUONCE_SET(weights, &changed));
    CUDA(cudaThreadExchangeStreamCaptureMode(&mode));
    CHECK(mode == cudaStreamCaptureModeThreadLocal && thread_count() == threads);
    CHECK(cudaGetLastError() == cudaErrorInvalidSymbol && *cuonce_error_message() == '\0');
}

static void use_everything(void)
{
    OK(cuonce_ensure(&plain));
    OK(cuonce_ensure(&scoped));
    OK(cuonce_ensure(&tables));
    OK(cuonce_instance(&workspace, NULL));
    OK(cuonce_verify(&plain));
}

static void beside_a_capture(void)
{
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    join(spawn(use_everything));
    CUDA(cudaGraphExecDestroy(finish_capture(stream, 0)));
    CHECK(all_read_weights(first_weights));
}

static void beside_a_kernel(void)
{
    use_plain();
    cudaStream_t stream = new_stream();
    start_read(&file_a.weights, stream, LONG_RUN);
    OK(cuonce_ensure(&scoped));
    CHECK(cudaStreamQuery(stream) == cudaErrorNotReady);
}

static void set_creates_nothing(void)
{
    OK(CUONCE_SET(weights, &changed));
    OK(cuonce_ensure(&plain));
    CHECK(all_read_weights(changed) && cuonce_upload_count(&plain) == 1);
    CUDA(cudaDeviceReset());
    OK(CUONCE_SET(weights, &first_weights));
    CHECK(!primary_is_active());
    use_plain();
}

static void set_weights(void)
{
    OK(CUONCE_SET(weights, &changed));
}

static void set_reaches_contexts(void)
{
    use_plain();
    CUcontext primary = current_context(), own = create_context();
    use_plain();
    make_current(primary);
    join(spawn(set_weights));
    CHECK(all_read_weights(changed));
    make_current(own);
    cudaStream_t stream = new_stream();
    const unsigned char *const out = start_read(&file_a.weights, stream, LONG_RUN / 8);
    OK(cuonce_ensure(&plain));
    CHECK(got(out, first_weights, sizeof first_weights, stream) && all_read_weights(changed));
}

static void set_in_capture(void)
{
    cudaStream_t stream;
    use_plain();
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    GIVES(CUONCE_CAPTURING, CUONCE_SET(weights, &changed));
    CUDA(cudaGraphExecDestroy(finish_capture(stream, 0)));
    OK(cuonce_ensure(&plain));
    CHECK(all_read_weights(changed));
}

static void poisoned(void)
{
    void *nowhere = NULL, *arguments[] = {&nowhere};
    use_plain();
    CUDA(cudaLaunchKernel(crash_kernel, (dim3){1, 1, 1}, (dim3){1, 1, 1}, arguments, 0, NULL));
    CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
    for (int round = 0; round < 2; round++) {
        cuonce_scope scope;
        GIVES(CUONCE_CUDA_ERROR, cuonce_ensure(&tables));
        SAYS("cudaErrorIllegalAddress"), SAYS("an earlier kernel");
        GIVES(CUONCE_CUDA_ERROR, cuonce_begin_exclusive(&scope, &scoped, NULL));
        GIVES(CUONCE_CUDA_ERROR, CUONCE_SET(weights, &changed));
    }
    CHECK(CUONCE_VALUE(weights)[0] == 1);
}

static void cancelled(void)
{
    while_filling = while_making = pause_inside;
    for (int round = 0; round < 2; round++) {
        __atomic_store_n(&has_paused, 0, __ATOMIC_RELAXED);
        const pthread_t filler = spawn(use_everything);
        await_flag(&has_paused);
        CHECK(pthread_cancel(filler) == 0);
        join(filler);
        *(round == 0 ? &while_filling : &while_making) = NULL;
    }
    use_everything();
    CHECK(all_read_weights(first_weights) && counts().fills == 2 && counts().made == 2);
}

static void *hook_for_ever(void *unused)
{
    for (;;) {
        cuonce_scope scope;
        const bool ready =
            cuonce_ensure(&plain) == CUONCE_OK && cuonce_instance(&workspace, NULL) == CUONCE_OK;
        if (ready && standin_calls && cuonce_begin(&scope, &scoped, NULL) == CUONCE_OK)
            cuonce_end(&scope);
        raise_flag(&has_paused);
    }
    return unused;
}

static void after_exit(void)
{
    OK(cuonce_release(&workspace));
    CHECK(counts().released_dead == 1);
    GIVES(CUONCE_TOO_LATE, cuonce_ensure(&tables));
}

static void exit_in_hook(void)
{
    CHECK(atexit(after_exit) == 0);
    use_plain();
    for (int i = 0; i < 4; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, hook_for_ever, NULL) == 0 &&
              pthread_detach(thread) == 0);
    }
    await_flag(&has_paused);
    linger();
}

/* Of the runtime's two ways to the driver, one then fails, and runtimes before 12.5 lack the other.
 */
static void newer_runtime(void)
{
    CHECK(setenv("STANDIN_RUNTIME", "13990", 1) == 0);
    use_everything();
    CHECK(all_read_weights(first_weights));
    CHECK(standin_calls("cudaGetDriverEntryPoint") == 0 &&
          standin_calls("cudaGetDriverEntryPointByVersion") == 0);
}

static const struct scenario scenarios[] = {
    {"16 threads share one fill and one upload", BOTH, together},
    {"the ready hook shows what another thread's fill did on the host", BOTH, published},
    {"an upload holds up its own group and context, and no other", STANDIN, others_wait},
    {"a thread stuck in a lookup does not stop the others", STANDIN, use_beside_a_stuck_lookup},
    {"the ready hook makes one call, to cuCtxGetId", STANDIN, nearly_free},
    {"each driver-made context gets the values", BOTH, driver_contexts},
    {"a driver-made context needs no primary", BOTH, driver_context_alone},
    {"40 contexts all stay on the fast path", STANDIN, many_contexts},
    {"a green context counts as its primary", BOTH, green_context},
    {"a failed fill is explained and retried", BOTH, failed_fill},
    {"a failed copy is explained and retried", STANDIN, failed_copy},
    {"a fill may use other groups and contexts", BOTH, fill_uses_others},
    {"the hook keeps the last error and the capture mode, and starts no thread", BOTH, good_guest},
    {"first use leaves another thread's capture intact", BOTH, beside_a_capture},
    {"first use does not wait for a running kernel", BOTH, beside_a_kernel},
    {"a set creates no context", BOTH, set_creates_nothing},
    {"a set uploads here at once, and elsewhere at the next hook", BOTH, set_reaches_contexts},
    {"a set beside a capture is refused, and its value is kept", BOTH, set_in_capture},
    {"a context poisoned by a kernel is explained", BOTH, poisoned},
    {"a thread cancelled inside a fill leaves it to the next", BOTH, cancelled},
    {"a process may exit while threads are in the hook", BOTH, exit_in_hook},
    {"the hook works with a runtime that is newer than its driver, and asks no runtime for the "
     "driver",
     STANDIN, newer_runtime},
};
SCENARIO_MAIN(scenarios)
