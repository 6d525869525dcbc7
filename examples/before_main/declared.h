/* The same library written for libcuonce: it has no constructor, and needs no -rdc. */
#include <cuonce.h>
#include <extrange/number.h>

CUONCE_DECLARE_GROUP(constants);
CUONCE_DECLARE(er_t, ONE);
CUONCE_DECLARE(er_t, HALF);
CUONCE_DECLARE(er_t, TOLERANCE);
