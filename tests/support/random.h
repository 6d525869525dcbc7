/* Repeatable random numbers for tests and benchmarks. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct random {
    uint64_t state;
};

/* A generator from a fixed seed, or from CUONCE_SEED. Prints the seed as a TAP comment. */
struct random random_seeded(void);

uint64_t random_bits(struct random *random);
/* In [0, bound). */
uint64_t random_below(struct random *random, uint64_t bound);
/* In [low, high). */
double random_uniform(struct random *random, double low, double high);

#ifdef __cplusplus
}
#endif

#endif
