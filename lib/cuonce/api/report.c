/* cuonce_report and cuonce_upload_count. */
#include "api.h"

#include <errno.h>
#include <inttypes.h>

uint64_t cuonce_upload_count(const cuonce_group *group)
{
    cuonce_start();
    return group ? LOAD(of_group(group)->uploads, RELAXED) : 0;
}

static void report_once(FILE *out, const struct cuonce_once *once, const char *done,
                        const char *waiting)
{
    const uint64_t runner = cuonce_owner(&once->runner);
    if (runner != 0 && !once->done)
        fprintf(out, "running in thread %u", THREAD_NUMBER(runner));
    else
        fputs(once->done ? done : waiting, out);
}

static void report_constant(FILE *out, const cuonce_constant *constant)
{
    const bool per_context = cuonce_is_per_context(constant);
    fprintf(out, "  constant %s: %zu bytes, ", constant->name, constant->size);
    report_once(out, &of_constant(constant)->value.fill, "filled",
                per_context                        ? "per context"
                : cuonce_keeps_own_bytes(constant) ? "the variable's own"
                                                   : "not filled yet");
    fprintf(out, ", defined in %s\n", constant->file);
    FOR_EACH_COPY (copy, constant) {
        fprintf(out, "    copy in %s", copy->source);
        FOR_EACH_SITE (site, constant->group) {
            const struct cuonce_target *const target = cuonce_find_target(site, copy);
            if (target && !target->address)
                fprintf(out, ", refused by %s", site->object.context->description.device);
        }
        fputc('\n', out);
    }
}

static void report_attached(FILE *out, const cuonce_group *group, const struct cuonce_part *part)
{
    fprintf(out, "    attached %s %p", part->module ? "module" : "library",
            part->module ? (void *)part->module : (void *)part->library);
    FOR_EACH_CONSTANT (constant, group) {
        if (of_constant(constant)->listed_in <= part->searched && !cuonce_target_in(part, constant))
            fprintf(out, ", lacks '%s'", constant->name);
    }
    fputc('\n', out);
}

static bool has_more_to_send(const struct cuonce_site *site)
{
    return cuonce_has_stale(&site->whole) || site->pending ||
           site->whole.epoch != of_group(site->group)->epoch;
}

static void report_site(FILE *out, struct cuonce_site *site)
{
    const struct cuonce_context *const context = site->object.context;
    fprintf(out, "  context %" PRIu64 " on %s: uploads %" PRIu64 "%s\n", context->identity.id - 1,
            context->description.device, site->uploads,
            context->dead            ? ", gone"
            : has_more_to_send(site) ? ", more to send"
                                     : "");
    FOR_EACH_OPEN_LANE (lane, order_of(site)) {
        const uint64_t owner = cuonce_owner(&lane->owner);
        if (owner != 0)
            fprintf(out, "    scope open in thread %u\n", THREAD_NUMBER(owner));
    }
    if (of_group(site->group)->closed)
        return;
    FOR_EACH_SLOT (slot, site) {
        const uint64_t runner = cuonce_owner(&slot->value.fill.runner);
        if (runner != 0)
            fprintf(out, "    fill of %s running in thread %u\n", slot->constant->name,
                    THREAD_NUMBER(runner));
    }
    for (const struct cuonce_part *part = site->attached; part; part = part->next)
        report_attached(out, site->group, part);
}

static void report_group(FILE *out, const cuonce_group *group)
{
    fprintf(out, "group %s: %s, uploads %" PRIu64 "\n", group->name,
            group->kind == CUONCE_GROUP_PLAIN ? "plain" : "scoped", of_group(group)->uploads);
    FOR_EACH_INIT (init, group) {
        fprintf(out, "  init %s: ", init->name);
        report_once(out, &of_init(init)->once, "done", "not run yet");
        fprintf(out, ", in %s\n", init->file);
    }
    FOR_EACH_CONSTANT (constant, group) {
        report_constant(out, constant);
    }
    FOR_EACH_SITE (site, group) {
        report_site(out, site);
    }
}

/* The list is made in memory: writing to the caller's file may block. */
cuonce_status cuonce_report(FILE *out)
{
    LOCKED_CALL(call, NULL);
    if (!out)
        return cuonce_fail(CUONCE_MISUSE, "cuonce_report: the file is a null pointer");
    char *text = NULL;
    size_t size = 0;
    FILE *const list = open_memstream(&text, &size);
    bool complete = false;
    if (list) {
        FOR_EACH_GROUP (group) {
            report_group(list, group);
        }
        complete = !ferror(list);
        complete &= fclose(list) == 0 && text;
    }
    cuonce_status status = CUONCE_OK;
    if (!complete)
        status = cuonce_fail(CUONCE_NO_MEMORY, "cuonce_report: out of host memory");
    else if (UNLOCKED(fwrite(text, 1, size, out) != size || fflush(out) != 0))
        status = cuonce_fail(CUONCE_MISUSE, "cuonce_report: cannot write to the file: %s",
                             strerror(errno));
    free(text);
    return status;
}
