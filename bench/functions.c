/* The normal tail's inverse and the Bessel functions beside GSL's, on one core and on the same
   arguments, where a double holds the result. */
#include "measure.h"
#include "require.h"

#include "tests/support/random.h"

#include <extrange.h>

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_sf_bessel.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1 << 14, REPEATS = 41 };

static double order[COUNT], x[COUNT], ours[COUNT], theirs[COUNT];

/* Each side takes doubles and gives doubles, so the conversions count against libextrange. */
#define LOOP(name, out, call)           \
    static void name(void)              \
    {                                   \
        for (int i = 0; i < COUNT; i++) \
            (out)[i] = call;            \
    }
LOOP(our_inverse, ours, er_normal_tail_inverse(er_from_double(x[i])))
LOOP(our_i, ours, er_to_double(er_bessel_i(order[i], x[i])))
LOOP(our_k, ours, er_to_double(er_bessel_k(order[i], x[i])))
LOOP(their_inverse, theirs, gsl_cdf_ugaussian_Qinv(x[i]))
LOOP(their_i, theirs, gsl_sf_bessel_Inu(order[i], x[i]))
LOOP(their_k, theirs, gsl_sf_bessel_Knu(order[i], x[i]))
LOOP(their_whole_i, theirs, gsl_sf_bessel_In((int)order[i], x[i]))
LOOP(their_whole_k, theirs, gsl_sf_bessel_Kn((int)order[i], x[i]))

static void compare(const char *name, void (*our_loop)(void), void (*their_loop)(void))
{
    double our_times[REPEATS], their_times[REPEATS];
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const double start = bench_now();
        our_loop();
        const double middle = bench_now();
        their_loop();
        their_times[repeat] = bench_now() - middle;
        our_times[repeat] = middle - start;
    }
    /* GSL's I is off by about 1e-8 in places. */
    for (int i = 0; i < COUNT; i++)
        require(fabs(ours[i] / theirs[i] - 1) < 1e-6, "GSL's values differ");
    const double our_ns = bench_median(our_times, REPEATS) * 1e9 / (double)COUNT;
    const double their_ns = bench_median(their_times, REPEATS) * 1e9 / (double)COUNT;
    printf("  %-46s %7.1f %7.1f %7.2f\n", name, our_ns, their_ns, our_ns / their_ns);
}

static void bessel(struct random *random, bool whole, double most_order, double most_x)
{
    for (int i = 0; i < COUNT; i++)
        do {
            const double drawn = random_uniform(random, 0, most_order);
            order[i] = whole ? rint(drawn) : drawn;
            x[i] = random_uniform(random, 0, most_x);
        } while (llabs(er_bessel_k(order[i], x[i]).exp) > 900);
    for (int second = 0; second <= 1; second++) {
        char name[64];
        snprintf(name, sizeof name, "Bessel %c, %s orders to %g, x to %g", "IK"[second],
                 whole ? "whole" : "real", most_order, most_x);
        if (second)
            compare(name, our_k, whole ? their_whole_k : their_k);
        else
            compare(name, our_i, whole ? their_whole_i : their_i);
    }
}

int main(void)
{
    struct random random = random_seeded();
    gsl_set_error_handler_off();
    printf("One core (%s), %d values, median of %d:\n", er_backend(), COUNT, REPEATS);
    printf("  %-46s %7s %7s %7s\n", "", "ns", "GSL's", "ratio");
    for (int i = 0; i < COUNT; i++)
        x[i] = random_uniform(&random, DBL_MIN, 1);
    compare("normal tail's inverse, p even in (0, 1)", our_inverse, their_inverse);
    for (int i = 0; i < COUNT; i++)
        x[i] = pow(10, random_uniform(&random, -300, 0));
    compare("normal tail's inverse, log p even to 1e-300", our_inverse, their_inverse);
    bessel(&random, false, 100, 100);
    bessel(&random, false, 100, 600);
    bessel(&random, false, 100, 2);
    bessel(&random, false, 10, 30);
    bessel(&random, false, 2, 5);
    bessel(&random, true, 100, 100);
    bessel(&random, true, 10, 30);
    return EXIT_SUCCESS;
}
