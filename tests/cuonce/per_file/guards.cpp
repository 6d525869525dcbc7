/* A guard in a std::optional or a std::unique_ptr belongs to the file that makes it. */
#include "tests/cuonce/fixture/gain.h"
#include "tests/cuonce/fixture/lazy.h"

extern held_guard_fn *const in_per_thread_guard;

static bool reads_gain(const file &copies, int expected)
{
    return got_gain(start_read(&copies.gain, nullptr, 0), expected, nullptr);
}

template <holder How> static void own_file()
{
    OK(lazy_a.in_held_guard(
        How, [] { CHECK(reads_gain(lazy_a.copies, 7) && reads_gain(lazy_b.copies, 0)); }));
    OK(lazy_b.in_held_guard(How,
                            [] { CHECK(reads_gain(lazy_b.copies, 7) && reads_gain(file_a, 0)); }));
    OK(in_held_guard(How, [] { CHECK(reads_gain(file_a, 7)); }));
}

/* Of the two default streams, only the legacy one is refused beside a blocking stream's capture. */
static void own_default_stream()
{
    cudaStream_t stream;
    warm_up();
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    for (const holder how : {IN_OPTIONAL, IN_UNIQUE_PTR}) {
        GIVES(CUONCE_CAPTURING, in_held_guard(how, [] {}));
        OK(in_per_thread_guard(how, [] {}));
    }
    CUDA(cudaGraphExecDestroy(finish_capture(stream, 0)));
}

static const scenario scenarios[] = {
    {"a guard in a std::optional covers its own file, or the whole group", BOTH,
     own_file<IN_OPTIONAL>},
    {"a guard from std::make_unique covers its own file, or the whole group", BOTH,
     own_file<IN_UNIQUE_PTR>},
    {"a guard that the standard library constructs is on its own file's default stream", BOTH,
     own_default_stream},
};
SCENARIO_MAIN(scenarios)
