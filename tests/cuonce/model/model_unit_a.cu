#define CUONCE_PER_FILE
#include "model_units.h"

PROBES
const unit unit_a = {"unit A", THIS_FILE, UNIT_CALLS};

static __device__ unsigned cells[CELLS];
CUONCE_BIND(scoped, cells, nullptr, nullptr);

static __global__ void cells_bump(probe task)
{
    if (threadIdx.x < CELLS)
        cells[threadIdx.x]++;
    __syncthreads();
    run_probe(&cells, task);
}
const readable bumped_cells = {reinterpret_cast<const void *>(cells_bump), &cells, sizeof cells};

cuonce_status put_cells(cuonce_scope *scope, const unsigned *values, size_t first, size_t count)
{
    return CUONCE_PUT_AT(scope, cells, values, count * sizeof *values, first * sizeof *values);
}
