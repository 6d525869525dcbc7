/* Streams and events: the order of work. */
#include "model.h"

struct CUevent_st {
    bool live;
    CUcontext context;
    uint64_t time;
};

CUstream streams;
static CUstream spare_streams, lost_streams;
static struct CUevent_st events[16384];
static size_t events_used;

enum { STREAM_DETACHED = 917 }; /* which toolkits before 13.1 do not name */
static int lost_stream_error = CUDA_ERROR_CONTEXT_IS_DESTROYED;

void standin_detach_streams(void)
{
    lock();
    lost_stream_error = STREAM_DETACHED;
    unlock();
}

static CUstream add_stream(CUcontext context, bool blocking)
{
    static uint64_t last_id;
    CUstream stream = spare_streams ? spare_streams : zeroed(sizeof *stream);
    spare_streams = stream->next;
    *stream = (struct CUstream_st){
        .next = streams, .blocking = blocking, .id = ++last_id, .context = context};
    return streams = stream;
}

static int check_stream(CUstream stream)
{
    if (stream->state == DESTROYED)
        undefined("a destroyed stream was used");
    if (stream->state == LIVE)
        return 0;
    follow_end_of(NULL);
    return lost_stream_error;
}

int resolve(CUstream *handle)
{
    const bool legacy = !*handle || *handle == CU_STREAM_LEGACY;
    if (!legacy && *handle != CU_STREAM_PER_THREAD) {
        PASS(check_stream(*handle));
        return usable((*handle)->context);
    }
    PASS(usable(NULL));
    const uint64_t thread = legacy ? 0 : this_thread();
    FOR_EACH_STREAM (stream) {
        if (stream->context == current && stream->legacy == legacy && stream->thread == thread) {
            *handle = stream;
            return 0;
        }
    }
    *handle = add_stream(current, true);
    (*handle)->legacy = legacy;
    (*handle)->thread = thread;
    return 0;
}

int make_way(CUstream stream)
{
    if (stream->legacy)
        PASS(spoil_captures(stream->context, true));
    tick();
    stream->idle_at = later(stream->idle_at, now);
    if (stream->legacy)
        stream->idle_at = later(stream->idle_at, stream->context->exited_idle_at);
    FOR_EACH_STREAM (other) {
        if (stream->blocking && other->blocking && other->context == stream->context &&
            (stream->legacy || other->legacy))
            stream->idle_at = later(stream->idle_at, other->idle_at);
    }
    return 0;
}

/* For what cannot be captured. */
static int resolve_to_run(CUstream *stream)
{
    PASS(resolve(stream));
    return (*stream)->capture ? spoil(*stream) : make_way(*stream);
}

int create_stream(CUstream *stream, CUcontext context, unsigned flags)
{
    PASS(usable(context));
    *stream = add_stream(context, !(flags & CU_STREAM_NON_BLOCKING));
    live_objects++;
    return 0;
}

/* A destroyed stream's work goes on, and the context waits for it. */
static uint64_t orphans_idle_at;

/* The handle of a stream that outlives its green context is never reused. */
static void retire(CUstream stream, bool lost)
{
    CUstream *link = &streams, *const list = lost ? &lost_streams : &spare_streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    stream->next = *list;
    *list = stream;
    stream->state = lost ? OUTLIVED_GREEN_CONTEXT : DESTROYED;
    orphans_idle_at = later(orphans_idle_at, stream->idle_at);
    live_objects -= !stream->legacy && !stream->thread;
}

int destroy_stream(CUstream stream)
{
    const int error = check_stream(stream);
    if (!error)
        retire(stream, false);
    return error == STREAM_DETACHED ? 0 : error;
}

void close_streams_of_thread(void)
{
    for (CUstream stream = streams, next; stream; stream = next) {
        next = stream->next;
        if (stream->thread != this_thread())
            continue;
        stream->context->exited_idle_at = later(stream->context->exited_idle_at, stream->idle_at);
        retire(stream, false);
    }
}

void close_streams(CUcontext context)
{
    for (CUstream stream = streams, next; stream; stream = next) {
        next = stream->next;
        if (stream->context == context)
            retire(stream, context->storage != context);
    }
    FOR_EACH_LIVE (event, events) {
        if (event->context == context)
            destroy_event(event);
    }
}

int stream_id(CUstream stream, unsigned long long *id)
{
    PASS(resolve(&stream));
    *id = stream->id;
    return stream->capture ? spoil(stream) : 0;
}

int query_stream(CUstream stream)
{
    PASS(resolve_to_run(&stream));
    return query_time(stream->idle_at);
}

int wait_for_stream(CUstream stream)
{
    PASS(check_unsafe_call());
    PASS(resolve_to_run(&stream));
    advance(stream->idle_at);
    return 0;
}

void finish_all(CUcontext storage)
{
    uint64_t time = orphans_idle_at;
    FOR_EACH_STREAM (stream) {
        if (!storage || stream->context->storage == storage)
            time = later(time, stream->idle_at);
    }
    advance(time);
}

int wait_for_context(CUcontext storage)
{
    PASS(usable(storage));
    PASS(spoil_captures(storage, false));
    finish_all(storage);
    return 0;
}

int run_kernel(const struct CUgraphNode_st *kernel, CUstream stream)
{
    if (stream->capture)
        return capture_node(stream, kernel);
    PASS(make_way(stream));
    const struct probe *const probe = &kernel->probe;
    const uint64_t start = stream->idle_at + 1;
    stream->idle_at = start + probe->nanoseconds + 1;
    note_kernel(stream->idle_at);
    struct work work = {.time = start, .size = probe->size};
    if (kernel->bumps) {
        work.effect = BUMP;
        work.to = pointer((uintptr_t)probe->symbol);
        schedule(work, false);
    }
    if (probe->out) {
        work.effect = COPY;
        work.to = probe->out;
        work.from = probe->symbol;
        schedule(work, false);
        work.effect = COMPARE;
        work.time = stream->idle_at;
        schedule(work, false);
    }
    return 0;
}

static void check_event(CUevent event)
{
    if (!event || !event->live)
        undefined("a destroyed event was used");
}

int create_event(CUevent *event)
{
    PASS(usable(NULL));
    *event = FREE_ITEM(events);
    **event = (struct CUevent_st){true, current, 0};
    live_objects++;
    return 0;
}

int destroy_event(CUevent event)
{
    check_event(event);
    event->live = false;
    live_objects--;
    return 0;
}

int record_event(CUevent event, CUstream stream)
{
    check_event(event);
    PASS(resolve_to_run(&stream));
    if (event->context->storage != stream->context->storage)
        return cudaErrorInvalidResourceHandle;
    event->time = stream->idle_at;
    return 0;
}

int follow_event(CUstream stream, CUevent event)
{
    check_event(event);
    PASS(resolve_to_run(&stream));
    stream->idle_at = later(stream->idle_at, event->time);
    return 0;
}

int query_event(CUevent event)
{
    check_event(event);
    PASS(check_unsafe_call());
    PASS(usable(event->context));
    return query_time(event->time);
}

int wait_for_event(CUevent event)
{
    check_event(event);
    PASS(check_unsafe_call());
    PASS(usable(event->context));
    advance(event->time);
    return 0;
}
