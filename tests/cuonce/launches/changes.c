/* No set or put overtakes a launch that has no scope of its own. */
#include "library/steps.h"
#include "tests/cuonce/fixture/sweep.h"

static cudaStream_t stream, other;

static void start(void)
{
    stream = new_stream();
    other = new_stream();
    load_kernels();
    CHECK(reads_int(&file_a.gain, FIRST_GAIN, stream));
}

static void put_follows(void)
{
    start();
    for (int form = 0; form < FORMS; form++) {
        const unsigned char *const out =
            start_read_by(whole_group.launch, (enum form)form, &file_a.gain, stream, A_WHILE);
        CHECK(got_gain(read_with(9, other, 0), 9, other) && got_gain(out, FIRST_GAIN, stream));
    }
}

static void set_follows(void)
{
    start();
    const unsigned char *out = start_read(&file_a.gain, stream, A_WHILE);
    OK(CUONCE_SET(gain, &(int){8}));
    CHECK(reads_int(&file_a.gain, 8, other) && got_gain(out, FIRST_GAIN, stream));
    out = start_read(&whole_group.level, stream, A_WHILE);
    OK(CUONCE_SET(level, &(int){4}));
    OK(cuonce_ensure(&levels));
    CHECK(holds(&whole_group.level, &(int){4}) && got_gain(out, FIRST_LEVEL, stream));
}

static void stream_is_gone(void)
{
    start();
    const unsigned char *const out = start_read(&file_a.gain, stream, A_WHILE);
    CUDA(cudaStreamDestroy(stream));
    empty_scope_with(9, other);
    CUDA(cudaDeviceSynchronize());
    CHECK(got_gain(out, FIRST_GAIN, other));
}

static const unsigned char *workers_out;

static void launch_and_exit(void)
{
    workers_out = start_read(&file_a.gain, cudaStreamPerThread, A_WHILE);
}

static void thread_is_gone(void)
{
    start();
    join(spawn(launch_and_exit));
    empty_scope_with(9, other);
    CUDA(cudaDeviceSynchronize());
    CHECK(got_gain(workers_out, FIRST_GAIN, other));
}

static void undoing_follows(void)
{
    start();
    const unsigned char *const out = read_with(9, stream, A_WHILE);
    CHECK(reads_int(&file_a.gain, FIRST_GAIN, other) && got_gain(out, 9, stream));
}

static void follows_queued_change(void)
{
    start();
    start_read(&file_a.gain, stream, A_WHILE);
    OK(CUONCE_SET(gain, &(int){8}));
    empty_scope(stream);
    CHECK(reads_int(&file_a.gain, 8, other));
}

/* ---- Other threads' scopes ---- */

static void read_groups_values(void)
{
    CHECK(reads_int(&file_a.gain, FIRST_GAIN, other));
    CHECK(reads_int(&whole_group.level, FIRST_LEVEL, other));
}

static void waits_for_exclusive(void)
{
    cuonce_scope scope;
    struct task worker;
    start();
    begin_with_gain(&scope, &whole_group, 9, stream);
    start_task(&worker, read_groups_values);
    CHECK(is_blocked(&worker));
    const unsigned char *const out = start_read(&file_a.gain, stream, A_WHILE);
    OK(cuonce_end(&scope));
    join(worker.thread);
    CHECK(got_gain(out, 9, stream));
}

static void beside_shared(void)
{
    cuonce_scope scope;
    start();
    OK(cuonce_begin(&scope, &scoped, stream));
    join(spawn(read_groups_values));
    OK(cuonce_end(&scope));
}

static bool gain_is_held;

static void use_the_rest(void)
{
    cuonce_scope scope;
    if (gain_is_held)
        begin_with_level(&scope, 9, new_stream());
    else
        begin_with_gain(&scope, &whole_group, 9, new_stream());
    OK(cuonce_end(&scope));
    OK(CUONCE_SET(weights, &(unsigned[3]){1, 2, 3}));
}

static void all_or_none(void)
{
    start();
    for (int round = 0; round < 2; round++) {
        cuonce_scope scope;
        struct task worker;
        gain_is_held = round;
        OK(cuonce_begin_exclusive(&scope, gain_is_held ? &scoped : &levels, stream));
        start_task(&worker, read_groups_values);
        CHECK(is_blocked(&worker));
        join(spawn(use_the_rest));
        CHECK(is_blocked(&worker));
        OK(cuonce_end(&scope));
        join(worker.thread);
    }
}

/* ---- Plain groups ---- */

static unsigned phase;

static void set_next_phase(void)
{
    CUDA(cudaSetDevice(0));
    const unsigned next = __atomic_add_fetch(&phase, 1, __ATOMIC_SEQ_CST);
    OK(CUONCE_SET(weights, &(unsigned[3]){next, next, next}));
}

static unsigned phase_in(const unsigned char *out, cudaStream_t on)
{
    unsigned seen[3];
    fetch(seen, out, sizeof seen, on);
    CHECK(seen[0] == seen[1] && seen[1] == seen[2]);
    return seen[0];
}

static void read_new_phase(void)
{
    CHECK(phase_in(start_read(&file_a.weights, other, 0), other) == 1);
}

static void set_holds_back(void)
{
    struct task worker;
    start();
    const unsigned char *const out = start_read(&file_a.weights, stream, A_WHILE);
    standin_hold("cuCtxSynchronize");
    const pthread_t setter = spawn(set_next_phase);
    standin_wait_until_held();
    start_task(&worker, read_new_phase);
    CHECK(is_blocked(&worker));
    standin_let_go();
    join(setter);
    join(worker.thread);
    CHECK(got(out, first_weights, sizeof first_weights, stream));
}

static void set_in_other_context(void)
{
    start();
    CUcontext primary = current_context();
    CUcontext second = create_context();
    make_current(primary);
    const unsigned char *const out = start_read(&file_a.weights, stream, A_WHILE);
    make_current(second);
    OK(CUONCE_SET(weights, &(unsigned[3]){1, 1, 1}));
    make_current(primary);
    read_new_phase();
    CHECK(got(out, first_weights, sizeof first_weights, stream));
}

/* ---- Every interleaving, on the stand-in ---- */

static const unsigned char *intruders_out;

static void launch_gain(void)
{
    intruders_out = start_read(&file_a.gain, other, A_WHILE);
}

static void launch_weights(void)
{
    intruders_out = start_read(&file_a.weights, other, A_WHILE);
}

static void put_gain(void)
{
    intruders_out = read_with(9, other, A_WHILE);
}

static enum form swept_form;
static bool at_first_use;

static void begin_round(void)
{
    if (at_first_use)
        CUDA(cudaDeviceReset());
    stream = new_stream();
    other = new_stream();
    allow_intrusion();
}

static void launch_under_put(void)
{
    begin_round();
    const unsigned char *const out =
        start_read_by(whole_group.launch, swept_form, &file_a.gain, stream, A_WHILE);
    CHECK(!await_intrusion() || got_gain(intruders_out, 9, other));
    CHECK(got_gain(out, FIRST_GAIN, stream));
}

static void put_under_launch(void)
{
    begin_round();
    const unsigned char *const out = read_with(9, stream, A_WHILE);
    CHECK(!await_intrusion() || got_gain(intruders_out, FIRST_GAIN, other));
    CHECK(got_gain(out, 9, stream));
}

static void launch_under_set(void)
{
    const unsigned before = phase;
    begin_round();
    const unsigned char *const out =
        start_read_by(whole_group.launch, swept_form, &file_a.weights, stream, A_WHILE);
    await_intrusion();
    const unsigned seen = phase_in(out, stream);
    CHECK(seen == before || seen == phase);
    CHECK(phase_in(start_read(&file_a.weights, stream, 0), stream) == phase);
}

static void set_under_launch(void)
{
    begin_round();
    set_next_phase();
    const unsigned seen = await_intrusion() ? phase_in(intruders_out, other) : phase;
    CHECK(seen == phase || seen == phase - 1);
    CHECK(phase_in(start_read(&file_a.weights, stream, 0), stream) == phase);
}

static void sweep_launches(void (*round)(void), void (*intrusion)(void))
{
    start();
    set_next_phase();
    sweep(round, intrusion);
    swept_form = REPLAY;
    sweep(round, intrusion);
    swept_form = LAUNCH_KERNEL;
    at_first_use = true;
    sweep(round, intrusion);
}

static void puts_in_launches(void)
{
    sweep_launches(launch_under_put, put_gain);
}

static void sets_in_launches(void)
{
    sweep_launches(launch_under_set, set_next_phase);
}

static void launches_in_changes(void)
{
    start();
    set_next_phase();
    sweep(put_under_launch, launch_gain);
    sweep(set_under_launch, launch_weights);
}

static const struct scenario scenarios[] = {
    {"a put waits for a kernel that was launched in no scope, in any form", BOTH, put_follows},
    {"a scoped group's set waits for a kernel that was launched in no scope", BOTH, set_follows},
    {"a put waits for a launch whose stream has been destroyed", BOTH, stream_is_gone},
    {"a put waits for a launch whose thread has exited", BOTH, thread_is_gone},
    {"a launch undoes the last scope's put, behind that scope's kernels", BOTH, undoing_follows},
    {"a launch follows a change that is queued on another stream", BOTH, follows_queued_change},
    {"a launch waits for another thread's exclusive scope, and reads the group's values", BOTH,
     waits_for_exclusive},
    {"a launch does not wait for another thread's shared scope", BOTH, beside_shared},
    {"a launch that waits for one group holds none of its others", BOTH, all_or_none},
    {"a plain group's set holds launches back while it waits and copies", STANDIN, set_holds_back},
    {"a launch brings a plain group's set from another context, behind earlier kernels", BOTH,
     set_in_other_context},
    {"a put may come at any step of a launch, a replay or a launch's first use", STANDIN,
     puts_in_launches},
    {"a plain group's set may come at any step of a launch, a replay or a launch's first use",
     STANDIN, sets_in_launches},
    {"a launch may come at any step of a put or of a plain group's set", STANDIN,
     launches_in_changes},
};
SCENARIO_MAIN(scenarios)
