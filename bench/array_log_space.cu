#include "array_log_space.h"

#include <cfloat>

enum { THREADS = 256, BLOCKS = 1024, PAIRS = 4 };

static __device__ double partial[BLOCKS], largest;

static __device__ double log_add(double a, double b)
{
    return fmax(a, b) + log1p(exp(-fabs(a - b)));
}

static __device__ double maximum(double a, double b)
{
    return fmax(a, b);
}

/* Each of these takes a thread's elements, eight at a time, and joins two threads' results. */
template <double (*operation)(double, double)> struct by_folding {
    double result = -DBL_MAX;
    __device__ void take(const double (&x)[2 * PAIRS])
    {
        for (const double term : x)
            result = join(result, term);
    }
    __device__ double finish() const
    {
        return result;
    }
    static __device__ double join(double a, double b)
    {
        return operation(a, b);
    }
};

template <bool running> struct by_scaled_sum {
    double top = running ? -DBL_MAX : largest, sum = 0;
    __device__ void take(const double (&x)[2 * PAIRS])
    {
        if (running) {
            by_folding<maximum> next = {top};
            next.take(x);
            sum *= exp(top - next.result);
            top = next.result;
        }
        for (const double term : x)
            sum += exp(term - top);
    }
    __device__ double finish() const
    {
        return top + log(sum);
    }
    static __device__ double join(double a, double b)
    {
        return log_add(a, b);
    }
};

template <typename Method> static __device__ void join_block(double *out, double value)
{
    __shared__ double values[THREADS];
    values[threadIdx.x] = value;
    for (unsigned half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            values[threadIdx.x] = Method::join(values[threadIdx.x], values[threadIdx.x + half]);
    }
    if (threadIdx.x == 0)
        *out = values[0];
}

template <typename Method> static __global__ void first_stage(const double *x, size_t n)
{
    const size_t grid = size_t{BLOCKS} * THREADS;
    Method method;
    for (size_t i = size_t{blockIdx.x} * THREADS + threadIdx.x; i < n / 2; i += PAIRS * grid) {
        double terms[2 * PAIRS];
        for (size_t j = 0; j < PAIRS; j++) {
            const double2 pair = reinterpret_cast<const double2 *>(x)[i + j * grid];
            terms[2 * j] = pair.x;
            terms[2 * j + 1] = pair.y;
        }
        method.take(terms);
    }
    join_block<Method>(&partial[blockIdx.x], method.finish());
}

/* A null `out` means `largest`. */
template <typename Method> static __global__ void second_stage(double *out)
{
    double value = partial[threadIdx.x];
    for (unsigned i = threadIdx.x + THREADS; i < BLOCKS; i += THREADS)
        value = Method::join(value, partial[i]);
    join_block<Method>(out ? out : &largest, value);
}

template <typename Method> static void reduce(double *out, const double *x, size_t n)
{
    void *first[] = {&x, &n}, *second[] = {&out};
    cudaLaunchKernel(reinterpret_cast<const void *>(first_stage<Method>), BLOCKS, THREADS, first);
    cudaLaunchKernel(reinterpret_cast<const void *>(second_stage<Method>), 1, THREADS, second);
}

void log_sum(enum log_method method, double *out, const double *x, size_t n)
{
    if (method == PAIRWISE) {
        reduce<by_folding<log_add>>(out, x, n);
    } else if (method == ONE_PASS) {
        reduce<by_scaled_sum<true>>(out, x, n);
    } else {
        reduce<by_folding<maximum>>(nullptr, x, n);
        reduce<by_scaled_sum<false>>(out, x, n);
    }
}
