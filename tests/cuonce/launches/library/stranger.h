/* A file that never includes cuonce.h, and so has no copy. */
#ifndef LAUNCHES_STRANGER_H
#define LAUNCHES_STRANGER_H

#include "forms.h"

struct stranger {
    const void *unrelated;
    launch_function *launch;
};

#ifdef __cplusplus
extern "C" {
#endif
extern const struct stranger stranger;
#ifdef __cplusplus
}
#endif

#endif
