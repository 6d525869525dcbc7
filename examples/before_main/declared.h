/* The cure with or without -rdc: CUONCE_DECLARE in place of each extern. */
#include <cuonce.h>
#include <extrange/number.h>

CUONCE_DECLARE_GROUP(constants);
CUONCE_DECLARE(er_t, ONE);
CUONCE_DECLARE(er_t, HALF);
CUONCE_DECLARE(er_t, TOLERANCE);
