/* Work that must grow no faster than the job. Each job is done at two sizes, one ten times the
   other, by a libcuonce that calls back here at each of its basic blocks. */
#include "constants.h"
#include "tests/cuonce/fixture/code.h"
#include "tests/cuonce/fixture/observe.h"
#include "tests/standin/standin.h"

static long blocks;

void __sanitizer_cov_trace_pc(void);
void __sanitizer_cov_trace_pc(void)
{
    __atomic_add_fetch(&blocks, 1, __ATOMIC_RELAXED);
}

#define DEFINE(group, name) CUONCE_DEFINE(group, name, 1);
CUONCE_DEFINE_SCOPED_GROUP(few);
CUONCE_DEFINE_SCOPED_GROUP(many);
FOR_FEW(DEFINE)
FOR_MANY(DEFINE)

static const int two = 2;
#define PUT(group, name) CUONCE_WITH(name, &two, sizeof two),
static const cuonce_put few_puts[] = {FOR_FEW(PUT)}, many_puts[] = {FOR_MANY(PUT)};

static const struct size {
    cuonce_group *group;
    const cuonce_put *puts;
    size_t count;
    const char *global;
} small = {&few, few_puts, 30, "few_000:4"}, large = {&many, many_puts, 300, "many_000:4"};

static long work_of(void (*job)(const struct size *size), const struct size *size)
{
    const long before = __atomic_load_n(&blocks, __ATOMIC_RELAXED);
    job(size);
    return __atomic_load_n(&blocks, __ATOMIC_RELAXED) - before;
}

/* Sorting makes ten times the job about 17 times the work, and a walk inside a walk up to 100. */
#define CHECK_LINEAR(job) check_linear(#job, job)
static void check_linear(const char *name, void (*job)(const struct size *size))
{
    const long less = work_of(job, &small), more = work_of(job, &large);
    if (more >= 17 * less)
        fprintf(stderr, "%s ran %ld blocks, and then %ld\n", name, less, more);
    CHECK(more > less && more < 17 * less);
}

/* ---- Many constants ---- */

static void hook(const struct size *size)
{
    OK(cuonce_ensure(size->group));
}

static void verify(const struct size *size)
{
    OK(cuonce_verify(size->group));
}

static void report(const struct size *size)
{
    (void)size;
    FILE *const sink = fopen("/dev/null", "w");
    CHECK(sink);
    OK(cuonce_report(sink));
    fclose(sink);
}

static void empty_per_file(const struct size *size)
{
    cuonce_scope scope;
    OK(begin_per_file(&scope, size->group, NULL, 0));
    OK(cuonce_end(&scope));
}

static void list_whole(const struct size *size)
{
    cuonce_scope scope;
    OK(cuonce_begin_with(&scope, size->group, NULL, size->puts, size->count));
    OK(cuonce_end(&scope));
}

static void list_per_file(const struct size *size)
{
    cuonce_scope scope;
    OK(begin_per_file(&scope, size->group, size->puts, size->count));
    OK(cuonce_end(&scope));
}

static void one_by_one_per_file(const struct size *size)
{
    cuonce_scope scope;
    OK(begin_per_file(&scope, size->group, NULL, 0));
    for (size_t i = 0; i < size->count; i++)
        OK(cuonce_put_at(&scope, size->puts[i].constant, &two, sizeof two, 0));
    OK(cuonce_end(&scope));
}

static void set_all(const struct size *size)
{
    for (size_t i = 0; i < size->count; i++)
        OK(cuonce_write(size->puts[i].constant, &two, sizeof two, 0, CUONCE_CALLER));
}

static void first_use(void)
{
    CHECK_LINEAR(hook);
    CHECK_LINEAR(set_all);
    CHECK_LINEAR(hook);
    CHECK_LINEAR(verify);
    CHECK_LINEAR(list_whole);
    CHECK_LINEAR(hook);
}

static void per_file_puts(void)
{
    CHECK_LINEAR(empty_per_file);
    CHECK_LINEAR(list_per_file);
    CHECK_LINEAR(one_by_one_per_file);
    CHECK_LINEAR(empty_per_file);
}

/* ---- Attached code ---- */

enum { MODULES = 10 };
static struct code modules[2][MODULES];
static int attached;

static void attach_next(const struct size *size)
{
    struct code *const code = &modules[size == &large][attached];
    *code = load_code(attached % 2 ? LIBRARY : MODULE, size->global);
    OK(attach(size->group, code));
}

static void detach_all(const struct size *size)
{
    for (int i = 0; i < MODULES; i++)
        OK(detach(size->group, &modules[size == &large][i]));
}

static void attached_constants(void)
{
    CHECK_LINEAR(hook);
    for (attached = 0; attached < MODULES; attached++) {
        CHECK_LINEAR(attach_next);
        CHECK_LINEAR(hook);
    }
    const long listing = work_of(report, NULL);
    CHECK(listing < 100L * (MODULES + 1) * (long)(small.count + large.count));
    CHECK_LINEAR(list_per_file);
    CHECK_LINEAR(detach_all);
}

static uint64_t searches(void)
{
    return standin_calls("cuModuleGetGlobal") + standin_calls("cuLibraryGetGlobal");
}

/* Loading the test's code makes no search. */
static void searched_once(void)
{
    hook(&large);
    for (attached = 0; attached < MODULES; attached++) {
        const uint64_t before = searches();
        attach_next(&large);
        hook(&large);
        CHECK(searches() > before && searches() - before <= large.count + 1);
    }
}

/* ---- Many ranges of one constant ---- */

enum { WRITES_A_CONSTANT = 10, TABLE_SIZE = 300 * WRITES_A_CONSTANT * 8 };

CUONCE_DECLARE(char[TABLE_SIZE], short_table);
CUONCE_DECLARE(char[TABLE_SIZE], long_table);
CUONCE_DEFINE_SCOPED_GROUP(few_writes);
CUONCE_DEFINE_LAZY(few_writes, short_table, NULL, NULL);
CUONCE_DEFINE_SCOPED_GROUP(many_writes);
CUONCE_DEFINE_LAZY(many_writes, long_table, NULL, NULL);

static cuonce_group *table_group(const struct size *size)
{
    return size == &small ? &few_writes : &many_writes;
}

/* They are scattered, and none touches another. */
static size_t place_of(size_t write, const struct size *size)
{
    return write * 7 % (size->count * WRITES_A_CONSTANT) * 8;
}

static void write_at(const struct size *size, size_t shift)
{
    for (size_t i = 0; i < size->count * WRITES_A_CONSTANT; i++) {
        const size_t offset = place_of(i, size) + shift;
        OK(size == &small ? CUONCE_WRITE(short_table, &two, 2, offset)
                          : CUONCE_WRITE(long_table, &two, 2, offset));
    }
}

static void write_outside(const struct size *size)
{
    write_at(size, 0);
}

static int write_in_init(void *is_large)
{
    write_at(is_large ? &large : &small, 4);
    return 0;
}
CUONCE_ON_FIRST_USE(few_writes, write_in_init, NULL);
CUONCE_ON_FIRST_USE(many_writes, write_in_init, &many_writes);

static void prepare_table(const struct size *size)
{
    OK(cuonce_prepare(table_group(size)));
}

static void init_writes(void)
{
    CHECK_LINEAR(write_outside);
    CHECK_LINEAR(prepare_table);
    CHECK(CUONCE_VALUE(long_table)[TABLE_SIZE - 8] == 2 &&
          CUONCE_VALUE(long_table)[TABLE_SIZE - 4] == 2);
}

static void hook_table(const struct size *size)
{
    OK(cuonce_ensure(table_group(size)));
}

static void put_ranges(const struct size *size)
{
    cuonce_scope scope;
    OK(cuonce_begin_exclusive(&scope, table_group(size), NULL));
    for (size_t i = 0; i < size->count * WRITES_A_CONSTANT; i++)
        OK(size == &small ? CUONCE_PUT_AT(&scope, short_table, &two, 2, place_of(i, size))
                          : CUONCE_PUT_AT(&scope, long_table, &two, 2, place_of(i, size)));
    OK(cuonce_end(&scope));
}

static void ranges_in_use(void)
{
    const struct code code = load_code(LIBRARY, "short_table:24000 long_table:24000");
    OK(attach(&few_writes, &code));
    OK(attach(&many_writes, &code));
    hook_table(&small), hook_table(&large);
    CHECK_LINEAR(write_outside);
    CHECK_LINEAR(hook_table);
    CHECK_LINEAR(put_ranges);
    CHECK_LINEAR(hook_table);
}

/* ---- Many threads ---- */

static void put_once(void)
{
    cuonce_scope scope;
    OK(cuonce_begin_with(&scope, &few, NULL, few_puts, 1));
    OK(cuonce_end(&scope));
}

/* They all wait behind one scope, and then each takes its turn. */
static void queue_up(const struct size *size)
{
    static struct task tasks[300];
    cuonce_scope scope;
    OK(cuonce_begin_exclusive(&scope, &few, NULL));
    for (size_t i = 0; i < size->count; i++)
        start_task(&tasks[i], put_once);
    for (size_t i = 0; i < size->count; i++)
        CHECK(sleeps_for(&tasks[i], 1));
    OK(cuonce_end(&scope));
    for (size_t i = 0; i < size->count; i++)
        join(tasks[i].thread);
}

static void waiting_threads(void)
{
    put_once();
    CHECK_LINEAR(queue_up);
}

static const struct scenario scenarios[] = {
    {"first use, sets, puts and verify are linear in the number of constants", BOTH, first_use},
    {"a per-file scope's puts are linear in their number", BOTH, per_file_puts},
    {"attaching, filling and detaching code are linear in the number of constants", BOTH,
     attached_constants},
    {"attached code is searched once for each name", STANDIN, searched_once},
    {"an init's writes after as many from outside are near linear", HOST, init_writes},
    {"writes and puts of many ranges are near linear", BOTH, ranges_in_use},
    {"a scope's work does not grow with the number of threads that wait", BOTH, waiting_threads},
};
SCENARIO_MAIN(scenarios)
