/* Values that are known from elsewhere, or exactly. */
#include "rows.h"

#include "tests/support/tap.h"

#include <stdlib.h>

/* From public bug reports in which a double overflowed or underflowed. */
static const struct row reported[] = {
    {FN_normal_tail, "40", "3.65589354091502970375e-350"},
    {FN_chisq_tail, "10605 9", "1.32994759659196914146e-2291"},
    {FN_fisher_tail, "781 23171 4963 2455001", "8.08035657576574437493e-611"},
    {FN_choose, "1030 515", "2.85964137299780816376e+308"},
    {FN_bessel_i, "0 720", "7.3172221224922305899e+310"},
    {FN_bessel_i, "900 1000", "1.4526705030015654108e+266"},
    {FN_bessel_k, "0 800", "1.6250308354481223863e-349"},
};

/* k is 0.07 * 100, which means 7; and one far enough from 7 to act as 8. */
static const struct row inexact_counts[] = {
    {FN_binomial_tail, "7.000000000000001 100 0.01", "0.0000710836613712474308"},
    {FN_binomial_tail, "7.0000002 100 0.01", "8.2202047385665164572e-6"},
};

/* The ends of a count's range, where the incomplete gamma and beta functions give other values. */
static const struct row range_ends[] = {
    {FN_poisson_tail, "0 0", "1"},
    {FN_binomial_tail, "0 10 0", "1"},
    {FN_binomial_tail, "11 10 1", "0"},
};

/* From mpmath, which summed the probabilities of the counts, and for Fisher's test from exact
   fractions. */
static const struct row known[] = {
    {FN_exp, "1", "2.7182818284590452354"},
    {FN_exp, "-1000", "5.0759588975494567653e-435"},
    {FN_exp, "3.9e17", "6.0805137988023539049e+169374847942268212"},
    {FN_exp, "-3.9e17", "1.6445978630900642325e-169374847942268213"},
    {FN_log, "1e-434", "-999.32193035941582686"},
    {FN_log, "1.0000000000000002", "2.2204460492503128343e-16"},
    {FN_log10, "3e-100000000000", "-9.9999999999522878745e+10"},
    {FN_log1p, "1e-10", "9.9999999995000003644e-11"},
    {FN_log1p, "-0.75", "-1.3862943611198906188"},
    {FN_log1p, "1e400", "921.03403719761827358"},
    {FN_expm1, "-1e-10", "-9.9999999995000003643e-11"},
    {FN_expm1, "0.5", "0.64872127070012814685"},
    {FN_expm1, "1000", "1.9700711140170469939e+434"},
    {FN_pow, "10 -400.5", "3.162277660168379332e-401"},
    {FN_pow, "1.0000000000000002 1e30", "5.0382922809043114594e+96432746655328"},
    {FN_pow, "-1.5 10001", "-1.2265402820136409026e+1761"},
    {FN_gamma, "0.5", "1.7724538509055160273"},
    {FN_gamma, "1000.25", "2.2625777064399940736e+2565"},
    {FN_gamma, "5e-324", "2.0240225330731061835e+323"},
    {FN_gamma, "-0.5", "-3.5449077018110320546"},
    {FN_gamma, "-200.5", "-2.8114689227823275594e-376"},
    {FN_gamma, "1e15", "1.1787964119408994786e+14565705518096741"},
    {FN_choose, "10.5 3.25", "171.46113614249875327"},
    {FN_choose, "0.5 2", "-0.125"},
    {FN_choose, "-2.5 3.25", "-5.0581593303756346077"},
    {FN_choose, "1e-300 3", "3.3333333333333334169e-301"},
    {FN_choose, "1e300 3", "1.6666666666666669292e+899"},
    {FN_choose, "1000000 500000", "7.8995787722769708418e+301026"},
    {FN_beta, "2.5 3.25", "0.043013931170889183494"},
    {FN_beta, "1000 2000.5", "3.9386761968827180181e-831"},
    {FN_beta, "5e-324 5e-324", "4.048045066146212367e+323"},
    {FN_beta, "1e308 2.5", "1.329340388179136984e-770"},
    {FN_bessel_i, "0 1", "1.2660658777520083356"},
    {FN_bessel_i, "2.25 30", "717407818887.22429241"},
    {FN_bessel_i, "0 40", "14894774793419899.924"},
    {FN_bessel_i, "39.5 0.125", "2.128357780758478932e-95"},
    {FN_bessel_i, "1000 1", "2.319896336245306694e-2869"},
    {FN_bessel_i, "0.5 5e-324", "1.7735048886036272689e-162"},
    {FN_bessel_i, "3 1e8", "6.1835123082424986863e+43429443"},
    {FN_bessel_i, "1000000 5e-324", "5.5466849221105155068e-329172955"},
    {FN_bessel_k, "0 2", "0.11389387274953343565"},
    {FN_bessel_k, "1 2.0000000000000004", "0.13986588181652234565"},
    {FN_bessel_k, "0.5 5e-324", "5.6385522612647099161e+161"},
    {FN_bessel_k, "1.5 5e-324", "1.1412556830710088984e+485"},
    {FN_bessel_k, "0 5e-324", "744.55600343703967476"},
    {FN_bessel_k, "39.5 1e-300", "1.265655978756772701e+11907"},
    {FN_bessel_k, "2.25 30", "2.3169821400673679091e-14"},
    {FN_bessel_k, "0 40", "8.3928611000995670337e-19"},
    {FN_bessel_k, "1000.25 1", "1.4411793004905401518e+2866"},
    {FN_bessel_k, "3 1e8", "8.086019321632298603e-43429453"},
    {FN_gamma_p, "3.3 2.2", "0.30857991702125596848"},
    {FN_gamma_p, "1000.5 1", "2.8928928628756177675e-2570"},
    {FN_gamma_p, "2.5 5e-324", "1.6326212081792582739e-809"},
    {FN_gamma_q, "0.3 1.2", "0.063394719569259104781"},
    {FN_gamma_q, "0.3 1.4", "0.048161123392728092308"},
    {FN_gamma_q, "5e-324 0.5", "2.7656490262796012421e-324"},
    {FN_gamma_q, "5e-324 2", "2.416006240494500938e-325"},
    {FN_gamma_q, "100.7 99.1", "0.55054007289879124068"},
    {FN_gamma_q, "2.5 1e17", "4.0855535606359959989e-43429448190325158"},
    {FN_beta_inc, "2.3 4.1 0.3", "0.40866074678610031892"},
    {FN_beta_inc, "2000.5 3.25 0.1", "2.6244687804678036505e-1994"},
    {FN_beta_inc, "2.5 1e-300 0.5", "1.1283135127047516302e-301"},
    {FN_beta_inc, "5e-324 1e-323 0.3", "0.66666666666666666667"},
    {FN_beta_inc_complement, "1e-300 2.5 0.1", "1.1703163435327977499e-300"},
    {FN_beta_inc_complement, "0.2 30.1 0.01", "0.1841040880889941309"},
    {FN_normal_tail, "1.96", "0.024997895148220436213"},
    {FN_normal_tail, "-1", "0.84134474606854294859"},
    {FN_normal_tail, "1e-7", "0.49999996010577195986"},
    {FN_normal_tail, "8e8", "7.0706416113367801338e-138974234209040595"},
    {FN_chisq_tail, "3.84 1", "0.050043521248705103189"},
    {FN_chisq_tail, "2000 1", "9.0516193865617723622e-437"},
    {FN_chisq_tail, "5e-324 5e-324", "1.8392977135154919432e-321"},
    {FN_student_tail, "2.1 7.3", "0.036123356712426682564"},
    {FN_student_tail, "-2.1 7.3", "0.96387664328757331744"},
    {FN_student_tail, "1e308 2.5", "7.1933971908317222174e-771"},
    {FN_student_tail, "50 3000000", "1.8193423954685132235e-545"},
    {FN_f_tail, "3.5 4 20", "0.025385230866441275174"},
    {FN_f_tail, "0.2 7.5 2.25", "0.96087737025081126236"},
    {FN_f_tail, "2000 10 5000", "2.5165623976702640128e-1736"},
    {FN_f_tail, "1e308 3 5", "7.3055341518399974951e-770"},
    {FN_f_tail, "2.5 4 inf", "0.04042768199451280258"},
    {FN_f_tail, "2.5 inf 4", "0.19120786458900113543"},
    {FN_f_tail, "2 5e-324 3", "1.8384969021580754776e-321"},
    {FN_f_tail, "2 5e-324 1e-323", "0.33333333333333333333"},
    {FN_binomial_tail, "7 10 0.5", "0.171875"},
    {FN_binomial_tail, "6.25 10 0.5", "0.171875"},
    {FN_binomial_tail, "2 30 0.3", "0.99968766914168612143"},
    {FN_binomial_tail, "10 10 5e-324", "8.6665564237083073419e-3234"},
    {FN_binomial_tail, "9000 10000 0.1", "1.545507285170958526e-7636"},
    {FN_binomial_tail, "3 1e18 2e-18", "0.32332358381693657926"},
    {FN_poisson_tail, "3 2.5", "0.456186884116670482"},
    {FN_poisson_tail, "2.5 2.5", "0.456186884116670482"},
    {FN_poisson_tail, "1 1e-300", "1.0000000000000000251e-300"},
    {FN_poisson_tail, "95 100", "0.70482069309855674218"},
    {FN_poisson_tail, "5000 20", "6.9124922091432412941e-9830"},
    {FN_hypergeom_tail, "4 10 7 6", "0.83333333333333333333"},
    {FN_hypergeom_tail, "3.5 10 7 6", "0.83333333333333333333"},
    {FN_hypergeom_tail, "6 10 7 6", "0.033333333333333333333"},
    {FN_hypergeom_tail, "12 20000 150 300", "2.8453424704422356916e-6"},
    {FN_hypergeom_tail, "450 20000 500 600", "1.9480546470722353444e-719"},
    {FN_hypergeom_tail, "2 9e15 1000 1000", "6.1604999995454908592e-21"},
    {FN_binomial_pmf, "3 10 0.5", "0.1171875"},
    {FN_binomial_pmf, "0 1000000 0.25", "1.833967773807348996e-124939"},
    {FN_binomial_pmf, "9000 10000 0.1", "1.5264293330237629638e-7636"},
    {FN_binomial_pmf, "10 10 5e-324", "8.6665564237083073419e-3234"},
    {FN_binomial_pmf, "3 1e18 2e-18", "0.18044704431548360228"},
    {FN_poisson_pmf, "0 1000", "5.0759588975494567653e-435"},
    {FN_poisson_pmf, "3 2.5", "0.21376301724973644575"},
    {FN_poisson_pmf, "5000 20", "6.8848477913856218725e-9830"},
    {FN_poisson_pmf, "1000000 1000000", "0.0003989422471562440297"},
    {FN_poisson_pmf, "1e300 1e300", "3.9894228040143266747e-151"},
    {FN_hypergeom_pmf, "4 10 7 6", "0.5"},
    {FN_hypergeom_pmf, "450 20000 500 600", "1.9463805844099547377e-719"},
    {FN_hypergeom_pmf, "2 9e15 1000 1000", "6.1604999993182359465e-21"},
    {FN_fisher_tail, "3 1 1 3", "0.24285714285714285714"},
    {FN_fisher_tail, "10 20 30 40", "0.86764196478944134314"},
    {FN_fisher_two_sided, "3 1 1 3", "0.48571428571428571429"},
    {FN_fisher_two_sided, "1 9 11 3", "2.7594561852200834567e-3"},
    {FN_fisher_two_sided, "10 20 30 40", "0.50447576985162827037"},
    {FN_fisher_two_sided, "900 3 20 1200", "1.7691794706013575266e-578"},
    {FN_normal_tail_inverse, "0.025", "1.9599639845400542118"},
    {FN_normal_tail_inverse, "0.4", "0.25334710313579974132"},
    {FN_normal_tail_inverse, "1e-434", "44.60055478233813993"},
    {FN_normal_tail_inverse, "1e-100000", "678.60308033829059292"},
};

static void check_exact(enum way way, enum function function, const struct arguments *arguments,
                        const double *right, size_t n)
{
    er_t *const results = allocate(n, sizeof *results);
    const bool ran = evaluate(way, function, arguments, results, n);
    size_t exact = 0;
    for (size_t i = 0; i < n; i++)
        exact += er_eq(results[i], er_from_double(right[i]));
    tap_ok(ran && exact == n, "%s%s is exact for %zu of %zu integers", way_names[way],
           signatures[function].name, exact, n);
    free(results);
}

static void check_factorials(enum way way)
{
    enum { LAST = 22 }; /* the last factorial that 53 bits hold */
    struct arguments arguments[LAST + 1] = {0};
    double right[LAST + 1];
    for (int n = 0; n <= LAST; n++) {
        arguments[n].at[0] = er_from_double(n + 1);
        right[n] = n == 0 ? 1 : right[n - 1] * n;
    }
    check_exact(way, FN_gamma, arguments, right, LAST + 1);
}

/* The entries of Pascal's triangle below 2^53, whose sums are exact. */
static void check_triangle(enum way way)
{
    enum { ROWS = 1000, WIDTH = 60, MOST = ROWS * WIDTH };
    struct arguments *const arguments = allocate(MOST, sizeof *arguments);
    double *const right = allocate(MOST, sizeof *right);
    double row[WIDTH] = {1};
    size_t count = 0;
    for (int n = 0; n < ROWS; n++) {
        for (int k = 0; k < WIDTH && k <= n; k++)
            if (row[k] < 0x1p53) {
                arguments[count] = (struct arguments){{er_from_double(n), er_from_double(k)}};
                right[count++] = row[k];
            }
        for (int k = WIDTH - 1; k > 0; k--)
            row[k] += row[k - 1];
    }
    check_exact(way, FN_choose, arguments, right, count);
    free(arguments);
    free(right);
}

static void check_all(enum way way)
{
    check_rows(way, "reported values", reported, COUNT(reported), 1e-13);
    check_rows(way, "inexact counts", inexact_counts, COUNT(inexact_counts), 1e-13);
    check_rows(way, "known values", known, COUNT(known), 1e-13);
    check_rows(way, "the ends of the range", range_ends, COUNT(range_ends), 0);
    check_factorials(way);
    check_triangle(way);
}

int main(void)
{
    in_each_way(check_all);
    return tap_done();
}
