/* A variable that is bound with a null fill keeps the bytes that it has. */
#include "tests/cuonce/fixture/code.h"
#include "tests/cuonce/fixture/gain.h"

#include <initializer_list>

using quad = int[4];

__constant__ quad limits = {1, 2, 3, 4}, taps = {5, 6, 7, 8}, ranks = {9, 10, 11, 12};
PROBE(limits)
PROBE(taps)
PROBE(ranks)
static const readable limits_reader = READABLE(limits), taps_reader = READABLE(taps),
                      ranks_reader = READABLE(ranks);

CUONCE_DEFINE_GROUP(bounds);
CUONCE_BIND(bounds, limits, nullptr, nullptr);
CUONCE_DEFINE_SCOPED_GROUP(filter);
CUONCE_BIND(filter, taps, nullptr, nullptr);
CUONCE_DEFINE_GROUP(layout);
CUONCE_BIND_PER_CONTEXT(layout, ranks, nullptr, nullptr, nullptr);

static const int twenty = 20;

/* The stand-in cannot read the initialisers above. */
__attribute__((constructor)) static void initialise()
{
    const quad values[] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}};
    if (!standin_initialise)
        return;
    standin_initialise(limits, values[0], sizeof limits);
    standin_initialise(taps, values[1], sizeof taps);
    standin_initialise(ranks, values[2], sizeof ranks);
}

static bool reads(const readable &what, const quad &expected)
{
    return got(start_read(&what, nullptr, 0), expected, sizeof expected, nullptr);
}

static bool hook_gives(const quad &expected)
{
    OK(cuonce_ensure(&bounds));
    return reads(limits_reader, expected);
}

static bool scope_gives(const quad &expected)
{
    const cuonce_guard scope(&filter, nullptr);
    OK(scope.status());
    return reads(taps_reader, expected);
}

static bool get_gives(const quad &expected)
{
    quad value;
    OK(CUONCE_GET(limits, &value));
    return memcmp(value, expected, sizeof value) == 0;
}

static void copy_by_hand(const quad &symbol, int first)
{
    CUDA(cudaMemcpyToSymbol(symbol, &first, sizeof first));
    CUDA(cudaDeviceSynchronize());
}

static void initialiser_stays()
{
    CHECK(hook_gives({1, 2, 3, 4}) && scope_gives({5, 6, 7, 8}));
    OK(cuonce_ensure(&layout));
    CHECK(reads(ranks_reader, {9, 10, 11, 12}));
    OK(cuonce_verify(&bounds));
    OK(cuonce_verify(&filter));
    CHECK(!standin_calls || standin_sent().fills == 0);
}

static void earlier_copy_stays()
{
    copy_by_hand(limits, 30);
    copy_by_hand(taps, 31);
    CHECK(hook_gives({30, 2, 3, 4}) && scope_gives({31, 6, 7, 8}) && get_gives({30, 2, 3, 4}));
}

static void get_reads_once()
{
    CHECK(get_gives({1, 2, 3, 4}) && CUONCE_VALUE(taps)[3] == 8 && CUONCE_VALUE(ranks)[0] == 9);
    copy_by_hand(limits, 30);
    CHECK(get_gives({1, 2, 3, 4}));
}

static void writes_lie_over()
{
    OK(CUONCE_WRITE(limits, &twenty, sizeof twenty, 4));
    OK(CUONCE_WRITE(taps, &twenty, sizeof twenty, 4));
    OK(CUONCE_WRITE(ranks, &twenty, sizeof twenty, 4));
    CHECK(hook_gives({1, 20, 3, 4}) && get_gives({1, 20, 3, 4}) && scope_gives({5, 20, 7, 8}));
    OK(cuonce_ensure(&layout));
    CHECK(reads(ranks_reader, {9, 20, 11, 12}) && CUONCE_VALUE(ranks)[2] == 11);
    OK(CUONCE_WRITE(limits, &twenty, sizeof twenty, 12));
    CHECK(hook_gives({1, 20, 3, 20}) && get_gives({1, 20, 3, 20}));
    CUDA(cudaDeviceReset());
    CHECK(hook_gives({1, 20, 3, 20}) && scope_gives({5, 20, 7, 8}));
}

/* The get has read the old first word, which must not go back over the new one. */
static void only_sets_are_sent()
{
    CHECK(get_gives({1, 2, 3, 4}));
    copy_by_hand(limits, 30);
    OK(CUONCE_WRITE(limits, &twenty, sizeof twenty, 4));
    CHECK(hook_gives({30, 20, 3, 4}));
}

static void put_and_undo(int first)
{
    {
        const cuonce_guard scope(&filter, nullptr, {CUONCE_WITH(taps, &twenty, sizeof twenty)});
        OK(scope.status());
        CHECK(reads(taps_reader, {20, 6, 7, 8}));
    }
    CHECK(scope_gives({first, 6, 7, 8}));
}

static void puts_are_undone()
{
    put_and_undo(5);
}

static void each_context()
{
    copy_by_hand(limits, 30);
    copy_by_hand(taps, 31);
    CHECK(get_gives({30, 2, 3, 4}));
    put_and_undo(31);
    CUcontext primary = current_context();
    create_context();
    CHECK(hook_gives({1, 2, 3, 4}) && get_gives({1, 2, 3, 4}));
    put_and_undo(5);
    make_current(primary);
    CHECK(hook_gives({30, 2, 3, 4}) && get_gives({30, 2, 3, 4}));
    put_and_undo(31);
}

static void attached_code()
{
    const quad expected_limits = {1, 20, 3, 4}, expected_taps = {5, 6, 7, 8};
    const code compiled = load_code(LIBRARY, "limits:16 taps:16");
    OK(CUONCE_WRITE(limits, &twenty, sizeof twenty, 4));
    CHECK(hook_gives(expected_limits));
    for (cuonce_group *const group : {&bounds, &filter}) {
        OK(attach(group, &compiled));
        OK(cuonce_ensure(group));
    }
    CHECK(code_reads(&compiled, "limits", expected_limits, nullptr));
    CHECK(code_reads(&compiled, "taps", expected_taps, nullptr));
}

static void in_a_capture()
{
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(get_gives({1, 2, 3, 4}));
    OK(cuonce_ensure(&filter));
    CUDA(cudaGraphExecDestroy(finish_capture(stream, 0)));
    put_and_undo(5);
}

static void no_device()
{
    quad value = {-1};
    OK(cuonce_prepare(&bounds));
    OK(CUONCE_WRITE(limits, &twenty, sizeof twenty, 0));
    GIVES(CUONCE_NO_DEVICE, CUONCE_GET(limits, &value)), SAYS("'limits'");
    CHECK(value[0] == -1);
    OK(CUONCE_SET(limits, &value));
    CHECK(get_gives({-1, 0, 0, 0}));
}

static const scenario scenarios[] = {
    {"a null fill keeps the variable's initialiser", BOTH, initialiser_stays},
    {"a null fill keeps what cudaMemcpyToSymbol copied before first use", BOTH, earlier_copy_stays},
    {"with a null fill, a get reads the variable's bytes, once", BOTH, get_reads_once},
    {"with a null fill, writes lie over the variable's bytes, also after a reset", BOTH,
     writes_lie_over},
    {"with a null fill, only the bytes that were set are sent", BOTH, only_sets_are_sent},
    {"with a null fill, undoing a put restores the variable's bytes", BOTH, puts_are_undone},
    {"with a null fill, each context keeps bytes of its own", BOTH, each_context},
    {"with a null fill, attached code gets the variable's bytes", BOTH, attached_code},
    {"reading a variable's own bytes leaves a capture intact", BOTH, in_a_capture},
    {"with a null fill and no device, a get fails until the whole value is set", HOST, no_device},
};
SCENARIO_MAIN(scenarios)
