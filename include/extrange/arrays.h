/* Arithmetic on arrays of er_t, in host memory (er_array_) and in device memory (er_cuda_).

   Each input has n elements; n may be 0. Elements need not be normalised. Arrays need 8-byte
   alignment and no more. An output may be one of the inputs of its own type, and otherwise must not
   overlap them; a reduction's single result may lie anywhere. A null or misaligned pointer, or an
   overlap, gives CUONCE_MISUSE and a message, and nothing is written. No call takes a workspace,
   and all are safe from any thread. */
#ifndef EXTRANGE_ARRAYS_H
#define EXTRANGE_ARRAYS_H

#include <cuonce/status.h>
#include <extrange/number.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* out[i] has the bits of er_from_double, er_to_double, er_exp or er_log of x[i]. */
ER_API cuonce_status er_array_from_double(er_t *out, const double *x, size_t n);
ER_API cuonce_status er_array_to_double(double *out, const er_t *x, size_t n);
ER_API cuonce_status er_array_from_log(er_t *out, const double *x, size_t n);
ER_API cuonce_status er_array_to_log(double *out, const er_t *x, size_t n);

/* out[i] has the bits of er_add, er_sub, er_mul or er_div of x[i] and y[i], or both are NaN. */
ER_API cuonce_status er_array_add(er_t *out, const er_t *x, const er_t *y, size_t n);
ER_API cuonce_status er_array_sub(er_t *out, const er_t *x, const er_t *y, size_t n);
ER_API cuonce_status er_array_mul(er_t *out, const er_t *x, const er_t *y, size_t n);
ER_API cuonce_status er_array_div(er_t *out, const er_t *x, const er_t *y, size_t n);

/* *out is the sum of x[i], their product, or the sum of er_mul(x[i], y[i]); for no elements, 0, 1
   and 0. The terms are joined by er_add or er_mul in a tree of depth ceil(log2 n) whose shape
   depends on n alone, so every run and every back end, the GPU too, gives the same bits. */
ER_API cuonce_status er_array_sum(er_t *out, const er_t *x, size_t n);
ER_API cuonce_status er_array_prod(er_t *out, const er_t *x, size_t n);
ER_API cuonce_status er_array_dot(er_t *out, const er_t *x, const er_t *y, size_t n);

/* Sets order[0] to the index of the smallest element, order[1] to that of the next, and so on, as
   er_cmp orders them: NaN comes last. Equal elements keep their order. It is for the host alone,
   and allocates memory, so it can return CUONCE_NO_MEMORY. */
ER_API cuonce_status er_array_argsort(size_t *order, const er_t *x, size_t n);

/* The arithmetic again, on the GPU that `stream` belongs to, whichever is current. A call puts one
   kernel on the stream and returns without waiting, and may be captured in a graph. That GPU must
   be able to reach every array, a reduction's result included: other memory gives CUONCE_MISUSE,
   and the context stays usable. */
ER_API cuonce_status er_cuda_from_double(er_t *out, const double *x, size_t n,
                                         cuonce_stream stream);
ER_API cuonce_status er_cuda_to_double(double *out, const er_t *x, size_t n, cuonce_stream stream);
ER_API cuonce_status er_cuda_from_log(er_t *out, const double *x, size_t n, cuonce_stream stream);
ER_API cuonce_status er_cuda_to_log(double *out, const er_t *x, size_t n, cuonce_stream stream);

ER_API cuonce_status er_cuda_add(er_t *out, const er_t *x, const er_t *y, size_t n,
                                 cuonce_stream stream);
ER_API cuonce_status er_cuda_sub(er_t *out, const er_t *x, const er_t *y, size_t n,
                                 cuonce_stream stream);
ER_API cuonce_status er_cuda_mul(er_t *out, const er_t *x, const er_t *y, size_t n,
                                 cuonce_stream stream);
ER_API cuonce_status er_cuda_div(er_t *out, const er_t *x, const er_t *y, size_t n,
                                 cuonce_stream stream);

ER_API cuonce_status er_cuda_sum(er_t *out, const er_t *x, size_t n, cuonce_stream stream);
ER_API cuonce_status er_cuda_prod(er_t *out, const er_t *x, size_t n, cuonce_stream stream);
ER_API cuonce_status er_cuda_dot(er_t *out, const er_t *x, const er_t *y, size_t n,
                                 cuonce_stream stream);

#ifdef __cplusplus
}
#endif

#endif
