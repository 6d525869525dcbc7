/* Libraries and modules that are loaded at run time, and attached to a group. */
#include "tests/cuonce/fixture/code.h"
#include "tests/cuonce/fixture/gain.h"
#include "tests/cuonce/fixture/lazy.h"
#include "tests/cuonce/fixture/sweep.h"
#include "tests/cuonce/plugins/plugins.h"

#include <string.h>

static const unsigned zeros[3], changed[3] = {1, 2, 3};
static enum code_kind kind;
static struct code code;

static void attach_new(cuonce_group *group, const char *globals)
{
    code = load_code(kind, globals);
    OK(attach(group, &code));
}

static void detach_and_unload(cuonce_group *group)
{
    OK(detach(group, &code));
    unload_code(&code);
}

static bool reads_weights(const unsigned expected[3])
{
    return code_reads(&code, "weights", expected, new_stream());
}

static bool reads_gain(int expected)
{
    return code_reads(&code, "gain", &expected, NULL);
}

static bool scope_reads_gain(int expected)
{
    cuonce_scope scope;
    OK(cuonce_begin(&scope, &scoped, NULL));
    const bool same = reads_gain(expected);
    OK(cuonce_end(&scope));
    return same;
}

static void plain_group(void)
{
    attach_new(&plain, "weights:12 roots@2048 unrelated:4");
    OK(cuonce_ensure(&plain));
    CHECK(reads_weights(first_weights) && code_reads(&code, "roots", CUONCE_VALUE(roots), NULL));
    CHECK(code_reads(&code, "unrelated", zeros, NULL));
    OK(CUONCE_SET(weights, &changed));
    CHECK(reads_weights(changed));
    OK(CUONCE_WRITE(weights, &(unsigned){5}, sizeof(unsigned), sizeof(unsigned)));
    CHECK(reads_weights((unsigned[]){1, 5, 3}));
    OK(cuonce_verify(&plain));
    OK(detach(&plain, &code));
    OK(CUONCE_SET(weights, &first_weights));
    use_plain();
    CHECK(reads_weights((unsigned[]){1, 5, 3}));

    OK(attach(&plain, &code));
    OK(cuonce_ensure(&plain));
    CHECK(reads_weights(first_weights));
    detach_and_unload(&plain);
    OK(CUONCE_SET(weights, &changed));
    OK(cuonce_verify(&plain));
}

static void scoped_group(void)
{
    cuonce_scope scope;
    empty_scope(NULL);
    empty_scope_with(8, NULL);
    attach_new(&scoped, "gain:4");
    CHECK(scope_reads_gain(7));
    cudaStream_t slow = new_stream();
    unsigned char *const out = new_buffer(sizeof(int));
    OK(cuonce_begin_exclusive(&scope, &scoped, slow));
    OK(CUONCE_PUT(&scope, gain, &(int){9}, sizeof(int)));
    launch_code_read(&code, "gain", out, slow, LONG_RUN / 8);
    OK(cuonce_end(&scope));
    CHECK(scope_reads_gain(7) && got_gain(out, 9, slow));
    OK(CUONCE_SET(gain, &(int){6}));
    CHECK(scope_reads_gain(6));
    detach_and_unload(&scoped);
    CHECK(got_gain(read_with(9, NULL, 0), 9, NULL));
}

static void per_file_calls(void)
{
    cuonce_scope scope;
    const cuonce_put put = CUONCE_WITH(gain, &(int){9}, sizeof(int));
    OK(lazy_a.ensure(&plain));
    OK(lazy_a.use_guards());
    OK(lazy_b.use_guards());
    attach_new(&plain, "weights:12 gain:4");
    OK(attach(&scoped, &code));
    OK(lazy_a.ensure(&plain));
    CHECK(reads_weights(first_weights));
    OK(lazy_a.begin_with(&scope, &scoped, NULL, &put, 1));
    CHECK(reads_gain(9));
    OK(cuonce_end(&scope));
    OK(lazy_b.begin(&scope, &scoped, NULL));
    CHECK(reads_gain(7));
    OK(cuonce_end(&scope));
    CHECK(reads(&file_a.weights, zeros));
    OK(detach(&scoped, &code));
    detach_and_unload(&plain);
}

static void kernel_writes(void)
{
    attach_new(&scoped, "gain@4");
    warm_up();
    for (int round = 0; round < 2; round++) {
        OK(CUONCE_SET(gain, &(int){7}));
        CHECK(scope_reads_gain(7));
        const struct readable first_weight = {file_a.weights.kernel, file_a.weights.symbol,
                                              sizeof(int)};
        launch_read(&first_weight, code_address(&code, "gain"), NULL, 0);
        CHECK(reads_gain(90));
    }
    GIVES(CUONCE_MISMATCH, cuonce_verify(&scoped)), SAYS("'gain'");
    detach_and_unload(&scoped);
}

static void lacking_names(void)
{
    attach_new(&plain, "weights:12");
    OK(cuonce_ensure(&plain));
    CHECK(reads_weights(first_weights));
    CHECK(contains(report_text(), "lacks 'roots'") && !contains(report_text(), "lacks 'weights'"));
    detach_and_unload(&plain);
    CHECK(!contains(report_text(), "lacks"));
}

static void check_refused(const char *globals, const char *first_words, const char *last_words)
{
    code = load_code(kind, globals);
    GIVES(CUONCE_MISUSE, attach(&plain, &code));
    SAYS("'plain'"), SAYS(first_words), SAYS(last_words);
    CUDA(cudaPeekAtLastError());
    GIVES(CUONCE_MISUSE, detach(&plain, &code));
    use_plain();
    CHECK(!strstr(globals, "weights") || reads_weights(zeros));
    unload_code(&code);
    CHECK(cuonce_upload_count(&plain) == 1 && !contains(report_text(), "lacks"));
}

static void refusals(void)
{
    check_refused("weights:12 roots:1024", " 1024", " 2048");
    check_refused("weights:8 roots:2048", " 8", " 12");
    check_refused("gain:4 weight:12", "name", "");
    attach_new(&plain, "weights:12");
    GIVES(CUONCE_MISUSE, attach(&plain, &code)), SAYS("already");
    GIVES(CUONCE_MISUSE, attach(NULL, &code));
    GIVES(CUONCE_MISUSE, detach(NULL, &code));
    GIVES(CUONCE_MISUSE, detach(&scoped, &code));
    GIVES(CUONCE_MISUSE, cuonce_attach_library(&plain, NULL));
    GIVES(CUONCE_MISUSE, cuonce_attach_module(&plain, NULL));
    GIVES(CUONCE_MISUSE, cuonce_detach(&plain, NULL));
    OK(cuonce_ensure(&plain));
    CHECK(reads_weights(first_weights));
    OK(detach(&plain, &code));
    GIVES(CUONCE_MISUSE, detach(&plain, &code));
}

static void attach_in_thread(int index)
{
    const struct code own = load_code(kind, "weights:12 gain:4");
    cudaStream_t stream = new_stream();
    for (int round = 0; round < 10; round++) {
        cuonce_scope scope;
        const int value = 100 * index + round;
        const cuonce_put put = CUONCE_WITH(gain, &value, sizeof value);
        OK(attach(&plain, &own));
        OK(attach(&scoped, &own));
        OK(cuonce_ensure(&plain));
        OK(cuonce_begin_with(&scope, &scoped, stream, &put, 1));
        CHECK(code_reads(&own, "gain", &value, stream));
        OK(cuonce_end(&scope));
        CHECK(code_reads(&own, "weights", first_weights, stream));
        OK(detach(&scoped, &own));
        OK(detach(&plain, &own));
    }
    unload_code(&own);
}

static void together(void)
{
    in_threads(6, attach_in_thread);
}

static void attach_and_hook(void)
{
    CUDA(cudaSetDevice(0));
    OK(attach(&plain, &code));
    OK(cuonce_ensure(&plain));
}

static void in_captures(void)
{
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    for (int here = 0; here < 2; here++) {
        code = load_code(kind, "weights:12");
        CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        if (here)
            attach_and_hook();
        else
            join(spawn(attach_and_hook));
        OK(detach(&plain, &code));
        CUDA(cudaGraphExecDestroy(finish_capture(stream, 0)));
        CHECK(reads_weights(first_weights));
        unload_code(&code);
    }
}

static void inside_scopes(void)
{
    cuonce_scope outer, inner;
    code = load_code(kind, "gain:4");
    OK(cuonce_begin(&outer, &scoped, NULL));
    OK(CUONCE_SET(gain, &(int){8}));
    OK(attach(&scoped, &code));
    OK(cuonce_begin(&inner, &scoped, NULL));
    CHECK(reads_gain(7));
    OK(cuonce_end(&inner));
    OK(detach(&scoped, &code));
    OK(cuonce_end(&outer));

    OK(cuonce_begin_exclusive(&outer, &scoped, NULL));
    OK(CUONCE_PUT(&outer, gain, &(int){9}, sizeof(int)));
    OK(attach(&scoped, &code));
    OK(cuonce_end(&outer));
    CHECK(scope_reads_gain(8));
    OK(cuonce_begin_exclusive(&outer, &scoped, NULL));
    detach_and_unload(&scoped);
    OK(CUONCE_PUT(&outer, gain, &(int){9}, sizeof(int)));
    OK(cuonce_end(&outer));
}

static void detach_waits(void)
{
    attach_new(&scoped, "gain:4");
    warm_up();
    CHECK(reads_gain(7));
    cudaStream_t slow = new_stream();
    read_in_scope(slow, LONG_RUN / 4);
    empty_scope_with(9, slow);
    OK(detach(&scoped, &code));
    CHECK(code_reads(&code, "gain", &(int){9}, new_stream()));
}

static const unsigned char *start_long_read(const char *name, cudaStream_t stream)
{
    unsigned char *const out = new_buffer(sizeof first_weights);
    launch_code_read(&code, name, out, stream, LONG_RUN / 8);
    return out;
}

/* In each of these, the first upload after an attach must not land under an earlier kernel. */
static void again_with_puts(void)
{
    cudaStream_t streams[] = {new_stream(), new_stream()};
    const unsigned char *out[4];
    code = load_code(kind, "gain:4");
    for (int call = 0; call < 4; call++) {
        cuonce_scope scope;
        const cuonce_put put = CUONCE_WITH(gain, &call, sizeof call);
        OK(attach(&scoped, &code));
        OK(cuonce_begin_with(&scope, &scoped, streams[call % 2], &put, 1));
        out[call] = start_long_read("gain", streams[call % 2]);
        OK(cuonce_end(&scope));
        OK(detach(&scoped, &code));
    }
    for (int call = 0; call < 4; call++)
        CHECK(got_gain(out[call], call, streams[call % 2]));
}

static void again_after_a_set(void)
{
    cudaStream_t stream = new_stream();
    CUcontext primary = current_context(), other = create_context();
    make_current(primary);
    attach_new(&plain, "weights:12");
    for (int elsewhere = 0; elsewhere < 2; elsewhere++) {
        OK(cuonce_ensure(&plain));
        const unsigned char *const out = start_long_read("weights", stream);
        make_current(elsewhere ? other : primary);
        OK(detach(&plain, &code));
        OK(CUONCE_SET(weights, elsewhere ? &zeros : &changed));
        make_current(primary);
        OK(attach(&plain, &code));
        OK(cuonce_ensure(&plain));
        CHECK(got(out, elsewhere ? changed : first_weights, sizeof changed, stream));
    }
    CHECK(reads_weights(zeros));
}

/* A group with no copy but the code's, so that its set has nothing else to wait for. */
CUONCE_DECLARE(int, solo);
CUONCE_DEFINE_GROUP(alone);
CUONCE_DEFINE(alone, solo, 0);

static void again_as_the_only_copy(void)
{
    cudaStream_t stream = new_stream();
    const unsigned char *out[3];
    code = load_code(kind, "solo:4");
    for (int call = 0; call < 3; call++) {
        OK(CUONCE_SET(solo, &call));
        OK(attach(&alone, &code));
        OK(cuonce_ensure(&alone));
        out[call] = start_long_read("solo", stream);
        OK(detach(&alone, &code));
    }
    for (int call = 0; call < 3; call++)
        CHECK(got_gain(out[call], call, stream));
}

static void again_after_detach_in_scope(void)
{
    cuonce_scope scope;
    cudaStream_t stream = new_stream();
    attach_new(&scoped, "gain:4");
    OK(cuonce_begin_exclusive(&scope, &scoped, stream));
    OK(CUONCE_PUT(&scope, gain, &(int){9}, sizeof(int)));
    const unsigned char *const out = start_long_read("gain", stream);
    OK(detach(&scoped, &code));
    OK(cuonce_end(&scope));
    OK(attach(&scoped, &code));
    CHECK(scope_reads_gain(7) && got_gain(out, 9, stream));
}

static void check_to_another_group(bool unload)
{
    cuonce_scope scope;
    cudaStream_t stream = new_stream();
    void *const handle = load_plugin("loner");
    cuonce_group *const group = ((const struct loner *)plugin_exports(handle))->scoped;
    warm_up();
    attach_new(group, "gain:4");
    OK(cuonce_begin(&scope, group, stream));
    const unsigned char *const out = start_long_read("gain", stream);
    OK(cuonce_end(&scope));
    if (unload)
        unload_plugin(handle);
    else
        OK(detach(group, &code));
    OK(attach(&scoped, &code));
    CHECK(scope_reads_gain(7));
    CHECK(got_gain(out, 1, stream));
}

static void to_another_group(void)
{
    check_to_another_group(false);
}

static void after_its_group_unloads(void)
{
    check_to_another_group(true);
}

static void later_constant(void)
{
    attach_new(&plain, "weights:12 extra:4");
    use_plain();
    void *const guest = load_plugin("guest");
    OK(cuonce_ensure(&plain));
    CHECK(code_reads(&code, "extra", &(int){GUEST_EXTRA}, NULL));
    cudaStream_t stream = new_stream();
    start_long_read("extra", stream);
    unload_plugin(guest);
    CHECK(cudaStreamQuery(stream) == cudaSuccess);
    OK(CUONCE_SET(weights, &changed));
    CHECK(reads_weights(changed));
    detach_and_unload(&plain);
}

static void group_unloads(void)
{
    code = load_code(kind, "gain:4");
    for (int round = 0; round < 2; round++) {
        void *const handle = load_plugin("loner");
        cuonce_group *const group = ((const struct loner *)plugin_exports(handle))->scoped;
        OK(attach(group, &code));
        OK(cuonce_ensure(group));
        CHECK(reads_gain(1) && contains(report_text(), "attached"));
        unload_plugin(handle);
        CHECK(!contains(report_text(), "attached"));
    }
    unload_code(&code);
}

static void detach_elsewhere(void)
{
    CUDA(cudaSetDevice(0));
    detach_and_unload(&scoped);
}

static bool filled_first;

static void scope_beside_detach(void)
{
    static int own;
    attach_new(&scoped, "gain:4");
    if (filled_first)
        empty_scope(NULL);
    allow_intrusion();
    const unsigned char *const out = read_with(++own, NULL, 0);
    if (!await_intrusion())
        detach_elsewhere();
    CHECK(got_gain(out, own, NULL));
}

/* The stand-in aborts on a copy to code that has been unloaded. */
static void interleaved(void)
{
    sweep(scope_beside_detach, detach_elsewhere);
    filled_first = true;
    sweep(scope_beside_detach, detach_elsewhere);
}

/* ---- Contexts ---- */

static bool reads_table(void)
{
    OK(cuonce_ensure(&tables));
    return code_reads(&code, "table", &CUONCE_VALUE(table), NULL);
}

static void library_in_contexts(void)
{
    attach_new(&plain, "weights:12 table:16");
    OK(attach(&tables, &code));
    use_plain();
    CHECK(reads_weights(first_weights) && reads_table());
    CUcontext primary = current_context(), own = create_context();
    use_plain();
    CHECK(reads_weights(first_weights) && reads_table() && CUONCE_VALUE(table).serial == 2);
    OK(CUONCE_SET(weights, &changed));
    make_current(primary);
    OK(cuonce_ensure(&plain));
    CHECK(reads_weights(changed));
    CUDA(cudaDeviceReset());
    OK(cuonce_ensure(&plain));
    CHECK(reads_weights(changed) && reads_table());
    OK(detach(&tables, &code));
    detach_and_unload(&plain);
    make_current(own);
    OK(CUONCE_SET(weights, &first_weights));
    OK(cuonce_verify(&plain));
}

static void module_in_contexts(void)
{
    kind = MODULE;
    attach_new(&plain, "weights:12");
    const struct code in_primary = code;
    CUcontext primary = current_context(), own = create_context();
    use_plain();
    attach_new(&plain, "weights:12");
    OK(CUONCE_SET(weights, &changed));
    OK(cuonce_ensure(&plain));
    CHECK(reads_weights(changed));
    make_current(primary);
    CHECK(code_reads(&in_primary, "weights", zeros, NULL));
    OK(cuonce_ensure(&plain));
    CHECK(code_reads(&in_primary, "weights", changed, NULL));

    /* From another context, a module may be detached but not attached. */
    OK(detach(&plain, &code));
    GIVES(CUONCE_MISUSE, attach(&plain, &code)), SAYS("context");
    OK(CUONCE_SET(weights, &first_weights));
    make_current(own);
    use_plain();
    CHECK(reads_weights(changed));
}

/* CUDA may give the next module the handle of the one that has gone. */
static void module_is_forgotten(void)
{
    kind = MODULE;
    for (int round = 0; round < 4; round++) {
        CUcontext own = round >= 2 ? create_context() : NULL;
        attach_new(&plain, "weights:12");
        use_plain();
        CHECK(reads_weights(first_weights));
        if (own)
            destroy_context(own);
        else
            CUDA(cudaDeviceReset());
    }
    CUDA(cudaSetDevice(0));
    use_plain();
    OK(CUONCE_SET(weights, &changed));
    OK(cuonce_verify(&plain));
    CHECK(!contains(report_text(), "lacks"));
}

// clang-format off
#define FOR_BOTH_KINDS(X) \
    X(plain_group, BOTH, "gets a plain group's values, sets and writes, until it is detached") \
    X(scoped_group, BOTH, "gets scopes' values and puts, in order") \
    X(per_file_calls, BOTH, "is covered by per-file hooks and scopes") \
    X(kernel_writes, BOTH, "is sent equal bytes again, as a kernel may write it") \
    X(lacking_names, BOTH, "may lack a name, which is reported") \
    X(refusals, BOTH, "must have the right sizes and a name in common, or nothing changes") \
    X(together, BOTH, "may be one of many that threads attach, use and detach") \
    X(in_captures, BOTH, "gets its first values and is detached with a capture left intact") \
    X(inside_scopes, BOTH, "may come and go inside scopes") \
    X(detach_waits, BOTH, "is detached only once a copy on its way has arrived") \
    X(again_with_puts, BOTH, "reads each call's put, though each call attaches and detaches it") \
    X(again_after_a_set, BOTH, "keeps a running kernel's value through a detach, set and attach") \
    X(again_as_the_only_copy, BOTH, "reads each call's set, though it is the group's only copy") \
    X(again_after_detach_in_scope, BOTH, "keeps a kernel's put, though detached inside the scope") \
    X(to_another_group, BOTH, "keeps a running kernel's value as it moves to another group") \
    X(after_its_group_unloads, BOTH, "keeps a running kernel's value after its group unloads") \
    X(later_constant, BOTH, "gets a later constant, whose unloading waits for its kernels") \
    X(group_unloads, BOTH, "is forgotten when the group's binary unloads") \
    X(interleaved, STANDIN, "may be detached and unloaded at any step of a scope")
// clang-format on

#define WITH_MODULE(run, where, name)   \
    static void run##_with_module(void) \
    {                                   \
        kind = MODULE;                  \
        run();                          \
    }
FOR_BOTH_KINDS(WITH_MODULE)

#define ROWS(run, where, name)                 \
    {"an attached library " name, where, run}, \
        {"an attached module " name, where, run##_with_module},
static const struct scenario scenarios[] = {
    {"an attached library is filled in every context, and after a reset", BOTH,
     library_in_contexts},
    {"an attached module is filled in its own context alone", BOTH, module_in_contexts},
    {"an attached module is forgotten with its context", BOTH, module_is_forgotten},
    FOR_BOTH_KINDS(ROWS)};
SCENARIO_MAIN(scenarios)
