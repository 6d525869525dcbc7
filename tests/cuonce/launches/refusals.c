/* Which launches are refused, how that is told, and which never are. */
#include "library/said.h"
#include "library/steps.h"

#include <stdlib.h>

enum { UNTOUCHED = 0x55555555 };
static cudaStream_t stream;

static int lack_a_file(void)
{
    return (int)cuonce_fail(CUONCE_FILL_FAILED, "roots.dat is %s", "missing");
}

static int lack_a_licence(void)
{
    return (int)cuonce_fail(CUONCE_FILL_FAILED, "the licence has %s", "expired");
}

static struct probe untouched_task(void)
{
    const struct probe task = {new_buffer(sizeof(int)), file_a.gain.symbol, sizeof(int), 0};
    stream = new_stream();
    CUDA(cudaMemsetAsync(task.out, UNTOUCHED & 0xff, sizeof(int), stream));
    CUDA(cudaStreamSynchronize(stream));
    return task;
}

static void check_refusal(cudaError_t error, const char *cause)
{
    CHECK(error != cudaSuccess && cudaGetLastError() == error);
    CUDA(cudaGetLastError());
    SAYS(cause);
    cuonce_fail(CUONCE_OK, "%s", "");
}

static void refuse(enum form form, const char *cause)
{
    const struct probe task = untouched_task();
    check_refusal(whole_group.launch(form, file_a.gain.kernel, task, stream), cause);
    CHECK(got_gain(task.out, UNTOUCHED, stream));
}

/* ---- Refused ---- */

static void fill_fails(void)
{
    while_filling = lack_a_file;
    for (int form = 0; form < FORMS; form++)
        refuse((enum form)form, "roots.dat is missing");
    CHECK(lines_with("refused") == 1);
    said_only("roots.dat is missing");
    while_filling = NULL;
    CHECK(reads(&file_a.gain, &(int){FIRST_GAIN}) && reads(&file_a.roots, CUONCE_VALUE(roots)));
}

static void each_cause_once(void)
{
    for (int round = 0; round < 4; round++) {
        while_making = round % 2 ? lack_a_licence : lack_a_file;
        refuse(CHEVRONS, round % 2 ? "expired" : "missing");
    }
    CHECK(lines_with("refused") == 2 && lines_with("expired") == 1 && lines_with("missing") == 1);
    forget_lines();
}

static void capture_is_invalidated(void)
{
    while_filling = lack_a_file;
    for (int form = 0; form < 2 * REPLAY; form++) {
        const struct launcher *const in = form < REPLAY ? &whole_group : &per_thread_stream;
        const struct probe task = untouched_task();
        cudaStream_t captured = form < REPLAY ? stream : cudaStreamPerThread;
        cudaGraph_t graph;
        CUDA(cudaStreamBeginCapture(captured, form % 2 ? cudaStreamCaptureModeRelaxed
                                                       : cudaStreamCaptureModeGlobal));
        check_refusal(in->launch((enum form)(form % REPLAY), in->file->gain.kernel, task,
                                 form < REPLAY ? stream : NULL),
                      "missing");
        CHECK(cudaStreamEndCapture(captured, &graph) == cudaErrorStreamCaptureInvalidated);
        cudaGetLastError();
    }
    CHECK(lines_with("refused") > 0);
    forget_lines();
}

static void replay_is_refused(void)
{
    const struct probe task = untouched_task();
    cudaGraphExec_t graph = capture_read(&file_a.gain, task.out, 0);
    OK(CUONCE_SET(gain, &(int){8}));
    standin_fail("cuMemcpyHtoDAsync", 1, cudaErrorMemoryAllocation);
    check_refusal(cudaGraphLaunch(graph, stream), "cudaErrorMemoryAllocation");
    CHECK(standin_failed() && got_gain(task.out, UNTOUCHED, stream));
    said_only("refused");
    CUDA(cudaGraphLaunch(graph, stream));
    CHECK(got_gain(task.out, 8, stream));
}

static void replays_fill_fails(void)
{
    cudaGraphExec_t graph = capture_read(&file_a.gain, untouched_task().out, 0);
    create_context();
    while_making = lack_a_file;
    check_refusal(cudaGraphLaunch(graph, new_stream()), "missing");
    said_only("refused");
}

static void change_everything(void)
{
    cuonce_scope scope;
    CUDA(cudaSetDevice(0));
    empty_scope_with(9, new_stream());
    begin_with_level(&scope, 4, new_stream());
    OK(cuonce_end(&scope));
    OK(CUONCE_SET(weights, &first_weights));
}

static void refused_holds_nothing(void)
{
    while_making = lack_a_file;
    refuse(CHEVRONS, "missing");
    said_only("refused");
    join(spawn(change_everything));
}

/* ---- CUDA's own errors ---- */

static void pending_error_stays(void)
{
    const struct probe task = untouched_task();
    for (int form = 0; form < FORMS; form++) {
        OK(CUONCE_SET(gain, &form));
        CHECK(cudaSetDevice(-1) == cudaErrorInvalidDevice);
        const cudaError_t result =
            whole_group.launch((enum form)form, file_a.gain.kernel, task, stream);
        CHECK(form == CHEVRONS || result == cudaSuccess);
        CHECK(cudaGetLastError() == cudaErrorInvalidDevice && got_gain(task.out, form, stream));
    }
    CHECK(cudaSetDevice(-1) == cudaErrorInvalidDevice);
    CHECK(reads(&per_file.template_gain, &CUONCE_VALUE(gain)));
    run_unrelated(stranger.unrelated, stream);
    CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
}

static void cuda_refuses(void)
{
    struct probe task = untouched_task();
    void *arguments[] = {&task};
    const dim3 one = {1, 1, 1}, too_many = {1 << 20, 1, 1};
    cudaError_t errors[2];
    for (int i = 0; i < 2; i++) {
        if (standin_fail)
            standin_fail("cudaLaunchKernel", 1, cudaErrorInvalidConfiguration);
        errors[i] = cudaLaunchKernel(i ? file_a.gain.kernel : stranger.unrelated, one, too_many,
                                     arguments, 0, stream);
        CHECK(errors[i] != cudaSuccess && cudaGetLastError() == errors[i]);
    }
    CHECK(errors[0] == errors[1]);
    CHECK(cudaLaunchKernel(NULL, one, one, arguments, 0, stream) != cudaSuccess);
    CHECK(cudaGetLastError() != cudaSuccess && !*cuonce_error_message());
    join(spawn(change_everything));
}

static void launch_once(void)
{
    start_read(&file_a.gain, stream, 0);
}

static void cancelled_in_fill(void)
{
    stream = new_stream();
    while_making = pause_inside;
    const pthread_t worker = spawn(launch_once);
    await_flag(&has_paused);
    CHECK(pthread_cancel(worker) == 0);
    join(worker);
    while_making = NULL;
    change_everything();
    CHECK(all_read_gain(FIRST_GAIN) && reads(&file_a.table, &CUONCE_VALUE(table)));
}

/* ---- Never refused ---- */

static void up_to_date(void)
{
    const char *const functions[] = {"cuEventCreate", "cuEventRecord", "cuStreamGetId"};
    warm_up();
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        CHECK(all_read_gain(FIRST_GAIN));
        stream = new_stream();
        standin_fail(functions[i], 1, cudaErrorMemoryAllocation);
        const unsigned char *const out = start_read(&file_a.gain, stream, A_WHILE);
        standin_failed();
        CUDA(cudaGetLastError());
        empty_scope_with(9, new_stream());
        CHECK(got_gain(out, FIRST_GAIN, stream));
    }
}

static void beside_a_capture(void)
{
    cudaStream_t captured;
    CUDA(cudaStreamCreateWithFlags(&captured, cudaStreamDefault));
    const struct probe task = untouched_task();
    load_kernels();
    CUDA(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
    for (int round = 0; round < 2; round++)
        launch_read(&file_a.gain, task.out, stream, 0);
    OK(CUONCE_SET(gain, &(int){8}));
    launch_read(&file_a.gain, task.out, stream, 0);
    finish_capture(captured, 0);
    CHECK(got_gain(task.out, 8, stream));
}

static struct probe last_task;

static void launch_last(void)
{
    for (int form = 0; form < FORMS; form++) {
        CUDA(cudaMemsetAsync(last_task.out, 0, sizeof(int), stream));
        CUDA(whole_group.launch((enum form)form, file_a.gain.kernel, last_task, stream));
        CHECK(got_gain(last_task.out, FIRST_GAIN, stream));
    }
}

/* Exit handlers run in reverse, so this one comes after libcuonce's and before CUDA's. */
static void leave_for_exit(void (*handler)(void))
{
    last_task = untouched_task();
    load_kernels();
    CHECK(atexit(handler) == 0);
    launch_last();
}

static void at_exit(void)
{
    leave_for_exit(launch_last);
}

static void keep_a_scope(void)
{
    static cuonce_scope scope;
    OK(cuonce_begin_exclusive(&scope, &levels, new_stream()));
    pause_inside();
}

static void at_exit_beside_scope(void)
{
    leave_for_exit(launch_last);
    CHECK(pthread_detach(spawn(keep_a_scope)) == 0);
    await_flag(&has_paused);
}

static void launch_or_be_refused(void)
{
    if (whole_group.launch(CHEVRONS, file_a.gain.kernel, last_task, stream) == cudaSuccess)
        CHECK(got_gain(last_task.out, 8, stream));
    else
        said_only("refused");
}

static void at_exit_after_set(void)
{
    leave_for_exit(launch_or_be_refused);
    OK(CUONCE_SET(gain, &(int){8}));
}

static void launch_from_key(void *value)
{
    (void)value;
    launch_last();
}

static void leave_for_thread_exit(void)
{
    pthread_key_t key;
    launch_last();
    CHECK(pthread_key_create(&key, launch_from_key) == 0 && pthread_setspecific(key, &stream) == 0);
}

static void at_thread_exit(void)
{
    last_task = untouched_task();
    join(spawn(leave_for_thread_exit));
    change_everything();
}

/* ---- A module with no copy ---- */

static void run_strangers_kernel(void)
{
    run_unrelated(stranger.unrelated, new_stream());
}

static void stranger_beside_failure(void)
{
    while_filling = while_making = lack_a_file;
    run_strangers_kernel();
    CHECK(counts().fills == 0 && cuonce_upload_count(&scoped) == 0);
    refuse(CHEVRONS, "missing");
    said_only("refused");
    run_strangers_kernel();
}

static void stranger_beside_scope(void)
{
    cuonce_scope scope;
    begin_with_gain(&scope, &whole_group, 9, new_stream());
    join(spawn(run_strangers_kernel));
    OK(cuonce_end(&scope));
}

static void stranger_beside_set(void)
{
    warm_up();
    standin_hold("cuCtxSynchronize");
    const pthread_t setter = spawn(change_everything);
    standin_wait_until_held();
    run_strangers_kernel();
    standin_let_go();
    join(setter);
}

static const struct scenario scenarios[] = {
    {"if a fill fails, no form of launch runs its kernel, and stderr says why once", BOTH,
     fill_fails},
    {"refused launches are told on stderr once for each cause", BOTH, each_cause_once},
    {"a refused launch invalidates its capture", BOTH, capture_is_invalidated},
    {"a replay whose upload fails does not run, and the next one does", STANDIN, replay_is_refused},
    {"a replay whose per-context fill fails reports an error", BOTH, replays_fill_fails},
    {"a refused launch keeps no other thread waiting", BOTH, refused_holds_nothing},
    {"a launch that succeeds leaves a pending error as it was", BOTH, pending_error_stays},
    {"a launch that CUDA refuses gives CUDA's error, and keeps no other thread waiting", BOTH,
     cuda_refuses},
    {"a thread that is cancelled in a launch's fill keeps no other waiting", BOTH,
     cancelled_in_fill},
    {"a launch whose copies are up to date runs, and is not overtaken, though its scope fails",
     STANDIN, up_to_date},
    {"launches are served beside another stream's capture, and leave it intact", BOTH,
     beside_a_capture},
    {"a launch at exit runs, in any form", BOTH, at_exit},
    {"a launch at exit does not wait for a scope that is left open", BOTH, at_exit_beside_scope},
    {"a launch at exit after a set reads the new value, or is refused", BOTH, at_exit_after_set},
    {"a launch runs as its thread exits", BOTH, at_thread_exit},
    {"a kernel of a module with no copy runs no fill, and is not refused", BOTH,
     stranger_beside_failure},
    {"a kernel of a module with no copy waits for no scope", BOTH, stranger_beside_scope},
    {"a kernel of a module with no copy waits for no set", STANDIN, stranger_beside_set},
};
SCENARIO_MAIN(scenarios)
