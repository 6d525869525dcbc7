/* The launch hook: what the library does round a launch or a copy that the user makes. */
#ifndef CUONCE_LIB_LAUNCH_H
#define CUONCE_LIB_LAUNCH_H

#include "../scopes/scopes.h"
#include "seam.h"

/* ---- serve.c: the slow path ---- */

/* A group that has copies in a module which is about to be used. */
struct cuonce_need {
    const cuonce_group *group;
    const cuonce_file *file;
    struct cuonce_cover *cover; /* null until its site is found, which then stays */
    bool passed;                /* the launch goes ahead with first use alone */
};

struct cuonce_needs {
    size_t count, room;
    struct cuonce_need *at, few[12];
};

#define NEEDS(needs)                                     \
    CLEANUP(cuonce_end_needs) struct cuonce_needs needs; \
    needs.count = needs.room = 0
INTERNAL void cuonce_end_needs(const struct cuonce_needs *needs);
INTERNAL cuonce_status cuonce_add_need(struct cuonce_call *call, struct cuonce_needs *needs,
                                       const cuonce_group *group, const cuonce_file *file);

/* Whether the file's copies of the group are up to date in the context with this id. */
INTERNAL bool cuonce_is_up_to_date(const struct cuonce_need *need, uint64_t context);

/* Compares the provisional mirrors that the need's module has. It calls no CUDA. */
INTERNAL UNLOCKS cuonce_status cuonce_serve_mirrors(struct cuonce_call *call,
                                                    const struct cuonce_need *need);

/* That, and first use as far as it may go from here. The call must have found its context. */
INTERNAL UNLOCKS cuonce_status cuonce_serve_first_use(struct cuonce_call *call,
                                                      struct cuonce_need *need);

/* Makes a failure of the need's changes a success where the launch may go ahead without them.
   `refusals` is cuonce_waiting's from before the attempt. */
INTERNAL cuonce_status cuonce_pass_if_possible(const struct cuonce_call *call,
                                               struct cuonce_need *need, unsigned refusals,
                                               cuonce_status status);

/* Brings all the needs up to date, and keeps changes from overtaking the launch. */
INTERNAL UNLOCKS cuonce_status cuonce_serve_changes(struct cuonce_call *call,
                                                    struct cuonce_needs *needs,
                                                    struct cuonce_launch *launch,
                                                    uint64_t stream_id);

/* ---- kernels.c: from a kernel to its module ---- */

/* Answers so far, by the kernel and either ANY_CONTEXT or a context's id. Each is a file or one of
   the three below. */
INTERNAL extern struct cuonce_table cuonce_kernel_files;
#define ANY_CONTEXT UINT64_MAX

/* The module has no copy; the answer differs between contexts; the module is attached code. The
   last is a file with no copies, so that its cover is the attached parts alone. */
INTERNAL extern cuonce_file cuonce_no_copies, cuonce_ask_context, cuonce_attached_code;

/* The answer for any context. It calls no CUDA. */
INTERNAL UNLOCKS const cuonce_file *cuonce_file_of_kernel(const void *kernel);

/* Adds the needs of the kernel's module, given that answer, and replaces it with the context's. */
INTERNAL UNLOCKS cuonce_status cuonce_find_needs(struct cuonce_call *call, const void *kernel,
                                                 const cuonce_file **file,
                                                 struct cuonce_needs *needs);

INTERNAL NO_MUTEX void cuonce_note_module(cuonce_binary *caller, const void *key,
                                          const void *const *stubs, size_t count);
INTERNAL NO_MUTEX void cuonce_note_handle(const cuonce_binary *caller, const void *handle,
                                          const void *stub);

/* Code has been attached or detached; or the binary is going. */
INTERNAL void cuonce_note_attached_code(void);
INTERNAL void cuonce_forget_kernels(const cuonce_binary *binary);

/* ---- graphs.c: the modules that each binary has put into graphs ---- */

INTERNAL cuonce_status cuonce_note_in_graph(const cuonce_binary *caller,
                                            const struct cuonce_needs *needs);
INTERNAL UNLOCKS cuonce_status cuonce_find_graph_needs(struct cuonce_call *call,
                                                       struct cuonce_needs *needs);
INTERNAL void cuonce_forget_graphs(const cuonce_binary *binary);

/* ---- launch.c ---- */

/* After a refusal: a capture that went on would end well, with the kernel or the copy missing. An
   illegal wait spoils it. */
INTERNAL NO_MUTEX void cuonce_spoil_capture(cuonce_stream stream);

/* ---- launch.c and copies.c: the functions of struct cuonce_seam ---- */

INTERNAL NO_MUTEX bool cuonce_begin_launch(struct cuonce_launch *launch,
                                           const cuonce_binary *caller, const void *kernel);
INTERNAL NO_MUTEX bool cuonce_begin_replay(struct cuonce_launch *launch,
                                           const cuonce_binary *caller);
INTERNAL NO_MUTEX bool cuonce_add_to_graph(const cuonce_binary *caller, const void *kernel);
INTERNAL NO_MUTEX void cuonce_end_launch(const struct cuonce_launch *launch);
INTERNAL UNLOCKS void cuonce_remove_routes(struct cuonce_call *call, const cuonce_binary *binary);

INTERNAL NO_MUTEX int cuonce_use_symbol(const cuonce_binary *caller,
                                        const struct cuonce_symbol_call *use);
INTERNAL NO_MUTEX int cuonce_synchronize(const cuonce_binary *caller);

#endif
