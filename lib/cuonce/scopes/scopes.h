/* How a site's readers and its changes take turns. order.c gives the reasons. */
#ifndef CUONCE_LIB_SCOPES_H
#define CUONCE_LIB_SCOPES_H

#include "../device/change.h"

/* The scopes and launches of one stream, one at a time. Other threads search the first cache line,
   and its owner writes the second. Lanes are reused, and freed only with their site.

   owner     admitted   The lane
   free      false      is idle: its scopes have ended, and a writer has seen that.
   free      true       is there for the fast path, while its version is the site's.
   claimed   true       has an open scope, or a launch.
   claimed   any        is being tried by a thread, which may back out at once. */
struct cuonce_lane {
    struct cuonce_lane *next_in_bucket; /* atomic, as are the next two */
    uint64_t stream_id;
    uint64_t thread; /* for per-thread symbols, whose bytes its stream reads; else 0 */

    OWN_CACHE_LINE struct cuonce_claim owner; /* taken and cleared without the mutex */
    uint64_t version; /* the stream follows the site's copies up to this one */
    struct cuonce_order *order;
    gpu_event done;                 /* follows the stream's last scope or launch */
    uint64_t serial;                /* of its open scope, or 0; atomic */
    struct cuonce_open_scope *open; /* that scope */
    struct cuonce_lane *next_in_launch;

    /* Under the mutex. */
    struct cuonce_claim nesting; /* the owner is making a call inside the scope */
    struct cuonce_lane *next, *next_admitted, *next_unfollowed;
    bool admitted;
    uint64_t unfollowed_at; /* the site's version when it last went on that list; 0 while off it */
};

/* Every site is the first member of one of these. Claims are taken in this order: a fill's own,
   `turn` or `attaching`, then `sending`. A plain group uses `turn` alone. */
struct cuonce_order {
    struct cuonce_site site;
    struct cuonce_lane **buckets; /* atomic */
    bool draining;                /* the holder of `turn` waits for the lanes; atomic */

    OWN_CACHE_LINE struct cuonce_claim turn;
    struct cuonce_lane *admitted, *unfollowed;
    struct cuonce_lane *exclusive; /* the lane of the exclusive scope, if one is open */
    uint64_t exclusive_since;      /* the site's version before that scope's first put */
    bool must_drain;               /* a launch has outlasted the exclusive scope that it joined */
    uint64_t unfenced;             /* for cuonce_settle: readers that have no event behind them */
    struct cuonce_lane *lanes, *next_to_reuse;
    size_t lane_count;
};

static inline NO_MUTEX struct cuonce_order *order_of(struct cuonce_site *site)
{
    return (struct cuonce_order *)site;
}

/* A checked put, or a copy to a per-thread symbol. */
struct cuonce_put_job {
    struct cuonce_slot *slot;
    struct cuonce_range range;
    const void *pointer;
    bool on_device;
};

/* A scope as its thread keeps it, from its begin on. A launch has one on its stack for a moment.
   Only that thread touches it, but for `lane`, which whoever closes the scope clears. */
struct cuonce_open_scope {
    struct cuonce_lane *lane; /* atomic */
    struct cuonce_cover *cover;
    cuonce_stream stream;
    uint64_t context; /* the id of the one that was current */
    bool exclusive;

    /* For the entry. */
    uint64_t stream_id;
    bool by_launch;
    struct cuonce_lane *around; /* the lane of the thread's own scope that this one is inside */
    const struct cuonce_put_job *puts;
    size_t count;

    /* For a scope of the user's. */
    struct cuonce_open_scope *outer;
    const cuonce_scope *scope;
    const cuonce_group *group;
    const struct cuonce_site *site;
    uint64_t serial;
    uint64_t version; /* the site's at the begin */
    bool whole;       /* its cover is */
    bool inherited;   /* it has another scope's values, although a change was pending */
    bool listed, on_heap;
};

/* The stream's id, or 0 while it captures. */
static inline NO_MUTEX cuonce_status cuonce_ask_stream(cuonce_stream stream, uint64_t *id)
{
    bool capturing = true;
    *id = 0;
    TRY(cuonce_gpu->is_capturing(stream, &capturing));
    return capturing ? CUONCE_OK : cuonce_gpu->stream_id(stream, id);
}

/* ---- lanes.c ---- */

/* What `thread` is in the calling thread's lanes. */
static inline NO_MUTEX uint64_t cuonce_lane_thread(const struct cuonce_order *order)
{
    return order->site.group->kind == CUONCE_GROUP_PER_THREAD ? cuonce_thread() : 0;
}

/* A free lane of the stream, taken; or null. */
INTERNAL NO_MUTEX struct cuonce_lane *cuonce_try_lane(const struct cuonce_order *order,
                                                      uint64_t stream_id);

/* As cuonce_try_lane, but it reuses or adds one if need be. */
INTERNAL UNLOCKS cuonce_status cuonce_take_lane(struct cuonce_order *order, uint64_t stream_id,
                                                struct cuonce_lane **lane);
INTERNAL void cuonce_free_lane(struct cuonce_lane *lane);
INTERNAL UNLOCKS void cuonce_delete_lanes(struct cuonce_order *order, bool alive);

INTERNAL bool cuonce_has_scope_on(const struct cuonce_order *order, uint64_t stream_id);

/* CUONCE_MISUSE unless the stream, which has this id, belongs to the call's context. */
INTERNAL UNLOCKS cuonce_status cuonce_check_stream(const struct cuonce_call *call,
                                                   const struct cuonce_order *order,
                                                   cuonce_stream stream, uint64_t stream_id);

#define FOR_EACH_OPEN_LANE(lane, order)                                             \
    for (struct cuonce_lane *lane = cuonce_next_open_lane((order)->admitted); lane; \
         lane = cuonce_next_open_lane(lane->next_admitted))
INTERNAL struct cuonce_lane *cuonce_next_open_lane(struct cuonce_lane *lane);

/* ---- puts.c: a scope's own values. The caller holds `sending`, and sends the outbox. ---- */

/* Lists the put for each covered target, in place of any stale bytes there. */
INTERNAL cuonce_status cuonce_plan_put(const struct cuonce_cover *cover,
                                       const struct cuonce_put_job *put);

/* Whether the exclusive scope has put bytes in the slot that the target has not been sent. */
INTERNAL bool cuonce_lacks_a_put(const struct cuonce_target *target);

/* Lists what gives the cover the values of the open exclusive scope. */
INTERNAL cuonce_status cuonce_plan_join(const struct cuonce_cover *cover);

/* ---- views.c: per-thread symbols. A thread's *view* is the bytes that its launches must read. */

/* Whether the calling thread's view is not the committed value. The caller holds `turn`. */
INTERNAL bool cuonce_view_differs(struct cuonce_site *site);

/* Adds the copy, which may be null, to the thread's view, and commits that. The caller holds `turn`
   and `sending`, and has drained the site. */
INTERNAL cuonce_status cuonce_commit_view(struct cuonce_site *site,
                                          const struct cuonce_put_job *copy);

INTERNAL void cuonce_read_view(const struct cuonce_slot *slot, struct cuonce_range range,
                               unsigned char *out);
INTERNAL void cuonce_forget_views(const struct cuonce_slot *slot);

/* ---- order.c: scoped groups ---- */

/* The fast path of a shared scope or a launch: the stream's lane, or null. */
INTERNAL NO_MUTEX struct cuonce_lane *cuonce_try_enter(const struct cuonce_cover *cover,
                                                       uint64_t stream_id);
INTERNAL NO_MUTEX void cuonce_leave_shared(struct cuonce_lane *lane);

/* Gives a lane whose stream will read the cover's committed values, and the puts. */
INTERNAL UNLOCKS cuonce_status cuonce_enter(const struct cuonce_open_scope *open,
                                            struct cuonce_lane **lane);
INTERNAL UNLOCKS cuonce_status cuonce_put_in_scope(const struct cuonce_open_scope *open,
                                                   const struct cuonce_put_job *put);

/* Closes the lane's scope, from any thread. `fenced`: its `done` follows all its work. */
INTERNAL void cuonce_leave(struct cuonce_lane *lane, bool fenced);

/* The hook: sends the cover's changes, and waits until they have arrived. `around` is as above. */
INTERNAL UNLOCKS cuonce_status cuonce_update_scoped(struct cuonce_cover *cover,
                                                    struct cuonce_lane *around);

/* Before a copy of the user's own on the stream: no earlier change will land after it, or be sent
   over the range, which is empty for a read. */
INTERNAL UNLOCKS cuonce_status cuonce_make_way(struct cuonce_target *target,
                                               struct cuonce_range range, cuonce_stream stream,
                                               const struct cuonce_lane *around);

/* ---- sets.c: sets, and plain groups ---- */

/* A set of the range from host memory. In a plain group it uploads to the current context. */
INTERNAL UNLOCKS cuonce_status cuonce_set_range(struct cuonce_call *call, cuonce_constant *constant,
                                                const void *from, struct cuonce_range range);

/* The constant's slot in the current context, which it creates if need be. */
INTERNAL UNLOCKS cuonce_status cuonce_find_own_slot(struct cuonce_call *call,
                                                    cuonce_constant *constant,
                                                    struct cuonce_slot **slot);

/* The hook: holds launches back, waits for the context, and sends every change in the site. */
INTERNAL UNLOCKS cuonce_status cuonce_update_plain(struct cuonce_cover *cover);

/* Whether a launch that is announced now reads values that no change will overtake. */
INTERNAL bool cuonce_plain_is_settled(const struct cuonce_cover *cover);

/* ---- threads.c: what a thread has open, until it exits ---- */

/* This thread's scopes, innermost first. Those that another thread has closed are dropped. */
INTERNAL NO_MUTEX struct cuonce_open_scope *cuonce_open_scopes(void);

/* Lists one more, with a fresh serial and no lane yet. Null means CUONCE_NO_MEMORY. */
INTERNAL NO_MUTEX struct cuonce_open_scope *cuonce_add_open_scope(void);
INTERNAL NO_MUTEX void cuonce_drop_open_scope(struct cuonce_open_scope *open);

/* This thread's outermost scope in the site, which the others have their values from; or null. */
INTERNAL const struct cuonce_open_scope *cuonce_scope_in(const struct cuonce_site *site);
INTERNAL struct cuonce_lane *cuonce_lane_around(const struct cuonce_site *site);

/* Makes cuonce_this_launcher. */
INTERNAL cuonce_status cuonce_need_launcher(void);

/* ---- sites.c: making sites, and taking things out of them ---- */

/* The site of call->context, which becomes call->object. */
INTERNAL UNLOCKS cuonce_status cuonce_use_site(struct cuonce_call *call, const cuonce_group *group,
                                               struct cuonce_site **site);

/* Frees an attached part, listed or not, and says whether any of its targets was filled. */
INTERNAL UNLOCKS bool cuonce_remove_part(struct cuonce_site *site, struct cuonce_part *part);

/* With no claim held: waits for the copies to such a part, and for the kernels that may read it. */
INTERNAL UNLOCKS void cuonce_wait_for_readers(struct cuonce_call *call, struct cuonce_site *site);

/* Removes from the group's sites all that belongs to a binary, which is the sites themselves if the
   group does. Per-context values are released. */
INTERNAL UNLOCKS void cuonce_remove_binary(struct cuonce_call *call, const cuonce_group *group,
                                           const cuonce_binary *binary);

#endif
