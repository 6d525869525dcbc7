#include "map.cuh"

#include <extrange/internal/bessel.h>

ERI_BESSEL(ERI_FUNCTION_KERNEL)
