#include "map.cuh"

#include <extrange/internal/normal.h>

ERI_NORMAL_TAILS(ERI_FUNCTION_KERNEL)
