#include "model.h"

_Thread_local CUcontext current;

static struct CUctx_st primaries[STANDIN_DEVICES], others[256];
static size_t others_used;
static unsigned long long last_id;

static void *end_of(CUcontext context)
{
    return context && context->primary ? context : others;
}

void follow_end_of(CUcontext context)
{
    if (__tsan_acquire)
        __tsan_acquire(end_of(context));
}

int get_id(CUcontext context, unsigned long long *id)
{
    if (context && !context->primary && !context->live)
        undefined("a destroyed context's handle was used");
    context = context ? context : current;
    if (!context)
        return CUDA_ERROR_INVALID_CONTEXT;
    *id = context->id;
    return context->live ? 0 : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

int usable(CUcontext context)
{
    unsigned long long id;
    PASS(get_id(context, &id));
    return (context ? context : current)->storage->poison;
}

static int activate(int device)
{
    if (device < 0 || device >= STANDIN_DEVICES)
        return cudaErrorInvalidDevice;
    struct CUctx_st *const context = &primaries[device];
    if (!context->live)
        *context =
            (struct CUctx_st){true, true, ++last_id, device, context->retains, 0, context, 0, 0};
    return 0;
}

void leave_context(void)
{
    if (current && current->holder == this_thread())
        current->holder = 0;
    current = NULL;
}

int set_device(int device)
{
    PASS(activate(device));
    return set_current(&primaries[device]);
}

int bind_runtime_context(void)
{
    if (!current || current->primary)
        PASS(set_device(current ? current->device : 0));
    return usable(NULL);
}

static void tear_down(CUcontext context)
{
    finish_all(context->storage);
    close_streams(context);
    unload_modules_of(context);
    free_blocks(context, NULL);
    context->live = false;
    if (__tsan_release)
        __tsan_release(end_of(context));
}

/* As on real CUDA, it does nothing in a thread that has no current context. */
int reset_device(void)
{
    if (current && primaries[current->device].live)
        tear_down(&primaries[current->device]);
    return 0;
}

int set_current(CUcontext context)
{
    if (context && !context->primary && !context->live)
        undefined("a destroyed context was made current");
    leave_context();
    if (context && context->live && context->storage != context) {
        if (context->holder)
            undefined("a green context was made current in two threads");
        context->holder = this_thread();
    }
    current = context;
    return 0;
}

static _Thread_local CUcontext pushed[8];
static _Thread_local size_t pushed_count;

int push_context(CUcontext context)
{
    if (pushed_count == sizeof pushed / sizeof(CUcontext))
        undefined("too many pushed contexts");
    pushed[pushed_count++] = current;
    return set_current(context);
}

int pop_context(CUcontext *context)
{
    if (context)
        *context = current;
    if (!current)
        return CUDA_ERROR_INVALID_CONTEXT;
    return set_current(pushed_count ? pushed[--pushed_count] : NULL);
}

static bool pageable_access;

void standin_set_pageable_access(bool reaches)
{
    lock();
    pageable_access = reaches;
    unlock();
}

/* The runtime's attributes and the driver's share their numbers. */
int device_attribute(int attribute)
{
    return attribute == cudaDevAttrComputeCapabilityMajor ? 9
           : attribute == cudaDevAttrMultiProcessorCount  ? 132
           : attribute == cudaDevAttrPageableMemoryAccess ? pageable_access
           : attribute == cudaDevAttrConcurrentManagedAccess
               ? concurrent_managed_access
               : attribute == cudaDevAttrManagedMemory || attribute == cudaDevAttrCooperativeLaunch;
}

int primary_state(int device, int *active)
{
    *active = primaries[device].live;
    return 0;
}

int retain_primary(CUcontext *context, int device)
{
    PASS(activate(device));
    *context = &primaries[device];
    primaries[device].retains++;
    live_objects++;
    return 0;
}

int release_primary(int device)
{
    if (primaries[device].retains-- == 0)
        undefined("a primary context was released too often");
    live_objects--;
    return 0;
}

/* Real CUDA seldom reuses a green context's handle at once, but may. */
static CUcontext next_green(void)
{
    static struct CUctx_st greens[2048];
    static size_t made, place;
    const size_t room = sizeof greens / sizeof *greens;
    place += ++made % 4 != 0;
    for (size_t tried = 0; tried < room; tried++, place++)
        if (!greens[place % room].live)
            return &greens[place % room];
    undefined("too many green contexts");
}

int create_context(CUcontext *context, int device, bool green)
{
    if (green)
        PASS(activate(device));
    struct CUctx_st *const made = green ? next_green() : FREE_ITEM(others);
    if (made->id != 0) /* a reused handle reveals the end of its last context */
        follow_end_of(NULL);
    *made = (struct CUctx_st){
        true, false, ++last_id, device, 0, 0, green ? &primaries[device] : made, 0, 0};
    *context = made;
    return green ? 0 : set_current(made);
}

int destroy_context(CUcontext context)
{
    tear_down(context);
    if (current == context)
        current = NULL;
    return 0;
}
