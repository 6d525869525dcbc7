/* The coefficients as a constant of er_constants. It is public so that er_const_init fills the copy
   in each of a user's .cu files. */
#ifndef EXTRANGE_MATH_DEVICE_TABLES_H
#define EXTRANGE_MATH_DEVICE_TABLES_H

#include <extrange/constants.h>
#include <extrange/math/coefficients.h>

CUONCE_DECLARE_PUBLIC(eri_coefficients, ER_COEFFICIENTS_CONST);

#endif
