#include "declared.h"

static int fill_tolerance(void *value, size_t, void *)
{
    er_set_d(static_cast<er_t *>(value), 1e-15);
    return 0;
}

CUONCE_DEFINE_GROUP(constants);
CUONCE_DEFINE(constants, ONE, {1.0, 0});
CUONCE_DEFINE(constants, HALF, {1.0, -1});
CUONCE_DEFINE_LAZY(constants, TOLERANCE, fill_tolerance, nullptr);
