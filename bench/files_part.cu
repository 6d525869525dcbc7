/* One file of the library. All its names are static, so each time that it is linked it becomes a
   CUDA module of its own, with its own copies of the constants. */
#ifdef CUONCE_NO_LAUNCH_HOOK
#define CUONCE_PER_FILE
#endif
#include "examples/check.h"
#include "files.h"
#include "files_constants.h"

#include <utility>

/* 32 of these, which are never launched, bring the file to about 0.6 MB of machine code. */
template <int number> static __global__ void bulk(float *x)
{
    float y = *x;
#pragma unroll
    for (int i = 0; i < 1024; i++)
        y = fmaf(y, y, static_cast<float>(1024 * number + i));
    *x = y;
}

template <int... numbers> static void instantiate(std::integer_sequence<int, numbers...>)
{
    [[maybe_unused]] static void (*const volatile kernels[])(float *) = {bulk<numbers>...};
}

static __constant__ int bare_gain;

static __global__ void add(double *sum)
{
    *sum = scalar + pair[1] + table[2];
}

static __global__ void read_gain(reading wanted)
{
    check_value(gain, wanted);
}

static __global__ void read_bare(reading wanted)
{
    check_value(bare_gain, wanted);
}

static void own_hook()
{
    check(cuonce_ensure(&tables));
}

static void whole_hook()
{
    check(cuonce_ensure_from(&tables, CUONCE_CALLER));
}

static void upload_by_hand()
{
    check(cudaMemcpyToSymbol(scalar, &CUONCE_VALUE(scalar), sizeof scalar));
    check(cudaMemcpyToSymbol(pair, CUONCE_VALUE(pair), sizeof pair));
    check(cudaMemcpyToSymbol(table, CUONCE_VALUE(table), sizeof table));
}

static void add_tables(double *sum)
{
    add<<<1, 1>>>(sum);
}

static void launch(cudaStream_t stream, reading wanted)
{
    read_gain<<<1, 1, 0, stream>>>(wanted);
}

static void launch_in_scope(cudaStream_t stream, reading wanted)
{
    cuonce_scope scope;
    check(cuonce_begin(&scope, &filter, stream));
    launch(stream, wanted);
    check(cuonce_end(&scope));
}

static void put_and_launch(cudaStream_t stream, reading wanted)
{
    const cuonce_put put = CUONCE_WITH(gain, &wanted.expected, sizeof wanted.expected);
    cuonce_scope scope;
    check(cuonce_begin_with(&scope, &filter, stream, &put, 1));
    launch(stream, wanted);
    check(cuonce_end(&scope));
}

static void copy_bare(cudaStream_t stream, int value)
{
    check(cudaMemcpyToSymbolAsync(bare_gain, &value, sizeof value, 0, cudaMemcpyHostToDevice,
                                  stream));
}

static void launch_bare(cudaStream_t stream, reading wanted)
{
    read_bare<<<1, 1, 0, stream>>>(wanted);
}

__attribute__((constructor)) static void enlist()
{
    static const part self = {own_hook,    whole_hook,        upload_by_hand, add_tables,
                              launch,      launch_in_scope,   put_and_launch, copy_bare,
                              launch_bare, this_library.parts};
    this_library.parts = &self;
    instantiate(std::make_integer_sequence<int, 32>());
}
