/* Serving a launch that the fast path could not. CUDA cannot tell whether a kernel reads a
   constant, and one that does not must keep working. So a launch gives way where a hook would
   report a deadlock, and is refused only if one of its module's copies is out of date. */
#include "launch.h"

cuonce_status cuonce_add_need(struct cuonce_call *call, struct cuonce_needs *needs,
                              const cuonce_group *group, const cuonce_file *file)
{
    const struct cuonce_need need = {group, file, NULL, false};
    if (needs->room == 0) {
        needs->at = needs->few;
        needs->room = sizeof needs->few / sizeof need;
    } else if (needs->count == needs->room) {
        void *const more = cuonce_scratch(call, 2 * needs->room * sizeof need);
        if (!more) {
            needs->count = 0; /* or a part of the list would pass for all of it */
            return CUONCE_NO_MEMORY;
        }
        needs->at = (struct cuonce_need *)memcpy(more, needs->at, needs->count * sizeof need);
        needs->room *= 2;
    }
    needs->at[needs->count++] = need;
    return CUONCE_OK;
}

void cuonce_end_needs(const struct cuonce_needs *needs)
{
    for (size_t i = 0; i < needs->count; i++)
        if (needs->at[i].cover)
            needs->at[i].cover->site->object.users--;
}

/* ---- Going ahead ---- */

/* Whether first use has been through once, inits and all, and has filled the file's copies. */
static bool has_been_filled(const struct cuonce_need *need, const struct cuonce_cover *cover)
{
    if (!cover || !need->file->binary || (cover->epoch == 0 && cover->site->whole.epoch == 0))
        return false;
    FOR_EACH_COPY_IN (copy, need->file, need->group) {
        const struct cuonce_target *const target = cuonce_target_in(cover->part, copy->constant);
        if (!target || !target->filled)
            return false;
    }
    return true;
}

bool cuonce_is_up_to_date(const struct cuonce_need *need, uint64_t context)
{
    const struct cuonce_cover *const whole = cuonce_look_up_cover(need->group, context, NULL);
    const struct cuonce_cover *const cover =
        whole ? cuonce_look_up_cover(need->group, whole->site->object.context->identity.id,
                                     need->file)
              : NULL;
    if (!cover || !has_been_filled(need, cover))
        return false;
    FOR_EACH_COPY_IN (copy, need->file, need->group) {
        const struct cuonce_target *const target = cuonce_target_in(cover->part, copy->constant);
        if (target->stale.count > 0 || target->slot->pending.count > 0 ||
            (order_of(cover->site)->exclusive && cuonce_lacks_a_put(target)))
            return false;
    }
    return need->group->kind != CUONCE_GROUP_PER_THREAD || !cuonce_view_differs(cover->site);
}

static void say_going_ahead(void)
{
    static bool said;
    if (said)
        return;
    said = true;
    cuonce_say(
        "a launch in thread %u goes ahead without %s ('%s'), which thread %u holds, as %s. "
        "If the kernel reads those constants, it may read wrong values; if not, move it to a "
        "file that has none",
        THREAD_NUMBER(cuonce_thread()), cuonce_waiting.what, cuonce_waiting.name,
        THREAD_NUMBER(cuonce_waiting.holder),
        cuonce_waiting.deadlock ? "waiting would deadlock" : "it has been held for 10 s");
}

cuonce_status cuonce_pass_if_possible(const struct cuonce_call *call, struct cuonce_need *need,
                                      unsigned refusals, cuonce_status status)
{
    if (status == CUONCE_OK)
        return status;
    if (cuonce_waiting.refusals != refusals)
        say_going_ahead();
    else if (!cuonce_is_up_to_date(need, call->current.id))
        return cuonce_blame_call(status, call, need->group);
    else if (need->group->kind != CUONCE_GROUP_PLAIN) {
        /* With no lane, nothing orders it but a wait for the whole context. */
        TRY(cuonce_blame_call(cuonce_wait_for_writes(need->cover->site), call, need->group));
        order_of(need->cover->site)->unfenced++;
    }
    need->passed = true;
    return CUONCE_OK;
}

/* ---- First use ---- */

cuonce_status cuonce_serve_mirrors(struct cuonce_call *call, const struct cuonce_need *need)
{
    if (cuonce_running_for(need->group))
        return CUONCE_OK;
    return cuonce_blame_group(
        cuonce_compare_mirrors(call, need->group, need->file->binary ? need->file : NULL),
        need->group);
}

static UNLOCKS cuonce_status run_first_use(struct cuonce_call *call, const struct cuonce_need *need)
{
    const unsigned refusals = cuonce_waiting.refusals;
    call->no_user_code = cuonce_running_for(need->group) != NULL;
    if (call->no_user_code)
        return cuonce_first_use(call, need->cover);
    TRY(cuonce_check_reached(call, need->group));
    const cuonce_status status = cuonce_first_use(call, need->cover);
    /* A cycle among the fills alone is their fault, and no launch would break it. */
    if (status == CUONCE_OK || cuonce_waiting.refusals == refusals ||
        !(cuonce_waiting.yielded || cuonce_running()))
        return status;
    say_going_ahead();
    call->no_user_code = true;
    return cuonce_first_use(call, need->cover);
}

static UNLOCKS cuonce_status find_cover_and_fill(struct cuonce_call *call, struct cuonce_need *need)
{
    struct cuonce_site *site;
    struct cuonce_cover *cover;
    TRY(cuonce_check_linked(need->group->binary));
    TRY(cuonce_check_open(call, need->group));
    TRY(cuonce_use_site(call, need->group, &site));
    TRY(cuonce_need_cover(call, site, need->file, &cover));
    need->cover = cover;
    site->object.users++;
    const cuonce_status status = run_first_use(call, need);
    return has_been_filled(need, cover) ? CUONCE_OK : status;
}

cuonce_status cuonce_serve_first_use(struct cuonce_call *call, struct cuonce_need *need)
{
    const cuonce_binary *const caller = call->caller;
    TRY(cuonce_serve_mirrors(call, need));
    call->caller = need->file->binary ? need->file->binary : caller;
    const cuonce_status status = find_cover_and_fill(call, need);
    call->caller = caller;
    need->passed = status != CUONCE_OK && cuonce_is_up_to_date(need, call->current.id);
    return need->passed ? CUONCE_OK : cuonce_blame_call(status, call, need->group);
}

/* ---- Changes ---- */

static void give_lanes_back(struct cuonce_launch *launch)
{
    for (struct cuonce_lane *lane; (lane = launch->lanes) != NULL;) {
        launch->lanes = lane->next_in_launch;
        cuonce_free_lane(lane);
    }
}

static UNLOCKS cuonce_status take_lane_for(const struct cuonce_need *need,
                                           struct cuonce_launch *launch, uint64_t stream_id)
{
    struct cuonce_open_scope open = CUONCE_ZERO_;
    struct cuonce_lane *held = launch->lanes, *lane;
    while (held && &held->order->site != need->cover->site)
        held = held->next_in_launch;
    open.cover = need->cover;
    open.stream = launch->stream;
    open.stream_id = stream_id;
    open.by_launch = true;
    open.around = held ? held : cuonce_lane_around(need->cover->site);
    TRY(cuonce_enter(&open, &lane));
    /* One lane serves all of a replay's files. */
    if (held) {
        cuonce_free_lane(lane);
    } else {
        lane->next_in_launch = launch->lanes;
        launch->lanes = lane;
    }
    return CUONCE_OK;
}

/* All or none: a launch never waits for one group while it holds another. Where it finds one busy
   it gives the rest back, and starts again with that one. */
static UNLOCKS cuonce_status take_lanes(const struct cuonce_call *call, struct cuonce_needs *needs,
                                        struct cuonce_launch *launch, uint64_t stream_id)
{
    for (size_t first = 0, done = 0; done < needs->count;) {
        const size_t at = (first + done++) % needs->count;
        struct cuonce_need *const need = &needs->at[at];
        const unsigned refusals = cuonce_waiting.refusals;
        if (need->passed || need->group->kind == CUONCE_GROUP_PLAIN)
            continue;
        /* No user code runs while a thread has the turn of per-thread symbols. */
        cuonce_waiting.patience = launch->lanes                              ? TRIES
                                  : need->group->kind == CUONCE_GROUP_SCOPED ? YIELDS
                                                                             : WAITS;
        cuonce_mute(launch->lanes != NULL);
        const cuonce_status status = take_lane_for(need, launch, stream_id);
        cuonce_mute(false);
        cuonce_waiting.patience = YIELDS;
        if (status != CUONCE_OK && launch->lanes) {
            give_lanes_back(launch);
            first = at;
            done = 0;
        } else {
            TRY(cuonce_pass_if_possible(call, need, refusals, status));
        }
    }
    return CUONCE_OK;
}

static bool is_plain_need(const struct cuonce_need *need)
{
    return !need->passed && need->group->kind == CUONCE_GROUP_PLAIN;
}

cuonce_status cuonce_serve_changes(struct cuonce_call *call, struct cuonce_needs *needs,
                                   struct cuonce_launch *launch, uint64_t stream_id)
{
    struct cuonce_need *const end = needs->at + needs->count;
    for (bool settled = false; !settled;) {
        give_lanes_back(launch);
        for (struct cuonce_need *need = needs->at; need != end; need++) {
            const unsigned refusals = cuonce_waiting.refusals;
            if (is_plain_need(need))
                TRY(cuonce_pass_if_possible(call, need, refusals,
                                            cuonce_update_plain(need->cover)));
        }
        TRY(take_lanes(call, needs, launch, stream_id));
        settled = true;
        for (const struct cuonce_need *need = needs->at; need != end; need++)
            settled &= !is_plain_need(need) || cuonce_plain_is_settled(need->cover);
    }
    launch->announced = cuonce_this_launcher;
    cuonce_announce(launch->announced, call->context->identity.id);
    return CUONCE_OK;
}
