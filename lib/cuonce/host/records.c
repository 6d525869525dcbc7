/* The lists of records. */
#include "host.h"

/* The copies by symbol. The buckets are fixed, so that listing allocates nothing. */
enum { SYMBOL_BUCKETS = 4096 };

cuonce_group *cuonce_groups;
static cuonce_copy *copies_by_symbol[SYMBOL_BUCKETS];

static NO_MUTEX cuonce_copy **copies_like(const void *symbol)
{
    return &copies_by_symbol[cuonce_hash((uintptr_t)symbol) % SYMBOL_BUCKETS];
}

bool cuonce_may_be_copy(const void *symbol)
{
    return LOAD(*copies_like(symbol), RELAXED) != NULL;
}

cuonce_copy *cuonce_find_copy(const void *symbol)
{
    cuonce_copy *copy = *copies_like(symbol);
    while (copy && copy->symbol != symbol)
        copy = of_copy(copy)->next_by_symbol;
    return copy;
}

cuonce_copy *cuonce_copies_in(const cuonce_file *file, const cuonce_group *group)
{
    cuonce_copy *copy = of_file(file)->copies;
    while (copy && copy->constant->group != group)
        copy = of_copy(copy)->next_group;
    return copy;
}

/* ---- Listing. A record may come more than once: from each -rdc file, or from each of two binaries
   that define one public record. ---- */

void cuonce_list_file(cuonce_file *file)
{
    struct binary_state *const binary = of_binary(file->binary);
    if (of_file(file)->listed)
        return;
    of_file(file)->listed = true;
    *(binary->last_file ? &of_file(binary->last_file)->next : &binary->files) = file;
    binary->last_file = file;
    binary->unregistered++;
}

void cuonce_list_group(cuonce_group *group)
{
    if (of_group(group)->listed)
        return;
    of_group(group)->listed = true;
    of_group(group)->next = cuonce_groups;
    cuonce_groups = group;
}

void cuonce_list_constant(cuonce_constant *constant)
{
    struct group_state *const group = of_group(constant->group);
    if (of_constant(constant)->listed_in != 0)
        return;
    of_constant(constant)->listed_in = ++group->epoch;
    *(group->last_constant ? &of_constant(group->last_constant)->next : &group->constants) =
        constant;
    group->last_constant = constant;
}

static bool is_per_thread(const cuonce_copy *copy)
{
    return copy->constant->group->kind == CUONCE_GROUP_PER_THREAD;
}

static void add_to_file(cuonce_copy *copy)
{
    struct file_state *const file = of_file(copy->file);
    cuonce_copy *const first = cuonce_copies_in(copy->file, copy->constant->group);
    if (first) {
        of_copy(copy)->next_in_file = of_copy(first)->next_in_file;
        of_copy(first)->next_in_file = copy;
    } else {
        of_copy(copy)->next_group = file->copies;
        file->copies = copy;
    }
}

cuonce_copy *cuonce_list_copy(cuonce_copy *copy)
{
    cuonce_constant *const constant = copy->constant;
    cuonce_copy *const twin = cuonce_find_copy(copy->symbol);
    of_file(copy->file)->hooked |= copy->hooked != 0;
    /* With -rdc, each file that includes a header brings the same symbol. */
    if (twin && twin->file == copy->file && twin->constant->group == constant->group) {
        if (copy->size != twin->constant->size) {
            twin->size = copy->size;
            twin->source = copy->source;
        }
        return twin;
    }
    if (twin && twin->file == copy->file && (is_per_thread(twin) || is_per_thread(copy)))
        of_copy(twin)->misuse = of_copy(copy)->misuse =
            "it is per thread, and is bound or declared as well: remove one of the two lines";
    if (is_per_thread(copy))
        cuonce_list_group(constant->group);
    /* The constant's binary may not have run a constructor yet, and a hook must not miss the copy.
     */
    cuonce_list_constant(constant);
    of_copy(copy)->next = of_constant(constant)->copies;
    of_constant(constant)->copies = copy;
    add_to_file(copy);
    of_copy(copy)->next_by_symbol = *copies_like(copy->symbol);
    STORE(*copies_like(copy->symbol), copy, RELAXED);
    return copy;
}

static bool stands_above(const cuonce_init *init, const cuonce_init *other)
{
    return init->binary == other->binary && strcmp(init->source, other->source) == 0 &&
           init->position < other->position;
}

void cuonce_list_init(cuonce_init *init)
{
    cuonce_init **link = &of_group(init->group)->inits;
    while (*link && !stands_above(init, *link))
        link = &of_init(*link)->next;
    of_init(init)->next = *link;
    *link = init;
    __atomic_add_fetch(&of_group(init->group)->inits_pending, 1, __ATOMIC_RELAXED);
}

/* ---- Unlisting ---- */

static void unlist_symbols(const cuonce_copy *first)
{
    for (const cuonce_copy *copy = first; copy; copy = of_copy(copy)->next_in_file) {
        cuonce_copy **link = copies_like(copy->symbol);
        while (*link != copy)
            link = &of_copy(*link)->next_by_symbol;
        STORE(*link, of_copy(copy)->next_by_symbol, RELAXED);
    }
}

static void unlist_from_group(const cuonce_group *group, const cuonce_binary *binary)
{
    struct group_state *const state = of_group(group);
    REMOVE_IF(state->inits, of_init(item)->next, item->binary == binary)
    REMOVE_IF(state->constants, of_constant(item)->next, item->binary == binary)
    state->last_constant = NULL;
    state->provisional = 0;
    FOR_EACH_CONSTANT (constant, group) {
        REMOVE_IF(of_constant(constant)->copies, of_copy(item)->next, item->file->binary == binary)
        state->last_constant = constant;
        state->provisional += of_constant(constant)->provisional;
    }
    uint32_t pending = 0;
    FOR_EACH_INIT (init, group) {
        pending += !of_init(init)->once.done;
    }
    STORE(state->inits_pending, pending, RELEASE);
}

void cuonce_unlist_binary(const cuonce_binary *binary)
{
    KEEP_LOCKED();
    for (const cuonce_file *file = of_binary(binary)->files; file; file = of_file(file)->next)
        for (const cuonce_copy *copy = of_file(file)->copies; copy;
             copy = of_copy(copy)->next_group)
            unlist_symbols(copy);
    REMOVE_IF(cuonce_groups, of_group(item)->next, item->binary == binary)
    FOR_EACH_GROUP (group) {
        unlist_from_group(group, binary);
    }
}
