#include <extrange/internal/device_tables.h>

CUONCE_DEFINE(er_constants, ER_COEFFICIENTS_CONST, ERI_COEFFICIENTS);
