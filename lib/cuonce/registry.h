/* The records of the loaded binaries, and pins that keep another binary loaded while its code runs.
 */
#ifndef CUONCE_LIB_REGISTRY_H
#define CUONCE_LIB_REGISTRY_H

#include "start.h"

INTERNAL extern cuonce_group *cuonce_groups;

/* Notes a binary at its first record. It takes the mutex, and leaves it held. */
INTERNAL void cuonce_lock_for_linking(cuonce_binary *binary, void (*unlink)(cuonce_binary *));

/* Takes a binary's records off every list. Their own links stay, for a thread that is
   walking them while the process exits. */
INTERNAL void cuonce_unregister(const cuonce_binary *binary);

/* CUONCE_TOO_EARLY until the binary's records are linked. It may be null. */
INTERNAL cuonce_status cuonce_check_linked(const cuonce_binary *binary);

struct cuonce_pin;

enum cuonce_reach {
    REACH_YES,
    REACH_NO,   /* it is being loaded or unloaded */
    REACH_AGAIN /* the mutex was let go, so start the walk again */
};

/* Whether code of a binary that the caller does not depend on may be called. */
INTERNAL cuonce_status cuonce_pin(struct cuonce_pin **pins, const cuonce_binary *binary,
                                  enum cuonce_reach *reach);

/* Without the mutex: it may unload a binary. */
INTERNAL void cuonce_unpin(struct cuonce_pin *pins);

#endif
