/* Copies to and from symbols that are declared or bound, or are not libcuonce's at all. */
#include "scenarios.h"

static const constant &filled = constants[FILLED], &scoped_text = constants[SCOPED];

static void not_ours()
{
    CUDA(cudaFree(nullptr));
    const uint64_t calls = standin_calls ? standin_calls(nullptr) : 0;
    char letters[TEXT_SIZE];
    void *address;
    copy(neighbour_text, "AAAAAAA");
    copy_async(neighbour_text, "bb", nullptr, 2);
    CUDA(cudaMemcpyFromSymbolAsync(letters, neighbour_text.symbol, sizeof letters, 0,
                                   cudaMemcpyDeviceToHost));
    CUDA(cudaGetSymbolAddress(&address, neighbour_text.symbol));
    CUDA(cudaDeviceSynchronize());
    IS(read_back(neighbour_text), "AAbbAAA");
    CHECK(!standin_calls || standin_calls(nullptr) == calls + 6);
    IS(letters, "AAbbAAA");
    CHECK(fills_run == 0);
    IS(seen(neighbour_text), "AAbbAAA");
}

static void wait_in_main()
{
    CUDA(cudaDeviceSynchronize());
    CHECK(primary_is_active());
    cudaStream_t stream = new_stream();
    delay(stream);
    CUDA(cudaDeviceSynchronize());
    CHECK(!is_busy(stream));
}

/* On the stand-in each kind gets a new context, so that its step is surely the first there. On real
   CUDA, where that takes long, the steps of all kinds come before any check. */
static void for_each_kind(void (*step)(const constant &), void (*check)(const constant &))
{
    for (const constant &kind : constants) {
        step(kind);
        if (standin_calls) {
            check(kind);
            CUDA(cudaDeviceReset());
        }
    }
    for (const constant &kind : constants)
        if (!standin_calls)
            check(kind);
}

static void survives(const constant &kind)
{
    const std::string expected = std::string(kind.value).replace(2, 3, "OWN");
    IS(seen(kind.text), expected);
    OK(cuonce_ensure(kind.group));
    IS(seen(kind.text), expected);
    IS(read_back(kind.text), expected);
}

static void copy_first()
{
    for_each_kind([](const constant &kind) { copy(kind.text, "OWN", 2); }, survives);
}

static void copy_async_first()
{
    for_each_kind([](const constant &kind) { copy_async(kind.text, "OWN", nullptr, 2); }, survives);
}

static void copy_by_address(const constant &kind)
{
    void *address;
    CUDA(cudaGetSymbolAddress(&address, kind.text.symbol));
    CUDA(cudaMemcpy(static_cast<char *>(address) + 2, "OWN", 3, cudaMemcpyHostToDevice));
}

static void address_first()
{
    for_each_kind(copy_by_address, survives);
}

static void copy_from_device(const constant &kind)
{
    unsigned char *const source = new_buffer(3);
    CUDA(cudaMemcpy(source, "OWN", 3, cudaMemcpyHostToDevice));
    CUDA(cudaMemcpyToSymbol(kind.text.symbol, source, 3, 2, cudaMemcpyDeviceToDevice));
}

static void device_source_first()
{
    for_each_kind(copy_from_device, survives);
}

static cudaGraphExec_t copying_graph(const constant &kind, bool captured)
{
    char *source;
    CUDA(cudaMallocHost(reinterpret_cast<void **>(&source), 3));
    std::string("OWN").copy(source, 3);
    if (captured) {
        cudaStream_t stream = new_stream();
        CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        CUDA(cudaMemcpyToSymbolAsync(kind.text.symbol, source, 3, 2, cudaMemcpyHostToDevice,
                                     stream));
        return finish_capture(stream, 1);
    }
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t executable;
    CUDA(cudaGraphCreate(&graph, 0));
    CUDA(cudaGraphAddMemcpyNodeToSymbol(&node, graph, nullptr, 0, kind.text.symbol, source, 3, 2,
                                        cudaMemcpyHostToDevice));
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    CUDA(cudaGraphDestroy(graph));
    return executable;
}

template <bool captured> static void replay_copy(const constant &kind)
{
    cudaGraphExec_t graph = copying_graph(kind, captured);
    CUDA(cudaGraphLaunch(graph, nullptr));
    CUDA(cudaDeviceSynchronize());
    CUDA(cudaGraphExecDestroy(graph));
}

template <bool captured> static void graph_first()
{
    for_each_kind(replay_copy<captured>, survives);
}

static void is_unchanged(const constant &kind)
{
    IS(seen(kind.text), kind.value);
}

static void read_first()
{
    for_each_kind([](const constant &kind) { IS(read_back(kind.text), kind.value); }, is_unchanged);
}

static void read_async(const constant &kind)
{
    char letters[TEXT_SIZE];
    cudaStream_t stream = new_stream();
    CUDA(cudaMemcpyFromSymbolAsync(letters, kind.text.symbol, sizeof letters, 0,
                                   cudaMemcpyDeviceToHost, stream));
    CUDA(cudaStreamSynchronize(stream));
    IS(letters, kind.value);
}

static void read_async_first()
{
    for_each_kind(read_async, is_unchanged);
}

static void twins_first()
{
    char letters[TEXT_SIZE];
    copy_on_default_stream(filled.text, "WAITING", true);
    copy_on_default_stream(constants[MIRRORED].text, "STREAMS", false);
    read_on_default_stream(letters, constants[ON_DEVICE].text, true);
    IS(letters, "filled.");
    read_on_default_stream(letters, constants[DECLARED].text, false);
    IS(letters, "defined");
    IS(seen(filled.text), "WAITING");
    IS(seen(constants[MIRRORED].text), "STREAMS");
}

static void this_context_only()
{
    copy(filled.text, "OWN", 2);
    IS(value_of_filled(), "filled.");
    CUcontext primary = current_context(), other = create_context();
    IS(seen(filled.text), "filled.");
    destroy_context(other);
    make_current(primary);
    IS(seen(filled.text), "fiOWNd.");
    CUDA(cudaDeviceReset());
    IS(seen(filled.text), "filled.");
}

static void other_file_later()
{
    const constant &declared = constants[DECLARED];
    const bool one_copy = job_by_extern != nullptr;
    copy(declared.text, "OWN", 2);
    IS(seen(declared_elsewhere, cudaStreamLegacy), one_copy ? "deOWNed" : "defined");
    OK(cuonce_ensure(declared.group));
    IS(seen(declared.text), "deOWNed");
}

static void set_comes_first()
{
    OK(set_filled("set one"));
    copy(filled.text, "OWN", 4);
    IS(seen(filled.text), "set OWN");
    OK(set_filled("set two"));
    IS(seen(filled.text), "set two");
}

static void pending_set_comes_first()
{
    IS(seen(scoped_text.text), "scoped.");
    OK(set_scoped("pending"));
    copy(scoped_text.text, "OWN", 4);
    IS(seen(scoped_text.text), "pendOWN");

    in_new_thread([] { OK(set_filled("pending")); }); /* which has no context to send it to */
    copy(filled.text, "OWN", 4);
    IS(seen(filled.text), "pendOWN");
}

static void undoes_no_put()
{
    cuonce_scope scope;
    OK(cuonce_begin_exclusive(&scope, scoped_text.group, nullptr));
    OK(put_scoped(&scope, "put one"));
    IS(read_back(scoped_text.text), "put one");
    copy_async(scoped_text.text, "OWN", nullptr, 4);
    IS(seen(scoped_text.text), "put OWN");
    OK(put_scoped(&scope, "put two"));
    OK(cuonce_end(&scope));
    IS(read_back(scoped_text.text), "put two");
}

static void copy_is_a_write(const constant &written)
{
    OK(cuonce_prepare(written.group));
    CHECK(!standin_calls || !standin_has_started());
    IS(seen(written.text), written.value);
    CUDA(cudaDeviceReset());
    IS(read_back(written.text), written.value);
}

static void copy_starts_init()
{
    copy(by_init.text, "OWN", 2);
    IS(seen(by_init.text), "INOWNal");
}

static void failing_fill()
{
    char letters[TEXT_SIZE];
    void *address;
    fill_result = 1;
    divert_stderr();
    const cudaError_t errors[] = {cudaMemcpyToSymbol(filled.text.symbol, "BAD", 3),
                                  cudaMemcpyFromSymbol(letters, filled.text.symbol, TEXT_SIZE),
                                  cudaGetSymbolAddress(&address, filled.text.symbol),
                                  cudaGetLastError()};
    stop_log();
    for (const cudaError_t error : errors)
        CHECK(error != cudaSuccess);
    CHECK(contains(log_text(), "refused") && contains(log_text(), "'filled'"));
    SAYS("'filled'");
    fill_result = 0;
    copy(filled.text, "OWN", 2);
    IS(seen(filled.text), "fiOWNd.");
}

static void copy_own_letter(int index)
{
    static const char *const letters[] = {"A", "B", "C", "D", "E", "F"};
    for (const constant &kind : constants)
        copy(kind.text, letters[index], static_cast<size_t>(index));
}

static void racing_copies()
{
    in_threads(6, copy_own_letter);
    for (const constant &kind : constants)
        IS(seen(kind.text), std::string("ABCDEF") + kind.value[6]);
}

std::vector<scenario> first_use_scenarios()
{
    return {
        {"a copy to a symbol that is not libcuonce's passes through, and is no first use", BOTH,
         not_ours},
        {"cudaDeviceSynchronize in main starts CUDA, and waits for a kernel", BOTH, wait_in_main},
        {"first use never wipes a cudaMemcpyToSymbol to a constant of any kind",
         BOTH | REAL_WITH_RDC, copy_first},
        {"first use never wipes a cudaMemcpyToSymbolAsync to a constant of any kind", BOTH,
         copy_async_first},
        {"first use never wipes a copy to the address from cudaGetSymbolAddress", BOTH,
         address_first},
        {"first use never wipes a copy from device memory to a constant", BOTH,
         device_source_first},
        {"first use never wipes a captured copy to a constant, nor spoils the capture", BOTH,
         graph_first<true>},
        {"first use never wipes what a graph's copy node wrote to a constant", BOTH,
         graph_first<false>},
        {"cudaMemcpyFromSymbol before any hook reads a constant's value, and no zeros", BOTH,
         read_first},
        {"cudaMemcpyFromSymbolAsync before any hook reads a constant's value", STANDIN,
         read_async_first},
        {"copies on a per-thread default stream come after a constant's first use", BOTH,
         twins_first},
        {"a copy to a bound symbol in main changes one context, until its reset", BOTH,
         this_context_only},
        {"another file's first use of a declared constant wipes no copy to this file's", BOTH,
         other_file_later},
        {"a copy to a bound symbol lies over an earlier set, and under a later one", BOTH,
         set_comes_first},
        {"a set that was pending does not wipe a later copy to the symbol", BOTH,
         pending_set_comes_first},
        {"a copy to or from a scoped constant undoes no put", BOTH, undoes_no_put},
        {"a copy in the group's own init is a write, which outlives a reset", BOTH,
         [] { copy_is_a_write(by_init); }},
        {"a copy in the group's own fill is a write, which outlives a reset", BOTH,
         [] { copy_is_a_write(by_fill); }},
        {"a copy that is a group's first use lies over what its init copies", STANDIN,
         copy_starts_init},
        {"a copy whose constant's fill fails is refused with the cause, and works later", BOTH,
         failing_fill},
        {"threads whose copies race to be a constant's first use lose no byte", BOTH,
         racing_copies},
    };
}
