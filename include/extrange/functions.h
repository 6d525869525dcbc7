/* Elementary functions, gamma, beta and Bessel functions, and the probabilities of distributions.

   Errors are relative, however small or large the result. Where a function below names a region,
   its error there is at most 1e-13; elsewhere its result is within 1e-10 or NaN. An argument that
   is NaN or outside the domain gives NaN, and a result beyond the range of er_t is infinity or
   zero. No call takes more than 2^22 iterations, sets errno, or depends on the series tolerance.

   A count that is within 1e-7 + 2^-51 |count| of an integer is that integer, so 0.07 * 100, which
   rounds to 7.000000000000001, is 7. An er_t argument may be any frac * 2^exp.

   A kernel may call the functions on single values too: see <extrange/device.h>. */
#ifndef EXTRANGE_FUNCTIONS_H
#define EXTRANGE_FUNCTIONS_H

#include <cuonce/status.h>
#include <extrange/number.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Within 1 ulp. The logarithm of zero is -infinity. */
ER_API er_t er_exp(double x);
ER_API double er_log(er_t x);
ER_API double er_log10(er_t x);

/* ln(1 + x) for x >= -1, and e^x - 1; the region is every such x. They keep an x that is too small
   to change 1: 1 - (1 - p)^n is -er_expm1(n * er_log1p(-p)). */
ER_API er_t er_log1p(er_t x);
ER_API er_t er_expm1(er_t x);

/* x^y, within 1 ulp where the result's exponent is within 2^50 either way, else 1e-13. Zeros,
   infinities, NaN and negative x are as in C's pow. */
ER_API er_t er_pow(er_t x, double y);

/* Gamma(x); the region is every x. A zero gives infinity of its sign, and a negative integer NaN.
 */
ER_API er_t er_gamma(double x);

/* total! / (k! (total - k)!) for real arguments; the region is |total|, |k| <= 1e6. Integers give
   an exact result where 53 bits hold it. For an integer k it is the polynomial in `total`, or zero
   if k < 0. A negative integer `total` with any other k gives NaN. */
ER_API er_t er_choose(double total, double k);

/* B(a, b) = Gamma(a) Gamma(b) / Gamma(a + b), for a, b > 0; the region is a, b <= 1e6. A zero or an
   infinity gives the limit. */
ER_API er_t er_beta(double a, double b);

/* The modified Bessel functions I and K, for a real order >= 0 and x >= 0; the region is
   order <= 1e6 and x <= 1e8. A zero x or an infinity gives the limit. */
ER_API er_t er_bessel_i(double order, double x);
ER_API er_t er_bessel_k(double order, double x);

/* The regularised incomplete gamma functions P(a, x) and Q(a, x) = 1 - P(a, x), for a, x >= 0; the
   region is a <= 1e6. P is 0 at x = 0; elsewhere a zero or an infinity gives the limit. */
ER_API er_t er_gamma_p(double a, double x);
ER_API er_t er_gamma_q(double a, double x);

/* The regularised incomplete beta function I_x(a, b), and 1 - I_x(a, b), for a, b >= 0 and
   0 <= x <= 1; the region is a, b <= 1e6. I is 0 at x = 0 and 1 at x = 1; between them a zero or
   infinite parameter gives the limit. */
ER_API er_t er_beta_inc(double a, double b, double x);
ER_API er_t er_beta_inc_complement(double a, double b, double x);

/* Upper tails, P(X >= statistic). The region is any statistic, and df <= 1e6. df need not be an
   integer and may be infinite; Student's must be above zero. */
ER_API er_t er_normal_tail(double z);
ER_API er_t er_chisq_tail(double x, double df);
ER_API er_t er_student_tail(double t, double df);

/* P(F >= f) for the F distribution; the region is any f, and df1, df2 <= 1e6 or one of them
   infinite. Both must be above zero, and need not be integers. */
ER_API er_t er_f_tail(double f, double df1, double df2);

/* P(X >= k) for a count X. k is any number: the result is 1 at or below the least value that X can
   take, and 0 above the greatest.

   binomial    The successes in n trials, an integer from 0, each of probability p.
               The region is n <= 1e6.
   poisson     mean >= 0. The region is k <= 1e6.
   hypergeom   The marked items among `drawn` that are taken, without replacement, from `total`
               items of which `marked` are marked. These three are integers from 0, and `total` is
               below 2^53. The region is total <= 1e7. */
ER_API er_t er_binomial_tail(double k, double n, double p);
ER_API er_t er_poisson_tail(double k, double mean);
ER_API er_t er_hypergeom_tail(double k, double total, double marked, double drawn);

/* P(X = k) for the same counts, with the same parameters and regions. k is any number: the result
   is 0 where X cannot take it, as between two integers. */
ER_API er_t er_binomial_pmf(double k, double n, double p);
ER_API er_t er_poisson_pmf(double k, double mean);
ER_API er_t er_hypergeom_pmf(double k, double total, double marked, double drawn);

/* Fisher's exact test of the table [[a, b], [c, d]]: P(X >= a), and the sum over the tables that
   are at most 1 + 1e-7 times as probable as this one, as in R. The counts are integers from 0, with
   a sum below 2^53; the region is counts up to 1e7. */
ER_API er_t er_fisher_tail(double a, double b, double c, double d);
ER_API er_t er_fisher_two_sided(double a, double b, double c, double d);

/* The z whose er_normal_tail is p; the region is 0 <= p <= 1. */
ER_API double er_normal_tail_inverse(er_t p);

/* out[i] = er_NAME(inputs[i]...) for i < n, in host memory. `out` may be an input of the same type.
   A null or misaligned array, or any other overlap with `out`, returns CUONCE_MISUSE and writes
   nothing. A NaN among the results is no failure. */
ER_API cuonce_status er_array_exp(er_t *out, const double *x, size_t n);
ER_API cuonce_status er_array_log(double *out, const er_t *x, size_t n);
ER_API cuonce_status er_array_log10(double *out, const er_t *x, size_t n);
ER_API cuonce_status er_array_log1p(er_t *out, const er_t *x, size_t n);
ER_API cuonce_status er_array_expm1(er_t *out, const er_t *x, size_t n);
ER_API cuonce_status er_array_pow(er_t *out, const er_t *x, const double *y, size_t n);
ER_API cuonce_status er_array_gamma(er_t *out, const double *x, size_t n);
ER_API cuonce_status er_array_choose(er_t *out, const double *total, const double *k, size_t n);
ER_API cuonce_status er_array_beta(er_t *out, const double *a, const double *b, size_t n);
ER_API cuonce_status er_array_bessel_i(er_t *out, const double *order, const double *x, size_t n);
ER_API cuonce_status er_array_bessel_k(er_t *out, const double *order, const double *x, size_t n);
ER_API cuonce_status er_array_gamma_p(er_t *out, const double *a, const double *x, size_t n);
ER_API cuonce_status er_array_gamma_q(er_t *out, const double *a, const double *x, size_t n);
ER_API cuonce_status er_array_beta_inc(er_t *out, const double *a, const double *b, const double *x,
                                       size_t n);
ER_API cuonce_status er_array_beta_inc_complement(er_t *out, const double *a, const double *b,
                                                  const double *x, size_t n);
ER_API cuonce_status er_array_normal_tail(er_t *out, const double *z, size_t n);
ER_API cuonce_status er_array_chisq_tail(er_t *out, const double *x, const double *df, size_t n);
ER_API cuonce_status er_array_student_tail(er_t *out, const double *t, const double *df, size_t n);
ER_API cuonce_status er_array_f_tail(er_t *out, const double *f, const double *df1,
                                     const double *df2, size_t n);
ER_API cuonce_status er_array_binomial_tail(er_t *out, const double *k, const double *n,
                                            const double *p, size_t count);
ER_API cuonce_status er_array_poisson_tail(er_t *out, const double *k, const double *mean,
                                           size_t n);
ER_API cuonce_status er_array_hypergeom_tail(er_t *out, const double *k, const double *total,
                                             const double *marked, const double *drawn, size_t n);
ER_API cuonce_status er_array_binomial_pmf(er_t *out, const double *k, const double *n,
                                           const double *p, size_t count);
ER_API cuonce_status er_array_poisson_pmf(er_t *out, const double *k, const double *mean, size_t n);
ER_API cuonce_status er_array_hypergeom_pmf(er_t *out, const double *k, const double *total,
                                            const double *marked, const double *drawn, size_t n);
ER_API cuonce_status er_array_fisher_tail(er_t *out, const double *a, const double *b,
                                          const double *c, const double *d, size_t n);
ER_API cuonce_status er_array_fisher_two_sided(er_t *out, const double *a, const double *b,
                                               const double *c, const double *d, size_t n);
ER_API cuonce_status er_array_normal_tail_inverse(double *out, const er_t *p, size_t n);

/* The same in memory that the stream's device can reach, queued on `stream`. The error bounds are
   the host's; the last bits may differ. */
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_exp(er_t *out, const double *x, size_t n,
                                                   cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_log(double *out, const er_t *x, size_t n,
                                                   cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_log10(double *out, const er_t *x, size_t n,
                                                     cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_log1p(er_t *out, const er_t *x, size_t n,
                                                     cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_expm1(er_t *out, const er_t *x, size_t n,
                                                     cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_pow(er_t *out, const er_t *x, const double *y,
                                                   size_t n, cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_gamma(er_t *out, const double *x, size_t n,
                                                     cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_choose(er_t *out, const double *total,
                                                      const double *k, size_t n,
                                                      cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_beta(er_t *out, const double *a, const double *b,
                                                    size_t n, cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_bessel_i(er_t *out, const double *order,
                                                        const double *x, size_t n,
                                                        cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_bessel_k(er_t *out, const double *order,
                                                        const double *x, size_t n,
                                                        cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_gamma_p(er_t *out, const double *a, const double *x,
                                                       size_t n, cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_gamma_q(er_t *out, const double *a, const double *x,
                                                       size_t n, cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_beta_inc(er_t *out, const double *a, const double *b,
                                                        const double *x, size_t n,
                                                        cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_beta_inc_complement(er_t *out, const double *a,
                                                                   const double *b, const double *x,
                                                                   size_t n, cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_normal_tail(er_t *out, const double *z, size_t n,
                                                           cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_chisq_tail(er_t *out, const double *x,
                                                          const double *df, size_t n,
                                                          cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_student_tail(er_t *out, const double *t,
                                                            const double *df, size_t n,
                                                            cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_f_tail(er_t *out, const double *f, const double *df1,
                                                      const double *df2, size_t n,
                                                      cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_binomial_tail(er_t *out, const double *k,
                                                             const double *n, const double *p,
                                                             size_t count, cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_poisson_tail(er_t *out, const double *k,
                                                            const double *mean, size_t n,
                                                            cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_hypergeom_tail(er_t *out, const double *k,
                                                              const double *total,
                                                              const double *marked,
                                                              const double *drawn, size_t n,
                                                              cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_binomial_pmf(er_t *out, const double *k,
                                                            const double *n, const double *p,
                                                            size_t count, cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_poisson_pmf(er_t *out, const double *k,
                                                           const double *mean, size_t n,
                                                           cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_hypergeom_pmf(er_t *out, const double *k,
                                                             const double *total,
                                                             const double *marked,
                                                             const double *drawn, size_t n,
                                                             cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_fisher_tail(er_t *out, const double *a,
                                                           const double *b, const double *c,
                                                           const double *d, size_t n,
                                                           cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_fisher_two_sided(er_t *out, const double *a,
                                                                const double *b, const double *c,
                                                                const double *d, size_t n,
                                                                cuonce_stream stream);
ER_API CUONCE_MUST_CHECK cuonce_status er_cuda_normal_tail_inverse(double *out, const er_t *p,
                                                                   size_t n, cuonce_stream stream);

#ifdef __cplusplus
}
#endif

#endif
