/* The functions in MPFR, for finite arguments inside their domains. */
#ifndef TESTS_FUNCTIONS_ORACLE_H
#define TESTS_FUNCTIONS_ORACLE_H

#include "ways.h"

#include <mpfr.h>

/* (nearest.frac + rest) * 2^nearest.exp. */
struct oracle {
    er_t nearest;
    double rest;
};

struct oracle oracle_of(enum function function, const struct arguments *arguments);

/* Each works at the precision of `out`, and gives about 80 bits if that is high enough. */
void oracle_gamma_inc(mpfr_ptr out, mpfr_srcptr a, mpfr_srcptr x, bool upper);
void oracle_beta_inc(mpfr_ptr out, mpfr_srcptr a, mpfr_srcptr b, mpfr_srcptr x, mpfr_srcptr y);
void oracle_fisher(mpfr_ptr out, const long counts[4], bool two_sided);
void oracle_hypergeom_tail(mpfr_ptr out, long x, long total, long marked, long drawn);
void oracle_hypergeom_pmf(mpfr_ptr out, long x, long total, long marked, long drawn);
void oracle_bessel_i(mpfr_ptr out, mpfr_srcptr order, mpfr_srcptr x);
void oracle_bessel_k(mpfr_ptr out, mpfr_srcptr order, mpfr_srcptr x);

/* Declares a number with the precision of `out`. It needs no clearing. */
#define LOCAL(name)                                        \
    mp_limb_t name##_limbs[MAX_PRECISION / GMP_NUMB_BITS]; \
    mpfr_t name;                                           \
    mpfr_custom_init_set(name, MPFR_ZERO_KIND, 0, mpfr_get_prec(out), name##_limbs)
enum { MAX_PRECISION = 4096 };

#define NEAR MPFR_RNDN

#endif
