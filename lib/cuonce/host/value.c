/* A constant's bytes on the host. Writers hold the mutex, and readers need not: each word is
   atomic, and its release and acquire order it against the sequence number. */
#include "host.h"

/* A value is aligned to 8 bytes. */
typedef uint64_t __attribute__((may_alias)) value_word;

/* `from` holds the byte at `begin`. */
static void store_bytes(unsigned char *bytes, const unsigned char *from, size_t begin, size_t end)
{
    value_word *const words = (value_word *)bytes;
    for (size_t at = begin; at < end;) {
        uint64_t bits;
        if (at % sizeof bits == 0 && end - at >= sizeof bits) {
            memcpy(&bits, from + (at - begin), sizeof bits);
            STORE(words[at / sizeof bits], bits, RELEASE);
            at += sizeof bits;
        } else {
            STORE(bytes[at], from[at - begin], RELEASE);
            at++;
        }
    }
}

/* The end of the run from `at` whose bytes are all `above` the rank, or all not. */
static size_t end_of_run(const struct cuonce_value *value, size_t at, size_t end,
                         enum cuonce_rank rank, bool above)
{
    if (!value->ranks || value->least > rank)
        return above == (value->least > rank) ? end : at;
    while (at < end && (value->ranks[at] > rank) == above)
        at++;
    return at;
}

bool cuonce_next_written(const struct cuonce_value *value, size_t size, struct cuonce_range *range)
{
    range->begin = end_of_run(value, range->end, size, BY_FILL, false);
    range->end = end_of_run(value, range->begin, size, BY_FILL, true);
    return range->begin < range->end;
}

bool cuonce_was_written(const struct cuonce_value *value, struct cuonce_range range)
{
    return end_of_run(value, range.begin, range.end, BY_FILL, true) == range.end;
}

void cuonce_free_ranks(struct cuonce_value *value)
{
    free(value->ranks);
    value->ranks = NULL;
}

cuonce_status cuonce_write_value(struct cuonce_value *value, unsigned char *bytes, size_t size,
                                 const void *from, struct cuonce_range range, enum cuonce_rank rank)
{
    KEEP_LOCKED();
    const bool whole = range.end - range.begin == size, ranked = !whole && rank > value->least;
    if (ranked && !value->ranks && (value->ranks = NEW_ARRAY(unsigned char, size)) == NULL)
        return CUONCE_NO_MEMORY;
    if (whole && rank == FROM_OUTSIDE)
        cuonce_free_ranks(value);
    STORE(value->sequence, value->sequence + 1, RELAXED);
    for (size_t at = range.begin;
         (at = end_of_run(value, at, range.end, rank, true)) < range.end;) {
        const size_t end = end_of_run(value, at, range.end, rank, false);
        store_bytes(bytes, (const unsigned char *)from + (at - range.begin), at, end);
        if (ranked)
            memset(value->ranks + at, (int)rank, end - at);
        at = end;
    }
    STORE(value->sequence, value->sequence + 1, RELEASE);
    value->written = true;
    if (whole && rank > value->least)
        value->least = (unsigned char)rank;
    if (whole)
        cuonce_finish_once(&value->fill);
    return CUONCE_OK;
}

static bool all_zeros(const unsigned char *bytes, size_t size)
{
    return size == 0 || (*bytes == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* Zeros are in place already, and pages that nobody writes cost no memory. */
void cuonce_complete_value(struct cuonce_value *value, unsigned char *bytes, size_t size,
                           const void *from)
{
    const struct cuonce_range whole = {0, size};
    if (!value->fill.done && from && !all_zeros((const unsigned char *)from, size))
        cuonce_write_value(value, bytes, size, from, whole, BY_FILL);
    cuonce_finish_once(&value->fill);
}

bool cuonce_try_read_value(const struct cuonce_value *value, const unsigned char *bytes,
                           size_t size, void *out)
{
    unsigned char *const to = (unsigned char *)out;
    const value_word *const words = (const value_word *)bytes;
    const uint64_t sequence = LOAD(value->sequence, ACQUIRE);
    size_t at = 0;
    for (; at + sizeof *words <= size; at += sizeof *words) {
        const uint64_t bits = LOAD(words[at / sizeof bits], ACQUIRE);
        memcpy(to + at, &bits, sizeof bits);
    }
    for (; at < size; at++)
        to[at] = LOAD(bytes[at], ACQUIRE);
    return sequence % 2 == 0 && LOAD(value->sequence, RELAXED) == sequence;
}
