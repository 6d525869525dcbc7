/* Threads launch at the same time, each with its own value of one constant. */
#include "check.h"

#include <cuonce.h>

#include <thread>

CUONCE_DECLARE(int, gain);
CUONCE_DEFINE_SCOPED_GROUP(filter);
CUONCE_DEFINE(filter, gain, 1);

static __global__ void add_gain(int *sum)
{
    *sum += gain;
}

static void work(int own_gain, int *sum)
{
    for (int i = 0; i < 100; i++) {
        cuonce_guard guard(&filter, cudaStreamPerThread,
                           {CUONCE_WITH(gain, &own_gain, sizeof own_gain)});
        check(guard.status());
        add_gain<<<1, 1, 0, cudaStreamPerThread>>>(sum);
    }
    check(cudaStreamSynchronize(cudaStreamPerThread));
}

int main()
{
    check(cuonce_ensure(&filter));
    int *sums;
    check(cudaMallocHost(&sums, 4 * sizeof *sums));
    std::thread threads[4];
    for (int i = 0; i < 4; i++) {
        sums[i] = 0;
        threads[i] = std::thread(work, i + 1, &sums[i]);
    }
    for (std::thread &thread : threads)
        thread.join();
    printf("%d %d %d %d\n", sums[0], sums[1], sums[2], sums[3]);
    check(cudaFreeHost(sums));
}
