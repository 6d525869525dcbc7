/* Seeded sweeps of er_parse and er_format against MPFR. */
#include "oracle.h"
#include "tests/extrange/operands.h"

#include <extrange/text.h>
#include <tests/support/tap.h>

#include <inttypes.h>
#include <stdio.h>

/* A midpoint at 1e-5000 has 11,666 digits, and these go on past where the parser keeps them. */
enum { LONG_DIGITS = 12000 };

static char text[LONG_DIGITS + 64];

static int random_digits(struct random *random)
{
    return 1 + (int)random_below(random, ER_FORMAT_MAX_DIGITS);
}

static bool format_any(struct random *random)
{
    const er_t x = random_operand(random);
    return format_agrees(x, random_digits(random));
}

/* Small integers times small powers of two: their decimals end early, in a 5 or in zeros. */
static bool format_tie(struct random *random)
{
    const double integer = (double)(random_bits(random) >> (11 + random_below(random, 53)));
    const er_t x = er_ldexp(er_from_double(integer), random_within(random, 60));
    bool agrees = true;
    for (int digits = 0; digits <= ER_FORMAT_MAX_DIGITS; digits++)
        agrees &= format_agrees(x, digits);
    return agrees;
}

static bool format_shortest(struct random *random)
{
    return format_agrees(random_operand(random), 0);
}

static void write_decimal(struct random *random, int digits, int64_t reach)
{
    const int point = (int)random_below(random, (uint64_t)digits + 1);
    char *at = text;
    for (int i = 0; i < digits; i++) {
        if (i == point)
            *at++ = '.';
        *at++ = (char)('0' + random_below(random, 10));
    }
    sprintf(at, "e%" PRId64, random_within(random, reach));
}

static bool format_short_decimal(struct random *random)
{
    write_decimal(random, 1 + (int)random_below(random, 16), random_below(random, 2) ? 30 : 5000);
    const er_t x = er_parse(text, NULL);
    return format_agrees(x, 0) && format_agrees(x, random_digits(random));
}

static bool parse_any(struct random *random)
{
    const int digits = random_digits(random);
    write_decimal(random, digits, ER_EXP_MAX >> random_below(random, 56));
    return parse_agrees(text);
}

/* The exponent lies near 2^63 or past it. Its sign alone gives the answer, for the oracle too. */
static bool parse_far_exponent(struct random *random)
{
    const char *const numbers[] = {"3.9e", ".0039e", "3900D", "0x.001p", "0x100P"};
    const bool tiny = random_below(random, 2);
    sprintf(text, "%s%c%" PRIu64 "%s", numbers[random_below(random, 5)], tiny ? '-' : '+',
            (uint64_t)INT64_MAX - 8 + random_below(random, 16),
            random_below(random, 2) ? "" : "99");
    return same_bits(er_parse(text, NULL), er_from_double(tiny ? 0 : HUGE_VAL)) &&
           parse_agrees(text);
}

/* The midpoint above x, cut to `digits` digits downwards and upwards. */
static bool parse_around_midpoint(er_t x, int digits)
{
    MPFR_DECL_INIT(midpoint, 54);
    oracle_set(midpoint, x);
    mpfr_nextabove(midpoint);
    mpfr_snprintf(text, sizeof text, "%.*RDe", digits - 1, midpoint);
    const bool below = parse_agrees(text);
    mpfr_snprintf(text, sizeof text, "%.*RUe", digits - 1, midpoint);
    return parse_agrees(text) && below;
}

static bool parse_near_midpoint(struct random *random)
{
    const er_t x = random_operand(random);
    return eri_special(x) || parse_around_midpoint(x, 17 + (int)random_below(random, 24));
}

/* A midpoint in full, then the numbers one unit above and below it in the last of `digits`. */
static bool parse_tie(struct random *random, int64_t exponent, int digits)
{
    if (!parse_around_midpoint((er_t){random_fraction(random), exponent}, digits))
        return false;
    char *at = strchr(text, 'e') - 1;
    *at = '1';
    const bool above = parse_agrees(text);
    for (*at = '0'; *at == '0' || *at == '.'; at--)
        *at = *at == '0' ? '9' : '.';
    --*at;
    return parse_agrees(text) && above;
}

static bool parse_small_tie(struct random *random)
{
    return parse_tie(random, random_within(random, 100), 200);
}

static bool parse_long_tie(struct random *random)
{
    const int64_t limit = 16610; /* 1e5000 */
    const int64_t exponent = random_below(random, 4) ? random_within(random, limit) : -limit;
    return parse_tie(random, exponent, LONG_DIGITS);
}

static bool parse_hexadecimal(struct random *random)
{
    const char *const tails[] = {"", "8", "80000000000001", "7ffffffffffff", "8000", "C"};
    const er_t x = random_operand(random);
    sprintf(text, "0x1.%013" PRIx64 "%sp%" PRId64, eri_bits(x.frac) << 12 >> 12,
            tails[random_below(random, 6)], x.exp + random_within(random, 1));
    return parse_agrees(text);
}

static bool parse_jumble(struct random *random)
{
    const char *const pieces[] = {"0", "0", "1",   "95",    ".",   ".",  "e", "E",
                                  "d", "D", "+",   "-",     " ",   "\t", "x", "0X",
                                  "p", "f", "inf", "INITY", "nAn", "(",  ")", ","};
    char *at = text;
    for (uint64_t count = 1 + random_below(random, 7); count > 0; count--)
        at = stpcpy(at, pieces[random_below(random, sizeof pieces / sizeof *pieces)]);
    return parse_agrees(text);
}

/* From the continued fractions of 10^k / 2^e, in pairs from either side. The decimals are within
   2^-66 ulp of a midpoint between neighbours, and the hexadecimals within 2^-61 of a unit of one
   between numbers of 17 digits: closer than 128-bit arithmetic resolves. */
static bool hardest_cases_agree(void)
{
    static const char *const cases[] = {
        "9254885690044079209e-429",
        "6710831574121374725e-409",
        "4462350922407384827e6976",
        "6183350335816778817e7037",
        "4234727394435421276e-99999999999999943",
        "5049846752872866652e-99999999999999780",
        "6051426197911424223702914574569995462565e-431",
        "5323469234721382854355006621555900046242e-424",
        "2740477599772472599129141019517188529539e6924",
        "5287892784700250082344610855383846932125e6959",
        "3889772849404213123001775695793885925468e-99999999999999999",
        "5798609219859436986122487930967597184563e-99999999999999998",
        "0x12ed4b0c42537dp-1364",
        "0x1db97c8621042bp-1266",
        "0x105274b19a3e0bp23672",
        "0x1e0b4ba7af75adp25770",
        "0x12e01bb9a0c30dp288230376151712168",
        "0x14dd3402861cb5p288230376151717749",
    };
    bool agree = true;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        agree &= parse_agrees(cases[i]) && format_agrees(er_parse(cases[i], NULL), 17);
    return agree;
}

/* Each part of a field is drawn from its right and wrong forms, and now and then from another's. */
static bool read_drawn(struct random *random, const char *const parts[][6], size_t count)
{
    char field[256], *end = field;
    for (size_t i = 0; i < count; i++) {
        const size_t part = random_below(random, 30) ? i : random_below(random, count);
        end = stpcpy(end, parts[part][random_below(random, 6)]);
    }
    return read_agrees(field);
}

static bool read_printed(struct random *random)
{
    static const char *const parts[][6] = {
        {"", "", "", "-", "\u2013", "NA"},
        {"1.25", "17", ".5", "3.", "0", "1e3"},
        {"", "", " ", "  ", "\u2009", "`"},
        {"x", "X", "\u00d7", "*", "\u00b7", ""},
        {"", "", "", " ", "\u00a0", "\t"},
        {"10", "10", "10", "10", "10 ", "1"},
        {"", "", "", "^", "^", "^ "},
        {"", "-", "+", "\u2212", "\u207b", "\u207a"},
        {"", "434", "8", "99999999999999999999", "\u2074\u00b3", "\u00b9\u2070"},
        {"", "", "", " ", "5", "\u00b2"},
    };
    return read_drawn(random, parts, sizeof parts / sizeof *parts);
}

static bool read_jumble(struct random *random)
{
    static const char *const parts[][6] = {
        {"", "", "", " ", "\ufeff", "\u00a0\t"},
        {"", "", "", "\"", "'", "“"},
        {"", "", "+", "-", "\u2212", " -"},
        {"1.25", "17", ".5", "3.", "0x1.8", "inf"},
        {"", "", "", "", "`15.9", "``"},
        {"", "", "e", "D", "*^", "p"},
        {"", "-", "-", "+", "\u2212", ","},
        {"", "310", "434", "12", "4000", "99999999999999999999"},
        {"", "", "", "\"", " '", "”"},
        {"", "", "", "\r\n", "\u202f", "x"},
    };
    return read_drawn(random, parts, sizeof parts / sizeof *parts);
}

int main(void)
{
    static const struct {
        bool (*check)(struct random *);
        int rounds;
        const char *name;
    } sweeps[] = {
        {format_any, 30000, "er_format rounds correctly at every exponent"},
        {format_tie, 1000, "er_format breaks ties to even"},
        {format_shortest, 5000, "er_format finds the shortest and nearest text"},
        {format_short_decimal, 3000, "er_format is right for numbers that were short decimals"},
        {parse_any, 30000, "er_parse rounds correctly at every exponent"},
        {parse_far_exponent, 2000, "er_parse gives zero or infinity far out of range"},
        {parse_near_midpoint, 15000, "er_parse is right beside midpoints, up to 40 digits"},
        {parse_small_tie, 2000, "er_parse breaks ties to even"},
        {parse_long_tie, 24, "er_parse decides by the 12,000th digit, out to 1e-5000"},
        {parse_hexadecimal, 20000, "er_parse rounds hexadecimal correctly"},
        {read_jumble, 60000, "er_read takes the fields that its grammar does, and no others"},
        {read_printed, 30000, "so it does for powers of ten as they are printed"},
        {parse_jumble, 100000, "er_parse ends where strtod does"},
    };
    struct random random = random_seeded();
    oracle_widen_range();
    for (size_t i = 0; i < sizeof sweeps / sizeof *sweeps; i++) {
        bool agrees = true;
        for (int round = 0; agrees && round < sweeps[i].rounds; round++)
            agrees = sweeps[i].check(&random);
        tap_ok(agrees, "%s", sweeps[i].name);
    }
    tap_ok(hardest_cases_agree(), "the cases hardest to round are right");
    mpfr_free_cache();
    return tap_done();
}
