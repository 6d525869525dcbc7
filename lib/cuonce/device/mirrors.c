/* A warm-up launch may come before the program has given a mirror's host variable its value. So
   what a launch reads there is *provisional*, until a hook says that the program is ready. */
#include "change.h"

static bool differs_from(const cuonce_constant *mirror, const unsigned char *now)
{
    const struct cuonce_value *const value = &of_constant(mirror)->value;
    size_t at = 0;
    for (struct cuonce_range written = {0, 0}; cuonce_next_written(value, mirror->size, &written);
         at = written.end)
        if (memcmp(mirror->value + at, now + at, written.begin - at) != 0)
            return true;
    return memcmp(mirror->value + at, now + at, mirror->size - at) != 0;
}

cuonce_status cuonce_compare_mirror(struct cuonce_call *call, cuonce_constant *mirror)
{
    struct constant_state *const state = of_constant(mirror);
    const struct cuonce_range whole = {0, mirror->size};
    bool in_use = false;
    if (!state->provisional)
        return CUONCE_OK;
    const bool settles = !cuonce_reads_provisionally(call, mirror);
    CLEANUP(cuonce_free_at) void *const now = cuonce_allocate(mirror->size, mirror->align);
    TRY(now ? cuonce_run_fill(call, mirror, now, NULL) : CUONCE_NO_MEMORY);
    if (!state->provisional)
        return CUONCE_OK;
    if (differs_from(mirror, (const unsigned char *)now))
        TRY(cuonce_change_value(mirror, NULL, now, whole, BY_FILL, &in_use));
    if (state->value.least > BY_FILL || settles) {
        STORE(state->provisional, false, RELEASE);
        of_group(mirror->group)->provisional--;
    }
    return CUONCE_OK;
}

cuonce_status cuonce_compare_mirrors(struct cuonce_call *call, const cuonce_group *group,
                                     const cuonce_file *file)
{
    if (of_group(group)->provisional == 0)
        return CUONCE_OK;
    if (file) {
        FOR_EACH_COPY_IN (copy, file, group) {
            TRY(cuonce_compare_mirror(call, copy->constant));
        }
        return CUONCE_OK;
    }
    FOR_EACH_CONSTANT (constant, group) {
        if (of_constant(constant)->provisional)
            TRY(cuonce_want_binary(call, group, constant->binary));
    }
    cuonce_pin_wanted(call);
    FOR_EACH_CONSTANT (constant, group) {
        if (of_constant(constant)->provisional &&
            cuonce_use_or_pass_over(call, group, constant->binary))
            TRY(cuonce_compare_mirror(call, constant));
    }
    return CUONCE_OK;
}
