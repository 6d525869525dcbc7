/* er_read: a whole field, as people and other programs write it. */
#include "read.h"

#include "../start.h"
#include "parse.h"

#include <errno.h>

#define DIGITS "0123456789"
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* How much of a field a message quotes. */
enum { QUOTED_BYTES = 40 };

/* Moves *at past `text`, if that comes next. */
static bool skip(const char **at, const char *text)
{
    const char *next = *at;
    for (; *text; text++, next++)
        if (*next != *text)
            return false;
    *at = next;
    return true;
}

/* Web pages and spreadsheets add no-break, thin and zero-width spaces, and a byte order mark. */
static void skip_blanks(const char **at)
{
    do
        *at += strspn(*at, " \t\n\v\f\r");
    while (skip(at, u8"\u00a0") || skip(at, u8"\u202f") || skip(at, u8"\u2009") ||
           skip(at, u8"\u200b") || skip(at, u8"\ufeff"));
}

/* Returns the quote that must close the field, which is "" if none opens it. */
static const char *skip_opening_quote(const char **at)
{
    static const char *const pairs[][2] = {
        {"\"", "\""}, {"'", "'"}, {u8"\u201c", u8"\u201d"}, {u8"\u2018", u8"\u2019"}};
    for (size_t i = 0; i < COUNT(pairs); i++)
        if (skip(at, pairs[i][0]))
            return pairs[i][1];
    return "";
}

/* Returns whether it is a minus. */
static bool skip_sign(const char **at)
{
    return !skip(at, "+") && (skip(at, "-") || skip(at, u8"\u2212") || skip(at, u8"\u2013"));
}

/* Returns a superscript digit's value, or -1 where there is none. */
static int skip_raised_digit(const char **at)
{
    static const char *const digits[] = {u8"\u2070", u8"\u00b9", u8"\u00b2", u8"\u00b3",
                                         u8"\u2074", u8"\u2075", u8"\u2076", u8"\u2077",
                                         u8"\u2078", u8"\u2079"};
    for (int digit = 0; digit < 10; digit++)
        if (skip(at, digits[digit]))
            return digit;
    return -1;
}

/* Skips a multiplication sign and 10, with any blanks around the sign; or nothing. */
static bool skip_times_ten(const char **at)
{
    const char *next = *at;
    skip_blanks(&next);
    if (!eri_read_word(&next, "x") && !skip(&next, u8"\u00d7") && !skip(&next, "*") &&
        !skip(&next, u8"\u00b7"))
        return false;
    skip_blanks(&next);
    if (!skip(&next, "10"))
        return false;
    *at = next;
    return true;
}

/* The power of that 10, which ends at `next`. Copying often loses a superscript's height, so a sign
   may stand for the caret. With neither, as in 1x105, the digits could belong to the 10. */
static int64_t read_power(const char **at, const char *next)
{
    skip_blanks(&next);
    const char *const start = next;
    skip(&next, "^");
    bool negative = skip_sign(&next);
    if (next != start)
        return eri_scan_exponent(at, next, negative);
    negative = !skip(&next, u8"\u207a") && skip(&next, u8"\u207b");
    int64_t power = 0;
    for (int digit; (digit = skip_raised_digit(&next)) >= 0; *at = next)
        power = eri_append_digit(power, digit);
    return negative ? -power : power;
}

static int64_t read_exponent(const char **at, unsigned base, bool has_point)
{
    const char *next = *at;
    bool marked = eri_is_exponent_letter(*next, base);
    if (marked) {
        next++;
    } else if (base == 10) {
        if (*next != '\0' && skip_times_ten(&next))
            return read_power(at, next);
        /* Mathematica notes the precision of a number below a double's range: 1.5`15.95*^-400. */
        if (skip(&next, "`")) {
            skip(&next, "`");
            next += strspn(next, DIGITS);
            if (skip(&next, "."))
                next += strspn(next, DIGITS);
            *at = next;
            has_point = false;
        }
        marked = skip(&next, "*^");
    }
    const char *const sign = next;
    const bool negative = skip_sign(&next);
    const bool fortran = base == 10 && has_point && next != sign && strspn(next, DIGITS) == 3;
    return marked || fortran ? eri_scan_exponent(at, next, negative) : 0;
}

/* Whether only the closing quote and blanks are left. */
static bool is_end(const char *at, const char *closing)
{
    skip_blanks(&at);
    if (!skip(&at, closing))
        return false;
    skip_blanks(&at);
    return *at == '\0';
}

/* These two causes are told by their addresses. */
static const char empty[] = "is empty", marked_missing[] = "marks a missing value";

/* The field's content starts at `at`, and not with a number. */
static const char *why_no_number(const char *at, const char *closing)
{
    static const char *const missing[] = {"na", "n/a", "#n/a",     "<na>",     "null",    "none",
                                          ".",  "-",   u8"\u2212", u8"\u2013", u8"\u2014"};
    if (is_end(at, closing))
        return empty;
    for (size_t i = 0; i < COUNT(missing); i++) {
        const char *next = at;
        if (eri_read_word(&next, missing[i]) && is_end(next, closing))
            return marked_missing;
    }
    if (*at == '<' || *at == '>')
        return "is a bound, not a number";
    return "is not a number";
}

/* A number ends at `at`, and the field does not end as it should. */
static const char *why_no_end(const char *at, const char *closing)
{
    if (*at == ',' && strspn(at + 1, DIGITS) > 0)
        return "has a comma: write one number, with a decimal point and no thousands separator";
    const char *digits = at;
    if (skip_times_ten(&digits))
        return "has an unclear power of ten: write it as in 1.5 x 10^-8, or as in 1.5e-8";
    skip_sign(&digits);
    if (digits != at && strspn(digits, DIGITS) > 0)
        return "has trailing text: an exponent needs an e, or else a point and three digits";
    if (is_end(at, "") || (!*closing && (is_end(at, "\"") || is_end(at, "'"))))
        return "has an unmatched quote";
    return "has trailing text after the number";
}

/* Returns what is wrong with the field, or null. */
static const char *read_field(const char *at, er_t *x)
{
    skip_blanks(&at);
    const char *const closing = skip_opening_quote(&at);
    skip_blanks(&at);
    const char *const content = at;
    const bool negative = skip_sign(&at);
    if (!eri_read_magnitude(&at, x, read_exponent))
        return why_no_number(content, closing);
    if (negative)
        *x = er_neg(*x);
    return is_end(at, closing) ? NULL : why_no_end(at, closing);
}

enum er_field_kind eri_read_field(const char *field, er_t *x, const char **cause)
{
    const int error = errno;
    *cause = read_field(field, x);
    if (!*cause)
        return ER_FIELD_NUMBER;
    errno = error; /* what stood before the fault may have been out of range */
    *x = er_from_double(NAN);
    return *cause == empty || *cause == marked_missing ? ER_FIELD_MISSING : ER_FIELD_MALFORMED;
}

/* The message stays one line, and is not cut inside a UTF-8 character. */
cuonce_status eri_refuse_field(const char *prefix, const char *field, const char *cause)
{
    size_t length = strnlen(field, QUOTED_BYTES);
    while (length > 0 && (field[length] & 0xc0) == 0x80)
        length--;
    char quoted[QUOTED_BYTES + 1] = "";
    memcpy(quoted, field, length);
    for (char *c = quoted; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = ' ';
    return cuonce_fail(CUONCE_MISUSE, "%s: \"%s%s\" %s", prefix, quoted, field[length] ? "..." : "",
                       cause);
}

cuonce_status er_read(const char *field, er_t *out)
{
    eri_start();
    if (!out)
        return cuonce_fail(CUONCE_MISUSE, "er_read: out is a null pointer");
    *out = er_from_double(NAN);
    if (!field)
        return cuonce_fail(CUONCE_MISUSE, "er_read: field is a null pointer");
    const char *cause;
    return eri_read_field(field, out, &cause) == ER_FIELD_NUMBER
               ? CUONCE_OK
               : eri_refuse_field(__func__, field, cause);
}
