/* The inline arithmetic against MPFR at 53 bits. Built twice: plainly, and with fusing allowed. */
#include "operations.h"
#include "tests/extrange/oracle.h"

#include <tests/support/tap.h>

#include <inttypes.h>

enum { ROUNDS = 200000 };

static mpfr_t a, b, result;

static er_t by_mpfr(int (*operation)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t))
{
    operation(result, a, b, MPFR_RNDN);
    return oracle_get(result);
}

static er_t expected(int operation, struct operands in)
{
    oracle_set(a, in.a);
    oracle_set(b, in.b);
    switch (operation) {
    case ADD:
        return by_mpfr(mpfr_add);
    case SUB:
        return by_mpfr(mpfr_sub);
    case MUL:
        return by_mpfr(mpfr_mul);
    case DIV:
        return by_mpfr(mpfr_div);
    case SQRT:
        mpfr_sqrt(result, a, MPFR_RNDN);
        return oracle_get(result);
    case NEG:
        mpfr_neg(result, a, MPFR_RNDN);
        return oracle_get(result);
    case ABS:
        mpfr_abs(result, a, MPFR_RNDN);
        return oracle_get(result);
    case LDEXP:
        mpfr_mul_2si(result, a, in.n, MPFR_RNDN);
        return oracle_get(result);
    case FROM_DOUBLE:
        mpfr_set_d(result, in.d, MPFR_RNDN);
        return oracle_get(result);
    case TO_DOUBLE:
        return (er_t){mpfr_get_d(a, MPFR_RNDN), 0};
    case COMPARE:
        return (er_t){0, (mpfr_equal_p(a, b) ? 1 : 2) + 4 * !!mpfr_less_p(a, b) +
                             8 * !!mpfr_lessequal_p(a, b) + 16 * !!mpfr_greater_p(a, b) +
                             32 * !!mpfr_greaterequal_p(a, b)};
    case ORDER:
        if (mpfr_unordered_p(a, b))
            return (er_t){0, !mpfr_nan_p(a) ? -1 : !mpfr_nan_p(b)};
        return (er_t){0, mpfr_less_p(a, b) ? -1 : !mpfr_equal_p(a, b)};
    case CLASSIFY:
        return (er_t){0, !!mpfr_nan_p(a) + 2 * !!mpfr_inf_p(a) + 4 * !!mpfr_zero_p(a)};
    case MUL_THEN_ADD:
        oracle_set(b, by_mpfr(mpfr_mul));
        return by_mpfr(mpfr_add);
    case PRODUCT_FROM_DOUBLE:
        mpfr_set_d(a, in.a.frac, MPFR_RNDN);
        mpfr_mul_d(a, a, in.b.frac, MPFR_RNDN);
        return by_mpfr(mpfr_add);
    default:
        return (er_t){mpfr_get_d(a, MPFR_RNDN) + in.d, 0};
    }
}

static bool agrees(int operation, struct operands (*draw)(struct random *), struct random *random)
{
    for (int round = 0; round < ROUNDS; round++) {
        const struct operands in = draw(random);
        const er_t got = operate(operation, in), want = expected(operation, in);
        if (!same_bits(got, want)) {
            tap_note("a {%a, %" PRId64 "}, b {%a, %" PRId64 "}, d %a, n %" PRId64, in.a.frac,
                     in.a.exp, in.b.frac, in.b.exp, in.d, in.n);
            tap_note("got {%a, %" PRId64 "}, want {%a, %" PRId64 "}", got.frac, got.exp, want.frac,
                     want.exp);
            return false;
        }
    }
    return true;
}

int main(void)
{
    struct random random = random_seeded();
    oracle_widen_range();
    mpfr_inits2(53, a, b, result, (mpfr_ptr)NULL);
    for (int operation = 0; operation < OPERATIONS; operation++)
        tap_ok(agrees(operation, random_operands, &random), "%s: MPFR's bits",
               operation_names[operation]);
    for (int operation = 0; operation <= MUL_THEN_ADD; operation++)
        tap_ok(agrees(operation, operands_by_hand, &random),
               "%s: the same for values filled in by hand", operation_names[operation]);
    mpfr_clears(a, b, result, (mpfr_ptr)NULL);
    return tap_done();
}
