/* Powers of five, from below, in time that grows with the logarithm of the exponent. */
#ifndef EXTRANGE_TEXT_POWERS_H
#define EXTRANGE_TEXT_POWERS_H

#include "natural.h"

/* significand * 2^exp, with the significand's top bit set. */
struct eri_power {
    eri_u128 significand;
    int64_t exp;
};

/* 5^k, too small by less than 2^-120 of itself, for |k| < 2^60. */
struct eri_power eri_power_of_five(int64_t k);

/* 5^k as *out * 2^result, too small by less than 2^(128 - 64 * limbs) of itself, for |k| < 2^60. */
int64_t eri_long_power_of_five(struct eri_natural *out, int64_t k, int limbs);

#endif
