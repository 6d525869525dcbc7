/* A stand-in for libcudart, and the driver behind it, that needs no GPU.

   It has the real library's name, so LD_LIBRARY_PATH runs the same program on either. Time is
   simulated: work takes effect in the order that streams and events allow, and no sooner. What
   real CUDA leaves undefined, such as a dead handle, aborts. It runs no device code, but knows
   these by name:

     a kernel with "probe" in its name      takes a struct probe
     a kernel with "crash" in its name      poisons its context
     a variable "built_for_another_gpu"     makes the devices refuse its file

   The functions below are weak, and null on real CUDA. */
#ifndef TESTS_STANDIN_H
#define TESTS_STANDIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { STANDIN_DEVICES = 8, PROBE_CHANGED = 0xee };

/* Copies a symbol to `out`, runs for a while, and then overwrites with PROBE_CHANGED each byte that
   has changed meanwhile. */
struct probe {
    unsigned char *out;
    const void *symbol;
    size_t size;
    uint64_t nanoseconds;
};

#ifdef __cplusplus
extern "C" {
#endif
#define STANDIN_API __attribute__((weak, visibility("default")))

/* Calls so far to a function such as "cuCtxGetId", or to any if null. Registration is not counted.
 */
STANDIN_API uint64_t standin_calls(const char *function);

/* Streams, events, allocations and references to primary contexts that callers still hold. */
STANDIN_API long standin_live_objects(void);

/* Fails this thread's nth call from now to `function`, or to any if null, with `error`. */
STANDIN_API void standin_fail(const char *function, long nth, int error);
/* Whether that has happened. If not, it now never will. */
STANDIN_API bool standin_failed(void);

/* The next thread to call `function` stays in it until standin_let_go. */
STANDIN_API void standin_hold(const char *function);
STANDIN_API void standin_wait_until_held(void);
STANDIN_API void standin_let_go(void);

/* How long a copy to the device takes to arrive. */
STANDIN_API void standin_set_copy_time(uint64_t nanoseconds);

#ifdef __cplusplus
}
#endif

#endif
