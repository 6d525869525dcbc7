/* A launch as a group's first use: its inits, fills and mirrors, and launches from inside those. */
#include "library/steps.h"

/* ---- A group with every kind of function ---- */

enum stage { FIRST_INIT, SECOND_INIT, EARLY_FILL, LATE_FILL, CONTEXT_FILL, STAGES };
static int runs[STAGES];
static stage launching_stage = STAGES;
static void (*launch_in_stage)();

static int pass(stage now)
{
    CHECK(runs[FIRST_INIT] == (now > FIRST_INIT) && runs[SECOND_INIT] == (now > SECOND_INIT));
    runs[now]++;
    if (now != launching_stage)
        return 0;
    int before[STAGES];
    memcpy(before, runs, sizeof runs);
    launch_in_stage();
    CHECK(memcmp(before, runs, sizeof runs) == 0);
    return 0;
}

CUONCE_DECLARE(int, of_context);
CUONCE_DECLARE(int, fixed);
CUONCE_DECLARE(int, from_inits);
CUONCE_DECLARE(int, early);
CUONCE_DECLARE(int, late);

static int first_init(void *)
{
    const int value = 10;
    OK(CUONCE_SET(from_inits, &value));
    return pass(FIRST_INIT);
}

static int second_init(void *)
{
    const int value = 20, result = pass(SECOND_INIT);
    OK(CUONCE_SET(from_inits, &value));
    return result;
}

static int fill_early(void *value, size_t, void *)
{
    *static_cast<int *>(value) = 30;
    return pass(EARLY_FILL);
}

static int fill_late(void *value, size_t, void *)
{
    *static_cast<int *>(value) = CUONCE_VALUE(early) + 10;
    return pass(LATE_FILL);
}

static int fill_of_context(void *value, size_t, void *)
{
    *static_cast<int *>(value) = 50;
    return pass(CONTEXT_FILL);
}

/* The per-context constant stands between the others, so that no order by place runs it last. */
CUONCE_DEFINE_GROUP(staged);
CUONCE_DEFINE(staged, fixed, 5);
CUONCE_DEFINE_LAZY(staged, early, fill_early, nullptr);
CUONCE_DEFINE_PER_CONTEXT(staged, of_context, fill_of_context, nullptr, nullptr);
CUONCE_DEFINE_LAZY(staged, late, fill_late, nullptr);
CUONCE_DEFINE(staged, from_inits, 0);
CUONCE_ON_FIRST_USE(staged, first_init, nullptr);
CUONCE_ON_FIRST_USE(staged, second_init, nullptr);

static __constant__ int limit, dial;
static int host_limit = 1, host_dial = 1;
CUONCE_DEFINE_GROUP(limits);
CUONCE_MIRROR(limits, limit, host_limit);
CUONCE_DEFINE_SCOPED_GROUP(dials);
CUONCE_MIRROR(dials, dial, host_dial);

PROBE(of_context)
PROBE(fixed)
PROBE(from_inits)
PROBE(early)
PROBE(late)
PROBE(limit)
PROBE(dial)

static bool reads_value(const readable &what, int expected)
{
    return reads(&what, &expected);
}
#define READS(name, expected) reads_value(READABLE(name), expected)

static void read_all()
{
    CHECK(READS(fixed, 5) && READS(from_inits, 20) && READS(early, 30) && READS(late, 40));
    CHECK(READS(of_context, 50));
    for (const int count : runs)
        CHECK(count == 1);
}

static void once()
{
    read_all();
    OK(cuonce_ensure(&staged));
    read_all();
    CHECK(cuonce_upload_count(&staged) == 1);
}

static void once_for_threads()
{
    in_threads(8, [](int index) {
        if (index == 0)
            OK(cuonce_ensure(&staged));
        read_all();
    });
}

static void launch_from(stage where, void (*launch)(), bool by_hook)
{
    launching_stage = where;
    launch_in_stage = launch;
    if (by_hook)
        OK(cuonce_ensure(&staged));
    read_all();
    OK(cuonce_verify(&staged));
}

static void in_init()
{
    CHECK(READS(fixed, 5) && READS(from_inits, 10));
}

static void in_fill()
{
    CHECK(READS(fixed, 5) && READS(from_inits, 20) && READS(early, 30));
}

static void in_context_fill()
{
    in_fill();
    CHECK(READS(late, 40));
}

static void from_init_of_prepare()
{
    launching_stage = FIRST_INIT;
    launch_in_stage = in_init;
    OK(cuonce_prepare(&staged));
    read_all();
}

static void from_fill_of_get()
{
    launching_stage = LATE_FILL;
    launch_in_stage = in_fill;
    CHECK(CUONCE_VALUE(late) == 40);
    read_all();
}

static void read_other_groups()
{
    CHECK(READS(limit, 1) && READS(dial, 1) && reads(&file_b.weights, first_weights));
}

static void each_fill_launches()
{
    while_filling = [] { return reads(&file_a.weights, first_weights) ? 0 : 1; };
    while_making = [] { return reads(&file_b.gain, &CUONCE_VALUE(gain)) ? 0 : 1; };
    CHECK(reads(&file_a.weights, first_weights) && counts().fills == 1 && counts().made == 1);
    CHECK(reads(&file_a.roots, CUONCE_VALUE(roots)) && reads(&file_b.table, &CUONCE_VALUE(table)));
}

static void fill_throws()
{
    int caught = 0;
    while_making = []() -> int { throw 42; };
    try {
        start_read_by(launch_by, CHEVRONS, &file_a.gain, nullptr, 0);
    } catch (int thrown) {
        caught = thrown;
    }
    CHECK(caught == 42);
    while_making = nullptr;
    join(spawn([] { CHECK(got_gain(read_with(9, nullptr, 0), 9, nullptr)); }));
    CHECK(all_read_gain(FIRST_GAIN) && reads(&file_a.table, &CUONCE_VALUE(table)));
}

/* ---- Mirrors ---- */

static void mirror(int value)
{
    host_limit = host_dial = value;
}

static bool mirrors_read(int expected)
{
    return READS(limit, expected) && READS(dial, expected);
}

static void warm_up_launch()
{
    run_unrelated(reinterpret_cast<const void *>(unrelated_probe), new_stream());
}

static void warm_up_then_hook()
{
    const int two = 2;
    const readable its_limit = READABLE(limit), its_dial = READABLE(dial);
    warm_up_launch();
    mirror(two);
    OK(cuonce_ensure(&limits));
    OK(cuonce_ensure(&dials));
    CHECK(holds(&its_limit, &two) && holds(&its_dial, &two));
    mirror(3);
    CHECK(mirrors_read(2));
}

static void warm_up_then_prepare()
{
    warm_up_launch();
    mirror(2);
    OK(cuonce_prepare(&limits));
    OK(cuonce_prepare(&dials));
    mirror(3);
    CHECK(CUONCE_VALUE(limit) == 2 && CUONCE_VALUE(dial) == 2 && mirrors_read(2));
}

static void warm_up_then_begin(bool exclusive)
{
    const int two = 2;
    const readable its_dial = READABLE(dial);
    cuonce_scope scope;
    cudaStream_t stream = new_stream();
    warm_up_launch();
    mirror(two);
    OK((exclusive ? cuonce_begin_exclusive : cuonce_begin)(&scope, &dials, stream));
    CUDA(cudaStreamSynchronize(stream));
    CHECK(holds(&its_dial, &two));
    OK(cuonce_end(&scope));
    mirror(3);
    CHECK(READS(dial, 2) && READS(limit, 3));
}

static void compared_at_each_launch()
{
    const readable its_limit = READABLE(limit), its_dial = READABLE(dial);
    cudaStream_t stream = new_stream();
    for (int i = 0; i < 2 * FORMS; i++) {
        mirror(i);
        const readable *const what = i % 2 ? &its_limit : &its_dial;
        CHECK(got_gain(start_read_by(launch_by, form(i / 2), what, stream, 0), i, stream));
    }
}

static void hook_read_first()
{
    OK(cuonce_ensure(&limits));
    OK(cuonce_ensure(&dials));
    mirror(2);
    CHECK(mirrors_read(1));
}

static void set_stays()
{
    const int set = 9;
    CHECK(mirrors_read(1));
    OK(CUONCE_SET(limit, &set));
    OK(CUONCE_SET(dial, &set));
    CHECK(mirrors_read(set));
    OK(cuonce_ensure(&limits));
    OK(cuonce_ensure(&dials));
    CHECK(mirrors_read(set));
}

/* With a hook in place of the warm-up launch, the set would have been the last word too. */
static void set_after_difference_stays()
{
    const int set = 9;
    warm_up_launch();
    mirror(2);
    OK(CUONCE_SET(limit, &set));
    OK(CUONCE_SET(dial, &set));
    OK(cuonce_ensure(&limits));
    CHECK(mirrors_read(set));
}

static void difference_waits()
{
    CHECK(mirrors_read(1));
    cudaStream_t stream = new_stream();
    const readable its_limit = READABLE(limit), its_dial = READABLE(dial);
    const unsigned char *out = start_read(&its_dial, stream, A_WHILE);
    host_dial = 2;
    CHECK(READS(dial, 2) && got_gain(out, 1, stream));
    out = start_read(&its_limit, stream, A_WHILE);
    host_limit = 2;
    CHECK(READS(limit, 2) && got_gain(out, 1, stream));
}

static void difference_reaches_contexts()
{
    CHECK(mirrors_read(1));
    CUcontext primary = current_context();
    create_context();
    mirror(2);
    CHECK(mirrors_read(2));
    OK(cuonce_prepare(&limits));
    make_current(primary);
    CHECK(mirrors_read(2));
}

static void difference_at_capture()
{
    const readable its_limit = READABLE(limit);
    unsigned char *const out = new_buffer(sizeof(int));
    cudaStream_t stream = new_stream();
    warm_up_launch();
    mirror(2);
    cudaGraphExec_t graph = capture_read(&its_limit, out, 0);
    for (int value = 2; value < 4; mirror(++value)) {
        CUDA(cudaGraphLaunch(graph, stream));
        CHECK(got_gain(out, value, stream));
    }
}

static void difference_in_own_scope()
{
    cuonce_scope scope;
    warm_up_launch();
    OK(cuonce_begin_exclusive(&scope, &dials, new_stream()));
    mirror(2);
    CHECK(READS(limit, 2) && READS(dial, 1));
    OK(cuonce_end(&scope));
}

/* ---- Before main. The program's other files come later, and CUDA has not registered them. ---- */

#define IN_STATIC_OBJECT "a static object's launch needs only its own module to be registered"
static bool launch_early() noexcept
{
    if (in_scenario(IN_STATIC_OBJECT))
        read_all();
    return runs[CONTEXT_FILL] == 1;
}
static const bool has_launched = launch_early();

static void after_static_object()
{
    CHECK(has_launched && all_read_weights(first_weights));
    read_all();
}

#define ONLY_VALUES " runs no more of the group's functions, and reads the values so far"
static constexpr scenario scenarios[] = {
    {"a launch runs a group's inits and fills once, and the hook then finds them done", BOTH, once},
    {"threads whose launches meet at first use run each init and fill once", BOTH,
     once_for_threads},
    {"a launch from an init that a launch runs" ONLY_VALUES, BOTH,
     [] { launch_from(FIRST_INIT, in_init, false); }},
    {"a launch from an init that a hook runs" ONLY_VALUES, BOTH,
     [] { launch_from(SECOND_INIT, in_init, true); }},
    {"a launch from an init that cuonce_prepare runs" ONLY_VALUES, BOTH, from_init_of_prepare},
    {"a launch from a fill that a launch runs" ONLY_VALUES, BOTH,
     [] { launch_from(LATE_FILL, in_fill, false); }},
    {"a launch from a fill that a hook runs" ONLY_VALUES, BOTH,
     [] { launch_from(LATE_FILL, in_fill, true); }},
    {"a launch from a fill that CUONCE_VALUE runs" ONLY_VALUES, BOTH, from_fill_of_get},
    {"a launch runs per-context fills last, so their kernels read all other constants", BOTH,
     [] { launch_from(CONTEXT_FILL, in_context_fill, false); }},
    {"a hook runs per-context fills last, so their kernels read all other constants", BOTH,
     [] { launch_from(CONTEXT_FILL, in_context_fill, true); }},
    {"a launch from a fill is served for other groups and files", BOTH,
     [] { launch_from(EARLY_FILL, read_other_groups, false); }},
    {"the fills of two groups may each launch a kernel of a file that has both", BOTH,
     each_fill_launches},
    {"a fill's exception passes through a launch, which then holds nothing", BOTH, fill_throws},
    {"after a warm-up launch, the first hook reads a mirrored variable for the last time", BOTH,
     warm_up_then_hook},
    {"after a warm-up launch, cuonce_prepare reads a mirrored variable for the last time", BOTH,
     warm_up_then_prepare},
    {"after a warm-up launch, cuonce_begin reads a mirrored variable for the last time", BOTH,
     [] { warm_up_then_begin(false); }},
    {"after a warm-up launch, an exclusive begin reads a mirrored variable for the last time", BOTH,
     [] { warm_up_then_begin(true); }},
    {"with no hook, every launch and replay compares a mirror again", BOTH,
     compared_at_each_launch},
    {"no launch compares a mirror that a hook read first", BOTH, hook_read_first},
    {"a mirror that has not changed undoes no set", BOTH, set_stays},
    {"a mirror that changed before a set does not undo it", BOTH, set_after_difference_stays},
    {"a mirror's new value waits for the kernels that read the old", BOTH, difference_waits},
    {"a mirror's new value reaches every context", BOTH, difference_reaches_contexts},
    {"a mirror's new value leaves a capture intact, and reaches the replay", BOTH,
     difference_at_capture},
    {"a mirror's new value reaches a launch in a scope of another group", BOTH,
     difference_in_own_scope},
    {IN_STATIC_OBJECT, BOTH, after_static_object},
};
SCENARIO_MAIN(scenarios)
