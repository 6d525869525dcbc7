/* Fail everything once: the stories of hooks, scopes and changes, with no launch hook. */
#include "failing.h"
#include "model_units.h"
#include "tests/cuonce/fixture/code.h"
#include "tests/cuonce/plugins/plugins.h"

static const unsigned changed[3] = {1, 2, 3};

static void hooks(void)
{
    struct table value;
    STEP(cuonce_ensure(&plain));
    CHECK(all_read_weights(first_weights) && reads(&file_b.roots, CUONCE_VALUE(roots)));
    STEP(CUONCE_GET(table, &value));
    STEP(cuonce_ensure(&tables));
    CHECK(value.serial == 1 && reads(&file_c.table, &value));
    STEP(cuonce_instance(&workspace, NULL));
    CHECK(counts().made == 2);
    STEP(cuonce_verify(&plain));
    FILE *const file = tmpfile();
    CHECK(file);
    STEP(cuonce_report(file));
    fclose(file);
}

static void sets(void)
{
    CUDA(cudaSetDevice(1));
    STEP(CUONCE_SET(table, &(struct table){0}));
    OK(cuonce_ensure(&plain));
    CUDA(cudaSetDevice(0));
    OK(cuonce_ensure(&plain));
    /* A set that fails has kept its value for the next hook. */
    if (!ONCE(CUONCE_SET(weights, &changed)))
        OK(cuonce_ensure(&plain));
    CHECK(all_read_weights(changed));
    CUDA(cudaSetDevice(1));
    STEP(cuonce_ensure(&plain));
    CHECK(all_read_weights(changed));
}

static void scopes(void)
{
    enum { TURNS = 6 };
    const int expected[TURNS] = {7, 8, 7, 9, 10, 10};
    const cuonce_put nine = CUONCE_WITH(gain, &expected[3], sizeof(int));
    cudaStream_t streams[TURNS];
    const unsigned char *out[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        cuonce_scope scope;
        cudaStream_t stream = streams[turn] = turn == 5 ? streams[4] : new_stream();
        if (turn == 4)
            STEP(CUONCE_SET(gain, &expected[4]));
        STEP(turn == 1   ? cuonce_begin_exclusive(&scope, &scoped, stream)
             : turn == 3 ? cuonce_begin_with(&scope, &scoped, stream, &nine, 1)
                         : cuonce_begin(&scope, &scoped, stream));
        if (turn == 1)
            STEP(CUONCE_PUT(&scope, gain, &expected[1], sizeof(int)));
        out[turn] = start_read(turn % 2 ? &file_a.gain : &file_c.gain, stream, LONG_RUN);
        if (!ONCE(cuonce_end(&scope)))
            GIVES(CUONCE_MISUSE, cuonce_end(&scope));
    }
    OK(CUONCE_SET(gain, &(int){11}));
    STEP(cuonce_ensure(&scoped));
    CHECK(all_read_gain(11));
    for (int turn = 0; turn < TURNS; turn++)
        CHECK(got(out[turn], &expected[turn], sizeof(int), streams[turn]));
}

static int create_nothing(void **object, void *arg)
{
    *object = arg;
    return 0;
}

static void contexts(void)
{
    cuonce_singleton singleton = CUONCE_SINGLETON(create_nothing, NULL, NULL);
    for (int kind = 0; kind < 4; kind++) {
        cuonce_scope scope;
        if (kind == 0)
            create_context();
        else if (kind == 1 && has_cuda(12050))
            create_green_context();
        else
            CUDA(cudaSetDevice(0)), CUDA(cudaDeviceReset()), CUDA(cudaSetDevice(0));
        story_context = current_context();
        STEP(cuonce_ensure(&plain));
        STEP(cuonce_instance(&singleton, NULL));
        STEP(cuonce_begin(&scope, &scoped, NULL));
        OK(cuonce_end(&scope));
        CHECK(all_read_weights(first_weights));
    }
    STEP(cuonce_release(&singleton));
}

static void plugin(void)
{
    const struct guest *const guest = plugin_exports(load_plugin("guest"));
    /* Another binary's failure is not the caller's, and is made good at the next hook. */
    STEP(cuonce_ensure(&plain));
    STEP(guest->ensure());
    CHECK(reads(&guest->weights, first_weights) && reads(&guest->extra, &(int){GUEST_EXTRA}));
}

static void expect(const struct readable *what, const void *expected, cudaStream_t stream)
{
    expect_at_end(start_read(what, stream, LONG_RUN), expected, what->size, stream);
}

static const struct params first_params = {{1, 2, 3}};

static void expect_in_scope(const struct unit *unit, const struct params *expected)
{
    cuonce_scope scope;
    cudaStream_t stream = new_stream();
    STEP(unit->begin(&scope, &scoped, stream));
    expect(&unit->file.params, expected, stream);
    ONCE(cuonce_end(&scope));
}

static void per_file(void)
{
    const struct params own = {{4, 5}}, set = {{6}};
    const cuonce_put put = CUONCE_WITH(params, &own, sizeof own);
    cuonce_scope scope;
    cudaStream_t stream = new_stream();
    STEP(unit_a.ensure(&plain));
    CHECK(reads(&unit_a.file.weights, first_weights));
    STEP(unit_a.begin_with(&scope, &scoped, stream, &put, 1));
    expect(&unit_a.file.params, &own, stream);
    ONCE(cuonce_end(&scope));

    STEP(unit_a.begin(&scope, &scoped, stream));
    STEP(CUONCE_SET(params, &set));
    expect_in_scope(&unit_b, &first_params);
    expect(&unit_a.file.params, &first_params, stream);
    OK(cuonce_end(&scope));
    expect_in_scope(&unit_b, &set);
    STEP(cuonce_ensure(&scoped));
    CHECK(reads(&unit_a.file.params, &set) && reads(&file_a.params, &set));
    STEP(unit_b.ensure(&plain));
    CHECK(reads(&unit_b.file.weights, first_weights));
}

/* A write that fails is kept whole or not at all, and the next hook makes every copy agree. */
static void write_root(double *expected, size_t i, const double *from)
{
    const double before = expected[i];
    expected[i] = *from;
    if (ONCE(CUONCE_WRITE(roots, from, sizeof *from, i * sizeof *from)))
        return;
    if (cuonce_upload_count(&plain) > 0) {
        OK(cuonce_verify(&plain));
        CHECK(CUONCE_VALUE(roots)[i] == before || CUONCE_VALUE(roots)[i] == expected[i]);
    }
    OK(CUONCE_WRITE(roots, from, sizeof *from, i * sizeof *from));
}

static void writes(void)
{
    double expected[ROOTS];
    for (size_t i = 0; i < ROOTS; i++)
        expected[i] = (double)i + 45;
    for (size_t i = 0; i < 8; i += 2)
        write_root(expected, i, &(double){-1});
    for (int device = 1; device >= 0; device--) {
        CUDA(cudaSetDevice(device));
        OK(cuonce_ensure(&plain));
    }
    for (size_t i = 10; i < 18; i += 2)
        write_root(expected, i, &CUONCE_VALUE(roots)[i + 100]);
    CHECK(reads(&file_a.roots, expected) && reads(&unit_b.file.roots, expected));
    CUDA(cudaSetDevice(1));
    STEP(cuonce_ensure(&plain));
    CHECK(reads(&file_a.roots, expected) && reads(&unit_b.file.roots, expected));
}

/* There are enough ranges for a batch. */
static void scoped_writes(void)
{
    struct params expected = first_params;
    OK(cuonce_ensure(&scoped));
    expect_in_scope(&unit_a, &expected);
    for (size_t i = 0; i < 8; i += 2) {
        expected.word[i] = -1;
        STEP(CUONCE_WRITE(params, &expected.word[i], sizeof(int), i * sizeof(int)));
    }
    STEP(cuonce_ensure(&scoped));
    CHECK(reads(&file_a.params, &expected) && reads(&unit_a.file.params, &expected));
}

/* Every other word of the first eight is put. After a failure, the scope may just end. */
static void put_words(const int *source, int word, bool persist)
{
    struct params expected = first_params;
    cuonce_scope scope;
    cudaStream_t stream = new_stream();
    const cuonce_put put = CUONCE_WITH(params, source, sizeof word);
    bool going = ONCE(unit_a.begin_with(&scope, &scoped, stream, &put, 1));
    if (!going && !persist)
        return;
    if (!going)
        OK(unit_a.begin_with(&scope, &scoped, stream, &put, 1));
    expected.word[0] = word;
    for (size_t i = 2; i < 8; i += 2) {
        going = ONCE(CUONCE_PUT_AT(&scope, params, source, sizeof word, i * sizeof word));
        if (!going && !persist)
            break;
        if (!going)
            OK(CUONCE_PUT_AT(&scope, params, source, sizeof word, i * sizeof word));
        expected.word[i] = word;
    }
    if (persist)
        expect(&unit_a.file.params, &expected, stream);
    ONCE(cuonce_end(&scope));
}

static void put_and_undo(const int *source, int word)
{
    OK(cuonce_ensure(&scoped));
    for (int persist = 0; persist < 2; persist++) {
        put_words(source, word, persist);
        expect_in_scope(&unit_a, &first_params);
    }
}

static void offsets(void)
{
    static const int word = 99;
    put_and_undo(&word, word);
}

static void device_sources(void)
{
    void *const source = new_buffer(sizeof(int));
    CUDA(cudaMemsetAsync(source, 1, sizeof(int), NULL));
    CUDA(cudaDeviceSynchronize());
    put_and_undo(source, 0x01010101);
}

static void bound_per_context(void)
{
    for (int device = 0; device < 2; device++) {
        const int filled = 100 + device, expected[CELLS] = {filled, 1, 2, filled};
        CUDA(cudaSetDevice(device));
        STEP(write_home(&expected[1], 1, 1));
        STEP(unit_b.ensure(&tables));
        STEP(write_home(&expected[2], 2, 1));
        CHECK(reads(&home_cells, expected) && homes_alive() == device + 1);
    }
}

static void attaching(void)
{
    const cuonce_put put = CUONCE_WITH(gain, &(int){8}, sizeof(int));
    for (enum code_kind kind = LIBRARY; kind <= MODULE; kind++) {
        const struct code code = load_code(kind, "gain:4 weights:12");
        STEP(attach(&plain, &code));
        STEP(attach(&scoped, &code));
        for (int device = kind == LIBRARY; device >= 0; device--) {
            cuonce_scope scope;
            CUDA(cudaSetDevice(device));
            story_context = current_context();
            cudaStream_t stream = new_stream();
            STEP(unit_a.ensure(&plain));
            CHECK(code_reads(&code, "weights", first_weights, stream));
            STEP(unit_a.begin_with(&scope, &scoped, stream, &put, 1));
            CHECK(code_reads(&code, "gain", put.pointer, stream));
            OK(cuonce_end(&scope));
            STEP(unit_b.ensure(&scoped));
            CHECK(code_reads(&code, "gain", &(int){7}, stream));
        }
        STEP(detach(&plain, &code));
        STEP(detach(&scoped, &code));
        unload_code(&code);
    }
}

static void exit_in_scope(void)
{
    cuonce_scope scope;
    cudaStream_t stream = new_stream();
    OK(cuonce_begin(&scope, &scoped, stream));
    expect(&file_a.params, &first_params, stream);
}

static void abandoned_and_nested(void)
{
    enum { DEPTH = 6 };
    const struct params set = {{6}};
    cuonce_scope nested[DEPTH];
    join(spawn(exit_in_scope));
    STEP(CUONCE_SET(params, &set));
    cudaStream_t stream = new_stream();
    for (int i = 0; i < DEPTH; i++)
        STEP(cuonce_begin(&nested[i], &scoped, stream));
    expect(&file_a.params, &set, stream);
    for (int i = DEPTH; i-- > 0;)
        ONCE(cuonce_end(&nested[i]));
}

STORY(hooks)
STORY(sets)
STORY(scopes)
STORY(contexts)
STORY(plugin)
STORY(per_file)
STORY(writes)
STORY(scoped_writes)
STORY(offsets)
STORY(device_sources)
STORY(bound_per_context)
STORY(attaching)
STORY(abandoned_and_nested)

static const struct scenario scenarios[] = {
    {"hooks, singletons, verify and report", STANDIN, fail_hooks},
    {"sets", STANDIN, fail_sets},
    {"scopes", STANDIN, fail_scopes},
    {"driver-made, green and reset contexts", STANDIN, fail_contexts},
    {"a plug-in", STANDIN, fail_plugin},
    {"per-file hooks and scopes", STANDIN, fail_per_file},
    {"writes before and after the fill", STANDIN, fail_writes},
    {"writes in a scoped group", STANDIN, fail_scoped_writes},
    {"puts at an offset", STANDIN, fail_offsets},
    {"puts from device memory", STANDIN, fail_device_sources},
    {"a symbol bound per context", STANDIN, fail_bound_per_context},
    {"attaching", STANDIN, fail_attaching},
    {"an abandoned scope, and nested ones", STANDIN, fail_abandoned_and_nested},
};
SCENARIO_MAIN(scenarios)
