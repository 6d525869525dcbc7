/* The gamma function and binomial coefficients, on the whole real line, and the beta function. */
#ifndef EXTRANGE_INTERNAL_GAMMA_H
#define EXTRANGE_INTERNAL_GAMMA_H

#include <extrange/internal/domain.h>
#include <extrange/internal/exp.h>
#include <extrange/internal/log_gamma.h>

/* ln |pi / sin(pi x)|, for x that is no integer. Flips *negative where the sine is negative. */
ER_INLINE eri_dd eri_log_cosecant(eri_dd x, bool *negative)
{
    const double first = rint(x.hi), second = rint((x.hi - first) + x.lo);
    const double t = ((x.hi - first) - second) + x.lo;
    *negative = (*negative != (t < 0)) != (eri_is_odd(first) != eri_is_odd(second));
    const double sine = fabs(t) * eri_inverse_factorial(t) * eri_inverse_factorial(-t);
    return eri_dd_neg(eri_log_wide(er_from_double(sine), 1));
}

ER_INLINE er_t eri_gamma(double x)
{
    if (x == 0 || x > 0x1p55)
        return eri_make(copysign(HUGE_VAL, x), 0);
    if (!(x > 0) && (x != x || eri_is_integer(x)))
        return eri_undefined();
    bool negative = false;
    eri_dd log = eri_log_gamma(x > 0 ? eri_dd_of(x) : eri_two_sum(1, -x));
    if (x < 0)
        log = eri_dd_sub(eri_log_cosecant(eri_dd_of(x), &negative), log);
    return eri_times_exp(eri_sign(negative), log);
}

ER_INLINE er_t eri_beta(double a, double b)
{
    const double small = fmin(a, b), large = fmax(a, b);
    if (!(a >= 0 && b >= 0) || (small == 0 && large == HUGE_VAL))
        return eri_undefined();
    /* B(a, a) is about 4^-a. */
    if (small == 0 || small > 0x1p59 || large == HUGE_VAL)
        return eri_make(small == 0 ? HUGE_VAL : 0, 0);
    return eri_times_exp(eri_make(1, 0), eri_log_beta(eri_dd_of(a), eri_dd_of(b)));
}

ER_INLINE bool eri_is_negative_integer(eri_dd x)
{
    return x.hi < 0 && eri_is_integer(x.hi) && eri_is_integer(x.lo);
}

/* ln |Gamma(1 + x)|, away from its poles. Flips *negative where Gamma(1 + x) is negative. */
ER_INLINE eri_dd eri_log_factorial(eri_dd x, bool *negative)
{
    const bool reflect = x.hi <= -1;
    const eri_dd log = eri_log_gamma(reflect ? eri_dd_neg(x) : eri_dd_add_d(x, 1));
    return reflect ? eri_dd_sub(eri_log_cosecant(eri_dd_neg(x), negative), log) : log;
}

/* n! / (k! rest!), where any of the three may be below -1. */
ER_INLINE er_t eri_choose_reflected(double n, double k, eri_dd rest)
{
    if (fabs(n) + fabs(k) > 0x1p58)
        return eri_undefined(); /* the logarithms would cancel to less than 2^-36 */
    bool negative = false;
    eri_dd log = eri_log_factorial(eri_dd_of(n), &negative);
    log = eri_dd_sub(log, eri_log_factorial(eri_dd_of(k), &negative));
    log = eri_dd_sub(log, eri_log_factorial(rest, &negative));
    return eri_times_exp(eri_sign(negative), log);
}

/* Where n - k is not finite, and k is not zero: the limit if there is one, or else NaN. */
ER_INLINE er_t eri_choose_limit(double n, double k)
{
    if (eri_is_finite(n))
        return n > -1 && fabs(k) == HUGE_VAL ? eri_make(0, 0) : eri_undefined();
    if (n != n || !eri_is_finite(k) || (n < 0 && !eri_is_integer(k)))
        return eri_undefined();
    return eri_make(k < 0 ? 0 : n < 0 && eri_is_odd(k) ? -HUGE_VAL : HUGE_VAL, 0);
}

ER_INLINE er_t eri_choose(double n, double k)
{
    if (k == 0 && n == n)
        return eri_make(1, 0);
    if (!eri_is_finite(n - k))
        return eri_choose_limit(n, k);
    if (eri_is_negative_integer(eri_dd_of(k)))
        return eri_make(0, 0);

    /* The result is 1 / (top B(left, right)), where the three are positive. */
    const eri_dd rest = eri_two_sum(n, -k), left = eri_two_sum(k, 1);
    eri_dd top = eri_two_sum(n, 1), right = eri_dd_add_d(rest, 1);
    bool negative = false;
    if (n < 0 && eri_is_integer(k)) { /* C(n, k) = (-1)^k C(k - n - 1, k) */
        top = eri_dd_neg(rest);
        right = eri_dd_of(-n);
        negative = eri_is_odd(k);
    } else if (eri_is_negative_integer(eri_dd_of(n))) {
        return eri_undefined();
    } else if (eri_is_negative_integer(rest)) {
        return eri_make(0, 0);
    } else if (top.hi < 0 || left.hi < 0 || right.hi < 0) {
        return eri_choose_reflected(n, k, rest);
    }
    if (left.hi > 0x1p60 && right.hi > 0x1p60)
        return eri_make(negative ? -HUGE_VAL : HUGE_VAL, 0);
    const eri_dd log = eri_dd_add(eri_dd_log(top, 1), eri_log_beta(left, right));
    return eri_times_exp(eri_sign(negative), eri_dd_neg(log));
}

#endif
