/* The boxes of --boxes, or the matrices of --warps. */
#ifndef CLI_ITEMS_H
#define CLI_ITEMS_H

#include "request.h"

/* Over all the frames that an item applies to, the last in this order that any gave it. */
enum fate { ITEM_UNUSED, ITEM_PADDING, ITEM_CONVERTED };

struct item {
    int64_t frame; /* UNSET for every frame */
    int64_t line;  /* of the file, from 1 */
    float values[9];
    enum fate fate;
};

struct item_list {
    struct item *items; /* by frame, then by line; the caller frees them */
    size_t count;
    yf_item_kind kind;
};

/* Those that apply to a frame. */
struct item_list items_of_frame(const struct item_list *list, int64_t frame);

/* Whether an item's job takes nothing from its frame. */
bool is_padding(const yf_job *job);

bool has_several_for_a_frame(const struct item_list *list);

/* Gives a notice of the items that were never converted. */
void tell_of_idle_items(const struct item_list *list, const char *name);

#endif
