/* What exists once a process: the records of the loaded binaries, values on the host, and the calls
   that fill them. */
#ifndef CUONCE_LIB_HOST_H
#define CUONCE_LIB_HOST_H

#include "../gpu/gpu.h"
#include "state.h"

/* ---- once.c ---- */

/* Returns CUONCE_OK once `work` has, in this thread or another. It returns CUONCE_RECURSIVE where
   waiting for the runner would deadlock. `work` is called with the mutex held, and may UNLOCK. */
INTERNAL UNLOCKS cuonce_status cuonce_run_once(struct cuonce_once *once, const char *name,
                                               cuonce_status (*work)(void *arg), void *arg);

/* Waits until the once is not running. */
INTERNAL UNLOCKS cuonce_status cuonce_wait_for_once(struct cuonce_once *once, const char *name);

/* Makes it done, as its result has come some other way. */
INTERNAL void cuonce_finish_once(struct cuonce_once *once);

static inline NO_MUTEX bool cuonce_is_done(const struct cuonce_once *once)
{
    return LOAD(once->done, ACQUIRE);
}

/* ---- value.c: a constant's `size` bytes on the host ---- */

/* Stores the bytes of the range that nothing outranks. `from` holds the range's bytes, and may be
   exactly those in place but not overlap them otherwise. On failure nothing has changed. */
INTERNAL cuonce_status cuonce_write_value(struct cuonce_value *value, unsigned char *bytes,
                                          size_t size, const void *from, struct cuonce_range range,
                                          enum cuonce_rank rank);

/* Gives the bytes that no write has given, unless the value is done. Null means zeros. */
INTERNAL void cuonce_complete_value(struct cuonce_value *value, unsigned char *bytes, size_t size,
                                    const void *from);

/* Moves `range` on to the next run of bytes that writes have given, or returns false. */
INTERNAL bool cuonce_next_written(const struct cuonce_value *value, size_t size,
                                  struct cuonce_range *range);
INTERNAL bool cuonce_was_written(const struct cuonce_value *value, struct cuonce_range range);

/* Copies the bytes out. False if a write came between. */
INTERNAL NO_MUTEX bool cuonce_try_read_value(const struct cuonce_value *value,
                                             const unsigned char *bytes, size_t size, void *out);
INTERNAL void cuonce_free_ranks(struct cuonce_value *value);

/* ---- records.c: the lists of records. Listing allocates nothing. ---- */

INTERNAL extern cuonce_group *cuonce_groups;

INTERNAL void cuonce_list_file(cuonce_file *file);
INTERNAL void cuonce_list_group(cuonce_group *group);
INTERNAL void cuonce_list_constant(cuonce_constant *constant);
INTERNAL void cuonce_list_init(cuonce_init *init);

/* Returns the copy that stands for the symbol, which may be an earlier one. */
INTERNAL cuonce_copy *cuonce_list_copy(cuonce_copy *copy);

/* Takes a binary's records off the lists. Their own links stay, for a thread that is walking them
   while the process exits. */
INTERNAL void cuonce_unlist_binary(const cuonce_binary *binary);

/* The first of the file's copies in the group, or null. */
INTERNAL cuonce_copy *cuonce_copies_in(const cuonce_file *file, const cuonce_group *group);

/* The copy that the symbol is, or null. The first function is a quick look that may say true. */
INTERNAL NO_MUTEX bool cuonce_may_be_copy(const void *symbol);
INTERNAL cuonce_copy *cuonce_find_copy(const void *symbol);

/* ---- call.c: a call's slow path. Cancellation is disabled in it, but for user code. ---- */

struct cuonce_call {
    const cuonce_binary *caller;
    bool by_launch;    /* it is no hook, but a launch or a copy of the user's */
    bool for_copy;     /* it is the second of those */
    bool no_user_code; /* first use leaves out what would need an init or a fill */
    bool passed_over;  /* first use has left something for a later call */
    struct cuonce_pin *pins;
    void *scratch;

    /* To be put back at its end. */
    int cancel_state, capture_mode;
    bool relaxed;
    enum cuonce_patience patience;
    unsigned switches; /* of the current context, that have not been undone */
    gpu_context home;

    /* For device/. The context is the current one, or the primary of a green one. */
    struct gpu_identity current;
    struct cuonce_context *context;
    struct cuonce_object *object;
};

/* Begins a call, and so takes the mutex, until the block ends. */
#define LOCKED_CALL(call, from) \
    CLEANUP(cuonce_end_call) struct cuonce_call call = cuonce_begin_call(from)
INTERNAL NO_MUTEX struct cuonce_call cuonce_begin_call(const cuonce_binary *caller);
INTERNAL void cuonce_end_call(struct cuonce_call *call);

/* Zeroed memory that lasts until the call ends. Null means CUONCE_NO_MEMORY. */
INTERNAL void *cuonce_scratch(struct cuonce_call *call, size_t size);

/* Enters relaxed capture mode for the rest of the call. The driver must have been found. */
INTERNAL NO_MUTEX cuonce_status cuonce_relax(struct cuonce_call *call);

/* Makes a context current, until the switch back or the end of the call. Null changes nothing. */
INTERNAL UNLOCKS cuonce_status cuonce_switch_to(struct cuonce_call *call, gpu_context handle,
                                                gpu_context *back);
/* It passes `status` on. */
INTERNAL UNLOCKS cuonce_status cuonce_switch_back(struct cuonce_call *call, gpu_context handle,
                                                  gpu_context back, cuonce_status status);

/* Refuses a call on a group that is null, that comes before its records are linked, or that comes
   from one of the group's own fills. */
INTERNAL cuonce_status cuonce_check_group(const struct cuonce_call *call,
                                          const cuonce_group *group);

/* CUONCE_TOO_LATE once the group's sites are no longer kept. */
INTERNAL cuonce_status cuonce_check_open(const struct cuonce_call *call, const cuonce_group *group);

/* ---- callback.c: running user code ---- */

/* A user's function: the one of the four that is set. */
struct cuonce_callback {
    const cuonce_group *group; /* null for a singleton's, and for a release */
    cuonce_init_fn *init;
    cuonce_fill_fn *fill;
    cuonce_create_fn *create;
    cuonce_release_fn *release;
    void *value;
    size_t size;
    int alive;
    void *arg;
    /* Set by cuonce_run_callback. */
    bool returned_zero, by_launch;
    cuonce_status read_failure;
    struct cuonce_callback *outer;
    gpu_context context;
};

/* Runs it, and puts the current context back. It has failed if it returns nonzero, or if it was
   given zeros by a failed CUONCE_VALUE. */
INTERNAL UNLOCKS cuonce_status cuonce_run_callback(const struct cuonce_call *call,
                                                   struct cuonce_callback *callback);

/* The innermost user's function that this thread is in, or of the group's; or null. */
INTERNAL struct cuonce_callback *cuonce_running(void);
INTERNAL const struct cuonce_callback *cuonce_running_for(const cuonce_group *group);

/* ---- binary.c: programs and shared objects ----

   The caller's binary and the group's stay loaded for the whole call. Any other may unload whenever
   the mutex is let go, unless the call has pinned it. So a slow path first names all the binaries
   whose code it will run, then pins them in one step, and from then on passes over any other. */

/* Notes a binary at its first record. It takes the mutex, and leaves it held. */
INTERNAL NO_MUTEX void cuonce_lock_for_linking(cuonce_binary *binary);

/* Whether the address is in a loaded binary, and not on the heap. */
INTERNAL NO_MUTEX bool cuonce_is_in_a_binary(const void *address);

/* Whether its records are linked, and CUDA has registered all its files. */
INTERNAL bool cuonce_has_loaded(const cuonce_binary *binary);

/* CUONCE_TOO_EARLY until the first of those, or until both. The binary may be null. A call that may
   start CUDA needs both: CUDA 12's static runtime never learns of a file that comes later. */
INTERNAL cuonce_status cuonce_check_linked(const cuonce_binary *binary);
INTERNAL cuonce_status cuonce_check_loaded(const cuonce_binary *binary);

/* Whether a binary with the launch hook is still running its constructors and static objects. */
INTERNAL UNLOCKS bool cuonce_is_constructing(const cuonce_binary *binary);

/* The group may be null. */
INTERNAL bool cuonce_stays_loaded(const struct cuonce_call *call, const cuonce_group *group,
                                  const cuonce_binary *binary);
INTERNAL cuonce_status cuonce_want_binary(struct cuonce_call *call, const cuonce_group *group,
                                          const cuonce_binary *binary);
INTERNAL UNLOCKS void cuonce_pin_wanted(struct cuonce_call *call);

/* True where the call may run the binary's code. Otherwise it sets call->passed_over. */
INTERNAL bool cuonce_use_or_pass_over(struct cuonce_call *call, const cuonce_group *group,
                                      const cuonce_binary *binary);

/* It may unload a binary. */
INTERNAL NO_MUTEX void cuonce_unpin(struct cuonce_pin *pins);

/* ---- fill.c: inits and fills ---- */

/* Whether the value can be read with no init or fill. */
static inline NO_MUTEX bool cuonce_has_value(const cuonce_constant *constant)
{
    return cuonce_is_done(&of_constant(constant)->value.fill) &&
           !LOAD(of_constant(constant)->provisional, ACQUIRE) &&
           LOAD(of_group(constant->group)->inits_pending, ACQUIRE) == 0 &&
           LOAD(of_binary(constant->group->binary)->linked, ACQUIRE);
}

/* CUONCE_TOO_EARLY if the call would have to run a function whose line C++ has not reached. The
   first looks at the whole group, and the second at the constant's own fill. */
INTERNAL cuonce_status cuonce_check_reached(const struct cuonce_call *call,
                                            const cuonce_group *group);
INTERNAL cuonce_status cuonce_check_fill_reached(const cuonce_constant *constant);

/* As cuonce_use_or_pass_over, for the constant's fill. */
INTERNAL bool cuonce_fill_or_pass_over(struct cuonce_call *call, const cuonce_constant *constant);

/* Wants the binaries of the inits and fills that have yet to run. */
INTERNAL cuonce_status cuonce_want_fills(struct cuonce_call *call, const cuonce_group *group);

/* The inits, then every fill but those of per-context constants. The pins must be in place. */
INTERNAL UNLOCKS cuonce_status cuonce_fill_group(struct cuonce_call *call,
                                                 const cuonce_group *group);

/* The inits that must precede a read of the constant. It takes the pins for them. */
INTERNAL UNLOCKS cuonce_status cuonce_run_inits_for(struct cuonce_call *call,
                                                    const cuonce_constant *constant);

/* The constant's own fill, unless it has a value. */
INTERNAL UNLOCKS cuonce_status cuonce_fill_constant(struct cuonce_call *call,
                                                    cuonce_constant *constant);

/* Runs the constant's fill function on `bytes`, which are zeros. `device` names the context of a
   per-context one, which is current. */
INTERNAL UNLOCKS cuonce_status cuonce_run_fill(const struct cuonce_call *call,
                                               const cuonce_constant *constant, void *bytes,
                                               const char *device);

/* Whether a mirror that this call reads may be read too soon, and must be compared again. */
INTERNAL UNLOCKS bool cuonce_reads_provisionally(const struct cuonce_call *call,
                                                 const cuonce_constant *mirror);

#endif
