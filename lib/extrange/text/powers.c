#include "powers.h"

#include <pthread.h>
#include <stdbool.h>

enum { WINDOW_BITS = 5, WINDOW = 1 << WINDOW_BITS, LEVELS = 60 / WINDOW_BITS, TABLE_LIMBS = 5 };

/* table[negative][level][digit] is 5^(+-digit * WINDOW^level), too small by about 2^-127 of itself
   at most. */
static struct eri_power table[2][LEVELS][WINDOW];
static pthread_once_t table_once = PTHREAD_ONCE_INIT;

/* 5 or 1/5, as *out * 2^result. */
static int64_t set_base(struct eri_natural *out, bool negative, int limbs)
{
    if (!negative) {
        eri_natural_set(out, 5);
        return 0;
    }
    out->count = limbs;
    for (int i = 0; i < limbs; i++)
        out->limbs[i] = UINT64_MAX / 5;
    return INT64_C(-64) * limbs;
}

static uint64_t magnitude(int64_t k)
{
    return (uint64_t)(k < 0 ? -k : k);
}

/* Each squaring doubles the error so far, so the truncations add up to less than 4|k| of them. */
int64_t eri_long_power_of_five(struct eri_natural *out, int64_t k, int limbs)
{
    struct eri_natural base;
    const int64_t base_exp = set_base(&base, k < 0, limbs);
    int64_t exp = 0;
    eri_natural_set(out, 1);
    for (int bit = 63 - __builtin_clzll(magnitude(k) | 1); bit >= 0; bit--) {
        exp = 2 * exp + eri_natural_mul_top(out, out, out, limbs);
        if (magnitude(k) >> bit & 1)
            exp += base_exp + eri_natural_mul_top(out, out, &base, limbs);
    }
    return exp;
}

static struct eri_power top_128_bits(const struct eri_natural *n, int64_t exp)
{
    const int low = eri_natural_bits(n) - 128;
    const eri_u128 top = (eri_u128)eri_natural_window(n, low + 64) << 64;
    return (struct eri_power){top | eri_natural_window(n, low), exp + low};
}

static void fill_table(void)
{
    for (int negative = 0; negative < 2; negative++) {
        struct eri_natural step, power;
        int64_t step_exp = set_base(&step, negative, TABLE_LIMBS);
        for (int level = 0; level < LEVELS; level++) {
            int64_t exp = 0;
            eri_natural_set(&power, 1);
            for (int digit = 0; digit < WINDOW; digit++) {
                table[negative][level][digit] = top_128_bits(&power, exp);
                exp += step_exp + eri_natural_mul_top(&power, &power, &step, TABLE_LIMBS);
            }
            eri_natural_copy(&step, &power);
            step_exp = exp;
        }
    }
}

/* Too small by less than 3 * 2^-126 of itself: the three dropped parts are each below one unit. */
static struct eri_power multiply(struct eri_power a, struct eri_power b)
{
    const eri_u128 a_high = a.significand >> 64, b_high = b.significand >> 64;
    const eri_u128 left = a_high * (uint64_t)b.significand;
    const eri_u128 right = b_high * (uint64_t)a.significand;
    const eri_u128 top = a_high * b_high + (left >> 64) + (right >> 64);
    const int shift = !(top >> 127);
    return (struct eri_power){shift ? top << 1 : top, a.exp + b.exp + 128 - shift};
}

struct eri_power eri_power_of_five(int64_t k)
{
    pthread_once(&table_once, fill_table);
    uint64_t rest = magnitude(k);
    struct eri_power power = table[k < 0][0][rest % WINDOW];
    for (int level = 1; (rest /= WINDOW) != 0; level++)
        power = multiply(power, table[k < 0][level][rest % WINDOW]);
    return power;
}
