/* The CUDA contexts that calls have been made in. */
#ifndef CUONCE_LIB_CONTEXT_H
#define CUONCE_LIB_CONTEXT_H

#include "call.h"

struct cuonce_context {
    struct cuonce_context *next;
    struct cuonce_context *storage; /* itself, or a green context's primary */
    struct gpu_identity identity;
    struct gpu_description description;
    struct gpu_canary canary; /* of a context that is neither primary nor green */
    size_t references;
    bool dead;
};

/* Begins a call that may visit a context. */
#define VISITING_CALL(call, from) \
    CLEANUP(cuonce_visit_end) struct cuonce_call call = cuonce_call_begin(from)
INTERNAL void cuonce_visit_end(struct cuonce_call *call);

/* Sets call->current and call->storage. Unless `create`, they stay null where there is no context.
 */
INTERNAL cuonce_status cuonce_visit(struct cuonce_call *call, bool create);

/* CUONCE_MISUSE unless the stream's context shares call->storage. */
INTERNAL cuonce_status cuonce_check_stream(struct cuonce_call *call, cuonce_stream stream);

INTERNAL struct cuonce_context *cuonce_keep(struct cuonce_context *context);
INTERNAL void cuonce_drop(struct cuonce_context *context);

/* Asks CUDA, if that is allowed: in a forked child, and at exit, no context is alive. */
INTERNAL bool cuonce_alive(struct cuonce_call *call, struct cuonce_context *context);

/* Makes a context current until the block ends. Check the status. */
struct cuonce_detour {
    cuonce_status status;
    bool taken;
    gpu_context back;
};
#define DETOUR(detour, handle) \
    CLEANUP(cuonce_detour_end) const struct cuonce_detour detour = cuonce_detour_begin(handle)
INTERNAL struct cuonce_detour cuonce_detour_begin(gpu_context handle);
INTERNAL void cuonce_detour_end(const struct cuonce_detour *detour);

/* Runs a release or destroy function, with the context current if it is alive. */
INTERNAL void cuonce_run_release(struct cuonce_call *call, struct cuonce_context *context,
                                 cuonce_release_fn *release, void *value, void *arg);

/* Puts the visited device, if any, before the message of a failure. */
INTERNAL cuonce_status cuonce_blame_device(cuonce_status status, const struct cuonce_call *call);

#endif
