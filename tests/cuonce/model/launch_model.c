/* The model test with the launch hook: threads also launch and replay with no hook or scope, and
   use per-thread symbols. */
#include "launch_model.h"

#include <stdlib.h>

static void mix_launches(unsigned chosen_features, long usual_length)
{
    static const struct launch_moves moves = {launch_without_hook, use_per_thread, read_astray};
    launch_moves = &moves;
    mix(has_cuda(12050) ? chosen_features : chosen_features & ~(unsigned)GREEN, usual_length);
}

/* The short runs tell which feature a failure of the long one comes from. */
#define SHORT_RUN(name, features)     \
    static void name(void)            \
    {                                 \
        mix_launches(features, 3000); \
    }
SHORT_RUN(hooks_alone, EVERYTHING)
SHORT_RUN(no_hook, NO_HOOK)
SHORT_RUN(no_hook_per_file, NO_HOOK | PER_FILE | RANGES | SOURCES)
SHORT_RUN(no_hook_attaching, NO_HOOK | ATTACHING | ABANDONING | GREEN)
SHORT_RUN(per_thread, PER_THREAD | SOURCES | GREEN)

static void oldest_driver(void)
{
    CHECK(setenv("STANDIN_DRIVER", "12000", 1) == 0);
    mix_launches(EVERYTHING | NO_HOOK | PER_THREAD, 3000);
}

static void everything(void)
{
    mix_launches(EVERYTHING | NO_HOOK | PER_THREAD, 20000);
}

static const struct scenario scenarios[] = {
    {"threads that use hooks and scopes read the same with the launch hook", STANDIN, hooks_alone},
    {"threads launch and replay with no hook, beside scopes, sets and resets", STANDIN, no_hook},
    {"launches stray from per-file scopes to other files, streams and threads", STANDIN,
     no_hook_per_file},
    {"launches with no hook meet attached code, abandoned scopes and green contexts", STANDIN,
     no_hook_attaching},
    {"threads copy to per-thread symbols, launch, replay and exit", STANDIN, per_thread},
    {"launches and per-thread symbols agree with the model on the oldest driver", STANDIN,
     oldest_driver},
    {"with the launch hook and per-thread symbols, every read agrees with the model", BOTH,
     everything},
};
SCENARIO_MAIN(scenarios)
