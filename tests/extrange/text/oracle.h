/* er_parse, er_read and er_format against MPFR and strtod, for the sweeps and the fuzzer. Each
   check prints a disagreement as a TAP comment. Call oracle_widen_range() first, and stay in the C
   locale. */
#ifndef TESTS_EXTRANGE_TEXT_ORACLE_H
#define TESTS_EXTRANGE_TEXT_ORACLE_H

#include "tests/extrange/oracle.h"

/* The value, the end and errno. */
bool parse_agrees(const char *text);

/* The value, the status, errno, and that a refusal alone sets a message, of one line. The field is
   first rewritten as plain C text, by other means than the library's. er_array_read must give the
   same value, and the right kind. */
bool read_agrees(const char *field);

/* With 0 digits: the text reads back, no shorter one does, and none as short is nearer. */
bool format_agrees(er_t x, int digits);

#endif
