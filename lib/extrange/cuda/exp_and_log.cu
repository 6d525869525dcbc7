#include "map.cuh"

#include <extrange/internal/exp.h>
#include <extrange/internal/log.h>

ERI_EXP_AND_LOG(ERI_FUNCTION_KERNEL)
