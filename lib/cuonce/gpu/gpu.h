/* The one way to CUDA. cuda.c provides it, and none.c takes its place without a toolkit. */
#ifndef CUONCE_LIB_GPU_H
#define CUONCE_LIB_GPU_H

#include "../base/base.h"

typedef struct CUevent_st *gpu_event;
typedef unsigned long long gpu_address;

struct gpu_identity {
    uint64_t id; /* never reused, unlike the handle */
    gpu_context handle;
};

enum gpu_kind { GPU_PRIMARY, GPU_GREEN, GPU_OTHER };

struct gpu_description {
    enum gpu_kind kind;
    struct gpu_identity primary; /* of a green context, which shares that one's memory */
    int number;                  /* the device's */
    char device[128];            /* its number, name and capability */
};

/* A byte of device memory that tells whether its context still exists. */
struct gpu_canary {
    gpu_address address;
    unsigned long long buffer;
};

/* A variable in code that was loaded at run time. The address is 0 if the code lacks it. */
struct gpu_global {
    gpu_address address;
    size_t size;
};

enum gpu_memory { GPU_PAGEABLE, GPU_PINNED, GPU_MANAGED, GPU_DEVICE };

/* Copies from the host that do not overlap. */
enum { GPU_BATCH_SIZE = 256 };
struct gpu_batch {
    size_t count;
    gpu_address to[GPU_BATCH_SIZE], from[GPU_BATCH_SIZE];
    size_t size[GPU_BATCH_SIZE];
};

/* All are NO_MUTEX. A failure sets the message to CUDA's error and its likely cure. */
struct cuonce_gpu {
    /* Gives the current context. If there is none it takes the runtime's, which it creates only if
       `create`; the id is 0 where that leaves none. */
    cuonce_status (*current)(struct gpu_identity *context, bool create);
    cuonce_status (*describe)(struct gpu_description *description); /* the current context */
    cuonce_status (*make_current)(gpu_context handle);
    cuonce_status (*get_current)(gpu_context *handle);
    gpu_context (*current_handle)(void); /* null if CUDA will not say */
    cuonce_status (*place_canary)(struct gpu_canary *canary);
    void (*remove_canary)(const struct gpu_canary *canary);
    /* False only where the context is known to be gone. Without a canary it must be a primary. */
    bool (*alive)(const struct gpu_identity *context, const struct gpu_canary *canary);

    /* Enters relaxed capture mode, and gives what `restore_mode` needs to leave it. */
    cuonce_status (*relax)(int *mode);
    void (*restore_mode)(int mode);

    /* A lookup gives 0 or an error, and sets no message, as another binary's may not count. */
    int (*locate)(const cuonce_file *file, const void *symbol, gpu_address *address);
    cuonce_status (*explain_lookup)(int error);
    bool (*is_refusal)(int error); /* a lookup that gives it always will; it calls no CUDA */

    cuonce_status (*find_in_library)(cuonce_library library, const char *name,
                                     struct gpu_global *global);
    cuonce_status (*find_in_module)(cuonce_module module, const char *name,
                                    struct gpu_global *global);
    /* The context that the memory belongs to, or null if CUDA does not say. */
    cuonce_status (*owner_of)(gpu_address address, gpu_context *handle);
    cuonce_status (*memory_of)(const void *pointer, enum gpu_memory *memory);
    /* In the current context. The function is a CUfunction; the kernel may be a CUkernel too. The
       module is null for a library that has no code for this GPU. */
    cuonce_status (*module_of_function)(void *function, cuonce_module *module);
    cuonce_status (*module_of_kernel)(const void *kernel, cuonce_module *module);
    cuonce_status (*module_of_library)(cuonce_library library, cuonce_module *module);

    /* CUDA may read a copy's source at any time until the stream has passed the copy. */
    cuonce_status (*write)(gpu_address to, const void *bytes, size_t size, cuonce_stream stream);
    /* False, with no message, where the driver or the stream does not take the batch. */
    bool (*write_batch)(struct gpu_batch *batch, cuonce_stream stream);
    cuonce_status (*write_from_device)(gpu_address to, gpu_address from, size_t size,
                                       cuonce_stream stream);
    /* In any direction, on a stream of its own, which it waits for. */
    cuonce_status (*copy_now)(gpu_address to, gpu_address from, size_t size);
    /* Here and below, a context is made current for the one call. */
    cuonce_status (*wait_for_context)(gpu_context handle);
    int (*synchronize)(void); /* the current context, if any; it gives a cudaError_t */

    cuonce_status (*open_stream)(cuonce_stream *stream); /* non-blocking */
    cuonce_status (*wait_for_stream)(cuonce_stream stream);
    void (*close_stream)(cuonce_stream stream); /* its work goes on */
    cuonce_status (*is_capturing)(cuonce_stream stream, bool *capturing);
    /* Never 0. Asking a stream that captures would invalidate the capture. */
    cuonce_status (*stream_id)(cuonce_stream stream, uint64_t *id);
    /* For a green context's stream it gives the primary context, from driver 12.5 on. */
    cuonce_status (*stream_context)(cuonce_stream stream, struct gpu_identity *context);

    cuonce_status (*create_event)(gpu_context handle, gpu_event *event);
    void (*destroy_event)(gpu_event event);
    cuonce_status (*record)(gpu_event event, cuonce_stream stream);
    cuonce_status (*follow)(cuonce_stream stream, gpu_event event);
    cuonce_status (*wait_for_event)(gpu_event event);
    bool (*has_passed)(gpu_event event);
};

/* Null until one of the next two has succeeded. */
INTERNAL extern const struct cuonce_gpu *cuonce_gpu;

/* Starts CUDA. */
INTERNAL UNLOCKS cuonce_status cuonce_open_gpu(void);

/* Whether anything in the process has started CUDA, and it can be called. It starts nothing. */
INTERNAL UNLOCKS bool cuonce_gpu_has_started(void);

/* Set during `locate`, so that the launch hook lets libcuonce's own lookups through. */
INTERNAL extern __thread bool cuonce_locating;

/* Sets cuonce_get_context_id, if it can. It starts nothing. */
INTERNAL NO_MUTEX bool cuonce_thread_has_context(void);

/* The fast path's one call: the current context's id, or 0. CUDA's ids may be 0, hence the 1. */
static inline NO_MUTEX uint64_t cuonce_context_id(void)
{
    unsigned long long id;
    ASSERT_UNLOCKED();
    if (RARELY(!cuonce_get_context_id) && !cuonce_thread_has_context())
        return 0;
    return RARELY(cuonce_get_context_id(NULL, &id) != 0) ? 0 : id + 1;
}

/* Null, CU_STREAM_LEGACY and CU_STREAM_PER_THREAD mean a stream of whichever context is current. */
static inline bool cuonce_is_default_stream(cuonce_stream stream)
{
    return (uintptr_t)stream <= 2;
}

static inline bool cuonce_same_stream(cuonce_stream first, cuonce_stream second)
{
    return first == second || ((uintptr_t)first | (uintptr_t)second) == 1; /* null and legacy */
}

#endif
