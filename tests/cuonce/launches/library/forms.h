/* Every way to launch through the CUDA runtime. This header does not include cuonce.h. */
#ifndef LAUNCHES_FORMS_H
#define LAUNCHES_FORMS_H

#include "tests/cuonce/fixture/probe.h"

#include <cuda_runtime_api.h>

/* REPLAY adds the kernel to a new graph, and launches that. */
enum form { CHEVRONS, LAUNCH_KERNEL, LAUNCH_EX, COOPERATIVE, REPLAY, FORMS };

/* One file's launch_by. For <<<>>>, the result is that of cudaPeekAtLastError. */
typedef cudaError_t launch_function(enum form form, const void *kernel, struct probe task,
                                    cudaStream_t stream);

#ifdef __CUDACC__
static cudaError_t replay_kernel(const void *kernel, void **arguments, cudaStream_t stream)
{
    const cudaKernelNodeParams parameters = {const_cast<void *>(kernel), 1, 32, 0, arguments, {}};
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t executable = nullptr;
    cudaError_t error = cudaGraphCreate(&graph, 0);
    if (error != cudaSuccess)
        return error;
    error = cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters);
    if (error == cudaSuccess)
        error = cudaGraphInstantiate(&executable, graph, 0);
    if (error == cudaSuccess)
        error = cudaGraphLaunch(executable, stream);
    if (executable)
        cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
    return error;
}

[[maybe_unused]] static cudaError_t launch_by(form how, const void *kernel, probe task,
                                              cudaStream_t stream)
{
    const auto typed = reinterpret_cast<void (*)(probe)>(const_cast<void *>(kernel));
    const cudaLaunchConfig_t configuration = {1, 32, 0, stream, nullptr, 0};
    void *arguments[] = {&task};
    switch (how) {
    case CHEVRONS:
        typed<<<1, 32, 0, stream>>>(task);
        return cudaPeekAtLastError();
    case LAUNCH_KERNEL:
        return cudaLaunchKernel(kernel, 1, 32, arguments, 0, stream);
    case LAUNCH_EX:
        return cudaLaunchKernelExC(&configuration, kernel, arguments);
    case COOPERATIVE:
        return cudaLaunchCooperativeKernel(kernel, 1, 32, arguments, 0, stream);
    default:
        return replay_kernel(kernel, arguments, stream);
    }
}

/* It reads the device memory that the task names, and no constant. */
[[maybe_unused]] static __global__ void unrelated_probe(probe task)
{
    run_probe(task.symbol, task);
}
#endif

#endif
