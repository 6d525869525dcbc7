/* The last resort for a series whose terms cancel: the same sum with as many bits as it takes.

   The ratio of two terms is a ratio of short integers, times a power of two. As in block_sum.h,
   the term and the sum are kept over a common denominator, so nothing long is ever divided. That
   denominator is a plain product, for which a double-double is enough. */
#ifndef EXTRANGE_INTERNAL_SERIES_MULTIWORD_SUM_H
#define EXTRANGE_INTERNAL_SERIES_MULTIWORD_SUM_H

#include <extrange/internal/series/multiword_factor.h>
#include <extrange/internal/series/scaled_dd.h>

/* One side of the ratio of term k + 1 to term k: (a + k) (b + k) x, or (c + k) (1 + k) over. Only
   the first `moving` factors grow with k. */
typedef struct {
    eri_factor factor[3];
    int moving;
} eri_side;

/* Multiplies x by the side, in as few passes as will hold its factors. */
ERI_SERIES_RARE void eri_multiword_step(eri_multiword *x, int n, const eri_side *side, int k)
{
    eri_forget_stowed();
    eri_two_limbs pending = 1;
    ERI_KEEP_LOOP
    for (int i = 0; i <= 3; i++) {
        eri_two_limbs next = 0;
        if (i < 3 && ERI_RARE(side->factor[i].tiny != 0)) {
            eri_multiply_in_parts(x, n, &side->factor[i], i < side->moving ? k : 0);
            continue;
        }
        if (i < 3) {
            next = eri_factor_size(side->factor[i], i < side->moving ? k : 0, &x->negative);
            x->exp += side->factor[i].exp;
        }
        if (i == 3 || eri_two_limbs_bits(pending) + eri_two_limbs_bits(next) > 128) {
            eri_multiword_multiply(x, n, pending);
            pending = 1;
        }
        pending *= next;
    }
}

/* The side is a whole multiple of 2 to this power. */
ER_INLINE int eri_side_grain(const eri_side *side)
{
    int grain = 0;
    ERI_KEEP_LOOP
    for (int i = 0; i < 3; i++)
        grain += side->factor[i].exp + side->factor[i].tiny_exp;
    return grain;
}

/* The sum with n limbs, or NaN if those are too few or it takes too long. The sizes of the terms
   add up to less than 2^sizes, and the tolerance is at least 2^tolerance. */
ERI_SERIES_SHARED er_t eri_sum_with_limbs(eri_series s, const eri_side *upper,
                                          const eri_side *lower, int64_t sizes, int64_t tolerance,
                                          int n)
{
    eri_stow(&s);
    const double degree = eri_degree(s);
    eri_multiword term, sum;
    eri_multiword_set_one(&term, n);
    eri_multiword_set_one(&sum, n);
    eri_scaled bottom = eri_scaled_of(eri_dd_of(1));
    eri_stow(&bottom);
    eri_stow(&degree);
    eri_stow(&sizes);
    eri_stow(&tolerance);
    int64_t noise = 0, bits = 0; /* one rounding is below 2^noise, and the sum below 2^bits */
    int k = 0;
    for (bool done = false; !done;) {
        if (k * n > ERI_MAX_LIMB_TERMS)
            return eri_undefined();
        eri_multiword_step(&term, n, upper, k);
        eri_multiword_step(&sum, n, lower, k);
        eri_multiword_add(&sum, &term, n);
        const eri_scaled c = eri_scaled_of(eri_two_sum(s.c, k));
        const eri_dd product =
            eri_dd_mul(bottom.frac, eri_dd_mul(eri_dd_mul_d(c.frac, k + 1), s.over));
        bottom = eri_scaled_make(product, fabs(product.hi), bottom.exp + c.exp);

        if (++k != degree && k % 16 != 0)
            continue;
        noise = sizes + bottom.exp + (int64_t)(eri_bits(bottom.size) >> 52) - 1022 + 66 -
                INT64_C(64) * n;
        bits = eri_multiword_bits(&sum, n);
        const int64_t wanted = bits - 1 + tolerance, allowed = wanted > noise ? wanted : noise;
        const int64_t excess = eri_multiword_bits(&term, n) - allowed;
        done = k == degree || (excess <= 0 && eri_rest_fits(&s, k, eri_scaled_shrink(excess), 1));
    }

    /* A term takes at most seven roundings, and each of five factors in two parts adds up to the
       size of eight. What is left at the end counts as one more. */
    const int64_t error = noise + eri_limb_bits(48 * (uint64_t)k);
    if (error <= bits - 1 - ERI_TRUSTED_BITS)
        return eri_normalize(eri_multiword_fraction(&sum, n) / bottom.frac.hi, bits - bottom.exp);

    /* A polynomial's sum is a whole multiple of 2^grain, so one that is below that is zero. */
    const int above = eri_side_grain(upper), below = eri_side_grain(lower);
    const int64_t grain = (int64_t)k * (above < below ? above : below);
    return k == degree && error < grain && bits < grain ? eri_make(0, 0) : eri_undefined();
}

/* The sum within ERI_TRUSTED and the tolerance, or NaN. The series must have short factors, and
   eri_sum_in_dd must have found `sizes` from so many terms. */
ERI_SERIES_STEP er_t eri_sum_in_multiwords(eri_series s, er_t sizes, int terms, double tolerance)
{
    eri_stow(&s);
    eri_stow(&sizes);
    const double most = eri_most_terms(s);
    const eri_side upper = {
        {eri_factor_of(s.a, most), eri_factor_of(s.b, most), eri_factor_of(eri_dd_of(s.x), 0)},
        s.has_b ? 2 : 1};
    const eri_side lower = {
        {eri_factor_of(eri_dd_of(s.c), most), {1, 0, 0, 0}, eri_factor_of(s.over, 0)}, 2};
    const int64_t tolerance_bits = er_from_double(tolerance).exp;
    eri_stow(&tolerance_bits);
    er_t sum = eri_undefined();
    ERI_KEEP_LOOP
    for (int i = 1; i <= 3 && er_isnan(sum); i++) {
        const int n = ERI_MAX_LIMBS * i * i / 9;
        if (terms <= ERI_MAX_LIMB_TERMS / n)
            sum = eri_sum_with_limbs(s, &upper, &lower, sizes.exp + 1, tolerance_bits, n);
    }
    return sum;
}

#endif
