/* Random er_t that favour the hard cases, and bitwise comparison. */
#ifndef TESTS_EXTRANGE_OPERANDS_H
#define TESTS_EXTRANGE_OPERANDS_H

#include <extrange/number.h>
#include <tests/support/random.h>

/* All NaNs count as equal. */
static inline bool same_bits(er_t a, er_t b)
{
    return a.exp == b.exp &&
           (eri_bits(a.frac) == eri_bits(b.frac) || (isnan(a.frac) && isnan(b.frac)));
}

/* In [-reach, reach]. */
static inline int64_t random_within(struct random *random, int64_t reach)
{
    return (int64_t)random_below(random, 2 * (uint64_t)reach + 1) - reach;
}

/* Runs of zeros and ones make ties, carries and cancellation common. */
static inline double random_fraction(struct random *random)
{
    const uint64_t all = (UINT64_C(1) << 52) - 1, run = all >> random_below(random, 53);
    const uint64_t bits = random_bits(random) & all;
    const uint64_t patterns[] = {bits, bits, bits & ~run, bits | run, bits & run, run, all - run};
    const uint64_t pattern = patterns[random_below(random, sizeof patterns / sizeof *patterns)];
    return eri_double(eri_bits(random_below(random, 2) ? 1.0 : -1.0) | pattern);
}

static inline int64_t clamp_exponent(int64_t exponent)
{
    return exponent > ER_EXP_MAX ? ER_EXP_MAX : exponent < ER_EXP_MIN ? ER_EXP_MIN : exponent;
}

static inline er_t random_operand(struct random *random)
{
    const double specials[] = {0.0, -0.0, HUGE_VAL, -HUGE_VAL, (double)NAN};
    if (random_below(random, 16) == 0)
        return eri_make(specials[random_below(random, 5)], 0);
    const int64_t anywhere = random_within(random, ER_EXP_MAX >> random_below(random, 56));
    const int64_t centres[] = {0,          0,          -1050,          1024,           anywhere,
                               ER_EXP_MAX, ER_EXP_MIN, ER_EXP_MAX / 2, ER_EXP_MIN / 2, anywhere};
    const int64_t centre = centres[random_below(random, sizeof centres / sizeof *centres)];
    const int64_t offset = random_within(random, random_below(random, 2) ? 2 : 70);
    return eri_make(random_fraction(random), clamp_exponent(centre + offset));
}

/* Half the time its exponent is near that of `other`. */
static inline er_t random_partner(struct random *random, er_t other)
{
    er_t x = random_operand(random);
    if (!eri_special(x) && random_below(random, 2)) {
        const int64_t offset = random_within(random, random_below(random, 2) ? 1 : 70);
        x.exp = clamp_exponent(other.exp + offset);
    }
    return x;
}

#endif
