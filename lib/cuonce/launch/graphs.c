/* The modules that each binary has put into graphs. A replay is served for all of its binary's, so
   that no graph need be walked. */
#include "launch.h"

struct in_graph {
    struct in_graph *next;
    const cuonce_binary *by;
    const cuonce_group *group;
    const cuonce_file *file;
};

static struct in_graph *in_graphs;

cuonce_status cuonce_note_in_graph(const cuonce_binary *caller, const struct cuonce_needs *needs)
{
    for (size_t i = 0; i < needs->count; i++) {
        const struct cuonce_need *const need = &needs->at[i];
        struct in_graph *each = in_graphs;
        while (each &&
               (each->file != need->file || each->group != need->group || each->by != caller))
            each = each->next;
        if (each)
            continue;
        if ((each = NEW(struct in_graph)) == NULL)
            return CUONCE_NO_MEMORY;
        each->next = in_graphs;
        each->by = caller;
        each->group = need->group;
        each->file = need->file;
        in_graphs = each;
    }
    return CUONCE_OK;
}

/* While this stays loaded, so do the file and the group. */
static const cuonce_binary *holder_of(const struct in_graph *each)
{
    return each->file->binary ? each->file->binary : each->group->binary;
}

cuonce_status cuonce_find_graph_needs(struct cuonce_call *call, struct cuonce_needs *needs)
{
    for (const struct in_graph *each = in_graphs; each; each = each->next)
        if (each->by == call->caller)
            TRY(cuonce_want_binary(call, NULL, holder_of(each)));
    cuonce_pin_wanted(call);
    for (const struct in_graph *each = in_graphs; each; each = each->next)
        if (each->by == call->caller && cuonce_use_or_pass_over(call, NULL, holder_of(each)))
            TRY(cuonce_add_need(call, needs, each->group, each->file));
    return CUONCE_OK;
}

void cuonce_forget_graphs(const cuonce_binary *binary)
{
    for (struct in_graph **link = &in_graphs, *each; (each = *link) != NULL;) {
        if (each->by != binary && each->file->binary != binary && each->group->binary != binary) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        free(each);
    }
}
