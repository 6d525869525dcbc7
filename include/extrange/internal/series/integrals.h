/* 1F1 and 2F1 from integrals of positive functions. */
#ifndef EXTRANGE_INTERNAL_SERIES_INTEGRALS_H
#define EXTRANGE_INTERNAL_SERIES_INTEGRALS_H

#include <extrange/internal/series/peak_sum.h>
#include <extrange/internal/series/trapezoid.h>

/* 1F1(a; c; x) e^shift within ERI_TRUSTED, or NaN. It takes x > 0, and c < 0 that is no pole, with
   p = a - c + 1 positive. The function is x^(1 - c) / Gamma(1 - c) times

     the integral of s^(p - 1) (1 + s)^-a e^(-x s)
       - Gamma(c - 1) Gamma(p) / Gamma(a)  1F1(p; 2 - c; x),

   in which the integral is Gamma(p) times Tricomi's U. The two parts cancel only beside a zero. */
ERI_SERIES_RARE er_t eri_hyp1f1_by_tricomi(eri_dd a, double c, double x, double shift)
{
    eri_stow(&a);
    eri_stow(&c);
    eri_stow(&x);
    eri_stow(&shift);
    const eri_dd one_less_c = eri_two_sum(1, -c), lower = eri_two_sum(2, -c);
    const eri_dd p = eri_dd_add(a, one_less_c);
    eri_stow(&one_less_c);
    eri_stow(&lower);
    eri_stow(&p);
    /* A smaller p may have lost its relative accuracy. */
    if (!(c < 0 && p.hi >= 0x1p-20 && p.hi <= 0x1p32 && x >= 0x1p-100) ||
        !eri_kummer_has_peak(p.hi, lower.hi, x))
        return eri_undefined();

    const eri_integrand f = {p, eri_dd_neg(a), eri_dd_of(0), eri_scaled_of(eri_dd_of(1)),
                             x, HUGE_VAL};
    double integral_error = 0;
    er_t total = eri_integrate(&f, &integral_error);
    er_t error = er_mul(total, er_from_double(integral_error));
    eri_stow(&total);
    eri_stow(&error);
    if (!eri_is_pole(a)) {
        const eri_dd c_less_one = eri_dd_neg(one_less_c);
        const eri_dd log = eri_dd_add(eri_log_abs_gamma(c_less_one),
                                      eri_dd_sub(eri_log_abs_gamma(p), eri_log_abs_gamma(a)));
        eri_stow(&log);
        const er_t part =
            eri_times_exp_rarely(eri_kummer_around_peak(p, lower.hi, x, 0x1p-53), log);
        const bool negative = eri_gamma_is_negative(c_less_one) != eri_gamma_is_negative(a);
        total = negative ? er_add(total, part) : er_sub(total, part);
        /* Rounding 2 - c changes term k by less than 2 + ln k times as much. */
        error = er_add(error, er_mul(part, er_from_double(0x1p-43 + 24 * fabs(lower.lo))));
    }
    const eri_dd log =
        eri_dd_sub(eri_dd_mul(one_less_c, eri_log_positive(x)), eri_log_abs_gamma(one_less_c));
    return eri_times_exp_rarely(eri_if_trusted(total, error), eri_dd_add_d(log, shift));
}

/* Euler's integral, for c > b > 0 and x < 1: 2F1(a, b; c; x) is Gamma(c) / (Gamma(b) Gamma(c - b))
   times the integral of s^(b - 1) (1 + s)^(a - c) (1 + (1 - x) s)^-a. *error is relative. */
ER_INLINE er_t eri_euler_integral(eri_dd a, double b, eri_dd c, double x, double *error)
{
    const eri_dd rest = eri_dd_add_d(c, -b);
    const eri_integrand f = {
        eri_dd_of(b), eri_dd_sub(a, c), eri_dd_neg(a), eri_scaled_of(eri_two_sum(1, -x)), 0,
        rest.hi};
    const eri_dd below = eri_dd_add(eri_log_abs_gamma(f.p), eri_log_abs_gamma(rest));
    const eri_dd log = eri_dd_sub(eri_log_abs_gamma(c), below);
    eri_stow(&log);
    const er_t integral = eri_integrate(&f, error);
    return eri_times_exp_rarely(integral, log);
}

/* 2F1 within ERI_TRUSTED, or NaN. It takes x < 1, with a or b either 1 or between 0 and c. */
ERI_SERIES_RARE er_t eri_hyp2f1_by_euler(eri_series s)
{
    if (s.a.hi == 1 || (s.b.hi != 1 && !(s.b.hi > 0 && s.b.hi < s.c))) {
        const eri_dd other = s.a;
        s.a = s.b;
        s.b = other;
    }
    /* With b = 1, the terms from any one on are that term times the same function with a and c
       raised. So a few terms bring c above b. */
    const double b = s.b.hi, skipped = b == 1 && s.c <= 1 ? floor(2 - s.c) : 0;
    const eri_dd c = eri_two_sum(s.c, skipped);
    if (!(s.x < 1 && b >= ERI_LEAST_DECAY && eri_dd_add_d(c, -b).hi >= ERI_LEAST_DECAY &&
          skipped <= 0x1p18) ||
        fabs(s.a.hi) + c.hi > 0x1p32 || eri_degree(s) < skipped || eri_is_pole(eri_dd_of(s.c)))
        return eri_undefined();

    const eri_scaled x = eri_scaled_of(eri_dd_of(s.x));
    eri_scaled term = eri_scaled_of(eri_dd_of(1)), head = eri_scaled_zero();
    ERI_KEEP_LOOP
    for (int k = 0; k < (int)skipped; k++) {
        head = eri_scaled_add(head, term);
        term = eri_next_term(&s, x, eri_scaled_of(eri_two_sum(s.c, k)), k, term);
    }
    eri_stow(&head);
    eri_stow(&term);
    double error = 0;
    const er_t integral = eri_euler_integral(eri_dd_add_d(s.a, skipped), b, c, s.x, &error);
    const er_t tail = er_mul(eri_scaled_value(term), integral);
    return eri_if_trusted(er_add(eri_scaled_value(head), tail),
                          er_add(er_mul(er_abs(tail), er_from_double(error + 0x1p-48)),
                                 er_add(er_ldexp(er_abs(eri_scaled_value(head)), -52),
                                        er_ldexp(eri_scaled_size(head), -80))));
}

#endif
