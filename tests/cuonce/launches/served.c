/* A launch that comes with no hook is served first: in every form, for its kernel's module alone,
   and in its stream's context. */
#include "library/steps.h"
#include "tests/cuonce/fixture/driver.h"

static const unsigned zeros[3];

/* ---- Forms ---- */

static bool reads_by(launch_function *launch, enum form form, const struct readable *what,
                     const void *expected, cudaStream_t stream)
{
    return got(start_read_by(launch, form, what, stream, 0), expected, what->size, stream);
}

static void from_first_use_on(launch_function *launch, enum form form, const struct file *file)
{
    cudaStream_t stream = new_stream();
    CHECK(reads_by(launch, form, &file->weights, first_weights, stream));
    CHECK(counts().fills == 1 && counts().made == 1);
    CHECK(holds(&file->roots, CUONCE_VALUE(roots)) && holds(&file->gain, &(int){FIRST_GAIN}));
    CHECK(holds(&file->table, &CUONCE_VALUE(table)));

    OK(CUONCE_SET(gain, &(int){8}));
    CHECK(reads_by(launch, form, &file->gain, &(int){8}, stream));
    empty_scope_with(9, stream);
    CHECK(reads_by(launch, form, &file->gain, &(int){8}, stream));

    CUDA(cudaDeviceReset());
    CHECK(reads_by(launch, form, &file->gain, &(int){8}, new_stream()));
    CHECK(holds(&file->weights, first_weights) && counts().fills == 1 && counts().made == 2);
}

#define FORM(name, form)                                            \
    static void name(void)                                          \
    {                                                               \
        from_first_use_on(whole_group.launch, form, &file_a);       \
    }                                                               \
    static void name##_per_thread(void)                             \
    {                                                               \
        from_first_use_on(per_thread_stream.launch, form, &file_c); \
    }
FORM(chevrons, CHEVRONS)
FORM(launch_kernel, LAUNCH_KERNEL)
FORM(launch_ex, LAUNCH_EX)
FORM(cooperative, COOPERATIVE)
FORM(replay, REPLAY)

static void from_a_stranger(void)
{
    cudaStream_t stream = new_stream();
    for (int form = 0; form < FORMS; form++) {
        OK(CUONCE_SET(gain, &form));
        CHECK(reads_by(stranger.launch, (enum form)form, &file_b.gain, &form, stream));
    }
}

/* A put on the legacy stream would hide the mistake, so it is on a non-blocking one. */
static void on_default_streams(void)
{
    cudaStream_t other = new_stream();
    load_kernels();
    for (int form = 0; form < 2 * FORMS; form++) {
        const struct launcher *const in = form < FORMS ? &whole_group : &per_thread_stream;
        const unsigned char *const out =
            start_read_by(in->launch, (enum form)(form % FORMS), &in->file->gain, NULL, A_WHILE);
        empty_scope_with(9, other);
        CHECK(got_gain(out, FIRST_GAIN, form < FORMS ? cudaStreamLegacy : cudaStreamPerThread));
    }
}

static void captured_per_thread(void)
{
    const struct probe task = {new_buffer(sizeof(int)), file_c.gain.symbol, sizeof(int), 0};
    for (int form = CHEVRONS; form <= COOPERATIVE; form++) {
        OK(CUONCE_SET(gain, &form));
        CUDA(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
        CUDA(per_thread_stream.launch((enum form)form, file_c.gain.kernel, task, NULL));
        CUDA(cudaGraphLaunch(finish_capture(cudaStreamPerThread, 1), cudaStreamPerThread));
        CHECK(got_gain(task.out, form, cudaStreamPerThread));
    }
}

/* ---- Modules ---- */

static void one_module(void)
{
    CHECK(reads(&file_a.weights, first_weights) && reads(&file_a.gain, &(int){FIRST_GAIN}));
    CHECK(!standin_module_loads || standin_module_loads() == 1);
    CHECK(holds(&file_b.weights, zeros) && holds(&file_c.gain, zeros));
}

static void hook_after_launch(void)
{
    CHECK(reads(&file_a.weights, first_weights));
    OK(cuonce_ensure(&plain));
    CHECK(holds(&file_b.weights, first_weights) && holds(&file_c.weights, first_weights));
    OK(cuonce_verify(&plain));
}

static void nothing_twice(void)
{
    cudaStream_t stream = new_stream();
    CHECK(reads_int(&file_a.gain, FIRST_GAIN, stream));
    const uint64_t uploads = cuonce_upload_count(&plain) + cuonce_upload_count(&scoped);
    for (int form = 0; form < FORMS; form++)
        CHECK(
            reads_by(whole_group.launch, (enum form)form, &file_a.weights, first_weights, stream));
    CHECK(uploads == 2 && cuonce_upload_count(&plain) + cuonce_upload_count(&scoped) == 2);
}

static void template_kernels(void)
{
    const struct launcher *const all[] = {&per_file, &per_thread_stream, &whole_group};
    cudaStream_t stream = new_stream();
    for (int i = 0; i < 3 * FORMS; i++) {
        const struct launcher *const in = all[i % 3];
        const enum form form = (enum form)(i / 3);
        const int set = 100 + i, own = 200 + i;
        cuonce_scope scope;
        OK(CUONCE_SET(gain, &set));
        CHECK(reads_by(in->launch, form, &in->template_gain, &set, stream));
        begin_with_gain(&scope, in, own, stream);
        CHECK(reads_by(in->launch, form, &in->template_gain, &own, stream));
        OK(cuonce_end(&scope));
    }
}

static unsigned chosen_module;

static void choose_and_launch(void)
{
    standin_choose_module(chosen_module);
    CHECK(reads(&per_file.template_gain, &(int){FIRST_GAIN}) && standin_module_loads() == 1);
    template_kernels();
}

static void template_from_each_module(void)
{
    for (chosen_module = 1; chosen_module < 3; chosen_module++)
        in_child(choose_and_launch);
}

static void template_in_each_context(void)
{
    for (int round = 0; round < 3; round++) {
        CHECK(reads(&per_file.template_gain, &(int){FIRST_GAIN}));
        CUDA(cudaDeviceReset());
    }
}

static void skip_if_cuda_refuses(const struct readable *what, cudaStream_t stream,
                                 const char *reason)
{
    const struct probe task = {new_buffer(what->size), what->symbol, what->size, 0};
    if (stranger.launch(LAUNCH_KERNEL, what->kernel, task, stream) != cudaSuccess)
        runtime_refused(reason);
    CUDA(cudaStreamSynchronize(stream));
}

static void by_handle(const void *handle)
{
    const struct readable what = {handle, file_b.gain.symbol, sizeof(int)};
    cudaStream_t stream = new_stream();
    skip_if_cuda_refuses(&what, stream, "this runtime launches no such handle");
    CHECK(holds(&file_b.gain, &(int){FIRST_GAIN}));
    for (int form = LAUNCH_KERNEL; form <= COOPERATIVE; form++) {
        OK(CUONCE_SET(gain, &form));
        CHECK(reads_by(stranger.launch, (enum form)form, &what, &form, stream));
    }
}

static void by_function(void)
{
    cudaFunction_t function;
    CUDA(cudaGetFuncBySymbol(&function, file_b.gain.kernel));
    by_handle(function);
}

static void by_kernel(void)
{
    need_cuda(12010, "cudaGetKernel");
#if CUDART_VERSION >= 12010
    cudaKernel_t kernel;
    CUDA(cudaGetKernel(&kernel, file_b.gain.kernel));
    by_handle(kernel);
#endif
}

static void attached_code(void)
{
    const struct code code = load_code(LIBRARY, "gain:4 weights:12");
    const struct readable its_gain = code_kernel(&code, "gain", sizeof(int));
    const struct readable its_weights = code_kernel(&code, "weights", sizeof first_weights);
    cudaStream_t stream = new_stream(), other = new_stream();
    skip_if_cuda_refuses(&its_gain, stream, "this runtime launches no cudaKernel_t");
    OK(attach(&plain, &code));
    OK(attach(&scoped, &code));
    CHECK(reads_on(&its_weights, first_weights, stream));
    CHECK(reads_int(&its_gain, FIRST_GAIN, stream));

    OK(CUONCE_SET(gain, &(int){8}));
    const unsigned char *const out = start_read(&its_gain, stream, A_WHILE);
    cuonce_scope scope;
    begin_with_gain(&scope, &per_file, 9, other);
    CHECK(got_gain(out, 8, stream) && reads_int(&its_gain, 9, stream));
    OK(cuonce_end(&scope));
    CHECK(reads_int(&its_gain, 8, stream));

    OK(detach(&scoped, &code));
    OK(CUONCE_SET(gain, &(int){10}));
    CHECK(reads_int(&its_gain, 8, stream));
    OK(detach(&plain, &code));
    unload_code(&code);
}

/* A new library's kernel may get the handle that the last one had. */
static void code_comes_and_goes(void)
{
    cudaStream_t stream = new_stream();
    for (int round = 1; round <= 6; round++) {
        const struct code code = load_code(LIBRARY, "gain:4");
        const struct readable its_gain = code_kernel(&code, "gain", sizeof(int));
        const bool attached = round % 3 != 0;
        if (round == 1)
            skip_if_cuda_refuses(&its_gain, stream, "this runtime launches no cudaKernel_t");
        OK(CUONCE_SET(gain, &round));
        if (attached)
            OK(attach(&scoped, &code));
        CHECK(reads_int(&its_gain, attached ? round : 0, stream));
        if (attached)
            OK(detach(&scoped, &code));
        unload_code(&code);
    }
}

/* ---- Contexts ---- */

static void read_everything(void)
{
    CHECK(reads(&file_a.weights, first_weights) && reads(&file_b.gain, &(int){FIRST_GAIN}));
    CHECK(reads(&file_c.table, &CUONCE_VALUE(table)));
}

static struct probe first_task;

static void launch_at_once(void)
{
    CUDA(whole_group.launch(CHEVRONS, file_a.weights.kernel, first_task, NULL));
}

static void first_call_of_a_thread(void)
{
    first_task =
        (struct probe){new_buffer(sizeof zeros), file_a.weights.symbol, sizeof first_weights, 0};
    join(spawn(launch_at_once));
    CHECK(got(first_task.out, first_weights, sizeof first_weights, NULL));
}

/* There is no memory to write to yet, so the kernel reads no byte. */
static void first_call_of_all(void)
{
    first_task = (struct probe){NULL, file_a.weights.symbol, 0, 0};
    launch_at_once();
    CHECK(holds(&file_a.weights, first_weights));
    CUDA(cudaDeviceReset());
    launch_at_once();
    CHECK(holds(&file_a.weights, first_weights));
}

static void each_device(void)
{
    int devices;
    CUDA(cudaGetDeviceCount(&devices));
    for (int device = 0; device < devices; device++) {
        CUDA(cudaSetDevice(device));
        read_everything();
    }
    CHECK(counts().made == devices && counts().fills == 1);
}

static void driver_made_contexts(void)
{
    read_everything();
    for (int round = 0; round < 2; round++) {
        CUcontext context = create_context();
        read_everything();
        CHECK(current_context() == context);
        destroy_context(context);
    }
    CHECK(counts().made == 3);
}

static void green_context(void)
{
    CUDA(cudaSetDevice(0));
    CUgreenCtx green = create_green_context();
    CUcontext context = current_context();
    cudaStream_t its_stream = new_stream();
    read_everything();
    CHECK(current_context() == context);
    load_kernels();
    const unsigned char *const out = start_read(&file_a.gain, its_stream, A_WHILE);
    CUDA(cudaSetDevice(0));
    empty_scope_with(9, new_stream());
    make_current(context);
    CHECK(got_gain(out, FIRST_GAIN, its_stream));
    destroy_green_context(green);
    CUDA(cudaSetDevice(0));
    read_everything();
    CHECK(counts().made == 1);
}

/* The stream's context is current on entry. */
static void from_the_primary(cudaStream_t stream, int contexts)
{
    CUcontext its = current_context();
    unsigned char *const out = new_buffer(sizeof first_weights);
    const struct probe task = {out, file_a.weights.symbol, sizeof first_weights, 0};
    CUDA(cudaSetDevice(0));
    CUcontext primary = current_context();
    OK(cuonce_ensure(&plain));
    OK(cuonce_ensure(&tables));
    if (stranger.launch(LAUNCH_KERNEL, file_a.weights.kernel, task, stream) != cudaSuccess)
        runtime_refused("this runtime launches on no other context's stream");
    CHECK(got(out, first_weights, sizeof first_weights, stream));
    for (int form = CHEVRONS; form <= COOPERATIVE; form++) {
        const struct probe of_gain = {out, file_a.gain.symbol, sizeof form, 0};
        OK(CUONCE_SET(gain, &form));
        CUDA(whole_group.launch((enum form)form, file_a.gain.kernel, of_gain, stream));
        CHECK(current_context() == primary && got_gain(out, form, stream));
    }
    CHECK(counts().made == contexts);
    make_current(its);
    CHECK(holds(&file_a.table, &CUONCE_VALUE(table)));
}

static void other_contexts_stream(void)
{
    CUDA(cudaSetDevice(0));
    create_context();
    from_the_primary(new_stream(), 2);
}

static void green_contexts_stream(void)
{
    CUDA(cudaSetDevice(0));
    CUgreenCtx green = create_green_context();
#if CUDA_VERSION >= 12050
    cudaStream_t stream;
    DRIVER(cuGreenCtxStreamCreate, 12050, &stream, green, CU_STREAM_NON_BLOCKING, 0);
    from_the_primary(stream, 1);
#endif
    destroy_green_context(green);
}

#define SERVED " is served at first use, and after a set, a put and a reset"
#define PER_THREAD "with a per-thread default stream, "
static const struct scenario scenarios[] = {
    {"<<<>>>" SERVED, BOTH, chevrons},
    {"cudaLaunchKernel" SERVED, BOTH, launch_kernel},
    {"cudaLaunchKernelEx" SERVED, BOTH, launch_ex},
    {"cudaLaunchCooperativeKernel" SERVED, BOTH, cooperative},
    {"cudaGraphLaunch" SERVED, BOTH, replay},
    {PER_THREAD "<<<>>>" SERVED, BOTH, chevrons_per_thread},
    {PER_THREAD "cudaLaunchKernel" SERVED, BOTH, launch_kernel_per_thread},
    {PER_THREAD "cudaLaunchKernelEx" SERVED, BOTH, launch_ex_per_thread},
    {PER_THREAD "cudaLaunchCooperativeKernel" SERVED, BOTH, cooperative_per_thread},
    {PER_THREAD "cudaGraphLaunch" SERVED, BOTH, replay_per_thread},
    {"launches from a file that never includes cuonce.h are served", BOTH, from_a_stranger},
    {"no put overtakes a launch on either kind of default stream", BOTH, on_default_streams},
    {"a launch on stream 0 is known to be captured where that is the per-thread stream", BOTH,
     captured_per_thread},
    {"a launch fills its own module, and loads no other; the driver's launches are not served",
     BOTH, one_module},
    {"a hook after a launch still fills the other files", BOTH, hook_after_launch},
    {"launches after the first upload nothing", BOTH, nothing_twice},
    {"a template kernel of three files reads sets and per-file puts", BOTH, template_kernels},
    {"a template kernel is served in whichever file's module CUDA runs it", STANDIN,
     template_from_each_module},
    {"a template kernel of three files is served after each reset", BOTH, template_in_each_context},
    {"a launch by the handle from cudaGetFuncBySymbol is served", BOTH, by_function},
    {"a launch by the handle from cudaGetKernel is served", BOTH, by_kernel},
    {"cudaLaunchKernel serves a kernel of attached code, until that is detached", BOTH,
     attached_code},
    {"a launch of attached code is not mistaken for one of code that has gone", BOTH,
     code_comes_and_goes},
    {"a launch that is a thread's first CUDA call is served", BOTH, first_call_of_a_thread},
    {"a launch that creates the context is served", BOTH, first_call_of_all},
    {"launches are served on each GPU", STANDIN | TWO_GPUS, each_device},
    {"launches are served in contexts that the driver makes", BOTH, driver_made_contexts},
    {"a launch in a green context is served, and no put in the primary one overtakes it", BOTH,
     green_context},
    {"a launch on another context's stream is served in that context", BOTH, other_contexts_stream},
    {"a launch on a green context's stream is served from the primary context", BOTH,
     green_contexts_stream},
};
SCENARIO_MAIN(scenarios)
