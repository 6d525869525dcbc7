/* Programs and shared objects: whether one has loaded, and pins that keep it so. */
#include "host.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unwind.h>

/* The path is copied, as the binary may unload before the pin is in place. Then its records are
   gone too, and nothing asks for its serial number. */
struct cuonce_pin {
    struct cuonce_pin *next;
    uint64_t serial;
    bool in_place;
    void *handle;
    char *path; /* empty for the program */
};

struct path_search {
    uintptr_t address;
    const char *path;
};

static int match_binary(struct dl_phdr_info *info, size_t size, void *arg)
{
    struct path_search *const search = (struct path_search *)arg;
    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *const segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            const bool program =
                !*info->dlpi_name || (uintptr_t)info->dlpi_phdr == getauxval(AT_PHDR);
            search->path = program ? NULL : info->dlpi_name;
            return 1;
        }
    }
    return 0;
}

bool cuonce_is_in_a_binary(const void *address)
{
    struct path_search search = {(uintptr_t)address, NULL};
    return dl_iterate_phdr(match_binary, &search) != 0;
}

/* Only a binary's own constructors link it, so no other thread writes its serial number. */
void cuonce_lock_for_linking(cuonce_binary *binary)
{
    static uint64_t last_serial;
    struct path_search search = {(uintptr_t)binary, NULL}, own = {(uintptr_t)&last_serial, NULL};
    const bool first = of_binary(binary)->serial == 0;
    if (first) {
        dl_iterate_phdr(match_binary, &search);
        dl_iterate_phdr(match_binary, &own);
    }
    cuonce_guard_fork();
    cuonce_lock();
    if (!first)
        return;
    of_binary(binary)->path = search.path;
    of_binary(binary)->holds_library = search.path == own.path;
    of_binary(binary)->serial = ++last_serial;
}

cuonce_status cuonce_check_linked(const cuonce_binary *binary)
{
    if (!binary || LOAD(of_binary(binary)->linked, ACQUIRE))
        return CUONCE_OK;
    return cuonce_fail(
        CUONCE_TOO_EARLY,
        "the program or library is still loading; call from main or later, not from a constructor");
}

bool cuonce_has_loaded(const cuonce_binary *binary)
{
    const struct binary_state *const state = of_binary(binary);
    return LOAD(state->linked, ACQUIRE) &&
           (state->has_seam ? state->unregistered : LOAD(binary->unreached, ACQUIRE)) == 0;
}

cuonce_status cuonce_check_loaded(const cuonce_binary *binary)
{
    TRY(cuonce_check_linked(binary));
    if (!binary || cuonce_has_loaded(binary))
        return CUONCE_OK;
    return cuonce_fail(CUONCE_TOO_EARLY,
                       "CUDA has not registered all the files of %s yet, and would say \"invalid "
                       "device symbol\"; call from main or later, not from a constructor",
                       of_binary(binary)->path ? of_binary(binary)->path : "the program");
}

static NO_MUTEX _Unwind_Reason_Code match_frame(struct _Unwind_Context *frame, void *arg)
{
    uintptr_t *const wanted = (uintptr_t *)arg;
    if (_Unwind_GetIP(frame) != *wanted)
        return _URC_NO_REASON;
    *wanted = 0;
    return _URC_END_OF_STACK;
}

/* The link's order may put constructors after the wrappers' own, and nothing says when the last has
   run. But the loader calls them all from one place, which is then on this thread's stack. */
bool cuonce_is_constructing(const cuonce_binary *binary)
{
    struct binary_state *const state = of_binary(binary);
    uintptr_t loader = (uintptr_t)state->loader;
    if (!state->constructing || !state->seam_constructed || state->unregistered > 0)
        return state->constructing;
    UNLOCKED(_Unwind_Backtrace(match_frame, &loader));
    if (loader != 0)
        STORE(state->constructing, false, RELAXED);
    return loader == 0;
}

bool cuonce_stays_loaded(const struct cuonce_call *call, const cuonce_group *group,
                         const cuonce_binary *binary)
{
    return binary == call->caller || (group && binary == group->binary);
}

/* While it loads, its fills may read what is not initialised yet. And dlopen would wait for its
   constructors, which may be waiting for this thread. */
static bool can_be_pinned(const cuonce_binary *binary)
{
    return !of_binary(binary)->leaving && cuonce_has_loaded(binary);
}

static const struct cuonce_pin *find_pin(const struct cuonce_call *call,
                                         const cuonce_binary *binary)
{
    const struct cuonce_pin *pin = call->pins;
    while (pin && pin->serial != of_binary(binary)->serial)
        pin = pin->next;
    return pin;
}

cuonce_status cuonce_want_binary(struct cuonce_call *call, const cuonce_group *group,
                                 const cuonce_binary *binary)
{
    const char *const path = of_binary(binary)->path ? of_binary(binary)->path : "";
    if (cuonce_stays_loaded(call, group, binary) || !can_be_pinned(binary) ||
        find_pin(call, binary))
        return CUONCE_OK;
    const size_t size = strlen(path) + 1;
    struct cuonce_pin *const pin =
        (struct cuonce_pin *)cuonce_allocate(sizeof *pin + size, __alignof__(struct cuonce_pin));
    if (!pin)
        return CUONCE_NO_MEMORY;
    pin->next = call->pins;
    pin->serial = of_binary(binary)->serial;
    pin->path = (char *)memcpy(pin + 1, path, size);
    call->pins = pin;
    return CUONCE_OK;
}

void cuonce_pin_wanted(struct cuonce_call *call)
{
    for (struct cuonce_pin *pin = call->pins; pin && !pin->in_place; pin = pin->next) {
        if (*pin->path)
            pin->handle = UNLOCKED(dlopen(pin->path, RTLD_LAZY | RTLD_NOLOAD));
        pin->in_place = true;
    }
}

bool cuonce_use_or_pass_over(struct cuonce_call *call, const cuonce_group *group,
                             const cuonce_binary *binary)
{
    if (cuonce_stays_loaded(call, group, binary))
        return true;
    const struct cuonce_pin *const pin = find_pin(call, binary);
    if (pin && pin->in_place && !of_binary(binary)->leaving)
        return true;
    call->passed_over = true;
    return false;
}

void cuonce_unpin(struct cuonce_pin *pins)
{
    ASSERT_UNLOCKED();
    while (pins) {
        struct cuonce_pin *const pin = pins;
        pins = pin->next;
        if (pin->handle)
            dlclose(pin->handle);
        free(pin);
    }
}
