/* The model of per-thread symbols. A thread reads the bytes that it last copied in that context,
   and elsewhere the last writer's. Copies to one symbol take turns, so that the model knows who
   that is. Copies to the other race, and there any writer's byte will do. */
#include "launch_model.h"

#include <stdatomic.h>
#include <string.h>

enum { IN_TURN, RACING };
enum { LAST_BYTE = 0xb0, SCRAP = 0xbd }; /* no copy has a byte above the first */

/* Zero stands for a byte that was never written, as no copy has one. */
static _Thread_local struct own {
    int life;
    unsigned char bytes[THREAD_SYMBOLS][THREAD_BYTES];
} own_bytes[STANDIN_DEVICES];

/* For each device, a ring of the last writers' bytes after each copy. */
enum { HISTORY = 4096 };
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static struct history {
    int life;
    atomic_int begun, done;
    unsigned char bytes[HISTORY][THREAD_BYTES];
} histories[STANDIN_DEVICES];

static struct own *own_in(const struct episode *episode)
{
    struct own *const own = &own_bytes[episode->device];
    if (own->life != episode->life)
        *own = (struct own){.life = episode->life};
    return own;
}

static void follow_resets(const struct episode *episode)
{
    struct history *const history = &histories[episode->device];
    pthread_mutex_lock(&turn);
    if (history->life != episode->life) {
        history->life = episode->life;
        history->done = ++history->begun;
        memset(history->bytes[history->done % HISTORY], 0, THREAD_BYTES);
    }
    pthread_mutex_unlock(&turn);
}

/* ---- Copies ---- */

/* A source in CUDA's memory gets its bytes in the stream's order, just before the copy. Each source
   is spoiled as soon as CUDA's rules allow. */
static void send(const struct episode *episode, int symbol, int byte, size_t offset, size_t size)
{
    enum { PAGEABLE, ON_DEVICE, ON_HOST } where = PAGEABLE;
    if (features & SOURCES)
        where = episode->on_host ? ON_HOST : roll(episode, 3) == 0 ? ON_DEVICE : PAGEABLE;
    cudaStream_t stream = either_stream(episode);
    const size_t place = SOURCE - THREAD_BYTES * (stream == episode->stream ? 1 : 2);
    unsigned char pageable[THREAD_BYTES], *const on_device = episode->on_device + place;
    unsigned char *const source = where == PAGEABLE    ? pageable
                                  : where == ON_DEVICE ? on_device
                                                       : episode->on_host + place;
    memset(pageable, byte, size);
    if (where != PAGEABLE)
        CUDA(cudaMemsetAsync(on_device, byte, size, stream));
    if (where == ON_HOST)
        CUDA(cudaMemcpyAsync(source, on_device, size, cudaMemcpyDefault, stream));

    const void *const target = thread_symbols[symbol].symbol;
    const enum cudaMemcpyKind kind = roll(episode, 2) || where == ON_HOST ? cudaMemcpyDefault
                                     : where == ON_DEVICE                 ? cudaMemcpyDeviceToDevice
                                                                          : cudaMemcpyHostToDevice;
    if (roll(episode, 3) != 0) {
        CUDA(cudaMemcpyToSymbolAsync(target, source, size, offset, kind, stream));
        if (where == ON_HOST)
            CUDA(cudaStreamSynchronize(stream));
    } else {
        if (where != PAGEABLE)
            CUDA(cudaStreamSynchronize(stream));
        CUDA(cudaMemcpyToSymbol(target, source, size, offset, kind));
        if (where != PAGEABLE)
            CUDA(cudaStreamSynchronize(NULL));
    }

    if (where == ON_DEVICE)
        CUDA(cudaMemsetAsync(source, SCRAP, size, stream));
    else
        for (size_t i = 0; i < size; i++)
            ((volatile unsigned char *)source)[i] = SCRAP;
}

static void copy_some(struct episode *episode)
{
    const int symbol = (int)roll(episode, THREAD_SYMBOLS), byte = 1 + (int)roll(episode, LAST_BYTE);
    const bool whole = roll(episode, 12) == 0;
    const size_t offset = whole ? 0 : roll(episode, THREAD_BYTES), room = THREAD_BYTES - offset;
    const size_t size = whole ? room : 1 + roll(episode, room < 12 ? room : 12);
    memset(own_in(episode)->bytes[symbol] + offset, byte, size);
    if (symbol == RACING) {
        send(episode, symbol, byte, offset, size);
        return;
    }
    struct history *const history = &histories[episode->device];
    pthread_mutex_lock(&turn);
    unsigned char *const next = history->bytes[(history->done + 1) % HISTORY];
    memcpy(next, history->bytes[history->done % HISTORY], THREAD_BYTES);
    memset(next + offset, byte, size);
    history->begun++;
    send(episode, symbol, byte, offset, size);
    history->done++;
    pthread_mutex_unlock(&turn);
}

/* ---- Reads ---- */

/* The first byte that differs, or the size. Without the last writers' bytes, any will do. */
static size_t agreement(const struct read *read, const unsigned char *seen,
                        const unsigned char *last)
{
    size_t i = 0;
    while (i < THREAD_BYTES && (read->own[i] ? seen[i] == read->own[i]
                                : last       ? seen[i] == last[i]
                                             : seen[i] <= LAST_BYTE))
        i++;
    return i;
}

static void check_bytes(const struct episode *episode, const struct read *read,
                        const unsigned char *seen)
{
    const struct history *const history = &histories[episode->device];
    const bool in_turn = read->offset == IN_TURN;
    size_t best = 0;
    pthread_mutex_lock(&turn);
    CHECK(history->done - read->moment.earliest < HISTORY);
    for (int copy = read->moment.earliest; copy <= read->moment.latest; copy++) {
        const size_t byte = agreement(read, seen, in_turn ? history->bytes[copy % HISTORY] : NULL);
        best = byte > best ? byte : best;
    }
    pthread_mutex_unlock(&turn);
    if (best < THREAD_BYTES)
        fprintf(stderr, "%s has %#x at byte %zu, where its thread wrote %#x\n", read->file,
                seen[best], best, read->own[best]);
    CHECK(best == THREAD_BYTES);
}

static void aim(const struct episode *episode, struct read *read, size_t symbol, int earliest)
{
    memcpy(read->own, own_in(episode)->bytes[symbol], THREAD_BYTES);
    read->offset = symbol;
    read->moment = (struct moment){earliest, histories[episode->device].begun};
    read->scope = OWN_CHECK;
    read->check = check_bytes;
}

static void launch_one(struct episode *episode)
{
    const size_t symbol = roll(episode, THREAD_SYMBOLS);
    const int earliest = histories[episode->device].done;
    aim(episode,
        read_in_any_form(episode, "a kernel", &thread_symbols[symbol], either_stream(episode)),
        symbol, earliest);
}

static void copy_back(struct episode *episode)
{
    const size_t symbol = roll(episode, THREAD_SYMBOLS);
    const void *const target = thread_symbols[symbol].symbol;
    const int earliest = histories[episode->device].done;
    struct read read = {.file = "cudaMemcpyFromSymbol"};
    unsigned char seen[THREAD_BYTES];
    if (roll(episode, 2)) {
        CUDA(cudaMemcpyFromSymbol(seen, target, sizeof seen, 0, cudaMemcpyDeviceToHost));
    } else {
        cudaStream_t stream = either_stream(episode);
        CUDA(cudaMemcpyFromSymbolAsync(seen, target, sizeof seen, 0, cudaMemcpyDefault, stream));
        CUDA(cudaStreamSynchronize(stream));
    }
    aim(episode, &read, symbol, earliest);
    check_bytes(episode, &read, seen);
}

static void copy_and_read(void *episode)
{
    static void (*const steps[])(struct episode *) = {copy_some,  copy_some,  copy_some, launch_one,
                                                      launch_one, launch_one, copy_back};
    for (size_t count = 1 + roll(episode, 6); count > 0; count--)
        steps[roll(episode, sizeof steps / sizeof *steps)](episode);
}

void use_per_thread(struct episode *episode)
{
    follow_resets(episode);
    if (roll(episode, 4) == 0)
        in_short_thread(episode, copy_and_read, episode);
    else
        copy_and_read(episode);
}
