/* Timing an operation in several threads at once. */
#ifndef BENCH_THREADS_H
#define BENCH_THREADS_H

#include "examples/check.h"
#include "measure.h"

#include <algorithm>
#include <functional>
#include <pthread.h>
#include <thread>
#include <vector>

/* The seconds that the slowest takes of threads that start work(thread) together. The mean would
   flatter an unfair lock, whose threads finish one after another. */
inline double in_threads(int count, const std::function<void(int)> &work)
{
    std::vector<std::thread> threads;
    std::vector<double> seconds(static_cast<size_t>(count));
    pthread_barrier_t start;
    pthread_barrier_init(&start, nullptr, static_cast<unsigned>(count));
    threads.reserve(seconds.size());
    for (double &own : seconds)
        threads.emplace_back([&, index = static_cast<int>(threads.size()), took = &own] {
            check(cudaSetDevice(0));
            pthread_barrier_wait(&start);
            const double begin = bench_now();
            work(index);
            *took = bench_now() - begin;
        });
    for (std::thread &thread : threads)
        thread.join();
    pthread_barrier_destroy(&start);
    return *std::max_element(seconds.begin(), seconds.end());
}

struct contender {
    const char *name;
    int calls;
    std::function<void(int thread, int calls)> run;
    double nanoseconds = 0;
};

/* Runs the contenders in turn, several rounds, and prints each one's median time a call. */
inline void race(int threads, size_t rounds, const std::vector<contender *> &field)
{
    std::vector<std::vector<double>> samples(field.size());
    for (size_t round = 0; round <= rounds; round++)
        for (size_t i = 0; i < field.size(); i++) {
            const contender &one = *field[i];
            const double seconds =
                in_threads(threads, [&](int thread) { one.run(thread, one.calls); });
            if (round > 0)
                samples[i].push_back(seconds / one.calls * 1e9);
        }
    printf("%d thread%s, ns a call\n", threads, threads > 1 ? "s" : "");
    for (size_t i = 0; i < field.size(); i++) {
        field[i]->nanoseconds = bench_median(samples[i].data(), rounds);
        printf("  %-56s %9.1f\n", field[i]->name, field[i]->nanoseconds);
    }
}

/* Prints the device's name, or why there is none. */
inline bool have_gpu()
{
    cudaDeviceProp properties;
    const cudaError_t error = cudaGetDeviceProperties(&properties, 0);
    printf("%s%s\n", error == cudaSuccess ? "" : "skipped: ",
           error == cudaSuccess ? properties.name : cudaGetErrorString(error));
    return error == cudaSuccess;
}

#endif
