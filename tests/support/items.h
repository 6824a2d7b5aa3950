/* Calls of yf_convert_items, and the jobs that they stand for. */
#ifndef TESTS_ITEMS_H
#define TESTS_ITEMS_H

#include "jobs.h"

enum { MAX_FRAMES = 8 };

/* Every address in it is in a block of memory.h, but for `frames` and `box_transforms`. */
typedef struct item_call {
    yf_job job;
    yf_items items;
} item_call;

/* Packed slots for job.dst, and columns of zeros for the values, their frames and the count. */
item_call new_item_call(yf_job job, yf_item_kind kind, int capacity, const yf_image *frames,
                        int frame_count);

/* A block that holds a copy of `data`. */
void *new_block_of(const void *data, size_t size, block_placement placement);

int value_count(yf_item_kind kind);
float *item_values(const item_call *call, int index);
int32_t *item_integer(yf_column column, int index);
float *item_color(yf_column column, int index);
yf_image item_slot(const item_call *call, int index);

/* The call with everything in it lent. `frames` holds its frames. */
item_call lend_items(const item_call *call, yf_image frames[MAX_FRAMES]);

/* Lends, converts and waits. */
void run_items(const item_call *call);

/* The job whose result a slot must hold, worked out from the rules. */
yf_job equivalent_job(const item_call *call, int index);

/* Takes the memory back. Fails the test unless each slot, and nothing else, was written as its
 * equivalent job would write it. */
void assert_items_right(const item_call *call);

/* Both of those. */
void check_items(const item_call *call);

#endif
