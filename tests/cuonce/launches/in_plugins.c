/* The launch hook in plug-ins. */
#include "library/steps.h"
#include "plugins/hookless.h"

#include <malloc.h>

static cudaStream_t stream, other;
static unsigned char *out;
static const struct hookless *plugin, *second;

static void start(void)
{
    stream = new_stream();
    other = new_stream();
    out = new_buffer(sizeof(int));
}

static bool launch_reads(launch_function *launch, enum form form, const struct readable *what,
                         int expected)
{
    CUDA(launch(form, what->kernel, (struct probe){out, what->symbol, what->size, 0}, stream));
    return got_gain(out, expected, stream);
}

static void read_own_gain(void)
{
    CHECK(launch_reads(plugin->launch, CHEVRONS, &plugin->gain, 90));
}

static void use_plugin(void)
{
    CHECK(launch_reads(plugin->launch, CHEVRONS, &plugin->serial, 1));
    CHECK(launch_reads(plugin->launch, REPLAY, &plugin->gain, 70));
    CHECK(launch_reads(plugin->launch, CHEVRONS, &plugin->mine, 0));
    CUDA(plugin->copy_mine(5));
    OK(plugin->with_gain(90, other, read_own_gain));
    for (int form = 0; form < FORMS; form++) {
        OK(plugin->set_gain(form));
        CHECK(launch_reads(plugin->launch, (enum form)form, &plugin->gain, form));
        CHECK(launch_reads(plugin->launch, (enum form)form, &plugin->mine, 5));
    }
}

/* ---- Unloading ---- */

static void load_use_unload(const char *name)
{
    void *const handle = load_plugin(name);
    plugin = plugin_exports(handle);
    use_plugin();
    unload_plugin(handle);
    CHECK(!plugin_is_loaded(name));
}

/* There are more rounds than a process has keys for threads' data. The first half fills malloc's
   caches. In the second, the smallest leak would take 32 bytes a round. */
static void again_and_again(const char *name)
{
    enum { HALF = 550 };
    start();
    for (int round = 0; round < (standin_calls ? HALF : 4); round++)
        load_use_unload(name);
    if (!standin_calls)
        return;
    const size_t bytes = mallinfo2().uordblks;
    const long objects = standin_live_objects();
    for (int round = 0; round < HALF; round++)
        load_use_unload(name);
    CHECK(standin_live_objects() == objects);
    CHECK(mallinfo2().uordblks < bytes + (size_t)24 * HALF);
}

static void reloaded(void)
{
    again_and_again("hookless");
}

static void reloaded_with_libcuonce(void)
{
    again_and_again("hookless_one");
}

static void use_and_pause(void)
{
    use_plugin();
    pause_inside();
}

static void thread_outlives(void)
{
    start();
    void *const handles[] = {load_plugin("hookless"), load_plugin("hookless_one")};
    for (size_t i = 0; i < 2; i++) {
        plugin = plugin_exports(handles[i]);
        has_paused = may_resume = 0;
        const pthread_t user = spawn(use_and_pause);
        await_flag(&has_paused);
        unload_plugin(handles[i]);
        raise_flag(&may_resume);
        join(user);
    }
    load_use_unload("hookless");
}

/* ---- Several binaries ---- */

static void read_beside_scope(void)
{
    CHECK(launch_reads(second->launch, CHEVRONS, &second->gain, 70));
}

static void read_both_gains(void)
{
    read_own_gain();
    read_beside_scope();
    join(spawn(read_beside_scope));
}

static void two_libcuonces(void)
{
    start();
    void *const handle = load_plugin("hookless_one");
    plugin = plugin_exports(handle);
    second = plugin_exports(load_plugin("hookless_two"));
    use_plugin();
    OK(plugin->with_gain(90, other, read_both_gains));
    CHECK(reads(&file_a.gain, &(int){FIRST_GAIN}));
    unload_plugin(handle);
    plugin = second;
    use_plugin();
}

static void host_launches(void)
{
    start();
    for (int round = 0; round < 3; round++) {
        void *const handle = load_plugin("hookless");
        plugin = plugin_exports(handle);
        for (int form = 0; form < FORMS; form++) {
            OK(plugin->set_gain(form + 1));
            CHECK(launch_reads(whole_group.launch, (enum form)form, &plugin->gain, form + 1));
            OK(CUONCE_SET(gain, &form));
            CHECK(launch_reads(plugin->launch, (enum form)form, &file_a.gain, form));
        }
        unload_plugin(handle);
        CHECK(launch_reads(whole_group.launch, REPLAY, &file_a.gain, FORMS - 1));
    }
}

static void handle_outlives_asker(void)
{
    cudaFunction_t function;
    start();
    void *const handle = load_plugin("hookless");
    plugin = plugin_exports(handle);
    CUDA(plugin->find_function(&function, file_a.gain.kernel));
    unload_plugin(handle);
    const struct probe task = {out, file_a.gain.symbol, sizeof(int), 0};
    if (whole_group.launch(LAUNCH_KERNEL, function, task, stream) != cudaSuccess)
        runtime_refused("this runtime launches no such handle");
    CHECK(got_gain(out, FIRST_GAIN, stream));
}

static void guest_in_open_scope(void)
{
    cuonce_scope scope;
    start();
    warm_up();
    begin_with_gain(&scope, &whole_group, 9, other);
    void *const handle = load_plugin("seen_guest");
    const struct guest *const guest = plugin_exports(handle);
    CHECK(reads_int(&guest->gain, 9, stream) && reads_int(&guest->extra, GUEST_EXTRA, stream));
    OK(cuonce_end(&scope));
    CHECK(reads_int(&guest->gain, FIRST_GAIN, stream) && reads(&guest->weights, first_weights));
    unload_plugin(handle);
    CHECK(all_read_gain(FIRST_GAIN));
}

static void guest_without_seam(void)
{
    const struct guest *const guest = plugin_exports(load_plugin("guest"));
    CHECK(all_read_weights(first_weights));
    OK(guest->ensure());
    CHECK(reads(&guest->weights, first_weights) && reads(&guest->extra, &(int){GUEST_EXTRA}));
}

static void load_bypassed(void)
{
    load_plugin("bypassed");
}

static void bypassed_seam(void)
{
    CHECK(stops_with(load_bypassed, "CUONCE_NO_LAUNCH_HOOK"));
}

static const struct scenario scenarios[] = {
    {"a plug-in's launches are served each time that it is loaded, with flat memory", BOTH,
     reloaded},
    {"a plug-in that holds a libcuonce is served each time that it is loaded, with flat memory",
     BOTH, reloaded_with_libcuonce},
    {"a thread that has launched a plug-in's kernels may exit after that has unloaded", BOTH,
     thread_outlives},
    {"two plug-ins with a libcuonce each serve their own launches", BOTH, two_libcuonces},
    {"a program and a plug-in launch and replay each other's kernels, across reloads", BOTH,
     host_launches},
    {"a kernel's handle is served after the plug-in that asked for it has unloaded", BOTH,
     handle_outlives_asker},
    {"a plug-in that is loaded in an open scope has its launches covered by it", BOTH,
     guest_in_open_scope},
    {"a plug-in without the launch hook shares its groups with a program that has it", BOTH,
     guest_without_seam},
    {"a toolkit whose launches bypass the seam stops the program with a message", BOTH,
     bypassed_seam},
};
SCENARIO_MAIN(scenarios)
