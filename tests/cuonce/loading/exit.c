/* Exit handlers that a library's constructor registered run only after the destructors. This
   program has no records of its own to give the exit away. CUDA leaves such a start undefined. */
#include "tests/cuonce/plugins/plugins.h"
#include "tests/support/scenario.h"

static int running;

static void use_until_exit(void)
{
    while (eager_use() == CUONCE_OK)
        raise_flag(&running);
}

static void exit_under_a_thread(void)
{
    CHECK(pthread_detach(spawn(use_until_exit)) == 0);
    await_flag(&running);
}

static const struct scenario scenarios[] = {
    {"exit is not taken for dlclose after a start before main", STANDIN, exit_under_a_thread},
};
SCENARIO_MAIN(scenarios)
