/* Ranges are appended, and sorted only when the array is full or is read. So n additions in any
   order take n log n steps, and memory grows with the ranges that stay apart. */
#include "base.h"

static struct cuonce_range *items_of(struct cuonce_ranges *ranges)
{
    return ranges->many ? ranges->many : ranges->few;
}

/* Extends `range` over `other` if they touch. */
static bool join_ranges(struct cuonce_range *range, struct cuonce_range other)
{
    if (other.begin > range->end || range->begin > other.end)
        return false;
    range->begin = other.begin < range->begin ? other.begin : range->begin;
    range->end = other.end > range->end ? other.end : range->end;
    return true;
}

static int compare_ranges(const void *first, const void *second)
{
    const size_t a = ((const struct cuonce_range *)first)->begin;
    const size_t b = ((const struct cuonce_range *)second)->begin;
    return (a > b) - (a < b);
}

const struct cuonce_range *cuonce_sort_ranges(struct cuonce_ranges *ranges)
{
    struct cuonce_range *const items = items_of(ranges);
    if (ranges->count < 2)
        return items;
    qsort(items, ranges->count, sizeof *items, compare_ranges);
    size_t kept = 1;
    for (size_t i = 1; i < ranges->count; i++)
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the count never passes the room
        if (!join_ranges(&items[kept - 1], items[i]))
            items[kept++] = items[i];
    ranges->count = kept;
    return items;
}

cuonce_status cuonce_reserve_ranges(struct cuonce_ranges *ranges, size_t count)
{
    const size_t room = ranges->many ? ranges->room : sizeof ranges->few / sizeof *ranges->few;
    if (ranges->count + count <= room)
        return CUONCE_OK;
    const struct cuonce_range *const items = cuonce_sort_ranges(ranges);
    /* Half stays free, or each addition might sort again. */
    const size_t wanted = 2 * (ranges->count + count);
    if (wanted <= room)
        return CUONCE_OK;
    struct cuonce_range *const many = NEW_ARRAY(struct cuonce_range, wanted);
    if (!many)
        return CUONCE_NO_MEMORY;
    memcpy(many, items, ranges->count * sizeof *items);
    free(ranges->many);
    ranges->many = many;
    ranges->room = wanted;
    return CUONCE_OK;
}

void cuonce_add_range(struct cuonce_ranges *ranges, struct cuonce_range range)
{
    struct cuonce_range *const items = items_of(ranges);
    if (ranges->count == 0 || !join_ranges(&items[ranges->count - 1], range))
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the caller has reserved the room
        items[ranges->count++] = range;
}

void cuonce_remove_range(struct cuonce_ranges *ranges, struct cuonce_range range)
{
    struct cuonce_range *const items = items_of(ranges), after = {range.end, range.end};
    size_t kept = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        struct cuonce_range item = items[i];
        if (item.begin < range.end && item.end > range.begin) {
            after.end = item.end > after.end ? item.end : after.end;
            item.end = range.begin;
        }
        if (item.begin < item.end)
            items[kept++] = item;
    }
    ranges->count = kept;
    if (after.begin < after.end)
        cuonce_add_range(ranges, after);
}

void cuonce_free_ranges(struct cuonce_ranges *ranges)
{
    free(ranges->many);
    ranges->many = NULL;
    ranges->count = 0;
}
