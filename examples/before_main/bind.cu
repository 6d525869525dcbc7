/* The cure with -rdc: the declarations stand, and a line for each replaces the constructor. */
#include "../check.h"
#include "extern.h"

#include <cuonce.h>

__constant__ er_t ONE, HALF, TOLERANCE;

static double numbers[] = {1, 0.5, 1e-15};

static int convert(void *value, size_t, void *number)
{
    er_set_d(static_cast<er_t *>(value), *static_cast<const double *>(number));
    return 0;
}

CUONCE_DEFINE_GROUP(constants);
CUONCE_BIND(constants, ONE, convert, &numbers[0]);
CUONCE_BIND(constants, HALF, convert, &numbers[1]);
CUONCE_BIND(constants, TOLERANCE, convert, &numbers[2]);

void first_use()
{
    check(cuonce_ensure(&constants));
}
