#include "plugins.h"

#include <cuonce.h>

#include <stdlib.h>

static void release(void *value, int context_alive, void *arg)
{
    (void)value, (void)context_alive, (void)arg;
    fputs("released at exit, under a running thread\n", stderr);
}

CUONCE_DECLARE(int, number);
CUONCE_DEFINE_SCOPED_GROUP(group);
CUONCE_DEFINE_PER_CONTEXT(group, number, NULL, release, NULL);

cuonce_status eager_use(void)
{
    cuonce_scope scope;
    const cuonce_status status = cuonce_begin(&scope, &group, NULL);
    return status == CUONCE_OK ? cuonce_end(&scope) : status;
}

__attribute__((constructor)) static void start_early(void)
{
    if (getenv("CUONCE_ON_STANDIN") && eager_use() != CUONCE_OK)
        abort();
}
