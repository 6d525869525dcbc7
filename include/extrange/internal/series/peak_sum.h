/* A long series of positive terms, summed in blocks around its largest term.

   The terms well before that one are skipped. Wherever the terms matter, one in every ERI_SHORT is
   computed afresh from its logarithm, so the error does not grow with the length. Such a term is
   called an anchor. Term 0 is added last, so that no block meets a tiny parameter alone.

   The series must have over = 1, positive x and parameters, and terms that blocks can take. */
#ifndef EXTRANGE_INTERNAL_SERIES_PEAK_SUM_H
#define EXTRANGE_INTERNAL_SERIES_PEAK_SUM_H

#include <extrange/internal/series/block_sum.h>

/* The sum starts at term `first`, which it takes for 1 until it is `scaled` by an anchor. The terms
   from 1 up to that add up to less than 2^skipped. Blocks are added up to term `pause`. */
typedef struct {
    eri_dd log_x, origin;
    er_t term_one;
    double first, pause;
    int64_t skipped;
    bool scaled;
} eri_peak;

ERI_SERIES_STEP eri_numerator eri_series_numerator(eri_series s, double k)
{
    return s.has_b ? eri_gauss_numerator(s.a.hi, s.b.hi, s.x, k)
                   : eri_kummer_numerator(eri_kummer_of(s.a, s.c, s.x), k);
}

/* ln(Gamma(a + k) Gamma(b + k) / Gamma(c + k)). */
ERI_SERIES_STEP eri_dd eri_log_gammas(const eri_series *s, double k)
{
    const eri_dd log = eri_dd_sub(eri_log_abs_gamma(eri_dd_add_d(s->a, k)),
                                  eri_log_abs_gamma(eri_two_sum(s->c, k)));
    return s->has_b ? eri_dd_add(log, eri_log_abs_gamma(eri_dd_add_d(s->b, k))) : log;
}

ERI_SERIES_STEP eri_partial eri_from_term_one(const eri_peak *state)
{
    const eri_partial sum = {1, state->term_one.frac, state->term_one.frac, state->term_one.exp};
    return sum;
}

/* Returns the partial sum to start from. */
ERI_SERIES_SHARED eri_partial eri_peak_start(eri_peak *state, const eri_series *s)
{
    /* The terms peak at the larger root of q - p = curve k^2 + slope k + at. Around it they are
       close to a normal curve, whose standard deviation is `width`. */
    const eri_numerator p = eri_series_numerator(*s, 0);
    const double curve = 1 - p.curve, slope = s->c + 1 - p.slope, at = s->c - p.at;
    const double steepness = sqrt(fmax(slope * slope - 4 * curve * at, 1.0));
    const double peak = fmax((steepness - slope) / (2 * curve), 0.0);
    const double width = sqrt((s->c + peak) * (peak + 1) / steepness);
    const double blocks = floor(fmin(10 * width, 7 * width + ERI_SHORT) / ERI_BLOCK_TERMS);

    state->log_x = eri_log_positive(s->x);
    state->origin = eri_log_gammas(s, 0);
    state->term_one = er_mul(er_mul(er_from_double(s->a.hi), er_from_double(s->b.hi)),
                             er_div(er_from_double(s->x), er_from_double(s->c)));
    state->first = fmax(floor(peak - 10 * width), 1.0);
    state->scaled = state->first == 1;
    state->pause = state->first + (state->scaled ? ERI_SHORT : ERI_BLOCK_TERMS * fmax(blocks, 1.0));
    state->skipped = 0;
    if (state->scaled)
        return eri_from_term_one(state);
    eri_partial sum = eri_first_term();
    sum.k = state->first;
    return sum;
}

ERI_SERIES_STEP void eri_peak_anchor(eri_peak *state, const eri_series *s, eri_partial *sum)
{
    const eri_dd power =
        eri_dd_sub(eri_dd_mul_d(state->log_x, sum->k), eri_log_abs_gamma(eri_dd_of(sum->k + 1)));
    const eri_dd log = eri_dd_add(eri_dd_sub(eri_log_gammas(s, sum->k), state->origin), power);
    const er_t term = eri_times_exp_rarely(eri_make(1, 0), log);
    if (!state->scaled) {
        const er_t first = er_div(term, eri_normalize(sum->term, sum->exp));
        const er_t total = er_mul(eri_make(sum->sum, sum->exp), first);
        sum->sum = total.frac;
        sum->exp = total.exp;
        /* Terms fall at most once before they rise: none that was skipped exceeds both term 1 and
           the first. */
        const int64_t larger = first.exp > state->term_one.exp ? first.exp : state->term_one.exp;
        state->skipped = larger + er_from_double(state->first).exp + 2;
        state->scaled = true;
    }
    sum->term = er_to_double(er_ldexp(term, -sum->exp));
}

/* To be called when a block has ended the series or reached the pause. Returns whether the sum is
   complete; if not, the caller goes on adding blocks. */
ERI_SERIES_SHARED bool eri_peak_check(eri_peak *state, const eri_series *s, eri_partial *sum)
{
    const bool paused = sum->k == state->pause;
    if (!state->scaled || (paused && !eri_rest_fits(s, sum->k, sum->term, 0x1p-7)))
        eri_peak_anchor(state, s, sum);
    if (!paused && (state->first == 1 || state->skipped <= sum->exp - 53)) {
        const er_t total = er_add(eri_make(sum->sum, sum->exp), eri_series_one());
        sum->sum = total.frac;
        sum->exp = total.exp;
        return true;
    }
    if (!paused) { /* what was skipped may matter after all */
        *sum = eri_from_term_one(state);
        state->first = 1;
    }
    state->pause = sum->k + ERI_SHORT;
    return false;
}

/* Within 1e-13 and the tolerance. `has_b` is a constant. */
ERI_SERIES_STEP er_t eri_sum_around_peak(eri_series s, bool has_b, double tolerance)
{
    s.has_b = has_b;
    eri_peak state;
    eri_partial sum = eri_peak_start(&state, &s);
    do {
        s.has_b = has_b; /* a constant again, after the call */
        while (!eri_add_block(&sum, eri_series_numerator(s, sum.k), s.has_b, s.c, tolerance) &&
               sum.k != state.pause)
            continue;
    } while (!eri_peak_check(&state, &s, &sum));
    return eri_make(sum.sum, sum.exp);
}

/* Whether blocks can take all the terms that matter of 1F1(a; c; x). Those are within a few widths
   of a peak that lies below x + sqrt(a x). With a larger a, an anchor's logarithms would cancel. */
ERI_SERIES_STEP bool eri_kummer_has_peak(double a, double c, double x)
{
    return a > 0 && a <= 0x1p40 && c > 0 && c <= 0x1p32 && x > 0 && x <= 0x1p28 && a * x <= 0x1p55;
}

ERI_SERIES_RARE er_t eri_kummer_around_peak(eri_dd a, double c, double x, double tolerance)
{
    return eri_sum_around_peak(eri_kummer_series(a, c, x), false, tolerance);
}

/* The same for 2F1, whose peak lies below (a + b) / (1 - x), and whether those terms are few
 * enough. */
ERI_SERIES_STEP bool eri_gauss_has_peak(double a, double b, double c, double x)
{
    return a > 0 && b > 0 && c > 0 && c <= 0x1p28 && x > 0 && a + b <= 0x1p28 * (1 - x) &&
           20 * sqrt(a + b) + 40 <= ERI_MAX_TERMS * (1 - x);
}

ERI_SERIES_RARE er_t eri_gauss_around_peak(double a, double b, double c, double x, double tolerance)
{
    return eri_sum_around_peak(eri_gauss_series(a, b, c, x), true, tolerance);
}

#endif
