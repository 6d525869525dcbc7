/* Eight workers each copy their job to a constant, and launch a kernel that reads it. The code is
   plain CUDA, and the same for both constants. One added line makes it right for the second. */
#include "check.h"

#include <cuonce.h>

#include <thread>

__constant__ int shared_job;

__constant__ int own_job;
CUONCE_PER_THREAD(own_job);

constexpr int WORKERS = 8, TASKS = 200;

static __global__ void read_shared_job(int worker, int *foreign)
{
    *foreign += shared_job != worker;
}

static __global__ void read_own_job(int worker, int *foreign)
{
    *foreign += own_job != worker;
}

using kernel = void (*)(int worker, int *foreign);

static void work(const int *job, kernel read_job, int worker, int *foreign)
{
    const cudaStream_t stream = cudaStreamPerThread;
    for (int task = 0; task < TASKS; task++) {
        check(cudaMemcpyToSymbolAsync(*job, &worker, sizeof worker, 0, cudaMemcpyHostToDevice,
                                      stream));
        read_job<<<1, 1, 0, stream>>>(worker, foreign);
        check(cudaGetLastError());
    }
    check(cudaStreamSynchronize(stream));
}

static void run_workers(const char *title, const int *job, kernel read_job)
{
    int *foreign, total = 0;
    check(cudaMallocHost(&foreign, WORKERS * sizeof *foreign));
    std::thread workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        foreign[i] = 0;
        workers[i] = std::thread(work, job, read_job, i, &foreign[i]);
    }
    for (int i = 0; i < WORKERS; i++) {
        workers[i].join();
        total += foreign[i];
    }
    printf("%s: %d of %d kernels read another worker's job\n", title, total, WORKERS * TASKS);
    check(cudaFreeHost(foreign));
}

int main()
{
    run_workers("without CUONCE_PER_THREAD", &shared_job, read_shared_job);
    run_workers("with CUONCE_PER_THREAD", &own_job, read_own_job);
}
