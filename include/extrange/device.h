/* For a .cu file whose kernels call libextrange's functions or read its constants.
   A launch that libcuonce's launch hook does not see needs er_const_init() first. */
#ifndef EXTRANGE_DEVICE_H
#define EXTRANGE_DEVICE_H

#include <extrange.h>

#include <extrange/constants.h>
#include <extrange/internal/functions.h>
#include <extrange/internal/series.h>

#endif
