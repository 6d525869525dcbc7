/* Small tests and values that the functions share when they settle their edges. */
#ifndef EXTRANGE_INTERNAL_DOMAIN_H
#define EXTRANGE_INTERNAL_DOMAIN_H

#include <extrange/number.h>

ER_INLINE er_t eri_undefined(void)
{
    return eri_make((double)NAN, 0);
}

/* A probability of one or zero. */
ER_INLINE er_t eri_certainty(bool happens)
{
    return eri_make(happens ? 1 : 0, 0);
}

ER_INLINE er_t eri_sign(bool negative)
{
    return eri_make(negative ? -1 : 1, 0);
}

/* 1 - p. */
ER_INLINE er_t eri_complement(er_t p)
{
    return er_from_double(1 - er_to_double(p));
}

/* Rounding must not carry a probability past one. */
ER_INLINE er_t eri_at_most_one(er_t p)
{
    return p.frac >= 1 && p.exp >= 0 ? eri_make(1, 0) : p;
}

ER_INLINE bool eri_is_finite(double x)
{
    return fabs(x) < HUGE_VAL;
}

/* True of the infinities too. */
ER_INLINE bool eri_is_integer(double x)
{
    return x == rint(x);
}

/* The integer that x stands for, if arithmetic such as 0.07 * 100 has left it beside one; else x.
   The second term of the tolerance is for large counts, whose roundings pass 1e-7. */
ER_INLINE double eri_as_count(double x)
{
    const double whole = rint(x);
    if (!ERI_RARE(x != whole))
        return x;
    return fabs(x - whole) <= 1e-7 + 0x1p-51 * fabs(x) ? whole : x;
}

ER_INLINE bool eri_is_count(double x)
{
    return x >= 0 && x < HUGE_VAL && eri_is_integer(x);
}

ER_INLINE bool eri_is_odd(double x)
{
    return eri_is_integer(x) && !eri_is_integer(0.5 * x);
}

#endif
