/* Where the series' code and variables go: inline or out of line, in registers or in memory.

   ptxas gives a function registers that none of its callers holds, so what is held across calls
   adds up along the deepest chain of rare methods. A kernel that takes more than 128 cannot launch
   blocks of 512 threads. So a step with one caller is inline, and a rare method stows what it needs
   after its calls. tests/extrange/series/registers.sh checks the count. */
#ifndef EXTRANGE_INTERNAL_SERIES_PLACEMENT_H
#define EXTRANGE_INTERNAL_SERIES_PLACEMENT_H

#include <extrange/number.h>

#define ERI_SERIES_STEP ER_INLINE __attribute__((always_inline))

/* Out of line, so that the common path stays small and a kernel compiles each method once. */
#if defined(__CUDA_ARCH__)
#define ERI_SERIES_RARE ER_INLINE __attribute__((noinline))
#elif defined(__CUDACC__)
#define ERI_SERIES_RARE ER_INLINE
#else
#define ERI_SERIES_RARE static __attribute__((noinline, flatten, unused))
#endif

/* A step that many rare methods share: inline on the host, where it matters, and compiled once in a
   kernel. */
#ifdef __CUDA_ARCH__
#define ERI_SERIES_SHARED ERI_SERIES_RARE
#else
#define ERI_SERIES_SHARED ER_INLINE
#endif

/* In a kernel, eri_stow moves a variable to memory by letting its address escape. It is read from
   there again after each call that leads to eri_forget_stowed. Neither does anything on the host.
 */
ERI_SERIES_STEP void eri_forget_stowed(void)
{
#ifdef __CUDA_ARCH__
    asm volatile("" : : : "memory");
#endif
}

ERI_SERIES_SHARED void eri_stow(const void *variable)
{
#ifdef __CUDA_ARCH__
    asm volatile("" : : "l"(variable) : "memory");
#else
    (void)variable;
#endif
}

#endif
