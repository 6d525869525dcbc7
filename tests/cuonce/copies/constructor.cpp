/* The classic constructor, unedited. The plug-in is this program's name with ".so" added. */
#include "classic.h"
#include "steps.h"

#include <cerrno>
#include <cstdlib>
#include <dlfcn.h>
#include <list>
#include <vector>

/* The stand-in is told by a scenario's title, as it must know before main. */
static const char as_cuda_12[] = "CUDA 12's static runtime";

static bool title_has(const char *text)
{
    const char *const title = getenv("CUONCE_SCENARIO");
    return title && contains(title, "%s", text);
}

__attribute__((constructor(101))) static void choose_runtime()
{
    if (title_has(as_cuda_12))
        CHECK(setenv("STANDIN_STATIC_12", "1", 1) == 0);
}

static bool has_started()
{
    return standin_has_started && standin_has_started();
}

static void check_constructed(const classic_library &library)
{
    CHECK(*library.failures == 0);
    IS(seen(library.in_last), "another");
    IS(seen(library.first->whole), "uploads");
    IS(seen(library.first->part), "inOWNal");
    IS(seen(library.first->declared), "deOWNed");
    IS(seen(library.first->untouched), "initial");
    IS(seen(library.first->per_context), "context");
    if (library.whole_by_extern)
        IS(seen(*library.whole_by_extern), "uploads");
}

static void check_all(const classic_library &library)
{
    check_constructed(library);
    IS(seen(library.by_object), "objects");
}

static void launch_first()
{
    CHECK(!has_started());
    in_child([] { check_all(exports); });
    CUDA(cudaGetLastError());
    check_all(exports);
    CUDA(cudaDeviceReset());
    check_all(exports);
}

static void hook_first()
{
    OK(first.hook());
    IS(reading(first.whole).launch_unseen(nullptr).text(nullptr), "uploads");
    create_context();
    IS(read_back(first.part), "inOWNal");
    check_all(exports);
}

static void every_gpu()
{
    int count;
    CUDA(cudaGetDeviceCount(&count));
    in_threads(count, [](int device) {
        CUDA(cudaSetDevice(device));
        check_all(exports);
    });
}

static void copy_in_main()
{
    copy(first.whole, "MAIN");
    IS(seen(first.whole), "MAINads");
    CUDA(cudaDeviceReset());
    check_all(exports);
}

static void no_gpu()
{
    CHECK(failed_calls == 0);
    GIVES(CUONCE_NO_DEVICE, first.hook());
    CHECK(cudaDeviceSynchronize() != cudaSuccess);
}

/* ---- More calls from the constructor ---- */

static void read_early(const first_file &file)
{
    char letters[TEXT_SIZE] = "-------";
    CUDA(file.read(letters + 1, file.part.symbol, 2, 3));
    IS(letters, "-WN----");
    divert_stderr();
    const cudaError_t errors[] = {file.read(letters, file.part.symbol, TEXT_SIZE, 0),
                                  file.read(letters, file.untouched.symbol, 1, 0),
                                  file.read(letters, file.per_context.symbol, 1, 0),
                                  file.read(letters, file.whole.symbol, 2, TEXT_SIZE - 1)};
    stop_log();
    for (const cudaError_t error : errors)
        CHECK(error != cudaSuccess);
    CUDA(file.read(letters, file.whole.symbol, TEXT_SIZE, 0));
    IS(letters, "uploads");
}

static void write_wrongly(const first_file &file)
{
    const cudaMemcpyKind in = cudaMemcpyHostToDevice;
    const char letters[] = "XXXXXXXXXXXXXXX";
    divert_stderr();
    const cudaError_t errors[] = {
        file.write(file.per_context.symbol, letters, 4, 0, in),
        file.write(file.whole.symbol, letters, TEXT_SIZE + 1, 0, in),
        file.write(file.whole.symbol, letters, 2, SIZE_MAX, in),
        file.write(file.whole.symbol, nullptr, 4, 0, in),
        file.write(file.whole.symbol, letters, 4, 0, cudaMemcpyDeviceToHost),
        file.write(file.whole.symbol, letters, 4, 0, cudaMemcpyDeviceToDevice)};
    stop_log();
    for (const cudaError_t error : errors)
        CHECK(error != cudaSuccess);
    CHECK(contains(log_text(), "refused") && contains(log_text(), "per_context"));
}

static void (*in_plugin)(const first_file &file);
static int early_steps;

void while_loading(const first_file *file)
{
    if (file != &first && in_plugin)
        in_plugin(*file);
    else if (title_has("a constructor reads"))
        read_early(*file);
    else if (title_has("cannot be kept"))
        write_wrongly(*file);
    else if (title_has("starts CUDA itself"))
        CUDA(cudaFree(nullptr));
    else
        return;
    early_steps++;
}

static void after_early_steps()
{
    CHECK(early_steps == 1 && !has_started());
    in_child([] {
        cudaGetLastError();
        check_all(exports);
    });
}

static void started_early()
{
    char letter;
    CHECK(early_steps == 1 && has_started());
    CHECK(first.read(&letter, first.foreign.symbol, 1, 0) == cudaErrorInvalidSymbol);
}

/* ---- Plug-ins ---- */

static void with_plugin(const std::function<void(const classic_library &)> &use)
{
    void *const handle = dlopen((std::string(program_invocation_name) + ".so").c_str(), RTLD_NOW);
    if (!handle)
        scenario_fail(__FILE__, __LINE__, dlerror());
    const auto *const library = static_cast<const classic_library *>(plugin_exports(handle));
    CHECK(library->first != &first);
    use(*library);
    unload_plugin(handle);
}

static void plugin_first()
{
    with_plugin([](const classic_library &library) {
        CHECK(!has_started());
        check_all(library);
    });
}

/* CUDA has started, so the static object's copy is CUDA's own, and goes to one context. */
static void plugin_later()
{
    check_all(exports);
    with_plugin(check_all);
    with_plugin([](const classic_library &library) {
        check_all(library);
        create_context();
        check_constructed(library);
    });
}

static cudaStream_t busy_stream;
static unsigned char *on_device;

static void wait_and_copy_from_device(const first_file &file)
{
    first.foreign.launch({nullptr, first.foreign.symbol, 0, A_WHILE}, busy_stream);
    CHECK(is_busy(busy_stream));
    CUDA(file.wait());
    CHECK(!is_busy(busy_stream));
    divert_stderr();
    const cudaError_t errors[] = {
        file.write(file.whole.symbol, on_device, 4, 0, cudaMemcpyDeviceToDevice),
        file.write(file.whole.symbol, on_device, 4, 0, cudaMemcpyDefault)};
    stop_log();
    for (const cudaError_t error : errors)
        CHECK(error != cudaSuccess);
}

static void plugin_beside_a_kernel()
{
    check_all(exports);
    busy_stream = new_stream();
    on_device = new_buffer(TEXT_SIZE);
    in_plugin = wait_and_copy_from_device;
    with_plugin([](const classic_library &library) {
        cudaGetLastError();
        check_all(library);
    });
    CHECK(early_steps == 1);
}

static const struct scenario scenarios[] = {
    {"the classic constructor's copies reach kernels with no hook, in a forked child and after a "
     "reset",
     BOTH, launch_first},
    {"the classic constructor's copies reach kernels under CUDA 12's static runtime", STANDIN,
     launch_first},
    {"the classic constructor's copies come with a hook or a read, in a second context too", BOTH,
     hook_first},
    {"the classic constructor's copies reach every GPU", STANDIN | TWO_GPUS, every_gpu},
    {"a copy in main lies over the classic constructor's, until a reset", STANDIN, copy_in_main},
    {"the classic constructor succeeds with no GPU, and main learns of it", HOST, no_gpu},
    {"a constructor reads the bytes that its copies left, fails for any other, and starts no CUDA",
     BOTH, after_early_steps},
    {"a constructor's copy that cannot be kept fails, changes nothing and starts no CUDA", BOTH,
     after_early_steps},
    {"a constructor that starts CUDA itself loses its file's symbols under CUDA 12's static "
     "runtime",
     STANDIN, started_early},
    {"the classic constructor works in a plug-in, and starts no CUDA", BOTH, plugin_first},
    {"the classic constructor works in a plug-in that is loaded twice after CUDA has started", BOTH,
     plugin_later},
    {"the classic constructor works in a late plug-in under CUDA 12's static runtime", STANDIN,
     plugin_later},
    {"a late plug-in's constructor waits in cudaDeviceSynchronize, and fails to copy from the "
     "device",
     BOTH, plugin_beside_a_kernel},
};

int main(int, char **argv)
{
    std::vector<scenario> all(std::begin(scenarios), std::end(scenarios));
    std::list<std::string> titles;
    for (scenario &row : all)
        if (exports.whole_by_extern)
            row.name = titles.emplace_back(std::string(row.name) + ", with -rdc").c_str();
    return run_scenarios(all.data(), all.size(), argv);
}
