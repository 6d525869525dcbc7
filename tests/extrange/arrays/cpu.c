/* The er_array_ calls, on each CPU back end. Each check has a process of its own. */
#include "cases.h"

#include "tests/extrange/backends.h"
#include "tests/extrange/operands.h"
#include "tests/support/tap.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>

static struct random random_state;

static bool run_host(struct call call, void *arena, size_t bytes)
{
    (void)arena;
    (void)bytes;
    return call_host(call) == CUONCE_OK;
}

static bool equals_scalar(enum operation operation)
{
    const struct subject host = {run_host, run_oracle, 70000};
    return matches_oracle(&host, operation, &random_state);
}

static bool refuses(enum operation operation)
{
    _Alignas(er_t) char arena[256];
    return refuses_bad_arrays(call_host, operation, arena);
}

static bool gives(enum operation operation, const er_t *x, const er_t *y, size_t n, er_t expected)
{
    er_t result = {-1, -1};
    return call_host((struct call){operation, &result, x, y, n}) == CUONCE_OK &&
           same_bits(result, expected);
}

static bool empty_is_identity(enum operation operation)
{
    return gives(operation, NULL, NULL, 0, (er_t){operation == PROD ? 1 : 0, 0});
}

/* A running sum of a million equal terms is off by 10^5 roundings; a pairwise one by at most 20. */
static bool is_pairwise(enum operation operation)
{
    enum { N = 1000003, DEPTH = 20 };
    const er_t term = er_ldexp(er_from_double(0.1), -1000000),
               exact = er_mul(term, er_from_double(N));
    er_t *const x = allocate(2 * sizeof *x * N), *const ones = x + N, sum;
    for (size_t i = 0; i < N; i++) {
        x[i] = term;
        ones[i] = er_from_double(1);
    }
    const bool close = call_host((struct call){operation, &sum, x, ones, N}) == CUONCE_OK &&
                       fabs(er_to_double(er_div(er_sub(sum, exact), exact))) <= ldexp(DEPTH, -53);
    free(x);
    return close;
}

static bool survives_cancellation(enum operation operation)
{
    er_t x[256] = {{0, 0}}, ones[256];
    for (size_t i = 0; i < 256; i++)
        ones[i] = er_from_double(1);
    x[0] = (er_t){1.5, 9000};
    x[128] = er_neg(x[0]);
    x[77] = (er_t){1.25, -9000};
    return gives(operation, x, ones, 256, x[77]);
}

/* The first term cancels, and leaves one that is above or below it by any gap. */
static bool keeps_distant_terms(enum operation operation)
{
    enum { N = 2048 };
    static er_t x[N], ones[N];
    for (size_t i = 0; i < N; i++)
        ones[i] = er_from_double(1);
    bool kept = true;
    for (int64_t gap = -1100; kept && gap <= 1100; gap++) {
        const size_t place =
            1 + random_below(&random_state, 127) + 256 * random_below(&random_state, N / 256);
        x[0] = (er_t){1.5, 100};
        x[128] = er_neg(x[0]);
        x[place] = (er_t){2 - DBL_EPSILON, 100 + gap};
        kept = gives(operation, x, ones, N, x[place]);
        x[place] = er_from_double(0);
    }
    return kept;
}

/* The same for a term whose size is mostly in its fraction. */
static bool keeps_huge_fractions(enum operation operation)
{
    static er_t x[256], ones[256];
    for (size_t i = 0; i < 256; i++)
        ones[i] = er_from_double(1);
    x[0] = (er_t){1, 0};
    bool kept = true;
    for (int64_t gap = 0; kept && gap <= 2100; gap++) {
        x[77] = (er_t){0x1p1020, -gap};
        kept = gives(operation, x, ones, 256, er_add(x[0], (er_t){1, 1020 - gap}));
    }
    return kept;
}

/* 32 exponents of 2^59 add up to 0 in 64 bits. */
static bool never_wraps(enum operation operation)
{
    er_t high[32], low[32];
    for (size_t i = 0; i < 32; i++) {
        high[i] = (er_t){1, ER_EXP_MAX};
        low[i] = (er_t){1, ER_EXP_MIN};
    }
    return gives(operation, high, high, 32, (er_t){HUGE_VAL, 0}) &&
           gives(operation, low, low, 32, (er_t){0, 0});
}

/* Programs that trap invalid operations must be able to work on zeros. */
static bool zeros_are_valid(enum operation operation)
{
    static const er_t zeros[300];
    er_t out[300], mixed[300] = {{0, 0}};
    feclearexcept(FE_INVALID);
    bool ran = call_host((struct call){operation, out, zeros, zeros, 300}) == CUONCE_OK;
    for (int64_t exponent = -2100; exponent <= 2100; exponent++) {
        mixed[0] = mixed[99] = (er_t){1, exponent};
        ran &= call_host((struct call){operation, out, mixed, zeros, 300}) == CUONCE_OK &&
               call_host((struct call){operation, out, zeros, mixed, 300}) == CUONCE_OK;
    }
    return ran && !fetestexcept(FE_INVALID);
}

/* So must those that trap overflow, on terms that are any distance apart. */
static bool never_overflows(enum operation operation)
{
    enum { N = 2048 };
    static er_t x[N], ones[N];
    bool ran = true;
    feclearexcept(FE_OVERFLOW);
    for (int64_t gap = -1100; gap <= 1100; gap++) {
        for (size_t i = 0; i < N; i++) {
            x[i] = (er_t){1.75, i > 0 ? gap : 0};
            ones[i] = (er_t){1.75, 0};
        }
        er_t sum;
        ran &= call_host((struct call){operation, &sum, x, ones, N}) == CUONCE_OK;
    }
    return ran && !fetestexcept(FE_OVERFLOW);
}

/* One value of each exponent and form among others that need the scale to saturate. */
static bool converts_a_stray(enum operation operation)
{
    enum { N = 64 };
    static const double fracs[] = {1.75, -0.0, 0x1p-1074, 0x1p1000, HUGE_VAL};
    er_t x[N];
    double out[N];
    bool same = true;
    for (size_t form = 0; form < sizeof fracs / sizeof *fracs; form++)
        for (int64_t exponent = -2100; same && exponent <= 2100; exponent++) {
            const size_t place = random_below(&random_state, N);
            for (size_t i = 0; i < N; i++)
                x[i] = i == place ? (er_t){fracs[form], exponent} : (er_t){1.5, -5000};
            same = call_host((struct call){operation, out, x, NULL, N}) == CUONCE_OK &&
                   eri_bits(out[place]) == eri_bits(er_to_double(x[place]));
        }
    return same;
}

enum { THREADS = 8, SHARED_LENGTH = 5000 };

struct job {
    struct call call;
    er_t result;
};

static void *work(void *argument)
{
    struct job *const job = argument;
    job->call.out = &job->result;
    return call_host(job->call) == CUONCE_OK ? job : NULL;
}

static bool first_use_from_threads(enum operation operation)
{
    static er_t x[SHARED_LENGTH];
    for (size_t i = 0; i < SHARED_LENGTH; i++)
        x[i] = random_number(&random_state, CLOSE);
    pthread_t threads[THREADS];
    struct job jobs[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        jobs[i].call = (struct call){operation, NULL, x, x, SHARED_LENGTH - i};
        if (pthread_create(&threads[i], NULL, work, &jobs[i]) != 0)
            abort();
    }
    bool same = true;
    for (size_t i = 0; i < THREADS; i++) {
        void *finished = NULL;
        er_t expected;
        pthread_join(threads[i], &finished);
        call_oracle((struct call){operation, &expected, x, x, SHARED_LENGTH - i});
        same &= finished && same_bits(jobs[i].result, expected);
    }
    return same;
}

#define ONLY(operation) (1U << (operation))
#define EVERY (ONLY(OPERATIONS) - 1)

static const struct check {
    const char *claim;
    bool (*holds)(enum operation);
    unsigned operations;
} checks[] = {
    {"has the bits of the scalar functions", equals_scalar, EVERY},
    {"refuses bad arrays", refuses, EVERY},
    {"of nothing is the identity", empty_is_identity, ONLY(SUM) | ONLY(PROD) | ONLY(DOT)},
    {"is within the pairwise bound", is_pairwise, ONLY(SUM) | ONLY(DOT)},
    {"keeps a tiny term when the rest cancel", survives_cancellation, ONLY(SUM) | ONLY(DOT)},
    {"keeps a term at any distance from the first", keeps_distant_terms, ONLY(SUM) | ONLY(DOT)},
    {"keeps a huge fraction at any exponent", keeps_huge_fractions, ONLY(SUM) | ONLY(DOT)},
    {"never wraps an exponent", never_wraps, ONLY(PROD) | ONLY(DOT)},
    {"of zeros is no invalid operation", zeros_are_valid, ONLY(ADD) | ONLY(SUM) | ONLY(DOT)},
    {"raises no overflow", never_overflows, ONLY(SUM) | ONLY(DOT)},
    {"is right for one stray among tiny values", converts_a_stray, ONLY(TO_DOUBLE)},
    {"may be first called by many threads", first_use_from_threads, ONLY(DOT)},
};

struct trial {
    const struct check *check;
    enum operation operation;
};

static void run_trial(const void *argument)
{
    const struct trial *const trial = argument;
    tap_ok(trial->check->holds(trial->operation), "%s %s", operation_names[trial->operation],
           trial->check->claim);
}

static void test_without_gpu(void)
{
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    er_t numbers[2] = {{1, 0}, {1, 0}};
    for (enum operation operation = FROM_DOUBLE; operation < OPERATIONS; operation++) {
        const struct call call = {operation, &numbers[0], &numbers[1], &numbers[1], 1};
        tap_ok(call_device(call, NULL) == CUONCE_NO_DEVICE &&
                   strstr(cuonce_error_message(), operation_names[operation]),
               "er_cuda_%s says that there is no GPU", operation_names[operation]);
    }
}

int main(void)
{
    random_state = random_seeded();
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++)
        for (enum operation operation = FROM_DOUBLE; operation < OPERATIONS; operation++)
            if (checks[i].operations & ONLY(operation))
                on_each_backend(run_trial, &(struct trial){&checks[i], operation});
    test_without_gpu();
    return tap_done();
}
