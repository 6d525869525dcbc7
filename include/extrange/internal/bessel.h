/* The modified Bessel functions I and K.

   The method depends on r = sqrt(order^2 + x^2). Debye's expansion serves from ERI_BESSEL_FAR up.
   Below that, I is its power series, and K climbs from an order within 1/2 of zero. */
#ifndef EXTRANGE_INTERNAL_BESSEL_H
#define EXTRANGE_INTERNAL_BESSEL_H

#include <extrange/internal/domain.h>
#include <extrange/internal/exp.h>
#include <extrange/internal/log_gamma.h>

/* From this r up, the first term that Debye's expansion leaves out is below 1.4e-15. */
#define ERI_BESSEL_FAR 40.0

/* The sum of u_k(p) (step / p)^k, where `square` is p^2. */
ER_INLINE double eri_debye_sum(double square, double step)
{
    double sum = 0;
    ERI_UNROLL
    for (int k = ERI_DEBYE_TERMS; k >= 1; k--) {
        const double *const c = ERI_TABLE(debye) + (k - 1) * (k + 2) / 2;
        double u = c[k];
        ERI_UNROLL
        for (int j = k - 1; j >= 0; j--)
            u = eri_mad(u, square, c[j]);
        sum = eri_mad(sum, step, u);
    }
    return eri_mad(sum, step, 1);
}

/* I if `sign` is 1, and K if it is -1: e^(sign eta) / sqrt(r) times a series, where
   eta = r + order ln(x / (order + r)). The two terms of eta cancel near x = 0.66 order. */
ER_INLINE er_t eri_bessel_far(double order, double x, double sign)
{
    const er_t wide_x = er_from_double(x);
    /* Scaling both keeps the squares finite, and scales eta. */
    const int64_t shrink = order > 0x1p500 || x > 0x1p500 ? 600 : 0;
    const double unit = eri_pow2(-shrink);
    order *= unit;
    x *= unit;

    const eri_dd square = eri_dd_add(eri_two_prod(order, order), eri_two_prod(x, x));
    const double root = sqrt(square.hi), inverse = 1 / root;
    const eri_dd r = eri_dd_make(root, 0.5 * inverse * (fma(-root, root, square.hi) + square.lo));
    const eri_dd sum = eri_dd_add_d(r, order);
    const eri_dd log = eri_log_ratio(wide_x, eri_normalize(sum.hi, shrink), order / unit);
    const eri_dd eta = eri_dd_add(r, eri_dd_mul_d(eri_dd_add_d(log, -sum.lo / sum.hi), order));
    /* The error of eta is about 2^-101 r. Where that passes 2^-37, only a result that is surely out
       of range can be given. */
    if (ERI_RARE(root > 0x1p64 * unit)) {
        if (eri_mad(root, -0x1p-96, fabs(eta.hi)) < 0x1p59 * unit)
            return eri_undefined();
        return eri_make(sign * eta.hi > 0 ? HUGE_VAL : 0, 0);
    }
    const double p = order * inverse, series = eri_debye_sum(p * p, sign * inverse);
    const double factor = sqrt(inverse) * (sign > 0 ? 1 / ERI_SQRT_2PI : 0.5 * ERI_SQRT_2PI);
    return eri_times_exp(er_from_double(factor * series), eri_dd_scale(eta, sign));
}

/* (x / 2)^order times the sum of (x^2 / 4)^k / (k! Gamma(order + k + 1)): up to 52 positive terms.
 */
ER_INLINE er_t eri_bessel_i_near(double order, double x)
{
    const double quarter = 0.25 * x * x;
    double k = 0, term = 1, sum = 1;
    do {
        k += 1;
        term *= quarter / (k * (order + k));
        sum += term;
    } while (term > 0x1p-54 * sum);
    const double n = rint(order);
    const double factor = sum * eri_inverse_factorial(order - n) / eri_rising(order - n, (int)n);
    const eri_dd log = eri_log_wide(eri_normalize(x, -1), order);
    return eri_times_exp(er_from_double(factor), eri_dd_mul_d(log, order));
}

/* K of the order mu, and x / 2 times K of the order mu + 1, both over 2^twos; |mu| <= 1/2. */
typedef struct {
    double first, second;
    int64_t twos;
} eri_bessel_pair;

/* Temme's series, for x <= 2. It takes up to 13 terms, and cancellation costs up to four bits. */
ER_INLINE eri_bessel_pair eri_bessel_k_series(double mu, double x)
{
    const eri_dd log = eri_dd_neg(eri_log_wide(eri_normalize(x, -1), 1));
    const eri_dd sigma = eri_dd_mul_d(log, mu); /* below 373 in size */
    const double power = er_to_double(eri_times_exp(eri_make(1, 0), sigma)), inverse = 1 / power;
    const double sinh_over_sigma = fabs(sigma.hi) < 0.35
                                       ? 0.5 * (eri_exprel(sigma.hi) + eri_exprel(-sigma.hi))
                                       : 0.5 * (power - inverse) / sigma.hi;

    /* 1 / Gamma(1 + mu) is 1 + mu up, and 1 / Gamma(1 - mu) is 1 - mu down. */
    const double up = ERI_POLYNOMIAL(inverse_gamma, mu), down = ERI_POLYNOMIAL(inverse_gamma, -mu);
    const double gamma_up = 1 / eri_mad(mu, up, 1), gamma_down = 1 / eri_mad(-mu, down, 1);
    const double odd = -0.5 * (up + down), even = eri_mad(0.5 * mu, up - down, 1);
    double f = gamma_up * gamma_down *
               eri_mad(0.5 * (power + inverse), odd, sinh_over_sigma * log.hi * even);
    double p = 0.5 * power * gamma_up, q = 0.5 * inverse * gamma_down;

    const double quarter = 0.25 * x * x;
    eri_bessel_pair pair = {f, p, 0};
    double k = 0, weight = 1; /* f, p and q carry Temme's c_k; the weight is c_k / k! */
    do {
        k += 1;
        const double step = quarter / (k * (k - mu) * (k + mu));
        f = step * eri_mad(k, f, p + q);
        p *= step * (k + mu);
        q *= step * (k - mu);
        weight *= step * k;
        pair.first += f;
        pair.second += eri_mad(-k, f, p);
    } while (weight > 0x1p-60);
    return pair;
}

/* Temme's form of Miller's method, for x > 2. The values z_n = U(mu + 1/2 + n, 2 mu + 1, 2 x) are
   found up to a factor by their recurrence, run down from a far n, and a known sum of them gives
   the factor. They stay below 2^510. */
ER_INLINE eri_bessel_pair eri_bessel_k_descent(double mu, double x)
{
    const double offset = (0.5 - mu) * (0.5 + mu);
    double z = 1, above = 0, sum = 1; /* `above` is z_(n+1) ((n + 1/2)^2 - mu^2) */
    for (int i = 9 + (int)(160 / x); i >= 1; i--) {
        const double n = i, a = eri_mad(n, n - 1, offset), below = eri_mad(2 * (n + x), z, -above);
        above = a * z;
        z = below;
        sum = eri_mad(a / n, sum, z);
    }
    eri_bessel_pair pair = {0, 0, 0};
    const double scale =
        0.5 * ERI_SQRT_2PI * eri_exp_fraction(eri_dd_of(-x), &pair.twos) / (sqrt(x) * sum);
    pair.first = scale * z;
    pair.second = 0.5 * scale * eri_mad(mu + 0.5 + x, z, -above);
    return pair;
}

/* The recurrence in the order is run on (x / 2)^n K, which a double holds for any x. Its terms are
   positive. */
ER_INLINE er_t eri_bessel_k_near(double order, double x)
{
    const double whole = rint(order), mu = order - whole, quarter = 0.25 * x * x;
    const eri_bessel_pair pair = x <= 2 ? eri_bessel_k_series(mu, x) : eri_bessel_k_descent(mu, x);
    const er_t half_x = eri_normalize(x, -1);
    const int steps = (int)whole;
    double value = pair.first, next = pair.second, power = 1;
    for (int n = 1; n <= steps; n++) {
        const double after = eri_mad(mu + n, next, quarter * value);
        value = next;
        next = after;
        power *= half_x.frac;
    }
    return eri_normalize(value / power, pair.twos - steps * half_x.exp);
}

/* K if `second_kind`, else I. */
ER_INLINE er_t eri_bessel(double order, double x, bool second_kind)
{
    if (ERI_RARE(!(order >= 0 && x > 0 && order < HUGE_VAL && x < HUGE_VAL))) {
        if (!(order >= 0 && x >= 0) || (order == HUGE_VAL && x == HUGE_VAL))
            return eri_undefined();
        if (order == 0 && x == 0 && !second_kind)
            return eri_make(1, 0);
        return eri_make((x == HUGE_VAL) == second_kind ? 0 : HUGE_VAL, 0);
    }
    if (eri_mad(order, order, x * x) >= ERI_BESSEL_FAR * ERI_BESSEL_FAR)
        return eri_bessel_far(order, x, second_kind ? -1 : 1);
    return second_kind ? eri_bessel_k_near(order, x) : eri_bessel_i_near(order, x);
}

ER_INLINE er_t eri_bessel_i(double order, double x)
{
    return eri_bessel(order, x, false);
}

ER_INLINE er_t eri_bessel_k(double order, double x)
{
    return eri_bessel(order, x, true);
}

#endif
