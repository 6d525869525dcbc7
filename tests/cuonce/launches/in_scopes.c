/* A thread's open scope covers all its launches in that context, whatever their stream and file. */
#include "library/steps.h"

static cudaStream_t stream, other;
static cuonce_scope scope;

static void start(void)
{
    stream = new_stream();
    other = new_stream();
    load_kernels();
}

static void put_gain(int own)
{
    OK(CUONCE_PUT(&scope, gain, &own, sizeof own));
}

/* ---- Another stream ---- */

static void follows_last_put(void)
{
    start();
    warm_up();
    keep_busy(stream);
    begin_with_gain(&scope, &whole_group, 9, stream);
    CHECK(reads_int(&file_a.gain, 9, other));
    for (int form = 0; form < FORMS; form++) {
        keep_busy(stream);
        put_gain(form);
        CHECK(got_gain(start_read_by(whole_group.launch, (enum form)form, &file_a.gain, other, 0),
                       form, other));
    }
    OK(cuonce_end(&scope));
}

static void later_put_follows(void)
{
    start();
    begin_with_gain(&scope, &whole_group, 9, stream);
    const unsigned char *const out = start_read(&file_a.gain, other, A_WHILE);
    put_gain(10);
    CHECK(reads_int(&file_a.gain, 10, stream) && got_gain(out, 9, other));
    OK(cuonce_end(&scope));
}

static void next_scope_follows(void)
{
    start();
    begin_with_gain(&scope, &whole_group, 9, stream);
    const unsigned char *const out = start_read(&file_a.gain, other, A_WHILE);
    OK(cuonce_end(&scope));
    CHECK(got_gain(read_with(10, stream, 0), 10, stream) && got_gain(out, 9, other));
}

static void other_stream_is_gone(void)
{
    start();
    begin_with_gain(&scope, &whole_group, 9, stream);
    const unsigned char *const out = start_read(&file_a.gain, other, A_WHILE);
    CUDA(cudaStreamDestroy(other));
    put_gain(10);
    OK(cuonce_end(&scope));
    CUDA(cudaDeviceSynchronize());
    CHECK(got_gain(out, 9, stream));
}

static void shared_scope_covers(void)
{
    start();
    warm_up();
    keep_busy(stream);
    OK(CUONCE_SET(gain, &(int){8}));
    OK(cuonce_begin(&scope, &scoped, stream));
    OK(CUONCE_SET(gain, &(int){9}));
    CHECK(reads_int(&file_a.gain, 8, other));
    const unsigned char *const out = start_read(&file_a.gain, other, A_WHILE);
    OK(cuonce_end(&scope));
    CHECK(reads_int(&file_a.gain, 9, stream) && got_gain(out, 8, other));
}

static void two_groups(void)
{
    cuonce_scope inner;
    start();
    warm_up();
    keep_busy(stream);
    begin_with_gain(&scope, &whole_group, 9, stream);
    keep_busy(other);
    begin_with_level(&inner, 4, other);
    cudaStream_t third = new_stream();
    CHECK(reads_int(&whole_group.level, 4, third) && reads_int(&file_a.gain, 9, third));
    OK(cuonce_end(&inner));
    CHECK(reads_int(&whole_group.level, FIRST_LEVEL, third) && reads_int(&file_a.gain, 9, third));
    OK(cuonce_end(&scope));
}

static void other_context(void)
{
    start();
    CUcontext primary = current_context();
    begin_with_gain(&scope, &whole_group, 9, stream);
    create_context();
    CHECK(reads(&file_a.gain, &(int){FIRST_GAIN}));
    make_current(primary);
    CHECK(reads_int(&file_a.gain, 9, other));
    OK(cuonce_end(&scope));
}

static void green_default_stream(void)
{
    start();
    warm_up();
    CUcontext primary = current_context();
    create_green_context();
    CUcontext green = current_context();
    load_kernels();
    CHECK(reads_int(&file_a.gain, FIRST_GAIN, NULL));
    make_current(primary);
    keep_busy(NULL);
    begin_with_gain(&scope, &whole_group, 9, NULL);
    make_current(green);
    CHECK(reads_int(&file_a.gain, 9, NULL));
    make_current(primary);
    OK(cuonce_end(&scope));
}

/* ---- Another file ---- */

static void other_file_gets_puts(void)
{
    struct params expected = {{1, 2, 3}};
    start();
    CHECK(reads_int(&file_a.gain, FIRST_GAIN, stream));
    keep_busy(stream);
    begin_with_gain(&scope, &per_file, 9, stream);
    CHECK(reads_int(&file_c.gain, 9, other) && reads_int(&file_a.gain, 9, stream));
    const unsigned char *const out = start_read(&file_a.gain, other, A_WHILE);
    put_gain(10);
    expected.word[1] = 20;
    OK(CUONCE_PUT_AT(&scope, params, &expected.word[1], sizeof(int), sizeof(int)));
    CHECK(reads_int(&file_a.gain, 10, stream) && got_gain(out, 9, other));
    CHECK(reads_on(&file_a.params, &expected, other) && reads_on(&file_c.params, &expected, other));
    OK(cuonce_end(&scope));
    CHECK(all_read_gain(FIRST_GAIN) && reads(&file_c.params, &CUONCE_VALUE(params)));
    OK(cuonce_verify(&scoped));
}

static void source_is_gone(void)
{
    start();
    unsigned char *const source = new_buffer(sizeof(int));
    OK(per_file.begin_with(&scope, &scoped, stream, NULL, 0));
    CUDA(cudaMemsetAsync(source, 1, sizeof(int), stream));
    OK(CUONCE_PUT(&scope, gain, source, sizeof(int)));
    CUDA(cudaMemsetAsync(source, 2, sizeof(int), stream));
    CHECK(reads_int(&file_a.gain, 0x01010101, other));
    OK(cuonce_end(&scope));
}

static void code_is_gone(void)
{
    start();
    const struct code code = load_code(LIBRARY, "gain:4");
    CHECK(reads_int(&file_a.gain, FIRST_GAIN, stream));
    OK(attach(&scoped, &code));
    begin_with_gain(&scope, &per_file, 9, stream);
    OK(detach(&scoped, &code));
    unload_code(&code);
    CHECK(reads_int(&file_a.gain, 9, other));
    OK(cuonce_end(&scope));
}

static void other_files_readers_first(void)
{
    start();
    const unsigned char *const out = start_read(&file_a.gain, other, A_WHILE);
    begin_with_gain(&scope, &per_file, 9, stream);
    CHECK(reads_int(&file_a.gain, 9, stream) && got_gain(out, FIRST_GAIN, other));
    OK(cuonce_end(&scope));
}

static void other_file_loses_old_puts(void)
{
    const cuonce_put put = CUONCE_WITH(params, &(int){9}, sizeof(int));
    start();
    OK(whole_group.begin_with(&scope, &scoped, stream, &put, 1));
    OK(cuonce_end(&scope));
    OK(CUONCE_SET(gain, &(int){8}));
    OK(per_file.begin_with(&scope, &scoped, stream, NULL, 0));
    OK(CUONCE_SET(gain, &(int){10}));
    CHECK(reads_on(&file_a.params, &CUONCE_VALUE(params), other));
    CHECK(reads_int(&file_a.gain, 8, other));
    OK(cuonce_end(&scope));
}

static void other_file_in_shared_scope(void)
{
    start();
    empty_scope_with(9, stream);
    OK(per_file.begin(&scope, &scoped, stream));
    OK(CUONCE_SET(gain, &(int){8}));
    CHECK(all_read_gain(FIRST_GAIN));
    OK(cuonce_end(&scope));
    CHECK(all_read_gain(8));
}

/* ---- Another thread ---- */

static const unsigned char *workers_out;

static void launch_on_scopes_stream(void)
{
    workers_out = start_read(&file_a.gain, stream, A_WHILE);
}

static void worker_in_scope_of(const struct launcher *in)
{
    start();
    begin_with_gain(&scope, in, 9, stream);
    join(spawn(launch_on_scopes_stream));
    CHECK(got_gain(workers_out, 9, stream));
    put_gain(10);
    join(spawn(launch_on_scopes_stream));
    OK(cuonce_end(&scope));
    CHECK(reads_int(&file_a.gain, FIRST_GAIN, other) && got_gain(workers_out, 10, stream));
}

static void worker_belongs(void)
{
    worker_in_scope_of(&whole_group);
}

static void worker_of_other_file(void)
{
    worker_in_scope_of(&per_file);
}

static void worker_in_shared_scope(void)
{
    start();
    OK(cuonce_begin(&scope, &scoped, stream));
    OK(CUONCE_SET(gain, &(int){8}));
    join(spawn(launch_on_scopes_stream));
    OK(cuonce_end(&scope));
    CHECK(reads_int(&file_a.gain, 8, other) && got_gain(workers_out, FIRST_GAIN, stream));
}

static void read_own_value(int index)
{
    const struct file *const files[] = {&file_a, &file_b, &file_c};
    for (int round = 0; round < 10; round++)
        CHECK(reads_int(&files[(index + round) % 3]->gain, 9, stream));
}

static void team_in_scope(void)
{
    start();
    begin_with_gain(&scope, &per_file, 9, stream);
    in_threads(4, read_own_value);
    OK(cuonce_end(&scope));
}

static void read_groups_value(void)
{
    CHECK(reads_int(&file_a.gain, FIRST_GAIN, stream));
}

static void worker_on_default_stream(void)
{
    const cudaStream_t defaults[] = {NULL, cudaStreamLegacy, cudaStreamPerThread};
    warm_up();
    for (size_t i = 0; i < sizeof defaults / sizeof(cudaStream_t); i++) {
        struct task worker;
        stream = defaults[i];
        begin_with_gain(&scope, &whole_group, 9, stream);
        start_task(&worker, read_groups_value);
        CHECK(is_blocked(&worker));
        OK(cuonce_end(&scope));
        join(worker.thread);
    }
}

static const struct scenario scenarios[] = {
    {"in a scope, a launch on another stream follows the last put, in any form", BOTH,
     follows_last_put},
    {"a scope's next put follows its thread's launch on another stream", BOTH, later_put_follows},
    {"the next scope follows a scope's launch on another stream", BOTH, next_scope_follows},
    {"a stream that a scope's thread has launched on may be destroyed before the end", BOTH,
     other_stream_is_gone},
    {"in a shared scope, a launch on another stream reads the scope's values", BOTH,
     shared_scope_covers},
    {"a launch on a third stream is covered by the scopes of two groups", BOTH, two_groups},
    {"a scope does not cover its thread's launch in another context", BOTH, other_context},
    {"a scope on the default stream covers a launch on a green context's default stream", BOTH,
     green_default_stream},
    {"another file gets a scope's put after attached code that had it has gone", BOTH,
     code_is_gone},
    {"a per-file scope's puts reach another file's kernel, and are undone there", BOTH,
     other_file_gets_puts},
    {"another file gets a put from the scope's own copy, not from its source", BOTH,
     source_is_gone},
    {"a per-file scope's put reaches another file behind that file's earlier kernels", BOTH,
     other_files_readers_first},
    {"in a per-file scope, another file has the scope's values, not an older put or a newer set",
     BOTH, other_file_loses_old_puts},
    {"in a shared per-file scope, another file's kernel reads the scope's values", BOTH,
     other_file_in_shared_scope},
    {"a worker's launch on an exclusive scope's stream belongs to the scope", BOTH, worker_belongs},
    {"a worker's launch of another file on a per-file scope's stream reads the put", BOTH,
     worker_of_other_file},
    {"a worker's launch on a shared scope's stream belongs to it, though a set is pending", BOTH,
     worker_in_shared_scope},
    {"several workers launch at once on a scope's stream", BOTH, team_in_scope},
    {"a worker's launch on a default stream does not belong to another thread's scope", BOTH,
     worker_on_default_stream},
};
SCENARIO_MAIN(scenarios)
