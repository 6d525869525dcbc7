/* A captured or added kernel gets first use only, and a replay is served like a launch. */
#include "library/steps.h"
#include "tests/cuonce/fixture/driver.h"

#include <string.h>

static cudaStream_t stream, other;
static unsigned char *out;

static void start(void)
{
    stream = new_stream();
    other = new_stream();
    out = new_buffer(sizeof first_weights);
    load_kernels();
}

static bool replay_reads(cudaGraphExec_t graph, int expected)
{
    CUDA(cudaGraphLaunch(graph, stream));
    return got_gain(out, expected, stream);
}

static bool drivers_replay_reads(cudaGraphExec_t graph, int expected)
{
    DRIVER(cuGraphLaunch, 10000, graph, stream);
    return got_gain(out, expected, stream);
}

/* ---- Captures ---- */

static void capture_is_first_use(void)
{
    stream = new_stream();
    out = new_buffer(sizeof(int));
    CHECK(drivers_replay_reads(capture_read(&file_a.gain, out, 0), FIRST_GAIN));
    CHECK(holds(&file_a.weights, first_weights) && counts().fills == 1 && counts().made == 1);
}

static void capture_beside_changes(void)
{
    const unsigned changed[3] = {1, 2, 3};
    start();
    warm_up();
    CUcontext primary = current_context();
    create_context();
    OK(CUONCE_SET(weights, &changed));
    make_current(primary);
    OK(CUONCE_SET(gain, &(int){8}));
    cudaGraphExec_t of_weights = capture_read(&file_a.weights, out, 0);
    cudaGraphExec_t of_gain = capture_read(&file_a.gain, out, 0);
    CHECK(drivers_replay_reads(of_gain, FIRST_GAIN));
    CUDA(cudaGraphLaunch(of_weights, stream));
    CHECK(got(out, changed, sizeof changed, stream) && replay_reads(of_gain, 8));
}

static cudaGraphExec_t workers_graph;

static void capture_gain(void)
{
    workers_graph = capture_read(&file_a.gain, out, 0);
}

static void capture_beside_scope(void)
{
    cuonce_scope scope;
    start();
    begin_with_gain(&scope, &per_file, 9, other);
    join(spawn(capture_gain));
    OK(cuonce_end(&scope));
    CHECK(replay_reads(workers_graph, FIRST_GAIN));
}

static void capture_in_scope(void)
{
    cuonce_scope scope;
    start();
    begin_with_gain(&scope, &whole_group, 9, other);
    cudaGraphExec_t graph = capture_read(&file_a.gain, out, 0);
    CHECK(replay_reads(graph, 9));
    OK(cuonce_end(&scope));
    CHECK(replay_reads(graph, FIRST_GAIN));
}

/* ---- Added nodes. Each graph starts with a kernel of a file that has no copy. ---- */

static struct probe task;
static void *arguments[] = {&task};
static cudaGraph_t graph;
static cudaGraphNode_t node;

static struct cudaKernelNodeParams reading(const struct readable *what)
{
    struct cudaKernelNodeParams parameters = {
        .gridDim = {1, 1, 1}, .blockDim = {32, 1, 1}, .kernelParams = arguments};
    memcpy(&parameters.func, &what->kernel, sizeof parameters.func);
    task = (struct probe){out, what->symbol, what->size, 0};
    return parameters;
}

static void add_node(const struct readable *what)
{
    const struct cudaKernelNodeParams parameters = reading(what);
    CUDA(cudaGraphAddKernelNode(&node, graph, NULL, 0, &parameters));
}

static cudaGraphExec_t instantiate(cudaGraph_t which)
{
    cudaGraphExec_t executable;
    CUDA(cudaGraphInstantiate(&executable, which, 0));
    return executable;
}

static void start_graph(bool with_a_node)
{
    start();
    CUDA(cudaGraphCreate(&graph, 0));
    if (with_a_node)
        add_node(&(struct readable){stranger.unrelated, new_buffer(1), 1});
}

static void check_graph(cudaGraphExec_t executable)
{
    CHECK(drivers_replay_reads(executable, FIRST_GAIN));
    OK(CUONCE_SET(gain, &(int){8}));
    CHECK(replay_reads(executable, 8));
}

static void add_kernel_node(void)
{
    start_graph(false);
    add_node(&file_b.gain);
    check_graph(instantiate(graph));
}

static void set_kernel_node(void)
{
    start_graph(true);
    const struct cudaKernelNodeParams parameters = reading(&file_b.gain);
    CUDA(cudaGraphKernelNodeSetParams(node, &parameters));
    check_graph(instantiate(graph));
}

static void set_executables_kernel_node(void)
{
    start_graph(true);
    cudaGraphExec_t executable = instantiate(graph);
    const struct cudaKernelNodeParams parameters = reading(&file_b.gain);
    CUDA(cudaGraphExecKernelNodeSetParams(executable, node, &parameters));
    check_graph(executable);
}

enum generic_call { ADD, SET, SET_IN_EXECUTABLE };

static void generic_node(enum generic_call call)
{
    need_cuda(12020, "cudaGraphNodeParams");
    start_graph(call != ADD);
#if CUDART_VERSION >= 12020
    cudaGraphExec_t executable = call == SET_IN_EXECUTABLE ? instantiate(graph) : NULL;
    const struct cudaKernelNodeParams kernel = reading(&file_b.gain);
    struct cudaGraphNodeParams parameters;
    memset(&parameters, 0, sizeof parameters);
    parameters.type = cudaGraphNodeTypeKernel;
    parameters.kernel.func = kernel.func;
    parameters.kernel.gridDim = kernel.gridDim;
    parameters.kernel.blockDim = kernel.blockDim;
    parameters.kernel.kernelParams = kernel.kernelParams;
    if (call == SET_IN_EXECUTABLE)
        CUDA(cudaGraphExecNodeSetParams(executable, node, &parameters));
    else if (call == SET)
        CUDA(cudaGraphNodeSetParams(node, &parameters));
    else
#if CUDART_VERSION >= 13000
        CUDA(cudaGraphAddNode(&node, graph, NULL, NULL, 0, &parameters));
#else
        CUDA(cudaGraphAddNode(&node, graph, NULL, 0, &parameters));
#endif
    check_graph(executable ? executable : instantiate(graph));
#endif
}

static void add_generic_node(void)
{
    generic_node(ADD);
}

static void set_generic_node(void)
{
    generic_node(SET);
}

static void set_executables_generic_node(void)
{
    generic_node(SET_IN_EXECUTABLE);
}

static void clone_and_child(void)
{
    cudaGraph_t clone, parent;
    start_graph(false);
    add_node(&file_b.gain);
    CUDA(cudaGraphClone(&clone, graph));
    CUDA(cudaGraphDestroy(graph));
    CUDA(cudaGraphCreate(&parent, 0));
    CUDA(cudaGraphAddChildGraphNode(&node, parent, NULL, 0, clone));
    CUDA(cudaGraphDestroy(clone));
    check_graph(instantiate(parent));
}

/* ---- Replays ---- */

static void several_files(void)
{
    const struct file *const files[] = {&file_a, &file_b, &file_c};
    cuonce_scope scope;
    start();
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (size_t i = 0; i < 3; i++)
        launch_read(&files[i]->gain, out + i * sizeof(int), stream, 0);
    cudaGraphExec_t executable = finish_capture(stream, 3);

    OK(CUONCE_SET(gain, &(int){8}));
    CUDA(cudaGraphLaunch(executable, stream));
    CHECK(got(out, (int[]){8, 8, 8}, sizeof(int[3]), stream));
    keep_busy(other);
    begin_with_gain(&scope, &per_file, 9, other);
    CUDA(cudaGraphLaunch(executable, stream));
    OK(cuonce_end(&scope));
    empty_scope_with(10, other);
    CHECK(got(out, (int[]){9, 9, 9}, sizeof(int[3]), stream));
    CUDA(cudaGraphLaunch(executable, stream));
    CHECK(got(out, (int[]){8, 8, 8}, sizeof(int[3]), stream));
}

static void only_graphs_modules(void)
{
    stream = new_stream();
    out = new_buffer(sizeof(int));
    CHECK(replay_reads(capture_read(&file_a.gain, out, 0), FIRST_GAIN));
    CHECK(!standin_module_loads || standin_module_loads() == 1);
    CHECK(holds(&file_b.gain, &(int){0}));
}

static void replay_in_worker(void)
{
    CHECK(replay_reads(workers_graph, FIRST_GAIN));
}

static void replay_waits(void)
{
    cuonce_scope scope;
    struct task worker;
    start();
    capture_gain();
    begin_with_gain(&scope, &whole_group, 9, other);
    start_task(&worker, replay_in_worker);
    CHECK(is_blocked(&worker));
    OK(cuonce_end(&scope));
    join(worker.thread);
}

static void drivers_replay_in_scope(void)
{
    cuonce_scope scope;
    start();
    cudaGraphExec_t executable = capture_read(&file_a.gain, out, A_WHILE);
    begin_with_gain(&scope, &whole_group, 9, stream);
    DRIVER(cuGraphLaunch, 10000, executable, stream);
    OK(cuonce_end(&scope));
    CHECK(reads_int(&file_a.gain, FIRST_GAIN, other) && got_gain(out, 9, stream));
}

static void attached_code(void)
{
    need_cuda(12080, "a cudaKernel_t in a graph");
    start();
    const struct code code = load_code(LIBRARY, "gain:4");
    const struct readable its_gain = code_kernel(&code, "gain", sizeof(int));
    OK(attach(&scoped, &code));
    cudaGraphExec_t executable = capture_read(&its_gain, out, 0);
    check_graph(executable);
    CUDA(cudaGraphExecDestroy(executable));
    OK(detach(&scoped, &code));
    unload_code(&code);
    CHECK(replay_reads(capture_read(&file_a.gain, out, 0), 8));
}

#define ADDED " gets first use, and its replays are served"
static const struct scenario scenarios[] = {
    {"a captured launch is a first use, and adds one node", BOTH, capture_is_first_use},
    {"a captured launch leaves pending sets to the replay", BOTH, capture_beside_changes},
    {"a captured launch waits for no other thread's scope", BOTH, capture_beside_scope},
    {"a launch that is captured in an exclusive scope keeps none of its values", BOTH,
     capture_in_scope},
    {"a kernel from cudaGraphAddKernelNode" ADDED, BOTH, add_kernel_node},
    {"a kernel from cudaGraphKernelNodeSetParams" ADDED, BOTH, set_kernel_node},
    {"a kernel from cudaGraphExecKernelNodeSetParams" ADDED, BOTH, set_executables_kernel_node},
    {"a kernel from cudaGraphAddNode" ADDED, BOTH, add_generic_node},
    {"a kernel from cudaGraphNodeSetParams" ADDED, BOTH, set_generic_node},
    {"a kernel from cudaGraphExecNodeSetParams" ADDED, BOTH, set_executables_generic_node},
    {"a replay is served for a kernel in a clone that is a child graph", BOTH, clone_and_child},
    {"a replay of three files' kernels reads sets, and a per-file scope's put", BOTH,
     several_files},
    {"a replay loads no module that was never in a graph", BOTH, only_graphs_modules},
    {"a replay waits for another thread's exclusive scope", BOTH, replay_waits},
    {"a scope still protects a replay by the driver", BOTH, drivers_replay_in_scope},
    {"a replay is served for attached code, and forgets it once it is detached", BOTH,
     attached_code},
};
SCENARIO_MAIN(scenarios)
