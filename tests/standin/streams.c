/* Streams, events and simulated time. Each piece of work gets its time when it is queued. The clock
   moves a little with each piece, and jumps when someone waits. */
#include "model.h"

#include <stdlib.h>
#include <string.h>

enum { TICK = 100 };

struct CUevent_st {
    bool live;
    CUcontext context;
    uint64_t time;
};

struct CUstream_st streams[4096];
size_t streams_used;
static struct CUevent_st events[16384];
static size_t events_used;

static uint64_t now, copy_time = 3000;
static struct work *queue, *last_queued; /* by time */

void standin_set_copy_time(uint64_t nanoseconds)
{
    lock();
    copy_time = nanoseconds;
    unlock();
}

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static void advance(uint64_t time)
{
    now = later(now, time);
    while (queue && queue->time <= now) {
        struct work *const work = queue;
        const unsigned char *const from = work->from ? work->from : work->data;
        for (size_t i = 0; i < work->size; i++)
            work->to[i] = work->second_look && work->to[i] != from[i] ? PROBE_CHANGED : from[i];
        queue = work->next;
        if (work == last_queued)
            last_queued = NULL;
        free(work);
    }
}

static struct work *schedule(uint64_t time, void *to, const void *from, size_t size)
{
    if (!block_at(to, size))
        undefined("a write to memory that the device does not have");
    struct work *const work = zeroed(sizeof *work + (from ? 0 : size));
    struct work **link = last_queued && last_queued->time <= time ? &last_queued->next : &queue;
    while (*link && (*link)->time <= time)
        link = &(*link)->next;
    *work = (struct work){*link, time, to, from, size, false};
    return *link = last_queued = work;
}

static CUstream add_stream(bool blocking)
{
    static uint64_t last_id;
    struct CUstream_st *const stream = FREE_ITEM(streams);
    *stream = (struct CUstream_st){
        .live = true, .blocking = blocking, .id = ++last_id, .context = current};
    return stream;
}

int resolve(CUstream *handle)
{
    const bool legacy = !*handle || *handle == CU_STREAM_LEGACY;
    if (!legacy && *handle != CU_STREAM_PER_THREAD) {
        if (!(*handle)->live)
            undefined("a destroyed stream was used");
        return usable((*handle)->context);
    }
    PASS(usable(NULL));
    const uint64_t thread = legacy ? 0 : this_thread();
    FOR_EACH_LIVE (stream, streams) {
        if (stream->context == current && stream->legacy == legacy && stream->thread == thread) {
            *handle = stream;
            return 0;
        }
    }
    *handle = add_stream(true);
    (*handle)->legacy = legacy;
    (*handle)->thread = thread;
    return 0;
}

/* Brings idle_at up to the time when the stream's next work can start. */
static int make_way(CUstream stream)
{
    if (stream->legacy)
        PASS(spoil_captures(stream->context, true));
    advance(now + TICK);
    stream->idle_at = later(stream->idle_at, now);
    FOR_EACH_LIVE (other, streams) {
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

int create_stream(CUstream *stream, unsigned flags)
{
    PASS(usable(NULL));
    *stream = add_stream(!(flags & CU_STREAM_NON_BLOCKING));
    live_objects++;
    return 0;
}

/* A destroyed stream's work goes on, and the context waits for it. */
static uint64_t orphans_idle_at;

int destroy_stream(CUstream stream)
{
    if (!stream->live)
        undefined("a stream was destroyed twice");
    orphans_idle_at = later(orphans_idle_at, stream->idle_at);
    stream->live = false;
    live_objects -= !stream->legacy && !stream->thread;
    return 0;
}

void close_streams(CUcontext context)
{
    FOR_EACH_LIVE (stream, streams) {
        if (stream->context == context)
            destroy_stream(stream);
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
    return stream->idle_at <= now ? 0 : cudaErrorNotReady;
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
    advance(orphans_idle_at);
    FOR_EACH_LIVE (stream, streams) {
        if (!storage || stream->context->storage == storage)
            advance(stream->idle_at);
    }
}

int wait_for_context(CUcontext storage)
{
    PASS(usable(storage));
    PASS(spoil_captures(storage, false));
    finish_all(storage);
    return 0;
}

int copy_in(void *to, const void *from, size_t size, CUstream stream)
{
    PASS(resolve(&stream));
    if (stream->capture)
        return capture_node(stream, &(struct probe){0});
    PASS(make_way(stream));
    stream->idle_at += copy_time;
    memcpy(schedule(stream->idle_at, to, NULL, size)->data, from, size);
    return 0;
}

int copy_out(void *to, const void *from, size_t size, CUstream stream)
{
    PASS(resolve_to_run(&stream));
    advance(stream->idle_at);
    if (!block_at(from, size))
        undefined("a read of memory that the device does not have");
    memcpy(to, from, size);
    return 0;
}

int run_kernel(const struct probe *probe, CUstream stream)
{
    if (stream->capture)
        return capture_node(stream, probe);
    PASS(make_way(stream));
    if (probe->out)
        schedule(stream->idle_at + 1, probe->out, probe->symbol, probe->size);
    stream->idle_at += probe->nanoseconds + 2;
    if (probe->out)
        schedule(stream->idle_at, probe->out, probe->symbol, probe->size)->second_look = true;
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
    return event->time <= now ? 0 : cudaErrorNotReady;
}
