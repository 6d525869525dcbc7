/* Of threads that reach a group's first use in a context together, one goes ahead.

   This only saves work: the others would repeat its lookups, and slow them. They cannot simply wait
   for it, as a lookup may need the loader's lock, which a thread that calls from a constructor
   holds. So they wait a short while, and then go on regardless. */
#ifndef CUONCE_LIB_LEAD_H
#define CUONCE_LIB_LEAD_H

#include "gpu.h"

struct cuonce_lead {
    struct cuonce_lead *next;
    const cuonce_group *group; /* null unless this thread leads */
    uint64_t context;
};

/* Both need the mutex. The first lets go of it. */
INTERNAL void cuonce_lead_or_follow(struct cuonce_lead *lead, const cuonce_group *group);
INTERNAL void cuonce_stop_leading(struct cuonce_lead *lead);

#endif
