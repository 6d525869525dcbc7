/* A group in one context: a site, with a slot for each constant and a target for each copy.

   A thread may hold `turn` or a slot's `filler` when it takes `sending`, never the reverse. */
#ifndef CUONCE_LIB_SITE_H
#define CUONCE_LIB_SITE_H

#include "places.h"

enum { CACHE_LINE = 128 }; /* x86 fetches lines in pairs */

struct cuonce_site {
    struct cuonce_resident resident;
    cuonce_group *group;
    struct cuonce_slot *slots;
    uint64_t settled_epoch; /* the group's epoch when every record had last been sent */
    uint64_t uploads;

    /* Held while copies are issued, and by whoever removes slots or targets. Its holder may walk
       them across UNLOCKED. It never waits for another claim, and runs no user code. */
    uint64_t sending;
    struct cuonce_slot *stale;

    /* Scoped groups. `turn` is held by an exclusive scope, and while a shared one is admitted. */
    uint64_t turn;
    uint64_t writes;   /* counts the changes sent since first use */
    gpu_event written; /* follows the last of them */
    bool in_flight;    /* which may not have arrived */
    bool unfenced;     /* some work has no event behind it */
    size_t lane_count;
    struct cuonce_lane *next_to_reuse;

    /* What the fast paths read, on a line of its own. */
    _Alignas(CACHE_LINE) bool ready; /* the hook has nothing to do */
    bool refusals;                   /* but for the binaries whose copies the device has refused */
    uint64_t calm; /* writes + 1 while shared scopes may begin without the mutex, else 0 */
    struct cuonce_lane *lanes;
};

struct cuonce_slot {
    struct cuonce_slot *next_in_site, *next_of_constant, *next_stale, *next_written;
    struct cuonce_site *site;
    cuonce_constant *constant;
    struct cuonce_target *targets;

    unsigned char *image; /* what the filled targets hold, once `imaged` */
    bool imaged;
    bool torn;          /* a copy is under way or has failed, so they may hold anything */
    size_t stale_bytes; /* so many leading bytes may differ from the value; if any, it is listed */
    const cuonce_put *overlay; /* during cuonce_begin_with */

    /* A per-context constant's value. */
    unsigned char *value;
    bool filled;
    uint64_t filler;
};

struct cuonce_target {
    struct cuonce_target *next_in_slot, *next_of_copy;
    struct cuonce_slot *slot;
    cuonce_copy *copy;
    void *address, *mark; /* the address is null where the device refused the copy */
    enum { TARGET_EMPTY, TARGET_SENT, TARGET_FILLED } state; /* sent: not yet waited for */
};

/* The scopes of one stream, one at a time. Other threads search the first line, and its owner
   writes the second. */
struct cuonce_lane {
    struct cuonce_lane *next;
    uint64_t stream_id;

    _Alignas(CACHE_LINE) uint64_t owner; /* a claim, but taken and cleared without the mutex */
    struct cuonce_site *site;
    gpu_event done;    /* follows the stream's last scope */
    bool pending;      /* no write has waited for `done` yet */
    uint64_t followed; /* the stream is ordered after so many writes, plus 1 */

    /* The open scope. */
    struct cuonce_lane *outer;
    const cuonce_scope *scope;
    uint64_t serial;
    cuonce_stream stream;
    struct gpu_identity context;
    bool exclusive;
};

/* The visited context's site, until the block ends. Null means CUONCE_NO_MEMORY. */
#define SITE(site, call, group)                                                      \
    CLEANUP(cuonce_move_on) void *const site##_use = cuonce_enter_site(call, group); \
    struct cuonce_site *const site = site##_use
INTERNAL struct cuonce_site *cuonce_enter_site(struct cuonce_call *call, cuonce_group *group);

static inline struct cuonce_site *cuonce_site_at(struct cuonce_resident *resident)
{
    return (void *)resident;
}
#define FOR_EACH_SITE(site, group)                                                       \
    for (struct cuonce_site *site = cuonce_site_at((group)->own.places.residents); site; \
         site = cuonce_site_at(site->resident.next))

INTERNAL struct cuonce_slot *cuonce_find_slot(const struct cuonce_site *site,
                                              const cuonce_constant *constant);
INTERNAL struct cuonce_target *cuonce_find_target(const struct cuonce_site *site,
                                                  const cuonce_copy *copy);

/* Find or add. Null means CUONCE_NO_MEMORY. */
INTERNAL struct cuonce_slot *cuonce_need_slot(struct cuonce_site *site, cuonce_constant *constant);
INTERNAL struct cuonce_target *cuonce_need_target(struct cuonce_site *site, cuonce_copy *copy);

/* The value that the group gives the slot, or null while it has none. */
INTERNAL const unsigned char *cuonce_slot_value(const struct cuonce_slot *slot);

/* Sends the site's next hook and scope down the slow path. */
INTERNAL void cuonce_disturb(struct cuonce_site *site);

/* Lists the slot as stale in its first `bytes` bytes. */
INTERNAL void cuonce_mark_stale(struct cuonce_slot *slot, size_t bytes);

/* An event of the site's own context, which outlives a green one. */
INTERNAL cuonce_status cuonce_create_event(const struct cuonce_site *site, gpu_event *event);

/* Takes `sending`. That cannot be refused, as its holder waits for no claim. */
INTERNAL uint64_t *cuonce_claim_sending(struct cuonce_site *site);

/* Removes from the group's sites all that belongs to a binary, which is the sites themselves if the
   group does. Per-context values are released. */
INTERNAL void cuonce_vacate(struct cuonce_call *call, cuonce_group *group,
                            const cuonce_binary *binary);

#endif
