#include "rows.h"

#include "tests/support/tap.h"

static bool matches(er_t result, er_t right, double tolerance)
{
    if (er_isnan(right))
        return er_isnan(result) && result.exp == 0;
    if (tolerance == 0)
        return er_eq(result, right) && !signbit(result.frac) == !signbit(right.frac);
    return er_to_double(er_abs(er_div(er_sub(result, right), right))) <= tolerance;
}

static bool holds(enum way way, const struct row *row, double tolerance)
{
    struct arguments arguments = {0};
    const char *text = row->arguments;
    for (int k = 0; k < signatures[row->function].arity; k++) {
        char *end;
        arguments.at[k] = er_parse(text, &end);
        text = end;
    }
    er_t result;
    if (evaluate(way, row->function, &arguments, &result, 1) &&
        matches(result, er_parse(row->result, NULL), tolerance))
        return true;
    char shown[64];
    er_format(shown, sizeof shown, result, 17);
    tap_note("%s(%s) gave %s, for %s", signatures[row->function].name, row->arguments, shown,
             row->result);
    return false;
}

void check_rows(enum way way, const char *title, const struct row *rows, size_t count,
                double tolerance)
{
    size_t right = 0;
    for (size_t i = 0; i < count; i++)
        right += holds(way, &rows[i], tolerance);
    tap_ok(right == count, "%sNAME, %s: %zu of %zu", way_names[way], title, right, count);
}
