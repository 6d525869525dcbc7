/* From a list of pieces to copies in a stream. All the bytes are taken under one hold of the mutex,
   so they are the values as they stood at one moment. */
#include "transfer.h"

/* From so many copies up, a batch is faster than single copies. */
enum { LEAST_BATCH = 16 };

static size_t size_of(const struct cuonce_piece *piece)
{
    return piece->range.end - piece->range.begin;
}

static gpu_address address_of(const struct cuonce_piece *piece)
{
    return piece->target->address + piece->range.begin;
}

static bool is_staged(const struct cuonce_piece *piece)
{
    return piece->source != FROM_DEVICE;
}

struct cuonce_piece *cuonce_add_piece(struct cuonce_target *target, struct cuonce_range range,
                                      enum cuonce_source source)
{
    struct cuonce_outbox *const outbox = &target->slot->site->outbox;
    const struct cuonce_piece piece = {target, range, source, {NULL}, 0};
    if (outbox->count == outbox->room) {
        const size_t room = 2 * outbox->room + 16;
        struct cuonce_piece *const pieces = NEW_ARRAY(struct cuonce_piece, room);
        if (!pieces)
            return NULL;
        if (outbox->count > 0)
            memcpy(pieces, outbox->pieces, outbox->count * sizeof piece);
        free(outbox->pieces);
        outbox->pieces = pieces;
        outbox->room = room;
    }
    outbox->pieces[outbox->count] = piece;
    return &outbox->pieces[outbox->count++];
}

/* ---- Taking the bytes ---- */

static int compare_pieces(const void *first, const void *second)
{
    const gpu_address a = address_of((const struct cuonce_piece *)first);
    const gpu_address b = address_of((const struct cuonce_piece *)second);
    return (a > b) - (a < b);
}

static bool is_declared(const struct cuonce_target *target)
{
    return target->part->file && !target->slot->constant->bound;
}

/* A file's __constant__ variables share one block of device memory. Other variables need not. */
static bool can_join(const struct cuonce_piece *first, const struct cuonce_piece *next)
{
    const struct cuonce_target *const a = first->target, *const b = next->target;
    return is_staged(first) && is_staged(next) &&
           address_of(first) + first->run == address_of(next) &&
           (a == b || (a->part == b->part && is_declared(a) && is_declared(b)));
}

/* Sorts the pieces, joins those that touch, and returns the bytes to stage. */
static size_t join_pieces(struct cuonce_outbox *outbox)
{
    size_t staged = 0;
    struct cuonce_piece *first = NULL;
    if (outbox->count > 1)
        qsort(outbox->pieces, outbox->count, sizeof *outbox->pieces, compare_pieces);
    FOR_EACH_PIECE (piece, outbox) {
        if (!first || !can_join(first, piece))
            first = piece;
        first->run += size_of(piece);
        staged += is_staged(piece) ? size_of(piece) : 0;
    }
    return staged;
}

static void take_bytes(struct cuonce_outbox *outbox, unsigned char *staging)
{
    KEEP_LOCKED();
    FOR_EACH_PIECE (piece, outbox) {
        if (piece->source == FROM_VALUE)
            piece->from.host = cuonce_committed(piece->target->slot) + piece->range.begin;
        if (!is_staged(piece))
            continue;
        piece->from.host = memcpy(staging, piece->from.host, size_of(piece));
        staging += size_of(piece);
    }
}

/* ---- Issuing the copies ---- */

/* Whether all the staged copies have gone in batches. If some have, sending them again is harmless.
 */
static NO_MUTEX bool issue_batches(const struct cuonce_outbox *outbox, cuonce_stream stream)
{
    struct gpu_batch batch;
    size_t left = 0;
    FOR_EACH_PIECE (piece, outbox) {
        left += piece->run > 0 && is_staged(piece);
    }
    if (left < LEAST_BATCH)
        return false;
    batch.count = 0;
    FOR_EACH_PIECE (piece, outbox) {
        if (piece->run == 0 || !is_staged(piece))
            continue;
        batch.to[batch.count] = address_of(piece);
        batch.from[batch.count] = (uintptr_t)piece->from.host;
        batch.size[batch.count++] = piece->run;
        if (--left > 0 && batch.count < GPU_BATCH_SIZE)
            continue;
        if (!cuonce_gpu->write_batch(&batch, stream))
            return false;
        batch.count = 0;
    }
    return true;
}

static NO_MUTEX cuonce_status issue_copies(const struct cuonce_outbox *outbox, cuonce_stream stream)
{
    const bool batched = issue_batches(outbox, stream);
    FOR_EACH_PIECE (piece, outbox) {
        const gpu_address to = address_of(piece);
        cuonce_status status = CUONCE_OK;
        if (piece->source == FROM_DEVICE)
            status = cuonce_gpu->write_from_device(to, piece->from.device, piece->run, stream);
        else if (piece->run > 0 && !batched)
            status = cuonce_gpu->write(to, piece->from.host, piece->run, stream);
        TRY(cuonce_blame_constant(status, piece->target->slot->constant,
                                  cuonce_part_name(piece->target->part)));
    }
    return CUONCE_OK;
}

/* Even after a failure the stream is waited for, so that no copy lands later. */
static NO_MUTEX cuonce_status issue_and_wait(const struct cuonce_outbox *outbox, bool *lost)
{
    cuonce_stream stream;
    TRY(cuonce_gpu->open_stream(&stream));
    const cuonce_status status = issue_copies(outbox, stream);
    cuonce_mute(status != CUONCE_OK);
    const cuonce_status waited = cuonce_gpu->wait_for_stream(stream);
    cuonce_mute(false);
    cuonce_gpu->close_stream(stream);
    *lost = waited != CUONCE_OK;
    return status != CUONCE_OK ? status : waited;
}

static NO_MUTEX cuonce_status issue_and_record(const struct cuonce_outbox *outbox,
                                               cuonce_stream stream, gpu_event after, bool *lost)
{
    *lost = true;
    TRY(issue_copies(outbox, stream));
    TRY(cuonce_gpu->record(after, stream));
    *lost = false;
    return CUONCE_OK;
}

/* ---- Sending ---- */

cuonce_status cuonce_send(struct cuonce_site *site, const cuonce_stream *stream)
{
    struct cuonce_outbox *const outbox = &site->outbox;
    unsigned char *staging;
    gpu_event after = NULL;
    bool lost = false;
    if (outbox->count == 0)
        return CUONCE_OK;
    /* A copy that nothing has waited for could land after these. */
    TRY(cuonce_settle(site->object.context, &outbox->lost, site->group->name));
    const size_t size = join_pieces(outbox);
    TRY(cuonce_stage(site, size, &staging, stream ? &after : NULL));
    take_bytes(outbox, staging);
    const cuonce_status status = UNLOCKED(stream ? issue_and_record(outbox, *stream, after, &lost)
                                                 : issue_and_wait(outbox, &lost));
    outbox->lost += lost;
    if (!stream && !lost)
        cuonce_unstage(outbox, size);
    if (!stream || lost)
        return status;
    site->written = after;
    STORE(site->written_at, site->version + 1, RELAXED);
    cuonce_close_fast_paths(site);
    FOR_EACH_PIECE (piece, outbox) {
        piece->target->sent_at = site->version;
    }
    return CUONCE_OK;
}

cuonce_status cuonce_empty_outbox(struct cuonce_site *site, cuonce_status status)
{
    struct cuonce_outbox *const outbox = &site->outbox;
    const size_t copies = outbox->count;
    size_t bytes = 0;
    FOR_EACH_PIECE (piece, outbox) {
        bytes += size_of(piece);
    }
    outbox->count = 0;
    if (copies == 0 || status != CUONCE_OK)
        return status;
    struct group_state *const group = of_group(site->group);
    site->uploads++;
    STORE(group->uploads, group->uploads + 1, RELAXED);
    cuonce_log("group '%s': uploaded %zu bytes in %zu copies to %s", site->group->name, bytes,
               copies, site->object.context->description.device);
    return status;
}

cuonce_status cuonce_wait_for_writes(struct cuonce_site *site)
{
    const uint64_t written_at = site->written_at;
    gpu_event written = site->written;
    if (written_at != 0)
        TRY(UNLOCKED(cuonce_gpu->wait_for_event(written)));
    if (site->written_at == written_at)
        STORE(site->written_at, 0, RELEASE);
    return CUONCE_OK;
}
