/* Binaries that come and go. */
#include "tests/cuonce/fixture/fixture.h"
#include "tests/cuonce/plugins/plugins.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static void (*while_loading)(cuonce_status (*ensure)(void));
static void *handle;

void guest_is_loading(cuonce_status (*ensure)(void))
{
    if (while_loading)
        while_loading(ensure);
}

static void load_guest(void)
{
    handle = load_plugin("guest");
}

static void check_guest(void)
{
    const struct guest *const guest = plugin_exports(handle);
    CHECK(reads(&guest->weights, first_weights) && reads(&guest->extra, &(int){GUEST_EXTRA}));
}

static void late_file(void)
{
    use_plain();
    OK(cuonce_ensure(&scoped));
    load_guest();
    const struct guest *const guest = plugin_exports(handle);
    /* CUDA's own first touch of a module waits for running kernels. */
    CHECK(reads(&guest->gain, &(int){0}));
    cudaStream_t stream = new_stream();
    start_read(&file_a.weights, stream, LONG_RUN);
    OK(cuonce_ensure(&plain));
    OK(cuonce_ensure(&scoped));
    CHECK(cudaStreamQuery(stream) == cudaErrorNotReady && cuonce_upload_count(&plain) == 2);
    check_guest();

    cuonce_scope scope;
    OK(cuonce_begin_exclusive(&scope, &scoped, stream));
    OK(CUONCE_PUT(&scope, gain, &(int){9}, sizeof(int)));
    CHECK(got(start_read(&guest->gain, stream, 0), &(int){9}, sizeof(int), stream));
    CHECK(dlclose(handle) == 0 && !plugin_is_loaded("guest"));
    OK(CUONCE_PUT(&scope, gain, &(int){10}, sizeof(int)));
    OK(cuonce_end(&scope));
    OK(CUONCE_SET(weights, &first_weights));
    OK(cuonce_verify(&plain));
    OK(cuonce_verify(&scoped));
}

static void call_both(cuonce_status (*ensure)(void))
{
    GIVES(CUONCE_TOO_EARLY, ensure()), SAYS("guest.so");
    use_plain();
    CUDA(cudaPeekAtLastError());
}

static void half_loaded_here(void)
{
    use_plain();
    while_loading = call_both;
    load_guest();
    use_plain();
    check_guest();
}

static void call_own(cuonce_status (*ensure)(void))
{
    GIVES(CUONCE_TOO_EARLY, ensure());
}

static void plugin_on_cuda_12(void)
{
    CHECK(setenv("STANDIN_STATIC_12", "1", 1) == 0);
    use_plain();
    while_loading = call_own;
    load_guest();
    OK(((const struct guest *)plugin_exports(handle))->ensure());
    check_guest();
}

static void pause_loading(cuonce_status (*ensure)(void))
{
    (void)ensure;
    pause_inside();
}

static void half_loaded_elsewhere(void)
{
    use_plain();
    while_loading = pause_loading;
    const pthread_t loader = spawn(load_guest);
    await_flag(&has_paused);
    OK(cuonce_ensure(&plain));
    OK(cuonce_prepare(&plain));
    raise_flag(&may_resume);
    join(loader);
    use_plain();
    check_guest();
}

static void alien_fails_alone(void)
{
    const struct guest *const alien = plugin_exports(load_plugin("alien"));
    for (int round = 0; round < 2; round++) {
        cuonce_scope scope;
        use_plain();
        OK(cuonce_begin(&scope, &scoped, NULL));
        OK(cuonce_end(&scope));
        CHECK(round > 0 || *cuonce_error_message() == '\0');
        CUDA(cudaPeekAtLastError());
        GIVES(CUONCE_CUDA_ERROR, alien->ensure());
        GIVES(CUONCE_CUDA_ERROR, alien->begin_and_end());
    }
    if (standin_calls) {
        const uint64_t calls = standin_calls(NULL);
        OK(cuonce_ensure(&plain));
        CHECK(standin_calls(NULL) == calls + 1);
    }
    const char *const text = report_text();
    CHECK(strstr(text, "alien.cu, refused by device 0") && strstr(text, "init init_guest: done"));
}

static void old_driver_for_guest(void)
{
    use_plain();
    load_guest();
    standin_fail("cudaGetSymbolAddress", 1, cudaErrorInsufficientDriver);
    OK(cuonce_ensure(&plain));
    const uint64_t calls = standin_calls(NULL);
    OK(cuonce_ensure(&plain));
    CHECK(standin_failed() && standin_calls(NULL) == calls + 1);
    const struct guest *const guest = plugin_exports(handle);
    OK(guest->ensure());
    check_guest();
}

static void load_during_fill(void)
{
    while_filling = pause_inside;
    const pthread_t user = spawn(use_plain);
    await_flag(&has_paused);
    load_guest();
    CHECK(dlclose(handle) == 0);
    load_guest();
    raise_flag(&may_resume);
    join(user);
    use_plain();
    check_guest();
}

static void close_guest(void)
{
    CHECK(dlclose(handle) == 0);
}

static void unload_during_lookup(void)
{
    use_plain();
    load_guest();
    standin_hold("cudaGetSymbolAddress");
    const pthread_t user = spawn(use_plain);
    standin_wait_until_held();
    close_guest();
    CHECK(plugin_is_loaded("guest"));
    standin_let_go();
    join(user);
    CHECK(!plugin_is_loaded("guest"));
}

static void set_weights(void)
{
    OK(CUONCE_SET(weights, &first_weights));
}

static void unload_during_copy(void)
{
    load_guest();
    use_plain();
    standin_hold("cuMemcpyHtoDAsync");
    const pthread_t setter = spawn(set_weights);
    standin_wait_until_held();
    struct task closer;
    start_task(&closer, close_guest);
    CHECK(is_blocked(&closer));
    standin_let_go();
    join(setter), join(closer.thread);
    use_plain();
}

static const unsigned loner_weights[3] = {1, 2, 3};

static void same_names(void)
{
    static int alive;
    const struct loner *const loner = plugin_exports(load_plugin("loner"));
    OK(loner->use(&alive));
    CHECK(cuonce_upload_count(&plain) == 0);
    use_plain();
    CHECK(reads(&loner->weights, loner_weights));
}

static void unload_after_reset(void)
{
    int alive = 0;
    handle = load_plugin("loner");
    const struct loner *const loner = plugin_exports(handle);
    OK(loner->use(&alive));
    create_context();
    OK(loner->use(&alive));
    CUDA(cudaSetDevice(0));
    CUDA(cudaDeviceReset());
    CHECK(alive == 4 && dlclose(handle) == 0 && alive == 0 && !primary_is_active());
}

static const char earliest[] = "a constructor that runs before the records are linked is too early";

/* This file is linked first. */
__attribute__((constructor(101))) static void call_earliest(void)
{
    if (!in_scenario(earliest))
        return;
    GIVES(CUONCE_TOO_EARLY, cuonce_ensure(&plain));
    GIVES(CUONCE_TOO_EARLY, cuonce_instance(&workspace, NULL));
    GIVES(CUONCE_TOO_EARLY, CUONCE_GET(gain, &(int){0}));
    CHECK(!standin_calls || standin_calls(NULL) == 0);
}

static const struct scenario scenarios[] = {
    {"a late file is filled with no wait for other work, and may leave again", BOTH, late_file},
    {"a half-loaded binary fails only its own calls", BOTH, half_loaded_here},
    {"a hook in a plug-in's constructor does not spoil it for CUDA 12's static runtime", STANDIN,
     plugin_on_cuda_12},
    {"a binary half loaded by another thread holds nobody up", BOTH, half_loaded_elsewhere},
    {"a binary for another GPU fails only its own calls", BOTH, alien_fails_alone},
    {"a guest whose runtime is too new slows nobody", STANDIN, old_driver_for_guest},
    {"loading does not wait for a fill", BOTH, load_during_fill},
    {"a binary stays loaded while its lookup runs", STANDIN, unload_during_lookup},
    {"unloading waits for a copy under way", STANDIN, unload_during_copy},
    {"two libraries may use the same names", BOTH, same_names},
    {"unloading releases objects of live and dead contexts", BOTH, unload_after_reset},
    {earliest, BOTH, use_plain},
};
SCENARIO_MAIN(scenarios)
