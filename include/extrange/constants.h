/* libextrange's constants, for kernels and, through CUONCE_VALUE and CUONCE_GET, for the host.
   Each .cu file that includes this gets its copies filled at a launch, or by er_const_init. */
#ifndef EXTRANGE_CONSTANTS_H
#define EXTRANGE_CONSTANTS_H

#include <cuonce.h>
#include <extrange/number.h>
#include <extrange/setup.h>

CUONCE_DECLARE_GROUP_PUBLIC(er_constants);
CUONCE_DECLARE_PUBLIC(er_t, ER_ONE_CONST);
CUONCE_DECLARE_PUBLIC(er_t, ER_HALF_CONST);

/* A scoped group. A launch that libcuonce's launch hook sees gets a scope of it. Where another
   thread may call er_set_series_prec, open one yourself round any other launch of a kernel that
   reads the tolerance, or sums a hypergeometric series. */
CUONCE_DECLARE_GROUP_PUBLIC(er_tolerance);
CUONCE_DECLARE_PUBLIC(er_t, ER_SERIES_PREC_CONST);

#endif
