/* 16 threads call into libextrange at the same moment, with no init call, and evaluate 1F1 over a
   large batch: on the GPU where there is one, else on the CPU. */
#include <extrange.h>
#include <extrange/constants.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

enum { THREADS = 16, ROWS = 2, GPU_SHARE = 1 << 18, CPU_SHARE = 1 << 14 };

/* Inputs from public bug reports, on which double precision fails. Each thread's share starts with
   them. The right values are mpmath's. */
static const struct {
    double a, b, x;
    const char *right;
} rows[ROWS] = {
    {1020, 1041, 16000, "1.35259109925724589094e+6923"},
    {0.5, 1.5, -1000, "2.80249560819896434966e-2"},
};

static struct worker {
    pthread_t thread;
    double *in; /* all of a, then b, then x */
    er_t *out;
    char failure[1024];
} workers[THREADS];

static bool on_gpu;
static size_t share;
static char place[1200];
static pthread_barrier_t start;

static _Noreturn void die(const char *why)
{
    fprintf(stderr, "demo: %s\n", why);
    exit(1);
}

static void *evaluate(void *argument)
{
    struct worker *const worker = argument;
    const double *const a = worker->in, *const b = a + share, *const x = b + share;
    pthread_barrier_wait(&start);
    if (on_gpu ? er_cuda_hyp1f1(worker->out, a, b, x, share, NULL)
               : er_array_hyp1f1(worker->out, a, b, x, share))
        snprintf(worker->failure, sizeof worker->failure, "%s", cuonce_error_message());
    return NULL;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Gives a failure's message, or null. */
static const char *run_threads(double *seconds)
{
    pthread_barrier_init(&start, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++) {
        workers[i].failure[0] = '\0';
        if (pthread_create(&workers[i].thread, NULL, evaluate, &workers[i]) != 0)
            die("cannot start a thread");
    }
    const double begin = now();
    pthread_barrier_wait(&start);
    const char *failure = NULL;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        failure = workers[i].failure[0] ? workers[i].failure : failure;
    }
#ifdef HAVE_CUDA
    const cudaError_t error = on_gpu && !failure ? cudaDeviceSynchronize() : cudaSuccess;
    failure = error != cudaSuccess ? cudaGetErrorString(error) : failure;
#endif
    *seconds = now() - begin;
    pthread_barrier_destroy(&start);
    return failure;
}

static void make_inputs(double *in, int thread)
{
    for (size_t i = 0; i < share; i++) {
        in[i] = i < ROWS ? rows[i].a : 0.5 + (double)(i % 97) / 2 + thread;
        in[share + i] = i < ROWS ? rows[i].b : in[i] + 0.25 + (double)(i % 89) / 3;
        in[2 * share + i] = i < ROWS ? rows[i].x : 2000 * (double)i / (double)share - 1000;
    }
}

/* Each thread's first results, and the seconds of the first and of a second round. */
static er_t results[THREADS][ROWS];
static double seconds[2];

static const char *run_twice(void)
{
    const char *const failure = run_threads(&seconds[0]);
    return failure ? failure : run_threads(&seconds[1]);
}

/* Gives the reason why not, or null. */
static const char *run_on_gpu(void)
{
#ifdef HAVE_CUDA
#define TRY(call)                        \
    if ((error = (call)) != cudaSuccess) \
    return cudaGetErrorString(error)
    static double in[3 * GPU_SHARE];
    struct cudaDeviceProp properties;
    cudaError_t error;
    on_gpu = true;
    share = GPU_SHARE;
    TRY(cudaGetDeviceProperties(&properties, 0));
    for (int i = 0; i < THREADS; i++) {
        void *memory;
        make_inputs(in, i);
        TRY(cudaMalloc(&memory, sizeof in + share * sizeof(er_t)));
        TRY(cudaMemcpy(memory, in, sizeof in, cudaMemcpyHostToDevice));
        workers[i].in = memory;
        workers[i].out = (void *)(workers[i].in + 3 * share);
    }
    const char *const failure = run_twice();
    if (failure)
        return failure;
    for (int i = 0; i < THREADS; i++) {
        TRY(cudaMemcpy(results[i], workers[i].out, sizeof results[i], cudaMemcpyDeviceToHost));
        TRY(cudaFree(workers[i].in));
    }
    snprintf(place, sizeof place, "GPU (%s)", properties.name);
    return NULL;
#else
    return "built without CUDA";
#endif
}

static void run_on_cpu(const char *reason)
{
    static double in[THREADS][3 * CPU_SHARE];
    static er_t out[THREADS][CPU_SHARE];
    snprintf(place, sizeof place, "CPU, as there is no usable GPU: %s", reason);
    on_gpu = false;
    share = CPU_SHARE;
    for (int i = 0; i < THREADS; i++) {
        make_inputs(in[i], i);
        workers[i].in = in[i];
        workers[i].out = out[i];
    }
    const char *const failure = run_twice();
    if (failure)
        die(failure);
    for (int i = 0; i < THREADS; i++)
        memcpy(results[i], out[i], sizeof results[i]);
}

int main(void)
{
    const char *const reason = run_on_gpu();
    if (reason)
        run_on_cpu(reason);
    printf("ran on: %s\n", place);

    for (int row = 0; row < ROWS; row++) {
        char text[ER_FORMAT_SIZE];
        const er_t value = results[0][row], right = er_parse(rows[row].right, NULL);
        const double error = fabs(er_to_double(er_div(er_sub(value, right), right)));
        er_format(text, sizeof text, value, 17);
        printf("1F1(%g; %g; %g) = %s, relative error %.1e\n", rows[row].a, rows[row].b, rows[row].x,
               text, error);
        for (int i = 0; i < THREADS; i++)
            if (!(error < 1e-13) || er_ne(results[i][row], value))
                die("a thread has a wrong value");
    }
    printf("uploads: %" PRIu64 " of the constants, %" PRIu64 " of the tolerance\n",
           cuonce_upload_count(&er_constants), cuonce_upload_count(&er_tolerance));
    printf("%d threads, %zu values: %.1f ms with first use, then %.1f ms\n", THREADS,
           THREADS * share, 1e3 * seconds[0], 1e3 * seconds[1]);
    printf("rate: %.3g million values/s\n", 1e-6 * (double)(THREADS * share) / seconds[1]);
    return 0;
}
