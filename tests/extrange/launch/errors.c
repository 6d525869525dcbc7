/* What an er_cuda_ call makes of CUDA's errors. */
#include "tests/standin/standin.h"
#include "tests/support/scenario.h"

#include <extrange.h>

#include <cuda_runtime_api.h>
#include <stdio.h>

#define CUDA(call) CHECK((call) == cudaSuccess)

/* A function's name, and its symbol, to which a toolkit's header may add a version. */
#define STRING(text) #text
#define NAMES(function) #function, STRING(function)

static er_t *ready_array(void)
{
    void *memory;
    CUDA(cudaMalloc(&memory, sizeof(er_t)));
    OK(er_cuda_add(memory, memory, memory, 1, NULL));
    return memory;
}

static void statuses_and_cures(void)
{
    static const struct {
        int error;
        cuonce_status status;
        const char *cure;
    } rows[] = {
        {cudaErrorMemoryAllocation, CUONCE_NO_MEMORY, "free some device memory"},
        {cudaErrorInitializationError, CUONCE_NO_DEVICE, "nvidia-smi"},
        {cudaErrorCudartUnloading, CUONCE_TOO_LATE, "before main returns"},
        {cudaErrorNoKernelImageForDevice, CUONCE_CUDA_ERROR, "compute capability"},
        {cudaErrorIllegalAddress, CUONCE_CUDA_ERROR, "restart the process"},
        {cudaErrorMpsClientTerminated, CUONCE_CUDA_ERROR, "restart the process"},
        {cudaErrorSystemNotReady, CUONCE_NO_DEVICE, "daemons"},
        {cudaErrorMpsConnectionFailed, CUONCE_NO_DEVICE, "MPS"},
        {cudaErrorStreamCaptureInvalidated, CUONCE_CAPTURING, "graph capture"},
    };
    er_t *const x = ready_array();
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        standin_fail("cudaLaunchKernel", 1, rows[i].error);
        GIVES(rows[i].status, er_cuda_sum(x, x, 1, NULL)), SAYS(rows[i].cure);
    }
}

static void every_code(void)
{
    static const char *const functions[] = {"cudaPointerGetAttributes", "cudaLaunchKernel"};
    er_t *const x = ready_array();
    for (int error = 1; error <= cudaErrorUnknown; error++)
        for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
            char message[512];
            const cuonce_status status = cuonce_fail_cuda(error, functions[i]);
            snprintf(message, sizeof message, "er_cuda_add: %s", cuonce_error_message());
            standin_fail(functions[i], 1, error);
            GIVES(status, er_cuda_add(x, x, x, 1, NULL)), SAYS(message);
            CUDA(cudaGetLastError());
        }
}

/* This call asks CUDA the most. */
static void graph_search_fails(void)
{
    static const struct {
        const char *name, *symbol;
    } functions[] = {{NAMES(cudaGetDevice)},
                     {NAMES(cudaStreamGetCaptureInfo)},
                     {NAMES(cudaGraphGetNodes)},
                     {"cuGraphNodeGetType", "cuGraphNodeGetType"},
                     {NAMES(cudaGraphMemAllocNodeGetParams)}};
    cudaStream_t stream;
    void *x;
    ready_array();
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CUDA(cudaMallocAsync(&x, sizeof(er_t), stream));
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        standin_fail(functions[i].symbol, 1, cudaErrorMemoryAllocation);
        GIVES(CUONCE_NO_MEMORY, er_cuda_add(x, x, x, 1, stream)), SAYS(functions[i].name);
    }
    OK(er_cuda_add(x, x, x, 1, stream));
}

static void legacy_stream_beside_capture(void)
{
    er_t *const x = ready_array();
    cudaStream_t blocking;
    CUDA(cudaStreamCreateWithFlags(&blocking, cudaStreamDefault));
    CUDA(cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal));
    GIVES(CUONCE_CAPTURING, er_cuda_add(x, x, x, 1, NULL)), SAYS("graph capture");
}

static const struct scenario scenarios[] = {
    {"a failed launch has the status and cure that its error implies", STANDIN, statuses_and_cures},
    {"every error means what it does in libcuonce, and is cleared", STANDIN, every_code},
    {"a failure while a capture's allocation is sought is reported", STANDIN, graph_search_fails},
    {"the legacy stream beside a capture gives CUONCE_CAPTURING", BOTH,
     legacy_stream_beside_capture},
};
SCENARIO_MAIN(scenarios)
