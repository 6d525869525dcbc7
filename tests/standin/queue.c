/* Simulated time, and the work that waits for it. Each piece gets its time when it is queued, but
   is only done once someone could know that it has been, so that a source is read late. */
#include "model.h"

#include <stdlib.h>
#include <string.h>

/* Finished work is done anyway beyond this backlog, which bounds the cost of queueing. */
enum { TICK = 100, BACKLOG = 1024 };

uint64_t now;
static struct work *queue, *last_queued; /* by time */
static size_t length;

static void perform(const struct work *work)
{
    unsigned char *const to = bytes_at(work->to);
    const unsigned char *const from = bytes_at(work->from);
    switch (work->effect) {
    case COPY:
        memmove(to, from, work->size);
        break;
    case FILL:
        memset(to, work->byte, work->size);
        break;
    case COMPARE:
        for (size_t i = 0; i < work->size; i++)
            to[i] = to[i] == from[i] ? from[i] : PROBE_CHANGED;
        break;
    case BUMP:
        for (size_t i = 0; i + sizeof(uint32_t) <= work->size; i += sizeof(uint32_t)) {
            uint32_t word;
            memcpy(&word, to + i, sizeof word);
            word++;
            memcpy(to + i, &word, sizeof word);
        }
        break;
    }
}

void advance(uint64_t time)
{
    await_host_functions(time);
    now = later(now, time);
    open_managed();
    while (queue && queue->time <= time) {
        struct work *const work = queue;
        perform(work);
        queue = work->next;
        length--;
        if (work == last_queued)
            last_queued = NULL;
        free(work);
    }
    close_managed(time);
}

void tick(void)
{
    now += TICK;
    if (length > BACKLOG)
        advance(now);
}

int query_time(uint64_t time)
{
    if (time > now)
        return cudaErrorNotReady;
    advance(time);
    return 0;
}

void schedule(struct work plan, bool staged)
{
    if (plan.size == 0)
        return;
    if (is_device_address(plan.to))
        check_device_range(plan.to, plan.size);
    if (is_device_address(plan.from))
        check_device_range(plan.from, plan.size);
    struct work *const work = zeroed(sizeof *work + (staged ? plan.size : 0));
    struct work **link =
        last_queued && last_queued->time <= plan.time ? &last_queued->next : &queue;
    while (*link && (*link)->time <= plan.time)
        link = &(*link)->next;
    *work = plan;
    work->next = *link;
    if (staged) {
        open_managed();
        work->from = memcpy(work + 1, plan.from, plan.size);
        close_managed(0);
    }
    *link = last_queued = work;
    length++;
}
