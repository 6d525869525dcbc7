/* A hash table from a number and a pointer to a value. The mutex guards its writers, and readers
   need no lock. */
#ifndef CUONCE_LIB_TABLE_H
#define CUONCE_LIB_TABLE_H

#include "base.h"

struct cuonce_entry {
    uint64_t number; /* 0 while empty */
    const void *pointer;
    void *value;
    const void *owner; /* what the entry goes with */
};

/* Linear probing, at most a quarter full. */
struct cuonce_entries {
    size_t mask, count;
    struct cuonce_entry *at;
    struct cuonce_entries *smaller; /* kept, as a reader may still be in it */
};

/* All zeros is the empty table. */
struct cuonce_table {
    uint64_t sequence; /* a sequence lock: odd while a removal moves entries */
    struct cuonce_entries *entries;
};

static inline NO_MUTEX size_t cuonce_hash(uint64_t key)
{
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static inline NO_MUTEX struct cuonce_entry *cuonce_find_entry(const struct cuonce_table *table,
                                                              uint64_t number, const void *pointer)
{
    const struct cuonce_entries *const entries = LOAD(table->entries, ACQUIRE);
    if (RARELY(!entries))
        return NULL;
    for (size_t i = cuonce_hash(number + (uintptr_t)pointer);; i++) {
        struct cuonce_entry *const entry = &entries->at[i & entries->mask];
        const uint64_t found = LOAD(entry->number, ACQUIRE);
        if (RARELY(found == 0))
            return NULL;
        if (!RARELY(found != number || LOAD(entry->pointer, ACQUIRE) != pointer))
            return entry;
    }
}

/* The value, or null. A reader without the mutex that meets a removal finds nothing. */
static inline NO_MUTEX void *cuonce_look_up(const struct cuonce_table *table, uint64_t number,
                                            const void *pointer)
{
    const uint64_t sequence = LOAD(table->sequence, ACQUIRE);
    const struct cuonce_entry *const entry = cuonce_find_entry(table, number, pointer);
    void *const value = entry ? LOAD(entry->value, ACQUIRE) : NULL;
    return RARELY(LOAD(table->sequence, RELAXED) != (sequence & ~UINT64_C(1))) ? NULL : value;
}

#define FOR_EACH_ENTRY(entry, table) \
    for (struct cuonce_entry *entry = NULL; (entry = cuonce_next_entry(table, entry)) != NULL;)
INTERNAL struct cuonce_entry *cuonce_next_entry(const struct cuonce_table *table,
                                                struct cuonce_entry *entry);

/* Whether the next addition makes it grow. */
static inline bool cuonce_is_full(const struct cuonce_table *table)
{
    return !table->entries || 4 * table->entries->count > table->entries->mask;
}

/* An entry that has the key already stays as it is. */
INTERNAL cuonce_status cuonce_add_entry(struct cuonce_table *table, uint64_t number,
                                        const void *pointer, void *value, const void *owner);
INTERNAL void cuonce_remove_entry(struct cuonce_table *table, uint64_t number, const void *pointer);

/* Removes the entries that have this as their owner or value, or all if it is null. */
INTERNAL void cuonce_remove_entries(struct cuonce_table *table, const void *owner);

/* No thread may be reading without the mutex. */
INTERNAL void cuonce_free_table(struct cuonce_table *table);

#endif
