#define CUONCE_PER_FILE
#include "model_units.h"

PROBES
const unit unit_b = {"unit B", THIS_FILE, UNIT_CALLS};

static __constant__ int home[CELLS];
static int alive;

static int fill_home(void *value, size_t, void *)
{
    int device;
    if (cudaGetDevice(&device) != cudaSuccess)
        return static_cast<int>(cudaGetLastError());
    for (int i = 0; i < CELLS; i++)
        static_cast<int *>(value)[i] = device + 100;
    __atomic_add_fetch(&alive, 1, __ATOMIC_RELAXED);
    return 0;
}

static void release_home(void *, int, void *)
{
    __atomic_sub_fetch(&alive, 1, __ATOMIC_RELAXED);
}

CUONCE_BIND_PER_CONTEXT(tables, home, fill_home, release_home, nullptr);

PROBE(home)
const readable home_cells = READABLE(home);

cuonce_status write_home(const int *values, size_t first, size_t count)
{
    return CUONCE_WRITE(home, values, count * sizeof *values, first * sizeof *values);
}

int homes_alive()
{
    return __atomic_load_n(&alive, __ATOMIC_RELAXED);
}
