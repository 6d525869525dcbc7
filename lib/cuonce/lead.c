#include "lead.h"

enum { FOLLOW_NANOSECONDS = 50000000 };

static struct cuonce_lead *leaders;
static pthread_cond_t leader_done = PTHREAD_COND_INITIALIZER;

static bool is_led(const cuonce_group *group, uint64_t context)
{
    const struct cuonce_lead *lead = leaders;
    while (lead && !(lead->group == group && lead->context == context))
        lead = lead->next;
    return lead != NULL;
}

/* A forked child has no context id, and so never meets the leaders that were left behind. */
void cuonce_lead_or_follow(struct cuonce_lead *lead, const cuonce_group *group)
{
    const uint64_t context = UNLOCKED(cuonce_context_id());
    if (context == 0)
        return;
    if (!is_led(group, context)) {
        *lead = (struct cuonce_lead){leaders, group, context};
        leaders = lead;
        return;
    }
    const struct timespec deadline = cuonce_deadline(FOLLOW_NANOSECONDS);
    while (cuonce_sleep(&leader_done, deadline) && is_led(group, context))
        continue;
}

void cuonce_stop_leading(struct cuonce_lead *lead)
{
    if (!lead->group || cuonce_forked)
        return;
    struct cuonce_lead **link = &leaders;
    while (*link != lead)
        link = &(*link)->next;
    *link = lead->next;
    lead->group = NULL;
    pthread_cond_broadcast(&leader_done);
}
