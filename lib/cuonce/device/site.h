/* A group in one context, and its first use there.

   A *site* is a grid. It has a *slot* for each constant, and a *part* for each file or piece of
   attached code. Where a part has a copy of a slot's constant, there is a *target*. */
#ifndef CUONCE_LIB_SITE_H
#define CUONCE_LIB_SITE_H

#include "context.h"

/* What a hook covers: the whole site, or one file's part and the attached ones. */
struct cuonce_cover {
    struct cuonce_site *site;
    uint64_t version; /* the site's, when its targets last had nothing left to be sent; atomic */
    bool picky;       /* that holds for some callers only; atomic */

    struct cuonce_part *part;   /* null for the whole site */
    uint64_t epoch;             /* the group's, when first use last left nothing over */
    struct cuonce_claim leader; /* the thread that goes ahead at first use */
};

struct cuonce_part {
    struct cuonce_part *next;
    struct cuonce_target *targets;
    struct cuonce_target *stale; /* a list that has each target with stale bytes */
    struct cuonce_table index;   /* the targets by constant; in attached code, by address too */
    size_t unfilled;             /* how many of them are */
    uint64_t filled_at;          /* the site's version after its last first upload, or 0; atomic */
    /* A file's. */
    const cuonce_file *file;
    const cuonce_binary *binary;
    struct cuonce_cover cover;
    /* Attached code's: one of the first two. */
    cuonce_library library;
    cuonce_module module;
    uint64_t searched; /* for the constants listed up to this epoch */
};

struct cuonce_slot {
    struct cuonce_slot *next, *next_of_constant, *next_pending;
    struct cuonce_site *site;
    cuonce_constant *constant;
    struct cuonce_target *targets;

    /* The value in this context, where the host's will not do: that of a per-context constant, or
       the variable's own bytes under the sets. `value` has ranks for the first kind only. */
    struct cuonce_value value;
    unsigned char *bytes;

    /* For change.h. */
    bool in_use;                  /* first use has seen its value, so a set is now a change */
    struct cuonce_ranges pending; /* if there are any, the slot is on the site's list */
    struct cuonce_target *fresh;  /* the filled targets that a commit could make more stale */
    unsigned char *image;         /* the committed value, where scopes may read an older one */
    unsigned char *known;         /* which of the image's bytes are, until its own have been read */

    /* For scopes/. */
    uint64_t put_at; /* the site's version after the last put */
    uint64_t viewer; /* per thread: a thread whose bytes the image is, or 0 */
    bool counted;    /* while a list of puts is checked */
};

/* address   filled   The copy
   0         false    has been refused.
   set       false    waits for its first upload.
   set       true     holds the committed value, but for its stale bytes.

   `filled` and `stale` change only while the site's `sending` is held. */
struct cuonce_target {
    struct cuonce_target *next_in_slot, *next_in_part, *next_stale, *next_fresh;
    struct cuonce_slot *slot;
    struct cuonce_part *part;
    gpu_address address;
    bool filled, in_first_upload, listed_stale, listed_fresh;
    bool refused; /* its binary's hooks fail until it is filled after all */
    struct cuonce_ranges stale;
    uint64_t sent_at; /* the site's version after the last change that was left in a stream */
};

/* Copies on their way to the device. transfer.h has the functions. */
struct cuonce_outbox {
    struct cuonce_piece *pieces;
    size_t count, room;
    struct cuonce_buffer *current, *oldest, *newest, *spare;
    uint64_t lost; /* for cuonce_settle: sends that failed, and may yet land */
};

struct cuonce_site {
    struct cuonce_object object;
    const cuonce_group *group;
    struct cuonce_slot *slots, *pending;
    struct cuonce_part *files, *attached;
    uint64_t epoch;    /* the group's, when every slot last had its value */
    uint64_t harmless; /* the context's `detached`, if all that code has this site's values */
    size_t refusals;
    uint64_t uploads;
    bool stale; /* a target may have stale bytes */
    bool open;  /* a cover has the present version */

    /* Held while copies are planned and issued, and by whoever commits, or removes a slot, part or
       target. So its holder may walk them across UNLOCKS. It waits for no claim, runs no user code,
       and does not need the loader's lock. */
    struct cuonce_claim sending;
    /* Held while names are looked up in attached code, which may need the loader's lock. */
    struct cuonce_claim attaching;
    struct cuonce_outbox outbox;
    gpu_event written; /* follows the last copy that was left in a stream */

    /* What the fast paths read; atomic. The version is the site's one clock. It goes up whenever a
       hook or scope may have something to do, and is never 0. */
    OWN_CACHE_LINE uint64_t version;
    uint64_t written_at; /* the version after that copy, or 0 once it is known to have landed */
    struct cuonce_cover whole;
};

#define HOLD_SENDING(site) HOLD(&(site)->sending, "an upload", (site)->group->name)
#define HOLD_ATTACHING(site) \
    HOLD(&(site)->attaching, "a lookup in attached code", (site)->group->name)

/* ---- The fast paths ---- */

static inline NO_MUTEX struct cuonce_cover *
cuonce_look_up_cover(const cuonce_group *group, uint64_t context, const cuonce_file *file)
{
    return (struct cuonce_cover *)cuonce_look_up(&of_group(group)->sites.table, context, file);
}

/* Whether a kernel on any stream would read the right values: nothing has happened in the site
   since the cover was brought up to date, and no copy is still on its way. */
static inline NO_MUTEX bool cuonce_is_ready(const struct cuonce_cover *cover)
{
    const uint64_t version = LOAD(cover->version, ACQUIRE);
    return !RARELY(LOAD(cover->site->written_at, ACQUIRE) != 0) &&
           LOAD(cover->site->version, SEQ_CST) == version;
}

/* Whether a cover that is up to date is so for this caller. */
static inline NO_MUTEX bool cuonce_serves(const struct cuonce_cover *cover,
                                          const cuonce_binary *caller)
{
    if (RARELY(!caller))
        return true;
    if (RARELY(LOAD(cover->picky, RELAXED)) && LOAD(of_binary(caller)->refusals, RELAXED) != 0)
        return false;
    return LOAD(of_binary(caller)->linked, RELAXED);
}

/* ---- site.c: finding and adding slots, parts and targets ---- */

static inline struct cuonce_site *cuonce_site_at(struct cuonce_object *object)
{
    return (struct cuonce_site *)object;
}
#define FOR_EACH_SITE(site, group)                                                        \
    for (struct cuonce_site *site = cuonce_site_at(of_group(group)->sites.objects); site; \
         site = cuonce_site_at(site->object.next))
#define FOR_EACH_SLOT(slot, site) \
    for (struct cuonce_slot *slot = (site)->slots; slot; slot = slot->next)
#define FOR_EACH_TARGET(target, part) \
    for (struct cuonce_target *target = (part)->targets; target; target = target->next_in_part)

/* The parts that a cover covers: its files, then the attached ones. */
#define FOR_EACH_PART(each, cover)                                       \
    for (struct cuonce_part *each = cuonce_next_part(cover, NULL); each; \
         each = cuonce_next_part(cover, each))
INTERNAL struct cuonce_part *cuonce_next_part(const struct cuonce_cover *cover,
                                              const struct cuonce_part *part);

/* A file's cover, or the whole site's if the file is null. The fast paths can find it from now on.
 */
INTERNAL cuonce_status cuonce_need_cover(const struct cuonce_call *call, struct cuonce_site *site,
                                         const cuonce_file *file, struct cuonce_cover **cover);

INTERNAL struct cuonce_slot *cuonce_find_slot(const struct cuonce_site *site,
                                              const cuonce_constant *constant);
INTERNAL struct cuonce_target *cuonce_target_in(const struct cuonce_part *part,
                                                const cuonce_constant *constant);
INTERNAL struct cuonce_target *cuonce_find_target(const struct cuonce_site *site,
                                                  const cuonce_copy *copy);

/* Null means CUONCE_NO_MEMORY. The `need` ones find or add. */
INTERNAL struct cuonce_slot *cuonce_need_slot(struct cuonce_site *site, cuonce_constant *constant);
INTERNAL struct cuonce_target *cuonce_need_target(struct cuonce_site *site,
                                                  const cuonce_copy *copy);
INTERNAL struct cuonce_target *cuonce_add_target(struct cuonce_site *site, struct cuonce_part *part,
                                                 cuonce_constant *constant);

INTERNAL void cuonce_set_refused(struct cuonce_target *target, bool refused);

/* The value that sets change, and its bytes in this context. */
static inline struct cuonce_value *cuonce_value_of(struct cuonce_slot *slot)
{
    return cuonce_is_per_context(slot->constant) ? &slot->value
                                                 : &of_constant(slot->constant)->value;
}
static inline unsigned char *cuonce_bytes_of(const struct cuonce_slot *slot)
{
    return slot->bytes ? slot->bytes : slot->constant->value;
}
static inline bool cuonce_has_all_bytes(struct cuonce_slot *slot)
{
    return slot->value.fill.done || cuonce_value_of(slot)->fill.done;
}

/* The bytes that a filled target should hold. The pointer holds until the mutex is let go. */
static inline const unsigned char *cuonce_committed(const struct cuonce_slot *slot)
{
    return slot->image ? slot->image : cuonce_bytes_of(slot);
}

/* For messages: the part's file, or "an attached module". */
INTERNAL const char *cuonce_part_name(const struct cuonce_part *part);

/* Sends the site's next hooks, scopes and launches down the slow path. It returns the new version.
 */
INTERNAL uint64_t cuonce_close_fast_paths(struct cuonce_site *site);

/* Opens the cover's, if first use is over and nothing is pending. Its stale bytes must have been
   sent. */
INTERNAL void cuonce_open_fast_paths(struct cuonce_cover *cover);

/* Says that the group has something new, which every cover's next hook must look at. */
INTERNAL void cuonce_advance_epoch(const cuonce_group *group);

/* ---- upload.c: first use ---- */

/* Afterwards each copy that the caller's kernels may read has been filled once, and so has every
   other covered copy that can be. Changes are not its business. */
INTERNAL UNLOCKS cuonce_status cuonce_first_use(struct cuonce_call *call,
                                                struct cuonce_cover *cover);

/* ---- slot_values.c: the values that differ from one context to the next ---- */

/* Runs a per-context fill, or reads the variable's own bytes, unless the slot has all its bytes. */
INTERNAL UNLOCKS cuonce_status cuonce_fill_slot(struct cuonce_call *call, struct cuonce_slot *slot);

/* Both, for all the slots whose bytes the cover's first upload needs. The pins must be in place. */
INTERNAL UNLOCKS cuonce_status cuonce_fill_slots(struct cuonce_call *call,
                                                 struct cuonce_site *site);
INTERNAL UNLOCKS cuonce_status cuonce_read_own_bytes(struct cuonce_call *call,
                                                     const struct cuonce_cover *cover);

/* ---- locate.c: the addresses of the files' copies ---- */

INTERNAL cuonce_status cuonce_want_copies(struct cuonce_call *call,
                                          const struct cuonce_cover *cover);
INTERNAL UNLOCKS cuonce_status cuonce_locate_copies(struct cuonce_call *call,
                                                    const struct cuonce_cover *cover);

/* Whether the call must fail while this binary's copy is not filled. Any other is passed over. */
INTERNAL bool cuonce_must_fill(const struct cuonce_call *call, const struct cuonce_cover *cover,
                               const cuonce_binary *binary);

/* ---- attached.c: the copies in code that was loaded at run time ---- */

struct cuonce_attached_library {
    struct cuonce_attached_library *next;
    cuonce_library library;
};

INTERNAL bool cuonce_has_attached(const struct cuonce_site *site);

/* Gives the site a part for each of the group's libraries. The caller holds `attaching`. */
INTERNAL cuonce_status cuonce_list_libraries(struct cuonce_site *site);

/* Does that, and locates every attached part. */
INTERNAL UNLOCKS cuonce_status cuonce_locate_attached(struct cuonce_call *call,
                                                      struct cuonce_site *site);

/* Gives a part a target for each constant that it has. The caller holds `attaching`. */
INTERNAL UNLOCKS cuonce_status cuonce_locate_names(struct cuonce_call *call,
                                                   struct cuonce_site *site,
                                                   struct cuonce_part *part);
INTERNAL struct cuonce_part *cuonce_find_attached(const struct cuonce_site *site,
                                                  const void *handle);

#endif
