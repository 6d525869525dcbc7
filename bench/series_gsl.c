/* 1F1 and 2F1 outside their regions on one core, beside GSL. Only arguments for which a double
   holds the result, and GSL reports no error, are timed. */
#include <bench/measure.h>
#include <bench/require.h>
#include <extrange.h>
#include <tests/support/random.h>

#include <gsl/gsl_errno.h>
#include <gsl/gsl_sf_hyperg.h>
#include <stdio.h>

enum { COUNT = 4096, REPEATS = 21 };

/* The ends of a, b, c and x: 2F1(a, b; c; x) if `gauss`, else 1F1(a; c; x). */
static const struct range {
    const char *name;
    bool gauss;
    double low[4], high[4];
} ranges[] = {
    {"2F1, parameters in (0, 10), -1 < x < 0", true, {0, 0, 0, -1}, {10, 10, 10, 0}},
    {"2F1, parameters in (0, 50), -1 < x < 0", true, {0, 0, 0, -1}, {50, 50, 50, 0}},
    {"2F1, -10 < a < 0, b and c in (0, 10), 0 < x < 0.9", true, {-10, 0, 0, 0}, {0, 10, 10, 0.9}},
    {"2F1, -10 < a < 0, b and c in (0, 10), |x| < 1", true, {-10, 0, 0, -1}, {0, 10, 10, 1}},
    {"1F1, |a| and |x| to 100, b in (0, 100)", false, {-100, 0, 0, -100}, {100, 0, 100, 100}},
    {"1F1, |a|, |b| and |x| to 100", false, {-100, 0, -100, -100}, {100, 0, 100, 100}},
};

static double arguments[COUNT][4], ours[COUNT], theirs[COUNT];

static double by_library(bool gauss, const double *at)
{
    return er_to_double(gauss ? er_hyp2f1(at[0], at[1], at[2], at[3])
                              : er_hyp1f1(at[0], at[2], at[3]));
}

/* NaN where GSL reports an error. */
static double by_gsl(bool gauss, const double *at)
{
    gsl_sf_result result;
    const int status = gauss ? gsl_sf_hyperg_2F1_e(at[0], at[1], at[2], at[3], &result)
                             : gsl_sf_hyperg_1F1_e(at[0], at[2], at[3], &result);
    return status == GSL_SUCCESS ? result.val : (double)NAN;
}

static void draw(struct random *random, const struct range *range, double *at)
{
    double value;
    do {
        for (int i = 0; i < 4; i++)
            at[i] = random_uniform(random, range->low[i], range->high[i]);
        value = by_library(range->gauss, at);
        require(value == value, "a result is NaN");
    } while (!isnormal(value) || isnan(by_gsl(range->gauss, at)));
}

static double seconds(double (*function)(bool, const double *), bool gauss, double *out)
{
    const double start = bench_now();
    for (int i = 0; i < COUNT; i++)
        out[i] = function(gauss, arguments[i]);
    return bench_now() - start;
}

static void measure(struct random *random, const struct range *range)
{
    for (int i = 0; i < COUNT; i++)
        draw(random, range, arguments[i]);
    double our_times[REPEATS], their_times[REPEATS];
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        our_times[repeat] = seconds(by_library, range->gauss, ours);
        their_times[repeat] = seconds(by_gsl, range->gauss, theirs);
    }
    int differing = 0;
    for (int i = 0; i < COUNT; i++)
        differing += !(fabs(theirs[i] / ours[i] - 1) <= 1e-10);
    const double our_ns = bench_median(our_times, REPEATS) * 1e9 / (double)COUNT;
    const double their_ns = bench_median(their_times, REPEATS) * 1e9 / (double)COUNT;
    printf("  %-52s %5.0f ns, GSL %5.0f ns, ratio %.2f; %.1f%% differ by over 1e-10\n", range->name,
           our_ns, their_ns, our_ns / their_ns, 100.0 * differing / (double)COUNT);
}

int main(void)
{
    struct random random = random_seeded();
    gsl_set_error_handler_off();
    printf("One call on %s, and its time over GSL's\n", er_backend());
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        measure(&random, &ranges[i]);
    return 0;
}
