/* Calls any of the functions in any of the four ways that a user can. */
#ifndef TESTS_FUNCTIONS_WAYS_H
#define TESTS_FUNCTIONS_WAYS_H

#include <extrange.h>

#ifdef __cplusplus
extern "C" {
#endif

/* X(name, result type, type of the first argument, arguments); the other arguments are doubles. */
#define FUNCTIONS(X)                        \
    X(exp, er_t, double, 1)                 \
    X(log, double, er_t, 1)                 \
    X(log10, double, er_t, 1)               \
    X(pow, er_t, er_t, 2)                   \
    X(gamma, er_t, double, 1)               \
    X(choose, er_t, double, 2)              \
    X(gamma_p, er_t, double, 2)             \
    X(gamma_q, er_t, double, 2)             \
    X(beta_inc, er_t, double, 3)            \
    X(beta_inc_complement, er_t, double, 3) \
    X(normal_tail, er_t, double, 1)         \
    X(chisq_tail, er_t, double, 2)          \
    X(student_tail, er_t, double, 2)        \
    X(fisher_tail, er_t, double, 4)         \
    X(fisher_two_sided, er_t, double, 4)    \
    X(normal_tail_inverse, double, er_t, 1)

#define ENUMERATOR(name, result, first, arity) FN_##name,
enum function { FUNCTIONS(ENUMERATOR) FUNCTION_COUNT };
#undef ENUMERATOR

struct signature {
    const char *name;
    size_t result_size, first_size;
    int arity;
};
extern const struct signature signatures[FUNCTION_COUNT];

enum way { SCALAR, HOST_ARRAY, DEVICE_ARRAY, OWN_KERNEL, WAY_COUNT };
extern const char *const way_names[WAY_COUNT];

/* Doubles are held as er_t too, which is exact. */
struct arguments {
    er_t at[4];
};

/* A batch as the library takes it. */
struct columns {
    void *out, *in[4];
    size_t n;
};

#define ELEMENTS_1(first, c, i) ((const first *)(c).in[0])[i]
#define ELEMENTS_2(first, c, i) ELEMENTS_1(first, c, i), ((const double *)(c).in[1])[i]
#define ELEMENTS_3(first, c, i) ELEMENTS_2(first, c, i), ((const double *)(c).in[2])[i]
#define ELEMENTS_4(first, c, i) ELEMENTS_3(first, c, i), ((const double *)(c).in[3])[i]

/* One call of er_array_NAME, or of er_cuda_NAME on the default stream. */
cuonce_status call_batch(enum function function, bool on_device, struct columns columns);

/* Launches a kernel that calls er_NAME, without er_const_init. False if the launch fails. */
bool launch_own_kernel(enum function function, struct columns columns);

/* Whether this way can run; where it cannot, that is reported as a skip. */
bool can_run(enum way way);

/* Fills `results`, or notes why it could not and returns false. */
bool evaluate(enum way way, enum function function, const struct arguments *arguments,
              er_t *results, size_t n);

/* calloc, which ends the test if memory runs out. */
void *allocate(size_t count, size_t size);

#ifdef __cplusplus
}
#endif

#endif
