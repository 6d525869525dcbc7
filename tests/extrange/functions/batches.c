/* What the batch calls promise beyond their values. */
#include "ways.h"

#include "tests/support/gpu.h"
#include "tests/support/random.h"
#include "tests/support/tap.h"

#include <stdlib.h>

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

static bool refused(enum function function, bool on_device, struct columns columns,
                    const char *cause)
{
    return call_batch(function, on_device, columns) == CUONCE_MISUSE &&
           strstr(cuonce_error_message(), signatures[function].name) &&
           strstr(cuonce_error_message(), cause);
}

/* Bad arguments are refused before CUDA is asked anything, so this needs no GPU. */
static void check_refusals(bool on_device)
{
    bool ok = true;
    for (enum function function = 0; function < FUNCTION_COUNT; function++) {
        er_t out[3] = {{1.5, 7}, {1.5, 7}, {1.5, 7}}, in[2] = {{1, 0}, {1, 0}};
        const struct columns good = {out, {in, in, in, in}, 2};
        struct columns bad = good;
        bad.out = NULL;
        ok = ok && refused(function, on_device, bad, "out is a null pointer");
        for (int k = 0; k < signatures[function].arity; k++) {
            bad = good;
            bad.in[k] = NULL;
            ok = ok && refused(function, on_device, bad, "null pointer");
            bad.in[k] = &out[0].exp;
            ok = ok && refused(function, on_device, bad, "overlaps");
        }
        bad = good;
        bad.n = SIZE_MAX;
        ok = ok && refused(function, on_device, bad, "more than memory");
        ok = ok && out[0].frac == 1.5 && out[0].exp == 7;
    }
    if (!tap_ok(ok, "%sNAME names a bad array and writes nothing",
                way_names[on_device ? DEVICE_ARRAY : HOST_ARRAY]))
        tap_note("%s", cuonce_error_message());
}

static void check_empty(void)
{
    bool ok = true;
    for (enum function function = 0; function < FUNCTION_COUNT; function++)
        ok = ok && call_batch(function, false, (struct columns){0}) == CUONCE_OK;
    tap_ok(ok, "an empty batch needs no arrays");
}

static void check_in_place(void)
{
    er_t x[] = {er_from_double(3), er_from_double(2), er_from_double(5)};
    const double y[] = {2, 5000};
    tap_ok(er_array_pow(x, x, y, 2) == CUONCE_OK && er_to_double(x[0]) == 9 && x[1].frac == 1 &&
               x[1].exp == 5000 && er_to_double(x[2]) == 5,
           "er_array_pow works in place, and stops at n");
}

#ifdef HAVE_CUDA
static void check_kernel_too_early(void)
{
    er_t both[2] = {{0.75, 0}}; /* the argument, as a double, and the result */
    void *memory = NULL;
    bool ok = cudaMalloc(&memory, sizeof both) == cudaSuccess &&
              cudaMemcpy(memory, both, sizeof both, cudaMemcpyHostToDevice) == cudaSuccess;
    er_t *const copy = memory;
    ok = ok && launch_own_kernel(FN_exp, (struct columns){copy + 1, {copy}, 1}) &&
         cudaMemcpy(both, copy, sizeof both, cudaMemcpyDeviceToHost) == cudaSuccess;
    tap_ok(ok && er_isnan(both[1]), "a kernel launched before er_const_init gets NaN");
    cudaFree(memory);
}

static void check_long_batch(void)
{
    enum { N = 1000003 };
    struct random random = random_seeded();
    struct arguments *const arguments = allocate(N, sizeof *arguments);
    er_t *const host = allocate(N, sizeof *host), *const device = allocate(N, sizeof *device);
    for (size_t i = 0; i < N; i++) {
        er_set_d(&arguments[i].at[0], random_uniform(&random, 0.5, 50));
        er_set_d(&arguments[i].at[1], random_uniform(&random, 0, 200));
    }
    bool ok = evaluate(HOST_ARRAY, FN_gamma_q, arguments, host, N) &&
              evaluate(DEVICE_ARRAY, FN_gamma_q, arguments, device, N);
    for (size_t i = 0; i < N; i++)
        ok = ok && fabs(er_to_double(er_div(device[i], host[i])) - 1) <= 1e-13;
    tap_ok(ok, "er_cuda_gamma_q agrees with the host on each of %d elements", N);
    free(arguments);
    free(host);
    free(device);
}
#endif

int main(void)
{
    check_refusals(false);
    check_empty();
    check_in_place();
    if (tap_need_gpu("device batches")) {
#ifdef HAVE_CUDA
        check_kernel_too_early(); /* before anything runs the hook */
        check_long_batch();
#endif
    }
    check_refusals(true);
    return tap_done();
}
