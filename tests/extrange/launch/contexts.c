/* An er_cuda_ call works in its stream's context, whichever is current. */
#include "tests/cuonce/fixture/driver.h"
#include "tests/standin/standin.h"

#include <extrange.h>

#include <cuda_runtime_api.h>

#define CUDA(call) CHECK((call) == cudaSuccess)

static cudaStream_t stream;
static double *x;
static er_t *out;

static CUcontext current_context(void)
{
    CUcontext context;
    DRIVER(cuCtxGetCurrent, 4000, &context);
    return context;
}

/* The stream and the arrays, in the current context. */
static void set_up(void)
{
    const double half = 0.5;
    void *memory[2];
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CUDA(cudaMalloc(&memory[0], sizeof *x));
    CUDA(cudaMalloc(&memory[1], 4 * sizeof *out));
    x = memory[0], out = memory[1];
    CUDA(cudaMemcpy(x, &half, sizeof half, cudaMemcpyHostToDevice));
    CUDA(cudaDeviceSynchronize());
}

/* One call of each kind. The first two read constants. */
static void call_each_kind(void)
{
    CUcontext before = current_context();
    OK(er_cuda_exp(out, x, 1, stream));
    OK(er_cuda_hyp1f1(out + 1, x, x, x, 1, stream));
    OK(er_cuda_sum(out + 2, out, 2, stream));
    OK(er_cuda_legendre_orders(out + 3, 0, x, 1, stream));
    CHECK(current_context() == before);
}

static void check_results(void)
{
    er_t got[4];
    CUDA(cudaStreamSynchronize(stream));
    CUDA(cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost));
    if (!standin_calls) /* the stand-in runs no kernel */
        CHECK(fabs(er_to_double(got[2]) - 2 * exp(0.5)) < 1e-14 &&
              fabs(er_to_double(got[3]) - M_SQRT1_2) < 1e-15);
}

static void other_device(void)
{
    CUDA(cudaSetDevice(1));
    set_up();
    CUDA(cudaSetDevice(0));
    call_each_kind();

    void *here;
    CUDA(cudaMalloc(&here, sizeof(er_t)));
    CUcontext before = current_context();
    GIVES(CUONCE_MISUSE, er_cuda_exp(here, x, 1, stream)), SAYS("out is another device's memory");
    CHECK(current_context() == before);
    CUDA(cudaSetDevice(1));
    check_results();
}

static void other_context(void)
{
    CUcontext own;
    CUDA(cudaSetDevice(0));
    DRIVER(cuCtxCreate, 3020, &own, 0, 0);
    set_up();
    CUDA(cudaSetDevice(0));
    CHECK(current_context() != own);
    call_each_kind();
    DRIVER(cuCtxSetCurrent, 4000, own);
    check_results();
    DRIVER(cuCtxDestroy, 4000, own);
}

static void other_thread(void)
{
    set_up();
    join(spawn(call_each_kind));
    check_results();
}

static void green_context(void)
{
    need_cuda(12050, "green contexts' streams");
#if CUDA_VERSION >= 12050
    CUdevResource all;
    CUdevResourceDesc description;
    CUgreenCtx green;
    CUcontext context;
    set_up();
    DRIVER(cuDeviceGetDevResource, 12040, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
    DRIVER(cuDevResourceGenerateDesc, 12040, &description, &all, 1);
    DRIVER(cuGreenCtxCreate, 12040, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    DRIVER(cuCtxFromGreenCtx, 12040, &context, green);
    DRIVER(cuCtxSetCurrent, 4000, context);
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    call_each_kind();
    check_results();
#endif
}

static void call_in_child(void)
{
    GIVES(CUONCE_FORKED, er_cuda_exp(out, x, 1, stream));
}

static void forked(void)
{
    set_up();
    call_each_kind();
    in_child(call_in_child);
}

static const struct scenario scenarios[] = {
    {"on another GPU's stream, that GPU's arrays serve and this one's do not", STANDIN | TWO_GPUS,
     other_device},
    {"a call on another context's stream has that context's constants", BOTH, other_context},
    {"a thread with no context may call", BOTH, other_thread},
    {"a green context's stream serves", BOTH, green_context},
    {"a child that was forked after CUDA started is told so", BOTH, forked},
};
SCENARIO_MAIN(scenarios)
