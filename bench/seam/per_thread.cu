/* Plain CUDA, to which the seam's build adds one line. */
#include "calls.h"
#include "examples/check.h"

constexpr int WORDS = 64;
struct block {
    int words[WORDS];
};
static __constant__ block job, other;

#ifndef CUONCE_NO_LAUNCH_HOOK
#include <cuonce.h>
CUONCE_PER_THREAD(job);
#endif

static __device__ unsigned long long nanoseconds()
{
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now) : : "memory");
    return now;
}

static __global__ void read_job(reading wanted)
{
    check_value(job.words[0], wanted);
    check_value(job.words[WORDS - 1], wanted);
}

static __global__ void read_job_slowly(reading wanted)
{
    check_value(job.words[0], wanted);
    for (const unsigned long long end = nanoseconds() + 20000; nanoseconds() < end;) {
    }
    check_value(job.words[WORDS - 1], wanted);
}

static block filled_with(int value)
{
    block filled;
    for (int &word : filled.words)
        word = value;
    return filled;
}

static void copy_to(const block &symbol, int value)
{
    const block source = filled_with(value);
    check(cudaMemcpyToSymbol(symbol, &source, sizeof source));
}

static void copy_to(const block &symbol, cudaStream_t stream, int value)
{
    const block source = filled_with(value);
    check(
        cudaMemcpyToSymbolAsync(symbol, &source, sizeof source, 0, cudaMemcpyHostToDevice, stream));
}

static void copy(int value)
{
    copy_to(job, value);
}

static void copy_async(cudaStream_t stream, int value)
{
    copy_to(job, stream, value);
}

static void launch(cudaStream_t stream, reading wanted)
{
    read_job<<<1, 1, 0, stream>>>(wanted);
}

static void launch_for_20_us(cudaStream_t stream, reading wanted)
{
    read_job_slowly<<<1, 1, 0, stream>>>(wanted);
}

static void copy_to_other(int value)
{
    copy_to(other, value);
}

static void copy_to_other_async(cudaStream_t stream, int value)
{
    copy_to(other, stream, value);
}

const copy_calls per_thread = {copy,          copy_async,         launch, launch_for_20_us,
                               copy_to_other, copy_to_other_async};
