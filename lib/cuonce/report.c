/* cuonce_report and cuonce_upload_count. */
#include "site.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

uint64_t cuonce_upload_count(const cuonce_group *group)
{
    cuonce_start();
    return group ? LOAD(group->own.uploads, RELAXED) : 0;
}

static void list_constant(FILE *out, const cuonce_constant *constant)
{
    fprintf(out, "  constant %s: %zu bytes, %s, defined in %s\n", constant->name, constant->size,
            constant->kind == CUONCE_KIND_PER_CONTEXT ? "per context"
            : constant->own.sequence != 0             ? "filled"
                                                      : "not filled yet",
            constant->file);
    for (const cuonce_copy *copy = constant->own.copies; copy; copy = copy->own.next) {
        fprintf(out, "    copy in %s", copy->file->name);
        for (const struct cuonce_target *target = copy->own.targets; target;
             target = target->next_of_copy)
            if (!target->address)
                fprintf(out, ", refused by %s",
                        target->slot->site->resident.context->description.device);
        fputc('\n', out);
    }
}

static void list_group(FILE *out, const cuonce_group *group)
{
    fprintf(out, "group %s: %s, uploads %" PRIu64 "\n", group->name,
            group->scoped ? "scoped" : "plain", group->own.uploads);
    for (const cuonce_init *init = group->own.inits; init; init = init->own.next)
        fprintf(out, "  init %s: %s, in %s\n", init->name, init->own.done ? "done" : "not run yet",
                init->file);
    for (const cuonce_constant *constant = group->own.constants; constant;
         constant = constant->own.next)
        list_constant(out, constant);
    FOR_EACH_SITE (site, group) {
        const struct cuonce_context *const context = site->resident.context;
        fprintf(out, "  context %" PRIu64 " on %s: uploads %" PRIu64 "%s\n",
                context->identity.id - 1, context->description.device, site->uploads,
                context->dead                                            ? ", gone"
                : site->stale || site->settled_epoch != group->own.epoch ? ", more to send"
                                                                         : "");
    }
}

/* The list is made in memory: writing to the caller's file may block. */
cuonce_status cuonce_report(FILE *out)
{
    CALL(call, NULL);
    if (!out)
        return cuonce_fail(CUONCE_MISUSE, "cuonce_report: the file is a null pointer");
    char *text = NULL;
    size_t size = 0;
    FILE *const list = open_memstream(&text, &size);
    bool complete = false;
    if (list) {
        for (const cuonce_group *group = cuonce_groups; group; group = group->own.next)
            list_group(list, group);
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
