/* The coefficients as a constant of er_constants. It is public so that the hook fills the copy in
   each of a user's .cu files. */
#ifndef EXTRANGE_INTERNAL_DEVICE_TABLES_H
#define EXTRANGE_INTERNAL_DEVICE_TABLES_H

#include <cuonce.h>
#include <extrange/internal/coefficients.h>

/* Not <extrange/constants.h>: a file with a copy of the tolerance is sent each change of it. */
CUONCE_DECLARE_GROUP_PUBLIC(er_constants);
CUONCE_DECLARE_PUBLIC(eri_coefficients, ER_COEFFICIENTS_CONST);

#endif
