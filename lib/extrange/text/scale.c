/* Both scalings approximate the product from below. Its floor is then in doubt only where the
   fraction is within the error of 1, and divisibility tells whether the true product is the next
   integer. If it is not, more precision must separate the two. */
#include "scale.h"

#include "powers.h"

/* The limbs of a working precision that do not count towards the fraction: 3 for the result, 2 for
   the error of the power, and 1 for that of the product and the cut to whole limbs. */
enum { RESULT_LIMBS = 3, SPENT_LIMBS = RESULT_LIMBS + 3 };

static uint64_t small_power_of_five(int64_t k)
{
    uint64_t power = 1;
    while (k-- > 0)
        power *= 5;
    return power;
}

enum { LIMB_FIVES = 27 }; /* 5^27 < 2^64 < 5^28 */

static bool is_integer(uint64_t n, int64_t twos, int64_t fives)
{
    return __builtin_ctzll(n) >= -twos && -fives <= LIMB_FIVES &&
           n % small_power_of_five(-fives) == 0;
}

static bool natural_is_integer(const struct eri_natural *n, int64_t twos, int64_t fives)
{
    if (eri_natural_trailing_zeros(n) < -twos)
        return false;
    struct eri_natural rest;
    eri_natural_copy(&rest, n);
    for (int64_t left = -fives; left > 0; left -= LIMB_FIVES)
        if (eri_natural_divide(&rest, small_power_of_five(left < LIMB_FIVES ? left : LIMB_FIVES)))
            return false;
    return true;
}

/* Whether the first `limbs` limbs of the fraction, below bit `point`, are all ones. */
static bool nearly_next(const struct eri_natural *product, int64_t point, int limbs)
{
    for (int64_t i = 1; i <= limbs; i++)
        if (eri_natural_window(product, point - 64 * i) != UINT64_MAX)
            return false;
    return true;
}

/* A product that is no integer is at least 1 / denominator from one. ERI_MAX_LIMBS resolves that
   for every decimal exponent within 5,000. Beyond them, all inputs of 40 digits together number
   under 2^260, so none is expected nearer than about 2^-260, against the 2^-39,000 resolved. */
bool eri_scale_natural(struct eri_natural *n, int64_t twos, int64_t fives)
{
    const bool exact = natural_is_integer(n, twos, fives);
    struct eri_natural product;
    int64_t point;
    bool in_doubt;
    for (int limbs = SPENT_LIMBS + 1;;
         limbs = limbs < ERI_MAX_LIMBS / 4 ? 4 * limbs : ERI_MAX_LIMBS) {
        point = -twos - eri_long_power_of_five(&product, fives, limbs);
        point -= eri_natural_mul_top(&product, &product, n, limbs);
        in_doubt = nearly_next(&product, point, limbs - SPENT_LIMBS);
        if (!in_doubt || exact || limbs == ERI_MAX_LIMBS)
            break;
    }
    n->count = 0;
    for (int i = 0; i < RESULT_LIMBS; i++) {
        n->limbs[i] = eri_natural_window(&product, point + INT64_C(64) * i);
        if (n->limbs[i] != 0)
            n->count = i + 1;
    }
    eri_natural_mul_add(n, 1, in_doubt && exact);
    return exact;
}

/* Out of line, to keep its stack frame off the fast path. */
__attribute__((noinline)) static uint64_t scale_slowly(uint64_t n, int64_t twos, int64_t fives)
{
    struct eri_natural natural;
    eri_natural_set(&natural, n);
    eri_scale_natural(&natural, twos, fives);
    return natural.limbs[0];
}

struct eri_floor eri_scale(uint64_t n, int64_t twos, int64_t fives)
{
    const struct eri_power power = eri_power_of_five(fives);
    const int zeros = __builtin_clzll(n);
    const eri_u128 top = n << zeros;
    const eri_u128 product =
        top * (uint64_t)(power.significand >> 64) + (top * (uint64_t)power.significand >> 64);
    /* The result with 64 bits of fraction, too small by less than 2^(62 + 64 - 120) + 2 units. */
    const eri_u128 fixed = product >> (zeros - twos - power.exp - 128);
    const uint64_t whole = (uint64_t)(fixed >> 64), fraction = (uint64_t)fixed;
    const bool in_doubt = fraction > UINT64_MAX - 128;
    if (fraction != 0 && !in_doubt)
        return (struct eri_floor){whole, false};
    if (is_integer(n, twos, fives))
        return (struct eri_floor){whole + in_doubt, true};
    return (struct eri_floor){in_doubt ? scale_slowly(n, twos, fives) : whole, false};
}
