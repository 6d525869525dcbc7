/* A file that knows nothing of libcuonce, in a binary whose other files have constants. */
#include "calls.h"

static __global__ void add(reading wanted)
{
    check_value(0, wanted);
}

static void hooks() {}

static void launch(cudaStream_t stream, reading wanted)
{
    add<<<1, 1, 0, stream>>>(wanted);
}

const launch_calls no_constants = {0, hooks, launch};
