/* Variables that hold seven letters, so that a scenario shows at a glance whose bytes are whose. */
#ifndef COPIES_TEXT_H
#define COPIES_TEXT_H

#include "tests/cuonce/fixture/probe.h"

#include <cuda_runtime_api.h>

enum { TEXT_SIZE = 8 };

/* A variable, and a kernel of its file that reads it. */
struct variable {
    const void *symbol, *kernel;
    void (*launch)(probe task, cudaStream_t stream); /* by <<<>>> */
};

#ifdef __CUDACC__
#define LAUNCHER(name)                                         \
    PROBE(name)                                                \
    static void launch_##name(probe task, cudaStream_t stream) \
    {                                                          \
        name##_probe<<<1, 32, 0, stream>>>(task);              \
    }
#define VARIABLE(name) {&(name), reinterpret_cast<const void *>(name##_probe), launch_##name}

/* Tells the stand-in a variable's static initialiser. */
#define STARTS_AS(name, text)                                         \
    __attribute__((constructor(101))) static void initialise_##name() \
    {                                                                 \
        if (standin_initialise)                                       \
            standin_initialise(&(name), text, TEXT_SIZE);             \
    }
#endif

#endif
