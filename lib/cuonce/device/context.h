/* The CUDA contexts that calls have been made in, and what is kept for each. */
#ifndef CUONCE_LIB_CONTEXT_H
#define CUONCE_LIB_CONTEXT_H

#include "../host/launchers.h"

/* ---- context.c: the contexts that have memory of their own, which a green one has not ---- */

struct cuonce_context {
    struct cuonce_context *next;
    struct gpu_identity identity;
    struct gpu_description description;
    struct gpu_canary canary; /* of a context that is not a primary */
    size_t references;
    uint64_t detached; /* for cuonce_settle: detached code whose kernels may still be running */
    bool dead;         /* known to be */
};

/* As LOCKED_CALL, for a call that may find a context and use an object there. */
#define LOCKED_GPU_CALL(call, from) \
    CLEANUP(cuonce_end_gpu_call) struct cuonce_call call = cuonce_begin_call(from)
INTERNAL void cuonce_end_gpu_call(struct cuonce_call *call);

/* Sets call->current and call->context, unless it has done so already. Unless `create`, the second
   stays null where there is no context. The map, which may be null, may know the answer. */
INTERNAL UNLOCKS cuonce_status cuonce_find_context(struct cuonce_call *call,
                                                   const struct cuonce_context_map *map,
                                                   bool create);
INTERNAL UNLOCKS void cuonce_drop_context(struct cuonce_context *context);

/* CUONCE_MISUSE unless the context is the call's. `what` belongs to it. */
INTERNAL UNLOCKS cuonce_status cuonce_check_same_context(const struct cuonce_call *call,
                                                         gpu_context handle, const char *what);

/* Asks CUDA, if that is allowed: in a forked child, and at exit, no context is alive. */
INTERNAL UNLOCKS bool cuonce_is_alive(struct cuonce_call *call, struct cuonce_context *context);

/* Waits for the launches that are on their way into the context, and then for all its work. */
INTERNAL UNLOCKS cuonce_status cuonce_wait_for_context(const struct cuonce_context *context,
                                                       const char *name);

/* `loose` counts work that no event follows. If there is any, this waits for the context. */
INTERNAL UNLOCKS cuonce_status cuonce_settle(const struct cuonce_context *context, uint64_t *loose,
                                             const char *name);

/* An event of this context, which outlives a green one. */
INTERNAL UNLOCKS cuonce_status cuonce_create_event(const struct cuonce_context *context,
                                                   gpu_event *event);

/* Runs a release or destroy function, with the context current if it is alive. */
INTERNAL UNLOCKS void cuonce_run_release(struct cuonce_call *call, struct cuonce_context *context,
                                         cuonce_release_fn *release, void *value, void *arg);

/* Put the call's device, if any, before the message of a failure; and the group too. */
INTERNAL cuonce_status cuonce_blame_device(cuonce_status status, const struct cuonce_call *call);
static inline cuonce_status cuonce_blame_call(cuonce_status status, const struct cuonce_call *call,
                                              const cuonce_group *group)
{
    if (status != CUONCE_OK)
        cuonce_blame_device(cuonce_blame_group(status, group), call);
    return status;
}

/* ---- context_map.c: from a context to a group's site, a file's route or a singleton's instance */

/* The first member of each. */
struct cuonce_object {
    struct cuonce_object *next;
    struct cuonce_context *context;
    size_t users; /* calls that need it to stay */
};

struct cuonce_object_kind {
    size_t size, align;
    /* For a new one, which is zeroed. It may be null, as may the next. */
    void (*set_up)(const void *owner, void *object);
    /* Whether one whose context is dead can go now. */
    UNLOCKS bool (*can_go)(struct cuonce_call *call, const void *object);
    /* Releases what the object holds. It has just left the map, and is freed afterwards. */
    UNLOCKS void (*clear)(struct cuonce_call *call, const void *owner, void *object);
};

/* The object of call->context, or null. */
INTERNAL struct cuonce_object *cuonce_find_object(const struct cuonce_call *call,
                                                  const struct cuonce_context_map *map);

/* Makes it call->object, which stays until the call ends or has another. It may be null. */
INTERNAL void cuonce_keep_object(struct cuonce_call *call, struct cuonce_object *object);

/* Finds or adds it, and keeps it. A new one is the occasion to clear away those of dead contexts.
 */
INTERNAL UNLOCKS cuonce_status cuonce_use_object(struct cuonce_call *call,
                                                 struct cuonce_context_map *map,
                                                 const struct cuonce_object_kind *kind,
                                                 const void *owner);

/* Lets cuonce_look_up find `value`, which is the object or something in it, in the map's table. */
INTERNAL cuonce_status cuonce_publish(struct cuonce_context_map *map, uint64_t context,
                                      const cuonce_file *file, void *value,
                                      const struct cuonce_object *object);

/* Clears and frees everything. No other thread may be using the owner. */
INTERNAL UNLOCKS void cuonce_clear_map(struct cuonce_call *call, struct cuonce_context_map *map,
                                       const struct cuonce_object_kind *kind, const void *owner);

/* ---- user_memory.c: the memory that a caller points to ---- */

/* It starts no CUDA. Where CUDA will not say, as in a host callback, it gives `if_unknown`. */
INTERNAL UNLOCKS enum gpu_memory cuonce_memory_of(const void *pointer, enum gpu_memory if_unknown);

/* The same with no lock. It is false where that would be needed to tell. */
INTERNAL NO_MUTEX bool cuonce_is_surely_pageable(const void *pointer);

/* Waits for the work that the stream has now. */
INTERNAL UNLOCKS cuonce_status cuonce_wait_for_stream(const struct cuonce_context *context,
                                                      cuonce_stream stream);

/* Points `source` at bytes that the host may read, which last until the call ends. */
INTERNAL UNLOCKS cuonce_status cuonce_bring_to_host(struct cuonce_call *call, const void **source,
                                                    size_t size, enum gpu_memory memory);

/* Gives bytes of the library's to the caller. */
INTERNAL UNLOCKS cuonce_status cuonce_hand_over(struct cuonce_call *call, void *out,
                                                const void *bytes, size_t size,
                                                enum gpu_memory memory);

#endif
