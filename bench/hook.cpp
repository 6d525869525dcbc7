/* The hook, once ready and at first use, beside the idioms that it replaces.
   An argument sets the number of resets, which is 20. */
#include "hook_files.h"
#include "threads.h"

#include <cudaTypedefs.h>
#include <map>
#include <mutex>
#include <string>
#include <utility>

CUONCE_DEFINE_GROUP(three);
CUONCE_DEFINE(three, scalar, 1);
CUONCE_DEFINE(three, pair, {2, 3});
CUONCE_DEFINE(three, table, {4, 5, 6});
CUONCE_DECLARE_GROUP(thousand);

const by_hand *files_by_hand;

static int create(void **object, void *arg)
{
    *object = arg;
    return 0;
}
static cuonce_singleton singleton = CUONCE_SINGLETON(create, nullptr, nullptr);

static void upload_by_hand()
{
    for (const by_hand *file = files_by_hand; file; file = file->next)
        check(file->upload());
    check(cudaDeviceSynchronize());
}

template <class Call> static contender repeat(const char *name, int calls, Call call)
{
    return {name, calls, [call](int, int count) {
                for (int i = 0; i < count; i++)
                    call();
            }};
}

static void once_ready(int threads)
{
    static PFN_cuCtxGetId_v12000 get_id;
    static std::once_flag once;
    static std::mutex mutex;
    static std::map<int, bool> uploaded;
    void *address;
#if CUDART_VERSION >= 12050
    check(cudaGetDriverEntryPointByVersion("cuCtxGetId", &address, 12000, cudaEnableDefault));
#else
    check(cudaGetDriverEntryPoint("cuCtxGetId", &address, cudaEnableDefault));
#endif
    get_id = reinterpret_cast<PFN_cuCtxGetId_v12000>(address);

    const int calls = 100000;
    contender id = repeat("bare cuCtxGetId", calls, [] {
        unsigned long long number;
        get_id(nullptr, &number);
    });
    contender device = repeat("cudaGetDevice", calls / 50, [] {
        int number;
        cudaGetDevice(&number);
    });
    contender call_once = repeat("std::call_once (wrong after a reset)", calls,
                                 [] { std::call_once(once, upload_by_hand); });
    contender map = repeat("mutex and a map keyed by device", calls / 200, [] {
        int number;
        cudaGetDevice(&number);
        const std::lock_guard<std::mutex> lock(mutex);
        if (!std::exchange(uploaded[number], true))
            upload_by_hand();
    });
    contender hook = repeat("cuonce_ensure", calls, [] { check(cuonce_ensure(&three)); });
    contender large =
        repeat("cuonce_ensure, 1,000 constants", calls, [] { check(cuonce_ensure(&thousand)); });
    contender instance = repeat("cuonce_instance", calls, [] {
        void *object;
        check(cuonce_instance(&singleton, &object));
    });
    race(threads, threads == 1 ? 0.3 : 0.7,
         {&id, &device, &call_once, &map, &hook, &large, &instance});
    for (const contender *ours : {&hook, &large, &instance}) {
        const std::string name = ours->name;
        print_ratio((name + " / cuCtxGetId").c_str(), *ours, id);
        print_ratio((name + " / cudaGetDevice").c_str(), *ours, device);
        if (threads > 1)
            print_ratio(("mutex and map / " + name).c_str(), map, *ours);
    }
}

/* Each trial has a fresh context, with nothing loaded in it. */
static double first_use(int threads, bool ours)
{
    std::once_flag once;
    check(cudaDeviceReset());
    check(cudaFree(nullptr));
    const double seconds = team(threads).time(
        [&](int) { ours ? check(cuonce_ensure(&three)) : std::call_once(once, upload_by_hand); });
    check(cuonce_verify(&three));
    check(cuonce_instance(&singleton, nullptr));
    return seconds * 1e6;
}

int main(int argc, char **argv)
{
    const long resets = argc > 1 ? strtol(argv[1], nullptr, 10) : 20;
    if (resets < 4)
        return fputs("usage: hook [RESETS], at least 4\n", stderr), 2;
    if (!have_gpu())
        return 0;
    once_ready(1);
    once_ready(16);
    for (const int threads : {1, 16}) {
        std::vector<double> hand, ours;
        for (long trial = 0; trial < resets / 4; trial++) {
            hand.push_back(first_use(threads, false));
            ours.push_back(first_use(threads, true));
        }
        printf("first use, 24 files of 3 constants, %d threads: %.0f us by hand, %.0f us by the "
               "hook\n",
               threads, median(hand), median(ours));
        print_ratio("hook / by hand", ours, hand);
    }
    printf("after %ld resets\n", resets / 4 * 4);
    once_ready(1);
    once_ready(16);
}
