/* A program that is linked with libcuonce's flags, and has no copy at all. */
#include "library/stranger.h"
#include "tests/support/scenario.h"

#define CUDA(call) CHECK((call) == cudaSuccess)

static void launch_in_every_form(void)
{
    unsigned char *bytes;
    CUDA(cudaMallocHost((void **)&bytes, 2));
    for (int form = 0; form < FORMS; form++) {
        const struct probe task = {&bytes[1], &bytes[0], 1, 0};
        bytes[0] = (unsigned char)(form + 1);
        const uint64_t before = standin_calls ? standin_calls(NULL) : 0;
        CUDA(stranger.launch((enum form)form, stranger.unrelated, task, NULL));
        if (standin_calls && form != CHEVRONS)
            CHECK(standin_calls(NULL) - before == (form == REPLAY ? 6 : 1));
        CUDA(cudaDeviceSynchronize());
        CHECK(bytes[1] == form + 1);
    }
    CHECK(!standin_calls || standin_calls("cuGetProcAddress") == 0);
}

static const struct scenario scenarios[] = {
    {"in a binary with no copy, a launch makes no CUDA call but its own", BOTH,
     launch_in_every_form},
};
SCENARIO_MAIN(scenarios)
