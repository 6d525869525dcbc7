/* Loads two builds of examples/large_table, with global symbols, and calls each. */
#include "tests/support/scenario.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    void *const libraries[2] = {dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL),
                                dlopen(argv[2], RTLD_NOW | RTLD_GLOBAL)};
    for (int i = 0; i < 2; i++) {
        cuonce_status (*show)(unsigned);
        void *const entry = libraries[i] ? dlsym(libraries[i], "table_show") : NULL;
        CHECK(entry);
        memcpy(&show, &entry, sizeof show);
        const cuonce_status status = show(300);
        CHECK(status != CUONCE_OK || cudaDeviceSynchronize() == cudaSuccess);
        printf("%s, and the shared library has %s message\n", cuonce_status_name(status),
               *cuonce_error_message() ? "a" : "no");
    }
    return dlclose(libraries[0]) || dlclose(libraries[1]);
}
