/* Sets, and how a plain group's reach the device. */
#include "scopes.h"

bool cuonce_plain_is_settled(const struct cuonce_cover *cover)
{
    return cuonce_owner(&order_of(cover->site)->turn) == 0 && !cuonce_has_stale(cover);
}

static UNLOCKS cuonce_status commit_plain(struct cuonce_site *site)
{
    HOLD_SENDING(site);
    return cuonce_commit(site);
}

static UNLOCKS cuonce_status send_plain(struct cuonce_site *site)
{
    HOLD_SENDING(site);
    cuonce_status status = cuonce_plan_stale(&site->whole);
    if (status == CUONCE_OK)
        status = cuonce_send(site, NULL);
    return cuonce_finish_changes(site, status);
}

/* `turn` keeps the fast paths closed, and so holds launches back. `sending` is not held during the
   wait, so that first use can go on beside it. */
cuonce_status cuonce_update_plain(struct cuonce_cover *cover)
{
    struct cuonce_site *const site = cover->site;
    if (site->pending || !cuonce_plain_is_settled(cover)) {
        if (!cuonce_take_claim(&order_of(site)->turn, "a set", site->group->name))
            return cuonce_fail(CUONCE_MISUSE, "another thread's set has not ended");
        CLEANUP(cuonce_unclaim_at) struct cuonce_claim *const turn = &order_of(site)->turn;
        TRY(commit_plain(site));
        if (cuonce_has_stale(&site->whole)) {
            cuonce_close_fast_paths(site);
            TRY(cuonce_wait_for_context(site->object.context, site->group->name));
            TRY(send_plain(site));
        }
    }
    cuonce_open_fast_paths(cover);
    return CUONCE_OK;
}

cuonce_status cuonce_find_own_slot(struct cuonce_call *call, cuonce_constant *constant,
                                   struct cuonce_slot **slot)
{
    struct cuonce_site *site;
    /* A launch's fill needs no other file than the launch does. */
    if (!call->by_launch) {
        TRY(cuonce_check_loaded(call->caller));
        TRY(cuonce_check_loaded(constant->binary));
    }
    if (of_binary(constant->binary)->leaving || of_group(constant->group)->closed)
        return cuonce_fail(CUONCE_TOO_LATE, "its binary is unloading, and has released it");
    TRY(cuonce_find_context(call, &of_group(constant->group)->sites, true));
    TRY(cuonce_use_site(call, constant->group, &site));
    *slot = cuonce_need_slot(site, constant);
    return *slot ? CUONCE_OK : CUONCE_NO_MEMORY;
}

cuonce_status cuonce_set_range(struct cuonce_call *call, cuonce_constant *constant,
                               const void *from, struct cuonce_range range)
{
    const cuonce_group *const group = constant->group;
    const struct cuonce_callback *const running = cuonce_running_for(group);
    struct cuonce_slot *own = NULL;
    bool in_use = false;
    if (group->kind == CUONCE_GROUP_PER_THREAD)
        return cuonce_fail(CUONCE_MISUSE, "'%s' is per thread: use cudaMemcpyToSymbol",
                           constant->name);
    if (cuonce_is_per_context(constant)) {
        TRY(cuonce_blame_constant(cuonce_find_own_slot(call, constant, &own), constant,
                                  constant->file));
        /* What a running fill makes must not be lost, as it may have to be released. But a fill's
           copy to its own symbol is how it makes the value. */
        if (!call->for_copy || cuonce_owner(&own->value.fill.runner) != cuonce_thread())
            TRY(cuonce_wait_for_once(&own->value.fill, constant->name));
    }
    TRY(cuonce_change_value(constant, own, from, range,
                            running && running->init ? BY_INIT : FROM_OUTSIDE, &in_use));
    if (!in_use || group->kind != CUONCE_GROUP_PLAIN || !cuonce_has_cuda())
        return CUONCE_OK;
    TRY(cuonce_find_context(call, &of_group(group)->sites, false));
    cuonce_keep_object(call, cuonce_find_object(call, &of_group(group)->sites));
    return call->object ? cuonce_update_plain(&cuonce_site_at(call->object)->whole) : CUONCE_OK;
}
