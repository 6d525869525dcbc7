/* The functions that the launch hook takes. The linker's --wrap flags are made from this table too,
   so each row keeps to one line.

   A row has the function; the wrapper's shape in wrappers.c; whether every runtime from 12.0 on has
   it; and one more argument for the shape, such as what a null stream means. */
#ifndef CUONCE_LIB_FUNCTIONS_H
#define CUONCE_LIB_FUNCTIONS_H

// clang-format off
#define WRAPPED_FUNCTIONS(X) \
    X(cudaLaunchKernel, LAUNCH, ALWAYS, cudaStreamLegacy) \
    X(cudaLaunchKernel_ptsz, LAUNCH, ALWAYS, cudaStreamPerThread) \
    X(cudaLaunchCooperativeKernel, LAUNCH, ALWAYS, cudaStreamLegacy) \
    X(cudaLaunchCooperativeKernel_ptsz, LAUNCH, ALWAYS, cudaStreamPerThread) \
    X(__cudaLaunchKernel, LAUNCH, LATER, cudaStreamLegacy) \
    X(__cudaLaunchKernel_ptsz, LAUNCH, LATER, cudaStreamPerThread) \
    X(cudaLaunchKernelExC, LAUNCH_EX, ALWAYS, cudaStreamLegacy) \
    X(cudaLaunchKernelExC_ptsz, LAUNCH_EX, ALWAYS, cudaStreamPerThread) \
    X(cudaGraphLaunch, REPLAY, ALWAYS, cudaStreamLegacy) \
    X(cudaGraphLaunch_ptsz, REPLAY, ALWAYS, cudaStreamPerThread) \
    X(__cudaGetKernel, GET_HANDLE, LATER, CUkern_st) \
    X(cudaGetKernel, GET_HANDLE, LATER, CUkern_st) \
    X(cudaGetFuncBySymbol, GET_HANDLE, ALWAYS, CUfunc_st) \
    X(cudaGraphAddKernelNode, ADD_KERNEL, ALWAYS, 0) \
    X(cudaGraphKernelNodeSetParams, SET_NODE, ALWAYS, kernel_node) \
    X(cudaGraphExecKernelNodeSetParams, SET_EXEC_NODE, ALWAYS, kernel_node) \
    X(cudaGraphAddNode, ADD_NODE, LATER, runtime_is_13()) \
    X(cudaGraphAddNode_v2, ADD_NODE, LATER, true) \
    X(cudaGraphNodeSetParams, SET_NODE, LATER, any_node) \
    X(cudaGraphExecNodeSetParams, SET_EXEC_NODE, LATER, any_node) \
    X(cudaMemcpyToSymbol, COPY_TO, ALWAYS, cudaStreamLegacy) \
    X(cudaMemcpyToSymbol_ptds, COPY_TO, ALWAYS, cudaStreamPerThread) \
    X(cudaMemcpyToSymbolAsync, COPY_TO_ASYNC, ALWAYS, cudaStreamLegacy) \
    X(cudaMemcpyToSymbolAsync_ptsz, COPY_TO_ASYNC, ALWAYS, cudaStreamPerThread) \
    X(cudaMemcpyFromSymbol, COPY_FROM, ALWAYS, cudaStreamLegacy) \
    X(cudaMemcpyFromSymbol_ptds, COPY_FROM, ALWAYS, cudaStreamPerThread) \
    X(cudaMemcpyFromSymbolAsync, COPY_FROM_ASYNC, ALWAYS, cudaStreamLegacy) \
    X(cudaMemcpyFromSymbolAsync_ptsz, COPY_FROM_ASYNC, ALWAYS, cudaStreamPerThread) \
    X(cudaGetSymbolAddress, ADDRESS, ALWAYS, 0) \
    X(cudaGraphAddMemcpyNodeToSymbol, ADD_COPY, ALWAYS, first) \
    X(cudaGraphAddMemcpyNodeFromSymbol, ADD_COPY, ALWAYS, second) \
    X(cudaGraphMemcpyNodeSetParamsToSymbol, SET_COPY, ALWAYS, first) \
    X(cudaGraphMemcpyNodeSetParamsFromSymbol, SET_COPY, ALWAYS, second) \
    X(cudaGraphExecMemcpyNodeSetParamsToSymbol, SET_EXEC_COPY, ALWAYS, first) \
    X(cudaGraphExecMemcpyNodeSetParamsFromSymbol, SET_EXEC_COPY, ALWAYS, second) \
    X(cudaDeviceSynchronize, SYNCHRONIZE, ALWAYS, 0) \
    X(__cudaRegisterFunction, REGISTER_KERNEL, ALWAYS, 0) \
    X(__cudaRegisterVar, REGISTER_VARIABLE, ALWAYS, 0) \
    X(__cudaRegisterFatBinaryEnd, REGISTER_END, ALWAYS, 0) \
    X(cuonce_needs_its_linker_flags__link_as_pkg_config_says_or_define_CUONCE_NO_LAUNCH_HOOK, TRIAL, ALWAYS, 0)
// clang-format on

#endif
