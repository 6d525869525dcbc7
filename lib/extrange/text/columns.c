/* Arrays of er_t to and from columns of text, whose fields have one width. */
#include "../batch.h"
#include "../start.h"
#include "read.h"

#include <stdio.h>
#include <stdlib.h>

#define BYTES(pointer, width) {#pointer, (pointer), (width), true}

/* Copies a field, with a terminator, and reads it. */
static enum er_field_kind read_padded(char *copy, const char *field, size_t width, er_t *x,
                                      const char **cause)
{
    memcpy(copy, field, width);
    copy[width] = '\0';
    /* The padding is all null if each byte of it equals the next. */
    const size_t length = strlen(copy);
    if (memcmp(copy + length, copy + length + (length < width), width - length) == 0)
        return eri_read_field(copy, x, cause);
    *x = er_from_double(NAN);
    *cause = "goes on after a null byte: it must be ASCII or UTF-8, padded with null bytes";
    return ER_FIELD_MALFORMED;
}

static cuonce_status check_reading(const er_t *out, const uint8_t *kinds, const char *fields,
                                   size_t width, size_t n)
{
    static const char function[] = "er_array_read";
    if (width == 0 || width > PTRDIFF_MAX)
        return cuonce_fail(CUONCE_MISUSE, "%s: no field can have a width of %zu", function, width);
    const cuonce_status status = eri_check_batch(
        &(struct eri_batch){function, n, {ERI_ARRAY(out), BYTES(fields, width)}, false});
    if (status != CUONCE_OK || !kinds)
        return status;
    return eri_check_batch(&(struct eri_batch){
        function, n, {BYTES(kinds, 1), ERI_ARRAY(out), BYTES(fields, width)}, false});
}

cuonce_status er_array_read(er_t *out, uint8_t *kinds, const char *fields, size_t width, size_t n)
{
    eri_start();
    cuonce_status status = check_reading(out, kinds, fields, width, n);
    if (status != CUONCE_OK || n == 0)
        return status;
    char *const copy = malloc(width + 1);
    if (!copy)
        return cuonce_fail(CUONCE_NO_MEMORY, "%s: no memory for a field of %zu bytes", __func__,
                           width);
    for (size_t i = 0; i < n; i++) {
        const char *cause;
        const enum er_field_kind kind =
            read_padded(copy, fields + i * width, width, &out[i], &cause);
        if (kinds)
            kinds[i] = (uint8_t)kind;
        if (kind == ER_FIELD_MALFORMED && status == CUONCE_OK) {
            char prefix[64];
            snprintf(prefix, sizeof prefix, "%s: field %zu", __func__, i);
            status = eri_refuse_field(prefix, copy, cause);
        }
    }
    free(copy);
    return status;
}

cuonce_status er_array_format(char *fields, size_t width, const er_t *x, int digits, size_t n)
{
    eri_start();
    if (digits < 0 || digits > ER_FORMAT_MAX_DIGITS)
        return cuonce_fail(CUONCE_MISUSE, "%s: digits is %d; it must be from 0 to %d", __func__,
                           digits, ER_FORMAT_MAX_DIGITS);
    if (width < (size_t)ER_FORMAT_WIDTH(digits))
        return cuonce_fail(CUONCE_MISUSE,
                           "%s: width is %zu; with digits at %d it must be %d or more", __func__,
                           width, digits, ER_FORMAT_WIDTH(digits));
    const cuonce_status status = eri_check_batch(
        &(struct eri_batch){__func__, n, {BYTES(fields, width), ERI_ARRAY(x)}, false});
    if (status != CUONCE_OK)
        return status;
    for (size_t i = 0; i < n; i++, fields += width) {
        const size_t length = (size_t)er_format(fields, width, x[i], digits);
        memset(fields + length, 0, width - length);
    }
    return CUONCE_OK;
}
