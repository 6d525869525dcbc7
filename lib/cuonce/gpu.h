/* What the library needs of CUDA. cuda.c provides it; no_cuda.c takes its place without a toolkit.
   Nothing here is called with the mutex held. */
#ifndef CUONCE_LIB_GPU_H
#define CUONCE_LIB_GPU_H

#include "start.h"

typedef struct CUevent_st *gpu_event;

struct gpu_identity {
    uint64_t id; /* never reused, unlike the handle */
    gpu_context handle;
};

enum gpu_kind { GPU_PRIMARY, GPU_GREEN, GPU_OTHER };

/* A byte of device memory that tells whether its context still exists. */
struct gpu_canary {
    unsigned long long address, buffer;
};

struct gpu_description {
    enum gpu_kind kind;
    struct gpu_identity primary; /* of a green context */
    char device[128];            /* its number, name and capability */
};

/* A failure sets the message to CUDA's error and its likely cure. */
struct cuonce_gpu {
    /* Gives the current context. If there is none it takes the runtime's, which it creates only if
       `create`; the id is 0 where that leaves none. */
    cuonce_status (*current)(struct gpu_identity *context, bool create);
    cuonce_status (*describe)(struct gpu_description *description); /* the current context */
    cuonce_status (*identify)(gpu_context handle, uint64_t *id);
    cuonce_status (*make_current)(gpu_context handle);
    gpu_context (*current_handle)(void);
    cuonce_status (*place_canary)(struct gpu_canary *canary);
    void (*remove_canary)(const struct gpu_canary *canary);
    /* False only where the context is known to be gone. Without a canary it must be a primary. */
    bool (*alive)(const struct gpu_identity *context, const struct gpu_canary *canary);

    /* Enters relaxed capture mode, and gives what `restore_mode` needs to leave it. */
    cuonce_status (*relax)(int *mode);
    void (*restore_mode)(int mode);

    /* *refused tells a failure that is for good from one that a later try may not meet. */
    cuonce_status (*locate)(const cuonce_file *file, const void *symbol, void **address,
                            bool *refused);
    cuonce_status (*write)(void *address, const void *bytes, size_t size, cuonce_stream stream);
    cuonce_status (*read)(void *bytes, const void *address, size_t size, cuonce_stream stream);
    cuonce_status (*wait_for_context)(void);

    cuonce_status (*open_stream)(cuonce_stream *stream); /* non-blocking */
    cuonce_status (*close_stream)(cuonce_stream stream); /* waits for it first */
    cuonce_status (*is_capturing)(cuonce_stream stream, bool *capturing);
    /* The id is 0 while the stream captures. */
    cuonce_status (*stream_id)(cuonce_stream stream, uint64_t *id);
    cuonce_status (*stream_context)(cuonce_stream stream, gpu_context *handle);

    cuonce_status (*create_event)(gpu_event *event);
    void (*destroy_event)(gpu_event event);
    cuonce_status (*record)(gpu_event event, cuonce_stream stream);
    cuonce_status (*follow)(cuonce_stream stream, gpu_event event);
    bool (*has_passed)(gpu_event event);
};

/* Null until cuonce_gpu_open has succeeded. */
INTERNAL extern const struct cuonce_gpu *cuonce_gpu;

/* Finds the driver. This one is called with the mutex held, and lets go of it meanwhile. */
INTERNAL cuonce_status cuonce_gpu_open(void);

/* Sets cuonce_get_context_id, if it can. It starts nothing. */
INTERNAL bool cuonce_thread_has_context(void);

/* The fast path's one call: the current context's id, or 0. CUDA's ids may be 0, hence the 1. */
static inline uint64_t cuonce_context_id(void)
{
    unsigned long long id;
    if (RARELY(!cuonce_get_context_id) && !cuonce_thread_has_context())
        return 0;
    return RARELY(cuonce_get_context_id(NULL, &id) != 0) ? 0 : id + 1;
}

#endif
