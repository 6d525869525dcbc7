#include "places.h"

#include <stdlib.h>

#define FOR_EACH_PLACE(place, places)                           \
    for (size_t bucket = 0; bucket < BUCKETS(places); bucket++) \
        for (struct cuonce_place *place = (places)->buckets[bucket]; place; place = place->next)

/* Empties the places that have been closed, and those of dead contexts. */
static void empty_places(struct cuonce_places *places)
{
    FOR_EACH_PLACE (place, places) {
        struct cuonce_context *const context = place->context;
        if (context && (place->id == 0 || context->dead)) {
            STORE(place->id, 0, RELAXED);
            place->context = NULL;
            cuonce_drop(context);
        }
    }
}

static void evict(struct cuonce_call *call, struct cuonce_places *places,
                  const struct cuonce_tenancy *tenancy, void *owner,
                  struct cuonce_resident *resident)
{
    struct cuonce_resident **link = &places->residents;
    while (*link != resident)
        link = &(*link)->next;
    *link = resident->next;
    FOR_EACH_PLACE (place, places) {
        if (place->resident == resident)
            STORE(place->id, 0, RELAXED);
    }
    tenancy->clear(call, owner, resident);
    empty_places(places);
    cuonce_drop(resident->context);
    free(resident);
}

static void sweep(struct cuonce_call *call, struct cuonce_places *places,
                  const struct cuonce_tenancy *tenancy, void *owner)
{
    for (struct cuonce_resident *resident = places->residents; resident;) {
        resident->users++;
        const bool dead = resident->context != call->storage &&
                          !cuonce_alive(call, resident->context) && resident->context->dead;
        const bool leaves = dead && (!tenancy->can_leave || tenancy->can_leave(call, resident));
        if (--resident->users == 0 && leaves) {
            evict(call, places, tenancy, owner, resident);
            resident = places->residents;
        } else {
            resident = resident->next;
        }
    }
    empty_places(places);
}

/* `added` tells whether the context is new here. */
static bool add_place(struct cuonce_places *places, struct cuonce_context *context,
                      struct cuonce_resident *resident, bool *added)
{
    struct cuonce_place **const bucket = &places->buckets[context->identity.id % BUCKETS(places)];
    struct cuonce_place *empty = NULL;
    for (struct cuonce_place *place = *bucket; place; place = place->next) {
        if (place->id == context->identity.id)
            return true;
        if (!place->context)
            empty = place;
    }
    if (!empty) {
        if ((empty = NEW(struct cuonce_place)) == NULL)
            return false;
        empty->next = *bucket;
        STORE(*bucket, empty, RELEASE);
    }
    empty->context = cuonce_keep(context);
    empty->resident = resident;
    STORE(empty->id, context->identity.id, RELEASE);
    *added = true;
    return true;
}

void *cuonce_move_in(struct cuonce_call *call, struct cuonce_places *places,
                     const struct cuonce_tenancy *tenancy, void *owner)
{
    struct cuonce_resident *resident = places->residents;
    while (resident && resident->context != call->storage)
        resident = resident->next;
    if (!resident) {
        if ((resident = cuonce_allocate(tenancy->size, tenancy->align)) == NULL)
            return NULL;
        resident->context = cuonce_keep(call->storage);
        resident->next = places->residents;
        places->residents = resident;
    }
    bool added = false;
    if (!add_place(places, call->current, resident, &added))
        return NULL;
    resident->users++;
    if (added)
        sweep(call, places, tenancy, owner);
    return resident;
}

void cuonce_move_on(void *const *resident)
{
    struct cuonce_resident *const used = *resident;
    if (used)
        used->users--;
}

void cuonce_evict_all(struct cuonce_call *call, struct cuonce_places *places,
                      const struct cuonce_tenancy *tenancy, void *owner)
{
    while (places->residents)
        evict(call, places, tenancy, owner, places->residents);
    for (size_t i = 0; i < BUCKETS(places); i++)
        while (places->buckets[i]) {
            struct cuonce_place *const place = places->buckets[i];
            places->buckets[i] = place->next;
            free(place);
        }
}
