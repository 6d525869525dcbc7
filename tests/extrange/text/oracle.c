#include "oracle.h"

#include "tests/extrange/operands.h"

#include <extrange/text.h>

#include <errno.h>
#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

struct reading {
    er_t value;
    size_t length;
    int error;
};

/* MPFR 4.2.0 wraps around near the ends of a long: it reads .0039e-9223372036854775807 as infinity.
   An exponent of 10^18 is as surely out of er_t's range, and is no longer to write. */
static void cut_exponent(char *number, const char *letters)
{
    const long long far = 1000000000000000000;
    char *const letter = strpbrk(number, letters);
    const long long exponent = letter ? strtoll(letter + 1, NULL, 10) : 0;
    if (exponent > far || exponent < -far)
        snprintf(letter + 1, strlen(letter), "%lld", exponent > 0 ? far : -far);
}

/* strtod says where the number ends, since MPFR's grammar is wider, and MPFR what it is. */
static struct reading read_exactly(const char *text)
{
    char *const copy = strdup(text), *end;
    if (!copy)
        abort();
    const char *start = copy + strspn(copy, " \t\n\v\f\r");
    start += *start == '+' || *start == '-';
    const bool hexadecimal = strncasecmp(start, "0x", 2) == 0;
    char *const fortran = hexadecimal ? NULL : strpbrk(copy, "dD");
    if (fortran)
        *fortran = 'e';
    const double nearest = strtod(copy, &end);
    struct reading reading = {{nearest, 0}, (size_t)(end - copy), 0};
    *end = '\0';
    if (reading.length == 0)
        reading.value.frac = NAN;
    if (reading.length > 0 && !isnan(nearest)) {
        cut_exponent(copy, hexadecimal ? "pP" : "eE");
        MPFR_DECL_INIT(value, 53);
        const bool rounded = mpfr_strtofr(value, copy, NULL, hexadecimal ? 16 : 10, MPFR_RNDN) != 0;
        reading.value = oracle_get(value);
        if (eri_special(reading.value) && (rounded || mpfr_regular_p(value)))
            reading.error = ERANGE;
    }
    free(copy);
    return reading;
}

bool parse_agrees(const char *text)
{
    const struct reading want = read_exactly(text);
    char *end;
    errno = 0;
    const er_t got = er_parse(text, &end);
    const int error = errno;
    if (same_bits(got, want.value) && end == text + want.length && error == want.error)
        return true;
    printf("# \"%.200s\": got {%a, %" PRId64 "}, %td characters, errno %d; "
           "want {%a, %" PRId64 "}, %zu, %d\n",
           text, got.frac, got.exp, end - text, error, want.value.frac, want.value.exp, want.length,
           want.error);
    return false;
}

/* Puts `to`, which is no longer, in place of each `from`. */
static void replace_all(char *text, const char *from, const char *to)
{
    for (char *at = text; (at = strstr(at, from)); at += strlen(to)) {
        memmove(at + strlen(to), at + strlen(from), strlen(at + strlen(from)) + 1);
        for (size_t i = 0; to[i]; i++)
            at[i] = to[i];
    }
}

/* Strips the blanks from both ends. */
static char *trim(char *text)
{
    const char *const blanks = " \t\n\v\f\r";
    text += strspn(text, blanks);
    for (size_t length = strlen(text); length > 0 && strchr(blanks, text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
}

static char *unquote(char *text)
{
    static const char *const quotes[][2] = {{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}};
    for (size_t i = 0, length = strlen(text); i < sizeof quotes / sizeof *quotes; i++) {
        const size_t size = strlen(quotes[i][0]);
        if (length >= 2 * size && strncmp(text, quotes[i][0], size) == 0 &&
            strcmp(text + length - size, quotes[i][1]) == 0) {
            text[length - size] = '\0';
            return text + size;
        }
    }
    return text;
}

/* Rewrites the superscripts that end a text as a caret and plain characters, which are no longer.
 */
static void lower_superscripts(char *text)
{
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵",
                                         "⁶", "⁷", "⁸", "⁹", "⁺", "⁻"};
    char *first = NULL;
    for (size_t i = 0; i < sizeof raised / sizeof *raised; i++) {
        char *const found = strstr(text, raised[i]);
        if (found && (!first || found < first))
            first = found;
    }
    if (!first || strpbrk(first, "0123456789+-") || (first > text && first[-1] == '*'))
        return;
    for (size_t i = 0; i < sizeof raised / sizeof *raised; i++)
        replace_all(first, raised[i], (char[]){"0123456789+-"[i], '\0'});
    memmove(first + 1, first, strlen(first) + 1);
    *first = '^';
}

#define TIMES_TEN "([[:space:]]*(x|X|\\*|×|·)[[:space:]]*10[[:space:]]*)"

/* Rewrites a Fortran, Mathematica or printed number with an e. The text has room for two more
 * bytes. */
static void respell_exponent(char *text)
{
    /* Group 1 is the mantissa, and group 5 the exponent. */
    static const char *const patterns[] = {
        "^([+-]?([0-9]+\\.[0-9]*|\\.[0-9]+))()(([+-][0-9]{3}))$",
        "^([+-]?([0-9]+\\.?[0-9]*|\\.[0-9]+))(``?[0-9]*\\.?[0-9]*)?(\\*\\^([+-]?[0-9]+))?$",
        ("^([+-]?([0-9]+\\.?[0-9]*|\\.[0-9]+))" TIMES_TEN "\\^([+-]?[0-9]+)$"),
        ("^([+-]?([0-9]+\\.?[0-9]*|\\.[0-9]+))" TIMES_TEN "([+-][0-9]+)$"),
    };
    enum { PATTERNS = sizeof patterns / sizeof *patterns };
    static regex_t compiled[PATTERNS];
    if (strncasecmp(text + (*text == '+' || *text == '-'), "0x1", 3) == 0)
        return; /* hexadecimal */
    lower_superscripts(text);
    for (size_t i = 0; i < PATTERNS; i++) {
        if (compiled[i].re_nsub == 0 && regcomp(&compiled[i], patterns[i], REG_EXTENDED) != 0)
            abort();
        regmatch_t groups[6];
        if (regexec(&compiled[i], text, 6, groups, 0) != 0)
            continue;
        const char *const exponent = groups[5].rm_so < 0 ? "0" : text + groups[5].rm_so;
        memmove(text + groups[1].rm_eo + 1, exponent, strlen(exponent) + 1);
        text[groups[1].rm_eo] = 'e';
    }
}

static bool is_missing(const char *clean)
{
    static const char *const marks[] = {"",     "na",   "n/a", "#n/a", "<na>",
                                        "null", "none", ".",   "-",    "—"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (strcasecmp(clean, marks[i]) == 0)
            return true;
    return false;
}

static bool column_agrees(const char *field, er_t want, enum er_field_kind want_kind)
{
    er_t got;
    uint8_t kind = UINT8_MAX;
    const cuonce_status status = er_array_read(&got, &kind, field, *field ? strlen(field) : 1, 1);
    if (same_bits(got, want) && kind == want_kind &&
        status == (kind == ER_FIELD_MALFORMED ? CUONCE_MISUSE : CUONCE_OK))
        return true;
    printf("# \"%.200s\" in a column: got kind %d, want %d\n", field, kind, (int)want_kind);
    return false;
}

bool read_agrees(const char *field)
{
    char *const copy = calloc(strlen(field) + 3, 1);
    if (!copy)
        abort();
    memcpy(copy, field, strlen(field) + 1);
    static const char *const spaces[] = {"\u00a0", "\u202f", "\u2009", "\u200b", "\ufeff"};
    for (size_t i = 0; i < sizeof spaces / sizeof *spaces; i++)
        replace_all(copy, spaces[i], " ");
    replace_all(copy, "\u2212", "-");
    replace_all(copy, "\u2013", "-");
    char *const clean = trim(unquote(trim(copy)));
    respell_exponent(clean);
    struct reading want = read_exactly(clean);
    const bool valid = want.length > 0 && want.length == strlen(clean);
    if (!valid)
        want = (struct reading){.value = {NAN, 0}};
    const enum er_field_kind kind = valid               ? ER_FIELD_NUMBER
                                    : is_missing(clean) ? ER_FIELD_MISSING
                                                        : ER_FIELD_MALFORMED;
    free(copy);
    if (!column_agrees(field, want.value, kind))
        return false;

    er_t got;
    cuonce_fail(CUONCE_OK, "untouched");
    errno = 0;
    const cuonce_status status = er_read(field, &got);
    const int error = errno;
    const char *const message = cuonce_error_message();
    if (same_bits(got, want.value) && status == (valid ? CUONCE_OK : CUONCE_MISUSE) &&
        error == want.error && valid == (strcmp(message, "untouched") == 0) &&
        !strpbrk(message, "\r\n"))
        return true;
    printf("# \"%.200s\": got {%a, %" PRId64 "}, errno %d, message %s; want {%a, %" PRId64 "}\n",
           field, got.frac, got.exp, error, message, want.value.frac, want.value.exp);
    return false;
}

static void write_exactly(char text[ER_FORMAT_SIZE], er_t x, int digits, mpfr_rnd_t rounding)
{
    MPFR_DECL_INIT(value, 53);
    oracle_set(value, x);
    mpfr_snprintf(text, ER_FORMAT_SIZE, "%.*R*e", digits - 1, rounding, value);
}

/* The nearest text of this many digits that reads back, if any does. */
static bool write_faithfully(char text[ER_FORMAT_SIZE], er_t x, int digits)
{
    const mpfr_rnd_t roundings[] = {MPFR_RNDN, MPFR_RNDD, MPFR_RNDU};
    for (int i = 0; i < 3; i++) {
        write_exactly(text, x, digits, roundings[i]);
        if (same_bits(read_exactly(text).value, x))
            return true;
    }
    return false;
}

static void write_shortest(char text[ER_FORMAT_SIZE], er_t x)
{
    int digits = 17;
    while (digits > 1 && write_faithfully(text, x, digits - 1))
        digits--;
    write_faithfully(text, x, digits);
}

bool format_agrees(er_t x, int digits)
{
    char got[ER_FORMAT_SIZE], want[ER_FORMAT_SIZE];
    const int length = er_format(got, sizeof got, x, digits);
    if (digits == 0)
        write_shortest(want, x);
    else
        write_exactly(want, x, digits, MPFR_RNDN);
    if (strcmp(got, want) == 0 && length == (int)strlen(want))
        return true;
    printf("# {%a, %" PRId64 "} to %d digits: got %s, length %d; want %s\n", x.frac, x.exp, digits,
           got, length, want);
    return false;
}
