/* For a .cu file whose kernels call libextrange's functions or read its constants.
   Call er_const_init(), in each context, before launching them. */
#ifndef EXTRANGE_DEVICE_H
#define EXTRANGE_DEVICE_H

#include <extrange.h>

#include <extrange/constants.h>
#include <extrange/internal/functions.h>
#include <extrange/internal/series.h>

#endif
