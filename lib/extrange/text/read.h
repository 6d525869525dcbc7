/* What er_array_read shares with er_read. */
#ifndef EXTRANGE_TEXT_READ_H
#define EXTRANGE_TEXT_READ_H

#include <extrange/text.h>

/* Sets *x, to NaN if the field is no number. In that case *cause ends a sentence about the field.
 */
enum er_field_kind eri_read_field(const char *field, er_t *x, const char **cause);

/* Sets the message to `prefix`, the quoted field and the cause. Returns CUONCE_MISUSE. */
cuonce_status eri_refuse_field(const char *prefix, const char *field, const char *cause);

#endif
