/* Calls before main. Under CUDA 12's static runtime, a file that is registered after CUDA has
   started never works, so a call that is too early must not start it. */
#include "files.h"
#include "tests/cuonce/fixture/fixture.h"

#include <cstdlib>
#include <initializer_list>

/* Their initialisers run further down. */
namespace
{
extern int for_fill, for_init, for_mirror, for_late_mirror;
}

__constant__ int rank, filled, mirrored, mirrored_late;
PROBE(steps)
PROBE(level)
PROBE(rank)
PROBE(filled)
PROBE(mirrored)

static int calls, seen_by_init;

static int fill_rank(void *value, size_t, void *)
{
    *static_cast<int *>(value) = 9;
    return calls++, 0;
}

static int fill(void *value, size_t, void *)
{
    *static_cast<int *>(value) = for_fill;
    return calls++, 0;
}

static int init(void *)
{
    seen_by_init = for_init;
    return calls++, 0;
}

static int create(void **object, void *)
{
    calls++;
    return cuonce_fail_cuda(cudaMalloc(object, 1), "cudaMalloc");
}

static int at_run_time(int value) noexcept
{
    return getenv("CUONCE_SCENARIO") ? value : 0;
}

CUONCE_DEFINE_GROUP(fixed);
CUONCE_DEFINE(fixed, steps, 7);
CUONCE_DEFINE_SCOPED_GROUP(settings);
CUONCE_DEFINE(settings, level, 8);
CUONCE_DEFINE_GROUP(ranks);
CUONCE_BIND_PER_CONTEXT(ranks, rank, fill_rank, nullptr, nullptr);
static cuonce_singleton buffer = CUONCE_SINGLETON(create, nullptr, nullptr);

__attribute__((constructor)) static void construct()
{
    reach(LAST_CONSTRUCTOR);
}

[[maybe_unused]] static const bool above = reach(ABOVE_THE_FILLS);

namespace
{
int for_fill = at_run_time(1), for_init = at_run_time(2), for_mirror = at_run_time(3);
}

CUONCE_DEFINE_GROUP(with_fill);
CUONCE_BIND(with_fill, filled, fill, nullptr);
CUONCE_DEFINE_GROUP(with_init);
CUONCE_ON_FIRST_USE(with_init, init, nullptr);
CUONCE_DEFINE_GROUP(with_mirror);
CUONCE_MIRROR(with_mirror, mirrored, for_mirror);
CUONCE_DEFINE_GROUP(with_late_mirror);
CUONCE_MIRROR(with_late_mirror, mirrored_late, for_late_mirror);

[[maybe_unused]] static const bool below = reach(BELOW_THE_FILLS);

namespace
{
int for_late_mirror = at_run_time(4);
}

static bool reads(const readable &what, int expected)
{
    return reads(&what, &expected);
}

/* ---- In main ---- */

static void use_everything()
{
    for (cuonce_group *const group :
         {&fixed, &settings, &ranks, &with_fill, &with_init, &with_mirror})
        OK(cuonce_ensure(group));
    OK(cuonce_instance(&buffer, nullptr));
    CHECK(reads(first.steps, 7) && reads(READABLE(steps), 7));
    CHECK(reads(first.level, 8) && reads(READABLE(level), 8) && reads(READABLE(rank), 9));
    CHECK(reads(READABLE(filled), 1) && seen_by_init == 2 && reads(READABLE(mirrored), 3));
    CHECK(calls == 4);
}

/* A child cannot start CUDA if its parent has. */
static void fork_and_use()
{
    in_child([] {
        int devices;
        CUDA(cudaGetDeviceCount(&devices));
    });
    use_everything();
}

static void use_in_child_too()
{
    in_child(use_everything);
    use_everything();
}

/* ---- Before main ---- */

static void hook()
{
    GIVES(CUONCE_TOO_EARLY, cuonce_ensure(&fixed)), SAYS("'fixed'"), SAYS("constructor");
    GIVES(CUONCE_TOO_EARLY, cuonce_verify(&fixed));
}

static void per_file_calls()
{
    GIVES(CUONCE_TOO_EARLY, first.ensure());
    GIVES(CUONCE_TOO_EARLY, first.begin_and_end());
}

static void begins()
{
    const int nine = 9;
    GIVES(CUONCE_TOO_EARLY, cuonce_guard(&settings, nullptr).status());
    GIVES(CUONCE_TOO_EARLY, cuonce_guard(&settings, nullptr, cuonce_guard::exclusive).status());
    GIVES(CUONCE_TOO_EARLY,
          cuonce_guard(&settings, nullptr, {CUONCE_WITH(level, &nine, sizeof nine)}).status());
}

static void singleton()
{
    GIVES(CUONCE_TOO_EARLY, cuonce_instance(&buffer, nullptr));
}

static void per_context_get()
{
    int value;
    GIVES(CUONCE_TOO_EARLY, CUONCE_GET(rank, &value));
}

static void per_context_set()
{
    const int one = 1;
    GIVES(CUONCE_TOO_EARLY, CUONCE_SET(rank, &one));
    GIVES(CUONCE_TOO_EARLY, CUONCE_WRITE(rank, &one, 1, 0));
}

/* A true handle cannot be had without starting CUDA. */
static void attach_code()
{
    static char code;
    GIVES(CUONCE_TOO_EARLY, cuonce_attach_library(&fixed, reinterpret_cast<CUlibrary>(&code)));
    GIVES(CUONCE_TOO_EARLY, cuonce_attach_module(&fixed, reinterpret_cast<CUmodule>(&code)));
}

static void host_calls()
{
    const int other = 0x107, eight = 8;
    const char zero = 0;
    int value;
    OK(CUONCE_SET(steps, &other));
    OK(CUONCE_WRITE(steps, &zero, 1, 1));
    OK(CUONCE_SET(level, &eight));
    OK(CUONCE_GET(steps, &value));
    OK(cuonce_prepare(&fixed));
    OK(cuonce_release(&buffer));
    CHECK(value == 7 && contains(report_text(), "group fixed"));
}

static void above_the_fills()
{
    int value;
    for (cuonce_group *const group : {&with_fill, &with_init, &with_mirror}) {
        GIVES(CUONCE_TOO_EARLY, cuonce_prepare(group));
        GIVES(CUONCE_TOO_EARLY, cuonce_ensure(group));
    }
    GIVES(CUONCE_TOO_EARLY, CUONCE_GET(filled, &value));
    GIVES(CUONCE_TOO_EARLY, CUONCE_GET(mirrored, &value));
    CHECK(calls == 0);
}

/* With -rdc, or under clang, a file may be registered after its static objects. */
static bool hook_serves(cuonce_group *group)
{
    const cuonce_status status = cuonce_ensure(group);
#if defined(__CUDACC_RDC__) || !defined(__NVCC__)
    if (status == CUONCE_TOO_EARLY)
        return false;
#endif
    OK(status);
    return true;
}

static void below_the_fills()
{
    OK(cuonce_prepare(&with_init));
    CHECK(seen_by_init == 2 && CUONCE_VALUE(filled) == 1 && CUONCE_VALUE(mirrored) == 3);
    CHECK(!hook_serves(&with_fill) || reads(READABLE(filled), 1));
}

#ifndef CUONCE_NO_LAUNCH_HOOK
PROBE(mirrored_late)

static void mirror_too_soon()
{
    hook_serves(&with_late_mirror);
}

static void mirror_is_mended()
{
    OK(cuonce_ensure(&with_late_mirror));
    CHECK(CUONCE_VALUE(mirrored_late) == 4 && reads(READABLE(mirrored_late), 4));
}
#endif

struct story {
    const char *title;
    moment when;
    void (*before_main)(), (*in_main)();
};

static constexpr story stories[] = {
    {"a hook in a constructor is too early, and then works in main and in a forked child",
     FIRST_CONSTRUCTOR, hook, use_in_child_too},
    {"a per-file hook or scope in a constructor starts no CUDA", FIRST_CONSTRUCTOR, per_file_calls,
     fork_and_use},
    {"a begin in a constructor starts no CUDA", FIRST_CONSTRUCTOR, begins, fork_and_use},
    {"a singleton in a constructor starts no CUDA", FIRST_CONSTRUCTOR, singleton, fork_and_use},
    {"a per-context get in a constructor starts no CUDA", FIRST_CONSTRUCTOR, per_context_get,
     fork_and_use},
    {"a per-context set or write in a constructor starts no CUDA", FIRST_CONSTRUCTOR,
     per_context_set, fork_and_use},
    {"attaching code in a constructor starts no CUDA", FIRST_CONSTRUCTOR, attach_code,
     fork_and_use},
    {"sets, gets and reports work in a constructor, and start no CUDA", FIRST_CONSTRUCTOR,
     host_calls, fork_and_use},
    {"a static object's hook starts no CUDA while a later file is not registered", FIRST_OBJECT,
     hook, fork_and_use},
    {"a registered file's per-file calls start no CUDA in a later file's constructor",
     LAST_CONSTRUCTOR, per_file_calls, fork_and_use},
    {"a constructor is too early for a C++ file's inits, fills and mirrors", LAST_CONSTRUCTOR,
     above_the_fills, fork_and_use},
    {"a static object above an init, a fill or a mirror is too early for it", ABOVE_THE_FILLS,
     above_the_fills, fork_and_use},
    {"a static object below an init, a fill or a mirror may run it", BELOW_THE_FILLS,
     below_the_fills, use_everything},
#ifndef CUONCE_NO_LAUNCH_HOOK
    {"a mirror that a static object read before its initialiser is right at main's hook",
     BELOW_THE_FILLS, mirror_too_soon, mirror_is_mended},
#endif
};

static bool has_called;

bool reach(moment now) noexcept
{
    for (const story &each : stories) {
        if (each.when == now && in_scenario(each.title)) {
            each.before_main();
            has_called = true;
        }
    }
    return true;
}

static void go_on_in_main()
{
    CHECK(has_called);
    for (const story &each : stories)
        if (in_scenario(each.title))
            each.in_main();
}

int main(int, char **argv)
{
    constexpr size_t count = sizeof stories / sizeof *stories;
    scenario scenarios[count];
    for (size_t i = 0; i < count; i++)
        scenarios[i] = {stories[i].title, BOTH, go_on_in_main};
    return run_scenarios(scenarios, count, argv);
}
