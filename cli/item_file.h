/* Reading the files of --boxes and --warps. */
#ifndef CLI_ITEM_FILE_H
#define CLI_ITEM_FILE_H

#include "items.h"

/* Returns 0, or an exit status after printing why. The caller frees the items either way. */
int read_items(const char *name, bool are_boxes, struct item_list *list);

#endif
