/* 1F1 and 2F1 at reported arguments and at their edges, the tolerance, and misuse. The finite
   values come from Arb, or from mpmath where that is equal at 400 and 700 digits. */
#include "tests/extrange/operands.h"
#include "ways.h"

#include <extrange.h>
#include <tests/support/tap.h>

#define NOT ((double)NAN)
#define INF HUGE_VAL

/* LONG is CLOSE for a series so slow to end that a coarse tolerance must show in the result. */
enum match { EXACT, CLOSE, LONG };

struct row {
    const char *name;
    double arguments[4];
    const char *value;
    enum match match;
};

static const struct row kummer_rows[] = {
    {"reported", {1020, 1041, 16000}, "1.35259109925724589e+6923", LONG},
    {"reported", {0.5, 1.5, -1000}, "2.80249560819896435e-2", CLOSE},
    {"reported", {2, 3, 1e10}, "2.15550121570157969884e+4342944809", CLOSE},
    {"reported: a Laguerre polynomial", {-40, 1, 40}, "2.99747901058811601176e+7", CLOSE},
    {"reported: another", {-100, 1.1, 10}, "8.19612371559786638769", CLOSE},
    {"reported: the error function", {0.5, 1.5, -1e7}, "2.80249560819896434966e-4", CLOSE},
    {"reported: an exact root", {-2, 3, 2}, "0", EXACT},
    {"reported: x past 4e6", {38006, 0.5, 5000000}, "5.0739883378520762e+2268640", LONG},
    {"reported: Bessel's I", {7038.5, 14077, 4700000}, "1.2104347806373617e+2022479", LONG},
    {"reported: a Laguerre function",
     {-2059.3, 17, 1901.0328437602143},
     "2.4996890220788444e+371",
     CLOSE},
    {"reported: a tiny b",
     {-60.8, -4.589173505531756e-26, 45.197797927102705},
     "1.1312529407929677e+35",
     CLOSE},
    {"reported: a limit", {3, 2, -INF}, "0", EXACT},
    {"reported: x = 1e6", {62046, 0.5, 1e6}, "7.706095346131045432e+537724", LONG},
    {"reported: just past it", {62046, 0.5, 1000001}, "2.221176146064069838e+537725", LONG},
    {"the largest positive ones", {1e7, 9999999.5, 1e8}, "5.140691472348799695e+43429448", CLOSE},
    {"the same, with a tiny a", {1e-300, 1e7, 1e8}, "2.070809236362752464e+29086200", LONG},
    {"the highest degree", {-999999.5, 1, 2e4}, "7.813308090516134959e+4339", CLOSE},
    {"with b far below 0", {-999999.75, -19999.5, 2e4}, "-1.837371805179252587e+29974", CLOSE},
    {"with x far below 0", {999999.75, 19999.25, -2e4}, "-1.971476612726689549e-29974", CLOSE},
    {"with b = 1e-300", {-999999.5, 1e-300, 100}, "7.309129646051713805e+322", CLOSE},
    {"Tricomi's part leads", {999999.75, -19999.5, 300}, "2.574114810275471348e+20231", CLOSE},
    {"the other part leads", {30000.25, -19999.5, 6000}, "8.115014568792845517e+18478", CLOSE},
    {"b < -x < a < 0", {-200.25, -19999.5, 9000}, "-1.068633340016038668e+5138", CLOSE},
    {"2 - b is rounded", {1, -16383.3, 4562}, "26.29680457509900971", CLOSE},
    {"a polynomial but for a tiny b", {95, 1e-214, -484.5}, "-1.534138927075316325e+102", CLOSE},
    {"thousands of digits cancel", {-10000.5, 2, 1000}, "3.991368058863760213e+211", CLOSE},
    {"a = b is the exponential", {2.5, 2.5, -1e6}, "3.29683147808855858e-434295", CLOSE},
    {"a long series", {5000, 100.5, 16000}, "6.3289258045336222e+11906", LONG},
    {"growth after a subnormal a", {5e-324, 1, 1000}, "9.74319754309775515e+107", CLOSE},
    {"the same, with no expansion", {5e-324, 300, 2000}, "1.12994622323597697e+167", LONG},
    {"growth after a small a", {1e-25, 1, 100}, "2.71555274485388003e+16", CLOSE},
    {"a first term that rivals the peak", {1e-30, 1e4, 1.13e4}, "1378.94992897467405", CLOSE},
    {"a subnormal b", {1, 5e-324, 1}, "5.50186367204427143e+323", CLOSE},
    {"a tiny b against a tiny x", {3, 1e-300, 1e-300}, "4.0", CLOSE},
    {"a polynomial", {-3, 2, 7.5}, "2.96875e-1", CLOSE},
    {"it ends before the pole", {-2, -5, -3}, "2.5e-1", CLOSE},
    {"it ends at the pole", {-4, -4, -2}, "3.33333333333333333e-1", CLOSE},
    {"it cancels before the pole", {-300, -400, -250}, "4.99276230571316309e-29", CLOSE},
    {"at a huge x", {-3, 2, 1e300}, "-4.16666666666666732e+898", CLOSE},
    {"after the transformation", {5, 2, -1e9}, "-5.20639273719417526e-434294457", CLOSE},
    {"of high degree", {-20000, 1.5, 300}, "2.80915214429421247e+61", CLOSE},
    {"with a tiny b", {-80, 1e-200, 30}, "-1.30319075225764403e+207", CLOSE},
    {"beside a root", {-2, 3, 2.0000000000000004}, "-1.48029736616687522e-16", CLOSE},
    {"growth after b + k passes 0", {0.5, -100.5, 30}, "-1491.89897849669595", CLOSE},
    {"short only as it stands", {1, 1e9, -1e7}, "9.9009900990089304e-1", CLOSE},
    {"x beyond any series", {1.5, 2, 1e7}, "2.35227215005312567e+4342941", CLOSE},
    {"x = 1e15", {-99.5, -0.25, 1e15}, "-1.73902502605067957e+434294481901920", CLOSE},
    {"x = -1e300", {1.25, 0.5, -1e300}, "-3.666529002925964e-376", CLOSE},
    {"the expansion's other part counts", {1e-200, 2, 400}, "1.0", CLOSE},
    {"b - a is nearly a pole", {20, 1e-40, -200}, "1.43770566843351815e-19", CLOSE},
    {"the terms cancel far", {-1000.5, 2, 100}, "4.84088458480989554e+17", CLOSE},
    {"b = -999.5", {1000, -999.5, -1000}, "4.26140637656523156e+300", CLOSE},
    {"huge parameters", {1e300, 1e300, 2}, "7.38905609893065023", CLOSE},
    {"x = 0", {2.5, 3.5, 0}, "1", EXACT},
    {"x = -0", {2.5, 0.5, -0.0}, "1", EXACT},
    {"a = 0", {0, -3, -1e300}, "1", EXACT},
    {"a subnormal x", {2.5, 3.5, 5e-324}, "1", EXACT},
    {"an exact zero", {-1, 2, 2}, "0", EXACT},
    {"beyond the range", {1.5, 2, 1e18}, "inf", EXACT},
    {"x = infinity", {1, 2, INF}, "inf", EXACT},
    {"x = -infinity", {1, 2, -INF}, "0", EXACT},
    {"there, a < 0", {-0.5, 2, -INF}, "inf", EXACT},
    {"there, Gamma(b) < 0", {-1.25, -0.5, -INF}, "-inf", EXACT},
    {"there, Gamma(b - a) < 0", {-0.75, -1.5, -INF}, "-inf", EXACT},
    {"there, b - a is a pole", {-0.5, -2.5, -INF}, "0", EXACT},
    {"there, a polynomial", {-3, -4, -INF}, "-inf", EXACT},
    {"there, a pole", {1, -2, -INF}, "nan", EXACT},
    {"an odd polynomial at infinity", {-3, 2, INF}, "-inf", EXACT},
    {"Gamma(a) < 0 at infinity", {-0.5, 2, INF}, "-inf", EXACT},
    {"an infinite a", {INF, 2, 1}, "nan", EXACT},
    {"an infinite b", {1, INF, -1}, "nan", EXACT},
    {"a is NaN", {NOT, 2, 0}, "nan", EXACT},
    {"b is NaN", {1, NOT, 1}, "nan", EXACT},
    {"x is NaN", {0, 2, NOT}, "nan", EXACT},
    {"a pole at 0", {1, 0, 1}, "nan", EXACT},
    {"a pole before the polynomial ends", {-5, -3, -1}, "nan", EXACT},
    {"too many terms", {1e9, 2, 1e9}, "nan", EXACT},
    {"too much cancellation", {-1e12 - 0.5, 2, 1000}, "nan", EXACT},
    {"b - a overflows", {-1e308, 1e308, -1e308}, "nan", EXACT},
    {0},
};

static const struct row gauss_rows[] = {
    {"reported", {250, 250, 1, 0.9}, "6.98887428854789185e+641", CLOSE},
    {"reported", {-100, 1.5, 2.5, 2}, "7.86881739187697244037e-3", CLOSE},
    {"reported: log(1 + x) / x", {1, 1, 2, -1e6}, "1.38155115579637741044e-5", CLOSE},
    {"reported: Legendre's", {-60, 61, 1, 0.35}, "9.61103249624581157867e-2", CLOSE},
    {"reported: elliptic", {0.5, 0.5, 1, 0.999999}, "5.28015715476271309446", CLOSE},
    {"reported: a Bayes factor", {71515, 1, 11.5, 0.9999518}, "4.6558243220824419e+308637", CLOSE},
    {"reported: a Legendre function",
     {-1225.5, 1226.5, 1, 0.7914623240972375},
     "0.0085991615449888715",
     CLOSE},
    {"reported: c near a, at a huge x",
     {1, 1.2182346981269412, 1.000000000010349, -2.769151184190526e+70},
     "1.7125138934726726e-81",
     CLOSE},
    {"reported: a tiny a there",
     {-2.8306158277740378e-186, -0.2085038810847045, 81.7914962395368, -9.959155573888016e+234},
     "1.0000000000000000",
     CLOSE},
    {"reported: beside a zero",
     {-5.046107974492498, 8.315225867926245, 3.178858823496992, 0.9999999410046261},
     "-2.1870790327275332e-6",
     CLOSE},
    {"reported: a limit", {1, 1, 2, -INF}, "0", EXACT},
    {"v + 1 is rounded", {-65535.3, 65535.3 + 1, 1, 0.3}, "-0.003014030771750306882", CLOSE},
    {"the highest degree", {-99999.5, 100000.5, 1, 0.999999}, "0.05426630342619598510", CLOSE},
    {"a Legendre function that grows",
     {-2000.5, 2001.5, 1, -3},
     "2.911312679131606786e+2286",
     CLOSE},
    {"a Jacobi function", {-700.25, 712.5, 3.5, 0.6}, "-7.838483795942666102e-7", CLOSE},
    {"b = 1 and c < 1", {1e6, 1, 0.5, 0.9999}, "1.772365199649628857e+4000005", CLOSE},
    {"b = 1 and c near a", {1e6, 1, 1000003.5, 1 - 1e-12}, "400000.7333390981742", CLOSE},
    {"b = 1 and a < 0", {-5000.5, 1, 20, 0.9}, "0.004204144030698037272", CLOSE},
    {"large, at a huge x", {3000, 40.5, 5000, -1e200}, "1.081171898452415270e-8091", CLOSE},
    {"x just past the region", {5000, 6000, 100, 0.991}, "1.841875608191261932e+25333", LONG},
    {"a past the region", {20001, 3, 2.5, 0.9}, "2.820025349084072342e+20003", LONG},
    {"b and c are tiny", {2.5, 1e-250, -1e-250, -1e30}, "2.0", CLOSE},
    {"a tiny c, and terms that cancel",
     {-58.25, -86.5, -1e-225, -6.75},
     "9.187984920838898108e+289",
     CLOSE},
    {"the edge of the region", {1, 1, 2, 0.99}, "4.65168705655362679", LONG},
    {"a long series", {30, 40, 2.5, 0.98}, "1.14916945588532164e+131", LONG},
    {"a long one, carefully", {-0.5, 40, 2.5, 0.93}, "-4.62398174678056082e+37", LONG},
    {"growth after a small a", {1e-25, 1000, 1, 0.5}, "1.0736580814734026e+273", CLOSE},
    {"subnormal parameters", {5e-324, 5e-324, 5e-324, 0.5}, "1.0", CLOSE},
    {"pi / 4", {0.5, 1, 1.5, -1}, "7.8539816339744831e-1", CLOSE},
    {"far below -1", {1, 1, 2, -1000}, "6.90875477931522059e-3", CLOSE},
    {"x = -1e308", {0.25, 1.5, 2, -1e308}, "1.11283578889876425e-77", CLOSE},
    {"b - a is whole", {2.5, 7.5, -3.25, -1e15}, "2.2176345372910185e-38", CLOSE},
    {"b - a is nearly whole", {2.5, 7.500000000000001, 4, -1e9}, "2.74590013607136095e-24", CLOSE},
    {"close to 1", {2.5, 3.25, 4.5, 0.999}, "1.73698276092060392e+4", CLOSE},
    {"c - a - b is negative and whole",
     {20, 30.5, 10.5, 0.9999999},
     "3.94036895990310785e+283",
     CLOSE},
    {"the last x below 1", {-7.5, 3.5, 1, 0x1.fffffffffffffp-1}, "-1.80902055418027464e-3", CLOSE},
    {"a is nearly a pole", {1e-200, -30.5, 2, -1e12}, "1.0408534999037916e+163", CLOSE},
    {"the two parts cancel", {99.5, 99.25, 199, 0.99609375}, "4.8873071071795074e+54", CLOSE},
    {"they do at any tolerance", {-0.375, 6e-12, 66.25, -2e14}, "1.00000068167167126", CLOSE},
    {"no polynomial form has the bits",
     {1, -6445, -31603.25, -16.5},
     "-5.3566679596926790e+263",
     CLOSE},
    {"every form cancels", {-99.5, 99.25, 1.5, 0.9}, "-5.13123314742327122e-5", CLOSE},
    {"a polynomial beyond 1", {-3, 2.5, 1.5, 7}, "-720.0", CLOSE},
    {"at a huge x", {2.5, -3, 1.5, -1e200}, "2.99999999999999973e+600", CLOSE},
    {"it ends before the pole", {-2, 3, -4, -0.5}, "5.0e-1", CLOSE},
    {"Krawtchouk's", {-400, -300, -1000, 2.5}, "7.69208789610967141e-107", CLOSE},
    {"Legendre's of high degree", {-20000, 20001, 1, 0.35}, "4.47586147786615646e-3", CLOSE},
    {"Euler's form does not cancel", {-200.5, 3, 10, 0.9}, "7.55424312918123428e-5", CLOSE},
    {"x = 0", {2.5, 1, 3.5, 0}, "1", EXACT},
    {"b = 0", {2.5, 0, 3.5, 7}, "1", EXACT},
    {"Gauss's sum", {1.5, 2.25, 4.125, 1}, "12.0056686138853716", CLOSE},
    {"negative", {-2.5, 3.25, 1.125, 1}, "-1.60075581518471622e-1", CLOSE},
    {"large", {2500.1, 2500.2, 5001.7, 1}, "1.00441363233700841e+1502", CLOSE},
    {"zero", {2.5, -1.5, 1.5, 1}, "0", EXACT},
    {"divergence at 1", {1, 1, 2, 1}, "inf", EXACT},
    {"downwards", {-0.5, 3, 2, 1}, "-inf", EXACT},
    {"a polynomial at 1, where others diverge", {-2, 5, 2, 1}, "1", EXACT},
    {"a polynomial at 1", {-2, 1, 2, 1}, "3.33333333333333333e-1", CLOSE},
    {"of high degree", {-999, 1000, 1, 1}, "-1", EXACT},
    {"an exact zero at 1", {-1000, 1000, 1, 1}, "0", EXACT},
    {"an exact zero", {-1, 2, 1, 0.5}, "0", EXACT},
    {"an odd Legendre polynomial at 0", {-999, 1000, 1, 0.5}, "0", EXACT},
    {"an even one", {-1000, 1001, 1, 0.5}, "2.52250181783608019e-2", CLOSE},
    {"an odd polynomial at 2", {0.3, -999, 0.6, 2}, "0", EXACT},
    {"beyond 1", {1, 1, 2, 1.5}, "nan", EXACT},
    {"a pole", {1, 1, -2, 0.5}, "nan", EXACT},
    {"too many terms", {1e9, 1e9, 1, 0.5}, "nan", EXACT},
    {"x = -infinity, with a < 0", {-0.5, 1, 2, -INF}, "inf", EXACT},
    {"there, Gamma(b) < 0", {-0.5, -1.25, 2, -INF}, "-inf", EXACT},
    {"there, c - a is a pole", {-0.5, 1.25, -2.5, -INF}, "0", EXACT},
    {"the same, with b < 0", {-1.5, -0.25, -2.5, -INF}, "inf", EXACT},
    {"there, a polynomial", {-3, -0.5, 2, -INF}, "-inf", EXACT},
    {"a polynomial at infinity", {-3, 1, 2, INF}, "-inf", EXACT},
    {"any other at infinity", {1, 1, 2, INF}, "nan", EXACT},
    {"an infinite c", {1, 1, INF, 0.5}, "nan", EXACT},
    {"a is NaN", {NOT, 1, 2, 0.5}, "nan", EXACT},
    {"b is NaN", {0, NOT, 2, 0.5}, "nan", EXACT},
    {"c is NaN", {1, 1, NOT, 0}, "nan", EXACT},
    {"x is NaN", {1, 1, 2, NOT}, "nan", EXACT},
    {0},
};

/* The rows are repeated, so that each passes through the vector lanes and not only the tail. */
enum { COPIES = 4 };
static const double coarse = 1e-4;

static struct series_cases cases;
static const struct row *rows;
static double tolerance;

static bool matches(const struct row *row, er_t result, er_t value, double error)
{
    if (row->match == EXACT)
        return same_bits(result, value);
    if (tolerance != coarse)
        return error <= 1e-13;
    return error <= coarse && (row->match != LONG || error > coarse / 100);
}

static void judge(const char *way, const er_t *results)
{
    bool right = true;
    for (size_t i = 0; i < cases.count; i++) {
        const struct row *const row = &rows[i % (cases.count / COPIES)];
        const er_t value = er_parse(row->value, NULL);
        const double error = series_relative_error(results[i], value);
        if (!matches(row, results[i], value, error)) {
            tap_note("%s:", row->name);
            series_note_case(&cases, i, results[i], error);
            right = false;
        }
    }
    tap_ok(right, "%s: reported values and edges at tolerance %.2g", way, tolerance);
}

static void test_rows(bool gauss)
{
    rows = gauss ? gauss_rows : kummer_rows;
    cases.gauss = gauss;
    cases.count = 0;
    for (int copy = 0; copy < COPIES; copy++) {
        for (const struct row *row = rows; row->name; row++) {
            const double *const given = row->arguments;
            series_add_case(&cases, given[0], given[1], given[1 + gauss], given[2 + gauss]);
        }
    }
    for (int i = 0; i < 2; i++) {
        tolerance = i == 0 ? ER_SERIES_PREC : coarse;
        const struct series_trial trial = {&cases, tolerance, judge};
        series_on_each_backend(&trial);
        series_on_gpu(&trial);
    }
}

/* The plain recurrence in long double is good to about 1e-17 of the polynomial's amplitude. */
static void judge_laguerre(const char *way, const er_t *results)
{
    bool right = true;
    for (size_t i = 0; i < cases.count; i++) {
        long double now = 1, before = 0;
        for (int k = 0; k < -cases.a[i]; k++) {
            const long double next = ((2 * k + 1 - cases.x[i]) * now - k * before) / (k + 1);
            before = now;
            now = next;
        }
        right &= series_relative_error(results[i], er_from_double((double)now)) <= 1e-13;
    }
    tap_ok(right, "%s: the Laguerre polynomial of degree 50, across all its zeros", way);
}

static void test_laguerre(void)
{
    cases.gauss = false;
    cases.count = 0;
    for (int x = 1; x < 200; x++)
        series_add_case(&cases, -50, 0, 1, x);
    const struct series_trial trial = {&cases, ER_SERIES_PREC, judge_laguerre};
    series_on_each_backend(&trial);
    series_on_gpu(&trial);
}

static void test_lengths(void)
{
    enum { MOST = 50 };
    double a[MOST], x[MOST];
    for (int i = 0; i < MOST; i++) {
        a[i] = i % 7 - 0.5;
        x[i] = i * i % 31 * 9.5;
    }
    bool right = true;
    for (size_t n = 0; n < MOST; n++) {
        er_t out[MOST] = {{0, 0}};
        right &= er_array_hyp1f1(out, a, x, x, n) == CUONCE_OK && er_iszero(out[n]);
        for (size_t i = 0; i < n; i++)
            right &= same_bits(out[i], er_hyp1f1(a[i], x[i], x[i]));
    }
    tap_ok(right, "a batch of any length writes its elements and no more");
}

static bool refused(cuonce_status status, const char *message)
{
    return status == CUONCE_MISUSE && strstr(cuonce_error_message(), message);
}

static void test_misuse(void)
{
    const double one = 1;
    er_t out = {0, 0};
    tap_ok(refused(er_array_hyp1f1(&out, &one, NULL, &one, 1), "er_array_hyp1f1: b is a null") &&
               refused(er_array_hyp2f1(&out, &one, &one, NULL, &one, 1),
                       "er_array_hyp2f1: c is a null") &&
               refused(er_array_hyp1f1(&out, &one, &one, &out.frac, 1), "overlaps x") &&
               er_iszero(out),
           "a null or overlapping array is named, and nothing is written");
    tap_ok(
        refused(er_cuda_hyp1f1(NULL, &one, &one, &one, 1, NULL), "er_cuda_hyp1f1: out is a null") &&
            refused(er_cuda_hyp2f1(&out, &one, &one, &one, NULL, 1, NULL),
                    "er_cuda_hyp2f1: x is a null"),
        "the same holds for the GPU calls, with or without a GPU");
    tap_ok(er_array_hyp2f1(NULL, NULL, NULL, NULL, NULL, 0) == CUONCE_OK,
           "an empty batch needs no arrays");
}

int main(void)
{
    test_rows(false);
    test_rows(true);
    test_laguerre();
    test_lengths();
    test_misuse();
    tap_ok(er_set_series_prec(5e-324) == CUONCE_OK &&
               fabs(er_to_double(er_hyp2f1(1, 1, 2, 0.99)) * 0.99 / -log1p(-0.99) - 1) < 1e-13,
           "the finest tolerance still ends");
    return tap_done();
}
