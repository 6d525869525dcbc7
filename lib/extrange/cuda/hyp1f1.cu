#include "map.cuh"

#include <extrange/internal/series.h>

/* Four blocks a multiprocessor leave 64 registers: enough for the common path, and the rare ones
   spill. */
ERI_MAP_KERNEL(hyp1f1, er_hyp1f1, (ERI_BLOCK, 4), er_t, (double, a), (double, b), (double, x))
