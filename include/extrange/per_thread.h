/* Under --default-stream per-thread, stream 0 must reach the library as the thread's stream. */
#ifndef EXTRANGE_PER_THREAD_H
#define EXTRANGE_PER_THREAD_H

#include <extrange/arrays.h>
#include <extrange/functions.h>
#include <extrange/legendre.h>
#include <extrange/series.h>

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM

#define ERI_CALL_1(f, out, a, n, stream) f(out, a, n, CUONCE_STREAM(stream))
#define ERI_CALL_2(f, out, a, b, n, stream) f(out, a, b, n, CUONCE_STREAM(stream))
#define ERI_CALL_3(f, out, a, b, c, n, stream) f(out, a, b, c, n, CUONCE_STREAM(stream))
#define ERI_CALL_4(f, out, a, b, c, d, n, stream) f(out, a, b, c, d, n, CUONCE_STREAM(stream))

#define er_cuda_add(...) ERI_CALL_2(er_cuda_add, __VA_ARGS__)
#define er_cuda_bessel_i(...) ERI_CALL_2(er_cuda_bessel_i, __VA_ARGS__)
#define er_cuda_bessel_k(...) ERI_CALL_2(er_cuda_bessel_k, __VA_ARGS__)
#define er_cuda_beta(...) ERI_CALL_2(er_cuda_beta, __VA_ARGS__)
#define er_cuda_beta_inc(...) ERI_CALL_3(er_cuda_beta_inc, __VA_ARGS__)
#define er_cuda_beta_inc_complement(...) ERI_CALL_3(er_cuda_beta_inc_complement, __VA_ARGS__)
#define er_cuda_binomial_pmf(...) ERI_CALL_3(er_cuda_binomial_pmf, __VA_ARGS__)
#define er_cuda_binomial_tail(...) ERI_CALL_3(er_cuda_binomial_tail, __VA_ARGS__)
#define er_cuda_chisq_tail(...) ERI_CALL_2(er_cuda_chisq_tail, __VA_ARGS__)
#define er_cuda_choose(...) ERI_CALL_2(er_cuda_choose, __VA_ARGS__)
#define er_cuda_div(...) ERI_CALL_2(er_cuda_div, __VA_ARGS__)
#define er_cuda_dot(...) ERI_CALL_2(er_cuda_dot, __VA_ARGS__)
#define er_cuda_exp(...) ERI_CALL_1(er_cuda_exp, __VA_ARGS__)
#define er_cuda_expm1(...) ERI_CALL_1(er_cuda_expm1, __VA_ARGS__)
#define er_cuda_f_tail(...) ERI_CALL_3(er_cuda_f_tail, __VA_ARGS__)
#define er_cuda_fisher_tail(...) ERI_CALL_4(er_cuda_fisher_tail, __VA_ARGS__)
#define er_cuda_fisher_two_sided(...) ERI_CALL_4(er_cuda_fisher_two_sided, __VA_ARGS__)
#define er_cuda_from_double(...) ERI_CALL_1(er_cuda_from_double, __VA_ARGS__)
#define er_cuda_from_log(...) ERI_CALL_1(er_cuda_from_log, __VA_ARGS__)
#define er_cuda_gamma(...) ERI_CALL_1(er_cuda_gamma, __VA_ARGS__)
#define er_cuda_gamma_p(...) ERI_CALL_2(er_cuda_gamma_p, __VA_ARGS__)
#define er_cuda_gamma_q(...) ERI_CALL_2(er_cuda_gamma_q, __VA_ARGS__)
#define er_cuda_hyp1f1(...) ERI_CALL_3(er_cuda_hyp1f1, __VA_ARGS__)
#define er_cuda_hyp2f1(...) ERI_CALL_4(er_cuda_hyp2f1, __VA_ARGS__)
#define er_cuda_hypergeom_pmf(...) ERI_CALL_4(er_cuda_hypergeom_pmf, __VA_ARGS__)
#define er_cuda_hypergeom_tail(...) ERI_CALL_4(er_cuda_hypergeom_tail, __VA_ARGS__)
#define er_cuda_legendre(...) ERI_CALL_3(er_cuda_legendre, __VA_ARGS__)
#define er_cuda_legendre_orders(...) ERI_CALL_2(er_cuda_legendre_orders, __VA_ARGS__)
#define er_cuda_log(...) ERI_CALL_1(er_cuda_log, __VA_ARGS__)
#define er_cuda_log10(...) ERI_CALL_1(er_cuda_log10, __VA_ARGS__)
#define er_cuda_log1p(...) ERI_CALL_1(er_cuda_log1p, __VA_ARGS__)
#define er_cuda_mul(...) ERI_CALL_2(er_cuda_mul, __VA_ARGS__)
#define er_cuda_normal_tail(...) ERI_CALL_1(er_cuda_normal_tail, __VA_ARGS__)
#define er_cuda_normal_tail_inverse(...) ERI_CALL_1(er_cuda_normal_tail_inverse, __VA_ARGS__)
#define er_cuda_poisson_pmf(...) ERI_CALL_2(er_cuda_poisson_pmf, __VA_ARGS__)
#define er_cuda_poisson_tail(...) ERI_CALL_2(er_cuda_poisson_tail, __VA_ARGS__)
#define er_cuda_pow(...) ERI_CALL_2(er_cuda_pow, __VA_ARGS__)
#define er_cuda_prod(...) ERI_CALL_1(er_cuda_prod, __VA_ARGS__)
#define er_cuda_student_tail(...) ERI_CALL_2(er_cuda_student_tail, __VA_ARGS__)
#define er_cuda_sub(...) ERI_CALL_2(er_cuda_sub, __VA_ARGS__)
#define er_cuda_sum(...) ERI_CALL_1(er_cuda_sum, __VA_ARGS__)
#define er_cuda_to_double(...) ERI_CALL_1(er_cuda_to_double, __VA_ARGS__)
#define er_cuda_to_log(...) ERI_CALL_1(er_cuda_to_log, __VA_ARGS__)

#endif

#endif
