/* Threads mix every operation on every device, and each read is held against a simple model.
   CUONCE_OPERATIONS sets the length of the run, and CUONCE_SEED its seed. */
#include "fixture/fixture.h"
#include "plugins/plugins.h"
#include "tests/support/random.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 6, EPISODE = 16, SLOT = 16 };

static int devices;
static long operations;
static uint64_t seed;

/* Readers of the plain group share `phase`, and its setter takes it alone. So with a device's users
   and the thread that resets it. */
static pthread_rwlock_t phase = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static unsigned model_weights[3] = {90, 50, 100};
static struct {
    pthread_rwlock_t lock;
    atomic_int workspace, table; /* serial numbers, 0 until first seen */
} model[STANDIN_DEVICES];

/* Sets of `gain` count upwards, so a scope sees one between these two. */
static pthread_mutex_t setting = PTHREAD_MUTEX_INITIALIZER;
static atomic_int gain_begun = 7, gain_done = 7;

/* Reads are checked at the end of an episode, so that they overlap other threads' work. */
struct episode {
    struct random *random;
    int device, count;
    cudaStream_t stream;
    unsigned char *out;
    const struct guest *guest;
    struct {
        int low, high;
    } expected[EPISODE];
};

static void expect(struct episode *episode, const struct readable *what, int low, int high)
{
    launch_read(what, episode->out + (size_t)episode->count * SLOT, episode->stream,
                random_below(episode->random, 30000));
    episode->expected[episode->count].low = low;
    episode->expected[episode->count++].high = high;
}

static const struct file *any_file(const struct episode *episode)
{
    const struct file *const files[] = {&file_a, &file_b, &file_c};
    return files[random_below(episode->random, 3)];
}

static const struct readable *any_gain(const struct episode *episode)
{
    return episode->guest ? &episode->guest->gain : &any_file(episode)->gain;
}

static void read_plain(struct episode *episode)
{
    OK(cuonce_ensure(&plain));
    expect(episode, episode->guest ? &episode->guest->weights : &any_file(episode)->weights,
           (int)model_weights[0], (int)model_weights[0]);
}

static void read_shared(struct episode *episode)
{
    cuonce_scope scope;
    const int low = gain_done;
    OK(cuonce_begin(&scope, &scoped, episode->stream));
    expect(episode, any_gain(episode), low, gain_begun);
    OK(cuonce_end(&scope));
}

static void read_own(struct episode *episode)
{
    cuonce_scope scope;
    const int own = -1 - (int)random_below(episode->random, 4);
    if (random_below(episode->random, 2)) {
        OK(cuonce_begin_with(&scope, &scoped, episode->stream,
                             &(cuonce_put)CUONCE_WITH(gain, &own, sizeof own), 1));
    } else {
        OK(cuonce_begin_exclusive(&scope, &scoped, episode->stream));
        OK(CUONCE_PUT(&scope, gain, &own, sizeof own));
    }
    expect(episode, any_gain(episode), own, own);
    OK(cuonce_end(&scope));
}

static void set_gain(struct episode *episode)
{
    pthread_mutex_lock(&setting);
    const int next = ++gain_begun;
    OK(CUONCE_SET(gain, &next));
    gain_done = next;
    pthread_mutex_unlock(&setting);
    if (random_below(episode->random, 4) == 0)
        OK(cuonce_verify(&scoped));
}

static void check_object(const struct table *object, int device, atomic_int *serial)
{
    int known = 0;
    CHECK(object->device == device);
    CHECK(atomic_compare_exchange_strong(serial, &known, object->serial) ||
          known == object->serial);
}

static void use_objects(struct episode *episode)
{
    void *object;
    OK(cuonce_instance(&workspace, &object));
    check_object(object, episode->device, &model[episode->device].workspace);
    OK(cuonce_ensure(&tables));
    const struct table *const here = &CUONCE_VALUE(table);
    check_object(here, episode->device, &model[episode->device].table);
    int first_word;
    memcpy(&first_word, here, sizeof first_word);
    expect(episode, &any_file(episode)->table, first_word, first_word);
}

static void play(struct episode *episode)
{
    static void (*const moves[])(struct episode *) = {read_plain,  read_shared, read_shared,
                                                      read_shared, read_own,    read_own,
                                                      set_gain,    use_objects};
    void *const plugin = random_below(episode->random, 8) == 0 ? load_plugin("guest") : NULL;
    episode->guest = plugin ? plugin_exports(plugin) : NULL;
    episode->stream = new_stream();
    episode->out = new_buffer((size_t)EPISODE * SLOT);
    for (int move = 0; move < EPISODE; move++)
        moves[random_below(episode->random, sizeof moves / sizeof *moves)](episode);

    int seen[EPISODE][SLOT / sizeof(int)];
    fetch(seen, episode->out, sizeof seen, episode->stream);
    for (int i = 0; i < episode->count; i++)
        CHECK(episode->expected[i].low <= seen[i][0] && seen[i][0] <= episode->expected[i].high);
    CUDA(cudaFree(episode->out));
    CUDA(cudaStreamDestroy(episode->stream));
    CHECK(!plugin || dlclose(plugin) == 0);
}

static void run_thread(int index)
{
    struct random random = {seed + (uint64_t)index * 1000003};
    for (long done = 0; done < operations / THREADS; done += EPISODE) {
        const int device =
            (int)random_below(&random, random_below(&random, 2) ? 1 : (uint64_t)devices);
        const uint64_t kind = random_below(&random, 40);
        (kind == 0 ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&phase);
        (kind == 1 ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&model[device].lock);
        CUDA(cudaSetDevice(device));
        if (kind == 0) {
            model_weights[0]++;
            OK(CUONCE_SET(weights, &model_weights));
        } else if (kind == 1) {
            CUDA(cudaDeviceReset());
            CUDA(cudaSetDevice(device));
            model[device].workspace = model[device].table = 0;
        }
        play(&(struct episode){.random = &random, .device = device});
        pthread_rwlock_unlock(&model[device].lock);
        pthread_rwlock_unlock(&phase);
    }
}

static void mix(void)
{
    const char *const length = getenv("CUONCE_OPERATIONS"), *const chosen = getenv("CUONCE_SEED");
    operations = length ? strtol(length, NULL, 10) : standin_calls ? 100000 : 5000;
    seed = chosen ? strtoull(chosen, NULL, 0) : 1;
    CUDA(cudaGetDeviceCount(&devices));
    devices = devices < STANDIN_DEVICES ? devices : STANDIN_DEVICES;
    for (int device = 0; device < devices; device++)
        model[device].lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    in_threads(THREADS, run_thread);
    CHECK(counts().fills == 1);
}

static const struct scenario scenarios[] = {{"every read agrees with the model", BOTH, mix}};
SCENARIO_MAIN(scenarios)
