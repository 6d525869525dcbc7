#include "hook.h"

#include "lanes.h"

#include <string.h>

static cuonce_status refresh_scoped(struct cuonce_site *site)
{
    /* Inside a shared scope the values cannot change, and are those of the scope. */
    const struct cuonce_lane *const open = cuonce_open_lane_in(site);
    if (open && !open->exclusive)
        return cuonce_wait_for_writes(site);
    bool drained;
    TRY(cuonce_take_turn(site, false, &drained));
    CLEANUP(cuonce_unclaim_at) uint64_t *const claim = &site->turn;
    TRY(drained ? cuonce_refresh_and_wait(site) : cuonce_wait_for_writes(site));
    site->in_flight = false;
    cuonce_publish(site);
    return CUONCE_OK;
}

cuonce_status cuonce_make_ready(struct cuonce_call *call, struct cuonce_site *site)
{
    TRY(cuonce_settle(call, site));
    return site->group->scoped ? refresh_scoped(site) : cuonce_refresh_plain(site);
}

cuonce_status cuonce_blame_group(cuonce_status status, const struct cuonce_call *call,
                                 const cuonce_group *group)
{
    static const char named[] = "constant '";
    if (status != CUONCE_OK && strncmp(cuonce_error_message(), named, sizeof named - 1) != 0)
        cuonce_blame(status, "group '%s'",
                     group->name); // NOLINT(*NullDereference): it was admitted
    return cuonce_blame_device(status, call);
}

__attribute__((cold, noinline)) static cuonce_status ensure_slowly(cuonce_group *group,
                                                                   const cuonce_binary *caller)
{
    VISITING_CALL(call, caller);
    TRY(cuonce_arrive(&call, group));
    SITE(site, &call, group);
    return cuonce_blame_group(site ? cuonce_make_ready(&call, site) : CUONCE_NO_MEMORY, &call,
                              group);
}

/* A site is found only after a slow path, so pthread_once has been passed. */
cuonce_status cuonce_ensure_from(cuonce_group *group, const cuonce_binary *caller)
{
    const struct cuonce_site *const site = group ? cuonce_resident_here(&group->own.places) : NULL;
    if (__builtin_expect(site && LOAD(site->ready, ACQUIRE) && cuonce_serves(site, caller), 1))
        return CUONCE_OK;
    return ensure_slowly(group, caller);
}

cuonce_status cuonce_prepare_from(cuonce_group *group, const cuonce_binary *caller)
{
    if (group && LOAD(group->own.prepared, ACQUIRE))
        return CUONCE_OK;
    CALL(call, caller);
    TRY(cuonce_admit(&call, group));
    return cuonce_fill_group(&call, group);
}
