#define CUONCE_PER_FILE
#include "files.h"

#include <cstdlib>

PROBE(steps)
PROBE(level)

static cuonce_status ensure()
{
    return cuonce_ensure(&fixed);
}

static cuonce_status begin_and_end()
{
    return cuonce_guard(&settings, nullptr).status();
}

const first_file first = {READABLE(steps), READABLE(level), ensure, begin_and_end};

__attribute__((constructor)) static void construct()
{
    if (standin_calls)
        setenv("STANDIN_STATIC_12", "1", 1);
    reach(FIRST_CONSTRUCTOR);
}

[[maybe_unused]] static const bool object = reach(FIRST_OBJECT);
