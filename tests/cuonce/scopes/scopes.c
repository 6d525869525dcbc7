/* Scoped groups. */
#include "per_thread.h"
#include "tests/cuonce/fixture/gain.h"

#include <stdlib.h>
#include <string.h>

static int inside, resume, finished;

static void side_by_side(void)
{
    warm_up();
    cudaStream_t slow = new_stream(), quick = new_stream();
    OK(CUONCE_SET(gain, &(int){8}));
    read_in_scope(slow, LONG_RUN);
    CHECK(got_gain(read_in_scope(quick, 0), 8, quick) &&
          cudaStreamQuery(slow) == cudaErrorNotReady);
    CHECK(cuonce_upload_count(&scoped) == 2);
}

static void ordered_on_the_gpu(void)
{
    warm_up();
    cudaStream_t first = new_stream(), second = new_stream(), third = new_stream(),
                 bystander = new_stream();
    read_in_scope(third, 0);
    start_read(&file_a.weights, bystander, 2 * LONG_RUN);
    const unsigned char *const before = read_in_scope(first, LONG_RUN / 2);
    OK(CUONCE_SET(gain, &(int){8}));
    const unsigned char *const after = read_in_scope(second, 0), *const later =
                                                                     read_in_scope(third, 0);
    CHECK(cudaStreamQuery(first) == cudaErrorNotReady);
    CHECK(got_gain(later, 8, third) && got_gain(after, 8, second) && got_gain(before, 7, first));
    CHECK(cudaStreamQuery(bystander) == cudaErrorNotReady);
}

static void hook_waits_for_scopes(void)
{
    warm_up();
    cudaStream_t stream = new_stream(), bystander = new_stream();
    start_read(&file_a.weights, bystander, 2 * LONG_RUN);
    const unsigned char *const out = read_with(9, stream, LONG_RUN / 8);
    OK(cuonce_ensure(&scoped));
    CHECK(all_read_gain(7) && got_gain(out, 9, stream));

    /* A scope has sent the change already, and the hook must still see it arrive. */
    read_in_scope(stream, LONG_RUN / 8);
    OK(CUONCE_SET(gain, &(int){8}));
    read_in_scope(stream, 0);
    OK(cuonce_ensure(&scoped));
    CHECK(all_read_gain(8) && cudaStreamQuery(bystander) == cudaErrorNotReady);
}

static void puts_are_undone(void)
{
    cuonce_scope scope;
    cudaStream_t stream = new_stream();
    struct params *const own = malloc(sizeof *own);
    CHECK(own);
    *own = (struct params){{10, 20, 30}};
    OK(cuonce_begin_exclusive(&scope, &scoped, stream));
    OK(CUONCE_PUT(&scope, params, own, 2 * sizeof(int)));
    OK(CUONCE_PUT(&scope, gain, &own->word[2], sizeof(int)));
    OK(CUONCE_PUT(&scope, gain, NULL, 0));
    const uint64_t uploads = cuonce_upload_count(&scoped);
    OK(CUONCE_PUT(&scope, params, own, sizeof(int)));
    CHECK(cuonce_upload_count(&scoped) == uploads + 1);
    memset(own, 0, sizeof *own);
    free(own);
    CHECK(got(start_read(&file_b.params, stream, 0), &(struct params){{10, 20, 3}},
              sizeof(struct params), stream));
    CHECK(got_gain(start_read(&file_c.gain, stream, 0), 30, stream) && CUONCE_VALUE(gain) == 7);
    OK(cuonce_end(&scope));

    OK(cuonce_begin_with(&scope, &scoped, stream,
                         &(cuonce_put)CUONCE_WITH(params, &(int){11}, sizeof(int)), 1));
    CHECK(got(start_read(&file_b.params, stream, 0), &(struct params){{11, 2, 3}},
              sizeof(struct params), stream));
    CHECK(got_gain(start_read(&file_c.gain, stream, 0), 7, stream));
    OK(cuonce_end(&scope));

    OK(cuonce_begin_exclusive(&scope, &scoped, stream));
    CHECK(got(start_read(&file_a.params, stream, 0), &CUONCE_VALUE(params), sizeof(struct params),
              stream));
    OK(cuonce_end(&scope));
}

enum { READS = 200, READERS = 4 };
static int readers_left = READERS;

static void set_or_read(int index)
{
    struct params value;
    if (index == READERS) {
        for (int round = 0; __atomic_load_n(&readers_left, __ATOMIC_RELAXED) > 0; round++) {
            memset(&value, round % 200, sizeof value);
            OK(CUONCE_SET(params, &value));
        }
        return;
    }
    cudaStream_t stream = new_stream();
    unsigned char *const out = new_buffer(2 * sizeof value * READS);
    for (size_t i = 0; i < READS; i++) {
        cuonce_scope scope;
        OK(cuonce_begin(&scope, &scoped, stream));
        launch_read(&file_a.params, out + 2 * i * sizeof value, stream, 20000);
        launch_read(&file_b.params, out + (2 * i + 1) * sizeof value, stream, 0);
        OK(cuonce_end(&scope));
    }
    __atomic_sub_fetch(&readers_left, 1, __ATOMIC_RELAXED);
    for (size_t i = 0; i < READS; i++) {
        unsigned char bytes[2 * sizeof value];
        fetch(bytes, out + i * sizeof bytes, sizeof bytes, stream);
        CHECK(bytes[0] != PROBE_CHANGED && memcmp(bytes, bytes + 1, sizeof bytes - 1) == 0);
    }
}

static void never_torn(void)
{
    OK(CUONCE_SET(params, &(struct params){{0}}));
    in_threads(READERS + 1, set_or_read);
}

enum { CROWD = 8 };
static int has_joined[CROWD];

/* The readers' scopes overlap, so there is never a moment with none open. */
static void crowd_or_change(int index)
{
    cudaStream_t stream = new_stream();
    cuonce_scope scope;
    if (index == 0) {
        for (int other = 1; other < CROWD; other++)
            await_flag(&has_joined[other]);
        CHECK(got_gain(read_with(9, stream, 0), 9, stream));
        OK(CUONCE_SET(gain, &(int){8}));
        CHECK(got_gain(read_in_scope(stream, 0), 8, stream));
        raise_flag(&finished);
    }
    while (!flag_is_up(&finished)) {
        OK(index == 1 ? cuonce_begin_exclusive(&scope, &scoped, stream)
                      : cuonce_begin(&scope, &scoped, stream));
        raise_flag(&has_joined[index]);
        if (index > 1)
            linger();
        OK(cuonce_end(&scope));
    }
}

static void no_starvation(void)
{
    in_threads(CROWD, crowd_or_change);
}

static void write_then_finish(void)
{
    cudaStream_t stream = new_stream();
    CHECK(got_gain(read_with(9, stream, 0), 9, stream));
    raise_flag(&finished);
}

static void nested_readers(void)
{
    cuonce_scope outer, inner;
    cudaStream_t stream = new_stream(), other = new_stream();
    warm_up();
    OK(cuonce_begin(&outer, &scoped, stream));
    struct task writer;
    start_task(&writer, write_then_finish);
    CHECK(is_blocked(&writer));
    OK(CUONCE_SET(gain, &(int){8}));
    OK(cuonce_ensure(&scoped));
    OK(cuonce_begin(&inner, &scoped, other));
    OK(cuonce_end(&outer));
    CHECK(is_blocked(&writer));
    const unsigned char *const out = start_read(&file_a.gain, other, LONG_RUN / 8);
    CHECK(!flag_is_up(&finished));
    OK(cuonce_end(&inner));
    join(writer.thread);
    CHECK(got_gain(out, 7, other));
}

/* They end in the order in which they began, and the last one still holds the first's values. */
static void deep_nesting(void)
{
    enum { DEPTH = 12 };
    cuonce_scope scopes[DEPTH];
    cudaStream_t stream = new_stream();
    for (int depth = 0; depth < DEPTH; depth++) {
        OK(cuonce_begin(&scopes[depth], &scoped, stream));
        OK(CUONCE_SET(gain, &depth));
    }
    for (int depth = 0; depth < DEPTH; depth++) {
        CHECK(got_gain(start_read(&file_a.gain, stream, 0), 7, stream));
        OK(cuonce_end(&scopes[depth]));
    }
    CHECK(got_gain(read_in_scope(stream, 0), DEPTH - 1, stream));
}

static void long_list(void)
{
    enum { PUTS = 40 };
    const int nine = 9;
    cuonce_scope scope;
    cuonce_put puts[PUTS];
    for (size_t i = 0; i < PUTS; i++)
        puts[i] = (cuonce_put)CUONCE_WITH(gain, &nine, i == PUTS - 1 ? sizeof nine : 0);
    OK(cuonce_begin_with(&scope, &scoped, NULL, puts, PUTS));
    CHECK(got_gain(start_read(&file_a.gain, NULL, 0), 9, NULL));
    OK(cuonce_end(&scope));
    GIVES(CUONCE_MISUSE, cuonce_begin_with(&scope, &scoped, NULL, puts, SIZE_MAX)), SAYS("no list");
}

CUONCE_DEFINE_SCOPED_GROUP(second);
static int refusals;

static void nest_crosswise(int index)
{
    cuonce_scope outer, inner;
    OK(index ? cuonce_begin(&outer, &second, NULL) : cuonce_begin_exclusive(&outer, &scoped, NULL));
    raise_flag(index ? &inside : &resume);
    await_flag(index ? &resume : &inside);
    const cuonce_status status = cuonce_begin_exclusive(&inner, index ? &scoped : &second, NULL);
    if (status == CUONCE_OK) {
        OK(cuonce_end(&inner));
    } else {
        GIVES(CUONCE_MISUSE, status), SAYS("deadlock");
        refusals++;
    }
    OK(cuonce_end(&outer));
}

static void crosswise(void)
{
    in_threads(2, nest_crosswise);
    CHECK(refusals == 1);
}

static cuonce_scope foreign_scope;

static void end_foreign_scope(void)
{
    GIVES(CUONCE_MISUSE, cuonce_end(&foreign_scope)), SAYS("thread");
}

static void misuse(void)
{
    cuonce_scope inner, *const scope = &foreign_scope;
    const int two[2] = {1, 2};
    const cuonce_put twice[] = {CUONCE_WITH(gain, two, sizeof(int)),
                                CUONCE_WITH(gain, two, sizeof(int))};
    OK(cuonce_begin(scope, &scoped, NULL));
    GIVES(CUONCE_MISUSE, CUONCE_PUT(scope, gain, two, sizeof(int))), SAYS("exclusive");
    GIVES(CUONCE_MISUSE, cuonce_begin_exclusive(&inner, &scoped, NULL)), SAYS("deadlock");
    GIVES(CUONCE_MISUSE, cuonce_begin(scope, &second, NULL)), SAYS("still open");
    join(spawn(end_foreign_scope));
    OK(cuonce_end(scope));
    GIVES(CUONCE_MISUSE, cuonce_end(scope));
    GIVES(CUONCE_MISUSE, CUONCE_PUT(scope, gain, two, sizeof(int)));

    OK(cuonce_begin_exclusive(scope, &scoped, NULL));
    GIVES(CUONCE_MISUSE, cuonce_begin(&inner, &scoped, NULL));
    GIVES(CUONCE_MISUSE, cuonce_ensure(&scoped));
    GIVES(CUONCE_MISUSE, CUONCE_PUT(scope, gain, two, sizeof two)), SAYS("8 bytes, but it has 4");
    GIVES(CUONCE_MISUSE, CUONCE_PUT(scope, gain, NULL, 1));
    GIVES(CUONCE_MISUSE, CUONCE_PUT(scope, weights, two, 1)), SAYS("group 'plain'");
    GIVES(CUONCE_MISUSE, cuonce_put_at(scope, NULL, two, 1, 0));
    OK(cuonce_end(scope));

    GIVES(CUONCE_MISUSE, cuonce_begin_with(scope, &scoped, NULL, twice, 2)), SAYS("twice");
    GIVES(CUONCE_MISUSE, cuonce_begin_with(scope, &scoped, NULL, NULL, 1));
    cudaStream_t stream = new_stream();
    CHECK(got_gain(read_in_scope(stream, 0), 7, stream));
    create_context();
    GIVES(CUONCE_MISUSE, cuonce_begin(scope, &scoped, stream)), SAYS("another context");
}

static void short_lived_streams(void)
{
    warm_up();
    cudaStream_t stream = new_stream(), last = new_stream();
    const unsigned char *const out = read_in_scope(stream, LONG_RUN / 4);
    CUDA(cudaStreamDestroy(stream));
    const long objects = standin_calls ? standin_live_objects() : 0;
    for (int i = 0; i < 1000; i++) {
        cuonce_scope scope;
        stream = new_stream();
        OK(cuonce_begin(&scope, &scoped, stream));
        OK(cuonce_end(&scope));
        CUDA(cudaStreamDestroy(stream));
    }
    CHECK(!standin_calls || standin_live_objects() <= objects + 256);
    CHECK(got_gain(read_with(9, last, 0), 9, last));
    CUDA(cudaDeviceSynchronize());
    CHECK(got_gain(out, 7, last));
}

static void captures(void)
{
    cuonce_scope scope;
    cudaStream_t stream = new_stream();
    unsigned char *const out = new_buffer(sizeof(int));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    GIVES(CUONCE_CAPTURING, cuonce_begin_exclusive(&scope, &scoped, stream));
    OK(cuonce_begin(&scope, &scoped, stream));
    launch_read(&file_a.gain, out, stream, 0);
    OK(cuonce_end(&scope));
    cudaGraphExec_t graph = finish_capture(stream, 1);

    OK(cuonce_begin_exclusive(&scope, &scoped, stream));
    OK(CUONCE_PUT(&scope, gain, &(int){9}, sizeof(int)));
    CUDA(cudaGraphLaunch(graph, stream));
    CHECK(got_gain(out, 9, stream));
    const unsigned char *const unfenced = start_read(&file_a.gain, stream, LONG_RUN / 8);
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    GIVES(CUONCE_CAPTURING, CUONCE_PUT(&scope, gain, &(int){10}, sizeof(int)));
    GIVES(CUONCE_CAPTURING, cuonce_end(&scope));
    CUDA(cudaGraphExecDestroy(finish_capture(stream, 0)));
    CUDA(cudaGraphExecDestroy(graph));
    cudaStream_t other = new_stream();
    CHECK(got_gain(read_in_scope(other, 0), 7, other) && got_gain(unfenced, 9, stream));
}

static void change_values(void)
{
    cuonce_scope scope;
    cudaStream_t stream;
    CUDA(cudaSetDevice(0));
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(cuonce_begin_exclusive(&scope, &scoped, stream));
    OK(CUONCE_PUT(&scope, gain, &(int){9}, sizeof(int)));
    OK(cuonce_end(&scope));
    OK(cuonce_ensure(&scoped));
}

static void beside_a_capture(void)
{
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    join(spawn(change_values));
    CUDA(cudaGraphExecDestroy(finish_capture(stream, 0)));
}

/* On the legacy stream the scope would fail: it cannot be used beside a blocking stream's capture.
 */
static void per_thread_stream(void)
{
    cuonce_scope scope;
    cudaStream_t stream;
    warm_up();
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    GIVES(CUONCE_CAPTURING, cuonce_begin(&scope, &scoped, NULL));
    OK(begin_on_default_stream(&scope));
    const unsigned char *const out = start_read(&file_a.gain, cudaStreamPerThread, LONG_RUN / 8);
    OK(cuonce_end(&scope));
    CUDA(cudaGraphExecDestroy(finish_capture(stream, 0)));
    write_then_finish();
    CHECK(got_gain(out, 7, cudaStreamPerThread));
}

static void green_streams(void)
{
    warm_up();
    CUcontext primary = current_context();
    cudaStream_t stream = new_stream();
    CUgreenCtx green = create_green_context();
    cudaStream_t in_green = new_stream();
    const unsigned char *const out = read_with(9, in_green, LONG_RUN / 8);
    make_current(primary);
    CHECK(got_gain(read_in_scope(stream, 0), 7, stream) && got_gain(out, 9, in_green));
    cuonce_scope scope;
    OK(cuonce_begin(&scope, &scoped, in_green));
    OK(cuonce_end(&scope));
    CUDA(cudaStreamDestroy(in_green));
    destroy_green_context(green);
    make_current(primary);
    CHECK(got_gain(read_with(10, stream, 0), 10, stream));
}

static void context_changes_inside(void)
{
    cuonce_scope scope;
    OK(cuonce_begin_exclusive(&scope, &scoped, NULL));
    CUcontext primary = current_context(), own = create_context();
    OK(CUONCE_PUT(&scope, gain, &(int){9}, sizeof(int)));
    make_current(primary);
    const unsigned char *const out = start_read(&file_a.gain, NULL, LONG_RUN / 8);
    make_current(own);
    OK(cuonce_end(&scope));
    CHECK(current_context() == own);
    make_current(primary);
    OK(cuonce_ensure(&scoped));
    CHECK(got_gain(out, 9, NULL));

    OK(cuonce_begin(&scope, &scoped, NULL));
    CUDA(cudaDeviceReset());
    OK(cuonce_ensure(&scoped));
    GIVES(CUONCE_MISUSE, cuonce_end(&scope)), SAYS("reset");
    CHECK(got_gain(read_with(9, NULL, 0), 9, NULL));
}

static void overlapping(void)
{
    cuonce_scope scopes[2];
    cudaStream_t streams[] = {new_stream(), new_stream()};
    OK(cuonce_begin(&scopes[0], &scoped, streams[0]));
    for (int i = 1; i <= 4; i++) {
        OK(cuonce_begin(&scopes[i % 2], &scoped, streams[i % 2]));
        OK(cuonce_end(&scopes[1 - i % 2]));
    }
    OK(CUONCE_SET(gain, &(int){8}));
    OK(cuonce_begin(&scopes[1], &scoped, streams[1])); /* nested in one that began before the set */
    OK(cuonce_end(&scopes[0]));
    GIVES(CUONCE_MISUSE, cuonce_begin(&scopes[0], &scoped, streams[0])), SAYS("'scoped'");
    CHECK(got_gain(start_read(&file_a.gain, streams[1], 0), 7, streams[1]));
    OK(cuonce_end(&scopes[1]));
    CHECK(got_gain(read_in_scope(streams[0], 0), 8, streams[0]));
}

static void equal_bytes(void)
{
    for (int round = 0; round < 2; round++) {
        CHECK(got_gain(read_with(9, NULL, 0), 9, NULL));
        CUDA(cudaMemcpyToSymbol(file_a.gain.symbol, &round, sizeof round, 0,
                                cudaMemcpyHostToDevice));
    }
    for (int round = 0; round < 2; round++) {
        OK(CUONCE_SET(gain, &(int){7}));
        CHECK(got_gain(read_in_scope(NULL, 0), 7, NULL));
        CUDA(cudaMemcpyToSymbol(file_a.gain.symbol, &round, sizeof round, 0,
                                cudaMemcpyHostToDevice));
    }
}

static struct task offender, innocent;
static bool has_intruded;

static void nest_wrongly(void)
{
    cuonce_scope outer, inner;
    OK(cuonce_begin(&outer, &scoped, NULL));
    pause_inside();
    GIVES(CUONCE_MISUSE, cuonce_begin_exclusive(&inner, &scoped, NULL)), SAYS("deadlock");
    OK(cuonce_end(&outer));
}

static void put_nine(void)
{
    empty_scope_with(9, NULL);
}

static void queue_both(void)
{
    has_intruded = true;
    start_task(&innocent, put_nine);
    sleeps_for(&innocent, 5);
    raise_flag(&may_resume);
    linger();
}

/* Both queue up during a third thread's begin, at each of its calls to CUDA in turn. */
static void offender_alone(void)
{
    long nth = 0;
    do {
        has_intruded = false;
        has_paused = may_resume = 0;
        cudaStream_t stream = new_stream();
        start_task(&offender, nest_wrongly);
        await_flag(&has_paused);
        standin_interrupt(++nth, queue_both);
        empty_scope(stream);
        standin_interrupt(0, NULL);
        raise_flag(&may_resume);
        join(offender.thread);
        if (has_intruded)
            join(innocent.thread);
    } while (has_intruded);
    CHECK(nth > 2);
}

static void offend_or_not(int index)
{
    cudaStream_t stream = new_stream();
    for (int round = 0; round < 300; round++) {
        cuonce_scope outer, inner;
        if (index > 0) {
            empty_scope_with(round, stream);
            empty_scope(stream);
            continue;
        }
        OK(cuonce_begin(&outer, &scoped, stream));
        GIVES(CUONCE_MISUSE, cuonce_begin_exclusive(&inner, &scoped, stream));
        OK(cuonce_end(&outer));
    }
}

static void offender_in_a_crowd(void)
{
    in_threads(4, offend_or_not);
}

static cudaStream_t shared_green_streams[2];

static void scopes_on_green_stream(int index)
{
    void *address;
    cudaStream_t stream = shared_green_streams[index];
    CUDA(cudaSetDevice(0));
    CUDA(cudaGetSymbolAddress(&address, file_a.gain.symbol));
    for (int value = 100 * index; value < 100 * index + 20; value++) {
        cuonce_scope scope;
        const cuonce_put put = CUONCE_WITH(gain, &value, sizeof value);
        OK(cuonce_begin_with(&scope, &scoped, stream, &put, 1));
        CHECK(got_gain(address, value, stream));
        OK(cuonce_end(&scope));
        empty_scope(stream);
    }
}

static uint64_t context_switches(void)
{
    return standin_calls ? standin_calls("cuCtxSetCurrent") + standin_calls("cuCtxPushCurrent") : 0;
}

/* CUDA lets a green context be current in one thread at a time. */
static void green_streams_in_threads(void)
{
    warm_up();
    CUcontext primary = current_context();
    CUgreenCtx green = create_green_context();
    shared_green_streams[0] = new_stream();
    make_current(primary);
    shared_green_streams[1] = new_green_stream(green);
    const uint64_t switches = context_switches();
    in_threads(2, scopes_on_green_stream);
    CHECK(context_switches() == switches);
}

static const struct scenario scenarios[] = {
    {"shared scopes run side by side, and send nothing again", BOTH, side_by_side},
    {"a change follows earlier scopes on the GPU, and the host does not wait", BOTH,
     ordered_on_the_gpu},
    {"the hook waits for earlier scopes alone", BOTH, hook_waits_for_scopes},
    {"puts may be partial, and the next scope undoes them", BOTH, puts_are_undone},
    {"sets beside running scopes never tear a value", BOTH, never_torn},
    {"a steady flow of scopes does not starve a change", BOTH, no_starvation},
    {"a shared scope nests in another, past a waiting writer", BOTH, nested_readers},
    {"of two threads that nest groups crosswise, one is refused", BOTH, crosswise},
    {"a thread may have many scopes open, and end them in any order", BOTH, deep_nesting},
    {"a list of puts may be long, and its empty ones do nothing", BOTH, long_list},
    {"each misuse of a scope returns a status", BOTH, misuse},
    {"streams may be destroyed after their scopes, and leave little behind", BOTH,
     short_lived_streams},
    {"a capture takes shared scopes and refuses puts, and a replay reads its scope's", BOTH,
     captures},
    {"a change leaves another thread's capture intact", BOTH, beside_a_capture},
    {"stream 0 follows the caller's default stream", BOTH, per_thread_stream},
    {"a green context's streams share their primary's order", BOTH, green_streams},
    {"the context may change, or be reset, inside a scope", BOTH, context_changes_inside},
    {"overlapping scopes are refused once they would hold a set back", BOTH, overlapping},
    {"a put or a set of the bytes that were last sent is sent again", BOTH, equal_bytes},
    {"a wrongly nested exclusive scope is refused, and a waiting thread's is not", STANDIN,
     offender_alone},
    {"one thread's wrong nesting fails no other thread's scopes", BOTH, offender_in_a_crowd},
    {"two threads use a green context's streams, and neither makes it current", BOTH,
     green_streams_in_threads},
};
SCENARIO_MAIN(scenarios)
