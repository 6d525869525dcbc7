#include "steps.h"

#include "tests/cuonce/fixture/driver.h"

#include <cstring>

void expect_text(const char *file, int line, const std::string &seen, const std::string &expected)
{
    if (seen != expected)
        scenario_fail(file, line, ("read " + seen + ", not " + expected).c_str());
}

/* A zero shows as 0, and a byte that changed under the kernel as ?. */
static std::string as_text(const char (&bytes)[TEXT_SIZE])
{
    std::string text(bytes, bytes[TEXT_SIZE - 1] ? TEXT_SIZE : TEXT_SIZE - 1);
    for (char &letter : text)
        letter = letter == 0 ? '0' : letter == static_cast<char>(PROBE_CHANGED) ? '?' : letter;
    return text;
}

static size_t size_of(const char *letters, size_t offset)
{
    const size_t length = strlen(letters);
    return length + (offset + length == TEXT_SIZE - 1);
}

void copy(const variable &to, const char *letters, size_t offset)
{
    CUDA(cudaMemcpyToSymbol(to.symbol, letters, size_of(letters, offset), offset));
}

void copy_async(const variable &to, const char *letters, cudaStream_t stream, size_t offset)
{
    CUDA(cudaMemcpyToSymbolAsync(to.symbol, letters, size_of(letters, offset), offset,
                                 cudaMemcpyHostToDevice, stream));
}

std::string read_back(const variable &from)
{
    char bytes[TEXT_SIZE];
    CUDA(cudaMemcpyFromSymbol(bytes, from.symbol, sizeof bytes));
    return as_text(bytes);
}

reading::reading(const variable &what, uint64_t nanoseconds)
    : source(what), task{new_buffer(TEXT_SIZE), what.symbol, TEXT_SIZE, nanoseconds}
{
}

reading &reading::launch(cudaStream_t stream)
{
    source.launch(task, stream);
    CUDA(cudaGetLastError());
    return *this;
}

reading &reading::launch_unseen(cudaStream_t stream)
{
    cudaFunction_t function;
    CUDA(cudaGetFuncBySymbol(&function, source.kernel));
    const auto by_driver =
        reinterpret_cast<PFN_cuLaunchKernel_v4000>(driver_address("cuLaunchKernel", 4000));
    CHECK(by_driver(function, 1, 1, 1, 32, 1, 1, 0, stream, arguments(), nullptr) == CUDA_SUCCESS);
    return *this;
}

cudaGraphExec_t reading::capture()
{
    cudaStream_t stream = new_stream();
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch(stream);
    return finish_capture(stream, 1);
}

cudaKernelNodeParams reading::node()
{
    return {const_cast<void *>(source.kernel), dim3(1), dim3(32), 0, arguments(), nullptr};
}

void **reading::arguments()
{
    argument = &task;
    return &argument;
}

std::string reading::text(cudaStream_t stream) const
{
    char bytes[TEXT_SIZE];
    fetch(bytes, task.out, sizeof bytes, stream);
    return as_text(bytes);
}

std::string seen(const variable &what, cudaStream_t stream)
{
    return reading(what).launch(stream).text(stream);
}

bool is_busy(cudaStream_t stream)
{
    const cudaError_t state = cudaStreamQuery(stream);
    CHECK(state == cudaSuccess || state == cudaErrorNotReady);
    return state == cudaErrorNotReady;
}

worker::worker() : thread(&worker::serve, this) {}

worker::~worker()
{
    (*this)([this] { leaving = true; });
    thread.join();
}

void worker::operator()(const std::function<void()> &step)
{
    std::unique_lock<std::mutex> lock(mutex);
    next = &step;
    changed.notify_all();
    changed.wait(lock, [this] { return !next; });
}

void worker::serve()
{
    while (!leaving) {
        std::unique_lock<std::mutex> lock(mutex);
        changed.wait(lock, [this] { return next; });
        lock.unlock();
        (*next)();
        lock.lock();
        next = nullptr;
        changed.notify_all();
    }
}

void in_new_thread(const std::function<void()> &step)
{
    std::thread(step).join();
}
