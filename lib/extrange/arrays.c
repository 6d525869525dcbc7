/* The er_array_ calls: the hook, the checks, then the chosen instruction set's loop. */
#include <extrange/arrays.h>

#include "array_batch.h"
#include "cpu/arrays.h"

/* The body of a call. `call` finds this instruction set's `table` in `loops`. */
#define RUN(table, batch, call)                          \
    const struct table *const loops = ERI_PICK(table);   \
    const cuonce_status status = eri_check_batch(batch); \
    if (status == CUONCE_OK)                             \
        (call);                                          \
    return status

cuonce_status er_array_from_double(er_t *out, const double *x, size_t n)
{
    RUN(eri_maps, ERI_MAP_OF_X, loops->from_double(out, x, n));
}

cuonce_status er_array_to_double(double *out, const er_t *x, size_t n)
{
    RUN(eri_maps, ERI_MAP_OF_X, loops->to_double(out, x, n));
}

cuonce_status er_array_from_log(er_t *out, const double *x, size_t n)
{
    RUN(eri_logs, ERI_MAP_OF_X, loops->from_log(out, x, n));
}

cuonce_status er_array_to_log(double *out, const er_t *x, size_t n)
{
    RUN(eri_logs, ERI_MAP_OF_X, loops->to_log(out, x, n));
}

cuonce_status er_array_add(er_t *out, const er_t *x, const er_t *y, size_t n)
{
    RUN(eri_maps, ERI_MAP_OF_X_Y, loops->add(out, x, y, n));
}

cuonce_status er_array_sub(er_t *out, const er_t *x, const er_t *y, size_t n)
{
    RUN(eri_maps, ERI_MAP_OF_X_Y, loops->sub(out, x, y, n));
}

cuonce_status er_array_mul(er_t *out, const er_t *x, const er_t *y, size_t n)
{
    RUN(eri_maps, ERI_MAP_OF_X_Y, loops->mul(out, x, y, n));
}

cuonce_status er_array_div(er_t *out, const er_t *x, const er_t *y, size_t n)
{
    RUN(eri_maps, ERI_MAP_OF_X_Y, loops->div(out, x, y, n));
}

cuonce_status er_array_sum(er_t *out, const er_t *x, size_t n)
{
    RUN(eri_reductions, ERI_REDUCTION_OF_X, *out = loops->sum(x, n));
}

cuonce_status er_array_prod(er_t *out, const er_t *x, size_t n)
{
    RUN(eri_reductions, ERI_REDUCTION_OF_X, *out = loops->prod(x, n));
}

cuonce_status er_array_dot(er_t *out, const er_t *x, const er_t *y, size_t n)
{
    RUN(eri_reductions, ERI_REDUCTION_OF_X_Y, *out = loops->dot(x, y, n));
}
