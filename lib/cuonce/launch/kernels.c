/* From a kernel to its module. The wrappers see CUDA register each module's kernels, and that is
   the answer where only one module has the kernel. The linker merges the stubs of a template that
   several files have, and then CUDA is asked which it runs. So it is for a handle that no wrapper
   has given out. */
#include "launch.h"

/* A registered module that has copies. Its stubs follow it. */
struct known_module {
    struct known_module *next;
    const cuonce_file *file;
    uintptr_t lowest, highest; /* of the stubs */
    size_t count;
};

struct cuonce_table cuonce_kernel_files;
cuonce_file cuonce_no_copies, cuonce_ask_context, cuonce_attached_code;

static struct known_module *known_modules;
static struct cuonce_table stubs_of_handles;
static uint64_t forgettings;

static void forget_answers(void)
{
    forgettings++;
    cuonce_remove_entries(&cuonce_kernel_files, NULL);
}

/* An answer that is not kept is found again. */
static void keep_answer(uint64_t context, const void *kernel, const cuonce_file *file)
{
    const union {
        const cuonce_file *file;
        void *value;
    } answer = {file};
    cuonce_mute(true);
    cuonce_add_entry(&cuonce_kernel_files, context, kernel, answer.value, NULL);
    cuonce_mute(false);
}

/* The first module from this one on that has the stub. Any may have a null one. */
static const struct known_module *next_module_with(const struct known_module *module,
                                                   const void *stub)
{
    for (; module && stub; module = module->next) {
        const void *const *const stubs = (const void *const *)(module + 1);
        if ((uintptr_t)stub < module->lowest || (uintptr_t)stub > module->highest)
            continue;
        for (size_t i = 0; i < module->count; i++)
            if (stubs[i] == stub)
                return module;
    }
    return module;
}

/* ---- What the wrappers tell ---- */

static cuonce_file *file_with_key(struct binary_state *binary, const void *key)
{
    cuonce_file *file = binary->registers_next;
    if (!file || file->key != key)
        for (file = binary->files; file && file->key != key;)
            file = of_file(file)->next;
    binary->registers_next = file ? of_file(file)->next : NULL;
    return file;
}

void cuonce_note_module(cuonce_binary *caller, const void *key, const void *const *stubs,
                        size_t count)
{
    cuonce_lock();
    struct binary_state *const binary = of_binary(caller);
    const cuonce_file *const file = file_with_key(binary, key);
    if (file && !of_file(file)->registered) {
        of_file(file)->registered = true;
        binary->unregistered--;
    }
    if (file && of_file(file)->hooked && count > 0) {
        struct known_module *const module = (struct known_module *)cuonce_allocate(
            sizeof *module + count * sizeof *stubs, __alignof__(struct known_module));
        if (!module)
            cuonce_stop("the launch hook cannot list a file's kernels");
        memcpy(module + 1, (const void *)stubs, count * sizeof *stubs);
        module->lowest = UINTPTR_MAX;
        for (size_t i = 0; i < count; i++) {
            const uintptr_t stub = (uintptr_t)stubs[i];
            module->lowest = stub < module->lowest ? stub : module->lowest;
            module->highest = stub > module->highest ? stub : module->highest;
        }
        module->file = file;
        module->count = count;
        module->next = known_modules;
        known_modules = module;
        forget_answers();
    }
    cuonce_unlock();
}

/* The binary that the stub is in, which is the first to have registered it; or null. */
static const cuonce_binary *binary_with(const void *stub)
{
    const cuonce_binary *oldest = NULL;
    for (const struct known_module *module = next_module_with(known_modules, stub); module;
         module = next_module_with(module->next, stub))
        oldest = module->file->binary;
    return oldest;
}

/* This only saves questions: CUDA is asked about a handle that is not listed. */
void cuonce_note_handle(const cuonce_binary *caller, const void *handle, const void *stub)
{
    const union {
        const void *stub;
        void *value;
    } known = {stub};
    cuonce_lock();
    if (cuonce_look_up(&stubs_of_handles, 1, handle) != stub) {
        if (cuonce_find_entry(&cuonce_kernel_files, ANY_CONTEXT, handle))
            forget_answers();
        cuonce_remove_entry(&stubs_of_handles, 1, handle);
        const cuonce_binary *const owner = binary_with(stub);
        cuonce_mute(true);
        cuonce_add_entry(&stubs_of_handles, 1, handle, known.value, owner ? owner : caller);
        cuonce_mute(false);
    }
    cuonce_unlock();
}

void cuonce_note_attached_code(void)
{
    forget_answers();
}

void cuonce_forget_kernels(const cuonce_binary *binary)
{
    for (struct known_module **link = &known_modules, *module; (module = *link) != NULL;) {
        if (module->file->binary != binary) {
            link = &module->next;
            continue;
        }
        *link = module->next;
        if (!cuonce_exiting)
            free(module);
    }
    cuonce_remove_entries(&stubs_of_handles, binary);
    forget_answers();
    if (!cuonce_exiting && of_binary(binary)->holds_library) {
        cuonce_free_table(&stubs_of_handles);
        cuonce_free_table(&cuonce_kernel_files);
    }
}

/* ---- Answers ---- */

static const void *stub_of(const void *kernel)
{
    const void *const stub = cuonce_look_up(&stubs_of_handles, 1, kernel);
    return stub ? stub : kernel;
}

const cuonce_file *cuonce_file_of_kernel(const void *kernel)
{
    const cuonce_file *file =
        (const cuonce_file *)cuonce_look_up(&cuonce_kernel_files, ANY_CONTEXT, kernel);
    if (file)
        return file;
    const void *const stub = stub_of(kernel);
    const struct known_module *const first = stub ? next_module_with(known_modules, stub) : NULL;
    if (first)
        file = next_module_with(first->next, stub) ? &cuonce_ask_context : first->file;
    else /* Handles are on the heap. */
        file = stub && stub == kernel && !UNLOCKED(cuonce_is_in_a_binary(kernel))
                   ? &cuonce_ask_context
                   : &cuonce_no_copies;
    keep_answer(ANY_CONTEXT, kernel, file);
    return file;
}

static NO_MUTEX cuonce_status ask_for_module(const cuonce_binary *caller, const void *stub,
                                             cuonce_module *module)
{
    void *function;
    TRY(cuonce_fail_cuda(of_binary(caller)->find_function(stub, &function), "cudaGetFuncBySymbol"));
    return cuonce_gpu->module_of_function(function, module);
}

/* Which of the files that have the stub the module is. A lookup loads a module, so files are told
   by the size of their key where that is enough. */
static UNLOCKS cuonce_status choose_file(struct cuonce_call *call, const void *stub,
                                         cuonce_module loaded, const cuonce_file **file)
{
    struct gpu_global key;
    size_t count = 0;
    TRY(UNLOCKED(cuonce_gpu->find_in_module(loaded, "cuonce_module_key", &key)));
    for (const struct known_module *module = next_module_with(known_modules, stub);
         module && key.address; module = next_module_with(module->next, stub)) {
        if (module->file->key_size != key.size)
            continue;
        TRY(cuonce_want_binary(call, NULL, module->file->binary));
        *file = module->file;
        count++;
    }
    if (stub && count == 1 && (*file)->binary == call->caller)
        return CUONCE_OK;
    cuonce_pin_wanted(call);
    for (const struct known_module *module = next_module_with(known_modules, stub);
         module && key.address; module = next_module_with(module->next, stub)) {
        gpu_address address;
        *file = module->file;
        if ((*file)->key_size != key.size || !cuonce_use_or_pass_over(call, NULL, (*file)->binary))
            continue;
        const int error = UNLOCKED(cuonce_gpu->locate(*file, (*file)->key, &address));
        if (error && !cuonce_gpu->is_refusal(error))
            return UNLOCKED(cuonce_gpu->explain_lookup(error));
        if (!error && address == key.address)
            return CUONCE_OK;
    }
    *file = &cuonce_no_copies;
    return CUONCE_OK;
}

static bool may_have_attached(const struct cuonce_call *call, const cuonce_group *group)
{
    const struct cuonce_site *const site =
        cuonce_site_at(cuonce_find_object(call, &of_group(group)->sites));
    return of_group(group)->libraries || (site && site->attached);
}

static UNLOCKS cuonce_status has_module(struct cuonce_call *call, const cuonce_group *group,
                                        cuonce_module module, bool *found)
{
    struct cuonce_site *site;
    TRY(cuonce_use_site(call, group, &site));
    HOLD_ATTACHING(site);
    TRY(cuonce_list_libraries(site));
    for (const struct cuonce_part *part = site->attached; part && !*found; part = part->next) {
        cuonce_module loaded = part->module;
        if (part->library)
            TRY(UNLOCKED(cuonce_gpu->module_of_library(part->library, &loaded)));
        *found = loaded == module;
    }
    return CUONCE_OK;
}

static UNLOCKS cuonce_status find_attached_needs(struct cuonce_call *call, cuonce_module module,
                                                 struct cuonce_needs *needs)
{
    FOR_EACH_GROUP (group) {
        if (may_have_attached(call, group))
            TRY(cuonce_want_binary(call, NULL, group->binary));
    }
    cuonce_pin_wanted(call);
    FOR_EACH_GROUP (group) {
        bool found = false;
        if (may_have_attached(call, group) && cuonce_use_or_pass_over(call, NULL, group->binary))
            TRY(has_module(call, group, module, &found));
        if (found)
            TRY(cuonce_add_need(call, needs, group, &cuonce_attached_code));
    }
    return CUONCE_OK;
}

static UNLOCKS cuonce_status ask_context(struct cuonce_call *call, const void *kernel,
                                         const cuonce_file **file, struct cuonce_needs *needs)
{
    static uint64_t newest_context;
    const void *const stub = stub_of(kernel);
    /* Or the answers of contexts that have gone would pile up. */
    if (call->current.id > newest_context) {
        newest_context = call->current.id;
        forget_answers();
    }
    const uint64_t before = forgettings;
    cuonce_module module;
    if (next_module_with(known_modules, stub)) {
        TRY(UNLOCKED(ask_for_module(call->caller, stub, &module)));
        TRY(choose_file(call, stub, module, file));
    } else {
        TRY(UNLOCKED(cuonce_gpu->module_of_kernel(kernel, &module)));
        TRY(find_attached_needs(call, module, needs));
        *file = needs->count > 0 ? &cuonce_attached_code : &cuonce_no_copies;
        if (needs->count == 0 && known_modules)
            TRY(choose_file(call, NULL, module, file));
    }
    if (forgettings == before && *file != &cuonce_attached_code)
        keep_answer(call->current.id, kernel, *file);
    return CUONCE_OK;
}

cuonce_status cuonce_find_needs(struct cuonce_call *call, const void *kernel,
                                const cuonce_file **file, struct cuonce_needs *needs)
{
    if (*file == &cuonce_ask_context) {
        *file = (const cuonce_file *)cuonce_look_up(&cuonce_kernel_files, call->current.id, kernel);
        if (!*file)
            TRY(ask_context(call, kernel, file, needs));
    }
    for (const cuonce_copy *copy = of_file(*file)->copies; copy; copy = of_copy(copy)->next_group)
        TRY(cuonce_add_need(call, needs, copy->constant->group, *file));
    return CUONCE_OK;
}
