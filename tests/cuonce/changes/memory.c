/* Sets, gets and writes that are given other memory than the host's ordinary kind. */
#include "tests/cuonce/fixture/gain.h"

static void check_refused(void)
{
    void *const on_device = new_buffer(sizeof(struct params));
    unsigned (*const triple)[3] = on_device;
    int *const number = on_device;
    struct table *const record = on_device;
    GIVES(CUONCE_MISUSE, CUONCE_WRITE(weights, on_device, 4, 4)), SAYS("device memory");
    GIVES(CUONCE_MISUSE, CUONCE_SET(weights, triple)), SAYS("device memory"), SAYS("'weights'");
    GIVES(CUONCE_MISUSE, CUONCE_GET(weights, triple)), SAYS("device memory"), SAYS("'weights'");
    GIVES(CUONCE_MISUSE, CUONCE_SET(gain, number));
    GIVES(CUONCE_MISUSE, CUONCE_GET(gain, number));
    GIVES(CUONCE_MISUSE, CUONCE_WRITE(table, on_device, 4, 0));
    GIVES(CUONCE_MISUSE, CUONCE_SET(table, record));
    GIVES(CUONCE_MISUSE, CUONCE_GET(table, record));
    CUDA(cudaPeekAtLastError());
}

static void before_first_use(void)
{
    check_refused();
    warm_up();
    CHECK(CUONCE_VALUE(table).serial == 1);
}

static void after_first_use(void)
{
    warm_up();
    OK(cuonce_ensure(&tables));
    check_refused();
    warm_up();
}

static int *elsewhere;

static void use_with_no_context(void)
{
    GIVES(CUONCE_MISUSE, CUONCE_SET(gain, elsewhere)), SAYS("device memory");
    GIVES(CUONCE_MISUSE, CUONCE_GET(gain, elsewhere)), SAYS("device memory");
}

static void from_a_new_thread(void)
{
    elsewhere = (int *)new_buffer(sizeof(int));
    join(spawn(use_with_no_context));
    warm_up();
}

static void *managed;

/* Each call is made while a kernel runs on another stream. */
static void beside_a_kernel(void)
{
    static cudaStream_t busy;
    if (!busy)
        busy = new_stream();
    start_read(&file_a.roots, busy, LONG_RUN / 8);
}

static int *managed_int(int value)
{
    CUDA(cudaDeviceSynchronize());
    *(int *)managed = value;
    beside_a_kernel();
    return managed;
}

/* As on Jetson and under WSL2, where the host faults on managed memory while a kernel runs. */
static void allocate_managed(void)
{
    if (standin_set_concurrent_managed_access)
        standin_set_concurrent_managed_access(false);
    warm_up();
    CUDA(cudaMallocManaged(&managed, sizeof(int), cudaMemAttachGlobal));
}

static void managed_puts(void)
{
    cuonce_scope scope;
    cudaStream_t stream = new_stream();
    allocate_managed();
    const cuonce_put put = CUONCE_WITH(gain, managed_int(8), sizeof(int));
    OK(cuonce_begin_with(&scope, &scoped, stream, &put, 1));
    CHECK(got_gain(start_read(&file_a.gain, stream, 0), 8, stream));
    OK(CUONCE_PUT(&scope, gain, managed_int(9), sizeof(int)));
    CHECK(got_gain(start_read(&file_a.gain, stream, 0), 9, stream));
    OK(cuonce_end(&scope));
}

static void managed_sets(void)
{
    allocate_managed();
    OK(CUONCE_SET(gain, managed_int(8)));
    CHECK(CUONCE_VALUE(gain) == 8);
    OK(CUONCE_WRITE(gain, managed_int(9), sizeof(int), 0));
    OK(CUONCE_GET(gain, managed_int(0)));
    CUDA(cudaDeviceSynchronize());
    CHECK(*(int *)managed == 9 && got_gain(read_in_scope(NULL, 0), 9, NULL));
}

static const struct scenario scenarios[] = {
    {"a set, get or write of device memory is refused before first use", BOTH, before_first_use},
    {"a set, get or write of device memory is refused after first use", BOTH, after_first_use},
    {"a set or get of device memory is refused in a thread with no context", BOTH,
     from_a_new_thread},
    {"a put takes managed memory that the host may not touch", BOTH, managed_puts},
    {"a set, write or get takes managed memory that the host may not touch", BOTH, managed_sets},
};
SCENARIO_MAIN(scenarios)
