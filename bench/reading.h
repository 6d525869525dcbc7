/* The argument with which a timed kernel checks the constant that it reads. */
#ifndef BENCH_READING_H
#define BENCH_READING_H

struct reading {
    int expected;
    int *wrong; /* null for a peer that is known to be unsafe */
};

#ifdef __CUDACC__
/* A right value costs no write, so the kernel stays as short as an empty one. */
static __device__ inline void check_value(int value, reading wanted)
{
    if (value != wanted.expected && wanted.wrong)
        *wanted.wrong = 1;
}
#endif

#endif
