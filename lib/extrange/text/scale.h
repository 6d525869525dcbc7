/* floor(n * 2^twos * 5^fives), and whether the floor dropped anything: all that rounding between
   binary and decimal needs to know. Here n > 0, |fives| < 2^60, and the result is at least 1. */
#ifndef EXTRANGE_TEXT_SCALE_H
#define EXTRANGE_TEXT_SCALE_H

#include "natural.h"

#include <stdbool.h>

struct eri_floor {
    uint64_t value;
    bool exact;
};

/* For a result below 2^62. */
struct eri_floor eri_scale(uint64_t n, int64_t twos, int64_t fives);

/* In place, for a result below 2^192. Returns whether it is exact. */
bool eri_scale_natural(struct eri_natural *n, int64_t twos, int64_t fives);

#endif
