#include "parse.h"

#include "../start.h"
#include "scale.h"

#include <extrange/text.h>

#include <errno.h>

/* A midpoint between neighbours, at a decimal exponent within 5,000, has at most 11,666 significant
   digits. So past these, only whether a digit is nonzero can change the rounding. */
enum { KEPT_DIGITS = 11700, LIMB_HEX_DIGITS = 15 };

/* The digits of a number, in either base. The value is (head + a fraction) * base^unit. */
struct digits {
    const char *first, *end; /* the first nonzero digit, and the character after the last digit */
    uint64_t head;           /* the leading digits, as many as fit */
    int head_count;
    bool more; /* the fraction is not zero */
    bool has_point;
    int64_t unit;
};

/* ASCII alone: <ctype.h> follows the locale. */
static int lower(char c)
{
    return c | 0x20;
}

/* The digit's value, or at least `base` for any other character. */
static inline unsigned digit_value(char c, unsigned base)
{
    const unsigned decimal = (unsigned)(c - '0'), letter = (unsigned)(lower(c) - 'a');
    return base == 10 || decimal < 10 ? decimal : letter < 6 ? letter + 10 : base;
}

static bool starts_number(const char *at, unsigned base)
{
    return digit_value(at[at[0] == '.'], base) < base;
}

/* Reads one run of digits, before or after the point. */
static inline const char *scan_run(struct digits *d, const char *at, unsigned base, int room)
{
    if (d->head == 0) {
        while (*at == '0')
            at++;
        d->first = at;
    }
    unsigned digit;
    for (; d->head_count < room && (digit = digit_value(*at, base)) < base; at++) {
        d->head = d->head * base + digit;
        d->head_count++;
    }
    for (; (digit = digit_value(*at, base)) < base; at++) {
        d->more |= digit != 0;
        d->unit++;
    }
    return at;
}

static inline struct digits scan_digits(const char *at, unsigned base, int room)
{
    struct digits d = {0};
    d.end = scan_run(&d, at, base, room);
    d.has_point = *d.end == '.';
    if (d.has_point) {
        const char *const fraction = d.end + 1;
        d.end = scan_run(&d, fraction, base, room);
        d.unit -= d.end - fraction;
    }
    return d;
}

int64_t eri_scan_exponent(const char **at, const char *digits, bool negative)
{
    int64_t value = 0;
    for (; digit_value(*digits, 10) < 10; *at = ++digits)
        value = eri_append_digit(value, *digits - '0');
    return negative ? -value : value;
}

static int64_t read_c_exponent(const char **at, unsigned base, bool has_point)
{
    (void)has_point;
    if (!eri_is_exponent_letter(**at, base))
        return 0;
    const char *const sign = *at + 1;
    return eri_scan_exponent(at, sign + (*sign == '-' || *sign == '+'), *sign == '-');
}

/* (n + a fraction) * 2^twos, for n > 0. With `more`, the fraction is not zero and n >= 2^54.
   Rounding in integers keeps the result independent of the floating-point rounding mode. */
static er_t round_binary(uint64_t n, bool more, int64_t twos)
{
    const int zeros = __builtin_clzll(n);
    const uint64_t top = n << zeros | more, kept = top >> 11, half = 1 << 10;
    const uint64_t rounded = kept + (top % (2 * half) + kept % 2 > half);
    return eri_normalize((double)(int64_t)rounded, twos + 11 - zeros);
}

/* The power of two that brings n * 5^fives, for n of `bits` bits, into [2^58, 2^62). */
static int64_t fitting_twos(int bits, int64_t fives)
{
    const int64_t log2_5_less_2 = INT64_C(0x5269e12f346e2bf9); /* times 2^64 */
    return 60 - bits - 2 * fives - (int64_t)((eri_i128)fives * log2_5_less_2 >> 64);
}

static er_t round_decimal(uint64_t n, int64_t tens)
{
    const int64_t twos = fitting_twos(64 - __builtin_clzll(n), tens);
    const struct eri_floor scaled = eri_scale(n, twos, tens);
    return round_binary(scaled.value, !scaled.exact, tens - twos);
}

/* Out of line, to keep its stack frame off the fast path. `tens` is the head's unit. */
__attribute__((noinline)) static er_t round_long_decimal(const char *at, const char *end,
                                                         int64_t tens)
{
    struct eri_natural n;
    eri_natural_set(&n, 0);
    int count = 0;
    while (at < end && count < KEPT_DIGITS) {
        uint64_t chunk = 0, factor = 1;
        for (; at < end && count < KEPT_DIGITS && factor < ERI_LIMB_TEN; at++) {
            if (*at == '.')
                continue;
            chunk = 10 * chunk + digit_value(*at, 10);
            factor *= 10;
            count++;
        }
        eri_natural_mul_add(&n, factor, chunk);
    }
    while (at < end && (*at == '0' || *at == '.'))
        at++;
    tens -= count - ERI_LIMB_DIGITS;
    const int64_t twos = fitting_twos(eri_natural_bits(&n), tens);
    const bool exact = eri_scale_natural(&n, twos, tens);
    return round_binary(n.limbs[0], !exact || at < end, tens - twos);
}

static er_t in_range(er_t x)
{
    if (eri_special(x))
        errno = ERANGE;
    return x;
}

static er_t read_decimal(const char **at, eri_exponent_reader *read_exponent)
{
    const struct digits d = scan_digits(*at, 10, ERI_LIMB_DIGITS);
    *at = d.end;
    const int64_t tens = d.unit + read_exponent(at, 10, d.has_point);
    if (d.head == 0)
        return er_from_double(0);
    if (tens > ER_EXP_MAX / 2 || tens < ER_EXP_MIN / 2)
        return in_range(er_from_double(tens > 0 ? HUGE_VAL : 0));
    const er_t x = round_decimal(d.head, tens);
    if (d.more && er_ne(x, round_decimal(d.head + 1, tens)))
        return in_range(round_long_decimal(d.first, d.end, tens));
    return in_range(x);
}

static er_t read_hexadecimal(const char **at, eri_exponent_reader *read_exponent)
{
    const struct digits d = scan_digits(*at + 2, 16, LIMB_HEX_DIGITS);
    *at = d.end;
    const int64_t twos = 4 * d.unit + read_exponent(at, 16, d.has_point);
    return d.head == 0 ? er_from_double(0) : in_range(round_binary(d.head, d.more, twos));
}

bool eri_read_word(const char **at, const char *word)
{
    const char *next = *at;
    for (; *word; word++, next++)
        if (*next != *word && !(*next >= 'A' && *next <= 'Z' && lower(*next) == *word))
            return false;
    *at = next;
    return true;
}

static void skip_nan_payload(const char **at)
{
    if (**at != '(')
        return;
    const char *next = *at + 1;
    while (digit_value(*next, 10) < 10 || (lower(*next) >= 'a' && lower(*next) <= 'z') ||
           *next == '_')
        next++;
    if (*next == ')')
        *at = next + 1;
}

bool eri_read_magnitude(const char **at, er_t *x, eri_exponent_reader *read_exponent)
{
    const char *const text = *at;
    if (text[0] == '0' && lower(text[1]) == 'x' && starts_number(text + 2, 16)) {
        *x = read_hexadecimal(at, read_exponent);
    } else if (starts_number(text, 10)) {
        *x = read_decimal(at, read_exponent);
    } else if (eri_read_word(at, "infinity") || eri_read_word(at, "inf")) {
        *x = er_from_double(HUGE_VAL);
    } else if (eri_read_word(at, "nan")) {
        skip_nan_payload(at);
        *x = er_from_double(NAN);
    }
    return *at != text;
}

/* Moves *at past a number, if there is one. */
static er_t read_number(const char **at)
{
    const char *next = *at;
    while (*next == ' ' || (*next >= '\t' && *next <= '\r'))
        next++;
    const bool negative = *next == '-';
    next += negative | (*next == '+');

    er_t x = er_from_double(NAN);
    if (!eri_read_magnitude(&next, &x, read_c_exponent))
        return x;
    *at = next;
    return eri_make(eri_double(eri_bits(x.frac) | (uint64_t)negative << 63), x.exp);
}

/* Flattened, so that it has its own copy of what er_read shares, with no call through a pointer. */
__attribute__((flatten)) er_t er_parse(const char *text, char **end)
{
    eri_start();
    const er_t x = text ? read_number(&text) : er_from_double(NAN);
    if (end)
        memcpy(end, &text, sizeof *end); /* strtod's signature drops the const */
    return x;
}
