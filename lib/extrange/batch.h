/* The arguments of an er_array_ or er_cuda_ call, and the checks that both kinds share. */
#ifndef EXTRANGE_BATCH_H
#define EXTRANGE_BATCH_H

#include <cuonce/status.h>

#include <stdbool.h>
#include <stddef.h>

enum { ERI_MAX_ARRAYS = 5 };

struct eri_array {
    const char *name;
    const void *data;
    size_t element_size;
    bool of_bytes; /* it needs no alignment */
};
#define ERI_ARRAY(pointer) {#pointer, (pointer), sizeof *(pointer), false}

struct eri_batch {
    const char *function;
    size_t n;
    struct eri_array arrays[ERI_MAX_ARRAYS]; /* the output, then the inputs; the rest are zero */
    bool reduces;                            /* the output is one element, written even if n is 0 */
};

/* Refuses a null or misaligned array, a length that no memory holds, and an output that overlaps
   an input without being that input. */
CUONCE_MUST_CHECK cuonce_status eri_check_batch(const struct eri_batch *batch);

/* The size of array `index`. It cannot overflow in a batch that passed the check. */
size_t eri_batch_bytes(const struct eri_batch *batch, int index);

#endif
