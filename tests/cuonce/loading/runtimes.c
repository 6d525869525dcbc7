/* Two plug-ins with a static CUDA runtime each, in a program that has the shared one. */
#include "tests/cuonce/fixture/fixture.h"
#include "tests/cuonce/plugins/plugins.h"

#include <dlfcn.h>
#include <string.h>

static const struct private_runtime *plugins[2];

static void read_in_plugin(int index)
{
    unsigned seen[3];
    OK(plugins[index % 2]->read_weights(seen));
    CHECK(memcmp(seen, CUONCE_VALUE(weights), sizeof seen) == 0);
}

static void two_runtimes(void)
{
    void *handles[2] = {load_plugin("private_one"), load_plugin("private_two")}, *address;
    for (int i = 0; i < 2; i++)
        plugins[i] = plugin_exports(handles[i]);
    in_threads(8, read_in_plugin);
    CHECK(cuonce_upload_count(&plain) == 1 && all_read_weights(first_weights));
    /* They are indeed unknown to this program's runtime. */
    CHECK(cudaGetSymbolAddress(&address, plugins[0]->symbol) == cudaErrorInvalidSymbol);

    CHECK(dlclose(handles[0]) == 0);
    OK(CUONCE_SET(weights, &(unsigned[3]){1, 2, 3}));
    read_in_plugin(1);
    CUDA(cudaDeviceReset());
    read_in_plugin(1);
    CHECK(dlclose(handles[1]) == 0);
    OK(cuonce_verify(&plain));
}

static void early_hook(void)
{
    use_plain();
    plugins[0] = plugin_exports(load_plugin("private_one"));
    GIVES(CUONCE_TOO_EARLY, *plugins[0]->in_constructor);
    read_in_plugin(0);
}

static const struct scenario scenarios[] = {
    {"two plug-ins with a static runtime each share one upload", REAL, two_runtimes},
    {"a plug-in with a static runtime works after a hook in its constructor", REAL, early_hook},
};
SCENARIO_MAIN(scenarios)
