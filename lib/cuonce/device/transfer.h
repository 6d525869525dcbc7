/* Copies to the device. The caller holds the site's `sending`. */
#ifndef CUONCE_LIB_TRANSFER_H
#define CUONCE_LIB_TRANSFER_H

#include "site.h"

/* The committed value, or memory of the caller's. */
enum cuonce_source { FROM_VALUE, FROM_HOST, FROM_DEVICE };

/* One range on its way to a target. */
struct cuonce_piece {
    struct cuonce_target *target;
    struct cuonce_range range;
    enum cuonce_source source;
    union {
        const void *host;
        gpu_address device;
    } from;     /* the range's bytes */
    size_t run; /* bytes in the copy that starts with it; 0 inside another's copy */
};

#define FOR_EACH_PIECE(piece, outbox)                   \
    for (struct cuonce_piece *piece = (outbox)->pieces; \
         piece != (outbox)->pieces + (outbox)->count; piece++)

/* ---- transfer.c ---- */

/* Lists a piece in the site's outbox, and gives it for `from` to be set. No two may overlap. Null
   means CUONCE_NO_MEMORY. */
INTERNAL struct cuonce_piece *cuonce_add_piece(struct cuonce_target *target,
                                               struct cuonce_range range,
                                               enum cuonce_source source);

/* Sends the outbox on the stream, which must follow the site's `written`; that then follows these
   copies. With no stream, it uses one of its own and waits for that alone. */
INTERNAL UNLOCKS cuonce_status cuonce_send(struct cuonce_site *site, const cuonce_stream *stream);

/* Follows every use of the outbox. It counts the upload if `status` says that all went well, and
   returns that. */
INTERNAL cuonce_status cuonce_empty_outbox(struct cuonce_site *site, cuonce_status status);

/* Waits until the copies that have been left in streams have landed. It needs no claim. */
INTERNAL UNLOCKS cuonce_status cuonce_wait_for_writes(struct cuonce_site *site);

/* ---- staging.c ---- */

/* Memory to copy from. With `event`, which the caller must record after the copies, it stays
   untouched until that has passed. Without, it stays until it is given back. */
INTERNAL UNLOCKS cuonce_status cuonce_stage(struct cuonce_site *site, size_t size,
                                            unsigned char **bytes, gpu_event *event);
INTERNAL void cuonce_unstage(struct cuonce_outbox *outbox, size_t size);

/* No copy may be under way. Events are destroyed only if the context is `alive`. */
INTERNAL UNLOCKS void cuonce_free_outbox(struct cuonce_outbox *outbox, bool alive);

#endif
