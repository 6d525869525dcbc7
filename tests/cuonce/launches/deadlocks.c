/* A launch never deadlocks. CUDA cannot tell whether a kernel reads a constant, so each of these
   programs is right, and must run to its end. */
#include "library/said.h"
#include "library/steps.h"
#include "tests/cuonce/fixture/fast_clock.h"

static cudaStream_t stream, other;
static cuonce_scope scope;

static void start(void)
{
    stream = new_stream();
    other = new_stream();
    load_kernels();
}

static void went_ahead(bool after_waiting)
{
    CHECK(lines_with("goes ahead") == 1);
    CHECK(after_waiting || lines_with("") == 1);
    forget_lines();
}

/* ---- Waits that libcuonce cannot see ---- */

static void wait_and_go_ahead(void)
{
    const double before = seconds();
    run_unrelated(whole_group.unrelated, other);
    CHECK(seconds() - before >= 10);
}

static void go_at_once(void)
{
    const int before = sleeps();
    run_unrelated(whole_group.unrelated, other);
    CHECK(reads_on(&file_a.weights, first_weights, other));
    CHECK(reads_int(&whole_group.level, FIRST_LEVEL, other));
    CHECK(sleeps() == before);
}

static void wait_once(void)
{
    wait_and_go_ahead();
    go_at_once();
}

static void parent_in_exclusive_scope(void)
{
    hurry();
    start();
    begin_with_gain(&scope, &whole_group, 9, stream);
    join(spawn(wait_once));
    OK(CUONCE_PUT(&scope, gain, &(int){10}, sizeof(int)));
    join(spawn(go_at_once));
    CHECK(reads_int(&file_a.gain, 10, stream));
    OK(cuonce_end(&scope));
    went_ahead(true);
    CHECK(all_read_gain(FIRST_GAIN));
}

static void each_scope_anew(void)
{
    hurry();
    start();
    for (int round = 0; round < 2; round++) {
        begin_with_gain(&scope, &whole_group, 9, stream);
        join(spawn(wait_once));
        OK(cuonce_end(&scope));
    }
    went_ahead(true);
}

static void read_first_gain(void)
{
    CHECK(reads_int(&file_a.gain, FIRST_GAIN, other));
}

static void with_first_use(void)
{
    hurry();
    start();
    begin_with_gain(&scope, &per_file, 9, stream);
    join(spawn(read_first_gain));
    CHECK(reads_int(&file_b.gain, 9, stream));
    OK(cuonce_end(&scope));
    went_ahead(true);
}

static void parent_in_shared_scope(void)
{
    hurry();
    start();
    OK(cuonce_begin(&scope, &scoped, stream));
    join(spawn(go_at_once));
    CHECK(lines_with("") == 0);
    OK(CUONCE_SET(gain, &(int){8}));
    join(spawn(wait_once));
    CHECK(reads_int(&file_a.gain, FIRST_GAIN, stream));
    OK(cuonce_end(&scope));
    went_ahead(true);
    CHECK(all_read_gain(8));
}

static void set_roots(void)
{
    CUDA(cudaSetDevice(0));
    OK(CUONCE_WRITE(roots, &(double){-1}, sizeof(double), 0));
}

/* As when the set waits for a kernel that runs until the worker's kernel stops it. */
static void set_that_hangs(void)
{
    hurry();
    start();
    CHECK(reads_on(&file_a.weights, first_weights, stream));
    standin_hold("cuCtxSynchronize");
    const pthread_t setter = spawn(set_roots);
    standin_wait_until_held();
    wait_once();
    join(spawn(go_at_once));
    standin_let_go();
    join(setter);
    went_ahead(true);
    CHECK(CUONCE_VALUE(roots)[0] == -1 && reads(&file_a.roots, CUONCE_VALUE(roots)));
}

static void launch_twice(void)
{
    wait_and_go_ahead();
    const int before = sleeps();
    run_unrelated(whole_group.unrelated, other);
    CHECK(sleeps() == before);
}

static int join_a_worker(void)
{
    join(spawn(launch_twice));
    return 0;
}

static void parent_in_function_of(cuonce_group *group, int (**function)(void))
{
    hurry();
    start();
    *function = join_a_worker;
    OK(cuonce_ensure(group));
    went_ahead(true);
    CHECK(reads(&file_a.roots, CUONCE_VALUE(roots)) && reads(&file_a.table, &CUONCE_VALUE(table)));
    CHECK(counts().fills == 1 && counts().made == 1);
}

static void parent_in_fill(void)
{
    parent_in_function_of(&plain, &while_filling);
}

static void parent_in_context_fill(void)
{
    parent_in_function_of(&tables, &while_making);
}

/* ---- Cycles, which it can ---- */

static int first_has_launched, second_has_launched;

static void launch_in_level_scope(void)
{
    cuonce_scope own;
    begin_with_level(&own, 4, other);
    const unsigned char *const out = start_read(&whole_group.level, other, A_WHILE);
    raise_flag(&first_has_launched);
    if (flag_is_up(&may_resume))
        await_flag(&second_has_launched);
    OK(cuonce_end(&own));
    CHECK(got_gain(out, 4, other));
}

/* This thread has the scope of `gain`, and the worker, in that of `level`, waits for it. */
static pthread_t block_a_worker(void)
{
    static struct task worker;
    start();
    warm_up();
    begin_with_gain(&scope, &whole_group, 9, stream);
    start_task(&worker, launch_in_level_scope);
    CHECK(is_blocked(&worker));
    return worker.thread;
}

static void launch_closes_cycle(void)
{
    const pthread_t worker = block_a_worker();
    const unsigned char *const out = start_read(&file_a.gain, stream, A_WHILE);
    OK(cuonce_end(&scope));
    join(worker);
    CHECK(got_gain(out, 9, stream));
    went_ahead(false);
}

static void begin_closes_cycle(void)
{
    cuonce_scope inner;
    const pthread_t worker = block_a_worker();
    begin_with_level(&inner, 5, stream);
    CHECK(reads_int(&whole_group.level, 5, stream) && reads_int(&file_a.gain, 9, stream));
    OK(cuonce_end(&inner));
    OK(cuonce_end(&scope));
    join(worker);
    went_ahead(false);
}

static void hook_closes_cycle(void)
{
    const pthread_t worker = block_a_worker();
    OK(cuonce_ensure(&levels));
    CHECK(holds(&whole_group.level, &(int){FIRST_LEVEL}));
    OK(cuonce_end(&scope));
    join(worker);
    went_ahead(false);
}

static void both_stay_open(void)
{
    struct task worker;
    hurry();
    start();
    raise_flag(&may_resume);
    begin_with_gain(&scope, &whole_group, 9, stream);
    start_task(&worker, launch_in_level_scope);
    sleeps_for(&worker, 20);
    CHECK(reads_int(&file_a.gain, 9, stream));
    raise_flag(&second_has_launched);
    await_flag(&first_has_launched);
    OK(cuonce_end(&scope));
    join(worker.thread);
    went_ahead(true);
}

static void own_group_often(int index)
{
    cudaStream_t own_stream = new_stream();
    for (int own = 100 * index; own < 100 * index + 50; own++) {
        cuonce_scope own_scope;
        if (index % 2)
            begin_with_level(&own_scope, own, own_stream);
        else
            begin_with_gain(&own_scope, &whole_group, own, own_stream);
        const unsigned char *const out =
            start_read(index % 2 ? &whole_group.level : &file_a.gain, own_stream, 20000);
        OK(cuonce_end(&own_scope));
        CHECK(got_gain(out, own, own_stream));
    }
}

static void two_groups_often(void)
{
    start();
    in_threads(4, own_group_often);
    CHECK(lines_with("") <= 1 && lines_with("") == lines_with("goes ahead"));
    forget_lines();
}

static int use_scoped_group(void)
{
    return (int)cuonce_ensure(&scoped);
}

static void fill_plain_group(void)
{
    OK(cuonce_prepare(&plain));
}

static void fill_waits_for_scope(void)
{
    struct task worker;
    start();
    while_filling = use_scoped_group;
    begin_with_gain(&scope, &whole_group, 9, stream);
    start_task(&worker, fill_plain_group);
    CHECK(is_blocked(&worker));
    CHECK(reads_int(&file_a.gain, 9, stream));
    OK(cuonce_end(&scope));
    join(worker.thread);
    went_ahead(false);
    CHECK(reads(&file_a.roots, CUONCE_VALUE(roots)));
}

/* ---- This program holds libcuonce's objects, so the linker's flags apply to them too. ---- */

static void own_calls_bypass(void)
{
    OK(cuonce_ensure(&scoped));
    OK(cuonce_verify(&levels));
    CHECK(counts().fills == 0 && counts().made == 0 && cuonce_upload_count(&plain) == 0);
    CHECK(cuonce_upload_count(&scoped) == 1 && holds(&file_c.gain, &(int){FIRST_GAIN}));
}

#define TWO_SCOPES "two threads in exclusive scopes of two groups of one file "
static const struct scenario scenarios[] = {
    {"a worker's launch goes ahead of its parent's exclusive scope after 10 s, and then at once",
     BOTH, parent_in_exclusive_scope},
    {"a launch that went ahead of one scope waits for the next, and says so once", BOTH,
     each_scope_anew},
    {"a launch that goes ahead of a scope still gets first use", BOTH, with_first_use},
    {"a worker's launch goes ahead of its parent's shared scope and a pending set", BOTH,
     parent_in_shared_scope},
    {"a launch goes ahead of a plain group's set after 10 s, and then at once", STANDIN,
     set_that_hangs},
    {"a worker's launch goes ahead of the fill that waits for it", BOTH, parent_in_fill},
    {"a worker's launch goes ahead of the per-context fill that waits for it", BOTH,
     parent_in_context_fill},
    {TWO_SCOPES "both launch, without waiting 10 s", BOTH, launch_closes_cycle},
    {TWO_SCOPES "go on where one launches and the other begins a scope", BOTH, begin_closes_cycle},
    {TWO_SCOPES "go on where one launches and the other calls a hook", BOTH, hook_closes_cycle},
    {TWO_SCOPES "launch, and wait for each other", BOTH, both_stay_open},
    {"four threads keep taking exclusive scopes of two groups of one file", BOTH, two_groups_often},
    {"a launch in a scope goes ahead of a fill that waits for that scope", BOTH,
     fill_waits_for_scope},
    {"libcuonce's own calls bypass the seam where it is linked statically", BOTH, own_calls_bypass},
};
SCENARIO_MAIN(scenarios)
