/* er_t to and from text, on the host. No call depends on the locale, and only er_array_read
   allocates memory. */
#ifndef EXTRANGE_TEXT_H
#define EXTRANGE_TEXT_H

#include <cuonce/status.h>
#include <extrange/number.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reads a number as strtod does in the C locale: blanks, a sign, then a decimal or hexadecimal
   float, "inf", "infinity" or "nan" in either case. A decimal's exponent may also start with
   Fortran's D, as in 1.5D-400.

   Unless `end` is null, *end is the first character not read. Where there is no number that is
   `text`, and the result is NaN. A number out of range gives infinity or zero and sets errno to
   ERANGE; nothing else changes errno.

   The result is correctly rounded for up to 40 digits at any exponent, for any number of digits at
   decimal exponents within 5,000 either way, and for hexadecimal. Otherwise it is within 1 ulp. */
ER_API er_t er_parse(const char *text, char **end);

/* Reads a whole field of a table, in ASCII or UTF-8: a number as er_parse takes it, with its
   rounding and its use of errno, and with blanks or a pair of quotes around it. A minus may be the
   Unicode one, or an en dash. An exponent may also be written as in print, 1.234 x 10^-400 or
   1x10-434; as in Mathematica, 1.234*^-400; or as Fortran writes one of three digits, 1.234-310,
   which needs the point and exactly three digits.

   Anything else, such as "NA", an empty field, a decimal comma or trailing text, sets *out to NaN
   and returns CUONCE_MISUSE. cuonce_error_message() then quotes the field and names the cause. */
ER_API cuonce_status er_read(const char *field, er_t *out);

enum er_field_kind {
    ER_FIELD_NUMBER = 0,
    ER_FIELD_MISSING = 1, /* empty, or a mark such as "NA" or "." */
    ER_FIELD_MALFORMED = 2
};

/* Reads n fields as er_read does. They lie `width` bytes apart, and one that is shorter is padded
   with null bytes, as in NumPy's dtype S. Unless `kinds` is null, kinds[i] is set to field i's
   er_field_kind.

   A field that is missing or malformed gives NaN, and the rest are still read. A missing one is no
   failure. If any is malformed the call returns CUONCE_MISUSE, and the message gives the index, the
   text and the fault of the first. Bad arguments are refused as by the calls of
   <extrange/arrays.h>, and nothing is written. */
ER_API cuonce_status er_array_read(er_t *out, uint8_t *kinds, const char *fields, size_t width,
                                   size_t n);

#define ER_FORMAT_MAX_DIGITS 40
/* A buffer of this size holds any result of er_format. */
#define ER_FORMAT_SIZE 64
/* One of this size holds any result for that many digits. */
#define ER_FORMAT_WIDTH(digits) (((digits) == 0 ? 17 : (digits)) + 23)

/* Writes x in the style of printf's %e, such as "-1.25e+6923", or "inf", "-inf" or "nan". It is
   correctly rounded, ties to even, to `digits` significant digits. With 0 digits it is the
   shortest text that er_parse reads back as x, and the nearest to x of that length.

   Like snprintf, it writes at most `size` bytes, the terminator included, and returns the length
   of the whole text. For `digits` outside [0, ER_FORMAT_MAX_DIGITS], or a null buffer with a
   nonzero size, it returns -1 and sets errno to EINVAL and cuonce_error_message(); a buffer is
   then left holding "". */
ER_API int er_format(char *buffer, size_t size, er_t x, int digits);

/* Writes n elements as er_format does, into fields that lie `width` bytes apart and are padded with
   null bytes. `width` must be ER_FORMAT_WIDTH(digits) or more, so each field has a terminator. Bad
   arguments give CUONCE_MISUSE and a message, and nothing is written. */
ER_API cuonce_status er_array_format(char *fields, size_t width, const er_t *x, int digits,
                                     size_t n);

#ifdef __cplusplus
}
#endif

#endif
