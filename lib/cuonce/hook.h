/* The hook's slow path, for the calls that include it. */
#ifndef CUONCE_LIB_HOOK_H
#define CUONCE_LIB_HOOK_H

#include "settle.h"

/* Settles the site, and brings in the changes. */
INTERNAL cuonce_status cuonce_make_ready(struct cuonce_call *call, struct cuonce_site *site);

/* Puts the group, unless a constant is named already, and the device before a failure's message. */
INTERNAL cuonce_status cuonce_blame_group(cuonce_status status, const struct cuonce_call *call,
                                          const cuonce_group *group);

#endif
