/* The copies in code that was loaded at run time, which are found by name. */
#include "site.h"

/* ---- Names ---- */

static bool is_name_byte(char byte)
{
    return byte == '_' || byte == '$' || (byte >= '0' && byte <= '9') ||
           ((byte | ' ') >= 'a' && (byte | ' ') <= 'z') || (byte & 0x80);
}

static const char *skip_separator(const char *text)
{
    return text + strspn(text, ": ");
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_name_byte(text[length]))
        length++;
    return length;
}

/* The linker's name for `name`, or for a::b::name, by the Itanium C++ ABI. The caller frees it. Any
   other spelling, such as a template's, is left as it is and so matches nothing. */
static char *linker_name(const char *name)
{
    const size_t size = 2 * strlen(name) + sizeof "_ZNE";
    char *const mangled = NEW_ARRAY(char, size);
    if (!mangled)
        return NULL;
    const char *rest = skip_separator(name);
    size_t used = sizeof "_ZN" - 1, words = 0;
    memcpy(mangled, "_ZN", used);
    for (size_t length; (length = word_length(rest)) > 0; rest = skip_separator(rest + length)) {
        used += (size_t)snprintf(mangled + used, size - used, "%zu%.*s", length, (int)length, rest);
        words++;
    }
    if (words > 1 && !*rest)
        mangled[used] = 'E';
    else
        snprintf(mangled, size, "%s", skip_separator(name));
    return mangled;
}

/* ---- Lookups ---- */

static UNLOCKS cuonce_status find_global(const struct cuonce_call *call,
                                         const struct cuonce_part *part,
                                         const cuonce_constant *constant, struct gpu_global *global)
{
    CLEANUP(cuonce_free_at) void *const memory = linker_name(constant->name);
    const char *const name = (const char *)memory;
    if (!name)
        return CUONCE_NO_MEMORY;
    TRY(part->module ? UNLOCKED(cuonce_gpu->find_in_module(part->module, name, global))
                     : UNLOCKED(cuonce_gpu->find_in_library(part->library, name, global)));
    if (!global->address)
        return CUONCE_OK;
    if (global->size != constant->size)
        return cuonce_fail(CUONCE_MISUSE, "it has %zu bytes there, but is defined with %zu",
                           global->size, constant->size);
    gpu_context owner = NULL;
    if (part->module)
        TRY(UNLOCKED(cuonce_gpu->owner_of(global->address, &owner)));
    return owner ? cuonce_check_same_context(call, owner, "the module") : CUONCE_OK;
}

static UNLOCKS cuonce_status locate_name(const struct cuonce_call *call, struct cuonce_site *site,
                                         struct cuonce_part *part, cuonce_constant *constant)
{
    struct gpu_global global;
    TRY(find_global(call, part, constant, &global));
    if (!global.address)
        return CUONCE_OK;
    const struct cuonce_target *const other =
        (const struct cuonce_target *)cuonce_look_up(&part->index, global.address, NULL);
    if (other)
        return cuonce_fail(CUONCE_MISUSE,
                           "the name is ambiguous, as a constant in %s has it too; define them by "
                           "their qualified names",
                           other->slot->constant->file);
    struct cuonce_target *const target = cuonce_add_target(site, part, constant);
    if (!target)
        return CUONCE_NO_MEMORY;
    target->address = global.address;
    return cuonce_add_entry(&part->index, global.address, NULL, target, NULL);
}

/* The constants are in the order of their listing, and each name is asked for once. */
cuonce_status cuonce_locate_names(struct cuonce_call *call, struct cuonce_site *site,
                                  struct cuonce_part *part)
{
    const cuonce_constant *const last = of_group(site->group)->last_constant;
    bool gap = false;
    if (!last || of_constant(last)->listed_in <= part->searched)
        return CUONCE_OK;
    FOR_EACH_CONSTANT (constant, site->group) {
        if (of_constant(constant)->listed_in <= part->searched)
            continue;
        if (!cuonce_use_or_pass_over(call, site->group, constant->binary))
            gap = true;
        else if (!cuonce_target_in(part, constant))
            TRY(cuonce_blame_constant(locate_name(call, site, part, constant), constant,
                                      cuonce_part_name(part)));
        if (!gap)
            part->searched = of_constant(constant)->listed_in;
    }
    return CUONCE_OK;
}

struct cuonce_part *cuonce_find_attached(const struct cuonce_site *site, const void *handle)
{
    struct cuonce_part *part = site->attached;
    while (part && part->library != handle && part->module != handle)
        part = part->next;
    return part;
}

bool cuonce_has_attached(const struct cuonce_site *site)
{
    return site->attached || of_group(site->group)->libraries;
}

cuonce_status cuonce_list_libraries(struct cuonce_site *site)
{
    for (const struct cuonce_attached_library *attached = of_group(site->group)->libraries;
         attached; attached = attached->next) {
        if (cuonce_find_attached(site, attached->library))
            continue;
        struct cuonce_part *const part = NEW(struct cuonce_part);
        if (!part)
            return CUONCE_NO_MEMORY;
        part->library = attached->library;
        part->next = site->attached;
        site->attached = part;
    }
    return CUONCE_OK;
}

cuonce_status cuonce_locate_attached(struct cuonce_call *call, struct cuonce_site *site)
{
    if (!cuonce_has_attached(site))
        return CUONCE_OK;
    HOLD_ATTACHING(site);
    TRY(cuonce_list_libraries(site));
    for (struct cuonce_part *part = site->attached; part; part = part->next)
        TRY(cuonce_locate_names(call, site, part));
    return CUONCE_OK;
}
