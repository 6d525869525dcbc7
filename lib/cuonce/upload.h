/* Copies to the device. */
#ifndef CUONCE_LIB_UPLOAD_H
#define CUONCE_LIB_UPLOAD_H

#include "site.h"

/* Fills the empty targets and waits for that alone: no kernel can be relying on them yet. */
INTERNAL cuonce_status cuonce_send_first(struct cuonce_site *site);

/* A plain group: waits for the context, and sends the stale slots. */
INTERNAL cuonce_status cuonce_refresh_plain(struct cuonce_site *site);

/* The rest are for a scoped group. The caller holds `turn`, and no other scope is open unless the
   site has no stale slot. */

/* Sends the stale slots, with their overlays, on the lane's stream after all earlier scopes. */
INTERNAL cuonce_status cuonce_refresh_in_lane(struct cuonce_lane *lane);

/* The same on a private stream, and waits until the site's last write has arrived. */
INTERNAL cuonce_status cuonce_refresh_and_wait(struct cuonce_site *site);

/* Sends one slot's first bytes, and leaves it stale. */
INTERNAL cuonce_status cuonce_put_in_lane(struct cuonce_lane *lane, struct cuonce_slot *slot,
                                          const cuonce_put *put);

/* Waits for the site's last write. It needs no `turn` while the caller has a scope open. */
INTERNAL cuonce_status cuonce_wait_for_writes(struct cuonce_site *site);

/* Gives the slot its first image, if it has a value. */
INTERNAL bool cuonce_take_image(struct cuonce_slot *slot);

/* Opens the fast paths as far as the site's state allows. The caller holds `turn` in a scoped
   group, and `sending` in a plain one. */
INTERNAL void cuonce_publish(struct cuonce_site *site);

#endif
