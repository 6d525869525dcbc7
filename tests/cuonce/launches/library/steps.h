/* The steps that scenarios of launches are made of. None calls a hook. */
#ifndef LAUNCHES_STEPS_H
#define LAUNCHES_STEPS_H

#include "library.h"
#include "tests/cuonce/fixture/code.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A kernel that outlasts a few calls of the host's. */
#define A_WHILE UINT64_C(50000000)

enum { FIRST_GAIN = 7, FIRST_LEVEL = 3 };

/* Loads every kernel of the library, which on real CUDA would wait for running ones. */
void load_kernels(void);

/* As start_read, in a given way. */
unsigned char *start_read_by(launch_function *launch, enum form form, const struct readable *what,
                             cudaStream_t stream, uint64_t nanoseconds);

/* These wait for the stream. */
bool reads_on(const struct readable *what, const void *expected, cudaStream_t stream);
bool reads_int(const struct readable *what, int expected, cudaStream_t stream);

/* Whether a launch by the driver, which libcuonce does not see, reads these bytes. */
bool holds(const struct readable *what, const void *expected);

/* Launches a file's `unrelated` kernel, waits for it, and checks that it has run. */
void run_unrelated(const void *kernel, cudaStream_t stream);

/* Queues a kernel of a file with no copy. */
void keep_busy(cudaStream_t stream);

/* A kernel of a library of code, in the form that cudaLaunchKernel takes. */
struct readable code_kernel(const struct code *code, const char *name, size_t size);

/* A graph of one captured launch. */
cudaGraphExec_t capture_read(const struct readable *what, unsigned char *out, uint64_t nanoseconds);

/* For a launch that has failed: skips the scenario if the runtime itself may have refused it. */
__attribute__((noreturn)) void runtime_refused(const char *reason);

/* Each begins an exclusive scope with one put. */
void begin_with_gain(cuonce_scope *scope, const struct launcher *in, int own, cudaStream_t stream);
void begin_with_level(cuonce_scope *scope, int own, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
