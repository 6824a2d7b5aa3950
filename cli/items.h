/* The files of --boxes and --warps. */
#ifndef CLI_ITEMS_H
#define CLI_ITEMS_H

#include "request.h"

struct item {
    int64_t frame; /* UNSET for every frame */
    int64_t line;  /* of the file, from 1 */
    float values[9];
};

struct item_list {
    struct item *items; /* by frame, then by line; the caller frees them */
    size_t count;
    yf_item_kind kind;
};

/* Returns 0, or an exit status after printing why. */
int read_items(const char *name, bool are_boxes, struct item_list *list);

/* Those that apply to a frame. */
struct item_list items_of_frame(const struct item_list *list, int64_t frame);

/* The job that yf_convert_items runs for an item. It is invalid if the item comes out as padding.
 */
yf_job item_job(const yf_job *job, yf_item_kind kind, const struct item *item);

#endif
