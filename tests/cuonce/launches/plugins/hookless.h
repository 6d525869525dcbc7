/* What the plug-in in hookless.cu exports. It has groups of its own, and calls no hook. */
#ifndef LAUNCHES_HOOKLESS_H
#define LAUNCHES_HOOKLESS_H

#include "tests/cuonce/launches/library/forms.h"
#include "tests/cuonce/plugins/plugins.h"

struct hookless {
    struct readable serial; /* plain and per context: 1 for the first fill since loading */
    struct readable gain;   /* scoped: 70 */
    struct readable mine;   /* per thread */
    launch_function *launch;
    cuonce_status (*set_gain)(int value);
    /* Runs `work` in an exclusive scope with this gain. */
    cuonce_status (*with_gain)(int own, cudaStream_t stream, void (*work)(void));
    cudaError_t (*copy_mine)(int value);
    cudaError_t (*find_function)(cudaFunction_t *function, const void *kernel);
};

#endif
