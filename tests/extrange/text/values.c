/* The contract of er_parse and er_format, by example. It needs no oracle. */
#include "tests/extrange/operands.h"

#include <cuonce/status.h>
#include <extrange/text.h>
#include <tests/support/tap.h>

#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <stdlib.h>

/* Reads `text`, and compares the shortest form, what was left unread, and errno. */
static bool reads_as(const char *text, const char *shortest, const char *rest, int error)
{
    char *end, got[ER_FORMAT_SIZE];
    errno = 0;
    const er_t x = er_parse(text, &end);
    er_format(got, sizeof got, x, 0);
    return errno == error && strcmp(got, shortest) == 0 && strcmp(end, rest) == 0;
}

static void test_reading(void)
{
    static const struct {
        const char *text, *shortest, *rest;
        int error;
    } cases[] = {
        {"1e-434", "1e-434", "", 0},
        {"1.2E-0400", "1.2e-400", "", 0},
        {"+.5", "5e-01", "", 0},
        {" \t5.", "5e+00", "", 0},
        {"1.5D-400", "1.5e-400", "", 0},
        {"-000.0250d+3 kg", "-2.5e+01", " kg", 0},
        {"-0", "-0e+00", "", 0},
        {"0e99999999999999999999999", "0e+00", "", 0},
        {"inf", "inf", "", 0},
        {"-Infinity", "-inf", "", 0},
        {"infinite", "inf", "inite", 0},
        {"NaN", "nan", "", 0},
        {"nan(0x_1)", "nan", "", 0},
        {"nan(", "nan", "(", 0},
        {"0x1.8p1", "3e+00", "", 0},
        {"0x1d", "2.9e+01", "", 0},
        {"0x", "0e+00", "x", 0},
        {"1e", "1e+00", "e", 0},
        {"1e+", "1e+00", "e+", 0},
        {"1,5", "1e+00", ",5", 0},
        {"1.2.3", "1.2e+00", ".3", 0},
        {"", "nan", "", 0},
        {" -.e1", "nan", " -.e1", 0},
        {"NA", "nan", "NA", 0},
        {"9007199254740993", "9.007199254740992e+15", "", 0},
        {"9007199254740993.0000000000000000000000001", "9.007199254740994e+15", "", 0},
        {"1e23", "1e+23", "", 0},
        {"1e173531977766354910", "1e+173531977766354910", "", 0},
        {"1e173531977766354912", "inf", "", ERANGE},
        {"-1e-173531977766354912", "-0e+00", "", ERANGE},
        {"1e18446744073709551617", "inf", "", ERANGE},
        {"0x1p-576460752303423489", "0e+00", "", ERANGE},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        tap_ok(reads_as(cases[i].text, cases[i].shortest, cases[i].rest, cases[i].error),
               "\"%s\" reads as %s, leaving \"%s\"", cases[i].text, cases[i].shortest,
               cases[i].rest);

    char placeholder, *end = &placeholder;
    tap_ok(er_isnan(er_parse(NULL, &end)) && !end, "a null text is no number");
}

static void test_a_million_digits(void)
{
    enum { MILLION = 1000000 };
    static char text[MILLION + 64];
    static const struct {
        const char *head, *tail, *shortest;
        char fill;
    } cases[] = {
        {"0.", "", "3.333333333333333e-01", '3'},
        {"0.", "25e1000001", "2.5e+00", '0'},
        {"1", "", "1e+1000000", '0'},
        {"1e", "7", "1e+07", '0'},
        {"9007199254740993.", "", "9.007199254740992e+15", '0'},
        {"9007199254740993.", "1", "9.007199254740994e+15", '0'},
        {"9007199254740994.", "", "9.007199254740994e+15", '9'},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *const middle = memset(stpcpy(text, cases[i].head), cases[i].fill, MILLION);
        memcpy(middle + MILLION, cases[i].tail, strlen(cases[i].tail) + 1);
        tap_ok(reads_as(text, cases[i].shortest, "", 0), "\"%s\", a million %cs, \"%s\"",
               cases[i].head, cases[i].fill, cases[i].tail);
    }
}

static void test_writing(void)
{
    static const struct {
        er_t x;
        int digits;
        const char *text;
    } cases[] = {
        {{1.25, 1}, 1, "2e+00"},
        {{1.75, 1}, 1, "4e+00"},
        {{1.1875, 3}, 1, "1e+01"},
        {{-0.0, 0}, 3, "-0.00e+00"},
        {{1.6, -4}, 40, "1.000000000000000055511151231257827021182e-01"},
        {{-1, ER_EXP_MIN}, 40, "-4.132750868241643080795535666024529971780e-173531977766354911"},
        {{1000, 1}, 0, "2e+03"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[ER_FORMAT_SIZE];
        const int length = er_format(text, sizeof text, cases[i].x, cases[i].digits);
        tap_ok(strcmp(text, cases[i].text) == 0 && length == (int)strlen(text), "writes %s",
               cases[i].text);
    }
}

static void test_buffers(void)
{
    const er_t x = er_from_double(-1.5);
    const char whole[] = "-1.50e+00";
    bool right = er_format(NULL, 0, x, 3) == 9;
    for (size_t size = 1; size <= sizeof whole; size++) {
        char text[] = "............";
        right &= er_format(text, size, x, 3) == 9 && strlen(text) == size - 1 &&
                 strncmp(text, whole, size - 1) == 0 && text[size] == '.';
    }
    tap_ok(right, "a short buffer is treated as snprintf treats it");

    char text[] = "old";
    tap_ok(er_format(text, sizeof text, x, 41) == -1 && errno == EINVAL && text[0] == '\0' &&
               strstr(cuonce_error_message(), "digits is 41") &&
               er_format(text, sizeof text, x, -1) == -1,
           "digits out of range are refused");
    tap_ok(er_format(NULL, 8, x, 3) == -1 && strstr(cuonce_error_message(), "null"),
           "a null buffer with a size is refused");
}

/* Turkish has a decimal comma, and its capital I is not that of i. */
static void test_a_locale(void)
{
    const char *const name = "the locale changes nothing";
    /* musl accepts any name, and keeps its point. */
    if (!setlocale(LC_ALL, "tr_TR.UTF-8") || strcmp(localeconv()->decimal_point, ",") != 0) {
        tap_skip(name, "tr_TR.UTF-8 is not installed (Debian: locales-all)");
        return;
    }
    const bool same = reads_as("1.5e-400", "1.5e-400", "", 0) &&
                      reads_as("0X1.8P1", "3e+00", "", 0) && reads_as("1,5", "1e+00", ",5", 0) &&
                      reads_as("-INFINITY", "-inf", "", 0);
    setlocale(LC_ALL, "C");
    tap_ok(same, "%s", name);
}

static bool round_trips(struct random *random, int rounding)
{
    bool same = fesetround(rounding) == 0;
    for (int round = 0; round < 50000; round++) {
        const er_t x = random_operand(random);
        char text[ER_FORMAT_SIZE];
        er_format(text, sizeof text, x, round % 2 ? 0 : 17);
        same &= same_bits(er_parse(text, NULL), x);
    }
    fesetround(FE_TONEAREST);
    return same;
}

int main(void)
{
    struct random random = random_seeded();
    test_reading();
    test_a_million_digits();
    test_writing();
    test_buffers();
    test_a_locale();
    tap_ok(round_trips(&random, FE_TONEAREST), "the shortest form and 17 digits read back");
    tap_ok(round_trips(&random, FE_UPWARD), "they do under another rounding mode too");
    return tap_done();
}
