/* A series is summed as it stands wherever that ends soon enough, so that the library's
   transformations and recurrences meet an independent value. Elsewhere the textbook's two-part
   formulas are used, with a moved a little where they have poles. Everything is repeated with more
   bits until the result keeps 70 of them. Only where that would take minutes does a series skip to
   its peak, or a recurrence in a carry on from a smaller one. */
#include "oracle.h"

#include <tests/extrange/oracle.h>

#include <limits.h>
#include <stdlib.h>

#define NEAR MPFR_RNDN

/* factor * F(a, b; c; x), where b or c may be absent. `largest` is the exponent of the largest
   number that has been added to `total`, and `depth` is how many bits of each sum are wanted. */
struct work {
    mpfr_t a, b, c, x, factor, total;
    bool has_b, has_c;
    long largest, depth;
};

static double near(mpfr_srcptr x)
{
    return mpfr_get_d(x, NEAR);
}

static bool is_pole(mpfr_srcptr x)
{
    return mpfr_sgn(x) <= 0 && mpfr_integer_p(x);
}

/* Terms can shrink and then grow: while a parameter is negative, or after one near zero. Without c
   the series is asymptotic, and used only where they fall far. */
static bool past_the_peaks(const struct work *w, double k)
{
    const double a = fabs(near(w->a) + k), b = w->has_b ? fabs(near(w->b) + k) : 1;
    const double c = w->has_c ? near(w->c) + k : 1, x = fabs(near(w->x));
    return x * a * b < c * (k + 1) && (!w->has_c || x * (w->has_b ? a + b : 1) < c + k + 1);
}

/* Multiplies x by Gamma(z) to the power 1 or -1. */
static void times_gamma(mpfr_ptr x, mpfr_srcptr z, long power)
{
    mpfr_t gamma;
    mpfr_init2(gamma, mpfr_get_prec(x));
    if (is_pole(z))
        mpfr_set_inf(gamma, 1);
    else
        mpfr_gamma(gamma, z, NEAR);
    mpfr_pow_si(gamma, gamma, power, NEAR);
    mpfr_mul(x, x, gamma, NEAR);
    mpfr_clear(gamma);
}

/* Multiplies x by z (z + 1) ... (z + k - 1) to the power 1 or -1. */
static void times_rising(mpfr_ptr x, mpfr_srcptr z, long k, long power)
{
    mpfr_t end;
    mpfr_init2(end, mpfr_get_prec(x));
    mpfr_add_si(end, z, k, NEAR);
    times_gamma(x, end, power);
    times_gamma(x, z, -power);
    mpfr_clear(end);
}

/* Moves the term on to 12 widths before the peak of a positive 1F1, if that is over 50 widths away.
   The terms before it are below 2^-100 of the largest. Returns its index. */
static long skip_to_peak(const struct work *w, mpfr_ptr term)
{
    const double a = near(w->a), c = near(w->c), x = near(w->x);
    if (w->has_b || a <= 0 || c <= 0 || x <= 0)
        return 0;
    const double root = sqrt((x - c) * (x - c) + 4 * a * x), peak = (x - c + root) / 2;
    const double width = sqrt((c + peak) * peak / root);
    if (!(peak > 2e4 && peak > 50 * width))
        return 0;
    const long k = (long)(peak - 12 * width);
    mpfr_t part;
    mpfr_init2(part, mpfr_get_prec(term));
    mpfr_pow_si(part, w->x, k, NEAR);
    mpfr_mul(term, term, part, NEAR);
    mpfr_set_si(part, 1, NEAR);
    times_rising(term, w->a, k, 1);
    times_rising(term, w->c, k, -1);
    times_rising(term, part, k, -1);
    mpfr_clear(part);
    return k;
}

/* Enough bits for (z + k) (k + 1), with any k below 2^32. Short factors make a long product fast.
 */
static long bits_for(mpfr_srcptr z)
{
    return mpfr_regular_p(z) ? mpfr_min_prec(z) + labs(mpfr_get_exp(z)) + 66 : 66;
}

static long larger(long x, long y)
{
    return x > y ? x : y;
}

static void add_series(struct work *w)
{
    mpfr_t sum, term, part, x;
    mpfr_inits2(mpfr_get_prec(w->total), sum, term, (mpfr_ptr)NULL);
    mpfr_init2(part, larger(bits_for(w->a), larger(bits_for(w->b), bits_for(w->c))));
    mpfr_init2(x, larger(mpfr_min_prec(w->x), 2));
    mpfr_set(x, w->x, NEAR);
    mpfr_set(term, w->factor, NEAR);
    mpfr_set_zero(sum, 1);
    for (long k = skip_to_peak(w, term); !mpfr_zero_p(term); k++) {
        mpfr_add(sum, sum, term, NEAR);
        if (!mpfr_regular_p(term))
            break;
        const long size = mpfr_get_exp(term);
        w->largest = larger(size, w->largest);
        if (!mpfr_zero_p(sum) && size < mpfr_get_exp(sum) - w->depth &&
            past_the_peaks(w, (double)k))
            break;
        mpfr_add_si(part, w->a, k, NEAR);
        mpfr_mul(term, term, part, NEAR);
        mpfr_mul(term, term, x, NEAR);
        if (w->has_b) {
            mpfr_add_si(part, w->b, k, NEAR);
            mpfr_mul(term, term, part, NEAR);
        }
        mpfr_set_si(part, 1, NEAR);
        if (w->has_c && !mpfr_zero_p(term))
            mpfr_add_si(part, w->c, k, NEAR);
        mpfr_mul_si(part, part, k + 1, NEAR);
        mpfr_div(term, term, part, NEAR);
    }
    mpfr_add(w->total, w->total, sum, NEAR);
    mpfr_clears(sum, term, part, x, (mpfr_ptr)NULL);
}

/* The arguments, and room for a formula's intermediate values. */
struct given {
    mpfr_t a, b, c, x, s, t;
};

static void add_as_given(struct work *w, const struct given *g)
{
    mpfr_set(w->a, g->a, NEAR);
    mpfr_set(w->b, g->b, NEAR);
    mpfr_set(w->c, g->c, NEAR);
    mpfr_set(w->x, g->x, NEAR);
    add_series(w);
}

static void add_kummer(struct work *w, struct given *g)
{
    if (!is_pole(g->a) && near(g->x) < -100) {
        mpfr_exp(w->factor, g->x, NEAR);
        mpfr_sub(g->a, g->c, g->a, NEAR);
        mpfr_neg(g->x, g->x, NEAR);
    }
    if (is_pole(g->a) || near(g->x) < 1e4 || fabs(near(g->a)) + fabs(near(g->c)) > 600) {
        add_as_given(w, g);
        return;
    }
    /* The expansion for large x. Its second part is smaller by e^-3000 or more. */
    mpfr_exp(g->t, g->x, NEAR);
    mpfr_mul(w->factor, w->factor, g->t, NEAR);
    mpfr_sub(w->a, g->c, g->a, NEAR);
    mpfr_si_sub(w->b, 1, g->a, NEAR);
    mpfr_si_div(w->x, 1, g->x, NEAR);
    mpfr_pow(g->t, w->x, w->a, NEAR);
    mpfr_mul(w->factor, w->factor, g->t, NEAR);
    times_gamma(w->factor, g->c, 1);
    times_gamma(w->factor, g->a, -1);
    w->has_b = true;
    w->has_c = false;
    add_series(w);
}

/* Multiplies the factor by Gamma(c) Gamma(s) / (Gamma(first) Gamma(c - second)). */
static void times_gammas(struct work *w, struct given *g, mpfr_srcptr first, mpfr_srcptr second)
{
    times_gamma(w->factor, g->c, 1);
    times_gamma(w->factor, g->s, 1);
    times_gamma(w->factor, first, -1);
    mpfr_sub(g->t, g->c, second, NEAR);
    times_gamma(w->factor, g->t, -1);
}

/* The part of the formula in 1 / x that goes as (-x)^-a. */
static void add_part_in_inverse(struct work *w, struct given *g, mpfr_srcptr a, mpfr_srcptr b)
{
    mpfr_si_div(g->t, -1, g->x, NEAR);
    mpfr_pow(w->factor, g->t, a, NEAR);
    mpfr_neg(w->x, g->t, NEAR);
    mpfr_sub(g->s, b, a, NEAR);
    times_gammas(w, g, b, a);
    mpfr_set(w->a, a, NEAR);
    mpfr_si_sub(w->b, 1, g->t, NEAR);
    mpfr_si_sub(w->c, 1, g->s, NEAR);
    add_series(w);
}

static void find_excess(struct given *g)
{
    mpfr_sub(g->s, g->c, g->a, NEAR);
    mpfr_sub(g->s, g->s, g->b, NEAR);
}

/* Euler's transformation. */
static void mirror(struct work *w, struct given *g)
{
    find_excess(g);
    mpfr_si_sub(g->t, 1, g->x, NEAR);
    mpfr_pow(w->factor, g->t, g->s, NEAR);
    mpfr_sub(g->a, g->c, g->a, NEAR);
    mpfr_sub(g->b, g->c, g->b, NEAR);
}

/* The part of the formula in 1 - x that is smooth at x = 1. */
static void add_part_near_one(struct work *w, struct given *g)
{
    find_excess(g);
    mpfr_sub(w->a, g->c, g->a, NEAR);
    times_gammas(w, g, w->a, g->b);
    mpfr_set(w->a, g->a, NEAR);
    mpfr_set(w->b, g->b, NEAR);
    mpfr_si_sub(w->c, 1, g->s, NEAR);
    mpfr_si_sub(w->x, 1, g->x, NEAR);
    add_series(w);
}

static void add_gauss(struct work *w, struct given *g)
{
    const double x = near(g->x);
    const bool positive = mpfr_sgn(g->a) > 0 && mpfr_sgn(g->b) > 0 && mpfr_sgn(g->c) > 0;
    /* With b = 1 the terms fall quickly at any x if c is well above a, and never soon if far below.
     */
    const double a = near(g->a), c = near(g->c);
    const double reach = !positive           ? 0.8
                         : near(g->b) != 1   ? 0.99
                         : c > 1.1 * a + 100 ? 1
                         : a > 10 * c + 1000 ? 0.05
                                             : 0.99;
    if (is_pole(g->a) || is_pole(g->b) || (x >= -0.7 && x <= reach)) {
        add_as_given(w, g);
        return;
    }
    mpfr_sub(g->s, g->c, g->a, NEAR);
    mpfr_sub(g->t, g->c, g->b, NEAR);
    if (is_pole(g->s) || is_pole(g->t)) {
        mirror(w, g);
        add_as_given(w, g);
        return;
    }
    if (x < 0 && x >= -3) { /* Pfaff's transformation */
        mpfr_set(g->b, g->t, NEAR);
        mpfr_si_sub(g->t, 1, g->x, NEAR);
        mpfr_si_div(g->t, 1, g->t, NEAR);
        mpfr_pow(w->factor, g->t, g->a, NEAR);
        mpfr_si_sub(g->x, 1, g->t, NEAR);
        add_as_given(w, g);
        return;
    }
    find_excess(g);
    mpfr_sub(g->t, g->b, g->a, NEAR);
    if (mpfr_integer_p(x < 0 ? g->t : g->s))
        mpfr_add_d(g->a, g->a, 0x1p-100, NEAR);
    if (x < 0) {
        add_part_in_inverse(w, g, g->a, g->b);
        add_part_in_inverse(w, g, g->b, g->a);
    } else {
        add_part_near_one(w, g);
        mirror(w, g);
        add_part_near_one(w, g);
    }
}

/* The arguments of one case. */
struct point {
    bool gauss;
    double a, b, c, x;
};

static long bits_below_one(double x)
{
    return x == 0 ? 0 : larger(-ilogb(x), 0);
}

/* Sets `out` to the function, to `bits` bits. */
static void evaluate(mpfr_ptr out, struct point at, long bits)
{
    /* Sums and differences of the parameters must be exact, however small one is. */
    const long tiny =
        larger(bits_below_one(at.a), larger(bits_below_one(at.b), bits_below_one(at.c)));
    for (long depth = bits + 10;;) {
        struct work w = {.has_b = at.gauss, .has_c = true, .largest = LONG_MIN, .depth = depth};
        struct given g;
        mpfr_inits2(depth + 47 + tiny, w.a, w.b, w.c, w.x, w.factor, w.total, g.a, g.b, g.c, g.x,
                    g.s, g.t, (mpfr_ptr)NULL);
        mpfr_set_d(g.a, at.a, NEAR);
        mpfr_set_d(g.b, at.b, NEAR);
        mpfr_set_d(g.c, at.c, NEAR);
        mpfr_set_d(g.x, at.x, NEAR);
        mpfr_set_si(w.factor, 1, NEAR);
        mpfr_set_zero(w.total, 1);
        (at.gauss ? add_gauss : add_kummer)(&w, &g);
        mpfr_set(out, w.total, NEAR);
        mpfr_clears(w.a, w.b, w.c, w.x, w.factor, w.total, g.a, g.b, g.c, g.x, g.s, g.t,
                    (mpfr_ptr)NULL);
        if (mpfr_zero_p(out) ? depth > 8192
                             : !mpfr_regular_p(out) || w.largest - mpfr_get_exp(out) < depth - bits)
            return;
        depth *= 2;
    }
}

/* How many steps in a to take from a smaller case, and in which direction. 1F1 oscillates once a x
   is far enough below 0, and then its recurrence is stable, as Legendre's always is. */
static double steps_to(struct point at)
{
    if (at.gauss)
        return at.c == 1 && at.a < -200 && at.b - 1 == -at.a ? ceil(at.a) + 2 : 0;
    const double x = fabs(at.x), turning = (at.c - x) * (at.c - x) / (4 * x);
    const double start = 10 + fmax(1.1 * turning + 1e3 / x + (at.x < 0 ? at.c : 0), 0);
    return at.a * at.x < 0 && fabs(at.a) > start + 1e3 ? trunc(at.a - copysign(start, at.a)) : 0;
}

/* Given the function at a - step in `before` and at a in `now`, moves both on by the step. */
static void recur(mpfr_ptr before, mpfr_ptr now, mpfr_ptr p, mpfr_ptr q, struct point at,
                  double step)
{
    if (at.gauss) { /* (v + 1) P(v + 1) = (2 v + 1) (1 - 2 x) P(v) - v P(v - 1), for v = -a */
        mpfr_mul_d(p, now, -2 * at.x, NEAR);
        mpfr_add(p, p, now, NEAR);
        mpfr_mul_d(q, p, -2 * at.a, NEAR);
        mpfr_add(p, p, q, NEAR);
        mpfr_mul_d(before, before, at.a, NEAR);
        mpfr_add(before, before, p, NEAR);
        mpfr_div_d(before, before, 1 - at.a, NEAR);
    } else { /* (c - a) F(a - 1) + (2 a - c + x) F(a) - a F(a + 1) = 0 */
        mpfr_set_d(q, at.c, NEAR);
        mpfr_sub_d(q, q, at.a, NEAR);
        mpfr_d_sub(p, at.a, q, NEAR);
        mpfr_add_d(p, p, at.x, NEAR);
        mpfr_mul(p, p, now, NEAR);
        if (step > 0) {
            mpfr_fma(before, before, q, p, NEAR);
            mpfr_div_d(before, before, at.a, NEAR);
        } else {
            mpfr_mul_d(before, before, at.a, NEAR);
            mpfr_sub(before, before, p, NEAR);
            mpfr_div(before, before, q, NEAR);
        }
    }
    mpfr_swap(before, now);
}

/* The case that is so many steps short of `at`. Its parameters are smaller, and so exact. */
static struct point short_of(struct point at, double steps)
{
    at.a -= steps;
    at.b += steps;
    return at;
}

er_t series_oracle(const struct series_cases *cases, size_t index)
{
    const struct point at = {cases->gauss, cases->a[index], cases->b[index], cases->c[index],
                             cases->x[index]};
    const double steps = steps_to(at), step = copysign(1, steps);
    mpfr_t before, now, p, q;
    mpfr_inits2(127, before, now, p, q, (mpfr_ptr)NULL);
    if (steps == 0) {
        evaluate(now, at, 70);
    } else {
        evaluate(before, short_of(at, steps), 100);
        evaluate(now, short_of(at, steps - step), 100);
        for (long left = labs((long)steps) - 1; left > 0; left--)
            recur(before, now, p, q, short_of(at, step * (double)left), step);
    }
    const er_t value = oracle_get(now);
    mpfr_clears(before, now, p, q, (mpfr_ptr)NULL);
    return value;
}
