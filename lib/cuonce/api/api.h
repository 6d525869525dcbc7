/* The calls of <cuonce.h>, a file for each part of it. */
#ifndef CUONCE_LIB_API_H
#define CUONCE_LIB_API_H

#include "../launch/launch.h"

/* ---- hook.c ---- */

/* Checks the call, and gives what it covers in the current context, which it creates if need be. A
   call that `will_fill` must not come before the group's functions can run. */
INTERNAL UNLOCKS cuonce_status cuonce_find_cover(struct cuonce_call *call,
                                                 const cuonce_group *group, const cuonce_file *file,
                                                 bool will_fill, struct cuonce_cover **cover);

/* First use; and that, followed by the changes, which is the rest of the hook. */
INTERNAL UNLOCKS cuonce_status cuonce_fill_cover(struct cuonce_call *call,
                                                 struct cuonce_cover *cover);
INTERNAL UNLOCKS cuonce_status cuonce_make_ready(struct cuonce_call *call,
                                                 struct cuonce_cover *cover);

/* ---- access.c ---- */

/* CUONCE_MISUSE unless `bytes` bytes at `offset` lie in the constant, and there is a pointer to
   them. `verb` is "put" or "write". */
INTERNAL NO_MUTEX cuonce_status cuonce_check_range(const cuonce_constant *constant,
                                                   const char *verb, const void *pointer,
                                                   size_t bytes, size_t offset);

/* ---- link.c ---- */

/* From now on, each binary that has the launch hook shows the library its launches. */
INTERNAL void cuonce_watch_launches(void);

#endif
