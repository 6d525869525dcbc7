/* Puts from device, pinned and managed memory. */
#include "tests/cuonce/fixture/code.h"
#include "tests/cuonce/fixture/gain.h"
#include "tests/cuonce/fixture/lazy.h"

static void store(unsigned char *on_device, int value)
{
    CUDA(cudaMemcpy(on_device, &value, sizeof value, cudaMemcpyHostToDevice));
    CUDA(cudaDeviceSynchronize());
}

static unsigned char *device_int(int value)
{
    unsigned char *const on_device = new_buffer(sizeof value);
    store(on_device, value);
    return on_device;
}

static unsigned char *read_from(const void *source, cudaStream_t stream, uint64_t nanoseconds)
{
    cuonce_scope scope;
    const cuonce_put put = CUONCE_WITH(gain, source, sizeof(int));
    OK(cuonce_begin_with(&scope, &scoped, stream, &put, 1));
    unsigned char *const out = start_read(&file_a.gain, stream, nanoseconds);
    OK(cuonce_end(&scope));
    return out;
}

static void every_kind_of_put(void)
{
    cuonce_scope scope;
    const unsigned char *const nine = device_int(9);
    const cuonce_put puts[] = {CUONCE_WITH(gain, nine, sizeof(int)),
                               CUONCE_WITH(params, &(int){4}, sizeof(int))};
    OK(cuonce_begin_with(&scope, &scoped, NULL, puts, 2));
    CHECK(got_gain(start_read(&file_c.gain, NULL, 0), 9, NULL));
    OK(CUONCE_PUT_AT(&scope, params, nine, sizeof(int), 2 * sizeof(int)));
    CHECK(got(start_read(&file_b.params, NULL, 0), &(struct params){{4, 2, 9}},
              sizeof(struct params), NULL));
    OK(CUONCE_PUT(&scope, params, nine, sizeof(int)));
    CHECK(got(start_read(&file_a.params, NULL, 0), &(struct params){{9, 2, 9}},
              sizeof(struct params), NULL));
    OK(cuonce_end(&scope));
    CHECK(CUONCE_VALUE(gain) == 7);
    OK(cuonce_verify(&scoped));
    CHECK(all_read_gain(7) && reads(&file_a.params, &(struct params){{1, 2, 3}}));
}

/* The source gets its value, 90, only behind a long kernel, and loses it again after the put. */
static void read_in_stream_order(void)
{
    warm_up();
    cudaStream_t stream = new_stream(), other = new_stream();
    unsigned char *const source = device_int(0);
    const struct readable first_weight = {file_a.weights.kernel, file_a.weights.symbol,
                                          sizeof(int)};
    start_read(&first_weight, stream, LONG_RUN);
    launch_read(&first_weight, source, stream, 0);
    const unsigned char *const out = read_from(source, stream, 0);
    CUDA(cudaMemsetAsync(source, 0, sizeof(int), stream));
    CHECK(cudaStreamQuery(stream) == cudaErrorNotReady);
    CHECK(got_gain(read_in_scope(other, 0), 7, other) && got_gain(out, 90, stream));
}

static void never_taken_as_equal(void)
{
    cuonce_scope scope;
    unsigned char *const source = device_int(0);
    for (int value = 8; value <= 9; value++) {
        store(source, value);
        CHECK(got_gain(read_from(source, NULL, 0), value, NULL));
    }

    /* Nor is whatever comes after it, though the host last sent the same. */
    CHECK(got_gain(read_with(5, NULL, 0), 5, NULL) &&
          got_gain(read_from(source, NULL, 0), 9, NULL));
    CHECK(got_gain(read_with(5, NULL, 0), 5, NULL) && got_gain(read_in_scope(NULL, 0), 7, NULL));
    CHECK(got_gain(read_from(source, NULL, 0), 9, NULL) &&
          got_gain(read_with(7, NULL, 0), 7, NULL));
    OK(cuonce_begin_exclusive(&scope, &scoped, NULL));
    for (int round = 0; round < 2; round++) {
        OK(CUONCE_PUT(&scope, gain, source, sizeof(int)));
        CHECK(got_gain(start_read(&file_a.gain, NULL, 0), 9, NULL));
        OK(CUONCE_PUT(&scope, gain, &(int){7}, sizeof(int)));
        CHECK(got_gain(start_read(&file_a.gain, NULL, 0), 7, NULL));
    }
    OK(cuonce_end(&scope));
}

static void follows_earlier_scopes(void)
{
    warm_up();
    cudaStream_t slow = new_stream(), quick = new_stream();
    const unsigned char *const nine = device_int(9);
    const unsigned char *const out = read_in_scope(slow, LONG_RUN / 8);
    CHECK(got_gain(read_from(nine, quick, 0), 9, quick) && got_gain(out, 7, slow));
}

static void other_copies(void)
{
    cuonce_scope scope;
    const struct code code = load_code(LIBRARY, "gain:4");
    const cuonce_put put = CUONCE_WITH(gain, device_int(9), sizeof(int));
    OK(attach(&scoped, &code));
    OK(lazy_a.begin_with(&scope, &scoped, NULL, &put, 1));
    CHECK(got_gain(start_read(&lazy_a.copies.gain, NULL, 0), 9, NULL));
    CHECK(code_reads(&code, "gain", &(int){9}, NULL));
    OK(cuonce_end(&scope));
    OK(lazy_b.begin(&scope, &scoped, NULL));
    CHECK(got_gain(start_read(&lazy_b.copies.gain, NULL, 0), 7, NULL));
    CHECK(code_reads(&code, "gain", &(int){7}, NULL));
    OK(cuonce_end(&scope));
    OK(detach(&scoped, &code));
}

static void put_from_own_buffer(int index)
{
    enum { ROUNDS = 100 };
    int values[ROUNDS];
    const unsigned char *out[ROUNDS];
    cudaStream_t stream = new_stream();
    unsigned char *const source = new_buffer(sizeof values);
    for (int round = 0; round < ROUNDS; round++)
        values[round] = 1000 * index + round;
    CUDA(cudaMemcpyAsync(source, values, sizeof values, cudaMemcpyHostToDevice, stream));
    for (size_t round = 0; round < ROUNDS; round++)
        out[round] = read_from(source + round * sizeof(int), stream, 20000);
    for (int round = 0; round < ROUNDS; round++)
        CHECK(got_gain(out[round], values[round], stream));
}

static void together(void)
{
    in_threads(8, put_from_own_buffer);
}

static const unsigned char *shared_source;

static void put_shared_source(void)
{
    cuonce_scope scope;
    cudaStream_t stream = new_stream();
    OK(cuonce_begin_exclusive(&scope, &scoped, stream));
    OK(CUONCE_PUT(&scope, gain, shared_source, sizeof(int)));
    OK(cuonce_end(&scope));
}

static void captures_and_resets(void)
{
    cuonce_scope scope;
    cudaStream_t stream;
    shared_source = device_int(9);
    const cuonce_put put = CUONCE_WITH(gain, shared_source, sizeof(int));
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    GIVES(CUONCE_CAPTURING, cuonce_begin_with(&scope, &scoped, stream, &put, 1));
    join(spawn(put_shared_source));
    CUDA(cudaGraphExecDestroy(finish_capture(stream, 0)));
    CUDA(cudaDeviceReset());
    CHECK(got_gain(read_in_scope(NULL, 0), 7, NULL));
}

static void check_read_at_once(int *source)
{
    cuonce_scope scope;
    warm_up();
    cudaStream_t stream = new_stream();
    read_in_scope(stream, LONG_RUN / 8);
    *source = 8;
    const unsigned char *const first = read_from(source, stream, 0);
    *source = 9;
    OK(cuonce_begin_exclusive(&scope, &scoped, stream));
    OK(CUONCE_PUT(&scope, gain, source, sizeof *source));
    const unsigned char *const second = start_read(&file_a.gain, stream, 0);
    OK(cuonce_end(&scope));
    *source = 10;
    OK(CUONCE_WRITE(gain, source, sizeof *source, 0));
    *source = -1;
    CHECK(got_gain(read_in_scope(stream, 0), 10, stream));
    CHECK(got_gain(first, 8, stream) && got_gain(second, 9, stream));
}

/* The source gets its value, 90, only behind a long kernel on `writer`. */
static void check_follows(int *source, cudaStream_t writer, cudaStream_t stream)
{
    cuonce_scope scope;
    const struct readable first_weight = {file_a.weights.kernel, file_a.weights.symbol,
                                          sizeof(int)};
    for (int later_put = 0; later_put < 2; later_put++) {
        *source = 0;
        start_read(&first_weight, writer, LONG_RUN / 8);
        launch_read(&first_weight, (unsigned char *)source, writer, 0);
        const cuonce_put put = CUONCE_WITH(gain, source, sizeof *source);
        OK(cuonce_begin_with(&scope, &scoped, stream, &put, later_put ? 0 : 1));
        if (later_put)
            OK(CUONCE_PUT(&scope, gain, source, sizeof *source));
        const unsigned char *const out = start_read(&file_a.gain, stream, 0);
        OK(cuonce_end(&scope));
        CHECK(got_gain(out, 90, stream));
    }
}

static void check_follows_streams(int *source)
{
    cudaStream_t stream = new_stream(), blocking;
    CUDA(cudaStreamCreateWithFlags(&blocking, cudaStreamDefault));
    warm_up();
    check_follows(source, stream, stream);
    check_follows(source, NULL, blocking);
    check_follows(source, blocking, NULL);
}

static void pinned_in_order(void)
{
    void *source;
    CUDA(cudaMallocHost(&source, sizeof(int)));
    check_follows_streams(source);
}

static void managed_in_order(void)
{
    void *source;
    CUDA(cudaMallocManaged(&source, sizeof(int), cudaMemAttachGlobal));
    check_follows_streams(source);
}

static void pinned(void)
{
    void *source;
    CUDA(cudaMallocHost(&source, sizeof(int)));
    check_read_at_once(source);
}

static void managed(void)
{
    void *source;
    CUDA(cudaMallocManaged(&source, sizeof(int), cudaMemAttachGlobal));
    check_read_at_once(source);
}

static void from_a_pool(void)
{
    void *source;
    cudaStream_t stream = new_stream();
    CUDA(cudaMallocAsync(&source, sizeof(int), stream));
    CUDA(cudaMemsetAsync(source, 1, sizeof(int), stream));
    const unsigned char *const out = read_from(source, stream, 0);
    CUDA(cudaFreeAsync(source, stream));
    CHECK(got_gain(out, 0x01010101, stream));
}

static const struct scenario scenarios[] = {
    {"every kind of put takes a device pointer, and is undone", BOTH, every_kind_of_put},
    {"a put reads device memory in the order of the scope's stream", BOTH, read_in_stream_order},
    {"a put from the device is never skipped as equal", BOTH, never_taken_as_equal},
    {"a put from the device follows the kernels of earlier scopes", BOTH, follows_earlier_scopes},
    {"a put from the device serves per-file scopes and attached code", BOTH, other_copies},
    {"threads that put from the device each read their own", BOTH, together},
    {"a put from the device leaves a capture intact, and is gone after a reset", BOTH,
     captures_and_resets},
    {"a put takes memory from cudaMallocAsync for device memory", BOTH, from_a_pool},
    {"a pinned source may be reused as soon as a put or a write returns", BOTH, pinned},
    {"a managed source may be reused as soon as a put or a write returns", BOTH, managed},
    {"a put of pinned memory reads what the stream's earlier work wrote", BOTH, pinned_in_order},
    {"a put of managed memory reads what the stream's earlier work wrote", BOTH, managed_in_order},
};
SCENARIO_MAIN(scenarios)
