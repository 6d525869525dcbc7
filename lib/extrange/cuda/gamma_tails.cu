#include "map.cuh"

#include <extrange/internal/incomplete_gamma.h>

ERI_GAMMA_TAILS(ERI_FUNCTION_KERNEL)
