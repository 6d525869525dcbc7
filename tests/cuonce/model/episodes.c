/* The threads of a model test: their episodes, and the model of plain groups and singletons.
   CUONCE_OPERATIONS sets the length of a run, and CUONCE_SEED its seed. */
#include "model.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 6 };

unsigned features;
const struct launch_moves *launch_moves;
static int devices;
static long operations;
static uint64_t seed;

/* Readers of the plain group share `phase`, and its setter takes it alone. So with a device's users
   and the thread that resets it or changes its own values. */
static pthread_rwlock_t phase = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
/* Unloading and detaching reach every device, and CUDA forbids a reset of one that is in use. */
static pthread_rwlock_t no_reset = PTHREAD_RWLOCK_INITIALIZER;
unsigned model_weights[3] = {90, 50, 100};
static struct device {
    pthread_rwlock_t lock;
    atomic_int workspace, table; /* serial numbers, 0 until first seen */
    int home[CELLS];
    int life;
} model[STANDIN_DEVICES];

/* ---- Reading ---- */

/* Attached code has no host symbols: its kernels and globals go by name. */
#define ATTACHED_GLOBALS "weights:12 gain:4 unrelated:8 params:256"
static const struct file attached_file = {.weights = {NULL, "weights", sizeof model_weights},
                                          .gain = {NULL, "gain", sizeof(int)},
                                          .params = {NULL, "params", sizeof(struct params)}};

const struct unit all_files = {
    .ensure = cuonce_ensure, .begin = cuonce_begin, .begin_with = cuonce_begin_with};

const struct unit *any_unit(const struct episode *episode)
{
    const struct unit *const units[] = {&all_files, &unit_a, &unit_b};
    return units[features & PER_FILE ? roll(episode, 3) : 0];
}

static struct kernels kernels_of(const char *name, const struct file *file)
{
    return (struct kernels){name, &file->weights, &file->gain, &file->params};
}

struct kernels any_kernels(const struct episode *episode, const struct unit *unit)
{
    if (episode->attached && roll(episode, 2))
        return kernels_of("attached code", &attached_file);
    if (unit->name)
        return kernels_of(unit->name, &unit->file);
    if (episode->guest && roll(episode, 2))
        return (struct kernels){"the plug-in", &episode->guest->weights, &episode->guest->gain,
                                NULL};
    const struct kernels files[] = {
        kernels_of("file A", &file_a), kernels_of("file B", &file_b), kernels_of("file C", &file_c),
        kernels_of(unit_a.name, &unit_a.file), kernels_of(unit_b.name, &unit_b.file)};
    return files[roll(episode, sizeof files / sizeof *files)];
}

unsigned char *next_slot(const struct episode *episode)
{
    CHECK(episode->read_count < READS);
    return episode->out + (size_t)episode->read_count * SLOT;
}

struct read *note_read(struct episode *episode, const char *file, size_t size)
{
    CHECK(size <= SLOT);
    struct read *const read = &episode->reads[episode->read_count++];
    *read = (struct read){.file = file, .scope = NO_SCOPE, .size = size};
    return read;
}

struct read *start_reading(struct episode *episode, const char *file, const struct readable *what,
                           cudaStream_t stream)
{
    unsigned char *const out = next_slot(episode);
    if (what->kernel)
        launch_read(what, out, stream, roll(episode, 30000));
    else
        launch_code_read(episode->attached, what->symbol, out, stream, roll(episode, 30000));
    return note_read(episode, file, what->size);
}

void must_read(struct read *read, const void *bytes)
{
    memcpy(read->own, bytes, read->size);
    memset(read->is_own, true, read->size);
}

void expect(struct episode *episode, const char *file, const struct readable *what,
            const void *bytes)
{
    must_read(start_reading(episode, file, what, episode->stream), bytes);
}

struct errand {
    CUcontext context;
    void (*work)(void *argument);
    void *argument;
};

static void *run_errand(void *argument)
{
    const struct errand *const errand = argument;
    make_current(errand->context);
    errand->work(errand->argument);
    make_current(NULL);
    return NULL;
}

/* A green context may be current to one thread at a time. */
void in_short_thread(const struct episode *episode, void (*work)(void *argument), void *argument)
{
    struct errand errand = {episode->context, work, argument};
    pthread_t thread;
    make_current(NULL);
    CHECK(pthread_create(&thread, NULL, run_errand, &errand) == 0);
    join(thread);
    make_current(episode->context);
}

/* ---- Plain groups ---- */

static void read_plain(struct episode *episode)
{
    const struct unit *const unit = any_unit(episode);
    OK(unit->ensure(&plain));
    const struct kernels kernels = any_kernels(episode, unit);
    expect(episode, kernels.name, kernels.weights, model_weights);
}

static void change_weights(const struct episode *episode)
{
    if (!sometimes(episode, RANGES, 2)) {
        model_weights[roll(episode, 3)]++;
        OK(CUONCE_SET(weights, &model_weights));
        return;
    }
    for (int write = 0; write < 2; write++) {
        const size_t i = roll(episode, 3), size = sizeof *model_weights;
        model_weights[i]++;
        OK(CUONCE_WRITE(weights, &model_weights[i], size, i * size));
    }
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
    struct device *const device = &model[episode->device];
    const struct unit *const unit = any_unit(episode);
    void *object;
    OK(cuonce_instance(&workspace, &object));
    check_object(object, episode->device, &device->workspace);
    OK(unit->ensure(&tables));
    const struct table *const here = &CUONCE_VALUE(table);
    check_object(here, episode->device, &device->table);
    expect(episode, "a table", unit->name ? &unit->file.table : &file_b.table, here);
    if (features & PER_CONTEXT && unit != &unit_a)
        expect(episode, "unit B's home", &home_cells, device->home);
}

static void forget_device(int device)
{
    model[device].life++;
    model[device].workspace = model[device].table = 0;
    for (int i = 0; i < CELLS; i++)
        model[device].home[i] = device + 100;
}

static void change_device(const struct episode *episode)
{
    if (!sometimes(episode, PER_CONTEXT, 2)) {
        pthread_rwlock_wrlock(&no_reset);
        CUDA(cudaDeviceReset());
        pthread_rwlock_unlock(&no_reset);
        CUDA(cudaSetDevice(episode->device));
        forget_device(episode->device);
    }
    if (sometimes(episode, PER_CONTEXT, 2)) {
        const size_t i = roll(episode, CELLS);
        int *const cell = &model[episode->device].home[i];
        *cell += 1000;
        OK(write_home(cell, i, 1));
    }
}

/* ---- Episodes ---- */

/* Other threads then run in the middle of a call to libcuonce, even on one processor. */
static void nap(void)
{
    usleep(20);
}

static void make_moves(struct episode *episode)
{
    static void (*const moves[])(struct episode *) = {
        read_plain,      use_objects,     shared_scope,   shared_scope, shared_scope,
        exclusive_scope, exclusive_scope, count_in_scope, set_values,   set_values};
    for (int move = 0; move < MOVES; move++) {
        if (standin_interrupt)
            standin_interrupt((long)roll(episode, 48), nap);
        if (sometimes(episode, NO_HOOK, 3))
            launch_moves->launch(episode);
        else if (sometimes(episode, PER_THREAD, 2))
            launch_moves->use_per_thread(episode);
        else
            moves[roll(episode, sizeof moves / sizeof *moves)](episode);
    }
    unsigned char seen[READS][SLOT];
    CUDA(cudaStreamSynchronize(episode->other_stream));
    fetch(seen, episode->out, sizeof seen, episode->stream);
    check_reads(episode, seen);
    for (int i = 0; i < episode->read_count; i++)
        if (episode->reads[i].scope == OWN_CHECK)
            episode->reads[i].check(episode, &episode->reads[i], seen[i]);
}

static void play_with_buffers(struct episode *episode)
{
    const bool pinned = sometimes(episode, SOURCES, 12);
    const bool managed = !pinned && sometimes(episode, SOURCES, 12);
    void *on_host = NULL;
    if (pinned || managed)
        CUDA(pinned ? cudaMallocHost(&on_host, SOURCE)
                    : cudaMallocManaged(&on_host, SOURCE, cudaMemAttachGlobal));
    episode->on_host = on_host;
    episode->out = new_buffer((size_t)READS * SLOT + SOURCE);
    episode->on_device = episode->out + (size_t)READS * SLOT;
    episode->stream = new_stream();
    episode->other_stream = new_stream();
    make_moves(episode);
    CUDA(cudaStreamDestroy(episode->other_stream));
    CUDA(cudaStreamDestroy(episode->stream));
    CUDA(cudaFree(episode->out));
    if (on_host)
        CUDA(pinned ? cudaFreeHost(on_host) : cudaFree(on_host));
}

static void play_in_a_context(struct episode *episode)
{
    CUgreenCtx green =
        episode->device == 0 && sometimes(episode, GREEN, 6) ? create_green_context() : NULL;
    episode->context = current_context();
    play_with_buffers(episode);
    if (green) {
        destroy_green_context(green);
        CUDA(cudaSetDevice(0));
    }
}

static void play_with_code(struct episode *episode)
{
    const struct code code = load_code(roll(episode, 2) ? LIBRARY : MODULE, ATTACHED_GLOBALS);
    OK(attach(&plain, &code));
    OK(attach(&scoped, &code));
    episode->attached = &code;
    play_in_a_context(episode);
    episode->attached = NULL;
    pthread_rwlock_rdlock(&no_reset);
    OK(detach(&plain, &code));
    OK(detach(&scoped, &code));
    unload_code(&code);
    pthread_rwlock_unlock(&no_reset);
}

static void play(struct episode *episode)
{
    const char *const name = launch_moves ? "seen_guest" : "guest";
    void *const plugin = roll(episode, 8) == 0 ? load_plugin(name) : NULL;
    episode->guest = plugin ? plugin_exports(plugin) : NULL;
    (sometimes(episode, ATTACHING, 8) ? play_with_code : play_in_a_context)(episode);
    if (!plugin)
        return;
    pthread_rwlock_rdlock(&no_reset);
    unload_plugin(plugin);
    pthread_rwlock_unlock(&no_reset);
}

static void run_thread(int index)
{
    struct random random = {seed + (uint64_t)index * 1000003};
    for (long done = 0; done < operations / THREADS; done += MOVES) {
        struct episode episode = {.random = &random};
        episode.device = roll(&episode, 2) ? 0 : (int)roll(&episode, (size_t)devices);
        pthread_rwlock_t *const device_lock = &model[episode.device].lock;
        const size_t kind = roll(&episode, 40);
        const bool new_phase = kind == 0, device_alone = kind == 1 || kind == 2;
        (new_phase ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&phase);
        (device_alone ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(device_lock);
        CUDA(cudaSetDevice(episode.device));
        if (new_phase)
            change_weights(&episode);
        if (device_alone)
            change_device(&episode);
        episode.life = model[episode.device].life;
        play(&episode);
        pthread_rwlock_unlock(device_lock);
        pthread_rwlock_unlock(&phase);
    }
}

void mix(unsigned chosen_features, long usual_length)
{
    const char *const length = getenv("CUONCE_OPERATIONS"), *const chosen = getenv("CUONCE_SEED");
    features = chosen_features;
    operations = length ? strtol(length, NULL, 10) : standin_calls ? usual_length : 3000;
    seed = chosen ? strtoull(chosen, NULL, 0) : 1;
    CUDA(cudaGetDeviceCount(&devices));
    devices = devices < STANDIN_DEVICES ? devices : STANDIN_DEVICES;
    for (int device = 0; device < devices; device++) {
        model[device].lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
        forget_device(device);
    }
    in_threads(THREADS, run_thread);
    CHECK(counts().fills == 1);
}
