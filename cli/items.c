#include "items.h"

#include "messages.h"

static size_t count_before(const struct item_list *list, int64_t frame)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (list->items[middle].frame < frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct item_list items_of_frame(const struct item_list *list, int64_t frame)
{
    if (list->items[0].frame == UNSET)
        return *list;
    const size_t first = count_before(list, frame);
    return (struct item_list){list->items + first, count_before(list, frame + 1) - first,
                              list->kind};
}

bool is_padding(const yf_job *job)
{
    yf_transform transform;
    if (yf_job_transform(job, &transform, NULL) != YF_OK)
        return true;
    const yf_rect box = job->crop;
    return box.is_set && (box.x >= transform.src_width || box.y >= transform.src_height ||
                          box.x + box.width <= 0 || box.y + box.height <= 0);
}

bool has_several_for_a_frame(const struct item_list *list)
{
    for (size_t i = 1; i < list->count; i++)
        if (list->items[i].frame == list->items[i - 1].frame)
            return true;
    return false;
}

static void tell_of(const struct item_list *list, const char *name, enum fate fate,
                    const char *what)
{
    long long count = 0, first = INT64_MAX;
    for (const struct item *item = list->items; item < list->items + list->count; item++) {
        count += item->fate == fate;
        first = item->fate == fate && item->line < first ? item->line : first;
    }
    if (count)
        notice("%s: %lld of %zu lines %s (%sline %lld)", name, count, list->count, what,
               count > 1 ? "first at " : "", first);
}

void tell_of_idle_items(const struct item_list *list, const char *name)
{
    tell_of(list, name, ITEM_UNUSED, "matched no frame that was read");
    tell_of(list, name, ITEM_PADDING,
            list->kind == YF_ITEM_BOX
                ? "gave only padding, for a box that is empty or off the frame"
                : "gave only padding, for a matrix that is empty or singular");
}
