/* What one binary's trouble means for the others that share a group. */
#include "tests/cuonce/fixture/gain.h"
#include "tests/cuonce/plugins/plugins.h"

#include <stdlib.h>

static void other_size(void)
{
    const struct misfit *const misfit = plugin_exports(load_plugin("misfit"));
    for (int round = 0; round < 2; round++) {
        GIVES(CUONCE_MISUSE, misfit->ensure());
        SAYS("'weights'"), SAYS("misfit.cu"), SAYS(" 4 "), SAYS(" 12");
        GIVES(CUONCE_MISUSE, misfit->begin());
        SAYS("'gain'"), SAYS(" 20 "), SAYS(" 4");
        use_plain();
        OK(CUONCE_SET(weights, &first_weights));
        CHECK(got_gain(read_with(9, NULL, 0), 9, NULL));
        OK(cuonce_verify(&plain));
        OK(cuonce_verify(&scoped));
    }
    CHECK(reads(&misfit->weights, &(unsigned){0}) && reads(&misfit->neighbour, (unsigned[2]){0}));
}

static void read_misfit_value(void)
{
    ((const struct misfit *)plugin_exports(load_plugin("misfit")))->first_gain();
}

static void other_size_on_the_host(void)
{
    const struct misfit *const misfit = plugin_exports(load_plugin("misfit"));
    for (int round = 0; round < 2; round++) {
        unsigned out[3] = {1, 1, 1};
        GIVES(CUONCE_MISUSE, misfit->get_weights(out)), SAYS("'weights'"), SAYS(" 4 "), SAYS(" 12");
        CHECK(out[0] == 1 && out[1] == 1 && out[2] == 1);
        GIVES(CUONCE_MISUSE, misfit->set_gain()), SAYS("'gain'"), SAYS(" 20 ");
        CHECK(stops_with(read_misfit_value, "'gain'") && contains(log_text(), " 20 "));
        CHECK(CUONCE_VALUE(gain) == 7 && CUONCE_VALUE(weights)[0] == 90);
    }
}

static int early_calls;

void reader_is_called_early(const struct reader *reader)
{
    early_calls++;
    for (int round = 0; round < 2; round++) {
        GIVES(CUONCE_TOO_EARLY, reader->ensure()), SAYS("late");
        GIVES(CUONCE_TOO_EARLY, reader->begin_and_end()), SAYS("late_per_context");
        use_plain();
        empty_scope(NULL);
    }
}

static void definer_still_loading(void)
{
    use_plain();
    const struct reader *const reader = plugin_exports(load_plugin("definer"));
    CHECK(early_calls == 2);
    OK(reader->ensure());
    OK(reader->begin_and_end());
    CHECK(reads(&reader->late, &(int){GUEST_EXTRA}));
    CHECK(reads(&reader->late_per_context, &(int){GUEST_EXTRA}));
}

/* A library's entry point may launch kernels of its own beside its caller's. */
static void fail_each_lookup(cuonce_status (*guest_call)(void))
{
    for (long nth = 1;; nth++) {
        CUDA(cudaDeviceReset());
        standin_fail("cudaGetSymbolAddress", nth, cudaErrorMemoryAllocation);
        const cuonce_status status = guest_call();
        if (!standin_failed()) {
            CHECK(nth > 6 && status == CUONCE_OK);
            return;
        }
        GIVES(CUONCE_NO_MEMORY, status), SAYS("cudaGetSymbolAddress");
        OK(guest_call());
    }
}

static void lookup_fails_in_the_groups_binary(void)
{
    const struct guest *const guest = plugin_exports(load_plugin("guest"));
    fail_each_lookup(guest->ensure);
    CHECK(all_read_weights(first_weights) && reads(&guest->weights, first_weights));
    fail_each_lookup(guest->begin_and_end);
    CHECK(all_read_gain(7) && reads(&guest->gain, &(int){7}));
}

static void lookup_fails_in_a_bystander(void)
{
    use_plain();
    const struct guest *const guest = plugin_exports(load_plugin("guest"));
    standin_fail("cudaGetSymbolAddress", 1, cudaErrorMemoryAllocation);
    use_plain();
    CHECK(standin_failed());
    OK(guest->ensure());
    CHECK(reads(&guest->weights, first_weights) && reads(&guest->extra, &(int){GUEST_EXTRA}));
}

static int init_result;

int tenant_init_result(void)
{
    return init_result;
}

/* The init might have set any of the group's constants, so no binary may go on without it. */
static void init_fails_in_a_plugin(void)
{
    use_plain();
    init_result = 3;
    void *const handle = load_plugin("tenant");
    GIVES(CUONCE_FILL_FAILED, cuonce_ensure(&plain)), SAYS("tenant.c"), SAYS("returned 3");
    empty_scope(NULL);
    unload_plugin(handle);
    use_plain();
    load_plugin("tenant");
    GIVES(CUONCE_FILL_FAILED, cuonce_ensure(&plain));
    init_result = 0;
    use_plain();
}

static void *handles[2];

static void close_and_go_on(void)
{
    unload_plugin(handles[0]);
    unload_plugin(handles[1]);
    CHECK(!plugin_is_loaded("tenant") && contains(report_text(), "group plain"));
    CHECK(!contains(report_text(), "tenant") && !contains(report_text(), "guest"));
    for (int round = 0; round < 2; round++) {
        void *const handle = load_plugin("tenant");
        CHECK(contains(report_text(), "group tenant"));
        OK(cuonce_prepare(&plain));
        unload_plugin(handle);
    }
    OK(CUONCE_SET(gain, &(int){8}));
    CHECK(CUONCE_VALUE(gain) == 8 && CUONCE_VALUE(roots)[0] == 45);
}

static void use_plugins(void)
{
    handles[0] = load_plugin("tenant");
    handles[1] = load_plugin("guest");
    use_plain();
    empty_scope_with(9, NULL);
    CUDA(cudaDeviceSynchronize());
}

static void handler_after_cuda(void)
{
    CHECK(atexit(close_and_go_on) == 0);
    use_plugins();
}

static void handler_before_cuda(void)
{
    use_plugins();
    join(spawn(use_plain));
    CHECK(atexit(close_and_go_on) == 0);
}

static const struct scenario scenarios[] = {
    {"a binary that declares another size fails alone, and is not written to", BOTH, other_size},
    {"a binary that declares another size is refused its gets, sets and values", HOST,
     other_size_on_the_host},
    {"a caller whose constant's binary is still loading is too early", BOTH, definer_still_loading},
    {"a failed lookup in the group's binary fails another binary's call", STANDIN,
     lookup_fails_in_the_groups_binary},
    {"a failed lookup in a bystander is left to its own call", STANDIN,
     lookup_fails_in_a_bystander},
    {"a plug-in's failed init fails its group, until it succeeds or unloads", BOTH,
     init_fails_in_a_plugin},
    {"an exit handler closes, reports and loads, once CUDA has ended", BOTH, handler_after_cuda},
    {"an exit handler closes, reports and loads, before CUDA ends", BOTH, handler_before_cuda},
};
SCENARIO_MAIN(scenarios)
