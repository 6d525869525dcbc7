/* The order that sorts an array. */
#include "batch.h"
#include "start.h"

#include <extrange/arrays.h>

#include <stdlib.h>

/* The value is a copy, so that a comparison reads memory in order. */
struct item {
    er_t value;
    size_t index;
};

static int compare(const void *left, const void *right)
{
    const struct item *const a = left, *const b = right;
    const int order = er_cmp(a->value, b->value);
    return order != 0 ? order : (a->index > b->index) - (a->index < b->index);
}

cuonce_status er_array_argsort(size_t *order, const er_t *x, size_t n)
{
    eri_start();
    const cuonce_status status =
        eri_check_batch(&(struct eri_batch){__func__, n, {ERI_ARRAY(order), ERI_ARRAY(x)}, false});
    if (status != CUONCE_OK || n == 0)
        return status;
    struct item *const items = calloc(n, sizeof *items);
    if (!items)
        return cuonce_fail(CUONCE_NO_MEMORY, "%s: no memory to sort %zu elements", __func__, n);
    for (size_t i = 0; i < n; i++)
        items[i] = (struct item){x[i], i};
    qsort(items, n, sizeof *items, compare);
    for (size_t i = 0; i < n; i++)
        order[i] = items[i].index;
    free(items);
    return CUONCE_OK;
}
