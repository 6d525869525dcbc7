#include "../fixture/constants.h"
#include "plugins.h"

CUONCE_DECLARE(int, extra);
CUONCE_DECLARE(int, extra_per_context);

static int loaded;

static int fill_extra(void *value, size_t, void *)
{
    *static_cast<int *>(value) = loaded ? GUEST_EXTRA : -1;
    return 0;
}

static void release_extra(void *value, int, void *)
{
    if (*static_cast<int *>(value) != GUEST_EXTRA)
        __builtin_trap();
}

static int init_guest(void *)
{
    return 0;
}

CUONCE_ON_FIRST_USE(plain, init_guest, nullptr);
CUONCE_DEFINE_LAZY(plain, extra, fill_extra, nullptr);
CUONCE_DEFINE_PER_CONTEXT(scoped, extra_per_context, fill_extra, release_extra, nullptr);

static cuonce_status ensure()
{
    return cuonce_ensure(&plain);
}

static cuonce_status begin_and_end()
{
    cuonce_scope scope;
    const cuonce_status status = cuonce_begin(&scope, &scoped, nullptr);
    return status == CUONCE_OK ? cuonce_end(&scope) : status;
}

__attribute__((constructor)) static void loading()
{
    if (guest_is_loading)
        guest_is_loading(ensure);
    loaded = 1;
}

PROBE(weights)
PROBE(gain)
PROBE(extra)
extern "C" EXPORTED const guest exports = {READABLE(weights), READABLE(gain), READABLE(extra),
                                           ensure, begin_and_end};
