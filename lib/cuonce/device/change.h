/* Changes after first use.

   A set changes the host's value, and its bytes become *pending* in each slot. A *commit* takes all
   of a site's pending bytes at one moment, and they become *stale* in each filled target. They stay
   so until a hook, scope or launch that covers that target sends them. */
#ifndef CUONCE_LIB_CHANGE_H
#define CUONCE_LIB_CHANGE_H

#include "transfer.h"

/* Changes the value of `own`, or without it the one that all the constant's slots share. It is all
   or nothing. `in_use` tells whether any slot now has bytes pending. */
INTERNAL cuonce_status cuonce_change_value(cuonce_constant *constant, struct cuonce_slot *own,
                                           const void *from, struct cuonce_range range,
                                           enum cuonce_rank rank, bool *in_use);

/* Gives the slot its image, if it has none. */
INTERNAL cuonce_status cuonce_need_image(struct cuonce_slot *slot);

/* Compares provisional mirrors with their host variables again; a difference is a set. The first
   takes those with a copy in the file, or all the group's if that is null. */
INTERNAL UNLOCKS cuonce_status cuonce_compare_mirrors(struct cuonce_call *call,
                                                      const cuonce_group *group,
                                                      const cuonce_file *file);
INTERNAL UNLOCKS cuonce_status cuonce_compare_mirror(struct cuonce_call *call,
                                                     cuonce_constant *mirror);

/* For the rest, the caller holds `sending`. */

/* In a scoped group, no scope may be open. On failure nothing has changed. */
INTERNAL cuonce_status cuonce_commit(struct cuonce_site *site);

/* Says that the target is filled, and that not all its bytes may be stale. */
INTERNAL void cuonce_mark_fresh(struct cuonce_target *target);

/* There must be room for the range. */
INTERNAL void cuonce_mark_stale(struct cuonce_target *target, struct cuonce_range range);

/* List stale bytes in the outbox. */
INTERNAL cuonce_status cuonce_plan_stale_in(struct cuonce_target *target);
INTERNAL cuonce_status cuonce_plan_stale(const struct cuonce_cover *cover);

/* As cuonce_empty_outbox. Stale bytes that have gone are no longer so. The caller's own bytes are
   stale from now on, whether or not they have gone, and there must be room for their ranges. */
INTERNAL cuonce_status cuonce_finish_changes(struct cuonce_site *site, cuonce_status status);

/* This needs no claim. */
INTERNAL bool cuonce_has_stale(const struct cuonce_cover *cover);

#endif
