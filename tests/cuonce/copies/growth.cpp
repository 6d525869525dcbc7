/* Per-thread symbols: cost that must not grow with a program's history. */
#include "library.h"
#include "steps.h"
#include "tests/cuonce/fixture/meters.h"

static long live_objects()
{
    return standin_calls ? standin_live_objects() : 0;
}

/* Once a tenth as many have filled the caches, the steps cost far less than a byte each. */
static void check_flat(int steps, const std::function<void()> &step)
{
    for (int i = 0; i < steps / 10; i++)
        step();
    const long heap = heap_bytes(), objects = live_objects();
    for (int i = 0; i < steps; i++)
        step();
    CHECK(heap > 0 && heap_bytes() - heap < 4096 && live_objects() - objects < 16);
}

static void copy_and_read(reading &result, cudaStream_t stream)
{
    static int count;
    const std::string mine = std::to_string(10000 + count++);
    copy_async(job_text, mine.c_str(), stream);
    IS(result.launch(stream).text(stream), mine + "al");
}

static void short_threads()
{
    reading result(job_text);
    check_flat(10000, [&] { in_new_thread([&] { copy_and_read(result, cudaStreamPerThread); }); });
}

static void short_streams()
{
    reading result(job_text);
    check_flat(3000, [&] {
        cudaStream_t stream = new_stream();
        copy_and_read(result, stream);
        CUDA(cudaStreamDestroy(stream));
    });
}

static void only_launches()
{
    reading result(job_text);
    check_flat(3000, [&] {
        in_new_thread(
            [&] { IS(result.launch(cudaStreamPerThread).text(cudaStreamPerThread), "initial"); });
    });
}

static void resets()
{
    worker other;
    check_flat(500, [&] {
        reading result(job_text);
        other([&] { copy_and_read(result, nullptr); });
        copy_and_read(result, nullptr);
        CUDA(cudaDeviceReset());
    });
}

static const struct scenario scenarios[] = {
    {"memory stays flat over 10,000 short threads that copy to a per-thread symbol", BOTH,
     short_threads},
    {"memory stays flat over short threads that only read a per-thread symbol", STANDIN,
     only_launches},
    {"memory stays flat over short streams that copy to a per-thread symbol", STANDIN,
     short_streams},
    {"memory stays flat over resets between copies to a per-thread symbol", STANDIN, resets},
};
SCENARIO_MAIN(scenarios)
