/* The memory that a caller points to. The host cannot touch device memory at all. It cannot touch
   managed memory while any kernel runs on some systems, such as Jetson and WSL2, so CUDA copies
   that too. */
#include "context.h"

static NO_MUTEX enum gpu_memory ask_about_memory(const void *pointer, enum gpu_memory if_unknown)
{
    enum gpu_memory memory = if_unknown;
    cuonce_mute(true);
    cuonce_gpu->memory_of(pointer, &memory);
    cuonce_mute(false);
    return memory;
}

enum gpu_memory cuonce_memory_of(const void *pointer, enum gpu_memory if_unknown)
{
    return cuonce_gpu_has_started() ? UNLOCKED(ask_about_memory(pointer, if_unknown))
                                    : GPU_PAGEABLE;
}

bool cuonce_is_surely_pageable(const void *pointer)
{
    return LOAD(cuonce_gpu, ACQUIRE) && !cuonce_forked &&
           ask_about_memory(pointer, GPU_DEVICE) == GPU_PAGEABLE;
}

/* A blocking stream that is empty still follows the legacy stream's work. An event sees that. */
static NO_MUTEX cuonce_status record_and_wait(gpu_context handle, cuonce_stream stream)
{
    gpu_event event;
    TRY(cuonce_gpu->create_event(handle, &event));
    cuonce_status status = cuonce_gpu->record(event, stream);
    if (status == CUONCE_OK)
        status = cuonce_gpu->wait_for_event(event);
    cuonce_gpu->destroy_event(event);
    return status;
}

cuonce_status cuonce_wait_for_stream(const struct cuonce_context *context, cuonce_stream stream)
{
    return UNLOCKED(record_and_wait(context->identity.handle, stream));
}

static bool host_may_touch(enum gpu_memory memory)
{
    return memory == GPU_PAGEABLE || memory == GPU_PINNED;
}

static UNLOCKS cuonce_status copy_by_cuda(struct cuonce_call *call, void *to, const void *from,
                                          size_t size)
{
    if (!call->context)
        TRY(cuonce_check_loaded(call->caller));
    TRY(cuonce_find_context(call, NULL, true));
    return UNLOCKED(cuonce_gpu->copy_now((uintptr_t)to, (uintptr_t)from, size));
}

cuonce_status cuonce_bring_to_host(struct cuonce_call *call, const void **source, size_t size,
                                   enum gpu_memory memory)
{
    if (host_may_touch(memory))
        return CUONCE_OK;
    void *const bytes = cuonce_scratch(call, size);
    TRY(bytes ? copy_by_cuda(call, bytes, *source, size) : CUONCE_NO_MEMORY);
    *source = bytes;
    return CUONCE_OK;
}

cuonce_status cuonce_hand_over(struct cuonce_call *call, void *out, const void *bytes, size_t size,
                               enum gpu_memory memory)
{
    if (host_may_touch(memory)) {
        memmove(out, bytes, size);
        return CUONCE_OK;
    }
    /* The bytes may change once the mutex is let go. */
    void *const kept = cuonce_scratch(call, size);
    return kept ? copy_by_cuda(call, out, memcpy(kept, bytes, size), size) : CUONCE_NO_MEMORY;
}
