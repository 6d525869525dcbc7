/* The memory that copies are made from.

   CUDA takes a pageable source during the call only if it chooses to stage it, and it does not
   where the page is pinned or the GPU can read it directly. So no byte is written again, or freed,
   until the stream has passed its copy. The buffers are whole pages, which no neighbour's pinning
   covers. */
#include "transfer.h"

enum { PAGE_BYTES = 4096, LEAST_BUFFER = 64 << 10, MOST_SPARE_ROOM = 1 << 20 };

/* It is `current` while it fills up, and then in the queue from `oldest` to `newest` until its
   event has passed. A `spare` one has given up its bytes. It keeps its event until the site goes,
   as a thread may be waiting for that. */
struct cuonce_buffer {
    struct cuonce_buffer *next;
    unsigned char *bytes;
    size_t size, used;
    gpu_event event;
};

static void make_spare(struct cuonce_outbox *outbox, struct cuonce_buffer *buffer)
{
    free(buffer->bytes);
    buffer->bytes = NULL;
    buffer->next = outbox->spare;
    outbox->spare = buffer;
}

/* Of the buffers that the stream has passed, one of at least `size` bytes becomes current. The
   others become spare, so that a burst leaves no memory behind. */
static UNLOCKS void recycle_buffers(struct cuonce_outbox *outbox, size_t size)
{
    outbox->current->next = NULL;
    *(outbox->oldest ? &outbox->newest->next : &outbox->oldest) = outbox->current;
    outbox->newest = outbox->current;
    outbox->current = NULL;
    for (struct cuonce_buffer *buffer; (buffer = outbox->oldest) != NULL;) {
        if (buffer->event && !UNLOCKED(cuonce_gpu->has_passed(buffer->event)))
            return;
        outbox->oldest = buffer->next;
        buffer->used = 0;
        if (!outbox->current && buffer->size >= size &&
            buffer->size - size <= 2 * (size_t)MOST_SPARE_ROOM)
            outbox->current = buffer;
        else
            make_spare(outbox, buffer);
    }
}

static cuonce_status add_buffer(struct cuonce_outbox *outbox, size_t size)
{
    if (!outbox->spare && (outbox->spare = NEW(struct cuonce_buffer)) == NULL)
        return CUONCE_NO_MEMORY;
    struct cuonce_buffer *const buffer = outbox->spare;
    buffer->size = (size / PAGE_BYTES + 1) * PAGE_BYTES;
    if ((buffer->bytes = (unsigned char *)cuonce_allocate(buffer->size, PAGE_BYTES)) == NULL)
        return CUONCE_NO_MEMORY;
    outbox->spare = buffer->next;
    outbox->current = buffer;
    return CUONCE_OK;
}

cuonce_status cuonce_stage(struct cuonce_site *site, size_t size, unsigned char **bytes,
                           gpu_event *event)
{
    struct cuonce_outbox *const outbox = &site->outbox;
    if (outbox->current && outbox->current->size - outbox->current->used < size)
        recycle_buffers(outbox, size);
    /* Copies that are left in a stream come one after another, so make room for several. */
    const size_t room = !event                       ? 0
                        : size < MOST_SPARE_ROOM / 8 ? 8 * size + LEAST_BUFFER
                                                     : (size_t)MOST_SPARE_ROOM;
    if (!outbox->current)
        TRY(add_buffer(outbox, size + room));
    struct cuonce_buffer *const buffer = outbox->current;
    if (event && !buffer->event)
        TRY(cuonce_create_event(site->object.context, &buffer->event));
    if (event)
        *event = buffer->event;
    *bytes = buffer->bytes + buffer->used;
    buffer->used += size;
    return CUONCE_OK;
}

void cuonce_unstage(struct cuonce_outbox *outbox, size_t size)
{
    if ((outbox->current->used -= size) > 0)
        return;
    make_spare(outbox, outbox->current);
    outbox->current = NULL;
}

void cuonce_free_outbox(struct cuonce_outbox *outbox, bool alive)
{
    if (outbox->current)
        make_spare(outbox, outbox->current);
    for (struct cuonce_buffer *next; outbox->oldest; outbox->oldest = next) {
        next = outbox->oldest->next;
        make_spare(outbox, outbox->oldest);
    }
    cuonce_unlock();
    for (struct cuonce_buffer *next; outbox->spare; outbox->spare = next) {
        next = outbox->spare->next;
        if (alive && outbox->spare->event)
            cuonce_gpu->destroy_event(outbox->spare->event);
        free(outbox->spare);
    }
    free(outbox->pieces);
    cuonce_lock();
}
