/* The steps that these scenarios are written in. All are CUDA's own calls, and none libcuonce's. */
#ifndef COPIES_STEPS_H
#define COPIES_STEPS_H

#include "tests/cuonce/fixture/fixture.h"
#include "text.h"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

/* A kernel that outlasts a scenario's few next steps. */
constexpr uint64_t A_WHILE = LONG_RUN / 2;

#define IS(seen, expected) expect_text(__FILE__, __LINE__, seen, expected)
void expect_text(const char *file, int line, const std::string &seen, const std::string &expected);

/* Each copies the letters at `offset`, and the final zero if they reach it. Like any source of an
   asynchronous copy, they must last until it is done. */
void copy(const variable &to, const char *letters, size_t offset = 0);
void copy_async(const variable &to, const char *letters, cudaStream_t stream, size_t offset = 0);

/* By cudaMemcpyFromSymbol. */
std::string read_back(const variable &from);

/* The buffer of one kernel's result, which is left to the context. */
class reading
{
public:
    explicit reading(const variable &what, uint64_t nanoseconds = 0);
    reading &launch(cudaStream_t stream);
    reading &launch_unseen(cudaStream_t stream); /* by the driver */
    cudaGraphExec_t capture();
    cudaKernelNodeParams node();
    void **arguments();
    std::string text(cudaStream_t stream) const;

private:
    const variable &source;
    probe task;
    void *argument = nullptr;
};

/* What a seen launch reads. */
std::string seen(const variable &what, cudaStream_t stream = nullptr);

bool is_busy(cudaStream_t stream);

/* A thread that lives as long as this object, and takes steps for the thread that owns it. */
class worker
{
public:
    worker();
    ~worker();
    worker(const worker &) = delete;
    worker &operator=(const worker &) = delete;
    void operator()(const std::function<void()> &step); /* returns once it is done */

private:
    void serve();
    std::mutex mutex;
    std::condition_variable changed;
    const std::function<void()> *next = nullptr;
    bool leaving = false;
    std::thread thread;
};

/* Takes the step in a new thread, which then exits. */
void in_new_thread(const std::function<void()> &step);

#endif
