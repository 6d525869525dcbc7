/* With -rdc the files share their copies, and CUONCE_PER_FILE changes nothing. */
#include "tests/cuonce/fixture/gain.h"
#include "tests/cuonce/fixture/lazy.h"

static void hook_covers_all(void)
{
    CHECK(lazy_a.copies.weights.symbol == file_a.weights.symbol);
    OK(lazy_a.ensure(&plain));
    CHECK(all_read_weights(first_weights) && reads(&lazy_b.own, &(int){OWN_VALUE}));
}

static void scopes_cover_all(void)
{
    cuonce_scope scope;
    const cuonce_put put = CUONCE_WITH(gain, &(int){9}, sizeof(int));
    OK(lazy_a.begin_with(&scope, &scoped, NULL, &put, 1));
    CHECK(got_gain(start_read(&file_b.gain, NULL, 0), 9, NULL));
    OK(cuonce_end(&scope));
    OK(lazy_b.begin(&scope, &scoped, NULL));
    CHECK(got_gain(start_read(&lazy_b.copies.gain, NULL, 0), 7, NULL));
    OK(cuonce_end(&scope));
}

static const struct scenario scenarios[] = {
    {"with -rdc a per-file hook covers every file", BOTH, hook_covers_all},
    {"with -rdc a per-file scope covers every file, and another file's undoes its put", BOTH,
     scopes_cover_all},
};
SCENARIO_MAIN(scenarios)
