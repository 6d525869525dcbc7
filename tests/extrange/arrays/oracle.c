#include "oracle.h"

#include "tests/extrange/number/by_hand.h"

#include <stdio.h>
#include <stdlib.h>

const char *const operation_names[OPERATIONS] = {"from_double", "from_log", "to_double", "to_log",
                                                 "add",         "sub",      "mul",       "div",
                                                 "sum",         "prod",     "dot"};

size_t input_size(enum operation operation)
{
    return operation == FROM_DOUBLE || operation == FROM_LOG ? sizeof(double) : sizeof(er_t);
}

size_t output_size(enum operation operation)
{
    return operation == TO_DOUBLE || operation == TO_LOG ? sizeof(double) : sizeof(er_t);
}

bool reads_y(enum operation operation)
{
    return operation >= ADD && operation != SUM && operation != PROD;
}

size_t output_bytes(enum operation operation, size_t n)
{
    return output_size(operation) * (operation >= SUM ? 1 : n);
}

/* The arguments after the prefix are those after the arrays. */
#define DISPATCH(prefix, ...)                                      \
    switch (call.operation) {                                      \
    case FROM_DOUBLE:                                              \
        return prefix##from_double(call.out, call.x, __VA_ARGS__); \
    case FROM_LOG:                                                 \
        return prefix##from_log(call.out, call.x, __VA_ARGS__);    \
    case TO_DOUBLE:                                                \
        return prefix##to_double(call.out, call.x, __VA_ARGS__);   \
    case TO_LOG:                                                   \
        return prefix##to_log(call.out, call.x, __VA_ARGS__);      \
    case ADD:                                                      \
        return prefix##add(call.out, call.x, call.y, __VA_ARGS__); \
    case SUB:                                                      \
        return prefix##sub(call.out, call.x, call.y, __VA_ARGS__); \
    case MUL:                                                      \
        return prefix##mul(call.out, call.x, call.y, __VA_ARGS__); \
    case DIV:                                                      \
        return prefix##div(call.out, call.x, call.y, __VA_ARGS__); \
    case SUM:                                                      \
        return prefix##sum(call.out, call.x, __VA_ARGS__);         \
    case PROD:                                                     \
        return prefix##prod(call.out, call.x, __VA_ARGS__);        \
    default:                                                       \
        return prefix##dot(call.out, call.x, call.y, __VA_ARGS__); \
    }

cuonce_status call_host(struct call call){DISPATCH(er_array_, call.n)}

cuonce_status call_device(struct call call, cuonce_stream stream)
{
    DISPATCH(er_cuda_, call.n, stream)
}

/* Joins the terms whose index differs from `first`, which is below n, only in the mask's bits. */
static er_t subtree(const struct call *call, size_t first, size_t mask)
{
    const er_t *const x = call->x;
    if (mask == 0)
        return call->operation == DOT ? er_mul(x[first], call->y[first]) : eri_plain(x[first]);
    size_t last_bit = mask & -mask;
    while (mask > 255 && last_bit <= mask / 2)
        last_bit *= 2;
    const er_t left = subtree(call, first, mask - last_bit);
    if (first + last_bit >= call->n)
        return left;
    const er_t right = subtree(call, first + last_bit, mask - last_bit);
    return call->operation == PROD ? er_mul(left, right) : er_add(left, right);
}

void call_oracle(struct call call)
{
    static er_t (*const binary[])(er_t, er_t) = {er_add, er_sub, er_mul, er_div};
    const er_t *const x = call.x;
    const double *const plain_x = call.x;
    er_t *const out = call.out;
    double *const plain_out = call.out;
    if (call.operation >= SUM) {
        *out = call.n ? subtree(&call, 0, SIZE_MAX) : er_from_double(call.operation == PROD);
        return;
    }
    for (size_t i = 0; i < call.n; i++)
        if (call.operation >= ADD)
            out[i] = binary[call.operation - ADD](x[i], call.y[i]);
        else if (call.operation >= TO_DOUBLE)
            plain_out[i] = call.operation == TO_LOG ? er_log(x[i]) : er_to_double(x[i]);
        else
            out[i] = call.operation == FROM_LOG ? er_exp(plain_x[i]) : er_from_double(plain_x[i]);
}

static int64_t between(struct random *random, int64_t low, int64_t high)
{
    return low + (int64_t)random_below(random, (uint64_t)(high - low + 1));
}

static double random_sign(struct random *random)
{
    return random_below(random, 2) ? 1 : -1;
}

static double random_special(struct random *random)
{
    const double sizes[] = {0, HUGE_VAL, (double)NAN};
    const double size = sizes[random_below(random, 3)];
    return random_sign(random) * size;
}

/* Values that make ties, carries and changes of branch are frequent. */
static double edgy_fraction(struct random *random)
{
    const double ends[] = {1, 1 + DBL_EPSILON, M_SQRT2, 1.5, 2 - DBL_EPSILON};
    const uint64_t choice = random_below(random, 16);
    const double size =
        choice < 5 ? ends[choice] : eri_double(eri_bits(1) | random_bits(random) >> 12);
    return random_sign(random) * size;
}

er_t random_number(struct random *random, enum flavour flavour)
{
    const double frac = edgy_fraction(random);
    const er_t zero = {0 * frac, 0};
    switch (flavour == ANYTHING ? (enum flavour)random_below(random, ANYTHING) : flavour) {
    case SPREAD:
        return (er_t){frac, between(random, -1200, 1200)};
    case SPARSE:
        return random_below(random, 3) ? zero : (er_t){frac, between(random, -5010, -5000)};
    case ZEROS:
        return random_below(random, 64) ? (er_t){-0.0, 0} : zero;
    case CANCELS:
        return random_below(random, 16) ? (er_t){frac, between(random, -1100, -1000)}
                                        : (er_t){random_sign(random), 0};
    case POSITIVE:
        return (er_t){fabs(frac), between(random, -20, 19)};
    case VAST:
        return (er_t){fabs(frac), between(random, 0, INT64_C(1) << 33)};
    case HIGHEST:
        return (er_t){frac, ER_EXP_MAX - between(random, 0, 6)};
    case LOWEST:
        return (er_t){frac, ER_EXP_MIN + between(random, 0, 6)};
    case A_SPECIAL:
        if (random_below(random, flavour == ANYTHING ? 1 : 300) == 0)
            return (er_t){random_special(random), 0};
        break;
    case IN_BRACES:
        return (er_t){ldexp(frac, (int)between(random, -1074, 1023) / (int)between(random, 1, 40)),
                      0};
    case BY_HAND:
        return by_hand(random, random_number(random, CLOSE));
    case A_STRAY:
        if (random_below(random, 100) == 0)
            return by_hand(random,
                           random_number(random, random_below(random, 2) ? CLOSE : ANYTHING));
        break;
    case A_WILD:
        if (random_below(random, 100) == 0)
            return (er_t){
                frac, (int64_t)((random_bits(random) << 59) + (uint64_t)between(random, -30, 30))};
        break;
    case WILD:
        return (er_t){frac, (int64_t)((UINT64_C(1) << 63) + (uint64_t)between(random, -5, 5))};
    default:
        break;
    }
    return (er_t){frac, between(random, -30, 30)};
}

double random_double(struct random *random, enum flavour flavour)
{
    const er_t x = random_number(random, flavour);
    const double size = flavour == VAST ? x.frac * (double)x.exp : er_to_double(x);
    return random_sign(random) * size;
}

void *allocate(size_t bytes)
{
    void *const memory = calloc(bytes + 1, 1);
    if (!memory) {
        printf("Bail out! no memory for %zu bytes\n", bytes);
        exit(EXIT_FAILURE);
    }
    return memory;
}
