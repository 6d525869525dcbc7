/* The addresses of the files' copies. A lookup makes CUDA load the file's module. */
#include "site.h"

/* The binary whose kernels are about to run. */
static bool is_callers(const struct cuonce_call *call, const struct cuonce_cover *cover,
                       const cuonce_binary *binary)
{
    return cover->part || binary == call->caller;
}

bool cuonce_must_fill(const struct cuonce_call *call, const struct cuonce_cover *cover,
                      const cuonce_binary *binary)
{
    return is_callers(call, cover, binary) || binary == cover->site->group->binary;
}

/* A refused copy is tried again, but by its own binary alone. */
static bool needs_lookup(const struct cuonce_call *call, const struct cuonce_cover *cover,
                         const cuonce_copy *copy)
{
    const struct cuonce_target *const target = cuonce_find_target(cover->site, copy);
    return !target || (!target->address && is_callers(call, cover, copy->file->binary));
}

cuonce_status cuonce_want_copies(struct cuonce_call *call, const struct cuonce_cover *cover)
{
    const cuonce_group *const group = cover->site->group;
    if (cover->part)
        return CUONCE_OK; /* the file is the caller's */
    FOR_EACH_CONSTANT (constant, group) {
        FOR_EACH_COPY (copy, constant) {
            if (needs_lookup(call, cover, copy))
                TRY(cuonce_want_binary(call, group, copy->file->binary));
        }
    }
    return CUONCE_OK;
}

/* What is wrong with the copy whatever CUDA says. */
static cuonce_status check_copy(const cuonce_copy *copy)
{
    if (of_copy(copy)->misuse)
        return cuonce_fail(CUONCE_MISUSE, "%s", of_copy(copy)->misuse);
    if (copy->size == copy->constant->size)
        return CUONCE_OK;
    return cuonce_fail(CUONCE_MISUSE,
                       "it is declared there with %zu bytes, but defined with %zu: compile both "
                       "with the same header",
                       copy->size, copy->constant->size);
}

/* A refusal is for good, so it fails only the calls of the binary that cannot run. Any other
   failure may pass, and then that binary's kernels would run with an empty copy. */
static UNLOCKS cuonce_status locate_copy(struct cuonce_call *call, const struct cuonce_cover *cover,
                                         cuonce_copy *copy)
{
    const cuonce_binary *const binary = copy->file->binary;
    const bool unfit = copy->size != copy->constant->size || of_copy(copy)->misuse;
    gpu_address address = 0;
    const int error = unfit ? 0 : UNLOCKED(cuonce_gpu->locate(copy->file, copy->symbol, &address));
    const bool refused = unfit || cuonce_gpu->is_refusal(error);
    if (error && !refused) {
        call->passed_over = true;
        return cuonce_must_fill(call, cover, binary) ? UNLOCKED(cuonce_gpu->explain_lookup(error))
                                                     : CUONCE_OK;
    }
    struct cuonce_target *const target = cuonce_need_target(cover->site, copy);
    if (!target)
        return CUONCE_NO_MEMORY;
    if (!target->address && refused)
        cuonce_set_refused(target, true);
    else if (!target->address)
        target->address = address;
    if (!refused || !is_callers(call, cover, binary))
        return CUONCE_OK;
    return unfit ? check_copy(copy) : UNLOCKED(cuonce_gpu->explain_lookup(error));
}

cuonce_status cuonce_locate_copies(struct cuonce_call *call, const struct cuonce_cover *cover)
{
    const cuonce_group *const group = cover->site->group;
    if (cover->part) {
        FOR_EACH_COPY_IN (copy, cover->part->file, group) {
            if (needs_lookup(call, cover, copy))
                TRY(cuonce_blame_constant(locate_copy(call, cover, copy), copy->constant,
                                          copy->source));
        }
        return CUONCE_OK;
    }
    FOR_EACH_CONSTANT (constant, group) {
        FOR_EACH_COPY (copy, constant) {
            if (needs_lookup(call, cover, copy) &&
                cuonce_use_or_pass_over(call, group, copy->file->binary))
                TRY(cuonce_blame_constant(locate_copy(call, cover, copy), constant, copy->source));
        }
    }
    return CUONCE_OK;
}
