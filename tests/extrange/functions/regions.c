#include "regions.h"

#include <stdlib.h>

static bool one_in(struct random *random, uint64_t n)
{
    return random_below(random, n) == 0;
}

static double either_sign(struct random *random, double x)
{
    return one_in(random, 2) ? -x : x;
}

/* Uniform in the logarithm, with every bit of the fraction random. */
static double spread(struct random *random, double low, double high)
{
    const double rough = exp2(random_uniform(random, log2(low), log2(high)));
    return fmin(fmax(rough * random_uniform(random, 0.999, 1), low), high);
}

/* A shape parameter. Some are whole or half numbers, and some lie just under a power of two, where
   adding an integer rounds. */
static double shape(struct random *random, double low, double high)
{
    const double x = spread(random, low, high);
    if (x > 4 && one_in(random, 8))
        return fmax(exp2(floor(log2(x))) - random_uniform(random, 0, sqrt(x)), low);
    return x > 1 && x < 0x1p52 && one_in(random, 8) ? floor(2 * x) / 2 : x;
}

/* A distance from the mean in standard deviations: the middle, the shoulders or the tails. */
static double deviations(struct random *random)
{
    return either_sign(random, one_in(random, 2) ? random_uniform(random, 0, 3)
                                                 : spread(random, 1e-3, 300));
}

static struct arguments doubles(double a, double b, double c, double d)
{
    return (struct arguments){
        {er_from_double(a), er_from_double(b), er_from_double(c), er_from_double(d)}};
}

/* A size in [low, high], with either sign. */
static struct arguments real(struct random *random, double low, double high)
{
    return doubles(either_sign(random, spread(random, low, high)), 0, 0, 0);
}

/* Near 1, or with an exponent of a size in [low, high]. */
static struct arguments wide(struct random *random, double low, double high)
{
    if (one_in(random, 3))
        return doubles(1 + either_sign(random, spread(random, 0x1p-52, 0.6)), 0, 0, 0);
    const int64_t exponent = (int64_t)either_sign(random, spread(random, low, high));
    const int64_t low_bits = llabs(exponent) > 1000 ? (int64_t)random_below(random, 64) : 0;
    return (struct arguments){{{random_uniform(random, 1, 2), exponent - low_bits}}};
}

/* Of a size from 2^-high to 2^high, and above -1; some are beside -1. */
static struct arguments increment(struct random *random, double low, double high)
{
    if (one_in(random, 8))
        return doubles(spread(random, 0x1p-53, 1) - 1, 0, 0, 0);
    struct arguments drawn = wide(random, low, high);
    if (one_in(random, 2) && er_lt(drawn.at[0], er_from_double(1)))
        drawn.at[0] = er_neg(drawn.at[0]);
    return drawn;
}

/* The size of the result's exponent is in [low, high]. */
static struct arguments power(struct random *random, double low, double high)
{
    struct arguments drawn = wide(random, 0.1, one_in(random, 2) ? 2 : 0x1p58);
    const er_t x = drawn.at[0];
    const double log_x = llabs(x.exp) < 2 ? log2(er_to_double(x)) : (double)x.exp + log2(x.frac);
    drawn.at[1] = er_from_double(either_sign(random, spread(random, low, high)) / log_x);
    return drawn;
}

/* Half of these lie near an integer, where the negative ones have poles. */
static struct arguments gamma_argument(struct random *random, double low, double high)
{
    double x = either_sign(random, spread(random, low, high));
    if (one_in(random, 2))
        x = rint(x) + either_sign(random, spread(random, 1e-15, 0.5));
    return doubles(x == rint(x) ? fabs(x) : x, 0, 0, 0);
}

static struct arguments subset(struct random *random, double low, double high)
{
    const double n = spread(random, low, high);
    const double k = one_in(random, 2) ? random_uniform(random, 0, n) : spread(random, low, n);
    return one_in(random, 4) ? doubles(rint(n), rint(k), 0, 0) : doubles(n, k, 0, 0);
}

static struct arguments signed_subset(struct random *random, double low, double high)
{
    const double n = either_sign(random, spread(random, low, high));
    const double k = either_sign(random, spread(random, low, high));
    return doubles(n == rint(n) ? fabs(n) : n, one_in(random, 4) ? rint(fabs(k)) : k, 0, 0);
}

static struct arguments two_shapes(struct random *random, double low, double high)
{
    const double a = shape(random, low, high);
    return doubles(a, shape(random, low, high), 0, 0);
}

/* An order up to `high`, and x up to 100 times that. Some orders are at or beside a multiple of
   1/2, where K's series changes its base, and some x are where the exponent of I changes sign. */
static struct arguments bessel_point(struct random *random, double low, double high)
{
    double order = spread(random, low, high);
    if (one_in(random, 4))
        order = fabs(rint(2 * order) / 2 -
                     (one_in(random, 2) ? 0 : either_sign(random, spread(random, 1e-16, 0.1))));
    if (order > 0 && one_in(random, 4))
        return doubles(order, 0.6627434193491816 * order * (1 + deviations(random) / (order + 400)),
                       0, 0);
    return doubles(order, spread(random, low, 100 * high), 0, 0);
}

/* sqrt(order^2 + x^2), which decides the method, is even in [low, high]. Some orders are small. */
static struct arguments bessel_ring(struct random *random, double low, double high)
{
    const double r = random_uniform(random, low, high);
    const double share = one_in(random, 2) ? spread(random, 1e-3, 1) : random_uniform(random, 0, 1);
    return doubles(r * share, r * sqrt(1 - share * share), 0, 0);
}

static struct arguments bessel_tiny_x(struct random *random, double low, double high)
{
    const double order =
        one_in(random, 2) ? random_uniform(random, 0, 3) : shape(random, 1e-6, 1e6);
    return doubles(order, spread(random, low, high), 0, 0);
}

static double gamma_statistic(struct random *random, double a)
{
    if (one_in(random, 8))
        return one_in(random, 2) ? spread(random, 1e-320, 1e308) : spread(random, 1e-3, 1e18);
    const double x = a + 1 + deviations(random) * sqrt(a + 1);
    return x > 0 ? x : (a + 1) * spread(random, 1e-6, 1);
}

static struct arguments gamma_point(struct random *random, double low, double high)
{
    const double a = shape(random, low, high);
    return doubles(a, gamma_statistic(random, a), 0, 0);
}

static struct arguments chisq_point(struct random *random, double low, double high)
{
    const double df = shape(random, low, high);
    return doubles(fmin(2 * gamma_statistic(random, df / 2), DBL_MAX), df, 0, 0);
}

/* The oracle is too slow for the middle of a beta distribution with two larger shapes. */
#define LARGEST_MIDDLE 1e10

static struct arguments beta_point(struct random *random, double low, double high)
{
    const double a = shape(random, low, high);
    const double b = shape(random, one_in(random, 2) ? low : fmax(low, 0.1), high);
    const double middle = (a + 1) / (a + b + 2);
    double x =
        middle + deviations(random) * sqrt(middle) * sqrt((b + 1) / (a + b + 2) / (a + b + 3));
    if (!(x > 0 && x < 1) || fmin(a, b) > LARGEST_MIDDLE || one_in(random, 8)) {
        x = spread(random, one_in(random, 4) ? 1e-320 : 0x1p-53, 0.99);
        x = x >= 0x1p-53 && one_in(random, 2) ? 1 - x : x;
    }
    return one_in(random, 2) || 1 - x == 1 ? doubles(a, b, x, 0) : doubles(b, a, 1 - x, 0);
}

static struct arguments student_point(struct random *random, double low, double high)
{
    const double t = one_in(random, 4)   ? spread(random, 1e-3, 1e9)
                     : one_in(random, 8) ? spread(random, 1e-320, 1e308)
                                         : deviations(random);
    return doubles(t, shape(random, low, high), 0, 0);
}

static struct arguments f_point(struct random *random, double low, double high)
{
    const double one = shape(random, low, high);
    const double other = shape(random, one_in(random, 2) ? low : fmax(low, 0.1), high);
    double f = exp(deviations(random) * fmin(sqrt(2 / one + 2 / other), 2));
    if (fmin(one, other) > LARGEST_MIDDLE || one_in(random, 8))
        f = one_in(random, 2) ? spread(random, 1e-320, 1e308) : spread(random, 1e-9, 1e9);
    return one_in(random, 2) ? doubles(f, one, other, 0) : doubles(f, other, one, 0);
}

/* One df is infinite. */
static struct arguments f_limit(struct random *random, double low, double high)
{
    const double df = shape(random, low, high);
    const double ratio = fmin(fmax(2 * gamma_statistic(random, df / 2) / df, 1e-300), 1e300);
    return one_in(random, 2) ? doubles(ratio, df, HUGE_VAL, 0)
                             : doubles(1 / ratio, HUGE_VAL, df, 0);
}

/* A count from 1 to `most`, mostly within some deviations of the mean. */
static double count_near(struct random *random, double mean, double variance, double most)
{
    const double k = variance > LARGEST_MIDDLE || one_in(random, 8)
                         ? spread(random, 1, most)
                         : mean + deviations(random) * sqrt(variance + 1);
    return fmin(fmax(rint(k), 1), most);
}

static struct arguments binomial_point(struct random *random, double low, double high)
{
    const double n = rint(spread(random, low, high));
    double p = spread(random, one_in(random, 8) ? 1e-320 : 0.01 / n, 0.99);
    p = p >= 0x1p-53 && one_in(random, 3) ? 1 - p : p;
    return doubles(count_near(random, n * p, n * p * (1 - p), n), n, p, 0);
}

static struct arguments poisson_point(struct random *random, double low, double high)
{
    const double k = rint(spread(random, low, high));
    return doubles(k, gamma_statistic(random, k), 0, 0);
}

/* k may lie outside the values that X can take. At most 1e8 are drawn, for the oracle's sake. */
static struct arguments urn_point(struct random *random, double low, double high)
{
    const double total = rint(spread(random, low, high)), most = fmin(total, 1e8);
    const double some = rint(spread(random, 1, total));
    const double marked = one_in(random, 3) ? total - some : some, p = marked / total;
    const double drawn =
        rint(one_in(random, 3) ? random_uniform(random, 0, most) : spread(random, 1, most));
    const double variance = drawn * p * (1 - p) * (1 - drawn / total);
    return doubles(count_near(random, drawn * p, variance, fmin(marked, drawn) + 1), total, marked,
                   drawn);
}

/* Independent counts, or a table near its expectation; some are symmetric, and so have ties. */
static struct arguments table(struct random *random, double low, double high)
{
    double n[4];
    const double least = one_in(random, 3) ? fmax(low, high / 100) : low;
    for (int k = 0; k < 4; k++)
        n[k] = floor(spread(random, least, high));
    if (!one_in(random, 4)) {
        const double mean = n[1] * n[2] / (n[3] + 1);
        const double scale =
            sqrt(1 / (mean + 1) + 1 / (n[1] + 1) + 1 / (n[2] + 1) + 1 / (n[3] + 1));
        n[0] = floor(fmin(mean * exp(fmin(deviations(random) * scale, 40)), high));
    }
    if (one_in(random, 8)) {
        n[1] = floor(fmin(fabs(n[0] + deviations(random) * sqrt(n[0])), high));
        return doubles(n[0], n[1], n[1], n[0]);
    }
    return doubles(n[0], n[1], n[2], n[3]);
}

/* Near 1/2, near 1, or with an exponent of a size in [low, high]. */
static struct arguments probability(struct random *random, double low, double high)
{
    if (one_in(random, 4))
        return doubles(0.5 + either_sign(random, spread(random, 0x1p-53, 0.49)), 0, 0, 0);
    if (one_in(random, 4))
        return doubles(1 - spread(random, 0x1p-53, 0.5), 0, 0, 0);
    const double size = spread(random, low, one_in(random, 2) ? 8 : high);
    return (struct arguments){{{random_uniform(random, 1, 2), -(int64_t)size}}};
}

/* The regions of a function with shape parameters. */
#define SHAPES(function, draw, samples)                                             \
    {function, PROMISED, "shapes 1e-3 to 100", draw, 1e-3, 100, samples},           \
        {function, PROMISED, "shapes 10 to 1e6", draw, 10, 1e6, (samples) / 4},     \
        {function, PROMISED, "shapes 1e-9 to 1e6", draw, 1e-9, 1e6, (samples) / 2}, \
        {function, PROMISED, "tiny shapes", draw, 1e-322, 1e6, (samples) / 40},     \
        {function, ORDINARY, "shapes 1e6 to 1e8", draw, 1e6, 1e8, (samples) / 40},  \
        {function, ELSEWHERE, "shapes 1 to 1e30", draw, 1, 1e30, (samples) / 20},   \
        {function, ELSEWHERE, "any shapes", draw, 1e-322, 1e308, (samples) / 40}

#define BESSEL(function)                                                                \
    {function, PROMISED, "order and x to 4", bessel_ring, 0, 4, 100},                   \
        {function, PROMISED, "order and x to 50", bessel_ring, 4, 50, 150},             \
        {function, PROMISED, "orders to 1e6, x to 1e8", bessel_point, 1e-3, 1e6, 150},  \
        {function, PROMISED, "tiny x", bessel_tiny_x, 1e-323, 1e-3, 20},                \
        {function, ORDINARY, "orders to 1e17, x to 1e19", bessel_point, 1e6, 1e17, 20}, \
        {function, ELSEWHERE, "orders to 1e30", bessel_point, 1e16, 1e30, 20}

#define TABLES(function)                                            \
    {function, PROMISED, "counts to 100", table, 0.5, 100, 150},    \
        {function, PROMISED, "counts to 1e7", table, 0.5, 1e7, 60}, \
        {function, ORDINARY, "counts 1e7 to 1e8", table, 1e7, 1e8, 6}

const struct region regions[] = {
    {FN_exp, ONE_ULP, "|x| to 1000", real, 1e-3, 1000, 2000},
    {FN_exp, ONE_ULP, "any x", real, 1e-20, 1e19, 2000},
    {FN_log, ONE_ULP, "any x", wide, 0.1, 0x1p58, 4000},
    {FN_log10, ONE_ULP, "any x", wide, 0.1, 0x1p58, 4000},
    {FN_log1p, PROMISED, "exponents to 100", increment, 0.1, 100, 1000},
    {FN_log1p, PROMISED, "any x", increment, 0.1, 0x1p58, 500},
    {FN_expm1, PROMISED, "|x| to 1000", real, 1e-3, 1000, 1000},
    {FN_expm1, PROMISED, "|x| to 1e19", real, 1e-20, 1e19, 500},
    {FN_expm1, PROMISED, "any x above -1", increment, 0.1, 0x1p58, 500},
    {FN_pow, ONE_ULP, "exponents to 2^50", power, 1e-3, 0x1p50, 3000},
    {FN_pow, ONE_ULP, "exponents near 2^50", power, 0x1p49, 0x1p50, 1000},
    {FN_pow, PROMISED, "exponents from 2^50", power, 0x1p50, 0x1p61, 1000},
    {FN_gamma, PROMISED, "|x| to 200", gamma_argument, 0.01, 200, 1000},
    {FN_gamma, PROMISED, "|x| to 1e17", gamma_argument, 1, 1e17, 1000},
    {FN_gamma, PROMISED, "tiny x", real, 1e-322, 1, 50},
    {FN_choose, PROMISED, "0 <= k <= n <= 1e6", subset, 0.01, 1e6, 800},
    {FN_choose, PROMISED, "either sign, to 1e6", signed_subset, 1e-3, 1e6, 400},
    {FN_choose, ORDINARY, "0 <= k <= n <= 1e18", subset, 1, 1e18, 200},
    {FN_choose, ORDINARY, "any 0 <= k <= n", subset, 1e-300, 1e308, 20},
    {FN_choose, ELSEWHERE, "either sign, to 1e30", signed_subset, 1e-3, 1e30, 200},
    {FN_beta, PROMISED, "a, b to 1e6", two_shapes, 1e-3, 1e6, 500},
    {FN_beta, PROMISED, "tiny a or b", two_shapes, 1e-323, 1e6, 100},
    {FN_beta, ORDINARY, "a, b to 1e19", two_shapes, 1, 1e19, 100},
    {FN_beta, ORDINARY, "any a, b", two_shapes, 1e-323, 1e308, 20},
    BESSEL(FN_bessel_i),
    BESSEL(FN_bessel_k),
    SHAPES(FN_gamma_p, gamma_point, 800),
    SHAPES(FN_gamma_q, gamma_point, 800),
    SHAPES(FN_beta_inc, beta_point, 480),
    SHAPES(FN_beta_inc_complement, beta_point, 480),
    {FN_normal_tail, PROMISED, "|z| to 40", real, 0.01, 40, 1000},
    {FN_normal_tail, PROMISED, "any z", real, 1e-10, 1e10, 1000},
    SHAPES(FN_chisq_tail, chisq_point, 400),
    SHAPES(FN_student_tail, student_point, 400),
    SHAPES(FN_f_tail, f_point, 400),
    {FN_f_tail, PROMISED, "one df infinite", f_limit, 1e-3, 1e6, 200},
    {FN_binomial_tail, PROMISED, "n to 1e6", binomial_point, 1, 1e6, 400},
    {FN_binomial_tail, ORDINARY, "n from 1e6 to 1e15", binomial_point, 1e6, 1e15, 40},
    {FN_binomial_tail, ELSEWHERE, "n from 1e15 to 1e30", binomial_point, 1e15, 1e30, 40},
    {FN_poisson_tail, PROMISED, "k to 1e6", poisson_point, 1, 1e6, 300},
    {FN_poisson_tail, ELSEWHERE, "k from 1e6 to 1e30", poisson_point, 1e6, 1e30, 20},
    {FN_hypergeom_tail, PROMISED, "totals to 100", urn_point, 1, 100, 150},
    {FN_hypergeom_tail, PROMISED, "totals to 1e7", urn_point, 100, 1e7, 100},
    {FN_hypergeom_tail, ORDINARY, "totals from 1e7 to 9e15", urn_point, 1e7, 9e15, 30},
    {FN_binomial_pmf, PROMISED, "n to 1e6", binomial_point, 1, 1e6, 400},
    {FN_binomial_pmf, ORDINARY, "n from 1e6 to 1e15", binomial_point, 1e6, 1e15, 100},
    {FN_binomial_pmf, ELSEWHERE, "n from 1e15 to 1e30", binomial_point, 1e15, 1e30, 100},
    {FN_poisson_pmf, PROMISED, "k to 1e6", poisson_point, 1, 1e6, 400},
    {FN_poisson_pmf, ORDINARY, "k from 1e6 to 1e30", poisson_point, 1e6, 1e30, 100},
    {FN_hypergeom_pmf, PROMISED, "totals to 100", urn_point, 1, 100, 150},
    {FN_hypergeom_pmf, PROMISED, "totals to 1e7", urn_point, 100, 1e7, 150},
    {FN_hypergeom_pmf, ORDINARY, "totals from 1e7 to 9e15", urn_point, 1e7, 9e15, 50},
    TABLES(FN_fisher_tail),
    TABLES(FN_fisher_two_sided),
    {FN_normal_tail_inverse, PROMISED, "any p", probability, 1, 0x1p59, 500},
    {FN_normal_tail_inverse, PROMISED, "p from 2^-2000", probability, 1, 2000, 300},
};
const size_t region_count = sizeof regions / sizeof *regions;
