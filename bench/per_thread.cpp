/* Copies to a CUONCE_PER_THREAD symbol and launches that read it, beside the same calls in a binary
   with no seam. */
#include "plugin.h"
#include "seam/calls.h"
#include "streams.h"

#include <mutex>

static const copy_calls *plain, *ours;

/* Times call(calls, stream, value) with each binary's calls. */
template <class Call> static void in_both(const char *title, int threads, double seconds, Call call)
{
    const auto with = [call](const char *name, const copy_calls *calls) {
        return on_streams(name, 200, [call, calls](cudaStream_t stream, int value) {
            call(*calls, stream, value);
        });
    };
    compare(title, threads, seconds, with("plain CUDA", plain), with("with the seam", ours));
}

static void launches_alone(int threads, double seconds)
{
    plain->copy(7);
    ours->copy(7);
    finish();
    in_both(
        "launches alone", threads, seconds,
        [](const copy_calls &calls, cudaStream_t stream, int) { calls.launch(stream, expect(7)); });
}

static void tasks(const char *title, int launches)
{
    const auto task = [launches](const copy_calls &calls, cudaStream_t stream, int value) {
        calls.copy_async(stream, value);
        for (int i = 0; i < launches; i++)
            calls.launch_for_20_us(stream, expect(value));
        check(cudaStreamSynchronize(stream));
    };
    std::mutex mutex;
    compare(title, 8, 1.2,
            on_streams("plain CUDA, under a mutex", 20,
                       [&](cudaStream_t stream, int value) {
                           const std::lock_guard<std::mutex> lock(mutex);
                           task(*plain, stream, value);
                       }),
            on_streams("CUONCE_PER_THREAD", 20,
                       [&](cudaStream_t stream, int value) { task(*ours, stream, value); }));
}

int main()
{
    if (!have_gpu())
        return 0;
    create_streams(8);
    plain = &from_plugin<copy_calls>("seam_off.so", "per_thread");
    ours = &from_plugin<copy_calls>("seam_on.so", "per_thread");

    /* CUDA orders this form of the copy with the default stream. */
    in_both("a copy and a launch", 1, 0.5, [](const copy_calls &calls, cudaStream_t, int value) {
        calls.copy(value);
        calls.launch(nullptr, expect(value));
    });
    in_both("an asynchronous copy and a launch", 1, 0.5,
            [](const copy_calls &calls, cudaStream_t stream, int value) {
                calls.copy_async(stream, value);
                calls.launch(stream, expect(value));
            });
    launches_alone(1, 0.4);

    tasks("a copy, a kernel of 20 us and a wait", 1);
    tasks("a copy, five kernels of 20 us and a wait", 5);
    launches_alone(8, 0.8);

    in_both("a copy to a symbol that is not libcuonce's", 1, 0.5,
            [](const copy_calls &calls, cudaStream_t, int value) { calls.copy_to_other(value); });
    in_both("an asynchronous copy to that symbol", 1, 0.5,
            [](const copy_calls &calls, cudaStream_t stream, int value) {
                calls.copy_to_other_async(stream, value);
            });
    return verdict(ours->launch);
}
