/* What er_read shares with er_parse: everything but the spelling of blanks, signs and exponents. */
#ifndef EXTRANGE_TEXT_PARSE_H
#define EXTRANGE_TEXT_PARSE_H

#include <extrange/number.h>

/* Called with *at after the last digit of a number in base 10 or 16. It moves *at past the exponent
   and returns it, or returns 0 where there is none. */
typedef int64_t eri_exponent_reader(const char **at, unsigned base, bool has_point);

/* Reads a number that has no sign into *x, and moves *at past it. False where there is none. */
bool eri_read_magnitude(const char **at, er_t *x, eri_exponent_reader *read_exponent);

/* A written exponent is cut to 2^61, which is far out of range however many digits offset it. */
static inline int64_t eri_append_digit(int64_t exponent, int digit)
{
    const int64_t far = INT64_C(1) << 61;
    return exponent < far / 10 ? 10 * exponent + digit : far;
}

/* Reads an exponent's digits, and moves *at past them. Where there are none, *at stays. */
int64_t eri_scan_exponent(const char **at, const char *digits, bool negative);

/* Reads `word`, given in lower case, in either case; or reads nothing. */
bool eri_read_word(const char **at, const char *word);

static inline bool eri_is_exponent_letter(char c, unsigned base)
{
    const int letter = c | 0x20;
    return base == 16 ? letter == 'p' : letter == 'e' || letter == 'd';
}

#endif
