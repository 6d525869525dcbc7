/* Natural numbers of bounded size, for the conversions that 128 bits cannot settle. */
#ifndef EXTRANGE_TEXT_NATURAL_H
#define EXTRANGE_TEXT_NATURAL_H

#include <stdint.h>

__extension__ typedef unsigned __int128 eri_u128;
__extension__ typedef __int128 eri_i128;

/* The largest power of ten in a limb. */
#define ERI_LIMB_TEN UINT64_C(10000000000000000000)
enum { ERI_LIMB_DIGITS = 19 };

/* Room for the digits that er_parse keeps (609 limbs), and for the guard limbs of a scaling. */
enum { ERI_MAX_LIMBS = 616 };

struct eri_natural {
    int count;                     /* 0 for zero; otherwise limbs[count - 1] is not 0 */
    uint64_t limbs[ERI_MAX_LIMBS]; /* least significant first */
};

void eri_natural_set(struct eri_natural *n, uint64_t value);
void eri_natural_copy(struct eri_natural *to, const struct eri_natural *from);

/* These two need n > 0. */
int eri_natural_bits(const struct eri_natural *n);
int eri_natural_trailing_zeros(const struct eri_natural *n);

/* n = n * factor + addend, which must fit. */
void eri_natural_mul_add(struct eri_natural *n, uint64_t factor, uint64_t addend);

/* n = floor(n / divisor). Returns the remainder. */
uint64_t eri_natural_divide(struct eri_natural *n, uint64_t divisor);

/* floor(n / 2^position) mod 2^64. The position may be negative. */
uint64_t eri_natural_window(const struct eri_natural *n, int64_t position);

/* out = the top `limbs` limbs of a * b, so the relative error is below 2^(64 - 64 * limbs).
   Returns the number of bits dropped. Any of the three may be the same object. */
int eri_natural_mul_top(struct eri_natural *out, const struct eri_natural *a,
                        const struct eri_natural *b, int limbs);

#endif
