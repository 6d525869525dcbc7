/* Fail everything once. Each story is told again and again in a fresh child, with its 1st, 2nd, ...
   nth CUDA call or allocation failing. The call that meets the failure must absorb it or name it,
   the same call must then succeed, and in the end nothing may be left over. */
#ifndef TESTS_FAILING_H
#define TESTS_FAILING_H

#include "tests/cuonce/fixture/fixture.h"

void fail_each(void (*which)(void));
#define STORY(name)               \
    static void fail_##name(void) \
    {                             \
        fail_each(name);          \
    }

extern CUcontext story_context; /* null before the story has one */

/* Only what stands between arm and one of the next two can fail. */
void arm(void);
bool met_failure(void);
/* Whether the call succeeded. If not, the injected failure must be why. */
bool disarm(cuonce_status status);

#define ONCE(call) (arm(), disarm(call))
#define STEP(call) (ONCE(call) ? (void)0 : OK(call))

/* A read that is checked at the story's end, so that later changes have to wait for it. */
void expect_at_end(const unsigned char *out, const void *expected, size_t size,
                   cudaStream_t stream);

#endif
