/* A double-double with an exponent of its own, for series whose terms cancel or have any size. */
#ifndef EXTRANGE_MATH_SERIES_WIDE_H
#define EXTRANGE_MATH_SERIES_WIDE_H

#include <extrange/math/dd.h>

/* frac * 2^exp, where frac.hi and exp form a finite er_t. */
typedef struct {
    eri_dd frac;
    int64_t exp;
} eri_wide;

/* x * 2^scale, for finite x. */
ER_INLINE eri_wide eri_wide_make(eri_dd x, int64_t scale)
{
    const er_t top = er_from_double(x.hi);
    const int64_t half = top.exp / 2;
    const double low = x.lo * eri_pow2(-half) * eri_pow2(half - top.exp);
    const eri_wide wide = {eri_dd_make(top.frac, low), top.frac == 0 ? 0 : top.exp + scale};
    return wide;
}

ER_INLINE er_t eri_wide_round(eri_wide x)
{
    return eri_make(x.frac.hi, x.exp);
}

/* a + k. */
ER_INLINE eri_wide eri_wide_shifted(eri_dd a, double k)
{
    return eri_wide_make(eri_dd_add_d(a, k), 0);
}

/* A much smaller operand counts as 2^-200 of the larger: negligible, but not exact. */
ER_INLINE eri_wide eri_wide_add(eri_wide a, eri_wide b)
{
    if (a.frac.hi == 0 || b.frac.hi == 0)
        return a.frac.hi == 0 ? b : a;
    const eri_wide large = a.exp > b.exp ? a : b, small = a.exp > b.exp ? b : a;
    const int64_t shift = small.exp - large.exp < -200 ? -200 : small.exp - large.exp;
    return eri_wide_make(eri_dd_add(large.frac, eri_dd_scale(small.frac, eri_pow2(shift))),
                         large.exp);
}

#endif
