/* What the files of this folder export. Each is one CUDA module, and is linked into seam_on.so with
   the seam and into seam_off.so without it. */
#ifndef BENCH_SEAM_CALLS_H
#define BENCH_SEAM_CALLS_H

#include "bench/reading.h"

#include <cuda_runtime_api.h>

struct launch_calls {
    int sum; /* of the file's constants, which its kernel reads */
    void (*hooks)();
    void (*launch)(cudaStream_t stream, reading wanted);
};

struct scope_calls {
    void (*launch_in_scope)(cudaStream_t stream, reading wanted);
    /* These two first give the constant the value that is expected. */
    void (*put_and_launch)(cudaStream_t stream, reading wanted);
    void (*copy_and_launch)(cudaStream_t stream, reading wanted);
};

/* Every copy is of 256 bytes. */
struct copy_calls {
    void (*copy)(int value);
    void (*copy_async)(cudaStream_t stream, int value);
    void (*launch)(cudaStream_t stream, reading wanted);
    void (*launch_for_20_us)(cudaStream_t stream, reading wanted);
    void (*copy_to_other)(int value); /* to a symbol that libcuonce does not know */
    void (*copy_to_other_async)(cudaStream_t stream, int value);
};

#pragma GCC visibility push(default)
extern "C" {
extern const launch_calls no_constants, one_plain, ten_plain, one_scoped, ten_scoped;
extern const scope_calls scopes;
extern const copy_calls per_thread;
}
#pragma GCC visibility pop

#endif
