/* Threads mix every operation on every device, and each read is held against a simple model. This
   program has no launch hook, so its hooks and scopes must be right by themselves. */
#include "model.h"

#include <stdlib.h>

/* The short runs tell which feature a failure of the long one comes from. */
#define SHORT_RUN(name, features) \
    static void name(void)        \
    {                             \
        mix(features, 5000);      \
    }
SHORT_RUN(whole_groups, 0)
SHORT_RUN(abandoning, ABANDONING)
SHORT_RUN(per_file, PER_FILE)
SHORT_RUN(ranges, RANGES | SOURCES | PER_CONTEXT)
SHORT_RUN(attaching, ATTACHING)

static void green_contexts(void)
{
    need_cuda(12050, "green contexts");
    mix(GREEN, 5000);
}

static void oldest_driver(void)
{
    CHECK(setenv("STANDIN_DRIVER", "12000", 1) == 0);
    mix(EVERYTHING & ~GREEN, 5000);
}

static void everything(void)
{
    mix(has_cuda(12050) ? EVERYTHING : EVERYTHING & ~GREEN, 40000);
}

static const struct scenario scenarios[] = {
    {"a scope sees the values of one moment", STANDIN, whole_groups},
    {"threads exit in scopes, and end each other's", STANDIN, abandoning},
    {"green contexts come and go", STANDIN, green_contexts},
    {"per-file and whole-group calls mix and nest", STANDIN, per_file},
    {"ranges, sources in CUDA's memory, and values by context", STANDIN, ranges},
    {"code is attached and detached", STANDIN, attaching},
    {"the driver is the oldest supported", STANDIN, oldest_driver},
    {"every read agrees with the model", BOTH, everything},
};
SCENARIO_MAIN(scenarios)
