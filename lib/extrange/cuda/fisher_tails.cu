#include "map.cuh"

#include <extrange/internal/fisher.h>

ERI_FISHER_TAILS(ERI_FUNCTION_KERNEL)
