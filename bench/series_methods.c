/* One call of 1F1 or 2F1 for each of their methods, beside the short series 1F1(1; 2; 10). */
#include <bench/measure.h>
#include <extrange.h>

#include <stdio.h>
#include <stdlib.h>

enum { REPEATS = 21, CALLS = 16 };

/* 2F1(a, b; c; x) if `gauss`, else 1F1(a; c; x). */
static const struct call {
    const char *name;
    bool gauss;
    double a, b, c, x;
} calls[] = {
    {"1F1(1; 2; 10), a short series", false, 1, 0, 2, 10},
    {"1F1(0.5; 1.5; -1e6), the expansion for large x", false, 0.5, 0, 1.5, -1e6},
    {"2F1(1, 1; 2; -1e6), the series in 1 / (1 - x)", true, 1, 1, 2, -1e6},
    {"2F1(0.5, 0.5; 1; 0.999999), the series in 1 - x", true, 0.5, 0.5, 1, 0.999999},
    {"1F1(5e4; 100; 1e6), around the largest term", false, 5e4, 0, 100, 1e6},
    {"1F1(-5.5; 2; 10), a series of any signs", false, -5.5, 0, 2, 10},
    {"1F1(-60.5; 20; 50), the recurrence in b", false, -60.5, 0, 20, 50},
    {"1F1(-999999.5; 1; 2e4), the same at its longest", false, -999999.5, 0, 1, 2e4},
    {"1F1(3e4; -9999.5; 300), an integral", false, 3e4, 0, -9999.5, 300},
    {"2F1(1e6, 1; 11.5; 0.9999), an integral", true, 1e6, 1, 11.5, 0.9999},
    {"2F1(-1000.5, 1001.5; 1; 0.3), the recurrence in degree", true, -1000.5, 1001.5, 1, 0.3},
    {"2F1(-60.5, -80.5; 0.5; -3), with many words", true, -60.5, -80.5, 0.5, -3},
};
enum { COUNT = sizeof calls / sizeof *calls };

static double seconds_each(const struct call *call)
{
    bool answered = true;
    const double start = bench_now();
    for (int i = 0; i < CALLS; i++)
        answered &= !er_isnan(call->gauss ? er_hyp2f1(call->a, call->b, call->c, call->x)
                                          : er_hyp1f1(call->a, call->c, call->x));
    const double seconds = bench_now() - start;
    if (!answered) {
        fprintf(stderr, "%s is NaN\n", call->name);
        exit(1);
    }
    return seconds / (double)CALLS;
}

int main(void)
{
    double samples[COUNT][REPEATS];
    for (int repeat = 0; repeat < REPEATS; repeat++)
        for (int i = 0; i < COUNT; i++)
            samples[i][repeat] = seconds_each(&calls[i]);
    printf("One call on %s, and its ratio to the first\n", er_backend());
    const double first = bench_median(samples[0], REPEATS);
    for (int i = 0; i < COUNT; i++) {
        const double seconds = bench_median(samples[i], REPEATS);
        printf("  %-56s %9.3f us %8.1f\n", calls[i].name, seconds * 1e6, seconds / first);
    }
    return 0;
}
