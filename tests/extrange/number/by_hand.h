/* Random er_t that are not normalised. */
#ifndef TESTS_EXTRANGE_NUMBER_BY_HAND_H
#define TESTS_EXTRANGE_NUMBER_BY_HAND_H

#include "tests/extrange/operands.h"

/* About x, with part of its exponent moved into the fraction, which may become subnormal. A zero,
   an infinity or a NaN gets an exponent that means nothing. */
static inline er_t by_hand(struct random *random, er_t x)
{
    const int64_t shifts[] = {random_within(random, 2), random_within(random, 70),
                              random_within(random, 1023), 1023 - (int64_t)random_below(random, 4),
                              random_within(random, 30) - 1044};
    const int64_t shift = shifts[random_below(random, sizeof shifts / sizeof *shifts)];
    return eri_make(ldexp(x.frac, (int)shift), x.exp - shift * (eri_special(x) ? 3 : 1));
}

#endif
