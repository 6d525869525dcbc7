/* The host half, which needs no CUDA. */
#include "tests/cuonce/fixture/observe.h"

#include <cuonce.h>

#include "lib/cuonce/host/host.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

struct odd {
    unsigned char byte[67];
};

CUONCE_DECLARE_GROUP(first);
CUONCE_DECLARE_GROUP(second);
CUONCE_DECLARE(int[2], fixed);
CUONCE_DECLARE(int, left);
CUONCE_DECLARE(int, right);
CUONCE_DECLARE(struct odd, odd);

struct maker {
    int (*act)(void);
    int runs, value;
};
static struct maker init_maker, left_maker = {.value = 1}, right_maker = {.value = 2};

static int init(void *arg)
{
    struct maker *const maker = arg;
    maker->runs++;
    return maker->act ? maker->act() : 0;
}

static int fill(void *value, size_t size, void *arg)
{
    const struct maker *const maker = arg;
    CHECK(size == sizeof(int) && memcmp(value, &(int){0}, size) == 0);
    memcpy(value, &maker->value, size);
    return init(arg);
}

CUONCE_DEFINE_GROUP(first);
CUONCE_DEFINE(first, fixed, {3, 4});
CUONCE_DEFINE_LAZY(first, left, fill, &left_maker);
CUONCE_DEFINE_LAZY(first, odd, NULL, NULL);
CUONCE_ON_FIRST_USE(first, init, &init_maker);
CUONCE_DEFINE_GROUP(second);
CUONCE_DEFINE_LAZY(second, right, fill, &right_maker);

static int fail(void)
{
    return 42;
}

static void prepare_first(void)
{
    OK(cuonce_prepare(&first));
}

static void on_demand(void)
{
    CHECK(init_maker.runs == 0);
    CHECK(CUONCE_VALUE(fixed)[1] == 4 && init_maker.runs == 1 && left_maker.runs == 0);
    CHECK(CUONCE_VALUE(left) == 1 && CUONCE_VALUE(odd).byte[66] == 0);
    prepare_first();
    prepare_first();
    CHECK(init_maker.runs == 1 && left_maker.runs == 1 && right_maker.runs == 0);
    CHECK(cuonce_upload_count(&first) == 0 && *cuonce_error_message() == '\0');
}

static int dawdle(void)
{
    linger();
    return 0;
}

static void read_left(int index)
{
    if (index % 2)
        prepare_first();
    CHECK(CUONCE_VALUE(left) == 1);
}

static void together(void)
{
    init_maker.act = left_maker.act = dawdle;
    in_threads(16, read_left);
    CHECK(init_maker.runs == 1 && left_maker.runs == 1);
}

static void read_right(void)
{
    CHECK(CUONCE_VALUE(right) == 2);
}

static void published(void)
{
    const pthread_t filler = spawn_and_wait(read_right);
    read_right();
    join(filler);
}

static void failed_fill(void)
{
    int out = -1;
    left_maker.act = fail;
    GIVES(CUONCE_FILL_FAILED, CUONCE_GET(left, &out));
    SAYS("constant 'left' of group 'first'"), SAYS("host.c"), SAYS("returned 42");
    GIVES(CUONCE_FILL_FAILED, cuonce_prepare(&first));
    CHECK(out == -1);
    left_maker.act = NULL;
    CHECK(CUONCE_VALUE(left) == 1 && left_maker.runs == 3);
}

static void read_left_value(void)
{
    (void)CUONCE_VALUE(left);
}

static void value_stops(void)
{
    left_maker.act = fail;
    CHECK(stops_with(read_left_value, "cuonce: ") && contains(log_text(), "returned 42") &&
          contains(log_text(), "constant 'left' of group 'first'"));
    left_maker.act = NULL;
    init_maker.act = fail;
    CHECK(stops_with(read_left_value, "init of group 'first'"));
}

static int explain_failure(void)
{
    return (int)cuonce_fail(CUONCE_FILL_FAILED, "%s", "100% of the %s is missing");
}

static void failed_init(void)
{
    init_maker.act = explain_failure;
    GIVES(CUONCE_FILL_FAILED, cuonce_prepare(&first));
    SAYS("init of group 'first'"), SAYS("100% of the %s is missing");
    CHECK(left_maker.runs == 0);
    init_maker.act = NULL;
    prepare_first();
    CHECK(init_maker.runs == 2 && left_maker.runs == 1);
}

static const char *filler_text;

static int explain_at_length(void)
{
    char text[6000] = "";
    for (char *end = text; end < text + 5000;)
        end = stpcpy(end, filler_text);
    return (int)cuonce_fail(CUONCE_FILL_FAILED, "cannot open %s; install the tables", text);
}

static void long_message(void)
{
    static const char *const fillers[] = {"x", "\u20ac", "x\u20ac", "\U0001d70b", "x\U0001d70b"};
    CHECK(setlocale(LC_CTYPE, "C.UTF-8"));
    left_maker.act = explain_at_length;
    for (size_t i = 0; i < sizeof fillers / sizeof *fillers; i++) {
        filler_text = fillers[i];
        explain_at_length();
        SAYS("..."), SAYS("; install the tables");
        GIVES(CUONCE_FILL_FAILED, cuonce_prepare(&first));
        SAYS("constant 'left' of group 'first'"), SAYS("; install the tables");
        CHECK(mbstowcs(NULL, cuonce_error_message(), 0) != (size_t)-1);
    }
    for (int depth = 0; depth < 100; depth++)
        cuonce_fail(CUONCE_MISUSE, "in layer %d: %s", depth, cuonce_error_message());
    SAYS("; install the tables");
}

static int set_from_fixed(void)
{
    const int sum = CUONCE_VALUE(fixed)[0] + CUONCE_VALUE(fixed)[1];
    OK(CUONCE_SET(left, &sum));
    return CUONCE_VALUE(left) != sum;
}

static void init_sets(void)
{
    init_maker.act = set_from_fixed;
    CHECK(CUONCE_VALUE(left) == 7 && left_maker.runs == 0);
}

static int set_default(void)
{
    return (int)CUONCE_SET(left, &(int){1});
}

static void set_before_init(void)
{
    init_maker.act = set_default;
    OK(CUONCE_SET(left, &(int){9}));
    CHECK(CUONCE_VALUE(left) == 9 && init_maker.runs == 1);
}

/* As when two libraries hold one static archive, and when a program has a copy of a record. */
static void odd_linking(void)
{
    cuonce_group copy = {.name = "copy", .binary = CUONCE_CALLER};
    cuonce_record_group(&second);
    cuonce_record_constant(&right_cuonce);
    CHECK(of_group(&second)->next != &second && of_constant(&right_cuonce)->next != &right_cuonce);
    OK(cuonce_prepare(&second));
    GIVES(CUONCE_MISUSE, cuonce_ensure(&copy)), SAYS("-Bsymbolic");
}

/* Records are linked by hand here, as ThreadSanitizer does not look inside dlopen. */
static void link_or_report(int index)
{
    static cuonce_file file = {.name = "late.cu", .binary = CUONCE_CALLER};
    static cuonce_copy copies[4000];
    FILE *const sink = fopen("/dev/null", "w");
    CHECK(sink);
    for (size_t i = 0; index == 0 && i < sizeof copies / sizeof *copies; i++) {
        copies[i] = (cuonce_copy){.constant = &right_cuonce, .file = &file, .symbol = &copies[i]};
        cuonce_record_copy(&copies[i]);
    }
    for (int round = 0; index > 0 && round < 200; round++)
        OK(cuonce_report(sink));
    fclose(sink);
}

static void lists_stay_whole(void)
{
    int count = 0;
    in_threads(4, link_or_report);
    FOR_EACH_COPY (copy, &right_cuonce) {
        count++;
    }
    CHECK(count == 4000);
}

static int peek_left(void)
{
    (void)CUONCE_VALUE(left);
    return 0;
}

static int peek_right(void)
{
    (void)CUONCE_VALUE(right);
    return 0;
}

static void zeros_are_not_kept(void)
{
    left_maker.act = peek_right;
    right_maker.act = fail;
    GIVES(CUONCE_FILL_FAILED, cuonce_prepare(&first));
    SAYS("'left'"), SAYS("'right'");
    right_maker.act = NULL;
    prepare_first();
    CHECK(left_maker.runs == 2);
}

static int call_own_hook(void)
{
    GIVES(CUONCE_RECURSIVE, cuonce_prepare(&first));
    GIVES(CUONCE_RECURSIVE, cuonce_ensure(&first));
    OK(cuonce_prepare(&second));
    return 0;
}

static void own_hook(void)
{
    init_maker.act = left_maker.act = call_own_hook;
    prepare_first();
}

static void cycle(void)
{
    init_maker.act = peek_left;
    GIVES(CUONCE_RECURSIVE, cuonce_prepare(&first));
    init_maker.act = NULL;
    left_maker.act = peek_right;
    right_maker.act = peek_left;
    GIVES(CUONCE_RECURSIVE, cuonce_prepare(&first));
    right_maker.act = NULL;
    prepare_first();
}

static int meet_then_peek_right(void)
{
    pause_inside();
    return peek_right();
}

static int meet_then_peek_left(void)
{
    await_flag(&has_paused);
    raise_flag(&may_resume);
    return peek_left();
}

static void prepare_in_cycle(int index)
{
    GIVES(CUONCE_RECURSIVE, cuonce_prepare(index ? &second : &first));
}

static void cycle_of_threads(void)
{
    left_maker.act = meet_then_peek_right;
    right_maker.act = meet_then_peek_left;
    in_threads(2, prepare_in_cycle);
}

static void set_replaces_fill(void)
{
    OK(CUONCE_SET(right, &(int){9}));
    CHECK(CUONCE_VALUE(right) == 9 && right_maker.runs == 0);

    left_maker.act = pause_inside;
    const pthread_t filler = spawn(prepare_first);
    await_flag(&has_paused);
    OK(cuonce_prepare(&second));
    OK(CUONCE_SET(left, &(int){8}));
    raise_flag(&may_resume);
    join(filler);
    CHECK(CUONCE_VALUE(left) == 8);
}

static void set_or_get(int index)
{
    for (int round = 0; round < 100000; round++) {
        struct odd mine;
        memset(&mine, round, sizeof mine);
        OK(index < 2 ? CUONCE_SET(odd, &mine) : CUONCE_GET(odd, &mine));
        CHECK(memcmp(mine.byte, mine.byte + 1, sizeof mine - 1) == 0);
    }
}

static void never_torn(void)
{
    in_threads(4, set_or_get);
}

static int pause_first_time(void)
{
    return left_maker.runs == 1 ? pause_inside() : 0;
}

static void cancelled(void)
{
    left_maker.act = pause_first_time;
    const pthread_t filler = spawn(prepare_first);
    await_flag(&has_paused);
    struct task waiter;
    start_task(&waiter, prepare_first);
    CHECK(is_blocked(&waiter));
    CHECK(pthread_cancel(waiter.thread) == 0 && pthread_cancel(filler) == 0);
#ifdef __GLIBC__
    const int runs = 2;
#else
    const int runs = 1; /* the cancellation waits until the call has returned */
    raise_flag(&may_resume);
#endif
    join(filler);
    join(waiter.thread);
    CHECK(CUONCE_VALUE(left) == 1 && left_maker.runs == runs);
}

static void fill_in_child(void)
{
    left_maker.act = NULL;
    CHECK(CUONCE_VALUE(left) == 1);
}

static void fork_during_fill(void)
{
    left_maker.act = pause_inside;
    const pthread_t filler = spawn(prepare_first);
    await_flag(&has_paused);
    struct task waiter;
    start_task(&waiter, prepare_first);
    CHECK(is_blocked(&waiter));
    in_child(fill_in_child);
    raise_flag(&may_resume);
    join(filler);
    join(waiter.thread);
}

static int create(void **object, void *arg)
{
    *object = arg;
    return 0;
}

static void bad_arguments(void)
{
    cuonce_group blank = {0};
    cuonce_singleton empty = CUONCE_SINGLETON(NULL, NULL, NULL);
    cuonce_scope scope = {0};
    int *const nowhere = NULL;
    GIVES(CUONCE_MISUSE, cuonce_ensure(NULL));
    GIVES(CUONCE_MISUSE, cuonce_prepare(&blank));
    GIVES(CUONCE_MISUSE, CUONCE_GET(left, nowhere));
    GIVES(CUONCE_MISUSE, CUONCE_SET(left, nowhere));
    GIVES(CUONCE_MISUSE, cuonce_set(NULL, &scope, sizeof scope, CUONCE_CALLER));
    GIVES(CUONCE_MISUSE, cuonce_instance(NULL, NULL));
    GIVES(CUONCE_MISUSE, cuonce_instance(&empty, NULL));
    GIVES(CUONCE_MISUSE, cuonce_begin(NULL, &first, NULL));
    GIVES(CUONCE_MISUSE, cuonce_end(NULL));
    GIVES(CUONCE_MISUSE, cuonce_end(&scope));
    GIVES(CUONCE_MISUSE, cuonce_begin(&scope, &first, NULL));
    SAYS("CUONCE_DEFINE_SCOPED_GROUP");
    GIVES(CUONCE_MISUSE, cuonce_report(NULL));
    FILE *const full = fopen("/dev/full", "w");
    CHECK(full);
    GIVES(CUONCE_MISUSE, cuonce_report(full));
    SAYS("cannot write");
    fclose(full);
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
    CHECK(strcmp(cuonce_status_name((cuonce_status)99), "unknown status") == 0);
    CHECK(strcmp(cuonce_status_name(CUONCE_MISMATCH), "CUONCE_MISMATCH") == 0);
}

static void fail_alone(void)
{
    GIVES(CUONCE_MISUSE, cuonce_end(NULL));
}

static void no_device(void)
{
    cuonce_singleton singleton = CUONCE_SINGLETON(create, NULL, NULL);
    void *object = &object;
    GIVES(CUONCE_NO_DEVICE, cuonce_instance(&singleton, &object));
    CHECK(!object);
    GIVES(CUONCE_NO_DEVICE, cuonce_ensure(&first));
    join(spawn(fail_alone));
    SAYS("group 'first'");
    CHECK(CUONCE_VALUE(left) == 1);
}

static const char early[] = "a set works in a constructor";

__attribute__((constructor)) static void set_early(void)
{
    if (in_scenario(early))
        OK(CUONCE_SET(left, &(int){5}));
}

static void was_set_early(void)
{
    CHECK(CUONCE_VALUE(left) == 5 && left_maker.runs == 0);
}

static const struct scenario scenarios[] = {
    {"values fill on demand, after the init", HOST, on_demand},
    {"16 threads share one init and one fill", HOST, together},
    {"a value that one thread filled is whole for another", HOST, published},
    {"a failed fill gives a status and a message, and is retried", HOST, failed_fill},
    {"CUONCE_VALUE stops the program if its fill or init fails", HOST, value_stops},
    {"a failed init stops the fills, and is retried", HOST, failed_init},
    {"a long message is cut between characters, and keeps its constant and its cure", HOST,
     long_message},
    {"an init may read fixed values and set others", HOST, init_sets},
    {"an init does not undo an earlier set", HOST, set_before_init},
    {"a record may be linked twice, but must be linked", HOST, odd_linking},
    {"the lists stay whole while records are linked", HOST, lists_stay_whole},
    {"a fill that was given zeros has failed", HOST, zeros_are_not_kept},
    {"a fill may use other groups, and not its own hook", HOST, own_hook},
    {"a cycle of fills is refused", HOST, cycle},
    {"a cycle across threads is refused", HOST, cycle_of_threads},
    {"a set replaces a pending fill, even a running one", HOST, set_replaces_fill},
    {"a get beside sets is never torn", HOST, never_torn},
    {"a thread cancelled inside a fill leaves it to the next", HOST, cancelled},
    {"a child forked during a fill fills for itself", HOST, fork_during_fill},
    {"bad arguments are named", HOST, bad_arguments},
    {"with no device the host still works, and messages are per thread", HOST, no_device},
    {early, HOST, was_set_early},
};
SCENARIO_MAIN(scenarios)
