/* Timing operations against each other, in one thread or several. */
#ifndef BENCH_THREADS_H
#define BENCH_THREADS_H

#include "examples/check.h"
#include "measure.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <pthread.h>
#include <thread>
#include <vector>

/* Threads that last from one piece of work to the next, so that no thread's start is timed. The
   caller is thread 0. */
class team
{
public:
    explicit team(int count) : begins(static_cast<size_t>(count)), ends(begins.size())
    {
        pthread_barrier_init(&barrier, nullptr, static_cast<unsigned>(count));
        for (size_t thread = 1; thread < begins.size(); thread++)
            others.emplace_back([this, thread] {
                check(cudaSetDevice(0));
                while (take_part(thread)) {
                }
            });
    }

    ~team()
    {
        work = nullptr;
        take_part(0);
        for (std::thread &thread : others)
            thread.join();
        pthread_barrier_destroy(&barrier);
    }

    /* The seconds from the first thread's start to the last one's end. The mean of their times
       would flatter an unfair lock, whose threads finish one after another. */
    double time(std::function<void(int thread)> next)
    {
        work = std::move(next);
        take_part(0);
        return *std::max_element(ends.begin(), ends.end()) -
               *std::min_element(begins.begin(), begins.end());
    }

private:
    bool take_part(size_t thread)
    {
        pthread_barrier_wait(&barrier);
        if (!work)
            return false;
        begins[thread] = bench_now();
        work(static_cast<int>(thread));
        ends[thread] = bench_now();
        pthread_barrier_wait(&barrier);
        return true;
    }

    std::vector<double> begins, ends;
    std::vector<std::thread> others;
    std::function<void(int thread)> work;
    pthread_barrier_t barrier;
};

inline double median(std::vector<double> samples)
{
    return bench_median(samples.data(), samples.size());
}

/* Prints the median of the ratios of samples that were taken side by side, which cancels a drift in
   the machine's speed. The range holds the true median with 95% confidence, given six or more. */
inline void print_ratio(const char *what, const std::vector<double> &ours,
                        const std::vector<double> &peer)
{
    std::vector<double> ratios(std::min(ours.size(), peer.size()));
    for (size_t i = 0; i < ratios.size(); i++)
        ratios[i] = ours[i] / peer[i];
    const double middle = bench_median(ratios.data(), ratios.size());
    const auto count = static_cast<double>(ratios.size());
    const auto low = static_cast<size_t>(std::max(0.0, count / 2 - 0.98 * std::sqrt(count) - 0.5));
    printf("  %-56s %9.3f (%.3f to %.3f)\n", what, middle, ratios[low],
           ratios[ratios.size() - 1 - low]);
    fflush(stdout);
}

struct contender {
    const char *name;
    int calls; /* that divide the time of a round */
    std::function<void(int thread, int calls)> run;
    std::vector<double> nanoseconds = {}; /* a call, in each round */
};

/* Runs the contenders in turn for about `seconds`, and prints each one's median time a call. The
   first round only warms up, and every other round is in the reverse order. */
inline void race(int threads, double seconds, std::vector<contender *> field)
{
    team runners(threads);
    const auto time = [&runners](const contender &one) {
        return runners.time([&one](int thread) { one.run(thread, one.calls); });
    };
    for (const contender *one : field)
        time(*one);
    size_t rounds = 0;
    for (const double end = bench_now() + seconds; rounds < 3 || bench_now() < end; rounds++)
        for (size_t i = 0; i < field.size(); i++) {
            contender &one = *field[rounds % 2 ? field.size() - 1 - i : i];
            one.nanoseconds.push_back(time(one) / one.calls * 1e9);
        }
    printf("%d thread%s, %zu rounds, ns a call\n", threads, threads > 1 ? "s" : "", rounds);
    for (const contender *one : field)
        printf("  %-56s %9.1f\n", one->name, median(one->nanoseconds));
}

inline void print_ratio(const char *what, const contender &ours, const contender &peer)
{
    print_ratio(what, ours.nanoseconds, peer.nanoseconds);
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
