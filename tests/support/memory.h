/* Guarded memory for tests.
 *
 * Tests fill and read host addresses only. On a GPU a block may have a twin in device memory:
 * lend() uploads the block and gives the twin's address, and take_back() downloads it again. */
#ifndef TESTS_MEMORY_H
#define TESTS_MEMORY_H

#include <stdbool.h>
#include <yuvfuse/yuvfuse.h>

/* Guard bytes catch writes. An edge with no guard bytes lies against an unmapped page, or the
 * end of a device allocation, and catches reads too. */
typedef enum bare_edge { NO_BARE_EDGE, BARE_START, BARE_END } bare_edge;

typedef struct block_placement {
    bare_edge bare_edge;
    int misalignment;   /* bytes past a multiple of 256, where no edge is bare */
    bool stays_on_host; /* a GPU context then stages it */
} block_placement;

/* Random bytes, which live until free_blocks(). */
void *new_block(size_t size, block_placement placement);
void free_blocks(void);
bool is_in_block(const void *address);

/* Has free_blocks() free a map too, which must not be NULL. */
const yf_map *keep_map(yf_map *map);

/* yf_copy, which must succeed. */
void copy_bytes(void *to, const void *from, size_t size);

/* The address to give the library for a byte of a block. The first call for a block notes its
 * contents, and uploads them. */
void *lend(const void *address);
yf_image lend_image(const yf_image *image);

/* On OpenCL, the cl_mem of a lent address, whose offset is added to `*offset`; or else NULL. */
void *handle_of(const void *lent, int64_t *offset);

/* A lent image by its cl_mem objects, if it has any. */
yf_image by_handles(yf_image lent);

/* Downloads every lent block. */
void take_back(void);

/* After take_back(): declares that the library was allowed to write an image's rows. */
void allow_writes(const yf_image *image);

/* Ends the loans. Fails the test if any other byte of a lent block has changed. */
void assert_nothing_else_written(void);

#endif
