/* A scope reads its group's values as they all stood at one moment. */
#include "tests/cuonce/fixture/gain.h"
#include "tests/cuonce/fixture/sweep.h"
#include "tests/cuonce/plugins/plugins.h"

/* The setter gives one constant the next number, and then the other. So at any moment the first
   equals the second, or is one ahead. */
static bool gain_first;
static int number;

static void set_one(bool is_gain)
{
    if (is_gain)
        OK(CUONCE_SET(gain, &number));
    else
        OK(CUONCE_SET(params, &(struct params){{number}}));
}

static void set_both(void)
{
    number = (number + 1) % 128;
    set_one(gain_first);
    set_one(!gain_first);
}

struct sight {
    int gain, gain_elsewhere;
    struct params params;
};

static const struct readable *elsewhere = &file_c.gain;

static void launch_look(unsigned char *out, cudaStream_t stream)
{
    launch_read(&file_a.gain, out + offsetof(struct sight, gain), stream, 0);
    launch_read(elsewhere, out + offsetof(struct sight, gain_elsewhere), stream, 0);
    launch_read(&file_b.params, out + offsetof(struct sight, params), stream, 0);
}

static int check_sight(const struct sight *seen)
{
    const int lead = seen->gain - seen->params.word[0];
    CHECK(seen->gain == seen->gain_elsewhere);
    CHECK((128 + (gain_first ? lead : -lead)) % 128 <= 1);
    return seen->gain;
}

static int look(cudaStream_t stream)
{
    struct sight seen;
    unsigned char *const out = new_buffer(sizeof seen);
    launch_look(out, stream);
    fetch(&seen, out, sizeof seen, stream);
    return check_sight(&seen);
}

enum { SCOPES = 3000 };
static int done;

static void set_until_done(void)
{
    while (!flag_is_up(&done))
        set_both();
}

static void beside_a_setter(void)
{
    static struct sight seen[SCOPES];
    cudaStream_t stream = new_stream();
    unsigned char *const out = new_buffer(sizeof seen);
    for (int order = 0; order < 2; order++) {
        gain_first = order;
        done = 0;
        set_both();
        const pthread_t setter = spawn(set_until_done);
        for (size_t i = 0; i < SCOPES; i++) {
            cuonce_scope scope;
            OK(cuonce_begin(&scope, &scoped, stream));
            launch_look(out + i * sizeof *seen, stream);
            OK(cuonce_end(&scope));
        }
        raise_flag(&done);
        join(setter);
        fetch(seen, out, sizeof seen, stream);
        for (size_t i = 0; i < SCOPES; i++)
            check_sight(&seen[i]);
    }
}

/* ---- With the two sets forced into every step of a call ---- */

static enum { SHARED_SCOPE, EXCLUSIVE_SCOPE, HOOK } way_in;
static void (*prepare)(void);

static void enter_among_sets(void)
{
    cuonce_scope scope;
    prepare();
    cudaStream_t stream = new_stream();
    const int before = number;
    allow_intrusion();
    OK(way_in == HOOK           ? cuonce_ensure(&scoped)
       : way_in == SHARED_SCOPE ? cuonce_begin(&scope, &scoped, stream)
                                : cuonce_begin_exclusive(&scope, &scoped, stream));
    await_intrusion();
    const int seen = look(stream);
    CHECK(seen == before || seen == number);
    if (way_in != HOOK)
        OK(cuonce_end(&scope));

    OK(cuonce_begin(&scope, &scoped, stream));
    CHECK(look(stream) == number);
    OK(cuonce_end(&scope));
    CUDA(cudaStreamDestroy(stream));
}

static void sweep_every_way(void (*preparation)(void))
{
    prepare = preparation;
    for (int order = 0; order < 2; order++) {
        gain_first = order;
        set_both();
        OK(cuonce_ensure(&scoped));
        way_in = SHARED_SCOPE, sweep(enter_among_sets, set_both);
        way_in = EXCLUSIVE_SCOPE, sweep(enter_among_sets, set_both);
        way_in = HOOK, sweep(enter_among_sets, set_both);
    }
}

static void set_both_backwards(void)
{
    gain_first = !gain_first;
    set_both();
    gain_first = !gain_first;
}

static void during_a_change(void)
{
    sweep_every_way(set_both);
    sweep_every_way(set_both_backwards);
}

static void reset(void)
{
    CUDA(cudaDeviceReset());
}

static void during_first_use(void)
{
    sweep_every_way(reset);
}

static void put_both(void)
{
    cuonce_scope scope;
    const int own = 200;
    const cuonce_put puts[] = {CUONCE_WITH(gain, &own, sizeof own),
                               CUONCE_WITH(params, &own, sizeof own)};
    OK(cuonce_begin_with(&scope, &scoped, NULL, puts, 2));
    OK(cuonce_end(&scope));
}

static void during_an_undoing(void)
{
    sweep_every_way(put_both);
}

static void load_afresh(void)
{
    static void *handle;
    if (handle)
        unload_plugin(handle);
    handle = load_plugin("guest");
    elsewhere = &((const struct guest *)plugin_exports(handle))->gain;
}

static void during_a_late_file(void)
{
    sweep_every_way(load_afresh);
}

/* ---- A plain group ---- */

static unsigned latest[3];

static void set_weights(void)
{
    latest[0]++;
    OK(CUONCE_SET(weights, &latest));
}

static void first_use_among_sets(void)
{
    reset();
    set_weights();
    allow_intrusion();
    OK(cuonce_ensure(&plain));
    await_intrusion();
    CHECK(all_read_weights(latest));
}

static void set_among_sets(void)
{
    unsigned value[3];
    allow_intrusion();
    OK(CUONCE_SET(weights, &first_weights));
    await_intrusion();
    OK(CUONCE_GET(weights, &value));
    CHECK(all_read_weights(value));
}

static void no_set_is_lost(void)
{
    sweep(first_use_among_sets, set_weights);
    sweep(set_among_sets, set_weights);
}

static const struct scenario scenarios[] = {
    {"scopes beside a flow of sets never read a later set without an earlier one", BOTH,
     beside_a_setter},
    {"a scope reads one moment's values, with two sets at any step of a change", STANDIN,
     during_a_change},
    {"a scope reads one moment's values, with two sets at any step of a first use", STANDIN,
     during_first_use},
    {"a scope reads one moment's values, with two sets at any step of undoing a put", STANDIN,
     during_an_undoing},
    {"a scope reads one moment's values, with two sets while a late file is filled", STANDIN,
     during_a_late_file},
    {"a plain set at any step of a first use, or of another set, arrives", STANDIN, no_set_is_lost},
};
SCENARIO_MAIN(scenarios)
