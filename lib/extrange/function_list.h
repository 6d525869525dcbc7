/* The functions of <extrange/functions.h>, for the files that treat them all alike. */
#ifndef EXTRANGE_FUNCTION_LIST_H
#define EXTRANGE_FUNCTION_LIST_H

/* X(name, result type, parameters), where parameters(F) is F(type, name) for each, with commas. */
#define ERI_FUNCTIONS(X)                       \
    X(exp, er_t, ERI_OF_X)                     \
    X(log, double, ERI_OF_WIDE_X)              \
    X(log10, double, ERI_OF_WIDE_X)            \
    X(pow, er_t, ERI_OF_WIDE_X_Y)              \
    X(gamma, er_t, ERI_OF_X)                   \
    X(choose, er_t, ERI_OF_TOTAL_K)            \
    X(gamma_p, er_t, ERI_OF_A_X)               \
    X(gamma_q, er_t, ERI_OF_A_X)               \
    X(beta_inc, er_t, ERI_OF_A_B_X)            \
    X(beta_inc_complement, er_t, ERI_OF_A_B_X) \
    X(normal_tail, er_t, ERI_OF_Z)             \
    X(chisq_tail, er_t, ERI_OF_X_DF)           \
    X(student_tail, er_t, ERI_OF_T_DF)         \
    X(fisher_tail, er_t, ERI_OF_A_B_C_D)       \
    X(fisher_two_sided, er_t, ERI_OF_A_B_C_D)  \
    X(normal_tail_inverse, double, ERI_OF_WIDE_P)

#define ERI_OF_X(F) F(double, x)
#define ERI_OF_WIDE_X(F) F(er_t, x)
#define ERI_OF_WIDE_X_Y(F) F(er_t, x), F(double, y)
#define ERI_OF_TOTAL_K(F) F(double, total), F(double, k)
#define ERI_OF_A_X(F) F(double, a), F(double, x)
#define ERI_OF_A_B_X(F) F(double, a), F(double, b), F(double, x)
#define ERI_OF_Z(F) F(double, z)
#define ERI_OF_X_DF(F) F(double, x), F(double, df)
#define ERI_OF_T_DF(F) F(double, t), F(double, df)
#define ERI_OF_A_B_C_D(F) F(double, a), F(double, b), F(double, c), F(double, d)
#define ERI_OF_WIDE_P(F) F(er_t, p)

/* What F may be. */
#define ERI_AS_VALUE(type, name) type name
#define ERI_AS_POINTER(type, name) const type *name
#define ERI_AS_NAME(type, name) name
#define ERI_AS_ELEMENT(type, name) (name)[i]

#endif
