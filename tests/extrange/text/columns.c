/* The contract of er_array_read and er_array_format, by example. */
#include <extrange/text.h>
#include <tests/extrange/operands.h>
#include <tests/support/tap.h>

static bool refused(cuonce_status status, const char *cause)
{
    return status == CUONCE_MISUSE && strstr(cuonce_error_message(), cause);
}

static void test_reading(void)
{
    /* The first field has no terminator, and the column is not aligned. */
    static const char text[] = "_1x10-434"
                               "2.5\0\0\0\0\0"
                               "NA\0\0\0\0\0\0"
                               "\0\0\0\0\0\0\0\0"
                               "nan\0\0\0\0\0"
                               "1,5\0\0\0\0\0"
                               "1\0\0\0e\0\0\0"
                               "7\0\0\0\0\0\0";
    static const uint8_t right[] = {ER_FIELD_NUMBER,    ER_FIELD_NUMBER, ER_FIELD_MISSING,
                                    ER_FIELD_MISSING,   ER_FIELD_NUMBER, ER_FIELD_MALFORMED,
                                    ER_FIELD_MALFORMED, ER_FIELD_NUMBER};
    const char *const fields = text + 1;
    er_t x[8];
    uint8_t kinds[8];
    tap_ok(er_array_read(x, NULL, fields, 8, 5) == CUONCE_OK &&
               same_bits(x[0], er_parse("1e-434", NULL)) && er_to_double(x[1]) == 2.5 &&
               er_isnan(x[2]) && er_isnan(x[3]),
           "a missing field is NaN, and no failure");
    tap_ok(refused(er_array_read(x, kinds, fields, 8, 8), "field 5: \"1,5\" has a comma"),
           "the first malformed field is named");
    tap_ok(memcmp(kinds, right, sizeof right) == 0 && er_isnan(x[5]) && er_isnan(x[6]) &&
               er_to_double(x[7]) == 7,
           "every field is read even so, and gets its kind");
    tap_ok(refused(er_array_read(x, NULL, fields + 48, 8, 1), "after a null byte"),
           "UTF-32 is not read as its first character");
}

static void test_bad_reading(void)
{
    er_t x[2] = {{1, 0}, {1, 0}};
    uint8_t *const inside = (uint8_t *)x + 1;
    tap_ok(refused(er_array_read(NULL, NULL, "5", 1, 1), "out is a null") &&
               refused(er_array_read(x, NULL, NULL, 1, 1), "fields is a null") &&
               refused(er_array_read(x, NULL, "5", 0, 1), "width of 0") &&
               refused(er_array_read(x, NULL, "5", SIZE_MAX, 1), "width of") &&
               refused(er_array_read(x, NULL, "5", SIZE_MAX / 4, 4), "more than memory") &&
               refused(er_array_read(x, NULL, (char *)inside, 1, 1), "out overlaps fields") &&
               refused(er_array_read(x, inside, "5", 1, 1), "kinds overlaps out") &&
               er_to_double(x[0]) == 1 && er_array_read(NULL, NULL, NULL, 1, 0) == CUONCE_OK,
           "er_array_read refuses bad arguments, and writes nothing");
}

static bool writes_each(const er_t *x, size_t n, int digits, char *fields)
{
    const size_t width = (size_t)ER_FORMAT_WIDTH(digits);
    memset(fields, '#', n * width + 1);
    bool same = er_array_format(fields, width, x, digits, n) == CUONCE_OK;
    for (size_t i = 0; i < n; i++) {
        char text[ER_FORMAT_SIZE] = "";
        same &= (size_t)er_format(text, sizeof text, x[i], digits) < width &&
                memcmp(fields + i * width, text, width) == 0;
    }
    return same && fields[n * width] == '#';
}

static void test_writing(struct random *random)
{
    enum { N = 500 };
    static er_t x[N] = {{-1.2345678901234567, ER_EXP_MIN}}, back[N];
    static char fields[N * ER_FORMAT_SIZE];
    for (size_t i = 1; i < N; i++)
        x[i] = random_operand(random);
    bool same = true;
    for (int digits = ER_FORMAT_MAX_DIGITS; digits >= 0; digits--)
        same &= writes_each(x, N, digits, fields);
    tap_ok(same, "each field is er_format's text, whole and padded, at the least width");

    same = er_array_read(back, NULL, fields, ER_FORMAT_WIDTH(0), N) == CUONCE_OK;
    for (size_t i = 0; i < N; i++)
        same &= same_bits(back[i], x[i]);
    tap_ok(same, "the shortest forms read back");

    fields[0] = '#';
    tap_ok(refused(er_array_format(fields, 25, x, 3, 1), "26 or more") &&
               refused(er_array_format(fields, 99, x, 41, 1), "digits is 41") &&
               refused(er_array_format(fields, 99, x, -1, 1), "digits is -1") &&
               refused(er_array_format(fields, 99, NULL, 3, 1), "x is a null") &&
               refused(er_array_format(NULL, 99, x, 3, 1), "fields is a null") &&
               refused(er_array_format((char *)x, 99, x, 3, 1), "fields overlaps x") &&
               fields[0] == '#',
           "er_array_format refuses bad arguments, and writes nothing");
}

int main(void)
{
    struct random random = random_seeded();
    test_reading();
    test_bad_reading();
    test_writing(&random);
    return tap_done();
}
