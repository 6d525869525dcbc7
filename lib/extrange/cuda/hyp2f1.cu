#include "map.cuh"

#include <extrange/internal/series.h>

ERI_MAP_KERNEL(hyp2f1, er_hyp2f1, (ERI_BLOCK, 4), er_t, (double, a), (double, b), (double, c),
               (double, x))
