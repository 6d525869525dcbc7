/* What a group or a singleton has in each context, found by the context's id without a lock. */
#ifndef CUONCE_LIB_PLACES_H
#define CUONCE_LIB_PLACES_H

#include "context.h"

/* The first member of a group's site, and of a singleton's instance. */
struct cuonce_resident {
    struct cuonce_resident *next;
    struct cuonce_context *context; /* never a green one */
    size_t users;                   /* calls and open scopes that need it to stay */
};

/* One context's way to its resident. Readers may be passing through at any time, so a place is
   emptied and reused, and freed only with all the others. */
struct cuonce_place {
    uint64_t id; /* 0 while empty */
    struct cuonce_resident *resident;
    struct cuonce_place *next;
    struct cuonce_context *context;
};

#define BUCKETS(places) (sizeof(places)->buckets / sizeof(struct cuonce_place *))

/* The fast path. No mutex needed. */
static inline const struct cuonce_place *cuonce_place_here(const struct cuonce_places *places)
{
    const uint64_t id = cuonce_context_id();
    if (RARELY(id == 0))
        return NULL;
    const struct cuonce_place *place = LOAD(places->buckets[id % BUCKETS(places)], ACQUIRE);
    while (place && RARELY(LOAD(place->id, ACQUIRE) != id))
        place = place->next;
    return place;
}

static inline void *cuonce_resident_here(const struct cuonce_places *places)
{
    const struct cuonce_place *const place = cuonce_place_here(places);
    return place ? place->resident : NULL;
}

/* What differs between sites and instances. */
struct cuonce_tenancy {
    size_t size, align;
    /* Whether one whose context is dead can go now. It may be null. */
    bool (*can_leave)(struct cuonce_call *call, const void *resident);
    /* Releases what the resident holds. It has just left the list, and is freed afterwards. */
    void (*clear)(struct cuonce_call *call, void *owner, void *resident);
};

/* The resident for the visited context, zeroed if it is new, with one more user. A new one is the
   occasion to clear away those of dead contexts. Null means CUONCE_NO_MEMORY. */
INTERNAL void *cuonce_move_in(struct cuonce_call *call, struct cuonce_places *places,
                              const struct cuonce_tenancy *tenancy, void *owner);

/* One user less. For CLEANUP, on a void pointer that may be null. */
INTERNAL void cuonce_move_on(void *const *resident);

/* Clears and frees everything. No other thread may be using the owner. */
INTERNAL void cuonce_evict_all(struct cuonce_call *call, struct cuonce_places *places,
                               const struct cuonce_tenancy *tenancy, void *owner);

#endif
