/* Where the sweep draws its arguments, and what it demands there. */
#ifndef TESTS_FUNCTIONS_REGIONS_H
#define TESTS_FUNCTIONS_REGIONS_H

#include "ways.h"

#include "tests/support/random.h"

enum demand {
    ONE_ULP,  /* no NaN */
    PROMISED, /* 1e-13, no NaN */
    ORDINARY, /* 1e-10, no NaN */
    ELSEWHERE /* 1e-10 or NaN */
};

struct region {
    enum function function;
    enum demand demand;
    const char *name;
    /* Draws arguments; `low` and `high` bound the parameters, as each drawer says. */
    struct arguments (*draw)(struct random *random, double low, double high);
    double low, high;
    size_t samples;
};

extern const struct region regions[];
extern const size_t region_count;

#endif
