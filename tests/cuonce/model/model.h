/* What the parts of the model test share. */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include "model_units.h"
#include "tests/cuonce/fixture/code.h"
#include "tests/cuonce/fixture/fixture.h"
#include "tests/cuonce/plugins/plugins.h"
#include "tests/support/random.h"

/* What a run does besides whole-group hooks, scopes, sets, resets and a plug-in. */
enum feature {
    ABANDONING = 1, /* threads exit in scopes, or end each other's */
    GREEN = 2,
    PER_FILE = 4,
    RANGES = 8,   /* writes, puts at an offset, and kernels that write */
    SOURCES = 16, /* puts from device, pinned and managed memory */
    PER_CONTEXT = 32,
    ATTACHING = 64,
    EVERYTHING = 127, /* that needs no launch hook */
    NO_HOOK = 128,    /* launches and replays that no hook or scope of the program's covers */
    PER_THREAD = 256
};
extern unsigned features;

enum { MOVES = 12, READS = 8 * MOVES, SLOT = sizeof(struct params), SOURCE = 2 * SLOT };
enum { NO_SCOPE = -1, OWN_CHECK = -2 };

/* When a scope began, or a launch was made, counted in changes. */
struct moment {
    int earliest, latest;
};

struct episode;

/* A kernel's read. Its bytes are `own` where `is_own`, and else those of the scoped group's values
   from `offset` on, as they stood at its scope's moment. */
struct read {
    const char *file;
    int scope;
    size_t offset, size;
    unsigned char own[SLOT];
    bool is_own[SLOT];
    /* Where `scope` is OWN_CHECK. */
    void (*check)(const struct episode *episode, const struct read *read,
                  const unsigned char *seen);
    struct moment moment;
};

/* A few moves of one thread in one context. Its reads are checked at the end, so that they overlap
   other threads' work. */
struct episode {
    struct random *random;
    int device, life; /* each reset begins a new life */
    CUcontext context;
    cudaStream_t stream, other_stream;
    const struct guest *guest;
    const struct code *attached;
    unsigned char *out, *on_device, *on_host; /* the last is pinned or managed, or null */
    int read_count, scope_count;
    struct read reads[READS];
    struct moment scopes[MOVES];
};

static inline size_t roll(const struct episode *episode, size_t sides)
{
    return (size_t)random_below(episode->random, sides);
}

static inline bool sometimes(const struct episode *episode, enum feature feature, size_t one_in)
{
    return features & feature && roll(episode, one_in) == 0;
}

/* One file's kernels. The plug-in has none for `params`. */
struct kernels {
    const char *name;
    const struct readable *weights, *gain, *params;
};

/* The moves that only a program with the launch hook has. */
struct launch_moves {
    void (*launch)(struct episode *episode);
    void (*use_per_thread)(struct episode *episode);
    /* A read that only the launch hook brings into the scope that is open on `stream`. */
    struct read *(*read_in_scope)(struct episode *episode, bool of_gain, cudaStream_t stream);
};
extern const struct launch_moves *launch_moves;

/* episodes.c */
void mix(unsigned chosen_features, long usual_length);
extern unsigned model_weights[3];
extern const struct unit all_files;
const struct unit *any_unit(const struct episode *episode);
/* A file that the unit's hook covers. */
struct kernels any_kernels(const struct episode *episode, const struct unit *unit);
/* A kernel writes to the next slot, which note_read then takes. */
unsigned char *next_slot(const struct episode *episode);
struct read *note_read(struct episode *episode, const char *file, size_t size);
void must_read(struct read *read, const void *bytes);
struct read *start_reading(struct episode *episode, const char *file, const struct readable *what,
                           cudaStream_t stream);
void expect(struct episode *episode, const char *file, const struct readable *what,
            const void *bytes);
/* Runs the work in a new thread, in the episode's context, and joins it. */
void in_short_thread(const struct episode *episode, void (*work)(void *argument), void *argument);

/* model_scopes.c */
/* The reads of a moment see the scoped group's values of one time between its begin and its end. */
int begin_moment(struct episode *episode);
void end_moment(struct episode *episode, int number);
void read_at_moment(struct read *read, int number, bool of_gain);
void set_values(struct episode *episode);
void shared_scope(struct episode *episode);
void exclusive_scope(struct episode *episode);
void count_in_scope(struct episode *episode);
void check_reads(const struct episode *episode, unsigned char (*seen)[SLOT]);

#endif
