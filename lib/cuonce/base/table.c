#include "table.h"

enum { FIRST_TABLE_SIZE = 8 };

static void insert_entry(struct cuonce_entries *entries, struct cuonce_entry entry)
{
    size_t i = cuonce_hash(entry.number + (uintptr_t)entry.pointer);
    while (entries->at[i & entries->mask].number != 0)
        i++;
    struct cuonce_entry *const place = &entries->at[i & entries->mask];
    place->owner = entry.owner;
    STORE(place->value, entry.value, RELEASE);
    STORE(place->pointer, entry.pointer, RELEASE);
    STORE(place->number, entry.number, RELEASE);
    entries->count++;
}

struct cuonce_entry *cuonce_next_entry(const struct cuonce_table *table, struct cuonce_entry *entry)
{
    const struct cuonce_entries *const entries = table->entries;
    if (!entries)
        return NULL;
    for (entry = entry ? entry + 1 : entries->at; entry <= entries->at + entries->mask; entry++)
        if (entry->number != 0)
            return entry;
    return NULL;
}

static cuonce_status grow_table(struct cuonce_table *table)
{
    const size_t size = table->entries ? 2 * (table->entries->mask + 1) : (size_t)FIRST_TABLE_SIZE;
    struct cuonce_entries *const entries = (struct cuonce_entries *)cuonce_allocate(
        sizeof *entries + size * sizeof(struct cuonce_entry), sizeof(struct cuonce_entry));
    if (!entries)
        return CUONCE_NO_MEMORY;
    entries->mask = size - 1;
    entries->at = (struct cuonce_entry *)(entries + 1);
    entries->smaller = table->entries;
    FOR_EACH_ENTRY (entry, table) {
        insert_entry(entries, *entry);
    }
    STORE(table->entries, entries, RELEASE);
    return CUONCE_OK;
}

cuonce_status cuonce_add_entry(struct cuonce_table *table, uint64_t number, const void *pointer,
                               void *value, const void *owner)
{
    KEEP_LOCKED();
    if (cuonce_find_entry(table, number, pointer))
        return CUONCE_OK;
    if (cuonce_is_full(table))
        TRY(grow_table(table));
    const struct cuonce_entry entry = {number, pointer, value, owner};
    insert_entry(table->entries, entry);
    return CUONCE_OK;
}

static struct cuonce_entry take_entry(struct cuonce_entries *entries, size_t i)
{
    const struct cuonce_entry entry = entries->at[i & entries->mask];
    STORE(entries->at[i & entries->mask].number, 0, RELEASE);
    entries->count -= entry.number != 0;
    return entry;
}

/* The entries after a gap are taken out and put back, so that the gap hides none. */
void cuonce_remove_entry(struct cuonce_table *table, uint64_t number, const void *pointer)
{
    KEEP_LOCKED();
    const struct cuonce_entry *const found = cuonce_find_entry(table, number, pointer);
    if (!found)
        return;
    size_t i = (size_t)(found - table->entries->at);
    STORE(table->sequence, table->sequence + 1, RELAXED);
    take_entry(table->entries, i);
    for (struct cuonce_entry next; (next = take_entry(table->entries, ++i)).number != 0;)
        insert_entry(table->entries, next);
    STORE(table->sequence, table->sequence + 1, RELEASE);
}

/* Starting from an empty place, each entry that stays lands where it was or earlier. */
void cuonce_remove_entries(struct cuonce_table *table, const void *owner)
{
    KEEP_LOCKED();
    struct cuonce_entries *const entries = table->entries;
    if (!entries || entries->count == 0)
        return;
    size_t start = 0;
    while (entries->at[start].number != 0)
        start++;
    STORE(table->sequence, table->sequence + 1, RELAXED);
    for (size_t i = 1; i <= entries->mask; i++) {
        const struct cuonce_entry entry = take_entry(entries, start + i);
        if (entry.number != 0 && owner && entry.owner != owner && entry.value != owner)
            insert_entry(entries, entry);
    }
    STORE(table->sequence, table->sequence + 1, RELEASE);
}

void cuonce_free_table(struct cuonce_table *table)
{
    for (struct cuonce_entries *smaller; table->entries; table->entries = smaller) {
        smaller = table->entries->smaller;
        free(table->entries);
    }
}
