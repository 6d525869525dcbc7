/* Scopes beside a bare launch, and beside the usual ways to launch with a new value. This
   program has no seam. */
#include "streams.h"

#include <cuonce.h>

#include <mutex>

CUONCE_DECLARE(int, gain);
CUONCE_DEFINE_SCOPED_GROUP(filter);
CUONCE_DEFINE(filter, gain, -1);
__constant__ int bare_gain;

static __global__ void read_gain(reading wanted)
{
    check_value(gain, wanted);
}

static __global__ void read_bare(reading wanted)
{
    check_value(bare_gain, wanted);
}

static void launch(cudaStream_t stream, reading wanted)
{
    read_gain<<<1, 1, 0, stream>>>(wanted);
}

static void launch_bare(cudaStream_t stream, reading wanted)
{
    read_bare<<<1, 1, 0, stream>>>(wanted);
}

static void copy_bare(cudaStream_t stream, int value)
{
    check(cudaMemcpyToSymbolAsync(bare_gain, &value, sizeof value, 0, cudaMemcpyHostToDevice,
                                  stream));
}

static void unchanged_values(int threads, double seconds)
{
    copy_bare(streams[0], -1);
    finish();
    const int calls = threads == 1 ? 200 : 100;
    compare("values unchanged", threads, seconds,
            on_streams("bare launch", calls,
                       [](cudaStream_t stream, int) { launch_bare(stream, expect(-1)); }),
            on_streams("scope and launch", calls, [](cudaStream_t stream, int) {
                const cuonce_guard guard(&filter, stream);
                check(guard.status());
                launch(stream, expect(-1));
            }));
}

static void new_values(int threads, double seconds)
{
    static std::mutex mutex;
    static cudaEvent_t done;
    check(cudaEventCreateWithFlags(&done, cudaEventDisableTiming));
    const int calls = threads == 1 ? 200 : 50;

    contender unsafe = on_streams("a copy before every launch (unsafe)", calls,
                                  [](cudaStream_t stream, int value) {
                                      copy_bare(stream, value);
                                      launch_bare(stream, {value, nullptr});
                                  });
    contender waiting =
        on_streams("mutex and host wait on an event", calls, [](cudaStream_t stream, int value) {
            const std::lock_guard<std::mutex> lock(mutex);
            check(cudaEventSynchronize(done));
            copy_bare(stream, value);
            launch_bare(stream, expect(value));
            check(cudaEventRecord(done, stream));
        });
    contender with =
        on_streams("cuonce_begin_with and launch", calls, [](cudaStream_t stream, int value) {
            const cuonce_guard guard(&filter, stream, {CUONCE_WITH(gain, &value, sizeof value)});
            check(guard.status());
            launch(stream, expect(value));
        });
    contender put = on_streams("cuonce_begin_exclusive, CUONCE_PUT and launch", calls,
                               [](cudaStream_t stream, int value) {
                                   cuonce_guard guard(&filter, stream, cuonce_guard::exclusive);
                                   check(guard.status());
                                   check(CUONCE_PUT(guard.scope(), gain, &value, sizeof value));
                                   launch(stream, expect(value));
                               });
    printf("a new value for each launch; ");
    race(threads, seconds, {&unsafe, &waiting, &with, &put});
    check(cudaEventDestroy(done));

    if (threads == 1) {
        print_ratio("begin_with / unsafe copy", with, unsafe);
        print_ratio("begin_exclusive and put / unsafe copy", put, unsafe);
    } else {
        print_ratio("begin_with / mutex and host wait", with, waiting);
        print_ratio("begin_exclusive and put / mutex and host wait", put, waiting);
    }
    check_readings();
}

int main()
{
    if (!have_gpu())
        return 0;
    create_streams(16);
    unchanged_values(1, 0.4);
    new_values(1, 0.8);
    unchanged_values(16, 0.8);
    new_values(16, 1.2);
    return verdict(launch);
}
