/* The wall clock steps back by an hour just after libcuonce reads it, every time. A wait that
   depends on it outlasts the scenario's time limit. */
#include "tests/cuonce/fixture/gain.h"

#include <time.h>
#include <unistd.h>

int __real_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    const int result = __real_clock_gettime(clock, time);
    if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE)
        time->tv_sec += 3600;
    return result;
}

static void take_turns(int index)
{
    cudaStream_t stream = new_stream();
    for (int round = 0; round < 50; round++) {
        cuonce_scope scope;
        OK(cuonce_begin_exclusive(&scope, &scoped, stream));
        usleep(100);
        OK(cuonce_end(&scope));
    }
    CHECK(got_gain(read_with(index, stream, 0), index, stream));
}

static void contended_scopes(void)
{
    in_threads(4, take_turns);
}

static const struct scenario scenarios[] = {
    {"contended scopes do not depend on the wall clock", BOTH, contended_scopes},
    {"a first use beside another does not depend on the wall clock", STANDIN,
     use_beside_a_stuck_lookup},
};
SCENARIO_MAIN(scenarios)
