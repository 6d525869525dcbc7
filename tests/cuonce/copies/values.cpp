/* Per-thread symbols: whose bytes a launch reads. */
#include "scenarios.h"

#include "tests/support/random.h"

#include <algorithm>
#include <cstring>

static void one_thread()
{
    cudaStream_t stream = new_stream();
    IS(read_back(job_text), "initial");
    IS(reading(job_text).launch_unseen(stream).text(stream), "initial");
    copy(job_text, "AB", 1);
    IS(reading(job_text).launch_unseen(nullptr).text(nullptr), "iABtial");
    copy_async(job_text, "CCCCCCC", stream);
    copy_async(job_text, "d", stream, 6);
    IS(reading(job_text).launch_unseen(stream).text(stream), "CCCCCCd");
    IS(seen(job_text, stream), "CCCCCCd");
    IS(read_back(job_text), "CCCCCCd");
}

static void overwrite_between(const variable &what, const char *expected)
{
    copy(what, "AAAAAAA");
    in_new_thread([&] { copy(what, "BBBBBBB"); });
    IS(seen(what), expected);
}

static void two_threads()
{
    overwrite_between(foreign_text, "BBBBBBB");
    overwrite_between(job_text, "AAAAAAA");
    worker other;
    cudaStream_t stream = new_stream();
    other([&] { copy_async(job_text, "CCCCCCC", stream); });
    for (int i = 0; i < 2; i++) {
        IS(seen(job_text), "AAAAAAA");
        other([&] { IS(seen(job_text, stream), "CCCCCCC"); });
    }
}

static void partial_writes()
{
    worker other;
    copy(job_text, "AAA", 1);
    other([] { copy(job_text, "BBB", 3); });
    IS(seen(job_text), "iAAABBl");
    other([] { IS(seen(job_text), "iAABBBl"); });
    copy(job_text, "a", 5);
    copy(job_text, "a", 0);
    other([] { IS(seen(job_text), "aAABBBl"); });
    other([] { copy(job_text, "bbbbbbb"); });
    IS(seen(job_text), "aAAAbab");
}

static void equal_bytes_are_owned()
{
    copy(job_text, "init");
    in_new_thread([] { copy(job_text, "BBBBBBB"); });
    IS(seen(job_text), "initBBB");
}

/* Sending a thread's bytes again does not make it the last writer. */
static void last_writer()
{
    worker reader;
    reader([] { IS(seen(job_text), "initial"); });
    copy(job_text, "AAAAA");
    in_new_thread([] { copy(job_text, "BB", 1); });
    IS(seen(job_text), "AAAAAal");
    reader([] { IS(seen(job_text), "ABBAAal"); });
    copy(job_text, "AAAAA");
    reader([] { IS(seen(job_text), "AAAAAal"); });
}

/* The C library gives a new thread the stack, and so the identity, of one that has exited. */
static void successors()
{
    in_new_thread([] { copy(job_text, "BBBBBBB"); });
    copy(job_text, "AAA");
    in_new_thread([] { IS(seen(job_text), "AAABBBB"); });
    in_new_thread([] {
        copy(job_text, "C", 4);
        IS(seen(job_text), "AAABCBB");
    });
    IS(seen(job_text), "AAABCBB");
}

static void in_destructor()
{
    struct farewell {
        ~farewell()
        {
            in_new_thread([] { copy(job_text, "CCCCCCC"); });
            copy(job_text, "b", 3);
            IS(seen(job_text), "BBBbCCC");
        }
    };
    in_new_thread([] {
        static thread_local const farewell last;
        copy(job_text, "BBB");
    });
    IS(seen(job_text), "CCCbCCC");
}

static void several_symbols()
{
    copy(job_text, "AAAAAAA");
    copy(each_in_threaded, "aaaaaaa");
    in_new_thread([] {
        copy(option_text, "BBBBBBB");
        copy(each_in_default_stream, "bbbbbbb");
        copy(job_text, "CCCCCCC");
        IS(seen(each_in_threaded), "aaaaaaa");
    });
    IS(seen(option_text), "BBBBBBB");
    IS(seen(job_text), "AAAAAAA");
    IS(seen(each_in_threaded), "aaaaaaa");
    IS(seen(each_in_default_stream, cudaStreamLegacy), "bbbbbbb");
}

static void by_extern()
{
    IS(seen(*job_by_extern), "initial");
    overwrite_between(*job_by_extern, "AAAAAAA");
    in_new_thread([] { copy(job_text, "CCCCCCC"); });
    IS(seen(*job_by_extern), "AAAAAAA");
}

/* Three threads write ranges of all sizes, and each launch is compared with the rule itself. */
static void scattered_writes()
{
    using bytes = std::vector<unsigned char>;
    constexpr int unwritten = -1;
    worker threads[3];
    std::vector<std::vector<int>> own(3, std::vector<int>(SHEET_SIZE, unwritten));
    bytes latest(SHEET_SIZE), found(SHEET_SIZE);
    unsigned char *const out = new_buffer(SHEET_SIZE);
    struct random numbers = {1};
    const auto below = [&](uint64_t bound) { return random_below(&numbers, bound); };
    for (int step = 1; step < 200; step++) {
        const size_t writer = below(3), reader = below(3);
        const size_t size = 1 + below(step % 40 == 0 ? SHEET_SIZE : step % 2 ? 9 : 900);
        const size_t offset = below(SHEET_SIZE - size + 1);
        std::fill_n(&latest[offset], size, step);
        std::fill_n(&own[writer][offset], size, step);
        threads[writer](
            [&] { CUDA(cudaMemcpyToSymbol(sheet_bytes.symbol, &latest[offset], size, offset)); });
        if (step % 3 != 0)
            continue;
        threads[reader]([&] {
            sheet_bytes.launch({out, sheet_bytes.symbol, SHEET_SIZE, 0}, nullptr);
            fetch(found.data(), out, SHEET_SIZE, nullptr);
        });
        for (size_t i = 0; i < SHEET_SIZE; i++)
            CHECK(found[i] == (own[reader][i] == unwritten ? latest[i] : own[reader][i]));
    }
}

static void reads_back()
{
    worker other;
    cudaStream_t stream = new_stream();
    unsigned char *const on_device = new_buffer(TEXT_SIZE);
    char letters[TEXT_SIZE] = "-------", *pinned;
    CUDA(cudaMallocHost(reinterpret_cast<void **>(&pinned), TEXT_SIZE));
    const auto overwrite = [&] { other([] { copy(job_text, "BBBB", 2); }); };
    copy(job_text, "AAAA");
    overwrite();
    IS(read_back(job_text), "AAAABBl");
    other([] { IS(read_back(job_text), "AABBBBl"); });

    CUDA(cudaMemcpyFromSymbol(letters + 1, job_text.symbol, 3, 2, cudaMemcpyDefault));
    IS(letters, "-AAB---");

    /* These are still waiting when the other thread copies. */
    delay(stream);
    CUDA(cudaMemcpyFromSymbolAsync(on_device, job_text.symbol, TEXT_SIZE, 0,
                                   cudaMemcpyDeviceToDevice, stream));
    CUDA(cudaMemcpyFromSymbolAsync(pinned, job_text.symbol, TEXT_SIZE, 0, cudaMemcpyDeviceToHost,
                                   stream));
    overwrite();
    fetch(letters, on_device, TEXT_SIZE, stream);
    IS(letters, "AAAABBl");
    IS(pinned, "AAAABBl");
}

static void launch_forms()
{
    reading result(job_text);
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3(1);
    config.blockDim = dim3(32);
    const std::function<cudaError_t()> forms[] = {
        [&] { return cudaLaunchKernel(job_text.kernel, 1, 32, result.arguments(), 0, nullptr); },
        [&] { return cudaLaunchKernelExC(&config, job_text.kernel, result.arguments()); },
        [&] {
            return cudaLaunchCooperativeKernel(job_text.kernel, 1, 32, result.arguments(), 0,
                                               nullptr);
        }};
    std::string mine = "AAAAAAA";
    for (const auto &launch : forms) {
        mine[0]++;
        copy(job_text, mine.c_str());
        in_new_thread([] { copy(job_text, "bbbbbbb"); });
        CUDA(launch());
        IS(result.text(nullptr), mine);
    }
}

static void value_for_each(const std::function<void(int)> &enter)
{
    worker other;
    enter(0);
    copy(job_text, "AAAAAAA");
    enter(1);
    IS(seen(job_text), "initial");
    copy(job_text, "aaa");
    other([&] {
        enter(1);
        copy(job_text, "bbbbb");
        enter(0);
        IS(seen(job_text), "AAAAAAA");
        copy(job_text, "BBBBBBB");
    });
    IS(seen(job_text), "aaabbal");
    enter(0);
    IS(seen(job_text), "AAAAAAA");
}

static void two_contexts()
{
    CUDA(cudaFree(nullptr));
    CUcontext contexts[] = {current_context(), create_context()};
    value_for_each([&](int index) { make_current(contexts[index]); });
    destroy_context(contexts[1]);
    create_context();
    IS(seen(job_text), "initial");
}

static void two_gpus()
{
    value_for_each([](int index) { CUDA(cudaSetDevice(index)); });
}

static void after_reset()
{
    worker other;
    copy(job_text, "AAAAAAA");
    other([] { copy(job_text, "BBBBBBB"); });
    CUDA(cudaDeviceReset());
    IS(seen(job_text), "initial");
    other([] { copy(job_text, "bb"); });
    copy(job_text, "a", 1);
    IS(seen(job_text), "baitial");
    other([] { IS(read_back(job_text), "bbitial"); });
}

static void green_context()
{
    copy(job_text, "AAAA");
    in_new_thread([] { copy(job_text, "BBBBBBB"); });
    CUcontext primary = current_context();
    CUgreenCtx green = create_green_context();
    cudaStream_t stream = new_stream();
    copy_async(job_text, "a", stream, 4);
    IS(seen(job_text, stream), "AAAAaBB");
    CUDA(cudaStreamDestroy(stream));
    destroy_green_context(green);
    make_current(primary);
    in_new_thread([] { copy(job_text, "CCCCCCC"); });
    IS(seen(job_text), "AAAAaCC");
}

static void foreign_stream()
{
    need_cuda(13000, "a launch on another context's stream");
    copy(job_text, "AAAAAAA");
    in_new_thread([] { copy(job_text, "BBBBBBB"); });
    cudaStream_t stream = new_stream();
    reading result(job_text);
    CUcontext primary = current_context();
    create_context();
    copy(job_text, "CCCCCCC");
    result.launch(stream);
    IS(seen(job_text), "CCCCCCC");
    make_current(primary);
    IS(result.text(stream), "AAAAAAA");
}

static void replay_in_two_threads(cudaGraphExec_t graph, const reading &result, worker &other)
{
    const auto replay = [&] {
        CUDA(cudaGraphLaunch(graph, nullptr));
        return result.text(nullptr);
    };
    IS(replay(), "AAAAAAA");
    other([&] { IS(replay(), "BBBBBBB"); });
    copy(job_text, "aaa");
    other([&] { IS(replay(), "BBBBBBB"); });
    IS(replay(), "aaaAAAA");
    CUDA(cudaGraphExecDestroy(graph));
}

static void captured()
{
    worker other;
    reading result(job_text);
    copy(job_text, "AAAAAAA");
    other([] { copy(job_text, "BBBBBBB"); });
    cudaGraphExec_t graph = result.capture();
    CUDA(cudaDeviceSynchronize());
    IS(reading(job_text).launch_unseen(nullptr).text(nullptr), "BBBBBBB");
    replay_in_two_threads(graph, result, other);
}

static void added_by_hand()
{
    worker other;
    reading result(job_text);
    const cudaKernelNodeParams kernel = result.node();
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t executable;
    CUDA(cudaGraphCreate(&graph, 0));
    CUDA(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    CUDA(cudaGraphDestroy(graph));
    copy(job_text, "AAAAAAA");
    other([] { copy(job_text, "BBBBBBB"); });
    replay_in_two_threads(executable, result, other);
}

static void default_streams()
{
    const variable &each = each_in_default_stream;
    reading result(each), replayed(each);
    cudaGraphExec_t graph = replayed.capture();
    worker other;
    for (const bool waits : {true, false}) {
        const auto overwrite = [&] {
            other([&] { copy_on_default_stream(each, "BBBBBBB", waits); });
        };
        const char (&mine)[TEXT_SIZE] = waits ? "AAAAAAA" : "aaaaaaa";
        char letters[TEXT_SIZE];
        copy_on_default_stream(each, mine, waits);
        overwrite();
        reading slow(each, A_WHILE / 4);
        slow.launch(nullptr);
        overwrite();
        replay_on_default_stream(graph);
        overwrite();
        read_on_default_stream(letters, each, waits);
        IS(letters, mine);
        IS(slow.text(cudaStreamPerThread), mine);
        IS(replayed.text(cudaStreamPerThread), mine);
        other([&] { IS(result.launch(nullptr).text(cudaStreamPerThread), "BBBBBBB"); });
    }
    CUDA(cudaGraphExecDestroy(graph));
}

/* Each has a way of its own: the legacy stream, its default stream or another; waiting or not. */
static void busy_worker(int index)
{
    enum { ROUNDS = 100, LAUNCHES = 2 };
    cudaStream_t stream = index == 0 ? nullptr : index < 3 ? cudaStreamPerThread : new_stream();
    char expected[ROUNDS * LAUNCHES][TEXT_SIZE], found[ROUNDS * LAUNCHES][TEXT_SIZE];
    unsigned char *const out = new_buffer(sizeof found);
    for (int i = 0; i < ROUNDS * LAUNCHES; i++) {
        snprintf(expected[i], TEXT_SIZE, "%c%06d", 'A' + index, i / LAUNCHES);
        if (i % LAUNCHES == 0 && index % 2)
            copy(job_text, expected[i]);
        else if (i % LAUNCHES == 0)
            copy_async(job_text, expected[i], stream);
        std::this_thread::yield();
        job_text.launch(
            {out + static_cast<size_t>(i) * sizeof *found, job_text.symbol, TEXT_SIZE, 20000},
            stream);
    }
    CUDA(cudaGetLastError());
    fetch(found, out, sizeof found, stream);
    CHECK(memcmp(found, expected, sizeof found) == 0);
}

std::vector<scenario> value_scenarios()
{
    std::vector<scenario> rows = {
        {"one thread alone gets CUDA's values from a per-thread symbol, in unseen launches too",
         BOTH, one_thread},
        {"two threads each read their own copy to a per-thread symbol, but not to a plain one",
         BOTH | REAL_WITH_RDC, two_threads},
        {"a thread keeps the bytes of a per-thread symbol that it wrote, and gets others' for the "
         "rest",
         BOTH, partial_writes},
        {"a copy that changes no byte of a per-thread symbol still makes them the thread's own",
         STANDIN, equal_bytes_are_owned},
        {"a thread that never wrote a per-thread symbol reads the last writer's bytes, not the "
         "last launcher's",
         BOTH, last_writer},
        {"an exited thread's bytes of a per-thread symbol stay, and are not a new thread's own",
         BOTH, successors},
        {"a thread_local object's destructor still has its thread's bytes of a per-thread symbol",
         STANDIN, in_destructor},
        {"per-thread symbols are independent, also two of one name in two files", BOTH,
         several_symbols},
        {"three threads' scattered writes to a per-thread symbol of 40 KB are read by the rule",
         BOTH, scattered_writes},
        {"cudaMemcpyFromSymbol of a per-thread symbol gives what the thread's launch would read",
         BOTH, reads_back},
        {"cudaLaunchKernel and its Ex and cooperative forms read the thread's bytes of a "
         "per-thread symbol",
         BOTH, launch_forms},
        {"a per-thread symbol has its own bytes in each context, and none from a destroyed one",
         BOTH, two_contexts},
        {"a per-thread symbol has its own bytes on each GPU", STANDIN | TWO_GPUS, two_gpus},
        {"a reset gives a per-thread symbol its initialiser again, in every thread", BOTH,
         after_reset},
        {"a green context shares its primary's bytes of a per-thread symbol", BOTH, green_context},
        {"a launch on another context's stream reads that context's bytes of a per-thread symbol",
         BOTH, foreign_stream},
        {"a captured launch sends no per-thread bytes, and a replay reads the replaying thread's",
         BOTH | REAL_WITH_RDC, captured},
        {"a kernel node that was added by hand reads the replaying thread's per-thread bytes", BOTH,
         added_by_hand},
        {"a per-thread symbol works in a file with a per-thread default stream", BOTH,
         default_streams},
        {"eight threads that copy to a per-thread symbol and launch never read a foreign value",
         BOTH | REAL_WITH_RDC, [] { in_threads(8, busy_worker); }},
    };
    if (job_by_extern)
        rows.push_back({"a file without cuonce.h shares a per-thread symbol by extern",
                        BOTH | REAL_WITH_RDC, by_extern});
    return rows;
}
