/* Copies that touch are joined, and many are sent as a batch. */
#include "tests/cuonce/fixture/gain.h"

CUONCE_DEFINE_SCOPED_GROUP(row);
CUONCE_DEFINE_SCOPED_GROUP(scattered);

#define IN_ROW(name, value)          \
    CUONCE_DECLARE(int, name);       \
    CUONCE_DEFINE(row, name, value); \
    PROBE(name)
IN_ROW(first, 1)
IN_ROW(second, 2)
IN_ROW(third, 3)
IN_ROW(fourth, 4)

/* Nothing of libcuonce's: it lies between the two halves of `gapped`. */
CUONCE_DEFINE_GROUP(gapped);
CUONCE_DECLARE(int, left);
static __constant__ int stranger;
CUONCE_DECLARE(int, right);
CUONCE_DECLARE(char, narrow);
CUONCE_DECLARE(double, wide);
CUONCE_DEFINE(gapped, left, 5);
CUONCE_DEFINE(gapped, right, 6);
CUONCE_DEFINE(gapped, narrow, 7);
CUONCE_DEFINE(gapped, wide, 8);
PROBE(left)
PROBE(stranger)
PROBE(right)
PROBE(narrow)
PROBE(wide)

enum { PIECES = 20 };
CUONCE_DECLARE(int[2 * PIECES], table_of_pieces);
CUONCE_DEFINE_LAZY(scattered, table_of_pieces, nullptr, nullptr);
PROBE(table_of_pieces)

static const readable row_readers[] = {READABLE(first), READABLE(second), READABLE(third),
                                       READABLE(fourth)};
static const readable pieces_reader = READABLE(table_of_pieces);

static uint64_t copies_sent()
{
    return standin_calls ? standin_sent().copies : 0;
}

static void check_row(const int (&expected)[4], uint64_t before, uint64_t copies)
{
    CHECK(!standin_calls || copies_sent() == before + copies);
    for (int i = 0; i < 4; i++)
        CHECK(got_gain(start_read(&row_readers[i], nullptr, 0), expected[i], nullptr));
}

static void joined()
{
    const int values[] = {11, 12, 13, 14};
    OK(cuonce_ensure(&row));
    check_row({1, 2, 3, 4}, 0, 1);
    {
        const uint64_t before = copies_sent();
        const cuonce_guard scope(&row, nullptr,
                                 {CUONCE_WITH(third, &values[2], sizeof(int)),
                                  CUONCE_WITH(second, &values[1], sizeof(int))});
        check_row({1, 12, 13, 4}, before, 1);
    }
    OK(cuonce_ensure(&row));
    const uint64_t before = copies_sent();
    OK(CUONCE_SET(fourth, &values[3]));
    OK(CUONCE_SET(first, &values[0]));
    OK(CUONCE_SET(third, &values[2]));
    const cuonce_guard scope(&row, nullptr);
    check_row({11, 2, 13, 14}, before, 2);
}

static void not_across_a_gap()
{
    const readable readers[] = {READABLE(left), READABLE(stranger), READABLE(right),
                                READABLE(narrow), READABLE(wide)};
    const int five = 5, six = 6, own = 99;
    const double eight = 8;
    CUDA(cudaMemcpyToSymbol(stranger, &own, sizeof own));
    CUDA(cudaDeviceSynchronize());
    OK(cuonce_ensure(&gapped));
    CHECK(reads(&readers[0], &five) && reads(&readers[1], &own) && reads(&readers[2], &six));
    CHECK(reads(&readers[3], "\7") && reads(&readers[4], &eight));
}

struct pieces {
    int word[2 * PIECES];
};

static pieces write_pieces(int value)
{
    pieces expected = {};
    for (size_t i = 0; i < PIECES; i++) {
        expected.word[2 * i] = value + static_cast<int>(i);
        OK(CUONCE_WRITE(table_of_pieces, &expected.word[2 * i], sizeof(int), 2 * i * sizeof(int)));
    }
    return expected;
}

static unsigned char *read_pieces(cudaStream_t stream, uint64_t nanoseconds)
{
    const cuonce_guard scope(&scattered, stream);
    OK(scope.status());
    return start_read(&pieces_reader, stream, nanoseconds);
}

/* Each batch waits behind a kernel that reads the last, while the host moves on. */
static void check_batches(cudaStream_t stream, cudaStream_t other)
{
    pieces expected[4];
    const unsigned char *out[4];
    for (int round = 0; round < 4; round++) {
        expected[round] = write_pieces(100 * round + 1);
        out[round] = read_pieces(round == 2 ? other : stream, round == 0 ? LONG_RUN / 8 : 100000);
    }
    CUDA(cudaDeviceSynchronize());
    for (int round = 0; round < 4; round++)
        CHECK(got(out[round], &expected[round], sizeof(pieces), stream));
}

static void batched()
{
    OK(cuonce_ensure(&scattered));
    check_batches(new_stream(), new_stream());
    if (standin_calls && has_cuda(12080))
        CHECK(standin_calls("cuMemcpyBatchAsync") == 4);
    check_batches(cudaStreamPerThread, new_stream());
    const pieces expected = write_pieces(7);
    OK(cuonce_ensure(&scattered));
    CHECK(reads(&pieces_reader, &expected));
}

/* CUDA refuses a batch there. */
static void on_the_legacy_stream()
{
    OK(cuonce_ensure(&scattered));
    check_batches(nullptr, cudaStreamLegacy);
}

static void beside_a_capture()
{
    static pieces expected;
    cudaStream_t stream;
    OK(cuonce_ensure(&scattered));
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    join(spawn([] {
        expected = write_pieces(1);
        OK(cuonce_ensure(&scattered));
    }));
    CUDA(cudaGraphExecDestroy(finish_capture(stream, 0)));
    CHECK(reads(&pieces_reader, &expected));
}

static void failed_batch()
{
    need_cuda(12080, "batches");
    cudaStream_t stream = new_stream();
    OK(cuonce_ensure(&scattered));
    const pieces expected = write_pieces(1);
    standin_fail("cuMemcpyBatchAsync", 1, cudaErrorMemoryAllocation);
    const unsigned char *const out = read_pieces(stream, 0);
    CHECK(standin_failed() && got(out, &expected, sizeof expected, stream));
}

static const scenario scenarios[] = {
    {"constants that touch are sent as one copy", BOTH, joined},
    {"no copy covers another variable, or padding", BOTH, not_across_a_gap},
    {"many copies are one batch, in the order of their scopes", BOTH, batched},
    {"many copies arrive on the legacy stream too", BOTH, on_the_legacy_stream},
    {"a batch leaves another thread's capture intact", BOTH, beside_a_capture},
    {"a batch that CUDA refuses is sent as single copies", STANDIN, failed_batch},
};
SCENARIO_MAIN(scenarios)
