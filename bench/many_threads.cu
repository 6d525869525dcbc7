/* Many threads put a value and launch. The peer does the same under a std::mutex, so that no thread
   waits inside libcuonce. */
#include "streams.h"

#include <cuonce.h>

#include <atomic>
#include <memory>
#include <mutex>

CUONCE_DECLARE(int, gain);
CUONCE_DEFINE_SCOPED_GROUP(filter);
CUONCE_DEFINE(filter, gain, -1);

static __global__ void read_gain(reading wanted)
{
    check_value(gain, wanted);
}

static void launch(cudaStream_t stream, reading wanted)
{
    read_gain<<<1, 1, 0, stream>>>(wanted);
}

static void put_and_launch(cudaStream_t stream, int value)
{
    const cuonce_guard guard(&filter, stream, {CUONCE_WITH(gain, &value, sizeof value)});
    check(guard.status());
    launch(stream, expect(value));
}

static void under_mutex(cudaStream_t stream, int value)
{
    static std::mutex mutex;
    const std::lock_guard<std::mutex> lock(mutex);
    put_and_launch(stream, value);
}

constexpr int CALLS = 15000; /* by all threads, in a round */

/* The threads draw tickets for a round's calls, so that all contend until it ends, however unfair
   the lock. Each then draws one ticket more, which is a blank. */
static contender sharing(const char *name, int threads, void (*call)(cudaStream_t, int))
{
    const auto tickets = std::make_shared<std::atomic<int>>(0);
    return {name, CALLS, [=](int thread, int count) {
                const cudaStream_t stream = streams[static_cast<size_t>(thread)];
                for (int ticket; (ticket = (*tickets)++ % (count + threads)) < count;)
                    call(stream, ticket);
                check(cudaGetLastError());
                check(cudaStreamSynchronize(stream));
            }};
}

int main()
{
    if (!have_gpu())
        return 0;
    create_streams(1000);
    for (const int threads : {100, 1000})
        compare("a put and a launch, by any thread", threads, threads == 100 ? 1 : 3,
                sharing("under a std::mutex", threads, under_mutex),
                sharing("cuonce_begin_with alone", threads, put_and_launch));
    return verdict(launch);
}
