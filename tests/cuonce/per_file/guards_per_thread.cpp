#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include "tests/cuonce/fixture/held_guards.h"

extern held_guard_fn *const in_per_thread_guard = in_held_guard;
