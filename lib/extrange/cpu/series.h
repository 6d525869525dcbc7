/* The series, compiled for each instruction set. */
#ifndef EXTRANGE_CPU_SERIES_H
#define EXTRANGE_CPU_SERIES_H

#include "../start.h"

#include <extrange/number.h>

#include <stddef.h>

struct eri_series_ops {
    er_t (*hyp1f1)(double a, double b, double x, double tolerance);
    er_t (*hyp2f1)(double a, double b, double c, double x, double tolerance);
    void (*array_hyp1f1)(er_t *out, const double *a, const double *b, const double *x, size_t n,
                         double tolerance);
    void (*array_hyp2f1)(er_t *out, const double *a, const double *b, const double *c,
                         const double *x, size_t n, double tolerance);
};
ERI_DECLARE_PER_ISA(struct eri_series_ops, eri_series_ops);

#ifdef ERI_ISA_SUFFIX
void ERI_THIS_ISA(eri_hyp1f1_in_lanes)(er_t *out, const double *a, const double *b, const double *x,
                                       size_t n, double tolerance);
#endif

#endif
