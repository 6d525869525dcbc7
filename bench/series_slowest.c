/* The slowest call of 1F1 and 2F1 in each kind of argument that the tests sweep, beside the kind's
   mean. CUONCE_LONG_TESTS=1 draws more of each. */
#include <bench/measure.h>
#include <extrange.h>
#include <tests/extrange/series/kinds.h>

#include <stdio.h>

static struct series_cases cases;

/* The least of three, so that a call which was interrupted does not pass for the slowest. */
static double seconds_for(size_t index, bool *answered)
{
    double least = HUGE_VAL;
    for (int repeat = 0; repeat < 3; repeat++) {
        const double start = bench_now();
        *answered = !er_isnan(series_on_host(&cases, index));
        least = fmin(least, bench_now() - start);
    }
    return least;
}

/* Returns the first case of the next kind. */
static size_t measure_kind(size_t first)
{
    const char *const kind = series_kind_of(&cases, first);
    double total = 0, slowest = 0;
    size_t end = first, nans = 0;
    for (; end < cases.count && series_kind_of(&cases, end) == kind; end++) {
        bool answered = false;
        const double seconds = seconds_for(end, &answered);
        total += seconds;
        slowest = fmax(slowest, seconds);
        nans += !answered;
    }
    printf("  %s %-36s mean %8.1f us, slowest %8.1f us, %zu of %zu NaN\n",
           cases.gauss ? "2F1" : "1F1", kind, 1e6 * total / (double)(end - first), 1e6 * slowest,
           nans, end - first);
    return end;
}

int main(void)
{
    struct random random = random_seeded();
    printf("One call on %s\n", er_backend());
    for (int gauss = 0; gauss < 2; gauss++) {
        series_draw(&cases, gauss, &random);
        for (size_t first = 0; first < cases.count;)
            first = measure_kind(first);
    }
    return 0;
}
