/* What every er_cuda_ function does around its kernel. */
#ifndef EXTRANGE_CUDA_LAUNCH_H
#define EXTRANGE_CUDA_LAUNCH_H

/* A call loads its kernel's module and no other. A .cu file includes this header before any that
   includes <cuonce.h>. */
#define CUONCE_PER_FILE
#if defined(__CUDACC__) && defined(CUONCE_H)
#error "include launch.h first, or this file's calls would load every module"
#endif

#include "../batch.h"
#include "driver.h"

#include <cuonce.h>

struct eri_kernel {
    const void *function;
    const cuonce_file *file; /* whose copies of the constants it reads */
};

/* A .cu file hands a kernel to C with ERI_EXPORT_KERNEL(name, kernel). C says
   ERI_IMPORT_KERNEL(name) and uses ERI_KERNEL(name), so the entry points need no CUDA to build.
   Nothing is launched with <<<>>>, whose stub needs libstdc++. */
#define ERI_IMPORT_KERNEL(name) extern const struct eri_kernel eri_kernel_##name
#define ERI_EXPORT_KERNEL(name, ...)                                                              \
    extern "C" const eri_kernel eri_kernel_##name = {reinterpret_cast<const void *>(__VA_ARGS__), \
                                                     CUONCE_FILE}
#ifdef HAVE_CUDA
#define ERI_KERNEL(name) (&eri_kernel_##name)
#else
#define ERI_KERNEL(name) NULL
#endif

enum { ERI_BLOCK = 256 };

/* eri_check_batch, a switch to the stream's context, the hook of the kernel's file, and a check
   that the stream's device can reach each array. eri_cuda_leave must follow, whatever it returns.
 */
CUONCE_MUST_CHECK cuonce_status eri_cuda_enter(struct eri_visit *visit,
                                               const struct eri_batch *batch,
                                               const struct eri_kernel *kernel,
                                               cuonce_stream stream);

/* Restores the caller's context. Returns `status`, or if that is CUONCE_OK its own. */
CUONCE_MUST_CHECK cuonce_status eri_cuda_leave(const struct eri_visit *visit,
                                               const struct eri_batch *batch, cuonce_status status);

/* One launch, after eri_cuda_enter. */
CUONCE_MUST_CHECK cuonce_status eri_cuda_launch(const struct eri_batch *batch,
                                                const struct eri_kernel *kernel, unsigned blocks,
                                                unsigned threads, void **arguments,
                                                cuonce_stream stream);

/* A whole element-wise call: enters, then launches kernel(out, inputs..., size_t n) in blocks of
   ERI_BLOCK threads. The kernel strides by the grid, which may be smaller than n. */
CUONCE_MUST_CHECK cuonce_status eri_cuda_map(const struct eri_batch *batch,
                                             const struct eri_kernel *kernel, cuonce_stream stream);

/* The same in a scope of er_tolerance, for a kernel that reads ER_SERIES_PREC_CONST. */
CUONCE_MUST_CHECK cuonce_status eri_cuda_map_series(const struct eri_batch *batch,
                                                    const struct eri_kernel *kernel,
                                                    cuonce_stream stream);

/* A whole reduction, by a kernel of array_reductions.cu. */
CUONCE_MUST_CHECK cuonce_status eri_cuda_reduce(const struct eri_batch *batch,
                                                const struct eri_kernel *kernel,
                                                cuonce_stream stream);

#endif
