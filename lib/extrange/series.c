#include "cpu/series.h"
#include "cuda/launch.h"

#include <extrange/series.h>
#include <extrange/setup.h>

ERI_IMPORT_KERNEL(hyp1f1);
ERI_IMPORT_KERNEL(hyp2f1);

static struct eri_batch hyp1f1_batch(const char *function, const er_t *out, const double *a,
                                     const double *b, const double *x, size_t n)
{
    return (struct eri_batch){
        function, n, {ERI_ARRAY(out), ERI_ARRAY(a), ERI_ARRAY(b), ERI_ARRAY(x)}, false};
}

static struct eri_batch hyp2f1_batch(const char *function, const er_t *out, const double *a,
                                     const double *b, const double *c, const double *x, size_t n)
{
    return (struct eri_batch){
        function,
        n,
        {ERI_ARRAY(out), ERI_ARRAY(a), ERI_ARRAY(b), ERI_ARRAY(c), ERI_ARRAY(x)},
        false};
}

er_t er_hyp1f1(double a, double b, double x)
{
    const struct eri_series_ops *const ops = ERI_PICK(eri_series_ops);
    return ops->hyp1f1(a, b, x, er_get_series_prec());
}

er_t er_hyp2f1(double a, double b, double c, double x)
{
    const struct eri_series_ops *const ops = ERI_PICK(eri_series_ops);
    return ops->hyp2f1(a, b, c, x, er_get_series_prec());
}

cuonce_status er_array_hyp1f1(er_t *out, const double *a, const double *b, const double *x,
                              size_t n)
{
    const struct eri_series_ops *const ops = ERI_PICK(eri_series_ops);
    const struct eri_batch batch = hyp1f1_batch(__func__, out, a, b, x, n);
    const cuonce_status status = eri_check_batch(&batch);
    if (status == CUONCE_OK)
        ops->array_hyp1f1(out, a, b, x, n, er_get_series_prec());
    return status;
}

cuonce_status er_array_hyp2f1(er_t *out, const double *a, const double *b, const double *c,
                              const double *x, size_t n)
{
    const struct eri_series_ops *const ops = ERI_PICK(eri_series_ops);
    const struct eri_batch batch = hyp2f1_batch(__func__, out, a, b, c, x, n);
    const cuonce_status status = eri_check_batch(&batch);
    if (status != CUONCE_OK)
        return status;
    const double tolerance = er_get_series_prec();
    for (size_t i = 0; i < n; i++)
        out[i] = ops->hyp2f1(a[i], b[i], c[i], x[i], tolerance);
    return CUONCE_OK;
}

cuonce_status er_cuda_hyp1f1(er_t *out, const double *a, const double *b, const double *x, size_t n,
                             cuonce_stream stream)
{
    const struct eri_batch batch = hyp1f1_batch(__func__, out, a, b, x, n);
    return eri_cuda_map_series(&batch, ERI_KERNEL(hyp1f1), stream);
}

cuonce_status er_cuda_hyp2f1(er_t *out, const double *a, const double *b, const double *c,
                             const double *x, size_t n, cuonce_stream stream)
{
    const struct eri_batch batch = hyp2f1_batch(__func__, out, a, b, c, x, n);
    return eri_cuda_map_series(&batch, ERI_KERNEL(hyp2f1), stream);
}
