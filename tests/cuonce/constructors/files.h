/* A library of two .cu files, which are linked and so loaded in the order of their names. */
#ifndef TESTS_CONSTRUCTORS_FILES_H
#define TESTS_CONSTRUCTORS_FILES_H

#include "tests/cuonce/fixture/probe.h"

#include <cuonce.h>

CUONCE_DECLARE_GROUP(fixed);
CUONCE_DECLARE(int, steps); /* 7 */
CUONCE_DECLARE_GROUP(settings);
CUONCE_DECLARE(int, level); /* 8 */

/* The places before main from which a scenario can call, in the order in which they come. */
enum moment {
    FIRST_CONSTRUCTOR,
    FIRST_OBJECT,
    LAST_CONSTRUCTOR,
    ABOVE_THE_FILLS,
    BELOW_THE_FILLS /* but above the variable that is mirrored */
};
bool reach(moment now) noexcept;

/* first.cu defines CUONCE_PER_FILE. */
struct first_file {
    readable steps, level;
    cuonce_status (*ensure)(), (*begin_and_end)();
};
extern const first_file first;

#endif
