/* Seeded sweeps of 1F1 and 2F1 against MPFR, on every back end and on the GPU. */
#include "kinds.h"
#include "oracle.h"

#include <tests/extrange/oracle.h>
#include <tests/support/tap.h>

#include <extrange/setup.h>

static struct series_cases cases;
static er_t right[SERIES_MAX_CASES];

static void judge(const char *way, const er_t *results)
{
    series_judge_kinds(&cases, way, results, right);
}

static double coarse;

static void judge_coarsely(const char *way, const er_t *results)
{
    double worst = 0;
    size_t lost = 0;
    for (size_t i = 0; i < cases.count; i++) {
        const double error = series_relative_error(results[i], right[i]);
        if (error > coarse && worst <= coarse)
            series_note_case(&cases, i, results[i], error);
        worst = fmax(worst, error);
        lost += er_isnan(results[i]);
    }
    tap_ok(worst <= coarse && lost <= cases.count / 200, "%s, tolerance %g: worst %.3g, %zu NaN",
           way, coarse, worst, lost);
}

int main(void)
{
    const struct series_trial trial = {&cases, ER_SERIES_PREC, judge};
    struct random random = random_seeded();
    oracle_widen_range();
    for (int gauss = 0; gauss < 2; gauss++) {
        series_draw(&cases, gauss, &random);
        for (size_t i = 0; i < cases.count; i++)
            right[i] = series_oracle(&cases, i);
        mpfr_free_cache();
        series_on_each_backend(&trial);
        series_on_gpu(&trial);
        for (int i = 0; i < 2; i++) {
            coarse = i == 0 ? 0.1 : 0.9;
            const struct series_trial coarse_trial = {&cases, coarse, judge_coarsely};
            series_on_each_backend(&coarse_trial);
            series_on_gpu(&coarse_trial);
        }
    }
    return tap_done();
}
