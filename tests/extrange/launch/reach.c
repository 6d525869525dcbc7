/* Which memory the er_cuda_ calls accept. */
#include "tests/cuonce/fixture/driver.h"
#include "tests/standin/standin.h"
#include "tests/support/scenario.h"

#include <extrange.h>

#include <cuda_runtime_api.h>
#include <sys/mman.h>

#define CUDA(call) CHECK((call) == cudaSuccess)

/* BYTES is a multiple of any page size. Nothing that a test allocates reaches TOO_MANY elements. */
enum { N = 4096, BYTES = N * sizeof(er_t) };
#define TOO_MANY ((size_t)1 << 32)

static cudaStream_t begin_capture(void)
{
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    return stream;
}

static er_t *allocate_in(cudaStream_t stream)
{
    void *memory;
    CUDA(cudaMallocAsync(&memory, BYTES, stream));
    return memory;
}

static void graph_memory(void)
{
    void *pinned;
    CUDA(cudaMallocHost(&pinned, BYTES));
    er_t *const x = pinned;
    for (size_t i = 0; i < N; i++)
        x[i] = er_from_double(3);

    cudaStream_t stream = begin_capture();
    er_t *const twice = allocate_in(stream), *const squares = allocate_in(stream);
    OK(er_cuda_add(twice, x, x, N, stream));
    OK(er_cuda_mul(squares + 1, twice + 1, twice + 1, N - 1, stream));
    OK(er_cuda_sum(x, squares + 1, N - 1, stream));
    CUDA(cudaFreeAsync(twice, stream));
    CUDA(cudaFreeAsync(squares, stream));

    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    CUDA(cudaGraphLaunch(executable, stream));
    CUDA(cudaStreamSynchronize(stream));
    CHECK(standin_calls || er_to_double(x[0]) == 36 * (N - 1)); /* the stand-in runs no kernel */
    CUDA(cudaGraphExecDestroy(executable));
    CUDA(cudaGraphDestroy(graph));
    CUDA(cudaStreamDestroy(stream));
}

/* The runtime has no name for such a node. */
static void beside_memory_operation(void)
{
    void *flag;
    CUDA(cudaMalloc(&flag, sizeof(uint32_t)));
    cudaStream_t stream = begin_capture();
    er_t *const x = allocate_in(stream);
    DRIVER(cuStreamWriteValue32, 11070, stream, (CUdeviceptr)flag, 1, 0);
    OK(er_cuda_add(x, x, x, N, stream));
    GIVES(CUONCE_MISUSE, er_cuda_add(x, x, x, N + 1, stream)), SAYS("out is too short");
    cudaGraph_t graph;
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphDestroy(graph));
}

/* This is also how a conditional node's body sees the memory of the graph around it. */
static void memory_of_another_graph(void)
{
    cudaGraph_t allocating, using;
    cudaStream_t stream = begin_capture();
    er_t *const x = allocate_in(stream);
    CUDA(cudaStreamEndCapture(stream, &allocating));
    stream = begin_capture();
    OK(er_cuda_add(x, x, x, N, stream));
    CUDA(cudaStreamEndCapture(stream, &using));
    GIVES(CUONCE_MISUSE, er_cuda_add(x, x, x, N, stream)), SAYS("a graph that has not run");
    CUDA(cudaGraphDestroy(using));
    CUDA(cudaGraphDestroy(allocating));
}

/* Either node shows that the capture is no conditional node's body. */
static void unheld_address_in_capture(void)
{
    void *const unheld = mmap(NULL, BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(unheld != MAP_FAILED);
    void *flag;
    CUDA(cudaMalloc(&flag, sizeof(uint32_t)));
    for (int allocates = 0; allocates < 2; allocates++) {
        cudaStream_t stream = begin_capture();
        if (allocates)
            allocate_in(stream);
        else
            DRIVER(cuStreamWriteValue32, 11070, stream, (CUdeviceptr)flag, 1, 0);
        GIVES(CUONCE_MISUSE, er_cuda_add(unheld, unheld, unheld, N, stream));
        SAYS("out is not allocated memory");
        cudaGraph_t graph;
        CUDA(cudaStreamEndCapture(stream, &graph));
        CUDA(cudaGraphDestroy(graph));
    }
}

static bool reaches_pageable(void)
{
    int reaches = 0;
    CUDA(cudaDeviceGetAttribute(&reaches, cudaDevAttrPageableMemoryAccess, 0));
    return reaches;
}

static void refusals_in_capture(void)
{
    static er_t host[1];
    const bool reaches = reaches_pageable();
    cudaStream_t stream = begin_capture();
    er_t *const x = allocate_in(stream);
    GIVES(CUONCE_MISUSE, er_cuda_add(x, x, x, N + 1, stream));
    SAYS("er_cuda_add: out is too short for a length of 4097");
    if (!reaches)
        GIVES(CUONCE_MISUSE, er_cuda_add(x, x, host, 1, stream)), SAYS("y is host memory");
    cudaGraph_t graph;
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphDestroy(graph));
    CUDA(cudaStreamDestroy(stream));
}

static void short_arrays(void)
{
    void *kinds[3];
    CUDA(cudaMalloc(&kinds[0], BYTES));
    CUDA(cudaMallocHost(&kinds[1], BYTES));
    CUDA(cudaMallocManaged(&kinds[2], BYTES, cudaMemAttachGlobal));
    for (size_t i = 0; i < 3; i++) {
        er_t *const x = kinds[i];
        OK(er_cuda_add(x, x, x, N, NULL));
        GIVES(CUONCE_MISUSE, er_cuda_add(x, x, x, TOO_MANY, NULL)), SAYS("out is too short");
        GIVES(CUONCE_MISUSE, er_cuda_sum(x, x, TOO_MANY, NULL)), SAYS("x is too short");
    }
    CUDA(cudaDeviceSynchronize());
}

static void need_pageable_access(void)
{
    if (standin_set_pageable_access)
        standin_set_pageable_access(true);
    if (!reaches_pageable())
        scenario_skip("this GPU does not reach pageable memory");
}

static void short_arrays_beside_pageable(void)
{
    need_pageable_access();
    short_arrays();
}

static void short_pageable_array(void)
{
    need_pageable_access();
    er_t *const x = mmap(NULL, (size_t)2 * BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(x != MAP_FAILED && mprotect(x, BYTES, PROT_READ | PROT_WRITE) == 0);
    OK(er_cuda_add(x, x, x, N, NULL));
    GIVES(CUONCE_MISUSE, er_cuda_add(x, x, x, N + 1, NULL)), SAYS("out is too short");
    GIVES(CUONCE_MISUSE, er_cuda_add(x, x + N, x, 1, NULL)), SAYS("x is not allocated");
    CUDA(cudaDeviceSynchronize());
}

static const struct scenario scenarios[] = {
    {"memory that cudaMallocAsync gave in the same capture serves", BOTH, graph_memory},
    {"such memory serves beside a stream memory operation", BOTH, beside_memory_operation},
    {"another graph's memory serves in a capture, and not outside one", BOTH,
     memory_of_another_graph},
    {"a capture that is no body refuses an address that nothing holds", BOTH,
     unheld_address_in_capture},
    {"a capture still refuses a short array and host memory, and survives", BOTH,
     refusals_in_capture},
    {"a short device, pinned or managed array is refused", BOTH, short_arrays},
    {"a short array is refused where the GPU reaches pageable memory", BOTH,
     short_arrays_beside_pageable},
    {"a pageable array that runs into unmapped pages is refused", BOTH, short_pageable_array},
};
SCENARIO_MAIN(scenarios)
