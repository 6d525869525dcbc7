/* CUONCE_WRITE and CUONCE_PUT_AT. */
#include "tests/cuonce/fixture/gain.h"
#include "tests/support/random.h"

#include <array>
#include <cstring>

using cells = std::array<int, 8>;

/* Kernels write these. */
__device__ int plain_cells[8], scoped_cells[8];
PROBE(plain_cells)
PROBE(scoped_cells)
CUONCE_BIND(plain, plain_cells, nullptr, nullptr);
CUONCE_BIND(scoped, scoped_cells, nullptr, nullptr);
static const readable plain_reader = READABLE(plain_cells), scoped_reader = READABLE(scoped_cells);

static void (*while_starting)();
static int init(void *)
{
    if (while_starting)
        while_starting();
    return 0;
}
CUONCE_ON_FIRST_USE(plain, init, nullptr);

static const int one = 1, five = 5, pair[2] = {11, 12};
static const unsigned written[3] = {90, 5, 100};
constexpr size_t word = sizeof(int);

static bool stream_reads(const readable &what, const void *expected)
{
    return got(start_read(&what, nullptr, 0), expected, what.size, nullptr);
}

static bool stream_reads(const cells &expected)
{
    return stream_reads(scoped_reader, expected.data());
}

static bool stream_reads_params(const struct params &expected)
{
    return stream_reads(file_a.params, &expected) && stream_reads(file_b.params, &expected);
}

static bool scope_reads_params(const struct params &expected)
{
    const cuonce_guard scope(&scoped, nullptr);
    OK(scope.status());
    return stream_reads_params(expected);
}

/* A kernel leaves 7 there. */
static void let_kernel_write(const void *symbol, size_t cell)
{
    void *address;
    CUDA(cudaGetSymbolAddress(&address, symbol));
    launch_read(&file_a.gain, static_cast<unsigned char *>(address) + cell * word, nullptr, 0);
}

/* ---- Writes ---- */

static void plain_write()
{
    unsigned back[3];
    use_plain();
    CUcontext primary = current_context(), own = create_context();
    use_plain();
    make_current(primary);
    cudaStream_t stream = new_stream();
    const unsigned char *const out = start_read(&file_a.weights, stream, LONG_RUN / 8);
    OK(CUONCE_WRITE(weights, &five, word, word));
    CHECK(got(out, first_weights, sizeof first_weights, stream) && all_read_weights(written));
    OK(CUONCE_GET(weights, &back));
    CHECK(memcmp(back, written, sizeof back) == 0);
    make_current(own);
    OK(cuonce_ensure(&plain));
    CHECK(all_read_weights(written));
    make_current(primary);
    CUDA(cudaDeviceReset());
    OK(cuonce_ensure(&plain));
    CHECK(all_read_weights(written));
}

static void scoped_write()
{
    warm_up();
    cuonce_guard before(&scoped, nullptr);
    OK(CUONCE_WRITE(params, pair, sizeof pair, 2 * word));
    CHECK(stream_reads_params({{1, 2, 3}}));
    OK(before.end());
    CHECK(scope_reads_params({{1, 2, 11, 12}}));

    /* One byte, at the very end. */
    struct params expected = CUONCE_VALUE(params);
    reinterpret_cast<unsigned char *>(&expected)[sizeof expected - 1] = 9;
    OK(CUONCE_WRITE(params, "\t", 1, sizeof expected - 1));
    CHECK(scope_reads_params(expected));
}

static void write_from_itself()
{
    const int *const words = CUONCE_VALUE(params).word;
    CHECK(scope_reads_params({{1, 2, 3}}));
    OK(CUONCE_WRITE(params, words, 4 * word, word));
    CHECK(scope_reads_params({{1, 1, 2, 3}}));
    OK(CUONCE_WRITE(params, words + 2, 3 * word, word));
    CHECK(scope_reads_params({{1, 2, 3}}));
}

static void write_keeps_the_bytes_between()
{
    warm_up();
    let_kernel_write(plain_cells, 1);
    let_kernel_write(scoped_cells, 1);
    CUDA(cudaDeviceSynchronize());
    for (const size_t cell : {size_t{0}, size_t{2}}) {
        OK(CUONCE_WRITE(plain_cells, &five, word, cell * word));
        OK(CUONCE_WRITE(scoped_cells, &five, word, cell * word));
    }
    const cuonce_guard scope(&scoped, nullptr);
    CHECK(stream_reads({5, 7, 5}) && stream_reads(plain_reader, cells{5, 7, 5}.data()));
}

static void write_of_equal_bytes()
{
    const int zero = 0;
    warm_up();
    for (int round = 0; round < 2; round++) {
        OK(CUONCE_WRITE(scoped_cells, &zero, word, word));
        const cuonce_guard scope(&scoped, nullptr);
        CHECK(stream_reads({}));
        let_kernel_write(scoped_cells, 1);
    }
}

/* Writes and a kernel's bytes, at random. What was written is sent, and nothing else. */
static void many_writes()
{
    enum { BYTES = sizeof(cells) };
    struct random random = {1};
    warm_up();
    void *address;
    CUDA(cudaGetSymbolAddress(&address, scoped_cells));
    for (int round = 0; round < 200; round++) {
        unsigned char expected[BYTES];
        memset(expected, 0x77, BYTES);
        CUDA(cudaMemsetAsync(address, 0x77, BYTES, nullptr));
        CUDA(cudaStreamSynchronize(nullptr));
        for (uint64_t left = random_below(&random, 16); left > 0; left--) {
            const size_t bytes = 1 + random_below(&random, left % 4 ? 2 : 8);
            const size_t offset = random_below(&random, BYTES - bytes + 1);
            memset(expected + offset, static_cast<int>(left), bytes);
            OK(CUONCE_WRITE(scoped_cells, expected + offset, bytes, offset));
        }
        const cuonce_guard scope(&scoped, nullptr);
        CHECK(stream_reads(scoped_reader, expected));
    }
}

static void touching_writes_join()
{
    warm_up();
    const standin_traffic before = standin_sent();
    for (const size_t cell : {size_t{2}, size_t{0}, size_t{1}, size_t{1}, size_t{5}})
        OK(CUONCE_WRITE(scoped_cells, &five, word, cell * word));
    const cuonce_guard scope(&scoped, nullptr);
    CHECK(standin_sent().copies == before.copies + 2);
    CHECK(standin_sent().copied_bytes == before.copied_bytes + 4 * word);
    CHECK(stream_reads({5, 5, 5, 0, 0, 5}));
}

static void write_root(double value, size_t index)
{
    OK(CUONCE_WRITE(roots, &value, sizeof value, index * sizeof value));
}

static void check_roots(double second, double fourth)
{
    OK(cuonce_ensure(&plain));
    const double *const value = CUONCE_VALUE(roots);
    CHECK(value[0] == 45 && value[1] == second && value[2] == 47 && value[3] == fourth);
    CHECK(value[ROOTS - 1] == 300 && reads(&file_b.roots, value));
}

static void write_before_fill()
{
    write_root(-1, 1);
    write_root(-2, 3);
    write_root(-3, 1);
    OK(CUONCE_WRITE(weights, &five, word, word));
    OK(CUONCE_WRITE(plain_cells, &five, word, word));
    CHECK(counts().fills == 0 && (!standin_calls || standin_calls(nullptr) == 0));
    while_filling = [] { return 1; };
    GIVES(CUONCE_FILL_FAILED, cuonce_prepare(&plain));
    while_filling = nullptr;
    check_roots(-3, -2);
    CHECK(all_read_weights(written) && reads(&plain_reader, cells{0, 5}.data()));
}

static void write_during_fill()
{
    while_filling = pause_inside;
    const pthread_t filler = spawn([] { OK(cuonce_prepare(&plain)); });
    await_flag(&has_paused);
    write_root(-1, 1);
    raise_flag(&may_resume);
    join(filler);
    check_roots(-1, 48);
}

static void set_replaces_writes()
{
    static const unsigned changed[3] = {1, 2, 3};
    OK(CUONCE_WRITE(weights, &five, word, word));
    OK(CUONCE_SET(weights, &changed));
    OK(cuonce_ensure(&plain));
    CHECK(all_read_weights(changed));
}

static void write_before_init()
{
    static const unsigned initial[3] = {1, 2, 3}, expected[3] = {1, 5, 12};
    while_starting = [] {
        OK(CUONCE_SET(weights, &initial));
        OK(CUONCE_WRITE(weights, pair, sizeof pair, word));
    };
    OK(CUONCE_WRITE(weights, &five, word, word));
    OK(cuonce_ensure(&plain));
    CHECK(all_read_weights(expected));
}

static void write_or_get(int index)
{
    for (int round = 0; round < 20000; round++) {
        const int half[4] = {round, round, round, round};
        cells seen;
        if (index < 2)
            OK(CUONCE_WRITE(scoped_cells, half, sizeof half, index ? sizeof half : 0));
        OK(CUONCE_GET(scoped_cells, &seen));
        CHECK(seen[0] == seen[3] && seen[4] == seen[7]);
        CHECK(index >= 2 || seen[index ? 4 : 0] == round);
    }
}

static void writes_in_threads()
{
    in_threads(3, write_or_get);
    const cuonce_guard scope(&scoped, nullptr);
    CHECK(stream_reads(scoped_reader, CUONCE_VALUE(scoped_cells)));
}

static void writes_and_captures()
{
    cudaStream_t stream;
    warm_up();
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(CUONCE_WRITE(params, &five, word, word));
    GIVES(CUONCE_CAPTURING, CUONCE_WRITE(weights, &five, word, word));
    CUDA(cudaGraphExecDestroy(finish_capture(stream, 0)));
    OK(cuonce_ensure(&plain));
    CHECK(all_read_weights(written) && scope_reads_params({{1, 5, 3}}));
}

/* Bytes and offset, for a constant of `size` bytes. */
static std::array<std::array<size_t, 2>, 7> past_the_end(size_t size)
{
    return {{{size + 1, 0},
             {1, size},
             {2, size - 1},
             {0, size + 1},
             {SIZE_MAX, 1},
             {2, SIZE_MAX},
             {SIZE_MAX / 2 + 1, SIZE_MAX / 2 + 1}}};
}

static void bad_writes()
{
    static const char source[64] = "not to be read";
    for (int round = 0; round < 2; round++) {
        for (const auto &range : past_the_end(sizeof first_weights)) {
            GIVES(CUONCE_MISUSE, CUONCE_WRITE(weights, source, range[0], range[1]));
            SAYS("'weights'"), SAYS("12");
        }
        GIVES(CUONCE_MISUSE, CUONCE_WRITE(weights, nullptr, 1, 0)), SAYS("null");
        GIVES(CUONCE_MISUSE, cuonce_write(nullptr, source, 1, 0, CUONCE_CALLER));
        OK(CUONCE_WRITE(weights, nullptr, 0, 0));
        OK(CUONCE_WRITE(weights, source, 0, sizeof first_weights));
        use_plain();
    }
    const unsigned char *const on_device = new_buffer(word);
    GIVES(CUONCE_MISUSE, CUONCE_WRITE(weights, on_device, word, 0)), SAYS("device memory");
    GIVES(CUONCE_MISUSE, CUONCE_WRITE(gain, on_device, word, 0));
    use_plain();
    CHECK(cuonce_upload_count(&plain) == 1 && CUONCE_VALUE(gain) == 7);
}

/* ---- Puts ---- */

static void put_at()
{
    cuonce_guard scope(&scoped, nullptr, cuonce_guard::exclusive);
    OK(CUONCE_PUT_AT(scope.scope(), params, pair, sizeof pair, 2 * word));
    CHECK(stream_reads_params({{1, 2, 11, 12}}));
    OK(CUONCE_PUT_AT(scope.scope(), params, pair, sizeof pair, word));
    CHECK(stream_reads_params({{1, 11, 12, 12}}));
    OK(CUONCE_PUT_AT(scope.scope(), params, &five, word, 5 * word));
    OK(CUONCE_PUT(scope.scope(), params, &five, word));
    OK(CUONCE_WRITE(params, &one, word, 4 * word));
    CHECK(stream_reads_params({{5, 11, 12, 12, 0, 5}}) && CUONCE_VALUE(params).word[2] == 3);
    OK(scope.end());
    CHECK(scope_reads_params({{1, 2, 3, 0, 1}}));
}

static void put_keeps_the_bytes_between()
{
    warm_up();
    cuonce_guard scope(&scoped, nullptr, cuonce_guard::exclusive);
    let_kernel_write(scoped_cells, 1);
    let_kernel_write(scoped_cells, 4);
    OK(CUONCE_PUT_AT(scope.scope(), scoped_cells, &five, word, 0));
    OK(CUONCE_PUT_AT(scope.scope(), scoped_cells, pair, sizeof pair, 2 * word));
    CHECK(stream_reads({5, 7, 11, 12, 7}));
    OK(scope.end());
    cuonce_guard next(&scoped, nullptr, {CUONCE_WITH(scoped_cells, &one, word)});
    CHECK(stream_reads({1, 7, 0, 0, 7}));
    OK(next.end());
    const cuonce_guard last(&scoped, nullptr);
    CHECK(stream_reads({0, 7, 0, 0, 7}));
}

static void put_own_word(int index)
{
    enum { ROUNDS = 100 };
    struct params expected[2] = {{{1, 2, 3}}, {{1, 2, 3}}};
    expected[1].word[index] = -1;
    cudaStream_t stream = new_stream();
    unsigned char *const out = new_buffer(ROUNDS * sizeof *expected);
    for (size_t round = 0; round < ROUNDS; round++) {
        cuonce_guard scope(&scoped, stream, cuonce_guard::exclusive);
        OK(CUONCE_PUT_AT(scope.scope(), params, &expected[1].word[index], round % 2 * word,
                         static_cast<size_t>(index) * word));
        launch_read(&file_a.params, out + round * sizeof *expected, stream, 20000);
    }
    for (size_t round = 0; round < ROUNDS; round += 2)
        CHECK(got(out + round * sizeof *expected, expected, sizeof expected, stream));
}

static void puts_in_threads()
{
    in_threads(8, put_own_word);
}

static void bad_puts()
{
    static const struct params source = {{9, 9}};
    cudaStream_t stream = new_stream();
    warm_up();
    cuonce_guard shared(&scoped, stream);
    GIVES(CUONCE_MISUSE, CUONCE_PUT_AT(shared.scope(), params, &five, word, word));
    OK(shared.end());
    GIVES(CUONCE_MISUSE, CUONCE_PUT_AT(shared.scope(), params, &five, word, word));
    GIVES(CUONCE_MISUSE, CUONCE_PUT_AT(nullptr, params, &five, word, word));

    cuonce_guard scope(&scoped, stream, cuonce_guard::exclusive);
    for (const auto &range : past_the_end(sizeof source)) {
        GIVES(CUONCE_MISUSE, CUONCE_PUT_AT(scope.scope(), params, &source, range[0], range[1]));
        SAYS("'params'"), SAYS("256");
    }
    GIVES(CUONCE_MISUSE, CUONCE_PUT_AT(scope.scope(), params, nullptr, 1, word));
    GIVES(CUONCE_MISUSE, CUONCE_PUT_AT(scope.scope(), weights, &five, word, word));
    OK(CUONCE_PUT_AT(scope.scope(), params, nullptr, 0, sizeof source));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    GIVES(CUONCE_CAPTURING, CUONCE_PUT_AT(scope.scope(), params, &five, word, word));
    CUDA(cudaGraphExecDestroy(finish_capture(stream, 0)));
    OK(scope.end());

    /* A list with one bad put changes nothing either. */
    GIVES(CUONCE_MISUSE,
          cuonce_guard(&scoped, stream,
                       {CUONCE_WITH(params, &source, word), CUONCE_WITH(gain, pair, sizeof pair)})
              .status());
    CHECK(scope_reads_params({{1, 2, 3}}) && cuonce_upload_count(&scoped) == 1);
}

static const scenario scenarios[] = {
    {"a plain write is a set of some bytes, in every context and after a reset", BOTH, plain_write},
    {"a scoped write takes effect at the next scope", BOTH, scoped_write},
    {"a write may come from an overlapping part of the value", BOTH, write_from_itself},
    {"what a kernel wrote between two writes stays", BOTH, write_keeps_the_bytes_between},
    {"a write of the same bytes to a bound variable is sent", BOTH, write_of_equal_bytes},
    {"of many writes, exactly their bytes are sent", BOTH, many_writes},
    {"writes that touch are one copy", STANDIN, touching_writes_join},
    {"a write before the fill is kept, and applied after it", BOTH, write_before_fill},
    {"a write during the fill is kept, and applied after it", BOTH, write_during_fill},
    {"a set replaces the writes that were kept", BOTH, set_replaces_writes},
    {"an init does not undo an earlier write", BOTH, write_before_init},
    {"threads' writes are neither lost nor torn", BOTH, writes_in_threads},
    {"a write leaves a capture intact, and its bytes are kept", BOTH, writes_and_captures},
    {"a bad write is refused, and changes nothing", BOTH, bad_writes},
    {"puts at offsets add up, and the next scope undoes them", BOTH, put_at},
    {"what a kernel wrote between two puts stays, also when they are undone", BOTH,
     put_keeps_the_bytes_between},
    {"threads that put at different offsets each read their own", BOTH, puts_in_threads},
    {"a bad put is refused, and changes nothing", BOTH, bad_puts},
};
SCENARIO_MAIN(scenarios)
