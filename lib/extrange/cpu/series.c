#include "series.h"

#include <extrange/internal/series.h>

static void array_hyp2f1(er_t *out, const double *a, const double *b, const double *c,
                         const double *x, size_t n, double tolerance)
{
    for (size_t i = 0; i < n; i++)
        out[i] = eri_hyp2f1(a[i], b[i], c[i], x[i], tolerance);
}

const struct eri_series_ops ERI_THIS_ISA(eri_series_ops) = {
    eri_hyp1f1, eri_hyp2f1, ERI_THIS_ISA(eri_hyp1f1_in_lanes), array_hyp2f1};
