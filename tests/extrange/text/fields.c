/* The contract of er_read, by example. */
#include <extrange/text.h>
#include <tests/extrange/operands.h>
#include <tests/support/tap.h>

#include <errno.h>

static void test_spellings(void)
{
    static const struct {
        const char *field, *plain;
    } cases[] = {
        {"5.687138413593-304", "5.687138413593e-304"}, /* numpy/numpy issue 5557 */
        {"  -0.1234+310", "-0.1234e310"},
        {"1.-400", "1e-400"},
        {"1.5D-400", "1.5e-400"},
        {"1.234*^-400", "1.234e-400"},
        {"2*^5", "2e5"},
        {"1.234`15.954589770191005*^-400", "1.234e-400"},
        {"1.5`", "1.5"},
        {"1x10-434", "1e-434"}, /* ramiromagno/gwasrapidd issue 18 */
        {"1 x 10^-434", "1e-434"},
        {"1\u00d710-434", "1e-434"},
        {"1 \u00d7 10^-434", "1e-434"},
        {"-2.5\u2009\u00d7\u200910\u2212434", "-2.5e-434"},
        {"2.5X10\u20138", "2.5e-8"},
        {"2.5*10^8", "2.5e8"},
        {"2.5\u00b710 +8", "2.5e8"},
        {"1 \u00d7 10\u207b\u2074\u00b3\u2074", "1e-434"},
        {"1x10\u00b9\u00b2\u2070\u2075\u2076\u2077\u2078\u2079", "1e12056789"},
        {"0x10", "16"},
        {"\u22121.5e\u2212400", "-1.5e-400"},
        {"\u22120", "-0"},
        {"\"1e-434\"", "1e-434"},
        {" ' 1e-434 ' ", "1e-434"},
        {"\u201c1e-434\u201d", "1e-434"},
        {"\ufeff\u00a07\u202f", "7"},
        {"0x1.8p\u22122000", "0x1.8p-2000"},
        {"-Infinity", "-inf"},
        {"NaN", "nan"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        er_t x;
        tap_ok(er_read(cases[i].field, &x) == CUONCE_OK &&
                   same_bits(x, er_parse(cases[i].plain, NULL)),
               "[%s] reads as %s", cases[i].field, cases[i].plain);
    }
}

static bool is_refused(const char *field, const char *cause)
{
    er_t x = er_from_double(1);
    return er_read(field, &x) == CUONCE_MISUSE && er_isnan(x) &&
           strstr(cuonce_error_message(), cause);
}

static void test_refusals(void)
{
    static const struct {
        const char *field, *cause;
    } cases[] = {
        {"", "is empty"},
        {" \"\" ", "is empty"},
        {"NA", "missing value"},
        {"\"n/a\"", "missing value"},
        {".", "missing value"},
        {"1,5", "decimal point"},
        {"\"1,234.5\"", "thousands separator"},
        {"1,5e-400", "has a comma"},
        {"1.5 kg", "trailing text"},
        {"1 234", "trailing text"},
        {"5%", "trailing text"},
        {"1e", "trailing text"},
        {"1.5*^", "trailing text"},
        {"1x10", "unclear power"},
        {"1x105", "unclear power"},
        {"1 x 10 5", "unclear power"},
        {"1x10^", "unclear power"},
        {"1e3x10^5", "unclear power"},
        {"1x10^-4.5", "trailing text"},
        {"1x2^-4", "trailing text"},
        {"0x10-434", "trailing text"},
        {"10-434", "a point and three digits"},
        {"2024-12", "a point and three digits"},
        {"1.5-40", "a point and three digits"},
        {"1.5-4000", "a point and three digits"},
        {"1.5e3-400", "trailing text"},
        {"0x1.8-400", "trailing text"},
        {"\"1.5", "unmatched quote"},
        {"1.5\"", "unmatched quote"},
        {"<2.2e-16", "is a bound"},
        {"- 1", "is not a number"},
        {"%s%n", "\"%s%n\" is not a number"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        tap_ok(is_refused(cases[i].field, cases[i].cause), "[%s] is refused: %s", cases[i].field,
               cases[i].cause);
    tap_ok(is_refused("#N/A", "missing value"), "so is a spreadsheet's missing value");
    tap_ok(is_refused(NULL, "field is a null") && er_read("1", NULL) == CUONCE_MISUSE,
           "null pointers are refused");
    tap_ok(is_refused("a\nb\033", "\"a b \" is"), "a message holds no control character");
    tap_ok(is_refused("123456789012345678901234567890123456789\u2212", "6789...\" has trailing"),
           "a long field is quoted up to a whole character, and the cause stays");
}

static void test_range_and_length(void)
{
    er_t x;
    errno = 0;
    tap_ok(is_refused("1e99999999999999999999 kg", "trailing") && errno == 0 &&
               er_read("1*^99999999999999999999", &x) == CUONCE_OK && er_isinf(x) &&
               errno == ERANGE,
           "errno is set by a number out of range, and by nothing else");

    enum { MILLION = 1000000 };
    static char field[2 * MILLION + 8];
    memset(field, ' ', MILLION);
    memset(field + MILLION, '0', MILLION);
    memcpy(field + sizeof field - 8, "2.5-400", 8);
    tap_ok(er_read(field, &x) == CUONCE_OK && same_bits(x, er_parse("2.5e-400", NULL)),
           "a field may have a million blanks and a million digits");
}

int main(void)
{
    test_spellings();
    test_refusals();
    test_range_and_length();
    return tap_done();
}
