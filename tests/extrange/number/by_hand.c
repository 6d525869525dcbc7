/* An er_t that is filled in by hand means frac * 2^exp, by example. sweep.c has random ones. */
#include "tests/extrange/operands.h"

#include <extrange.h>
#include <tests/support/tap.h>

#define EXPECT(condition) tap_ok(condition, "%s", #condition)

static bool same_double(double a, double b)
{
    return same_bits(eri_make(a, 0), eri_make(b, 0));
}

static bool means(er_t x, er_t meaning)
{
    char text[ER_FORMAT_SIZE];
    er_format(text, sizeof text, x, 0);
    return same_bits(er_parse(text, NULL), meaning) && same_double(er_log(x), er_log(meaning)) &&
           same_double(er_log10(x), er_log10(meaning)) &&
           same_bits(er_pow(x, 3), er_pow(meaning, 3)) &&
           same_bits(er_pow(x, HUGE_VAL), er_pow(meaning, HUGE_VAL)) &&
           same_double(er_normal_tail_inverse(x), er_normal_tail_inverse(meaning)) &&
           same_double(er_to_double(x), er_to_double(meaning)) &&
           same_bits(er_ldexp(x, 0), meaning);
}

static void test_functions(void)
{
    static const struct {
        er_t by_hand, meaning;
    } values[] = {
        {{0.25, 0}, {1, -2}},     {{3, -2000}, {1.5, -1999}},
        {{-6, 0}, {-1.5, 2}},     {{0x1p-1074, 1074}, {1, 0}},
        {{0, 5}, {0, 0}},         {{HUGE_VAL, -5}, {HUGE_VAL, 0}},
        {{NAN, 5}, {NAN, 0}},     {{1, INT64_MAX}, {HUGE_VAL, 0}},
        {{1, INT64_MIN}, {0, 0}},
    };
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        tap_ok(means(values[i].by_hand, values[i].meaning), "functions take {%g, %lld} as it reads",
               values[i].by_hand.frac, (long long)values[i].by_hand.exp);
}

static void test_a_threshold(void)
{
    const er_t threshold = {.frac = 5e-8}, quarter = {.frac = 0.25}, half = er_from_double(0.5);
    EXPECT(er_lt(er_exp(-1000), threshold) && er_gt(er_exp(-16), threshold));
    EXPECT(er_eq(threshold, er_from_double(5e-8)) && er_cmp(threshold, er_from_double(5e-8)) == 0);
    EXPECT(same_bits(er_add(quarter, half), er_from_double(0.75)));
}

/* These are beyond MPFR's range too. */
static void test_the_widest_exponents(void)
{
    const er_t top = {1, INT64_MAX}, bottom = {1, INT64_MIN}, one = {1, 0};
    const er_t zero = {0, 0}, infinity = {HUGE_VAL, 0};
    EXPECT(same_bits(er_mul(top, top), infinity) && same_bits(er_mul(bottom, bottom), zero));
    EXPECT(same_bits(er_div(top, bottom), infinity) && same_bits(er_div(bottom, top), zero));
    EXPECT(same_bits(er_mul(top, bottom), (er_t){1, -1}) && same_bits(er_div(top, top), one));
    EXPECT(same_bits(er_add(top, bottom), infinity) && same_bits(er_add(bottom, top), infinity));
    EXPECT(same_bits(er_add(one, bottom), one) && same_bits(er_sub(top, top), zero));
    EXPECT(same_bits(er_sqrt(top), infinity) && same_bits(er_sqrt(bottom), zero));
    EXPECT(same_bits(er_ldexp(top, 1), infinity) && same_bits(er_ldexp(top, -INT64_MAX), one));
    EXPECT(er_lt(bottom, top) && er_lt((er_t){3, INT64_MIN}, (er_t){0.1, INT64_MAX}));
    EXPECT(er_lt(top, infinity) && er_gt(bottom, zero) && er_eq(top, (er_t){2, INT64_MAX - 1}));
}

int main(void)
{
    test_functions();
    test_a_threshold();
    test_the_widest_exponents();
    return tap_done();
}
