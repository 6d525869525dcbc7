/* What the library keeps in the records' own words. The mutex guards it, but where a field says
   otherwise. */
#ifndef CUONCE_LIB_STATE_H
#define CUONCE_LIB_STATE_H

#include "../base/claim.h"
#include "../base/table.h"

/* A once that can fail, and be tried again. once.c runs it.

   state     runner   done
   waiting   free     false   The next caller runs the work.
   running   claimed  false   Other callers wait. Failure or unwinding leads back to waiting.
   done      any      true    For good.

   `done` may be read without the mutex. All zeros is waiting. */
struct cuonce_once {
    struct cuonce_claim runner;
    bool done;
};

/* Who gave a byte of a value. Whatever the order in which they come, a write from outside outranks
   one by an init, which stands for a constructor, and both outrank the fill. */
enum cuonce_rank { BY_FILL, BY_INIT, FROM_OUTSIDE };

/* A constant's bytes on the host. value.c looks after it. */
struct cuonce_value {
    struct cuonce_once fill; /* done when every byte has been given */
    uint64_t sequence;       /* a sequence lock: odd while the bytes change */
    unsigned char *ranks;    /* of each byte; null until a partial write */
    unsigned char least;     /* the rank of the last whole write */
    bool written;            /* false while the bytes are the zeros that they began as */
};

/* What a group, a file or a singleton has in each context. device/context_map.c looks after it. */
struct cuonce_context_map {
    struct cuonce_table table; /* by the context's id */
    struct cuonce_object *objects;
};

#define OVERLAY __attribute__((may_alias))

struct OVERLAY binary_state {
    bool linked;           /* all its records have been; atomic */
    bool leaving;          /* its destructors have begun */
    bool holds_library;    /* this libcuonce is linked into it */
    bool has_seam;         /* it has the launch hook, which sees CUDA register its files */
    bool constructing;     /* with the launch hook: its constructors may not all have run; atomic */
    bool seam_constructed; /* those of the objects that were linked before the wrappers have */
    uint32_t unregistered; /* with the launch hook: its files that CUDA does not know yet */
    uint32_t sources;      /* source files whose destructor has yet to run */
    uint32_t refusals;     /* its copies that some context has refused; atomic */
    const char *path;      /* null for the program, which never unloads */
    uint64_t serial;       /* never reused, unlike the address; 0 until its first record */
    cuonce_file *files, *last_file;
    cuonce_file *registers_next; /* a guess */
    const void *loader;          /* where its constructors return to */
    cuonce_binary *next_with_seam;
    int (*find_function)(const void *stub, void **function); /* its runtime's cudaGetFuncBySymbol */
};

struct OVERLAY group_state {
    struct cuonce_context_map sites;
    uint64_t epoch;         /* counts the records linked and the code attached */
    uint64_t uploads;       /* atomic */
    uint32_t inits_pending; /* atomic */
    uint32_t provisional;   /* how many of its mirrors are */
    bool prepared;          /* atomic: every init and fill has run */
    bool reached;           /* none of its records is early */
    bool listed;
    bool closed; /* a binary has left it during exit, so its sites cannot be trusted */
    cuonce_group *next;
    cuonce_constant *constants, *last_constant;
    cuonce_init *inits;
    struct cuonce_attached_library *libraries;
};

struct OVERLAY constant_state {
    struct cuonce_value value; /* unused if it is per context */
    cuonce_constant *next;
    cuonce_copy *copies;
    struct cuonce_slot *slots;
    uint64_t listed_in; /* the group's epoch, counting this record; 0 until then */
    bool provisional;   /* a mirror that was read before any hook, and may yet change; atomic */
};

struct OVERLAY file_state {
    struct cuonce_context_map routes;
    cuonce_file *next;
    cuonce_copy *copies; /* one for each group, which leads to the others */
    bool listed, registered;
    bool hooked; /* one of its copies wants the launch hook */
};

struct OVERLAY copy_state {
    cuonce_copy *next;                      /* of its constant */
    cuonce_copy *next_in_file, *next_group; /* the first keeps to one group */
    cuonce_copy *next_by_symbol;
    uint64_t kept_from; /* where the copies came from that were kept while its binary loaded */
    const char *misuse; /* why its symbol cannot be per thread, or null */
};

struct OVERLAY init_state {
    struct cuonce_once once;
    cuonce_init *next;
};

/* Defines the accessor. Like a C++ mutable member, the state may change where the record is const.
 */
#define OWN_WORDS(accessor, record_type, state_type)                                      \
    static inline state_type *accessor(const record_type *record)                         \
    {                                                                                     \
        CUONCE_ASSERT_(sizeof(state_type) <= sizeof record->own, "see cuonce/records.h"); \
        const union {                                                                     \
            const void *words;                                                            \
            state_type *state;                                                            \
        } own = {&record->own};                                                           \
        return own.state;                                                                 \
    }
OWN_WORDS(of_binary, cuonce_binary, struct binary_state)
OWN_WORDS(of_group, cuonce_group, struct group_state)
OWN_WORDS(of_constant, cuonce_constant, struct constant_state)
OWN_WORDS(of_file, cuonce_file, struct file_state)
OWN_WORDS(of_copy, cuonce_copy, struct copy_state)
OWN_WORDS(of_init, cuonce_init, struct init_state)

#define FOR_EACH_GROUP(group) \
    for (cuonce_group *group = cuonce_groups; group; group = of_group(group)->next)
#define FOR_EACH_CONSTANT(constant, group)                                 \
    for (cuonce_constant *constant = of_group(group)->constants; constant; \
         constant = of_constant(constant)->next)
#define FOR_EACH_COPY(copy, constant) \
    for (cuonce_copy *copy = of_constant(constant)->copies; copy; copy = of_copy(copy)->next)
#define FOR_EACH_COPY_IN(copy, file, group)                       \
    for (cuonce_copy *copy = cuonce_copies_in(file, group); copy; \
         copy = of_copy(copy)->next_in_file)
#define FOR_EACH_INIT(init, group) \
    for (cuonce_init *init = of_group(group)->inits; init; init = of_init(init)->next)

static inline bool cuonce_is_per_context(const cuonce_constant *constant)
{
    return constant->kind == CUONCE_KIND_PER_CONTEXT;
}

/* Whether its bytes are the bound variable's own, under whatever has been set. */
static inline bool cuonce_keeps_own_bytes(const cuonce_constant *constant)
{
    return constant->bound && !constant->fill;
}

#endif
