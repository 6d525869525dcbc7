/* Timing launches, each thread on a stream of its own, and checking what the kernels read. */
#ifndef BENCH_STREAMS_H
#define BENCH_STREAMS_H

#include "reading.h"
#include "threads.h"

#include <climits>
#include <utility>

inline std::vector<cudaStream_t> streams;
inline int *wrong_reading; /* in pinned memory, where kernels set it */
inline bool any_was_wrong;

inline void create_streams(size_t count)
{
    streams.resize(count);
    for (cudaStream_t &stream : streams)
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check(cudaMallocHost(reinterpret_cast<void **>(&wrong_reading), sizeof *wrong_reading));
    *wrong_reading = 0;
}

inline reading expect(int value)
{
    return {value, wrong_reading};
}

/* Times call(stream, value) and the wait for its work. Each call of a round has another value. */
template <class Call> contender on_streams(const char *name, int calls, Call call)
{
    return {name, calls, [call](int thread, int count) {
                const cudaStream_t stream = streams[static_cast<size_t>(thread)];
                for (int i = 0; i < count; i++)
                    call(stream, thread * count + i);
                check(cudaGetLastError());
                check(cudaStreamSynchronize(stream));
            }};
}

inline void check_readings()
{
    finish();
    if (std::exchange(*wrong_reading, 0)) {
        puts("  FAILED: a kernel read a wrong value");
        any_was_wrong = true;
    }
}

inline void compare(const char *title, int threads, double seconds, contender peer, contender ours)
{
    printf("%s; ", title);
    race(threads, seconds, {&peer, &ours});
    print_ratio("ratio", ours, peer);
    check_readings();
}

/* The program's exit status. One last launch expects a value that no constant has, to show that a
   wrong one would have been noticed. */
inline int verdict(void (*launch)(cudaStream_t, reading))
{
    check_readings();
    launch(streams[0], expect(INT_MIN));
    finish();
    if (!*wrong_reading)
        puts("FAILED: the kernels do not notice a wrong value");
    return any_was_wrong || !*wrong_reading;
}

#endif
