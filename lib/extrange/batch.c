#include "batch.h"

#include <stdint.h>

size_t eri_batch_bytes(const struct eri_batch *batch, int index)
{
    return (index == 0 && batch->reduces ? 1 : batch->n) * batch->arrays[index].element_size;
}

static bool clobbers(const struct eri_batch *batch, int input)
{
    const struct eri_array *const out = &batch->arrays[0], *const in = &batch->arrays[input];
    if (batch->reduces || (out->data == in->data && out->element_size == in->element_size))
        return false;
    const uintptr_t to = (uintptr_t)out->data, from = (uintptr_t)in->data;
    return to < from ? from - to < eri_batch_bytes(batch, 0)
                     : to - from < eri_batch_bytes(batch, input);
}

cuonce_status eri_check_batch(const struct eri_batch *batch)
{
    for (int i = 0; i < ERI_MAX_ARRAYS && batch->arrays[i].name; i++) {
        const struct eri_array *const array = &batch->arrays[i];
        if (batch->n > PTRDIFF_MAX / array->element_size)
            return cuonce_fail(CUONCE_MISUSE, "%s: %zu elements are more than memory can hold",
                               batch->function, batch->n);
        if (eri_batch_bytes(batch, i) == 0)
            continue;
        if (!array->data)
            return cuonce_fail(CUONCE_MISUSE, "%s: %s is a null pointer", batch->function,
                               array->name);
        if (!array->of_bytes && (uintptr_t)array->data % _Alignof(double) != 0)
            return cuonce_fail(CUONCE_MISUSE, "%s: %s is not aligned to %zu bytes", batch->function,
                               array->name, _Alignof(double));
        if (i > 0 && clobbers(batch, i))
            return cuonce_fail(CUONCE_MISUSE,
                               "%s: %s overlaps %s; in place they must be one array of one type",
                               batch->function, batch->arrays[0].name, array->name);
    }
    return CUONCE_OK;
}
