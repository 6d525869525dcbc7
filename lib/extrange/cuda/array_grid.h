/* The shape of a reduction's grid, which its launcher and its kernel share. */
#ifndef EXTRANGE_CUDA_ARRAY_GRID_H
#define EXTRANGE_CUDA_ARRAY_GRID_H

#include "../tree.h"

/* A warp folds a tile at a time. Each block takes a run of 2^k tiles, the shortest that needs no
   more than ERI_REDUCE_BLOCKS blocks; so a long array has over half that many. */
enum { ERI_WARP = 32, ERI_REDUCE_THREADS = 512, ERI_REDUCE_BLOCKS = 256 };

#endif
