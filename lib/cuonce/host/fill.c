/* Inits and fills: the host's half of first use. */
#include "host.h"

/* ---- Functions whose line C++ has not reached ---- */

static cuonce_status line_not_reached(void)
{
    return cuonce_fail(CUONCE_TOO_EARLY,
                       "its file is still loading, and the variables above it may not be "
                       "initialised yet; call from main or later, not from a constructor or a "
                       "static object");
}

static cuonce_status blame_init(cuonce_status status, const cuonce_init *init)
{
    return cuonce_blame(status, "%s of group '%s', in %s", init->name, init->group->name,
                        init->file);
}

cuonce_status cuonce_check_fill_reached(const cuonce_constant *constant)
{
    if (!LOAD(constant->early, ACQUIRE) || of_constant(constant)->value.fill.done)
        return CUONCE_OK;
    return cuonce_blame_constant(line_not_reached(), constant, constant->file);
}

/* Another binary's function is passed over instead, as it would be while that one is unlinked. */
cuonce_status cuonce_check_reached(const struct cuonce_call *call, const cuonce_group *group)
{
    bool reached = true;
    if (of_group(group)->reached)
        return CUONCE_OK;
    FOR_EACH_INIT (init, group) {
        if (!LOAD(init->early, ACQUIRE))
            continue;
        if (cuonce_stays_loaded(call, group, init->binary))
            return blame_init(line_not_reached(), init);
        reached = false;
    }
    FOR_EACH_CONSTANT (constant, group) {
        reached &= !LOAD(constant->early, ACQUIRE);
        if (cuonce_stays_loaded(call, group, constant->binary))
            TRY(cuonce_check_fill_reached(constant));
    }
    of_group(group)->reached = reached;
    return CUONCE_OK;
}

bool cuonce_fill_or_pass_over(struct cuonce_call *call, const cuonce_constant *constant)
{
    if (!constant->fill || !(call->no_user_code || LOAD(constant->early, ACQUIRE)))
        return cuonce_use_or_pass_over(call, constant->group, constant->binary);
    call->passed_over = true;
    return false;
}

/* ---- Inits ---- */

struct init_job {
    const struct cuonce_call *call;
    const cuonce_init *init;
};

static UNLOCKS cuonce_status run_init(void *arg)
{
    const struct init_job *const job = (const struct init_job *)arg;
    const cuonce_init *const init = job->init;
    struct cuonce_callback callback = CUONCE_ZERO_;
    callback.group = init->group;
    callback.init = init->run;
    callback.arg = init->arg;
    cuonce_log("group '%s': running %s", init->group->name, init->name);
    TRY(cuonce_run_callback(job->call, &callback));
    __atomic_sub_fetch(&of_group(init->group)->inits_pending, 1, __ATOMIC_RELEASE);
    return CUONCE_OK;
}

static UNLOCKS cuonce_status run_inits(struct cuonce_call *call, const cuonce_group *group)
{
    FOR_EACH_INIT (init, group) {
        struct init_job job = {call, init};
        const bool early = LOAD(init->early, ACQUIRE);
        if (of_init(init)->once.done)
            continue;
        if (early && !call->no_user_code && cuonce_stays_loaded(call, group, init->binary))
            return blame_init(line_not_reached(), init);
        if (early || call->no_user_code)
            call->passed_over = true;
        else if (cuonce_use_or_pass_over(call, group, init->binary))
            TRY(blame_init(cuonce_run_once(&of_init(init)->once, init->name, run_init, &job),
                           init));
    }
    return CUONCE_OK;
}

static cuonce_status want_inits(struct cuonce_call *call, const cuonce_group *group)
{
    FOR_EACH_INIT (init, group) {
        if (!of_init(init)->once.done)
            TRY(cuonce_want_binary(call, group, init->binary));
    }
    return CUONCE_OK;
}

cuonce_status cuonce_run_inits_for(struct cuonce_call *call, const cuonce_constant *constant)
{
    /* An init may read what needs no fill. For the rest it would wait for itself, and is refused.
     */
    const struct cuonce_callback *const running = cuonce_running_for(constant->group);
    const bool known = of_constant(constant)->value.fill.done || !constant->fill;
    TRY(cuonce_blame_constant(cuonce_check_linked(constant->group->binary), constant,
                              constant->file));
    if (running && running->init && known)
        return CUONCE_OK;
    TRY(want_inits(call, constant->group));
    cuonce_pin_wanted(call);
    return run_inits(call, constant->group);
}

/* ---- Fills ---- */

cuonce_status cuonce_run_fill(const struct cuonce_call *call, const cuonce_constant *constant,
                              void *bytes, const char *device)
{
    struct cuonce_callback callback = CUONCE_ZERO_;
    callback.group = constant->group;
    callback.fill = constant->fill;
    callback.value = bytes;
    callback.size = constant->size;
    callback.arg = constant->arg;
    cuonce_log("group '%s': filling '%s', %zu bytes%s%s", constant->group->name, constant->name,
               constant->size, device ? ", for " : "", device ? device : "");
    const cuonce_status status = cuonce_run_callback(call, &callback);
    if (status != CUONCE_OK && device && callback.returned_zero && constant->release) {
        struct cuonce_callback undo = CUONCE_ZERO_;
        undo.release = constant->release;
        undo.value = bytes;
        undo.alive = cuonce_has_cuda();
        undo.arg = constant->arg;
        cuonce_run_callback(call, &undo);
    }
    return status;
}

bool cuonce_reads_provisionally(const struct cuonce_call *call, const cuonce_constant *mirror)
{
    return call->by_launch || cuonce_is_constructing(mirror->binary);
}

struct fill_job {
    const struct cuonce_call *call;
    cuonce_constant *constant;
};

/* The fill writes apart from the value, so that a set can replace it without waiting. */
static UNLOCKS cuonce_status give_value(void *arg)
{
    const struct fill_job *const job = (const struct fill_job *)arg;
    cuonce_constant *const constant = job->constant;
    struct constant_state *const state = of_constant(constant);
    const bool provisional =
        constant->kind == CUONCE_KIND_MIRROR && cuonce_reads_provisionally(job->call, constant);
    CLEANUP(cuonce_free_at)
    void *const filled = constant->fill ? cuonce_allocate(constant->size, constant->align) : NULL;
    if (constant->fill)
        TRY(filled ? cuonce_run_fill(job->call, constant, filled, NULL) : CUONCE_NO_MEMORY);
    if (provisional) {
        STORE(state->provisional, true, RELAXED);
        of_group(constant->group)->provisional++;
    }
    cuonce_complete_value(&state->value, constant->value, constant->size,
                          filled ? filled : constant->source);
    return CUONCE_OK;
}

cuonce_status cuonce_fill_constant(struct cuonce_call *call, cuonce_constant *constant)
{
    struct fill_job job = {call, constant};
    TRY(cuonce_check_fill_reached(constant));
    return cuonce_blame_constant(
        cuonce_run_once(&of_constant(constant)->value.fill, constant->name, give_value, &job),
        constant, constant->file);
}

static bool needs_fill(const cuonce_constant *constant)
{
    return !cuonce_is_per_context(constant) && !cuonce_keeps_own_bytes(constant) &&
           !of_constant(constant)->value.fill.done;
}

cuonce_status cuonce_want_fills(struct cuonce_call *call, const cuonce_group *group)
{
    TRY(want_inits(call, group));
    FOR_EACH_CONSTANT (constant, group) {
        if (needs_fill(constant))
            TRY(cuonce_want_binary(call, group, constant->binary));
    }
    return CUONCE_OK;
}

cuonce_status cuonce_fill_group(struct cuonce_call *call, const cuonce_group *group)
{
    struct group_state *const state = of_group(group);
    const uint64_t epoch = state->epoch;
    TRY(run_inits(call, group));
    FOR_EACH_CONSTANT (constant, group) {
        if (needs_fill(constant) && cuonce_fill_or_pass_over(call, constant))
            TRY(cuonce_fill_constant(call, constant));
    }
    if (!call->passed_over && epoch == state->epoch && state->provisional == 0)
        STORE(state->prepared, true, RELEASE);
    return CUONCE_OK;
}
