/* The eleven array operations behind one signature, what each must give, and inputs for them. */
#ifndef TESTS_EXTRANGE_ARRAYS_ORACLE_H
#define TESTS_EXTRANGE_ARRAYS_ORACLE_H

#include <extrange.h>

#include "operations.h"
#include "tests/support/random.h"

#ifdef __cplusplus
extern "C" {
#endif

extern const char *const operation_names[OPERATIONS];

struct call {
    enum operation operation;
    void *out;
    const void *x;
    const er_t *y;
    size_t n;
};

/* The size of an element of x, and of out; whether y is read; the size of the whole output. */
size_t input_size(enum operation operation);
size_t output_size(enum operation operation);
bool reads_y(enum operation operation);
size_t output_bytes(enum operation operation, size_t n);

cuonce_status call_host(struct call call);
cuonce_status call_device(struct call call, cuonce_stream stream);
/* The same from the scalar functions. Reductions follow the tree that the manual describes. */
void call_oracle(struct call call);

enum flavour {
    CLOSE,     /* exponents within a few dozen, so that every term counts */
    SPREAD,    /* exponents that straddle the range of a double */
    SPARSE,    /* far below 1, with many zeros of both signs */
    ZEROS,     /* nothing else */
    CANCELS,   /* +1 and -1, and terms 2^-1000 and more below them */
    POSITIVE,  /* below 2^20, so that whole blocks suit the vector exp and log */
    VAST,      /* positive, with exponents past 32 bits; as doubles, of that size */
    HIGHEST,   /* at the top of the range */
    LOWEST,    /* at the bottom */
    A_SPECIAL, /* CLOSE, with one infinity, NaN or zero in a few hundred */
    ANYTHING,  /* all of these, mixed */
    IN_BRACES, /* doubles of any size, with exponent 0 */
    BY_HAND,   /* CLOSE, and not normalised */
    A_STRAY,   /* CLOSE, with one in a hundred that is ANYTHING and not normalised */
    A_WILD,    /* CLOSE, with one exponent in a hundred that is out of range */
    WILD,      /* at the two ends of int64_t, where a sum of exponents wraps to a small one */
    FLAVOURS
};

er_t random_number(struct random *random, enum flavour flavour);
double random_double(struct random *random, enum flavour flavour);

/* malloc that ends the test when it fails. */
void *allocate(size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
