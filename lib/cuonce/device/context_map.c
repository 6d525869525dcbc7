/* From a context to an object, with no lock for readers. */
#include "context.h"

/* A green context's entries only save the slow path a question. As nothing tells when one has gone,
   they are all dropped when there are this many for each other entry. */
enum { GREEN_ENTRIES_EACH = 64 };

static bool is_green_entry(const struct cuonce_entry *entry)
{
    return entry->number != ((const struct cuonce_object *)entry->owner)->context->identity.id;
}

static void drop_green_entries(struct cuonce_table *table)
{
    size_t green = 0;
    FOR_EACH_ENTRY (entry, table) {
        green += is_green_entry(entry);
    }
    if (green <= GREEN_ENTRIES_EACH * (table->entries->count - green))
        return;
    /* A removal may move the next entry into this one's place. */
    FOR_EACH_ENTRY (entry, table) {
        while (entry->number != 0 && is_green_entry(entry))
            cuonce_remove_entry(table, entry->number, entry->pointer);
    }
}

cuonce_status cuonce_publish(struct cuonce_context_map *map, uint64_t context,
                             const cuonce_file *file, void *value,
                             const struct cuonce_object *object)
{
    if (cuonce_find_entry(&map->table, context, file))
        return CUONCE_OK;
    if (map->table.entries && cuonce_is_full(&map->table))
        drop_green_entries(&map->table);
    return cuonce_add_entry(&map->table, context, file, value, object);
}

static UNLOCKS void delete_object(struct cuonce_call *call, struct cuonce_context_map *map,
                                  const struct cuonce_object_kind *kind, const void *owner,
                                  struct cuonce_object *object)
{
    REMOVE_IF(map->objects, item->next, item == object)
    cuonce_remove_entries(&map->table, object);
    kind->clear(call, owner, object);
    cuonce_drop_context(object->context);
    free(object);
}

static UNLOCKS void delete_dead_objects(struct cuonce_call *call, struct cuonce_context_map *map,
                                        const struct cuonce_object_kind *kind, const void *owner)
{
    for (struct cuonce_object *object = map->objects; object;) {
        object->users++;
        const bool dead = object->context != call->context &&
                          !cuonce_is_alive(call, object->context) && object->context->dead;
        const bool goes = dead && (!kind->can_go || kind->can_go(call, object));
        if (--object->users == 0 && goes) {
            delete_object(call, map, kind, owner, object);
            object = map->objects;
        } else {
            object = object->next;
        }
    }
}

struct cuonce_object *cuonce_find_object(const struct cuonce_call *call,
                                         const struct cuonce_context_map *map)
{
    struct cuonce_object *object = map->objects;
    while (object && object->context != call->context)
        object = object->next;
    return object;
}

void cuonce_keep_object(struct cuonce_call *call, struct cuonce_object *object)
{
    if (object)
        object->users++;
    if (call->object)
        call->object->users--;
    call->object = object;
}

cuonce_status cuonce_use_object(struct cuonce_call *call, struct cuonce_context_map *map,
                                const struct cuonce_object_kind *kind, const void *owner)
{
    struct cuonce_object *object = cuonce_find_object(call, map);
    const bool added = !object;
    if (added) {
        if ((object = (struct cuonce_object *)cuonce_allocate(kind->size, kind->align)) == NULL)
            return CUONCE_NO_MEMORY;
        object->context = call->context;
        object->context->references++;
        object->next = map->objects;
        map->objects = object;
        if (kind->set_up)
            kind->set_up(owner, object);
    }
    cuonce_keep_object(call, object);
    if (added)
        delete_dead_objects(call, map, kind, owner);
    return CUONCE_OK;
}

void cuonce_clear_map(struct cuonce_call *call, struct cuonce_context_map *map,
                      const struct cuonce_object_kind *kind, const void *owner)
{
    while (map->objects)
        delete_object(call, map, kind, owner, map->objects);
    cuonce_free_table(&map->table);
}
