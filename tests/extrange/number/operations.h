/* Every inline operation of number.h behind one signature, for host and device. */
#ifndef TESTS_EXTRANGE_NUMBER_OPS_H
#define TESTS_EXTRANGE_NUMBER_OPS_H

#include "by_hand.h"

/* The last three invite the compiler to fuse a product into a sum. */
enum operation {
    ADD,
    SUB,
    MUL,
    DIV,
    SQRT,
    NEG,
    ABS,
    LDEXP,
    FROM_DOUBLE,
    TO_DOUBLE,
    COMPARE,
    ORDER,
    CLASSIFY,
    MUL_THEN_ADD,
    PRODUCT_FROM_DOUBLE,
    TO_DOUBLE_THEN_ADD,
    OPERATIONS
};

static const char *const operation_names[OPERATIONS] = {
    "er_add",
    "er_sub",
    "er_mul",
    "er_div",
    "er_sqrt",
    "er_neg",
    "er_abs",
    "er_ldexp",
    "er_from_double and er_set_d",
    "er_to_double",
    "the six comparisons",
    "er_cmp",
    "er_isnan, er_isinf and er_iszero",
    "er_mul into er_add",
    "a product into er_set_d and er_add",
    "er_to_double into a sum",
};

struct operands {
    er_t a, b;
    double d;
    int64_t n;
};

static inline struct operands random_operands(struct random *random)
{
    struct operands in;
    in.a = random_operand(random);
    in.b = random_partner(random, in.a);
    /* The shift makes subnormals common. */
    in.d = eri_double(random_bits(random) >> random_below(random, 2) * random_below(random, 64));
    if (random_below(random, 8) == 0)
        in.d = in.b.frac;
    const int64_t shifts[] = {random_operand(random).exp, 2 * random_operand(random).exp, INT64_MIN,
                              INT64_MAX};
    in.n = shifts[random_below(random, 4)];
    return in;
}

/* Either or both are filled in by hand, now and then with an exponent out of range. Now and then
   they are two forms of about one value. */
static inline struct operands operands_by_hand(struct random *random)
{
    struct operands in = random_operands(random);
    const uint64_t which = 1 + random_below(random, 3);
    if (random_below(random, 8) == 0)
        in.b = random_below(random, 2) ? in.a : er_neg(in.a);
    if (which & 1)
        in.a = by_hand(random, in.a);
    if (which & 2)
        in.b = by_hand(random, in.b);
    if (random_below(random, 16) == 0) {
        const int64_t beyond = random_within(random, ER_EXP_MAX);
        in.a.exp += beyond;
        in.b.exp += random_below(random, 2) ? beyond : -beyond;
    }
    return in;
}

/* A double comes back in frac, and truth values as the bits of exp. */
ER_INLINE er_t operate(int operation, struct operands in)
{
    const er_t a = in.a, b = in.b;
    er_t set;
    switch (operation) {
    case ADD:
        return er_add(a, b);
    case SUB:
        return er_sub(a, b);
    case MUL:
        return er_mul(a, b);
    case DIV:
        return er_div(a, b);
    case SQRT:
        return er_sqrt(a);
    case NEG:
        return eri_plain(er_neg(a));
    case ABS:
        return eri_plain(er_abs(a));
    case LDEXP:
        return er_ldexp(a, in.n);
    case FROM_DOUBLE:
        er_set_d(&set, in.d);
        return in.n % 2 ? set : er_from_double(in.d);
    case TO_DOUBLE:
        return eri_make(er_to_double(a), 0);
    case COMPARE:
        return eri_make(0, er_eq(a, b) + 2 * er_ne(a, b) + 4 * er_lt(a, b) + 8 * er_le(a, b) +
                               16 * er_gt(a, b) + 32 * er_ge(a, b));
    case ORDER:
        return eri_make(0, er_cmp(a, b));
    case CLASSIFY:
        return eri_make(0, er_isnan(a) + 2 * er_isinf(a) + 4 * er_iszero(a));
    case MUL_THEN_ADD:
        return er_add(er_mul(a, b), a);
    case PRODUCT_FROM_DOUBLE:
        er_set_d(&set, a.frac * b.frac);
        return er_add(set, b);
    default:
        return eri_make(er_to_double(a) + in.d, 0);
    }
}

#endif
