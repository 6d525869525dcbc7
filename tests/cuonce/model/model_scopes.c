/* The model of the scoped group: a history of its values, one entry a set. All the reads of a scope
   must agree with one entry, under what the scope has put, and that entry must have been the
   newest at some time during the scope's begin. */
#include "model.h"

#include <stdatomic.h>
#include <string.h>

struct values {
    int gain;
    struct params params;
};
enum { GAIN = offsetof(struct values, gain), PARAMS = offsetof(struct values, params) };

/* A ring. A change of phase waits for every episode, long before it comes round. */
enum { HISTORY = 8192 };
static struct values history[HISTORY] = {{7, {{1, 2, 3}}}};
static pthread_mutex_t setting = PTHREAD_MUTEX_INITIALIZER;
static atomic_int sets_begun, sets_done;

/* Bytes of one constant. */
struct range {
    bool of_gain;
    size_t offset, size;
};

static size_t start_of(struct range range)
{
    return (range.of_gain ? GAIN : PARAMS) + range.offset;
}

/* Most ends lie on a coarse grid, so that ranges often touch or repeat. */
static struct range any_range(const struct episode *episode, bool of_gain, bool from_start)
{
    const size_t whole = of_gain ? sizeof(int) : sizeof(struct params);
    const size_t step = of_gain || roll(episode, 4) == 0 ? 1 : 32, steps = whole / step;
    const size_t first = from_start ? 0 : roll(episode, steps);
    const size_t count = roll(episode, 3) == 0 ? steps - first : 1 + roll(episode, steps - first);
    return (struct range){of_gain, first * step, count * step};
}

static void set_one(const struct episode *episode, bool of_gain)
{
    pthread_mutex_lock(&setting);
    const int number = sets_done + 1;
    struct values next = history[sets_done % HISTORY];
    const bool in_part = sometimes(episode, RANGES, 2);
    const struct range range =
        in_part ? any_range(episode, of_gain, false)
                : (struct range){of_gain, 0, of_gain ? sizeof next.gain : sizeof next.params};
    unsigned char *const bytes = (unsigned char *)&next + start_of(range);
    for (size_t i = 0; i < range.size; i++)
        bytes[i] = (unsigned char)(number >> (i % 2 * 8));
    history[number % HISTORY] = next;
    sets_begun = number;
    if (in_part)
        OK(of_gain ? CUONCE_WRITE(gain, bytes, range.size, range.offset)
                   : CUONCE_WRITE(params, bytes, range.size, range.offset));
    else
        OK(of_gain ? CUONCE_SET(gain, &next.gain) : CUONCE_SET(params, &next.params));
    sets_done = number;
    pthread_mutex_unlock(&setting);
}

static void set_some(const struct episode *episode)
{
    for (size_t count = 1 + roll(episode, 3); count > 0; count--)
        set_one(episode, roll(episode, 2));
}

void set_values(struct episode *episode)
{
    set_some(episode);
    if (roll(episode, 8) == 0)
        OK(cuonce_verify(&scoped));
}

/* ---- Scopes ---- */

struct open_scope {
    struct episode *episode;
    const struct unit *unit;
    cuonce_scope scope;
    int number;
    void (*body)(struct open_scope *open); /* begins it, and works in it */
    unsigned char own[sizeof(struct values)];
    bool is_own[sizeof(struct values)];
};

int begin_moment(struct episode *episode)
{
    episode->scopes[episode->scope_count].earliest = sets_done;
    return episode->scope_count++;
}

void end_moment(struct episode *episode, int number)
{
    episode->scopes[number].latest = sets_begun;
}

void read_at_moment(struct read *read, int number, bool of_gain)
{
    read->scope = number;
    read->offset = of_gain ? GAIN : PARAMS;
}

static void note_begun(struct open_scope *open)
{
    end_moment(open->episode, open->number);
}

static struct read *read_covered(struct episode *episode, const struct unit *unit, bool of_gain,
                                 cudaStream_t stream)
{
    struct kernels kernels = any_kernels(episode, unit);
    while (!of_gain && !kernels.params)
        kernels = any_kernels(episode, unit);
    return start_reading(episode, kernels.name, of_gain ? kernels.gain : kernels.params, stream);
}

static void read_one(struct open_scope *open, const struct unit *unit, bool of_gain,
                     cudaStream_t stream)
{
    struct read *const read = sometimes(open->episode, NO_HOOK, 2)
                                  ? launch_moves->read_in_scope(open->episode, of_gain, stream)
                                  : read_covered(open->episode, unit, of_gain, stream);
    read_at_moment(read, open->number, of_gain);
    memcpy(read->own, open->own + read->offset, read->size);
    memcpy(read->is_own, open->is_own + read->offset, read->size);
}

static void read_both(struct open_scope *open, const struct unit *unit, cudaStream_t stream)
{
    read_one(open, unit, true, stream);
    read_one(open, unit, false, stream);
}

static void work_and_exit(void *argument)
{
    struct open_scope *const open = argument;
    open->body(open);
}

static void *end_for_another(void *argument)
{
    struct open_scope *const open = argument;
    GIVES(CUONCE_MISUSE, cuonce_end(&open->scope));
    return NULL;
}

static void end_in_new_thread(struct open_scope *open)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, end_for_another, open) == 0);
    join(thread);
}

static void run_scope(struct episode *episode, const struct unit *unit,
                      void (*body)(struct open_scope *))
{
    struct open_scope open = {
        .episode = episode, .unit = unit, .number = begin_moment(episode), .body = body};
    if (sometimes(episode, ABANDONING, 24)) {
        in_short_thread(episode, work_and_exit, &open);
        return;
    }
    body(&open);
    if (sometimes(episode, ABANDONING, 24))
        end_in_new_thread(&open);
    OK(cuonce_end(&open.scope));
}

/* A hook or a scope inside a shared scope gets the outer one's values, whatever was set since. */
static void nest(struct open_scope *open)
{
    struct episode *const episode = open->episode;
    const struct unit *const inner = any_unit(episode);
    if (roll(episode, 2))
        set_some(episode);
    if (roll(episode, 2)) {
        OK(inner->ensure(&scoped));
        read_both(open, inner, episode->stream);
        return;
    }
    cuonce_scope scope;
    cudaStream_t stream = roll(episode, 2) ? episode->stream : episode->other_stream;
    OK(inner->begin(&scope, &scoped, stream));
    read_both(open, inner, stream);
    OK(cuonce_end(&scope));
}

static void share(struct open_scope *open)
{
    OK(open->unit->begin(&open->scope, &scoped, open->episode->stream));
    note_begun(open);
    read_both(open, open->unit, open->episode->stream);
    if (roll(open->episode, 3) == 0) {
        nest(open);
        read_both(open, open->unit, open->episode->stream);
    }
}

void shared_scope(struct episode *episode)
{
    run_scope(episode, any_unit(episode), share);
}

/* ---- Puts ---- */

struct source {
    unsigned char *bytes;
    bool on_device;
};

static void overwrite(const struct episode *episode, struct source source, int byte, size_t size)
{
    if (source.on_device)
        CUDA(cudaMemsetAsync(source.bytes, byte, size, episode->stream));
    else
        memset(source.bytes, byte, size);
}

/* Few bytes are ever put, so that a put often equals the one before it. `pageable` has room for all
   the values. */
static struct source prepare_put(struct open_scope *open, struct range range,
                                 unsigned char *pageable)
{
    const struct episode *const episode = open->episode;
    const bool on_device = sometimes(episode, SOURCES, 3);
    unsigned char *const base = on_device          ? episode->on_device
                                : episode->on_host ? episode->on_host
                                                   : pageable;
    const struct source source = {base + start_of(range), on_device};
    const int byte = 0xf0 + (int)roll(episode, 3);
    overwrite(episode, source, byte, range.size);
    memset(open->own + start_of(range), byte, range.size);
    memset(open->is_own + start_of(range), true, range.size);
    return source;
}

static void begin_with_some(struct open_scope *open)
{
    struct episode *const episode = open->episode;
    unsigned char pageable[sizeof(struct values)];
    struct source sources[2];
    cuonce_put puts[2];
    const size_t count = roll(episode, 3), first = roll(episode, 2);
    for (size_t i = 0; i < count; i++) {
        const struct range range = any_range(episode, i == first, true);
        sources[i] = prepare_put(open, range, pageable);
        puts[i] = range.of_gain ? (cuonce_put)CUONCE_WITH(gain, sources[i].bytes, range.size)
                                : (cuonce_put)CUONCE_WITH(params, sources[i].bytes, range.size);
    }
    OK(open->unit->begin_with(&open->scope, &scoped, episode->stream, count ? puts : NULL, count));
    note_begun(open);
    for (size_t i = 0; i < count; i++)
        overwrite(episode, sources[i], 0xbd, puts[i].bytes);
}

static void put_one(struct open_scope *open)
{
    unsigned char pageable[sizeof(struct values)];
    const bool at_offset = sometimes(open->episode, RANGES, 2);
    const struct range range = any_range(open->episode, roll(open->episode, 2), !at_offset);
    const struct source source = prepare_put(open, range, pageable);
    cuonce_scope *const scope = &open->scope;
    if (at_offset)
        OK(range.of_gain ? CUONCE_PUT_AT(scope, gain, source.bytes, range.size, range.offset)
                         : CUONCE_PUT_AT(scope, params, source.bytes, range.size, range.offset));
    else
        OK(range.of_gain ? CUONCE_PUT(scope, gain, source.bytes, range.size)
                         : CUONCE_PUT(scope, params, source.bytes, range.size));
    overwrite(open->episode, source, 0xbd, range.size);
}

static void refuse_other_file(const struct open_scope *open)
{
    const struct unit *const other = open->unit == &unit_a ? &unit_b : &unit_a;
    cuonce_scope scope;
    GIVES(CUONCE_MISUSE, roll(open->episode, 2)
                             ? other->ensure(&scoped)
                             : other->begin(&scope, &scoped, open->episode->stream));
}

static void own_values(struct open_scope *open)
{
    struct episode *const episode = open->episode;
    begin_with_some(open);
    read_both(open, open->unit, episode->stream);
    for (size_t rounds = roll(episode, 3); rounds > 0; rounds--) {
        if (roll(episode, 4) == 0)
            set_some(episode);
        if ((open->unit == &unit_a || open->unit == &unit_b) && roll(episode, 8) == 0)
            refuse_other_file(open);
        for (size_t puts = 1 + roll(episode, 2); puts > 0; puts--)
            put_one(open);
        read_both(open, open->unit, episode->stream);
    }
}

void exclusive_scope(struct episode *episode)
{
    run_scope(episode, any_unit(episode), own_values);
}

/* A kernel changes the cells, so an equal put must still be sent, and the cells between two puts
   must be left alone. */
static void count_cells(struct open_scope *open)
{
    static const unsigned zeros[CELLS];
    unsigned cells[CELLS] = {0};
    OK(open->unit->begin_with(&open->scope, &scoped, open->episode->stream, NULL, 0));
    note_begun(open);
    OK(put_cells(&open->scope, zeros, 0, CELLS));
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < CELLS; i++) {
            const bool again = round > 0 && roll(open->episode, 2);
            if (again)
                OK(put_cells(&open->scope, zeros, i, 1));
            cells[i] = again ? 1 : cells[i] + 1;
        }
        expect(open->episode, "unit A's cells", &bumped_cells, cells);
    }
}

void count_in_scope(struct episode *episode)
{
    const struct unit *const unit = any_unit(episode);
    if (features & RANGES && unit != &unit_b)
        run_scope(episode, unit, count_cells);
}

/* ---- Checking ---- */

/* The first byte that differs, or the read's size. */
static size_t agreement(const struct read *read, const unsigned char *seen, int set)
{
    const unsigned char *const values = (const unsigned char *)&history[set % HISTORY];
    size_t i = 0;
    while (i < read->size && seen[i] == (read->is_own[i] ? read->own[i] : values[read->offset + i]))
        i++;
    return i;
}

static bool scope_agrees(const struct episode *episode, unsigned char (*seen)[SLOT], int scope,
                         int set, bool explain)
{
    for (int i = 0; i < episode->read_count; i++) {
        const struct read *const read = &episode->reads[i];
        const size_t byte = read->scope == scope ? agreement(read, seen[i], set) : read->size;
        if (byte == read->size)
            continue;
        if (explain)
            fprintf(stderr, "against set %d: read %d, of %zu bytes in %s, has %#x at byte %zu%s\n",
                    set, i, read->size, read->file, seen[i][byte], byte,
                    read->is_own[byte] ? ", which the history has no say in" : "");
        return false;
    }
    return true;
}

void check_reads(const struct episode *episode, unsigned char (*seen)[SLOT])
{
    pthread_mutex_lock(&setting);
    CHECK(scope_agrees(episode, seen, NO_SCOPE, 0, true));
    for (int scope = 0; scope < episode->scope_count; scope++) {
        const struct moment moment = episode->scopes[scope];
        CHECK(sets_done - moment.earliest < HISTORY);
        bool one_moment = false;
        for (int set = moment.earliest; set <= moment.latest; set++)
            one_moment |= scope_agrees(episode, seen, scope, set, false);
        for (int set = moment.earliest; set <= moment.latest && !one_moment; set++)
            scope_agrees(episode, seen, scope, set, true);
        CHECK(one_moment);
    }
    pthread_mutex_unlock(&setting);
}
