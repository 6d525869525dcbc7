/* Tests written as text: a function, its arguments and its result. */
#ifndef TESTS_FUNCTIONS_ROWS_H
#define TESTS_FUNCTIONS_ROWS_H

#include "ways.h"

struct row {
    enum function function;
    const char *arguments, *result;
};

/* One test, of all the rows. A tolerance of 0 asks for the same bits, or for any NaN. */
void check_rows(enum way way, const char *title, const struct row *rows, size_t count,
                double tolerance);

#define COUNT(array) (sizeof(array) / sizeof *(array))

#endif
