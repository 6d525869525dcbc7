/* Per-thread symbols: when bytes are read and sent, and what waits for what. */
#include "scenarios.h"

#include <cstring>

static void behind_kernels()
{
    warm_up();
    cudaStream_t first = new_stream(), second = new_stream(), third = new_stream();
    reading slow(job_text, A_WHILE), slower(job_text, A_WHILE + A_WHILE / 4), next(job_text);
    copy(job_text, "AAAAAAA");
    slower.launch(first);
    slow.launch(second);
    copy_async(job_text, "aaaaaaa", third);
    CHECK(is_busy(first));
    IS(next.launch(third).text(third), "aaaaaaa");
    IS(slower.text(first), "AAAAAAA");
    IS(slow.text(second), "AAAAAAA");
}

static void behind_other_threads()
{
    warm_up();
    worker other;
    cudaStream_t mine = new_stream(), theirs = new_stream();
    reading first(job_text, A_WHILE / 2), second(job_text, A_WHILE / 2), third(job_text);
    copy(job_text, "AAAAAAA");
    first.launch(mine);
    other([&] {
        copy_async(job_text, "BBBBBBB", theirs);
        second.launch(theirs);
    });
    third.launch(mine);
    IS(first.text(mine), "AAAAAAA");
    IS(second.text(theirs), "BBBBBBB");
    IS(third.text(mine), "AAAAAAA");
}

static void behind_replay()
{
    reading slow(job_text, A_WHILE);
    cudaGraphExec_t graph = slow.capture();
    cudaStream_t stream = new_stream();
    copy(job_text, "AAAAAAA");
    CUDA(cudaGraphLaunch(graph, stream));
    in_new_thread([] { copy(job_text, "BBBBBBB"); });
    IS(slow.text(stream), "AAAAAAA");
    CUDA(cudaGraphExecDestroy(graph));
}

static void behind_first_launch()
{
    cudaStream_t stream = new_stream();
    reading slow(job_text, A_WHILE);
    slow.launch(stream);
    copy(job_text, "AAAAAAA");
    IS(slow.text(stream), "initial");
}

static void behind_the_departed()
{
    warm_up();
    reading on_destroyed(job_text, A_WHILE / 2), on_default(job_text, A_WHILE / 2);
    cudaStream_t stream = new_stream();
    copy(job_text, "AAAAAAA");
    on_destroyed.launch(stream);
    CUDA(cudaStreamDestroy(stream));
    in_new_thread([&] {
        copy_async(job_text, "BBBBBBB", cudaStreamPerThread);
        on_default.launch(cudaStreamPerThread);
    });
    IS(seen(job_text, new_stream()), "AAAAAAA");
    CUDA(cudaDeviceSynchronize());
    IS(on_destroyed.text(nullptr), "AAAAAAA");
    IS(on_default.text(nullptr), "BBBBBBB");
}

static void launch_follows_copy()
{
    warm_up();
    cudaStream_t slow = new_stream(), fast = new_stream(), third = new_stream();
    reading result(job_text);
    delay(slow);
    copy_async(job_text, "AAAAAAA", slow);
    copy_async(job_text, "aa", fast);
    IS(result.launch(third).text(third), "aaAAAAA");
    IS(seen(job_text), "aaAAAAA");
}

static bool copy_waits(const variable &to, const char *source)
{
    cudaEvent_t earlier;
    CUDA(cudaEventCreate(&earlier));
    foreign_text.launch({nullptr, foreign_text.symbol, 0, A_WHILE / 4}, nullptr);
    CUDA(cudaEventRecord(earlier, nullptr));
    copy(to, source);
    const bool waited = cudaEventQuery(earlier) == cudaSuccess;
    CUDA(cudaDeviceSynchronize());
    return waited;
}

static void waits_as_cuda()
{
    warm_up();
    char *pinned;
    CUDA(cudaMallocHost(reinterpret_cast<void **>(&pinned), TEXT_SIZE));
    memcpy(pinned, "AAAAAAA", TEXT_SIZE);
    CHECK(copy_waits(foreign_text, pinned) && copy_waits(job_text, pinned));
    cudaStream_t stream = new_stream();
    IS(reading(job_text).launch_unseen(stream).text(stream), "AAAAAAA");
    CHECK(!copy_waits(foreign_text, "aaaaaaa") || copy_waits(job_text, "aaaaaaa"));
}

static void pageable_source()
{
    warm_up();
    cudaStream_t stream = new_stream();
    reading first(job_text), second(job_text);
    char source[TEXT_SIZE] = "AAAAAAA";
    copy(job_text, "warm-up");
    delay(stream);
    copy_async(job_text, source, stream);
    first.launch(stream);
    memset(source, 'a', TEXT_SIZE - 1);
    copy_async(job_text, source, stream);
    second.launch(stream);
    memset(source, '-', TEXT_SIZE - 1);
    CHECK(is_busy(stream));
    IS(first.text(stream), "AAAAAAA");
    IS(second.text(stream), "aaaaaaa");
}

enum memory { IN_DEVICE, PINNED, REGISTERED, MANAGED };

static void *allocate(memory kind)
{
    alignas(4096) static char page[4096];
    void *source = page;
    CUDA(kind == IN_DEVICE    ? cudaMalloc(&source, TEXT_SIZE)
         : kind == PINNED     ? cudaMallocHost(&source, TEXT_SIZE)
         : kind == REGISTERED ? cudaHostRegister(page, sizeof page, 0)
                              : cudaMallocManaged(&source, TEXT_SIZE));
    return source;
}

/* Earlier work in `producer` writes the source, and later work overwrites it. */
static void copy_late_source(void *source, cudaMemcpyKind direction, cudaStream_t producer,
                             cudaStream_t stream, char letter)
{
    unsigned char *const staged = new_buffer(TEXT_SIZE);
    const auto produce = [&](char with, cudaStream_t in) {
        CUDA(cudaMemsetAsync(staged, with, TEXT_SIZE, in));
        CUDA(cudaMemcpyAsync(source, staged, TEXT_SIZE, cudaMemcpyDefault, in));
    };
    foreign_text.launch({nullptr, foreign_text.symbol, 0, A_WHILE / 8}, producer);
    produce(letter, producer);
    CUDA(stream ? cudaMemcpyToSymbolAsync(job_text.symbol, source, 4, 1, direction, stream)
                : cudaMemcpyToSymbol(job_text.symbol, source, 4, 1, direction));
    produce('-', stream);
    in_new_thread([] { copy(job_text, "bbbbbbb"); });
    IS(seen(job_text, stream), "b" + std::string(4, letter) + "bb");
}

template <memory kind> static void late_source()
{
    warm_up();
    void *const source = allocate(kind);
    const cudaMemcpyKind direction =
        kind == IN_DEVICE ? cudaMemcpyDeviceToDevice : cudaMemcpyHostToDevice;
    cudaStream_t stream = new_stream(), blocking;
    CUDA(cudaStreamCreate(&blocking));
    copy_late_source(source, direction, stream, stream, 'A');
    copy_late_source(source, cudaMemcpyDefault, nullptr, blocking, 'B');
    copy_late_source(source, direction, blocking, nullptr, 'C');
}

static void untouchable_managed_memory()
{
    standin_set_concurrent_managed_access(false);
    char *const managed = static_cast<char *>(allocate(MANAGED));
    memcpy(managed, "AAAAAAA", TEXT_SIZE);
    cudaStream_t stream = new_stream(), elsewhere = new_stream();
    foreign_text.launch({nullptr, foreign_text.symbol, 0, A_WHILE}, elsewhere);
    CUDA(cudaMemcpyToSymbolAsync(job_text.symbol, managed, 4, 0, cudaMemcpyDefault, stream));
    foreign_text.launch({nullptr, foreign_text.symbol, 0, A_WHILE}, elsewhere);
    CUDA(cudaMemcpyFromSymbol(managed, job_text.symbol, TEXT_SIZE, 0, cudaMemcpyDefault));
    CUDA(cudaDeviceSynchronize());
    IS(managed, "AAAAial");
}

static void sends_only_when_needed()
{
    worker other;
    const auto copies_of_a_launch = [](const char *expected) {
        cudaStream_t stream = new_stream();
        const uint64_t before = standin_sent().copies;
        IS(seen(job_text, stream), expected);
        return standin_sent().copies - before;
    };
    if (job_by_extern) /* the module has the groups too, which a first launch sends */
        warm_up();
    CHECK(copies_of_a_launch("initial") == 0);
    copy(job_text, "AAAAAAA");
    CHECK(copies_of_a_launch("AAAAAAA") == 0);
    other([&] { CHECK(copies_of_a_launch("AAAAAAA") == 0); });
    CHECK(copies_of_a_launch("AAAAAAA") == 0);
    other([] { copy(job_text, "BBBBBBB"); });
    other([&] { CHECK(copies_of_a_launch("BBBBBBB") == 0); });
    CHECK(copies_of_a_launch("AAAAAAA") == 1);
    CHECK(copies_of_a_launch("AAAAAAA") == 0);
}

static void kernels_side_by_side()
{
    warm_up();
    worker other;
    cudaStream_t mine = new_stream(), theirs = new_stream();
    reading slow(job_text, LONG_RUN), quick(job_text);
    copy(job_text, "AAAAAAA");
    slow.launch(mine);
    other([&] { IS(quick.launch(theirs).text(theirs), "AAAAAAA"); });
    CHECK(is_busy(mine));
    IS(slow.text(mine), "AAAAAAA");
}

static void launches_side_by_side()
{
    worker other;
    cudaStream_t mine = new_stream(), theirs = new_stream();
    copy(job_text, "AAAAAAA");
    IS(seen(job_text, mine), "AAAAAAA");
    const auto launch = [&] { other([&] { IS(seen(job_text, theirs), "AAAAAAA"); }); };
    launch();
    standin_hold("cudaLaunchKernel");
    std::thread stuck(launch);
    standin_wait_until_held();
    IS(seen(job_text, mine), "AAAAAAA");
    standin_let_go();
    stuck.join();
}

/* The launch has its bytes and is on its way to CUDA, when another thread copies. */
static void no_overtaking()
{
    std::thread stuck([] {
        copy(job_text, "BBBBBBB");
        standin_hold("cudaLaunchKernel");
        IS(seen(job_text, new_stream()), "BBBBBBB");
    });
    standin_wait_until_held();
    task copier;
    start_task(&copier, [] { copy(job_text, "CCCCCCC"); });
    sleeps_for(&copier, 20);
    standin_let_go();
    join(copier.thread);
    stuck.join();
}

static void unrelated_kernel()
{
    warm_up();
    cudaStream_t busy = new_stream(), stream = new_stream();
    reading result(job_text);
    delay(busy);
    copy_async(job_text, "AAAAAAA", stream);
    IS(result.launch(stream).text(stream), "AAAAAAA");
    CHECK(is_busy(busy));
}

static void beside_a_capture()
{
    cudaStream_t capturing = new_stream(), stream = new_stream();
    reading captured(job_text), result(job_text);
    char *const pinned = static_cast<char *>(allocate(PINNED));
    memcpy(pinned, "BBBBBBB", TEXT_SIZE);
    CUDA(cudaStreamBeginCapture(capturing, cudaStreamCaptureModeGlobal));
    captured.launch(capturing);
    copy_async(job_text, "AAA", stream);
    in_new_thread([&] { copy_async(job_text, pinned, stream); });
    result.launch(stream);
    CUDA(cudaGraphExecDestroy(finish_capture(capturing, 1)));
    IS(result.text(stream), "AAABBBB");
}

std::vector<scenario> order_scenarios()
{
    std::vector<scenario> rows = {
        {"a copy to a per-thread symbol goes behind running kernels on other streams, and does not "
         "wait",
         BOTH | REAL_WITH_RDC, behind_kernels},
        {"a thread's bytes of a per-thread symbol are sent behind another thread's kernel", BOTH,
         behind_other_threads},
        {"a copy to a per-thread symbol goes behind a running graph", BOTH, behind_replay},
        {"the first copy to a per-thread symbol goes behind a kernel that reads the initialiser",
         BOTH, behind_first_launch},
        {"a per-thread symbol stays still for kernels whose stream or thread has gone", BOTH,
         behind_the_departed},
        {"copies to a per-thread symbol and a launch keep their order across three streams", BOTH,
         launch_follows_copy},
        {"the synchronous copy to a per-thread symbol waits wherever CUDA's does", BOTH,
         waits_as_cuda},
        {"an asynchronous copy to a per-thread symbol takes a pageable source at once, and does "
         "not wait",
         BOTH, pageable_source},
        {"a per-thread symbol takes a source in device memory after the stream's earlier work",
         BOTH, late_source<IN_DEVICE>},
        {"a per-thread symbol takes a pinned source after the stream's earlier work", BOTH,
         late_source<PINNED>},
        {"a per-thread symbol takes a registered source after the stream's earlier work", BOTH,
         late_source<REGISTERED>},
        {"a per-thread symbol takes a managed source after the stream's earlier work", BOTH,
         late_source<MANAGED>},
        {"a per-thread symbol is copied from and to managed memory that the host may not touch",
         STANDIN, untouchable_managed_memory},
        {"a launch sends per-thread bytes again only if another thread's came in between", STANDIN,
         sends_only_when_needed},
        {"kernels of two threads that only read a per-thread symbol run side by side", BOTH,
         kernels_side_by_side},
        {"a launch that reads a per-thread symbol does not wait for another thread's launch",
         STANDIN, launches_side_by_side},
        {"another thread's copy to a per-thread symbol cannot overtake a launch", STANDIN,
         no_overtaking},
        {"copies to a per-thread symbol on another stream leave a global capture intact", BOTH,
         beside_a_capture},
    };
    if (!job_by_extern) /* with -rdc, all files are one module */
        rows.push_back({"a copy to a per-thread symbol does not go behind another module's kernel",
                        BOTH, unrelated_kernel});
    return rows;
}
