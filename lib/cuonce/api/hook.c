/* cuonce_ensure and cuonce_prepare. Start reading here. */
#include "api.h"

/* Nothing here starts CUDA until the call is known not to be too early. */
static UNLOCKS cuonce_status find_checked_cover(struct cuonce_call *call, const cuonce_group *group,
                                                const cuonce_file *file, bool will_fill,
                                                struct cuonce_cover **cover)
{
    struct cuonce_site *site;
    TRY(cuonce_check_open(call, group));
    TRY(cuonce_check_loaded(call->caller));
    TRY(cuonce_check_loaded(group->binary));
    if (file) {
        call->caller = file->binary;
        TRY(cuonce_check_loaded(file->binary));
    }
    if (will_fill)
        TRY(cuonce_check_reached(call, group));
    TRY(cuonce_find_context(call, &of_group(group)->sites, true));
    TRY(cuonce_use_site(call, group, &site));
    return cuonce_need_cover(call, site, file, cover);
}

cuonce_status cuonce_find_cover(struct cuonce_call *call, const cuonce_group *group,
                                const cuonce_file *file, bool will_fill,
                                struct cuonce_cover **cover)
{
    TRY(cuonce_check_group(call, group));
    return cuonce_blame_call(find_checked_cover(call, group, file, will_fill, cover), call, group);
}

cuonce_status cuonce_fill_cover(struct cuonce_call *call, struct cuonce_cover *cover)
{
    TRY(cuonce_compare_mirrors(call, cover->site->group, NULL));
    return cuonce_first_use(call, cover);
}

cuonce_status cuonce_make_ready(struct cuonce_call *call, struct cuonce_cover *cover)
{
    TRY(cuonce_fill_cover(call, cover));
    return cover->site->group->kind == CUONCE_GROUP_PLAIN
               ? cuonce_update_plain(cover)
               : cuonce_update_scoped(cover, cuonce_lane_around(cover->site));
}

static SLOW_PATH NO_MUTEX cuonce_status ensure_slowly(const cuonce_group *group,
                                                      const cuonce_binary *caller,
                                                      const cuonce_file *file)
{
    struct cuonce_cover *cover;
    LOCKED_GPU_CALL(call, caller);
    TRY(cuonce_find_cover(&call, group, file, true, &cover));
    return cuonce_blame_call(cuonce_make_ready(&call, cover), &call, group);
}

/* The fast path. A cover is found only after a slow path, so pthread_once has been passed. */
static inline __attribute__((always_inline)) NO_MUTEX cuonce_status
ensure(const cuonce_group *group, const cuonce_binary *caller, const cuonce_file *file)
{
    const struct cuonce_cover *const cover =
        RARELY(!group) ? NULL : cuonce_look_up_cover(group, cuonce_context_id(), file);
    if (RARELY(!cover || !cuonce_is_ready(cover) || !cuonce_serves(cover, caller)))
        return ensure_slowly(group, caller, file);
    return CUONCE_OK;
}

cuonce_status cuonce_ensure_for(cuonce_group *group, const cuonce_binary *caller,
                                const cuonce_file *file)
{
    return ensure(group, caller, file);
}

cuonce_status cuonce_ensure_from(cuonce_group *group, const cuonce_binary *caller)
{
    return ensure(group, caller, NULL);
}

cuonce_status cuonce_prepare_for(cuonce_group *group, const cuonce_binary *caller)
{
    if (group && LOAD(of_group(group)->prepared, ACQUIRE))
        return CUONCE_OK;
    LOCKED_CALL(call, caller);
    TRY(cuonce_check_group(&call, group));
    TRY(cuonce_check_reached(&call, group));
    TRY(cuonce_compare_mirrors(&call, group, NULL));
    TRY(cuonce_want_fills(&call, group));
    cuonce_pin_wanted(&call);
    return cuonce_fill_group(&call, group);
}
