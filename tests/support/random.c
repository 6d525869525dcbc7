#include "random.h"

#include "tap.h"

#include <inttypes.h>
#include <stdlib.h>

struct random random_seeded(void)
{
    const char *const text = getenv("CUONCE_SEED");
    const struct random random = {text ? strtoull(text, NULL, 0) : 1};
    tap_note("CUONCE_SEED=%" PRIu64, random.state);
    return random;
}

/* SplitMix64 (Steele, Lea and Flood, 2014). */
uint64_t random_bits(struct random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

uint64_t random_below(struct random *random, uint64_t bound)
{
    return random_bits(random) % bound;
}

double random_uniform(struct random *random, double low, double high)
{
    return low + (high - low) * 0x1p-53 * (double)(random_bits(random) >> 11);
}
