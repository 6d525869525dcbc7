/* How scopes take turns on the host.

   A shared scope takes its stream's lane and then checks `calm`. A writer clears `calm` and then
   checks the lanes. Both are sequentially consistent, so one of them sees the other: the scope
   backs out, or the writer waits for it. As `calm` stays 0, readers cannot starve the writer. */
#ifndef CUONCE_LIB_LANES_H
#define CUONCE_LIB_LANES_H

#include "site.h"

/* These need no mutex. */

/* The stream's lane, taken, if the site is calm and the stream is ordered after its last write. */
INTERNAL struct cuonce_lane *cuonce_try_lane(struct cuonce_site *site, uint64_t stream_id);
INTERNAL void cuonce_leave_lane(struct cuonce_lane *lane);

/* The calling thread's open scopes, innermost first, linked by `outer`. */
INTERNAL struct cuonce_lane **cuonce_open_lanes(void);
INTERNAL const struct cuonce_lane *cuonce_open_lane_in(const struct cuonce_site *site);

/* These do. */

INTERNAL bool cuonce_knows_stream(const struct cuonce_site *site, uint64_t stream_id);

/* Takes a lane, and orders the stream after the site's last write. The caller holds `turn`, or has
   a scope open in the site. */
INTERNAL cuonce_status cuonce_take_lane(struct cuonce_site *site, cuonce_stream stream,
                                        uint64_t stream_id, struct cuonce_lane **lane);
INTERNAL void cuonce_leave_lane_locked(struct cuonce_lane *lane);

/* Takes `turn`. Then, if `writing` or if the site has stale slots, it waits for the open scopes to
   end, and sets *drained. */
INTERNAL cuonce_status cuonce_take_turn(struct cuonce_site *site, bool writing, bool *drained);

#endif
