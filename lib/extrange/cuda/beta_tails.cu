#include "map.cuh"

#include <extrange/internal/beta_tails.h>

ERI_BETA_TAILS(ERI_FUNCTION_KERNEL)
