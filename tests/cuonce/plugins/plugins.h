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
};

/* private_one and private_two: like the guest, but each with a static CUDA runtime. */
struct private_runtime {
    const void *symbol;
    cuonce_status (*read_weights)(unsigned *seen);
};

#endif
