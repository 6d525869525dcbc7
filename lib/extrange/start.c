#include "start.h"

#include <extrange/setup.h>

#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

static const char *const names[ERI_ISA_COUNT] = {"portable", "avx2", "avx512"};
static pthread_once_t once = PTHREAD_ONCE_INIT;
static enum eri_isa chosen;

static enum eri_isa best(void)
{
#ifdef __x86_64__
    __builtin_cpu_init(); /* the caller may be a constructor that runs before libgcc's */
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return ERI_PORTABLE;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return ERI_AVX512;
    return ERI_AVX2;
#else
    return ERI_PORTABLE;
#endif
}

static void choose(void)
{
    const char *const wanted = getenv("EXTRANGE_BACKEND");
    chosen = best();
    for (enum eri_isa isa = ERI_PORTABLE; wanted && isa < chosen; isa++)
        if (strcasecmp(wanted, names[isa]) == 0)
            chosen = isa;
}

enum eri_isa eri_start(void)
{
    pthread_once(&once, choose);
    return chosen;
}

const char *er_backend(void)
{
    return names[eri_start()];
}
