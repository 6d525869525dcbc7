/* Whether real CUDA can run here. */
#ifndef TESTS_GPU_H
#define TESTS_GPU_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Null where there is a GPU, else the reason. It starts CUDA. */
const char *why_no_gpu(void);

/* Reports test `name` as skipped for `reason`, or as failed under CUONCE_REQUIRE_GPU=1. */
void tap_lacks_gpu(const char *name, const char *reason);

/* True where there is a GPU. Otherwise it calls tap_lacks_gpu. */
bool tap_need_gpu(const char *name);

#ifdef __cplusplus
}
#endif

#endif
