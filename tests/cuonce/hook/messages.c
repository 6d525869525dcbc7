/* The status and the cure that each of CUDA's errors gets. */
#include "tests/cuonce/fixture/gain.h"

#include <string.h>

/* Numbers, as older toolkits lack some of the names. driver_types.h says of each of these that the
   process must be relaunched. */
static const int fatal[] = {226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911};

/* No GPU can be had: by the driver, the devices, their licence, the system or the MPS server. */
static const int no_device[] = {3, 34, 35, 36, 46, 100, 102, 802, 803, 804, 805, 807, 808, 809};

static const int capturing[] = {900, 901, 905, 906, 907};

static bool suggests_repeating(void)
{
    return strstr(cuonce_error_message(), "may be repeated") != NULL;
}

static cuonce_status hook_meets(const char *function, int error)
{
    standin_fail(function, 1, error);
    const cuonce_status status = cuonce_ensure(&plain);
    CHECK(standin_failed());
    SAYS("group 'plain'"), SAYS(function);
    return status;
}

static void fatal_errors(void)
{
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        CUDA(cudaDeviceReset());
        GIVES(CUONCE_CUDA_ERROR, hook_meets("cudaGetSymbolAddress", fatal[i]));
        SAYS("restart the process");
        GIVES(CUONCE_CUDA_ERROR, hook_meets("cuStreamSynchronize", fatal[i]));
        SAYS("restart the process");
        CHECK(!suggests_repeating());
    }
    use_plain();
}

static void start_up_errors(void)
{
    for (size_t i = 0; i < sizeof no_device / sizeof *no_device; i++) {
        GIVES(CUONCE_NO_DEVICE, hook_meets("cudaGetDeviceCount", no_device[i]));
        CHECK(!suggests_repeating());
    }
    use_plain();
}

static void capture_errors(void)
{
    for (size_t i = 0; i < sizeof capturing / sizeof *capturing; i++)
        GIVES(CUONCE_CAPTURING, hook_meets("cuStreamSynchronize", capturing[i])), SAYS("capture");
    use_plain();
}

static void every_error(void)
{
    for (int error = 1; error <= 1000; error++) {
        const cuonce_status status = hook_meets("cuStreamSynchronize", error);
        const char *const cure = strrchr(cuonce_error_message(), ')');
        CHECK(status != CUONCE_OK && status != CUONCE_FORKED && cure && strlen(cure) > 10);
        CUDA(cudaPeekAtLastError());
    }
    use_plain();
}

static void CUDART_CB call_from_callback(void *called)
{
    cuonce_scope scope;
    GIVES(CUONCE_MISUSE, cuonce_ensure(&plain)), SAYS("callback");
    CHECK(!suggests_repeating());
    GIVES(CUONCE_MISUSE, cuonce_begin(&scope, &scoped, NULL)), SAYS("callback");
    GIVES(CUONCE_MISUSE, cuonce_instance(&workspace, NULL)), SAYS("callback");
    CHECK(CUONCE_VALUE(gain) == 7);
    OK(CUONCE_SET(gain, &(int){8}));
    raise_flag(called);
}

static void host_callback(void)
{
    static int called;
    warm_up();
    cudaStream_t stream = new_stream();
    CUDA(cudaLaunchHostFunc(stream, call_from_callback, &called));
    CUDA(cudaStreamSynchronize(stream));
    CHECK(flag_is_up(&called) && got_gain(read_in_scope(stream, 0), 8, stream));
}

/* cudaErrorStreamDetached, which older toolkits lack. */
static void detached_stream(void)
{
    cuonce_scope scope;
    cudaStream_t stream = new_stream();
    warm_up();
    standin_fail("cuStreamIsCapturing", 1, 917);
    GIVES(CUONCE_MISUSE, cuonce_begin(&scope, &scoped, stream)), SAYS("context");
    CHECK(standin_failed() && !suggests_repeating());
}

static void outlived_green_context(void)
{
    cuonce_scope scope;
    warm_up();
    standin_detach_streams();
    CUcontext primary = current_context();
    CUgreenCtx green = create_green_context();
    cudaStream_t stream = new_green_stream(green);
    destroy_green_context(green);
    make_current(primary);
    GIVES(CUONCE_MISUSE, cuonce_begin(&scope, &scoped, stream)), SAYS("context");
    CHECK(!suggests_repeating() && got_gain(read_with(9, NULL, 0), 9, NULL));
}

static const struct scenario scenarios[] = {
    {"after a fatal error the cure is to restart", STANDIN, fatal_errors},
    {"each reason for having no GPU is CUONCE_NO_DEVICE, error 3 with no fork too", STANDIN,
     start_up_errors},
    {"each error that a capture causes is CUONCE_CAPTURING", STANDIN, capture_errors},
    {"every error gets a status and a cure, and none is taken for a fork", STANDIN, every_error},
    {"a call from a stream's host callback is refused, and told why", BOTH, host_callback},
    {"CUDA's error 917, for a stream whose green context has gone, is CUONCE_MISUSE", STANDIN,
     detached_stream},
    {"a begin on a stream that has outlived its green context is CUONCE_MISUSE", STANDIN,
     outlived_green_context},
};
SCENARIO_MAIN(scenarios)
