/* The table from which the entry points, the kernels and the tests' lists are derived. It is
   internal: the other headers are the reference.

   A row is X(name, result type, (type, parameter)...), with one to four parameters. Each group of
   rows has its kernels in one CUDA module, which is what a first call loads or compiles. */
#ifndef EXTRANGE_TABLE_H
#define EXTRANGE_TABLE_H

/* <extrange/arrays.h>. Its from_log and to_log are the batches of exp and log. */

#define ERI_ARITHMETIC(X)              \
    X(from_double, er_t, (double, x))  \
    X(to_double, double, (er_t, x))    \
    X(add, er_t, (er_t, x), (er_t, y)) \
    X(sub, er_t, (er_t, x), (er_t, y)) \
    X(mul, er_t, (er_t, x), (er_t, y)) \
    X(div, er_t, (er_t, x), (er_t, y))

#define ERI_REDUCTIONS(X)    \
    X(sum, er_t, (er_t, x))  \
    X(prod, er_t, (er_t, x)) \
    X(dot, er_t, (er_t, x), (er_t, y))

/* <extrange/series.h>. These read the tolerance. */

#define ERI_SERIES(X)                                      \
    X(hyp1f1, er_t, (double, a), (double, b), (double, x)) \
    X(hyp2f1, er_t, (double, a), (double, b), (double, c), (double, x))

/* Functions of their arguments alone. Each is eri_NAME in <extrange/internal/functions.h>. */

#define ERI_EXP_AND_LOG(X)    \
    X(exp, er_t, (double, x)) \
    X(log, double, (er_t, x))

#define ERI_POWERS_AND_FACTORIALS(X)        \
    X(log10, double, (er_t, x))             \
    X(log1p, er_t, (er_t, x))               \
    X(expm1, er_t, (er_t, x))               \
    X(pow, er_t, (er_t, x), (double, y))    \
    X(gamma, er_t, (double, x))             \
    X(beta, er_t, (double, a), (double, b)) \
    X(choose, er_t, (double, total), (double, k))

#define ERI_BESSEL(X)                               \
    X(bessel_i, er_t, (double, order), (double, x)) \
    X(bessel_k, er_t, (double, order), (double, x))

#define ERI_GAMMA_TAILS(X)                            \
    X(gamma_p, er_t, (double, a), (double, x))        \
    X(gamma_q, er_t, (double, a), (double, x))        \
    X(chisq_tail, er_t, (double, x), (double, df))    \
    X(poisson_pmf, er_t, (double, k), (double, mean)) \
    X(poisson_tail, er_t, (double, k), (double, mean))

#define ERI_BETA_TAILS(X)                                               \
    X(beta_inc, er_t, (double, a), (double, b), (double, x))            \
    X(beta_inc_complement, er_t, (double, a), (double, b), (double, x)) \
    X(student_tail, er_t, (double, t), (double, df))                    \
    X(f_tail, er_t, (double, f), (double, df1), (double, df2))          \
    X(binomial_pmf, er_t, (double, k), (double, n), (double, p))        \
    X(binomial_tail, er_t, (double, k), (double, n), (double, p))

#define ERI_FISHER_TAILS(X)                                                                 \
    X(fisher_tail, er_t, (double, a), (double, b), (double, c), (double, d))                \
    X(fisher_two_sided, er_t, (double, a), (double, b), (double, c), (double, d))           \
    X(hypergeom_pmf, er_t, (double, k), (double, total), (double, marked), (double, drawn)) \
    X(hypergeom_tail, er_t, (double, k), (double, total), (double, marked), (double, drawn))

#define ERI_NORMAL_TAILS(X)           \
    X(normal_tail, er_t, (double, z)) \
    X(normal_tail_inverse, double, (er_t, p))

#define ERI_LEGENDRE(X) X(legendre, er_t, (double, n), (double, m), (double, x))

/* Those whose host batch calls the function on one element after another. */
#define ERI_SCALAR_FUNCTIONS(X)  \
    ERI_POWERS_AND_FACTORIALS(X) \
    ERI_BESSEL(X)                \
    ERI_GAMMA_TAILS(X)           \
    ERI_BETA_TAILS(X)            \
    ERI_FISHER_TAILS(X)          \
    ERI_NORMAL_TAILS(X)          \
    ERI_LEGENDRE(X)

#define ERI_FUNCTIONS(X) ERI_EXP_AND_LOG(X) ERI_SCALAR_FUNCTIONS(X)

/* F(position, type, name) for each of a row's parameters, with commas between. */
#define ERI_EACH(F, ...) \
    ERI_FIFTH(__VA_ARGS__, ERI_EACH_4, ERI_EACH_3, ERI_EACH_2, ERI_EACH_1, 0)(F, __VA_ARGS__)

/* What F may be. */
#define ERI_AS_VALUE(position, type, name) type name
#define ERI_AS_POINTER(position, type, name) const type *name
#define ERI_AS_NAME(position, type, name) name

#define ERI_FIFTH(a, b, c, d, e, ...) e
#define ERI_OPEN(type, name) type, name
#define ERI_APPLY(F, ...) F(__VA_ARGS__)
#define ERI_EACH_1(F, a) ERI_APPLY(F, 0, ERI_OPEN a)
#define ERI_EACH_2(F, a, b) ERI_EACH_1(F, a), ERI_APPLY(F, 1, ERI_OPEN b)
#define ERI_EACH_3(F, a, b, c) ERI_EACH_2(F, a, b), ERI_APPLY(F, 2, ERI_OPEN c)
#define ERI_EACH_4(F, a, b, c, d) ERI_EACH_3(F, a, b, c), ERI_APPLY(F, 3, ERI_OPEN d)

#endif
