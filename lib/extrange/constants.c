#include "start.h"

#include <extrange/constants.h>

static int fill_from_double(void *value, size_t size, void *arg)
{
    const double *const source = arg;
    (void)size;
    er_set_d(value, *source);
    return 0;
}

static double one = 1, half = 0.5, default_tolerance = ER_SERIES_PREC;

CUONCE_DEFINE_GROUP(er_constants);
CUONCE_DEFINE_LAZY(er_constants, ER_ONE_CONST, fill_from_double, &one);
CUONCE_DEFINE_LAZY(er_constants, ER_HALF_CONST, fill_from_double, &half);

CUONCE_DEFINE_SCOPED_GROUP(er_tolerance);
CUONCE_DEFINE_LAZY(er_tolerance, ER_SERIES_PREC_CONST, fill_from_double, &default_tolerance);

cuonce_status er_const_init_from(const cuonce_binary *caller)
{
    eri_start();
    caller = caller ? caller : CUONCE_CALLER;
    const cuonce_status status = cuonce_ensure_from(&er_constants, caller);
    return status == CUONCE_OK ? cuonce_ensure_from(&er_tolerance, caller) : status;
}

cuonce_status(er_const_init)(void)
{
    return er_const_init_from(CUONCE_CALLER);
}

cuonce_status er_set_series_prec(double tolerance)
{
    eri_start();
    if (!(tolerance > 0 && tolerance < 1))
        return cuonce_fail(CUONCE_MISUSE,
                           "er_set_series_prec: the tolerance is %g, and must lie between 0 and 1",
                           tolerance);
    const er_t value = er_from_double(tolerance);
    return CUONCE_SET(ER_SERIES_PREC_CONST, &value);
}

/* The get fails only where the default has not been replaced: before the fill could run. */
double er_get_series_prec(void)
{
    eri_start();
    er_t value;
    return CUONCE_GET(ER_SERIES_PREC_CONST, &value) == CUONCE_OK ? er_to_double(value)
                                                                 : ER_SERIES_PREC;
}
