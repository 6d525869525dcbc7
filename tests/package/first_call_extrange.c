/* libextrange's cases. The expected values are closed forms. */
#include "first_call.h"

#include <extrange.h>
#include <extrange/constants.h>

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

/* Where the portable back end is the only one, the start leaves no trace. */
static void check_start(bool has_happened)
{
    bool has_choice = false;
#ifdef __x86_64__
    has_choice = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
    CHECK(setenv("EXTRANGE_BACKEND", "portable", 1) == 0);
    CHECK((strcmp(er_backend(), "portable") != 0) == (has_happened && has_choice));
}

static double from_double(double x)
{
    return x;
}
#define PLAIN(x) _Generic(x, er_t: er_to_double, double: from_double)(x)
#define NEAR(x, expected) CHECK(fabs(PLAIN(x) - (expected)) <= 1e-13 * fabs(expected))

static void *on_device(void *value, size_t size)
{
#ifdef HAVE_CUDA
    void *memory;
    CHECK(cudaMalloc(&memory, size) == cudaSuccess);
    CHECK(cudaMemcpy(memory, value, size, cudaMemcpyHostToDevice) == cudaSuccess);
    return memory;
#else
    (void)size;
    return value;
#endif
}

/* False on the stand-in, which runs no kernel. A file with no constant needs no upload. */
static bool fetch(void *value, const void *result, size_t size, uint64_t uploads)
{
    CHECK(cuonce_upload_count(&er_constants) == uploads);
#ifdef HAVE_CUDA
    CHECK(cudaMemcpy(value, result, size, cudaMemcpyDeviceToHost) == cudaSuccess);
    return !standin_calls;
#else
    return memcpy(value, result, size) != NULL;
#endif
}

#define IN_HOST(x)    \
    (__typeof__(x)[]) \
    {                 \
        x             \
    }
#define IN_DEVICE(x) on_device(IN_HOST(x), sizeof(x))
#define EACH_1(f, a) f(a)
#define EACH_2(f, a, b) f(a), f(b)
#define EACH_3(f, a, b, c) f(a), f(b), f(c)
#define EACH_4(f, a, b, c, d) f(a), f(b), f(c), f(d)
#define W(x) er_from_double(x)

// clang-format off
#define BATCH(H, G, uploads, name, type, expected, each, ...) \
    H(er_array_##name, type out; OK(er_array_##name(&out, each(IN_HOST, __VA_ARGS__), 1)); NEAR(out, expected)) \
    G(er_cuda_##name, type out; memset(&out, 0, sizeof out); type *const result = on_device(&out, sizeof out); \
      ON_GPU(er_cuda_##name(result, each(IN_DEVICE, __VA_ARGS__), 1, NULL)); \
      if (fetch(&out, result, sizeof out, uploads)) NEAR(out, expected))
#define FUNCTION(H, G, uploads, name, type, expected, each, ...) \
    H(er_##name, const type out = er_##name(__VA_ARGS__); NEAR(out, expected)) \
    BATCH(H, G, uploads, name, type, expected, each, __VA_ARGS__)

#define CASES(H, G) \
    FUNCTION(H, G, 1, exp, er_t, M_E, EACH_1, 1.0) \
    FUNCTION(H, G, 1, log, double, M_LN10, EACH_1, W(10)) \
    FUNCTION(H, G, 1, log10, double, 3.0, EACH_1, W(1000)) \
    FUNCTION(H, G, 1, log1p, er_t, M_LN10, EACH_1, W(9)) \
    FUNCTION(H, G, 1, expm1, er_t, M_E - 1, EACH_1, W(1)) \
    FUNCTION(H, G, 1, pow, er_t, M_SQRT2, EACH_2, W(2), 0.5) \
    FUNCTION(H, G, 1, gamma, er_t, sqrt(M_PI), EACH_1, 0.5) \
    FUNCTION(H, G, 1, choose, er_t, 252.0, EACH_2, 10.0, 5.0) \
    FUNCTION(H, G, 1, beta, er_t, M_PI, EACH_2, 0.5, 0.5) \
    FUNCTION(H, G, 1, bessel_i, er_t, sinh(2) / sqrt(M_PI), EACH_2, 0.5, 2.0) \
    FUNCTION(H, G, 1, bessel_k, er_t, exp(-2) * sqrt(M_PI) / 2, EACH_2, 0.5, 2.0) \
    FUNCTION(H, G, 1, gamma_p, er_t, 1 - exp(-2), EACH_2, 1.0, 2.0) \
    FUNCTION(H, G, 1, gamma_q, er_t, exp(-2), EACH_2, 1.0, 2.0) \
    FUNCTION(H, G, 1, beta_inc, er_t, 0.0625, EACH_3, 2.0, 1.0, 0.25) \
    FUNCTION(H, G, 1, beta_inc_complement, er_t, 0.9375, EACH_3, 2.0, 1.0, 0.25) \
    FUNCTION(H, G, 1, normal_tail, er_t, erfc(M_SQRT1_2) / 2, EACH_1, 1.0) \
    FUNCTION(H, G, 1, normal_tail_inverse, double, 1.0, EACH_1, W(erfc(M_SQRT1_2) / 2)) \
    FUNCTION(H, G, 1, chisq_tail, er_t, exp(-3), EACH_2, 6.0, 2.0) \
    FUNCTION(H, G, 1, student_tail, er_t, 0.25, EACH_2, 1.0, 1.0) \
    FUNCTION(H, G, 1, f_tail, er_t, 0.25, EACH_3, 3.0, 2.0, 2.0) \
    FUNCTION(H, G, 1, binomial_tail, er_t, 5.0 / 16, EACH_3, 3.0, 4.0, 0.5) \
    FUNCTION(H, G, 1, poisson_tail, er_t, 1 - exp(-2), EACH_2, 1.0, 2.0) \
    FUNCTION(H, G, 1, hypergeom_tail, er_t, 17.0 / 70, EACH_4, 3.0, 8.0, 4.0, 4.0) \
    FUNCTION(H, G, 1, binomial_pmf, er_t, 0.25, EACH_3, 3.0, 4.0, 0.5) \
    FUNCTION(H, G, 1, poisson_pmf, er_t, 2 * exp(-2), EACH_2, 1.0, 2.0) \
    FUNCTION(H, G, 1, hypergeom_pmf, er_t, 16.0 / 70, EACH_4, 3.0, 8.0, 4.0, 4.0) \
    FUNCTION(H, G, 1, fisher_tail, er_t, 17.0 / 70, EACH_4, 3.0, 1.0, 1.0, 3.0) \
    FUNCTION(H, G, 1, fisher_two_sided, er_t, 34.0 / 70, EACH_4, 3.0, 1.0, 1.0, 3.0) \
    FUNCTION(H, G, 1, hyp1f1, er_t, M_E - 1, EACH_3, 1.0, 2.0, 1.0) \
    FUNCTION(H, G, 1, hyp2f1, er_t, 2 * M_LN2, EACH_4, 1.0, 1.0, 2.0, 0.5) \
    FUNCTION(H, G, 0, legendre, er_t, sqrt(1.5) / 2, EACH_3, 1.0, 0.0, 0.5) \
    H(er_array_legendre_orders, er_t out; OK(er_array_legendre_orders(&out, 0, IN_HOST(0.5), 1)); NEAR(out, M_SQRT1_2)) \
    G(er_cuda_legendre_orders, er_t out = W(0); er_t *const result = on_device(&out, sizeof out); \
      ON_GPU(er_cuda_legendre_orders(result, 0, IN_DEVICE(0.5), 1, NULL)); \
      if (fetch(&out, result, sizeof out, 0)) NEAR(out, M_SQRT1_2)) \
    BATCH(H, G, 0, from_double, er_t, 3.0, EACH_1, 3.0) \
    BATCH(H, G, 0, to_double, double, 3.0, EACH_1, W(3)) \
    BATCH(H, G, 1, from_log, er_t, M_E, EACH_1, 1.0) \
    BATCH(H, G, 1, to_log, double, M_LN10, EACH_1, W(10)) \
    BATCH(H, G, 0, add, er_t, 5.0, EACH_2, W(3), W(2)) \
    BATCH(H, G, 0, sub, er_t, 1.0, EACH_2, W(3), W(2)) \
    BATCH(H, G, 0, mul, er_t, 6.0, EACH_2, W(3), W(2)) \
    BATCH(H, G, 0, div, er_t, 1.5, EACH_2, W(3), W(2)) \
    BATCH(H, G, 0, sum, er_t, 3.0, EACH_1, W(3)) \
    BATCH(H, G, 0, prod, er_t, 3.0, EACH_1, W(3)) \
    BATCH(H, G, 0, dot, er_t, 6.0, EACH_2, W(3), W(2)) \
    H(er_backend, const char *const name = er_backend(); CHECK(strstr("portable avx2 avx512", name) && *name)) \
    H(er_format, char text[ER_FORMAT_SIZE]; er_format(text, sizeof text, W(0.25), 0); CHECK(strcmp(text, "2.5e-01") == 0)) \
    H(er_parse, CHECK(er_eq(er_parse("0.25", NULL), W(0.25)))) \
    H(er_read, er_t x; OK(er_read(" 2.5*^-1 ", &x)); CHECK(er_eq(x, W(0.25)))) \
    H(er_array_read, er_t x; OK(er_array_read(&x, NULL, "0.25", 4, 1)); CHECK(er_eq(x, W(0.25)))) \
    H(er_array_format, char text[ER_FORMAT_SIZE]; OK(er_array_format(text, sizeof text, IN_HOST(W(0.25)), 0, 1)); \
      CHECK(strcmp(text, "2.5e-01") == 0)) \
    H(er_array_argsort, size_t order[2]; OK(er_array_argsort(order, (er_t[]){W(3), W(2)}, 2)); CHECK(order[0] == 1)) \
    H(er_get_series_prec, CHECK(er_get_series_prec() == ER_SERIES_PREC)) \
    H(er_set_series_prec, OK(er_set_series_prec(0.25)); STARTED; CHECK(er_get_series_prec() == 0.25)) \
    G(er_const_init, ON_GPU((er_const_init)()); CHECK(cuonce_upload_count(&er_tolerance) == 1)) \
    G(er_const_init_from, ON_GPU(er_const_init()); CHECK(cuonce_upload_count(&er_constants) == 1))
// clang-format on

CASES(DEFINE_HOST_CASE, DEFINE_GPU_CASE)
const struct scenario extrange_cases[] = {CASES(LIST_HOST_CASE, LIST_GPU_CASE)};
const size_t extrange_case_count = sizeof extrange_cases / sizeof *extrange_cases;
