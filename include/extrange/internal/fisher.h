/* Fisher's exact test of a 2 x 2 table, and the hypergeometric distribution. */
#ifndef EXTRANGE_INTERNAL_FISHER_H
#define EXTRANGE_INTERNAL_FISHER_H

#include <extrange/internal/domain.h>
#include <extrange/internal/exp.h>
#include <extrange/internal/log_gamma.h>

/* The most terms in one tail; a tail needs up to nine standard deviations of them. Two tails and
   their searches stay below 2^22 iterations. */
#define ERI_FISHER_TERMS ((1 << 21) - 1024)

/* ln(1 + 1e-7): tables whose probabilities differ by less are tied, as in R. */
#define ERI_FISHER_TIE 9.999999500000033e-8

/* [[a, b], [c, d]]: integers with a sum below 2^53. */
typedef struct {
    double a, b, c, d;
} eri_counts;

ER_INLINE eri_counts eri_counts_of(double a, double b, double c, double d)
{
    const eri_counts t = {eri_as_count(a), eri_as_count(b), eri_as_count(c), eri_as_count(d)};
    return t;
}

ER_INLINE bool eri_counts_valid(eri_counts t)
{
    return t.a >= 0 && t.b >= 0 && t.c >= 0 && t.d >= 0 && t.a + t.b + t.c + t.d < 0x1p53 &&
           eri_is_integer(t.a) && eri_is_integer(t.b) && eri_is_integer(t.c) && eri_is_integer(t.d);
}

/* The table with the same margins and k more in its first cell. */
ER_INLINE eri_counts eri_counts_moved(eri_counts t, double k)
{
    const eri_counts moved = {t.a + k, t.b - k, t.c - k, t.d + k};
    return moved;
}

/* Exchanging the columns exchanges the tails. */
ER_INLINE eri_counts eri_counts_mirrored(eri_counts t)
{
    const eri_counts mirrored = {t.b, t.a, t.d, t.c};
    return mirrored;
}

/* ln(a! b! c! d!). */
ER_INLINE eri_dd eri_log_factorials(eri_counts t)
{
    eri_dd sum = eri_dd_of(0);
    ERI_KEEP_LOOP
    for (int i = 0; i < 4; i++) {
        const eri_counts next = {t.b, t.c, t.d, t.a};
        sum = eri_dd_add(sum, eri_log_gamma(eri_dd_of(t.a + 1)));
        t = next;
    }
    return sum;
}

/* A table's probability is e^(this - eri_log_factorials). */
ER_INLINE eri_dd eri_log_margins(eri_counts t)
{
    const eri_counts margins = {t.a + t.b, t.c + t.d, t.a + t.c, t.b + t.d};
    return eri_dd_sub(eri_log_factorials(margins),
                      eri_log_gamma(eri_dd_of(margins.a + margins.b + 1)));
}

/* P(X >= a), for a table from which the probabilities fall. NaN past the limit. */
ER_INLINE er_t eri_falling_tail(eri_counts t, eri_dd log_margins)
{
    const eri_dd log_first = eri_dd_sub(log_margins, eri_log_factorials(t));
    double term = 1, sum = 1, lost = 0;
    for (int i = 0; i < ERI_FISHER_TERMS; i++) {
        const double ratio = t.b * t.c / ((t.a + 1) * (t.d + 1));
        term = eri_rounded_product(term, ratio);
        /* The ratios fall too, so what is left is below term / (1 - ratio). */
        if (term <= 0x1p-55 * sum * (1 - ratio))
            return eri_times_exp(er_from_double(sum + lost), log_first);
        const eri_dd next = eri_fast_two_sum(sum, term);
        sum = next.hi;
        lost += next.lo;
        t = eri_counts_moved(t, 1);
    }
    return eri_undefined();
}

ER_INLINE er_t eri_fisher_tail(double a, double b, double c, double d)
{
    const eri_counts t = eri_counts_of(a, b, c, d);
    if (!eri_counts_valid(t))
        return eri_undefined();
    if (t.a == 0 || t.d == 0)
        return eri_certainty(true);
    /* At or below the mean the result is at least 1/2, so it can be 1 less the other tail. */
    const bool above = t.a * t.d > t.b * t.c;
    const eri_counts first = above ? t : eri_counts_moved(eri_counts_mirrored(t), 1);
    const er_t tail = eri_falling_tail(first, eri_log_margins(t));
    return above ? tail : eri_complement(tail);
}

/* The table in which k of those drawn are marked. For an integer k that X cannot take, a cell is
   negative. False if the arguments are outside the domain. */
ER_INLINE bool eri_urn_table(double k, double total, double marked, double drawn, eri_counts *table)
{
    total = eri_as_count(total);
    marked = eri_as_count(marked);
    drawn = eri_as_count(drawn);
    const eri_counts t = {k, marked - k, drawn - k, (total - marked) - drawn + k};
    *table = t;
    return eri_is_count(total) && eri_is_count(marked) && eri_is_count(drawn) && total < 0x1p53 &&
           marked <= total && drawn <= total && k == k;
}

ER_INLINE er_t eri_hypergeom_tail(double k, double total, double marked, double drawn)
{
    eri_counts t;
    if (!eri_urn_table(ceil(eri_as_count(k)), total, marked, drawn, &t))
        return eri_undefined();
    if (!eri_counts_valid(t))
        return eri_certainty(t.a < 0 || t.d < 0);
    return eri_fisher_tail(t.a, t.b, t.c, t.d);
}

ER_INLINE er_t eri_hypergeom_pmf(double k, double total, double marked, double drawn)
{
    eri_counts t;
    if (!eri_urn_table(eri_as_count(k), total, marked, drawn, &t))
        return eri_undefined();
    /* Without this, a table that is the only one with its margins could fall short of 1. */
    if (!eri_counts_valid(t) || (t.a * t.d == 0 && t.b * t.c == 0))
        return eri_certainty(eri_counts_valid(t));
    const eri_dd log = eri_dd_sub(eri_log_margins(t), eri_log_factorials(t));
    return eri_at_most_one(eri_times_exp(eri_make(1, 0), log));
}

/* The most probable table: its first cell is floor((a + b + 1) (a + c + 1) / (total + 2)). */
ER_INLINE eri_counts eri_counts_mode(eri_counts t)
{
    const eri_dd product = eri_two_prod(t.a + t.b + 1, t.a + t.c + 1);
    const eri_dd quotient = eri_dd_div(product, eri_two_sum(t.a + t.b + t.c + t.d, 2));
    const double whole = floor(quotient.hi);
    return eri_counts_moved(t, whole - (whole == quotient.hi && quotient.lo < 0 ? 1 : 0) - t.a);
}

/* The sum over the tables past the mode whose eri_log_factorials reach `bound`. The search for the
   first of them strides out from `guess` steps past the mode, then bisects. */
ER_INLINE er_t eri_tail_beyond(eri_counts mode, double guess, eri_dd bound, eri_dd log_margins)
{
    const double last = fmin(mode.b, mode.c);
    double inside = 0, outside = last + 1, probe = fmin(guess, last), stride = 1;
    while (outside - inside > 1) {
        if (!(probe > inside && probe < outside))
            probe = inside + floor(0.5 * (outside - inside));
        if (eri_dd_sub(eri_log_factorials(eri_counts_moved(mode, probe)), bound).hi >= 0) {
            outside = probe;
            probe -= stride;
        } else {
            inside = probe;
            probe += stride;
        }
        stride *= 2;
    }
    if (outside > last)
        return eri_certainty(false);
    return eri_falling_tail(eri_counts_moved(mode, outside), log_margins);
}

ER_INLINE er_t eri_fisher_two_sided(double a, double b, double c, double d)
{
    const eri_counts t = eri_counts_of(a, b, c, d);
    if (!eri_counts_valid(t))
        return eri_undefined();
    eri_counts mode = eri_counts_mode(t);
    const eri_dd bound = eri_dd_add_d(eri_log_factorials(t), -ERI_FISHER_TIE);
    if (eri_dd_sub(eri_log_factorials(mode), bound).hi >= 0)
        return eri_certainty(true);
    const eri_dd log_margins = eri_log_margins(t);
    const double distance = fabs(t.a - mode.a);
    er_t sum = eri_certainty(false);
    ERI_KEEP_LOOP
    for (int side = 0; side < 2; side++) {
        sum = er_add(sum, eri_tail_beyond(mode, distance, bound, log_margins));
        mode = eri_counts_mirrored(mode);
    }
    return sum;
}

#endif
