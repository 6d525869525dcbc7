/* A stand-in for libcudart, and for the driver behind it, that needs no GPU.

   It has the real libraries' names, so LD_LIBRARY_PATH runs the same program on either. It does the
   worst that NVIDIA's documentation allows:

   - Time is simulated. Work takes effect in the order that streams and events allow, and only once
     a wait or a query shows that it is done. An asynchronous copy reads its source then too, even
     a pageable one.
   - What real CUDA leaves undefined, such as a dead handle, aborts. The host faults on a device
     address. Pinned, registered and managed memory are the host's to touch.
   - The driver is as new as the toolkit, or is STANDIN_DRIVER: 12000 is driver 525, which has no
     green contexts and no batches. An entry point newer than the driver is refused.
   - The runtime is as new as the toolkit, or is STANDIN_RUNTIME, such as 13020. That is the version
     that cudaGetDriverEntryPoint asks for, so it fails if the driver is older. From 13000 on, a
     launch on another context's stream runs in that context; before, it is refused.
   - CUDA starts with cuInit, or with any runtime call but those for versions and error texts. The
     runtime then loads libcuda.so.1, whose one export is cuGetProcAddress_v2; cudaDriverGetVersion
     loads it too. Until the start, the driver's functions give CUDA_ERROR_NOT_INITIALIZED.
   - With STANDIN_STATIC_12 set, it fails as CUDA 12's static runtime does: once a binary's
     constructor has made such a call, the files that this binary registers later stay unknown for
     good. That holds in a plug-in too, which would have a runtime of its own. A constructor may set
     any of these variables, as they are read whenever they matter.
   - A file's constants lie side by side, and a copy into the padding between them aborts.
   - An asynchronous copy to or from a symbol checks no range, and aborts if it leaves the symbol.
   - Unloading a file waits for the device only if one of its kernels has been launched.
   - A stub, its cudaKernel_t and its CUfunction in each context are all different, as are a library
     and its CUmodule in each context.
   - A green context that becomes current in a second thread aborts.
   - Host functions run on other threads, one at a time, in the order of their launches. Whatever
     waits for work behind one blocks until it returns. Every CUDA call in one gives
     cudaErrorNotPermitted.
   - A graph's nodes run in the order in which they were added, in the context of that moment. A
     child graph's nodes are added to its parent.

   It runs no device code, but knows these by name:

     a kernel with "probe" in its name      takes a struct probe
     a kernel with "_bump" in its name      likewise, but first adds 1 to each 32-bit word
     a kernel with "crash" in its name      poisons its context
     a variable "built_for_another_gpu"     makes the devices refuse its file

   Of a PTX text given to cuModuleLoadData or cuLibraryLoadData, it reads the .const, .global and
   .entry declarations and their initialisers, as nvcc prints them. It cannot read the initialisers
   of a file: see standin_initialise.

   The functions below are weak, and null on real CUDA. */
#ifndef TESTS_STANDIN_H
#define TESTS_STANDIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { STANDIN_DEVICES = 8, PROBE_CHANGED = 0xee };

/* Copies a symbol to `out`, runs for a while, and then overwrites with PROBE_CHANGED each byte that
   has changed meanwhile. If the kernel's own module has a variable of that symbol's name, it reads
   that one, as real code would. `symbol` may be a device address too. For a PTX text's kernel
   NAME_probe, null means the variable NAME. */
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

/* Whether CUDA has started in this process. */
STANDIN_API bool standin_has_started(void);

/* Gives a file's variable its static initialiser, in each context that loads the file from now on.
   It starts nothing, and may come before the file is registered. The bytes are copied. */
STANDIN_API void standin_initialise(const void *symbol, const void *bytes, size_t size);
/* Likewise, for a pointer whose initialiser is the address of `target`, a __device__ variable. */
STANDIN_API void standin_initialise_pointer(const void *symbol, const void *target);

/* Where several modules register one stub, as templates do under CUDA 12, the kernel runs from the
   nth of them, counting round from the last one registered, which is 0 and the default. Choose
   before the first launch. */
STANDIN_API void standin_choose_module(unsigned nth);

/* Calls so far to a function such as "cuCtxGetId", or to any if null. Registration is not counted.
   Here and below, a _ptsz or _ptds twin goes by the plain name, and <<<>>> by "cudaLaunchKernel".
 */
STANDIN_API uint64_t standin_calls(const char *function);

/* Streams, events, allocations and references to primary contexts that callers still hold. */
STANDIN_API long standin_live_objects(void);

/* Fails this thread's nth call from now to `function`, or to any if null, with `error`. */
STANDIN_API void standin_fail(const char *function, long nth, int error);
/* Whether that has happened. If not, it now never will. */
STANDIN_API bool standin_failed(void);

/* This thread's nth call from now first runs `work`, which may call CUDA. An nth of 0 disarms. */
STANDIN_API void standin_interrupt(long nth, void (*work)(void));

/* The next thread to call `function` stays in it until standin_let_go. */
STANDIN_API void standin_hold(const char *function);
STANDIN_API void standin_wait_until_held(void);
STANDIN_API void standin_let_go(void);

/* How often a file, a module or a library has been loaded into a context. The first lookup of one
   of its variables there loads it, as does the first launch of one of its kernels. */
STANDIN_API uint64_t standin_module_loads(void);

/* What has been queued for device memory so far. Each copy of a batch counts. */
struct standin_traffic {
    uint64_t copies, copied_bytes, fills, filled_bytes;
};
STANDIN_API struct standin_traffic standin_sent(void);

/* What cudaDevAttrPageableMemoryAccess says. It starts as false. */
STANDIN_API void standin_set_pageable_access(bool reaches);

/* What cudaDevAttrConcurrentManagedAccess says. It starts as true. Managed memory that is allocated
   while it is false faults on the host, from any launch until a wait shows that no kernel runs. */
STANDIN_API void standin_set_concurrent_managed_access(bool allowed);

/* From now on a stream that has outlived its green context gives error 917, as from driver 13.1 on,
   and no longer 709. */
STANDIN_API void standin_detach_streams(void);

/* How many threads are blocked in a CUDA call until a host function returns. */
STANDIN_API int standin_blocked_threads(void);

/* How long a copy takes to arrive. */
STANDIN_API void standin_set_copy_time(uint64_t nanoseconds);

#ifdef __cplusplus
}
#endif

#endif
