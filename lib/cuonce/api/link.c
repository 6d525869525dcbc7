/* What a binary's constructors and destructors call. Linking allocates nothing and cannot fail. */
#include "api.h"

static cuonce_binary *binaries_with_seam;
static bool watching_launches;

/* ---- Loading ---- */

void cuonce_watch_launches(void)
{
    if (watching_launches)
        return;
    watching_launches = true;
    for (cuonce_binary *each = binaries_with_seam; each; each = of_binary(each)->next_with_seam)
        STORE(each->watching, 1, RELEASE);
}

static void finish_linking(const cuonce_group *group)
{
    cuonce_advance_epoch(group);
    cuonce_unlock();
}

void cuonce_record_group(cuonce_group *group)
{
    cuonce_lock_for_linking(group->binary);
    cuonce_list_group(group);
    finish_linking(group);
}

void cuonce_record_constant(cuonce_constant *constant)
{
    cuonce_lock_for_linking(constant->binary);
    cuonce_list_constant(constant);
    finish_linking(constant->group);
}

cuonce_constant *cuonce_record_copy(cuonce_copy *copy)
{
    cuonce_lock_for_linking(copy->file->binary);
    cuonce_constant *const constant = cuonce_list_copy(copy)->constant;
    if (copy->hooked)
        cuonce_watch_launches();
    finish_linking(constant->group);
    return constant;
}

void cuonce_record_init(cuonce_init *init)
{
    cuonce_lock_for_linking(init->binary);
    cuonce_list_init(init);
    finish_linking(init->group);
}

void cuonce_link_file(cuonce_file *file)
{
    cuonce_lock_for_linking(file->binary);
    cuonce_list_file(file);
    cuonce_unlock();
}

void cuonce_link_binary_1(cuonce_binary *binary)
{
    cuonce_lock_for_linking(binary);
    of_binary(binary)->sources++;
    STORE(of_binary(binary)->linked, true, RELEASE);
    cuonce_unlock();
}

static NO_MUTEX void note_writable(const void *symbol)
{
    if (!cuonce_may_be_copy(symbol))
        return;
    cuonce_lock();
    const cuonce_copy *const copy = cuonce_find_copy(symbol);
    if (copy && copy->constant->group->kind == CUONCE_GROUP_PER_THREAD)
        of_copy(copy)->misuse = "it is a __device__ variable, which kernels may write, and "
                                "CUONCE_PER_THREAD needs a __constant__ one";
    cuonce_unlock();
}

static NO_MUTEX void note_constructed(cuonce_binary *binary)
{
    cuonce_lock();
    of_binary(binary)->seam_constructed = true;
    cuonce_unlock();
}

const struct cuonce_seam *cuonce_link_seam(cuonce_binary *binary, const void *loader,
                                           int (*find_function)(const void *stub, void **function))
{
    static const struct cuonce_seam functions = {
        cuonce_note_module,  note_writable,       note_constructed,    cuonce_note_handle,
        cuonce_begin_launch, cuonce_begin_replay, cuonce_add_to_graph, cuonce_end_launch,
        cuonce_use_symbol,   cuonce_synchronize};
    cuonce_lock_for_linking(binary);
    struct binary_state *const state = of_binary(binary);
    state->has_seam = state->constructing = true;
    state->loader = loader;
    state->find_function = find_function;
    state->next_with_seam = binaries_with_seam;
    binaries_with_seam = binary;
    STORE(binary->watching, watching_launches, RELEASE);
    cuonce_unlock();
    return &functions;
}

/* ---- Unloading ---- */

/* Other threads may still be in a hook, so nothing is freed or released. The binary's records come
   off the lists all the same: an exit handler's dlclose really unmaps them. */
static void close_groups_during_exit(const cuonce_binary *binary)
{
    FOR_EACH_GROUP (group) {
        bool in_sites = false;
        FOR_EACH_SITE (site, group) {
            for (const struct cuonce_part *part = site->files; part; part = part->next)
                in_sites |= part->binary == binary;
            FOR_EACH_SLOT (slot, site) {
                in_sites |= !of_group(group)->closed && slot->constant->binary == binary;
            }
        }
        if (in_sites) {
            of_group(group)->closed = true;
            cuonce_advance_epoch(group);
        }
    }
}

/* The loader's lock keeps the other groups on the list meanwhile. */
static UNLOCKS void free_binary(struct cuonce_call *call, const cuonce_binary *binary)
{
    cuonce_remove_routes(call, binary);
    FOR_EACH_GROUP (group) {
        cuonce_remove_binary(call, group, binary);
    }
    FOR_EACH_GROUP (group) {
        FOR_EACH_CONSTANT (constant, group) {
            if (constant->binary == binary)
                cuonce_free_ranks(&of_constant(constant)->value);
        }
    }
}

void cuonce_unlink_binary(cuonce_binary *binary)
{
    LOCKED_CALL(call, binary);
    struct binary_state *const state = of_binary(binary);
    if (--state->sources > 0)
        return;
    state->leaving = true;
    /* The program itself unloads only at exit, and stays mapped. */
    if (!state->path) {
        cuonce_exiting = true;
        return;
    }
    STORE(binary->watching, 0, RELAXED);
    REMOVE_IF(binaries_with_seam, of_binary(item)->next_with_seam, item == binary)
    cuonce_forget_kernels(binary);
    cuonce_forget_graphs(binary);
    if (cuonce_exiting)
        close_groups_during_exit(binary);
    else
        free_binary(&call, binary);
    cuonce_unlist_binary(binary);
}
