/* CUONCE_PER_FILE. Here, in a C file, it changes nothing: the calls below are the whole group's. */
#define CUONCE_PER_FILE
#include "tests/cuonce/fixture/gain.h"
#include "tests/cuonce/fixture/lazy.h"
#include "tests/cuonce/fixture/sweep.h"

static const unsigned zeros[3], changed[3] = {1, 2, 3};
static int inits;

static int count_init(void *arg)
{
    (void)arg;
    inits++;
    return 0;
}
CUONCE_ON_FIRST_USE(plain, count_init, NULL);

static bool modules_loaded(uint64_t count)
{
    return !standin_calls || standin_module_loads() == count;
}

/* A whole scope of `file`, or of the group if that is null, in which `reader` reads `gain`. It puts
   `own` unless that is 0. */
static unsigned char *read_in(const struct lazy_file *file, int own, const struct readable *reader,
                              cudaStream_t stream, uint64_t nanoseconds)
{
    cuonce_scope scope;
    const cuonce_put put = CUONCE_WITH(gain, &own, sizeof own);
    if (own)
        OK((file ? file->begin_with : cuonce_begin_with)(&scope, &scoped, stream, &put, 1));
    else
        OK((file ? file->begin : cuonce_begin)(&scope, &scoped, stream));
    unsigned char *const out = start_read(reader, stream, nanoseconds);
    OK(cuonce_end(&scope));
    return out;
}

static bool scope_reads(const struct lazy_file *file, int own, int expected)
{
    return got_gain(read_in(file, own, &file->copies.gain, NULL, 0), expected, NULL);
}

static void hook_loads_one_file(void)
{
    OK(lazy_a.ensure(&plain));
    CHECK(reads(&lazy_a.copies.weights, first_weights) && reads(&lazy_a.own, &(int){OWN_VALUE}));
    CHECK(reads(&lazy_a.copies.roots, CUONCE_VALUE(roots)) && modules_loaded(1));
    CHECK(reads(&lazy_b.copies.weights, zeros) && reads(&file_a.weights, zeros));
    OK(lazy_b.ensure(&plain));
    CHECK(reads(&lazy_b.copies.weights, first_weights) && reads(&lazy_b.own, &(int){OWN_VALUE}));
    CHECK(inits == 1 && counts().fills == 1 && modules_loaded(3));

    OK(lazy_a.ensure(&tables));
    OK(lazy_b.ensure(&tables));
    CHECK(reads(&lazy_a.copies.table, &CUONCE_VALUE(table)) && counts().made == 1);
    CHECK(reads(&lazy_b.copies.table, &CUONCE_VALUE(table)) && modules_loaded(3));
}

static const char early[] =
    "a per-file hook in a constructor is too early, runs no init, and may be repeated";

__attribute__((constructor)) static void call_early(void)
{
    cuonce_scope scope;
    if (!in_scenario(early))
        return;
    GIVES(CUONCE_TOO_EARLY, lazy_a.ensure(&plain)), SAYS("constructor");
    GIVES(CUONCE_TOO_EARLY, lazy_a.begin(&scope, &scoped, NULL)), SAYS("constructor");
    CHECK(inits == 0 && counts().fills == 0);
}

static void scopes_load_one_file(void)
{
    cuonce_scope scope;
    CHECK(scope_reads(&lazy_a, 9, 9) && scope_reads(&lazy_a, 0, 7));
    OK(lazy_a.begin_exclusive(&scope, &scoped, NULL));
    OK(CUONCE_PUT(&scope, gain, &(int){8}, sizeof(int)));
    CHECK(got_gain(start_read(&lazy_a.copies.gain, NULL, 0), 8, NULL));
    OK(cuonce_end(&scope));
    OK(lazy_a.use_guards());
    OK(CUONCE_SET(gain, &(int){6}));
    CHECK(scope_reads(&lazy_a, 0, 6) && modules_loaded(1));
    OK(lazy_b.use_guards());
    CHECK(modules_loaded(2) && reads(&lazy_b.copies.gain, &(int){6}));
    CHECK(reads(&file_a.gain, zeros));
}

static void check_whole_group(cuonce_status (*hook)(cuonce_group *))
{
    OK(lazy_a.ensure(&plain));
    OK(hook(&plain));
    CHECK(modules_loaded(5) && all_read_weights(first_weights));
    CHECK(reads(&lazy_b.copies.weights, first_weights) && reads(&lazy_b.own, &(int){OWN_VALUE}));
}

static void whole_from_c(void)
{
    check_whole_group(cuonce_ensure);
}

static void whole_from_caller(void)
{
    check_whole_group(lazy_a.ensure_from_caller);
}

static void whole_by_verify(void)
{
    check_whole_group(lazy_a.verify);
}

static void changes_go_to_one_file(void)
{
    OK(cuonce_ensure(&scoped));
    for (int own = 10; own < 14; own++) {
        const struct standin_traffic before = standin_sent();
        if (own % 2)
            OK(CUONCE_SET(gain, &own));
        CHECK(scope_reads(&lazy_a, own % 2 ? 0 : own, own));
        CHECK(standin_sent().copies == before.copies + 1);
        CHECK(standin_sent().copied_bytes == before.copied_bytes + sizeof own);
    }
}

static void check_ready(const struct lazy_file *file, cuonce_group *group)
{
    /* A thread's second call is the first to find that it has a context. */
    OK(file->ensure(group));
    OK(file->ensure(group));
    const uint64_t calls = standin_calls(NULL), ids = standin_calls("cuCtxGetId");
    OK(file->ensure(group));
    CHECK(standin_calls(NULL) == calls + 1 && standin_calls("cuCtxGetId") == ids + 1);
}

static uint64_t calls_of_a_ready_scope(const struct lazy_file *file)
{
    uint64_t calls = 0;
    for (int round = 0; round < 2; round++) {
        cuonce_scope scope;
        calls = standin_calls(NULL);
        OK((file ? file->begin : cuonce_begin)(&scope, &scoped, NULL));
        OK(cuonce_end(&scope));
    }
    return standin_calls(NULL) - calls;
}

static void nearly_free(void)
{
    check_ready(&lazy_a, &plain);
    check_ready(&lazy_b, &plain);
    OK(cuonce_ensure(&scoped));
    const uint64_t whole = calls_of_a_ready_scope(NULL);
    /* The other files are out of date from here on. */
    OK(CUONCE_SET(gain, &(int){8}));
    CHECK(calls_of_a_ready_scope(&lazy_a) == whole);
    check_ready(&lazy_a, &scoped);
}

static void plain_set(void)
{
    OK(lazy_a.ensure(&plain));
    OK(lazy_b.ensure(&plain));
    CUcontext primary = current_context(), own = create_context();
    OK(lazy_a.ensure(&plain));
    make_current(primary);
    OK(CUONCE_SET(weights, &changed));
    CHECK(reads(&lazy_a.copies.weights, changed) && reads(&lazy_b.copies.weights, changed));
    CHECK(modules_loaded(3));
    make_current(own);
    OK(lazy_b.ensure(&plain));
    CHECK(reads(&lazy_b.copies.weights, changed));
    OK(lazy_a.ensure(&plain));
    CHECK(reads(&lazy_a.copies.weights, changed));
}

static void scoped_set(void)
{
    CHECK(scope_reads(&lazy_a, 0, 7) && scope_reads(&lazy_b, 0, 7));
    OK(CUONCE_SET(gain, &(int){8}));
    CHECK(scope_reads(&lazy_a, 0, 8) && scope_reads(&lazy_b, 0, 8));

    /* The second file misses a value, and the next is the one that it has. */
    OK(CUONCE_SET(gain, &(int){9}));
    CHECK(scope_reads(&lazy_a, 0, 9));
    OK(CUONCE_SET(gain, &(int){8}));
    CHECK(scope_reads(&lazy_b, 0, 8) && scope_reads(&lazy_a, 0, 8));

    OK(CUONCE_SET(gain, &(int){10}));
    CHECK(scope_reads(&lazy_a, 0, 10));
    OK(lazy_b.ensure(&scoped));
    CHECK(reads(&lazy_b.copies.gain, &(int){10}));
}

/* Every sequence of three scopes, each of either file or of the group, with no put or one of two.
   Nothing waits for the GPU meanwhile. */
static void puts_stay_in_their_scope(void)
{
    enum { WAYS = 9, SEQUENCES = WAYS * WAYS * WAYS };
    const struct lazy_file *const files[] = {&lazy_a, &lazy_b, NULL};
    cudaStream_t streams[] = {new_stream(), new_stream(), new_stream()};
    CHECK(scope_reads(&lazy_a, 8, 8) && scope_reads(&lazy_b, 0, 7));
    for (int sequence = 0; sequence < SEQUENCES; sequence++) {
        const unsigned char *out[3];
        int own[3];
        for (int i = 0, rest = sequence; i < 3; i++, rest /= WAYS) {
            const struct lazy_file *const file = files[rest % 3];
            own[i] = rest / 3 % 3 ? 7 + rest / 3 % 3 : 0;
            out[i] = read_in(file, own[i], &(file ? file : files[i % 2])->copies.gain, streams[i],
                             i == 0 ? 100000 : 0);
        }
        for (int i = 3; i-- > 0;)
            CHECK(got_gain(out[i], own[i] ? own[i] : 7, streams[i]));
    }
}

static void put_eleven(void)
{
    CHECK(scope_reads(&lazy_b, 11, 11));
}

static void check_nesting(bool by_hook)
{
    cuonce_scope outer, inner;
    struct task writer;
    cudaStream_t stream = new_stream(), other = new_stream();
    OK(CUONCE_SET(gain, &(int){8}));
    OK(lazy_a.begin(&outer, &scoped, stream));
    OK(CUONCE_SET(gain, &(int){9}));
    start_task(&writer, put_eleven);
    CHECK(is_blocked(&writer));
    OK(by_hook ? lazy_b.ensure(&scoped) : lazy_b.begin(&inner, &scoped, other));
    CHECK(got_gain(start_read(&lazy_b.copies.gain, other, 0), 8, other));
    if (!by_hook)
        OK(cuonce_end(&inner));
    OK(by_hook ? cuonce_ensure(&scoped) : cuonce_begin(&inner, &scoped, other));
    CHECK(got_gain(start_read(&file_a.gain, other, 0), 8, other));
    if (!by_hook)
        OK(cuonce_end(&inner));
    CHECK(got_gain(start_read(&lazy_a.copies.gain, stream, 0), 8, stream));
    OK(cuonce_end(&outer));
    join(writer.thread);
    CHECK(scope_reads(&lazy_a, 0, 9) && got_gain(read_in_scope(NULL, 0), 9, NULL));
}

/* The other files are first empty, then out of date, and then hold a put that a kernel is reading.
 */
static void nest(bool by_hook)
{
    check_nesting(by_hook);
    CHECK(scope_reads(&lazy_b, 0, 9));
    check_nesting(by_hook);
    cudaStream_t slow = new_stream();
    const unsigned char *const out = read_in(&lazy_b, 12, &lazy_b.copies.gain, slow, LONG_RUN);
    check_nesting(by_hook);
    CHECK(got_gain(out, 12, slow));
}

static void nested_scope(void)
{
    nest(false);
}

static void nested_hook(void)
{
    nest(true);
}

static void nothing_nests_in_exclusive(void)
{
    cuonce_scope outer, inner;
    for (int round = 0; round < 2; round++) {
        OK(lazy_a.begin_exclusive(&outer, &scoped, NULL));
        GIVES(CUONCE_MISUSE, lazy_b.ensure(&scoped));
        GIVES(CUONCE_MISUSE, lazy_b.begin(&inner, &scoped, NULL));
        OK(CUONCE_PUT(&outer, gain, &(int){9}, sizeof(int)));
        GIVES(CUONCE_MISUSE, lazy_b.ensure(&scoped));
        GIVES(CUONCE_MISUSE, lazy_b.begin_exclusive(&inner, &scoped, NULL));
        GIVES(CUONCE_MISUSE, cuonce_ensure(&scoped));
        CHECK(got_gain(start_read(&lazy_a.copies.gain, NULL, 0), 9, NULL));
        OK(cuonce_end(&outer));
        CHECK(scope_reads(&lazy_b, 0, 7));
        OK(cuonce_ensure(&scoped));
    }
}

static void graph_of_two_files(void)
{
    cuonce_scope scope;
    cudaStream_t stream = new_stream();
    unsigned char *const out = new_buffer(2 * sizeof(int));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(lazy_a.ensure(&plain));
    for (size_t i = 0; i < 2; i++) {
        const struct lazy_file *const file = i ? &lazy_b : &lazy_a;
        OK(file->begin(&scope, &scoped, stream));
        launch_read(&file->copies.gain, out + i * sizeof(int), stream, 0);
        OK(cuonce_end(&scope));
    }
    cudaGraphExec_t graph = finish_capture(stream, 2);
    CUDA(cudaGraphLaunch(graph, stream));
    CHECK(got(out, (int[]){7, 7}, 2 * sizeof(int), stream) && modules_loaded(2));

    OK(CUONCE_SET(gain, &(int){8}));
    CHECK(scope_reads(&lazy_a, 9, 9));
    OK(cuonce_begin(&scope, &scoped, stream));
    CUDA(cudaGraphLaunch(graph, stream));
    OK(cuonce_end(&scope));
    CHECK(got(out, (int[]){8, 8}, 2 * sizeof(int), stream));
    CUDA(cudaGraphExecDestroy(graph));
}

static void use_in_thread(int index)
{
    enum { ROUNDS = 100 };
    const struct lazy_file *const file = index % 2 ? &lazy_a : &lazy_b;
    const unsigned char *out[ROUNDS];
    OK(index % 8 == 0 ? cuonce_ensure(&plain) : file->ensure(&plain));
    CHECK(reads(&file->copies.weights, first_weights));
    cudaStream_t stream = new_stream();
    for (int round = 0; round < ROUNDS; round++)
        out[round] = read_in(index % 8 == 0 ? NULL : file, round % 3 ? 0 : 100 + index,
                             &file->copies.gain, stream, 20000);
    for (int round = 0; round < ROUNDS; round++)
        CHECK(got_gain(out[round], round % 3 ? 7 : 100 + index, stream));
}

static void together(void)
{
    in_threads(16, use_in_thread);
    CHECK(inits == 1 && counts().fills == 1);
}

static void reset(void)
{
    for (uint64_t round = 1; round <= 2; round++) {
        OK(lazy_a.ensure(&plain));
        CHECK(reads(&lazy_a.copies.weights, first_weights) && scope_reads(&lazy_a, 0, 7));
        CHECK(scope_reads(&lazy_a, 9, 9) && modules_loaded(round));
        CUDA(cudaDeviceReset());
    }
    CHECK(inits == 1 && counts().fills == 1);
}

static void set_and_use_other_file(void)
{
    OK(CUONCE_SET(gain, &(int){8}));
    CHECK(scope_reads(&lazy_b, 0, 8) && scope_reads(&lazy_b, 9, 9));
}

static void first_use_beside_the_other(void)
{
    int seen;
    CUDA(cudaDeviceReset());
    OK(CUONCE_SET(gain, &(int){7}));
    cudaStream_t stream = new_stream();
    allow_intrusion();
    const unsigned char *const out = read_in(&lazy_a, 0, &lazy_a.copies.gain, stream, 1000);
    const int latest = await_intrusion() ? 8 : 7;
    fetch(&seen, out, sizeof seen, stream);
    CHECK((seen == 7 || seen == latest) && scope_reads(&lazy_a, 0, latest));
    CHECK(scope_reads(&lazy_b, 0, latest));
}

static void interleaved(void)
{
    sweep(first_use_beside_the_other, set_and_use_other_file);
}

static const struct scenario scenarios[] = {
    {"a per-file hook loads its own file alone, and inits and fills run once", BOTH,
     hook_loads_one_file},
    {"every kind of per-file scope and guard loads its own file alone", BOTH, scopes_load_one_file},
    {early, BOTH, hook_loads_one_file},
    {"a C file's hook is the whole group's, despite CUONCE_PER_FILE", BOTH, whole_from_c},
    {"cuonce_ensure_from covers the whole group, from any file", BOTH, whole_from_caller},
    {"cuonce_verify covers the whole group, from any file", BOTH, whole_by_verify},
    {"a per-file scope's new value is one copy, also after every file has been used", STANDIN,
     changes_go_to_one_file},
    {"a ready per-file hook or scope makes no more calls than the whole group's", STANDIN,
     nearly_free},
    {"a plain set reaches every filled copy at once, and loads nothing", BOTH, plain_set},
    {"a scoped set reaches each file at its next scope or hook", BOTH, scoped_set},
    {"what one scope put is never read in another, of any file", BOTH, puts_stay_in_their_scope},
    {"another file's scope inside a shared one gets its values, with no wait", BOTH, nested_scope},
    {"another file's hook inside a shared scope gets its values, with no wait", BOTH, nested_hook},
    {"another file's hook or scope inside an exclusive scope is refused", BOTH,
     nothing_nests_in_exclusive},
    {"a graph of two files is captured per file, and launched in a whole scope", BOTH,
     graph_of_two_files},
    {"16 threads mix per-file and whole-group calls", BOTH, together},
    {"after a reset a per-file hook fills its one file again", BOTH, reset},
    {"another file's set and put may come at any step of a first use", STANDIN, interleaved},
};
SCENARIO_MAIN(scenarios)
