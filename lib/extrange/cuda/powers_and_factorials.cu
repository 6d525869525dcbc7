#include "map.cuh"

#include <extrange/internal/gamma.h>
#include <extrange/internal/near_one.h>
#include <extrange/internal/pow.h>

ERI_POWERS_AND_FACTORIALS(ERI_FUNCTION_KERNEL)
