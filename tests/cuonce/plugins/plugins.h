/* What the plug-ins export, each as `exports`. */
#ifndef PLUGINS_PLUGINS_H
#define PLUGINS_PLUGINS_H

#include "../fixture/probe.h"

#include <cuonce/status.h>

#define EXPORTED __attribute__((visibility("default")))

/* guest and alien: they include the host program's constants. */
struct guest {
    struct readable weights, gain, extra;
    cuonce_status (*ensure)(void); /* of the host's plain group */
    cuonce_status (*begin_and_end)(void);
};
enum { GUEST_EXTRA = 1234 }; /* a constant that it adds to that group */

#ifdef __cplusplus
extern "C" {
#endif
/* Where the host defines it, a guest calls it while loading, before CUDA registers its file. */
EXPORTED __attribute__((weak)) void guest_is_loading(cuonce_status (*ensure)(void));

/* The host defines it. libreader and definer each call it while the definer is loading. */
struct reader;
EXPORTED void reader_is_called_early(const struct reader *reader);

/* Where the host defines it, tenant's init returns what it does. */
EXPORTED __attribute__((weak)) int tenant_init_result(void);

/* libeager: linked to its host, it has started CUDA before main. */
EXPORTED cuonce_status eager_use(void);
#ifdef __cplusplus
}
#endif

/* loner: a library with groups of its own, under the same names as the host's. */
struct loner {
    struct readable weights;          /* {1, 2, 3} */
    cuonce_status (*use)(int *alive); /* everything it has; *alive counts its device objects */
    cuonce_status (*set_weights)(const unsigned (*values)[3]);
    struct cuonce_group *scoped;
    /* A scope that puts `own`, and launches a probe of it. */
    cuonce_status (*read_own_gain)(int own, unsigned char *out, cuonce_stream stream,
                                   uint64_t nanoseconds);
};

/* misfit: it declares `weights` with 4 bytes and `gain` with 20. */
struct misfit {
    struct readable weights, neighbour;
    cuonce_status (*ensure)(void), (*begin)(void);
    cuonce_status (*get_weights)(unsigned *out), (*set_gain)(void);
    int (*first_gain)(void);
};

/* libreader, which `definer` brings along: its constants are the definer's, and GUEST_EXTRA. */
struct reader {
    struct readable late, late_per_context;
    cuonce_status (*ensure)(void), (*begin_and_end)(void);
};

/* embedded: it holds a libcuonce of its own. */
enum embedded_call {
    EMBEDDED_GET,
    EMBEDDED_SET,
    EMBEDDED_PREPARE,
    EMBEDDED_REPORT,
    EMBEDDED_ENSURE,
    EMBEDDED_VERIFY,
    EMBEDDED_INSTANCE,
    EMBEDDED_RELEASE,
    EMBEDDED_BEGIN /* with no end */
};
struct lock_counts {
    int all, too_soon; /* for the thread to have its thread-locals */
};
struct embedded {
    struct lock_counts *counts;
    cuonce_status (*call)(enum embedded_call which);
};

/* private_one and private_two: like the guest, but each with a static CUDA runtime. */
struct private_runtime {
    const void *symbol;
    const cuonce_status *in_constructor; /* what its hook gave there */
    cuonce_status (*read_weights)(unsigned *seen);
};

#endif
