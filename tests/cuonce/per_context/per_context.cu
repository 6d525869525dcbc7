/* CUONCE_BIND_PER_CONTEXT. Driver-made contexts stand for GPUs where there is only one. */
#include "tests/cuonce/fixture/gain.h"

struct share {
    int first, last;
};

__constant__ share work;
__device__ int ticket, blank;
PROBE(work)
PROBE(ticket)
PROBE(blank)
static const readable work_reader = READABLE(work), ticket_reader = READABLE(ticket),
                      blank_reader = READABLE(blank);

static int fills, released_alive, released_dead, last_released, fill_result, step = 10;
static CUcontext filled_in;

static int fill_work(void *value, size_t size, void *arg)
{
    CHECK(size == sizeof(share));
    const int first = *static_cast<int *>(arg) * (fills + 1);
    *static_cast<share *>(value) = {first, first + 9};
    filled_in = current_context();
    fills += fill_result == 0;
    return fill_result;
}

static void release_work(void *value, int context_alive, void *arg)
{
    CHECK(arg == &step);
    last_released = static_cast<share *>(value)->first;
    (context_alive ? released_alive : released_dead)++;
}

static int fill_ticket(void *value, size_t, void *)
{
    static int issued;
    *static_cast<int *>(value) = ++issued;
    return 0;
}

CUONCE_DEFINE_GROUP(miner);
CUONCE_BIND_PER_CONTEXT(miner, work, fill_work, release_work, &step);
CUONCE_BIND_PER_CONTEXT(miner, blank, nullptr, nullptr, nullptr);
CUONCE_DEFINE_SCOPED_GROUP(tickets);
CUONCE_BIND_PER_CONTEXT(tickets, ticket, fill_ticket, nullptr, nullptr);

static bool works_on(int first, int last)
{
    const share expected = {first, last};
    share back;
    OK(cuonce_ensure(&miner));
    OK(CUONCE_GET(work, &back));
    return reads(&work_reader, &expected) && back.first == first && CUONCE_VALUE(work).last == last;
}

static void check_two(void (*enter)(int which))
{
    const share own = {1, 2};
    const int three = 3, zero = 0;
    for (int turn = 0; turn < 4; turn++) {
        enter(turn % 2);
        CHECK(turn % 2 ? works_on(20, 29) : works_on(10, 19));
        CHECK((turn >= 2 || filled_in == current_context()) && reads(&blank_reader, &zero));
    }
    OK(CUONCE_SET(work, &own));
    CHECK(reads(&work_reader, &own));
    enter(0);
    CHECK(works_on(10, 19));
    OK(CUONCE_WRITE(work, &three, sizeof three, offsetof(share, last)));
    const share written = {10, 3};
    CHECK(reads(&work_reader, &written) && works_on(10, 3));
    enter(1);
    CHECK(works_on(1, 2) && fills == 2);
}

static void each_context()
{
    check_two([](int which) {
        static CUcontext contexts[2] = {create_context(), create_context()};
        make_current(contexts[which]);
    });
}

static void each_device()
{
    check_two([](int which) { CUDA(cudaSetDevice(which)); });
}

static void before_the_fill()
{
    const share own = {1, 2};
    const int three = 3;
    GIVES(CUONCE_MISUSE, CUONCE_WRITE(work, &three, sizeof three, sizeof own - 1));
    CHECK(!primary_is_active());
    OK(CUONCE_WRITE(work, &three, sizeof three, offsetof(share, last)));
    fill_result = 4;
    GIVES(CUONCE_FILL_FAILED, cuonce_ensure(&miner)), SAYS("'work'"), SAYS("returned 4");
    fill_result = 0;
    CHECK(works_on(10, 3));
    create_context();
    OK(CUONCE_SET(work, &own));
    CHECK(works_on(1, 2) && fills == 1);
}

static void after_a_reset()
{
    CHECK(works_on(10, 19));
    CUDA(cudaDeviceReset());
    CHECK(works_on(20, 29) && released_dead == 1 && released_alive == 0 && last_released == 10);
}

static void together()
{
    in_threads(16, [](int) { CHECK(works_on(10, 19)); });
    CHECK(fills == 1 && cuonce_upload_count(&miner) == 1);
}

static void in_a_capture()
{
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cuonce_ensure(&miner));
    CUDA(cudaGraphExecDestroy(finish_capture(stream, 0)));
    CHECK(works_on(10, 19));
}

static bool scope_reads_ticket(int expected)
{
    const cuonce_guard scope(&tickets, nullptr);
    OK(scope.status());
    return got_gain(start_read(&ticket_reader, nullptr, 0), expected, nullptr);
}

static void in_scopes()
{
    const int eight = 8, nine = 9;
    CHECK(scope_reads_ticket(1));
    CUcontext primary = current_context(), own = create_context();
    {
        const cuonce_guard scope(&tickets, nullptr, {CUONCE_WITH(ticket, &nine, sizeof nine)});
        OK(scope.status());
        OK(CUONCE_SET(ticket, &eight));
        CHECK(got_gain(start_read(&ticket_reader, nullptr, 0), 9, nullptr));
    }
    make_current(primary);
    CHECK(scope_reads_ticket(1));
    make_current(own);
    CHECK(scope_reads_ticket(8));
}

static void set_as_first_call()
{
    const share own = {1, 2};
    OK(CUONCE_SET(work, &own));
    CHECK(primary_is_active() && works_on(1, 2) && fills == 0);
}

static void set_makes_a_context()
{
    const int three = 3;
    set_as_first_call();
    join(spawn(set_as_first_call));
    CUDA(cudaDeviceReset());
    CUDA(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    set_as_first_call();
    CUDA(cudaDeviceReset());
    set_as_first_call();
    CUDA(cudaDeviceReset());
    OK(CUONCE_WRITE(work, &three, sizeof three, offsetof(share, last)));
    CHECK(works_on(10, 3));
}

static const scenario scenarios[] = {
    {"each context has its own value, which its sets and writes change", BOTH, each_context},
    {"each device has its own value, which its sets and writes change", STANDIN | TWO_GPUS,
     each_device},
    {"a write is kept until that context's fill succeeds, and a set replaces it", BOTH,
     before_the_fill},
    {"a reset brings a new value, and releases the old", BOTH, after_a_reset},
    {"16 threads share one per-context fill", BOTH, together},
    {"a per-context constant's first use leaves a capture intact", BOTH, in_a_capture},
    {"puts and sets in a scoped group stay in their context", BOTH, in_scopes},
    {"a per-context set or write makes a context where there is none", BOTH, set_makes_a_context},
};
SCENARIO_MAIN(scenarios)
