/* The er_cuda_ array calls among streams, graphs and threads. */
#include "device.h"
#include "tests/extrange/operands.h"

#include "tests/support/gpu.h"
#include "tests/support/tap.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

enum { N = 600000, THREADS = 16, STREAMS_EACH = 12, CALLS_EACH = 240, COPIES = 4, REPLAYS = 200 };

static er_t host[N];
static er_t *x, *results; /* on the device: a copy of host; N outputs, then the reductions' */

static void set_up(void)
{
    x = device_allocate(sizeof host);
    results = device_allocate(sizeof host + 3 * sizeof *results);
    device_repeat(x, N, host, N);
}

static cudaStream_t new_stream(int priority)
{
    cudaStream_t stream = NULL;
    MUST(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority));
    return stream;
}

static er_t on_host(enum operation operation, size_t n)
{
    er_t result = {(double)NAN, 0};
    call_host((struct call){operation, &result, host, host, n});
    return result;
}

/* The conversions from double read x's bytes, which serves as well as any input. */
static bool enqueue_all(cudaStream_t stream)
{
    bool accepted = true;
    for (enum operation operation = FROM_DOUBLE; operation < OPERATIONS; operation++) {
        er_t *const out = operation >= SUM ? results + N + (operation - SUM) : results;
        accepted &= call_device((struct call){operation, out, x, x, N}, stream) == CUONCE_OK;
    }
    return accepted;
}

/* Checks what enqueue_all leaves, and erases it. The last element-wise call is x / x. */
static bool take_results(void)
{
    MUST(cudaDeviceSynchronize());
    bool right = er_to_double(device_read(results + N - 1)) == 1;
    for (enum operation operation = SUM; operation <= DOT; operation++)
        right &= same_bits(device_read(results + N + (operation - SUM)), on_host(operation, N));
    MUST(cudaMemset(results + N - 1, 0, 4 * sizeof *results));
    MUST(cudaDeviceSynchronize());
    return right;
}

static bool only_kernels(cudaGraph_t graph)
{
    cudaGraphNode_t nodes[OPERATIONS + 1];
    size_t count = OPERATIONS + 1;
    MUST(cudaGraphGetNodes(graph, nodes, &count));
    bool kernels = count == OPERATIONS;
    for (size_t i = 0; i < count; i++) {
        enum cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
        MUST(cudaGraphNodeGetType(nodes[i], &type));
        kernels &= type == cudaGraphNodeTypeKernel;
    }
    return kernels;
}

static void test_graphs(void)
{
    cudaStream_t streams[COPIES];
    for (size_t i = 0; i < COPIES; i++)
        streams[i] = new_stream(0);
    cudaGraph_t graph = NULL, clone = NULL, parent = NULL;
    MUST(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
    tap_ok(enqueue_all(streams[0]), "the first calls may be captured");
    MUST(cudaStreamEndCapture(streams[0], &graph));
    tap_ok(only_kernels(graph), "each call is one kernel node, and allocates nothing");

    cudaGraphNode_t child = NULL;
    MUST(cudaGraphClone(&clone, graph));
    MUST(cudaGraphCreate(&parent, 0));
    MUST(cudaGraphAddChildGraphNode(&child, parent, NULL, 0, graph));
    const cudaGraph_t sources[COPIES] = {graph, graph, clone, parent};
    cudaGraphExec_t copies[COPIES];
    bool right = true;
    for (size_t i = 0; i < COPIES; i++) {
        MUST(cudaGraphInstantiate(&copies[i], sources[i], 0));
        MUST(cudaGraphLaunch(copies[i], streams[i]));
        right &= take_results();
    }
    tap_ok(right, "a graph may be instantiated twice, cloned and nested");

    right = true;
    for (size_t round = 0; round < REPLAYS; round++) {
        for (size_t i = 0; i < COPIES; i++)
            MUST(cudaGraphLaunch(copies[i], streams[i]));
        right &= take_results();
    }
    tap_ok(right, "its copies may run at the same time");

    for (size_t i = 0; i < COPIES; i++)
        MUST(cudaGraphExecDestroy(copies[i]));
    MUST(cudaGraphDestroy(parent));
    MUST(cudaGraphDestroy(clone));
    MUST(cudaGraphDestroy(graph));
}

#if CUDART_VERSION >= 12030

/* CUDA 13 added a list of edges before each count of dependencies. */
#if CUDART_VERSION >= 13000
#define NO_EDGES NULL,
#else
#define NO_EDGES
#endif

/* Adds a node to the capture, whose body always runs. Returns that body. */
static cudaGraph_t capture_conditional(cudaStream_t stream)
{
    enum cudaStreamCaptureStatus status;
    cudaGraph_t graph = NULL;
    const cudaGraphNode_t *last = NULL;
    size_t count = 0;
    MUST(cudaStreamGetCaptureInfo(stream, &status, NULL, &graph, &last, NO_EDGES & count));
    struct cudaGraphNodeParams parameters;
    memset(&parameters, 0, sizeof parameters);
    parameters.type = cudaGraphNodeTypeConditional;
    parameters.conditional.type = cudaGraphCondTypeIf;
    parameters.conditional.size = 1;
    MUST(cudaGraphConditionalHandleCreate(&parameters.conditional.handle, graph, 1,
                                          cudaGraphCondAssignDefault));
    cudaGraphNode_t node = NULL;
    MUST(cudaGraphAddNode(&node, graph, last, NO_EDGES count, &parameters));
    MUST(cudaStreamUpdateCaptureDependencies(stream, &node, NO_EDGES 1,
                                             cudaStreamSetCaptureDependencies));
    return parameters.conditional.phGraph_out[0];
}

static void test_conditional(void)
{
    cudaStream_t outer = new_stream(0), inner = new_stream(0);
    cudaGraph_t graph = NULL, body = NULL;
    void *squares = NULL;
    MUST(cudaStreamBeginCapture(outer, cudaStreamCaptureModeRelaxed));
    MUST(cudaMallocAsync(&squares, sizeof host, outer));
    MUST(cudaStreamBeginCaptureToGraph(inner, capture_conditional(outer), NULL, NULL, 0,
                                       cudaStreamCaptureModeRelaxed));
    bool accepted = er_cuda_mul(squares, x, x, N, inner) == CUONCE_OK;
    MUST(cudaStreamEndCapture(inner, &body));
    accepted &= er_cuda_sum(results, squares, N, outer) == CUONCE_OK;
    MUST(cudaFreeAsync(squares, outer));
    MUST(cudaStreamEndCapture(outer, &graph));

    cudaGraphExec_t executable = NULL;
    MUST(cudaGraphInstantiate(&executable, graph, 0));
    MUST(cudaGraphLaunch(executable, outer));
    MUST(cudaStreamSynchronize(outer));
    tap_ok(accepted && same_bits(device_read(results), on_host(DOT, N)),
           "a graph's memory serves in a conditional node's body, and after it");
    MUST(cudaGraphExecDestroy(executable));
    MUST(cudaGraphDestroy(graph));
}

#else

static void test_conditional(void)
{
    tap_skip("a call in a conditional node's body", "conditional nodes need CUDA 12.3");
}

#endif

static sem_t gate;
static bool gate_timed_out;

static void wait_at_gate(void *unused)
{
    (void)unused;
    const struct timespec deadline = {time(NULL) + 20, 0};
    gate_timed_out = sem_timedwait(&gate, &deadline) != 0;
}

static void test_no_wait(void)
{
    cudaStream_t stream = new_stream(0);
    sem_init(&gate, 0, 0);
    MUST(cudaLaunchHostFunc(stream, wait_at_gate, NULL));
    const bool accepted = enqueue_all(stream);
    sem_post(&gate);
    tap_ok(take_results() && accepted && !gate_timed_out,
           "calls return while their stream is held");
}

/* Every call has a length of its own, so one that took another's partial results would show. */
static struct call call_of(size_t thread, size_t i, er_t *out)
{
    return (struct call){(enum operation)(SUM + i % 3), out, x, x, N / (1 + i % 17) - thread - i};
}

static void *reduce_many(void *argument)
{
    const size_t *const thread = argument;
    er_t *const out = results + *thread * CALLS_EACH;
    cudaStream_t streams[STREAMS_EACH];
    for (int i = 0; i < STREAMS_EACH; i++)
        streams[i] = new_stream(-(i % 4));
    bool right = true;
    for (size_t i = 0; i < CALLS_EACH; i++)
        right &= call_device(call_of(*thread, i, out + i), streams[i % STREAMS_EACH]) == CUONCE_OK;
    for (size_t i = 0; i < STREAMS_EACH; i++)
        MUST(cudaStreamSynchronize(streams[i]));
    for (size_t i = 0; i < CALLS_EACH; i++) {
        const struct call call = call_of(*thread, i, NULL);
        right &= same_bits(device_read(out + i), on_host(call.operation, call.n));
    }
    return right ? argument : NULL;
}

static void test_threads(void)
{
    pthread_t threads[THREADS];
    size_t numbers[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        numbers[i] = i;
        if (pthread_create(&threads[i], NULL, reduce_many, &numbers[i]) != 0)
            abort();
    }
    bool right = true;
    for (size_t i = 0; i < THREADS; i++) {
        void *result = NULL;
        right &= pthread_join(threads[i], &result) == 0 && result;
    }
    tap_ok(right, "%d threads reduce on %d streams of mixed priority", THREADS,
           THREADS * STREAMS_EACH);
}

int main(void)
{
    if (!tap_need_gpu("array calls on streams"))
        return tap_done();
    struct random random = random_seeded();
    for (size_t i = 0; i < N; i++)
        host[i] = random_number(&random, CLOSE);
    set_up();
    test_graphs();
    test_conditional();
    test_no_wait();
    test_threads();
    MUST(cudaDeviceReset());
    set_up();
    tap_ok(enqueue_all(NULL) && take_results(), "calls work after a device reset");
    return tap_done();
}
