#include "value.h"

#include <stdlib.h>
#include <string.h>

/* The macros align a value to 8 bytes. It is a sequence lock: each word is atomic, and its release
   and acquire order it against the sequence number. */
typedef uint64_t __attribute__((may_alias)) word;

void cuonce_store(cuonce_constant *constant, const void *in)
{
    const unsigned char *const from = in;
    word *const words = (void *)constant->value;
    const uint64_t sequence = constant->own.sequence;
    if (sequence != 0)
        STORE(constant->own.sequence, sequence + 1, RELAXED);
    size_t at = 0;
    for (uint64_t bits; from && at + sizeof bits <= constant->size; at += sizeof bits) {
        memcpy(&bits, from + at, sizeof bits);
        STORE(words[at / sizeof bits], bits, RELEASE);
    }
    for (; at < constant->size; at++)
        STORE(constant->value[at], from ? from[at] : 0, RELEASE);
    STORE(constant->own.sequence, sequence + 2, RELEASE);
}

bool cuonce_try_load(const cuonce_constant *constant, void *out)
{
    unsigned char *const to = out;
    const word *const words = (const void *)constant->value;
    const uint64_t sequence = LOAD(constant->own.sequence, ACQUIRE);
    size_t at = 0;
    for (; at + sizeof(word) <= constant->size; at += sizeof(word)) {
        const uint64_t bits = LOAD(words[at / sizeof bits], ACQUIRE);
        memcpy(to + at, &bits, sizeof bits);
    }
    for (; at < constant->size; at++)
        to[at] = LOAD(constant->value[at], ACQUIRE);
    return sequence % 2 == 0 && LOAD(constant->own.sequence, RELAXED) == sequence;
}

cuonce_status cuonce_cycle(void)
{
    return cuonce_fail(CUONCE_RECURSIVE, "it is needed by the function that makes it, or by one "
                                         "that this waits for; break the cycle");
}

void cuonce_free_at(void *const *memory)
{
    free(*memory);
}

cuonce_status cuonce_admit(const struct cuonce_call *call, const cuonce_group *group)
{
    if (!group)
        return cuonce_fail(CUONCE_MISUSE, "the group is a null pointer");
    TRY(cuonce_check_version(group->version, "group"));
    cuonce_status status = cuonce_check_linked(call->caller);
    if (status == CUONCE_OK)
        status = cuonce_check_linked(group->binary);
    if (status == CUONCE_OK && !group->own.listed)
        status = cuonce_fail(
            CUONCE_MISUSE,
            "this is a copy of its record; link the library that exports it without -Bsymbolic");
    if (status == CUONCE_OK && cuonce_running(group))
        status = cuonce_fail(CUONCE_RECURSIVE, "its hook was called from its own fill or init; "
                                               "read other constants with CUONCE_VALUE there");
    return status == CUONCE_OK ? status : cuonce_blame(status, "group '%s'", group->name);
}

static cuonce_status run_init(const struct cuonce_call *call, cuonce_init *init)
{
    TRY(cuonce_check_version(init->version, "first-use record"));
    if (!cuonce_claim(&init->own.runner))
        return cuonce_cycle();
    CLEANUP(cuonce_unclaim_at) uint64_t *const claim = &init->own.runner;
    if (init->own.done)
        return CUONCE_OK;
    cuonce_log("group '%s': running %s", init->group->name, init->name);
    TRY(cuonce_run(call, &(struct cuonce_callback){
                             .group = init->group, .init = init->run, .arg = init->arg}));
    init->own.done = true;
    __atomic_sub_fetch(&init->group->own.inits_pending, 1, __ATOMIC_RELEASE);
    return CUONCE_OK;
}

cuonce_status cuonce_run_inits(struct cuonce_call *call, cuonce_group *group)
{
    for (cuonce_init *init = group->own.inits; init;) {
        enum cuonce_reach reach = REACH_NO;
        if (!init->own.done)
            TRY(cuonce_reach(call, group, init->binary, &reach));
        const cuonce_status status = reach == REACH_YES ? run_init(call, init) : CUONCE_OK;
        if (status != CUONCE_OK)
            return cuonce_blame(status, "%s of group '%s', in %s", init->name, group->name,
                                init->file);
        init = reach == REACH_AGAIN ? group->own.inits : init->own.next;
    }
    return CUONCE_OK;
}

/* The fill writes apart from the value, so that a set can replace it without waiting. */
static cuonce_status run_fill(const struct cuonce_call *call, cuonce_constant *constant)
{
    if (!cuonce_claim(&constant->own.filler))
        return cuonce_cycle();
    CLEANUP(cuonce_unclaim_at) uint64_t *const claim = &constant->own.filler;
    if (constant->own.sequence != 0)
        return CUONCE_OK;
    CLEANUP(cuonce_free_at) void *const scratch = cuonce_allocate(constant->size, constant->align);
    if (!scratch)
        return CUONCE_NO_MEMORY;
    cuonce_log("group '%s': filling '%s', %zu bytes", constant->group->name, constant->name,
               constant->size);
    TRY(cuonce_run(call, &(struct cuonce_callback){.group = constant->group,
                                                   .fill = constant->fill,
                                                   .value = scratch,
                                                   .size = constant->size,
                                                   .arg = constant->arg}));
    if (constant->own.sequence == 0)
        cuonce_store(constant, scratch);
    return CUONCE_OK;
}

static cuonce_status fill_after_inits(const struct cuonce_call *call, cuonce_constant *constant)
{
    if (constant->own.sequence != 0)
        return CUONCE_OK;
    if (!constant->fill) {
        cuonce_store(constant, constant->source);
        return CUONCE_OK;
    }
    const cuonce_status status = run_fill(call, constant);
    return status == CUONCE_OK ? status : cuonce_blame_constant(status, constant, constant->file);
}

cuonce_status cuonce_fill(struct cuonce_call *call, cuonce_constant *constant)
{
    const cuonce_status status = cuonce_check_linked(constant->group->binary);
    if (status != CUONCE_OK)
        return cuonce_blame_constant(status, constant, constant->file);
    /* An init may read what needs no fill. For the rest it would wait for itself, and is refused.
     */
    const struct cuonce_callback *const running = cuonce_running(constant->group);
    const bool known = constant->own.sequence != 0 || constant->kind == CUONCE_KIND_FIXED;
    if (!(running && running->init && known))
        TRY(cuonce_run_inits(call, constant->group));
    return fill_after_inits(call, constant);
}

cuonce_status cuonce_fill_group(struct cuonce_call *call, cuonce_group *group)
{
    const uint64_t epoch = group->own.epoch;
    TRY(cuonce_run_inits(call, group));
    for (cuonce_constant *constant = group->own.constants; constant;) {
        TRY(cuonce_check_version(constant->version, "constant"));
        enum cuonce_reach reach = REACH_NO;
        if (constant->own.sequence == 0 && constant->kind != CUONCE_KIND_PER_CONTEXT)
            TRY(cuonce_reach(call, group, constant->binary, &reach));
        if (reach == REACH_YES)
            TRY(cuonce_fill(call, constant));
        constant = reach == REACH_AGAIN ? group->own.constants : constant->own.next;
    }
    if (!call->passed_over && epoch == group->own.epoch)
        STORE(group->own.prepared, true, RELEASE);
    return CUONCE_OK;
}
