/* A call's slow path: what it holds, and how it runs user code.

   Inside a call the mutex is held, but for UNLOCKED and user code, and cancellation is disabled,
   but for user code. Every function from this layer up expects that, unless it says otherwise. */
#ifndef CUONCE_LIB_CALL_H
#define CUONCE_LIB_CALL_H

#include "lead.h"
#include "registry.h"

struct cuonce_call {
    const cuonce_binary *caller;
    struct cuonce_pin *pins;
    struct cuonce_lead lead;
    int cancel_state;
    bool passed_over; /* it left some binary's records for a later call */
    bool relaxed;
    int capture_mode;
    /* From cuonce_visit. For a green context, `storage` is the primary. */
    struct cuonce_context *current, *storage;
};

/* Begins a call that ends with the block. */
#define CALL(call, from) CLEANUP(cuonce_call_end) struct cuonce_call call = cuonce_call_begin(from)
INTERNAL struct cuonce_call cuonce_call_begin(const cuonce_binary *caller);
INTERNAL void cuonce_call_end(struct cuonce_call *call);

/* Finds the driver, and enters relaxed capture mode for the rest of the call. */
INTERNAL cuonce_status cuonce_use_gpu(struct cuonce_call *call);

/* A GPU operation, with the mutex let go. */
#define GPU(operation, ...) UNLOCKED(cuonce_gpu->operation(__VA_ARGS__))

/* Whether the call may run code of `binary` for `group`. */
INTERNAL cuonce_status cuonce_reach(struct cuonce_call *call, const cuonce_group *group,
                                    const cuonce_binary *binary, enum cuonce_reach *reach);

/* A user's function: the one of these that is set. */
struct cuonce_callback {
    const cuonce_group *group;
    cuonce_init_fn *init;
    cuonce_fill_fn *fill;
    cuonce_create_fn *create;
    cuonce_release_fn *release;
    void *value;
    size_t size;
    int alive;
    void *arg;
    /* Set by cuonce_run. */
    bool returned_zero;
    cuonce_status read_failure;
    struct cuonce_callback *outer;
    const struct cuonce_call *call;
    gpu_context context;
};

/* Runs it, and puts the current context back. It has failed if it returns nonzero, or if it was
   given zeros by a failed CUONCE_VALUE. */
INTERNAL cuonce_status cuonce_run(const struct cuonce_call *call, struct cuonce_callback *callback);

/* The innermost of the group's functions that this thread is in, or null. */
INTERNAL const struct cuonce_callback *cuonce_running(const cuonce_group *group);

/* Tells the function that this thread is in, if any, that it has read zeros. No mutex needed. */
INTERNAL void cuonce_spoil_callback(cuonce_status status);

#endif
