/* Code that knows nothing of libcuonce, and follows it on the linker's command line. */
#include <cuda_runtime_api.h>

void (*const late_calls[])(void) = {
    (void (*)(void))cudaDeviceSynchronize, (void (*)(void))cudaGraphAddKernelNode,
    (void (*)(void))cudaGraphLaunch, (void (*)(void))cudaMemcpyToSymbol,
    (void (*)(void))cudaGraphAddMemcpyNodeToSymbol};
