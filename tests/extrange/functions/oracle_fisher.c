/* Fisher's test as a sum of hypergeometric probabilities. */
#include "oracle.h"

/* X counts the marked among `drawn` from `marked + plain`. */
struct urn {
    long marked, plain, drawn;
};

static void add_log_factorial(mpfr_ptr out, int sign, long n)
{
    LOCAL(term);
    mpfr_set_si(term, n + 1, NEAR);
    mpfr_lngamma(term, term, NEAR);
    mpfr_mul_si(term, term, sign, NEAR);
    mpfr_add(out, out, term, NEAR);
}

static void add_log_choose(mpfr_ptr out, int sign, long n, long k)
{
    add_log_factorial(out, sign, n);
    add_log_factorial(out, -sign, k);
    add_log_factorial(out, -sign, n - k);
}

static void probability(mpfr_ptr out, struct urn urn, long x)
{
    mpfr_set_zero(out, 1);
    if (x < 0 || x > urn.marked || x > urn.drawn || urn.drawn - x > urn.plain)
        return;
    add_log_choose(out, 1, urn.marked, x);
    add_log_choose(out, 1, urn.plain, urn.drawn - x);
    add_log_choose(out, -1, urn.marked + urn.plain, urn.drawn);
    mpfr_exp(out, out, NEAR);
}

/* Adds P(X >= x), from x past the mode. */
static void add_tail(mpfr_ptr out, struct urn urn, long x)
{
    LOCAL(term);
    probability(term, urn, x);
    for (; !mpfr_zero_p(term); x++) {
        mpfr_add(out, out, term, NEAR);
        if (mpfr_get_exp(term) < mpfr_get_exp(out) - 90)
            return;
        mpfr_mul_si(term, term, urn.marked - x, NEAR);
        mpfr_mul_si(term, term, urn.drawn - x, NEAR);
        mpfr_div_si(term, term, x + 1, NEAR);
        mpfr_div_si(term, term, urn.plain - urn.drawn + x + 1, NEAR);
    }
}

/* Adds the probabilities from x up that are at most `bound`; they fall from x on. */
static void add_tail_below(mpfr_ptr out, struct urn urn, long x, mpfr_srcptr bound)
{
    LOCAL(term);
    for (long high = urn.drawn + 1; x < high;) {
        const long middle = x + (high - x) / 2;
        probability(term, urn, middle);
        if (mpfr_lessequal_p(term, bound))
            high = middle;
        else
            x = middle + 1;
    }
    add_tail(out, urn, x);
}

static long mode_of(mpfr_ptr out, struct urn urn)
{
    mpfr_set_si(out, urn.drawn + 1, NEAR);
    mpfr_mul_si(out, out, urn.marked + 1, NEAR);
    mpfr_div_si(out, out, urn.marked + urn.plain + 2, NEAR);
    return mpfr_get_si(out, MPFR_RNDD);
}

void oracle_hypergeom_tail(mpfr_ptr out, long x, long total, long marked, long drawn)
{
    const struct urn urn = {marked, total - marked, drawn}, mirror = {urn.plain, marked, drawn};
    const long mode = mode_of(out, urn);
    mpfr_set_zero(out, 1);
    if (x > mode) {
        add_tail(out, urn, x);
    } else {
        add_tail(out, mirror, drawn - x + 1);
        mpfr_ui_sub(out, 1, out, NEAR);
    }
}

void oracle_hypergeom_pmf(mpfr_ptr out, long x, long total, long marked, long drawn)
{
    probability(out, (struct urn){marked, total - marked, drawn}, x);
}

void oracle_fisher(mpfr_ptr out, const long counts[4], bool two_sided)
{
    const long x = counts[0], drawn = x + counts[2];
    const struct urn urn = {x + counts[1], counts[2] + counts[3], drawn};
    if (!two_sided) {
        oracle_hypergeom_tail(out, x, urn.marked + urn.plain, urn.marked, drawn);
        return;
    }
    const struct urn mirror = {urn.plain, urn.marked, drawn};
    const long mode = mode_of(out, urn);
    LOCAL(bound);
    probability(bound, urn, x);
    mpfr_mul_d(bound, bound, 1 + 1e-7, NEAR);
    mpfr_set_zero(out, 1);
    add_tail_below(out, urn, mode, bound);
    add_tail_below(out, mirror, drawn - mode + 1, bound);
}
