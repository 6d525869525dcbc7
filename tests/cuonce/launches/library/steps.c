#include "steps.h"

#include "tests/cuonce/fixture/driver.h"

CUONCE_DEFINE_SCOPED_GROUP(levels);
CUONCE_DEFINE(levels, level, FIRST_LEVEL);

static void load_kernel(const void *kernel)
{
    struct cudaFuncAttributes attributes;
    CUDA(cudaFuncGetAttributes(&attributes, kernel));
}

void load_kernels(void)
{
    const struct launcher *const all[] = {&whole_group, &per_file, &per_thread_stream};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        load_kernel(all[i]->file->weights.kernel);
        load_kernel(all[i]->file->gain.kernel);
        load_kernel(all[i]->file->params.kernel);
        load_kernel(all[i]->level.kernel);
        load_kernel(all[i]->unrelated);
    }
    load_kernel(stranger.unrelated);
}

unsigned char *start_read_by(launch_function *launch, enum form form, const struct readable *what,
                             cudaStream_t stream, uint64_t nanoseconds)
{
    const struct probe task = {new_buffer(what->size), what->symbol, what->size, nanoseconds};
    CUDA(launch(form, what->kernel, task, stream));
    return task.out;
}

bool reads_on(const struct readable *what, const void *expected, cudaStream_t stream)
{
    return got(start_read(what, stream, 0), expected, what->size, stream);
}

bool reads_int(const struct readable *what, int expected, cudaStream_t stream)
{
    CHECK(what->size == sizeof expected);
    return reads_on(what, &expected, stream);
}

bool holds(const struct readable *what, const void *expected)
{
    cudaStream_t stream = new_stream();
    struct probe task = {new_buffer(what->size), what->symbol, what->size, 0};
    void *arguments[] = {&task};
    cudaFunction_t function;
    CUDA(cudaGetFuncBySymbol(&function, what->kernel));
    DRIVER(cuLaunchKernel, 4000, function, 1, 1, 1, 32, 1, 1, 0, stream, arguments, NULL);
    const bool same = got(task.out, expected, what->size, stream);
    CUDA(cudaStreamDestroy(stream));
    return same;
}

void run_unrelated(const void *kernel, cudaStream_t stream)
{
    unsigned char *const input = new_buffer(sizeof(int));
    CUDA(cudaMemsetAsync(input, 1, sizeof(int), stream));
    CHECK(reads_int(&(struct readable){kernel, input, sizeof(int)}, 0x01010101, stream));
}

void keep_busy(cudaStream_t stream)
{
    start_read(&(struct readable){stranger.unrelated, new_buffer(1), 1}, stream, A_WHILE);
}

struct readable code_kernel(const struct code *code, const char *name, size_t size)
{
    char kernel_name[80];
    CUkernel kernel;
    snprintf(kernel_name, sizeof kernel_name, "%s_probe", name);
    DRIVER(cuLibraryGetKernel, 12000, &kernel, code->library, kernel_name);
    return (struct readable){kernel, NULL, size};
}

cudaGraphExec_t capture_read(const struct readable *what, unsigned char *out, uint64_t nanoseconds)
{
    cudaStream_t stream = new_stream();
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch_read(what, out, stream, nanoseconds);
    cudaGraphExec_t graph = finish_capture(stream, 1);
    CUDA(cudaStreamDestroy(stream));
    return graph;
}

void runtime_refused(const char *reason)
{
    CHECK(!*cuonce_error_message() && !(standin_calls && has_cuda(13000)));
    scenario_skip(reason);
}

void begin_with_gain(cuonce_scope *scope, const struct launcher *in, int own, cudaStream_t stream)
{
    const cuonce_put put = CUONCE_WITH(gain, &own, sizeof own);
    OK(in->begin_with(scope, &scoped, stream, &put, 1));
}

void begin_with_level(cuonce_scope *scope, int own, cudaStream_t stream)
{
    const cuonce_put put = CUONCE_WITH(level, &own, sizeof own);
    OK(cuonce_begin_with(scope, &levels, stream, &put, 1));
}
