/* Copies that fail: those that libcuonce refuses, and those that CUDA does. */
#include "scenarios.h"

#include <algorithm>
#include <cstring>

/* The call fails, as cudaGetLastError says too. Gives what it printed. */
static std::string refusal_of(const std::function<cudaError_t()> &call)
{
    divert_stderr();
    const cudaError_t error = call(), last = cudaGetLastError();
    stop_log();
    CHECK(error != cudaSuccess && last != cudaSuccess);
    SAYS("job");
    return log_text();
}

static bool names_the_symbol(const std::string &message)
{
    return message.rfind("cuonce: ", 0) == 0 && contains(message.c_str(), "refused") &&
           contains(message.c_str(), "job") &&
           std::count(message.begin(), message.end(), '\n') == 1;
}

static void address()
{
    void *found = nullptr;
    size_t size;
    const auto ask = [&] { return cudaGetSymbolAddress(&found, job_text.symbol); };
    CHECK(names_the_symbol(refusal_of(ask)) && !found);
    copy(job_text, "AAAAAAA");
    CHECK(refusal_of(ask).empty() && !found);
    CUDA(cudaGetSymbolSize(&size, job_text.symbol));
    CHECK(size == TEXT_SIZE);
    IS(seen(job_text), "AAAAAAA");
}

template <bool to_symbol> static void into_a_capture()
{
    cudaStream_t stream = new_stream();
    unsigned char *const buffer = new_buffer(TEXT_SIZE);
    copy(job_text, "AAA");
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    const std::string message = refusal_of([&] {
        return to_symbol ? cudaMemcpyToSymbolAsync(job_text.symbol, "BBBBBBB", TEXT_SIZE, 0,
                                                   cudaMemcpyDefault, stream)
                         : cudaMemcpyFromSymbolAsync(buffer, job_text.symbol, TEXT_SIZE, 0,
                                                     cudaMemcpyDefault, stream);
    });
    CHECK(names_the_symbol(message) && contains(message.c_str(), "capture"));

    /* A graph that lacked the copy would be wrong in silence. */
    cudaGraph_t graph;
    CHECK(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);
    cudaGetLastError();
    IS(seen(job_text, stream), "AAAtial");
}

static void copy_nodes()
{
    unsigned char *const buffer = new_buffer(TEXT_SIZE);
    const cudaMemcpyKind kind = cudaMemcpyDeviceToDevice;
    cudaGraph_t graph;
    cudaGraphNode_t to, from, added;
    cudaGraphExec_t executable;
    CUDA(cudaMemcpy(buffer, "BBBBBBB", TEXT_SIZE, cudaMemcpyHostToDevice));
    CUDA(cudaGraphCreate(&graph, 0));
    CUDA(cudaGraphAddMemcpyNodeToSymbol(&to, graph, nullptr, 0, foreign_text.symbol, buffer, 4, 0,
                                        kind));
    CUDA(cudaGraphAddMemcpyNodeFromSymbol(&from, graph, &to, 1, buffer, foreign_text.symbol, 4, 0,
                                          kind));
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    const void *const job = job_text.symbol;
    const std::function<cudaError_t()> calls[] = {
        [&] {
            return cudaGraphAddMemcpyNodeToSymbol(&added, graph, nullptr, 0, job, buffer, 4, 0,
                                                  kind);
        },
        [&] {
            return cudaGraphAddMemcpyNodeFromSymbol(&added, graph, nullptr, 0, buffer, job, 4, 0,
                                                    kind);
        },
        [&] { return cudaGraphMemcpyNodeSetParamsToSymbol(to, job, buffer, 4, 0, kind); },
        [&] { return cudaGraphMemcpyNodeSetParamsFromSymbol(from, buffer, job, 4, 0, kind); },
        [&] {
            return cudaGraphExecMemcpyNodeSetParamsToSymbol(executable, to, job, buffer, 4, 0,
                                                            kind);
        },
        [&] {
            return cudaGraphExecMemcpyNodeSetParamsFromSymbol(executable, from, buffer, job, 4, 0,
                                                              kind);
        }};
    for (const auto &call : calls) {
        const std::string message = refusal_of(call);
        CHECK(names_the_symbol(message) || (message.empty() && &call != calls));
    }
    size_t count;
    CUDA(cudaGraphGetNodes(graph, nullptr, &count));
    CHECK(count == 2);
    CUDA(cudaGraphLaunch(executable, nullptr));
    IS(seen(foreign_text), "BBBBial");
    IS(seen(job_text), "initial");
    CUDA(cudaGraphExecDestroy(executable));
    CUDA(cudaGraphDestroy(graph));
}

struct mistake {
    size_t size, offset;
    cudaMemcpyKind to_kind, from_kind;
    bool is_error;
};

/* What the four copies return, and what each leaves for cudaGetLastError. */
static std::vector<cudaError_t> errors_of(const variable &what, const mistake &m)
{
    char letters[2 * TEXT_SIZE] = "XXXXXXXXXXXXXXX";
    const std::vector<cudaError_t> errors = {
        cudaMemcpyToSymbol(what.symbol, letters, m.size, m.offset, m.to_kind),
        cudaGetLastError(),
        cudaMemcpyToSymbolAsync(what.symbol, letters, m.size, m.offset, m.to_kind),
        cudaGetLastError(),
        cudaMemcpyFromSymbol(letters, what.symbol, m.size, m.offset, m.from_kind),
        cudaGetLastError(),
        cudaMemcpyFromSymbolAsync(letters, what.symbol, m.size, m.offset, m.from_kind),
        cudaGetLastError()};
    CUDA(cudaDeviceSynchronize());
    IS(letters, "XXXXXXXXXXXXXXX");
    return errors;
}

static void make_mistakes(const variable &what)
{
    const cudaMemcpyKind in = cudaMemcpyHostToDevice, out = cudaMemcpyDeviceToHost;
    const mistake mistakes[] = {{4, 0, out, in, true},
                                {4, 0, cudaMemcpyHostToHost, cudaMemcpyHostToHost, true},
                                {TEXT_SIZE + 1, 0, out, in, true},
                                {0, 0, in, out, false},
                                {0, TEXT_SIZE, in, out, false}};
    for (const mistake &m : mistakes) {
        const std::vector<cudaError_t> expected = errors_of(foreign_text, m);
        CHECK((expected[0] != cudaSuccess) == m.is_error);
        CHECK(errors_of(what, m) == expected);
    }

    /* CUDA's asynchronous copies may let these through, so all four must do as its first does. */
    const mistake overruns[] = {{TEXT_SIZE + 1, 0, in, out, true},
                                {2, TEXT_SIZE - 1, in, out, true},
                                {1, TEXT_SIZE, in, out, true},
                                {2, SIZE_MAX, in, out, true}};
    for (const mistake &m : overruns) {
        const cudaError_t expected =
            cudaMemcpyToSymbol(foreign_text.symbol, "XXXXXXXXXXXXXXX", m.size, m.offset);
        CHECK(expected != cudaSuccess && cudaGetLastError() == expected);
        CHECK(errors_of(what, m) == std::vector<cudaError_t>(8, expected));
    }
}

static void mistakes_per_thread()
{
    copy(job_text, "AA");
    make_mistakes(job_text);
    IS(seen(job_text), "AAitial");
    in_new_thread([] { copy(job_text, "BBBBBBB"); });
    IS(seen(job_text), "AABBBBB");
}

static void mistakes_in_groups()
{
    for (const constant &kind : constants) {
        make_mistakes(kind.text);
        IS(seen(kind.text), kind.value);
    }
}

static void null_memory()
{
    const auto errors = [](const variable &what) {
        return std::vector<cudaError_t>{cudaMemcpyToSymbol(what.symbol, nullptr, 4),
                                        cudaMemcpyFromSymbol(nullptr, what.symbol, 4),
                                        cudaGetLastError()};
    };
    const std::vector<cudaError_t> expected = errors(foreign_text);
    CHECK(expected[0] != cudaSuccess && expected[1] != cudaSuccess);
    CHECK(errors(job_text) == expected && errors(constants[FILLED].text) == expected);
    IS(seen(job_text), "initial");
}

static void pending_error_stays()
{
    reading result(job_text);
    const cudaError_t pending = cudaSetDevice(-1);
    copy(constants[FILLED].text, "OWN");
    copy(job_text, "AAAAAAA");
    in_new_thread([] { copy(job_text, "BBBBBBB"); });
    CUDA(cudaLaunchKernel(job_text.kernel, 1, 32, result.arguments(), 0, nullptr));
    IS(read_back(job_text), "AAAAAAA");
    CHECK(pending != cudaSuccess && cudaGetLastError() == pending);
    IS(result.text(nullptr), "AAAAAAA");
}

static void failed_launch()
{
    worker other;
    reading result(job_text);
    copy(job_text, "AAAAAAA");
    other([] { copy(job_text, "BBBBBBB"); });
    const cudaError_t expected =
        cudaLaunchKernel(foreign_text.kernel, 1, 4096, result.arguments(), 0, nullptr);
    CHECK(expected != cudaSuccess && cudaGetLastError() == expected);
    CHECK(cudaLaunchKernel(job_text.kernel, 1, 4096, result.arguments(), 0, nullptr) == expected);
    CHECK(cudaGetLastError() == expected);
    other([] { IS(seen(job_text), "BBBBBBB"); });
    IS(seen(job_text), "AAAAAAA");
}

/* Each CUDA call of a copy fails in turn, beside another thread's running kernel. */
static void failing_cuda(bool from_device)
{
    worker other;
    for (long nth = 1;; nth++) {
        cudaStream_t mine = new_stream(), theirs = new_stream();
        unsigned char *const on_device = new_buffer(4);
        CUDA(cudaMemcpy(on_device, "AAAA", 4, cudaMemcpyHostToDevice));
        CUDA(cudaDeviceSynchronize());
        const void *const source = from_device ? static_cast<const void *>(on_device) : "AAAA";
        reading slow(job_text, A_WHILE);
        other([&] {
            copy(job_text, "BBBBBBB");
            slow.launch(theirs);
        });
        divert_stderr();
        standin_fail(nullptr, nth, cudaErrorMemoryAllocation);
        const cudaError_t error =
            cudaMemcpyToSymbolAsync(job_text.symbol, source, 4, 0, cudaMemcpyDefault, mine);
        const bool failed = standin_failed();
        stop_log();
        CHECK((error != cudaSuccess) == (cudaGetLastError() != cudaSuccess));
        CHECK(failed || (error == cudaSuccess && nth > 1));
        const std::string found = seen(job_text, mine);
        CHECK(found == "AAAABBB" || (error != cudaSuccess && found == "BBBBBBB"));
        IS(slow.text(theirs), "BBBBBBB");
        other([] { IS(seen(job_text), "BBBBBBB"); });
        CUDA(cudaMemcpyToSymbolAsync(job_text.symbol, source, 4, 0, cudaMemcpyDefault, mine));
        IS(seen(job_text, mine), "AAAABBB");
        CUDA(cudaDeviceReset());
        if (!failed)
            return;
    }
}

static void no_gpu()
{
    divert_stderr();
    const cudaError_t expected = cudaMemcpyToSymbol(foreign_text.symbol, "A", 1),
                      errors[] = {cudaMemcpyToSymbol(job_text.symbol, "A", 1),
                                  cudaMemcpyToSymbol(constants[FILLED].text.symbol, "A", 1),
                                  cudaDeviceSynchronize()};
    stop_log();
    for (const cudaError_t error : errors)
        CHECK(error != cudaSuccess && error == expected);
}

std::vector<scenario> refusal_scenarios()
{
    return {
        {"the address of a per-thread symbol is refused, and stderr says so once", BOTH, address},
        {"a captured copy to a per-thread symbol is refused, and invalidates the capture", BOTH,
         into_a_capture<true>},
        {"a captured copy from a per-thread symbol is refused, and invalidates the capture", BOTH,
         into_a_capture<false>},
        {"all six ways to give a graph a copy node of a per-thread symbol are refused", BOTH,
         copy_nodes},
        {"a bad size, offset or direction for a per-thread symbol gets CUDA's error, and changes "
         "nothing",
         BOTH, mistakes_per_thread},
        {"a bad size, offset or direction for a group's constant gets CUDA's error, and changes "
         "nothing",
         BOTH, mistakes_in_groups},
        {"a copy between a null pointer and a per-thread or bound symbol gets CUDA's error", BOTH,
         null_memory},
        {"copies to per-thread and bound symbols leave a pending error as it was", BOTH,
         pending_error_stays},
        {"a launch that CUDA refuses leaves each thread its bytes of a per-thread symbol", BOTH,
         failed_launch},
        {"any CUDA call may fail in a copy to a per-thread symbol, and no byte is wrong", STANDIN,
         [] { failing_cuda(false); }},
        {"any CUDA call may fail in a copy from the device to a per-thread symbol, and no byte is "
         "wrong",
         STANDIN, [] { failing_cuda(true); }},
        {"with no GPU, a copy to a per-thread or bound symbol gets CUDA's own error", HOST, no_gpu},
    };
}
