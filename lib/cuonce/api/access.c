/* CUONCE_VALUE, CUONCE_GET, CUONCE_SET and CUONCE_WRITE. */
#include "api.h"

/* In C++ a symbol finds its record only once that is linked. A size of 0 is taken on trust. */
static cuonce_status check_access(const struct cuonce_call *call, const cuonce_constant *constant,
                                  size_t size)
{
    if (!constant) {
        TRY(cuonce_check_linked(call->caller));
        return cuonce_fail(CUONCE_MISUSE, "the symbol is not one of cuonce's: it needs "
                                          "CUONCE_DECLARE, or CUONCE_BIND in this binary");
    }
    if (size == 0 || size == constant->size)
        return CUONCE_OK;
    return cuonce_blame_constant(cuonce_fail(CUONCE_MISUSE,
                                             "the caller declares it with %zu bytes, but it is "
                                             "defined with %zu: compile both with the same header",
                                             size, constant->size),
                                 constant, constant->file);
}

/* Asking CUDA takes many times as long as a get, and most pointers are to the caller's stack. */
static inline NO_MUTEX bool is_just_up_the_stack(const void *pointer)
{
    return (uintptr_t)pointer - (uintptr_t)__builtin_frame_address(0) < 4096;
}

static UNLOCKS cuonce_status check_memory(const cuonce_constant *constant, const char *use,
                                          const void *pointer, enum gpu_memory *memory)
{
    *memory =
        is_just_up_the_stack(pointer) ? GPU_PAGEABLE : cuonce_memory_of(pointer, GPU_PAGEABLE);
    if (*memory != GPU_DEVICE)
        return CUONCE_OK;
    return cuonce_blame_constant(
        cuonce_fail(CUONCE_MISUSE, "%s device memory; use host memory, or a put in a scope", use),
        constant, constant->file);
}

static cuonce_status check_pointer(const cuonce_constant *constant, const void *pointer)
{
    if (pointer)
        return CUONCE_OK;
    return cuonce_blame_constant(cuonce_fail(CUONCE_MISUSE, "the value is a null pointer"),
                                 constant, constant->file);
}

cuonce_status cuonce_check_range(const cuonce_constant *constant, const char *verb,
                                 const void *pointer, size_t bytes, size_t offset)
{
    cuonce_status status = CUONCE_OK;
    if (offset == 0 && bytes > constant->size)
        status = cuonce_fail(CUONCE_MISUSE, "a %s of %zu bytes, but it has %zu", verb, bytes,
                             constant->size);
    else if (offset > constant->size || bytes > constant->size - offset)
        status = cuonce_fail(CUONCE_MISUSE, "a %s of %zu bytes at offset %zu, but it has %zu", verb,
                             bytes, offset, constant->size);
    else if (bytes > 0 && !pointer)
        status = cuonce_fail(CUONCE_MISUSE, "a %s from a null pointer", verb);
    return cuonce_blame_constant(status, constant, constant->file);
}

/* ---- Reading ---- */

/* Whether the value can only be had from the current context. */
static bool is_in_context(const cuonce_constant *constant)
{
    const struct cuonce_value *const value = &of_constant(constant)->value;
    const struct cuonce_range whole = {0, constant->size};
    return cuonce_is_per_context(constant) ||
           (cuonce_keeps_own_bytes(constant) && !cuonce_was_written(value, whole));
}

static UNLOCKS cuonce_status find_value(struct cuonce_call *call, cuonce_constant *constant,
                                        const void **value)
{
    struct cuonce_slot *slot;
    if (constant->group->kind == CUONCE_GROUP_PER_THREAD)
        return cuonce_fail(CUONCE_MISUSE, "'%s' is per thread: use cudaMemcpyFromSymbol",
                           constant->name);
    TRY(cuonce_check_fill_reached(constant));
    TRY(cuonce_run_inits_for(call, constant));
    if (is_in_context(constant)) {
        TRY(cuonce_blame_constant(cuonce_find_own_slot(call, constant, &slot), constant,
                                  constant->file));
        TRY(cuonce_blame_device(cuonce_fill_slot(call, slot), call));
        *value = cuonce_bytes_of(slot);
        return CUONCE_OK;
    }
    TRY(cuonce_compare_mirror(call, constant));
    TRY(cuonce_fill_constant(call, constant));
    *value = constant->value;
    return CUONCE_OK;
}

static NO_MUTEX bool is_readable(const cuonce_constant *constant, size_t size)
{
    return constant && size == constant->size && cuonce_has_value(constant);
}

const void *cuonce_value(cuonce_constant *constant, const void *zeros, size_t size,
                         const cuonce_binary *caller)
{
    if (is_readable(constant, size))
        return constant->value;
    LOCKED_GPU_CALL(call, caller);
    const void *value = zeros;
    cuonce_status status = check_access(&call, constant, size);
    if (status == CUONCE_OK)
        status = find_value(&call, constant, &value);
    if (status == CUONCE_OK)
        return value;
    struct cuonce_callback *const running = cuonce_running();
    if (!running || running->release)
        cuonce_stop("CUONCE_VALUE has no value to give (CUONCE_GET would return a status)");
    running->read_failure = status;
    return zeros;
}

static SLOW_PATH NO_MUTEX cuonce_status get_slowly(cuonce_constant *constant, void *out,
                                                   size_t size, const cuonce_binary *caller)
{
    LOCKED_GPU_CALL(call, caller);
    const void *value;
    enum gpu_memory memory;
    TRY(check_access(&call, constant, size));
    TRY(check_pointer(constant, out));
    TRY(check_memory(constant, "a get into", out, &memory));
    TRY(find_value(&call, constant, &value));
    return cuonce_blame_constant(cuonce_hand_over(&call, out, value, constant->size, memory),
                                 constant, constant->file);
}

cuonce_status cuonce_get(cuonce_constant *constant, void *out, size_t size,
                         const cuonce_binary *caller)
{
    if (out && is_readable(constant, size) &&
        (is_just_up_the_stack(out) || cuonce_is_surely_pageable(out)) &&
        cuonce_try_read_value(&of_constant(constant)->value, constant->value, constant->size, out))
        return CUONCE_OK;
    return get_slowly(constant, out, size, caller);
}

/* ---- Writing ---- */

static UNLOCKS cuonce_status write_range(struct cuonce_call *call, cuonce_constant *constant,
                                         const char *use, const void *from, size_t bytes,
                                         size_t offset)
{
    const struct cuonce_range range = {offset, offset + bytes};
    enum gpu_memory memory;
    TRY(check_memory(constant, use, from, &memory));
    cuonce_status status = cuonce_bring_to_host(call, &from, bytes, memory);
    if (status == CUONCE_OK)
        status = cuonce_set_range(call, constant, from, range);
    return cuonce_blame_call(status, call, constant->group);
}

cuonce_status cuonce_set(cuonce_constant *constant, const void *in, size_t size,
                         const cuonce_binary *caller)
{
    LOCKED_GPU_CALL(call, caller);
    TRY(check_access(&call, constant, size));
    TRY(check_pointer(constant, in));
    return write_range(&call, constant, "a set from", in, constant->size, 0);
}

cuonce_status cuonce_write(cuonce_constant *constant, const void *pointer, size_t bytes,
                           size_t offset, const cuonce_binary *caller)
{
    LOCKED_GPU_CALL(call, caller);
    TRY(check_access(&call, constant, 0));
    TRY(cuonce_check_range(constant, "write", pointer, bytes, offset));
    return bytes > 0 ? write_range(&call, constant, "a write from", pointer, bytes, offset)
                     : CUONCE_OK;
}
