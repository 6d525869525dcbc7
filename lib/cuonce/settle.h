/* First use in a context, and the arrival of later files: look up, fill, send. */
#ifndef CUONCE_LIB_SETTLE_H
#define CUONCE_LIB_SETTLE_H

#include "upload.h"
#include "value.h"

/* Whether a site that has been published serves this caller. No mutex needed. */
static inline bool cuonce_serves(const struct cuonce_site *site, const cuonce_binary *caller)
{
    if (RARELY(!caller))
        return true;
    if (RARELY(LOAD(site->refusals, RELAXED)) && LOAD(caller->own.refused, RELAXED))
        return false;
    return LOAD(caller->own.linked, RELAXED);
}

/* cuonce_admit, and a visit that creates a context if need be. */
INTERNAL cuonce_status cuonce_arrive(struct cuonce_call *call, const cuonce_group *group);

/* Afterwards each copy in the caller's binary has been filled once, and so has every other copy
   that can be. Changes are not its business. */
INTERNAL cuonce_status cuonce_settle(struct cuonce_call *call, struct cuonce_site *site);

/* Gives a per-context constant its value in the site's context. */
INTERNAL cuonce_status cuonce_fill_slot(struct cuonce_call *call, struct cuonce_slot *slot);

#endif
