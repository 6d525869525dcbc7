/* Parsing and formatting 17 digits, beside MPFR. Its side is mpfr_strtofr and mpfr_get_str, which
   is faster than mpfr_snprintf and does less than er_format: it writes no point and no exponent. */
#include <bench/measure.h>
#include <extrange/arrays.h>
#include <extrange/text.h>
#include <tests/extrange/operands.h>
#include <tests/extrange/oracle.h>

#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 4096, REPEATS = 15, DIGITS = 17 };
enum job { PARSE, MPFR_PARSE, FORMAT, MPFR_FORMAT, SHORTEST, JOBS };

static er_t values[COUNT];
static mpfr_t peers[COUNT];
static char texts[COUNT][ER_FORMAT_SIZE];

static double nanoseconds(int job)
{
    char text[ER_FORMAT_SIZE];
    mpfr_exp_t exponent;
    const double start = bench_now();
    for (int i = 0; i < COUNT; i++) {
        if (job == PARSE)
            values[i] = er_parse(texts[i], NULL);
        else if (job == MPFR_PARSE)
            mpfr_strtofr(peers[i], texts[i], NULL, 10, MPFR_RNDN);
        else if (job == MPFR_FORMAT)
            mpfr_get_str(text, &exponent, 10, DIGITS, peers[i], MPFR_RNDN);
        else
            er_format(text, sizeof text, values[i], job == FORMAT ? DIGITS : 0);
    }
    return (bench_now() - start) * 1e9 / (double)COUNT;
}

static void measure(struct random *random, double decimal_reach)
{
    for (int i = 0; i < COUNT; i++) {
        const er_t x = {random_uniform(random, 1, 2),
                        random_within(random, (int64_t)(decimal_reach * M_LN10 / M_LN2))};
        er_format(texts[i], sizeof texts[i], x, DIGITS);
    }
    double samples[JOBS][REPEATS], ns[JOBS];
    for (int repeat = 0; repeat < REPEATS; repeat++)
        for (int job = 0; job < JOBS; job++)
            samples[job][repeat] = nanoseconds(job);
    for (int job = 0; job < JOBS; job++)
        ns[job] = bench_median(samples[job], REPEATS);
    for (int i = 0; i < COUNT; i++) {
        if (!same_bits(values[i], oracle_get(peers[i]))) {
            fprintf(stderr, "er_parse and MPFR differ on %s\n", texts[i]);
            exit(1);
        }
    }
    printf("Decimal exponents to %g, ns: parse %.0f (MPFR %.0f), format %.0f (MPFR %.0f), "
           "shortest %.0f\n",
           decimal_reach, ns[PARSE], ns[MPFR_PARSE], ns[FORMAT], ns[MPFR_FORMAT], ns[SHORTEST]);
    bench_print("er_parse against MPFR", ns[MPFR_PARSE] / ns[PARSE]);
    bench_print("er_format against MPFR", ns[MPFR_FORMAT] / ns[FORMAT]);
}

static int compare_doubles(const void *a, const void *b)
{
    const double *const x = a, *const y = b;
    return (*x > *y) - (*x < *y);
}

/* A million p-values, beside the same work on doubles by the C library. */
static void measure_column(struct random *random)
{
    enum { ROWS = 1000000, WIDTH = ER_FORMAT_WIDTH(DIGITS) };
    static char fields[ROWS][WIDTH];
    static er_t p[ROWS];
    static double plain[ROWS];
    static size_t order[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        snprintf(fields[i], WIDTH, "%.6e", exp(random_uniform(random, -700, 0)));
    double times[7] = {bench_now()};
    for (size_t i = 0; i < ROWS; i++)
        plain[i] = strtod(fields[i], NULL);
    times[1] = bench_now();
    bool done = er_array_read(p, NULL, *fields, WIDTH, ROWS) == CUONCE_OK;
    times[2] = bench_now();
    qsort(plain, ROWS, sizeof *plain, compare_doubles);
    times[3] = bench_now();
    done &= er_array_argsort(order, p, ROWS) == CUONCE_OK;
    times[4] = bench_now();
    for (size_t i = 0; i < ROWS; i++)
        snprintf(fields[i], WIDTH, "%.*e", DIGITS - 1, plain[i]);
    times[5] = bench_now();
    done &= er_array_format(*fields, WIDTH, p, DIGITS, ROWS) == CUONCE_OK;
    times[6] = bench_now();
    for (size_t i = 0; done && i < ROWS; i++)
        done = strtod(fields[order[i]], NULL) == plain[i];
    if (!done) {
        fprintf(stderr, "the column differs from the doubles: %s\n", cuonce_error_message());
        exit(1);
    }
    printf("A column of %d, ms: read %.0f, sort %.0f, format %.0f\n", ROWS,
           1e3 * (times[2] - times[1]), 1e3 * (times[4] - times[3]), 1e3 * (times[6] - times[5]));
    bench_print("er_array_read against strtod", (times[1] - times[0]) / (times[2] - times[1]));
    bench_print("er_array_argsort against qsort of doubles",
                (times[3] - times[2]) / (times[4] - times[3]));
    bench_print("er_array_format against snprintf", (times[5] - times[4]) / (times[6] - times[5]));
}

int main(void)
{
    static const double reaches[] = {10, 300, 5000, 1e9, 1e17};
    struct random random = random_seeded();
    oracle_widen_range();
    for (int i = 0; i < COUNT; i++)
        mpfr_init2(peers[i], 53);
    for (size_t i = 0; i < sizeof reaches / sizeof *reaches; i++)
        measure(&random, reaches[i]);
    measure_column(&random);
    for (int i = 0; i < COUNT; i++)
        mpfr_clear(peers[i]);
    return 0;
}
