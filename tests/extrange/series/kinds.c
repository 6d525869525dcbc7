#include "kinds.h"

#include <tests/support/tap.h>

#include <stdlib.h>
#include <string.h>

enum promise { POSITIVE, GENERAL, RIGHT_OR_NAN };

static const struct {
    double error, nan_share;
} limits[] = {[POSITIVE] = {1e-13, 0}, [GENERAL] = {1e-10, 0.005}, [RIGHT_OR_NAN] = {1e-10, 0.25}};

/* Uniform from low to high. With a `least` it is uniform in the logarithm of the size instead,
   which runs from that to the larger end, with each sign that the ends allow. With a `step` it is
   rounded to a multiple of that. */
struct range {
    double low, high, least, step;
};
#define FLAT(low, high) {low, high, 0, 0}
#define WITHIN(high) FLAT(-(high), high)
#define WHOLE(low, high) {low, high, 0, 1}
#define WIDE(least, high) {0, high, least, 0}
#define NEGATIVE(least, high) {-(high), 0, least, 0}
#define SIGNED(least, high) {-(high), high, least, 0}
#define STEPS(high, step) {-(high), high, 0, step}
#define TINY SIGNED(1e-300, 1e-10)
#define ONE FLAT(1, 1)
#define UNUSED FLAT(0, 0)
#define DEGREE WHOLE(-1000, -1)

/* What is done to the arguments once they are drawn. */
enum {
    FROM_ONE = 1,   /* x becomes 1 - x */
    WHOLE_GAPS = 2, /* b - a and c - a - b become whole */
    NUDGED = 4,     /* then a moves a little */
    JACOBI = 8,     /* b grows by the degree, as in a Jacobi polynomial */
    BIASED = 16,    /* the parameters move by a few last bits, which each term then rounds away */
    LEGENDRE = 32,  /* b becomes 1 - a */
    AT_ZERO = 64,   /* c becomes a + b + c, and x moves beside a zero near 1 */
    ORDERED = 128,  /* for x < 0, a and c are swapped if a is the larger */
};

/* For 1F1 the lower parameter is in c. */
struct kind {
    const char *name;
    enum promise promise;
    unsigned shape;
    size_t count;
    struct range a, b, c, x;
};

/* clang-format off */
static const struct kind kummer_kinds[] = {
    {"ordinary", POSITIVE, 0, 200, FLAT(0, 50), UNUSED, FLAT(0, 50), WITHIN(200)},
    {"every scale", POSITIVE, 0, 200, WIDE(1e-9, 1e6), UNUSED, WIDE(1e-9, 1e6), SIGNED(1e-9, 1e4)},
    {"whole x", POSITIVE, 0, 100, WIDE(1e-2, 1e4), UNUSED, WIDE(1e-2, 1e4), STEPS(2e3, 1)},
    {"biased", POSITIVE, BIASED, 100, WHOLE(1, 200), UNUSED, WHOLE(1, 200), STEPS(800, 1)},
    {"x near b", POSITIVE, 0, 10, WIDE(1e-30, 10), UNUSED, FLAT(9.9e5, 1e6), WHOLE(9.9e5, 1e6)},
    {"tiny", POSITIVE, 0, 100, WIDE(1e-320, 1), UNUSED, WIDE(1e-320, 1), SIGNED(1e-3, 2e3)},
    {"large x", POSITIVE, 0, 50, WIDE(1e-3, 300), UNUSED, WIDE(1e-3, 300), SIGNED(300, 1e6)},
    {"longest", POSITIVE, 0, 1, FLAT(5e5, 1e6), UNUSED, FLAT(0, 5e5), FLAT(5e5, 1e6)},
    {"to 10", GENERAL, 0, 200, WITHIN(10), UNUSED, WITHIN(10), WITHIN(50)},
    {"to 100, x to 1e15", GENERAL, 0, 200, WITHIN(100), UNUSED, WITHIN(100), SIGNED(0.1, 1e15)},
    {"to 100, halves", GENERAL, 0, 100, STEPS(100, 0.5), UNUSED, STEPS(100, 0.5),
     SIGNED(0.1, 1e15)},
    {"to 100, nearly whole", GENERAL, NUDGED, 100, STEPS(100, 1), UNUSED, STEPS(100, 0.5),
     SIGNED(10, 1e4)},
    {"to 1,000", GENERAL, 0, 60, WITHIN(1e3), UNUSED, WITHIN(1e3), WITHIN(1e3)},
    {"to 1,000, every scale", GENERAL, 0, 150, SIGNED(1e-3, 1e3), UNUSED, SIGNED(1e-3, 1e3),
     SIGNED(0.1, 1e3)},
    {"Laguerre", GENERAL, 0, 40, DEGREE, UNUSED, WIDE(0.1, 1e3), FLAT(0, 5e3)},
    {"polynomials", GENERAL, 0, 60, DEGREE, UNUSED, WITHIN(1e3), WITHIN(4e3)},
    {"polynomials, any x", GENERAL, 0, 60, DEGREE, UNUSED, WITHIN(1e3), SIGNED(1e-3, 1e15)},
    {"millions", GENERAL, 0, 20, FLAT(1e6, 5e6), UNUSED, FLAT(1e6, 5e6), WIDE(1, 1e4)},
    {"millions, b > a", GENERAL, 0, 20, FLAT(1e6, 3e6), UNUSED, FLAT(3e6, 5e6), FLAT(-1e4, 0)},
    {"millions, a > b", GENERAL, 0, 100, FLAT(3e6, 5e6), UNUSED, FLAT(1e6, 3e6), SIGNED(0.1, 100)},
    {"to 10,000", GENERAL, 0, 40, SIGNED(10, 1e4), UNUSED, SIGNED(10, 1e4), SIGNED(10, 1e4)},
    {"to 100", GENERAL, 0, 200, WITHIN(100), UNUSED, WITHIN(100), WITHIN(100)},
    {"positive to 1e7, x to 1e8", GENERAL, ORDERED, 30, WIDE(1, 1e7), UNUSED, WIDE(1, 1e7),
     SIGNED(1e3, 1e8)},
    {"positive from 1e-300, x to 1e8", GENERAL, 0, 10, WIDE(1e-300, 1e7), UNUSED,
     WIDE(1e-300, 1e7), WIDE(1e3, 1e8)},
    {"a to 1e6, b and x to 2e4", GENERAL, 0, 30, SIGNED(100, 1e6), UNUSED, SIGNED(0.1, 2e4),
     SIGNED(0.1, 2e4)},
    {"tiny a", GENERAL, 0, 30, TINY, UNUSED, SIGNED(0.1, 2e4), SIGNED(0.1, 2e4)},
    {"tiny b", GENERAL, 0, 30, SIGNED(0.1, 1e6), UNUSED, TINY, SIGNED(0.1, 2e4)},
    {"tiny b, whole a", GENERAL, 0, 40, STEPS(300, 1), UNUSED, TINY, WITHIN(1e3)},
    {"tiny b, a whole to 10,000", GENERAL, 0, 6, STEPS(1e4, 1), UNUSED, TINY, WITHIN(2e4)},
    {"beside a long polynomial", GENERAL, NUDGED, 6, WHOLE(-4e3, -600), UNUSED, WIDE(1e-3, 100),
     FLAT(4e3, 2e4)},
    {0},
};

static const struct kind gauss_kinds[] = {
    {"ordinary", POSITIVE, 0, 200, FLAT(0, 50), FLAT(0, 50), FLAT(0, 50), FLAT(0, 0.99)},
    {"every scale", POSITIVE, 0, 100, WIDE(1e-9, 1e4), WIDE(1e-9, 1e4), WIDE(1e-9, 1e4),
     FLAT(0, 0.99)},
    {"biased", POSITIVE, BIASED, 100, WHOLE(1, 60), WHOLE(1, 60), WHOLE(1, 60),
     {0.75, 0.98, 0, 1.0 / 64}},
    {"tiny", POSITIVE, 0, 100, WIDE(1e-320, 1), WIDE(1e-3, 1e3), WIDE(1e-320, 1), FLAT(0, 0.9)},
    {"longest", POSITIVE, 0, 1, FLAT(5e3, 1e4), FLAT(5e3, 1e4), FLAT(0, 5e3), FLAT(0.98, 0.99)},
    {"to 10", GENERAL, 0, 200, WITHIN(10), WITHIN(10), WITHIN(10), FLAT(-3, 1)},
    {"to 100, |x| < 1", GENERAL, 0, 100, WITHIN(100), WITHIN(100), WITHIN(100), WITHIN(1)},
    {"to 100, x to -1e4", GENERAL, 0, 100, WITHIN(100), WITHIN(100), WITHIN(100), NEGATIVE(1, 1e4)},
    {"to 100, x to -1e15", GENERAL, 0, 100, WITHIN(100), WITHIN(100), WITHIN(100),
     NEGATIVE(1, 1e15)},
    {"to 100, x near 1", GENERAL, FROM_ONE, 100, WITHIN(100), WITHIN(100), WITHIN(100),
     WIDE(1e-16, 0.1)},
    {"to 100, every scale", GENERAL, 0, 100, SIGNED(1e-6, 100), SIGNED(1e-6, 100),
     SIGNED(1e-6, 100), NEGATIVE(0.1, 1e15)},
    {"whole differences, x < -1", GENERAL, WHOLE_GAPS, 60, STEPS(100, 0.125), WITHIN(100),
     WITHIN(100), NEGATIVE(1, 1e15)},
    {"whole differences, x near 1", GENERAL, WHOLE_GAPS | FROM_ONE, 60, STEPS(100, 0.125),
     WITHIN(100), WITHIN(100), WIDE(1e-16, 0.5)},
    {"nearly whole differences, x < -1", GENERAL, WHOLE_GAPS | NUDGED, 60, STEPS(100, 0.25),
     WITHIN(100), WITHIN(100), NEGATIVE(1, 1e8)},
    {"nearly whole differences, x near 1", GENERAL, WHOLE_GAPS | NUDGED | FROM_ONE, 60,
     STEPS(10, 0.25), WITHIN(10), WITHIN(10), WIDE(1e-16, 0.5)},
    {"whole parameters", GENERAL, 0, 60, WHOLE(-100, 100), WHOLE(1, 100), WHOLE(1, 100),
     NEGATIVE(0.1, 1e8)},
    {"x = 1", GENERAL, 0, 50, WITHIN(100), WITHIN(100), WITHIN(100), FLAT(1, 1)},
    {"Jacobi", GENERAL, JACOBI, 30, DEGREE, WIDE(1, 100), WIDE(0.5, 100), FLAT(0, 1)},
    {"polynomials", GENERAL, 0, 60, DEGREE, WITHIN(1e3), WITHIN(1e3), FLAT(-2, 3)},
    {"polynomials, any x", GENERAL, 0, 60, DEGREE, WITHIN(1e3), WITHIN(1e3), SIGNED(1e-6, 1e15)},
    {"polynomials, whole parameters", GENERAL, 0, 30, DEGREE, STEPS(1e3, 1), WHOLE(1, 1e3),
     FLAT(-2, 3)},
    {"to 1,000", RIGHT_OR_NAN, 0, 100, SIGNED(0.1, 1e3), SIGNED(0.1, 1e3), SIGNED(0.1, 1e3),
     FLAT(-2, 0.9)},
    {"to 10, |x| < 1", GENERAL, 0, 200, WITHIN(10), FLAT(0, 10), FLAT(0, 10), WITHIN(1)},
    {"Legendre", GENERAL, LEGENDRE, 20, NEGATIVE(10, 1e5), UNUSED, ONE, FLAT(0, 1)},
    {"Legendre, x near 1", GENERAL, LEGENDRE | FROM_ONE, 10, NEGATIVE(10, 1e5), UNUSED, ONE,
     WIDE(1e-16, 0.1)},
    {"Legendre, x < 0", GENERAL, LEGENDRE, 10, NEGATIVE(10, 1e5), UNUSED, ONE,
     NEGATIVE(1e-6, 1e30)},
    {"b = 1, a to 1e6", GENERAL, FROM_ONE, 12, WIDE(100, 1e6), ONE, WIDE(0.1, 1e3),
     WIDE(1e-16, 1)},
    {"b = 1, c to 1e6", GENERAL, FROM_ONE, 40, FLAT(0, 5e5), ONE, FLAT(6e5, 1e6), WIDE(1e-16, 1)},
    {"b = 1, c < 1, x < 0", GENERAL, 0, 20, WIDE(400, 8e3), ONE, FLAT(-30, 1), NEGATIVE(0.01, 1e3)},
    {"b = 1, c < 1, a < 0", GENERAL, 0, 20, NEGATIVE(400, 8e3), ONE, FLAT(-30, 1), FLAT(0, 1)},
    {"to 100, x to -1e300", GENERAL, 0, 60, SIGNED(1e-3, 100), SIGNED(1e-3, 100),
     SIGNED(1e-3, 100), NEGATIVE(1, 1e300)},
    {"nearly whole, x to -1e300", GENERAL, NUDGED, 40, STEPS(5, 1), WITHIN(5), WHOLE(1, 5),
     NEGATIVE(1, 1e300)},
    {"tiny a, x to -1e300", GENERAL, 0, 20, TINY, SIGNED(0.01, 100), SIGNED(0.01, 100),
     NEGATIVE(1, 1e300)},
    {"all tiny, x to -1e300", GENERAL, 0, 20, SIGNED(1e-300, 100), SIGNED(1e-300, 100),
     SIGNED(1e-300, 100), NEGATIVE(1, 1e300)},
    {"tiny c", GENERAL, 0, 30, WITHIN(100), WITHIN(100), TINY, FLAT(-3, 0.8)},
    {"beside a zero near x = 1", GENERAL, AT_ZERO, 60, WITHIN(10), WITHIN(10), WITHIN(0.5), UNUSED},
    {0},
};
/* clang-format on */

static size_t count_of(const struct kind *kind)
{
    const char *const setting = getenv("CUONCE_LONG_TESTS");
    return kind->count * (setting && strcmp(setting, "1") == 0 ? 40 : 1);
}

static double draw(struct random *random, struct range range)
{
    if (range.least == 0) {
        const double x = random_uniform(random, range.low, range.high);
        return range.step == 0 ? x : range.step * round(x / range.step);
    }
    const double most = fmax(-range.low, range.high);
    const double size = exp(random_uniform(random, log(range.least), log(most)));
    return range.high == 0 || (range.low < 0 && random_below(random, 2)) ? -size : size;
}

/* Near x = 1, 2F1 is a constant plus a multiple of (1 - x)^(c - a - b). Returns the 1 - x at which
   those cancel, or NaN. */
static double distance_of_zero(double a, double b, double c)
{
    const double excess = c - a - b;
    const double constant = tgamma(excess) / (tgamma(c - a) * tgamma(c - b));
    return pow(-constant * tgamma(a) * tgamma(b) / tgamma(-excess), 1 / excess);
}

static void add_case(struct series_cases *cases, const struct kind *kind, struct random *random)
{
    double a, b, c, zero = 1e-10;
    do {
        a = draw(random, kind->a);
        b = draw(random, kind->b);
        c = draw(random, kind->c);
        if (kind->shape & WHOLE_GAPS) {
            b = a + round(b - a);
            c = a + b + round(c - a - b);
        }
        if (kind->shape & AT_ZERO) {
            c += a + b;
            zero = distance_of_zero(a, b, c);
        }
    } while ((c <= 0 && c == rint(c)) /* a pole */ || !(zero > 1e-14 && zero < 1e-5));
    const double x = kind->shape & AT_ZERO ? 1 - zero : draw(random, kind->x);
    if (kind->shape & LEGENDRE) {
        b = 1 - a;
        a = 1 - b; /* in case that was rounded */
    }
    if (kind->shape & NUDGED)
        a += draw(random, (struct range)SIGNED(1e-15, 0.1));
    if (kind->shape & JACOBI)
        b -= a;
    if (kind->shape & BIASED) {
        a += draw(random, (struct range)SIGNED(1e-15, 1e-12));
        c += draw(random, (struct range)SIGNED(1e-15, 1e-12));
    }
    const bool swap = (kind->promise == POSITIVE || kind->shape & ORDERED) && x < 0 && a > c;
    series_add_case(cases, swap ? c : a, b, swap ? a : c, kind->shape & FROM_ONE ? 1 - x : x);
}

void series_draw(struct series_cases *cases, bool gauss, struct random *random)
{
    cases->gauss = gauss;
    cases->count = 0;
    for (const struct kind *kind = gauss ? gauss_kinds : kummer_kinds; kind->name; kind++)
        for (size_t left = count_of(kind); left > 0; left--)
            add_case(cases, kind, random);
}

const char *series_kind_of(const struct series_cases *cases, size_t index)
{
    const struct kind *kind = cases->gauss ? gauss_kinds : kummer_kinds;
    for (; index >= count_of(kind); kind++)
        index -= count_of(kind);
    return kind->name;
}

void series_judge_kinds(const struct series_cases *cases, const char *way, const er_t *results,
                        const er_t *right)
{
    size_t i = 0;
    for (const struct kind *kind = cases->gauss ? gauss_kinds : kummer_kinds; kind->name; kind++) {
        const size_t count = count_of(kind);
        double worst = 0;
        size_t nans = 0, wrong = 0;
        for (const size_t end = i + count; i < end; i++) {
            const double error = series_relative_error(results[i], right[i]);
            const bool missing = er_isnan(results[i]) || er_isnan(right[i]);
            worst = fmax(worst, error);
            if (missing ? nans++ < 3 && kind->promise != RIGHT_OR_NAN
                        : !(error <= limits[kind->promise].error) && wrong++ < 3)
                series_note_case(cases, i, results[i], error);
        }
        const double share = (double)nans / (double)count;
        tap_ok(wrong == 0 && (nans == 0 || share < limits[kind->promise].nan_share),
               "%s, %s: worst %.2g, %zu of %zu NaN", way, kind->name, worst, nans, count);
    }
}
