/* The functions of <extrange/functions.h>, inline, and under their public names in device code. */
#ifndef EXTRANGE_INTERNAL_FUNCTIONS_H
#define EXTRANGE_INTERNAL_FUNCTIONS_H

#include <extrange/functions.h>
#include <extrange/internal/bessel.h>
#include <extrange/internal/beta_tails.h>
#include <extrange/internal/fisher.h>
#include <extrange/internal/gamma.h>
#include <extrange/internal/incomplete_gamma.h>
#include <extrange/internal/legendre.h>
#include <extrange/internal/near_one.h>
#include <extrange/internal/normal.h>
#include <extrange/internal/pow.h>
#include <extrange/table.h>

#ifdef __CUDA_ARCH__

/* Before the hook has run the tables are zeros, which would give plausible wrong numbers. */
ER_INLINE double eri_if_loaded(double result)
{
    return ERI_TABLE(exp)[0] != 0 ? result : (double)NAN;
}

ER_INLINE er_t eri_if_loaded(er_t result)
{
    return ERI_TABLE(exp)[0] != 0 ? result : eri_undefined();
}

#define er_exp(...) eri_if_loaded(eri_exp(__VA_ARGS__))
#define er_log(...) eri_if_loaded(eri_log(__VA_ARGS__))
#define er_log10(...) eri_if_loaded(eri_log10(__VA_ARGS__))
#define er_log1p(...) eri_if_loaded(eri_log1p(__VA_ARGS__))
#define er_expm1(...) eri_if_loaded(eri_expm1(__VA_ARGS__))
#define er_pow(...) eri_if_loaded(eri_pow(__VA_ARGS__))
#define er_gamma(...) eri_if_loaded(eri_gamma(__VA_ARGS__))
#define er_choose(...) eri_if_loaded(eri_choose(__VA_ARGS__))
#define er_beta(...) eri_if_loaded(eri_beta(__VA_ARGS__))
#define er_bessel_i(...) eri_if_loaded(eri_bessel_i(__VA_ARGS__))
#define er_bessel_k(...) eri_if_loaded(eri_bessel_k(__VA_ARGS__))
#define er_gamma_p(...) eri_if_loaded(eri_gamma_p(__VA_ARGS__))
#define er_gamma_q(...) eri_if_loaded(eri_gamma_q(__VA_ARGS__))
#define er_beta_inc(...) eri_if_loaded(eri_beta_inc(__VA_ARGS__))
#define er_beta_inc_complement(...) eri_if_loaded(eri_beta_inc_complement(__VA_ARGS__))
#define er_normal_tail(...) eri_if_loaded(eri_normal_tail(__VA_ARGS__))
#define er_chisq_tail(...) eri_if_loaded(eri_chisq_tail(__VA_ARGS__))
#define er_student_tail(...) eri_if_loaded(eri_student_tail(__VA_ARGS__))
#define er_binomial_tail(...) eri_if_loaded(eri_binomial_tail(__VA_ARGS__))
#define er_f_tail(...) eri_if_loaded(eri_f_tail(__VA_ARGS__))
#define er_hypergeom_tail(...) eri_if_loaded(eri_hypergeom_tail(__VA_ARGS__))
#define er_poisson_tail(...) eri_if_loaded(eri_poisson_tail(__VA_ARGS__))
#define er_binomial_pmf(...) eri_if_loaded(eri_binomial_pmf(__VA_ARGS__))
#define er_poisson_pmf(...) eri_if_loaded(eri_poisson_pmf(__VA_ARGS__))
#define er_hypergeom_pmf(...) eri_if_loaded(eri_hypergeom_pmf(__VA_ARGS__))
#define er_fisher_tail(...) eri_if_loaded(eri_fisher_tail(__VA_ARGS__))
#define er_fisher_two_sided(...) eri_if_loaded(eri_fisher_two_sided(__VA_ARGS__))
#define er_normal_tail_inverse(...) eri_if_loaded(eri_normal_tail_inverse(__VA_ARGS__))
#define er_legendre(...) eri_if_loaded(eri_legendre(__VA_ARGS__))

#elif defined(__clang__) && defined(__CUDA__)

/* Clang checks a kernel's calls in its host pass too, where it needs an overload for the device. */
#define ERI_DEVICE_OVERLOAD(name, ...) __device__ decltype(er_##name) er_##name;
ERI_FUNCTIONS(ERI_DEVICE_OVERLOAD)

#endif

#endif
