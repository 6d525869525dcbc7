/* Two more files of the library under test, built with CUONCE_PER_FILE. */
#ifndef TESTS_MODEL_UNITS_H
#define TESTS_MODEL_UNITS_H

#include "tests/cuonce/fixture/constants.h"

/* A file's kernels, and libcuonce's calls as they are compiled in that file. */
struct unit {
    const char *name;
    struct file file;
    cuonce_status (*ensure)(cuonce_group *group);
    cuonce_status (*begin)(cuonce_scope *scope, cuonce_group *group, cuonce_stream stream);
    cuonce_status (*begin_with)(cuonce_scope *scope, cuonce_group *group, cuonce_stream stream,
                                const cuonce_put *puts, size_t count);
};
#define UNIT_CALLS cuonce_ensure, cuonce_begin, cuonce_begin_with

#ifdef __cplusplus
extern "C" {
#endif

enum { CELLS = 4 };

/* Unit A binds `__device__ unsigned cells[CELLS]` to the scoped group, with no fill. The kernel
   adds 1 to each before it reads them. */
extern const struct unit unit_a;
extern const struct readable bumped_cells;
cuonce_status put_cells(cuonce_scope *scope, const unsigned *values, size_t first, size_t count);

/* Unit B binds `__constant__ int home[CELLS]` to the group `tables`, per context. Its fill gives
   each cell the device's number plus 100. */
extern const struct unit unit_b;
extern const struct readable home_cells;
cuonce_status write_home(const int *values, size_t first, size_t count);
int homes_alive(void); /* filled, and not yet released */

#ifdef __cplusplus
}
#endif

#endif
