/* Constants' values on the host: inits, fills, and copying in and out. */
#ifndef CUONCE_LIB_VALUE_H
#define CUONCE_LIB_VALUE_H

#include "call.h"

/* Whether the value can be read with no init or fill. No mutex needed. */
static inline bool cuonce_has_value(const cuonce_constant *constant)
{
    return LOAD(constant->own.sequence, ACQUIRE) != 0 &&
           LOAD(constant->group->own.inits_pending, ACQUIRE) == 0 &&
           LOAD(constant->group->binary->own.linked, ACQUIRE);
}

/* Refuses a hook that comes too early, or from one of the group's own fills. */
INTERNAL cuonce_status cuonce_admit(const struct cuonce_call *call, const cuonce_group *group);

INTERNAL cuonce_status cuonce_run_inits(struct cuonce_call *call, cuonce_group *group);

/* The group's inits, then this constant's fill. */
INTERNAL cuonce_status cuonce_fill(struct cuonce_call *call, cuonce_constant *constant);

/* The inits, then every fill but those of per-context constants. */
INTERNAL cuonce_status cuonce_fill_group(struct cuonce_call *call, cuonce_group *group);

/* Gives the constant a value. Null means zeros. */
INTERNAL void cuonce_store(cuonce_constant *constant, const void *in);

/* Copies the value out with no mutex. False if a store came between. */
INTERNAL bool cuonce_try_load(const cuonce_constant *constant, void *out);

/* CUONCE_RECURSIVE, for a claim that was refused. */
INTERNAL cuonce_status cuonce_cycle(void);

/* For CLEANUP, on a void pointer. */
INTERNAL void cuonce_free_at(void *const *memory);

#endif
