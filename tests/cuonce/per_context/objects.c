/* Singletons and per-context constants. */
#include "tests/cuonce/fixture/fixture.h"

static const struct table *instance(void)
{
    void *object;
    OK(cuonce_instance(&workspace, &object));
    return object;
}

/* The serial number of the current context's table, which every file must read. */
static int table_here(void)
{
    struct table value;
    OK(cuonce_ensure(&tables));
    OK(CUONCE_GET(table, &value));
    CHECK(reads(&file_a.table, &value) && reads(&file_c.table, &CUONCE_VALUE(table)));
    return value.serial;
}

static void use_both(int index)
{
    (void)index;
    CHECK(instance()->serial + table_here() == 3);
}

static void together(void)
{
    in_threads(16, use_both);
    CHECK(counts().made == 2 && cuonce_upload_count(&tables) == 1);
}

static void use_first_object(void)
{
    CHECK(instance()->serial == 1);
}

static void made_elsewhere(void)
{
    OK(cuonce_ensure(&plain));
    const pthread_t thread = spawn_and_wait(use_first_object);
    use_first_object();
    join(thread);
}

static void each_device(void)
{
    for (int turn = 0; turn < 4; turn++) {
        CUDA(cudaSetDevice(turn % 2));
        CHECK(instance()->device == turn % 2 && table_here() == 2 + 2 * (turn % 2));
        CHECK(CUONCE_VALUE(table).device == turn % 2);
    }
    OK(cuonce_release(&workspace));
    CHECK(counts().made == 4 && counts().released_alive == 2);
}

static void after_reset(void)
{
    const int rounds = standin_calls ? 100 : 2;
    for (int round = 0; round < rounds; round++) {
        CHECK(instance()->serial == 2 * round + 1 && table_here() == 2 * round + 2);
        CHECK(counts().released_dead == 2 * round && counts().released_alive == 0);
        CUDA(cudaDeviceReset());
    }
    OK(cuonce_release(&workspace));
    CHECK(counts().released_dead == 2 * rounds - 1 && !primary_is_active());
}

static void driver_contexts(void)
{
    CUcontext doomed = create_context();
    CHECK(instance()->serial == 1);
    CUcontext kept = create_context();
    CHECK(instance()->serial == 2);
    destroy_context(doomed);
    CUDA(cudaSetDevice(0));
    CUcontext primary = current_context();
    CHECK(instance()->serial == 3 && counts().released_dead == 1);
    OK(cuonce_release(&workspace));
    CHECK(counts().released_alive == 2 && current_context() == primary);
    make_current(kept);
    CHECK(instance()->serial == 4);
}

static void use_and_reset(void)
{
    CUDA(cudaSetDevice(1));
    CHECK(table_here() == 1);
    CUDA(cudaDeviceReset());
}

static void use_and_destroy(void)
{
    CUcontext context = create_context();
    CHECK(table_here() == 1);
    destroy_context(context);
}

/* CUDA alone orders the last use of the context's values before their release. */
static void clear_up_after(void (*user)(void), bool in_new_context)
{
    const pthread_t thread = spawn_and_wait(user);
    if (in_new_context)
        create_context();
    CHECK(table_here() == 2 && counts().released_dead == 1);
    join(thread);
}

static void reset_elsewhere(void)
{
    clear_up_after(use_and_reset, false);
}

static void destroyed_elsewhere(void)
{
    clear_up_after(use_and_destroy, false);
}

static void replaced_elsewhere(void)
{
    clear_up_after(use_and_destroy, true);
}

static int fail(void)
{
    return 5;
}

static int ask_for_itself(void)
{
    GIVES(CUONCE_MISUSE, cuonce_release(&workspace));
    GIVES(CUONCE_RECURSIVE, cuonce_instance(&workspace, NULL));
    return 0;
}

static void failed_create(void)
{
    void *object = &object;
    while_making = fail;
    GIVES(CUONCE_FILL_FAILED, cuonce_instance(&workspace, &object));
    SAYS("singleton 'create_workspace'"), SAYS("returned 5");
    GIVES(CUONCE_FILL_FAILED, cuonce_ensure(&tables)), SAYS("constant 'table'");
    GIVES(CUONCE_FILL_FAILED, CUONCE_GET(table, &(struct table){0}));
    CHECK(!object);
    while_making = ask_for_itself;
    CHECK(instance()->serial == 1);
    while_making = NULL;
    CHECK(table_here() == 2);
}

static int read_roots(void)
{
    (void)CUONCE_VALUE(roots);
    return 0;
}

static int set_own_table(void)
{
    GIVES(CUONCE_RECURSIVE, CUONCE_SET(table, &(struct table){0}));
    return CUONCE_VALUE(table).serial;
}

static void made_from_zeros(void)
{
    while_filling = fail;
    while_making = read_roots;
    GIVES(CUONCE_FILL_FAILED, cuonce_instance(&workspace, NULL)), SAYS("'roots'");
    while_making = set_own_table;
    GIVES(CUONCE_RECURSIVE, cuonce_ensure(&tables));
    CHECK(counts().made == 2 && counts().released_alive == 2);
}

static void set_is_local(void)
{
    const struct table own = {NULL, 77, 0}, next = {NULL, 78, 0};
    OK(CUONCE_SET(table, &own));
    CHECK(table_here() == 77 && counts().made == 0);
    OK(CUONCE_SET(table, &next));
    CHECK(reads(&file_b.table, &next));
    create_context();
    CHECK(table_here() == 1);
}

static bool init_sets_table;

static int set_default_table(void *arg)
{
    (void)arg;
    return init_sets_table ? (int)CUONCE_SET(table, &(struct table){NULL, 50, 0}) : 0;
}
CUONCE_ON_FIRST_USE(tables, set_default_table, NULL);

static void set_before_init(void)
{
    init_sets_table = true;
    CUDA(cudaSetDevice(0));
    OK(CUONCE_SET(table, &(struct table){NULL, 77, 0}));
    CHECK(table_here() == 77 && counts().made == 0);
}

static void set_elsewhere_before_init(void)
{
    init_sets_table = true;
    CUcontext own = create_context();
    OK(CUONCE_SET(table, &(struct table){NULL, 77, 0}));
    CUDA(cudaSetDevice(0));
    CHECK(table_here() == 50);
    make_current(own);
    CHECK(table_here() == 77 && counts().made == 0);
}

static void release_in_child(void)
{
    OK(cuonce_release(&workspace));
    CHECK(counts().released_dead == 1);
}

static void forked(void)
{
    instance();
    in_child(release_in_child);
}

static void read_table(void)
{
    (void)CUONCE_VALUE(table);
}

static void value_stops(void)
{
    while_making = fail;
    CHECK(stops_with(read_table, "constant 'table'") && contains(log_text(), "returned 5"));
}

static void value_needs_device(void)
{
    CHECK(stops_with(read_table, "constant 'table'"));
}

static const struct scenario scenarios[] = {
    {"16 threads share one singleton and one per-context value", BOTH, together},
    {"a singleton that one thread made is whole for another", STANDIN, made_elsewhere},
    {"each device has its own singleton and per-context value", STANDIN | TWO_GPUS, each_device},
    {"a reset brings a new singleton and value, and releases the old as dead", BOTH, after_reset},
    {"a destroyed context is told from a live one", BOTH, driver_contexts},
    {"a reset is noticed from another thread and device", STANDIN, reset_elsewhere},
    {"a destroyed context is noticed from another thread", STANDIN, destroyed_elsewhere},
    {"a destroyed context is noticed though its handle is reused", STANDIN, replaced_elsewhere},
    {"a failed create is explained and retried", BOTH, failed_create},
    {"an object made from zeros is released again", BOTH, made_from_zeros},
    {"a per-context set means the current context", BOTH, set_is_local},
    {"an init does not undo an earlier per-context set", BOTH, set_before_init},
    {"a set in another context does not keep an init from setting", BOTH,
     set_elsewhere_before_init},
    {"in a forked child no context is alive", BOTH, forked},
    {"CUONCE_VALUE stops the program if a per-context fill fails", BOTH, value_stops},
    {"CUONCE_VALUE of a per-context constant stops the program if there is no device", HOST,
     value_needs_device},
};
SCENARIO_MAIN(scenarios)
