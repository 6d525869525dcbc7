/* The library under test, compiled with the launch hook. Its first three files stand in for the
   fixture's file_a, file_b and file_c. */
#ifndef LAUNCHES_LIBRARY_H
#define LAUNCHES_LIBRARY_H

#include "forms.h"
#include "stranger.h"
#include "tests/cuonce/fixture/gain.h"

/* A second scoped group, so that each file has two. */
CUONCE_DECLARE_GROUP(levels);
CUONCE_DECLARE(int, level); /* 3 */

/* A file's further kernels, and calls as they are compiled in it. */
struct launcher {
    const struct file *file;
    struct readable level;
    struct readable template_gain; /* by a template kernel that all three files instantiate */
    const void *unrelated;
    launch_function *launch;
    /* Reads `gain` by an inline function, which the linker takes from one file for all. */
    void (*launch_inline)(unsigned char *out, cudaStream_t stream);
    cuonce_status (*begin)(cuonce_scope *scope, cuonce_group *group, cuonce_stream stream);
    cuonce_status (*begin_with)(cuonce_scope *scope, cuonce_group *group, cuonce_stream stream,
                                const cuonce_put *puts, size_t count);
};

#ifdef __cplusplus
extern "C" {
#endif
extern const struct launcher whole_group;       /* file_a */
extern const struct launcher per_file;          /* file_b, with CUONCE_PER_FILE */
extern const struct launcher per_thread_stream; /* file_c, likewise, and with that default stream */
#ifdef __cplusplus
}
#endif

#ifdef LAUNCHER
PROBES
PROBE(level)

template <int> __global__ void template_probe(probe task)
{
    run_probe(&gain, task);
}

inline __attribute__((noinline)) void launch_inline(unsigned char *out, cudaStream_t stream)
{
    gain_probe<<<1, 32, 0, stream>>>({out, &gain, sizeof gain, 0});
}

const file FILE_NAME = THIS_FILE;
const launcher LAUNCHER = {&FILE_NAME,
                           READABLE(level),
                           {reinterpret_cast<const void *>(template_probe<0>), &gain, sizeof gain},
                           reinterpret_cast<const void *>(unrelated_probe),
                           launch_by,
                           launch_inline,
                           cuonce_begin,
                           cuonce_begin_with};
#endif

#endif
