/* The batches of er_exp and er_log. They must have those functions' bits, so they run the same
   inline code, on blocks first shown to need none of its branches, which the compiler vectorises.
 */
#include "arrays.h"
#include "lanes.h"

#include <extrange/internal/exp.h>
#include <extrange/internal/log.h>

enum { BLOCK = 32, LOG_BLOCK = 64, AHEAD = 2 * LOG_BLOCK };

/* Added to a whole number below 2^51 in size, it leaves that number in the low bits. */
#define ROUNDER 0x1.8p52

__attribute__((flatten)) static bool try_exp(er_t *restrict out, const double *restrict x)
{
    uint64_t far = 0;
    for (size_t i = 0; i < BLOCK; i++)
        far |= eri_bits(0x1p20) - eri_bits(fabs(x[i]));
    if (far >> 63)
        return false;
    double fracs[BLOCK];
    for (size_t i = 0; i < BLOCK; i++) {
        /* The test always fails, and lets the compiler drop the same one in the callee. */
        int64_t unused = 0;
        fracs[i] = fabs(x[i]) > 0x1p20 ? 0 : eri_exp_fraction(eri_dd_of(x[i]), &unused);
    }
    for (size_t i = 0; i < BLOCK; i++) {
        const uint64_t bits = eri_bits(fracs[i]);
        const uint64_t twos = eri_bits(rint(x[i] * ERI_LOG2_E) + ROUNDER) - eri_bits(ROUNDER);
        out[i].frac = eri_double((bits & ~ERI_EXPONENT_BITS) | eri_bits(1.0));
        out[i].exp = (int64_t)(twos + (bits >> 52) - 1023);
    }
    return true;
}

/* The vectoriser pairs neighbouring loads only if they have one type. */
static uint64_t word_at(const void *array, size_t index)
{
    uint64_t word;
    memcpy(&word, (const char *)array + index * sizeof word, sizeof word);
    return word;
}

/* Two loops, because one chain from the divisions to the result is too long for the processor to
   overlap with the next. n is at most LOG_BLOCK. */
__attribute__((flatten)) static bool try_log(double *restrict out, const er_t *restrict x, size_t n)
{
    double highs[LOG_BLOCK], lows[LOG_BLOCK];
    int32_t twos[LOG_BLOCK];
    uint64_t unusual = 0;
    for (size_t i = 0; i < n; i++) {
        const uint64_t bits = word_at(x, 2 * i), exponent = word_at(x, 2 * i + 1);
        const uint64_t shift = (eri_bits(ERI_SQRT2) - bits) >> 63;
        unusual |= (bits ^ eri_bits(1.0)) >> 52 | (exponent + (1 << 30)) >> 31;
        /* An unusual element becomes a harmless one. near's exponent is at least frac's. */
        const double frac = eri_double((bits & (UINT64_MAX >> 12)) | eri_bits(1.0));
        const double near = eri_pow2((int64_t)shift);
        const eri_dd s = eri_dd_div(eri_dd_of(frac - near), eri_fast_two_sum(near, frac));
        highs[i] = s.hi;
        lows[i] = s.lo;
        twos[i] = (int32_t)(exponent + shift);
    }
    if (unusual)
        return false;
    for (size_t i = 0; i < n; i++)
        out[i] = eri_log_reduced(twos[i], eri_dd_make(highs[i], lows[i]), 1).hi;
    return true;
}

static void exp_loop(er_t *out, const double *x, size_t n)
{
    for (size_t i = 0; i < n; i += BLOCK)
        if (n - i < BLOCK || !try_exp(out + i, x + i))
            for (size_t j = i; j < n && j < i + BLOCK; j++)
                out[j] = eri_exp(x[j]);
}

static void log_loop(double *out, const er_t *x, size_t n)
{
    for (size_t i = 0; i < n; i += LOG_BLOCK) {
        if (n - i >= AHEAD + LOG_BLOCK) {
            prefetch(x + i + AHEAD, LOG_BLOCK * sizeof *x);
            prefetch(out + i + AHEAD, LOG_BLOCK * sizeof *out);
        }
        const size_t count = n - i < LOG_BLOCK ? n - i : LOG_BLOCK;
        if (!try_log(out + i, x + i, count))
            for (size_t j = i; j < i + count; j++)
                out[j] = eri_log(x[j]);
    }
}

const struct eri_logs ERI_THIS_ISA(eri_logs) = {exp_loop, log_loop};
