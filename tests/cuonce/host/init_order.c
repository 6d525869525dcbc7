/* Built with -flto, under which gcc runs a file's constructor functions backwards. */
#include "tests/support/scenario.h"

#include <cuonce.h>

#include <string.h>

static char order[8];

static int note(void *letter)
{
    order[strlen(order)] = *(const char *)letter;
    return 0;
}

static char letters[] = "abcd";

#define TWO_ON_ONE_LINE(first, second)       \
    CUONCE_ON_FIRST_USE(group, note, first); \
    CUONCE_ON_FIRST_USE(group, note, second)

CUONCE_DEFINE_GROUP(group);
CUONCE_ON_FIRST_USE(group, note, &letters[0]);
TWO_ON_ONE_LINE(&letters[1], &letters[2]);
CUONCE_ON_FIRST_USE(group, note, &letters[3]);

static void source_order(void)
{
    OK(cuonce_prepare(&group));
    CHECK(strcmp(order, "abcd") == 0);
}

static const struct scenario scenarios[] = {
    {"one file's inits run in source order under -flto", HOST, source_order},
};
SCENARIO_MAIN(scenarios)
